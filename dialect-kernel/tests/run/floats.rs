use vulkan_runner::Gpu;

use crate::{BARE, Case, INVOCATIONS, check};

type Model = fn(f32, f32) -> f32;

const BINARY: &[(&str, Model)] = &[
    ("addf", |a, b| a + b),
    ("subf", |a, b| a - b),
    ("mulf", |a, b| a * b),
    ("divf", |a, b| a / b),
    ("remf", |a, b| a % b),
    ("maxnumf", f32::max),
    ("minnumf", f32::min),
    ("maximumf", |a, b| if a.is_nan() || b.is_nan() { f32::NAN } else { a.max(b) }),
    ("minimumf", |a, b| if a.is_nan() || b.is_nan() { f32::NAN } else { a.min(b) }),
];

const PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];

const OPERANDS: &str = "%a = arith.bitcast %x : i32 to f32\n%b = arith.bitcast %y : i32 to f32\n";

#[test]
fn every_op_agrees_with_rust() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    // Results are compared as sixty-fourths, which these inputs give exactly, with one number for every NaN.
    let scaled = "%scale = arith.constant 64.0 : f32
        %scaled = arith.mulf %r, %scale : f32
        %whole = arith.fptosi %scaled : f32 to i32
        %is_nan = arith.cmpf uno, %r, %r : f32
        %mark = arith.constant 77777 : i32
        %result = arith.select %is_nan, %mark, %whole : i32";
    let binary = BINARY.iter().map(|&(op, model)| Case {
        code: format!("{OPERANDS}%r = arith.{op} %a, %b : f32\n{scaled}"),
        expected: Box::new(move |x, y| match model(f32::from_bits(x), f32::from_bits(y)) {
            result if result.is_nan() => Some(77777),
            result => Some((result * 64.0) as i32 as u32),
        }),
    });
    // The list is in an order where each of the four outcomes is one bit of the position.
    let comparisons = PREDICATES.iter().enumerate().map(|(outcomes, name)| Case {
        code: format!("{OPERANDS}%r = arith.cmpf {name}, %a, %b : f32\n%result = arith.extui %r : i1 to i32"),
        expected: Box::new(move |x, y| {
            let bit = f32::from_bits(x)
                .partial_cmp(&f32::from_bits(y))
                .map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
            Some((outcomes >> bit) as u32 & 1)
        }),
    });
    let edges = [0.25, -0.5, 1.0, -2.0, 4.0, 8.0, -8.0, f32::NAN].map(f32::to_bits);
    let (x, y): (Vec<u32>, Vec<u32>) = (0..INVOCATIONS).map(|at| (edges[at / 8], edges[at % 8])).unzip();
    check(&mut gpu, BARE, &binary.chain(comparisons).collect::<Vec<_>>(), &x, &y);
}
