//! Which capabilities and extensions can be dropped when no use of them is found.

use opsmith_ir::descriptor::{AttrKind, EnumDescriptor, Spelling};
use opsmith_ir::{Enumeration, Registry, Trait};
use opsmith_lean::{Collection, Gather, LeanSet};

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
        let of_enumerants = |of| registry.enumerants(of).filter_map(|enumerant| enumerant.payload::<Availability>());
        let definitions = registry.definitions().iter().copied().chain(registry.payloads::<Structure>().map(|it| it.0));
        let instructions = definitions.filter_map(|definition| definition.payload::<Instruction>());
        let enumerants = visible_enums(registry).into_iter().flat_map(of_enumerants);
        let wholes = instructions.map(|it| it.availability).chain(enumerants);
        let mut uses: Vec<&Availability> = wholes.flat_map(|it| it.needs.iter().copied().chain([it])).gather();
        uses.add_all(Permissions::of(registry).0.iter().map(|permission| permission.availability));

        let is_in_sight = |&value: &u32| !registry.marks(Capability::from_value(value), HAS_HIDDEN_USES);
        let capabilities = uses.iter().flat_map(|it| it.capabilities).copied().filter(is_in_sight).gather();
        uses.add_all(of_enumerants(Capability::DESCRIPTOR));
        Deducible { capabilities, extensions: uses.iter().flat_map(|it| it.extensions).copied().gather() }
    }
}

/// The enums that some field or decoration is known to hold.
fn visible_enums(registry: &Registry) -> LeanSet<&'static EnumDescriptor> {
    let mut visible = LeanSet::new();
    visible.insert(DecorationKind::DESCRIPTOR);
    visible.insert(FPEncoding::DESCRIPTOR);
    let parameters = registry.enumerants(DecorationKind::DESCRIPTOR).flat_map(|decoration| decoration.parameters());
    for field in registry.definitions().iter().flat_map(|definition| definition.attributes()).chain(parameters) {
        if let AttrKind::Enum(of) = field.kind {
            visible.insert(of);
        }
    }
    for field in registry.definitions().iter().flat_map(|definition| definition.operands()) {
        if let Spelling::Enum(of) = field.kind {
            visible.insert(of);
        }
    }
    // What a capability lists is what it implies, which is no use of those.
    visible.remove(&Capability::DESCRIPTOR);
    visible
}
