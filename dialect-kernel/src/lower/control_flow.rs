//! Patterns for `scf.for` and `scf.if`.

use opsmith_spirv::ir::Matched;
use opsmith_spirv::prelude::*;

use super::{Target, integers, lanes};
use crate::arith::enums::IntPredicate;
use crate::scf::ops as scf;

pub(super) fn add<'a>(conversion: Conversion<'a>, _: &'a Target) -> Conversion<'a> {
    conversion.map_op::<scf::For>(for_loop).map_op::<scf::If>(conditional)
}

fn for_loop(b: &mut Builder<'_>, op: Matched<scf::For>) -> Result<Vec<Value>, Error> {
    let below = if op.view.is_unsigned(b) { IntPredicate::Ult } else { IntPredicate::Slt };
    let (own, body) = (lanes::width(b, op.original.operands[0]), op.view.body(b));
    let mut last = b.while_loop(
        [&[op.lower], &op.initial[..]].concat(),
        |b, carried| integers::compare(b, below, own, carried[0], op.upper),
        |b, carried| {
            let yielded = inline(b, body, &carried);
            Ok([vec![IAdd::build(b, carried[0], op.step)?], yielded].concat())
        },
    )?;
    Ok(last.split_off(1))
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
