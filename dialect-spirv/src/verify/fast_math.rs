//! Fast-math flags and rounding modes: those of single ops, and the defaults of entry points.

use opsmith_ir::{Enumeration, Op, Parameter, Trait, TypeData};

use super::Checker;
use super::entry_points::SETS_FAST_MATH;
use crate::enums::{Capability, DecorationKind as Kind, FPFastMathMode as Flags};
use crate::ops::{FConvert, Store};
use crate::target::survey::is_extended;

const INCOMPLETE: &str = "the fast-math flag AllowTransform needs AllowContract and AllowReassoc";

fn is_incomplete(flags: Flags) -> bool {
    flags.contains(Flags::AllowTransform) && !flags.contains(Flags::AllowContract | Flags::AllowReassoc)
}

impl Checker<'_> {
    pub(super) fn check_fast_math(&self) {
        let survey = self.survey;
        for function in 0..survey.functions.len() {
            let Some(modes) = self.entries.modes.get(&function) else { continue };
            for &(op, mode) in modes {
                if self.is(mode, SETS_FAST_MATH) {
                    self.check_default_flags(op);
                }
            }
        }
        for &op in &survey.decorated_ops {
            let marks = survey.marks(op);
            let flags = marks.number(Kind::FPFastMathMode).map(Flags::from_value);
            if flags.is_some_and(is_incomplete) {
                self.fault(op, INCOMPLETE);
            } else if marks.has(Kind::NoContraction) || flags.is_some_and(|flags| flags.contains(Flags::Fast)) {
                let reason = "is NoContraction or Fast, which the mode FPFastMathDefault replaces";
                self.forbid(op, |stage| stage.sets_fast_math, reason);
            }
            if marks.has(Kind::FPRoundingMode)
                && let Some(what) = self.rounding_fault(op)
            {
                self.fault(op, format!("{} {what}", self.op_name(op)));
            }
        }
    }

    fn check_default_flags(&self, op: Op) {
        let (ir, parameters) = (self.ir, self.mode_parameters(op));
        let is_float =
            |it: &Parameter| matches!(*it, Parameter::Type(ty) if matches!(ir.type_data(ty), TypeData::Float(_)));
        let is_known = |bit| ir.registry().enumerant(Flags::DESCRIPTOR, bit).is_some();
        let is_word = |it: &&Parameter| matches!(**it, Parameter::Value(value) if self.is_word(value));
        let message =
            match parameters.get(1).filter(is_word).and_then(|flags| self.number(flags)).map(Flags::from_value) {
                _ if !parameters.first().is_some_and(is_float) => {
                    "default fast-math flags must be for a scalar float type"
                }
                None => "default fast-math flags must be a 32-bit integer constant that cannot be specialized",
                Some(flags) if !Flags::DESCRIPTOR.parts(flags.value()).all(is_known) => {
                    "the default has a bit that is no fast-math flag"
                }
                Some(flags) if flags.contains(Flags::Fast) => "default fast-math flags cannot include Fast",
                Some(flags) if is_incomplete(flags) => INCOMPLETE,
                Some(_) => return,
            };
        self.fault(op, message);
    }

    /// Why `op` cannot have an FPRoundingMode.
    fn rounding_fault(&self, op: Op) -> Option<&'static str> {
        let (ir, is_shader) = (self.ir, self.features.has(Capability::Shader));
        if is_shader && !is_extended(ir, op) {
            let Some(result) = ir.result(op).filter(|_| ir.is::<FConvert>(op)) else {
                return Some("cannot be decorated with FPRoundingMode, which in a shader is for 'spirv.FConvert'");
            };
            let stores_half = |store: Store| {
                let class = self.survey.class_of(store.ptr(ir));
                ir.bit_width(ir.value_type(result)) == Some(16)
                    && class.is_some_and(|class| self.is(class, Trait::named("HoldsRoundedHalves")))
            };
            let is_fit =
                |user: Op| ir.is::<FConvert>(user) || is_extended(ir, user) || ir.cast(user).is_some_and(stores_half);
            let rule =
                "has an FPRoundingMode, so in a shader it can only be stored as 16 bits to a buffer or an interface";
            (!ir.uses(result).all(|used| is_fit(used.op))).then_some(rule)
        } else if ir.has_trait(op, Trait::named("RoundsQuotients")) {
            let rule = "needs the capability RoundedDivideSqrtINTEL to be decorated with FPRoundingMode";
            (!self.has_capability_that(Trait::named("AllowsRoundedQuotients"))).then_some(rule)
        } else {
            let rule = "cannot be decorated with FPRoundingMode, which is for conversions to and from floats";
            (!is_shader && !ir.has_trait(op, Trait::named("Rounds"))).then_some(rule)
        }
    }
}
