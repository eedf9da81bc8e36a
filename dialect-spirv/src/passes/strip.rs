//! `--strip-debuginfo`.

use std::collections::BTreeSet;

use opsmith_ir::{Attr, Descriptor, Ir, Location, Op, Pass, Registry, Trait, View};

use super::remap::{Remap, blocks_of};
use crate::binary::AFTER_OPS;
use crate::module::all_modules;
use crate::ops::{EntryPoint, ExtInst, GlobalConstant, GraphEntryPointARM, TypeAnnotation};
use crate::types::StringType;
use crate::{Instruction, Module};

/// Names, and the note of how many debug instructions came before a phi.
const DROPPED: &[&str] = &[Ir::NAME, AFTER_OPS];

const DEBUG_INFO: Trait = Trait::named("DebugInfo");

/// The names that the debug sets are imported by, less their versions.
struct DebugImports(BTreeSet<&'static str>);

pub(super) fn pass() -> Pass {
    Pass::new(
        "strip-debuginfo",
        "Remove locations, and SPIR-V's names, sources, lines and debug instructions",
        |ir, _| {
            strip(ir);
            Ok(())
        },
    )
}

impl Module {
    /// Removes locations, names, sources, lines and the instructions of the debug-info sets. Entry points and linked
    /// symbols keep the names that clients know them by.
    pub fn strip_debug_info(&mut self) {
        strip(self);
    }
}

fn strip(ir: &mut Ir) {
    for module in all_modules(ir) {
        for op in ir.walk(module).collect::<Vec<_>>() {
            let described = if ir.has_trait(op, Trait::Alias) {
                ir.result(op).and_then(|alias| ir.defining_op(ir.resolve(alias)))
            } else {
                None
            };
            if is_debug_info(ir, described.unwrap_or(op)) {
                ir.erase(op);
            } else {
                keep_entry_name(ir, op);
            }
        }
        for string in ir.walk(module).filter(|&op| is_unused_string(ir, op)).collect::<Vec<_>>() {
            ir.erase(string);
        }
    }
    let mut annotations = Vec::new();
    for op in ir.root().into_iter().flat_map(|root| ir.walk(root)).collect::<Vec<_>>() {
        ir.set_location(op, Location::UNKNOWN);
        for block in blocks_of(ir, op) {
            for argument in ir.arguments(block).to_vec() {
                ir.set_argument_location(argument, Location::UNKNOWN);
            }
        }
        if ir.is::<TypeAnnotation>(op) && ir.attrs(op) != Attr::EMPTY {
            annotations.push(op);
        }
    }
    let mut remap = Remap::in_place(DROPPED);
    for module in all_modules(ir) {
        remap.apply(ir, module.id());
    }
    for op in annotations {
        if ir.attrs(op) == Attr::EMPTY {
            ir.erase(op);
        }
    }
}

pub(super) fn is_debug_info(ir: &Ir, op: Op) -> bool {
    // An instruction from a later version of its set has no op of its own.
    if let Some(unknown) = ir.cast::<ExtInst>(op) {
        return ir.registry().derived(DebugImports::new).0.iter().any(|import| unknown.set(ir).starts_with(import));
    }
    ir.has_trait(op, DEBUG_INFO) || debug_import(ir.descriptor(op)).is_some()
}

fn is_unused_string(ir: &Ir, op: Op) -> bool {
    let constant = ir.cast::<GlobalConstant>(op).filter(|it| ir.cast_type::<StringType>(it.r#type(ir)).is_some());
    constant.is_some_and(|constant| !ir.is_used(constant.result(ir)))
}

impl DebugImports {
    fn new(registry: &Registry) -> Self {
        DebugImports(registry.definitions().iter().copied().filter_map(debug_import).collect())
    }
}

fn debug_import(descriptor: &'static Descriptor) -> Option<&'static str> {
    let set = descriptor.payload::<Instruction>()?.set()?;
    set.has(DEBUG_INFO).then(|| set.import())
}

/// An entry point with no name of its own goes by its function's, which is about to be removed.
fn keep_entry_name(ir: &mut Ir, op: Op) {
    let is_entry_point = ir.is::<EntryPoint>(op) || ir.is::<GraphEntryPointARM>(op);
    if let Some(field) = ir.descriptor(op).attribute_index("name").filter(|_| is_entry_point) {
        let name = crate::structure::entry_name_of(ir, op);
        ir.set_property(op, field, name);
    }
}
