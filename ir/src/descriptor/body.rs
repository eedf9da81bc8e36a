//! How a descriptor comes by its tables: it is a place in a [`Pack`] until something reads it.
//!
//! A program uses few of the definitions that it knows. So code that walks all of a registry asks only for its `head`, or
//! for the `code`, `category`, `name`, `dialect` and `has` that come from it. Anything else unpacks the definition.

use std::ops::Deref;
use std::sync::OnceLock;

use opsmith_tables::{Code, Definition, DefinitionHead, Instruction, Unpack};

use super::{Category, Compiled, Descriptor, Extras, Facts, Pack, Payload, Shape, Trait, TraitSet, dialect_of};
use crate::rules::Rules;
use crate::text::Syntax;

/// The tables of a descriptor, unpacked.
pub struct Body {
    pub(super) category: Category,
    pub(super) name: &'static str,
    /// Where the name of its dialect ends in that.
    pub(super) dialect_end: u32,
    pub(crate) shape: &'static Shape,
    pub(super) traits: TraitSet,
    pub(crate) rules: &'static Rules,
    pub(crate) syntax: &'static Syntax,
    pub(super) facts: &'static Facts,
    pub(crate) extras: &'static Extras,
}

#[doc(hidden)]
impl Deref for Descriptor {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        match self.body.get() {
            Some(body) => body,
            None => self.unpack_body(),
        }
    }
}

#[doc(hidden)]
impl Descriptor {
    /// The one whose head is at `place`.
    pub const fn packed(pack: &'static Pack, place: usize) -> Self {
        Descriptor { pack: Some(pack), place, body: OnceLock::new(), payload: OnceLock::new() }
    }

    /// One for each of `places`. A loop costs rustc far less than an expression for each.
    pub const fn all<const N: usize>(pack: &'static Pack, places: [usize; N]) -> [Self; N] {
        let mut all =
            [const { Descriptor { pack: None, place: 0, body: OnceLock::new(), payload: OnceLock::new() } }; N];
        let mut index = 0;
        while index < N {
            all[index].pack = Some(pack);
            all[index].place = places[index];
            index += 1;
        }
        all
    }

    /// One that no spec defines. It has no hook and no binary form.
    pub fn new(
        category: Category,
        name: &'static str,
        shape: &'static Shape,
        traits: TraitSet,
        rules: &'static Rules,
        syntax: &'static Syntax,
    ) -> Self {
        let dialect_end = dialect_of(name).len() as u32;
        let body = Body {
            category,
            name,
            dialect_end,
            shape,
            traits,
            rules,
            syntax,
            facts: &Facts::BLANK,
            extras: &Extras::NONE,
        };
        Descriptor { pack: None, place: 0, body: Box::new(body).into(), payload: None.into() }
    }

    /// All its tables, unless no spec defines it.
    pub fn table(&self) -> Option<Definition<Compiled>> {
        Some(Definition::unpack(&mut self.pack?.at(self.head().whole)))
    }

    /// Its number in a binary, which is the start of its head.
    #[inline]
    pub fn code(&self) -> Option<Code> {
        Unpack::unpack(&mut self.pack?.at(self.place))
    }

    /// Its number, its category and its name, which are the start of its head.
    pub fn key(&self) -> (Option<Code>, Category, &'static str) {
        let Some(pack) = self.pack else { return (None, self.category, self.name) };
        let reader = &mut pack.at(self.place);
        (Unpack::unpack(reader), Unpack::unpack(reader), Unpack::unpack(reader))
    }

    /// Its names and its number.
    pub fn head(&self) -> DefinitionHead {
        let Some(pack) = self.pack else {
            let Body { category, name, .. } = **self;
            return DefinitionHead {
                category,
                name,
                aliases: "",
                code: None,
                traits: 0,
                shape: 0,
                instruction: 0,
                whole: 0,
            };
        };
        DefinitionHead::unpack(&mut pack.at(self.place))
    }
}

impl Descriptor {
    /// All that registering it needs, without the rest of its body.
    pub(crate) fn shape_and_extras(&self) -> (&'static Shape, &'static Extras) {
        match self.pack {
            Some(pack) => (pack.shared(self.head().shape), pack.extras(self.place)),
            None => (self.shape, self.extras),
        }
    }

    #[cold]
    pub(super) fn is_packed_with(&self, wanted: Trait) -> bool {
        let Some(pack) = self.pack else { return self.traits.contains(wanted) };
        let reader = &mut pack.at(self.head().traits);
        (0..usize::unpack(reader)).any(|_| <&str>::unpack(reader) == wanted.name())
    }

    #[cold]
    fn unpack_body(&self) -> &Body {
        self.body.get_or_init(|| {
            let (Some(pack), Some(table)) = (self.pack, self.table()) else { unreachable!("it was made with a body") };
            let Definition { category, name, shape, traits, rules, format, facts, instruction: _ } = table;
            let extras = pack.extras(self.place);
            let Extras { parse, print, name: namer, .. } = *extras;
            let syntax = Box::leak(Box::new(Syntax { format: format.cloned(), parse, print, name: namer }));
            Box::new(Body {
                category,
                name,
                dialect_end: dialect_of(name).len() as u32,
                shape,
                traits,
                rules,
                syntax,
                facts,
                extras,
            })
        })
    }

    #[cold]
    pub(super) fn unpack_payload(&self) -> Option<&'static dyn Payload> {
        *self.payload.get_or_init(|| {
            let pack = self.pack?;
            let instruction = Option::<Instruction<Compiled>>::unpack(&mut pack.at(self.head().instruction))?;
            Some(pack.make_payload?(instruction, pack.extras(self.place)))
        })
    }
}
