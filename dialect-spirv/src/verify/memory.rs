//! Variables and pointers: what each storage class may hold, and what may be done with a logical pointer.

use opsmith_ir::{Op, Trait, Type, Value};

use super::{ACCESSES_MEMORY, Checker, DERIVES_POINTER, LAID_OUT};
use crate::Allowance;
use crate::attrs::UndefAttr;
use crate::enums::{Capability, DecorationKind, StorageClass as Class};
use crate::layout::array_element;
use crate::ops::{FunctionCall, Undef};
use crate::target::pointers::{self, Variation};
use crate::target::survey::{Facts, Global, named_type};

const SEEN_OUTSIDE: Trait = Trait::named("SeenOutside");
const SUPPLIED: Trait = Trait::named("Supplied");
const PASSABLE: Trait = Trait::named("Passable");
const PASSED_WHOLE: Trait = Trait::named("PassedWhole");
const STEPS_BY_ELEMENTS: Trait = Trait::named("StepsByElements");

/// How many access chains and copies are followed back from a pointer to its variable.
pub(super) const MAX_STEPS: usize = 256;

impl Checker<'_> {
    pub(super) fn check_memory(&self) {
        let survey = self.survey;
        for global in &survey.globals {
            self.check_global(global);
        }
        let steps = survey.with_trait(STEPS_BY_ELEMENTS);
        for op in steps.filter(|_| self.features.has(Capability::Shader)) {
            self.check_step(op);
        }
        if self.has_strict_pointers() {
            self.check_logical_pointers();
        }
    }

    /// Whether the rules for logical pointers apply.
    pub(super) fn has_strict_pointers(&self) -> bool {
        self.survey.is_logical() && !self.env.grants(Allowance::RelaxedLogicalPointers)
    }

    fn check_global(&self, global: &Global) {
        let (survey, class) = (self.survey, global.class);
        let fault = |what: String| self.fault(global.op, format!("{} {what}", self.variable(global.op)));
        let facts = survey.facts(global.data.unwrap_or(self.ir.value_type(global.value)));
        let is_built_in = survey.marks(global.op).has(DecorationKind::BuiltIn) || facts.has_any(Facts::BUILT_IN);
        if class == Class::PhysicalStorageBuffer {
            fault("cannot be in PhysicalStorageBuffer, which is reached only by address".to_owned());
        } else if facts.has_any(Facts::BOOL) && self.is(class, SEEN_OUTSIDE) && !is_built_in {
            let what = format!("holds a boolean, which has no size, so it cannot be in the storage class {class:?}");
            let message = format!("{} {what}", self.variable(global.op));
            self.report(global.op, self.breach(self.vuid(class, "SeenOutside"), message));
        } else if global.data.is_none() && self.is(class, Trait::named("NeedsDataType")) {
            fault(format!("must say its data type, as it is in {class:?}"));
        } else if let Some(held) =
            self.private_part(facts).filter(|_| !self.is(class, Trait::named("OwnedByInvocation")))
        {
            fault(format!("holds {held}, so it must be in the storage class Function or Private"));
        } else if global.data.is_some()
            && facts.has_any(Facts::POINTER)
            && self.has_strict_pointers()
            && class != Class::Private
        {
            fault("holds a logical pointer, so it must be in the storage class Function or Private".to_owned());
        }
        if self.is(class, SUPPLIED) && !self.ir.operands(global.op).is_empty() {
            let message =
                format!("{} cannot have an initializer in the storage class {class:?}", self.variable(global.op));
            self.report(global.op, self.breach(standalone!("OpVariable-04651"), message));
        }
    }

    /// What a type with `facts` holds that only an invocation's own memory can.
    fn private_part(&self, facts: Facts) -> Option<&'static str> {
        if facts.has_any(Facts::SHARED) {
            Some("a cooperative matrix")
        } else if facts.has_any(Facts::VECTOR_BY_ID) && !self.has_capability_that(Trait::named("AllowsAnyVectors")) {
            Some("a cooperative vector")
        } else {
            facts.has_any(Facts::TINY_FLOAT).then_some("a float of less than 8 bits")
        }
    }

    /// The pointer that `pointer` leads back to through access chains and copies.
    pub(super) fn root_of(&self, pointer: Value) -> Value {
        let base = |&pointer: &Value| self.base_of(self.ir.defining_op(pointer)?);
        self.ir.resolve(std::iter::successors(Some(pointer), base).take(MAX_STEPS).last().unwrap_or(pointer))
    }

    /// The global that `pointer` points into, where access chains and copies lead straight to one.
    pub(super) fn variable_behind(&self, pointer: Value) -> Option<Global> {
        self.survey.global(self.root_of(pointer))
    }

    /// The type that `op` takes its base pointer to point to.
    pub(super) fn base_type_of(&self, op: Op) -> Option<Type> {
        named_type(self.ir, op).or_else(|| self.survey.pointee(self.ir.value_type(self.base_of(op)?)))
    }

    /// Whether `ty` is an array of blocks, and so of descriptors.
    pub(super) fn is_block_array(&self, ty: Type) -> bool {
        array_element(self.ir, ty).is_some_and(|element| self.survey.block_kind(element).is_some())
    }

    /// The pointer that `op` derives its result from, if it does.
    pub(super) fn base_of(&self, op: Op) -> Option<Value> {
        let operands = if self.ir.has_trait(op, DERIVES_POINTER) { self.ir.operands(op) } else { &[] };
        operands.iter().copied().find(|&operand| self.survey.class_of(operand).is_some())
    }

    /// A pointer into laid-out memory can step only by a stride that its type gives.
    fn check_step(&self, op: Op) {
        let Some(base) = self.base_of(op) else { return };
        let is_laid_out = match self.survey.class_of(base) {
            Some(Class::Workgroup) => self.features.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
            class => class.is_some_and(|class| self.is(class, LAID_OUT)),
        };
        let is_block = self.base_type_of(op).is_some_and(|ty| self.survey.block_kind(ty).is_some());
        let step = self.ir.operands(op).get(1).and_then(|&element| self.ir.constant_bits(element));
        // An untyped chain steps by the type that it names.
        let has_stride =
            named_type(self.ir, op).is_some() || self.survey.type_marks(self.ir.value_type(base)).stride().is_some();
        if is_block && step.is_some_and(|step| step != 0) {
            self.fault(op, format!("{} cannot step from one block to another", self.op_name(op)));
        } else if is_laid_out && !has_stride {
            self.fault(op, format!("{} steps a pointer whose type has no ArrayStride", self.op_name(op)));
        }
    }

    fn check_logical_pointers(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let variations = pointers::variations(survey);
        if variations.iter().any(|variation| variation.facts.has_any(Facts::VARIABLE_POINTER)) {
            self.check_variable_pointers();
        }
        for &Variation { op, facts, verb } in &variations {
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
            for (position, argument) in call.arguments(ir).iter().enumerate() {
                if is_logical(argument) {
                    self.check_pointer_argument(call, position, *argument);
                }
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

    pub(super) fn is_undefined(&self, value: Value) -> bool {
        let held = self.ir.constant_of(value);
        self.ir.defined_by::<Undef>(value).is_some()
            || held.is_some_and(|it| self.ir.cast_attr::<UndefAttr>(it).is_some())
    }

    fn check_undefined_pointers(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let is_undefined = |value: Value| survey.facts_of(value).has_any(Facts::POINTER) && self.is_undefined(value);
        if survey.constants.iter().any(|&(value, _)| is_undefined(value))
            || survey.all::<Undef>().any(|op| is_undefined(op.result(ir)))
        {
            for op in survey.with_trait(ACCESSES_MEMORY) {
                if is_undefined(ir.operands(op)[0]) {
                    self.fault(op, format!("{} goes through an undefined logical pointer", self.op_name(op)));
                }
            }
        }
    }
}
