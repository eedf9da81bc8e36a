//! Turns `x * y + z` into one `Fma`, and moves every resource up one descriptor set.

use opsmith_spirv::prelude::*;

/// Returns how many multiplies it fused.
pub(crate) fn fuse_and_remap(m: &mut Module) -> Result<usize, Error> {
    let mut fused = 0;
    // GLSL.std.450 is for shaders: a kernel has an `fma` of its own.
    let is_kernel = m.op().memory_model(m) == MemoryModel::OpenCL;
    for add in m.collect::<FAdd>() {
        let (lhs, rhs) = (add.lhs(m), add.rhs(m));
        let product = |value| m.defined_by::<FMul>(value).filter(|&mul| !m.has(mul, Decoration::NoContraction));
        let Some((mul, addend)) = product(lhs).zip(Some(rhs)).or(product(rhs).zip(Some(lhs))) else { continue };
        // `FAdd` also takes cooperative matrices, which `Fma` does not.
        if m.has(add, Decoration::NoContraction) || m.bit_width(m.value_type(addend)).is_none() {
            continue;
        }
        let (x, y) = (mul.lhs(m), mul.rhs(m));
        let b = &mut m.before(add);
        let fma = if is_kernel { cl::Fma::build(b, x, y, addend)? } else { gl::Fma::build(b, x, y, addend)? };
        m.replace(add, &[fma])?;
        m.erase_if_unused(mul);
        fused += 1;
    }
    for var in m.collect::<GlobalVariable>() {
        if let Some(set) = var.descriptor_set(m) {
            var.set_descriptor_set(m, set + 1);
        }
    }
    Ok(fused)
}
