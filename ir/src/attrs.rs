//! Attributes: interned compile-time data, and the dictionaries that hold them by name.

use opsmith_lean::{Collection, Gather, hash_of, sort_by_key};
use smallvec::SmallVec;

use crate::descriptor::EnumDescriptor;
use crate::id::Unpacked;
use crate::interner::Interner;
use crate::{AffineStep, Attr, Block, Descriptor, Ir, LocationKind, Signedness, Type, TypeData, Value};

/// One entry of a dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedAttr {
    /// A string attribute.
    pub name: Attr,
    /// What is stored under that name.
    pub value: Attr,
}

type Entries = SmallVec<[NamedAttr; 8]>;

/// What an [`Attr`] holds. Numbers are raw bits, zero-extended from their type's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields say what they are")]
pub enum AttrData<'a> {
    /// Nothing: only its presence matters.
    Unit,
    /// An integer, or with the type `i1` a boolean. Above 64 bits, the top one repeats unless the type is unsigned.
    Int { ty: Type, bits: u64 },
    /// An integer that [`AttrData::Int`] has no room for, in as few words as it needs, the lowest first. It extends in
    /// the same way. Make one with [`Ir::wide_int_attr`].
    WideInt { ty: Type, words: &'a [u64] },
    /// A float.
    Float { ty: Type, bits: u64 },
    /// Text.
    String(&'a str),
    /// A string that is not UTF-8.
    Bytes(&'a [u8]),
    /// A type.
    Type(Type),
    /// A constant or a value from module scope. This is not one of the value's [uses](Ir::uses).
    Value(Value),
    /// A block that is named but not branched to.
    Block(Block),
    /// `[a, b]`.
    Array(&'a [Attr]),
    /// `{a = 1, b}`, sorted by name.
    Dictionary(&'a [NamedAttr]),
    /// `dense<[1, 2]> : vector<2xi32>`. Elements that are all equal are stored once.
    Dense { ty: Type, bits: &'a [u64] },
    /// `array<i32: 1, 2>`.
    DenseArray { element: Type, bits: &'a [u64] },
    /// `@outer::@inner`, as string attributes. It stays a name; an operand spelled `@name` is a value.
    SymbolRef(&'a [Attr]),
    /// An enumerant, or a mask of them.
    Enum { descriptor: &'static EnumDescriptor, value: u32 },
    /// A dialect's attribute: a parameter for each of the descriptor's attribute fields.
    Dialect { descriptor: &'static Descriptor, parameters: &'a [Option<Attr>] },
    /// An attribute of an unknown dialect, as its text after the `#`.
    Opaque { text: &'a str, ty: Option<Type> },
    /// `"text" : type`. `text` is a string attribute.
    TypedString { text: Attr, ty: Type },
    /// A float of more than 64 bits, as the decimal or hexadecimal literal that it was written as.
    WideFloat { ty: Type, literal: &'a str },
    /// `dense<...>` of what is no plain number: strings, wide floats, or for complex numbers arrays of two. One item
    /// may stand for all.
    Elements { ty: Type, items: &'a [Attr] },
    /// `sparse<[[0, 1]], [5]> : tensor<2x2xi32>`. `indices` holds all coordinates of each value in turn.
    Sparse { ty: Type, indices: &'a [u64], values: &'a [Attr] },
    /// `dense_resource<name> : type`. Where the text gave the `blob`, its first four bytes are its alignment.
    DenseResource { ty: Type, name: &'a str, blob: Option<&'a [u8]> },
    /// `affine_map<(d0)[s0] -> (d0 + s0)>`.
    AffineMap { dimensions: u32, symbols: u32, results: &'a [AffineStep] },
    /// `affine_set<(d0)[s0] : (d0 - s0 >= 0)>`.
    IntegerSet { dimensions: u32, symbols: u32, constraints: &'a [AffineStep] },
    /// `strided<[4, 1], offset: ?>`, where `?` is [`Type::DYNAMIC`].
    Strided { strides: &'a [i64], offset: i64 },
    /// `distinct[0]<attr>`, which equals no attribute of another `id`.
    Distinct { id: u64, attr: Attr },
    /// `loc(...)`.
    Location { kind: LocationKind, parts: &'a [Attr] },
}

#[derive(Clone)]
pub(crate) enum StoredAttr {
    Unit,
    Int(Type, u64),
    WideInt(Type, Box<[u64]>),
    Float(Type, u64),
    String(Box<str>),
    Bytes(Box<[u8]>),
    Array(Box<[Attr]>),
    Dictionary(Box<[NamedAttr]>),
    Dense(Type, Box<[u64]>),
    DenseArray(Type, Box<[u64]>),
    SymbolRef(Box<[Attr]>),
    Enum(&'static EnumDescriptor, u32),
    Dialect(&'static Descriptor, Box<[Option<Attr>]>),
    Opaque(Box<str>, Option<Type>),
    TypedString(Attr, Type),
    WideFloat(Type, Box<str>),
    Elements(Type, Box<[Attr]>),
    // The largest are boxed, so that the common ones stay small.
    Sparse(Type, Box<(Vec<u64>, Vec<Attr>)>),
    DenseResource(Type, Box<(String, Option<Vec<u8>>)>),
    AffineMap(u32, u32, Box<[AffineStep]>),
    IntegerSet(u32, u32, Box<[AffineStep]>),
    Strided(Box<[i64]>, i64),
    Distinct(u64, Attr),
    Location(Box<(LocationKind, Vec<Attr>)>),
}

impl StoredAttr {
    pub(crate) fn new(data: AttrData<'_>) -> Self {
        match data {
            AttrData::Unit => Self::Unit,
            AttrData::Int { ty, bits } => Self::Int(ty, bits),
            AttrData::WideInt { ty, words } => Self::WideInt(ty, words.into()),
            AttrData::Float { ty, bits } => Self::Float(ty, bits),
            AttrData::String(text) => Self::String(text.into()),
            AttrData::Bytes(bytes) => Self::Bytes(bytes.into()),
            AttrData::Array(items) => Self::Array(items.into()),
            AttrData::Dictionary(entries) => Self::Dictionary(entries.into()),
            AttrData::Dense { ty, bits } => Self::Dense(ty, bits.into()),
            AttrData::DenseArray { element, bits } => Self::DenseArray(element, bits.into()),
            AttrData::SymbolRef(path) => Self::SymbolRef(path.into()),
            AttrData::Enum { descriptor, value } => Self::Enum(descriptor, value),
            AttrData::Dialect { descriptor, parameters } => Self::Dialect(descriptor, parameters.into()),
            AttrData::Opaque { text, ty } => Self::Opaque(text.into(), ty),
            AttrData::TypedString { text, ty } => Self::TypedString(text, ty),
            AttrData::WideFloat { ty, literal } => Self::WideFloat(ty, literal.into()),
            AttrData::Elements { ty, items } => Self::Elements(ty, items.into()),
            AttrData::Sparse { ty, indices, values } => Self::Sparse(ty, Box::new((indices.into(), values.into()))),
            AttrData::DenseResource { ty, name, blob } => {
                Self::DenseResource(ty, Box::new((name.into(), blob.map(Vec::from))))
            }
            AttrData::AffineMap { dimensions, symbols, results } => {
                Self::AffineMap(dimensions, symbols, results.into())
            }
            AttrData::IntegerSet { dimensions, symbols, constraints } => {
                Self::IntegerSet(dimensions, symbols, constraints.into())
            }
            AttrData::Strided { strides, offset } => Self::Strided(strides.into(), offset),
            AttrData::Distinct { id, attr } => Self::Distinct(id, attr),
            AttrData::Location { kind, parts } => Self::Location(Box::new((kind, parts.into()))),
            AttrData::Type(_) | AttrData::Value(_) | AttrData::Block(_) => unreachable!("held in the id itself"),
        }
    }

    #[inline(always)]
    fn holds(&self, data: AttrData<'_>) -> bool {
        match (self, data) {
            (Self::String(own), AttrData::String(text)) => **own == *text,
            (Self::Array(own), AttrData::Array(items)) => own.iter().eq(items),
            (Self::Dictionary(own), AttrData::Dictionary(entries)) => own.iter().eq(entries),
            _ => self.data() == data,
        }
    }

    #[inline]
    pub(crate) fn data(&self) -> AttrData<'_> {
        match *self {
            Self::Unit => AttrData::Unit,
            Self::Int(ty, bits) => AttrData::Int { ty, bits },
            Self::WideInt(ty, ref words) => AttrData::WideInt { ty, words },
            Self::Float(ty, bits) => AttrData::Float { ty, bits },
            Self::String(ref text) => AttrData::String(text),
            Self::Bytes(ref bytes) => AttrData::Bytes(bytes),
            Self::Array(ref items) => AttrData::Array(items),
            Self::Dictionary(ref entries) => AttrData::Dictionary(entries),
            Self::Dense(ty, ref bits) => AttrData::Dense { ty, bits },
            Self::DenseArray(element, ref bits) => AttrData::DenseArray { element, bits },
            Self::SymbolRef(ref path) => AttrData::SymbolRef(path),
            Self::Enum(descriptor, value) => AttrData::Enum { descriptor, value },
            Self::Dialect(descriptor, ref parameters) => AttrData::Dialect { descriptor, parameters },
            Self::Opaque(ref text, ty) => AttrData::Opaque { text, ty },
            Self::TypedString(text, ty) => AttrData::TypedString { text, ty },
            Self::WideFloat(ty, ref literal) => AttrData::WideFloat { ty, literal },
            Self::Elements(ty, ref items) => AttrData::Elements { ty, items },
            Self::Sparse(ty, ref held) => AttrData::Sparse { ty, indices: &held.0, values: &held.1 },
            Self::DenseResource(ty, ref held) => AttrData::DenseResource { ty, name: &held.0, blob: held.1.as_deref() },
            Self::AffineMap(dimensions, symbols, ref results) => AttrData::AffineMap { dimensions, symbols, results },
            Self::IntegerSet(dimensions, symbols, ref constraints) => {
                AttrData::IntegerSet { dimensions, symbols, constraints }
            }
            Self::Strided(ref strides, offset) => AttrData::Strided { strides, offset },
            Self::Distinct(id, attr) => AttrData::Distinct { id, attr },
            Self::Location(ref held) => AttrData::Location { kind: held.0, parts: &held.1 },
        }
    }
}

impl Attr {
    /// The dictionary with no entries.
    pub const EMPTY: Attr = Attr::interned(0);
    /// `unit`.
    pub const UNIT: Attr = Attr::interned(1);
    /// `false`.
    pub const FALSE: Attr = Attr::interned(2);
    /// `true`.
    pub const TRUE: Attr = Attr::interned(3);
}

impl From<bool> for Attr {
    fn from(value: bool) -> Attr {
        if value { Attr::TRUE } else { Attr::FALSE }
    }
}

/// A table that starts with the attributes that [`Attr`] has constants for.
pub(crate) fn new_table() -> Interner<StoredAttr> {
    let boolean = |bits| AttrData::Int { ty: Type::BOOL, bits };
    let mut table = Interner::new();
    for data in [AttrData::Dictionary(&[]), AttrData::Unit, boolean(0), boolean(1)] {
        table.insert(hash_of(&data), StoredAttr::new(data));
    }
    table
}

impl Ir {
    /// The attribute that holds `data`. Dictionaries must be sorted: see [`Ir::dictionary`].
    pub fn intern_attr(&mut self, data: AttrData<'_>) -> Attr {
        let data = match data {
            AttrData::Type(ty) => return ty.into(),
            AttrData::Value(value) => return value.into(),
            AttrData::Block(block) => return block.into(),
            AttrData::Int { ty: Type::I32, bits } if bits < Attr::SMALL_LIMIT => return Attr::small_i32(bits as u32),
            AttrData::Dense { ty, bits: [first, rest @ ..] } if rest.iter().all(|bits| bits == first) => {
                AttrData::Dense { ty, bits: std::slice::from_ref(first) }
            }
            data => data,
        };
        let hash = hash_of(&data);
        let found = self.attrs.find(hash, |stored| stored.holds(data));
        found.map(Attr::interned).unwrap_or_else(|| self.add_attr(hash, data))
    }

    #[inline(never)]
    fn add_attr(&mut self, hash: u64, data: AttrData<'_>) -> Attr {
        let attr = Attr::interned(self.attrs.insert(hash, StoredAttr::new(data)));
        self.note_mentions(attr);
        attr
    }

    /// The integer, string, enumerant or array attribute that holds `data`, if anything has used it yet.
    pub(crate) fn find_attr(&self, data: AttrData<'_>) -> Option<Attr> {
        match data {
            AttrData::Int { ty: Type::I32, bits } if bits < Attr::SMALL_LIMIT => Some(Attr::small_i32(bits as u32)),
            _ => self.attrs.find(hash_of(&data), |stored| stored.data() == data).map(Attr::interned),
        }
    }

    /// What `attr` holds.
    #[inline]
    pub fn attr_data(&self, attr: Attr) -> AttrData<'_> {
        match attr.unpack() {
            Unpacked::Interned(index) => self.attrs.items()[index].data(),
            Unpacked::Type(ty) => AttrData::Type(ty),
            Unpacked::Value(value) => AttrData::Value(value),
            Unpacked::Block(block) => AttrData::Block(block),
            Unpacked::SmallI32(bits) => AttrData::Int { ty: Type::I32, bits: bits.into() },
        }
    }

    /// An integer of type `ty`, from the low bits of `bits`.
    pub fn int_attr(&mut self, ty: Type, bits: u64) -> Attr {
        let mask = u64::MAX >> 64u32.saturating_sub(self.bit_width(ty).unwrap_or(64).max(1));
        self.intern_attr(AttrData::Int { ty, bits: bits & mask })
    }

    /// An `i32`.
    #[inline]
    pub fn i32_attr(&mut self, value: u32) -> Attr {
        if u64::from(value) < Attr::SMALL_LIMIT {
            Attr::small_i32(value)
        } else {
            self.int_attr(Type::I32, value.into())
        }
    }

    /// A string.
    pub fn string_attr(&mut self, text: &str) -> Attr {
        self.intern_attr(AttrData::String(text))
    }

    /// An array.
    pub fn array_attr(&mut self, items: &[Attr]) -> Attr {
        self.intern_attr(AttrData::Array(items))
    }

    /// The bits of an integer attribute, zero-extended, or the number of an enumerant.
    #[inline]
    pub fn as_unsigned(&self, attr: Attr) -> Option<u64> {
        match self.attr_data(attr) {
            AttrData::Int { bits, .. } => Some(bits),
            AttrData::Enum { value, .. } => Some(value.into()),
            _ => None,
        }
    }

    /// The value of an integer attribute, sign-extended unless its type is unsigned or `i1`.
    pub fn as_signed(&self, attr: Attr) -> Option<i64> {
        let AttrData::Int { ty, bits } = self.attr_data(attr) else { return None };
        let unused = match self.type_data(ty) {
            TypeData::Int { width: width @ 1..64, signedness: Signedness::Signed }
            | TypeData::Int { width: width @ 2..64, signedness: Signedness::Signless } => 64 - width,
            _ => 0,
        };
        Some((bits << unused) as i64 >> unused)
    }

    /// The text of a string attribute.
    #[inline]
    pub fn as_str(&self, attr: Attr) -> Option<&str> {
        match self.stored(attr)? {
            StoredAttr::String(text) => Some(text),
            _ => None,
        }
    }

    /// The items of an array attribute.
    #[inline]
    pub fn as_array(&self, attr: Attr) -> Option<&[Attr]> {
        match self.stored(attr)? {
            StoredAttr::Array(items) => Some(items),
            _ => None,
        }
    }

    /// To ask for one kind of attribute without converting every kind.
    #[inline]
    fn stored(&self, attr: Attr) -> Option<&StoredAttr> {
        let Unpacked::Interned(index) = attr.unpack() else { return None };
        Some(&self.attrs.items()[index])
    }

    /// The type of a number, of dense elements, or of the value that an attribute holds.
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match self.attr_data(attr) {
            AttrData::Int { ty, .. } | AttrData::Float { ty, .. } | AttrData::Dense { ty, .. } => Some(ty),
            AttrData::WideInt { ty, .. } | AttrData::WideFloat { ty, .. } | AttrData::TypedString { ty, .. } => {
                Some(ty)
            }
            AttrData::Elements { ty, .. } | AttrData::Sparse { ty, .. } | AttrData::DenseResource { ty, .. } => {
                Some(ty)
            }
            AttrData::Value(value) => Some(self.value_type(value)),
            AttrData::Opaque { ty, .. } => ty,
            _ => None,
        }
    }

    /// `attr` as the trait object `I`, if its spec lists that trait among its interfaces.
    pub fn attr_interface<I: ?Sized + 'static>(&self, attr: Attr) -> Option<Box<I>> {
        let AttrData::Dialect { descriptor, .. } = self.attr_data(attr) else { return None };
        descriptor.interface(attr)
    }

    /// A dictionary of `entries`, given in any order. Of two with one name, the later is kept.
    pub fn dictionary(&mut self, entries: impl IntoIterator<Item = NamedAttr>) -> Attr {
        self.dictionary_of(entries.into_iter().gather())
    }

    fn dictionary_of(&mut self, mut entries: Entries) -> Attr {
        if entries.len() > 1 {
            sort_by_key(&mut entries, |entry| self.as_str(entry.name));
            entries.dedup_by(|later, kept| {
                let is_same = later.name == kept.name;
                if is_same {
                    kept.value = later.value;
                }
                is_same
            });
        }
        self.intern_attr(AttrData::Dictionary(&entries))
    }

    /// The entries of a dictionary; none for any other attribute.
    #[inline]
    pub fn entries(&self, dictionary: Attr) -> &[NamedAttr] {
        match self.stored(dictionary) {
            Some(StoredAttr::Dictionary(entries)) => entries,
            _ => &[],
        }
    }

    /// What `dictionary` holds under `name`.
    pub fn entry(&self, dictionary: Attr, name: &str) -> Option<Attr> {
        self.entries(dictionary).iter().find(|entry| self.as_str(entry.name) == Some(name)).map(|entry| entry.value)
    }

    /// `dictionary` with `name` set to `value`, or removed.
    pub fn with_entry(&mut self, dictionary: Attr, name: &str, value: Option<Attr>) -> Attr {
        let mut entries = Entries::from_slice(self.entries(dictionary));
        entries.retain(|entry| self.as_str(entry.name) != Some(name));
        entries.add_all(value.map(|value| NamedAttr { name: self.string_attr(name), value }));
        self.dictionary_of(entries)
    }
}
