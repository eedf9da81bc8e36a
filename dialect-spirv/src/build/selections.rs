//! An `if`, built step by step.

use opsmith_ir::{Block, Builder, Error, Input, Value};

use super::blocks::{add_arguments, check_values, fault, open, resume, start_arm};
use crate::enums::SelectionControl;
use crate::ops::{Branch, BranchConditional, SelectionMerge};

/// An `if` that has been [begun](crate::FunctionBuilder::begin_if) and not yet ended.
#[derive(Debug)]
#[must_use = "give it to `end_if`"]
pub struct OpenIf {
    branch: BranchConditional,
    merge: Block,
    has_else: bool,
    /// An arm has run on into the merge block.
    is_reached: bool,
}

impl OpenIf {
    #[track_caller]
    pub(super) fn begin(builder: &mut Builder<'_>, condition: Input) -> Result<OpenIf, Error> {
        let [arm, merge] = open(builder, "a selection")?;
        SelectionMerge::build(builder, merge, SelectionControl::None)?;
        let branch = BranchConditional::build(builder, condition, arm, merge, &[])?;
        builder.move_to_end(arm);
        Ok(OpenIf { branch, merge, has_else: false, is_reached: false })
    }

    #[track_caller]
    pub(super) fn begin_else(&mut self, builder: &mut Builder<'_>, values: &[Value]) -> Result<(), Error> {
        if self.has_else {
            return Err(fault(builder, "an `if` can have only one `else`"));
        }
        self.end_arm(builder, values)?;
        let arm = start_arm(builder, self.merge);
        self.branch.set_false_target(builder, arm.into());
        self.has_else = true;
        Ok(())
    }

    #[track_caller]
    pub(super) fn end(mut self, builder: &mut Builder<'_>, values: &[Value]) -> Result<Vec<Value>, Error> {
        if !self.has_else && !values.is_empty() {
            return Err(fault(builder, "an `if` that gives values needs an `else`"));
        }
        self.end_arm(builder, values)?;
        resume(builder, self.merge, self.is_reached || !self.has_else)?;
        Ok(builder.arguments(self.merge).to_vec())
    }

    #[track_caller]
    fn end_arm(&mut self, builder: &mut Builder<'_>, values: &[Value]) -> Result<(), Error> {
        if builder.is_terminated() {
            return Ok(());
        }
        if !std::mem::replace(&mut self.is_reached, true) {
            add_arguments(builder, self.merge, values);
        }
        check_values(builder, self.merge, values, "the `if`")?;
        Branch::build(builder, (self.merge, values)).map(drop)
    }
}
