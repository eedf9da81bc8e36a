//! What a descriptor carries for SPIR-V: the instruction's number, its words, and what it needs.

use opsmith_ir::__private::Syntax;
use opsmith_ir::descriptor::{Category, Code, Compiled, Extras, Payload, TraitSet};
use opsmith_ir::{Descriptor, Diagnostic, Trait};
pub use opsmith_tables::Version;
use opsmith_tables::{Encoding, Rules, Set, Shape};

use super::{Decoder, Encoder};

/// The opcodes that give a module its structure.
pub mod opcode {
    pub use crate::binary::opcode::*;
}

/// What an instruction or an enumerant needs. Users read it through [`Requirement`](crate::Requirement).
pub(crate) type Availability = opsmith_tables::Availability<Compiled>;

/// An extended instruction set.
#[derive(Debug)]
pub struct InstructionSet {
    pub(crate) import: &'static str,
    /// A version follows `import`, and this is the one to write by default.
    pub(crate) import_version: Option<&'static str>,
    table: &'static Set<Compiled>,
}

impl InstructionSet {
    #[doc(hidden)]
    pub const fn new(table: &'static Set<Compiled>) -> Self {
        InstructionSet { import: table.import, import_version: table.import_version, table }
    }

    /// Whether it has a trait.
    pub fn has(&self, wanted: Trait) -> bool {
        self.table.traits.contains(wanted)
    }

    /// The name that `OpExtInstImport` gives it, without the version that some sets' names end in.
    pub fn import(&self) -> &'static str {
        self.import
    }

    /// Whether it is debug information or non-semantic, so that its ids may be of any kind.
    #[doc(hidden)]
    pub fn is_commentary(&self) -> bool {
        is_non_semantic(self.import) || self.is_debug_info()
    }

    pub(crate) fn is_debug_info(&self) -> bool {
        self.has(const { Trait::named("DebugInfo") })
    }

    /// Whether it does without `OpExtInstWithForwardRefsKHR`, as the debug sets that came before that do.
    pub(crate) fn allows_forward_refs(&self) -> bool {
        self.has(const { Trait::named("RefersForward") })
    }
}

/// Whether a consumer may ignore the set that is imported by this name. SPIR-V defines that by the name, so it holds
/// for sets that have no spec.
pub fn is_non_semantic(import: &str) -> bool {
    import.starts_with("NonSemantic.")
}

/// Reads an instruction that its descriptor alone cannot.
#[doc(hidden)]
pub type DecodeHook = fn(&mut Decoder<'_>) -> Result<(), Diagnostic>;
/// Writes an instruction that its descriptor alone cannot.
#[doc(hidden)]
pub type EncodeHook = fn(&mut Encoder<'_>) -> Result<(), Diagnostic>;

/// The payload of an op or type. Its words follow the descriptor's arguments.
pub struct Instruction {
    /// `None` for an op that is no one instruction, such as `spirv.mlir.loop`.
    pub(crate) opcode: Option<u32>,
    pub(crate) name: &'static str,
    pub(crate) set: Option<&'static InstructionSet>,
    pub(crate) has_type: bool,
    pub(crate) has_result: bool,
    pub(crate) availability: &'static Availability,
    pub(crate) extras: &'static InstructionExtras,
}

/// What many instructions have in common.
#[doc(hidden)]
pub struct InstructionExtras {
    pub set: Option<&'static InstructionSet>,
    pub encoding: Encoding,
    pub decode: Option<DecodeHook>,
    pub encode: Option<EncodeHook>,
}

impl InstructionExtras {
    pub(crate) const NONE: Self =
        InstructionExtras { set: None, encoding: Encoding::BLANK, decode: None, encode: None };
}

/// A descriptor beside its payload. As a constant of its own, the payload would cost rustc as much again.
#[doc(hidden)]
pub struct Described {
    pub descriptor: Descriptor,
    instruction: Instruction,
}

/// The value of the static `this`.
#[doc(hidden)]
#[expect(clippy::too_many_arguments, reason = "one call per op is the cheapest thing for rustc to evaluate")]
pub const fn describe(
    this: &'static Described,
    category: Category,
    mnemonic: &'static str,
    shape: &'static Shape<Compiled>,
    traits: TraitSet,
    rules: &'static Rules<Compiled>,
    syntax: &'static Syntax,
    extras: &'static Extras,
    opcode: u32,
    name: &'static str,
    shared: &'static InstructionExtras,
    availability: &'static Availability,
) -> Described {
    Described {
        descriptor: Descriptor::new(category, mnemonic, shape, traits, rules, syntax, extras, Some(&this.instruction)),
        instruction: Instruction::new(opcode, name, shared, availability),
    }
}

impl Instruction {
    #[doc(hidden)]
    pub const fn new(
        opcode: u32,
        name: &'static str,
        extras: &'static InstructionExtras,
        availability: &'static Availability,
    ) -> Self {
        let InstructionExtras { set, encoding: Encoding { has_opcode, has_type, has_result, .. }, .. } = *extras;
        let opcode = if has_opcode { Some(opcode) } else { None };
        Instruction { opcode, name, set, has_type, has_result, availability, extras }
    }

    /// The tables that it was made of.
    #[doc(hidden)]
    pub fn table(&self) -> opsmith_tables::Instruction<Compiled> {
        let (opcode, set) = (self.opcode.unwrap_or(0), self.set.map(|set| set.table));
        opsmith_tables::Instruction::new(opcode, self.name, set, &self.extras.encoding, self.availability)
    }

    /// Its opcode, or its number in its extended set. `None` for an op that is no one instruction.
    pub fn opcode(&self) -> Option<u32> {
        self.opcode
    }

    /// Its name in the grammar: `OpIAdd`, `FAbs`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The extended set that it belongs to.
    pub fn set(&self) -> Option<&'static InstructionSet> {
        self.set
    }

    /// Whether it has a word for a result type.
    pub fn has_result_type(&self) -> bool {
        self.has_type
    }

    /// Whether it has a word for a result id.
    pub fn has_result_id(&self) -> bool {
        self.has_result
    }
}

impl Payload for Instruction {
    fn code(&self) -> Option<Code> {
        Some(Code { space: self.set.map_or("", |set| set.import), number: self.opcode?, name: self.name })
    }
}

/// An instruction that never appears in the IR as itself. It is registered as a payload, so text cannot name it.
#[doc(hidden)]
pub struct Structure(pub &'static Descriptor);

impl Payload for Structure {}

/// What the specs say of an extension, registered as a payload.
#[doc(hidden)]
pub struct Extension(pub opsmith_tables::Extension);

impl Payload for Extension {}
