//! Whether a module declares all that it needs, and its target offers all that it declares.

use opsmith_ir::__private::Checked;
use opsmith_ir::{AttrData, Diagnostic, Trait};
use opsmith_tables::Situation;

use super::Checker;
use crate::Allowance;
use crate::enums::Capability;
use crate::ops::SamplerImageAddressingModeNV;
use crate::target::Shortfalls;
use crate::target::features::{Features, declared_capabilities};
use crate::target::needs::{self, Need, TARGET_RULES};
use crate::target::survey::Survey;

/// Adds the capabilities and extensions that a module declares only if a specialization constant says so.
pub(super) fn add_conditional(survey: &Survey<'_>, features: &mut Features) {
    let ir = survey.ir;
    for op in survey.with_trait(Trait::named("DeclaresCapability")) {
        for field in ir.properties(op).flatten() {
            if let AttrData::Enum { value, .. } = ir.attr_data(field) {
                features.add(ir.registry(), Capability::from_value(value));
            }
        }
    }
    for op in survey.with_trait(Trait::named("DeclaresExtension")) {
        for field in ir.properties(op).flatten() {
            if let Some(name) = ir.as_str(field) {
                features.extensions.insert(name.to_owned());
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn check_availability(&self) {
        let (module, mut shortfalls) = (self.survey.module, Shortfalls::new(self.ir, self.env, &self.features));
        for fault in shortfalls.of_declarations(module, &declared_capabilities(self.ir, module)) {
            self.report(module, fault);
        }
        for need in &needs::of_module(self.survey, false) {
            if self.is_waived(need) {
                continue;
            }
            match (shortfalls.of(need), need.ty) {
                (Some(fault), Some(ty)) => self.report_type(ty, need.op, fault),
                (Some(fault), None) => self.report(need.op, fault),
                (None, _) => {}
            }
        }
        self.check_spec_rules(TARGET_RULES, "");
        if self.features.has(Capability::BindlessTextureNV)
            && self.survey.all::<SamplerImageAddressingModeNV>().next().is_none()
        {
            self.fault(
                module,
                "with the capability BindlessTextureNV, a module must say how wide its image handles are",
            );
        }
        for op in self.survey.with_trait(Trait::named("Reserved")) {
            self.fault(op, format!("{} is reserved, and no module may use it", self.op_name(op)));
        }
    }

    fn is_waived(&self, need: &Need) -> bool {
        use Situation::{ChoiceOfVariables, PassedVariable, VariablePointer};
        match need.requirement.availability.situation {
            Some(VariablePointer | PassedVariable | ChoiceOfVariables) => {
                self.env.grants(Allowance::RelaxedLogicalPointers)
            }
            _ => need.requirement.is_use() && need.ty.is_some_and(|ty| self.decides_length_of(ty)),
        }
    }

    /// Runs one group of the rules that specs give for the target level.
    pub(super) fn check_spec_rules(&self, group: usize, prefix: &str) {
        let (ir, mut breaches) = (self.ir, Vec::new());
        let fault = |subject: &str, breach: Diagnostic| {
            self.breach(breach.code(), format!("{subject} {prefix}{}", breach.message()))
        };
        for ops in self.survey.kinds() {
            let checks = ir.descriptor(ops[0]).deferred_checks(group);
            for &op in if checks.is_empty() { &[] } else { ops } {
                Checked::Op(op).report_breaches(ir, checks, &mut breaches);
                for breach in breaches.drain(..) {
                    self.report(op, fault(&format!("{} op", self.op_name(op)), breach));
                }
            }
        }
        for &(ty, user) in &self.survey.types {
            let checks = ir.type_descriptor(ty).map_or(&[][..], |descriptor| descriptor.deferred_checks(group));
            Checked::Type(ty).report_breaches(ir, checks, &mut breaches);
            for breach in breaches.drain(..) {
                self.report_type(ty, user, fault(&format!("{}:", self.type_name(ty)), breach));
            }
        }
    }
}
