//! `--spirv-lower-abi-attrs`: turns an entry function's arguments and ABI attributes into what SPIR-V has for them.

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Pass, Type, TypeData, Value};
use opsmith_lean::LeanMap;

use crate::attrs::{EntryPointAbiAttr, InterfaceVarAbiAttr};
use crate::enums::{
    BuiltIn, Capability, Decoration, DecorationKind, ExecutionMode, ExecutionModeKind, ExecutionModel, StorageClass,
};
use crate::module::all_modules;
use crate::ops::{self, AccessChain, AddressOf, EntryPoint, Func, GlobalVariable, Load, ModuleOp};
use crate::target::survey::Tables;
use crate::types::{ArrayType, PointerType, RuntimeArrayType, StructType};
use crate::{Decorations, Layout, Module, SpirvTypes, TargetEnv, target};

/// What the host fills for an argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Descriptor { set: u32, binding: u32 },
    PushConstants,
}

pub(super) fn pass() -> Pass {
    let summary = "Turn entry functions' arguments and ABI attributes into globals, entry points and execution modes";
    Pass::new("spirv-lower-abi-attrs", summary, |ir, _| {
        let tables = &mut Tables::default();
        all_modules(ir).into_iter().try_for_each(|module| lower(ir, module, tables))
    })
}

impl Module {
    /// Makes an entry point of each function that has a `spirv.entry_point_abi`, with the execution modes that it asks
    /// for. In a shader each argument becomes a global, bound where its `spirv.interface_var_abi` says.
    pub fn lower_abi_attrs(&mut self) -> Result<(), Error> {
        let module = self.op();
        lower(self, module, &mut Tables::default())
    }
}

fn lower(ir: &mut Ir, module: ModuleOp, tables: &mut Tables) -> Result<(), Error> {
    let Some(body) = ir.body_block(module) else { return Ok(()) };
    let abi_of = |function: Func| Some((function, ir.cast_attr(ir.attr(function, EntryPointAbiAttr::ATTRIBUTE)?)?));
    let entries: Vec<(Func, EntryPointAbiAttr)> = ir.ops(body).filter_map(|op| abi_of(ir.cast(op)?)).collect();
    if entries.is_empty() {
        return Ok(());
    }
    let env = TargetEnv::around(ir, module).or_else(|| TargetEnv::from_attr(ir, module.vce_triple(ir)?));
    let env =
        env.ok_or_else(|| fault(ir, module, "has no `spirv.target_env` and no `requires`, so its target is unknown"))?;
    let is_kernel = env.allows_capability(Capability::Kernel) && !env.allows_capability(Capability::Shader);
    let model = if is_kernel { ExecutionModel::Kernel } else { ExecutionModel::GLCompute };
    for (function, abi) in entries {
        check_entry(ir, function)?;
        if is_kernel {
            // OpenCL passes arguments by position.
            for parameter in function.parameters(ir).to_vec() {
                ir.set_attr(parameter, InterfaceVarAbiAttr::ATTRIBUTE, None);
            }
        } else {
            bind_arguments(ir, function)?;
        }
        let (modes, symbol, location) =
            (modes(ir, &env, function, abi)?, function.result(ir), ir.location(function.into()));
        if !is_kernel && abi.workgroup_size(ir).is_empty() && !has_size(ir, module, symbol) {
            return Err(fault(ir, function, "is a compute shader, so it needs a `workgroup_size`").into());
        }
        let is_declared = ir.uses(symbol).any(|used| ir.is::<EntryPoint>(used.op));
        ir.set_attr(function, EntryPointAbiAttr::ATTRIBUTE, None);
        let builder = &mut ir.at_end(body);
        builder.set_source(location);
        if !is_declared {
            EntryPoint::build(builder, model, symbol, &[])?;
        }
        for mode in modes {
            ops::ExecutionMode::build(builder, symbol, mode)?;
        }
    }
    if !is_kernel {
        // The new globals are buffers, which need a layout.
        super::layout::decorate(ir, module, Layout::Std140)?;
    }
    target::complete_interfaces(ir, module, env.version(), tables);
    Ok(())
}

fn check_entry(ir: &Ir, function: Func) -> Result<(), Diagnostic> {
    if let Some(call) = ir.uses(function.result(ir)).find(|used| ir.is::<ops::FunctionCall>(used.op)) {
        return Err(fault(ir, call.op, "calls an entry function, which only the host may start"));
    }
    if ir.body_block(function).and_then(|entry| ir.first_op(entry)).is_none() {
        return Err(fault(ir, function, "is an entry function, but has no body"));
    }
    match ir.type_data(function.function_type(ir)) {
        TypeData::Function { results: [], .. } => Ok(()),
        _ => Err(fault(ir, function, "is an entry function, so it cannot return a value")),
    }
}

/// Whether an execution mode or a constant already sizes the workgroups of `function`.
fn has_size(ir: &Ir, module: ModuleOp, function: Value) -> bool {
    let kind = |op| match ir.cast::<ops::ExecutionMode>(op) {
        Some(mode) => Some(mode.execution_mode(ir).kind()),
        None => Some(ir.cast::<ops::ExecutionModeId>(op)?.execution_mode(ir).kind()),
    };
    let is_size = |kind| kind == ExecutionModeKind::LocalSize || kind == ExecutionModeKind::LocalSizeId;
    let built_in = |op| ir.decoration_number(op, DecorationKind::BuiltIn);
    ir.uses(function).filter_map(|used| kind(used.op)).any(is_size)
        || ir.walk(module).any(|op| built_in(op) == Some(BuiltIn::WorkgroupSize.value()))
}

/// The modes that `abi` asks for and `function` does not have yet.
fn modes(ir: &Ir, env: &TargetEnv, function: Func, abi: EntryPointAbiAttr) -> Result<Vec<ExecutionMode>, Diagnostic> {
    let size = match abi.workgroup_size(ir)[..] {
        [] => None,
        [x, y, z] if [x, y, z].iter().all(|&size| size as i32 > 0) => Some(ExecutionMode::LocalSize(x, y, z)),
        _ => return Err(fault(ir, function, "needs three positive numbers as its workgroup size")),
    };
    if !matches!(abi.target_width(ir), None | Some(16 | 32 | 64)) {
        return Err(fault(ir, function, "needs a `target_width` of 16, 32 or 64"));
    }
    let mut modes = Vec::from_iter(size);
    let wishes = [
        (abi.subgroup_size(ir).map(ExecutionMode::SubgroupSize), Capability::SubgroupDispatch, "subgroup_size"),
        (
            abi.target_width(ir).map(ExecutionMode::SignedZeroInfNanPreserve),
            Capability::SignedZeroInfNanPreserve,
            "target_width",
        ),
    ];
    for (mode, capability, key) in wishes {
        if mode.is_some() && !env.allows_capability(capability) {
            return Err(fault(ir, function, &format!("sets `{key}`, which needs the capability {capability:?}")));
        }
        modes.extend(mode);
    }
    for declared in ir.uses(function.result(ir)).filter_map(|used| ir.cast::<ops::ExecutionMode>(used.op)) {
        let declared = declared.execution_mode(ir);
        modes.retain(|mode| *mode != declared);
        // A float control is declared once for each width, and any other mode once.
        let is_per_width = declared.kind() == ExecutionModeKind::SignedZeroInfNanPreserve;
        if !is_per_width && modes.iter().any(|mode| mode.kind() == declared.kind()) {
            return Err(fault(ir, function, &format!("already has another {:?} than it asks for", declared.kind())));
        }
    }
    Ok(modes)
}

/// Replaces each argument by a global, which is read at the function's start if the argument is no pointer.
fn bind_arguments(ir: &mut Ir, function: Func) -> Result<(), Error> {
    let Some(entry) = ir.body_block(function).filter(|&entry| !ir.arguments(entry).is_empty()) else { return Ok(()) };
    // Variables must stay first in the block.
    let start =
        ir.ops(entry).find(|&op| !ir.is::<ops::Variable>(op)).ok_or_else(|| fault(ir, function, "has no body"))?;
    let mut taken = LeanMap::new();
    for (position, argument) in ir.take_arguments(entry).into_iter().enumerate() {
        let (global, slot) = global_for(ir, function, position, argument)?;
        if let Some((slot, earlier)) = slot.and_then(|slot| Some((slot, taken.insert(slot, position)?))) {
            let place = match slot {
                Slot::Descriptor { set, binding } => format!("binding {binding} of set {set}"),
                Slot::PushConstants => "the push constants".to_owned(),
            };
            return Err(
                fault(ir, function, &format!("has both its arguments {earlier} and {position} in {place}")).into()
            );
        }
        let (pointer, builder) = (ir.value_type(global), &mut ir.before(start));
        let mut value = AddressOf::build_as(builder, pointer, global)?;
        if pointer != builder.value_type(argument) {
            let zero = builder.i32_attr(0);
            let first = ops::Constant::build(builder, zero)?;
            let member = AccessChain::build(builder, value, &[first])?;
            value = Load::build(builder, member)?;
        }
        ir.replace_uses(argument, value);
    }
    let signature = ir.function_type(&[], &[]);
    ir.set_value_type(function.result(ir), signature);
    Ok(())
}

fn global_for(ir: &mut Ir, function: Func, position: usize, argument: Value) -> Result<(Value, Option<Slot>), Error> {
    let lacks = |ir: &Ir, what: &str| fault(ir, function, &format!("needs {what} for its argument {position}"));
    let abi =
        ir.attr(argument, InterfaceVarAbiAttr::ATTRIBUTE).and_then(|abi| ir.cast_attr::<InterfaceVarAbiAttr>(abi));
    let abi = abi.ok_or_else(|| lacks(ir, &format!("a `{}`", InterfaceVarAbiAttr::ATTRIBUTE)))?;
    let mut ty: Type = ir.value_type(argument);
    let pointer = ir.cast_type::<PointerType>(ty);
    let storage = pointer.map(|pointer| pointer.storage_class(ir)).or(abi.storage_class(ir));
    let storage = storage.ok_or_else(|| lacks(ir, "a storage class"))?;
    let descriptor = Slot::Descriptor { set: abi.descriptor_set(ir), binding: abi.binding(ir) };
    let slot = match (storage, pointer) {
        (StorageClass::StorageBuffer | StorageClass::Uniform, _) => Some(descriptor),
        (StorageClass::UniformConstant | StorageClass::AtomicCounter, Some(_)) => Some(descriptor),
        (StorageClass::PushConstant, _) => Some(Slot::PushConstants),
        (StorageClass::Workgroup, Some(_)) => None,
        _ => return Err(lacks(ir, &format!("memory that the host can provide, and not {storage:?},")).into()),
    };
    let is_block = [StorageClass::StorageBuffer, StorageClass::Uniform, StorageClass::PushConstant].contains(&storage);
    if is_block && pointer.is_some_and(|pointer| !holds_structs(ir, pointer.pointee(ir))) {
        return Err(lacks(ir, "a pointer to a struct").into());
    }
    if pointer.is_none() {
        let block = ir.structure("", &[("", ty)]);
        ty = ir.pointer(storage, block);
    }
    let global = GlobalVariable::build_as(&mut ir.before(function), ty)?;
    let name = format!("{}_arg_{position}", ir.name(function).unwrap_or_default());
    let attrs = ir.with_entry(ir.attrs(argument), InterfaceVarAbiAttr::ATTRIBUTE, None);
    ir.set_attrs(global, attrs);
    if ir.name(global).is_none() {
        ir.set_name(global, &name);
    }
    if let Some(Slot::Descriptor { set, binding }) = slot {
        ir.decorate(global, [Decoration::DescriptorSet(set), Decoration::Binding(binding)]);
    }
    Ok((global, slot))
}

/// Whether `ty` is a struct or an array of them, as a buffer must be.
fn holds_structs(ir: &Ir, ty: Type) -> bool {
    let element = ir.cast_type::<ArrayType>(ty).map(|array| array.element_type(ir));
    let element = element.or_else(|| Some(ir.cast_type::<RuntimeArrayType>(ty)?.element_type(ir)));
    ir.cast_type::<StructType>(element.unwrap_or(ty)).is_some()
}

fn fault(ir: &Ir, op: impl Into<opsmith_ir::Op>, what: &str) -> Diagnostic {
    let op = op.into();
    Diagnostic::new(ErrorKind::Transform, format!("'{}' op {what}", ir.descriptor(op).name())).at(ir, op)
}
