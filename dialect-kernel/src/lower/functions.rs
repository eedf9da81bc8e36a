//! Patterns for functions, calls, barriers and the ids of an invocation.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use opsmith_spirv::attrs::{EntryPointAbiAttr, InterfaceVarAbiAttr};
use opsmith_spirv::ir::{AttrData, Matched, TypeData, func};
use opsmith_spirv::prelude::*;

use super::{Kind, Target, lanes, refusal};
use crate::KERNEL;
use crate::gpu::enums::Dimension;
use crate::gpu::ops as gpu;

const KNOWN_BLOCK_SIZE: &str = "known_block_size";

const IDS: &[(Kind, BuiltIn)] = &[
    (gpu::ThreadId::DESCRIPTOR, BuiltIn::LocalInvocationId),
    (gpu::BlockId::DESCRIPTOR, BuiltIn::WorkgroupId),
    (gpu::GlobalId::DESCRIPTOR, BuiltIn::GlobalInvocationId),
    (gpu::GridDim::DESCRIPTOR, BuiltIn::NumWorkgroups),
    (gpu::BlockDim::DESCRIPTOR, BuiltIn::WorkgroupSize),
];

pub(super) fn add<'a>(mut conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    let variables = Rc::new(RefCell::new(HashMap::new()));
    for &(source, built_in) in IDS {
        let variables = Rc::clone(&variables);
        let read = move |b: &mut Builder<'_>, op: Matched<Op>| {
            read_id(b, target, op.view, built_in, &mut variables.borrow_mut())
        };
        conversion = conversion.map_descriptor(source, move |b, op| Ok(vec![read(b, op)?]));
    }
    for source in [gpu::Func::DESCRIPTOR, func::Func::DESCRIPTOR] {
        conversion = conversion.map_descriptor(source, |b, op| Ok(vec![function(b, target, &op)?]));
    }
    for source in [gpu::Return::DESCRIPTOR, func::Return::DESCRIPTOR] {
        conversion = conversion.map_descriptor(source, |b, op| match op[..] {
            [value] => ReturnValue::build(b, value).map(|_| Vec::new()),
            _ => Return::build(b).map(|_| Vec::new()),
        });
    }
    conversion
        .map_op::<gpu::BlockDim>(fixed_size)
        .benefit(2)
        .map_descriptor(func::Call::DESCRIPTOR, |b, op| {
            let call = FunctionCall::build_as(b, &op.result_types, op[0], &op[1..])?;
            Ok(b.results(call.into()).to_vec())
        })
        .map_op::<gpu::Barrier>(|b, _| {
            let semantics = MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory;
            ControlBarrier::build(b, Scope::Workgroup, Scope::Workgroup, semantics).map(drop)
        })
}

fn function(b: &mut Builder<'_>, target: &Target, op: &Matched<Op>) -> Result<Value, Error> {
    let symbol = Func::build_as(b, op.result_type, FunctionControl::None)?;
    let lowered = b.defined_by::<Func>(symbol).ok_or_else(|| refusal("it is not a function"))?;
    if b.attr(op.view, KERNEL).is_some() {
        let abi = entry_point_abi(b, target, op.view)?;
        b.set_attr(lowered, EntryPointAbiAttr::ATTRIBUTE, abi);
        if !target.is_opencl() {
            bind_arguments(b, op)?;
        }
    }
    let body = lowered.body(b);
    while let Some(block) = b.body_block(op.view) {
        b.move_block(block, body, None);
    }
    Ok(symbol)
}

fn entry_point_abi(ir: &mut Ir, target: &Target, kernel: Op) -> Result<Attr, Diagnostic> {
    if let Some(abi) = ir.attr(kernel, EntryPointAbiAttr::ATTRIBUTE) {
        return Ok(abi);
    }
    let size: Vec<u32> = match ir.attr(kernel, KNOWN_BLOCK_SIZE).map(|size| ir.attr_data(size)) {
        Some(AttrData::DenseArray { bits, .. }) => bits.iter().map(|&size| size as u32).collect(),
        _ if target.is_opencl() => Vec::new(),
        _ => {
            return Err(refusal(format!(
                "a shader needs its workgroup size, from `{}` or `{KNOWN_BLOCK_SIZE}`",
                EntryPointAbiAttr::ATTRIBUTE
            )));
        }
    };
    Ok(EntryPointAbiAttr::get(ir, &size))
}

/// Binds argument `n` to binding `n` of set 0, unless it says where it goes.
fn bind_arguments(ir: &mut Ir, kernel: &Matched<Op>) -> Result<(), Diagnostic> {
    let arguments = ir.body_block(kernel.view).map(|entry| ir.arguments(entry).to_vec()).unwrap_or_default();
    let TypeData::Function { inputs, .. } = ir.type_data(kernel.original.results[0]) else { return Ok(()) };
    for ((binding, argument), original) in (0..).zip(arguments).zip(inputs.to_vec()) {
        let ty = ir.value_type(argument);
        let is_buffer = ir.cast_type::<types::PointerType>(ty).is_some();
        let changes_layout = lanes::count(ir, ty) > 1 && lanes::width(ir, ty) != lanes::width(ir, original);
        if !is_buffer && (ir.bit_width(ty).is_none_or(|width| width == 1) || changes_layout) {
            return Err(refusal(format!("an argument of type {} must be passed in a memref", ir.show_type(original))));
        }
        if ir.attr(argument, InterfaceVarAbiAttr::ATTRIBUTE).is_none() {
            let abi = InterfaceVarAbiAttr::with(0, binding);
            let abi = if is_buffer { abi.get(ir) } else { abi.storage_class(StorageClass::StorageBuffer).get(ir) };
            ir.set_attr(argument, InterfaceVarAbiAttr::ATTRIBUTE, abi);
        }
    }
    Ok(())
}

/// The size that the kernel around `op` declares.
fn fixed_size(b: &mut Builder<'_>, op: Matched<gpu::BlockDim>) -> Result<Value, Error> {
    let abi = b
        .enclosing(op.view.into(), Trait::FunctionLike)
        .and_then(|kernel| b.attr(kernel, EntryPointAbiAttr::ATTRIBUTE));
    let sizes = abi.and_then(|abi| b.cast_attr::<EntryPointAbiAttr>(abi)).map(|abi| abi.workgroup_size(b));
    let size = sizes.and_then(|sizes| sizes.get(op.view.dimension(b).value() as usize).copied());
    Ok(b.constant(size.ok_or_else(|| refusal("it is not in a kernel with a workgroup size"))?))
}

fn read_id(
    b: &mut Builder<'_>,
    target: &Target,
    op: Op,
    built_in: BuiltIn,
    variables: &mut HashMap<BuiltIn, Value>,
) -> Result<Value, Error> {
    if built_in == BuiltIn::WorkgroupSize && !target.is_opencl() {
        return Err(refusal("reading the size at run time needs the capability Kernel, without Shader").into());
    }
    let variable = match variables.get(&built_in) {
        Some(&variable) => variable,
        None => {
            let size = if target.models().0 == AddressingModel::Physical64 { Type::I64 } else { Type::I32 };
            let triple = b.vector(size, 3);
            let pointer = b.pointer(StorageClass::Input, triple);
            let variable = global(b, op, pointer)?;
            b.set_name(variable, &format!("{built_in:?}"));
            b.decorate(variable, [Decoration::BuiltIn(built_in)]);
            *variables.entry(built_in).or_insert(variable)
        }
    };
    let dimension = b.properties(op).flatten().find_map(|attr| b.as_enum(attr)).unwrap_or(Dimension::X);
    let triple = Load::build(b, variable)?;
    let id = CompositeExtract::build(b, triple, &[dimension.value()])?;
    lanes::low_bits(b, id, Type::I32)
}

/// A new global variable of type `pointer`, in front of the function that holds `user`.
pub(super) fn global(b: &mut Builder<'_>, user: Op, pointer: Type) -> Result<Value, Error> {
    let function = b.enclosing(user, Trait::FunctionLike).ok_or_else(|| refusal("it is not in a function"))?;
    GlobalVariable::build_as(&mut b.before(function), pointer)
}
