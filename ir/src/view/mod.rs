//! Typed views: one-field wrappers that give an op, type or attribute its named accessors.

pub(crate) mod access;
pub(crate) mod convertible;

use crate::descriptor::same_text;
use crate::{Attr, AttrData, Block, Descriptor, Enumeration, Ir, Op, Type, Value};

/// A generated wrapper around an [`Op`], a [`Type`] or an [`Attr`] that is known to have one descriptor.
///
/// Its accessors expect an op that has passed the verifier or come from a builder, and panic on a missing field.
pub trait View: Copy {
    /// What it wraps.
    type Id: Copy;
    /// The descriptor of all that it wraps.
    const DESCRIPTOR: &'static Descriptor;
    /// For a type, the names of its projections and parameters.
    #[doc(hidden)]
    const PARTS: &'static [&'static str] = &[];

    /// What it wraps.
    fn id(self) -> Self::Id;

    #[doc(hidden)]
    fn wrap(id: Self::Id) -> Self;
}

/// Lets generated code check, as it compiles, that a type has the part that a rule takes from it.
#[doc(hidden)]
pub const fn has_part<V: View>(name: &str) -> bool {
    let mut parts = V::PARTS;
    while let [part, rest @ ..] = parts {
        if same_text(part, name) {
            return true;
        }
        parts = rest;
    }
    false
}

/// Lets a hook take either a view or the plain id.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "a verify hook cannot take `{Self}`",
    label = "its signature must be `fn(View, &Ir) -> Result<(), Diagnostic>`, with the view or the plain `{I}` first"
)]
pub trait FromId<I> {
    fn from_id(id: I) -> Self;
}

#[diagnostic::do_not_recommend]
impl<V: View> FromId<V::Id> for V {
    fn from_id(id: V::Id) -> V {
        V::wrap(id)
    }
}

macro_rules! viewable {
    ($($id:ty),*) => {$(
        impl<V: View<Id = $id>> From<V> for $id {
            #[inline]
            fn from(view: V) -> $id {
                view.id()
            }
        }

        #[diagnostic::do_not_recommend]
        impl FromId<$id> for $id {
            fn from_id(id: $id) -> $id {
                id
            }
        }
    )*};
}

viewable!(Op, Type, Attr);

impl Ir {
    /// `op` as a `V`, if it is one and has not been erased.
    #[inline]
    pub fn cast<V: View<Id = Op>>(&self, op: Op) -> Option<V> {
        if self.is::<V>(op) { Some(V::wrap(op)) } else { None }
    }

    /// Whether `op` is a `V`.
    #[inline]
    pub fn is<V: View<Id = Op>>(&self, op: Op) -> bool {
        self.descriptor(op) == V::DESCRIPTOR && !self.is_erased(op)
    }

    /// `ty` as a `V`, if it is one.
    #[inline]
    pub fn cast_type<V: View<Id = Type>>(&self, ty: Type) -> Option<V> {
        if self.type_descriptor(ty) == Some(V::DESCRIPTOR) { Some(V::wrap(ty)) } else { None }
    }

    /// `attr` as a `V`, if it is one.
    pub fn cast_attr<V: View<Id = Attr>>(&self, attr: Attr) -> Option<V> {
        matches!(self.attr_data(attr), AttrData::Dialect { descriptor, .. } if descriptor == V::DESCRIPTOR)
            .then(|| V::wrap(attr))
    }

    /// The op that defines `value`, seen through aliases, if it is a `V`.
    pub fn defined_by<V: View<Id = Op>>(&self, value: Value) -> Option<V> {
        self.cast(self.defining_op(self.resolve(value))?)
    }

    /// Every `V` in the program, in order. The list borrows nothing, so the program can be edited meanwhile.
    pub fn collect<V: View<Id = Op>>(&self) -> Vec<V> {
        let mut found = Vec::new();
        for op in self.all_ops() {
            if let Some(view) = self.cast(op) {
                found.push(view);
            }
        }
        found
    }

    /// The attribute that holds an enumerant or mask.
    pub fn enum_attr<E: Enumeration>(&mut self, enumerant: E) -> Attr {
        self.intern_attr(AttrData::Enum { descriptor: E::DESCRIPTOR, value: enumerant.value() })
    }

    /// The enumerant or mask that `attr` holds, if it is an `E`.
    #[inline]
    pub fn as_enum<E: Enumeration>(&self, attr: Attr) -> Option<E> {
        match self.attr_data(attr) {
            AttrData::Enum { descriptor, value } if descriptor == E::DESCRIPTOR => Some(E::from_value(value)),
            _ => None,
        }
    }
}

/// A Rust type that an accessor can return for an attribute.
#[doc(hidden)]
pub trait Property<'a>: Sized {
    fn read(ir: &'a Ir, attr: Attr) -> Option<Self>;
}

impl<E: Enumeration> Property<'_> for E {
    fn read(ir: &Ir, attr: Attr) -> Option<E> {
        ir.as_enum(attr)
    }
}

macro_rules! properties {
    ($($ty:ty => |$ir:pat_param, $attr:ident| $read:expr;)*) => {$(
        impl<'a> Property<'a> for $ty {
            #[inline]
            fn read($ir: &'a Ir, $attr: Attr) -> Option<Self> {
                $read
            }
        }
    )*};
}

properties! {
    Attr => |_, attr| Some(attr);
    Type => |_, attr| attr.as_type();
    Value => |_, attr| attr.as_value();
    Block => |_, attr| attr.as_block();
    bool => |ir, attr| ir.as_unsigned(attr).map(|bits| bits != 0);
    u32 => |ir, attr| ir.as_unsigned(attr).map(|bits| bits as u32);
    i64 => |ir, attr| ir.as_signed(attr);
    f32 => |ir, attr| float_bits(ir, attr).map(|bits| f32::from_bits(bits as u32));
    f64 => |ir, attr| float_bits(ir, attr).map(f64::from_bits);
    &'a str => |ir, attr| readable_text(ir, attr);
}

/// A binary's string need not be UTF-8. The attribute keeps all its bytes, and an accessor gives those up to the fault.
fn readable_text(ir: &Ir, attr: Attr) -> Option<&str> {
    match ir.attr_data(attr) {
        AttrData::Bytes(bytes) => bytes.utf8_chunks().next().map(|chunk| chunk.valid()),
        _ => ir.as_str(attr),
    }
}

fn float_bits(ir: &Ir, attr: Attr) -> Option<u64> {
    match ir.attr_data(attr) {
        AttrData::Float { bits, .. } => Some(bits),
        _ => None,
    }
}
