//! Execution modes: which an entry point may have, and which it must.

use opsmith_ir::{Enumeration, Op, Parameter, Trait, Value};
use rustc_hash::FxHashSet;

use super::Checker;
use super::choices::contradictions;
use super::entry_points::Entry;
use crate::enums::{BuiltIn, Capability, ExecutionModeKind as Mode, ExecutionModel as Model};
use crate::ops::{ExecutionMode, ExecutionModeId};
use crate::target::either;
use crate::target::features::availability_of;

const SET_PER_TYPE: Trait = Trait::named("SetPerType");

pub(super) const SIZES_WORKGROUP: Trait = Trait::named("SizesWorkgroup");

impl Checker<'_> {
    pub(super) fn check_modes(&self) {
        let mut checked = FxHashSet::default();
        for entry in self.entries.list.iter().filter(|entry| checked.insert((entry.function, entry.stage.model))) {
            self.check_modes_of(entry);
        }
        let functions: FxHashSet<usize> = self.entries.list.iter().map(|entry| entry.function).collect();
        for function in 0..self.survey.functions.len() {
            let mut seen = FxHashSet::default();
            for &(op, mode) in self.entries.modes.get(&function).into_iter().flatten() {
                let parameters = self.mode_parameters(op);
                let subject =
                    parameters.first().filter(|_| self.is(mode, SET_PER_TYPE)).map(|first| format!("{first:?}"));
                if !functions.contains(&function) {
                    self.fault(op, format!("the mode {mode:?} is set on a function that is no entry point"));
                } else if !seen.insert((mode, subject)) {
                    self.fault(op, format!("the mode {mode:?} is set twice"));
                } else if self.is(mode, SIZES_WORKGROUP) && parameters.iter().any(|it| self.is_zero(it)) {
                    self.fault(op, "the size of a workgroup cannot be zero");
                }
            }
        }
    }

    fn check_modes_of(&self, entry: &Entry) {
        let model = entry.stage.model;
        for &(op, mode) in self.entries.modes.get(&entry.function).into_iter().flatten() {
            let models = availability_of(self.ir.registry(), mode).models;
            if !models.is_empty() && !models.contains(&model.value()) {
                let models = either(models.iter().map(|&model| format!("{:?}", Model::from_value(model))));
                self.fault(
                    op,
                    format!("{} cannot have the mode {mode:?}, which is for {models}", self.entry_name(entry.op)),
                );
            }
        }
        self.check_choices(entry);
    }

    /// An entry point settles each choice at most once, and some at least once.
    fn check_choices(&self, entry: &Entry) {
        let (registry, model) = (self.ir.registry(), entry.stage.model);
        let fault = |what: String| self.fault(entry.op, format!("{} {what}", self.entry_name(entry.op)));
        let given = self.entries.modes_of(entry.function).iter();
        let given = given.filter_map(|mode| registry.enumerant(Mode::DESCRIPTOR, mode.value()));
        for [first, second] in contradictions(given.clone()) {
            fault(format!("can have only one of the modes {first} and {second}"));
        }
        for choice in registry.enumerant(Model::DESCRIPTOR, model.value()).map_or(&[][..], |it| it.facts().must_choose)
        {
            if self.features.has(Capability::Shader) && !given.clone().any(|mode| mode.facts().choices.contains(choice))
            {
                let offered = registry.enumerants(Mode::DESCRIPTOR).filter(|mode| {
                    let models = availability_of(registry, Mode::from_value(mode.value())).models;
                    mode.facts().choices.contains(choice) && (models.is_empty() || models.contains(&model.value()))
                });
                fault(format!("needs the mode {}", either(offered.map(|mode| mode.name().to_owned()))));
            }
        }
    }

    /// The constant that gives the size of every workgroup, if there is one.
    pub(super) fn workgroup_size_constant(&self) -> Option<Value> {
        let mut ops = self.survey.decorated_ops.iter();
        self.ir.result(*ops.find(|&&op| self.survey.marks(op).built_in() == Some(BuiltIn::WorkgroupSize))?)
    }

    fn mode_parameters(&self, op: Op) -> Vec<Parameter> {
        let ir = self.ir;
        let plain = ir.cast::<ExecutionMode>(op).map(|op| op.execution_mode(ir));
        let mode = plain.or_else(|| Some(ir.cast::<ExecutionModeId>(op)?.execution_mode(ir)));
        mode.iter().flat_map(|mode| mode.parameters().cloned()).collect()
    }

    fn is_zero(&self, parameter: &Parameter) -> bool {
        match *parameter {
            Parameter::Value(value) => self.ir.constant_bits(value) == Some(0),
            _ => parameter.number() == Some(0),
        }
    }
}
