//! A small constant tensor becomes an array, which a function variable holds so that it can be indexed.

use std::cell::RefCell;
use std::collections::HashMap;

use opsmith_spirv::ir::{AttrData, TypeData};
use opsmith_spirv::prelude::*;
use opsmith_spirv::types::ArrayType;

use super::memory::{element_count, linear_index};
use super::{Target, blame, refusal};
use crate::arith::ops::Select;
use crate::tensor::ops as tensor;

/// An array can be chosen and indexed, but nothing computes on its elements.
pub(super) fn refuse_arithmetic(ir: &Ir, module: ModuleOp) -> Result<(), Diagnostic> {
    let is_tensor = |&value: &Value| matches!(ir.type_data(ir.value_type(value)), TypeData::Tensor { .. });
    let computes = |&op: &Op| ir.descriptor(op).dialect() == "arith" && !ir.is::<Select>(op);
    let chooses_elements = |&op: &Op| ir.cast::<Select>(op).is_some_and(|select| is_tensor(&select.condition(ir)));
    match ir.walk(module).find(|op| computes(op) && ir.operands(*op).iter().any(is_tensor) || chooses_elements(op)) {
        Some(op) => Err(blame(ir, op, refusal("SPIR-V has no arithmetic on tensors"))),
        None => Ok(()),
    }
}

pub(super) fn array_type(ir: &mut Ir, target: &Target, ty: Type) -> Result<Type, Diagnostic> {
    let (element, count) = (ir.element_type(ty), element_count(ir, ty, ir.shape(ty))?);
    if matches!(ir.type_data(element), TypeData::Vector { .. }) {
        return Err(refusal(format!("the elements of {} are not scalars", ir.show_type(ty))));
    }
    let (bytes, limit) =
        (u64::from(count) * u64::from(target.width(ir, element).div_ceil(8)), target.options.max_tensor_bytes);
    if bytes > limit {
        return Err(refusal(format!("{} takes {bytes} bytes, and max-tensor-bytes is {limit}", ir.show_type(ty))));
    }
    let element = target.value_type(ir, element)?;
    Ok(ir.array(element, count))
}

/// The constant array whose elements have these bits; one entry stands for all.
pub(super) fn array_constant(ir: &mut Ir, array: ArrayType, bits: &[u64]) -> Value {
    let (element, length) = (array.element_type(ir), ir.constant_bits(array.length(ir)).unwrap_or(0));
    let scalar = |bits| {
        let scalar = ir.splat(element, bits);
        ir.constant_of(scalar)
    };
    let elements: Vec<Attr> = bits
        .iter()
        .copied()
        .chain([0].into_iter().filter(|_| bits.is_empty()))
        .cycle()
        .take(length as usize)
        .filter_map(scalar)
        .collect();
    let elements = ir.intern_attr(AttrData::Array(&elements));
    ir.intern_constant(array.into(), elements)
}

pub(super) fn add<'a>(conversion: Conversion<'a>, _: &'a Target) -> Conversion<'a> {
    // One variable serves every read of a constant in a function.
    let variables: RefCell<HashMap<(Block, Value), Value>> = RefCell::default();
    conversion.map_op::<tensor::Extract>(move |b, op| {
        let entry = b.enclosing(op.view.into(), Trait::FunctionLike).and_then(|function| b.body_block(function));
        let (Some(entry), Some(_)) = (entry, b.constant_of(op.tensor)) else {
            return Err(refusal("only a constant tensor can be read, and only in a function").into());
        };
        let known = variables.borrow().get(&(entry, op.tensor)).copied();
        let variable = match known {
            Some(variable) => variable,
            None => {
                let array = b.value_type(op.tensor);
                let pointer = b.pointer(StorageClass::Function, array);
                Variable::with(StorageClass::Function)
                    .initializer(op.tensor)
                    .build_as(&mut b.at_start(entry), pointer)?
            }
        };
        let index = linear_index(b, op.original.operands[0], &op.indices)?;
        let element = AccessChain::build(b, variable, &[index])?;
        variables.borrow_mut().insert((entry, op.tensor), variable);
        Load::build(b, element)
    })
}
