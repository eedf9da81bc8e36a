//! What rules can see beyond an op's own fields: the ops that make its operands, and those around it.

use super::table::NodeId;
use super::term::{Datum, Fields, Frame};
use crate::{Trait, ValueDef};

impl<'a> Frame<'a> {
    /// Where the value that a term gives comes from, unless it is yet to be defined.
    pub(super) fn origin(&self, id: NodeId) -> Option<ValueDef> {
        let Datum::Value(value) = self.term(id) else { return None };
        Some(self.ir.value_def(self.ir.resolve(value))).filter(|&origin| origin != ValueDef::Reserved)
    }

    pub(super) fn is_made_by(&self, name: &'static str, id: NodeId) -> Option<bool> {
        Some(matches!(self.origin(id)?, ValueDef::Result(op) if self.ir.has_trait(op, Trait::named(name))))
    }

    pub(super) fn of_maker(&self, name: &str, id: NodeId) -> Option<Datum<'a>> {
        let ValueDef::Result(op) = self.origin(id)? else { return None };
        let descriptor = self.ir.descriptor(op);
        match descriptor.operand_index(name) {
            Some(field) => self.ir.operand_field(op, field).first().copied().map(Datum::Value),
            None => Some(self.read(self.ir.property(op, descriptor.attribute_index(name)?)?)),
        }
    }

    pub(super) fn outer(&self, name: &str) -> Option<Datum<'a>> {
        let Fields::Op(op) = self.fields else { return None };
        let field_of = |op| Some((op, self.ir.descriptor(op).attribute_index(name)?));
        let (holder, field) = self.ir.ancestors(op).find_map(field_of)?;
        Some(self.read(self.ir.property(holder, field)?))
    }

    pub(super) fn number_after(&self, items: NodeId, prefix: NodeId) -> Option<i64> {
        let Datum::Text(prefix) = self.term(prefix) else { return None };
        self.list(items)?.iter().find_map(|&item| self.ir.as_str(item)?.strip_prefix(prefix))?.parse().ok()
    }
}
