//! One thing that an op, a type or an enumerant asks of its module.

use std::fmt;

use opsmith_ir::descriptor::{EnumDescriptor, EnumerantDescriptor};
use opsmith_ir::{Descriptor, Enumeration, Registry, View};
use opsmith_lean::{Gather, stepwise};
use opsmith_tables::Situation;

use super::features::{Features, availability_of, capability_name, is_shared_extension};
use super::{Availability, Client, TargetEnv, either};
use crate::enums::{Capability, ExecutionModel, StorageClass};
use crate::{Instruction, Version};

/// One thing that an op, a type or an enumerant asks of its module. It displays as what does the asking.
///
/// A module meets it if it has any one of the [capabilities](Self::capabilities), and is of the
/// [first version](Self::min_version) or later or else has any one of the [extensions](Self::extensions).
#[derive(Clone, Copy)]
pub struct Requirement {
    pub(crate) subject: Subject,
    pub(crate) availability: &'static Availability,
}

#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Instruction(&'static str),
    /// An instruction, and in words the case in which it needs more.
    Case(&'static str, &'static str),
    Enumerant(&'static EnumDescriptor, &'static EnumerantDescriptor),
    /// An instruction or a storage class, and the situation in which it needs more.
    Situation(&'static str, Situation),
    /// An instruction or a built-in, and an execution model in which it needs more.
    Stage(&'static str, ExecutionModel),
    /// A use of the language that is no one instruction, in words.
    Use(&'static str),
}

/// Vulkan's name for the rule that a key or a trait of `enumerant` gives.
pub(crate) fn vuid_of(enumerant: &EnumerantDescriptor, key: &str) -> Option<&'static str> {
    enumerant.facts().vuids.iter().find(|(own, _)| *own == key).map(|&(_, vuid)| vuid)
}

impl Subject {
    fn name(self) -> &'static str {
        match self {
            Subject::Instruction(name) | Subject::Use(name) => name,
            Subject::Case(name, _) | Subject::Situation(name, _) | Subject::Stage(name, _) => name,
            Subject::Enumerant(_, enumerant) => enumerant.name(),
        }
    }
}

impl Requirement {
    /// What every op or type of the kind `V` needs, whatever its operands.
    pub fn of<V: View>() -> Vec<Requirement> {
        Requirement::of_descriptor(V::DESCRIPTOR).into_iter().gather()
    }

    /// What an enumerant needs, or each bit of a mask. A capability needs itself.
    pub fn of_enumerant<E: Enumeration>(registry: &Registry, enumerant: E) -> Vec<Requirement> {
        Requirement::of_number(registry, E::DESCRIPTOR, enumerant.value()).gather()
    }

    pub(crate) fn of_descriptor(descriptor: &Descriptor) -> Option<Requirement> {
        let instruction = descriptor.payload::<Instruction>()?;
        Some(Requirement { subject: Subject::Instruction(instruction.name), availability: instruction.availability })
    }

    pub(crate) fn of_number(
        registry: &Registry,
        of: &'static EnumDescriptor,
        value: u32,
    ) -> impl Iterator<Item = Requirement> {
        registry.enumerants_in(of, value).filter_map(move |enumerant| {
            Some(Requirement { subject: Subject::Enumerant(of, enumerant), availability: enumerant.payload()? })
        })
    }

    pub(crate) const fn of_use(words: &'static str, availability: &'static Availability) -> Requirement {
        Requirement { subject: Subject::Use(words), availability }
    }

    /// What `class` needs in `situation`, if its spec speaks of that.
    pub(crate) fn of_class_in(registry: &Registry, class: StorageClass, situation: Situation) -> Option<Requirement> {
        Requirement::of_number(registry, StorageClass::DESCRIPTOR, class.value()).next()?.situated(situation)
    }

    /// What else its subject needs in `situation`.
    pub(crate) fn situated(self, situation: Situation) -> Option<Requirement> {
        let availability = self.availability.needs.iter().find(|it| it.situation == Some(situation))?;
        Some(Requirement { subject: Subject::Situation(self.subject.name(), situation), availability })
    }

    /// What else its subject needs where the code of `model` reaches it.
    pub(crate) fn reached_from(self, model: ExecutionModel) -> impl Iterator<Item = Requirement> {
        let subject = Subject::Stage(self.subject.name(), model);
        stepwise(self.availability.needs.iter().filter_map(move |&availability| {
            availability.reached_from.contains(&model.value()).then_some(Requirement { subject, availability })
        }))
    }

    /// Whether it is a capability that does the asking.
    pub(crate) fn is_capability(&self) -> bool {
        matches!(self.subject, Subject::Enumerant(of, _) if of == Capability::DESCRIPTOR)
    }

    /// The first version that has it with no extension; `None` if no core version does.
    pub fn min_version(&self) -> Option<Version> {
        self.availability.min_version
    }

    /// The last version that has it, if it was removed.
    pub fn last_version(&self) -> Option<Version> {
        self.availability.last_version
    }

    /// The capabilities of which it needs one, if any. A capability that implies one of them will do too.
    pub fn capabilities(&self) -> impl Iterator<Item = Capability> + use<> {
        let (own, listed) = match self.subject {
            Subject::Enumerant(of, enumerant) if of == Capability::DESCRIPTOR => (Some(enumerant.value()), &[][..]),
            _ => (None, self.availability.capabilities),
        };
        stepwise(own.into_iter().chain(listed.iter().copied()).map(Capability::from_value))
    }

    /// The extensions of which any one stands in for [`min_version`](Self::min_version).
    pub fn extensions(&self) -> &'static [&'static str] {
        self.availability.extensions
    }

    /// The execution models that may use it; none if all may.
    pub fn execution_models(&self) -> impl Iterator<Item = ExecutionModel> + use<> {
        self.availability.models.iter().map(|&model| ExecutionModel::from_value(model))
    }

    /// Whether Khronos may still change it.
    pub fn is_provisional(&self) -> bool {
        self.availability.provisional
    }

    /// Whether it is that of a use of the language that is no one instruction.
    pub(crate) fn is_use(&self) -> bool {
        matches!(self.subject, Subject::Use(_))
    }

    /// Vulkan's name for the rule that `key` of its enumerant gives.
    pub(crate) fn vuid(&self, key: &str) -> Option<&'static str> {
        let Subject::Enumerant(_, enumerant) = self.subject else { return None };
        vuid_of(enumerant, key)
    }

    /// Whether every module meets it.
    pub(crate) fn is_trivial(&self) -> bool {
        let Availability { min_version, last_version, unsupported_in, .. } = *self.availability;
        let is_timeless = min_version == Some(Version(1, 0)) && last_version.is_none();
        is_timeless && unsupported_in.is_empty() && self.capabilities().next().is_none()
    }

    pub(crate) fn has_capability(&self, features: &Features) -> bool {
        self.capabilities().next().is_none()
            || self.capabilities().any(|capability| features.has(capability))
            || self.availability.waived_by.iter().any(|extension| features.has_extension(extension))
    }

    pub(crate) fn has_arrived(&self, features: &Features) -> bool {
        self.availability.has_arrived(features.version, |extension| features.has_extension(extension))
    }

    /// The best of its capabilities that `env` allows, to add to `chosen`. One that is `preferred` wins ties.
    pub(crate) fn best_capability(
        &self,
        registry: &Registry,
        env: &TargetEnv,
        chosen: &Features,
        preferred: &Features,
    ) -> Option<Capability> {
        self.capabilities().filter(|&capability| env.allows_capability(capability)).min_by_key(|&capability| {
            let own = availability_of(registry, capability);
            let is_one_vendors = own.min_version.is_none() && !own.extensions.iter().any(|it| is_shared_extension(it));
            let is_new = !own.has_arrived(chosen.version, |name| preferred.has_extension(name));
            (chosen.changes_kind(registry, capability), !preferred.has(capability), is_one_vendors, is_new)
        })
    }

    /// "the capability Kernel or ImageQuery".
    pub(crate) fn capabilities_in_words(&self, registry: &Registry) -> String {
        format!("the capability {}", either(self.capabilities().map(|it| capability_name(registry, it))))
    }

    /// "SPIR-V 1.3 or the extension SPV_KHR_multiview".
    pub(crate) fn arrival_in_words(&self) -> String {
        let extensions = either(self.extensions().iter().map(|&name| name.to_owned()));
        let extensions = (!extensions.is_empty()).then(|| format!("the extension {extensions}"));
        either(self.min_version().map(|first| format!("SPIR-V {first}")).into_iter().chain(extensions))
    }

    pub(crate) fn is_supported_by(&self, client: Option<Client>) -> bool {
        client.is_none_or(|client| !self.availability.unsupported_in.contains(&client))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject {
            Subject::Instruction(words) | Subject::Use(words) => f.write_str(words),
            Subject::Case(name, case) => write!(f, "{name}, where {case},"),
            Subject::Situation(name, situation) => write!(f, "{} {name}", situation.words()),
            Subject::Stage(name, model) => write!(f, "{name} in the execution model {model:?}"),
            Subject::Enumerant(of, enumerant) => write!(f, "{} {}", of.name(), enumerant.name()),
        }
    }
}

impl fmt::Debug for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Requirement")
            .field("of", &self.to_string())
            .field("min_version", &self.min_version())
            .field("last_version", &self.last_version())
            .field("capabilities", &self.capabilities().gather::<Vec<_>>())
            .field("extensions", &self.extensions())
            .finish()
    }
}
