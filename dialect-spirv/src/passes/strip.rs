//! `--strip-debuginfo`.

use opsmith_ir::{Attr, Ir, Location, Op, Pass, Trait, View};

use super::remap::{Remap, blocks_of};
use crate::binary::AFTER_OPS;
use crate::module::all_modules;
use crate::ops::{
    EntryPoint, ExtInst, GraphEntryPointARM, Line, ModuleProcessed, NoLine, Source, SourceContinued, SourceExtension,
    TypeAnnotation,
};
use crate::{Instruction, Module};

/// Names, and the note of how many debug instructions came before a phi.
const DROPPED: &[&str] = &[Ir::NAME, AFTER_OPS];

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
        for op in ir.body_block(module).into_iter().flat_map(|body| ir.ops(body)).collect::<Vec<_>>() {
            let is_string = |&value: &_| ir.cast_type::<crate::types::StringType>(ir.value_type(value)).is_some();
            if ir.result(op).filter(is_string).is_some_and(|string| ir.uses(string).next().is_none()) {
                ir.erase(op);
            }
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
    let descriptor = ir.descriptor(op);
    let core = [
        Line::DESCRIPTOR,
        NoLine::DESCRIPTOR,
        Source::DESCRIPTOR,
        SourceContinued::DESCRIPTOR,
        SourceExtension::DESCRIPTOR,
        ModuleProcessed::DESCRIPTOR,
    ];
    let set = descriptor.payload::<Instruction>().and_then(|instruction| instruction.set);
    // An instruction from a later version of its set has no op of its own.
    let import = set.map(|set| set.import).or_else(|| Some(ir.cast::<ExtInst>(op)?.set(ir)));
    core.contains(&descriptor) || import.is_some_and(|import| import.contains("DebugInfo"))
}

/// An entry point with no name of its own goes by its function's, which is about to be removed.
fn keep_entry_name(ir: &mut Ir, op: Op) {
    let is_entry_point = ir.is::<EntryPoint>(op) || ir.is::<GraphEntryPointARM>(op);
    if let Some(field) = ir.descriptor(op).attribute_index("name").filter(|_| is_entry_point) {
        let name = crate::structure::entry_name_of(ir, op);
        ir.set_property(op, field, name);
    }
}
