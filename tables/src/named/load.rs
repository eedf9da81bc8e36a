//! Turns any table into one for run time, by resolving its links and copying the rest.

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

use super::{Directive, EnumRef, Number, Pool, RustPath, Term, Traits};
use crate::{Links, Version};

/// A table whose links `R` can resolve, or a part of one.
pub trait Load<R: Resolver> {
    /// The same with its links resolved.
    type Loaded: 'static;

    /// Resolves its links. What it refers to is leaked, since descriptors are static.
    fn load(&self, resolver: &mut R) -> Result<Self::Loaded, R::Error>;
}

/// What has been loaded behind a reference, by the type and the address of what it came from.
#[derive(Default)]
pub struct Shared(FxHashMap<(TypeId, usize), &'static dyn Any>);

/// Declares [`Resolver`] with a method for each kind of link, and loads each link by its method.
macro_rules! resolver {
    ($($method:ident($link:ty) -> $resolved:ident),*) => {
        /// Finds what names stand for.
        pub trait Resolver {
            /// What it resolves them to.
            type Links: Links;
            /// Why a name stands for nothing.
            type Error;

            /// Where it keeps what many tables share.
            fn shared(&mut self) -> &mut Shared;

            $(#[doc = concat!("Resolves a [`Links::", stringify!($resolved), "`].")]
            fn $method(&mut self, name: &$link) -> Result<<Self::Links as Links>::$resolved, Self::Error>;)*
        }

        $(impl<R: Resolver> Load<R> for $link {
            type Loaded = <R::Links as Links>::$resolved;

            fn load(&self, resolver: &mut R) -> Result<Self::Loaded, R::Error> {
                resolver.$method(self)
            }
        })*
    };
}

resolver! {
    enumeration(EnumRef) -> Enum,
    definition(RustPath) -> Definition,
    number(Number) -> Number,
    directive(Directive) -> Directive,
    traits(Traits) -> Traits,
    pool(Pool) -> Pool,
    term(Term) -> Term
}

macro_rules! without_links {
    ($($ty:ty),*) => {
        $(impl<R: Resolver> Load<R> for $ty {
            type Loaded = Self;

            fn load(&self, _: &mut R) -> Result<Self, R::Error> {
                Ok(*self)
            }
        })*
    };
}

without_links!((), bool, u8, u32, u64, usize, i64, &'static str, Version);

impl<R: Resolver, A: Load<R>, B: Load<R>> Load<R> for (A, B) {
    type Loaded = (A::Loaded, B::Loaded);

    fn load(&self, resolver: &mut R) -> Result<Self::Loaded, R::Error> {
        Ok((self.0.load(resolver)?, self.1.load(resolver)?))
    }
}

impl<R: Resolver, T: Load<R>> Load<R> for Option<T> {
    type Loaded = Option<T::Loaded>;

    fn load(&self, resolver: &mut R) -> Result<Self::Loaded, R::Error> {
        self.as_ref().map(|value| value.load(resolver)).transpose()
    }
}

impl<R: Resolver, T: Load<R>> Load<R> for &'static [T] {
    type Loaded = &'static [T::Loaded];

    fn load(&self, resolver: &mut R) -> Result<Self::Loaded, R::Error> {
        let mut loaded = Vec::with_capacity(self.len());
        for item in *self {
            loaded.push(item.load(resolver)?);
        }
        Ok(loaded.leak())
    }
}

impl<R: Resolver, T: Load<R>> Load<R> for &'static T {
    type Loaded = &'static T::Loaded;

    fn load(&self, resolver: &mut R) -> Result<Self::Loaded, R::Error> {
        let key = (TypeId::of::<T>(), std::ptr::from_ref(*self).addr());
        if let Some(known) = resolver.shared().0.get(&key).and_then(|known| known.downcast_ref()) {
            return Ok(known);
        }
        let loaded = Box::leak(Box::new(T::load(self, resolver)?));
        resolver.shared().0.insert(key, loaded);
        Ok(loaded)
    }
}
