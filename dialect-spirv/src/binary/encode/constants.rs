//! Constants, from the attributes that hold them.

use std::iter::successors;

use opsmith_ir::{Attr, AttrData, Ir, Op, Trait, Type, View};
use opsmith_lean::Gather;
use smallvec::SmallVec;

use super::Encoder;
use super::declare::Item;
use super::operands::{UNDEFINED, literal};
use crate::attrs::{DecorationGroupAttr, ImportAttr, NullAttr, ReplicateAttr, UndefAttr};
use crate::binary::table::Section;
use crate::binary::{MAX_SIZE, Result, bytes_of, constituent_type, fault, opcode};
use crate::ops::ConstantCompositeReplicateEXT;
use crate::type_model::Parts;
use crate::types::TensorARMType;

impl Encoder<'_> {
    /// Writes `op` if it holds a constant in an attribute. One with a name or a decoration gets an id of its own.
    pub(super) fn write_constant_op(&mut self, op: Op) -> Result<Option<u32>> {
        let ir = self.ir;
        let is_replicate = ir.is::<ConstantCompositeReplicateEXT>(op);
        let is_constant = is_replicate || (ir.has_trait(op, Trait::ConstantLike) && self.entry(op).is_some());
        let Some((result, value)) = ir.result(op).zip(ir.properties(op).next().flatten()).filter(|_| is_constant)
        else {
            return Ok(None);
        };
        let reserved = self.value_ids[result.index()] & !UNDEFINED;
        let (ty, is_shared) = (ir.value_type(result), ir.attrs(op) == Attr::EMPTY && reserved == 0);
        let new = self.next_id;
        let id = match is_replicate {
            true => self.write_replicated(ty, value, is_shared)?,
            false => self.write_constant(ty, value, is_shared)?,
        };
        if id >= new {
            self.annotate(id, ir.attrs(op));
        } else if !self.declarations.is_incomplete() {
            self.refuse_lost(ir.attrs(op), "a constant that only repeats another")?;
        }
        Ok(Some(id))
    }

    pub(super) fn write_constant(&mut self, ty: Type, value: Attr, is_shared: bool) -> Result<u32> {
        let (ir, identity) = (self.ir, is_shared.then_some([None; 3]));
        match ir.attr_data(value) {
            AttrData::Value(value) => return self.value_id(value),
            AttrData::Type(ty) => return self.type_id(ty),
            AttrData::Block(block) => return Ok(self.label_id(block)),
            AttrData::String(_) | AttrData::Bytes(_) => {
                self.begin(opcode::STRING);
                self.word(0);
                self.string_attr(value)?;
                return Ok(self.finish(1, identity)?.0);
            }
            AttrData::Dialect { descriptor, parameters: &[Some(name)] } if descriptor == ImportAttr::DESCRIPTOR => {
                return self.import(bytes_of(ir, name)?);
            }
            AttrData::Dialect { descriptor, .. } if descriptor == DecorationGroupAttr::DESCRIPTOR => {
                return self.write_empty_group();
            }
            _ => {}
        }
        if let Some(replicate) = ir.cast_attr::<ReplicateAttr>(value) {
            return self.write_replicated(ty, replicate.value(ir), is_shared);
        }
        self.begin_constant(opcode::CONSTANT_COMPOSITE, ty)?;
        let attrs = if is_shared { Attr::EMPTY } else { ir.attrs(self.op) };
        self.allow_continuation(opcode::CONSTANT_COMPOSITE_CONTINUED, attrs);
        match ir.attr_data(value) {
            number @ (AttrData::Int { .. } | AttrData::WideInt { .. } | AttrData::Float { .. }) => {
                self.scalar(ty, number, [opcode::CONSTANT_FALSE, opcode::CONSTANT_TRUE, opcode::CONSTANT])?
            }
            AttrData::Array(items) => (0..)
                .zip(items)
                .try_for_each(|(index, &item)| self.constituent(constituent_type(ir, ty, index), item))?,
            AttrData::Dense { bits, .. } => self.dense(ty, bits)?,
            _ if ir.cast_attr::<NullAttr>(value).is_some() => self.opcode = opcode::CONSTANT_NULL,
            _ if ir.cast_attr::<UndefAttr>(value).is_some() => self.opcode = opcode::UNDEF,
            _ => return Err(fault(format!("this constant of type {} has no instruction", ir.show_type(ty)))),
        }
        Ok(self.finish(2, identity)?.0)
    }

    fn write_empty_group(&mut self) -> Result<u32> {
        let id = self.new_id();
        self.within(Section::Annotation, |cx| {
            let start = cx.begin(opcode::DECORATION_GROUP);
            cx.word(id);
            cx.end(start).map(|()| id)
        })
    }

    fn begin_constant(&mut self, opcode: u32, ty: Type) -> Result {
        self.begin(opcode);
        self.ty(ty)?;
        self.word(0);
        Ok(())
    }

    /// Chooses among the opcodes for false, true and a number, and writes the number.
    pub(super) fn scalar(&mut self, ty: Type, value: AttrData<'_>, [no, yes, number]: [u32; 3]) -> Result {
        if let (Type::BOOL, AttrData::Int { bits, .. }) = (ty, value) {
            self.opcode = if bits == 0 { no } else { yes };
            return Ok(());
        }
        self.opcode = number;
        self.number_attr(ty, value)
    }

    fn constituent(&mut self, ty: Option<Type>, item: Attr) -> Result {
        let id = match (item.as_value(), ty.or_else(|| self.ir.attr_type(item))) {
            (Some(value), _) => self.value_id(value)?,
            (None, Some(ty)) => self.need(Item::Constant(ty, item))?,
            (None, None) => return Err(fault("a constant has a constituent whose type is not known")),
        };
        self.word(id);
        Ok(())
    }

    pub(super) fn write_replicated(&mut self, ty: Type, value: Attr, is_shared: bool) -> Result<u32> {
        self.begin_constant(opcode::CONSTANT_COMPOSITE_REPLICATE, ty)?;
        match constituent_type(self.ir, ty, 0) {
            Some(part) if is_deeper(self.ir, part, value) => {
                let id = self.need(Item::Replicated(part, value))?;
                self.word(id);
            }
            part => self.constituent(part, value)?,
        }
        Ok(self.finish(2, is_shared.then_some([None; 3]))?.0)
    }

    /// Writes the constituents of a constant whose scalars are `bits`, or are all the one in `bits`.
    fn dense(&mut self, ty: Type, bits: &[u64]) -> Result {
        // Every part of a type has an id once the whole has, so below this nothing can be missing.
        if self.declarations.is_incomplete() {
            return Ok(());
        }
        let (levels, scalar) = self.levels(ty)?;
        let total = levels.iter().try_fold(1usize, |total, &(_, count)| total.checked_mul(count));
        let Some(&(_, outermost)) = levels.first().filter(|_| bits.len() == 1 || total == Some(bits.len())) else {
            return Err(fault(format!("{} numbers do not make a {}", bits.len(), self.ir.show_type(ty))));
        };
        if levels.iter().any(|&(_, count)| count > MAX_SIZE / 64) {
            return Err(super::too_large());
        }
        let mut ids = bits.iter().map(|&bits| self.scalar_id(scalar, bits)).gather::<Result<Vec<u32>>>()?;
        for &(level, count) in levels[1..].iter().rev() {
            ids.resize(ids.len().max(count), ids[0]);
            let composites = ids.chunks(count).map(|parts| self.share(opcode::CONSTANT_COMPOSITE, Some(level), parts));
            ids = composites.gather::<Result<_>>()?;
        }
        ids.resize(outermost, ids[0]);
        self.words.extend(ids);
        Ok(())
    }

    /// The id and the number of parts of `ty`, of its parts' type, and so on; and the scalar type at the bottom.
    fn levels(&mut self, mut ty: Type) -> Result<(Vec<(u32, usize)>, Type)> {
        let (ir, mut levels) = (self.ir, Vec::new());
        if let Some(tensor) = ir.cast_type::<TensorARMType>(ty) {
            return self.tensor_levels(tensor);
        }
        while let Some(parts) = Parts::of(ir, ty) {
            let (part, count) = match parts {
                Parts::Share(part) => (part, 1),
                Parts::Components(part, Some(count @ 1..)) | Parts::Elements(part, Some(count @ 1..)) => (part, count),
                _ => return Err(fault(format!("a list of numbers cannot make a {}", ir.show_type(ty)))),
            };
            levels.push((self.type_id(ty)?, count as usize));
            ty = part;
        }
        Ok((levels, ty))
    }

    /// A tensor's constituents are tensors of one rank less, which the IR need not hold.
    fn tensor_levels(&mut self, tensor: TensorARMType) -> Result<(Vec<(u32, usize)>, Type)> {
        let (ir, element) = (self.ir, tensor.element_type(self.ir));
        let sizes = tensor.shape(ir).and_then(|shape| ir.as_array(ir.constant_of(shape)?)).unwrap_or_default();
        let sizes = sizes.iter().map(|&size| ir.as_unsigned(size).filter(|&size| size > 0)).gather::<Option<Vec<_>>>();
        let sizes = sizes.ok_or_else(|| fault("a constant tensor must have a known shape"))?;
        let size_ids = sizes.iter().map(|&size| self.scalar_id(Type::I32, size)).gather::<Result<Vec<_>>>()?;
        let (element_id, word_id) = (self.type_id(element)?, self.word_type_id()?);
        let mut levels = Vec::new();
        for (depth, &size) in sizes.iter().enumerate() {
            let rank = self.scalar_id(Type::I32, (sizes.len() - depth) as u64)?;
            let array = self.share(opcode::TYPE_ARRAY, None, &[word_id, rank])?;
            let shape = self.share(opcode::CONSTANT_COMPOSITE, Some(array), &size_ids[depth..])?;
            levels.push((self.share(opcode::TYPE_TENSOR, None, &[element_id, rank, shape])?, size as usize));
        }
        Ok((levels, element))
    }

    fn word_type_id(&mut self) -> Result<u32> {
        self.share(opcode::TYPE_INT, None, &[32, 0])
    }

    /// The id of a scalar constant, whose type is `i32` or has an id.
    pub(super) fn scalar_id(&mut self, ty: Type, bits: u64) -> Result<u32> {
        let type_id = Some(if ty == Type::I32 { self.word_type_id()? } else { self.type_id(ty)? });
        if ty == Type::BOOL {
            return self.share(if bits == 0 { opcode::CONSTANT_FALSE } else { opcode::CONSTANT_TRUE }, type_id, &[]);
        }
        let words: SmallVec<[u32; 2]> = literal(self.ir, ty, &[bits])?.gather();
        self.share(opcode::CONSTANT, type_id, &words)
    }
}

/// Whether `ty` nests deeper than `value`, so that the value is that of a part of it.
fn is_deeper(ir: &Ir, mut ty: Type, mut value: Attr) -> bool {
    let first_part = |&ty: &Type| constituent_type(ir, ty, 0);
    while let Some((&item, part)) = ir.as_array(value).and_then(<[Attr]>::first).zip(first_part(&ty)) {
        (ty, value) = (part, item);
    }
    let depth = |ty: Type| successors(first_part(&ty), first_part).take(1 << 16).count();
    match ir.attr_type(value) {
        Some(own) if own == ty => false,
        Some(own) => depth(ty) > ir.shape(own).map_or_else(|| depth(own), <[i64]>::len),
        None => false,
    }
}
