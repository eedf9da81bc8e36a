//! A version with capabilities and extensions: what a module declares, or what a device offers.

use opsmith_ir::__private::sort_by_key;
use opsmith_ir::{Attr, Enumeration, Ir, Registry};
use rustc_hash::FxHashSet;

use super::Availability;
use crate::Version;
use crate::attrs::VceAttr;
use crate::enums::Capability;
use crate::ops::ModuleOp;

/// The extensions that are written against a later version than 1.0, which the grammar does not record.
const LATER_EXTENSIONS: [(&str, Version); 5] = [
    ("SPV_KHR_vulkan_memory_model", Version(1, 3)),
    ("SPV_KHR_workgroup_memory_explicit_layout", Version(1, 4)),
    ("SPV_EXT_mesh_shader", Version(1, 4)),
    ("SPV_NV_shader_invocation_reorder", Version(1, 4)),
    ("SPV_EXT_shader_invocation_reorder", Version(1, 4)),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Features {
    pub(crate) version: Version,
    /// Those that were named, and all that they imply.
    capabilities: FxHashSet<u32>,
    pub(crate) extensions: FxHashSet<String>,
}

impl Features {
    pub(crate) fn new(version: Version) -> Self {
        Features { version, capabilities: FxHashSet::default(), extensions: FxHashSet::default() }
    }

    /// What a `#spirv.vce` lists.
    pub(crate) fn of_triple(ir: &Ir, triple: Attr) -> Option<Self> {
        let triple = ir.cast_attr::<VceAttr>(triple)?;
        let mut features = Features::new(Version::from_word(triple.version(ir).value()));
        triple.capabilities(ir).into_iter().for_each(|capability| features.add(ir.registry(), capability));
        features.extensions.extend(triple.extensions(ir).into_iter().map(str::to_owned));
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

    pub(crate) fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name)
    }

    /// By number.
    pub(crate) fn capabilities(&self) -> impl Iterator<Item = Capability> {
        let mut values: Vec<u32> = self.capabilities.iter().copied().collect();
        values.sort_unstable();
        values.into_iter().map(Capability::from_value)
    }

    pub(crate) fn sorted_extensions(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.extensions.iter().map(String::as_str).collect();
        sort_by_key(&mut names, |&name| name);
        names
    }
}

/// What the specs say of one enumerant. Nothing is asked of one that they do not know.
pub(crate) fn availability_of<E: Enumeration>(registry: &Registry, enumerant: E) -> &'static Availability {
    let known = registry.enumerant(E::DESCRIPTOR, enumerant.value());
    known.and_then(|known| known.payload()).unwrap_or(&Availability::ALWAYS)
}

/// The first version of SPIR-V in which a module may declare the extension `name`.
pub(crate) fn first_version_for_extension(name: &str) -> Version {
    LATER_EXTENSIONS.iter().find(|(later, _)| *later == name).map_or(Version(1, 0), |&(_, first)| first)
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
