//! Reads tables back from the bytes that a `Packer` wrote. Those are never a user's input, so a fault in them panics.

use std::any::Any;

use crate::{Field, Links, Version};

/// A table that `R` can read, or a part of one.
pub trait Unpack<R>: Sized + Sync + 'static {
    /// Reads one. What it refers to is leaked, since descriptors are static.
    fn unpack(reader: &mut R) -> Self;
}

/// A table that others refer to.
pub type Shared = &'static (dyn Any + Sync);

/// Reads packed tables, and knows what their links stand for.
pub trait Reader: Sized {
    /// What it resolves the links to.
    type Links: Links<
            Enum: Unpack<Self>,
            Definition: Unpack<Self>,
            Number: Unpack<Self>,
            Directive: Unpack<Self>,
            Traits: Unpack<Self>,
        >;

    /// Where it stands.
    fn cursor(&mut self) -> &mut Cursor;

    /// The number that the link at `index` stands for.
    fn linked_number(&self, index: usize) -> u32;

    /// What `unpack` reads at `place`. It may give the same table each time.
    fn shared(&mut self, place: usize, unpack: fn(&mut Self) -> Shared) -> Shared;
}

/// A place in packed tables.
pub struct Cursor {
    /// The bytes that are left.
    pub bytes: &'static [u8],
    /// All strings, end to end.
    pub text: &'static str,
}

impl Cursor {
    /// Takes a number: seven bits a byte, the lowest first, with the top bit set while more follow.
    #[inline]
    pub fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        while let [byte, rest @ ..] = self.bytes {
            self.bytes = rest;
            number |= ((*byte & 0x7F) as u64) << shift;
            if *byte < 0x80 {
                return number;
            }
            shift += 7;
        }
        panic!("packed tables end too soon")
    }

    /// Takes a string: its length and, unless it is empty, its start.
    #[inline]
    pub fn text(&mut self) -> &'static str {
        match self.number() as usize {
            0 => "",
            length => {
                let start = self.number() as usize;
                &self.text[start..start + length]
            }
        }
    }
}

/// The table at `place`, which others may refer to as well.
pub fn unpack_shared<R: Reader, T: Unpack<R>>(reader: &mut R, place: usize) -> &'static T {
    let shared: &dyn Any = reader.shared(place, |reader| Box::leak(Box::new(T::unpack(reader))));
    let Some(table) = shared.downcast_ref() else { unreachable!("a place holds one table") };
    table
}

macro_rules! unpack {
    ($reader:ident: $($(<$($part:ident),*>)? for $ty:ty = $value:expr;)*) => {
        $(impl<R: Reader $($(, $part: Unpack<R>)*)?> Unpack<R> for $ty {
            #[inline]
            #[allow(unused_variables)]
            fn unpack($reader: &mut R) -> Self {
                $value
            }
        })*
    };
}

unpack! { reader:
    for () = ();
    for bool = reader.cursor().number() != 0;
    for u8 = reader.cursor().number() as u8;
    for u64 = reader.cursor().number();
    for i64 = reader.cursor().number() as i64;
    for usize = reader.cursor().number() as usize;
    // The lowest bit tells a number from a link to one that only rustc knows.
    for u32 = match reader.cursor().number() {
        number if number & 1 == 0 => (number >> 1) as u32,
        link => reader.linked_number((link >> 1) as usize),
    };
    for &'static str = reader.cursor().text();
    for Version = Version(u8::unpack(reader), u8::unpack(reader));
    <A, B> for (A, B) = (A::unpack(reader), B::unpack(reader));
    <T> for Option<T> = if bool::unpack(reader) { Some(T::unpack(reader)) } else { None };
    <K> for Field<K> = Field::new(Unpack::unpack(reader), Unpack::unpack(reader), Unpack::unpack(reader), K::unpack(reader));
    <T> for &'static T = {
        let place = usize::unpack(reader);
        unpack_shared(reader, place)
    };
    <T> for &'static [T] = {
        let count = usize::unpack(reader);
        let mut items = Vec::with_capacity(count);
        while items.len() < count {
            items.push(T::unpack(reader));
        }
        items.leak()
    };
}
