//! Rewrites a shader: `fuse-and-remap IN.spv OUT.spv`.

mod rewrite;

use opsmith_spirv::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: fuse-and-remap IN.spv OUT.spv".into());
    };
    let mut module = Module::from_bytes(&Registry::spirv(), &std::fs::read(input)?)?;
    let fused = rewrite::fuse_and_remap(&mut module)?;
    module.verify(TargetEnv::Universal1_6)?;
    std::fs::write(output, module.to_bytes()?)?;
    println!("fused {fused}");
    Ok(())
}

#[test]
fn fuses_only_what_may_be_contracted() {
    let text = r#"
        spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
          spirv.GlobalVariable @image bind(2, 5) : !spirv.ptr<!spirv.sampler, UniformConstant>
          spirv.func @f(%x: f32, %y: f32) -> f32 "None" {
            %0 = spirv.FMul %x, %y : f32
            %1 = spirv.FAdd %y, %0 {debug_name = "sum", relaxed_precision} : f32
            %2 = spirv.FMul %1, %1 {no_contraction} : f32
            %3 = spirv.FAdd %2, %x : f32
            spirv.ReturnValue %3 : f32
          }
        }"#;
    let m = &mut Module::parse(&Registry::spirv(), text).unwrap();
    assert_eq!(rewrite::fuse_and_remap(m).unwrap(), 1);
    m.verify(TargetEnv::Universal1_6).unwrap();
    let [fma] = m.collect::<gl::Fma>()[..] else { panic!("{m}") };
    assert_eq!(m.name(fma), Some("sum"));
    assert!(m.has(fma, Decoration::RelaxedPrecision));
    assert_eq!((m.collect::<FMul>().len(), m.collect::<FAdd>().len()), (1, 1));
    assert_eq!(m.collect::<GlobalVariable>()[0].descriptor_set(m), Some(3));
}
