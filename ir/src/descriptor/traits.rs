//! Traits: named facts about an op that generic code can ask for.

/// A named fact about an op. The constants are those that the IR itself acts on; specs may define more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trait {
    name: &'static str,
    /// Zero unless built in.
    bit: u32,
}

macro_rules! built_in_traits {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)*) => {
        #[expect(non_upper_case_globals, reason = "spelled as in specs")]
        impl Trait {
            $($(#[$doc])* pub const $name: Trait = Trait { name: stringify!($name), bit: 1 << $bit };)*
        }

        const BUILT_IN: &[Trait] = &[$(Trait::$name),*];
    };
}

built_in_traits! {
    /// It ends a block.
    Terminator = 0,
    /// Its blocks need no terminator.
    NoTerminator = 1,
    /// Each of its regions has at most one block.
    SingleBlock = 2,
    /// Its entry blocks take no arguments.
    NoRegionArguments = 3,
    /// Its regions use no values from outside, but for constants and definitions at module scope.
    IsolatedFromAbove = 4,
    /// In its regions a value may be used before it is defined.
    GraphRegion = 5,
    /// Text reaches it, and its result, as `@name`.
    Symbol = 6,
    /// Its region is a scope for symbols.
    SymbolTable = 7,
    /// It is a function: a symbol whose result has a function type and whose region is the body.
    FunctionLike = 8,
    /// It leaves its region with its operands or, if it is `InFunctionScope`, the function around it.
    ReturnLike = 9,
    /// It stands directly in a symbol table.
    InModuleScope = 10,
    /// It stands somewhere in a function.
    InFunctionScope = 11,
    /// Its result is its first operand under another name.
    Alias = 12,
    /// Its result is the constant in its first attribute.
    ConstantLike = 13,
    /// It has no effect but its results.
    Pure = 14,
    /// Its two operands may be swapped.
    Commutative = 15,
    /// Its result is a constant whose value is chosen later, before the program runs.
    SpecConstantLike = 16,
    /// It calls its first operand, a function, with the others.
    CallLike = 17,
    /// It stands for an op of an unknown dialect, which may be a terminator and whose regions may need none.
    Unregistered = 18,
    /// Its verify hook reads only its types and attribute fields, so it need not run again on an op with the same.
    VerifiedByTypes = 19,
    /// Its enumerants may go without their literal parameters.
    OptionalParameters = 20,
    /// Its parse, print and infer hooks read only its text, fields and types, so they need not run again for the same.
    SpelledByTypes = 21,
    /// Its last attribute field says how many values each result field has.
    AttrSizedResultSegments = 29,
    /// Its optional and variadic results all have as many values.
    SameVariadicResultSize = 30,
    /// The symbols that its attribute fields name must be defined.
    UsesSymbolsByName = 31,
}

impl Trait {
    /// The trait that specs call `name`.
    pub const fn named(name: &'static str) -> Trait {
        let mut index = 0;
        while index < BUILT_IN.len() {
            if same_text(BUILT_IN[index].name, name) {
                return BUILT_IN[index];
            }
            index += 1;
        }
        Trait { name, bit: 0 }
    }

    /// Its name in specs.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

/// `==` on strings is not yet a `const fn`.
pub(crate) const fn same_text(a: &str, b: &str) -> bool {
    let (a, b, mut index) = (a.as_bytes(), b.as_bytes(), 0);
    while a.len() == b.len() && index < a.len() && a[index] == b[index] {
        index += 1;
    }
    a.len() == b.len() && index == a.len()
}

/// A list of traits, with the built-in ones also as bits.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TraitSet {
    pub(super) all: &'static [Trait],
    bits: u32,
}

impl opsmith_tables::Blank for TraitSet {
    const BLANK: Self = TraitSet::new(&[]);
}

impl TraitSet {
    pub const fn new(all: &'static [Trait]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < all.len() {
            bits |= all[index].bit;
            index += 1;
        }
        TraitSet { all, bits }
    }

    #[inline]
    pub fn contains(&self, wanted: Trait) -> bool {
        if wanted.bit == 0 { self.all.contains(&wanted) } else { self.bits & wanted.bit != 0 }
    }
}
