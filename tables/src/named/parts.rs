//! Takes any table apart, so that one printer serves them all.

use super::{Directive, EnumRef, Number, Pool, RustPath, Term, Traits};
use crate::Version;

/// A table, or a part of one.
pub trait Table {
    /// What it is made of.
    fn parts(&self) -> Parts<'_>;
}

/// One level of a [`Table`].
pub enum Parts<'a> {
    /// `true` or `false`.
    Flag(bool),
    /// An integer.
    Number(i128),
    /// A string.
    Text(&'a str),
    /// An `Option`.
    Optional(Option<&'a dyn Table>),
    /// A tuple.
    Tuple(Vec<&'a dyn Table>),
    /// A slice. Equal ones were [kept](super::keep) at one address.
    List(Vec<&'a dyn Table>),
    /// A reference to a record. Equal ones were [kept](super::keep) at one address.
    Shared(&'a dyn Table),
    /// A struct.
    Record(Record<'a>),
    /// An enum's value.
    Variant(Variant<'a>),
    /// What the function at this path in the crate makes of these arguments.
    Call(&'static str, Vec<&'a dyn Table>),
    /// A link.
    Name(Name<'a>),
}

/// A struct of this crate.
pub struct Record<'a> {
    /// Its type's name.
    pub name: &'static str,
    /// That type takes the links as a parameter.
    pub has_links: bool,
    /// That type has `BLANK`, and not `new`.
    pub is_sparse: bool,
    /// Each field with its name, in the order declared.
    pub fields: Vec<(&'static str, &'a dyn Table)>,
}

/// A value of an enum of this crate.
pub struct Variant<'a> {
    /// The enum's name.
    pub of: &'static str,
    /// Its own name.
    pub name: &'static str,
    /// What it holds.
    pub fields: Vec<&'a dyn Table>,
    /// The names of those, if they have any.
    pub field_names: &'static [&'static str],
}

/// Declares [`Name`], and makes each link a [`Table`].
macro_rules! names {
    ($($variant:ident($link:ty)),*) => {
        /// A link of each kind that [`Links`](crate::Links) lists.
        #[expect(missing_docs, reason = "each is described there")]
        pub enum Name<'a> {
            $($variant(&'a $link)),*
        }

        $(impl Table for $link {
            fn parts(&self) -> Parts<'_> {
                Parts::Name(Name::$variant(self))
            }
        })*
    };
}

names!(
    Enum(EnumRef),
    Definition(RustPath),
    Number(Number),
    Directive(Directive),
    Traits(Traits),
    Pool(Pool),
    Term(Term)
);

impl Parts<'_> {
    /// Whether it is what [`Blank`](crate::Blank) gives.
    pub fn is_blank(&self) -> bool {
        match self {
            Parts::List(items) => items.is_empty(),
            Parts::Name(Name::Traits(traits)) => traits.0.is_empty(),
            other => matches!(other, Parts::Flag(false) | Parts::Number(0) | Parts::Text("") | Parts::Optional(None)),
        }
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {
        $(impl Table for $ty {
            fn parts(&self) -> Parts<'_> {
                Parts::Number(*self as i128)
            }
        })*
    };
}

numbers!(u8, u32, u64, usize, i64);

impl Table for bool {
    fn parts(&self) -> Parts<'_> {
        Parts::Flag(*self)
    }
}

impl Table for &str {
    fn parts(&self) -> Parts<'_> {
        Parts::Text(self)
    }
}

impl Table for () {
    fn parts(&self) -> Parts<'_> {
        Parts::Tuple(Vec::new())
    }
}

impl<A: Table, B: Table> Table for (A, B) {
    fn parts(&self) -> Parts<'_> {
        Parts::Tuple(vec![&self.0, &self.1])
    }
}

impl<T: Table> Table for Option<T> {
    fn parts(&self) -> Parts<'_> {
        Parts::Optional(self.as_ref().map(|value| value as _))
    }
}

impl<T: Table> Table for &[T] {
    fn parts(&self) -> Parts<'_> {
        Parts::List(self.iter().map(|item| item as _).collect())
    }
}

impl<T: Table> Table for &T {
    fn parts(&self) -> Parts<'_> {
        Parts::Shared(*self)
    }
}

impl Table for Version {
    fn parts(&self) -> Parts<'_> {
        Parts::Call("Version", vec![&self.0, &self.1])
    }
}
