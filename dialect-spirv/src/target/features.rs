//! A version with capabilities and extensions: what a module declares, or what a device offers.

use opsmith_ir::{Attr, Enumeration, Ir, Registry, Trait};
use opsmith_lean::{Collection, Gather, LeanSet, sort, sort_by_key};

use super::Availability;
use crate::Version;
use crate::attrs::VceAttr;
use crate::binary::instruction::Extensions;
use crate::enums::Capability;
use crate::ops::ModuleOp;

const SETS_KIND: Trait = Trait::named("SetsModuleKind");

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Features {
    pub(crate) version: Version,
    /// Those that were named, and all that they imply.
    capabilities: LeanSet<u32>,
    pub(crate) extensions: LeanSet<String>,
}

impl Features {
    pub(crate) fn new(version: Version) -> Self {
        Features { version, capabilities: LeanSet::new(), extensions: LeanSet::new() }
    }

    /// What a `#spirv.vce` lists.
    pub(crate) fn of_triple(ir: &Ir, triple: Attr) -> Option<Self> {
        let triple = ir.cast_attr::<VceAttr>(triple)?;
        let mut features = Features::new(Version::from_word(triple.version(ir).value()));
        for capability in triple.capabilities(ir) {
            features.add(ir.registry(), capability);
        }
        features.extensions.add_all(triple.extensions(ir).into_iter().map(str::to_owned));
        Some(features)
    }

    /// Adds `capability` and all that it implies.
    pub(crate) fn add(&mut self, registry: &Registry, capability: Capability) {
        let mut pending = vec![capability.value()];
        while let Some(capability) = pending.pop() {
            if self.capabilities.insert(capability) {
                pending.extend(availability_of(registry, Capability::from_value(capability)).capabilities);
            }
        }
    }

    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability.value())
    }

    /// Whether adding `capability` would make this a kind of module that it is not, such as a kernel.
    pub(crate) fn changes_kind(&self, registry: &Registry, capability: Capability) -> bool {
        let mut implied = Features::new(self.version);
        implied.add(registry, capability);
        implied.capabilities().any(|it| registry.marks(it, SETS_KIND) && !self.has(it))
    }

    pub(crate) fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name)
    }

    /// By number.
    pub(crate) fn capabilities(&self) -> impl Iterator<Item = Capability> {
        let mut values: Vec<u32> = self.capabilities.iter().copied().gather();
        sort(&mut values);
        values.into_iter().map(Capability::from_value)
    }

    pub(crate) fn sorted_extensions(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.extensions.iter().map(String::as_str).gather();
        sort_by_key(&mut names, |&name| name);
        names
    }
}

/// What the specs say of one enumerant. Nothing is asked of one that they do not know.
pub(crate) fn availability_of<E: Enumeration>(registry: &Registry, enumerant: E) -> &'static Availability {
    let known = registry.enumerant(E::DESCRIPTOR, enumerant.value());
    known.and_then(|known| known.payload()).unwrap_or(&Availability::ALWAYS)
}

/// What the specs say of the extension `name`. Later ones overrule earlier ones.
pub(crate) fn extension(registry: &Registry, name: &str) -> Option<&'static opsmith_tables::Extension> {
    let mut last = None;
    for extensions in registry.payloads::<Extensions>() {
        last = extensions.all().iter().rfind(|known| known.name == name).or(last);
    }
    last
}

/// Whether Khronos' naming rules mark the extension `name` as that of several vendors.
pub(crate) fn is_shared_extension(name: &str) -> bool {
    name.starts_with("SPV_KHR_") || name.starts_with("SPV_EXT_")
}

/// The capabilities that `module` names, without those that they only imply.
pub(crate) fn declared_capabilities(ir: &Ir, module: ModuleOp) -> Vec<Capability> {
    let triple = module.vce_triple(ir).and_then(|triple| ir.cast_attr::<VceAttr>(triple));
    triple.map_or(Vec::new(), |triple| triple.capabilities(ir))
}

/// The name of a built-in capability, or of a user's.
pub(crate) fn capability_name(registry: &Registry, capability: Capability) -> String {
    let known = registry.enumerant(Capability::DESCRIPTOR, capability.value());
    known.map_or(capability.value().to_string(), |known| known.name().to_owned())
}
