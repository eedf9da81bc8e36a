//! What the host sees of a kernel: its workgroup size, its arguments and its execution modes.

use std::collections::HashMap;

use opsmith_spirv::attrs::{EntryPointAbiAttr, InterfaceVarAbiAttr};
use opsmith_spirv::ir::{AttrData, TypeData};
use opsmith_spirv::prelude::*;

use super::{Target, blame, lanes, memory, refusal};
use crate::{KERNEL, KNOWN_BLOCK_SIZE, gpu};

/// The attribute by which an argument promises that no other one reaches its memory.
const NO_ALIAS: &str = "llvm.noalias";

pub(super) fn is_kernel(ir: &Ir, function: Op) -> bool {
    ir.attr(function, KERNEL).or(ir.attr(function, EntryPointAbiAttr::ATTRIBUTE)).is_some()
}

/// Gives kernels and their arguments the attributes that ABI lowering reads, and buffers their decorations.
pub(super) fn describe(ir: &mut Ir, target: &Target, module: ModuleOp) -> Result<(), Diagnostic> {
    let has_barrier = ir.walk(module).any(|op| ir.is::<gpu::ops::Barrier>(op));
    for function in functions(ir, module) {
        let arguments = ir.body_block(function).map(|entry| ir.arguments(entry).to_vec()).unwrap_or_default();
        if is_kernel(ir, function) {
            describe_kernel(ir, target, function, &arguments).map_err(|reason| blame(ir, function, reason))?;
        }
        if !target.is_opencl() {
            decorate_buffers(ir, target, &arguments, has_barrier);
        }
    }
    Ok(())
}

/// Gives each lowered kernel these execution modes.
pub(super) fn add_modes(ir: &mut Ir, module: ModuleOp, modes: &[ExecutionMode]) -> Result<(), Error> {
    for kernel in functions(ir, module) {
        let Some(symbol) = ir.result(kernel).filter(|_| is_kernel(ir, kernel)) else { continue };
        let builder = &mut ir.after(kernel);
        for mode in modes {
            ops::ExecutionMode::build(builder, symbol, mode.clone())?;
        }
    }
    Ok(())
}

fn functions(ir: &Ir, module: ModuleOp) -> Vec<Op> {
    let ops = ir.body_block(module).into_iter().flat_map(|body| ir.ops(body));
    ops.filter(|&op| ir.has_trait(op, Trait::FunctionLike)).collect()
}

fn describe_kernel(ir: &mut Ir, target: &Target, kernel: Op, arguments: &[Value]) -> Result<(), Diagnostic> {
    let abi = entry_point_abi(ir, target, kernel)?;
    ir.set_attr(kernel, EntryPointAbiAttr::ATTRIBUTE, abi);
    for (binding, &argument) in (0..).zip(arguments) {
        let (ty, given) = (ir.value_type(argument), ir.attr(argument, InterfaceVarAbiAttr::ATTRIBUTE));
        let abi = InterfaceVarAbiAttr::with(0, binding);
        let abi = match ir.type_data(ty) {
            TypeData::MemRef { .. } => {
                memory::check_argument(ir, target, ty)?;
                abi.get(ir)
            }
            TypeData::Dialect { .. } => abi.get(ir),
            _ => {
                let storage = given.and_then(|abi| ir.cast_attr::<InterfaceVarAbiAttr>(abi)?.storage_class(ir));
                check_value(ir, target, ty, storage.unwrap_or(StorageClass::StorageBuffer))?;
                abi.storage_class(StorageClass::StorageBuffer).get(ir)
            }
        };
        if !target.is_opencl() {
            ir.set_attr(argument, InterfaceVarAbiAttr::ATTRIBUTE, given.unwrap_or(abi));
        }
    }
    Ok(())
}

fn entry_point_abi(ir: &mut Ir, target: &Target, kernel: Op) -> Result<Attr, Diagnostic> {
    const ABI: &str = EntryPointAbiAttr::ATTRIBUTE;
    let given = ir.attr(kernel, ABI).map(|abi| ir.cast_attr::<EntryPointAbiAttr>(abi));
    let given = given.map(|abi| abi.ok_or_else(|| refusal(format!("`{ABI}` must be a `#{ABI}`")))).transpose()?;
    let known: Vec<u32> = match ir.attr(kernel, KNOWN_BLOCK_SIZE).map(|size| ir.attr_data(size)) {
        Some(AttrData::DenseArray { bits, .. }) => bits.iter().map(|&size| size as u32).collect(),
        _ => Vec::new(),
    };
    let size = given.map(|abi| abi.workgroup_size(ir)).filter(|size| !size.is_empty()).unwrap_or(known.clone());
    if !known.is_empty() && size != known {
        return Err(refusal(format!("`{ABI}` gives the workgroup size {size:?}, but `{KNOWN_BLOCK_SIZE}` {known:?}")));
    }
    if size.is_empty() && !target.is_opencl() {
        return Err(refusal(format!("a shader needs its workgroup size, from `{ABI}` or `{KNOWN_BLOCK_SIZE}`")));
    }
    let mut abi = EntryPointAbiAttr::with(&size);
    if let Some(size) = given.and_then(|given| given.subgroup_size(ir)) {
        abi = abi.subgroup_size(size);
    }
    if let Some(width) = given.and_then(|given| given.target_width(ir)) {
        abi = abi.target_width(width);
    }
    Ok(abi.get(ir))
}

/// Checks that the host can pass a `ty` by value, as the bytes that it has in memory.
fn check_value(ir: &mut Ir, target: &Target, ty: Type, storage: StorageClass) -> Result<(), Diagnostic> {
    let in_memref = |ir: &Ir| refusal(format!("an argument of type {} must be passed in a memref", ir.show_type(ty)));
    if matches!(ir.type_data(ty), TypeData::Tensor { .. }) {
        return Err(in_memref(ir));
    }
    let lowered = target.value_type(ir, ty)?;
    let (own, width) = (target.width(ir, ty), lanes::width(ir, lowered));
    // A shader finds a lone narrow integer at the start of a word. OpenCL insists on each argument's size.
    let changes_layout = own != width && (target.is_opencl() || lanes::count(ir, lowered) > 1);
    if own == 1 || changes_layout {
        return Err(in_memref(ir));
    }
    let capability = memory::narrow_storage(storage, width);
    if width < 32 && !target.is_opencl() && !target.has(capability) {
        let ty = ir.show_type(ty);
        return Err(refusal(format!("an argument of type {ty} needs the capability {capability:?}, or a memref")));
    }
    Ok(())
}

/// A shader assumes that its buffers are distinct, and that no other invocation writes them. A memref promises neither.
fn decorate_buffers(ir: &mut Ir, target: &Target, arguments: &[Value], has_barrier: bool) {
    let mut buffers: HashMap<StorageClass, Vec<Value>> = HashMap::new();
    for &argument in arguments {
        if let Some(storage) = memory::storage_of(ir, target, argument).filter(|&it| memory::is_writable(it)) {
            buffers.entry(storage).or_default().push(argument);
        }
    }
    for &argument in arguments {
        let Some(storage) = memory::storage_of(ir, target, argument) else { continue };
        let is_distinct = ir.attr(argument, NO_ALIAS).is_some() || ir.has(argument, DecorationKind::Restrict);
        if !is_distinct && buffers.get(&storage).is_some_and(|alike| alike.len() > 1) {
            ir.decorate(argument, [Decoration::Aliased]);
        }
        if has_barrier && storage == StorageClass::StorageBuffer {
            ir.decorate(argument, [Decoration::Coherent]);
        }
    }
}
