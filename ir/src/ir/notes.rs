//! The dictionary that each op, block and block argument carries: its name, decorations and other extra attributes.

use crate::{Attr, Block, Ir, Op, Value, ValueDef, View};

/// Something that has a dictionary. A result shares its op's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Holder {
    /// An op.
    Op(Op),
    /// A result or a block's argument.
    Value(Value),
    /// A block.
    Block(Block),
}

impl From<Op> for Holder {
    fn from(op: Op) -> Self {
        Holder::Op(op)
    }
}

impl From<Value> for Holder {
    fn from(value: Value) -> Self {
        Holder::Value(value)
    }
}

impl From<Block> for Holder {
    fn from(block: Block) -> Self {
        Holder::Block(block)
    }
}

impl<V: View<Id = Op>> From<V> for Holder {
    fn from(view: V) -> Self {
        Holder::Op(view.id())
    }
}

impl Ir {
    /// The dictionary entry that holds a name: a string, or an array of them.
    pub const NAME: &'static str = "debug_name";

    /// The dictionary of an op, a value or a block.
    #[inline]
    pub fn attrs(&self, holder: impl Into<Holder>) -> Attr {
        match holder.into() {
            Holder::Op(op) => self.ops[op.index()].attrs,
            Holder::Block(block) => self.blocks[block.index()].attrs,
            Holder::Value(value) => match self.defining_op(value) {
                Some(op) => self.ops[op.index()].attrs,
                None => self.argument_attrs.get(&value).copied().unwrap_or(Attr::EMPTY),
            },
        }
    }

    /// Replaces the dictionary of an op, a value or a block.
    ///
    /// # Panics
    /// On an interned constant, which all its users share. Give a constant op the name or decoration instead.
    pub fn set_attrs(&mut self, holder: impl Into<Holder>, dictionary: Attr) {
        match holder.into() {
            Holder::Op(op) => self.ops[op.index()].attrs = dictionary,
            Holder::Block(block) => self.blocks[block.index()].attrs = dictionary,
            Holder::Value(value) => match self.value_def(value) {
                ValueDef::Result(op) => self.ops[op.index()].attrs = dictionary,
                ValueDef::Constant(_) => panic!("an interned constant cannot carry attributes"),
                _ => drop(self.argument_attrs.insert(value, dictionary)),
            },
        }
    }

    /// The entry `name` in the dictionary of an op, a value or a block.
    pub fn attr(&self, holder: impl Into<Holder>, name: &str) -> Option<Attr> {
        self.entry(self.attrs(holder), name)
    }

    /// Sets or removes the entry `name` in the dictionary of an op, a value or a block.
    pub fn set_attr(&mut self, holder: impl Into<Holder>, name: &str, value: impl Into<Option<Attr>>) {
        let holder = holder.into();
        let dictionary = self.with_entry(self.attrs(holder), name, value.into());
        self.set_attrs(holder, dictionary);
    }

    /// The name of an op, a value or a block; the first, if it has several. A symbol is known by this name.
    pub fn name(&self, holder: impl Into<Holder>) -> Option<&str> {
        self.name_in(self.attrs(holder))
    }

    /// The first name in a dictionary.
    pub fn name_in(&self, dictionary: Attr) -> Option<&str> {
        let names = self.entry(dictionary, Ir::NAME)?;
        self.as_str(self.as_array(names).and_then(|names| names.first().copied()).unwrap_or(names))
    }

    /// Gives an op, a value or a block this name and no other.
    pub fn set_name(&mut self, holder: impl Into<Holder>, name: &str) {
        let name = self.string_attr(name);
        self.set_attr(holder, Ir::NAME, name);
    }
}
