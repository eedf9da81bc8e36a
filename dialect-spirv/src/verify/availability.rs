//! Whether a module declares all that it needs, and its target offers all that it declares.

use opsmith_ir::__private::Checked;
use opsmith_ir::{Diagnostic, ErrorKind, Trait};

use super::Checker;
use crate::enums::{Capability, MemoryModel};
use crate::target::Subject;
use crate::target::features::{
    Features, availability_of, capability_name, declared_capabilities, first_version_for_extension,
};
use crate::target::needs::{self, Need, TARGET_RULES};
use crate::{Requirement, Version};

impl Checker<'_> {
    pub(super) fn check_availability(&self) {
        self.check_declarations();
        // One missing capability is one fault, however many things lack it.
        let mut advised = self.features.clone();
        for need in needs::of_module(self.survey, false).iter().filter(|need| !need.is_advice) {
            if let Some(fault) = self.shortfall(need, &mut advised) {
                match need.ty {
                    Some(ty) => self.report_type(ty, need.op, fault),
                    None => self.report(need.op, fault),
                }
            }
        }
        self.check_spec_rules(TARGET_RULES, "");
        for op in self.survey.with_trait(Trait::named("Reserved")) {
            self.fault(op, format!("{} is reserved, and no module may use it", self.op_name(op)));
        }
    }

    fn check_declarations(&self) {
        let (ir, module, env, version) = (self.ir, self.survey.module, self.env, self.version());
        let refuse = |message: String| self.report(module, Diagnostic::new(ErrorKind::Availability, message));
        if version > env.version() {
            refuse(format!("the module is SPIR-V {version}, but {env} takes {} at most", env.version()));
        }
        for capability in self.features.capabilities() {
            let own = availability_of(ir.registry(), capability);
            let is_named = || declared_capabilities(ir, module).contains(&capability);
            if !env.allows_capability(capability) && own.has_arrived(env.version(), |_| true) && is_named() {
                refuse(format!(
                    "{env} does not support the capability {}",
                    capability_name(self.ir.registry(), capability)
                ));
            } else if !own.has_arrived(version, |name| self.features.has_extension(name)) && is_named() {
                for requirement in Requirement::of_enumerant(ir.registry(), capability) {
                    self.report(module, self.too_early(requirement));
                }
            }
        }
        for extension in self.features.sorted_extensions() {
            let first = first_version_for_extension(extension);
            if !env.allows_extension(extension) {
                refuse(format!("{env} does not support the extension {extension:?}"));
            } else if version < first {
                refuse(format!("the extension {extension} needs SPIR-V {first}, but the module is {version}"));
            }
        }
        let has_vulkan_model = module.memory_model(ir) == MemoryModel::Vulkan;
        if self.features.has(Capability::VulkanMemoryModel) && !has_vulkan_model {
            self.fault(module, "the capability VulkanMemoryModel is only for a module with the Vulkan memory model");
        }
        if self.features.has(Capability::Shader)
            && self.features.has(Capability::CooperativeMatrixKHR)
            && !has_vulkan_model
        {
            self.fault(module, "a shader with cooperative matrices must have the Vulkan memory model");
        }
    }

    /// What is wrong, unless `need` is met by `advised`: the declarations, and what earlier faults said to add.
    fn shortfall(&self, need: &Need, advised: &mut Features) -> Option<Diagnostic> {
        let (requirement, client) = (need.requirement, self.env.client());
        let fault = |message: String| Diagnostic::new(ErrorKind::Availability, message);
        if !requirement.is_supported_by(client) {
            return Some(fault(format!("{} does not support {requirement}", self.env)));
        }
        let enforced_in = requirement.availability.enforced_in;
        if enforced_in.is_some_and(|clients| client.is_none_or(|client| !clients.contains(&client))) {
            return None;
        }
        if !requirement.has_capability(advised) && need.stand_in.is_none_or(|other| !other.has_capability(advised)) {
            let best = requirement.best_capability(self.ir.registry(), self.env, advised, advised);
            let fault = fault(format!("{requirement} needs {}", requirement.capabilities_in_words(self.ir.registry())));
            return Some(match best {
                Some(best) => fault.with_note(self.advice(best, advised)),
                None => fault.with_note(format!("{} does not support that", self.env)),
            });
        }
        if let Some(last) = requirement.last_version().filter(|&last| last < self.version()) {
            return Some(fault(format!(
                "{requirement} was removed after SPIR-V {last}, but the module is {}",
                self.version()
            )));
        }
        // An instruction comes with its capability, unless an extension brought it to one that was there already.
        let has_two_ways = requirement.min_version().is_some() && !requirement.extensions().is_empty();
        let is_instruction = matches!(requirement.subject, Subject::Instruction(_));
        let is_covered = is_instruction && requirement.capabilities().next().is_some() && !has_two_ways;
        if is_covered || requirement.has_arrived(advised) {
            return None;
        }
        advised.extensions.extend(requirement.extensions().iter().map(|&name| name.to_owned()));
        Some(self.too_early(requirement))
    }

    fn too_early(&self, requirement: Requirement) -> Diagnostic {
        let message =
            format!("{requirement} needs {}, but the module is {}", requirement.arrival_in_words(), self.version());
        let fault = Diagnostic::new(ErrorKind::Availability, message);
        match requirement.extensions().first() {
            Some(extension) => fault.with_note(format!("declare the extension {extension}")),
            None => fault,
        }
    }

    /// Says what to declare for `capability`, and adds that to `advised`.
    fn advice(&self, capability: Capability, advised: &mut Features) -> String {
        let own = availability_of(self.ir.registry(), capability);
        let mut advice = format!("declare the capability {}", capability_name(self.ir.registry(), capability));
        if !own.has_arrived(advised.version, |name| advised.has_extension(name)) {
            advice += &match own.extensions.first() {
                Some(extension) => format!(" and the extension {extension}"),
                None => format!(" and SPIR-V {}", own.min_version.unwrap_or(Version(1, 0))),
            };
            advised.extensions.extend(own.extensions.iter().map(|&name| name.to_owned()));
            advised.version =
                advised.version.max(own.min_version.filter(|_| own.extensions.is_empty()).unwrap_or(Version(1, 0)));
        }
        advised.add(self.ir.registry(), capability);
        advice + ", or let `--spirv-update-vce` do so"
    }

    /// Runs one group of the rules that specs give for the target level.
    pub(super) fn check_spec_rules(&self, group: usize, prefix: &str) {
        let (ir, mut breaches) = (self.ir, Vec::new());
        let fault = |subject: &str, breach: Diagnostic| {
            Diagnostic::new(ErrorKind::Target, format!("{subject} {prefix}{}", breach.message()))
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
