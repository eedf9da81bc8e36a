//! What rules can ask of the builtin types beyond their elements and shapes.

use crate::{Attr, Ir, Signedness, Type, TypeData};

/// Whether `ty` is of the kind that `TypeKind<name>` asks for.
pub(super) fn is_kind(ir: &Ir, ty: Type, name: &str) -> bool {
    match (name, ir.type_data(ty)) {
        ("complex", TypeData::Complex(_))
        | ("tuple", TypeData::Tuple(_))
        | ("none", TypeData::None)
        | ("signless", TypeData::Int { signedness: Signedness::Signless, .. })
        | ("unsigned", TypeData::Int { signedness: Signedness::Unsigned, .. })
        | ("scalable", TypeData::ScalableVector { .. })
        | ("dialect", TypeData::Dialect { .. } | TypeData::Opaque(_)) => true,
        ("ranked", _) => ir.shape(ty).is_some(),
        ("static", _) => ir.shape(ty).is_some_and(|shape| !shape.contains(&Type::DYNAMIC)),
        (_, TypeData::Dialect { descriptor, .. }) => descriptor.name() == name,
        (_, TypeData::Opaque(text)) => is_spelling_of(text, name),
        (_, TypeData::Float(kind)) => kind.name() == name,
        _ => false,
    }
}

/// Whether `text` is `toy.box` or `toy<box>` for the `name` `toy.box`, with or without parameters.
pub(super) fn is_spelling_of(text: &str, name: &str) -> bool {
    let Some((dialect, mnemonic)) = name.split_once('.') else { return false };
    let after = text.strip_prefix(dialect).and_then(|rest| rest.strip_prefix(['.', '<'])?.strip_prefix(mnemonic));
    after.is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || matches!(next, '_' | '.')))
}

/// The part `name` of a builtin type, which may be absent; nothing if no type of its kind has one.
pub(super) fn part(ty: TypeData<'_>, name: &str) -> Option<Option<Attr>> {
    Some(match (name, ty) {
        ("part", TypeData::Complex(part)) => Some(part.into()),
        ("space", TypeData::MemRef { space, .. } | TypeData::LaidOutMemRef { space, .. }) => space,
        ("layout", TypeData::LaidOutMemRef { layout: attr, .. })
        | ("encoding", TypeData::EncodedTensor { encoding: attr, .. }) => Some(attr),
        ("layout", TypeData::MemRef { .. }) | ("encoding", TypeData::Tensor { .. }) => None,
        _ => return None,
    })
}
