//! `--spirv-lower-abi-attrs`: turns an entry function's arguments and ABI attributes into what SPIR-V has for them.

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Pass, Type, TypeData, Value};

use crate::attrs::{EntryPointAbiAttr, InterfaceVarAbiAttr};
use crate::enums::{Capability, Decoration, ExecutionMode, ExecutionModel};
use crate::module::all_modules;
use crate::ops::{self, AccessChain, AddressOf, EntryPoint, Func, GlobalVariable, Load, ModuleOp};
use crate::target::survey::Tables;
use crate::types::PointerType;
use crate::{Decorations, Layout, Module, SpirvTypes, TargetEnv, target};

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
        if !is_kernel {
            bind_arguments(ir, function)?;
        }
        let (modes, symbol, location) =
            (modes(ir, &env, function, abi)?, function.result(ir), ir.location(function.into()));
        ir.set_attr(function, EntryPointAbiAttr::ATTRIBUTE, None);
        let builder = &mut ir.at_end(body);
        builder.set_source(location);
        EntryPoint::build(builder, model, symbol, &[])?;
        for mode in modes {
            ops::ExecutionMode::build(builder, symbol, mode)?;
        }
    }
    if !is_kernel {
        // The new globals are buffers, which need a layout. Whatever it warns of, `verify` reports.
        super::layout::decorate(ir, module, Layout::Std430)?;
    }
    target::complete_interfaces(ir, module, env.version(), tables);
    Ok(())
}

fn modes(ir: &Ir, env: &TargetEnv, function: Func, abi: EntryPointAbiAttr) -> Result<Vec<ExecutionMode>, Diagnostic> {
    let size = match abi.workgroup_size(ir)[..] {
        [] => None,
        [x, y, z] => Some(ExecutionMode::LocalSize(x, y, z)),
        _ => return Err(fault(ir, function, "needs three numbers in its `workgroup_size`")),
    };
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
    Ok(modes)
}

/// Replaces each argument by a global, which is read at the function's start if the argument is no pointer.
fn bind_arguments(ir: &mut Ir, function: Func) -> Result<(), Error> {
    let Some(entry) = ir.body_block(function).filter(|&entry| !ir.arguments(entry).is_empty()) else { return Ok(()) };
    if let Some(call) = ir.uses(function.result(ir)).find(|used| ir.is::<ops::FunctionCall>(used.op)) {
        return Err(fault(ir, call.op, "calls an entry function, whose arguments are about to become globals").into());
    }
    // Variables must stay first in the block.
    let start =
        ir.ops(entry).find(|&op| !ir.is::<ops::Variable>(op)).ok_or_else(|| fault(ir, function, "has no body"))?;
    for (position, argument) in ir.take_arguments(entry).into_iter().enumerate() {
        let global = global_for(ir, function, position, argument)?;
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
    let results = match ir.type_data(function.function_type(ir)) {
        TypeData::Function { results, .. } => results.to_vec(),
        _ => Vec::new(),
    };
    let signature = ir.function_type(&[], &results);
    ir.set_value_type(function.result(ir), signature);
    Ok(())
}

fn global_for(ir: &mut Ir, function: Func, position: usize, argument: Value) -> Result<Value, Error> {
    let lacks = |ir: &Ir, what: &str| fault(ir, function, &format!("needs {what} for its argument {position}"));
    let abi =
        ir.attr(argument, InterfaceVarAbiAttr::ATTRIBUTE).and_then(|abi| ir.cast_attr::<InterfaceVarAbiAttr>(abi));
    let abi = abi.ok_or_else(|| lacks(ir, "a `spirv.interface_var_abi`"))?;
    let mut ty: Type = ir.value_type(argument);
    if ir.cast_type::<PointerType>(ty).is_none() {
        let storage = abi.storage_class(ir).ok_or_else(|| lacks(ir, "a storage class"))?;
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
    let binding = [Decoration::DescriptorSet(abi.descriptor_set(ir)), Decoration::Binding(abi.binding(ir))];
    ir.decorate(global, binding);
    Ok(global)
}

fn fault(ir: &Ir, op: impl Into<opsmith_ir::Op>, what: &str) -> Diagnostic {
    let op = op.into();
    Diagnostic::new(ErrorKind::Transform, format!("'{}' op {what}", ir.descriptor(op).name())).at(ir, op)
}
