//! Each invocation sums the numbers below its word, and stores the sum if all its subgroup's are under 100.

use opsmith_spirv::prelude::*;

pub(crate) fn shader() -> Result<Module, Error> {
    let mut m = Module::new(&Registry::spirv(), TargetEnv::Vulkan1_1);
    let (uint, uvec3) = (m.type_of::<u32>(), m.type_of::<[u32; 3]>());
    let words = m.runtime_array(uint);
    let block = m.block_struct("Data", &[("words", words)], Layout::Std430)?;
    let data = m.global("data", StorageClass::StorageBuffer, block)?;
    m.decorate(data, [Decoration::DescriptorSet(0), Decoration::Binding(0)]);
    let gid = m.global("gid", StorageClass::Input, uvec3)?;
    m.decorate(gid, [Decoration::BuiltIn(BuiltIn::GlobalInvocationId)]);
    let main = m.func("main", &[], None)?;
    m.entry_point(ExecutionModel::GLCompute, main, [ExecutionMode::LocalSize(64, 1, 1)])?;

    let b = &mut m.body(main);
    let zero = b.constant(0u32);
    let id = Load::build(b, gid)?;
    let x = CompositeExtract::build(b, id, &[0])?;
    let slot = AccessChain::build(b, data, &[zero, x])?;
    let n = Load::with(slot).memory_access(MemoryAccess::Aligned(4)).build(b)?;
    let [_, sum] = b.while_loop(
        [zero, zero],
        |b, [i, _]| ULessThan::build(b, i, n),
        |b, [i, sum]| Ok([IAdd::build(b, i, 1u32)?, IAdd::build(b, sum, i)?]),
    )?;
    let small = ULessThan::build(b, sum, 100u32)?;
    let all = GroupNonUniformAll::build(b, Scope::Subgroup, small)?;
    b.if_then(all, |b| Store::build(b, slot, sum))?;
    Return::build(b)?;

    m.infer_requirements()?;
    m.verify(TargetEnv::Vulkan1_1)?;
    Ok(m)
}
