//! Checks on a module as a whole, and on the ops that name its symbols.

use std::collections::HashSet;

use opsmith_ir::{Diagnostic, Ir, Op, Value, View};

use super::constants::check_type;
use crate::attrs::{LinkageAttributesAttr, VceAttr};
use crate::enums::LinkageType;
use crate::ops::{AddressOf, EntryPoint, Func, GlobalVariable, Graph, GraphEntryPointARM, ModuleOp, ReferenceOf};

pub(crate) fn module(op: ModuleOp, ir: &Ir) -> Result<(), Diagnostic> {
    if op.vce_triple(ir).is_some_and(|triple| ir.cast_attr::<VceAttr>(triple).is_none()) {
        return Err(Diagnostic::error("what it requires must be a #spirv.vce"));
    }
    let mut entry_points = HashSet::new();
    for inner in ir.body_block(op).into_iter().flat_map(|block| ir.ops(block)) {
        let fault = |message: &str| Err(Diagnostic::error(message).at(ir, inner));
        if ir.descriptor(inner).dialect() != "spirv" || ir.is::<ModuleOp>(inner) {
            return fault(&format!("cannot hold a '{}'", ir.descriptor(inner).name()));
        }
        if let Some(entry) = ir.cast::<EntryPoint>(inner)
            && !entry_points.insert((entry.execution_model(ir), entry.entry_name(ir)))
        {
            return fault("has two entry points of one name and one execution model");
        }
        if ir.is::<Func>(inner) {
            check_body(ir, inner)?;
        }
    }
    Ok(())
}

fn check_body(ir: &Ir, function: Op) -> Result<(), Diagnostic> {
    let linkage = ir.attr(function, "linkage_attributes").and_then(|attr| ir.cast_attr::<LinkageAttributesAttr>(attr));
    let is_imported = linkage.is_some_and(|linkage| linkage.linkage_type(ir) == LinkageType::Import);
    if !is_imported && ir.body_block(function).and_then(|entry| ir.first_op(entry)).is_none() {
        return Err(
            Diagnostic::error("can hold a function with no body only if it has Import linkage").at(ir, function)
        );
    }
    // Other dialects may stand here until they are lowered, but these two have no lowering.
    let blocks = ir.regions(function).iter().flat_map(|&region| ir.blocks(region));
    let is_barred = |&op: &Op| ["builtin.", "func."].iter().any(|prefix| ir.descriptor(op).name().starts_with(prefix));
    match blocks.flat_map(|block| ir.ops(block)).find(is_barred) {
        Some(op) => Err(Diagnostic::error(format!("cannot hold a '{}'", ir.descriptor(op).name())).at(ir, op)),
        None => Ok(()),
    }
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
    check_type(ir, "the result", ir.value_type(variable), ir.value_type(op.result(ir)))
}

pub(crate) fn reference_of(op: ReferenceOf, ir: &Ir) -> Result<(), Diagnostic> {
    let symbol = op.spec_const(ir);
    if ir.defined_by::<GlobalVariable>(symbol).is_some() {
        return Err(Diagnostic::error("cannot name a global variable").with_note("use 'spirv.mlir.addressof'"));
    }
    check_type(ir, "the result", ir.value_type(symbol), ir.value_type(op.result(ir)))
}
