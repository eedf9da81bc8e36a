//! A loop, built step by step, and the jumps that leave one.
//!
//! The continue block and the merge block get arguments only once a jump needs them, so a plain loop has no more phis
//! than those of its header.

use opsmith_ir::__private::Breakable;
use opsmith_ir::{Block, Builder, Error, Input, Value};

use super::blocks::{add_arguments, check_values, fault, innermost, misplaced, open, position_of, resume};
use crate::enums::LoopControl;
use crate::ops::{Branch, BranchConditional, LoopMerge};

/// A loop that has been [begun](crate::FunctionBuilder::begin_loop) and not yet ended.
#[derive(Debug)]
#[must_use = "give it to `end_loop`"]
pub struct OpenLoop {
    header: Block,
    latch: Block,
    merge: Block,
    values: Vec<Value>,
    /// The branch that leaves with `values`, if the loop has a test at its top.
    test: Option<BranchConditional>,
}

impl OpenLoop {
    /// The carried values, as each round starts with them.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    #[track_caller]
    pub(super) fn begin(builder: &mut Builder<'_>, initial: &[Value]) -> Result<OpenLoop, Error> {
        let [header, first, latch, merge] = open(builder, "a loop")?;
        add_arguments(builder, header, initial);
        Branch::build(builder, (header, initial))?;
        // The header holds nothing else, so that even a test may hold selections.
        builder.move_to_end(header);
        LoopMerge::build(builder, merge, latch, LoopControl::None)?;
        Branch::build(builder, first)?;
        builder.move_to_end(first);
        let repeat = Some((header, latch));
        builder.breakables().push(Breakable { exit: merge, repeat, is_left: false, is_continuing: false });
        Ok(OpenLoop { header, latch, merge, values: builder.arguments(header).to_vec(), test: None })
    }

    /// Leaves with the values that the round started with, unless `condition` holds.
    #[track_caller]
    pub(super) fn test(&mut self, builder: &mut Builder<'_>, condition: Value) -> Result<(), Error> {
        let values = if builder.arguments(self.merge).is_empty() { &[][..] } else { &self.values };
        let [rest] = open(builder, "a loop's test")?;
        self.test = Some(BranchConditional::build(builder, condition, rest, (self.merge, values), &[])?);
        builder.move_to_end(rest);
        Ok(())
    }

    #[track_caller]
    pub(super) fn begin_continuing(&self, builder: &mut Builder<'_>, values: &[Value]) -> Result<Vec<Value>, Error> {
        let position = position_of(builder, self.merge)?;
        if builder.breakables()[position].is_continuing {
            return Err(fault(builder, "a loop can have only one continuing part"));
        }
        let (mut arriving, has_arguments) = (&self.values[..], !builder.arguments(self.latch).is_empty());
        if !builder.is_terminated() {
            check_values(builder, self.header, values, "the loop")?;
            Branch::build(builder, (self.latch, if has_arguments { values } else { &[] }))?;
            arriving = values;
        }
        builder.breakables()[position].is_continuing = true;
        builder.move_to_end(self.latch);
        Ok(if has_arguments { builder.arguments(self.latch) } else { arriving }.to_vec())
    }

    /// Goes back to the start, or with a `condition` only if that holds.
    #[track_caller]
    pub(super) fn end(
        self,
        builder: &mut Builder<'_>,
        condition: Option<Input>,
        values: &[Value],
    ) -> Result<Vec<Value>, Error> {
        let position = position_of(builder, self.merge)?;
        let next = match builder.breakables()[position].is_continuing {
            true => values.to_vec(),
            false if condition.is_some() => return Err(fault(builder, "a last test needs `begin_continuing` first")),
            false => self.begin_continuing(builder, values)?,
        };
        check_values(builder, self.header, &next, "the loop")?;
        if let Some(condition) = condition {
            add_arguments(builder, self.merge, &next);
            BranchConditional::build(builder, condition, (self.header, &next), (self.merge, &next), &[])?;
        } else {
            Branch::build(builder, (self.header, &next))?;
        }
        let is_left = builder.breakables().remove(position).is_left || condition.is_some() || self.test.is_some();
        resume(builder, self.merge, is_left)?;
        if builder.arguments(self.merge).is_empty() {
            return Ok(self.values);
        }
        if let Some(test) = self.test {
            test.set_false_target(builder, (self.merge, &self.values).into());
        }
        Ok(builder.arguments(self.merge).to_vec())
    }
}

/// A way out of the code that is being built.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump {
    /// Out of the innermost loop or switch.
    Break,
    BreakLoop,
    Continue,
}

impl Jump {
    #[track_caller]
    pub(super) fn build(self, builder: &mut Builder<'_>, values: &[Value]) -> Result<(), Error> {
        let target = self.prepare(builder, values)?;
        Branch::build(builder, (target, values)).map(drop)
    }

    /// Goes on if `condition` holds, and jumps if not. Such a branch needs no merge instruction.
    #[track_caller]
    pub(super) fn build_unless(
        self,
        builder: &mut Builder<'_>,
        condition: Input,
        values: &[Value],
    ) -> Result<(), Error> {
        let target = self.prepare(builder, values)?;
        let [rest] = open(builder, "a jump")?;
        BranchConditional::build(builder, condition, rest, (target, values), &[])?;
        resume(builder, rest, true)
    }

    /// The block that it goes to, made ready to take `values`.
    #[track_caller]
    fn prepare(self, builder: &mut Builder<'_>, values: &[Value]) -> Result<Block, Error> {
        if builder.is_terminated() {
            return Err(misplaced(builder, "a jump"));
        }
        let (found, wanted) = match self {
            Jump::Break => (innermost(builder, |_| true), "there is no loop or switch here to leave"),
            _ => (innermost(builder, |construct| construct.repeat.is_some()), "there is no loop here to jump in"),
        };
        let Some(position) = found else { return Err(fault(builder, wanted)) };
        let construct = builder.breakables()[position];
        let mut target = construct.exit;
        match construct.repeat {
            _ if construct.is_continuing => return Err(fault(builder, "no jump can leave a loop's continuing part")),
            Some((header, latch)) => {
                check_values(builder, header, values, "the loop")?;
                target = if self == Jump::Continue { latch } else { target };
            }
            None if construct.is_left => check_values(builder, target, values, "the switch")?,
            None => {}
        }
        add_arguments(builder, target, values);
        builder.breakables()[position].is_left |= self != Jump::Continue;
        Ok(target)
    }
}
