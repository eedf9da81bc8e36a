//! What each type holds, however deep, as a set of bits.

use std::ops::BitOr;

use opsmith_ir::{FloatKind, Op, Trait, Type, TypeData, Value, View};
use opsmith_lean::stepwise;
use opsmith_tables::Situation;

use super::Survey;
use crate::Requirement;
use crate::decoration::{Decorated, dictionary_of};
use crate::enums::DecorationKind as Kind;
use crate::layout::{array_element, storage_of};
use crate::type_model::Parts;
use crate::types::{EncodedFloatType, MatrixType, RuntimeArrayType};

const GIVES_LAYOUT: Trait = Trait::named("GivesLayout");
const IS_HANDLE: Trait = Trait::named("Handle");
const IS_DESCRIPTOR: Trait = Trait::named("IsDescriptor");
const JOINS_DESCRIPTORS: Trait = Trait::named("JoinsDescriptors");
/// Marks the storage classes whose pointers are addresses under any addressing model.
pub(crate) const IS_ADDRESSED: Trait = Trait::named("HoldsAddressedData");

/// What a type is or holds by value. Nothing is known through a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Facts(u32);

impl Facts {
    pub(super) const UNSEEN: Facts = Facts(0);
    const SEEN: Facts = Facts(1);
    pub(crate) const INT8: Facts = Facts(1 << 1);
    pub(crate) const INT16: Facts = Facts(1 << 2);
    pub(crate) const FLOAT16: Facts = Facts(1 << 3);
    pub(crate) const NARROW: Facts = Facts(Facts::INT8.0 | Facts::INT16.0 | Facts::FLOAT16.0);
    pub(crate) const BOOL: Facts = Facts(1 << 4);
    /// An integer or a 64-bit float, which a rasterizer cannot interpolate.
    pub(crate) const DISCRETE: Facts = Facts(1 << 5);
    /// A logical pointer into a class whose spec says what a variable pointer needs.
    pub(crate) const VARIABLE_POINTER: Facts = Facts(1 << 6);
    /// Any other logical pointer.
    pub(crate) const FIXED_POINTER: Facts = Facts(1 << 7);
    pub(crate) const POINTER: Facts = Facts(Facts::VARIABLE_POINTER.0 | Facts::FIXED_POINTER.0);
    pub(crate) const RUNTIME_ARRAY: Facts = Facts(1 << 8);
    /// An image, a sampler or another handle.
    pub(crate) const HANDLE: Facts = Facts(1 << 9);
    pub(crate) const BLOCK: Facts = Facts(1 << 10);
    /// A member's offset or an array's stride.
    pub(crate) const LAID_OUT: Facts = Facts(1 << 11);
    pub(crate) const BUILT_IN: Facts = Facts(1 << 12);
    pub(crate) const MATRIX: Facts = Facts(1 << 13);
    /// A pointer that is an address.
    pub(crate) const ADDRESS: Facts = Facts(1 << 14);
    /// What a heap may hold.
    pub(crate) const DESCRIPTOR: Facts = Facts(1 << 15);
    /// An image joined with a sampler.
    pub(crate) const JOINED: Facts = Facts(1 << 16);
    /// A composite that invocations share.
    pub(crate) const SHARED: Facts = Facts(1 << 17);
    /// A vector whose length is an id.
    pub(crate) const VECTOR_BY_ID: Facts = Facts(1 << 18);
    /// A vector whose length can be specialized.
    pub(crate) const OPEN_VECTOR: Facts = Facts(1 << 19);
    /// A vector of more than four components.
    pub(crate) const LONG_VECTOR: Facts = Facts(1 << 20);
    pub(crate) const BFLOAT: Facts = Facts(1 << 21);
    pub(crate) const FLOAT8: Facts = Facts(1 << 22);
    /// A float of less than a byte.
    pub(crate) const TINY_FLOAT: Facts = Facts(1 << 23);

    pub(crate) fn has_any(self, other: Facts) -> bool {
        self.0 & other.0 != 0
    }

    fn of_float(width: u32) -> Facts {
        Facts::FLOAT8.when(width == 8) | Facts::TINY_FLOAT.when(width < 8)
    }

    fn when(self, holds: bool) -> Facts {
        if holds { self } else { Facts::SEEN }
    }
}

impl BitOr for Facts {
    type Output = Facts;

    fn bitor(self, other: Facts) -> Facts {
        Facts(self.0 | other.0)
    }
}

impl Survey<'_> {
    #[inline]
    pub(crate) fn facts(&self, ty: Type) -> Facts {
        self.facts[ty.index()]
    }

    #[inline]
    pub(crate) fn facts_of(&self, value: Value) -> Facts {
        self.facts(self.ir.value_type(value))
    }

    /// Whether any type of the module has one of `wanted`.
    pub(crate) fn any_type_has(&self, wanted: Facts) -> bool {
        self.types.iter().any(|&(ty, _)| self.facts(ty).has_any(wanted))
    }

    /// Adds `ty`, whose parts have been added.
    pub(super) fn add_facts(&mut self, ty: Type, user: Op) {
        let own = self.own_facts(ty);
        self.facts[ty.index()] = self.parts(ty).fold(own, |facts, part| facts | self.facts(part));
        if let Some(element) = array_element(self.ir, ty) {
            self.innermost.insert(ty, self.innermost(element));
        }
        self.types.push((ty, user));
    }

    /// The types that `ty` holds by value.
    pub(crate) fn parts(&self, ty: Type) -> impl Iterator<Item = Type> {
        let (alike, members) = match Parts::of(self.ir, ty) {
            _ if self.is_handle(ty) => (None, &[][..]),
            Some(Parts::Members(members)) => (None, members),
            parts => (parts.and_then(|parts| parts.get(0)), &[][..]),
        };
        stepwise(alike.into_iter().chain(members.iter().filter_map(|member| member.as_type())))
    }

    fn is_handle(&self, ty: Type) -> bool {
        self.ir.type_descriptor(ty).is_some_and(|descriptor| descriptor.has(IS_HANDLE))
    }

    fn own_facts(&mut self, ty: Type) -> Facts {
        match self.ir.type_data(ty) {
            _ if ty == Type::BOOL => Facts::BOOL | Facts::SEEN,
            TypeData::Int { width, .. } => {
                Facts::DISCRETE | Facts::INT8.when(width == 8) | Facts::INT16.when(width == 16)
            }
            TypeData::Float(kind) => {
                Facts::FLOAT16.when(kind == FloatKind::F16)
                    | Facts::DISCRETE.when(kind == FloatKind::F64)
                    | Facts::BFLOAT.when(kind == FloatKind::BF16)
                    | Facts::of_float(kind.width())
            }
            TypeData::Vector { shape, .. } => Facts::LONG_VECTOR.when(shape.iter().any(|&count| count > 4)),
            TypeData::Dialect { .. } => self.kind_facts(ty) | self.decoration_facts(ty),
            _ => Facts::SEEN,
        }
    }

    fn kind_facts(&self, ty: Type) -> Facts {
        let (registry, descriptor) = (self.ir.registry(), self.ir.type_descriptor(ty));
        let may_vary = |class| Requirement::of_class_in(registry, class, Situation::VariablePointer).is_some();
        let pointer = match storage_of(self.ir, ty) {
            None => Facts::SEEN,
            Some(class) if registry.marks(class, IS_ADDRESSED) => Facts::ADDRESS,
            Some(class) if may_vary(class) => Facts::VARIABLE_POINTER,
            Some(_) => Facts::FIXED_POINTER,
        };
        let composite = match Parts::of(self.ir, ty) {
            Some(Parts::Share(_)) => Facts::SHARED,
            Some(Parts::Components(_, None)) => Facts::VECTOR_BY_ID | Facts::OPEN_VECTOR,
            Some(Parts::Components(_, Some(count))) => Facts::VECTOR_BY_ID | Facts::LONG_VECTOR.when(count > 4),
            _ => Facts::SEEN,
        };
        let float = self.ir.cast_type::<EncodedFloatType>(ty).map(|float| Facts::of_float(float.width(self.ir)));
        let has = |wanted| descriptor.is_some_and(|descriptor| descriptor.has(wanted));
        pointer
            | composite
            | float.unwrap_or(Facts::SEEN)
            | Facts::DESCRIPTOR.when(has(IS_DESCRIPTOR))
            | Facts::JOINED.when(has(JOINS_DESCRIPTORS))
            | Facts::HANDLE.when(self.is_handle(ty))
            | Facts::RUNTIME_ARRAY.when(descriptor == Some(RuntimeArrayType::DESCRIPTOR))
            | Facts::MATRIX.when(descriptor == Some(MatrixType::DESCRIPTOR))
    }

    fn decoration_facts(&mut self, ty: Type) -> Facts {
        let ir = self.ir;
        self.marks.add(ir, dictionary_of(ir, Decorated::Type(ty)));
        let has_stride = self.type_marks(ty).stride().is_some() && storage_of(ir, ty).is_none();
        let mut facts = Facts::BLOCK.when(self.block_kind(ty).is_some()) | Facts::LAID_OUT.when(has_stride);
        let count = self.members(ty).len();
        for position in 0..count {
            self.marks.add(ir, dictionary_of(ir, Decorated::Member(ty, position)));
            let marks = self.member_marks(ty, position);
            let is_laid_out = marks.offset().is_some() || marks.0.iter().any(|mark| mark.enumerant.has(GIVES_LAYOUT));
            facts = facts | Facts::LAID_OUT.when(is_laid_out) | Facts::BUILT_IN.when(marks.has(Kind::BuiltIn));
        }
        facts
    }

    /// Each member of a struct, with its position; none for any other type.
    pub(crate) fn members(&self, ty: Type) -> impl ExactSizeIterator<Item = (usize, Type)> + use<'_> {
        let members = match Parts::of(self.ir, ty) {
            Some(Parts::Members(members)) => members,
            _ => &[],
        };
        members.iter().map(|member| member.as_type().unwrap_or(Type::NONE)).enumerate()
    }
}
