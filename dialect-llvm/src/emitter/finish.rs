//! The last steps on a function: what nothing uses goes, and constants become ops.

use opsmith_ir::{Attr, Ir, Op, Trait, TypeData, Value, ValueDef, View};
use rustc_hash::FxHashMap;

use super::{Emitter, Unit};
use crate::ops::{Constant, Func, Load, Zero};

/// Erases the pure ops and loads whose results are unused. Definitions come before their uses, so one sweep from the end does.
pub(crate) fn remove_unused(ir: &mut Ir, func: Func) {
    for op in ir.walk(func).collect::<Vec<Op>>().into_iter().rev() {
        let is_plain_load = ir.cast(op).is_some_and(|load: Load| load.ordering(ir).is_none());
        if (is_plain_load || ir.has_trait(op, Trait::Pure)) && !ir.results(op).iter().any(|&result| ir.is_used(result))
        {
            ir.erase(op);
        }
    }
}

/// Takes from `func` and from its calls the last parameter, if nothing uses it.
pub(crate) fn remove_unused_record(ir: &mut Ir, func: Func) {
    let (symbol, Some(entry)) = (ir.results(func.id())[0], ir.body_block(func)) else { return };
    let TypeData::Function { inputs: [inputs @ .., _], results } = ir.type_data(ir.value_type(symbol)) else { return };
    let (inputs, results) = (inputs.to_vec(), results.to_vec());
    if ir.is_used(ir.arguments(entry)[inputs.len()]) {
        return;
    }
    for (old, &ty) in ir.take_arguments(entry).into_iter().zip(&inputs) {
        let new = ir.add_argument(entry, ty);
        ir.replace_uses(old, new);
    }
    let ty = ir.function_type(&inputs, &results);
    ir.set_value_type(symbol, ty);
    for call in ir.uses(symbol).map(|it| it.op).collect::<Vec<_>>() {
        let mut draft = ir.draft_of(call);
        draft.set_operand_field(1, &ir.operands(call)[1..=inputs.len()]);
        ir.update_op(call, &draft);
    }
}

/// Gives each interned constant an op at the start of the function, as MLIR has them.
pub(crate) fn make_constants_ops(ir: &mut Ir, unit: &mut Unit, func: Func) {
    let ops: Vec<Op> = ir.walk(func).skip(1).collect();
    let Some(&first) = ops.first() else { return };
    let (mut out, mut made) = (Emitter::before(ir, unit, first), FxHashMap::<Value, Value>::default());
    for op in ops {
        for position in 0..out.ir.operands(op).len() {
            let operand = out.ir.operands(op)[position];
            let ValueDef::Constant(attr) = out.ir.value_def(operand) else { continue };
            let result = *made.entry(operand).or_insert_with(|| match attr {
                Attr::UNIT => out.value(Zero::DESCRIPTOR, &[], &[], out.type_of(operand)),
                _ => out.value(Constant::DESCRIPTOR, &[], &[("value", attr)], out.type_of(operand)),
            });
            out.ir.set_operand(op, position, result);
        }
    }
}
