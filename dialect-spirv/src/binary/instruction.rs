//! What a descriptor carries for SPIR-V: the instruction's number, its words, and what it needs.

use std::any::Any;
use std::sync::{Mutex, OnceLock, PoisonError};

use opsmith_ir::descriptor::{Compiled, Extras, Pack, Payload};
use opsmith_ir::{Descriptor, Diagnostic, Trait};
use opsmith_lean::LeanMap;
pub use opsmith_tables::Version;
use opsmith_tables::{Encoding, Extension, Set, Unpack};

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
    /// The one for `table`. All instructions of a set share it, so that its address stands for the set.
    fn of(table: &'static Set<Compiled>) -> &'static InstructionSet {
        static KNOWN: Mutex<LeanMap<usize, &InstructionSet>> = Mutex::new(LeanMap::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(std::ptr::from_ref(table).addr()).or_insert_with(|| {
            Box::leak(Box::new(InstructionSet { import: table.import, import_version: table.import_version, table }))
        })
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
    pub(crate) extras: InstructionExtras,
}

/// How an instruction's words are read and written.
pub(crate) struct InstructionExtras {
    pub(crate) encoding: &'static Encoding,
    pub(crate) decode: Option<DecodeHook>,
    pub(crate) encode: Option<EncodeHook>,
}

impl InstructionExtras {
    pub(crate) const NONE: Self = InstructionExtras { encoding: &Encoding::BLANK, decode: None, encode: None };
}

/// The hooks of a definition's binary form.
#[doc(hidden)]
pub struct BinaryHooks {
    pub decode: Option<DecodeHook>,
    pub encode: Option<EncodeHook>,
}

/// The [`Instruction`] of a definition that has this binary form.
#[doc(hidden)]
pub fn payload(table: opsmith_tables::Instruction<Compiled>, extras: &'static Extras) -> &'static dyn Payload {
    let opsmith_tables::Instruction { opcode, name, set, encoding, availability } = table;
    let hooks = extras.binary.and_then(|hooks| (hooks as &dyn Any).downcast_ref());
    let &BinaryHooks { decode, encode } = hooks.unwrap_or(&BinaryHooks { decode: None, encode: None });
    Box::leak(Box::new(Instruction {
        opcode: encoding.has_opcode.then_some(opcode),
        name,
        set: set.map(InstructionSet::of),
        has_type: encoding.has_type,
        has_result: encoding.has_result,
        availability,
        extras: InstructionExtras { encoding, decode, encode },
    }))
}

impl Instruction {
    /// The tables that it was made of.
    #[doc(hidden)]
    pub fn table(&self) -> opsmith_tables::Instruction<Compiled> {
        let (opcode, set) = (self.opcode.unwrap_or(0), self.set.map(|set| set.table));
        let (name, encoding, availability) = (self.name, self.extras.encoding, self.availability);
        opsmith_tables::Instruction { opcode, name, set, encoding, availability }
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
    fn name(&self) -> Option<&'static str> {
        self.opcode.map(|_| self.name)
    }
}

/// An instruction that never appears in the IR as itself. It is registered as a payload, so text cannot name it.
#[doc(hidden)]
pub struct Structure(pub &'static Descriptor);

impl Payload for Structure {}

/// What one set of specs says of extensions, registered as a payload.
#[doc(hidden)]
pub struct Extensions {
    pack: &'static Pack,
    place: usize,
    all: OnceLock<&'static [Extension]>,
}

impl Extensions {
    pub const fn packed(pack: &'static Pack, place: usize) -> Self {
        Extensions { pack, place, all: OnceLock::new() }
    }

    pub fn all(&self) -> &'static [Extension] {
        self.all.get_or_init(|| Unpack::unpack(&mut self.pack.at(self.place)))
    }
}

impl Payload for Extensions {}
