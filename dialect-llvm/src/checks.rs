//! What the rules of the specs cannot say.

use opsmith_ir::{Diagnostic, Ir, TypeData, Value, View};
use rustc_hash::FxHashSet;

use crate::composite::part_type;
use crate::ops::{CallIntrinsic, ExtractValue, Func, InsertValue, Switch};

fn require(holds: bool, message: &str) -> Result<(), Diagnostic> {
    if holds { Ok(()) } else { Err(Diagnostic::error(message)) }
}

pub(crate) fn func(func: Func, ir: &Ir) -> Result<(), Diagnostic> {
    let signature = ir.type_data(ir.value_type(ir.results(func.id())[0]));
    require(!matches!(signature, TypeData::Function { results: [_, _, ..], .. }), "returns at most one value")?;
    let has_body = ir.body_block(func).and_then(|entry| ir.first_op(entry)).is_some();
    require(has_body || func.linkage(ir).is_none(), "needs a body, since no other module can define it")
}

pub(crate) fn intrinsic(call: CallIntrinsic, ir: &Ir) -> Result<(), Diagnostic> {
    require(call.intrin(ir).starts_with("llvm."), "the name of an intrinsic starts with `llvm.`")
}

pub(crate) fn switch(switch: Switch, ir: &Ir) -> Result<(), Diagnostic> {
    let cases: Vec<i64> = switch.cases(ir).into_iter().collect();
    require(cases.len() + 1 == ir.successors(switch.id()).len(), "needs one case for each of its `targets`")?;
    let spare = 64 - ir.bit_width(ir.value_type(switch.selector(ir))).unwrap_or(64).clamp(1, 64);
    let mut seen = FxHashSet::default();
    require(cases.into_iter().all(|case| seen.insert(case << spare)), "has the same case twice")
}

pub(crate) fn extract(op: ExtractValue, ir: &Ir) -> Result<(), Diagnostic> {
    part(ir, op.container(ir), op.position(ir), ir.results(op.id())[0])
}

pub(crate) fn insert(op: InsertValue, ir: &Ir) -> Result<(), Diagnostic> {
    part(ir, op.container(ir), op.position(ir), op.value(ir))
}

fn part(ir: &Ir, whole: Value, position: u64, part: Value) -> Result<(), Diagnostic> {
    let (whole, part) = (ir.value_type(whole), ir.value_type(part));
    if part_type(ir, whole, position) == Some(part) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("{} has no part of type {} at {position}", ir.show_type(whole), ir.show_type(part))))
}
