//! Module scope as MLIR has it: only symbols, with names of their own, each before the ops that name it.

use opsmith_ir::{Ir, Op, Trait, Value, ValueMap};
use opsmith_lean::{Collection, Gather, LeanMap, LeanSet};

use super::report::Report;
use crate::ops::{EntryPoint, GlobalVariable, GraphEntryPointARM, ModuleOp};
use crate::structure::entry_name_of;

/// Hands out names that differ from one another.
#[derive(Default)]
pub(super) struct Names {
    taken: LeanSet<String>,
    suffixes: LeanMap<String, usize>,
}

impl Names {
    pub(super) fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let suffix = self.suffixes.entry(wanted.to_owned()).or_default();
            *suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        name
    }
}

pub(super) fn top_ops(ir: &Ir, module: ModuleOp) -> Vec<Op> {
    ir.body_ops(module).collect()
}

/// Gives each named symbol one name that no other has. An entry point's function gets the name of the entry point.
pub(super) fn name(ir: &mut Ir, module: ModuleOp, report: &mut Report) {
    let (mut names, mut wanted) = (Names::default(), LeanMap::<Value, String>::new());
    let ops = top_ops(ir, module);
    for &op in &ops {
        let of_function = ir.cast::<EntryPoint>(op).map(|entry| (entry.function(ir), entry.entry_name(ir)));
        let of_graph = ir.cast::<GraphEntryPointARM>(op).map(|entry| (entry.graph(ir), entry.entry_name(ir)));
        let Some((function, name)) = of_function.or(of_graph) else { continue };
        let is_text = entry_name_of(ir, op).is_some_and(|name| ir.as_str(name).is_some());
        if wanted.entry(function).or_insert_with(|| names.claim(name)) != name || is_placeholder(name) || !is_text {
            report.lacks(ir, op, format!("entry point whose name, here {name:?}, cannot be that of its function"));
        }
        let field = ir.descriptor(op).attribute_index("name");
        field.into_iter().for_each(|field| ir.set_property(op, field, None));
    }
    for op in ops {
        let is_kept = !ir.has_trait(op, Trait::ConstantLike) && !ir.has_trait(op, Trait::Alias);
        let Some(symbol) = ir.result(op).filter(|_| is_kept && ir.has_trait(op, Trait::Symbol)) else { continue };
        let own = ir.name(op).filter(|name| !is_placeholder(name));
        let new = wanted.remove(&symbol).or_else(|| own.map(|own| names.claim(own))).map(|new| ir.string_attr(&new));
        if ir.attr(op, Ir::NAME).is_some_and(|old| Some(old) != new) {
            report.dropped(op, "the names of symbols that MLIR must know by another");
        }
        ir.set_attr(op, Ir::NAME, new);
    }
}

/// Whether text would take it for a symbol with no name.
fn is_placeholder(name: &str) -> bool {
    name.is_empty() || name.strip_prefix('_').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Copies the ops at module scope that give a value but are no symbols into each function that needs them.
pub(super) fn sink_values(ir: &mut Ir, module: ModuleOp, report: &mut Report) {
    let ops = top_ops(ir, module);
    let is_loose = |&op: &Op| ir.result(op).is_some() && !ir.has_trait(op, Trait::Symbol);
    let loose: LeanSet<Op> = ops.iter().copied().filter(is_loose).gather();
    let sources = |ir: &Ir, user: Op| -> Vec<(Op, bool)> {
        let defining = ir.walk(user).flat_map(|op| ir.operands(op)).filter_map(|&value| ir.defining_op(value));
        defining.filter(|source| loose.contains(source)).map(|source| (source, false)).collect()
    };
    let mut needed = LeanSet::new();
    for &top in ops.iter().filter(|op| !loose.is_empty() && !loose.contains(op)) {
        let mut pending = sources(ir, top);
        let Some(entry) = ir.body_block(top) else { continue };
        pending.reverse();
        let (first, users) = (ir.first_op(entry), ir.walk(top).collect::<Vec<_>>());
        let (mut map, mut seen) = (ValueMap::default(), LeanSet::new());
        while let Some((op, is_ready)) = pending.pop() {
            if is_ready {
                let copy = ir.copy_op(op, &mut map);
                ir.move_op(copy, entry, first);
            } else if seen.insert(op) {
                pending.push((op, true));
                pending.extend(sources(ir, op));
            }
        }
        for user in users {
            for position in 0..ir.operands(user).len() {
                ir.set_operand(user, position, map.get(ir.operands(user)[position]));
            }
        }
        needed.add_all(seen);
    }
    for op in ops.into_iter().filter(|op| loose.contains(op)) {
        if !ir.descriptor(op).has(super::peer::IN_MLIR) {
            report.lacks(ir, op, format!("op '{}'", ir.descriptor(op).name()));
        } else if !needed.contains(&op) {
            report.dropped(op, "computed constants that no function uses");
        }
        ir.erase(op);
    }
}

/// Puts constants first, then variables, then functions, and last what is said about those.
pub(super) fn sort(ir: &mut Ir, module: ModuleOp) {
    let (Some(body), mut ops) = (ir.body_block(module), top_ops(ir, module)) else { return };
    ops.sort_by_key(|&op| {
        (!ir.has_trait(op, Trait::Symbol), ir.has_trait(op, Trait::FunctionLike), ir.is::<GlobalVariable>(op))
    });
    ops.into_iter().for_each(|op| ir.move_op(op, body, None));
}
