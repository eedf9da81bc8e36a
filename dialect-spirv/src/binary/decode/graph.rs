//! `SPV_ARM_graph`. A graph is like a function of one block, whose arguments are its inputs.

use opsmith_ir::{Attr, Draft, TypeData, View};
use opsmith_lean::LeanSet;

use super::Decoder;
use super::ids::Id;
use crate::binary::{Result, fault, opcode};
use crate::ops::{Graph, GraphOutputs};

pub(crate) fn begin(cx: &mut Decoder<'_>) -> Result {
    let ty = cx.own_type();
    let TypeData::Function { inputs, results } = cx.ir.type_data(ty) else {
        return Err(fault(format!("expected a graph type, but found {}", cx.ir.show_type(ty))));
    };
    let (inputs, output_count) = (inputs.to_vec(), results.len());
    cx.function.has_ports = !cx.is_plain_graph(output_count);
    cx.function.outputs = Some(vec![None; if cx.function.has_ports { 0 } else { output_count }]);
    cx.redraft::<Graph>();
    cx.begin_body(ty)?;
    cx.block = cx.function.body.map(|body| cx.ir.append_block(body));
    for (block, input) in cx.block.into_iter().cycle().zip(inputs) {
        cx.ir.add_argument(block, input);
    }
    Ok(())
}

pub(crate) fn input(cx: &mut Decoder<'_>) -> Result {
    if cx.keeps_ports()? {
        return cx.read_arguments();
    }
    let index = cx.graph_index()?;
    let argument = cx.block.and_then(|block| cx.ir.arguments(block).get(index).copied());
    let argument = argument.filter(|&argument| cx.ir.value_type(argument) == cx.own_type());
    let argument = argument.ok_or_else(|| fault(format!("the graph has no input {index} of this type")))?;
    let notes = cx.take_notes()?;
    if notes != Attr::EMPTY {
        cx.ir.set_attrs(argument, notes);
    }
    if let Some(reserved) = cx.take_reserved(false)? {
        cx.ir.replace_uses(reserved, argument);
    }
    cx.ids.set(cx.result_id, Id::Value(argument));
    Ok(())
}

pub(crate) fn set_output(cx: &mut Decoder<'_>) -> Result {
    if cx.keeps_ports()? {
        return cx.read_arguments();
    }
    let (value, index) = (cx.defined_value()?, cx.graph_index()?);
    match cx.function.outputs.as_mut().and_then(|outputs| outputs.get_mut(index)) {
        Some(output @ None) => *output = Some(value),
        _ => return Err(fault(format!("the graph has no output {index} that is yet to be set"))),
    }
    Ok(())
}

pub(crate) fn end(cx: &mut Decoder<'_>) -> Result {
    let outputs = cx.function.outputs.take().ok_or_else(outside_graph)?;
    let mut draft = Draft::new(GraphOutputs::DESCRIPTOR, cx.location());
    for (index, output) in outputs.into_iter().enumerate() {
        draft.add_operand(0, output.ok_or_else(|| fault(format!("the graph does not set its output {index}")))?);
    }
    let op = cx.ir.create_op(&draft);
    cx.insert(op, GraphOutputs::DESCRIPTOR);
    cx.end_body();
    Ok(())
}

pub(crate) fn entry_point(cx: &mut Decoder<'_>) -> Result {
    cx.read_arguments()?;
    let graph = cx.draft.operands().first().and_then(|&graph| cx.ir.defined_by::<Graph>(graph));
    if let Some((graph, field)) = graph.zip(Graph::DESCRIPTOR.attribute_index("entry_point")) {
        cx.ir.set_property(graph.into(), field, Attr::TRUE);
    }
    Ok(())
}

impl Decoder<'_> {
    /// Whether the graph that starts here takes whole inputs first and sets all its outputs last, each once and by a
    /// plain number. Only then can its arguments and its last op say the same.
    fn is_plain_graph(&self, output_count: usize) -> bool {
        let (mut inputs, mut outputs) = (LeanSet::new(), LeanSet::new());
        let (mut at, mut is_past_inputs) = (self.end, false);
        while at < self.words.len() {
            let (number, length) = (self.word_at(at) & 0xFFFF, (self.word_at(at) >> 16) as usize);
            if length == 0 || at + length > self.words.len() || number == opcode::GRAPH_END {
                break;
            }
            let index = || match self.ids.get(self.word_at(at + length - 1)) {
                Id::Value(index) if self.ir.bit_width(self.ir.value_type(index)) == Some(32) => {
                    self.ir.constant_bits(index)
                }
                _ => None,
            };
            let is_plain = match number {
                opcode::GRAPH_INPUT => length == 4 && !is_past_inputs && index().is_some_and(|it| inputs.insert(it)),
                opcode::GRAPH_SET_OUTPUT => length == 3 && index().is_some_and(|it| outputs.insert(it)),
                _ => outputs.is_empty(),
            };
            if !is_plain {
                return false;
            }
            is_past_inputs |= number != opcode::GRAPH_INPUT;
            at += length;
        }
        outputs.is_empty() || outputs.len() == output_count
    }

    /// Whether this input or output becomes an op. Otherwise its hook absorbs it.
    fn keeps_ports(&mut self) -> Result<bool> {
        self.function.outputs.as_ref().ok_or_else(outside_graph)?;
        self.is_absorbed = !self.function.has_ports;
        Ok(self.function.has_ports)
    }

    /// Reads which input or output an instruction is about.
    fn graph_index(&mut self) -> Result<usize> {
        let index = self.defined_value()?;
        let index = self.ir.constant_bits(index).ok_or_else(|| fault("the index must be an integer constant"))?;
        Ok(index as usize)
    }
}

fn outside_graph() -> opsmith_ir::Diagnostic {
    fault("this instruction must be in a graph")
}
