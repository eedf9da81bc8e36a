//! Matches the type of an import with that of its export.

use opsmith_ir::{Attr, AttrData, Ir, Type, TypeData};
use opsmith_lean::{Collection, LeanMap, LeanSet};

use super::Substitutions;
use crate::binary::TWIN;

/// The pairs that have been compared.
#[derive(Default)]
pub(super) struct LikeTypes {
    alike: LeanSet<(Attr, Attr)>,
    unlike: LeanSet<[Type; 2]>,
}

impl LikeTypes {
    /// Whether two types differ only in their names. If so, their like parts come to stand for one another.
    pub(super) fn unify(&mut self, ir: &Ir, types: [Type; 2], substitutions: &mut Substitutions) -> bool {
        let pairs = if self.unlike.contains(&types) { None } else { self.like_parts(ir, types, substitutions) };
        let Some(pairs) = pairs else {
            self.unlike.insert(types);
            return false;
        };
        for (ours, theirs) in pairs.iter().filter_map(|(ours, theirs)| ours.as_type().zip(theirs.as_type())) {
            // Two modules may each import from the other, so each set of like types keeps the one that was made first.
            let same = &mut substitutions.types;
            let (ours, theirs) = (first_like(same, ours), first_like(same, theirs));
            if ours != theirs {
                same.insert(ours.max(theirs), ours.min(theirs));
            }
        }
        self.alike.add_all(pairs);
        true
    }

    /// The pairs of parts that are not yet known to be alike, unless one pair is not.
    fn like_parts(&self, ir: &Ir, [ours, theirs]: [Type; 2], merged: &Substitutions) -> Option<LeanSet<(Attr, Attr)>> {
        let (mut pending, mut met) = (vec![(Attr::from(ours), Attr::from(theirs))], LeanSet::new());
        while let Some(pair @ (ours, theirs)) = pending.pop() {
            if ours == theirs || self.alike.contains(&pair) || !met.insert(pair) {
                continue;
            }
            if let Some((ours, theirs)) = ours.as_value().zip(theirs.as_value()) {
                let [ours, theirs] = [ours, theirs].map(|length| merged.value(ir.resolve(length)));
                if ours != theirs && ir.constant_bits(ours)? != ir.constant_bits(theirs)? {
                    return None;
                }
                continue;
            }
            let ((kind, parts), (other, others)) = shape(ir, ours).zip(shape(ir, theirs))?;
            if kind != other || parts.len() != others.len() {
                return None;
            }
            pending.extend(parts.into_iter().zip(others));
        }
        Some(met)
    }
}

/// The type that stands for `ty`. Each call halves the way to it.
fn first_like(same: &mut LeanMap<Type, Type>, mut ty: Type) -> Type {
    while let Some(&next) = same.get(&ty) {
        let further = same.get(&next).copied().unwrap_or(next);
        same.insert(ty, further);
        ty = further;
    }
    ty
}

/// What kind of thing `attr` is, and its parts without their names. `None` for one that is like no other.
fn shape(ir: &Ir, attr: Attr) -> Option<(&'static str, Vec<Attr>)> {
    Some(match ir.attr_data(attr) {
        AttrData::Array(items) => ("array", items.to_vec()),
        AttrData::Dictionary(entries) => {
            let kept = entries.iter().filter(|entry| !matches!(ir.as_str(entry.name), Some(Ir::NAME | TWIN)));
            ("dictionary", kept.flat_map(|entry| [entry.name, entry.value]).collect())
        }
        AttrData::Type(ty) => match ir.type_data(ty) {
            TypeData::Function { inputs, results } => {
                let types = |types: &[Type]| types.iter().map(|&ty| Attr::from(ty)).collect::<Vec<_>>();
                ("function", [types(inputs), vec![Attr::UNIT], types(results)].concat())
            }
            TypeData::Dialect { descriptor, parameters, attrs } => {
                (descriptor.name(), parameters.iter().map(|it| it.unwrap_or(Attr::UNIT)).chain([attrs]).collect())
            }
            _ => return None,
        },
        _ => return None,
    })
}
