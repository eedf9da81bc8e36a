//! Checks on graphs.
//!
//! A graph takes and gives whole values through its arguments and its last op, as in MLIR. One that reaches into an
//! array, or computes an index, has an op for each input and output instead: a port.

use opsmith_ir::{Diagnostic, Ir, Op, Trait, Type, Value, View};
use opsmith_lean::{Gather, LeanSet};

use super::constants::INDETERMINATE;
use super::function::{check_values, signature};
use crate::Instruction;
use crate::layout::array_element;
use crate::ops::{ExtInst, Graph, GraphConstantARM, GraphInputARM, GraphOutputs, GraphSetOutputARM};
use crate::type_model::{Parts, check_type};
use crate::types::TensorARMType;

/// Whether the graph `op` has ports.
pub(crate) fn has_ports(ir: &Ir, op: Op) -> bool {
    ir.body_ops(op).any(|op| ir.is::<GraphInputARM>(op) || ir.is::<GraphSetOutputARM>(op))
}

/// Whether `op` only spells, in text, what a binary has among its declarations.
pub(crate) fn is_declaration(ir: &Ir, op: Op) -> bool {
    let kinds = [Trait::ConstantLike, Trait::SpecConstantLike, Trait::Alias, INDETERMINATE];
    kinds.iter().any(|&kind| ir.has_trait(op, kind)) || ir.is::<GraphConstantARM>(op)
}

fn is_commentary(ir: &Ir, op: Op) -> bool {
    let set = ir.descriptor(op).payload::<Instruction>().and_then(Instruction::set);
    ir.is::<ExtInst>(op) || set.is_some_and(|set| set.is_commentary())
}

pub(crate) fn check_signature(ir: &Ir, inputs: &[Type], outputs: &[Type]) -> Result<(), Diagnostic> {
    if outputs.is_empty() {
        return Err(Diagnostic::error("must have at least one output"));
    }
    let is_tensor = |ty: Type| ir.cast_type::<TensorARMType>(array_element(ir, ty).unwrap_or(ty)).is_some();
    match inputs.iter().chain(outputs).find(|&&ty| !is_tensor(ty)) {
        Some(&ty) => Err(Diagnostic::error(format!("takes and gives only tensors, not a {}", ir.show_type(ty)))),
        None => Ok(()),
    }
}

pub(crate) fn graph(op: Graph, ir: &Ir) -> Result<(), Diagnostic> {
    let (inputs, outputs) = signature(ir, op.result(ir));
    check_signature(ir, inputs, outputs)?;
    if has_ports(ir, op.id()) { check_ports(ir, op.id(), inputs, outputs) } else { Ok(()) }
}

pub(crate) fn outputs(op: GraphOutputs, ir: &Ir) -> Result<(), Diagnostic> {
    let Some(graph) = ir.parent_op(op.into()).and_then(|parent| ir.cast::<Graph>(parent)) else { return Ok(()) };
    match op.values(ir) {
        values if !has_ports(ir, graph.id()) => {
            check_values(ir, "output", "the graph gives", signature(ir, graph.result(ir)).1, values)
        }
        [] => Ok(()),
        _ => Err(Diagnostic::error("cannot give values in a graph that has ops for its inputs and outputs")),
    }
}

fn check_ports(ir: &Ir, graph: Op, inputs: &[Type], outputs: &[Type]) -> Result<(), Diagnostic> {
    let arguments = ir.body_block(graph).map_or(&[][..], |block| ir.arguments(block));
    let arguments: LeanSet<Value> = arguments.iter().copied().gather();
    let (mut inputs, mut outputs) = (Ports::new("input", inputs), Ports::new("output", outputs));
    let (mut is_past_inputs, mut is_at_outputs) = (false, false);
    for op in ir.body_ops(graph) {
        if is_declaration(ir, op) || is_commentary(ir, op) || ir.is::<GraphOutputs>(op) {
            continue;
        }
        let verdict = match (ir.cast::<GraphInputARM>(op), ir.cast::<GraphSetOutputARM>(op)) {
            _ if ir.operands(op).iter().any(|operand| arguments.contains(operand)) => {
                Err(Diagnostic::error("has ops for its inputs and outputs, so it cannot use its arguments"))
            }
            (Some(_), _) if is_past_inputs => Err(Diagnostic::error("must take all its inputs first")),
            (Some(port), _) => inputs.add(ir, port.result(ir), port.input_index(ir), port.element_index(ir)),
            (_, Some(port)) => outputs.add(ir, port.value(ir), port.output_index(ir), port.element_index(ir)),
            _ if is_at_outputs => Err(Diagnostic::error("must set all its outputs last")),
            _ => Ok(()),
        };
        verdict.map_err(|fault| fault.at(ir, op))?;
        is_past_inputs |= !ir.is::<GraphInputARM>(op);
        is_at_outputs |= ir.is::<GraphSetOutputARM>(op);
    }
    if is_at_outputs { Ok(()) } else { Err(Diagnostic::error("must set at least one output")) }
}

/// The inputs or the outputs of a graph, and those that its ports have named so far.
struct Ports<'a> {
    noun: &'static str,
    types: &'a [Type],
    /// Each index with its element, or with none where the whole is meant.
    named: LeanSet<(u64, Option<u64>)>,
    /// The indices that are named in any way.
    touched: LeanSet<u64>,
}

impl<'a> Ports<'a> {
    fn new(noun: &'static str, types: &'a [Type]) -> Self {
        Ports { noun, types, named: LeanSet::new(), touched: LeanSet::new() }
    }

    fn add(&mut self, ir: &Ir, value: Value, index: Value, element: &[Value]) -> Result<(), Diagnostic> {
        let (Some(index), noun) = (ir.constant_bits(index), self.noun) else { return Ok(()) };
        let fault = |what: String| Err(Diagnostic::error(what));
        let Some(&whole) = self.types.get(index as usize) else { return fault(format!("has no {noun} {index}")) };
        let position = element.first().and_then(|&element| ir.constant_bits(element));
        let wanted = match array_element(ir, whole) {
            _ if element.is_empty() => whole,
            None => return fault(format!("has no array as its {noun} {index}, so that has no elements")),
            Some(_) if position.is_some_and(|at| Parts::of(ir, whole).and_then(|parts| parts.get(at)).is_none()) => {
                return fault(format!("has no such element in its {noun} {index}, a {}", ir.show_type(whole)));
            }
            Some(tensor) => tensor,
        };
        check_type(ir, &format!("{noun} {index}"), wanted, ir.value_type(value))?;
        let is_first = self.touched.insert(index);
        let is_repeat = match position {
            None if element.is_empty() => !is_first || !self.named.insert((index, None)),
            None => self.named.contains(&(index, None)),
            Some(_) => self.named.contains(&(index, None)) || !self.named.insert((index, position)),
        };
        if is_repeat { fault(format!("names its {noun} {index} twice, and not by different elements")) } else { Ok(()) }
    }
}
