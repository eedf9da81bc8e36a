//! Chooses the capabilities that meet a module's needs.

use opsmith_ir::{Op, Trait, View};
use opsmith_lean::{Gather, sort_by_key};

use super::Solver;
use crate::enums::{Capability, StorageClass};
use crate::target::deducible::Deducible;
use crate::target::features::{Features, availability_of};
use crate::target::needs::Need;
use crate::target::survey::{Facts, Survey};
use crate::{Requirement, Version};

const ALWAYS_NAMED: Trait = Trait::named("AlwaysNamed");
const CAPTURES_OUTPUTS: Trait = Trait::named("CapturesOutputs");
const ONLY_STORES: Trait = Trait::named("OnlyStores");

/// Vulkan takes offsets in an output only for capturing it. Elsewhere they ask for nothing, so they are no need.
fn has_output_offsets(survey: &Survey<'_>) -> bool {
    let is_laid_out = |data| survey.facts(data).has_any(Facts::LAID_OUT);
    survey.globals.iter().any(|global| global.class == StorageClass::Output && global.data.is_some_and(is_laid_out))
}

impl Solver<'_> {
    /// Leaves in `needs` those that are to be met.
    pub(super) fn choose_capabilities(&mut self, survey: &Survey<'_>, needs: &mut Vec<Need>) {
        self.keep_declared(survey, needs);
        // Those with no choice go first, since they may settle the others.
        sort_by_key(needs, |need| need.requirement.capabilities().count());
        needs.retain(|need| self.meet(need));
    }

    fn is_named(&self, capability: Capability) -> bool {
        self.named.iter().any(|&(named, _)| named == capability)
    }

    fn name(&mut self, capability: Capability, op: Op) {
        if !self.is_named(capability) {
            self.named.push((capability, op));
            self.chosen.add(self.ir.registry(), capability);
        }
    }

    /// Keeps each declared capability that may have a use.
    fn keep_declared(&mut self, survey: &Survey<'_>, needs: &[Need]) {
        let deducible = self.ir.registry().derived(Deducible::new);
        for capability in self.declared_names.clone() {
            if !self.env.allows_capability(capability) {
                continue;
            }
            // Where a need lists several capabilities, what the module does with it often decides which it has to be.
            let only_stores = self.ir.registry().marks(capability, ONLY_STORES);
            let lists_it = |need: &&Need| {
                !(only_stores && need.ty.is_some()) && need.requirement.capabilities().any(|it| it == capability)
            };
            let captures = self.ir.registry().marks(capability, CAPTURES_OUTPUTS) && has_output_offsets(survey);
            match needs.iter().find(lists_it) {
                Some(need) => self.name(capability, need.op),
                None if deducible.capabilities.contains(&capability.value()) && !captures => {}
                None => self.name(capability, self.module.id()),
            }
        }
    }

    /// Gives `need` a capability, and says whether it is to be met at all.
    fn meet(&mut self, need: &Need) -> bool {
        let (registry, requirement) = (self.ir.registry(), need.requirement);
        let listed = || requirement.capabilities();
        let waiver = requirement.availability.waived_by.iter().find(|name| self.declared.has_extension(name));
        if !requirement.is_supported_by(self.env.client()) {
            self.refuse(need, None);
        } else if listed().next().is_none() || listed().any(|it| self.is_named(it)) {
        } else if let Some(implied) = listed().find(|&it| self.chosen.has(it)) {
            self.name(implied, need.op);
        } else if let (Some(&waiver), None) = (waiver, listed().find(|&it| self.declared.has(it))) {
            self.chosen.extensions.insert(waiver.to_owned());
        } else if self.is_for_another_kind(need) {
            return false;
        } else {
            match requirement.best_capability(registry, self.env, &self.chosen, &self.declared) {
                Some(capability) => self.name(capability, need.op),
                None => self.refuse(need, Some(requirement.capabilities_in_words(registry))),
            }
        }
        true
    }

    /// Whether `need` is one that no verifier insists on, and that would make a kernel of a shader or the reverse.
    fn is_for_another_kind(&self, need: &Need) -> bool {
        let (registry, requirement) = (self.ir.registry(), need.requirement);
        let is_optional = need.is_advice || requirement.availability.enforced_in.is_some();
        let has_kind = self.chosen.capabilities().any(|it| registry.marks(it, ALWAYS_NAMED));
        is_optional && has_kind && requirement.capabilities().all(|it| self.chosen.changes_kind(registry, it))
    }

    /// What the chosen capabilities need in turn.
    ///
    /// For one that is only implied, nothing is added that the module did without, and no extension that is all there
    /// is to it: a grammar also lists as implied the capabilities of which another needs just one.
    pub(super) fn needs_of_capabilities(&self) -> Vec<Need> {
        let (registry, declared) = (self.ir.registry(), &self.declared);
        let (mut all, mut needs) = (self.named.clone(), Vec::new());
        for implied in self.chosen.capabilities() {
            let own = availability_of(registry, implied);
            if own.has_arrived(declared.version, |name| declared.has_extension(name))
                || own.min_version.is_some() && !declared.has(implied)
            {
                all.push((implied, self.module.id()));
            }
        }
        for &(capability, op) in &all {
            for requirement in Requirement::of_enumerant(registry, capability) {
                needs.push(Need::new(requirement, op));
            }
        }
        needs
    }

    /// The capabilities to write. One of the core that another implies is left out, unless the module named it.
    pub(super) fn names(&self) -> Vec<Capability> {
        let registry = self.ir.registry();
        let is_implied = |capability: Capability| {
            let mut others = Features::new(Version(1, 0));
            for &(other, _) in &self.named {
                if other != capability {
                    others.add(registry, other);
                }
            }
            others.has(capability)
        };
        let is_written = |&capability: &Capability| {
            let is_extension = || availability_of(registry, capability).min_version.is_none();
            registry.marks(capability, ALWAYS_NAMED)
                || self.is_named(capability)
                    && (self.declared_names.contains(&capability) || is_extension() || !is_implied(capability))
        };
        self.chosen.capabilities().filter(is_written).gather()
    }
}
