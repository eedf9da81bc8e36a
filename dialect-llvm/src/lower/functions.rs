//! Functions and control flow.

use opsmith_execution::{Action, Stop};
use opsmith_ir::{Attr, Block, Matched, Op, TypeData, Value, View};
use rustc_hash::{FxHashMap, FxHashSet};

use super::steps::Lowering;
use super::types::Types;
use crate::NO_ALIAS;
use crate::abi::{FAULT, Failure, Field};
use crate::enums::{IntPredicate, Linkage};
use crate::ops::{Return, Sub, Unreachable};
use crate::symbols::is_reserved;

impl Lowering<'_> {
    /// Gives the function a record, a block for what is the same all through a call, and its blocks in the order of
    /// convergence. Leaves in them only ops that do something, on values of the function and LLVM's constants.
    pub(super) fn prepare_function(&mut self, types: &Types) {
        let (ir, function) = (&mut *self.out.ir, self.op);
        let (body, symbol) = (ir.regions(function)[0], ir.results(function)[0]);
        let (Some(entry), TypeData::Function { inputs, results }) =
            (ir.entry_block(body), ir.type_data(ir.value_type(symbol)))
        else {
            return;
        };
        let (inputs, results) = ([inputs, &[self.out.unit.address]].concat(), results.to_vec());
        let ty = ir.function_type(&inputs, &results);
        ir.set_value_type(symbol, ty);

        // Functions end up after those that they call.
        ir.move_op(function, self.out.unit.body, None);

        let blocks = self.arrange_blocks(entry);
        let record = self.out.ir.add_argument(entry, self.out.unit.address);
        self.out.ir.set_attr(record, NO_ALIAS, Attr::UNIT);
        let ops: Vec<Op> = blocks.iter().flat_map(|&block| self.out.ir.ops(block)).collect();
        let (kept, idle): (Vec<Op>, Vec<Op>) = ops.into_iter().partition(|op| self.plan.actions.contains_key(op));
        let mut outer = FxHashMap::default();
        for op in kept {
            self.out.ir.set_attrs(op, Attr::EMPTY);
            for position in 0..self.out.ir.operands(op).len() {
                let value = self.out.ir.resolve(self.out.ir.operands(op)[position]);
                let own = *outer.entry(value).or_insert_with(|| self.in_prologue(entry).own_value(value, types));
                self.out.ir.set_operand(op, position, own);
            }
        }
        idle.into_iter().for_each(|op| self.out.ir.erase(op));
        self.close_loops(function);
    }

    /// Gives the blocks that hold the function's ops. The entry block is left with a jump.
    fn arrange_blocks(&mut self, entry: Block) -> Vec<Block> {
        let (ir, order) = (&mut *self.out.ir, &self.plan.orders[&self.op]);
        let (body, reached) = (ir.regions(self.op)[0], order.iter().collect::<FxHashSet<_>>());
        for block in ir.blocks(body).collect::<Vec<_>>() {
            ir.set_attrs(block, Attr::EMPTY);
            ir.arguments(block).to_vec().into_iter().for_each(|argument| ir.set_attrs(argument, Attr::EMPTY));
            if !reached.contains(&Stop::Block(block)) {
                ir.erase_block(block);
            }
        }
        let mut blocks = vec![ir.append_block(body)];
        ir.first_op(entry).into_iter().for_each(|first| ir.move_tail(first, blocks[0]));
        for &stop in &order[1..] {
            if let Stop::Block(block) = stop {
                ir.move_block(block, body, None);
                blocks.push(block);
            }
        }
        self.out.elsewhere(entry, None).jump((blocks[0], &[]));
        blocks
    }

    /// Sends every branch back through a block of its own loop, which takes a step.
    fn close_loops(&mut self, function: Op) {
        let (body, mut seen) = (self.out.ir.regions(function)[0], FxHashMap::<Block, Vec<(Op, usize)>>::default());
        let mut next = self.out.ir.blocks(body).nth(1);
        for &stop in &self.plan.orders[&function] {
            let ir = &mut *self.out.ir;
            let Stop::Repeat(header) = stop else {
                let Some((block, end)) = next.and_then(|block| Some((block, ir.last_op(block)?))) else { break };
                seen.insert(block, Vec::new());
                for (position, target) in ir.successors(end).iter().enumerate() {
                    seen.entry(*target).and_modify(|branches_back| branches_back.push((end, position)));
                }
                next = ir.next_block(block);
                continue;
            };
            let Some(branches @ [(first, _), ..]) = seen.get(&header).map(Vec::as_slice) else { continue };
            let latch = ir.create_block();
            ir.move_block(latch, body, next);
            branches.iter().for_each(|&(branch, position)| ir.set_successor(branch, position, latch));
            let carried = ir.arguments(header).to_vec();
            let carried: Vec<Value> = carried.into_iter().map(|it| ir.add_argument(latch, ir.value_type(it))).collect();
            let mut end = Lowering { op: *first, ..self.elsewhere(latch, None) };
            end.take_step();
            end.out.jump((header, &carried));
        }
    }

    /// What stands in the function for `value`, which may be a constant or a global.
    fn own_value(&mut self, value: Value, types: &Types) -> Value {
        let ir = &*self.out.ir;
        if ir.constant_of(value).is_some() {
            let mut leaves = self.plan.constants.get(&value).into_iter().flatten().copied();
            let pointer = super::pointers::pointer_type(self.out.ir);
            return self.out.assemble(
                types.of(self.out.type_of(value)),
                &mut |out, ty| match leaves.next().flatten() {
                    Some(bits) if ty != pointer => out.ir.splat(ty, bits),
                    _ => out.zero(ty),
                },
            );
        }
        let is_global = ir.defining_op(value).is_some_and(|op| ir.parent_block(op) == Some(self.out.unit.body));
        match self.plan.objects.numbers.get(&value) {
            Some(&number) if is_global => self.object(number),
            _ => value,
        }
    }

    /// What replaces the results of the op.
    pub(super) fn replacement(&mut self, matched: &Matched<Op>) -> Vec<Value> {
        let (ir, op, plan) = (&*self.out.ir, self.op, self.plan);
        let edges: Vec<(Block, Vec<Value>)> = ir
            .successors(op)
            .iter()
            .enumerate()
            .map(|(at, &to)| (to, ir.successor_arguments(op, at).to_vec()))
            .collect();
        let edges: Vec<(Block, &[Value])> = edges.iter().map(|(to, arguments)| (*to, &arguments[..])).collect();
        match plan.actions.get(&op) {
            None => return vec![self.function(matched)],
            Some(Action::Run(code)) => {
                let leaves = self.run(code, matched);
                return self.out.regroup(&matched.result_types, leaves);
            }
            Some(Action::Call) => {
                self.take_step();
                let result = self.out.call(matched[0], &[&matched[1..], &[self.out.record()]].concat());
                return matched.result_types.iter().map(|&ty| result.unwrap_or_else(|| self.out.zero(ty))).collect();
            }
            Some(Action::Jump) => self.out.jump(edges[0]),
            Some(Action::Branch) => self.out.branch(matched[0], [edges[0], edges[1]]),
            Some(Action::Switch(cases)) => self.out.switch(matched[0], cases, &edges),
            Some(Action::Return) => _ = self.out.op(Return::DESCRIPTOR, matched, &[], None),
            Some(Action::Unreachable) => {
                let arguments = [self.out.record(), self.site(Failure::Unreachable)];
                self.out.call_final(FAULT, &arguments);
                self.out.op(Unreachable::DESCRIPTOR, &[], &[], None);
            }
            Some(Action::Nothing | Action::Evaluate(_)) => unreachable!("a plan has no such action"),
        }
        Vec::new()
    }

    fn function(&mut self, matched: &Matched<Op>) -> Value {
        let func = self.out.function(matched.result_type);
        let ir = &mut *self.out.ir;
        let name = ir.name(self.op).unwrap_or("function").replace('\0', "");
        let name = if self.plan.is_sealed || is_reserved(&name) { format!("spirv.{name}") } else { name };
        ir.set_attrs(self.op, Attr::EMPTY);
        ir.set_name(func, &self.out.unit.names.claim(&name));
        func.set_linkage(ir, self.plan.is_sealed.then_some(Linkage::Internal));
        while let Some(block) = ir.body_block(self.op) {
            ir.move_block(block, func.body(ir), None);
        }
        ir.results(func.id())[0]
    }

    /// Counts a turn of a loop or a call against the invocation's limit.
    fn take_step(&mut self) {
        let arguments = [self.site(Failure::StepLimit), self.out.record()];
        self.out.call_helper("step", &arguments, None, |out, parameters| {
            let left = out.field(Field::Steps);
            let has_any = out.compare_with(IntPredicate::Ne, left, 0);
            out.unless(has_any, |out| out.call_final(FAULT, &[parameters[1], parameters[0]]));
            let left = out.with::<Sub>(left, 1);
            out.set_field(Field::Steps, left);
            None
        });
    }
}
