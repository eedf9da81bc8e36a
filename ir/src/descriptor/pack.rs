//! The packed tables of one set of specs, and what their links stand for.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use opsmith_lean::LeanMap;
use opsmith_tables::{self as tables, Cursor, Instruction, Links, Reader, Shared, Unpack};

use super::{Descriptor, EnumDescriptor, Extras, Payload, Trait, TraitSet, same_text};
use crate::text::format::Directive;

/// How text spells an operand: `Value`, `Symbol`, `Enum(descriptor)` or `String`. A later release may add ways.
pub type Spelling = tables::Spelling<Compiled>;

/// What an attribute field or an enumerant's parameter holds: `Any`, `Unit`, `Bool`, `Integer(width)`, `Float(width)`,
/// `String`, `Type`, `Value`, `Id`, `Block` or `Enum(descriptor)`. A later release may add kinds.
pub type AttrKind = tables::AttrKind<Compiled>;

/// The links of tables that are ready to run, whether rustc or the loader resolved them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Compiled;

impl Links for Compiled {
    type Enum = &'static EnumDescriptor;
    type Definition = &'static Descriptor;
    type Number = u32;
    type Directive = Directive;
    type Traits = TraitSet;
}

/// What a name in packed tables stands for.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is described in `Links`")]
pub enum Link {
    Enum(&'static EnumDescriptor),
    Definition(&'static Descriptor),
    Number(u32),
    Directive(Directive),
}

/// How a dialect turns a definition's binary form, and the Rust that its spec names, into a payload.
pub type MakePayload = fn(Instruction<Compiled>, &'static Extras) -> &'static dyn Payload;

/// The tables of one set of specs, as bytes. Descriptors unpack their own parts when they are first asked for them.
pub struct Pack {
    bytes: &'static [u8],
    text: &'static str,
    links: &'static [Link],
    /// Stands for `links` where those lead to descriptors that were made after the pack.
    late_links: OnceLock<Vec<Link>>,
    /// Of the definitions that have any, by the rising place of their heads.
    extras: &'static [(usize, &'static Extras)],
    pub(super) make_payload: Option<MakePayload>,
    /// By place, the tables that others refer to.
    shared: Mutex<LeanMap<usize, Shared>>,
}

impl Pack {
    /// The tables that opsmith's `release` packed.
    pub const fn new(
        release: &str,
        bytes: &'static [u8],
        text: &'static str,
        links: &'static [Link],
        extras: &'static [(usize, &'static Extras)],
        make_payload: Option<MakePayload>,
    ) -> Pack {
        assert!(
            same_text(release, tables::RELEASE),
            "another release of opsmith generated this code: generate it again"
        );
        let shared = Mutex::new(LeanMap::new());
        Pack { bytes, text, links, late_links: OnceLock::new(), extras, make_payload, shared }
    }

    /// Gives its links, before anything is unpacked.
    pub fn link(&self, links: Vec<Link>) {
        assert!(self.late_links.set(links).is_ok(), "a pack is linked once");
    }

    /// A reader that stands at `place`.
    #[inline]
    pub fn at(&'static self, place: usize) -> Unpacker {
        Unpacker { pack: self, cursor: Cursor { bytes: &self.bytes[place..], text: self.text } }
    }

    /// The table at `place`, which others may refer to as well.
    pub(super) fn shared<T: Unpack<Unpacker>>(&'static self, place: usize) -> &'static T {
        tables::unpack_shared(&mut self.at(place), place)
    }

    /// The extras of the definition whose head is at `place`.
    pub(super) fn extras(&self, place: usize) -> &'static Extras {
        self.extras.binary_search_by_key(&place, |it| it.0).map_or(&Extras::NONE, |index| self.extras[index].1)
    }

    fn linked(&self, index: usize) -> Link {
        self.late_links.get().map_or(self.links, Vec::as_slice)[index]
    }

    fn known(&self) -> MutexGuard<'_, LeanMap<usize, Shared>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads the tables of a [`Pack`].
pub struct Unpacker {
    pack: &'static Pack,
    cursor: Cursor,
}

impl Reader for Unpacker {
    type Links = Compiled;

    #[inline]
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn linked_number(&self, index: usize) -> u32 {
        let Link::Number(number) = self.pack.linked(index) else { unreachable!("a link has one kind") };
        number
    }

    fn shared(&mut self, place: usize, unpack: fn(&mut Self) -> Shared) -> Shared {
        let known = self.pack.known().get(&place).copied();
        // The lock is not held meanwhile, since one table refers to others. Of two threads, the first to finish wins.
        known.unwrap_or_else(|| {
            let table = unpack(&mut self.pack.at(place));
            *self.pack.known().entry(place).or_insert(table)
        })
    }
}

macro_rules! unpack_links {
    ($($kind:ident($ty:ty)),*) => {
        $(impl Unpack<Unpacker> for $ty {
            fn unpack(reader: &mut Unpacker) -> Self {
                let link = reader.pack.linked(usize::unpack(reader));
                let Link::$kind(target) = link else { unreachable!("a link has one kind") };
                target
            }
        })*
    };
}

unpack_links!(Enum(&'static EnumDescriptor), Definition(&'static Descriptor), Directive(Directive));

impl Unpack<Unpacker> for Trait {
    fn unpack(reader: &mut Unpacker) -> Self {
        Trait::named(reader.cursor.text())
    }
}

impl Unpack<Unpacker> for TraitSet {
    fn unpack(reader: &mut Unpacker) -> Self {
        TraitSet::new(Unpack::unpack(reader))
    }
}
