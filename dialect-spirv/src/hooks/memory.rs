//! Checks on variables, loads, stores and copies.

use opsmith_ir::{Attr, Diagnostic, Ir, Op, Trait, Value};

use super::constants::is_constant;
use super::types::is_unsized;
use crate::enums::StorageClass;
use crate::ops::{GlobalVariable, Load, Store, Variable};
use crate::type_model::storage_of;

const READ_ONLY: Trait = Trait::named("ReadOnly");
const NOT_SHARED: Trait = Trait::named("NotShared");

const ALIGNED: u32 = 0x2;
const MAKE_AVAILABLE: u32 = 0x8;
const MAKE_VISIBLE: u32 = 0x10;
const NON_PRIVATE: u32 = 0x20;

pub(crate) fn variable(op: Variable, ir: &Ir) -> Result<(), Diagnostic> {
    check_initializer(ir, op.initializer(ir))
}

pub(crate) fn global_variable(op: GlobalVariable, ir: &Ir) -> Result<(), Diagnostic> {
    check_initializer(ir, op.initializer(ir))
}

fn check_initializer(ir: &Ir, initializer: Option<Value>) -> Result<(), Diagnostic> {
    let is_fixed = |value| is_constant(ir, value) || ir.defined_by::<GlobalVariable>(value).is_some();
    if initializer.is_none_or(is_fixed) {
        return Ok(());
    }
    Err(Diagnostic::error("the initializer must be a constant, a specialization constant or a global variable"))
}

pub(crate) fn load(op: Load, ir: &Ir) -> Result<(), Diagnostic> {
    if is_unsized(ir, ir.value_type(op.result(ir))) {
        return Err(Diagnostic::error("a runtime array cannot be loaded whole"));
    }
    check_access(ir, op.into(), 0, &[op.ptr(ir)], MAKE_AVAILABLE)
}

pub(crate) fn store(op: Store, ir: &Ir) -> Result<(), Diagnostic> {
    if let Some(class) = storage_class(ir, op.ptr(ir)).filter(|&class| ir.registry().marks(class, READ_ONLY)) {
        return Err(Diagnostic::error(format!("cannot write to the storage class {class:?}, which is read-only")));
    }
    check_access(ir, op.into(), 0, &[op.ptr(ir)], MAKE_VISIBLE)
}

/// The memory operands of a cooperative matrix's load or store, whose specs say which bits they bar.
pub(crate) fn cooperative_access(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    check_access(ir, op, 0, &ir.operands(op)[..1], 0)
}

/// A lone mask speaks of both pointers. Of two masks, the first is the target's and the second the source's.
pub(crate) fn copy(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let pointers = &ir.operands(op)[..2];
    if ir.property(op, 2).is_none() && ir.property(op, 3).is_none() {
        return check_access(ir, op, 0, pointers, 0);
    }
    if ir.property(op, 0).is_none() {
        return Err(Diagnostic::error("the source can have memory operands only if the target has some"));
    }
    check_access(ir, op, 0, &pointers[..1], MAKE_VISIBLE)?;
    check_access(ir, op, 2, &pointers[1..], MAKE_AVAILABLE)
}

/// Checks the mask in the attribute `field` and the literals after it, for an access through `pointers`.
fn check_access(ir: &Ir, op: Op, field: usize, pointers: &[Value], barred: u32) -> Result<(), Diagnostic> {
    let (mask, literals) = (ir.property(op, field), ir.property(op, field + 1));
    if mask.is_none() && literals.is_none() {
        return Ok(());
    }
    check_memory_access(ir, mask, literals)?;
    let bits = mask_bits(ir, mask);
    if bits & barred != 0 {
        let name = if barred == MAKE_VISIBLE { "MakePointerVisible" } else { "MakePointerAvailable" };
        let kind = if barred == MAKE_VISIBLE { "write" } else { "read" };
        return Err(Diagnostic::error(format!("a {kind} cannot have the memory operand {name}")));
    }
    let is_private = |&class: &StorageClass| ir.registry().marks(class, NOT_SHARED);
    match pointers.iter().filter_map(|&pointer| storage_class(ir, pointer)).find(is_private) {
        Some(class) if bits & NON_PRIVATE != 0 => {
            Err(Diagnostic::error(format!("NonPrivatePointer needs shared memory, not the storage class {class:?}")))
        }
        _ => Ok(()),
    }
}

/// What holds for the memory operands of any op.
pub(crate) fn check_memory_access(ir: &Ir, mask: Option<Attr>, literals: Option<Attr>) -> Result<(), Diagnostic> {
    let bits = mask_bits(ir, mask);
    let fault = match alignment(ir, mask, literals) {
        Some(bytes) if !bytes.is_power_of_two() => format!("the alignment must be a power of two, but is {bytes}"),
        _ if bits & (MAKE_AVAILABLE | MAKE_VISIBLE) != 0 && bits & NON_PRIVATE == 0 => {
            "MakePointerAvailable and MakePointerVisible need NonPrivatePointer".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::error(fault))
}

/// The alignment that memory operands promise.
pub(crate) fn alignment(ir: &Ir, mask: Option<Attr>, literals: Option<Attr>) -> Option<u64> {
    // `Aligned` is the lowest bit that takes a literal, so its own comes first.
    let first = literals.and_then(|literals| ir.as_array(literals).map_or(Some(literals), |all| all.first().copied()));
    ir.as_unsigned(first.filter(|_| mask_bits(ir, mask) & ALIGNED != 0)?)
}

fn mask_bits(ir: &Ir, mask: Option<Attr>) -> u32 {
    mask.and_then(|mask| ir.as_unsigned(mask)).unwrap_or(0) as u32
}

/// The storage class that a typed or untyped pointer points into.
pub(crate) fn storage_class(ir: &Ir, pointer: Value) -> Option<StorageClass> {
    storage_of(ir, ir.value_type(pointer))
}
