//! Turns the functions that wait for other invocations into ones that return, and go on at their next call.
//!
//! Such a function keeps in the invocation's record the place where it stopped, and the values that outlive a block.
//! SPIR-V has no recursion, so each function needs one frame there.
//!
//! The places of a whole program are numbered in the order of its blocks, with those of a callee at each of its calls.
//! Running those who wait at the lowest number first brings invocations together again where their paths meet.

use opsmith_ir::{Block, Diagnostic, ErrorKind, Ir, Op, Type, Value, View};
use rustc_hash::FxHashMap;

use super::{Emitter, Unit, reserve};
use crate::abi::{Field, WAITS_FOR_WORKGROUP};
use crate::composite::{part_count, part_type, part_types};
use crate::enums::IntPredicate;
use crate::ops::{Add, Alloca, Call, Func, InsertValue, Return};

/// Calls of this function mark the places. None is left in the end.
const WAIT: &str = "opsmith.wait";

/// Larger variables stay out of the record, where an unknown index would hide from LLVM what else is there.
const MAX_FRAME_VARIABLE: u64 = 64;

impl Emitter<'_> {
    /// Waits for the other invocations of the workgroup, or of the subgroup.
    pub(crate) fn wait(&mut self, is_for_workgroup: bool) {
        let flag = self.word(if is_for_workgroup { WAITS_FOR_WORKGROUP } else { 0 });
        self.call_external(WAIT, &[flag], None);
    }
}

/// What the caller of a function that waits needs to know.
#[derive(Clone, Copy)]
struct Waits {
    /// Its highest position.
    span: u64,
    /// Some of its places are for a subgroup, whose invocations need not all get there.
    is_divergent: bool,
}

/// Rewrites those of `functions` that wait, and says whether any does. Each must come after those that it calls.
pub(crate) fn make_resumable(ir: &mut Ir, unit: &mut Unit, functions: &[Func]) -> Result<bool, Diagnostic> {
    let Some(&marker) = unit.helpers.get(WAIT) else { return Ok(false) };
    let mut rewriter = Rewriter { ir, unit, marker, known: FxHashMap::default() };
    for &func in functions {
        if let Some(waits) = rewriter.rewrite(func)? {
            rewriter.known.insert(rewriter.ir.results(func.id())[0], waits);
        }
    }
    ir.defining_op(marker).into_iter().for_each(|declaration| ir.erase(declaration));
    Ok(true)
}

struct Rewriter<'a> {
    ir: &'a mut Ir,
    unit: &'a mut Unit,
    marker: Value,
    known: FxHashMap<Value, Waits>,
}

impl Rewriter<'_> {
    fn waits(&self, op: Op) -> Option<Waits> {
        let call = self.ir.cast::<Call>(op)?;
        if call.callee(self.ir) != self.marker {
            return self.known.get(&call.callee(self.ir)).copied();
        }
        Some(Waits { span: 2, is_divergent: self.ir.constant_bits(call.arguments(self.ir)[0]) == Some(0) })
    }

    fn rewrite(&mut self, func: Func) -> Result<Option<Waits>, Diagnostic> {
        self.gather_at_loop_ends(func);
        let (mut whole, mut places) = (Waits { span: 0, is_divergent: false }, Vec::new());
        for (op, waits) in self.ir.walk(func).filter_map(|op| Some((op, self.waits(op)?))) {
            places.push((op, whole.span));
            whole.is_divergent |= waits.is_divergent;
            whole.span = whole.span.checked_add(waits.span).filter(|&span| span < 1 << 62).ok_or_else(|| {
                Diagnostic::new(ErrorKind::Limit, "too many paths of calls lead to barriers").at(self.ir, op)
            })?;
        }
        let Some(entry) = self.ir.body_block(func).filter(|_| !places.is_empty()) else { return Ok(None) };
        let (state, start) = (reserve(&mut self.unit.record_bytes, 8), self.ir.block_successors(entry)[0]);
        let result = self.ir.results(func.id())[0];
        // From the last place to the first, no op moves twice.
        let numbered = places.iter().enumerate().rev();
        let mut targets: Vec<Block> =
            numbered.map(|(index, &(op, base))| self.open(op, base, (state, index as u64 + 1), result)).collect();
        targets.push(start);

        let jump = self.ir.last_op(entry).expect("the entry block ends in a jump");
        let mut out = Emitter::before(self.ir, self.unit, jump);
        let (stopped_at, zero) = (out.load_at(out.record(), state, Type::I64), out.word(0));
        out.store_at(out.record(), state, zero);
        let edges: Vec<(Block, &[Value])> = targets.into_iter().rev().map(|target| (target, &[][..])).collect();
        out.switch(stopped_at, &Vec::from_iter(1..edges.len() as u64), &edges);
        self.ir.erase(jump);
        self.move_variables(entry);
        self.keep_values(func);
        Ok(Some(whole))
    }

    /// Makes a subgroup wait at the end of each turn of a loop that has one of its places, so that no invocation gets
    /// to the next turn alone.
    fn gather_at_loop_ends(&mut self, func: Func) {
        let (mut seen, mut seen_before) = (0, FxHashMap::default());
        for block in self.ir.blocks(func.body(self.ir)).collect::<Vec<_>>() {
            seen_before.insert(block, seen);
            seen += self.ir.ops(block).filter(|&op| self.waits(op).is_some_and(|it| it.is_divergent)).count();
            let closes_loop = |target: &Block| seen_before.get(target).is_some_and(|&before| before < seen);
            if let Some(end) = self.ir.last_op(block).filter(|&end| self.ir.successors(end).iter().any(closes_loop)) {
                Emitter::before(self.ir, self.unit, end).wait(false);
            }
        }
    }

    /// Lets `function` stop at `call`, with `number` in the `state` of its frame. Gives the block where it goes on.
    fn open(&mut self, call: Op, base: u64, (state, number): (u64, u64), function: Value) -> Block {
        let stop = |out: &mut Emitter<'_>, inner: Value| {
            let (position, number) = (out.with::<Add>(inner, base), out.word(number));
            out.set_field(Field::Position, position);
            out.store_at(out.record(), state, number);
            let nothing = out.result_type(function).map(|ty| out.zero(ty));
            out.op(Return::DESCRIPTOR, nothing.as_slice(), &[], None);
        };
        let (operands, after) = (self.ir.operands(call).to_vec(), self.ir.next_op(call).expect("a call ends no block"));
        if operands[0] == self.marker {
            let mut out = Emitter::before(self.ir, self.unit, call);
            let ((rest, _), first) = (out.split(), out.with::<Add>(operands[1], 2));
            stop(&mut out, first);
            self.ir.erase(call);
            return rest;
        }
        let mut out = Emitter::before(self.ir, self.unit, after);
        let inner = out.field(Field::Position);
        let is_done = out.compare_with(IntPredicate::Eq, inner, 0);
        let ((rest, _), stopped) = (out.split(), out.next_block());
        out.branch(is_done, [(rest, &[]), (stopped, &[])]);
        stop(&mut out.elsewhere(stopped, None), inner);

        let mut out = Emitter::before(self.ir, self.unit, call);
        let (again, _) = out.split();
        out.jump((again, &[]));
        again
    }

    /// The stack does not last. A variable that pointers are made of goes to the invocation's memory, since the record
    /// is promised to be reached only through the parameter.
    fn move_variables(&mut self, entry: Block) {
        for alloca in self.ir.ops(entry).filter_map(|op| self.ir.cast::<Alloca>(op)).collect::<Vec<_>>() {
            let (old, bytes) = (self.ir.results(alloca.id())[0], size_bound(self.ir, alloca.item(self.ir)));
            let escapes = self.ir.uses(old).any(|it| self.ir.is::<InsertValue>(it.op));
            let mut out = Emitter::before(self.ir, self.unit, alloca.id());
            let (base, offset) = match escapes || bytes > MAX_FRAME_VARIABLE {
                true => (out.field(Field::Memory), reserve(&mut out.unit.private_bytes, bytes)),
                false => (out.record(), reserve(&mut out.unit.record_bytes, bytes)),
            };
            let new = out.offset_by(base, offset);
            self.ir.replace_uses(old, new);
            self.ir.erase(alloca);
        }
    }

    /// Passes through the frame each value that another block uses. LLVM removes the loads that are not needed.
    fn keep_values(&mut self, func: Func) {
        for block in self.ir.blocks(func.body(self.ir)).skip(1).collect::<Vec<_>>() {
            let arguments = self.ir.arguments(block).iter().map(|&value| (value, self.ir.first_op(block)));
            let results = self.ir.ops(block).filter_map(|op| Some((self.ir.result(op)?, self.ir.next_op(op))));
            for (value, next) in arguments.chain(results).collect::<Vec<_>>() {
                let uses: Vec<_> =
                    self.ir.uses(value).filter(|it| self.ir.parent_block(it.op) != Some(block)).collect();
                let Some(next) = next.filter(|_| !uses.is_empty()) else { continue };
                let ty = self.ir.value_type(value);
                let slot = reserve(&mut self.unit.record_bytes, size_bound(self.ir, ty));
                let mut out = Emitter::before(self.ir, self.unit, next);
                out.store_at(out.record(), slot, value);
                for user in uses {
                    let mut out = Emitter::before(self.ir, self.unit, user.op);
                    let kept = out.load_at(out.record(), slot, ty);
                    self.ir.set_operand(user.op, user.position, kept);
                }
            }
        }
    }
}

/// At least as many bytes as any target gives a value of type `ty`.
fn size_bound(ir: &Ir, ty: Type) -> u64 {
    natural_layout(ir, ty).0
}

/// The size and the alignment of `ty`, where each scalar and vector is aligned to its size.
fn natural_layout(ir: &Ir, ty: Type) -> (u64, u64) {
    let Some(count) = part_count(ir, ty) else {
        let bytes = u64::from(ir.bit_width(ty).unwrap_or(64)).div_ceil(8).next_power_of_two();
        return (bytes, bytes);
    };
    if ir.cast_type::<crate::types::StructType>(ty).is_some() {
        let members = part_types(ir, ty).into_iter().map(|member| natural_layout(ir, member));
        let (size, alignment) = members
            .fold((0u64, 1), |(size, most), (own, aligned)| (size.next_multiple_of(aligned) + own, aligned.max(most)));
        return (size.next_multiple_of(alignment), alignment);
    }
    let (item, alignment) = part_type(ir, ty, 0).map_or((0, 1), |item| natural_layout(ir, item));
    let vector = (item * count).next_power_of_two();
    if ir.shape(ty).is_some() { (vector, vector) } else { (item * count, alignment) }
}
