//! Resolves imports against exports.

use std::collections::BTreeSet;

use opsmith_ir::descriptor::EnumerantDescriptor;
use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Op, Trait, Type, TypeData, Value};
use opsmith_lean::{Gather, LeanMap, LeanSet};

use super::like_types::LikeTypes;
use super::{LinkOptions, Substitutions, clash};
use crate::enums::{DecorationKind, LinkageType};
use crate::layout::storage_of;
use crate::ops::{Bitcast, FunctionCall};
use crate::{Decorations, decoration};

const YIELDS: Trait = Trait::named("YieldsToExport");

/// A function or a variable that other modules know by a name.
struct Symbol {
    op: Op,
    /// As text spells it, which keeps the bytes that are not UTF-8.
    name: String,
    kind: LinkageType,
}

/// Lets one definition of each name serve its imports and its weak exports. Returns the functions whose calls need
/// [their arguments cast](cast_arguments).
pub(super) fn resolve(
    ir: &Ir,
    ops: &[Op],
    options: LinkOptions,
    substitutions: &mut Substitutions,
) -> Result<BTreeSet<Op>, Error> {
    let merged: LeanSet<Op> = substitutions.erased.iter().copied().gather();
    let symbols: Vec<Symbol> =
        ops.iter().filter(|op| !merged.contains(op)).filter_map(|&op| Symbol::of(ir, op)).collect();
    let (mut definitions, mut errors) = (LeanMap::<&str, &Symbol>::new(), Vec::new());
    for symbol in symbols.iter().filter(|symbol| symbol.kind != LinkageType::Import) {
        let chosen = definitions.entry(&symbol.name).or_insert(symbol);
        if chosen.op == symbol.op || symbol.is_weak(ir) {
            continue;
        }
        if !chosen.is_weak(ir) {
            errors.push(clash(ir, symbol.op, chosen.op, format!("{} is exported twice", symbol.name)));
        }
        *chosen = symbol;
    }
    Error::check(std::mem::take(&mut errors))?;

    let (mut like, mut mismatched) = (LikeTypes::default(), BTreeSet::new());
    for &Symbol { op, ref name, .. } in &symbols {
        let Some(definition) = definitions.get(name.as_str()).map(|symbol| symbol.op) else {
            // The client supplies a built-in.
            if options.executable && !ir.has(op, DecorationKind::BuiltIn) {
                let message = format!("{name} is imported, but no module exports it");
                errors.push(Diagnostic::new(ErrorKind::Transform, message).at(ir, op));
            }
            continue;
        };
        if definition == op {
            continue;
        }
        let types = [op, definition].map(|op| ir.result(op).map_or(Type::NONE, |symbol| ir.value_type(symbol)));
        if !like.unify(ir, types, substitutions) {
            let is_castable = differ_in_pointees(ir, types, &mut |pair| like.unify(ir, pair, substitutions));
            if !(is_castable && options.allow_pointer_mismatch) {
                let [wanted, found] = types.map(|ty| ir.show_type(ty));
                let error =
                    clash(ir, op, definition, format!("{name} has type {wanted} here, but is exported as {found}"));
                let advice = is_castable.then_some("--allow-pointer-mismatch casts the arguments of each call");
                errors.push(advice.into_iter().fold(error, Diagnostic::with_note));
            }
            mismatched.insert(definition);
        }
        substitutions.replace(ir, op, definition);
    }
    Error::check(errors).map(|()| mismatched)
}

impl Symbol {
    fn of(ir: &Ir, op: Op) -> Option<Symbol> {
        let is_linkage =
            |(kind, _): &(&EnumerantDescriptor, _)| kind.value() == DecorationKind::LinkageAttributes.value();
        let (linkage, value) = decoration::entries(ir, ir.attrs(op)).find(is_linkage)?;
        let [name, kind] = decoration::unpack(ir, linkage, value).first()?[..] else { return None };
        Some(Symbol { op, name: ir.show_attr(name), kind: ir.as_enum(kind)? })
    }

    fn is_weak(&self, ir: &Ir) -> bool {
        ir.registry().marks(self.kind, YIELDS)
    }
}

/// Whether two function types are alike but for what some of their parameters point to.
fn differ_in_pointees(ir: &Ir, types: [Type; 2], unify: &mut dyn FnMut([Type; 2]) -> bool) -> bool {
    let [TypeData::Function { inputs, results }, TypeData::Function { inputs: other_inputs, results: other_results }] =
        types.map(|ty| ir.type_data(ty))
    else {
        return false;
    };
    let share_storage = |ours, theirs| storage_of(ir, ours).is_some_and(|class| storage_of(ir, theirs) == Some(class));
    (inputs.len(), results.len()) == (other_inputs.len(), other_results.len())
        && results.iter().zip(other_results).all(|(&ours, &theirs)| unify([ours, theirs]))
        && inputs.iter().zip(other_inputs).all(|(&ours, &theirs)| unify([ours, theirs]) || share_storage(ours, theirs))
}

/// Gives each argument of a call of `function` the type of its parameter.
pub(super) fn cast_arguments(ir: &mut Ir, function: Op) -> Result<(), Error> {
    let symbol = ir.results(function)[0];
    let TypeData::Function { inputs, .. } = ir.type_data(ir.value_type(symbol)) else { return Ok(()) };
    let parameters = inputs.to_vec();
    for call in ir.uses(symbol).filter_map(|used| ir.cast::<FunctionCall>(used.op)).collect::<Vec<_>>() {
        let arguments: Vec<Value> = call.arguments(ir).to_vec();
        for ((argument, &wanted), position) in arguments.into_iter().zip(&parameters).zip(1..) {
            if ir.value_type(argument) != wanted {
                let cast = Bitcast::build_as(&mut ir.before(call), wanted, argument)?;
                ir.set_operand(call.into(), position, cast);
            }
        }
    }
    Ok(())
}
