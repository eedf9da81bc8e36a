//! Chooses the version and the extensions that bring what a module needs.

use opsmith_ir::{Diagnostic, ErrorKind};
use opsmith_lean::{Gather, sort_by_key};

use super::Solver;
use crate::target::deducible::Deducible;
use crate::target::features::{extension, is_shared_extension};
use crate::target::needs::Need;
use crate::{Requirement, Version};

impl Solver<'_> {
    pub(super) fn choose_version_and_extensions(&mut self, needs: &[Need]) {
        let deducible = self.ir.registry().derived(Deducible::new);
        let (mut kept, mut unmet, mut ceiling) = (Vec::new(), Vec::new(), self.env.version());
        for name in self.declared.extensions.iter() {
            if !deducible.extensions.contains(name.as_str()) && self.env.allows_extension(name) {
                kept.push(name.clone());
            }
        }
        for name in self.chosen.extensions.iter() {
            kept.push(name.clone());
        }
        for need in needs {
            ceiling = ceiling.min(need.requirement.last_version().unwrap_or(ceiling));
            unmet.push(need.requirement);
        }
        sort_by_key(&mut unmet, |requirement| requirement.extensions().len());
        // An extension can raise the version, which can make other extensions needless: so once more if one does.
        loop {
            let before = self.chosen.version;
            self.chosen.extensions.clear();
            for name in &kept {
                self.add_extension(name, ceiling);
            }
            for &requirement in &unmet {
                self.admit(requirement, ceiling);
            }
            if self.chosen.version == before {
                break;
            }
        }
        for need in needs {
            self.report_unmet(need);
        }
    }

    fn report_unmet(&mut self, need: &Need) {
        let (requirement, version) = (need.requirement, self.chosen.version);
        if !requirement.has_arrived(&self.chosen) {
            self.refuse(need, Some(requirement.arrival_in_words()));
        } else if let Some(last) = requirement.last_version().filter(|&last| last < version) {
            let message = format!("{requirement} was removed after SPIR-V {last}, but the module needs {version}");
            self.faults.push(Diagnostic::new(ErrorKind::Availability, message).at(self.ir, need.op));
        }
    }

    /// Adds an extension that brings `requirement`, or failing that raises the version.
    fn admit(&mut self, requirement: Requirement, ceiling: Version) {
        let mut allowed = requirement.extensions().to_vec();
        allowed.retain(|name| {
            self.env.allows_extension(name) && self.first_version_for(name, ceiling) <= self.env.version()
        });
        if requirement.min_version().is_none() && requirement.is_capability() {
            // Extensions that share a capability may each give it a meaning of their own.
            let declared: Vec<&str> = allowed.iter().copied().filter(|it| self.declared.has_extension(it)).gather();
            for name in declared {
                self.add_extension(name, ceiling);
            }
        }
        if requirement.has_arrived(&self.chosen) {
            return;
        }
        sort_by_key(&mut allowed, |name| {
            (!self.declared.has_extension(name), !name.starts_with("SPV_KHR_"), !is_shared_extension(name))
        });
        let core = requirement.min_version().filter(|&first| first <= self.env.version());
        // A client has the core features of its version for sure, and an extension only on some devices. And a lower
        // version is not worth tying the module to one vendor.
        let is_for_any_device = self.env.client().is_some() && !self.env.is_one_device();
        let prefers_core = |name| {
            core.is_some_and(|core| is_for_any_device || core <= self.declared.version && !is_shared_extension(name))
        };
        match allowed.first() {
            Some(name) if self.declared.has_extension(name) || !prefers_core(name) => self.add_extension(name, ceiling),
            _ => self.chosen.version = core.unwrap_or(self.chosen.version),
        }
    }

    /// Adds an extension, with its least version and the extensions that it builds on.
    fn add_extension(&mut self, name: &str, ceiling: Version) {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            if !self.chosen.extensions.insert(name.to_owned()) {
                continue;
            }
            self.chosen.version = self.chosen.version.max(self.first_version_for(name, ceiling));
            let bases = extension(self.ir.registry(), name).map_or(&[][..], |known| known.implies);
            for &base in bases {
                let is_wanted = self.declared.has_extension(base) || !self.declared.has_extension(name);
                if is_wanted && self.env.allows_extension(base) {
                    pending.push(base);
                }
            }
        }
    }

    /// The least version that the module can have with the extension `name`.
    fn first_version_for(&self, name: &str, ceiling: Version) -> Version {
        // What consumers do not insist on is no reason to outgrow the target, or a version that worked with it.
        let is_declared = self.declared.has_extension(name);
        let ceiling = if is_declared { ceiling.min(self.declared.version) } else { ceiling };
        match extension(self.ir.registry(), name).and_then(|known| Some((known.min_version?, known.enforced_in))) {
            Some((first, enforced_in)) if self.env.enforces(enforced_in) => first,
            Some((first, _)) => first.min(ceiling),
            None if is_declared => ceiling,
            None => Version(1, 0),
        }
    }
}
