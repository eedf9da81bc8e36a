//! MLIR 22 gives `Block` to each struct that a pointer into a buffer points to, which a part of a buffer must not have.
//! So code must reach the members of such a struct with no pointer to the whole.

use opsmith_ir::{Builder, Error, Ir, Op, Type, Use, Value, View};
use opsmith_lean::{Gather, LeanSet};

use super::report::Report;
use crate::binary::undecorated_block;
use crate::enums::DecorationKind;
use crate::ops::{AccessChain, CompositeConstruct, CompositeExtract, Load, ModuleOp, Store};
use crate::target::survey::Survey;
use crate::types::{PointerType, StructType};
use crate::{Decorated, Decorations};

/// How many members the loads and stores of one module may be split into. Structs that share parts have many.
const MOST_MEMBERS: usize = 1 << 20;

/// Removes those pointers where it can, and reports the rest.
pub(super) fn avoid(ir: &mut Ir, module: ModuleOp, report: &mut Report) -> Result<(), Error> {
    if barred_pointers(ir, module).is_empty() {
        return Ok(());
    }
    let mut pending: Vec<AccessChain> = ir.walk(module).filter_map(|op| ir.cast(op)).collect();
    pending.reverse();
    let mut budget = MOST_MEMBERS;
    while let Some(chain) = pending.pop() {
        let pointer = chain.result(ir);
        let Some(whole) = struct_behind(ir, ir.value_type(pointer)) else { continue };
        let members = whole.members(ir).len();
        for used in ir.uses(pointer).filter(|used| used.position == 0).collect::<Vec<Use>>() {
            if let Some(inner) = ir.cast(used.op) {
                join(ir, chain, inner);
            } else if let Some(left) = budget.checked_sub(members) {
                budget = left;
                pending.extend(split(ir, chain, members, used.op)?);
            }
        }
        ir.erase_if_unused(chain);
    }
    for (_, user) in barred_pointers(ir, module) {
        report.lacks(ir, user, "pointer to a struct inside a buffer: it would decorate the struct as a Block");
    }
    Ok(())
}

/// Each type of pointer to a struct that is part of a buffer, with its first user.
fn barred_pointers(ir: &Ir, module: ModuleOp) -> Vec<(Type, Op)> {
    let survey = Survey::new(ir, module);
    let is_whole = |&ty: &Type| {
        ir.cast_type::<StructType>(ty).is_some() || ir.has(Decorated::Type(ty), DecorationKind::ArrayStride)
    };
    let wholes = survey.types.iter().map(|&(ty, _)| ty).filter(is_whole);
    let nested: LeanSet<Type> = wholes.flat_map(|ty| survey.parts(ty)).map(|part| survey.innermost(part)).gather();
    let is_barred = |&(ty, _): &(Type, Op)| struct_behind(ir, ty).is_some_and(|it| nested.contains(&it.into()));
    survey.types.iter().copied().filter(is_barred).collect()
}

/// The struct that MLIR would decorate on account of `pointer`.
fn struct_behind(ir: &Ir, pointer: Type) -> Option<StructType> {
    undecorated_block(ir, pointer).and(ir.cast_type(ir.cast_type::<PointerType>(pointer)?.pointee(ir)))
}

/// Makes `inner`, which goes on from `outer`, start where that does.
fn join(ir: &mut Ir, outer: AccessChain, inner: AccessChain) {
    let mut draft = ir.draft_of(inner.id());
    draft.set_operand_field(0, &[outer.base_ptr(ir)]);
    draft.set_operand_field(1, &[outer.indices(ir), inner.indices(ir)].concat());
    ir.update_op(inner.id(), &draft);
}

/// Turns `user`, if it is a plain load or store through `chain`, into one for each member. Returns their chains.
fn split(ir: &mut Ir, chain: AccessChain, members: usize, user: Op) -> Result<Vec<AccessChain>, Error> {
    let load = ir.cast::<Load>(user).filter(|load| load.memory_access(ir).is_none());
    let stored = ir.cast::<Store>(user).filter(|store| store.memory_access(ir).is_none()).map(|store| store.value(ir));
    if load.is_none() && stored.is_none() {
        return Ok(Vec::new());
    }
    let (builder, mut chains, mut parts) = (&mut ir.before(user), Vec::new(), Vec::new());
    for index in 0..members as u32 {
        let member = member_pointer(builder, chain, index)?;
        chains.extend(builder.defined_by::<AccessChain>(member));
        if let Some(whole) = stored {
            let part = CompositeExtract::build(builder, whole, &[index])?;
            Store::build(builder, member, part)?;
        } else {
            parts.push(Load::build(builder, member)?);
        }
    }
    if let Some(loaded) = load.map(|load| load.result(builder)) {
        let whole = CompositeConstruct::build_as(builder, builder.value_type(loaded), &parts)?;
        ir.replace_uses(loaded, whole);
    }
    ir.erase(user);
    Ok(chains)
}

fn member_pointer(builder: &mut Builder<'_>, chain: AccessChain, index: u32) -> Result<Value, Error> {
    let last = builder.constant(index);
    let (base, indices) = (chain.base_ptr(builder), [chain.indices(builder), &[last]].concat());
    AccessChain::build(builder, base, &indices)
}
