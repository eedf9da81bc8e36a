//! A vendor's type gets from traits what the built-in ones have.

use opsmith_spirv::ir::Registry;
use opsmith_spirv::{Module, SpirvRegistry, spirv_type};

/// A composite with a fixed number of elements.
#[spirv_type(name = "acme.ring", opcode = 65020, traits = [HasElements, Counted], format = "`<` $element `,` $count `>`")]
struct RingType {
    element: TypeParam,
    count: Attr<u32>,
}

#[test]
fn a_vendors_composite_has_constants_and_can_be_indexed() {
    let registry = Registry::spirv().with::<RingType>().unwrap();
    let parse = |items: &str| {
        let text = format!(
            r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {{
                 spirv.GlobalConstant @c = [{items}] : !spirv.acme.ring<f32, 2>
                 spirv.func @f(%p: !spirv.ptr<!spirv.acme.ring<f32, 2>, Function>, %i: i32) "None" {{
                   %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.acme.ring<f32, 2>, Function>, i32
                     -> !spirv.ptr<f32, Function>
                   spirv.Return
                 }}
               }}"#
        );
        Module::parse(&registry, &text)
    };
    let words = parse("1.0 : f32, 2.0 : f32").unwrap().to_words().unwrap();
    assert_eq!(Module::from_words(&registry, &words).unwrap().to_words().unwrap(), words);
    assert!(parse("1.0 : f32").err().unwrap().to_string().contains("needs 2 constituents"));
}
