//! Resolves imports against exports.

use opsmith_ir::{Attr, AttrData, Error, Ir, Op, Parameter, Type, TypeData};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Substitutions, clash};
use crate::Decorations;
use crate::binary::TWIN;
use crate::enums::{DecorationKind, LinkageType};

pub(super) fn resolve(ir: &Ir, items: &[Item], substitutions: &mut Substitutions) -> Result<(), Error> {
    let merged: FxHashSet<Op> = substitutions.erased.iter().copied().collect();
    let linked = items.iter().filter(|item| !merged.contains(&item.op)).filter_map(|item| linkage(ir, item.op));
    let (imports, exports): (Vec<_>, Vec<_>) = linked.partition(|(_, _, kind)| *kind == LinkageType::Import);
    let (mut exported, mut alike, mut errors) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
    for (op, name, kind) in exports.iter().chain(&imports) {
        let first = if *kind == LinkageType::Import {
            exported.get(name).copied()
        } else {
            Some(*exported.entry(name).or_insert((*op, *kind)))
        };
        let Some((definition, first_kind)) = first.filter(|&(definition, _)| definition != *op) else { continue };
        let types = [*op, definition].map(|op| ir.result(op).map_or(Type::NONE, |symbol| ir.value_type(symbol)));
        if *kind != LinkageType::Import && [*kind, first_kind].contains(&LinkageType::Export) {
            errors.push(clash(ir, *op, definition, format!("{name:?} is exported twice")));
        } else if unify(ir, types, &mut alike, &mut substitutions.types) {
            substitutions.replace(ir, *op, definition);
        } else {
            let [wanted, found] = types.map(|ty| ir.show_type(ty));
            errors.push(clash(
                ir,
                *op,
                definition,
                format!("{name:?} has type {wanted} here, but is exported as {found}"),
            ));
        }
    }
    Error::check(errors)
}

fn linkage(ir: &Ir, op: Op) -> Option<(Op, String, LinkageType)> {
    let decoration = ir.decoration(op, DecorationKind::LinkageAttributes)?;
    match decoration.parameters().collect::<Vec<_>>()[..] {
        [Parameter::String(name), kind] => Some((op, name.clone(), LinkageType::from_value(kind.number()?))),
        _ => None,
    }
}

/// Whether two types differ only in their names. If so, their like parts come to stand for one another in `same`.
///
/// `alike` has the pairs that earlier calls have met. Those are not compared again: after a mismatch nothing is linked
/// anyway, though another import with the same fault may then go unreported.
fn unify(
    ir: &Ir,
    [imported, exported]: [Type; 2],
    alike: &mut FxHashSet<(Attr, Attr)>,
    same: &mut FxHashMap<Type, Type>,
) -> bool {
    let mut pending = vec![(Attr::from(imported), Attr::from(exported))];
    while let Some((ours, theirs)) = pending.pop() {
        if ours == theirs || alike.contains(&(ours, theirs)) {
            continue;
        }
        match shape(ir, ours).zip(shape(ir, theirs)) {
            Some(((kind, parts), (other, others))) if kind == other && parts.len() == others.len() => {
                pending.extend(parts.into_iter().zip(others));
            }
            _ => return false,
        }
        alike.insert((ours, theirs));
        if let Some((ours, theirs)) = ours.as_type().zip(theirs.as_type()) {
            // Two modules may each import from the other, so each set of like types keeps the one that was made first.
            let (ours, theirs) = (first_like(same, ours), first_like(same, theirs));
            if ours != theirs {
                same.insert(ours.max(theirs), ours.min(theirs));
            }
        }
    }
    true
}

/// The type that stands for `ty`. Each call halves the way to it.
fn first_like(same: &mut FxHashMap<Type, Type>, mut ty: Type) -> Type {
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
