//! Structured selections and loops, built as flat blocks with their merge instructions.

use opsmith_ir::{Builder, Error, Input, Type, Value};

use super::blocks::misplaced;
use super::loops::Jump;
use super::{OpenIf, OpenLoop, OpenSwitch};
use crate::enums::StorageClass;
use crate::ops::{Func, Variable};
use crate::types::PointerType;

/// Values that flow out of a selection or around a loop: an array, or a `Vec` where their number is not fixed.
pub trait Carried: AsRef<[Value]> + AsMut<[Value]> + Clone {}

impl<T: AsRef<[Value]> + AsMut<[Value]> + Clone> Carried for T {}

/// Builds the parts of a SPIR-V function that are more than one op.
///
/// Each leaves the builder just after what it built. An arm or a body may end itself, with `Return` or a
/// `break` for one, and the values that it gives are then ignored. If nothing reaches the end of a construct, the
/// builder is left [terminated](Builder::is_terminated).
///
/// Each construct has a form that takes closures, and one that is begun and ended by calls of its own.
pub trait FunctionBuilder: Sized + crate::sealed::Sealed {
    /// A variable of the enclosing function, declared at its start as SPIR-V asks. The result is a pointer.
    #[track_caller]
    fn variable(&mut self, ty: Type) -> Result<Value, Error>;

    /// Runs `then` if `condition` holds.
    #[track_caller]
    fn if_then<T>(
        &mut self,
        condition: impl Into<Input>,
        then: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<(), Error>;

    /// Runs one of two arms, and returns the values of the one that ran.
    #[track_caller]
    fn if_else<C: Carried>(
        &mut self,
        condition: impl Into<Input>,
        then: impl FnOnce(&mut Self) -> Result<C, Error>,
        otherwise: impl FnOnce(&mut Self) -> Result<C, Error>,
    ) -> Result<C, Error>;

    /// Runs `body` while `condition` holds. Both receive the carried values, which start as `initial` and are then what
    /// `body` returned. Returns their last values.
    #[track_caller]
    fn while_loop<C: Carried>(
        &mut self,
        initial: C,
        condition: impl FnOnce(&mut Self, C) -> Result<Value, Error>,
        body: impl FnOnce(&mut Self, C) -> Result<C, Error>,
    ) -> Result<C, Error>;

    /// Runs the one arm whose literals hold `selector`, and returns its values. `arm` builds each in turn: it is given
    /// the position in `cases`, and last `None` for the default.
    #[track_caller]
    fn switch<C: Carried>(
        &mut self,
        selector: impl Into<Input>,
        cases: &[&[i64]],
        arm: impl FnMut(&mut Self, Option<usize>) -> Result<C, Error>,
    ) -> Result<C, Error>;

    /// Leaves the innermost loop or switch, as C's `break` does. That construct then gives `values`.
    #[track_caller]
    fn break_out(&mut self, values: &[Value]) -> Result<(), Error>;

    /// Leaves the innermost loop, even from a switch. `values` are the last of those that it carries.
    #[track_caller]
    fn break_loop(&mut self, values: &[Value]) -> Result<(), Error>;

    /// Goes on if `condition` holds, and leaves the innermost loop if not.
    #[track_caller]
    fn break_loop_unless(&mut self, condition: impl Into<Input>, values: &[Value]) -> Result<(), Error>;

    /// Ends this round of the innermost loop, as the end of its body would with `values`.
    #[track_caller]
    fn continue_loop(&mut self, values: &[Value]) -> Result<(), Error>;

    /// Goes on in the arm that runs if `condition` holds.
    #[track_caller]
    fn begin_if(&mut self, condition: impl Into<Input>) -> Result<OpenIf, Error>;

    /// Ends the first arm, which gives `values`, and goes on in the other.
    #[track_caller]
    fn begin_else(&mut self, open: &mut OpenIf, values: &[Value]) -> Result<(), Error>;

    /// Ends the last arm, which gives `values`, and returns those of the arm that ran.
    #[track_caller]
    fn end_if(&mut self, open: OpenIf, values: &[Value]) -> Result<Vec<Value>, Error>;

    /// Goes on in the body of a loop that repeats until it is left. Its [carried values](OpenLoop::values) start as
    /// `initial`.
    #[track_caller]
    fn begin_loop(&mut self, initial: &[Value]) -> Result<OpenLoop, Error>;

    /// Ends the body, which gives `values`, and goes on in the part that a `continue` runs too, such as the step of a
    /// `for`. Returns the values that arrive there. A loop need not have this part.
    #[track_caller]
    fn begin_continuing(&mut self, open: &OpenLoop, values: &[Value]) -> Result<Vec<Value>, Error>;

    /// Goes back to the start of the loop with `values`, and returns those that it is left with.
    #[track_caller]
    fn end_loop(&mut self, open: OpenLoop, values: &[Value]) -> Result<Vec<Value>, Error>;

    /// The same at the end of a continuing part, which leaves with `values` unless `condition` holds: a `do`-`while`.
    #[track_caller]
    fn end_loop_while(
        &mut self,
        open: OpenLoop,
        condition: impl Into<Input>,
        values: &[Value],
    ) -> Result<Vec<Value>, Error>;

    /// Starts a switch. Nothing can be built before its first case or its default.
    #[track_caller]
    fn begin_switch(&mut self, selector: impl Into<Input>) -> Result<OpenSwitch, Error>;

    /// Goes on in the arm for these literals. As in C, the arm before falls into it unless that has ended itself.
    #[track_caller]
    fn begin_case(&mut self, open: &mut OpenSwitch, literals: &[i64]) -> Result<(), Error>;

    /// The same for every value that has no case.
    #[track_caller]
    fn begin_default(&mut self, open: &mut OpenSwitch) -> Result<(), Error>;

    /// Ends the last arm, which gives `values`, and returns those that the switch is left with.
    #[track_caller]
    fn end_switch(&mut self, open: OpenSwitch, values: &[Value]) -> Result<Vec<Value>, Error>;
}

impl FunctionBuilder for Builder<'_> {
    fn variable(&mut self, ty: Type) -> Result<Value, Error> {
        let mut function = self.block().and_then(|block| self.block_owner(block));
        while let Some(op) = function
            && !self.is::<Func>(op)
        {
            function = self.parent_op(op);
        }
        let Some(entry) = function.and_then(|function| self.body_block(function)) else {
            return Err(misplaced(self, "a variable"));
        };
        let (pointer, source) = (PointerType::get(self, StorageClass::Function, ty), self.source());
        let mut start = self.at_start(entry);
        start.set_source(source);
        Variable::build_as(&mut start, pointer, StorageClass::Function)
    }

    fn if_then<T>(
        &mut self,
        condition: impl Into<Input>,
        then: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<(), Error> {
        let selection = self.begin_if(condition)?;
        then(self)?;
        selection.end(self, &[]).map(drop)
    }

    fn if_else<C: Carried>(
        &mut self,
        condition: impl Into<Input>,
        then: impl FnOnce(&mut Self) -> Result<C, Error>,
        otherwise: impl FnOnce(&mut Self) -> Result<C, Error>,
    ) -> Result<C, Error> {
        let mut selection = self.begin_if(condition)?;
        let first = then(self)?;
        selection.begin_else(self, first.as_ref())?;
        let second = otherwise(self)?;
        let values = if self.is_terminated() { first } else { second };
        let merged = selection.end(self, values.as_ref())?;
        Ok(refill(values, &merged))
    }

    fn while_loop<C: Carried>(
        &mut self,
        initial: C,
        condition: impl FnOnce(&mut Self, C) -> Result<Value, Error>,
        body: impl FnOnce(&mut Self, C) -> Result<C, Error>,
    ) -> Result<C, Error> {
        let mut open = OpenLoop::begin(self, initial.as_ref())?;
        let carried = refill(initial, open.values());
        let goes_on = condition(self, carried.clone())?;
        open.test(self, goes_on)?;
        let next = body(self, carried.clone())?;
        Ok(refill(carried, &open.end(self, None, next.as_ref())?))
    }

    fn switch<C: Carried>(
        &mut self,
        selector: impl Into<Input>,
        cases: &[&[i64]],
        mut arm: impl FnMut(&mut Self, Option<usize>) -> Result<C, Error>,
    ) -> Result<C, Error> {
        let (mut open, mut given) = (self.begin_switch(selector)?, None);
        for (position, literals) in cases.iter().enumerate() {
            open.begin_case(self, literals)?;
            let values = arm(self, Some(position))?;
            if !self.is_terminated() {
                self.break_out(values.as_ref())?;
                given = Some(values);
            }
        }
        open.begin_default(self)?;
        let last = arm(self, None)?;
        let merged = open.end(self, last.as_ref())?;
        Ok(refill(given.unwrap_or(last), &merged))
    }

    fn break_out(&mut self, values: &[Value]) -> Result<(), Error> {
        Jump::Break.build(self, values)
    }

    fn break_loop(&mut self, values: &[Value]) -> Result<(), Error> {
        Jump::BreakLoop.build(self, values)
    }

    fn break_loop_unless(&mut self, condition: impl Into<Input>, values: &[Value]) -> Result<(), Error> {
        Jump::BreakLoop.build_unless(self, condition.into(), values)
    }

    fn continue_loop(&mut self, values: &[Value]) -> Result<(), Error> {
        Jump::Continue.build(self, values)
    }

    fn begin_if(&mut self, condition: impl Into<Input>) -> Result<OpenIf, Error> {
        OpenIf::begin(self, condition.into())
    }

    fn begin_else(&mut self, open: &mut OpenIf, values: &[Value]) -> Result<(), Error> {
        open.begin_else(self, values)
    }

    fn end_if(&mut self, open: OpenIf, values: &[Value]) -> Result<Vec<Value>, Error> {
        open.end(self, values)
    }

    fn begin_loop(&mut self, initial: &[Value]) -> Result<OpenLoop, Error> {
        OpenLoop::begin(self, initial)
    }

    fn begin_continuing(&mut self, open: &OpenLoop, values: &[Value]) -> Result<Vec<Value>, Error> {
        open.begin_continuing(self, values)
    }

    fn end_loop(&mut self, open: OpenLoop, values: &[Value]) -> Result<Vec<Value>, Error> {
        open.end(self, None, values)
    }

    fn end_loop_while(
        &mut self,
        open: OpenLoop,
        condition: impl Into<Input>,
        values: &[Value],
    ) -> Result<Vec<Value>, Error> {
        open.end(self, Some(condition.into()), values)
    }

    fn begin_switch(&mut self, selector: impl Into<Input>) -> Result<OpenSwitch, Error> {
        OpenSwitch::begin(self, selector.into())
    }

    fn begin_case(&mut self, open: &mut OpenSwitch, literals: &[i64]) -> Result<(), Error> {
        open.begin_case(self, literals)
    }

    fn begin_default(&mut self, open: &mut OpenSwitch) -> Result<(), Error> {
        open.begin_default(self)
    }

    fn end_switch(&mut self, open: OpenSwitch, values: &[Value]) -> Result<Vec<Value>, Error> {
        open.end(self, values)
    }
}

/// `carried` with `values` in place of its own.
fn refill<C: Carried>(mut carried: C, values: &[Value]) -> C {
    for (old, &new) in carried.as_mut().iter_mut().zip(values) {
        *old = new;
    }
    carried
}
