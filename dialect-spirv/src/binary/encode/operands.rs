//! Writing the fields that a descriptor lists, and finding the ids that they need.

use opsmith_ir::descriptor::{Argument, AttrKind, EnumDescriptor, Field, Quantifier};
use opsmith_ir::{Attr, AttrData, Block, Descriptor, Ir, Op, Signedness, Trait, Type, TypeData, Value, ValueDef};
use opsmith_lean::Collection;

use super::Encoder;
use super::declare::Item;
use crate::binary::table::Placement;
use crate::binary::{Result, bytes_of, fault, top_word};
use crate::ops::{Loop, Selection};

/// Set in a value's id until its definition is written.
pub(super) const UNDEFINED: u32 = 1 << 31;

impl<'a> Encoder<'a> {
    /// The IR that is being written.
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// The op that is being written. For a type, the op that first needs it.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The type that is being written, if it is one.
    pub fn subject_type(&self) -> Option<Type> {
        self.ty
    }

    /// Writes one word.
    #[inline]
    pub fn word(&mut self, word: u32) {
        self.words.push(word);
    }

    /// Writes a string.
    pub fn string(&mut self, text: &str) -> Result {
        self.bytes(text.as_bytes())
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Result {
        if bytes.contains(&0) {
            return Err(fault("a string in a binary cannot hold a zero byte"));
        }
        let (whole, rest) = bytes.as_chunks::<4>();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        for &word in whole {
            self.words.push(u32::from_le_bytes(word));
        }
        self.words.push(u32::from_le_bytes(last));
        Ok(())
    }

    /// Writes a string attribute, with all its bytes.
    pub(super) fn string_attr(&mut self, string: Attr) -> Result {
        self.bytes(bytes_of(self.ir, string)?)
    }

    /// Writes the bits of a number of the integer or float type `ty`. Above 64, they extend as an attribute's do.
    pub fn number(&mut self, ty: Type, bits: u64) -> Result {
        literal(self.ir, ty, &[bits]).map(|words| self.words.add_all(words))
    }

    /// Writes the number that an attribute holds, as one of type `ty`.
    pub(super) fn number_attr(&mut self, ty: Type, number: AttrData<'_>) -> Result {
        match number {
            AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => self.number(ty, bits),
            AttrData::WideInt { words, .. } => literal(self.ir, ty, words).map(|words| self.words.add_all(words)),
            _ => Err(fault("expected a boolean or a number")),
        }
    }

    /// Writes the id of a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Result {
        self.type_id(ty).map(|id| self.word(id))
    }

    /// Writes the id of a value.
    #[inline]
    pub fn value(&mut self, value: Value) -> Result {
        self.value_id(value).map(|id| self.word(id))
    }

    /// Writes the id of a block that is named but not branched to.
    pub fn label(&mut self, block: Block) {
        let id = self.label_id(block);
        self.word(id);
    }

    /// Writes the id of the op's successor at `position`, whose phis are then given the op's arguments for it.
    ///
    /// # Panics
    /// If the op has no such successor.
    pub fn successor(&mut self, position: usize) {
        let id = self.branch_to(position);
        self.word(id);
    }

    #[inline]
    pub(super) fn label_id(&mut self, block: Block) -> u32 {
        if self.labels[block.index()] == 0 {
            self.labels[block.index()] = self.new_id();
        }
        self.labels[block.index()]
    }

    #[inline]
    pub(super) fn type_id(&mut self, ty: Type) -> Result<u32> {
        match self.type_ids[ty.index()] {
            0 => self.need(Item::Type(ty)),
            id => Ok(id),
        }
    }

    #[inline]
    pub(super) fn value_id(&mut self, value: Value) -> Result<u32> {
        match self.value_ids[value.index()] {
            id @ 1..UNDEFINED => Ok(id),
            _ => self.first_value_id(value),
        }
    }

    #[inline(never)]
    fn first_value_id(&mut self, used: Value) -> Result<u32> {
        let (ir, value) = (self.ir, self.source_of(used)?);
        let item = match ir.value_def(value) {
            _ if (1..UNDEFINED).contains(&self.value_ids[value.index()]) => None,
            ValueDef::Constant(attr) => Some(Item::Constant(ir.value_type(value), attr)),
            ValueDef::Result(op) if self.is_plain_constant(op) => {
                ir.constant_of(value).map(|attr| Item::Constant(ir.value_type(value), attr))
            }
            ValueDef::Result(op) if self.is_declaration(op) && !self.may_come_later(op) => Some(Item::Op(op)),
            _ => None,
        };
        let id = match (item, self.value_ids[value.index()]) {
            (Some(item), _) => self.need(item)?,
            (None, 0) => {
                self.early_uses.push((value, self.op));
                self.value_ids[value.index()] = self.new_id() | UNDEFINED;
                self.value_ids[value.index()]
            }
            (None, id) => id,
        };
        // Each use of a stand-in has to be looked at.
        if (1..UNDEFINED).contains(&id) && !is_stand_in(ir, value) {
            self.value_ids[used.index()] = id;
        }
        Ok(id & !UNDEFINED)
    }

    /// Sees through aliases, and through the results of selections and loops.
    fn source_of(&self, mut value: Value) -> Result<Value> {
        let ir = self.ir;
        // Only IR that has not been verified can go round for ever.
        for _ in 0..=ir.value_bound() {
            let Some(op) = ir.defining_op(value).filter(|_| self.value_ids[value.index()] == 0) else {
                return Ok(value);
            };
            let source = if ir.has_trait(op, Trait::Alias) {
                ir.operands(op).first()
            } else if ir.is::<Selection>(op) || ir.is::<Loop>(op) {
                let merge = ir.regions(op).first().and_then(|&body| ir.last_op(ir.last_block(body)?));
                // An op's results are numbered in a row, unless some were reserved before it was made.
                let results = ir.results(op);
                let guess = value.index().wrapping_sub(results[0].index());
                let is_right = results.get(guess) == Some(&value);
                let position = if is_right { Some(guess) } else { results.iter().position(|&result| result == value) };
                merge.zip(position).and_then(|(merge, position)| ir.operands(merge).get(position))
            } else {
                return Ok(value);
            };
            value = *source.ok_or_else(|| fault("uses a value that stands for nothing"))?;
        }
        Err(fault("uses a value that stands for itself"))
    }

    /// Whether `op` only spells a constant that all may share.
    pub(super) fn is_plain_constant(&self, op: Op) -> bool {
        let ir = self.ir;
        ir.has_trait(op, Trait::ConstantLike)
            && self.entry(op).is_some()
            && !ir.has_trait(op, Trait::Symbol)
            && ir.attrs(op) == Attr::EMPTY
    }

    /// Whether `op` is written among the declarations, wherever it stands.
    fn is_declaration(&self, op: Op) -> bool {
        let ir = self.ir;
        !ir.has_trait(op, Trait::FunctionLike)
            && !ir.is_erased(op)
            && (ir.parent_op(op) == Some(self.module.into())
                || self.entry(op).is_some_and(|entry| matches!(entry.placement, Placement::In(_))))
    }

    /// Debug information refers to itself in circles, so its order is kept as it is.
    fn may_come_later(&self, op: Op) -> bool {
        let is_commentary = || self.entry(op).is_some_and(|entry| entry.is_commentary());
        self.allows_forward && self.declarations.is_busy() && is_commentary()
    }

    fn descriptor(&self) -> &'static Descriptor {
        self.ty.and_then(|ty| self.ir.type_descriptor(ty)).unwrap_or_else(|| self.ir.descriptor(self.op))
    }

    fn property(&self, field: usize) -> Option<Attr> {
        match self.ty {
            Some(ty) => *self.ir.type_parameters(ty).get(field)?,
            None => self.ir.property(self.op, field),
        }
    }

    fn operand_field(&self, field: usize) -> &'a [Value] {
        if self.ty.is_some() { &[] } else { self.ir.operand_field(self.op, field) }
    }

    /// Writes all the descriptor's arguments, as is done where there is no hook.
    pub fn write_arguments(&mut self) -> Result {
        // Optional operands fill from the left, so one that is absent must not be followed by one that is there.
        let mut absent = None;
        for (position, &argument) in self.descriptor().arguments().iter().enumerate() {
            let before = self.words.len();
            self.write_argument(position)?;
            if self.words.len() == before {
                absent = absent.or(Some(position).filter(|_| self.leaves_gap(argument)));
            } else if let Some(first) = absent.take() {
                self.fill_gap(first..position, before)?;
            }
        }
        Ok(())
    }

    fn leaves_gap(&self, argument: Argument) -> bool {
        !matches!(argument, Argument::Attribute(field) if self.descriptor().attributes()[field].kind == AttrKind::Unit)
    }

    /// Writes, at `place`, the absent arguments at `positions`. Only a mask has a word that says nothing.
    #[cold]
    fn fill_gap(&mut self, positions: std::ops::Range<usize>, place: usize) -> Result {
        let descriptor = self.descriptor();
        for &argument in &descriptor.arguments()[positions] {
            let name = match argument {
                Argument::Attribute(field) | Argument::Parameterized { attribute: field, .. } => {
                    match descriptor.attributes()[field] {
                        Field { kind: AttrKind::Unit, .. } => continue,
                        Field { kind: AttrKind::Enum(of), .. } if of.is_mask() => {
                            self.words.insert(place, 0);
                            continue;
                        }
                        Field { name, .. } => name,
                    }
                }
                Argument::Operand(field) => descriptor.operands()[field].name,
                _ => "a successor",
            };
            return Err(fault(format!("a binary cannot leave out `{name}` and give what comes after it")));
        }
        Ok(())
    }

    /// Writes the descriptor's argument at `position`.
    ///
    /// # Panics
    /// If the descriptor has no such argument.
    pub fn write_argument(&mut self, position: usize) -> Result {
        let descriptor = self.descriptor();
        match descriptor.arguments()[position] {
            Argument::Operand(field) => self.operand_field(field).iter().try_for_each(|&value| self.value(value)),
            Argument::Successor(field) => {
                for position in self.ir.successor_range(self.op, field) {
                    self.successor(position);
                }
                Ok(())
            }
            Argument::Attribute(index) => match (&descriptor.attributes()[index], self.property(index)) {
                (Field { quantifier: Quantifier::One, kind, name, .. }, None) if *kind != AttrKind::Unit => {
                    Err(fault(format!("`{name}` is missing")))
                }
                (field, attr) => {
                    let is_list = field.quantifier == Quantifier::Variadic;
                    let items = attr.filter(|_| is_list).and_then(|list| self.ir.as_array(list));
                    items.unwrap_or(attr.as_slice()).iter().try_for_each(|&item| self.attribute(field.kind, item))
                }
            },
            Argument::Parameterized { attribute, literals, ids } => {
                let Some(attr) = self.property(attribute) else { return Ok(()) };
                let AttrData::Enum { descriptor, value } = self.ir.attr_data(attr) else {
                    return Err(fault(format!("`{}` is no enumerant", descriptor.attributes()[attribute].name)));
                };
                self.enumerant(descriptor, value, self.property(literals), self.operand_field(ids))
            }
        }
    }

    pub(super) fn attribute(&mut self, kind: AttrKind, attr: Attr) -> Result {
        match (kind, self.ir.attr_data(attr)) {
            (AttrKind::Unit, _) => {}
            (
                AttrKind::Integer(33..) | AttrKind::Float(33..),
                AttrData::Int { bits, .. } | AttrData::Float { bits, .. },
            ) => self.number(Type::I64, bits)?,
            (AttrKind::Integer(_) | AttrKind::Bool | AttrKind::Enum(_), AttrData::Int { bits, .. }) => {
                let negative = || Some(i32::try_from(self.ir.as_signed(attr)?).ok()?.cast_unsigned());
                let word = u32::try_from(bits).ok().or_else(negative);
                self.word(word.ok_or_else(|| fault(format!("the number {bits} does not fit in a word")))?);
            }
            (AttrKind::Float(_), AttrData::Float { ty: Type::F32, bits }) => self.word(bits as u32),
            (AttrKind::Enum(_), AttrData::Enum { value, .. }) => self.word(value),
            (AttrKind::String, _) => self.string_attr(attr)?,
            (AttrKind::Type | AttrKind::Id, AttrData::Type(ty)) => self.ty(ty)?,
            (AttrKind::Value | AttrKind::Id, AttrData::Value(value)) => self.value(value)?,
            (AttrKind::Block, AttrData::Block(block)) => self.label(block),
            (AttrKind::Any, _) => return Err(fault("an attribute that may hold anything needs an encode hook")),
            _ => return Err(fault("an attribute holds the wrong kind of thing")),
        }
        Ok(())
    }

    /// Writes an enumerant or a mask, and after it the parameters of each part.
    pub(super) fn enumerant(
        &mut self,
        of: &EnumDescriptor,
        value: u32,
        literals: Option<Attr>,
        ids: &[Value],
    ) -> Result {
        self.word(value);
        let mut literals = literals.and_then(|list| self.ir.as_array(list)).unwrap_or(literals.as_slice());
        let mut ids = ids;
        for part in of.parts(value) {
            let Some(enumerant) = self.ir.registry().enumerant(of, part) else {
                return Err(fault(format!("the registry has no {} {part}", of.name())));
            };
            for parameter in enumerant.parameters() {
                let left = if parameter.kind == AttrKind::Value { ids.len() } else { literals.len() };
                let count = match parameter.quantifier {
                    Quantifier::One if left == 0 => {
                        return Err(fault(format!("{} lacks its parameter `{}`", enumerant.name(), parameter.name)));
                    }
                    Quantifier::Variadic => left,
                    _ => left.min(1),
                };
                if parameter.kind == AttrKind::Value {
                    ids.split_off(..count).unwrap_or_default().iter().try_for_each(|&id| self.value(id))?;
                } else {
                    let own = literals.split_off(..count).unwrap_or_default();
                    own.iter().try_for_each(|&literal| self.attribute(parameter.kind, literal))?;
                }
            }
        }
        match ids.len() + literals.len() {
            0 => Ok(()),
            extra => Err(fault(format!("the {} has {extra} more parameters than it takes", of.name()))),
        }
    }
}

/// Whether `value` is a constant that holds a type or a label.
pub(super) fn is_stand_in(ir: &Ir, value: Value) -> bool {
    ir.constant_of(value).is_some_and(|held| held.as_type().is_some() || held.as_block().is_some())
}

/// The words of a number, from those that an attribute stores.
pub(super) fn literal<'a>(ir: &Ir, ty: Type, stored: &'a [u64]) -> Result<impl Iterator<Item = u32> + use<'a>> {
    let (width, signedness) = match ir.type_data(ty) {
        TypeData::Int { width: width @ 1.., signedness } if ty != Type::BOOL => (width, signedness),
        TypeData::Float(kind) => (kind.width(), Signedness::Unsigned),
        _ if let Some(width) = crate::binary::encoded_width(ir, ty) => (width, Signedness::Unsigned),
        _ => return Err(fault(format!("a number of type {} has no literal", ir.show_type(ty)))),
    };
    let is_negative = signedness != Signedness::Unsigned && stored.last().is_some_and(|top| top >> 63 == 1);
    let (count, fill) = (width.div_ceil(32) as usize, if is_negative { u64::MAX } else { 0 });
    Ok((0..count).map(move |position| {
        let word = (stored.get(position / 2).unwrap_or(&fill) >> (position % 2 * 32)) as u32;
        if position + 1 == count { top_word(word, width, signedness) } else { word }
    }))
}
