//! What the target can express, and the type that it gives each value.

use opsmith_spirv::ir::{FloatKind, Signedness, TypeData};
use opsmith_spirv::prelude::*;
use opsmith_spirv::{Requirement, Version};

use super::memory::Buffer;
use super::{Options, blame, lanes, refusal, tensors};
use crate::gpu;

pub(super) struct Target {
    env: TargetEnv,
    registry: Registry,
    is_opencl: bool,
    pub(super) options: Options,
}

/// The target of a module that names none.
const LEAST: &str =
    "#spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>";

/// The `#spirv.target_env` among the module's own targets.
fn own_attribute(ir: &Ir, module: gpu::ops::Module) -> Option<Attr> {
    ir.as_array(module.targets(ir)?)?.iter().copied().find(|&attr| ir.cast_attr::<attrs::TargetEnvAttr>(attr).is_some())
}

impl Target {
    /// Chooses the target of `module`, and leaves it where the passes that follow look for it.
    pub(super) fn choose(ir: &mut Ir, module: gpu::ops::Module, options: &Options) -> Result<Target, Error> {
        if let Some(own) = own_attribute(ir, module) {
            ir.set_attr(module, TargetEnv::ATTRIBUTE, own);
        }
        if TargetEnv::around(ir, module).is_none() {
            let least = ir.parse_attr(LEAST)?;
            ir.set_attr(module, TargetEnv::ATTRIBUTE, least);
        }
        let env = TargetEnv::around(ir, module).unwrap_or_default();
        let is_opencl = env.allows_capability(Capability::Kernel) && !env.allows_capability(Capability::Shader);
        let target = Target { env, registry: ir.registry().clone(), is_opencl, options: options.clone() };
        let kind =
            if is_opencl { (Capability::Addresses, "an OpenCL kernel") } else { (Capability::Shader, "a shader") };
        let wide_index = options.use_64bit_index.then_some((Capability::Int64, "a 64-bit index"));
        for (capability, subject) in [kind].into_iter().chain(wide_index) {
            let outcome = target.check_capability(ir, capability, subject);
            outcome.map_err(|reason| blame(ir, module.into(), reason))?;
        }
        Ok(target)
    }

    /// Whether the target has `capability`, and the version or the extension that brings it.
    pub(super) fn has(&self, capability: Capability) -> bool {
        self.env.allows(&Requirement::of_enumerant(&self.registry, capability))
    }

    /// Whether the result is an OpenCL kernel and not a shader.
    pub(super) fn is_opencl(&self) -> bool {
        self.is_opencl
    }

    /// The type of an `index`.
    pub(super) fn index(&self) -> Type {
        let is_wide = self.options.use_64bit_index || (self.is_opencl && self.has(Capability::Int64));
        if is_wide { Type::I64 } else { Type::I32 }
    }

    /// How many bits count in a source type, or in each of its lanes.
    pub(super) fn width(&self, ir: &Ir, ty: Type) -> u32 {
        ir.bit_width(ty).unwrap_or_else(|| lanes::width(ir, self.index()))
    }

    pub(super) fn models(&self) -> (AddressingModel, MemoryModel) {
        match (self.is_opencl, self.index()) {
            (true, Type::I64) => (AddressingModel::Physical64, MemoryModel::OpenCL),
            (true, _) => (AddressingModel::Physical32, MemoryModel::OpenCL),
            (false, _) => (AddressingModel::Logical, MemoryModel::GLSL450),
        }
    }

    pub(super) fn check_capability(&self, ir: &Ir, capability: Capability, subject: &str) -> Result<(), Diagnostic> {
        self.check(ir, &Requirement::of_enumerant(&self.registry, capability), || subject.to_owned())
    }

    pub(super) fn check_op(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        self.check(ir, &Requirement::of_op(ir, op), || format!("'{}'", ir.descriptor(op).name()))
    }

    /// Says what the target lacks for `subject`, if anything.
    pub(super) fn check(&self, ir: &Ir, needs: &[Requirement], subject: impl Fn() -> String) -> Result<(), Diagnostic> {
        let Some(unmet) = needs.iter().find(|&need| !self.env.allows(std::slice::from_ref(need))) else {
            return Ok(());
        };
        let name = |capability: Capability| {
            ir.registry().enumerant(Capability::DESCRIPTOR, capability.value()).map_or("?", |known| known.name())
        };
        let lacking = if unmet.capabilities().next().is_some()
            && !unmet.capabilities().any(|one| self.env.allows_capability(one))
        {
            format!("the capability {}", unmet.capabilities().map(name).collect::<Vec<_>>().join(" or "))
        } else {
            let version = unmet.min_version().map(|Version(major, minor)| format!("SPIR-V {major}.{minor}"));
            let extensions = unmet.extensions().iter().map(|extension| format!("the extension {extension}"));
            version.into_iter().chain(extensions).collect::<Vec<_>>().join(" or ")
        };
        Err(refusal(format!("{} needs {lacking}, which the target lacks", subject())))
    }

    pub(super) fn convert_type(&self, ir: &mut Ir, ty: Type) -> Result<Option<Type>, Diagnostic> {
        Ok(Some(match ir.type_data(ty) {
            TypeData::MemRef { .. } => Buffer::of(ir, self, ty)?.pointer,
            TypeData::Tensor { .. } => tensors::array_type(ir, self, ty)?,
            TypeData::Int { .. } | TypeData::Index | TypeData::Float(_) | TypeData::Vector { .. } => {
                self.value_type(ir, ty)?
            }
            TypeData::LaidOutMemRef { .. }
            | TypeData::EncodedTensor { .. }
            | TypeData::ScalableVector { .. }
            | TypeData::Complex(_)
            | TypeData::Tuple(_) => {
                return Err(refusal(format!("SPIR-V has no type like {}", ir.show_type(ty))));
            }
            _ => return Ok(None),
        }))
    }

    /// The type in which a scalar or a vector is computed with. A narrow integer that the target lacks is held in the
    /// low bits of an `i32`, whose other bits mean nothing.
    pub(super) fn value_type(&self, ir: &mut Ir, ty: Type) -> Result<Type, Diagnostic> {
        let unknown = |ir: &Ir| refusal(format!("SPIR-V has no type like {}", ir.show_type(ty)));
        let element = ir.element_type(ty);
        let element = match ir.type_data(element) {
            TypeData::Index => self.index(),
            TypeData::Int { signedness: Signedness::Signless, width } => match width {
                8 if self.has(Capability::Int8) => element,
                16 if self.has(Capability::Int16) => element,
                1 | 64 => element,
                2..=32 => Type::I32,
                _ => return Err(unknown(ir)),
            },
            TypeData::Float(FloatKind::F16 | FloatKind::F32 | FloatKind::F64 | FloatKind::BF16) => element,
            _ => return Err(unknown(ir)),
        };
        let converted = match (ir.type_data(ty), ir.shape(ty)) {
            (TypeData::Vector { .. }, Some(&[count @ (2..=4 | 8 | 16)])) => ir.vector(element, count as u32),
            (TypeData::Vector { .. }, Some([1])) | (TypeData::Int { .. } | TypeData::Index | TypeData::Float(_), _) => {
                element
            }
            _ => return Err(unknown(ir)),
        };
        self.check(ir, &Requirement::of_type(ir, converted), || ir.show_type(ty))?;
        Ok(converted)
    }
}
