//! Reading words as the fields that a descriptor lists.

use opsmith_ir::descriptor::{Argument, AttrKind, Category, EnumDescriptor, EnumerantDescriptor, Field, Quantifier};
use opsmith_ir::{Attr, AttrData, Diagnostic, Draft, Ir, Signedness, Type, TypeData};
use opsmith_lean::Gather;

use super::ids::Id;
use super::{Decoder, unknown};
use crate::binary::{CONTINUED_AFTER, MAX_WORDS, Result, encoded_width, fault, top_word};

impl<'a> Decoder<'a> {
    /// The IR that is being filled.
    pub fn ir(&mut self) -> &mut Ir {
        &mut self.ir
    }

    /// The op or type that the instruction becomes. The decoder adds its result.
    pub fn draft(&mut self) -> &mut Draft {
        &mut self.draft
    }

    /// The instruction's result type, if it has one.
    pub fn result_type(&self) -> Option<Type> {
        self.result_type
    }

    /// Whether the instruction has words that are not read yet.
    #[inline]
    pub fn has_more(&self) -> bool {
        self.at < self.end
    }

    /// Reads one word.
    #[inline]
    pub fn word(&mut self) -> Result<u32> {
        if !self.has_more() {
            return Err(too_short());
        }
        self.at += 1;
        Ok(self.word_at(self.at - 1))
    }

    /// Reads a string, as an attribute.
    pub fn string(&mut self) -> Result<Attr> {
        let bytes = self.bytes()?;
        Ok(self.ir.intern_attr(str::from_utf8(bytes).map_or(AttrData::Bytes(bytes), AttrData::String)))
    }

    fn bytes(&mut self) -> Result<&'a [u8]> {
        let bytes = self.words[self.at..self.end].as_flattened();
        let length = bytes.iter().position(|&byte| byte == 0).ok_or_else(|| fault("a string has no end"))?;
        self.at += length / 4 + 1;
        Ok(&bytes[..length])
    }

    /// Reads a number of the integer or float type `ty`, of at most 64 bits, and gives its bits.
    pub fn number(&mut self, ty: Type) -> Result<u64> {
        let (width, is_signed) = match self.ir.type_data(ty) {
            TypeData::Int { width: width @ 1..=64, signedness } if ty != Type::BOOL => {
                (width, signedness == Signedness::Signed)
            }
            TypeData::Int { width: 65.., .. } => return Err(fault("this literal may have at most 64 bits")),
            TypeData::Float(kind) => (kind.width(), false),
            _ if let Some(width) = encoded_width(&self.ir, ty) => (width, false),
            _ => {
                let ty = self.ir.show_type(ty);
                return Err(fault(format!("a literal must be an integer or a float, not {ty}")));
            }
        };
        let (mut stored, mut room) = (u64::from(self.word()?), u64::from(u32::MAX));
        if width > 32 {
            (stored, room) = (stored | u64::from(self.word()?) << 32, u64::MAX);
        }
        let unused = 64 - width;
        let bits = stored << unused >> unused;
        let extended = if is_signed { ((bits << unused) as i64 >> unused) as u64 & room } else { bits };
        if stored != extended {
            return Err(fault(format!("the literal {stored:#x} does not fit in {}", self.ir.show_type(ty))));
        }
        Ok(bits)
    }

    /// Reads a number of the integer or float type `ty`, of any width.
    pub(super) fn number_attr(&mut self, ty: Type) -> Result<Attr> {
        let data = match self.ir.type_data(ty) {
            TypeData::Int { width: width @ 65.., signedness } => return self.wide_integer(ty, width, signedness),
            TypeData::Float(_) => AttrData::Float { ty, bits: self.number(ty)? },
            _ => AttrData::Int { ty, bits: self.number(ty)? },
        };
        Ok(self.ir.intern_attr(data))
    }

    #[cold]
    fn wide_integer(&mut self, ty: Type, width: u32, signedness: Signedness) -> Result<Attr> {
        let words = (0..width.div_ceil(32)).map(|_| self.word()).gather::<Result<Vec<u32>>>()?;
        if words.last().is_some_and(|&top| top != top_word(top, width, signedness)) {
            return Err(fault(format!("the literal does not fit in {}", self.ir.show_type(ty))));
        }
        let join = |pair: &[u32]| pair.iter().rev().fold(0, |joined, &word| joined << 32 | u64::from(word));
        Ok(self.ir.wide_int_attr(ty, &words.chunks(2).map(join).gather::<Vec<_>>()))
    }

    /// Reads all the descriptor's arguments into the draft, as is done where there is no hook.
    pub fn read_arguments(&mut self) -> Result {
        (0..self.draft.descriptor().arguments().len()).try_for_each(|position| self.read_argument(position))
    }

    /// Reads the descriptor's argument at `position` into the draft.
    ///
    /// # Panics
    /// If the descriptor has no such argument.
    #[inline]
    pub fn read_argument(&mut self, position: usize) -> Result {
        let descriptor = self.draft.descriptor();
        match descriptor.arguments()[position] {
            Argument::Operand(field) => {
                for _ in 0..self.count(descriptor.operands()[field].quantifier) {
                    let value = self.value()?;
                    self.draft.add_operand(field, value);
                }
            }
            Argument::Successor(field) => {
                for _ in 0..self.count(descriptor.successors()[field].quantifier) {
                    let block = self.label()?;
                    self.draft.add_successor(block, &[]);
                }
            }
            Argument::Attribute(field) => {
                let attr = self.field(&descriptor.attributes()[field])?;
                self.draft.set_property(field, attr);
            }
            Argument::Parameterized { attribute, literals, ids } => self.parameterized(attribute, literals, ids)?,
        }
        Ok(())
    }

    /// How many one-word items of a field are left.
    #[inline]
    fn count(&self, quantifier: Quantifier) -> usize {
        match quantifier {
            Quantifier::One => 1,
            Quantifier::Optional => usize::from(self.has_more()),
            Quantifier::Variadic => self.end - self.at,
        }
    }

    fn field(&mut self, field: &Field<AttrKind>) -> Result<Option<Attr>> {
        match field.quantifier {
            _ if field.kind == AttrKind::Unit => Ok(None),
            Quantifier::Optional if !self.has_more() => Ok(None),
            // An empty list is absent from an op, but is one of a type's parameters.
            Quantifier::Variadic if !self.has_more() && self.draft.descriptor().category() == Category::Op => Ok(None),
            Quantifier::One | Quantifier::Optional => self.attribute(field.kind).map(Some),
            Quantifier::Variadic => {
                let mut items = smallvec::SmallVec::<[Attr; 8]>::new();
                while self.has_more() {
                    items.push(self.attribute(field.kind)?);
                }
                Ok(Some(self.ir.array_attr(&items)))
            }
        }
    }

    pub(super) fn attribute(&mut self, kind: AttrKind) -> Result<Attr> {
        let data = match kind {
            AttrKind::Integer(..=32) => return self.word().map(|word| self.ir.i32_attr(word)),
            AttrKind::Integer(_) => AttrData::Int { ty: Type::I64, bits: self.number(Type::I64)? },
            AttrKind::Float(..=32) => AttrData::Float { ty: Type::F32, bits: self.word()?.into() },
            AttrKind::Float(_) => AttrData::Float { ty: Type::F64, bits: self.number(Type::F64)? },
            AttrKind::Bool => return Ok((self.number_below(2)? == 1).into()),
            AttrKind::String => return self.string(),
            AttrKind::Type => return self.ty().map(Attr::from),
            AttrKind::Id if self.has_more() && matches!(self.ids.get(self.word_at(self.at)), Id::Type(_)) => {
                return self.ty().map(Attr::from);
            }
            AttrKind::Value | AttrKind::Id => return self.value().map(Attr::from),
            AttrKind::Block => return self.label().map(Attr::from),
            AttrKind::Enum(descriptor) => AttrData::Enum { descriptor, value: self.enumerant(descriptor)? },
            _ => return Err(fault("an attribute that may hold anything needs a decode hook")),
        };
        Ok(self.ir.intern_attr(data))
    }

    pub(super) fn number_below(&mut self, limit: usize) -> Result<u32> {
        match self.word()? {
            number if (number as usize) < limit => Ok(number),
            number => Err(fault(format!("expected a number below {limit}, but found {number}"))),
        }
    }

    /// Reads an enumerant or a mask, without any parameters.
    pub(super) fn enumerant(&mut self, of: &'static EnumDescriptor) -> Result<u32> {
        let value = self.word()?;
        of.parts(value).try_for_each(|part| self.known(of, part).map(drop))?;
        Ok(value)
    }

    pub(super) fn known(&self, of: &EnumDescriptor, value: u32) -> Result<&'static EnumerantDescriptor> {
        self.ir.registry().enumerant(of, value).ok_or_else(|| {
            let number = if of.is_mask() { format!("bit {value:#x}") } else { value.to_string() };
            unknown(format!("unknown {} {number}", of.name()), "spirv_enumerant")
        })
    }

    fn parameterized(&mut self, attribute: usize, literals: usize, ids: usize) -> Result {
        let field = &self.draft.descriptor().attributes()[attribute];
        let AttrKind::Enum(descriptor) = field.kind else { return Ok(()) };
        if self.count(field.quantifier) == 0 {
            return Ok(());
        }
        let (value, mut items) = (self.word()?, Vec::new());
        for part in descriptor.parts(value) {
            for parameter in self.known(descriptor, part)?.parameters() {
                for _ in 0..self.count(parameter.quantifier) {
                    if parameter.kind == AttrKind::Value {
                        let id = self.value()?;
                        self.draft.add_operand(ids, id);
                    } else {
                        items.push(self.attribute(parameter.kind)?);
                    }
                }
            }
        }
        let is_bare = descriptor.is_mask() && items.len() < 2;
        let stored = if is_bare { items.first().copied() } else { Some(self.ir.array_attr(&items)) };
        self.draft.set_property(literals, stored);
        self.draft.set_property(attribute, self.ir.intern_attr(AttrData::Enum { descriptor, value }));
        Ok(())
    }

    /// Reads ids to the end of the instruction, and of those with the opcode `continuation` that come next.
    /// Gives a dictionary that says where they were cut, unless the encoder would cut there anyway.
    pub(super) fn read_continued(
        &mut self,
        continuation: u32,
        read: &mut dyn FnMut(&mut Self) -> Result,
    ) -> Result<Attr> {
        let (first, mut sizes, mut is_usual) = ((self.start, self.entry), Vec::new(), true);
        loop {
            let (size, is_full) = (self.end - self.at, self.end - self.start == MAX_WORDS);
            (self.start, self.entry) = first;
            while self.has_more() {
                read(self)?;
            }
            if self.end == self.words.len() || self.word_at(self.end) & 0xFFFF != continuation {
                break;
            }
            is_usual &= is_full;
            sizes.push(self.ir.i32_attr(size as u32));
            self.open(self.end)?;
        }
        if is_usual {
            return Ok(Attr::EMPTY);
        }
        let sizes = self.ir.array_attr(&sizes);
        Ok(self.ir.with_entry(Attr::EMPTY, CONTINUED_AFTER, Some(sizes)))
    }
}

#[cold]
fn too_short() -> Diagnostic {
    fault("the instruction ends before all its operands")
}
