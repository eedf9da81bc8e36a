//! Where a version, capabilities and extensions fall short of a module's needs, or go beyond its target.
//!
//! The verifier asks this of what a module declares, and inference of what it is about to declare.

use opsmith_ir::{Diagnostic, ErrorKind, Ir, Trait};
use opsmith_lean::Collection;

use super::features::{Features, availability_of, capability_name, extension};
use super::needs::Need;
use super::requirement::Subject;
use super::{Client, Requirement, TargetEnv};
use crate::Version;
use crate::enums::{Capability, MemoryModel};
use crate::ops::ModuleOp;

const NEEDS_VULKAN_MODEL: Trait = Trait::named("NeedsVulkanMemoryModel");
const NEEDS_VULKAN_MODEL_IN_SHADERS: Trait = Trait::named("NeedsVulkanMemoryModelInShaders");

/// Judges the declarations of one module.
pub(crate) struct Shortfalls<'a> {
    ir: &'a Ir,
    env: &'a TargetEnv,
    declared: &'a Features,
    /// The declarations, and what earlier faults said to add. One lack is one fault, however many things have it.
    advised: Features,
}

fn fault(message: String) -> Diagnostic {
    Diagnostic::new(ErrorKind::Availability, message)
}

impl<'a> Shortfalls<'a> {
    pub(crate) fn new(ir: &'a Ir, env: &'a TargetEnv, declared: &'a Features) -> Self {
        Shortfalls { ir, env, declared, advised: declared.clone() }
    }

    /// What is wrong with the declarations themselves. `named` are the capabilities that are not only implied.
    pub(crate) fn of_declarations(&self, module: ModuleOp, named: &[Capability]) -> Vec<Diagnostic> {
        let (registry, env, version, mut found) = (self.ir.registry(), self.env, self.declared.version, Vec::new());
        if version > env.version() {
            found.push(fault(format!("the module is SPIR-V {version}, but {env} takes {} at most", env.version())));
        }
        for capability in self.declared.capabilities() {
            if !named.contains(&capability) {
                continue;
            }
            let own = availability_of(registry, capability);
            if !env.supports_capability(capability) && own.has_arrived(env.version(), |_| true) {
                let name = capability_name(registry, capability);
                found.push(fault(format!("{env} does not support the capability {name}")));
            } else if !own.has_arrived(version, |name| self.declared.has_extension(name)) {
                found.add_all(Requirement::of_enumerant(registry, capability).into_iter().map(|it| self.too_early(it)));
            }
        }
        for name in self.declared.sorted_extensions() {
            let first =
                extension(registry, name).filter(|it| env.enforces(it.enforced_in)).and_then(|it| it.min_version);
            if !env.allows_extension(name) {
                found.push(fault(format!("{env} does not support the extension {name:?}")));
            } else if let Some(first) = first.filter(|&first| version < first) {
                found.push(fault(format!("the extension {name} needs SPIR-V {first}, but the module is {version}")));
            }
        }
        found.extend(self.of_memory_model(module, named));
        found
    }

    fn of_memory_model(&self, module: ModuleOp, named: &[Capability]) -> Option<Diagnostic> {
        let (registry, model) = (self.ir.registry(), module.memory_model(self.ir));
        let is_shader = self.declared.has(Capability::Shader);
        let &asking = named.iter().find(|&&it| {
            model != MemoryModel::Vulkan
                && (registry.marks(it, NEEDS_VULKAN_MODEL)
                    || is_shader && registry.marks(it, NEEDS_VULKAN_MODEL_IN_SHADERS))
        })?;
        let name = capability_name(registry, asking);
        let message = format!("the capability {name} needs the Vulkan memory model, but the module has {model:?}");
        Some(Diagnostic::new(ErrorKind::Target, message))
    }

    /// What is wrong, unless `need` is met or has been reported in other words.
    pub(crate) fn of(&mut self, need: &Need) -> Option<Diagnostic> {
        let (requirement, registry, version) = (need.requirement, self.ir.registry(), self.declared.version);
        if need.is_advice {
            return None;
        }
        if !requirement.is_supported_by(self.env.client()) {
            let vuid = requirement.vuid("unsupported_in").filter(|_| self.env.client() == Some(Client::Vulkan));
            return Some(fault(format!("{} does not support {requirement}", self.env)).with_code(vuid));
        }
        if !self.env.enforces(requirement.availability.enforced_in) {
            return None;
        }
        if !requirement.has_capability(&self.advised)
            && !need.stand_in.is_some_and(|it| it.has_capability(&self.advised))
        {
            let fault = fault(format!("{requirement} needs {}", requirement.capabilities_in_words(registry)));
            return Some(match requirement.best_capability(registry, self.env, &self.advised, &self.advised) {
                Some(best) => fault.with_note(self.advise(best)),
                None => fault.with_note(format!("{} does not support that", self.env)),
            });
        }
        if let Some(last) = requirement.last_version().filter(|&last| last < version) {
            return Some(fault(format!("{requirement} was removed after SPIR-V {last}, but the module is {version}")));
        }
        // An instruction comes with its capability, unless an extension brought it to one that was there already.
        let has_two_ways = requirement.min_version().is_some() && !requirement.extensions().is_empty();
        let is_instruction = matches!(requirement.subject, Subject::Instruction(_));
        let is_covered = is_instruction && requirement.capabilities().next().is_some() && !has_two_ways;
        if is_covered || requirement.has_arrived(&self.advised) {
            return None;
        }
        self.advised.extensions.add_all(requirement.extensions().iter().map(|&name| name.to_owned()));
        Some(self.too_early(requirement))
    }

    fn too_early(&self, requirement: Requirement) -> Diagnostic {
        let (arrival, version) = (requirement.arrival_in_words(), self.declared.version);
        let fault = fault(format!("{requirement} needs {arrival}, but the module is {version}"));
        match requirement.extensions().first() {
            Some(extension) => fault.with_note(format!("declare the extension {extension}")),
            None => fault,
        }
    }

    /// Says what to declare for `capability`, and takes that as done.
    fn advise(&mut self, capability: Capability) -> String {
        let (registry, advised) = (self.ir.registry(), &mut self.advised);
        let own = availability_of(registry, capability);
        let mut advice = format!("declare the capability {}", capability_name(registry, capability));
        if !own.has_arrived(advised.version, |name| advised.has_extension(name)) {
            if let Some(extension) = own.extensions.first() {
                advice += &format!(" and the extension {extension}");
                advised.extensions.add_all(own.extensions.iter().map(|&name| name.to_owned()));
            } else {
                advised.version = own.min_version.unwrap_or(Version(1, 0));
                advice += &format!(" and SPIR-V {}", advised.version);
            }
        }
        advised.add(registry, capability);
        advice + ", or let `--spirv-update-vce` do so"
    }
}
