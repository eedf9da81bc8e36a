//! The query for sizes, alignments and offsets.

use opsmith_spirv::prelude::*;
use opsmith_spirv::{Layouts, TypeLayout};

fn layout_of(layout: Layout, text: &str) -> Result<TypeLayout, Diagnostic> {
    let mut ir = Ir::empty(&crate::registry());
    let ty = ir.parse_type(text).unwrap();
    layout.of(&ir, ty)
}

#[test]
fn each_layout_places_members_by_its_own_rules() {
    let mixed = "!spirv.struct<(f32, vector<3xf32>, f32, !spirv.array<2 x f32>, !spirv.matrix<2 x vector<2xf32>>)>";
    for (layout, offsets, size, alignment) in [
        (Layout::Std430, [0, 16, 28, 32, 40], 64, 16),
        (Layout::Std140, [0, 16, 28, 32, 64], 96, 16),
        (Layout::Scalar, [0, 4, 16, 20, 28], 44, 4),
    ] {
        let found = layout_of(layout, mixed).unwrap();
        assert_eq!((&found.offsets[..], found.size, found.alignment), (&offsets[..], size, alignment), "{layout:?}");
    }
    assert_eq!(layout_of(Layout::Std430, "!spirv.array<2 x vector<3xf32>>").unwrap().stride, Some(16));
}

#[test]
fn what_is_given_is_kept() {
    let given =
        "!spirv.struct<(!spirv.array<2 x f32, stride=32> [8], !spirv.matrix<2 x vector<3xf32>> [80, RowMajor])>";
    let found = layout_of(Layout::Std430, given).unwrap();
    assert_eq!((found.offsets, found.size), (vec![8, 80], 104));
}

#[test]
fn some_types_have_no_layout() {
    assert!(!layout_of(Layout::Std430, "!spirv.struct<(f32, !spirv.rtarray<f32>)>").unwrap().is_sized);
    let fault = |text| layout_of(Layout::Std430, text).unwrap_err();
    assert!(fault("!spirv.struct<(!spirv.rtarray<f32>, f32)>").message().contains("must come last"));
    assert!(fault("!spirv.struct<(!spirv.sampler)>").message().contains("has no size"));
    assert_eq!(fault("!spirv.array<1073741824 x f32>").kind(), ErrorKind::Limit);
}

#[test]
fn long_chains_and_shared_parts_are_laid_out_once() {
    let mut ir = Ir::empty(&crate::registry());
    let chain = (0..50_000).fold(Type::F32, |element, _| ir.array(element, 1));
    let doubled = (0..29).fold(Type::F32, |part, _| ir.structure("", &[("a", part), ("b", part)]));
    let mut layouts = Layouts::new(Layout::Std430);
    assert_eq!(layouts.of(&ir, chain).unwrap().size, 4);
    assert_eq!(layouts.of(&ir, doubled).unwrap().size, 1 << 31);
}
