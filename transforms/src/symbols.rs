//! Removes the symbols that nothing needs.

use opsmith_ir::parts::{Step, Walk};
use opsmith_ir::{AttrData, Ir, Op, Trait};
use rustc_hash::FxHashSet;

use crate::{Role, Transformer};

impl Transformer<'_> {
    pub(crate) fn remove_dead_symbols(&self, ir: &mut Ir, module: Op) -> bool {
        let named = self.names_in_attributes(ir, module);
        let (candidates, mut live): (Vec<Op>, Vec<Op>) =
            ir.body_ops(module).partition(|&op| self.can_discard(ir, op, &named));
        let mut dead: FxHashSet<Op> = candidates.iter().copied().collect();
        while let Some(holder) = live.pop().filter(|_| !dead.is_empty()) {
            let used = ir.walk(holder).flat_map(|op| ir.operands(op)).filter_map(|&operand| ir.defining_op(operand));
            live.extend(used.filter(|&op| ir.has_trait(op, Trait::Symbol) && dead.remove(&op)));
        }
        candidates.into_iter().filter(|op| dead.contains(op)).for_each(|op| self.erase_symbol(ir, op));
        !dead.is_empty()
    }

    /// Whether only the uses of its value keep `op`.
    pub(crate) fn can_discard(&self, ir: &Ir, op: Op, named: &FxHashSet<String>) -> bool {
        ir.has_trait(op, Trait::Symbol)
            && ir.result(op).is_some_and(|value| !ir.is_mentioned(value))
            && self.dialect.is_discardable(ir, op)
            && (named.is_empty() || ir.name(op).is_none_or(|name| !named.contains(name)))
    }

    pub(crate) fn erase_symbol(&self, ir: &mut Ir, symbol: Op) {
        // Its line would become that of the next.
        while let Some(line) = ir.previous_op(symbol).filter(|&op| self.role(ir, op) == Role::Line) {
            ir.erase(line);
        }
        ir.erase(symbol);
    }

    /// Every name in a symbol reference, anywhere in the program, if one could keep a symbol of `module`.
    pub(crate) fn names_in_attributes(&self, ir: &Ir, module: Op) -> FxHashSet<String> {
        let (mut walk, mut names) = (Walk::default(), FxHashSet::default());
        let matters = self.dialect.refers_by_name() && ir.body_ops(module).any(|op| self.can_discard(ir, op, &names));
        for op in ir.root().filter(|_| matters).into_iter().flat_map(|root| ir.walk(root)) {
            ir.properties(op).flatten().chain([ir.attrs(op)]).for_each(|attr| walk.add_root(attr));
            while let Some(step) = walk.step(ir) {
                if let Step::Enter(attr) = step
                    && let AttrData::SymbolRef(path) = ir.attr_data(attr)
                {
                    names.extend(path.iter().filter_map(|&name| ir.as_str(name)).map(str::to_owned));
                }
            }
        }
        names
    }
}
