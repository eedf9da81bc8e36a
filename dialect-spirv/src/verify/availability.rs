//! Whether a module declares all that it needs, and its target offers all that it declares.

use opsmith_ir::__private::Checked;
use opsmith_ir::{Diagnostic, ErrorKind, Trait};

use super::Checker;
use crate::target::Shortfalls;
use crate::target::features::declared_capabilities;
use crate::target::needs::{self, TARGET_RULES};

impl Checker<'_> {
    pub(super) fn check_availability(&self) {
        let (module, mut shortfalls) = (self.survey.module, Shortfalls::new(self.ir, self.env, &self.features));
        for fault in shortfalls.of_declarations(module, &declared_capabilities(self.ir, module)) {
            self.report(module, fault);
        }
        for need in &needs::of_module(self.survey, false) {
            match (shortfalls.of(need), need.ty) {
                (Some(fault), Some(ty)) => self.report_type(ty, need.op, fault),
                (Some(fault), None) => self.report(need.op, fault),
                (None, _) => {}
            }
        }
        self.check_spec_rules(TARGET_RULES, "");
        for op in self.survey.with_trait(Trait::named("Reserved")) {
            self.fault(op, format!("{} is reserved, and no module may use it", self.op_name(op)));
        }
    }

    /// Runs one group of the rules that specs give for the target level.
    pub(super) fn check_spec_rules(&self, group: usize, prefix: &str) {
        let (ir, mut breaches) = (self.ir, Vec::new());
        let fault = |subject: &str, breach: Diagnostic| {
            Diagnostic::new(ErrorKind::Target, format!("{subject} {prefix}{}", breach.message()))
                .with_code(breach.code())
        };
        for ops in self.survey.kinds() {
            let checks = ir.descriptor(ops[0]).deferred_checks(group);
            for &op in if checks.is_empty() { &[] } else { ops } {
                Checked::Op(op).report_breaches(ir, checks, &mut breaches);
                breaches
                    .drain(..)
                    .for_each(|breach| self.report(op, fault(&format!("{} op", self.op_name(op)), breach)));
            }
        }
        for &(ty, user) in &self.survey.types {
            let checks = ir.type_descriptor(ty).map_or(&[][..], |descriptor| descriptor.deferred_checks(group));
            Checked::Type(ty).report_breaches(ir, checks, &mut breaches);
            breaches
                .drain(..)
                .for_each(|breach| self.report_type(ty, user, fault(&format!("{}:", self.type_name(ty)), breach)));
        }
    }
}
