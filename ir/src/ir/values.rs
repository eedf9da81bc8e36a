//! Values: where each is defined, its type, and seeing through the ops that only rename one.

use crate::{Attr, Block, Ir, Location, Op, Trait, Type, Value};

/// Where a [`Value`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueDef {
    /// It is a result of this op.
    Result(Op),
    /// It is an argument of this block.
    Argument(Block),
    /// It is an interned constant, which is visible everywhere.
    Constant(Attr),
    /// It has been used, and is waiting for its definition.
    Reserved,
}

#[derive(Clone)]
pub(super) struct ValueData {
    ty: Type,
    /// An index above a two-bit tag.
    def: u32,
}

impl ValueData {
    /// The same if it is an interned constant, and else a reserved value of its type.
    #[cfg(feature = "forks")]
    pub(super) fn unless_defined_by_code(&self) -> ValueData {
        ValueData { ty: self.ty, def: if self.def & 3 == 2 { self.def } else { 3 } }
    }
}

impl Ir {
    /// The type of `value`.
    #[inline]
    pub fn value_type(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }
    /// The type of each of `values`.
    #[doc(hidden)]
    #[inline]
    pub fn types_of(&self, values: &[Value]) -> impl ExactSizeIterator<Item = Type> {
        values.iter().map(|&value| self.value_type(value))
    }

    /// Retypes a result, an argument or a reserved value.
    ///
    /// # Panics
    /// On an interned constant, whose type is part of what it is.
    pub fn set_value_type(&mut self, value: Value, ty: Type) {
        assert!(!matches!(self.value_def(value), ValueDef::Constant(_)), "an interned constant cannot be retyped");
        self.values[value.index()].ty = ty;
    }

    /// Where `value` comes from.
    #[inline]
    pub fn value_def(&self, value: Value) -> ValueDef {
        let def = self.values[value.index()].def as usize;
        match def & 3 {
            0 => ValueDef::Result(Op::new(def >> 2)),
            1 => ValueDef::Argument(Block::new(def >> 2)),
            2 => ValueDef::Constant(self.constants[def >> 2]),
            _ => ValueDef::Reserved,
        }
    }

    /// The op that `value` is a result of, without seeing through aliases.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.value_def(value) {
            ValueDef::Result(op) => Some(op),
            _ => None,
        }
    }

    /// The value that `value` stands for, once [aliases](Trait::Alias) are seen through.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        let step = |value: Value| {
            let alias = self.defining_op(value).filter(|&op| self.has_trait(op, Trait::Alias))?;
            self.operands(alias).first().copied()
        };
        // Two steps are enough: an alias names a symbol, which may itself only name a value.
        step(value).map_or(value, |symbol| step(symbol).unwrap_or(symbol))
    }

    /// What `value` holds, if it is an interned constant or the result of a [constant op](Trait::ConstantLike).
    #[inline]
    pub fn constant_of(&self, value: Value) -> Option<Attr> {
        let def = match self.value_def(value) {
            ValueDef::Result(op) if self.has_trait(op, Trait::Alias) => self.value_def(self.resolve(value)),
            def => def,
        };
        match def {
            ValueDef::Constant(attr) => Some(attr),
            ValueDef::Result(op) if self.has_trait(op, Trait::ConstantLike) => self.properties(op).next()?,
            _ => None,
        }
    }

    /// The bits of an integer constant, zero-extended.
    #[inline]
    pub fn constant_bits(&self, value: Value) -> Option<u64> {
        self.as_unsigned(self.constant_of(value)?)
    }

    /// The interned constant of type `ty` that holds `attr`.
    pub fn intern_constant(&mut self, ty: Type, attr: Attr) -> Value {
        self.constant_values.get(&(ty, attr)).copied().unwrap_or_else(|| {
            let value = self.define_value(None, ty, ValueDef::Constant(attr));
            self.constant_values.insert((ty, attr), value);
            value
        })
    }

    pub(crate) fn find_constant(&self, ty: Type, attr: Attr) -> Option<Value> {
        self.constant_values.get(&(ty, attr)).copied()
    }

    /// A value to use now and define later, through [`Draft::reserved_results`](crate::Draft::reserved_results) or
    /// [`Ir::add_reserved_argument`]. The definition sets its real type.
    pub fn reserve_value(&mut self, ty: Type) -> Value {
        self.define_value(None, ty, ValueDef::Reserved)
    }

    /// The arguments of `block`.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block.index()].arguments
    }

    /// Appends an argument to `block`.
    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        let value = self.reserve_value(ty);
        self.add_reserved_argument(block, value, ty);
        value
    }

    /// Appends a value from [`Ir::reserve_value`] to the arguments of `block`.
    pub fn add_reserved_argument(&mut self, block: Block, value: Value, ty: Type) {
        self.define_value(Some(value), ty, ValueDef::Argument(block));
        self.blocks[block.index()].arguments.push(value);
    }

    /// Removes all arguments of `block` and returns them, reserved again. Branches to it are not changed.
    pub fn take_arguments(&mut self, block: Block) -> Vec<Value> {
        let arguments = std::mem::take(&mut self.blocks[block.index()].arguments).into_vec();
        for &argument in &arguments {
            self.define_value(Some(argument), self.value_type(argument), ValueDef::Reserved);
        }
        arguments
    }

    /// Where `value` came from: its op's location, or the one given to an argument.
    pub fn value_location(&self, value: Value) -> Location {
        match self.defining_op(value) {
            Some(op) => self.location(op),
            None => self.argument_locations.get(&value).copied().unwrap_or_default(),
        }
    }

    /// Says where a block's argument came from.
    pub fn set_argument_location(&mut self, argument: Value, location: Location) {
        self.argument_locations.insert(argument, location);
    }

    #[inline]
    pub(super) fn define_value(&mut self, reserved: Option<Value>, ty: Type, def: ValueDef) -> Value {
        let def = match def {
            ValueDef::Result(op) => op.index() << 2,
            ValueDef::Argument(block) => block.index() << 2 | 1,
            ValueDef::Constant(attr) => {
                self.constants.push(attr);
                (self.constants.len() - 1) << 2 | 2
            }
            ValueDef::Reserved => 3,
        };
        let data = ValueData { ty, def: def as u32 };
        match reserved {
            Some(value) => self.values[value.index()] = data,
            None => self.values.push(data),
        }
        reserved.unwrap_or_else(|| Value::new(self.values.len() - 1))
    }
}
