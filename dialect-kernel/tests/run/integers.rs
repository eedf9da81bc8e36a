use vulkan_runner::Gpu;

use crate::{BARE, Case, INVOCATIONS, RICH, check};

/// An integer of some width, read both ways.
#[derive(Clone, Copy)]
struct Int {
    unsigned: i128,
    signed: i128,
    width: u32,
}

impl Int {
    fn new(word: u32, width: u32) -> Int {
        let unsigned = i128::from(word as i32) & ((1 << width) - 1);
        Int { unsigned, signed: unsigned << (128 - width) >> (128 - width), width }
    }

    fn divides(self, dividend: Int) -> Option<i128> {
        let overflows = self.signed == -1 && dividend.signed == -1 << (self.width - 1);
        (self.signed != 0 && !overflows).then_some(self.signed)
    }

    fn shifts(self) -> Option<i128> {
        (self.unsigned < self.width.into()).then_some(self.unsigned)
    }
}

type Model = fn(Int, Int) -> Option<i128>;

const BINARY: &[(&str, Model)] = &[
    ("addi", |a, b| Some(a.signed + b.signed)),
    ("subi", |a, b| Some(a.signed - b.signed)),
    ("muli", |a, b| Some(a.signed * b.signed)),
    ("divui", |a, b| a.unsigned.checked_div(b.unsigned)),
    ("remui", |a, b| a.unsigned.checked_rem(b.unsigned)),
    ("ceildivui", |a, b| (a.unsigned + b.unsigned - 1).checked_div(b.unsigned)),
    ("divsi", |a, b| Some(a.signed / b.divides(a)?)),
    ("remsi", |a, b| a.signed.checked_rem(b.signed)),
    ("ceildivsi", |a, b| Some((a.signed as f64 / b.divides(a)? as f64).ceil() as i128)),
    ("floordivsi", |a, b| Some((a.signed as f64 / b.divides(a)? as f64).floor() as i128)),
    ("andi", |a, b| Some(a.signed & b.signed)),
    ("ori", |a, b| Some(a.signed | b.signed)),
    ("xori", |a, b| Some(a.signed ^ b.signed)),
    ("shli", |a, b| Some(a.signed << b.shifts()?)),
    ("shrsi", |a, b| Some(a.signed >> b.shifts()?)),
    ("shrui", |a, b| Some(a.unsigned >> b.shifts()?)),
    ("maxsi", |a, b| Some(a.signed.max(b.signed))),
    ("minsi", |a, b| Some(a.signed.min(b.signed))),
    ("maxui", |a, b| Some(a.unsigned.max(b.unsigned))),
    ("minui", |a, b| Some(a.unsigned.min(b.unsigned))),
];

type Test = fn(Int, Int) -> bool;

const PREDICATES: &[(&str, Test)] = &[
    ("eq", |a, b| a.signed == b.signed),
    ("ne", |a, b| a.signed != b.signed),
    ("slt", |a, b| a.signed < b.signed),
    ("sle", |a, b| a.signed <= b.signed),
    ("sgt", |a, b| a.signed > b.signed),
    ("sge", |a, b| a.signed >= b.signed),
    ("ult", |a, b| a.unsigned < b.unsigned),
    ("ule", |a, b| a.unsigned <= b.unsigned),
    ("ugt", |a, b| a.unsigned > b.unsigned),
    ("uge", |a, b| a.unsigned >= b.unsigned),
];

fn resize(to: &str, from: &str, widths: (u32, u32), extension: &str) -> String {
    let op = match widths.0.cmp(&widths.1) {
        std::cmp::Ordering::Less => extension,
        std::cmp::Ordering::Equal => "bitcast",
        std::cmp::Ordering::Greater => "trunci",
    };
    format!("{to} = arith.{op} {from} : i{} to i{}\n", widths.0, widths.1)
}

/// `code` makes `%r`, of `result_width` bits, from `%a` and `%b`. They are cut from whole words, so that an emulated
/// integer has stray bits above its own.
fn case(
    width: u32,
    code: String,
    result_width: u32,
    model: impl Fn(Int, Int) -> Option<i128> + 'static,
) -> Case<'static> {
    let operands = resize("%a", "%x", (32, width), "extsi") + &resize("%b", "%y", (32, width), "extsi");
    let expected =
        move |x, y| Some((model(Int::new(x, width), Int::new(y, width))? & ((1 << result_width) - 1)) as u32);
    Case {
        code: format!("{operands}{code}\n{}", resize("%result", "%r", (result_width, 32), "extui")),
        expected: Box::new(expected),
    }
}

fn cases(w: u32) -> Vec<Case<'static>> {
    let binary = BINARY.iter().map(|&(op, model)| case(w, format!("%r = arith.{op} %a, %b : i{w}"), w, model));
    let comparisons = PREDICATES.iter().map(|&(name, holds)| {
        case(w, format!("%r = arith.cmpi {name}, %a, %b : i{w}"), 1, move |a, b| Some(holds(a, b).into()))
    });
    let through_float =
        |kind: &str| format!("%f = arith.{kind}itofp %a : i{w} to f32\n%r = arith.fpto{kind}i %f : f32 to i{w}");
    let is_exact = |value: i128| (value.abs() < 1 << 24).then_some(value);
    let others = [
        case(w, format!("%l, %r = arith.mulsi_extended %a, %b : i{w}"), w, |a, b| {
            Some((a.signed * b.signed) >> a.width)
        }),
        case(w, format!("%l, %r = arith.mului_extended %a, %b : i{w}"), w, |a, b| {
            Some(((a.unsigned as u128 * b.unsigned as u128) >> a.width) as i128)
        }),
        case(w, format!("%s, %r = arith.addui_extended %a, %b : i{w}, i1"), 1, |a, b| {
            Some((a.unsigned + b.unsigned) >> a.width)
        }),
        case(w, resize("%r", "%a", (w, 32), "extsi"), 32, |a, _| Some(a.signed)),
        case(w, resize("%r", "%a", (w, 16), "extsi"), 16, |a, _| Some(a.signed)),
        case(w, resize("%r", "%a", (w, 16), "extui"), 16, |a, _| Some(a.unsigned)),
        case(
            w,
            format!("%n = arith.index_cast %a : i{w} to index\n%r = arith.index_cast %n : index to i32"),
            32,
            |a, _| Some(a.signed),
        ),
        case(w, through_float("s"), w, move |a, _| is_exact(a.signed)),
        case(w, through_float("u"), w, move |a, _| is_exact(a.unsigned)),
    ];
    binary.chain(comparisons).chain(others).collect()
}

#[test]
fn every_op_agrees_with_rust_at_every_width() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let edges = [0, 1, 3, 0x1234_5605, 0x7fff_7f7f, 0x8000_8080, 0xffff_fff9, 0xffff_ffff];
    let (mut x, mut y): (Vec<u32>, Vec<u32>) = (0..INVOCATIONS).map(|at| (edges[at / 8], edges[at % 8])).unzip();
    (x[1], y[1]) = (i32::MIN as u32, u32::MAX);
    for (target, widths) in [(BARE, &[1, 5, 8, 16, 24, 32][..]), (RICH, &[8, 16, 64])] {
        for &width in widths {
            check(&mut gpu, target, &cases(width), &x, &y);
        }
    }
}

#[test]
fn loops_and_conditionals_carry_values() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let code = "
        %zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        %from = arith.trunci %x : i32 to i8
        %to = arith.trunci %y : i32 to i8
        %step = arith.constant 3 : i8
        %last:2 = scf.for %k = %from to %to step %step iter_args(%sum = %zero, %other = %one) -> (i32, i32) : i8 {
          %is_odd = arith.trunci %k : i8 to i1
          %next = scf.if %is_odd -> i32 {
            %wide = arith.extsi %k : i8 to i32
            %added = arith.addi %other, %wide : i32
            scf.yield %added : i32
          } else {
            scf.yield %other : i32
          }
          scf.yield %next, %sum : i32, i32
        }
        %result = arith.subi %last#0, %last#1 : i32";
    let expected = |x: u32, y: u32| {
        let steps = (x as i8..y as i8).step_by(3).map(i32::from);
        let (sum, other) = steps.fold((0, 1), |(sum, other), k| (other + if k & 1 == 1 { k } else { 0 }, sum));
        Some((sum - other) as u32)
    };
    let (x, y): (Vec<u32>, Vec<u32>) = (0..INVOCATIONS as u32).map(|at| (0x5500 + 230 + at, 0x7700 + at / 2)).unzip();
    for target in [BARE, RICH] {
        check(&mut gpu, target, &[Case { code: code.to_owned(), expected: Box::new(expected) }], &x, &y);
    }
}

#[test]
fn a_loop_ends_though_its_last_step_overflows() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let counting = |width: u32, sign: &'static str| {
        let code = format!(
            "%zero = arith.constant 0 : i32
             %one = arith.constant 1 : i32
             %step = arith.constant {} : i{width}
             %r = scf.for {sign} %k = %a to %b step %step iter_args(%turns = %zero) -> i32 : i{width} {{
               %next = arith.addi %turns, %one : i32
               scf.yield %next : i32
             }}",
            3u64 << (width - 3)
        );
        case(width, code, 32, move |a, b| {
            let span = if sign.is_empty() { b.signed - a.signed } else { b.unsigned - a.unsigned };
            Some((span.max(0) as u128).div_ceil(3 << (width - 3)) as i128)
        })
    };
    let edges = [0, 1, 0x4000_4040, 0x7fff_7f7f, 0x8000_8080, 0xc000_c0c0, 0xffff_fff0, 0xffff_ffff];
    let (x, y): (Vec<u32>, Vec<u32>) = (0..INVOCATIONS).map(|at| (edges[at / 8], edges[at % 8])).unzip();
    for (target, widths) in [(BARE, [5, 8, 32]), (RICH, [8, 16, 64])] {
        let cases: Vec<_> =
            widths.iter().flat_map(|&width| [counting(width, ""), counting(width, "unsigned")]).collect();
        check(&mut gpu, target, &cases, &x, &y);
    }
}
