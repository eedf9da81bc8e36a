//! From IR to words. Each type, constant and definition at module scope is written when it is first needed.

mod constants;
mod declare;
mod edges;
mod function;
pub(crate) mod hooks;
mod module;
mod notes;
mod operands;
mod plain;
mod types;

use std::io;

use opsmith_ir::{Attr, Diagnostic, Error, ErrorKind, Ir, Op, Type};
use opsmith_lean::Gather;

use self::operands::{UNDEFINED, is_stand_in};
use super::order::BlockOrder;
use super::table::{Entry, Section};
use super::{CONTINUED_AFTER, FORWARD_REFS, HEADER_WORDS, MAGIC, MAX_SIZE, MAX_WORDS, Result, fault, opcode};
use crate::ops::ModuleOp;
use crate::types::VoidType;

/// An encoded module.
#[derive(Clone, Debug)]
pub struct Binary {
    header: [u32; HEADER_WORDS],
    sections: [Vec<u32>; Section::COUNT],
}

impl Binary {
    fn parts(&self) -> Vec<&[u32]> {
        let mut parts = vec![&self.header[..]];
        for section in &self.sections {
            parts.push(section);
        }
        parts
    }

    fn word_count(&self) -> usize {
        self.header.len() + self.sections.iter().map(Vec::len).sum::<usize>()
    }

    /// Its words.
    pub fn to_words(&self) -> Vec<u32> {
        self.parts().concat()
    }

    /// Its bytes, in little-endian order.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut words = Vec::with_capacity(self.word_count());
        for &part in &self.parts() {
            append_bytes(&mut words, part);
        }
        words.into_flattened()
    }

    /// Writes its bytes, in little-endian order, without holding a second copy of them.
    pub fn write_to(&self, output: &mut dyn io::Write) -> io::Result<()> {
        const BATCH: usize = 1 << 15;
        let mut batch: Vec<[u8; 4]> = Vec::new();
        for &part in &self.parts() {
            for words in part.chunks(BATCH) {
                append_bytes(&mut batch, words);
                if batch.len() >= BATCH {
                    output.write_all(batch.as_flattened())?;
                    batch.clear();
                }
            }
        }
        output.write_all(batch.as_flattened())
    }
}

fn append_bytes(bytes: &mut Vec<[u8; 4]>, words: &[u32]) {
    bytes.extend(words.iter().map(|word| word.to_le_bytes()));
}

/// Encodes the one `spirv.module` of `ir`, which should have passed [`Ir::verify_ops`].
pub fn encode(ir: &Ir) -> std::result::Result<Binary, Error> {
    let module = crate::module::only_module(ir)?;
    let mut encoder = Encoder::new(ir, module);
    encoder.section(Section::Function).reserve(5 * ir.op_bound());
    let version = encoder.write_module().map_err(|error| error.at(ir, encoder.op))?;
    // Zero is the generator number of a tool that has registered none.
    let binary = Binary { header: [MAGIC, version, 0, encoder.next_id, 0], sections: encoder.sections };
    if binary.word_count() > MAX_SIZE / 4 {
        return Err(too_large().at(ir, module).into());
    }
    Ok(binary)
}

/// Refuses the first of `modules` that no binary can hold, so that text and builders get a binary's verdict.
pub(crate) fn check(ir: &Ir, modules: &[ModuleOp]) -> Result {
    // The words are thrown away, so the modules can share their ids, and with them tables as large as the whole `Ir`.
    let Some(mut encoder) = modules.first().map(|&first| Encoder::new(ir, first)) else { return Ok(()) };
    for &module in modules {
        (encoder.module, encoder.op, encoder.preamble) = (module, module.into(), Default::default());
        encoder.sections.iter_mut().for_each(Vec::clear);
        encoder.early_uses.clear();
        encoder.write_module().map_err(|error| error.at(ir, encoder.op))?;
    }
    Ok(())
}

fn too_large() -> Diagnostic {
    Diagnostic::new(ErrorKind::Limit, "a binary may be at most 1 GiB long")
}

/// How an instruction is continued.
#[derive(Clone, Copy)]
struct Continuation {
    opcode: u32,
    /// Where the ids that may move to the next instruction start.
    first_id: usize,
    /// The dictionary that may say where to cut.
    attrs: Attr,
}

/// The context of an `encode` hook: one op or type, and the instruction that it becomes.
///
/// The result type and id have been written. The hook writes all other words.
pub struct Encoder<'a> {
    ir: &'a Ir,
    module: ModuleOp,
    /// The op that is being written, or the one that needs the type that is.
    op: Op,
    ty: Option<Type>,
    /// Ends with the instruction that is being written.
    words: Vec<u32>,
    /// Where in `words` the op's last instruction starts.
    start: usize,
    opcode: u32,
    continuation: Option<Continuation>,
    /// The instruction's ids may be defined further on.
    allows_forward: bool,
    sections: [Vec<u32>; Section::COUNT],
    next_id: u32,
    /// By [`Ir::kind_index`].
    entries: Vec<Option<Entry>>,
    /// The same, once an op of the kind has been written.
    plans: Vec<Option<Option<plain::Plan>>>,
    /// Each by index; zero where none is given yet.
    value_ids: Vec<u32>,
    type_ids: Vec<u32>,
    labels: Vec<u32>,
    /// The values that were given an id before their definition, each with its first user.
    early_uses: Vec<(opsmith_ir::Value, Op)>,
    order: BlockOrder,
    declarations: declare::Declarations,
    preamble: module::Preamble,
    notes: notes::Notes,
    body: function::Body,
}

impl<'a> Encoder<'a> {
    fn new(ir: &'a Ir, module: ModuleOp) -> Self {
        Encoder {
            ir,
            module,
            op: module.into(),
            ty: None,
            words: Vec::new(),
            start: 0,
            opcode: 0,
            continuation: None,
            allows_forward: false,
            sections: Default::default(),
            next_id: 1,
            entries: ir.kinds().iter().map(|&descriptor| Entry::new(descriptor)).gather(),
            plans: vec![None; ir.kinds().len()],
            value_ids: vec![0; ir.value_bound()],
            type_ids: vec![0; ir.types().len()],
            labels: vec![0; ir.block_bound()],
            early_uses: Vec::new(),
            order: BlockOrder::default(),
            declarations: Default::default(),
            preamble: Default::default(),
            notes: Default::default(),
            body: Default::default(),
        }
    }

    #[inline]
    fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    #[inline]
    fn entry(&self, op: Op) -> Option<Entry> {
        self.entries[self.ir.kind_index(op)]
    }

    fn section(&mut self, section: Section) -> &mut Vec<u32> {
        &mut self.sections[section as usize]
    }

    /// Starts an instruction, and says where.
    #[inline]
    fn begin(&mut self, opcode: u32) -> usize {
        (self.opcode, self.continuation) = (opcode, None);
        self.words.push(0);
        self.words.len() - 1
    }

    /// Ends the instruction that began at `start`.
    #[inline]
    fn end(&mut self, start: usize) -> Result {
        match self.words.len() - start {
            count @ ..=MAX_WORDS if self.continuation.is_none_or(|it| it.attrs == Attr::EMPTY) => {
                self.words[start] = (count as u32) << 16 | self.opcode
            }
            _ => self.split(start)?,
        }
        Ok(())
    }

    /// Lets the ids from here on move to instructions with `opcode`, as `attrs` say or where they are too many.
    fn allow_continuation(&mut self, opcode: u32, attrs: Attr) {
        self.continuation = Some(Continuation { opcode, first_id: self.words.len(), attrs });
    }

    #[cold]
    fn split(&mut self, start: usize) -> Result {
        let (ir, count) = (self.ir, self.words.len() - start);
        let Some(Continuation { opcode, first_id, attrs }) =
            self.continuation.filter(|_| self.preamble.allows_long_composites || count <= MAX_WORDS)
        else {
            let message = format!("an instruction may have at most {MAX_WORDS} words, but this one needs {count}");
            let advice = self.continuation.map(|_| "the capability LongCompositesINTEL lets it be continued");
            return Err(advice.into_iter().fold(Diagnostic::new(ErrorKind::Limit, message), Diagnostic::with_note));
        };
        let sizes = ir.entry(attrs, CONTINUED_AFTER).and_then(|sizes| ir.as_array(sizes)).unwrap_or_default();
        let mut sizes = sizes.iter().filter_map(|&size| ir.as_unsigned(size));
        let ids = self.words.split_off(first_id);
        let (mut rest, mut start, mut first) = (&ids[..], start, self.opcode);
        loop {
            let room = (MAX_WORDS - (self.words.len() - start)).min(rest.len());
            let size = sizes.next().map_or(room, |size| size.min(room as u64) as usize);
            self.words.extend_from_slice(rest.split_off(..size).unwrap_or_default());
            self.words[start] = ((self.words.len() - start) as u32) << 16 | first;
            if rest.is_empty() {
                return Ok(());
            }
            (start, first) = (self.words.len(), opcode);
            self.words.push(0);
        }
    }

    /// Writes a whole instruction that is known to fit.
    #[inline]
    fn short(&mut self, opcode: u32, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | opcode);
        self.words.extend_from_slice(operands);
    }

    /// Has `write` add whole instructions to `section`, whatever is being written meanwhile.
    fn within<T>(&mut self, section: Section, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let own = std::mem::take(self.section(section));
        let outer = (std::mem::replace(&mut self.words, own), self.opcode, self.continuation);
        let found = write(self)?;
        (self.opcode, self.continuation) = (outer.1, outer.2);
        *self.section(section) = std::mem::replace(&mut self.words, outer.0);
        Ok(found)
    }

    /// Writes `op` as one instruction, but for its result id, whose place it returns.
    fn write_op(&mut self, op: Op) -> Result<Option<usize>> {
        let (ir, entry) = (self.ir, self.entry(op));
        self.op = op;
        let Some(Entry { instruction, takes_any_ids, .. }) = entry.filter(|entry| entry.is_encodable()) else {
            return Err(fault(format!("'{}' op has no SPIR-V instruction", ir.descriptor(op).name())));
        };
        let is_new_stand_in =
            |&operand: &opsmith_ir::Value| self.value_ids[operand.index()] == 0 && is_stand_in(ir, operand);
        if !takes_any_ids && ir.operands(op).iter().any(is_new_stand_in) {
            return Err(fault(format!("'{}' op takes values, not a type or a label", ir.descriptor(op).name())));
        }
        let has_forward_refs = instruction.set.is_some() && ir.attr(op, FORWARD_REFS).is_some();
        self.allows_forward = has_forward_refs || instruction.set.is_some_and(|set| set.allows_forward_refs());
        self.start = self.begin(match instruction.set {
            Some(_) if has_forward_refs => opcode::EXT_INST_WITH_FORWARD_REFS,
            Some(_) => opcode::EXT_INST,
            None => instruction.opcode.unwrap_or_default(),
        });
        // A structural op's hook chooses among instructions that all have a type and a result.
        let has_both = instruction.set.is_some() || instruction.opcode.is_none();
        if instruction.has_type || has_both {
            let ty = self.result_type_id(op)?;
            self.words.push(ty);
        }
        let result = (instruction.has_result || has_both).then_some(self.words.len());
        self.words.extend(result.map(|_| 0));
        if let Some((set, number)) = instruction.set.zip(instruction.opcode) {
            let import = self.import_of(set)?;
            self.words.extend([import, number]);
        }
        match instruction.extras.encode {
            Some(hook) => hook(self)?,
            None => self.write_arguments()?,
        }
        self.allows_forward = false;
        self.end(self.start)?;
        Ok(result)
    }

    #[inline]
    fn result_type_id(&mut self, op: Op) -> Result<u32> {
        match self.ir.result(op) {
            Some(result) => self.type_id(self.ir.value_type(result)),
            None => self.void_id(),
        }
    }

    fn void_id(&mut self) -> Result<u32> {
        use opsmith_ir::{TypeData, View};

        let void = TypeData::Dialect { descriptor: VoidType::DESCRIPTOR, parameters: &[], attrs: Attr::EMPTY };
        match self.ir.find_type(void) {
            Some(void) => self.type_id(void),
            None => self.share(opcode::TYPE_VOID, None, &[]),
        }
    }

    /// Gives the instruction that `op` became its result id, at `place`, and queues its names and decorations.
    #[inline]
    fn define(&mut self, op: Op, place: Option<usize>) -> Result {
        let Some(place) = place else { return self.refuse_notes(op) };
        let id = match self.ir.result(op) {
            Some(result) => self.define_value(result),
            None => self.new_id(),
        };
        self.words[place] = id;
        self.annotate(id, self.ir.attrs(op));
        Ok(())
    }

    /// The id of a value whose definition is being written.
    #[inline]
    fn define_value(&mut self, value: opsmith_ir::Value) -> u32 {
        let id = match self.value_ids[value.index()] {
            0 => self.new_id(),
            known => known & !UNDEFINED,
        };
        self.value_ids[value.index()] = id;
        id
    }
}
