//! Execution modes: which an entry point may have, and which it must.

use opsmith_ir::semantics::constant_leaves;
use opsmith_ir::{Enumeration, Op, Parameter, Trait, Type, Value};
use opsmith_lean::{Collection, Gather, LeanSet};

use super::Checker;
use super::choices::contradictions;
use super::entry_points::Entry;
use crate::enums::{BuiltIn, Capability, ExecutionModeKind as Mode, ExecutionModel as Model};
use crate::ops::{ExecutionMode, ExecutionModeId};
use crate::target::features::availability_of;
use crate::target::survey::Survey;
use crate::target::{either, vuid_of};

const SET_PER_TYPE: Trait = Trait::named("SetPerType");
const SIZES_WORKGROUP: Trait = Trait::named("SizesWorkgroup");

const ZERO_SIZE: &str = "the size of a workgroup cannot be zero";

impl Checker<'_> {
    pub(super) fn check_modes(&self) {
        let mut checked = LeanSet::new();
        for entry in &self.entries.list {
            if checked.insert((entry.function, entry.stage.model)) {
                self.check_modes_of(entry);
            }
        }
        let mut functions = LeanSet::new();
        for op in self.survey.with_trait(Trait::named("DeclaresEntryPoint")) {
            for &value in self.ir.operands(op) {
                functions.add_all(self.survey.function_position(value));
            }
        }
        if let Some(constant) = self.size_constant.filter(|&it| self.components(it).contains(&Some(0)))
            && let Some(op) = self.ir.defining_op(constant)
        {
            self.fault(op, ZERO_SIZE);
        }
        let is_boolean =
            |it: &Parameter| matches!(*it, Parameter::Value(value) if self.ir.value_type(value) == Type::BOOL);
        for function in 0..self.survey.functions.len() {
            let mut seen = LeanSet::new();
            for &(op, mode) in self.entries.modes.get(&function).into_iter().flatten() {
                let parameters = self.mode_parameters(op);
                let subject =
                    parameters.first().filter(|_| self.is(mode, SET_PER_TYPE)).map(|first| format!("{first:?}"));
                if !functions.contains(&function) {
                    self.fault(op, format!("the mode {mode:?} is set on a function that is no entry point"));
                } else if !seen.insert((mode, subject)) {
                    self.fault(op, format!("the mode {mode:?} is set twice"));
                } else if self.is(mode, SIZES_WORKGROUP) && parameters.iter().any(|it| self.number(it) == Some(0)) {
                    self.fault(op, ZERO_SIZE);
                } else if self.is(mode, Trait::named("TakesBoolean")) && !parameters.iter().all(is_boolean) {
                    self.fault(op, format!("the parameter of the mode {mode:?} must be a boolean"));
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
                let message =
                    format!("{} cannot have the mode {mode:?}, which is for {models}", self.entry_name(entry.op));
                self.report(op, self.breach(self.vuid(mode, "models"), message));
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
            let vuid = given
                .clone()
                .filter(|mode| [first, second].contains(&mode.name()))
                .find_map(|it| vuid_of(it, "choices"));
            let message = format!("{} can have only one of the modes {first} and {second}", self.entry_name(entry.op));
            self.report(entry.op, self.breach(vuid, message));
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

    /// The size of the workgroups of `entry`, if it has one. A dimension that can be specialized is unknown.
    pub(super) fn workgroup_size(&self, entry: &Entry) -> Option<[Option<u32>; 3]> {
        if let Some(constant) = self.size_constant {
            return Some(self.components(constant));
        }
        let mode = *self.entries.modes_of(entry.function).iter().find(|&&mode| self.is(mode, SIZES_WORKGROUP))?;
        Some(self.mode_numbers(entry, mode))
    }

    fn components(&self, vector: Value) -> [Option<u32>; 3] {
        let known = constant_leaves(self.ir, vector).unwrap_or_default();
        let component = |position: usize| known.get(position).map(|&bits| bits as u32);
        [component(0), component(1), component(2)]
    }

    /// The first parameters that `entry` gives `mode`, as far as they are known numbers.
    pub(super) fn mode_numbers<const N: usize>(&self, entry: &Entry, mode: Mode) -> [Option<u32>; N] {
        let given = self.entries.modes.get(&entry.function).into_iter().flatten().find(|&&(_, own)| own == mode);
        let parameters = given.map_or(Vec::new(), |&(op, _)| self.mode_parameters(op));
        std::array::from_fn(|position| self.number(parameters.get(position)?))
    }

    pub(super) fn mode_parameters(&self, op: Op) -> Vec<Parameter> {
        let ir = self.ir;
        let plain = ir.cast::<ExecutionMode>(op).map(|op| op.execution_mode(ir));
        let mode = plain.or_else(|| Some(ir.cast::<ExecutionModeId>(op)?.execution_mode(ir)));
        mode.map_or(Vec::new(), |mode| mode.parameters().cloned().gather())
    }

    pub(super) fn number(&self, parameter: &Parameter) -> Option<u32> {
        match *parameter {
            Parameter::Value(value) => self.components(value)[0],
            _ => parameter.number(),
        }
    }
}

/// The constant that gives the size of every workgroup, if there is one.
pub(super) fn size_constant(survey: &Survey<'_>) -> Option<Value> {
    let mut ops = survey.decorated_ops.iter();
    survey.ir.result(*ops.find(|&&op| survey.marks(op).built_in() == Some(BuiltIn::WorkgroupSize))?)
}
