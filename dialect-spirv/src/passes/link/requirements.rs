//! The version, capabilities and extensions of the joined module.

use std::collections::BTreeSet;

use opsmith_ir::{Enumeration, Error, Ir};

use crate::attrs::VceAttr;
use crate::enums::{self, Capability, LinkageType};
use crate::ops::ModuleOp;
use crate::target::Availability;
use crate::target::features::{Features, availability_of};
use crate::{Module, Version};

/// All that the inputs require.
pub(super) struct Requirements {
    /// The version of the oldest input.
    pub(super) oldest: Version,
    pub(super) version: Version,
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<String>,
}

impl Requirements {
    /// An input that declares none brings what it needs. `None` if no input declares any.
    pub(super) fn of(inputs: &[&Module]) -> Result<Option<Requirements>, Error> {
        if inputs.iter().all(|input| input.op().vce_triple(input).is_none()) {
            return Ok(None);
        }
        let (capabilities, extensions) = Default::default();
        let mut all = Requirements { oldest: Version(u8::MAX, 0), version: Version(1, 0), capabilities, extensions };
        for &input in inputs {
            if input.op().vce_triple(input).is_some() {
                all.add(input);
            } else {
                let mut inferred = input.clone();
                inferred.infer_requirements()?;
                all.add(&inferred);
            }
        }
        Ok(Some(all))
    }

    fn add(&mut self, input: &Module) {
        let Some(triple) = input.op().vce_triple(input).and_then(|it| input.cast_attr::<VceAttr>(it)) else { return };
        let version = Version::from_word(triple.version(input).value());
        (self.oldest, self.version) = (self.oldest.min(version), self.version.max(version));
        self.capabilities.extend(triple.capabilities(input).iter().map(|capability| capability.value()));
        self.extensions.extend(triple.extensions(input).into_iter().map(str::to_owned));
    }

    /// Whether `wanted` is among the capabilities, or implied by one.
    pub(super) fn has(&self, ir: &Ir, wanted: Capability) -> bool {
        self.capabilities.iter().any(|&capability| implies(ir, capability, wanted))
    }

    /// Drops what serves only to import and export.
    pub(super) fn drop_linkage(&mut self, ir: &Ir) {
        let linking = self.capabilities.extract_if(.., |&capability| implies(ir, capability, Capability::Linkage));
        let of_capabilities = linking.map(|it| availability_of(ir.registry(), Capability::from_value(it)));
        let of_types = ir.registry().enumerants(LinkageType::DESCRIPTOR).filter_map(|it| it.payload::<Availability>());
        for &extension in of_capabilities.chain(of_types).flat_map(|needs| needs.extensions) {
            self.extensions.remove(extension);
        }
    }

    /// Makes them what `module` requires.
    pub(super) fn declare(&self, ir: &mut Ir, module: ModuleOp) {
        let capabilities: Vec<Capability> = self.capabilities.iter().copied().map(Capability::from_value).collect();
        let extensions: Vec<&str> = self.extensions.iter().map(String::as_str).collect();
        let triple = VceAttr::get(ir, enums::Version::from_value(self.version.word()), &capabilities, &extensions);
        module.set_field(ir, "vce_triple", Some(triple));
    }
}

fn implies(ir: &Ir, capability: u32, wanted: Capability) -> bool {
    let mut implied = Features::new(Version(1, 0));
    implied.add(ir.registry(), Capability::from_value(capability));
    implied.has(wanted)
}
