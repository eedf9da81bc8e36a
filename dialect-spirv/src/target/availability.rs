//! The static form in which specs say what an instruction or an enumerant needs.

use opsmith_ir::descriptor::Payload;

use crate::Version;

/// An API that takes SPIR-V modules and adds rules of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Client {
    /// Vulkan.
    Vulkan,
    /// OpenCL.
    OpenCL,
    /// OpenGL.
    OpenGL,
}

/// What an instruction or an enumerant needs. Users read it through [`Requirement`](crate::Requirement).
#[doc(hidden)]
#[derive(Debug)]
pub struct Availability {
    /// `None` if no core version has it.
    pub(crate) min_version: Option<Version>,
    pub(crate) last_version: Option<Version>,
    /// Any one of these enables it. For a capability, the ones that it implies.
    pub(crate) capabilities: &'static [u32],
    /// Any one of these stands in for `min_version`.
    pub(crate) extensions: &'static [&'static str],
    pub(crate) provisional: bool,
    /// The execution models that may use it; empty if all may.
    pub(crate) models: &'static [u32],
    pub(crate) unsupported_in: &'static [Client],
    /// Any one of these extensions stands in for `capabilities`.
    pub(crate) waived_by: &'static [&'static str],
    /// The clients for which the verifier insists on it, where it does not for all.
    pub(crate) enforced_in: Option<&'static [Client]>,
    /// What else it needs in some cases: one for each of its definition's conditions.
    pub(crate) needs: &'static [&'static Availability],
}

impl Availability {
    /// What every module has.
    pub(crate) const ALWAYS: Availability = Availability::new(Some(Version(1, 0)), None, &[], &[], false);

    pub const fn new(
        min_version: Option<Version>,
        last_version: Option<Version>,
        capabilities: &'static [u32],
        extensions: &'static [&'static str],
        provisional: bool,
    ) -> Self {
        Availability {
            min_version,
            last_version,
            capabilities,
            extensions,
            provisional,
            models: &[],
            unsupported_in: &[],
            waived_by: &[],
            enforced_in: None,
            needs: &[],
        }
    }

    pub const fn in_models(self, models: &'static [u32]) -> Self {
        Availability { models, ..self }
    }

    pub const fn unsupported_in(self, unsupported_in: &'static [Client]) -> Self {
        Availability { unsupported_in, ..self }
    }

    pub const fn waived_by(self, waived_by: &'static [&'static str]) -> Self {
        Availability { waived_by, ..self }
    }

    pub const fn enforced_in(self, clients: &'static [Client]) -> Self {
        Availability { enforced_in: Some(clients), ..self }
    }

    pub const fn with_needs(self, needs: &'static [&'static Availability]) -> Self {
        Availability { needs, ..self }
    }

    /// Whether a module of `version` with the extensions that `has` accepts is new enough. What is in no core
    /// version and names no extension comes with its capability.
    pub(crate) fn has_arrived(&self, version: Version, has: impl Fn(&str) -> bool) -> bool {
        let is_core = self.min_version.map_or(self.extensions.is_empty(), |first| first <= version);
        is_core || self.extensions.iter().any(|extension| has(extension))
    }
}

/// An enumerant's payload is its availability.
impl Payload for Availability {}

impl Version {
    /// The version in a binary's header word.
    pub(crate) const fn from_word(word: u32) -> Self {
        Version((word >> 16) as u8, (word >> 8) as u8)
    }

    pub(crate) const fn word(self) -> u32 {
        (self.0 as u32) << 16 | (self.1 as u32) << 8
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}
