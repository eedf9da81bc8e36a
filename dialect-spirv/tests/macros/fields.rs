//! Every kind of field, with users' types, attributes and enums in them.

use opsmith_spirv::prelude::*;

use crate::{assert_refused, parse_exact};

#[ir_type(name = "toy.pair", format = "`<` $part `,` $lanes `>`", projections = { element = part }, rules = [lanes > 0])]
struct Pair {
    part: TypeParam<"Float | Int<8|16>">,
    lanes: Attr<u32>,
}

#[ir_attr(name = "toy.label", format = "`<` $text `>`")]
struct LabelAttr {
    text: Attr<String>,
}

#[ir_enum(name = "toy.flags", mask)]
enum Flags {
    None = 0,
    /// Takes the first bit.
    Fast,
    #[enumerant(text = "exact", aliases = [precise])]
    Exact,
    Late = 1 << 4,
}

#[op(
    name = "toy.settings",
    format = "$count $big $ratio $on $title $flags $label $ty $sizes (`loud` $loud^)? (`extra` $extra^)? attr-dict",
    rules = [when has(flags, Late) then count > 1 else "a late op needs a count above 1"],
    aliases = ["toy.options"],
    field_aliases = { title = [heading] },
)]
struct Settings {
    count: Attr<u32>,
    big: Attr<i64>,
    ratio: Attr<f64>,
    on: Attr<bool>,
    title: Attr<String>,
    flags: Attr<Flags>,
    label: Attr<LabelAttr>,
    ty: TypeParam<Pair>,
    sizes: Vec<Attr<u32>>,
    loud: Attr<()>,
    extra: Option<Attr>,
}

const SETTINGS: &str =
    r#"toy.settings 2 -5 5.000000e-01 true "t" <Fast|exact> #toy.label<"l"> !toy.pair<f32, 2> [1 : i32] loud"#;

#[test]
fn attributes_are_read_with_their_rust_types() {
    let ir = &parse_exact(&Registry::new().with::<Settings>().unwrap(), SETTINGS);
    let op = ir.collect::<Settings>()[0];
    assert_eq!((op.count(ir), op.big(ir), op.ratio(ir), op.on(ir)), (2, -5, 0.5, true));
    assert_eq!((op.title(ir), op.heading(ir), op.label(ir).text(ir)), ("t", "t", "l"));
    assert_eq!(
        (op.flags(ir), op.sizes(ir), op.loud(ir), op.extra(ir)),
        (Flags::Fast | Flags::Exact, vec![1], true, None)
    );
    assert_eq!(ir.cast_type::<Pair>(op.ty(ir)).map(|pair| pair.lanes(ir)), Some(2));
    assert_eq!([Flags::None, Flags::Fast, Flags::Exact, Flags::Late].map(Flags::value), [0, 1, 2, 16]);
}

#[test]
fn aliases_parse_as_what_they_stand_for() {
    let registry = Registry::new().with::<Settings>().unwrap();
    let ir = Ir::parse(&registry, &SETTINGS.replace("settings", "options").replace("exact", "precise")).unwrap();
    assert!(ir.to_string().contains(SETTINGS));
}

#[test]
fn attributes_and_type_parameters_are_checked() {
    let registry = Registry::new().with::<Settings>().unwrap();
    for (right, wrong, complaint) in [
        (r#"#toy.label<"l">"#, "unit", "`label` must be a `#toy.label`"),
        ("!toy.pair<f32, 2>", "f32", "`ty` must be"),
        ("<f32, 2>", "<i64, 2>", "`part` must be"),
        ("<f32, 2>", "<f32, 0>", "lanes"),
    ] {
        assert_refused(&registry, &SETTINGS.replace(right, wrong), complaint);
    }
    let late = SETTINGS.replace("Fast", "Late").replace("settings 2", "settings 1");
    assert_refused(&registry, &late, "a late op needs a count above 1");
}

#[op(
    name = "toy.pick",
    rules = [type(result) == element(pair), pair.lanes == len(others) + 1],
    defaults = { fallback = type(result) },
    format = "$pair (`(` $others^ `:` type($others) `)`)? (`or` $fallback^)? `:` type($pair) attr-dict",
)]
struct Pick {
    pair: Operand<Pair>,
    others: Vec<Operand<VectorOf<Float, 2>>>,
    fallback: Option<Operand>,
    result: Output,
}

#[op(name = "toy.jump", traits = [Terminator], format = "$callee $target `with` $body attr-dict")]
struct Jump {
    callee: Symbol<Function>,
    target: Successor,
    body: Region,
}

const FUNCTION: &str = "
    func.func @f(%arg0: !toy.pair<f32, 2>, %arg1: vector<2xf32>, %arg2: f32) {
      %0 = toy.pick %arg0(%arg1 : vector<2xf32>) or %arg2 : !toy.pair<f32, 2>
      toy.jump @f ^bb1(%0 : f32) with {
      }
    ^bb1(%1: f32):  // pred: ^bb0
      return
    }";

#[test]
fn operands_successors_and_regions_work_in_text_and_in_builders() -> Result<(), Error> {
    let registry = Registry::new().with::<Pick>()?.with::<Jump>()?;
    let ir = &mut parse_exact(&registry, FUNCTION);
    let (pick, jump) = (ir.collect::<Pick>()[0], ir.collect::<Jump>()[0]);
    let (pair, others, fallback) = (pick.pair(ir), pick.others(ir).to_vec(), pick.fallback(ir).unwrap());
    assert_eq!((ir.blocks(jump.body(ir)).count(), ir.arguments(jump.target(ir)).len()), (0, 1));

    let built = Pick::with(pair, &others).fallback(fallback).build(&mut ir.before(jump))?;
    assert_eq!(ir.value_type(built), Type::F32);
    assert!(Pick::build(&mut ir.before(jump), pair, &[]).is_err(), "one lane too few");
    assert!(Pick::build(&mut ir.before(jump), fallback, &others).is_err(), "not a pair");
    Ok(())
}
