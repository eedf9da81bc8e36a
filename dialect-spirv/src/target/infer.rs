//! Works out the least version, capabilities and extensions that a module can declare, and its interfaces.

use opsmith_ir::__private::sort_by_key;
use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Op, View};

use super::deducible::Deducible;
use super::features::{Features, declared_capabilities, first_version_for_extension};
use super::interfaces::{self, FULL_INTERFACES};
use super::needs::{self, Need};
use super::survey::{Survey, Tables};
use super::{Requirement, TargetEnv};
use crate::attrs::VceAttr;
use crate::enums::{self, Capability};
use crate::ops::ModuleOp;
use crate::{Module, Version};

/// How to infer a module's requirements.
pub(crate) struct Inference<'a> {
    /// What it must stay within.
    pub(crate) env: &'a TargetEnv,
    /// Whether its version may fall below the one that it declares.
    pub(crate) lowers_version: bool,
    /// Whether to complete the interfaces of entry points even if the version does not force it.
    pub(crate) completes_interfaces: bool,
}

struct Solver<'a> {
    ir: &'a Ir,
    env: &'a TargetEnv,
    /// What the module declared before, which breaks ties.
    declared: Features,
    chosen: Features,
    /// The capabilities to declare, each with the op that called for it.
    named: Vec<(Capability, Op)>,
    faults: Vec<Diagnostic>,
}

impl Module {
    /// Declares the least capabilities and extensions that it needs, raises its version if it must, and adds to each
    /// entry point's interface the globals that it uses.
    ///
    /// It stays within the [target around it](TargetEnv::around), if it has one. After an error it is unchanged.
    pub fn infer_requirements(&mut self) -> Result<(), Error> {
        let env = &TargetEnv::around(self, self.op()).unwrap_or_default();
        self.infer(Inference { env, lowers_version: false, completes_interfaces: true })
    }

    /// Like [`Module::infer_requirements`], but within `env`, and with the least version even if that is lower.
    pub fn infer_requirements_for(&mut self, env: TargetEnv) -> Result<(), Error> {
        self.infer(Inference { env: &env, lowers_version: true, completes_interfaces: true })
    }

    fn infer(&mut self, inference: Inference<'_>) -> Result<(), Error> {
        self.verify_ops()?;
        let module = self.op();
        inference.run(self, module, &mut Tables::default())
    }
}

impl Inference<'_> {
    /// Replaces what `module` declares. After an error it is unchanged.
    pub(crate) fn run(&self, ir: &mut Ir, module: ModuleOp, tables: &mut Tables) -> Result<(), Error> {
        let survey = Survey::with_tables(ir, module, tables);
        let triple = module.vce_triple(ir).and_then(|triple| Features::of_triple(ir, triple));
        let declared = triple.unwrap_or_else(|| Features::new(Version(1, 0)));
        let chosen = Features::new(if self.lowers_version { Version(1, 0) } else { declared.version });
        let mut solver = Solver { ir, env: self.env, declared, chosen, named: Vec::new(), faults: Vec::new() };
        let mut needs = needs::of_module(&survey, true);
        solver.keep_undeducible(module);
        solver.choose_capabilities(&needs);
        needs.extend(solver.needs_of_capabilities(module.id()));
        solver.choose_version_and_extensions(&needs, module.id());
        let Solver { declared, chosen, named, faults, .. } = solver;
        Error::check(faults)?;

        let crosses = (declared.version < FULL_INTERFACES) != (chosen.version < FULL_INTERFACES);
        let interfaces = if self.completes_interfaces || crosses {
            interfaces::completed(&survey, chosen.version)
        } else {
            Vec::new()
        };
        survey.give_back(tables);
        for (entry, interface) in interfaces {
            interfaces::set(ir, entry, &interface);
        }
        let mut capabilities: Vec<Capability> = named.into_iter().map(|(capability, _)| capability).collect();
        sort_by_key(&mut capabilities, |capability| capability.value());
        let extensions = chosen.sorted_extensions();
        let triple = VceAttr::get(ir, enums::Version::from_value(chosen.version.word()), &capabilities, &extensions);
        module.set_field(ir, "vce_triple", Some(triple));
        Ok(())
    }
}

impl Solver<'_> {
    fn name(&mut self, capability: Capability, op: Op) {
        if self.named.iter().all(|&(named, _)| named != capability) {
            self.named.push((capability, op));
            self.chosen.add(self.ir.registry(), capability);
        }
    }

    /// Keeps what was declared for a reason that cannot be seen in the module, such as non-uniform indexing.
    fn keep_undeducible(&mut self, module: ModuleOp) {
        let ir = self.ir;
        let known = ir.registry().derived(Deducible::new);
        for capability in declared_capabilities(ir, module) {
            if !known.capabilities.contains(&capability.value()) && self.env.allows_capability(capability) {
                self.name(capability, module.id());
            }
        }
        let is_kept = |name: &&String| !known.extensions.contains(name.as_str()) && self.env.allows_extension(name);
        self.chosen.extensions.extend(self.declared.extensions.iter().filter(is_kept).cloned());
    }

    fn choose_capabilities(&mut self, needs: &[Need]) {
        // Those with no choice go first, since they may settle the others.
        let mut needs: Vec<&Need> = needs.iter().collect();
        sort_by_key(&mut needs, |need| need.requirement.capabilities().count());
        for need in needs {
            let requirement = need.requirement;
            let waiver = requirement.availability.waived_by.iter().find(|name| self.declared.has_extension(name));
            if !requirement.is_supported_by(self.env.client()) {
                self.refuse(need, None);
            } else if requirement.has_capability(&self.chosen) {
                continue;
            } else if let (Some(&waiver), None) = (waiver, requirement.capabilities().find(|&it| self.declared.has(it)))
            {
                self.chosen.extensions.insert(waiver.to_owned());
            } else {
                match requirement.best_capability(self.ir.registry(), self.env, &self.chosen, &self.declared) {
                    Some(capability) => self.name(capability, need.op),
                    None => self.refuse(need, Some(requirement.capabilities_in_words(self.ir.registry()))),
                }
            }
        }
        // What another implies need not be named, but the two that say what kind of module it is always are.
        let (registry, all) = (self.ir.registry(), self.named.clone());
        self.named.retain(|&(capability, _)| {
            let mut others = Features::new(Version(1, 0));
            all.iter().filter(|(other, _)| *other != capability).for_each(|&(other, _)| others.add(registry, other));
            !others.has(capability)
        });
        for kind in [Capability::Shader, Capability::Kernel] {
            if let Some(&(_, op)) = all.first().filter(|_| self.chosen.has(kind)) {
                self.name(kind, op);
            }
        }
    }

    /// What the chosen capabilities need in turn.
    fn needs_of_capabilities(&self, module: Op) -> Vec<Need> {
        let causes = self.named.iter().copied().chain(self.chosen.capabilities().map(|implied| (implied, module)));
        let needs = causes.flat_map(|(capability, op)| {
            let requirements = Requirement::of_enumerant(self.ir.registry(), capability).into_iter();
            requirements.map(move |requirement| Need { requirement, op, ty: None, is_advice: false, stand_in: None })
        });
        needs.collect()
    }

    fn choose_version_and_extensions(&mut self, needs: &[Need], module: Op) {
        // An extension can raise the version, which can make other extensions needless: so once more if one does.
        let kept = self.chosen.extensions.clone();
        loop {
            self.chosen.extensions = kept.clone();
            let before = self.chosen.version;
            let mut unmet: Vec<&Need> = needs.iter().collect();
            sort_by_key(&mut unmet, |need| need.requirement.extensions().len());
            unmet.into_iter().for_each(|need| self.admit(need.requirement));
            if self.chosen.version == before {
                break;
            }
        }
        for need in needs {
            let requirement = need.requirement;
            if !requirement.has_arrived(&self.chosen) {
                self.refuse(need, Some(requirement.arrival_in_words()));
            } else if let Some(last) = requirement.last_version().filter(|&last| last < self.chosen.version) {
                let message = format!(
                    "{requirement} was removed after SPIR-V {last}, but the module needs {}",
                    self.chosen.version
                );
                self.faults.push(Diagnostic::new(ErrorKind::Availability, message).at(self.ir, need.op));
            }
        }
        if self.chosen.version > self.env.version() {
            let message =
                format!("the module is of SPIR-V {}, which is not supported by {}", self.chosen.version, self.env);
            self.faults.push(Diagnostic::new(ErrorKind::Availability, message).at(self.ir, module));
        }
    }

    /// Adds an extension that brings `requirement`, or failing that raises the version.
    fn admit(&mut self, requirement: Requirement) {
        if requirement.has_arrived(&self.chosen) {
            return;
        }
        let is_allowed =
            |name: &&&str| self.env.allows_extension(name) && first_version_for_extension(name) <= self.env.version();
        let cost = |name: &&&str| {
            (!self.declared.has_extension(name), !name.starts_with("SPV_KHR_"), !name.starts_with("SPV_EXT_"))
        };
        let core = requirement.min_version().filter(|&first| first <= self.env.version());
        // A client has the core features of its version for sure, and an extension only on some devices.
        let prefers_core = core.is_some() && self.env.client().is_some() && !self.env.is_one_device();
        match requirement.extensions().iter().filter(is_allowed).min_by_key(cost) {
            Some(&name) if !prefers_core || self.declared.has_extension(name) => {
                self.chosen.extensions.insert(name.to_owned());
                self.chosen.version = self.chosen.version.max(first_version_for_extension(name));
            }
            _ => self.chosen.version = core.unwrap_or(self.chosen.version),
        }
    }

    /// Reports that the target cannot meet `need`, once for each op.
    fn refuse(&mut self, need: &Need, lack: Option<String>) {
        let (name, requirement, env) = (self.ir.descriptor(need.op).name(), need.requirement, self.env);
        let reason = lack.map_or(format!("it has no {requirement}"), |lack| format!("{requirement} needs {lack}"));
        if self.faults.iter().all(|fault| fault.op() != Some(need.op)) {
            let message = format!("{env} cannot support this '{name}': {reason}");
            self.faults.push(Diagnostic::new(ErrorKind::Availability, message).at(self.ir, need.op));
        }
    }
}
