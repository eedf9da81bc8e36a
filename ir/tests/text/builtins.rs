//! MLIR's builtin types and attributes.

use opsmith_ir::{AffineStep, AttrData, FloatKind, Ir, Registry, Type, TypeData};

use crate::{assert_stable, parse};

fn holding(attr: &str) -> String {
    format!("\"any.op\"() {{held = {attr}}} : () -> ()")
}

const WRITTEN: &[&str] = &[
    "complex<f32>",
    "tuple<i32, tuple<>, complex<i8>>",
    "vector<2x[4]x3xf8E4M3B11FNUZ>",
    "tensor<?x4xtf32, \"packed\">",
    "memref<4x?xf80, strided<[?, 1], offset: 8>, 3>",
    "memref<4x4xf128, affine_map<(d0, d1) -> (d1, d0)>>",
    "affine_map<(d0)[s0] -> (d0 - (s0 - 1), -(d0 + 2) floordiv 4, d0 * -3 mod s0)>",
    "affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 ceildiv 2 == 0)>",
    "dense<[(1,2), (3,-4)]> : tensor<2xcomplex<i16>>",
    "dense<[[\"a\"], [\"b\"]]> : tensor<2x1x!any.text>",
    "dense<1.5> : tensor<8xf128>",
    "sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi32>",
    "sparse<> : tensor<2xf32>",
    "dense_resource<absent> : tensor<2xf32>",
    "[distinct[0]<>, distinct[1]<4 : i8>, \"text\" : i32]",
    "loc(fused<\"why\">[\"a.c\":1:2 to :5, callsite(\"f\"(\"b.c\":3:4) at \"g\")])",
    "0x3FFF8000000000000000 : f80",
    "2.400000e+02 : f8E4M3FNUZ",
];

#[test]
fn each_prints_as_it_was_written() {
    for text in WRITTEN {
        assert_stable(&Registry::new(), &holding(text));
    }
}

#[test]
fn each_is_put_together_from_its_parts_in_another_program() {
    fn copy(from: &Ir, to: &mut Ir, attr: opsmith_ir::Attr) -> opsmith_ir::Attr {
        let parts: Vec<_> = from.parts_of(attr).into_iter().map(|part| copy(from, to, part)).collect();
        to.with_parts(Some(from), attr, &parts)
    }
    for text in WRITTEN {
        let (from, mut to) = (parse(&Registry::new(), &holding(text)).unwrap(), Ir::new(&Registry::new()));
        let attr = from.walk(from.root().unwrap()).find_map(|op| from.attr(op, "held")).unwrap();
        let copied = copy(&from, &mut to, attr);
        assert_eq!(to.show_attr(copied), from.show_attr(attr));
    }
}

#[test]
fn rust_reads_their_structure() {
    let mut ir = Ir::new(&Registry::new());
    let ty = ir.parse_type("memref<4xf32, affine_map<(i)[n] -> (i + n)>, 1>").unwrap();
    let TypeData::LaidOutMemRef { shape: [4], element: Type::F32, layout, space: Some(_) } = ir.type_data(ty) else {
        panic!()
    };
    let results = &[AffineStep::Dimension(0), AffineStep::Symbol(0), AffineStep::Add];
    assert_eq!(ir.attr_data(layout), AttrData::AffineMap { dimensions: 1, symbols: 1, results });
    assert_eq!(
        ir.parse_type("memref<4xf32, affine_map<(i) -> (i)>>").unwrap(),
        ir.parse_type("memref<4xf32>").unwrap()
    );
}

#[test]
fn floats_with_an_unsigned_zero_keep_its_bits_for_nan() {
    let kind = FloatKind::F8E5M2FNUZ;
    assert_eq!((kind.bits_of(-0.0), kind.bits_of(1.0), kind.bits_of(1e9)), (Some(0), Some(0x40), None));
    assert!(kind.value_of(0x80).is_nan());
    assert_eq!(
        (kind.value_of(0x7F), FloatKind::F8E4M3.value_of(0x77), FloatKind::F8E3M4.value_of(0x6F)),
        (57344.0, 240.0, 15.5)
    );
}

#[test]
fn a_resource_keeps_its_bytes() {
    let metadata = "{-#\n  dialect_resources: {\n    builtin: {\n      two: \"0x040000000102\"\n    }\n  }\n#-}\n";
    let ir =
        parse(&Registry::new(), &format!("{}\n{metadata}", holding("dense_resource<two> : tensor<2xi8>"))).unwrap();
    assert!(crate::round_trip(&ir).ends_with(metadata));
}

#[test]
fn opaque_text_spells_out_aliases_within_a_limit() {
    let text = format!("#a = 4 : i8\n!t = tuple<>\n#b = [#a]\n{}", holding("#any.pair<#b, !t, \"#a\", #a.b>"));
    assert!(parse(&Registry::new(), &text).unwrap().to_string().contains("#any.pair<[4 : i8], tuple<>, \"#a\", #a.b>"));
    let doubling: String = (0..60).map(|level| format!("#a{} = [#a{level}, #a{level}]\n", level + 1)).collect();
    let text = format!("#a0 = \"{}\"\n{doubling}{}", "x".repeat(1 << 16), holding("#any.one<#a60>"));
    assert!(parse(&Registry::new(), &text).err().unwrap().to_string().contains("stand for more than"));
}

#[test]
fn mistakes_are_named() {
    for (text, message) in [
        ("complex<index>", "integers or floats"),
        ("memref<4xf32, strided<[1, 1]>>", "as many dimensions"),
        ("affine_map<(a, b) -> (a * b)>", "not affine"),
        ("affine_map<(a) -> (b)>", "expected a dimension"),
        ("sparse<[[2]], [1]> : tensor<2xi32>", "inside the type's shape"),
        ("dense<[1, 2]> : tensor<2xcomplex<i32>>", "not elements of"),
        ("3 : f128", "expected a float"),
    ] {
        let error = parse(&Registry::new(), &holding(text)).err().unwrap().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}
