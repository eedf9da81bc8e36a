//! How MLIR's generic form holds a definition's fields, where that is not the plain way.

table! {
    /// What text does with an attribute field beyond its kind.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Storage {
        /// The field's position.
        pub field: usize,
        /// Its name in text.
        pub property: &'static str,
        /// What stands under that name.
        pub form: Form,
        /// What its absence stands for: an enumerant, a number, `true` or `false`. Empty if nothing.
        pub default: &'static str,
        /// It is a list that may be absent, which is not the same as empty.
        pub is_optional_list: bool,
    }
}

table! {
    /// The attribute that stands for a field in a dictionary.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Form {
        /// As its kind says.
        Plain,
        /// For a variadic field, an array that is there even if it is empty.
        List,
        /// The same as `array<i64: 1, 2>`.
        DenseList,
        /// A signless integer of this width. For an enum, its number.
        Integer(u32),
        /// For an enum, the same enum of another dialect, by its name in text.
        Foreign(&'static str),
        /// An integer of the type `index`.
        Index,
        /// Any integer.
        AnyInteger,
        /// Any array.
        Array,
        /// Any `array<...>`.
        DenseArray,
        /// A dictionary.
        Dictionary,
        /// An affine map.
        AffineMap,
        /// An integer set.
        IntegerSet,
        /// `@name` or `@outer::@inner`.
        SymbolPath,
        /// `@name`.
        SymbolName,
        /// Dense or sparse elements, or a resource.
        Elements,
        /// Anything that has a type.
        Typed,
        /// An attribute of some dialect.
        Dialect,
    }
}

table! {
    /// How many blocks the regions of a field have.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct BlockCount {
        /// The field's position.
        pub field: usize,
        /// At least this many.
        pub least: u32,
        /// At most this many.
        pub most: u32,
    }
}

table! {
    /// The fields whose types, one after another, the regions of a field must take or give.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct RegionTypes {
        /// The region field's position.
        pub field: usize,
        /// They are those of the operands of each op that leaves the region, and not of its entry block's arguments.
        pub is_yield: bool,
        /// Operands and results.
        pub like: &'static [crate::Slot],
    }
}

table! {
    /// How text spells the attributes of an enum.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct EnumSpelling {
        /// What stands between the bits of a mask, if not `|`.
        pub separator: &'static str,
        /// It is written `#gpu<dim x>`, not `#gpu.dim<x>`.
        pub is_bare: bool,
    }
}
