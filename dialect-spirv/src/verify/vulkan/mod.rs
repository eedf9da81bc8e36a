//! What Vulkan asks of a module beyond SPIR-V's own rules.

mod accesses;
mod block_layout;
mod built_ins;
mod decorations;
mod descriptors;
mod locations;
mod scopes;
mod storage;

use opsmith_ir::__private::Circumstance;
use opsmith_ir::{Diagnostic, Enumeration, Op, Trait, Type};
use opsmith_lean::{LeanSet, stepwise};

use super::Checker;
use super::entry_points::Entry;
use crate::enums::ExecutionModel;
use crate::target::features::{availability_of, declared_capabilities};
use crate::target::needs::VULKAN_RULES;
use crate::target::survey::Global;

impl Checker<'_> {
    pub(super) fn check_for_vulkan(&self) {
        self.check_spec_rules(VULKAN_RULES, "in Vulkan, ");
        self.check_extended_capabilities();
        self.check_stages();
        self.check_vulkan_meshes();
        self.check_descriptors();
        self.check_storage();
        self.check_vulkan_accesses();
        self.check_block_layouts();
        self.check_vulkan_decorations();
        self.check_locations();
        self.check_built_ins();
        self.check_vulkan_scopes();
    }

    #[cold]
    pub(super) fn vulkan_fault(&self, op: impl Into<Op>, vuid: impl Into<Option<&'static str>>, what: impl AsRef<str>) {
        self.report(op, self.breach(vuid, format!("in Vulkan, {}", what.as_ref())));
    }

    /// `what` follows the name of `variable`.
    #[cold]
    fn variable_fault(&self, variable: Op, vuid: impl Into<Option<&'static str>>, what: impl AsRef<str>) {
        self.vulkan_fault(variable, vuid, format!("{} {}", self.variable(variable), what.as_ref()));
    }

    #[cold]
    fn vulkan_type_fault(&self, ty: Type, user: Op, vuid: impl Into<Option<&'static str>>, what: String) {
        self.report_type(ty, user, self.breach(vuid, format!("in Vulkan, {what}")));
    }

    /// The first of its `vulkan_rules` that `enumerant` breaks in `context`, which has the fields of its enum's.
    fn broken_rule<E: Enumeration>(&self, enumerant: E, context: &[Circumstance]) -> Option<Diagnostic> {
        let known = self.ir.registry().enumerant(E::DESCRIPTOR, enumerant.value())?;
        known.breaches(self.ir, VULKAN_RULES, context).into_iter().next()
    }

    /// The globals, and the local variables that have decorations.
    fn variables(&self) -> impl Iterator<Item = Global> {
        let is_decorated = |local: &Global| !self.survey.marks(local.op).0.is_empty();
        stepwise(self.survey.globals.iter().copied().chain(self.survey.locals().filter(is_decorated)))
    }

    fn check_extended_capabilities(&self) {
        let declared = declared_capabilities(self.ir, self.survey.module).into_iter();
        for capability in declared {
            if !self.is(capability, Trait::named("ComesByExtension")) {
                continue;
            }
            let extensions = availability_of(self.ir.registry(), capability).extensions;
            if !extensions.iter().any(|name| self.features.has_extension(name)) {
                let what = format!("the capability {capability:?} needs the extension {}", extensions.join(" or "));
                self.vulkan_fault(self.survey.module, None, what);
            }
        }
    }

    fn check_stages(&self) {
        let (survey, mut models) = (self.survey, LeanSet::new());
        for entry in &self.entries.list {
            self.check_vulkan_modes(entry);
            if !models.insert(entry.stage.model) {
                continue;
            }
            for capability in declared_capabilities(self.ir, survey.module) {
                if let Some(rule) =
                    self.broken_rule(capability, &[Circumstance::Number(Some(entry.stage.model.value()))])
                {
                    let what =
                        format!("{} is in a module with {capability:?}: {}", self.entry_name(entry.op), rule.message());
                    self.vulkan_fault(entry.op, rule.code(), what);
                }
            }
        }
        for call in survey.callees_first(self.entries.list.iter().map(|entry| entry.function)).1 {
            self.vulkan_fault(
                call,
                standalone!("None-04634"),
                "a function cannot call itself, directly or through others",
            );
        }
        for op in survey.with_trait(Trait::named("Repacks")) {
            let reason = "may repack invocations, which maximal reconvergence does not allow";
            self.forbid_as(standalone!("MaximallyReconvergesKHR-09565"), op, |stage| stage.reconverges, reason);
        }
        for op in survey.with_trait(Trait::named("ForComputeOnly")) {
            let vuid = standalone!("SplitBarrierEXT-13552");
            self.forbid_as(vuid, op, |stage| stage.model != ExecutionModel::GLCompute, "is only for GLCompute");
        }
    }

    fn check_vulkan_modes(&self, entry: &Entry) {
        let (size, model) = (self.workgroup_size(entry), entry.stage.model);
        if size.is_none() && self.is(model, Trait::named("NeedsWorkgroupSize")) {
            let size = "the mode LocalSize or LocalSizeId, or a WorkgroupSize constant";
            self.vulkan_fault(
                entry.op,
                standalone!("None-10685"),
                format!("{} needs {size}", self.entry_name(entry.op)),
            );
        }
        let ([x, y, z], minor) = (size.unwrap_or_default(), self.env.client_version.1.into());
        for &mode in self.entries.modes_of(entry.function) {
            let [first, second] = self.mode_numbers(entry, mode);
            let context = [Some(model.value()), first, second, x, y, z, Some(minor)].map(Circumstance::Number);
            if let Some(rule) = self.broken_rule(mode, &context) {
                let what = format!("{} has the mode {mode:?}: {}", self.entry_name(entry.op), rule.message());
                self.vulkan_fault(entry.op, rule.code(), what);
            }
        }
    }
}
