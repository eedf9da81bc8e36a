//! Checks on a module as a whole, and on the ops that name its symbols.

use opsmith_ir::{Descriptor, Diagnostic, Ir, Op, Trait, Value, View};
use opsmith_lean::LeanSet;

use crate::attrs::{LinkageAttributesAttr, VceAttr};
use crate::enums::LinkageType;
use crate::ops::{AddressOf, EntryPoint, Func, GlobalVariable, Graph, GraphEntryPointARM, ModuleOp, ReferenceOf};
use crate::structure::entry_name_of;

pub(crate) fn module(op: ModuleOp, ir: &Ir) -> Result<(), Diagnostic> {
    if op.vce_triple(ir).is_some_and(|triple| ir.cast_attr::<VceAttr>(triple).is_none()) {
        return Err(Diagnostic::error("what it requires must be a #spirv.vce"));
    }
    let may_hold_barred = ir.kinds().iter().any(|kind| is_barred(kind) && !kind.has(Trait::SymbolTable));
    let is_foreign = |kind: &Descriptor| kind.dialect() != "spirv" || kind == ModuleOp::DESCRIPTOR;
    let (mut entry_points, mut passed) = (LeanSet::new(), None);
    for inner in ir.body_ops(op) {
        let fault = |message: &str| Err(Diagnostic::error(message).at(ir, inner));
        let kind = ir.descriptor(inner);
        if passed.replace(kind) != Some(kind) && is_foreign(kind) {
            return fault(&format!("cannot hold a '{}'", kind.name()));
        }
        if let Some(entry) = ir.cast::<EntryPoint>(inner)
            && !entry_points.insert((entry.execution_model(ir), entry_name_of(ir, inner)))
        {
            return fault("has two entry points of one name and one execution model");
        }
        if ir.is::<Func>(inner) {
            check_body(ir, inner, may_hold_barred)?;
        }
    }
    Ok(())
}

fn check_body(ir: &Ir, function: Op, may_hold_barred: bool) -> Result<(), Diagnostic> {
    let linkage = ir.attr(function, "linkage_attributes").and_then(|attr| ir.cast_attr::<LinkageAttributesAttr>(attr));
    let is_imported = linkage.is_some_and(|linkage| linkage.linkage_type(ir) == LinkageType::Import);
    if is_imported != ir.body_block(function).and_then(|entry| ir.first_op(entry)).is_none() {
        let fault = if is_imported { "a body and Import linkage" } else { "no body and no Import linkage" };
        return Err(Diagnostic::error(format!("cannot hold a function that has {fault}")).at(ir, function));
    }
    match may_hold_barred.then(|| ir.ops_in(function).find(|&op| is_barred(ir.descriptor(op)))).flatten() {
        Some(op) => Err(Diagnostic::error(format!("cannot hold a '{}'", ir.descriptor(op).name())).at(ir, op)),
        None => Ok(()),
    }
}

/// Other dialects may stand in a function until they are lowered, but these two have no lowering.
fn is_barred(kind: &Descriptor) -> bool {
    ["builtin", "func"].contains(&kind.dialect())
}

pub(crate) fn entry_point(op: EntryPoint, ir: &Ir) -> Result<(), Diagnostic> {
    check_entry::<Func>(ir, op.function(ir), op.interface(ir))
}

pub(crate) fn graph_entry_point(op: GraphEntryPointARM, ir: &Ir) -> Result<(), Diagnostic> {
    check_entry::<Graph>(ir, ir.operands(op.into())[0], op.interface(ir))
}

fn check_entry<V: View<Id = Op>>(ir: &Ir, entry: Value, interface: &[Value]) -> Result<(), Diagnostic> {
    if ir.defined_by::<V>(entry).is_none() {
        return Err(Diagnostic::error(format!("must name a '{}'", V::DESCRIPTOR.name())));
    }
    match interface.iter().position(|&value| ir.defined_by::<GlobalVariable>(value).is_none()) {
        Some(position) => Err(Diagnostic::error(format!("item {position} of the interface must be a global variable"))),
        None => Ok(()),
    }
}

pub(crate) fn address_of(op: AddressOf, ir: &Ir) -> Result<(), Diagnostic> {
    let variable = op.variable(ir);
    if ir.defined_by::<GlobalVariable>(variable).is_none() {
        return Err(Diagnostic::error("must name a global variable"));
    }
    Ok(())
}

pub(crate) fn reference_of(op: ReferenceOf, ir: &Ir) -> Result<(), Diagnostic> {
    let symbol = op.spec_const(ir);
    if ir.defined_by::<GlobalVariable>(symbol).is_some() {
        return Err(Diagnostic::error("cannot name a global variable").with_note("use 'spirv.mlir.addressof'"));
    }
    Ok(())
}
