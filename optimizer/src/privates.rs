//! Private globals: one that nothing reads goes, and one that only an entry function uses becomes its local.

use opsmith_ir::semantics::effects;
use opsmith_ir::{Ir, Op, Value};
use opsmith_spirv::SpirvTypes;
use opsmith_spirv::enums::StorageClass;
use opsmith_spirv::ops::EntryPoint;
use opsmith_transforms::{Dialect, Memory, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::Spirv;
use crate::facts::pointee;
use crate::imperative::{compute, local_variable};

/// The loads, stores and access chains of a global, each chain before its users.
#[derive(Default)]
struct Usage {
    ops: Vec<Op>,
    functions: Vec<Op>,
    is_read: bool,
}

/// Says whether anything changed. `edited` gains the functions that did.
pub(crate) fn narrow(ir: &mut Ir, module: Op, dialect: &Spirv, edited: &mut Vec<Op>) -> bool {
    let globals: Vec<Op> = ir.body_ops(module).filter(|&op| dialect.is_private(ir, op)).collect();
    let (mut gone, mut runs_once) = (FxHashSet::default(), FxHashMap::default());
    for &global in &globals {
        let pointer = ir.results(global)[0];
        let Some(usage) = usage(ir, dialect, pointer) else { continue };
        match usage.functions[..] {
            _ if !usage.is_read => usage.ops.iter().for_each(|&op| ir.erase(op)),
            [function] if *runs_once.entry(function).or_insert_with(|| is_only_entered(ir, dialect, function)) => {
                localize(ir, global, function, &usage);
            }
            _ => continue,
        }
        edited.extend(usage.functions);
        gone.insert(pointer);
    }
    for entry in ir.body_ops(module).filter(|&op| !gone.is_empty() && ir.is::<EntryPoint>(op)).collect::<Vec<_>>() {
        let mut draft = ir.draft_of(entry);
        let interface: Vec<Value> = draft.operand_field(1).iter().copied().filter(|it| !gone.contains(it)).collect();
        draft.set_operand_field(1, &interface);
        ir.update_op(entry, &draft);
    }
    for global in globals {
        if gone.contains(&ir.results(global)[0]) {
            ir.erase(global);
        }
    }
    !gone.is_empty()
}

/// None if anything but plain loads, stores and entry points can see the global.
fn usage(ir: &Ir, dialect: &Spirv, global: Value) -> Option<Usage> {
    let mut usage = Usage::default();
    let mut pending = vec![Some(global).filter(|_| dialect.facts.memory_behind(ir, Some(global)) == Memory::Own)?];
    while let Some(pointer) = pending.pop() {
        if ir.is_mentioned(pointer) {
            return None;
        }
        for used in ir.uses(pointer).filter(|used| !ir.is::<EntryPoint>(used.op)) {
            let function = ir.parent_op(used.op).filter(|&parent| dialect.may_change(ir, parent))?;
            match Role::of(ir.descriptor(used.op)) {
                _ if used.position != 0 || effects(ir, used.op).observable => return None,
                Role::Part => pending.push(ir.results(used.op)[0]),
                Role::Load => usage.is_read = true,
                Role::Store => {}
                _ => return None,
            }
            usage.ops.push(used.op);
            usage.functions.push(function);
        }
    }
    usage.functions.sort_unstable();
    usage.functions.dedup();
    Some(usage)
}

/// Whether `function` is an entry point that nothing calls, so that it runs once in an invocation.
fn is_only_entered(ir: &Ir, dialect: &Spirv, function: Op) -> bool {
    let users: Vec<Op> = ir.uses(ir.results(function)[0]).map(|used| used.op).collect();
    let is_declaration = |&op: &Op| {
        ir.parent_op(op) == ir.parent_op(function) && ir.results(op).is_empty()
            || dialect.role(ir.descriptor(op)) == Role::Debug
    };
    let is_exported = !dialect.is_discardable(ir, function);
    !is_exported && users.iter().any(|&op| ir.is::<EntryPoint>(op)) && users.iter().all(is_declaration)
}

fn localize(ir: &mut Ir, global: Op, function: Op, usage: &Usage) {
    let local_type = |ir: &mut Ir, pointer: Value| {
        let ty = pointee(ir, ir.value_type(pointer)).expect("it points into a typed variable");
        ir.pointer(StorageClass::Function, ty)
    };
    let (pointer, mut draft) = (ir.results(global)[0], local_variable(ir));
    draft.set_operand_field(0, ir.operands(global));
    draft.result_types.push(local_type(ir, pointer));
    draft.attrs = ir.attrs(global);
    let first = ir.body_block(function).and_then(|entry| ir.first_op(entry)).expect("the function uses the global");
    let local = compute(ir, draft, first);
    for &op in &usage.ops {
        if ir.operands(op)[0] == pointer {
            ir.set_operand(op, 0, local);
        }
        if Role::of(ir.descriptor(op)) == Role::Part {
            let ty = local_type(ir, ir.results(op)[0]);
            ir.set_value_type(ir.results(op)[0], ty);
        }
    }
}
