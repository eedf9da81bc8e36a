//! From words to IR, in one pass. The few instructions that name later ones are set aside until those are known.

pub(crate) mod constants;
pub(crate) mod extended;
pub(crate) mod forward;
pub(crate) mod function;
pub(crate) mod graph;
mod ids;
pub(crate) mod notes;
mod operands;
mod phis;
mod plain;
pub(crate) mod preamble;
pub(crate) mod strings;
pub(crate) mod types;
mod unused;

use opsmith_ir::__private::{Source, Tally};
use opsmith_ir::descriptor::{Category, Quantifier};
use opsmith_ir::{
    Attr, Block, Descriptor, Diagnostic, Draft, Error, ErrorKind, Ir, Location, Op, Place, Registry, Trait, Type,
    Value, View,
};
use opsmith_lean::LeanMap;

use self::ids::{Id, Ids};
use super::table::{Entry, Placement, Section, Table};
use super::{HEADER_WORDS, ID_BOUND, MAGIC, MAX_SIZE, Result, fault, opcode};
use crate::module::{Declaration, Module};
use crate::ops::ModuleOp;
use crate::types::VoidType;

/// A word, in little-endian order. Strings can then be read in place.
type Word = [u8; 4];

/// Reads a binary that diagnostics call `file`. The module is not yet [verified](Ir::verify_ops).
pub fn decode(registry: &Registry, file: &str, bytes: &[u8]) -> std::result::Result<Module, Error> {
    let at = |word: usize, error: Diagnostic| {
        error.with_place(Place::Binary { file: file.to_owned(), word: word as u32, instruction: None })
    };
    if bytes.len() > MAX_SIZE {
        return Err(at(0, Diagnostic::new(ErrorKind::Limit, "a binary may be at most 1 GiB long")).into());
    }
    if !super::is_binary(bytes) {
        return Err(at(0, fault(format!("a SPIR-V binary starts with the magic number {MAGIC:#010x}"))).into());
    }
    let (mut words, rest) = bytes.as_chunks::<4>();
    if !rest.is_empty() || words.len() < HEADER_WORDS {
        let part = if words.len() < HEADER_WORDS { "its header" } else { "a word" };
        return Err(at(words.len(), fault(format!("the binary ends in the middle of {part}"))).into());
    }
    let swapped: Vec<Word>;
    if u32::from_le_bytes(words[0]) != MAGIC {
        swapped = words.iter().map(|&word| u32::from_be_bytes(word).to_le_bytes()).collect();
        words = &swapped;
    }
    check_header(registry, words).map_err(|(word, error)| at(word, error))?;

    let (table, mut outcome) = (Table::of(registry), None);
    let mut decoder = Decoder::new(registry, &table, file, words);
    let mut room = decoder.ir.make_room(words.len() / 4);
    decoder.ids.add_to(&mut room);
    room.beside(&mut counter(words), &mut || outcome = Some(decoder.run()));
    match outcome.expect("the decoder has run") {
        Ok(op) => Ok(Module::decoded(decoder.ir, op, decoder.declarations).with_id_bound(u32::from_le_bytes(words[3]))),
        Err(error) => Err(decoder.locate(file, error).into()),
    }
}

/// Counts the ops and blocks of the functions, in one more stretch of `words` at each call.
fn counter(words: &[Word]) -> impl FnMut() -> Option<Tally> {
    const STRETCH: usize = 1 << 15;
    let (mut at, mut instructions, mut labels) = (HEADER_WORDS, 0, 0);
    move || {
        let end = words.get(at).map(|_| words.len().min(at + STRETCH))?;
        while at < end {
            let first = u32::from_le_bytes(words[at]);
            labels += usize::from(first & 0xFFFF == opcode::LABEL);
            instructions += usize::from(labels > 0);
            at += (first as usize >> 16).max(1);
        }
        Some(Tally { ops: instructions - labels, blocks: labels })
    }
}

fn check_header(registry: &Registry, words: &[Word]) -> std::result::Result<(), (usize, Diagnostic)> {
    use opsmith_ir::Enumeration;

    let [version, bound, schema] = [1, 3, 4].map(|at| u32::from_le_bytes(words[at]));
    if registry.enumerant(crate::enums::Version::DESCRIPTOR, version).is_none() {
        return Err((1, fault(format!("{version:#010x} is not a known version of SPIR-V"))));
    }
    if bound > ID_BOUND && bound as usize > words.len() {
        let message =
            format!("the id bound {bound} is past the limit: {ID_BOUND}, or one id for each word if that is more");
        return Err((3, Diagnostic::new(ErrorKind::Limit, message)));
    }
    if schema != 0 {
        return Err((4, fault(format!("the header's last word must be 0, but is {schema}"))));
    }
    Ok(())
}

/// The context of a `decode` hook: one instruction's words, and the [`Draft`] of the op or type that they become.
///
/// The result type and id have been read. The hook reads all other words and fills the draft's fields.
pub struct Decoder<'a> {
    ir: Ir,
    table: &'a Table,
    source: Source,
    words: &'a [Word],
    /// The instruction's first word, its next word, and the word after it.
    start: usize,
    at: usize,
    end: usize,
    entry: &'a Entry,
    result_type: Option<Type>,
    /// Zero if there is none.
    result_id: u32,
    draft: Draft,
    /// The hook has done everything, so the draft is not used.
    is_absorbed: bool,
    /// Its ids may be defined further on.
    allows_forward: bool,
    section: Section,
    void: Type,
    /// The body of the `spirv.module`.
    module: Block,
    /// The block that has begun and not yet ended.
    block: Option<Block>,
    ids: Ids,
    plans: plain::Plans,
    /// Fills buffers before they are used.
    any_value: Value,
    order: super::order::BlockOrder,
    declarations: Vec<Declaration>,
    preamble: preamble::Preamble,
    notes: notes::Notes,
    /// The dictionary that holds only the name which these words spell.
    names: LeanMap<&'a [Word], Attr>,
    types: types::Types,
    forward: forward::Forward,
    function: function::Function,
}

impl<'a> Decoder<'a> {
    fn new(registry: &Registry, table: &'a Table, file: &str, words: &'a [Word]) -> Self {
        let mut ir = Ir::empty(registry);
        let entry = table.core(opcode::CAPABILITY).expect("the registry lacks the SPIR-V dialect");
        Decoder {
            source: ir.add_binary_source(file, words.len()),
            void: VoidType::get(&mut ir),
            module: ir.create_block(),
            any_value: ir.intern_constant(Type::BOOL, Attr::FALSE),
            ir,
            table,
            words,
            start: 0,
            at: 0,
            end: HEADER_WORDS,
            entry,
            result_type: None,
            result_id: 0,
            draft: Draft::new(entry.descriptor, Location::UNKNOWN),
            is_absorbed: false,
            allows_forward: false,
            section: Section::Capability,
            block: None,
            ids: Ids::new(u32::from_le_bytes(words[3]), words.len()),
            plans: Default::default(),
            order: Default::default(),
            declarations: Vec::new(),
            preamble: Default::default(),
            notes: Default::default(),
            names: Default::default(),
            types: Default::default(),
            forward: Default::default(),
            function: Default::default(),
        }
    }

    fn run(&mut self) -> Result<ModuleOp> {
        loop {
            let start = match self.block {
                Some(block) => self.read_plain(self.end, block),
                None => self.read_plain_notes(self.end),
            };
            if start == self.words.len() {
                break;
            }
            self.open(start)?;
            if self.place()? {
                self.read_or_postpone()?;
            }
        }
        self.start = self.words.len();
        self.finish()
    }

    /// Makes the instruction at `start` the current one.
    #[inline]
    fn open(&mut self, start: usize) -> Result {
        let first = self.word_at(start);
        (self.start, self.at, self.end) = (start, start + 1, start + (first >> 16) as usize);
        match self.table.core(first & 0xFFFF) {
            Some(entry) if self.end > start && self.end <= self.words.len() => self.entry = entry,
            _ => return Err(self.unreadable(first)),
        }
        Ok(())
    }

    #[cold]
    fn unreadable(&self, first: u32) -> Diagnostic {
        match (first >> 16, self.words.len() - self.start) {
            (0, _) => fault("an instruction cannot be 0 words long"),
            (count, left) if count as usize > left => {
                fault(format!("the instruction is {count} words long, but the binary ends after {left} of them"))
            }
            _ => unknown(format!("unknown opcode {}", first & 0xFFFF), "spirv_op"),
        }
    }

    /// Checks that the current instruction may stand where it does, and says whether to read it now.
    #[inline]
    fn place(&mut self) -> Result<bool> {
        match self.entry.placement {
            Placement::Block | Placement::Any | Placement::Variable if self.block.is_some() => Ok(true),
            Placement::Own => Ok(true),
            Placement::Block => Err(self.outside_block()),
            Placement::Line if self.section >= Section::Declaration => Ok(true),
            Placement::Any | Placement::Variable if self.function.op.is_some() => Err(self.outside_block()),
            Placement::Any | Placement::Variable | Placement::Line => self.enter(Section::Declaration).map(|()| true),
            Placement::In(section) => self.enter(section).map(|()| !self.defer(section)),
        }
    }

    #[cold]
    fn outside_block(&self) -> Diagnostic {
        fault(match self.function.op {
            Some(_) => "this instruction must be in a block, after an OpLabel and before the block's terminator",
            None => "this instruction must be in a function",
        })
    }

    /// Reads the instruction at `start` out of turn, and comes back to the current one.
    fn revisit<T>(&mut self, start: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let current = (self.start, self.at, self.end, self.entry, self.allows_forward);
        self.open(start)?;
        let found = read(self)?;
        (self.start, self.at, self.end, self.entry, self.allows_forward) = current;
        Ok(found)
    }

    #[inline]
    fn read(&mut self) -> Result {
        let instruction = self.entry.instruction;
        self.result_type = if instruction.has_type { Some(self.ty()?) } else { None };
        self.result_id = if instruction.has_result { self.new_id()? } else { 0 };
        self.allows_forward = self.entry.takes_any_ids || self.entry.placement == Placement::In(Section::Annotation);
        self.read_body()
    }

    /// Reads what follows the result id.
    #[inline]
    fn read_body(&mut self) -> Result {
        let entry = self.entry;
        self.draft.reset(entry.descriptor, self.location());
        self.is_absorbed = entry.is_structure;
        match entry.instruction.extras.decode {
            Some(hook) => hook(self)?,
            None => self.read_arguments()?,
        }
        if self.has_more() {
            return Err(fault(format!("{} more words than the instruction takes", self.end - self.at)));
        }
        match self.draft.descriptor().category() {
            _ if self.is_absorbed => Ok(()),
            Category::Op => self.append().map(drop),
            _ => self.define_dialect_type(),
        }
    }

    /// Starts the draft again as a `V`, which the instruction then becomes.
    fn redraft<V: View>(&mut self) {
        self.draft.reset(V::DESCRIPTOR, self.location());
        self.is_absorbed = false;
    }

    /// Sets the draft's attribute field `name`.
    fn set(&mut self, name: &str, value: impl Into<Option<Attr>>) {
        set_field(&mut self.draft, name, value.into());
    }

    /// Makes the drafted op, gives it the result id, and puts it where the decoder stands.
    #[inline]
    fn append(&mut self) -> Result<Op> {
        let descriptor = self.draft.descriptor();
        let ty = self.result_type.unwrap_or(self.void);
        let has_result = |field: &opsmith_ir::descriptor::Field| field.quantifier == Quantifier::One || ty != self.void;
        if self.result_id != 0 {
            if descriptor.results().first().is_some_and(has_result) {
                self.draft.result_types.push(ty);
            }
            self.claim_result()?;
        }
        let op = self.ir.create_op(&self.draft);
        if self.result_id != 0 {
            self.ids.set(self.result_id, self.ir.result(op).map_or(Id::Void, Id::Value));
        }
        self.insert(op, descriptor);
        self.is_absorbed = true;
        Ok(op)
    }

    #[inline]
    fn insert(&mut self, op: Op, descriptor: &Descriptor) {
        match self.block {
            Some(block) => self.ir.move_op(op, block, None),
            None if self.function.op.is_some() => self.insert_between_blocks(op),
            None => self.ir.move_op(op, self.module, None),
        }
        if descriptor.has(Trait::Terminator) {
            self.block = None;
        }
    }

    #[inline]
    fn location(&self) -> Location {
        self.source.at(self.start)
    }

    #[inline]
    fn word_at(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.words[at])
    }

    fn opcode(&self) -> u32 {
        self.word_at(self.start) & 0xFFFF
    }

    /// The result type of an instruction that has one.
    fn own_type(&self) -> Type {
        self.result_type.unwrap_or(self.void)
    }

    /// Puts a fault at the instruction that starts at `start`, rather than at the current one.
    #[cold]
    fn fault_at(&mut self, start: usize, message: String) -> Diagnostic {
        self.start = start;
        fault(message)
    }

    #[cold]
    fn locate(&self, file: &str, error: Diagnostic) -> Diagnostic {
        let first = self.words.get(self.start).map(|&word| u32::from_le_bytes(word));
        let entry = first.and_then(|first| self.table.core(first & 0xFFFF));
        let instruction = entry.map(|entry| entry.instruction.name.to_owned());
        error.with_place(Place::Binary { file: file.to_owned(), word: self.start as u32, instruction })
    }
}

fn set_field(draft: &mut Draft, name: &str, value: Option<Attr>) {
    let field = draft.descriptor().attribute_index(name).expect("the built-in specs define this field");
    draft.set_property(field, value);
}

/// A number that the specs lack, with the two ways to add it.
#[cold]
fn unknown(message: String, attribute: &str) -> Diagnostic {
    fault(message).with_note(format!(
        "if it is newer than the built-in grammar, run `opsmith spec-update`; if it is private, define it with `#[{attribute}]`"
    ))
}
