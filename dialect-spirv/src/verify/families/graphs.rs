//! Graphs with their entry points and constants, and the tensors that they work on.

use opsmith_ir::{Trait, View};
use opsmith_lean::LeanSet;

use super::operand;
use crate::enums::StorageClass;
use crate::hooks::function::signature;
use crate::hooks::{graph, tensor};
use crate::ops::{Graph, GraphConstantARM, GraphEntryPointARM, graph_debug_info};
use crate::target::survey::is_extended;
use crate::types::TensorARMType;
use crate::verify::Checker;

impl Checker<'_> {
    pub(super) fn check_graphs(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let mut numbers = LeanSet::new();
        for op in survey.all::<GraphConstantARM>() {
            if !numbers.insert(op.graph_constant_id(ir)) {
                self.fault(op, format!("another graph constant has the number {}", op.graph_constant_id(ir)));
            }
        }
        let mut names = LeanSet::new();
        for entry in survey.all::<GraphEntryPointARM>() {
            if !names.insert(entry.entry_name(ir)) {
                self.fault(entry, format!("another graph entry point has the name {:?}", entry.entry_name(ir)));
            }
            self.check_graph_interface(entry);
        }
        if names.is_empty() && self.has_capability_that(Trait::named("AllowsGraphs")) {
            self.fault(survey.module, "a module that declares the capability for graphs needs a graph entry point");
        }
        let is_allowed = |op| {
            ir.has_trait(op, Trait::named("StandsInGraphs")) || is_extended(ir, op) || graph::is_declaration(ir, op)
        };
        for graph in survey.all::<Graph>() {
            for op in ir.body_ops(graph) {
                if !is_allowed(op) {
                    self.fault(op, format!("a graph cannot hold a {}", self.op_name(op)));
                }
            }
        }
        self.check_graph_operations();
    }

    fn check_graph_interface(&self, entry: GraphEntryPointARM) {
        let (ir, interface) = (self.ir, entry.interface(self.ir));
        let (inputs, outputs) = signature(ir, entry.graph(ir));
        let fault =
            |what: String| self.fault(entry, format!("the graph entry point {:?} {what}", entry.entry_name(ir)));
        let (needed, found) = (inputs.len() + outputs.len(), interface.len());
        if needed != found {
            return fault(format!("must list a variable for each input and output: {needed}, but it lists {found}"));
        }
        for (&ty, &variable) in inputs.iter().chain(outputs).zip(interface) {
            let Some(global) = self.survey.global(variable) else { continue };
            if global.class != StorageClass::UniformConstant || global.data != Some(ty) {
                let (variable, ty) = (self.variable(global.op), ir.show_type(ty));
                fault(format!("lists {variable} where it needs one that holds a {ty} in UniformConstant"));
            }
        }
    }

    /// Debug information can group only ops of the graph that it is about.
    fn check_graph_operations(&self) {
        let ir = self.ir;
        let maker = |value| ir.defining_op(ir.resolve(value));
        for op in self.survey.all::<graph_debug_info::DebugOperation>() {
            let Some(graph) = maker(op.debug_graph(ir)).and_then(|info| maker(operand(ir, info, "graph")?)) else {
                continue;
            };
            let is_inside = |&value| match ir.value_def(ir.resolve(value)) {
                opsmith_ir::ValueDef::Argument(block) => Some(block) == ir.body_block(graph),
                _ => maker(value).and_then(|inner| ir.parent_op(inner)) == Some(graph),
            };
            if !op.instructions(ir).iter().all(is_inside) {
                self.fault(op, format!("{} can name only ops of the graph that it is about", self.op_name(op.id())));
            }
        }
    }

    pub(super) fn check_tensor_types(&self) {
        for &(ty, user) in &self.survey.types {
            let sizes = self.ir.cast_type::<TensorARMType>(ty).and_then(|it| tensor::sizes(self.ir, it));
            if let Some(dimension) = sizes.and_then(|sizes| sizes.iter().position(|&size| size == Some(0))) {
                self.type_fault(ty, user, format!("dimension {dimension} of {} cannot be 0", self.type_name(ty)));
            }
        }
    }
}
