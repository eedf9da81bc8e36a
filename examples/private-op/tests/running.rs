//! The declaration is all that the engines need, too.

#[path = "../../../runner/tests/run/llvm_peer.rs"]
mod llvm_peer;

use opsmith_runner::{Engine, Shader};
use opsmith_spirv::prelude::*;
use private_op::AbsDiff;

/// Each invocation replaces its word by the distance of that from 10.
fn shader() -> Result<Module, Error> {
    let mut m = Module::new(&private_op::registry()?, TargetEnv::Vulkan1_1);
    let (uint, uvec3) = (m.type_of::<u32>(), m.type_of::<[u32; 3]>());
    let words = m.runtime_array(uint);
    let block = m.block_struct("Data", &[("words", words)], Layout::Std430)?;
    let (data, id) =
        (m.global("data", StorageClass::StorageBuffer, block)?, m.global("id", StorageClass::Input, uvec3)?);
    m.decorate(data, [Decoration::DescriptorSet(0), Decoration::Binding(0)]);
    m.decorate(id, [Decoration::BuiltIn(BuiltIn::GlobalInvocationId)]);
    let main = m.func("main", &[], None)?;
    m.entry_point(ExecutionModel::GLCompute, main, [ExecutionMode::LocalSize(4, 1, 1)])?;

    let b = &mut m.body(main);
    let (zero, id) = (b.constant(0u32), Load::build(b, id)?);
    let x = CompositeExtract::build(b, id, &[0])?;
    let slot = AccessChain::build(b, data, &[zero, x])?;
    let word = Load::build(b, slot)?;
    let distance = AbsDiff::build(b, word, 10u32)?;
    Store::build(b, slot, distance)?;
    Return::build(b)?;
    Ok(m)
}

#[test]
fn it_runs_on_both_engines() -> Result<(), Error> {
    let shader = Shader::new(&shader()?)?;
    for engine in [Engine::Interpreter].into_iter().chain(llvm_peer::is_installed().then_some(Engine::Llvm)) {
        let mut words = [0, 10, 13, u32::MAX];
        shader.dispatch([1; 3]).engine(engine).bind_mut((0, 0), &mut words).run()?;
        assert_eq!(words, [10, 0, 3, u32::MAX - 10], "{engine:?}");
    }
    Ok(())
}
