//! The 32-bit ids that stand for everything in an [`Ir`](crate::Ir).

use std::fmt;
use std::num::NonZeroU32;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// A small dense number, for side tables.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    };
}

id! {
    /// An operation.
    Op
}
id! {
    /// A list of ops, with arguments.
    Block
}
id! {
    /// A list of blocks that belongs to an op.
    Region
}
id! {
    /// An op's result, a block's argument, or an interned constant.
    Value
}
id! {
    /// An interned type. Two are the same type exactly if they are equal.
    Type
}

/// An interned piece of compile-time data. Two hold the same data exactly if they are equal.
// The low three bits are a tag, so that the commonest attributes need no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Attr(pub(crate) NonZeroU32);

/// What an [`Attr`]'s bits hold.
pub(crate) enum Unpacked {
    Interned(usize),
    Type(Type),
    Value(Value),
    Block(Block),
    SmallI32(u32),
}

impl Attr {
    pub(crate) const TAG_BITS: u32 = 3;
    pub(crate) const SMALL_LIMIT: u64 = 1 << (32 - Attr::TAG_BITS);

    #[inline]
    const fn pack(tag: u32, payload: usize) -> Attr {
        Attr(NonZeroU32::MIN.saturating_add((payload as u32) << Attr::TAG_BITS | tag))
    }

    #[inline]
    pub(crate) const fn interned(index: usize) -> Attr {
        Attr::pack(0, index)
    }

    #[inline]
    pub(crate) const fn small_i32(value: u32) -> Attr {
        Attr::pack(4, value as usize)
    }

    #[inline]
    pub(crate) fn unpack(self) -> Unpacked {
        let bits = self.0.get() - 1;
        let payload = (bits >> Attr::TAG_BITS) as usize;
        match bits & 7 {
            0 => Unpacked::Interned(payload),
            1 => Unpacked::Type(Type::new(payload)),
            2 => Unpacked::Value(Value::new(payload)),
            3 => Unpacked::Block(Block::new(payload)),
            _ => Unpacked::SmallI32(payload as u32),
        }
    }
}

macro_rules! inline_attr {
    ($id:ident, $tag:literal, $getter:ident, $doc:literal) => {
        impl From<$id> for Attr {
            #[inline]
            fn from(id: $id) -> Attr {
                Attr::pack($tag, id.index())
            }
        }

        impl Attr {
            #[doc = $doc]
            #[inline]
            pub fn $getter(self) -> Option<$id> {
                match self.unpack() {
                    Unpacked::$id(id) => Some(id),
                    _ => None,
                }
            }
        }
    };
}

inline_attr!(Type, 1, as_type, "The type that it holds, if it holds one.");
inline_attr!(Value, 2, as_value, "The value that it holds, if it holds one.");
inline_attr!(Block, 3, as_block, "The block that it holds, if it holds one.");
