//! For random formats that the checker accepts and random ops, printing and then parsing gives the op back.

use std::panic::AssertUnwindSafe;

use fastrand::Rng;
use opsmith_ir::__private::tables::{self as runtime, Rules, Step};
use opsmith_ir::__private::{Category, Compiled, DialectDescriptor, Syntax, TraitSet};
use opsmith_ir::{Descriptor, Ir, Registry, Trait, View};
use opsmith_macros::{ir_enum, op};
use opsmith_op_defs::format::{Element, ElementKind, Group};
use opsmith_op_defs::{Layer, Specs};

use crate::{generic, parse, round_trip};

#[ir_enum(name = "r.color")]
enum Color {
    Red = 0,
    Blue = 1,
}

/// The fields of `SPEC`, as the runtime sees them.
#[op(name = "r.op")]
struct Fields {
    a: Operand,
    b: Option<Operand>,
    c: Vec<Operand>,
    tint: Option<Operand<Enum<Color>>>,
    number: Attr<u32>,
    numbers: Vec<Attr<u32>>,
    text: Option<Attr<String>>,
    flag: Option<Attr<()>>,
    color: Option<Attr<Color>>,
    any: Option<Attr>,
    r: Output,
    rs: Vec<Output>,
    body: Option<Region>,
}

const SPEC: &str = r#"format_version = 1
dialect = "r"
enum.Color.enumerant = { Red.value = 0, Blue.value = 1 }
[op.op]
results = [{ name = "r" }, { name = "rs", quantifier = "*" }]
regions = [{ name = "body", quantifier = "?" }]
operands = [
  { name = "a", kind = "Value" },
  { name = "b", kind = "Value", quantifier = "?" },
  { name = "c", kind = "Value", quantifier = "*" },
  { name = "tint", kind = "Value", quantifier = "?" },
  { name = "number", kind = "I32" },
  { name = "numbers", kind = "I32", quantifier = "*" },
  { name = "text", kind = "String", quantifier = "?" },
  { name = "flag", kind = "Unit", quantifier = "?" },
  { name = "color", kind = "Color", quantifier = "?" },
  { name = "any", kind = "Attribute", quantifier = "?" },
]
roles = { tint = "enum:Color" }
"#;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn random_format(random: &mut Rng) -> String {
    let literal = |random: &mut Rng| {
        format!(
            "`{}`",
            pick(random, &[",", ",", ":", "(", ")", "[", "]", "<", ">", "->", "=", "*", "to", "with", "of", "by"])
        )
    };
    let mut parts = vec!["$a".to_owned(), pick(random, &["attr-dict", "attr-dict-with-keyword"]).to_owned()];
    let mut types = vec!["type($a)".to_owned(), "type($r)".to_owned()];
    let optional: [&[&str]; 10] = [
        &["$b"],
        &["$c"],
        &["$tint", "bare($tint)", "quoted($tint)"],
        &["$numbers", "bare($numbers)"],
        &["$text", "bare($text)", "symbol($text)"],
        &["$flag"],
        &["$color", "bare($color)", "quoted($color)"],
        &["$any"],
        &["type($rs)"],
        &["$body"],
    ];
    for spellings in optional {
        let field = pick(random, spellings);
        parts.push(match random.u8(..12) {
            0 => field.to_owned(),
            1 => format!("({field}^)?"),
            2 | 3 => format!("({} {field}^)?", literal(random)),
            4 => format!("({} {field}^ {}):({})?", literal(random), literal(random), literal(random)),
            5 => format!("oilist({} {field})", literal(random)),
            _ => continue,
        });
        if matches!(field, "$b" | "$c") {
            let bare = format!("type({field})");
            types.push(if random.bool() { format!("({} {bare}^)?", literal(random)) } else { bare });
        }
    }
    parts.extend(random.bool().then(|| "$number".to_owned()));
    random.shuffle(&mut parts);
    random.shuffle(&mut types);
    parts.extend(types);
    if random.bool() {
        let moved = parts.remove(random.usize(..parts.len()));
        parts.push(moved);
    }
    let join = |part: String| if random.bool() { format!("{} {part} ", literal(random)) } else { part + " " };
    parts.into_iter().map(join).collect()
}

fn group(group: &Group) -> runtime::Group<Compiled> {
    let anchors = group.anchors.clone().leak();
    runtime::Group { anchors, decided: group.decided, then: steps(&group.then), otherwise: steps(&group.otherwise) }
}

/// What the generator would write for `elements`.
fn steps(elements: &[Element]) -> &'static [Step<Compiled>] {
    let step = |element: &Element| match &element.kind {
        ElementKind::Literal(text) => Step::Literal(text.clone().leak()),
        ElementKind::Field(field, style) => Step::Field(*field, *style),
        ElementKind::Types(fields) => Step::Types(fields.clone().leak()),
        ElementKind::AttrDict { keyword: false } => Step::AttrDict,
        ElementKind::AttrDict { keyword: true } => Step::AttrDictWithKeyword,
        ElementKind::Optional(optional) => Step::Optional(Box::leak(Box::new(group(optional)))),
        ElementKind::Oilist(clauses) => Step::Oilist(Vec::leak(clauses.iter().map(group).collect())),
        other => unreachable!("{other:?} is never drawn"),
    };
    Vec::leak(
        elements
            .iter()
            .flat_map(|element| element.space_before.then_some(Step::Space).into_iter().chain([step(element)]))
            .collect(),
    )
}

fn registry_with(format: &opsmith_op_defs::format::Format) -> Registry {
    let (named_attributes, typed, derived) = (format.named_attributes, format.typed, format.derived);
    let format = runtime::Format { steps: steps(&format.elements), named_attributes, typed, derived };
    let fields = Fields::DESCRIPTOR;
    let (operands, attributes, results) = (fields.operands(), fields.attributes(), fields.results());
    let (regions, arguments, stored_ends) = (fields.regions(), fields.arguments(), operands.len());
    let shape =
        runtime::Shape { operands, attributes, results, regions, arguments, stored_ends, ..runtime::Shape::BLANK };
    let descriptor: &Descriptor = Box::leak(Box::new(Descriptor::new(
        Category::Op,
        "r.op",
        Box::leak(Box::new(shape)),
        TraitSet::new(&[Trait::NoTerminator]),
        &Rules::BLANK,
        Box::leak(Box::new(Syntax { format: Some(format), ..Syntax::LONG })),
    )));
    Registry::new().with_dialect(Box::leak(Box::new(DialectDescriptor::new(Vec::leak(vec![descriptor]), &[])))).unwrap()
}

/// A few ops in the generic form, each followed by something that could be taken for a part of it.
fn random_ops(random: &mut Rng) -> String {
    let mut text = "%v = \"t.def\"() : () -> i32\n".to_owned();
    for _ in 0..8 {
        let sizes = [1, random.usize(..2), random.usize(..3), random.usize(..3) / 2];
        let tint = if sizes[3] == 0 && random.bool() { ", tint = #r.color<Blue>" } else { "" };
        let count: usize = sizes.iter().sum();
        let sizes = format!("{:?}", &sizes[..if tint.is_empty() { 4 } else { 3 }]).replace(['[', ']'], "");
        let properties = [
            pick(random, &["", ", numbers = [1 : i32]", ", numbers = [-1 : i32, 2 : i32]"]),
            pick(random, &["", "", ", text = \"to\"", ", text = \"a b\"", ", text = \"Red\"", ", text = \"i32\""]),
            pick(random, &["", ", flag"]),
            pick(random, &["", ", color = #r.color<Red>"]),
            pick(
                random,
                &["", "", ", any = 1", ", any = [1]", ", any = {k}", ", any = #t.a", ", any = @s", ", any = !t.b"],
            ),
        ];
        text += &format!(
            "\"r.op\"({}) <{{number = 5 : i32, operandSegmentSizes = array<i32: {sizes}>{tint}{}}}> {} {} : ({}) -> ({})\n{}\n",
            vec!["%v"; count].join(", "),
            properties.concat(),
            pick(random, &["", "({})", "({ \"t.in\"() : () -> () })"]),
            pick(random, &["", "", "{extra}"]),
            vec!["i32"; count].join(", "),
            pick(random, &["f32", "!t.b", "() -> i1", "f32, i8", "i8, !t.b, i8"]),
            pick(random, &["", "\"t.next\"() : () -> ()", "module {}"]),
        );
    }
    text
}

#[test]
fn print_then_parse_is_the_identity() {
    let mut specs = Specs::new();
    specs.add_toml("r.toml", SPEC, Layer::Authored);
    let mut definition = specs.check().unwrap().definitions.remove(0);
    let (mut random, mut accepted, mut short, mut all) = (Rng::with_seed(4), 0, 0, 0);
    while accepted < 100 {
        let value = random_format(&mut random);
        definition.source.format = Some(opsmith_op_defs::Spanned { value: value.clone(), ..Default::default() });
        let Some(format) = opsmith_op_defs::format::compile(&definition, &mut Vec::new()) else { continue };
        accepted += 1;
        let ir: Ir = parse(&registry_with(&format), &random_ops(&mut random)).unwrap();
        let text =
            std::panic::catch_unwind(AssertUnwindSafe(|| round_trip(&ir))).unwrap_or_else(|_| panic!("with {value}"));
        all += generic(&ir).matches("r.op").count();
        short += text
            .lines()
            .filter(|line| line.contains("r.op") && !line.contains("r.op(") && !line.contains("r.op\""))
            .count();
    }
    assert!(short * 20 > all, "only {short} of {all} ops took their short form");
}
