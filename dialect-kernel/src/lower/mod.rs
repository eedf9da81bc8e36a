//! `--convert-gpu-to-spirv`: turns each `gpu.module` into a `spirv.module` for its target.

mod calls;
mod casts;
mod control_flow;
mod floats;
mod functions;
mod ids;
mod integers;
mod interface;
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
    /// Whether an `index` has 64 bits in a shader. In an OpenCL kernel it is always as wide as a pointer.
    pub use_64bit_index: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options { max_tensor_bytes: 64, use_64bit_index: false }
    }
}

impl Options {
    fn parse(text: &str) -> Result<Options, Diagnostic> {
        let mut options = Options::default();
        for option in text.split([',', ' ']).filter(|option| !option.is_empty()) {
            let unknown = || refusal(format!("expected `max-tensor-bytes=N` or `use-64bit-index`, found `{option}`"));
            match option.split_once('=').unwrap_or((option, "true")) {
                ("max-tensor-bytes", bytes) => options.max_tensor_bytes = bytes.parse().map_err(|_| unknown())?,
                ("use-64bit-index", "true" | "1") => options.use_64bit_index = true,
                ("use-64bit-index", "false" | "0") => options.use_64bit_index = false,
                _ => return Err(unknown()),
            }
        }
        Ok(options)
    }
}

/// The pass `convert-gpu-to-spirv`, whose options are `max-tensor-bytes=N` and `use-64bit-index`.
pub fn pass() -> Pass {
    let summary = "Lower each gpu.module to a spirv.module for its spirv.target_env";
    let pass = Pass::new("convert-gpu-to-spirv", summary, |ir, context| {
        convert_gpu_to_spirv(ir, &Options::parse(context.option().unwrap_or_default())?)
    });
    pass.with_option("max-tensor-bytes=N,use-64bit-index")
}

/// Replaces each `gpu.module` by a `spirv.module` whose kernels carry the attributes that ABI lowering reads.
///
/// The target is the module's own `#spirv.target_env`, or the `spirv.target_env` attribute around it. With neither, it
/// is SPIR-V 1.0 with `Shader` and storage buffers.
pub fn convert_gpu_to_spirv(ir: &mut Ir, options: &Options) -> Result<(), Error> {
    ir.registry().require_compiled(&["arith", "func", "gpu", "memref", "scf", "tensor"])?;
    for source in ir.collect::<gpu::ops::Module>() {
        let target = &Target::choose(ir, source, options)?;
        let module = replace_module(ir, source, target)?;
        // What no pattern can decide from its own op is settled first, while the regions and the memrefs are there.
        tensors::refuse_arithmetic(ir, module)?;
        memory::allocate_attributions(ir, target, module)?;
        let repeated = calls::repeated_ops(ir, module)?;
        memory::keep_allocations_apart(ir, target, module, &repeated)?;
        memory::check_pointers(ir, target, module)?;
        interface::describe(ir, target, module)?;
        let controls = floats::controls(ir, target, module);
        conversion(target).run_within(ir, module)?;
        interface::add_modes(ir, module, &controls)?;
    }
    Ok(())
}

fn conversion(target: &Target) -> Conversion<'_> {
    let conversion = Conversion::from_dialects(&["arith", "func", "gpu", "memref", "scf", "tensor"])
        .map_types(|ir, ty| target.convert_type(ir, ty))
        .require(|ir, op| target.check_op(ir, op));
    let families = [
        casts::add,
        control_flow::add,
        floats::add,
        functions::add,
        ids::add,
        integers::add,
        memory::add,
        tensors::add,
    ];
    families.iter().fold(conversion, |conversion, add| add(conversion, target))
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

/// A refusal from outside the conversion, in its words.
fn blame(ir: &Ir, op: Op, reason: Diagnostic) -> Diagnostic {
    refusal(format!("cannot convert '{}': {}", ir.descriptor(op).name(), reason.message())).at(ir, op)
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
