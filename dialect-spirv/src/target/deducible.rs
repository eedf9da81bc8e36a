//! Which capabilities and extensions can be dropped when no use of them is found.

use opsmith_ir::descriptor::{AttrKind, EnumDescriptor, Spelling};
use opsmith_ir::{Enumeration, Registry, Trait};
use opsmith_lean::{Collection, LeanSet};

use super::Availability;
use super::permissions::Permissions;
use crate::Instruction;
use crate::binary::instruction::Structure;
use crate::enums::{Capability, DecorationKind, FPEncoding};

const HAS_HIDDEN_USES: Trait = Trait::named("HasHiddenUses");

/// The capabilities and extensions whose every use can be found in a module: those that the specs ask for somewhere,
/// unless they also say that there is more to them.
///
/// The others are declared for what only the author knows, such as indexing that is not uniform, or for enumerants
/// that arrive as plain integers, such as ray flags.
pub(super) struct Deducible {
    pub(super) capabilities: LeanSet<u32>,
    pub(super) extensions: LeanSet<&'static str>,
}

impl Deducible {
    pub(super) fn new(registry: &Registry) -> Self {
        let (mut uses, mut wholes): (Vec<&Availability>, Vec<&Availability>) = (Vec::new(), Vec::new());
        let mut definitions = registry.definitions().to_vec();
        for structure in registry.payloads::<Structure>() {
            definitions.push(structure.0);
        }
        for &definition in &definitions {
            if let Some(instruction) = definition.payload::<Instruction>() {
                wholes.push(instruction.availability);
            }
        }
        for &of in visible_enums(registry).iter() {
            for enumerant in registry.enumerants(of) {
                wholes.add_all(enumerant.payload::<Availability>());
            }
        }
        for &whole in &wholes {
            uses.extend_from_slice(whole.needs);
            uses.push(whole);
        }
        for permission in &Permissions::of(registry).0 {
            uses.push(permission.availability);
        }

        let mut found = Deducible { capabilities: LeanSet::new(), extensions: LeanSet::new() };
        for used in &uses {
            for &value in used.capabilities {
                if !registry.marks(Capability::from_value(value), HAS_HIDDEN_USES) {
                    found.capabilities.insert(value);
                }
            }
        }
        for capability in registry.enumerants(Capability::DESCRIPTOR) {
            uses.add_all(capability.payload::<Availability>());
        }
        for used in &uses {
            for &name in used.extensions {
                found.extensions.insert(name);
            }
        }
        found
    }
}

/// The enums that some field or decoration is known to hold.
fn visible_enums(registry: &Registry) -> LeanSet<&'static EnumDescriptor> {
    let mut visible = LeanSet::new();
    visible.insert(DecorationKind::DESCRIPTOR);
    visible.insert(FPEncoding::DESCRIPTOR);
    let mut fields = Vec::new();
    for definition in registry.definitions() {
        fields.push(definition.attributes());
        for field in definition.operands() {
            if let Spelling::Enum(of) = field.kind {
                visible.insert(of);
            }
        }
    }
    for decoration in registry.enumerants(DecorationKind::DESCRIPTOR) {
        fields.push(decoration.parameters());
    }
    for &list in &fields {
        for field in list {
            if let AttrKind::Enum(of) = field.kind {
                visible.insert(of);
            }
        }
    }
    // What a capability lists is what it implies, which is no use of those.
    visible.remove(&Capability::DESCRIPTOR);
    visible
}
