//! Runs the random shaders, with flat blocks. A value is its leaves, and a pointer is the address of the first.

use std::collections::HashMap;

use opsmith_spirv::Module;
use opsmith_spirv::ir::semantics::{Program, constant_leaves, leaves, part_type};
use opsmith_spirv::ir::{AttrData, Ir, Op, Type, Value};
use opsmith_spirv::ops::{EntryPoint, GlobalVariable};
use opsmith_spirv::types::PointerType;

/// The output, or none if the fragment was killed.
pub(super) type Outcome = Option<u64>;

/// What is read where nothing has been written. The shaders never depend on it.
const UNDEFINED: u64 = 1;

type Frame = HashMap<Value, Vec<u64>>;

struct Machine<'a> {
    ir: &'a Ir,
    memory: Vec<u64>,
    globals: Frame,
}

pub(super) fn run(module: &Module, input: u64) -> Outcome {
    let (mut machine, mut output) = (Machine { ir: module, memory: Vec::new(), globals: Frame::new() }, 0);
    for global in module.collect::<GlobalVariable>() {
        machine.globals.insert(global.result(module), vec![machine.memory.len() as u64]);
        output = if module.name(global) == Some("output") { machine.memory.len() } else { output };
        machine.memory.push(if module.name(global) == Some("input") { input } else { UNDEFINED });
    }
    machine.call(module.collect::<EntryPoint>()[0].function(module), Vec::new())?;
    Some(machine.memory[output])
}

impl Machine<'_> {
    fn size(&self, ty: Type) -> usize {
        leaves(self.ir, ty).unwrap().len()
    }

    fn pointee(&self, pointer: Value) -> Type {
        self.ir.cast_type::<PointerType>(self.ir.value_type(pointer)).unwrap().pointee(self.ir)
    }

    fn get(&self, frame: &Frame, value: Value) -> Vec<u64> {
        let known = frame.get(&value).or(self.globals.get(&value)).cloned().or_else(|| constant_leaves(self.ir, value));
        known.unwrap_or_else(|| vec![UNDEFINED; self.size(self.ir.value_type(value))])
    }

    fn call(&mut self, function: Value, mut arguments: Vec<Vec<u64>>) -> Option<Vec<u64>> {
        let (ir, mut frame) = (self.ir, Frame::new());
        let mut block = ir.body_block(ir.defining_op(function).unwrap()).unwrap();
        loop {
            frame.extend(ir.arguments(block).iter().copied().zip(arguments));
            let end = ir.last_op(block).unwrap();
            for op in ir.ops(block).filter(|&op| op != end) {
                let operands = ir.operands(op).iter().map(|&operand| self.get(&frame, operand)).collect();
                let value = self.step(op, operands)?;
                frame.extend(ir.result(op).map(|result| (result, value)));
            }
            let first = ir.field_operands(end).first().map(|&operand| self.get(&frame, operand)).unwrap_or_default();
            let taken = match ir.descriptor(end).name() {
                "spirv.Branch" => 0,
                "spirv.BranchConditional" => usize::from(first == [0]),
                "spirv.Switch" => match ir.property(end, 0).map(|literals| ir.attr_data(literals)) {
                    Some(AttrData::Dense { bits, .. }) => {
                        bits.iter().position(|&it| it == first[0]).map_or(0, |at| at + 1)
                    }
                    _ => 0,
                },
                "spirv.Return" | "spirv.ReturnValue" => return Some(first),
                "spirv.Kill" => return None,
                other => panic!("{other} was reached"),
            };
            arguments = ir.successor_arguments(end, taken).iter().map(|&value| self.get(&frame, value)).collect();
            block = ir.successors(end)[taken];
        }
    }

    fn step(&mut self, op: Op, mut operands: Vec<Vec<u64>>) -> Option<Vec<u64>> {
        let ir = self.ir;
        Some(match ir.descriptor(op).name() {
            "spirv.SelectionMerge" | "spirv.LoopMerge" => Vec::new(),
            "spirv.FunctionCall" => self.call(ir.operands(op)[0], operands.split_off(1))?,
            "spirv.Variable" => {
                let (address, size) = (self.memory.len(), self.size(self.pointee(ir.results(op)[0])));
                self.memory.extend(operands.pop().unwrap_or(vec![UNDEFINED; size]));
                vec![address as u64]
            }
            "spirv.Load" => {
                self.memory[operands[0][0] as usize..][..self.size(self.pointee(ir.operands(op)[0]))].to_vec()
            }
            "spirv.Store" => {
                self.memory[operands[0][0] as usize..][..operands[1].len()].copy_from_slice(&operands[1]);
                Vec::new()
            }
            "spirv.AccessChain" => {
                let (mut address, mut ty) = (operands[0][0], self.pointee(ir.operands(op)[0]));
                for index in operands[1..].iter().map(|index| index[0]) {
                    address += (0..index).map(|part| self.size(part_type(ir, ty, part).unwrap()) as u64).sum::<u64>();
                    ty = part_type(ir, ty, index).unwrap();
                }
                vec![address]
            }
            name => {
                let (program, mut registers) = (Program::of(ir, op).expect(name), Vec::new());
                program.fill(&mut registers, &|operand, leaf| Some(operands[operand][leaf]));
                program.outputs(&registers).map(|leaf| leaf.unwrap_or(UNDEFINED)).collect()
            }
        })
    }
}
