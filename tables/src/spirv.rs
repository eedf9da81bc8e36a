//! What SPIR-V attaches to definitions: opcodes, extended sets and availability.

use std::fmt;

use crate::{Links, Quantifier};

table! {
    /// An op's or a type's binary form. A new key goes in its [`Encoding`], which many share.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Instruction<L: Links> {
        /// Its opcode, or its number in its extended set, if its encoding says that it has one.
        pub opcode: u32,
        /// Its name in the grammar.
        pub name: &'static str,
        /// The extended set that it belongs to.
        pub set: Option<&'static Set<L>>,
        /// Its words and its place.
        pub encoding: &'static Encoding,
        /// What it needs.
        pub availability: &'static Availability<L>,
    }
}

table! {
    #[sparse]
    /// What a spec says of an instruction's words and of its place in a binary.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Encoding {
        /// It is one instruction. An op that is not, such as `spirv.mlir.loop`, is read and written by hooks.
        pub has_opcode: bool,
        /// It has a word for a result type.
        pub has_type: bool,
        /// It has a word for a result id.
        pub has_result: bool,
        /// The operands after those, where its fields do not tell them. Otherwise empty.
        pub words: &'static [(Words, Quantifier)],
        /// Its other names in the grammar.
        pub aliases: &'static [&'static str],
        /// The pattern of what assembly calls its result, or empty.
        pub id_name: &'static str,
        /// The section of the module that it stands in.
        pub section: Option<&'static str>,
        /// An operand may name a type, a label, or something that is defined further on.
        pub any_ids: bool,
        /// The operand fields that say which invocations run it together.
        pub execution_scopes: &'static [usize],
        /// The operand fields that say which invocations see its accesses.
        pub memory_scopes: &'static [usize],
    }
}

table! {
    /// What the words of one operand hold.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Words {
        /// An id.
        Id,
        /// An integer of this width.
        Integer(u32),
        /// A float of this width.
        Float(u32),
        /// Text.
        String,
        /// An enumerant or a mask of the enum with this name, and then its parameters.
        Enum(&'static str),
        /// A number of the result's type.
        TypedNumber,
        /// The number of an instruction in the set that the word before it names, and then its operands.
        Extended,
        /// An opcode, and then its operands.
        Operation,
        /// A number of the first operand's type, and an id.
        Case,
        /// An id and an integer.
        Member,
        /// What only a hook knows.
        Unknown,
    }
}

table! {
    /// An extended instruction set.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Set<L: Links> {
        /// The string that `OpExtInstImport` names it by.
        pub import: &'static str,
        /// A version follows that string, and this is the one to write by default.
        pub import_version: Option<&'static str>,
        /// The traits that mark it.
        pub traits: L::Traits,
    }
}

table! {
    #[sparse]
    /// What an instruction or an enumerant needs.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Availability<L: Links> {
        /// `None` if no core version has it.
        pub min_version: Option<Version>,
        /// The last version that has it.
        pub last_version: Option<Version>,
        /// Any one of these enables it. For a capability, the ones that it implies.
        pub capabilities: &'static [L::Number],
        /// Any one of these stands in for `min_version`.
        pub extensions: &'static [&'static str],
        /// It may still change.
        pub provisional: bool,
        /// The execution models that may use it; empty if all may.
        pub models: &'static [u32],
        /// The clients that do not have it.
        pub unsupported_in: &'static [Client],
        /// Any one of these extensions stands in for `capabilities`.
        pub waived_by: &'static [&'static str],
        /// The clients for which the verifier insists on it, where it does not for all.
        pub enforced_in: Option<&'static [Client]>,
        /// What else it needs in some cases: one for each of its definition's conditions, and then those that say
        /// their own case.
        pub needs: &'static [&'static Availability<L>],
        /// As one of `needs`, the situation in which it applies.
        pub situation: Option<Situation>,
        /// As one of `needs`, the execution models in whose code it applies.
        pub reached_from: &'static [u32],
    }
}

impl<L: Links> Availability<L> {
    /// What every module has.
    pub const ALWAYS: Self = Availability { min_version: Some(Version(1, 0)), ..Availability::BLANK };

    /// Whether a module of `version` with the extensions that `has` accepts is new enough. What is in no core
    /// version and names no extension comes with its capability.
    pub fn has_arrived(&self, version: Version, has: impl Fn(&str) -> bool) -> bool {
        let is_core = self.min_version.map_or(self.extensions.is_empty(), |first| first <= version);
        is_core || self.extensions.iter().any(|extension| has(extension))
    }
}

macro_rules! situations {
    ($($(#[$doc:meta])* $name:ident = $words:literal,)*) => {
        table! {
            /// A use of a storage class or of an op that only the whole module shows.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum Situation {
                $($(#[$doc])* $name,)*
            }
        }

        impl Situation {
            /// Each one, by its name in specs.
            pub const BY_NAME: &[(&str, Situation)] = &[$((stringify!($name), Situation::$name)),*];

            /// What a message calls it, before the name of the class or the op.
            pub fn words(self) -> &'static str {
                match self {
                    $(Situation::$name => $words,)*
                }
            }
        }
    };
}

situations! {
    /// The class holds 8-bit numbers.
    Stored8Bits = "storing 8 bits in",
    /// The class holds 16-bit numbers.
    Stored16Bits = "storing 16 bits in",
    /// A global of the class is a block.
    Block = "a block in",
    /// A global of the class is a runtime array.
    RuntimeArray = "a runtime array in",
    /// A variable of the class is decorated NonWritable.
    NonWritableVariable = "NonWritable on a variable in",
    /// A logical pointer into the class is chosen, stepped, stored, returned, or passed for part of a variable.
    VariablePointer = "a variable pointer into",
    /// A whole variable of the class is passed to a function.
    PassedVariable = "passing a variable in",
    /// A pointer may point into either of two variables of the class.
    ChoiceOfVariables = "a choice between two variables in",
    /// The op computes a specialization constant, outside a kernel.
    ShaderSpecConstant = "in a specialization constant,",
}

table! {
    /// What a module needs in order to declare an extension.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Extension {
        /// The string that `OpExtension` gives.
        pub name: &'static str,
        /// The least version, if its spec gives one.
        pub min_version: Option<Version>,
        /// The clients for which the verifier insists on that, where it does not for all.
        pub enforced_in: Option<&'static [Client]>,
        /// The extensions that it builds on.
        pub implies: &'static [&'static str],
    }
}

table! {
    /// An API that takes SPIR-V modules and adds rules of its own.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Client {
        /// Vulkan.
        Vulkan,
        /// OpenCL.
        OpenCL,
        /// OpenGL.
        OpenGL,
    }
}

impl Client {
    /// Each one, by its name in specs.
    #[doc(hidden)]
    pub const BY_NAME: [(&str, Client); 3] =
        [("Vulkan", Client::Vulkan), ("OpenCL", Client::OpenCL), ("OpenGL", Client::OpenGL)];
}

/// A SPIR-V version, as major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u8, pub u8);

impl Version {
    /// The version in a binary's header word.
    #[doc(hidden)]
    pub const fn from_word(word: u32) -> Self {
        Version((word >> 16) as u8, (word >> 8) as u8)
    }

    #[doc(hidden)]
    pub const fn word(self) -> u32 {
        (self.0 as u32) << 16 | (self.1 as u32) << 8
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}
