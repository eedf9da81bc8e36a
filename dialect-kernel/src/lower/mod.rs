//! `--convert-gpu-to-spirv`: turns each `gpu.module` into a `spirv.module` for its target.

mod casts;
mod control_flow;
mod floats;
mod functions;
mod integers;
mod lanes;
mod memory;
mod target;
mod tensors;

use opsmith_spirv::prelude::*;

use self::target::Target;
use crate::gpu;

/// How kernels are lowered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The size of the largest constant tensor that becomes an array in the shader.
    pub max_tensor_bytes: u64,
}

impl Default for Options {
    fn default() -> Self {
        Options { max_tensor_bytes: 64 }
    }
}

/// The pass `convert-gpu-to-spirv`, whose option is `max-tensor-bytes=N`.
pub fn pass() -> Pass {
    let summary = "Lower each gpu.module to a spirv.module for its spirv.target_env";
    let pass = Pass::new("convert-gpu-to-spirv", summary, |ir, context| {
        let mut options = Options::default();
        if let Some(option) = context.option() {
            let bytes = option.strip_prefix("max-tensor-bytes=").and_then(|bytes| bytes.parse().ok());
            options.max_tensor_bytes =
                bytes.ok_or_else(|| refusal(format!("expected `max-tensor-bytes=N`, found `{option}`")))?;
        }
        convert_gpu_to_spirv(ir, &options)
    });
    pass.with_option("max-tensor-bytes=N")
}

/// Replaces each `gpu.module` by a `spirv.module` whose kernels carry the attributes that ABI lowering reads.
///
/// The target is the module's own `#spirv.target_env`, or the `spirv.target_env` attribute around it. With neither, it
/// is SPIR-V 1.0 with `Shader` and storage buffers.
pub fn convert_gpu_to_spirv(ir: &mut Ir, options: &Options) -> Result<(), Error> {
    for source in ir.collect::<gpu::ops::Module>() {
        let target = &Target::choose(ir, source, options)?;
        let module = replace_module(ir, source, target)?;
        let conversion = Conversion::from_dialects(&["arith", "func", "gpu", "memref", "scf", "tensor"])
            .map_types(|ir, ty| target.convert_type(ir, ty))
            .require(|ir, op| target.check_op(ir, op));
        let families = [casts::add, control_flow::add, floats::add, integers::add, memory::add, tensors::add];
        let conversion = families.iter().fold(conversion, |conversion, add| add(conversion, target));
        functions::add(conversion, target).run_within(ir, module)?;
    }
    Ok(())
}

fn replace_module(ir: &mut Ir, source: gpu::ops::Module, target: &Target) -> Result<ModuleOp, Error> {
    let name = format!("__spv__{}", source.sym_name(ir));
    let (addressing, memory) = target.models();
    let module = ModuleOp::with(addressing, memory, &[]).sym_name(&name).build(&mut ir.before(source))?;
    let body = ir.body_block(source).unwrap_or_else(|| ir.create_block());
    ir.move_block(body, module.body(ir), None);
    ir.set_attrs(module, ir.attrs(source));
    ir.erase(source);
    Ok(module)
}

/// Why something cannot be lowered. The conversion adds the op and its place.
fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(ErrorKind::Transform, message)
}

/// Builds an op of one result from its descriptor, so that a table can say which. Each operand is a field of its own.
#[track_caller]
fn build(b: &mut Builder<'_>, descriptor: Kind, ty: Type, operands: &[Value]) -> Result<Value, Error> {
    let mut draft = opsmith_spirv::ir::Draft::new(descriptor, b.source());
    for (field, &operand) in operands.iter().enumerate() {
        draft.add_operand(field, operand);
    }
    draft.result_types.push(ty);
    let op = b.insert(&draft)?;
    Ok(b.results(op)[0])
}

/// A kind of op.
type Kind = &'static opsmith_spirv::ir::Descriptor;
