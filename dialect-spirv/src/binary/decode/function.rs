//! Functions and their blocks.

use opsmith_ir::descriptor::AttrKind;
use opsmith_ir::{Attr, Block, Enumeration, Op, Region, Type, TypeData, Value};
use opsmith_lean::Collection;

use super::Decoder;
use super::ids::Id;
use super::phis::Phi;
use crate::binary::table::{Placement, Section};
use crate::binary::{AFTER_OPS, AFTER_PARAMETERS, AFTER_TERMINATOR, Result, fault};
use crate::enums::FunctionControl;
use crate::ops::{Func, Line, LoopMerge, SelectionMerge, Switch};

/// The function or graph that is being read.
#[derive(Default)]
pub(super) struct Function {
    pub(super) op: Option<Op>,
    pub(super) body: Option<Region>,
    pub(super) start: usize,
    /// The types of the parameters that are still to come, the last first.
    inputs: Vec<Type>,
    /// The entry block's arguments so far.
    parameters: Vec<(Value, Type)>,
    pub(super) block_count: usize,
    /// The word after the last of the phis, variables and lines that the block starts with.
    prologue_end: usize,
    /// The ops among those, and whether any is more than a line.
    prologue_ops: (u32, bool),
    /// The word after the last `OpLine`.
    line_end: usize,
    /// Ops that stand outside blocks, and go to the start of the next one.
    pub(super) strays: Vec<Op>,
    /// The labels that were used before their definition, and where.
    pub(super) early_labels: Vec<(u32, usize)>,
    pub(super) phis: Vec<Phi>,
    /// A graph's outputs so far.
    pub(super) outputs: Option<Vec<Option<Value>>>,
    /// The graph's inputs and outputs stay ops.
    pub(super) has_ports: bool,
}

pub(crate) fn begin(cx: &mut Decoder<'_>) -> Result {
    cx.enter(cx.section.clamp(Section::FunctionDeclaration, Section::Function))?;
    let control = cx.attribute(AttrKind::Enum(FunctionControl::DESCRIPTOR))?;
    let ty = cx.ty()?;
    let TypeData::Function { inputs, results: results @ ([] | [_]) } = cx.ir.type_data(ty) else {
        return Err(fault(format!("expected a function type, but found {}", cx.ir.show_type(ty))));
    };
    let (declared, found) = (results.first().copied().unwrap_or(cx.void), cx.own_type());
    if declared != found {
        let (declared, found) = (cx.ir.show_type(declared), cx.ir.show_type(found));
        return Err(fault(format!("the result type is {found}, but the function type returns {declared}")));
    }
    cx.function.inputs.add_all(inputs.iter().rev().copied());
    // A line on a type or a constant went with it, and must not come to be the function's.
    while let Some(line) =
        cx.ir.last_op(cx.module).filter(|&op| cx.function.line_end != cx.start && cx.ir.is::<Line>(op))
    {
        cx.ir.erase(line);
    }
    cx.redraft::<Func>();
    cx.set("function_control", control);
    cx.begin_body(ty)
}

pub(crate) fn parameter(cx: &mut Decoder<'_>) -> Result {
    let is_in_place = cx.function.op.is_some() && cx.function.block_count == 0;
    let Some(wanted) = cx.function.inputs.pop().filter(|_| is_in_place) else {
        return Err(fault(match is_in_place {
            true => "the function's type has no more parameters",
            false => "a parameter must come between an OpFunction and its first label",
        }));
    };
    if wanted != cx.own_type() {
        let (wanted, found) = (cx.ir.show_type(wanted), cx.ir.show_type(cx.own_type()));
        return Err(fault(format!("the parameter is of type {found}, but the function's type says {wanted}")));
    }
    let value = cx.define_argument()?;
    cx.function.parameters.push((value, wanted));
    Ok(())
}

pub(crate) fn label(cx: &mut Decoder<'_>) -> Result {
    let body = cx.between_blocks()?;
    let notes = cx.take_notes()?;
    let block = if let Id::ReservedLabel(block) = cx.ids.get(cx.result_id) {
        cx.ids.set(cx.result_id, Id::Label(block));
        block
    } else {
        let block = cx.ir.create_block();
        cx.define_non_value(Id::Label(block), block.into())?;
        block
    };
    cx.ir.set_attrs(block, notes);
    cx.start_block(block, body);
    (cx.function.prologue_end, cx.function.prologue_ops) = (cx.end, (cx.function.strays.len() as u32, false));
    for op in cx.function.strays.drain(..) {
        cx.ir.move_op(op, block, None);
    }
    cx.block = Some(block);
    Ok(())
}

pub(crate) fn end(cx: &mut Decoder<'_>) -> Result {
    let body = cx.between_blocks()?;
    if cx.function.block_count > 0 {
        cx.section = Section::Function;
    } else if cx.section == Section::Function {
        return Err(cx.fault_at(cx.function.start, "a function with no body must come before any that has one".into()));
    } else if cx.function.strays.iter().any(|&op| cx.ir.attr(op, AFTER_PARAMETERS).is_some()) {
        return Err(fault("a function with no body cannot hold debug instructions"));
    } else {
        let entry = cx.ir.create_block();
        cx.start_block(entry, body);
    }
    let mut early_labels = cx.function.early_labels.iter();
    if let Some(&(id, start)) = early_labels.find(|&&(id, _)| matches!(cx.ids.get(id), Id::ReservedLabel(_))) {
        return Err(cx.fault_at(start, format!("%{id} is not a label of this function")));
    }
    cx.function.early_labels.clear();
    if !cx.function.phis.is_empty() {
        cx.pass_phi_values(body)?;
    }
    cx.check_block_order(body)?;
    cx.end_body();
    Ok(())
}

pub(crate) fn phi(cx: &mut Decoder<'_>) -> Result {
    let is_in_place = cx.function.block_count > 1 && cx.function.prologue_end == cx.start;
    let Some(block) = cx.block.filter(|_| is_in_place) else {
        return Err(fault("a phi must be at the start of a block that is not the function's first"));
    };
    if cx.own_type() == cx.void {
        return Err(fault("a phi cannot be void"));
    }
    let value = cx.define_argument()?;
    cx.ir.add_reserved_argument(block, value, cx.own_type());
    if let (count, true) = cx.function.prologue_ops {
        let count = cx.ir.i32_attr(count);
        cx.ir.set_attr(value, AFTER_OPS, count);
    }
    cx.function.phis.push(Phi { block, start: cx.start });
    (cx.at, cx.function.prologue_end) = (cx.end, cx.end);
    Ok(())
}

/// `OpLine` and `OpNoLine`.
pub(crate) fn line(cx: &mut Decoder<'_>) -> Result {
    let was_only_lines = !cx.function.prologue_ops.1;
    cx.extend_prologue();
    cx.function.prologue_ops.1 &= !was_only_lines;
    cx.function.line_end = cx.end;
    cx.read_arguments()
}

pub(crate) fn switch(cx: &mut Decoder<'_>) -> Result {
    let selector = cx.defined_value()?;
    let (element, default) = (cx.ir.value_type(selector), cx.label()?);
    if !matches!(cx.ir.type_data(element), TypeData::Int { .. }) {
        return Err(fault(format!("the selector must be an integer, but is of type {}", cx.ir.show_type(element))));
    }
    cx.draft.add_operand(0, selector);
    cx.draft.add_successor(default, &[]);
    let mut cases = Vec::new();
    while cx.has_more() {
        cases.push(cx.number_attr(element)?);
        let target = cx.label()?;
        cx.draft.add_successor(target, &[]);
    }
    let literals = Switch::literals_of(&mut cx.ir, element, &cases);
    cx.set("literals", literals);
    Ok(())
}

impl Decoder<'_> {
    /// Makes the drafted function or graph, of type `ty`, and goes inside it.
    pub(super) fn begin_body(&mut self, ty: Type) -> Result {
        let body = self.ir.create_region();
        self.draft.regions.push(body);
        self.result_type = Some(ty);
        let op = self.append()?;
        let function = &mut self.function;
        (function.op, function.body, function.start, function.block_count) = (Some(op), Some(body), self.start, 0);
        Ok(())
    }

    pub(super) fn end_body(&mut self) {
        // A line that is left over is about nothing.
        for line in self.function.strays.drain(..) {
            self.ir.erase(line);
        }
        (self.function.op, self.function.body, self.block) = (None, None, None);
    }

    /// The IR has no place between blocks, so a line goes to the next block, and a debug op says where it stood.
    #[cold]
    pub(super) fn insert_between_blocks(&mut self, op: Op) {
        let previous = self.function.body.and_then(|body| self.ir.last_block(body));
        match previous.and_then(|block| Some((block, self.ir.last_op(block)?))) {
            _ if self.entry.placement == Placement::Line => self.function.strays.push(op),
            Some((block, terminator)) => {
                let is_merge = |&op: &Op| self.ir.is::<SelectionMerge>(op) || self.ir.is::<LoopMerge>(op);
                let merge = self.ir.previous_op(terminator).filter(is_merge);
                self.ir.move_op(op, block, merge.or(Some(terminator)));
                self.ir.set_attr(op, AFTER_TERMINATOR, Attr::UNIT);
            }
            None => {
                let count = self.ir.i32_attr(self.function.parameters.len() as u32);
                self.ir.set_attr(op, AFTER_PARAMETERS, count);
                self.function.strays.push(op);
            }
        }
    }

    /// The function's body, if a block may start or the function may end here.
    fn between_blocks(&self) -> Result<Region> {
        let Some(body) = self.function.body.filter(|_| self.function.outputs.is_none()) else {
            return Err(fault("this instruction must be in a function"));
        };
        if self.block.is_some() {
            return Err(fault("the block before this instruction has no terminator"));
        }
        match self.function.inputs.len() {
            0 => Ok(body),
            missing => Err(fault(format!("the function's type has {missing} more parameters than the function"))),
        }
    }

    fn start_block(&mut self, block: Block, body: Region) {
        self.ir.move_block(block, body, None);
        self.function.block_count += 1;
        for (value, ty) in self.function.parameters.drain(..) {
            self.ir.add_reserved_argument(block, value, ty);
        }
    }

    /// A value for the result id, to be made an argument of a block.
    fn define_argument(&mut self) -> Result<Value> {
        let (notes, ty) = (self.take_notes()?, self.own_type());
        let value = self.take_reserved(false)?.unwrap_or_else(|| self.ir.reserve_value(ty));
        if notes != Attr::EMPTY {
            self.ir.set_attrs(value, notes);
        }
        self.ids.set(self.result_id, Id::Value(value));
        Ok(value)
    }

    /// Counts the current instruction among those that start its block, if only such came before, and says whether so.
    pub(super) fn extend_prologue(&mut self) -> bool {
        self.function.extend_prologue(self.start, self.end)
    }
}

impl Function {
    /// The same for the instruction between two words.
    pub(super) fn extend_prologue(&mut self, start: usize, end: usize) -> bool {
        let is_in_prologue = self.prologue_end == start;
        if is_in_prologue {
            (self.prologue_end, self.prologue_ops) = (end, (self.prologue_ops.0 + 1, true));
        }
        is_in_prologue
    }
}
