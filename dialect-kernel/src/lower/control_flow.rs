//! Patterns for `scf.for` and `scf.if`.

use opsmith_spirv::ir::Matched;
use opsmith_spirv::prelude::*;

use super::{Target, integers};
use crate::arith::enums::IntPredicate;
use crate::scf::ops as scf;

pub(super) fn add<'a>(conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    conversion.map_op::<scf::For>(|b, op| for_loop(b, target, &op)).map_op::<scf::If>(conditional)
}

fn for_loop(b: &mut Builder<'_>, target: &Target, op: &Matched<scf::For>) -> Result<Vec<Value>, Error> {
    let below = if op.view.is_unsigned(b) { IntPredicate::Ult } else { IntPredicate::Slt };
    let (own, body) = (target.width(b, op.original.operands[0]), op.view.body(b));
    let may_wrap = may_wrap(b, op, own);
    let mut last = b.while_loop(
        [&[op.lower], &op.initial[..]].concat(),
        |b, carried| integers::compare(b, below, own, carried[0], op.upper),
        |b, carried| {
            let yielded = inline(b, body, &carried);
            let mut next = IAdd::build(b, carried[0], op.step)?;
            if may_wrap {
                let distance = ISub::build(b, op.upper, carried[0])?;
                let stays_below = integers::compare(b, IntPredicate::Ult, own, op.step, distance)?;
                next = Select::build(b, stays_below, next, op.upper)?;
            }
            Ok([vec![next], yielded].concat())
        },
    )?;
    Ok(last.split_off(1))
}

/// Whether the last step may take a counter of `own` bits past the largest number, and so back below its bound.
fn may_wrap(ir: &Ir, op: &Matched<scf::For>, own: u32) -> bool {
    let largest = u64::MAX >> (64 - own) >> u32::from(!op.view.is_unsigned(ir));
    match (ir.constant_bits(op.upper), ir.constant_bits(op.step)) {
        (_, Some(1)) => false,
        (Some(upper), Some(step)) => upper.checked_add(step).is_none_or(|beyond| beyond > largest),
        _ => true,
    }
}

fn conditional(b: &mut Builder<'_>, op: Matched<scf::If>) -> Result<Vec<Value>, Error> {
    let (then, otherwise) = (op.view.then(b), op.view.otherwise(b));
    match b.entry_block(otherwise) {
        Some(_) => b.if_else(op.condition, |b| Ok(inline(b, then, &[])), |b| Ok(inline(b, otherwise, &[]))),
        None => b.if_then(op.condition, |b| Ok(inline(b, then, &[]))).map(|()| Vec::new()),
    }
}

/// Moves the ops of `region` to the end of the builder's block, with `arguments` for its own. Returns what it yields.
fn inline(b: &mut Builder<'_>, region: Region, arguments: &[Value]) -> Vec<Value> {
    let (Some(source), Some(destination)) = (b.entry_block(region), b.block()) else { return Vec::new() };
    for (own, &given) in b.arguments(source).to_vec().into_iter().zip(arguments) {
        b.replace_uses(own, given);
    }
    let (Some(first), Some(last)) = (b.first_op(source), b.last_op(source)) else { return Vec::new() };
    let yielded = b.operands(last).to_vec();
    b.move_tail(first, destination);
    b.erase(last);
    yielded
}
