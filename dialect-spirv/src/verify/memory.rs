//! Variables and pointers: what each storage class may hold, and what may be done with a logical pointer.

use opsmith_ir::{Op, Trait, Value};

use super::{ACCESSES_MEMORY, Checker, DERIVES_POINTER, LAID_OUT};
use crate::attrs::UndefAttr;
use crate::enums::{Capability, DecorationKind, StorageClass as Class};
use crate::ops::{FunctionCall, Undef};
use crate::target::pointers::{self, Variation};
use crate::target::survey::{Facts, Global};

const SEEN_OUTSIDE: Trait = Trait::named("SeenOutside");
const SUPPLIED: Trait = Trait::named("Supplied");
const PASSABLE: Trait = Trait::named("Passable");
const PASSED_WHOLE: Trait = Trait::named("PassedWhole");
const STEPS_BY_ELEMENTS: Trait = Trait::named("StepsByElements");

impl Checker<'_> {
    pub(super) fn check_memory(&self) {
        let survey = self.survey;
        survey.globals.iter().for_each(|global| self.check_global(global));
        let steps = survey.with_trait(STEPS_BY_ELEMENTS);
        steps.filter(|_| self.features.has(Capability::Shader)).for_each(|op| self.check_step(op));
        if survey.is_logical() {
            self.check_logical_pointers();
        }
    }

    fn check_global(&self, global: &Global) {
        let (survey, class) = (self.survey, global.class);
        let fault = |what: String| self.fault(global.op, format!("{} {what}", self.variable(global.op)));
        let facts = survey.facts(global.data.unwrap_or(self.ir.value_type(global.value)));
        let is_built_in = survey.marks(global.op).has(DecorationKind::BuiltIn) || facts.has_any(Facts::BUILT_IN);
        if class == Class::PhysicalStorageBuffer {
            fault("cannot be in PhysicalStorageBuffer, which is reached only by address".to_owned());
        } else if facts.has_any(Facts::BOOL) && self.is(class, SEEN_OUTSIDE) && !is_built_in {
            fault(format!("holds a boolean, which has no size, so it cannot be in the storage class {class:?}"));
        } else if global.data.is_some()
            && facts.has_any(Facts::POINTER)
            && survey.is_logical()
            && class != Class::Private
        {
            fault("holds a logical pointer, so it must be in the storage class Function or Private".to_owned());
        }
        if self.is(class, SUPPLIED) && !self.ir.operands(global.op).is_empty() {
            fault(format!("cannot have an initializer in the storage class {class:?}"));
        }
    }

    /// The pointer that `op` derives its result from, if it does.
    pub(super) fn base_of(&self, op: Op) -> Option<Value> {
        let operands = if self.ir.has_trait(op, DERIVES_POINTER) { self.ir.operands(op) } else { &[] };
        operands.iter().copied().find(|&operand| self.survey.class_of(operand).is_some())
    }

    /// A pointer into laid-out memory can step only by a stride that its type gives.
    fn check_step(&self, op: Op) {
        // An untyped chain steps by the type that it names.
        let has_own_type = self.ir.properties(op).flatten().any(|property| property.as_type().is_some());
        let Some(base) = self.base_of(op).filter(|_| !has_own_type) else { return };
        let is_laid_out = match self.survey.class_of(base) {
            Some(Class::Workgroup) => self.features.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
            class => class.is_some_and(|class| self.is(class, LAID_OUT)),
        };
        if is_laid_out && !self.survey.type_marks(self.ir.value_type(base)).has(DecorationKind::ArrayStride) {
            self.fault(op, format!("{} steps a pointer whose type has no ArrayStride", self.op_name(op)));
        }
    }

    fn check_logical_pointers(&self) {
        let (ir, survey) = (self.ir, self.survey);
        for Variation { op, facts, verb } in pointers::variations(survey) {
            if facts.has_any(Facts::FIXED_POINTER) {
                let rule = "under logical addressing, that must point into StorageBuffer or Workgroup";
                self.fault(op, format!("{} {verb} a pointer; {rule}", self.op_name(op)));
            }
        }
        let is_logical =
            |&value: &Value| survey.facts_of(value).has_any(Facts::POINTER) && survey.class_of(value).is_some();
        for op in survey.with_trait(Trait::named("NeedsAddresses")) {
            if ir.operands(op).iter().chain(ir.results(op)).any(is_logical) {
                self.fault(op, format!("{} cannot take or give a logical pointer", self.op_name(op)));
            }
        }
        for call in survey.all::<FunctionCall>() {
            for (position, &argument) in
                call.arguments(ir).iter().enumerate().filter(|(_, argument)| is_logical(argument))
            {
                self.check_pointer_argument(call, position, argument);
            }
        }
        self.check_undefined_pointers();
    }

    fn check_pointer_argument(&self, call: FunctionCall, position: usize, argument: Value) {
        let Some(class) = self.survey.class_of(argument) else { return };
        let fault = |what: String| {
            self.fault(call, format!("{} {what}", self.named(&format!("argument {position}"), argument)))
        };
        if !self.is(class, PASSABLE) {
            fault(format!("points into {class:?}, and no such pointer can be passed under logical addressing"));
        } else if self.is(class, PASSED_WHOLE) && !pointers::is_memory_object(self.ir, argument) {
            fault("must be a whole variable or a parameter, under logical addressing".to_owned());
        }
    }

    fn check_undefined_pointers(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let is_undefined = |value: Value| {
            survey.facts_of(value).has_any(Facts::POINTER)
                && (ir.defined_by::<Undef>(value).is_some()
                    || ir.constant_of(value).is_some_and(|it| ir.cast_attr::<UndefAttr>(it).is_some()))
        };
        let mut candidates =
            survey.constants.iter().map(|&(value, _)| value).chain(survey.all::<Undef>().map(|op| op.result(ir)));
        if candidates.any(is_undefined) {
            for op in survey.with_trait(ACCESSES_MEMORY).filter(|&op| is_undefined(ir.operands(op)[0])) {
                self.fault(op, format!("{} goes through an undefined logical pointer", self.op_name(op)));
            }
        }
    }
}
