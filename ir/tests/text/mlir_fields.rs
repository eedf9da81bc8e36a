//! Fields that are held and spelled as MLIR's are, declared by macros.

use opsmith_ir::{Ir, Registry, Trait, Type, register};
use opsmith_macros::{ir_attr, ir_enum, ir_type, op};

use crate::{generic, parse, round_trip};

#[ir_enum(name = "m.flags", mask, separator = ", ", rename_all = "snake_case", crate = opsmith_ir)]
enum Flags {
    None = 0,
    NoWrap,
    Exact,
}

#[ir_enum(name = "m.axis", bare, rename_all = "lowercase", crate = opsmith_ir)]
enum Axis {
    X,
    Y,
}

trait Extent {
    fn size(&self, ir: &Ir) -> i64;
}

#[ir_type(name = "m.row", format = "`<` $length `>`", interfaces = [Extent], crate = opsmith_ir)]
struct Row {
    length: Attr<i64>,
}

impl Extent for Row {
    fn size(&self, ir: &Ir) -> i64 {
        self.length(ir)
    }
}

#[ir_attr(name = "m.pad", format = "`<` $by `>`", interfaces = [Extent], crate = opsmith_ir)]
struct PadAttr {
    by: Attr<i64>,
}

impl Extent for PadAttr {
    fn size(&self, ir: &Ir) -> i64 {
        self.by(ir)
    }
}

#[op(
    name = "m.slice",
    traits = [StrictMlir, AttrSizedOperandSegments],
    markers = [Cheap],
    format = "$row `[` mixed($offsets, $static_offsets) `]` bare($order) (`flags` `` $flags^)? stripped($pad) attr-dict `:` stripped(type($row))",
    crate = opsmith_ir,
)]
struct Slice {
    row: Operand<Row>,
    offsets: Vec<Operand<Index>>,
    #[field(property = "staticOffsets", stored = dense)]
    static_offsets: Vec<Attr<i64>>,
    #[field(stored = i64)]
    order: Attr<Axis>,
    #[default(none)]
    flags: Option<Attr<Flags>>,
    #[default(Y)]
    axis: Option<Attr<Axis>>,
    #[default(-1)]
    step: Option<Attr<i64>>,
    pad: Attr<PadAttr>,
}

#[op(name = "m.zip", traits = [StrictMlir, SameVariadicOperandSize], crate = opsmith_ir)]
struct Zip {
    left: Vec<Operand>,
    right: Vec<Operand>,
}

#[op(name = "m.groups", traits = [StrictMlir], crate = opsmith_ir)]
struct Groups {
    #[field(groups = sizes)]
    values: Vec<Operand>,
    #[field(stored = dense)]
    sizes: Vec<Attr<u32>>,
}

#[op(name = "m.scope", traits = [StrictMlir, SingleBlock], terminator = "m.end", format = "$body attr-dict", crate = opsmith_ir)]
struct Scope {
    #[field(min_blocks = 1)]
    body: Region,
}

#[op(name = "m.end", traits = [Terminator], format = "attr-dict", crate = opsmith_ir)]
struct End {}

#[op(
    name = "m.read",
    rules = ["not present(buffer.layout)", "buffer.space == 1", "type(result) == element(buffer).part"],
    crate = opsmith_ir,
)]
struct Read {
    buffer: Operand<"MemRefOf<TypeKind<complex>>">,
    result: Output,
}

#[op(name = "m.fold", crate = opsmith_ir)]
struct Fold {
    start: Vec<Operand>,
    #[field(takes = [start], yields = [ends])]
    body: Region,
    ends: Vec<Output>,
}

#[op(name = "m.give", traits = [Terminator], crate = opsmith_ir)]
struct Give {
    values: Vec<Operand>,
}

#[op(name = "m.label", traits = [SymbolByName], format = "symbol($sym_name) attr-dict", crate = opsmith_ir)]
struct Label {
    sym_name: Attr<String>,
}

#[op(name = "m.hint", format = "(`for` $subject^)? attr-dict", crate = opsmith_ir)]
struct Hint {
    subject: Option<Operand<"SInt<24>">>,
    result: Output<Index>,
}

fn read(ops: &str) -> Result<Ir, String> {
    let registry = register!(Registry::new(), [Slice, Zip, Groups, Scope, End, Read, Fold, Give, Label, Hint]).unwrap();
    let text = format!("%r, %i = \"any.values\"() : () -> (!m.row<4>, index)\n{ops}");
    parse(&registry, &text).map_err(|error| error.to_string())
}

#[test]
fn the_generic_form_has_properties_defaults_and_sizes() {
    let ir = read("m.slice %r[2, %i] y flags<no_wrap, exact> <3> : <4>").unwrap();
    assert!(round_trip(&ir).contains("[2, %0#1] y flags<no_wrap, exact> <3> : <4>\n"), "{ir}");
    let properties = "<{axis = #m<axis y>, flags = #m.flags<no_wrap, exact>, operandSegmentSizes = array<i32: 1, 1>, \
        order = 1 : i64, pad = #m.pad<3>, staticOffsets = array<i64: 2, -9223372036854775808>, step = -1 : i64}>";
    assert!(generic(&ir).contains(properties), "{}", generic(&ir));
    let slice = ir.collect::<Slice>()[0];
    assert_eq!((slice.static_offsets(&ir), slice.order(&ir)), (vec![2, Type::DYNAMIC], Axis::Y));
    assert!(ir.has_trait(slice.into(), Trait::named("Cheap")));
}

#[test]
fn types_and_attributes_have_interfaces() {
    let mut ir = read("").unwrap();
    let (row, pad) = (ir.parse_type("!m.row<4>").unwrap(), ir.parse_attr("#m.pad<3>").unwrap());
    assert_eq!(ir.type_interface::<dyn Extent>(row).unwrap().size(&ir), 4);
    assert_eq!(ir.attr_interface::<dyn Extent>(pad).unwrap().size(&ir), 3);
    assert!(ir.type_interface::<dyn Extent>(Type::F32).is_none());
}

#[test]
fn equal_operands_need_no_sizes() {
    let ir = read("\"m.zip\"(%r, %i) : (!m.row<4>, index) -> ()").unwrap();
    assert!(round_trip(&ir).contains("\"m.zip\"(%0#0, %0#1) : "));
    assert_eq!(ir.collect::<Zip>()[0].right(&ir).len(), 1);
}

#[test]
fn an_implicit_terminator_is_added_and_left_out() {
    let ir = read("m.scope {}\nm.scope { m.end {kept} }").unwrap();
    assert_eq!((ir.collect::<End>().len(), round_trip(&ir).matches("m.end").count()), (2, 1));
}

#[test]
fn rules_read_the_parts_of_builtin_types() {
    let attempt = |ty: &str, result: &str| {
        read(&format!("%b = \"any.op\"() : () -> {ty}\n%x = m.read(%b) : ({ty}) -> {result}")).err()
    };
    assert_eq!(attempt("memref<2xcomplex<f32>, 1>", "f32"), None);
    assert!(attempt("memref<2xcomplex<f32>, 1>", "f64").unwrap().contains("the part of"));
    assert!(attempt("memref<2xcomplex<f32>, 2>", "f32").unwrap().contains("the space of `buffer`"));
    assert!(attempt("memref<2xcomplex<f32>, strided<[2]>, 1>", "f32").unwrap().contains("the layout of `buffer`"));
}

#[test]
fn a_region_takes_and_yields_the_types_of_fields() {
    let attempt = |taken: &str, result: &str| {
        read(&format!("%x = m.fold(%i) : (index) -> {result} ({{ ^bb0(%a: {taken}): m.give(%i) : (index) -> () }})"))
            .err()
    };
    assert_eq!(attempt("index", "index"), None);
    assert!(attempt("i32", "index").unwrap().contains("has type i32, but `body` takes index"));
    assert!(
        attempt("index", "f32")
            .unwrap()
            .contains("'m.give' op operand #0 has type index, but `body` of 'm.fold' yields f32")
    );
}

#[test]
fn the_type_of_an_absent_operand_need_not_exist() {
    assert!(round_trip(&read("%h = m.hint").unwrap()).contains("= m.hint\n"));
}

#[test]
fn symbols_with_no_result_differ_in_name() {
    assert_eq!(read("m.label @a\nm.label @b\nmodule { m.label @a }").err(), None);
    assert!(read("m.label @a\nm.label @a").err().unwrap().contains("defines the symbol \"a\" again"));
}

#[test]
fn mistakes_are_named() {
    for (text, message) in [
        ("\"m.zip\"(%i) : (index) -> ()", "operands, but found 1"),
        ("\"m.zip\"() <{extra}> : () -> ()", "has no property \"extra\""),
        ("m.zip() : () -> ()", "needs the generic form"),
        ("\"m.groups\"() : () -> ()", "requires attribute 'sizes'"),
        ("\"m.groups\"() <{sizes = [0]}> : () -> ()", "must be an 'array<i32: ...>'"),
        ("\"m.groups\"(%i) <{sizes = array<i32: 1, 1>}> : (index) -> ()", "adds up to 2"),
        ("\"m.scope\"() ({}) : () -> ()", "at least 1 block"),
        ("\"m.scope\"() ({ \"any.end\"() : () -> () }) : () -> ()", "end its regions in a 'm.end'"),
    ] {
        let error = read(text).err().unwrap();
        assert!(error.contains(message), "{text}: {error}");
    }
}
