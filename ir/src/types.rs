//! Types: the builtin ones, and those that a dialect describes.

use opsmith_lean::{Collection, hash_of};

use crate::interner::Interner;
use crate::{Attr, Descriptor, Ir, Type};

/// How an integer type reads its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatKind {
    /// IEEE 754 binary16.
    F16,
    /// IEEE 754 binary32.
    F32,
    /// IEEE 754 binary64.
    F64,
    /// The upper half of binary32.
    BF16,
    /// Four exponent bits, three fraction bits, no infinities.
    F8E4M3FN,
    /// Five exponent bits, two fraction bits.
    F8E5M2,
    /// Eight exponent bits and no sign.
    F8E8M0FNU,
    /// Two exponent bits, three fraction bits, finite.
    F6E2M3FN,
    /// Three exponent bits, two fraction bits, finite.
    F6E3M2FN,
    /// Two exponent bits, one fraction bit, finite.
    F4E2M1FN,
    /// Four exponent bits, three fraction bits, with infinities.
    F8E4M3,
    /// Three exponent bits, four fraction bits, with infinities.
    F8E3M4,
    /// Five exponent bits, two fraction bits, no infinities and no negative zero.
    F8E5M2FNUZ,
    /// Four exponent bits, three fraction bits, no infinities and no negative zero.
    F8E4M3FNUZ,
    /// The same with an exponent bias of 11.
    F8E4M3B11FNUZ,
    /// The exponent of binary32 and the fraction of binary16.
    TF32,
    /// The x87's extended format.
    F80,
    /// IEEE 754 binary128.
    F128,
}

impl FloatKind {
    /// Its size in bits.
    pub const fn width(self) -> u32 {
        match self {
            FloatKind::F64 => 64,
            FloatKind::F32 => 32,
            FloatKind::F16 | FloatKind::BF16 => 16,
            FloatKind::F8E4M3FN | FloatKind::F8E5M2 | FloatKind::F8E8M0FNU => 8,
            FloatKind::F6E2M3FN | FloatKind::F6E3M2FN => 6,
            FloatKind::F4E2M1FN => 4,
            FloatKind::F8E4M3 | FloatKind::F8E3M4 | FloatKind::F8E5M2FNUZ => 8,
            FloatKind::F8E4M3FNUZ | FloatKind::F8E4M3B11FNUZ => 8,
            FloatKind::TF32 => 19,
            FloatKind::F80 => 80,
            FloatKind::F128 => 128,
        }
    }
}

/// What a [`Type`] is. In a shape, [`Type::DYNAMIC`] marks a size that is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields say what they are")]
pub enum TypeData<'a> {
    /// An integer; `i1` is the boolean.
    Int { width: u32, signedness: Signedness },
    /// A float.
    Float(FloatKind),
    /// An integer as wide as the target's sizes.
    Index,
    /// No value.
    None,
    /// `vector<4xf32>`.
    Vector { shape: &'a [i64], element: Type },
    /// `tensor<2x3xf32>`, or `tensor<*xf32>` with no shape.
    Tensor { shape: Option<&'a [i64]>, element: Type },
    /// `memref<8xf32, space>`.
    MemRef { shape: Option<&'a [i64]>, element: Type, space: Option<Attr> },
    /// `(i32, i32) -> f32`.
    Function { inputs: &'a [Type], results: &'a [Type] },
    /// A dialect's type: a parameter for each of the descriptor's attribute fields, and a dictionary.
    Dialect { descriptor: &'static Descriptor, parameters: &'a [Option<Attr>], attrs: Attr },
    /// A type of an unknown dialect, as its text after the `!`.
    Opaque(&'a str),
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i32, f32>`.
    Tuple(&'a [Type]),
    /// `vector<2x[4]xf32>`. `scalable` has a flag for each size, and at least one is set.
    ScalableVector { shape: &'a [i64], scalable: &'a [bool], element: Type },
    /// `tensor<8xf32, encoding>`.
    EncodedTensor { shape: &'a [i64], element: Type, encoding: Attr },
    /// `memref<8xf32, strided<[2]>, space>`, whose layout is not the identity.
    LaidOutMemRef { shape: &'a [i64], element: Type, layout: Attr, space: Option<Attr> },
}

#[derive(Clone)]
pub(crate) enum StoredType {
    Plain(TypeData<'static>),
    Vector(Box<[i64]>, Type),
    Tensor(Option<Box<[i64]>>, Type),
    MemRef(Option<Box<[i64]>>, Type, Option<Attr>),
    Function(Box<[Type]>, Box<[Type]>),
    Dialect(&'static Descriptor, Box<[Option<Attr>]>, Attr),
    /// Known by its descriptor and dictionary alone, so that its parameters can refer back to it.
    Declared(&'static Descriptor, Option<Box<[Option<Attr>]>>, Attr),
    Opaque(Box<str>),
    Tuple(Box<[Type]>),
    ScalableVector(Box<[i64]>, Box<[bool]>, Type),
    EncodedTensor(Box<[i64]>, Type, Attr),
    LaidOutMemRef(Box<[i64]>, Type, Attr, Option<Attr>),
}

impl StoredType {
    pub(crate) fn new(data: TypeData<'_>) -> Self {
        match data {
            TypeData::Int { width, signedness } => Self::Plain(TypeData::Int { width, signedness }),
            TypeData::Float(kind) => Self::Plain(TypeData::Float(kind)),
            TypeData::Index => Self::Plain(TypeData::Index),
            TypeData::None => Self::Plain(TypeData::None),
            TypeData::Vector { shape, element } => Self::Vector(shape.into(), element),
            TypeData::Tensor { shape, element } => Self::Tensor(shape.map(Into::into), element),
            TypeData::MemRef { shape, element, space } => Self::MemRef(shape.map(Into::into), element, space),
            TypeData::Function { inputs, results } => Self::Function(inputs.into(), results.into()),
            TypeData::Dialect { descriptor, parameters, attrs } => Self::Dialect(descriptor, parameters.into(), attrs),
            TypeData::Opaque(text) => Self::Opaque(text.into()),
            TypeData::Complex(part) => Self::Plain(TypeData::Complex(part)),
            TypeData::Tuple(members) => Self::Tuple(members.into()),
            TypeData::ScalableVector { shape, scalable, element } => {
                Self::ScalableVector(shape.into(), scalable.into(), element)
            }
            TypeData::EncodedTensor { shape, element, encoding } => {
                Self::EncodedTensor(shape.into(), element, encoding)
            }
            TypeData::LaidOutMemRef { shape, element, layout, space } => {
                Self::LaidOutMemRef(shape.into(), element, layout, space)
            }
        }
    }

    #[inline]
    pub(crate) fn data(&self) -> TypeData<'_> {
        match *self {
            Self::Plain(data) => data,
            Self::Vector(ref shape, element) => TypeData::Vector { shape, element },
            Self::Tensor(ref shape, element) => TypeData::Tensor { shape: shape.as_deref(), element },
            Self::MemRef(ref shape, element, space) => TypeData::MemRef { shape: shape.as_deref(), element, space },
            Self::Function(ref inputs, ref results) => TypeData::Function { inputs, results },
            Self::Dialect(descriptor, ref parameters, attrs) => TypeData::Dialect { descriptor, parameters, attrs },
            Self::Declared(descriptor, ref parameters, attrs) => {
                TypeData::Dialect { descriptor, parameters: parameters.as_deref().unwrap_or_default(), attrs }
            }
            Self::Opaque(ref text) => TypeData::Opaque(text),
            Self::Tuple(ref members) => TypeData::Tuple(members),
            Self::ScalableVector(ref shape, ref scalable, element) => {
                TypeData::ScalableVector { shape, scalable, element }
            }
            Self::EncodedTensor(ref shape, element, encoding) => TypeData::EncodedTensor { shape, element, encoding },
            Self::LaidOutMemRef(ref shape, element, layout, space) => {
                TypeData::LaidOutMemRef { shape, element, layout, space }
            }
        }
    }
}

impl Type {
    /// `i1`.
    pub const BOOL: Type = Type::new(0);
    /// `i32`.
    pub const I32: Type = Type::new(1);
    /// `i64`.
    pub const I64: Type = Type::new(2);
    /// `f32`.
    pub const F32: Type = Type::new(3);
    /// `f64`.
    pub const F64: Type = Type::new(4);
    /// `index`.
    pub const INDEX: Type = Type::new(5);
    /// `none`.
    pub const NONE: Type = Type::new(6);
    /// The size, written `?`, of a dimension that is not known until run time.
    pub const DYNAMIC: i64 = i64::MIN;
}

/// A table that starts with the types that [`Type`] has constants for.
pub(crate) fn new_table() -> Interner<StoredType> {
    let int = |width| TypeData::Int { width, signedness: Signedness::Signless };
    let (f32, f64) = (TypeData::Float(FloatKind::F32), TypeData::Float(FloatKind::F64));
    let mut table = Interner::new();
    for data in [int(1), int(32), int(64), f32, f64, TypeData::Index, TypeData::None] {
        table.insert(hash_of(&data), StoredType::Plain(data));
    }
    table
}

impl Ir {
    /// The type that `data` describes.
    pub fn intern_type(&mut self, data: TypeData<'_>) -> Type {
        self.find_type(data).unwrap_or_else(|| {
            let ty = Type::new(self.types.insert(hash_of(&data), StoredType::new(data)));
            self.note_mentions(ty.into());
            ty
        })
    }

    /// The type that `data` describes, if anything has used it yet.
    pub fn find_type(&self, data: TypeData<'_>) -> Option<Type> {
        let is_match = |stored: &StoredType| !matches!(stored, StoredType::Declared(..)) && stored.data() == data;
        self.types.find(hash_of(&data), is_match).map(Type::new)
    }

    /// What `ty` is. A type that is declared but not yet defined has no parameters.
    #[inline]
    pub fn type_data(&self, ty: Type) -> TypeData<'_> {
        self.types.items()[ty.index()].data()
    }

    /// Every type made so far, used or not.
    pub fn types(&self) -> impl ExactSizeIterator<Item = Type> + use<> {
        (0..self.types.items().len()).map(Type::new)
    }

    /// The type known by `descriptor` and the dictionary `attrs` alone, which can therefore refer to itself.
    /// Give it its parameters with [`Ir::define_type`].
    pub fn declare_type(&mut self, descriptor: &'static Descriptor, attrs: Attr) -> Type {
        let hash = hash_of(&(descriptor, attrs));
        let is_match =
            |stored: &StoredType| matches!(*stored, StoredType::Declared(d, _, a) if d == descriptor && a == attrs);
        let found = self.types.find(hash, is_match);
        Type::new(found.unwrap_or_else(|| self.types.insert(hash, StoredType::Declared(descriptor, None, attrs))))
    }

    /// Gives a declared type its parameters. Returns false, and changes nothing, if it already has different ones.
    #[must_use]
    pub fn define_type(&mut self, ty: Type, parameters: &[Option<Attr>]) -> bool {
        self.mentioned.add_all(parameters.iter().filter_map(|parameter| parameter.and_then(Attr::as_value)));
        match self.types.item_mut(ty.index()) {
            StoredType::Declared(_, body, _) => **body.get_or_insert_with(|| parameters.into()) == *parameters,
            _ => false,
        }
    }

    /// Whether `ty` came from [`Ir::declare_type`].
    pub fn is_declared_type(&self, ty: Type) -> bool {
        matches!(self.types.items()[ty.index()], StoredType::Declared(..))
    }

    /// An integer type.
    pub fn int_type(&mut self, width: u32, signedness: Signedness) -> Type {
        self.intern_type(TypeData::Int { width, signedness })
    }

    /// A float type.
    pub fn float_type(&mut self, kind: FloatKind) -> Type {
        self.intern_type(TypeData::Float(kind))
    }

    /// A vector of `count` elements.
    pub fn vector(&mut self, element: Type, count: u32) -> Type {
        self.intern_type(TypeData::Vector { shape: &[count.into()], element })
    }

    /// A tensor of this shape, or of unknown rank.
    pub fn tensor(&mut self, element: Type, shape: Option<&[i64]>) -> Type {
        self.intern_type(TypeData::Tensor { shape, element })
    }

    /// A function type.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) -> Type {
        self.intern_type(TypeData::Function { inputs, results })
    }

    /// The element of a vector, tensor or memref. Any other type is its own element.
    #[inline]
    pub fn element_type(&self, ty: Type) -> Type {
        match self.type_data(ty) {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::MemRef { element, .. }
            | TypeData::ScalableVector { element, .. }
            | TypeData::EncodedTensor { element, .. }
            | TypeData::LaidOutMemRef { element, .. } => element,
            _ => ty,
        }
    }

    /// The shape of a vector, or of a tensor or memref of known rank.
    #[inline]
    pub fn shape(&self, ty: Type) -> Option<&[i64]> {
        match self.type_data(ty) {
            TypeData::Vector { shape, .. }
            | TypeData::ScalableVector { shape, .. }
            | TypeData::EncodedTensor { shape, .. }
            | TypeData::LaidOutMemRef { shape, .. } => Some(shape),
            TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => shape,
            _ => None,
        }
    }

    /// The width of an integer or float, or of the elements of a shaped type.
    #[inline]
    pub fn bit_width(&self, ty: Type) -> Option<u32> {
        match self.type_data(self.element_type(ty)) {
            TypeData::Int { width, .. } => Some(width),
            TypeData::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The descriptor of a dialect's type.
    #[inline]
    pub fn type_descriptor(&self, ty: Type) -> Option<&'static Descriptor> {
        match self.types.items()[ty.index()] {
            StoredType::Dialect(descriptor, ..) | StoredType::Declared(descriptor, ..) => Some(descriptor),
            _ => None,
        }
    }

    /// `ty` as the trait object `I`, if its spec lists that trait among its interfaces.
    pub fn type_interface<I: ?Sized + 'static>(&self, ty: Type) -> Option<Box<I>> {
        self.type_descriptor(ty)?.interface(ty)
    }

    /// The parameters of a dialect's type; none for any other.
    #[inline]
    pub fn type_parameters(&self, ty: Type) -> &[Option<Attr>] {
        match self.type_data(ty) {
            TypeData::Dialect { parameters, .. } => parameters,
            _ => &[],
        }
    }

    /// The dictionary of a dialect's type; empty for any other.
    pub fn type_attrs(&self, ty: Type) -> Attr {
        match self.type_data(ty) {
            TypeData::Dialect { attrs, .. } => attrs,
            _ => Attr::EMPTY,
        }
    }
}
