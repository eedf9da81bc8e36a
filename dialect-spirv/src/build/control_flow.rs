//! Structured selections and loops, built as flat blocks with their merge instructions.

use opsmith_ir::{Block, Builder, Diagnostic, Error, ErrorKind, Input, Type, Value};

use crate::enums::{LoopControl, SelectionControl, StorageClass};
use crate::ops::{Branch, BranchConditional, Func, LoopMerge, SelectionMerge, Unreachable, Variable};
use crate::types::PointerType;

/// Values that flow out of a selection or around a loop: an array, or a `Vec` where their number is not fixed.
pub trait Carried: AsRef<[Value]> + AsMut<[Value]> + Clone {}

impl<T: AsRef<[Value]> + AsMut<[Value]> + Clone> Carried for T {}

/// Builds the parts of a SPIR-V function that are more than one op.
///
/// Each leaves the builder just after what it built. An arm or a body may end itself, with `Return` for one.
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
}

impl FunctionBuilder for Builder<'_> {
    fn variable(&mut self, ty: Type) -> Result<Value, Error> {
        let owner = self.block().and_then(|block| self.block_owner(block));
        let function = owner
            .into_iter()
            .flat_map(|op| std::iter::once(op).chain(self.ancestors(op)))
            .find(|&op| self.is::<Func>(op));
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
        let [arm, merge] = open(self, "a selection")?;
        SelectionMerge::build(self, merge, SelectionControl::None)?;
        BranchConditional::build(self, condition, arm, merge, &[])?;
        self.move_to_end(arm);
        then(self)?;
        leave(self, merge, &[])?;
        resume(self, merge);
        Ok(())
    }

    fn if_else<C: Carried>(
        &mut self,
        condition: impl Into<Input>,
        then: impl FnOnce(&mut Self) -> Result<C, Error>,
        otherwise: impl FnOnce(&mut Self) -> Result<C, Error>,
    ) -> Result<C, Error> {
        let [first, second, merge] = open(self, "a selection")?;
        SelectionMerge::build(self, merge, SelectionControl::None)?;
        BranchConditional::build(self, condition, first, second, &[])?;
        self.move_to_end(first);
        let values = then(self)?;
        let first_returns = self.is_terminated();
        let mut merged = if first_returns { None } else { Some(arguments_like(self, merge, &values)) };
        leave(self, merge, values.as_ref())?;
        self.move_to_end(second);
        let values = otherwise(self)?;
        if first_returns && !self.is_terminated() {
            merged = Some(arguments_like(self, merge, &values));
        }
        leave(self, merge, values.as_ref())?;
        resume(self, merge);
        match merged {
            Some(merged) => Ok(merged),
            // Both arms have left the function, so nothing comes after them.
            None if self.next().is_none() => Unreachable::build(self).map(|_| values),
            None => Ok(values),
        }
    }

    fn while_loop<C: Carried>(
        &mut self,
        initial: C,
        condition: impl FnOnce(&mut Self, C) -> Result<Value, Error>,
        body: impl FnOnce(&mut Self, C) -> Result<C, Error>,
    ) -> Result<C, Error> {
        let [header, test, first, latch, merge] = open(self, "a loop")?;
        let carried = arguments_like(self, header, &initial);
        Branch::build(self, (header, initial.as_ref()))?;
        // The test has a block of its own, so that it may hold selections.
        self.move_to_end(header);
        LoopMerge::build(self, merge, latch, LoopControl::None)?;
        Branch::build(self, test)?;
        self.move_to_end(test);
        let goes_on = condition(self, carried.clone())?;
        BranchConditional::build(self, goes_on, first, merge, &[])?;
        self.move_to_end(first);
        let next = body(self, carried.clone())?;
        let next = if self.is_terminated() { carried.clone() } else { next };
        leave(self, latch, &[])?;
        self.move_to_end(latch);
        Branch::build(self, (header, next.as_ref()))?;
        resume(self, merge);
        Ok(carried)
    }
}

/// Adds `N` blocks after the builder's. The last takes the ops that came after the builder, which is left at the end.
#[track_caller]
fn open<const N: usize>(builder: &mut Builder<'_>, what: &str) -> Result<[Block; N], Error> {
    let place = builder.block().and_then(|block| Some((block, builder.parent_region(block)?)));
    let Some((block, region)) = place.filter(|_| !builder.is_terminated()) else {
        return Err(misplaced(builder, what));
    };
    let following = builder.next_block(block);
    let blocks = [(); N].map(|()| {
        let new = builder.create_block();
        builder.move_block(new, region, following);
        new
    });
    if let Some(rest) = builder.next() {
        builder.move_tail(rest, blocks[N - 1]);
    }
    builder.move_to_end(block);
    Ok(blocks)
}

/// Gives `block` an argument for each of `values`, and returns those.
fn arguments_like<C: Carried>(builder: &mut Builder<'_>, block: Block, values: &C) -> C {
    let mut arguments = values.clone();
    for value in arguments.as_mut() {
        let ty = builder.value_type(*value);
        *value = builder.add_argument(block, ty);
    }
    arguments
}

#[track_caller]
fn leave(builder: &mut Builder<'_>, to: Block, values: &[Value]) -> Result<(), Error> {
    if !builder.is_terminated() {
        Branch::build(builder, (to, values))?;
    }
    Ok(())
}

fn resume(builder: &mut Builder<'_>, merge: Block) {
    match builder.first_op(merge) {
        Some(rest) => builder.move_before(rest),
        None => builder.move_to_end(merge),
    }
}

#[cold]
#[track_caller]
fn misplaced(builder: &mut Builder<'_>, what: &str) -> Error {
    let (source, message) = (builder.source(), format!("{what} can only be built in an open block of a function"));
    Diagnostic::new(ErrorKind::Structure, message).at_location(builder, source).into()
}
