//! Functions and graphs: regions become flat blocks, block arguments become phis, and variables go first.

use opsmith_ir::{Attr, Block, Ir, Op, Trait, Type, TypeData, Value};
use opsmith_lean::Collection;

use super::Encoder;
use super::declare::Item;
use super::edges::Edges;
use crate::binary::table::{Entry, Placement};
use crate::binary::{AFTER_OPS, AFTER_PARAMETERS, AFTER_TERMINATOR, Result, fault, opcode};
use crate::hooks::constants::INDETERMINATE;
use crate::ops::{Func, Graph, GraphOutputs, Loop, LoopMerge, Merge, Selection, Switch};

/// The function that is being written.
#[derive(Default)]
pub(super) struct Body {
    /// The label of the block that is being written. A block of the IR becomes several if it holds regions.
    pub(super) label: u32,
    /// Where the variables and lines that start the first block end, and the variables that belong there.
    pub(super) prologue_end: usize,
    hoisted: Vec<u32>,
    /// Where each phi goes, with its block and its position among the block's arguments.
    phis: Vec<(usize, Block, usize)>,
    pub(super) edges: Edges,
    /// The debug ops to put after the current block's terminator.
    trailing: Vec<Op>,
    steps: Vec<Step>,
}

/// What is left to write of a function.
enum Step {
    /// A block, and the selection or loop whose header it is.
    Block(Block, Option<Op>),
    /// The rest of a block, from this op on. No label comes first.
    Rest(Op, Option<Op>),
}

impl<'a> Encoder<'a> {
    pub(super) fn write_func(&mut self, op: Op, has_body: bool) -> Result {
        let ir = self.ir;
        let func = ir.cast::<Func>(op).ok_or_else(|| fault("this kind of function has no SPIR-V instruction"))?;
        let ty = func.function_type(ir);
        let (inputs, results) = self.signature(ty)?;
        let result_type = if let [result] = results { self.type_id(*result)? } else { self.void_id()? };
        let operands = [result_type, 0, func.function_control(ir).value(), self.type_id(ty)?];
        self.short(opcode::FUNCTION, &operands);
        self.define(op, Some(self.words.len() - 3))?;
        let parameters = ir.body_block(op).map_or(&[][..], |entry| ir.arguments(entry));
        let mut early = Vec::new();
        for op in ir.body_ops(op) {
            if self.entry(op).is_none_or(|entry| entry.placement == Placement::Block) {
                break;
            }
            if let Some(after) = ir.attr(op, AFTER_PARAMETERS)
                && let Some(count) = ir.as_unsigned(after)
            {
                early.push((count, op));
            }
        }
        let mut early = &early[..];
        for (position, &input) in inputs.iter().enumerate() {
            while let &[(after, op), ref rest @ ..] = early
                && after <= position as u64
            {
                self.write_instruction(op)?;
                early = rest;
            }
            let operands = [self.type_id(input)?, self.define_argument(parameters.get(position))];
            self.short(opcode::FUNCTION_PARAMETER, &operands);
        }
        for &(_, op) in early {
            self.write_instruction(op)?;
        }
        if has_body {
            let blocks = self.order.blocks(ir, ir.regions(op)[0]);
            self.write_label(blocks[0]);
            self.body.prologue_end = self.words.len();
            self.body.steps.add_all(blocks[1..].iter().rev().map(|&block| Step::Block(block, None)));
            self.write_ops(ir.first_op(blocks[0]), None)?;
            self.write_steps()?;
            self.insert_variables_and_phis()?;
        }
        self.short(opcode::FUNCTION_END, &[]);
        Ok(())
    }

    pub(super) fn write_graph(&mut self, op: Op) -> Result {
        let ir = self.ir;
        let (inputs, outputs) = self.signature(ir.result(op).map_or(Type::NONE, |graph| ir.value_type(graph)))?;
        let mut operands = vec![inputs.len() as u32];
        for &ty in inputs.iter().chain(outputs) {
            operands.push(self.type_id(ty)?);
        }
        let ty = self.share(opcode::TYPE_GRAPH, None, &operands)?;
        self.short(opcode::GRAPH, &[ty, 0]);
        self.define(op, Some(self.words.len() - 1))?;
        let last = ir.body_block(op).and_then(|block| ir.last_op(block)).filter(|&last| ir.is::<GraphOutputs>(last));
        let (block, last) = ir.body_block(op).zip(last).ok_or_else(|| fault("a graph must end with its outputs"))?;
        let arguments = if crate::hooks::graph::has_ports(ir, op) { &[] } else { ir.arguments(block) };
        for (index, (&ty, argument)) in (0..).zip(inputs.iter().zip(arguments)) {
            let operands = [self.type_id(ty)?, self.define_argument(Some(argument)), self.scalar_id(Type::I32, index)?];
            self.short(opcode::GRAPH_INPUT, &operands);
        }
        self.write_ops(ir.first_op(block), None)?;
        for (index, &output) in (0..).zip(ir.operands(last)) {
            let operands = [self.value_id(output)?, self.scalar_id(Type::I32, index)?];
            self.short(opcode::GRAPH_SET_OUTPUT, &operands);
        }
        if !self.body.steps.is_empty() || !self.body.hoisted.is_empty() {
            return Err(fault("a graph cannot hold variables or control flow"));
        }
        self.short(opcode::GRAPH_END, &[]);
        Ok(())
    }

    fn signature(&self, ty: Type) -> Result<(&'a [Type], &'a [Type])> {
        match self.ir.type_data(ty) {
            TypeData::Function { inputs, results } => Ok((inputs, results)),
            _ => Err(fault("a function must have a function type")),
        }
    }

    fn define_argument(&mut self, argument: Option<&Value>) -> u32 {
        let Some(&argument) = argument else { return self.new_id() };
        let id = self.define_value(argument);
        self.annotate(id, self.ir.attrs(argument));
        id
    }

    fn write_label(&mut self, block: Block) {
        self.body.label = self.label_id(block);
        self.short(opcode::LABEL, &[self.body.label]);
        self.annotate(self.body.label, self.ir.attrs(block));
    }

    fn write_steps(&mut self) -> Result {
        while let Some(step) = self.body.steps.pop() {
            match step {
                Step::Block(block, header_of) => self.write_block(block, header_of)?,
                Step::Rest(first, header_of) => self.write_ops(Some(first), header_of)?,
            }
        }
        Ok(())
    }

    fn write_block(&mut self, block: Block, header_of: Option<Op>) -> Result {
        let ir = self.ir;
        self.write_label(block);
        let (mut next, mut written) = (ir.first_op(block), 0);
        for (position, argument) in ir.arguments(block).iter().enumerate() {
            let after = ir.attr(*argument, AFTER_OPS).and_then(|count| ir.as_unsigned(count)).unwrap_or(0);
            while let Some(op) = next.filter(|&op| written < after && self.entry(op).is_some_and(may_precede_phis)) {
                self.write_instruction(op)?;
                (next, written) = (ir.next_op(op), written + 1);
            }
            self.define_argument(Some(argument));
            self.body.phis.push((self.words.len(), block, position));
        }
        // Back edges come to this label, so if regions split the block, its first part must be the loop's header.
        let flat = ir.last_op(block).and_then(|last| ir.previous_op(last)).filter(|&op| ir.is::<LoopMerge>(op));
        let splits = |op| self.is_construct(op) || ir.is::<Switch>(op);
        match header_of.or(flat).filter(|_| ir.ops(block).any(splits)) {
            Some(merge) => {
                if Some(merge) == flat { self.write_instruction(merge) } else { self.write_merge(merge) }?;
                self.body.label = self.new_id();
                self.short(opcode::BRANCH, &[self.body.label]);
                self.short(opcode::LABEL, &[self.body.label]);
                self.write_ops(next, flat)
            }
            None => self.write_ops(next, header_of),
        }
    }

    /// Whether `op` has been written before the function's first label.
    fn is_written_early(&self, op: Op) -> bool {
        self.ir.attr(op, AFTER_PARAMETERS).is_some() && self.id_of(Item::Op(op)).is_some()
    }

    fn is_construct(&self, op: Op) -> bool {
        (self.ir.is::<Selection>(op) || self.ir.is::<Loop>(op)) && self.ir.body_block(op).is_some()
    }

    /// Writes ops up to the end of their block, or up to one whose region comes first. `header_of` is the selection
    /// or loop whose merge instruction is due before the terminator, or the `LoopMerge` that is already written.
    fn write_ops(&mut self, mut next: Option<Op>, header_of: Option<Op>) -> Result {
        let ir = self.ir;
        while let Some(op) = next {
            let op = self.write_plain(op);
            (self.op, next) = (op, ir.next_op(op));
            if self.choose_arguments(op, header_of.is_some())? {
                continue;
            }
            match header_of {
                Some(written) if written == op => continue,
                Some(construct) if next.is_none() && self.is_construct(construct) => self.write_merge(construct)?,
                _ => {}
            }
            match self.entry(op).map(|entry| entry.placement) {
                Some(Placement::In(_)) if self.is_construct(op) => return self.enter(op, header_of),
                Some(Placement::In(_)) => self.write_structural(op)?,
                // Text spells an undefined value where it is used, and a graph cannot hold one.
                Some(Placement::Any) if ir.has_trait(op, INDETERMINATE) && is_in_graph(ir, op) => {
                    self.write_structural(op)?
                }
                Some(Placement::Variable) if self.words.len() != self.body.prologue_end => {
                    std::mem::swap(&mut self.words, &mut self.body.hoisted);
                    self.write_instruction(op)?;
                    std::mem::swap(&mut self.words, &mut self.body.hoisted);
                }
                Some(Placement::Any | Placement::Own) if ir.attr(op, AFTER_TERMINATOR).is_some() => {
                    self.body.trailing.push(op)
                }
                Some(Placement::Any | Placement::Own) if self.is_written_early(op) => {}
                Some(Placement::Any | Placement::Line | Placement::Variable | Placement::Own) => {
                    let is_in_prologue = self.words.len() == self.body.prologue_end;
                    self.write_instruction(op)?;
                    if is_in_prologue && self.entry(op).is_some_and(may_precede_variables) {
                        self.body.prologue_end = self.words.len();
                        self.learn(op);
                    }
                }
                _ => {
                    self.write_instruction(op)?;
                    self.learn(op);
                }
            }
        }
        std::mem::take(&mut self.body.trailing).into_iter().try_for_each(|op| self.write_instruction(op))?;
        self.write_detours();
        Ok(())
    }

    #[inline]
    fn write_instruction(&mut self, op: Op) -> Result {
        let place = self.write_op(op)?;
        self.define(op, place)
    }

    /// An op in a function that is written among the declarations, or not at all.
    fn write_structural(&mut self, op: Op) -> Result {
        let ir = self.ir;
        let is_silent = ir.has_trait(op, Trait::Alias)
            || self.is_plain_constant(op)
            || ir.is::<Merge>(op)
            || ir.is::<GraphOutputs>(op)
            || ir.is::<Selection>(op)
            || ir.is::<Loop>(op);
        if is_silent { self.pass_over(op) } else { self.need(Item::Op(op)).map(drop) }
    }

    /// Goes into a selection or a loop. Its first block goes on from the current one, and what follows it goes on
    /// from its last.
    fn enter(&mut self, construct: Op, header_of: Option<Op>) -> Result {
        let (ir, region) = (self.ir, self.ir.regions(construct)[0]);
        let mut blocks = self.order.blocks(ir, region);
        let (entry, merge) = (blocks[0], ir.last_block(region).unwrap_or(blocks[0]));
        let header = ir.next_block(entry).filter(|_| ir.is::<Loop>(construct));
        blocks.retain(|&block| block != entry && block != merge);
        blocks.add_all(Some(merge).filter(|&merge| merge != entry));
        self.body.steps.add_all(ir.next_op(construct).map(|next| Step::Rest(next, header_of)));
        let step = |&block: &Block| Step::Block(block, Some(construct).filter(|_| Some(block) == header));
        self.body.steps.add_all(blocks.iter().rev().map(step));
        // A selection that only jumps selects nothing, and a merge instruction may not say that it does.
        let selects = header.is_none() && ir.last_op(entry).is_some_and(|last| !ir.field_operands(last).is_empty());
        let header_of = Some(construct).filter(|_| selects && merge != entry);
        self.body.steps.add_all(ir.first_op(entry).map(|first| Step::Rest(first, header_of)));
        self.annotate(self.body.label, ir.attrs(entry));
        self.annotate_result(construct)?;
        Ok(())
    }

    /// Gives the dictionary of a selection or a loop to the phi that its first result stands for.
    fn annotate_result(&mut self, construct: Op) -> Result {
        let Some(result) = self.ir.result(construct).filter(|_| self.ir.attrs(construct) != Attr::EMPTY) else {
            return self.pass_over(construct);
        };
        let last = self.ir.last_block(self.ir.regions(construct)[0]);
        let yielded = last.and_then(|last| self.ir.operands(self.ir.last_op(last)?).first());
        if !yielded.is_some_and(|value| last.is_some_and(|last| self.ir.arguments(last).contains(value))) {
            return self.pass_over(construct);
        }
        let id = self.value_id(result)?;
        self.annotate(id, self.ir.attrs(construct));
        Ok(())
    }

    fn write_merge(&mut self, construct: Op) -> Result {
        let ir = self.ir;
        let Some(merge) = ir.last_block(ir.regions(construct)[0]) else { return Ok(()) };
        let outer = std::mem::replace(&mut self.op, construct);
        let is_loop = ir.is::<Loop>(construct);
        let start = self.begin(if is_loop { opcode::LOOP_MERGE } else { opcode::SELECTION_MERGE });
        self.label(merge);
        if let Some(latch) = ir.previous_block(merge).filter(|_| is_loop) {
            self.label(latch);
        }
        self.write_arguments()?;
        self.op = outer;
        self.end(start)
    }

    /// Puts the variables that came late at the start of the first block, and each phi at the start of its own.
    fn insert_variables_and_phis(&mut self) -> Result {
        if self.body.phis.is_empty() && self.body.hoisted.is_empty() {
            return Ok(());
        }
        let start = self.body.prologue_end;
        let rest = self.words.split_off(start);
        self.words.append(&mut self.body.hoisted);
        let (edges, mut copied) = (std::mem::take(&mut self.body.edges), 0);
        for &(place, block, position) in &std::mem::take(&mut self.body.phis) {
            self.words.extend_from_slice(&rest[copied..place - start]);
            copied = place - start;
            self.write_phi(&edges, block, position)?;
        }
        self.words.extend_from_slice(&rest[copied..]);
        Ok(())
    }
}

fn is_in_graph(ir: &Ir, op: Op) -> bool {
    ir.parent_op(op).is_some_and(|parent| ir.is::<Graph>(parent))
}

fn may_precede_phis(entry: Entry) -> bool {
    entry.placement == Placement::Line || entry.is_commentary() && !entry.is_non_semantic()
}

fn may_precede_variables(entry: Entry) -> bool {
    entry.placement == Placement::Variable || may_precede_phis(entry)
}
