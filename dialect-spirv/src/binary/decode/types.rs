//! Types: the builtin ones that stand for scalars, vectors and functions, structs, and telling twins apart.

use opsmith_ir::{Attr, Enumeration, Ir, Signedness, Type, TypeData, View};
use opsmith_lean::LeanMap;

use super::Decoder;
use super::ids::Id;
use crate::binary::{FLOATS, Result, TWIN, check_builtin_type, fault, opcode};
use crate::decoration::ALLOWS_TWINS;
use crate::enums::FPEncoding;
use crate::module::Declaration;
use crate::types::{EncodedFloatType, StructType};

#[derive(Default)]
pub(super) struct Types {
    /// For each type that must be unique, where it was first declared.
    first: LeanMap<Type, usize>,
    /// For each of the others, how many are spelled that way.
    counts: LeanMap<Type, u32>,
    /// How many structs on cycles have each name.
    recursive: LeanMap<Option<Attr>, u32>,
    /// Those structs, by their name and twin number.
    by_head: LeanMap<Attr, Type>,
}

pub(crate) fn boolean(cx: &mut Decoder<'_>) -> Result {
    cx.define_unique_type(Type::BOOL)
}

pub(crate) fn integer(cx: &mut Decoder<'_>) -> Result {
    let (width, is_signed) = (cx.word()?, cx.number_below(2)? == 1);
    let signedness = match width {
        _ if is_signed => Signedness::Signed,
        // `i1` is the boolean.
        1 => Signedness::Unsigned,
        _ => Signedness::Signless,
    };
    cx.define_builtin_type(TypeData::Int { width, signedness })
}

pub(crate) fn float(cx: &mut Decoder<'_>) -> Result {
    let (first, width) = (cx.at, cx.word()?);
    let encoding =
        if cx.has_more() { Some(FPEncoding::from_value(cx.enumerant(FPEncoding::DESCRIPTOR)?)) } else { None };
    match FLOATS.iter().find(|(kind, known)| kind.width() == width && *known == encoding) {
        Some(&(kind, _)) => {
            let ty = cx.ir.float_type(kind);
            cx.define_unique_type(ty)
        }
        None if FLOATS.iter().any(|(_, known)| *known == encoding) => {
            Err(fault(format!("a float of this encoding cannot be {width} bits wide")))
        }
        None => {
            cx.at = first;
            cx.redraft::<EncodedFloatType>();
            cx.read_arguments()
        }
    }
}

pub(crate) fn vector(cx: &mut Decoder<'_>) -> Result {
    let (element, count) = (cx.ty()?, cx.word()?);
    cx.define_builtin_type(TypeData::Vector { shape: &[count.into()], element })
}

pub(crate) fn function(cx: &mut Decoder<'_>) -> Result {
    let result = Some(cx.ty()?).filter(|&result| result != cx.void);
    let inputs = cx.remaining_types()?;
    cx.define_builtin_type(TypeData::Function { inputs: &inputs, results: result.as_slice() })
}

pub(crate) fn graph(cx: &mut Decoder<'_>) -> Result {
    let input_count = cx.number_below((cx.end - cx.at).max(1))?;
    let types = cx.remaining_types()?;
    let (inputs, results) = types.split_at(input_count as usize);
    crate::hooks::graph::check_signature(&cx.ir, inputs, results)
        .map_err(|it| fault(format!("a graph {}", it.message())))?;
    cx.define_builtin_type(TypeData::Function { inputs, results })
}

pub(crate) fn structure(cx: &mut Decoder<'_>) -> Result {
    let mut members = Vec::new();
    let attrs =
        cx.read_continued(opcode::TYPE_STRUCT_CONTINUED, &mut |cx| cx.ty().map(|ty| members.push(ty.into())))?;
    let mut member_attrs = vec![Attr::EMPTY; members.len()];
    let notes = cx.notes_with_members(cx.result_id, &mut member_attrs)?;
    let name = cx.ir.entry(notes, Ir::NAME);
    let parameters = &[
        Some(cx.ir.array_attr(&members)),
        Some(cx.ir.array_attr(&member_attrs)),
        Some(cx.ir.with_entry(notes, Ir::NAME, None)),
    ];
    cx.is_absorbed = true;
    if let Some(declared) = cx.forward.declared.remove(&cx.result_id) {
        let is_new = cx.ir.define_type(declared, parameters);
        debug_assert!(is_new, "each struct on a cycle has a name and a twin number of its own");
        return cx.define_type(declared);
    }
    let attrs = cx.ir.with_entry(attrs, Ir::NAME, name);
    let ty = cx.ir.intern_type(TypeData::Dialect { descriptor: StructType::DESCRIPTOR, parameters, attrs });
    cx.define_twin(ty)
}

impl Decoder<'_> {
    fn remaining_types(&mut self) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        while self.has_more() {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    fn define_builtin_type(&mut self, data: TypeData<'_>) -> Result {
        check_builtin_type(&self.ir, data)?;
        let ty = self.ir.intern_type(data);
        self.define_unique_type(ty)
    }

    /// Defines the type that the draft describes.
    pub(super) fn define_dialect_type(&mut self) -> Result {
        let descriptor = self.draft.descriptor();
        let attrs = if descriptor.has(ALLOWS_TWINS) { self.take_notes()? } else { Attr::EMPTY };
        let ty = self.ir.intern_type(TypeData::Dialect { descriptor, parameters: self.draft.properties(), attrs });
        if descriptor.has(ALLOWS_TWINS) { self.define_twin(ty) } else { self.define_unique_type(ty) }
    }

    fn define_unique_type(&mut self, ty: Type) -> Result {
        let notes = self.take_notes()?;
        let first = *self.types.first.entry(ty).or_insert(self.start);
        // Two that differ only in which of two equal constants they name are both legal, and become one.
        let operands = &self.words[self.start + 2..self.end];
        if first != self.start
            && self.words[first] == self.words[self.start]
            && self.words[first + 2..].starts_with(operands)
        {
            return Err(fault(format!("the type {} is already declared at word {first}", self.ir.show_type(ty))));
        }
        self.annotate(ty.into(), notes, self.start);
        self.define_type(ty)
    }

    /// Defines the result id as `ty`, or as its next twin if an earlier id is.
    fn define_twin(&mut self, first: Type) -> Result {
        let mut ty = self.next_twin(first);
        while self.is_spelled_as_recursive(ty) {
            ty = self.next_twin(first);
        }
        self.define_type(ty)
    }

    fn next_twin(&mut self, first: Type) -> Type {
        let count = self.types.counts.entry(first).or_insert(0);
        *count += 1;
        let (twin @ 1.., TypeData::Dialect { descriptor, parameters, attrs }) = (*count - 1, self.ir.type_data(first))
        else {
            return first;
        };
        let parameters = &parameters.to_vec();
        let attrs = self.with_twin(attrs, twin);
        self.ir.intern_type(TypeData::Dialect { descriptor, parameters, attrs })
    }

    /// A struct that only points into a cycle may have the name and members of one that is on it.
    fn is_spelled_as_recursive(&self, ty: Type) -> bool {
        let recursive = self.types.by_head.get(&self.ir.type_attrs(ty));
        recursive.is_some_and(|&recursive| self.ir.type_parameters(recursive) == self.ir.type_parameters(ty))
    }

    fn with_twin(&mut self, attrs: Attr, twin: u32) -> Attr {
        let twin = self.ir.i32_attr(twin);
        self.ir.with_entry(attrs, TWIN, Some(twin))
    }

    /// A struct that can refer to itself, known by a name and a twin number that no other such struct has.
    pub(super) fn declare_struct(&mut self, name: Option<Attr>) -> Type {
        let count = self.types.recursive.entry(name).or_insert(u32::from(name.is_none()));
        let twin = std::mem::replace(count, *count + 1);
        let attrs = self.ir.with_entry(Attr::EMPTY, Ir::NAME, name);
        let attrs = if twin == 0 { attrs } else { self.with_twin(attrs, twin) };
        let ty = self.ir.declare_type(StructType::DESCRIPTOR, attrs);
        self.types.by_head.insert(attrs, ty);
        ty
    }

    fn define_type(&mut self, ty: Type) -> Result {
        self.is_absorbed = true;
        self.declarations.push(Declaration::Type(ty, self.location()));
        self.define_non_value(Id::Type(ty), ty.into())
    }
}
