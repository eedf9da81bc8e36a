//! Offers each op to its patterns, and takes back the attempts that fail.

use std::cmp::Reverse;

use opsmith_lean::{LeanMap, sort_by_key};

use super::{Conversion, OpTypes, Pattern};
use crate::{Descriptor, Diagnostic, Error, ErrorKind, Ir, Op};

/// How often a pattern's output may need converting again. Only patterns that feed each other in a circle reach it.
const MAX_GENERATIONS: u32 = 32;

/// `ops`, which are all those inside `scope`, in the order to convert them.
///
/// Lowering a region often splits the block around it, which moves all that follows. Taking the ops with regions from
/// last to first keeps that part short, so a long row of them costs linear time.
pub(super) fn in_order(ir: &Ir, scope: Op, ops: &[Op]) -> Vec<Op> {
    let (mut ordered, mut next) = (vec![scope], 0);
    while let Some(&outer) = ordered.get(next) {
        let first = ordered.len();
        let inner = ir.ops_in(outer);
        ordered.extend(inner.filter(|&op| !ir.regions(op).is_empty()));
        ordered[first..].reverse();
        next += 1;
    }
    ordered.extend(ops.iter().filter(|&&op| ir.regions(op).is_empty()));
    ordered.split_off(1)
}

pub(super) fn convert(
    conversion: &Conversion<'_>,
    ir: &mut Ir,
    sources: &[Op],
    mut originals: LeanMap<Op, OpTypes>,
) -> Result<(), Error> {
    let mut ranked: Vec<&Pattern<'_>> = conversion.patterns.iter().collect();
    sort_by_key(&mut ranked, |pattern| Reverse(pattern.benefit));
    let mut by_source: LeanMap<&Descriptor, Vec<&Pattern<'_>>> = LeanMap::new();
    for pattern in ranked {
        by_source.entry(pattern.source).or_default().push(pattern);
    }

    let mut pending: Vec<(Op, u32)> = sources.iter().rev().map(|&op| (op, 0)).collect();
    let mut failures = Vec::new();
    while let Some((op, generation)) = pending.pop() {
        if ir.is_erased(op) {
            continue;
        }
        if generation > MAX_GENERATIONS {
            return Err(left(ir, op, "its patterns keep building ops that need converting").into());
        }
        let original = originals.remove(&op).unwrap_or_else(|| OpTypes::of(ir, op));
        let patterns = by_source.get(ir.descriptor(op)).map_or(&[][..], Vec::as_slice);
        match convert_op(conversion, ir, op, &original, patterns) {
            Ok(built) => {
                let unfinished = built.into_iter().rev().filter(|&new| conversion.is_source(ir, new));
                pending.extend(unfinished.map(|new| (new, generation + 1)));
            }
            Err(failure) => {
                failures.push(failure);
                // What it holds would only fail for want of it.
                ir.erase(op);
            }
        }
    }
    Error::check(failures)
}

/// Replaces `op` by the first of `patterns` that works, and returns the ops that it built.
fn convert_op(
    conversion: &Conversion<'_>,
    ir: &mut Ir,
    op: Op,
    original: &OpTypes,
    patterns: &[&Pattern<'_>],
) -> Result<Vec<Op>, Diagnostic> {
    let entries = |ir: &Ir| ir.regions(op).iter().map(|&region| ir.entry_block(region)).collect::<Vec<_>>();
    let (entries_before, mut reasons) = (entries(ir), Vec::new());
    for pattern in patterns {
        let first_new = ir.op_bound();
        let values = (pattern.lowering)(&mut ir.before(op), op, original.clone());
        let built: Vec<Op> = (first_new..ir.op_bound()).map(Op::new).filter(|&new| !ir.is_erased(new)).collect();
        let outcome = values.and_then(|values| {
            for &new in built.iter().filter(|&&new| !conversion.is_source(ir, new)) {
                conversion.requirements.iter().try_for_each(|check| check(ir, new))?;
            }
            if ir.is_erased(op) { Ok(()) } else { ir.replace(op, &values) }
        });
        let Err(error) = outcome else { return Ok(built) };
        reasons.push(error.diagnostics()[0].message().to_owned());
        let is_intact = !ir.is_erased(op) && entries(ir) == entries_before;
        built.into_iter().rev().for_each(|new| ir.erase(new));
        if !is_intact {
            break;
        }
    }
    Err(match &reasons[..] {
        [] => left(ir, op, "no pattern converts it"),
        _ => left(ir, op, &reasons.join("; or else ")),
    })
}

fn left(ir: &Ir, op: Op, reason: &str) -> Diagnostic {
    Diagnostic::new(ErrorKind::Transform, format!("cannot convert '{}': {reason}", ir.descriptor(op).name())).at(ir, op)
}
