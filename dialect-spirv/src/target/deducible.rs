//! Which capabilities and extensions can be dropped when no use of them is found.

use opsmith_ir::descriptor::{AttrKind, EnumDescriptor, Spelling};
use opsmith_ir::{Enumeration, Registry};
use rustc_hash::FxHashSet;

use super::{Availability, needs};
use crate::Instruction;
use crate::enums::{Capability, DecorationKind, FPEncoding};

/// The capabilities and extensions whose every use can be found in a module.
///
/// The others are declared for what only the author knows, such as indexing that is not uniform, or for enumerants
/// that arrive as plain integers, such as ray flags.
pub(super) struct Deducible {
    pub(super) capabilities: FxHashSet<u32>,
    pub(super) extensions: FxHashSet<&'static str>,
}

impl Deducible {
    pub(super) fn new(registry: &Registry) -> Self {
        let of_enumerants = |of| registry.enumerants(of).filter_map(|enumerant| enumerant.payload::<Availability>());
        let instructions = registry.definitions().iter().filter_map(|definition| definition.payload::<Instruction>());
        let mut uses: Vec<&Availability> =
            instructions.flat_map(|it| it.availability.needs.iter().copied().chain([it.availability])).collect();
        let (marked, unmarked): (Vec<_>, Vec<_>) = {
            let marked = marked_enums(registry);
            registry
                .enums()
                .iter()
                .copied()
                .filter(|&of| of != Capability::DESCRIPTOR)
                .partition(|of| marked.contains(of))
        };
        uses.extend(marked.into_iter().flat_map(of_enumerants));
        let mut capabilities: FxHashSet<u32> = uses.iter().flat_map(|it| it.capabilities).copied().collect();
        capabilities.extend(needs::FOUND_BY_HAND.iter().map(|capability| capability.value()));
        // A capability that only brings an unmarked enumerant to ops that need another may be what lets them have it.
        let hidden: Vec<&Availability> = unmarked.into_iter().flat_map(of_enumerants).collect();
        for own in hidden.iter().filter(|it| it.capabilities.len() == 1).flat_map(|it| it.capabilities) {
            capabilities.remove(own);
        }
        uses.extend(of_enumerants(Capability::DESCRIPTOR).chain(needs::EXTENSIONS_FOUND_BY_HAND));
        Deducible { capabilities, extensions: uses.iter().flat_map(|it| it.extensions).copied().collect() }
    }
}

/// The enums that some field or decoration is known to hold.
fn marked_enums(registry: &Registry) -> FxHashSet<&'static EnumDescriptor> {
    let mut marked = FxHashSet::from_iter([DecorationKind::DESCRIPTOR, FPEncoding::DESCRIPTOR]);
    let parameters = registry.enumerants(DecorationKind::DESCRIPTOR).flat_map(|decoration| decoration.parameters());
    for field in registry.definitions().iter().flat_map(|definition| definition.attributes()).chain(parameters) {
        if let AttrKind::Enum(of) = field.kind {
            marked.insert(of);
        }
    }
    for field in registry.definitions().iter().flat_map(|definition| definition.operands()) {
        if let Spelling::Enum(of) = field.kind {
            marked.insert(of);
        }
    }
    marked
}
