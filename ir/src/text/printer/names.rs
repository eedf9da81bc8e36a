//! The names of values, blocks and symbols, and how each is written.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

use opsmith_lean::LeanMap;

use super::numbers::{push_after, push_number};
use super::{PIECE, Span, push_part};
use crate::{Block, Ir, Op, Type, Value};

/// What a name hook writes a name with: the SSA name of an op's result, or a type's alias.
///
/// If it writes nothing there is no name. What it writes is made valid and unique for it.
pub struct Namer<'a> {
    ir: &'a Ir,
    op: Option<Op>,
    ty: Option<Type>,
    name: &'a mut Vec<u8>,
}

impl<'a> Namer<'a> {
    pub(super) fn for_type(ir: &'a Ir, ty: Type, name: &'a mut Vec<u8>) -> Self {
        Namer { ir, op: None, ty: Some(ty), name }
    }

    pub(super) fn for_op(ir: &'a Ir, op: Op, name: &'a mut Vec<u8>) -> Self {
        Namer { ir, op: Some(op), ty: None, name }
    }

    /// The IR that is being printed.
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// The op whose result is to be named.
    ///
    /// # Panics
    /// In a type's hook.
    pub fn op(&self) -> Op {
        self.op.expect("this hook belongs to a type")
    }

    /// The type that is to be named, or that of the op's result.
    pub fn ty(&self) -> Type {
        let result = || Some(self.ir.value_type(self.ir.result(self.op?)?));
        self.ty.or_else(result).unwrap_or(Type::NONE)
    }

    /// Appends to the name.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.name.extend_from_slice(text.as_bytes());
        self
    }

    /// Appends an integer.
    #[inline]
    pub fn integer(&mut self, value: impl Into<i128>) -> &mut Self {
        let value = value.into();
        if value < 0 {
            self.name.push(b'-');
        }
        push_number(self.name, value.unsigned_abs() as u64);
        self
    }

    /// Lets `write!` append to the name, which cannot fail.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = std::io::Write::write_fmt(self.name, arguments);
    }
}

/// A number, or the index of a text, under some flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name(pub(super) u32);

impl Name {
    pub(super) const NONE: Name = Name(Self::INDEX);
    pub(super) const INDEX: u32 = (1 << 27) - 1;
    pub(super) const ARGUMENT: u32 = 1 << 27;
    pub(super) const TEXT: u32 = 1 << 28;
    pub(super) const SYMBOL: u32 = 1 << 29;
    /// The parser will make the debug name of it.
    pub(super) const IMPLIES: u32 = 1 << 30;
    /// It stands for several results.
    pub(super) const GROUP: u32 = 1 << 31;

    #[inline]
    pub(super) fn is_symbol(self) -> bool {
        self.0 & Self::SYMBOL != 0
    }

    /// Whether it is written with `%`.
    #[inline]
    pub(super) fn is_local(self) -> bool {
        self != Name::NONE && !self.is_symbol()
    }

    #[inline]
    pub(super) fn implies_debug_name(self) -> bool {
        self.0 & Self::IMPLIES != 0
    }
}

/// A word for each value or block. Workers fill one at once, each for its own regions.
#[derive(Default)]
pub(super) struct Words(Vec<AtomicU32>);

impl Words {
    pub(super) fn new(count: usize, word: u32) -> Words {
        Words((0..count).map(|_| AtomicU32::new(word)).collect())
    }

    #[inline]
    fn get(&self, index: usize) -> Option<u32> {
        self.0.get(index).map(|word| word.load(Ordering::Relaxed))
    }

    #[inline]
    pub(super) fn set(&self, index: usize, word: u32) {
        self.0[index].store(word, Ordering::Relaxed);
    }
}

/// The names of one share of the program that are no numbers, each with its sign.
#[derive(Default)]
pub(super) struct Pool {
    pub(super) text: Vec<u8>,
    pub(super) spans: Vec<Span>,
}

#[derive(Default)]
pub(super) struct Names {
    pub(super) values: Words,
    /// Each block's position in its region.
    pub(super) block_numbers: Words,
    pub(super) block_names: LeanMap<Block, Name>,
    pub(super) result_numbers: LeanMap<Value, u32>,
    /// The symbols that stand for values that are not symbols themselves.
    pub(super) lent: LeanMap<Value, Name>,
    pub(super) pools: Vec<Pool>,
    /// So many bits of a text's index are its position in its pool, and those above say which pool.
    pub(super) pool_bits: u32,
    pub(super) has_debug_names: bool,
    pub(super) tables_with_symbols: usize,
}

impl Names {
    #[inline]
    pub(super) fn of(&self, value: Value) -> Name {
        self.values.get(value.index()).map_or(Name::NONE, Name)
    }

    /// The name of the symbol that is `value` or stands for it.
    pub(super) fn symbol(&self, value: Value) -> Option<Name> {
        Some(self.of(value)).filter(|name| name.is_symbol()).or_else(|| self.lent.get(&value).copied())
    }

    pub(super) fn block_number(&self, block: Block) -> u32 {
        self.block_numbers.get(block.index()).unwrap_or_default()
    }

    pub(super) fn block_name(&self, block: Block) -> Option<Name> {
        self.block_names.get(&block).copied()
    }

    #[inline(always)]
    pub(super) fn write(&self, out: &mut Vec<u8>, name: Name) {
        match name.0 & (Name::TEXT | Name::ARGUMENT) {
            0 => push_after(out, *b"%", (name.0 & Name::INDEX).into()),
            Name::ARGUMENT => push_after(out, *b"%arg", (name.0 & Name::INDEX).into()),
            _ => {
                let (text, (start, end)) = self.text_of(name);
                push_part(out, text, start as usize..end as usize);
            }
        }
    }

    /// A piece that starts with all that a use of `name` is written as, and how many bytes that is.
    #[inline(always)]
    pub(super) fn short_text(&self, name: Name) -> Option<(&[u8; PIECE], usize)> {
        if name.0 & (Name::TEXT | Name::GROUP) != Name::TEXT {
            return None;
        }
        let (text, (start, end)) = self.text_of(name);
        let length = Some((end - start) as usize).filter(|&length| length <= PIECE)?;
        Some((text.get(start as usize..)?.first_chunk()?, length))
    }

    #[inline(always)]
    fn text_of(&self, name: Name) -> (&[u8], Span) {
        let pool = &self.pools[((name.0 & Name::INDEX) >> self.pool_bits) as usize];
        (&pool.text, pool.spans[(name.0 & ((1 << self.pool_bits) - 1)) as usize])
    }

    #[inline(always)]
    pub(super) fn write_use(&self, out: &mut Vec<u8>, name: Name, value: Value) {
        self.write(out, name);
        if name.0 & Name::GROUP != 0 {
            out.push(b'#');
            push_number(out, self.result_numbers[&value].into());
        }
    }

    pub(super) fn write_block(&self, out: &mut Vec<u8>, block: Block) {
        match self.block_name(block) {
            Some(name) => self.write(out, name),
            None => push_after(out, *b"^bb", self.block_number(block).into()),
        }
    }
}
