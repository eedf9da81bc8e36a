//! Branches, loops, and the splitting of blocks.

use opsmith_ir::{Block, Op, Type, Value, View};

use super::Emitter;
use crate::ops::{Br, CondBr, Switch, Unreachable};

/// A block, and the values for its arguments.
pub(crate) type Edge<'a> = (Block, &'a [Value]);

impl Emitter<'_> {
    pub(crate) fn jump(&mut self, (target, arguments): Edge<'_>) {
        let mut draft = self.draft(Br::DESCRIPTOR, &[], &[]);
        draft.add_successor(target, arguments);
        self.insert(&draft);
    }

    pub(crate) fn branch(&mut self, condition: Value, edges: [Edge<'_>; 2]) {
        let mut draft = self.draft(CondBr::DESCRIPTOR, &[condition], &[]);
        edges.into_iter().for_each(|(target, arguments)| draft.add_successor(target, arguments));
        self.insert(&draft);
    }

    /// The first of `edges` is the default, and each other has one of `cases`.
    pub(crate) fn switch(&mut self, selector: Value, cases: &[u64], edges: &[Edge<'_>]) {
        let spare = 64 - self.width(selector);
        let signed = |case: u64| ((case << spare).cast_signed() >> spare).cast_unsigned();
        let cases: Vec<_> = cases.iter().map(|&case| self.ir.int_attr(Type::I64, signed(case))).collect();
        let cases = (!cases.is_empty()).then(|| ("cases", self.ir.array_attr(&cases)));
        let mut draft = self.draft(Switch::DESCRIPTOR, &[selector], cases.as_slice());
        edges.iter().for_each(|&(target, arguments)| draft.add_successor(target, arguments));
        self.insert(&draft);
    }

    /// A new block right after this one.
    pub(crate) fn next_block(&mut self) -> Block {
        let (new, region) = (self.ir.create_block(), self.ir.parent_region(self.block));
        self.ir.move_block(new, region.expect("the block is in a function"), self.ir.next_block(self.block));
        new
    }

    /// Moves what follows to a new block. The place stays at the end of the old one, which then needs a terminator.
    pub(crate) fn split(&mut self) -> (Block, Option<Op>) {
        let (rest, first) = (self.next_block(), self.before.take());
        first.into_iter().for_each(|first| self.ir.move_tail(first, rest));
        (rest, first)
    }

    /// Runs `body`, which must not return, unless `condition` holds.
    pub(crate) fn unless(&mut self, condition: Value, body: impl FnOnce(&mut Emitter<'_>)) {
        let (rest, first) = self.split();
        let failure = self.next_block();
        self.branch(condition, [(rest, &[]), (failure, &[])]);
        let mut out = self.elsewhere(failure, None);
        body(&mut out);
        out.op(Unreachable::DESCRIPTOR, &[], &[], None);
        (self.block, self.before) = (rest, first);
    }

    /// Runs `body` until it says that it is done, each time on the values that it last gave. Gives the last of those.
    pub(crate) fn repeat(
        &mut self,
        initial: &[Value],
        body: impl FnOnce(&mut Self, &[Value]) -> (Value, Vec<Value>),
    ) -> Vec<Value> {
        let (rest, first) = self.split();
        let header = self.next_block();
        self.jump((header, initial));
        let carried: Vec<Value> = initial.iter().map(|&it| self.ir.add_argument(header, self.type_of(it))).collect();
        self.block = header;
        let (is_done, next) = body(self, &carried);
        self.branch(is_done, [(rest, &[]), (header, &next)]);
        (self.block, self.before) = (rest, first);
        next
    }

    /// The entry block of the function. It runs on every call, also on one that resumes.
    pub(crate) fn entry(&self) -> Block {
        let region = self.ir.parent_region(self.block);
        region.and_then(|region| self.ir.entry_block(region)).expect("the block is in a function")
    }

    /// The end of that block, in front of its terminator.
    pub(crate) fn prologue(&mut self) -> Emitter<'_> {
        let entry = self.entry();
        self.elsewhere(entry, self.ir.last_op(entry))
    }
}
