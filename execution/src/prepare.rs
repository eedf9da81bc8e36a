//! Brings a module to the one form that engines take.

use std::collections::hash_map::Entry;

use opsmith_ir::{Block, Draft, Error, Ir, Op, Trait, Value, View};
use opsmith_spirv::enums::{Decoration, FunctionParameterAttribute, StorageClass};
use opsmith_spirv::ops::{
    CompositeConstruct, CopyMemory, Func, SpecConstantComposite, SpecConstantOperation, Variable,
};
use opsmith_spirv::{Decorations, Module};
use rustc_hash::FxHashMap;

use crate::shapes::{pointee_of, storage_of};

/// Fixes the specialization constants of `module` at their defaults, and gives its functions flat blocks.
///
/// An operand in a function is then a block's argument, the result of an op there, or [resolves](Ir::resolve) to a
/// constant, a global variable or a function.
pub fn prepare(module: &mut Module) -> Result<(), Error> {
    let is_specializable = module.kinds().iter().any(|kind| kind.has(Trait::SpecConstantLike));
    if is_specializable {
        module.freeze_spec_constants()?;
    }
    let root = module.op();
    opsmith_optimizer::flatten(module, root)?;
    for function in module.collect::<Func>() {
        if is_specializable {
            compute_constants(module, function);
        }
        copy_parameters(module, function)?;
    }
    Ok(())
}

/// A pointer that is passed `ByVal` stands for a copy, which the function makes for itself.
fn copy_parameters(ir: &mut Ir, function: Func) -> Result<(), Error> {
    let Some(entry) = ir.body_block(function).filter(|&entry| ir.first_op(entry).is_some()) else { return Ok(()) };
    let by_value = Decoration::FuncParamAttr(FunctionParameterAttribute::ByVal);
    for parameter in function.parameters(ir).to_vec() {
        let ty = ir.value_type(parameter);
        let is_local = storage_of(ir, ty) == Some(StorageClass::Function) && pointee_of(ir, ty).is_some();
        if is_local && ir.decorations(parameter).contains(&by_value) {
            let copy = Variable::build_as(&mut ir.at_start(entry), ty, StorageClass::Function)?;
            ir.replace_uses(parameter, copy);
            let after_variables = ir.ops(entry).find(|&op| !ir.is::<Variable>(op)).expect("a block has a terminator");
            CopyMemory::build(&mut ir.before(after_variables), copy, parameter)?;
        }
    }
    Ok(())
}

/// What could not be folded, such as the address of a global, is computed where it is used.
fn compute_constants(ir: &mut Ir, function: Func) {
    let ops: Vec<Op> = ir.blocks(function.body(ir)).flat_map(|block| ir.ops(block)).collect();
    let (Some(entry), Some(&first)) = (ir.body_block(function), ops.first()) else { return };
    let mut computed = FxHashMap::default();
    for &op in &ops {
        for position in 0..ir.operands(op).len() {
            let value = ir.resolve(ir.operands(op)[position]);
            if recipe(ir, value).is_some() && !ir.has_trait(op, Trait::Alias) {
                let copy = compute(ir, value, entry, first, &mut computed);
                ir.set_operand(op, position, copy);
            }
        }
    }
    for op in ops {
        if ir.is::<SpecConstantOperation>(op) {
            ir.erase(op);
        }
    }
}

/// The op that would compute `value`, if that is a specialization constant which is made from others.
fn recipe(ir: &Ir, value: Value) -> Option<Draft> {
    let op = ir.defining_op(value)?;
    if ir.is::<SpecConstantOperation>(op) {
        return Some(ir.draft_of(ir.first_op(ir.body_block(op)?)?));
    }
    let mut draft =
        ir.is::<SpecConstantComposite>(op).then(|| Draft::new(CompositeConstruct::DESCRIPTOR, ir.location(op)))?;
    draft.set_operand_field(0, ir.operands(op));
    draft.result_types.push(ir.value_type(value));
    Some(draft)
}

/// Chains of constants are too long for recursion.
fn compute(ir: &mut Ir, root: Value, entry: Block, before: Op, computed: &mut FxHashMap<Value, Value>) -> Value {
    let mut pending = vec![(root, false)];
    while let Some((value, has_operands)) = pending.pop() {
        let Some(mut draft) = recipe(ir, value) else { continue };
        if has_operands {
            for operand in draft.operands_mut() {
                *operand = *computed.get(&ir.resolve(*operand)).unwrap_or(&ir.resolve(*operand));
            }
            let op = ir.create_op(&draft);
            ir.move_op(op, entry, Some(before));
            computed.insert(value, ir.results(op)[0]);
        } else if let Entry::Vacant(unseen) = computed.entry(value) {
            unseen.insert(value);
            pending.push((value, true));
            pending.extend(draft.operands().iter().map(|&operand| (ir.resolve(operand), false)));
        }
    }
    computed[&root]
}
