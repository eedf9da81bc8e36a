//! Finds the symbols that attributes name. An operand that is spelled `@name` is a value, and needs no search.

use crate::text::SYMBOL_NAME;
use crate::{Attr, AttrData, Ir, Op, Trait};

impl Ir {
    /// The op that `reference`, an attribute such as `@outer::@inner`, names as seen from `user`.
    ///
    /// Its first name is looked for in each symbol table around `user`, nearest first, op by op.
    pub fn find_symbol(&self, user: impl Into<Op>, reference: Attr) -> Option<Op> {
        let mut find = |table, name| self.symbols_in(table).find(|&(own, _)| own == name).map(|(_, op)| op);
        self.resolve_symbol(user.into(), reference, &mut find)
    }

    /// The same, where `find` gives the op of a name in one table.
    pub(crate) fn resolve_symbol(
        &self,
        user: Op,
        reference: Attr,
        find: &mut dyn FnMut(Op, Attr) -> Option<Op>,
    ) -> Option<Op> {
        let AttrData::SymbolRef(path) = self.attr_data(reference) else { return None };
        let mut outer = Some(user);
        while let Some(table) = outer {
            if (self.has_trait(table, Trait::SymbolTable) || self.has_trait(table, Trait::Unregistered))
                && let Some(found) = path.iter().try_fold(table, |table, &name| find(table, name))
            {
                return Some(found);
            }
            outer = self.parent_op(table);
        }
        None
    }

    /// The ops directly in `table` that have a symbol's name, each with that.
    pub(crate) fn symbols_in(&self, table: Op) -> impl Iterator<Item = (Attr, Op)> {
        self.ops_in(table).filter_map(|op| Some((self.symbol_name(op)?, op)))
    }

    fn symbol_name(&self, op: Op) -> Option<Attr> {
        let descriptor = self.descriptor(op);
        let own = match descriptor.attribute_index(SYMBOL_NAME) {
            _ if descriptor.has(Trait::Symbol) => self.attr(op, Ir::NAME),
            _ if descriptor.has(Trait::Unregistered) => {
                self.property(op, 1).and_then(|all| self.entry(all, SYMBOL_NAME))
            }
            field => field.and_then(|field| self.property(op, field)),
        };
        own.or_else(|| self.attr(op, SYMBOL_NAME))
    }
}
