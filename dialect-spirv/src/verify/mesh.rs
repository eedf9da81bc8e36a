//! Task and mesh shaders: their interfaces, and how much they may put out.

use opsmith_ir::{Trait, View};
use opsmith_lean::{Collection, Gather, sort};

use super::Checker;
use super::entry_points::Entry;
use crate::enums::{DecorationKind as Kind, ExecutionModeKind as Mode, ExecutionModel as Model, StorageClass as Class};
use crate::layout::array_element;
use crate::ops::{EmitMeshTasksEXT, Load, SetMeshOutputsEXT};

impl Checker<'_> {
    pub(super) fn check_meshes(&self) {
        let (ir, survey) = (self.ir, self.survey);
        for entry in &self.entries.list {
            self.check_primitive_interface(entry);
        }
        for emit in survey.all::<EmitMeshTasksEXT>() {
            if emit.payload(ir).is_some_and(|payload| survey.global(payload).is_none()) {
                self.fault(emit, "the payload of a task shader must be a whole variable");
            }
        }
        if survey.all::<SetMeshOutputsEXT>().next().is_some() {
            self.check_output_count(0, Mode::OutputVertices);
            self.check_output_count(1, Mode::OutputPrimitivesEXT);
        }
    }

    fn check_primitive_interface(&self, entry: &Entry) {
        let side = match entry.stage.model {
            Model::Fragment => Class::Input,
            Model::MeshEXT => Class::Output,
            _ => return,
        };
        for global in self.interface(entry) {
            let is_array = global.data.is_none_or(|data| array_element(self.ir, data).is_some());
            let what = if global.class != side && self.survey.marks(global.op).has(Kind::PerPrimitiveEXT) {
                format!("must be in {side:?} to be PerPrimitiveEXT")
            } else if global.class == side && side == Class::Output && !is_array {
                "must be an array, with an element for each vertex or primitive".to_owned()
            } else {
                continue;
            };
            self.fault(global.op, format!("{} of {} {what}", self.variable(global.op), self.entry_name(entry.op)));
        }
    }

    /// Holds an operand of each `SetMeshOutputsEXT` against the least that `mode` gives any entry point that reaches it.
    fn check_output_count(&self, operand: usize, mode: Mode) {
        let (ir, survey) = (self.ir, self.survey);
        let limit_of = |(position, entry)| Some((self.mode_numbers::<1>(entry, mode)[0]?, position));
        let mut limits: Vec<(u32, usize)> = self.entries.list.iter().enumerate().filter_map(limit_of).gather();
        sort(&mut limits);
        let mut least = vec![None; survey.functions.len()];
        for &(most, position) in &limits {
            let mut pending = vec![self.entries.list[position].function];
            while let Some(function) = pending.pop() {
                if least[function].is_none() {
                    least[function] = Some((most, self.entries.list[position].op));
                    pending.add_all(survey.functions[function].callees.iter().map(|&(callee, _)| callee));
                }
            }
        }
        for op in survey.all::<SetMeshOutputsEXT>().map(View::id) {
            if let Some((most, entry)) = survey.function_around(op).and_then(|function| least[function])
                && let Some(count) = ir.constant_bits(ir.operands(op)[operand]).filter(|&count| count > most.into())
            {
                self.fault(op, format!("the count is {count}, but {mode:?} of {} is {most}", self.entry_name(entry)));
            }
        }
    }

    pub(super) fn check_vulkan_meshes(&self) {
        let entry_that = |wanted| self.entries.list.iter().find(|entry| self.is(entry.stage.model, wanted));
        let Some(entry) = entry_that(Trait::named("MeshesByEXT")) else { return };
        if let Some(other) = entry_that(Trait::named("MeshesByNV")) {
            let message =
                format!("a module cannot have both {} and {}", self.entry_name(entry.op), self.entry_name(other.op));
            self.vulkan_fault(other.op, standalone!("MeshEXT-07102"), message);
        }
        for load in self.survey.all::<Load>().filter(|it| self.survey.class_of(it.ptr(self.ir)) == Some(Class::Output))
        {
            let reason = "reads an output, which a mesh shader may only write";
            self.forbid_as(standalone!("MeshEXT-07107"), load.id(), |stage| stage.model == Model::MeshEXT, reason);
        }
    }
}
