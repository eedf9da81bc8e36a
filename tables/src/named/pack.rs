//! Writes tables as bytes that hold no pointer, which cost rustc nothing to compile and the system nothing to load.
//!
//! A table is its fields in order, and an enum's value starts with its variant. A list starts with its length. A string
//! is a range of one text. A reference is the place of the table that it leads to, and a link is an index into a list
//! of names, which rustc or the loader resolves.

use opsmith_lean::{Gather, LeanMap};

use super::{Directive, EnumRef, Named, Number, RustPath, Tables, Traits, keep_text};
use crate::{Code, Definition, DefinitionHead, Enum, Enumerant, EnumerantHead, Field, Version};

/// Everything that one set of specs defines, packed. The lists are in the order of its [`Tables`].
pub struct Packed {
    /// The tables.
    pub bytes: Vec<u8>,
    /// Their strings, end to end.
    pub text: String,
    /// What they name outside themselves.
    pub links: Vec<Name>,
    /// Each one's [`DefinitionHead`]. The places rise.
    pub definitions: Vec<Placed>,
    /// Each one's spelling, and then a list of [`EnumerantHead`]s.
    pub enums: Vec<Placed>,
    /// Each one's [`EnumerantFacts`](crate::EnumerantFacts).
    pub added_enumerants: Vec<Placed>,
    /// The place of the list of extensions.
    pub extensions: usize,
}

/// Where a table was packed.
#[derive(Clone)]
pub struct Placed {
    /// Its first byte.
    pub place: usize,
    /// The indices of the links in it, and in all that it refers to.
    pub links: Vec<usize>,
}

/// A link of each kind that needs resolving.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is described in `Links`")]
pub enum Name {
    Enum(EnumRef),
    Definition(RustPath),
    Number(Number),
    Directive(Directive),
}

impl Tables {
    /// The same as bytes.
    pub fn pack(&self) -> Packed {
        let packer = &mut Packer::default();
        // Start-up reads heads and their names, so those lie side by side.
        for definition in &self.definitions {
            packer.start_of(definition.name);
        }
        for enumerant in self.enums.iter().flat_map(|of| of.enumerants) {
            packer.start_of(enumerant.name);
        }
        let heads: Vec<_> = self.definitions.iter().map(|definition| packer.definition(definition)).gather();
        let definitions = heads.into_iter().map(|(head, links)| Placed { links, ..packer.place(&head) }).gather();
        let enums = self.enums.iter().map(|of| packer.place(of)).gather();
        let added_enumerants = self.added_enumerants.iter().map(|added| packer.share(added.facts)).gather();
        let extensions = packer.place(&self.extensions.as_slice()).place;
        let Packer { bytes, text, links, .. } = std::mem::take(packer);
        Packed { bytes, text, links, definitions, enums, added_enumerants, extensions }
    }
}

/// A table, or a part of one.
pub trait Pack {
    /// Adds it to the table that is being written.
    fn pack(&self, packer: &mut Packer);
}

/// The tables so far.
#[derive(Default)]
pub struct Packer {
    bytes: Vec<u8>,
    text: String,
    links: Vec<Name>,
    /// The bytes and the links of the table that is being written. Those that it refers to are finished first.
    open: (Vec<u8>, Vec<usize>),
    starts: LeanMap<&'static str, usize>,
    indices: LeanMap<Name, usize>,
    /// By address, since equal tables were [kept](super::keep) at one.
    shared: LeanMap<usize, Placed>,
}

impl Packer {
    /// Packs all of a definition but its head, and gives that with the links.
    fn definition(&mut self, definition: &Definition<Named>) -> (DefinitionHead, Vec<usize>) {
        let Definition { category, name, shape, traits, facts, instruction, .. } = definition;
        let numbered = instruction.as_ref().filter(|it| it.encoding.has_opcode);
        let Placed { place: whole, links } = self.place(definition);
        let head = DefinitionHead {
            category: *category,
            name,
            aliases: keep_text(&facts.aliases.join(" ")),
            code: numbered.map(|it| Code { space: it.set.map_or("", |set| set.import), number: it.opcode }),
            traits: self.place(traits).place,
            shape: self.share(*shape).place,
            instruction: self.place(instruction).place,
            whole,
        };
        (head, links)
    }

    /// Packs `table` on its own.
    fn place(&mut self, table: &dyn Pack) -> Placed {
        let outer = std::mem::take(&mut self.open);
        table.pack(self);
        let (bytes, links) = std::mem::replace(&mut self.open, outer);
        let place = self.bytes.len();
        self.bytes.extend_from_slice(&bytes);
        Placed { place, links }
    }

    /// The same, unless that has been done. The open table has its links too.
    fn share(&mut self, table: &dyn Pack) -> Placed {
        let address = std::ptr::from_ref(table).addr();
        let placed = self.shared.get(&address).cloned().unwrap_or_else(|| {
            let placed = self.place(table);
            self.shared.insert(address, placed.clone());
            placed
        });
        for &link in &placed.links {
            self.note(link);
        }
        placed
    }

    fn start_of(&mut self, text: &'static str) -> usize {
        *self.starts.entry(text).or_insert_with(|| {
            self.text.push_str(text);
            self.text.len() - text.len()
        })
    }

    fn note(&mut self, link: usize) {
        if !self.open.1.contains(&link) {
            self.open.1.push(link);
        }
    }

    fn link(&mut self, name: Name) -> u64 {
        let index = *self.indices.entry(name.clone()).or_insert_with(|| {
            self.links.push(name);
            self.links.len() - 1
        });
        self.note(index);
        index as u64
    }

    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.open.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.open.0.push(number as u8);
    }

    /// Adds a number, and then each of `parts`.
    pub(crate) fn variant(&mut self, tag: u64, parts: &[&dyn Pack]) {
        self.number(tag);
        for part in parts {
            part.pack(self);
        }
    }
}

macro_rules! numbers {
    ($packer:ident, $it:ident: $($ty:ty = $number:expr;)*) => {
        $(impl Pack for $ty {
            fn pack(&self, $packer: &mut Packer) {
                let $it = self;
                let number = $number;
                $packer.number(number);
            }
        })*
    };
}

numbers! { packer, it:
    bool = *it as u64;
    u8 = *it as u64;
    u64 = *it;
    i64 = *it as u64;
    usize = *it as u64;
    u32 = (*it as u64) << 1;
    Number = match it {
        Number::Known(number) => (*number as u64) << 1,
        _ => packer.link(Name::Number(it.clone())) << 1 | 1,
    };
    EnumRef = packer.link(Name::Enum(it.clone()));
    RustPath = packer.link(Name::Definition(it.clone()));
    Directive = packer.link(Name::Directive(it.clone()));
}

impl Pack for () {
    fn pack(&self, _: &mut Packer) {}
}

impl Pack for &'static str {
    fn pack(&self, packer: &mut Packer) {
        packer.number(self.len() as u64);
        if !self.is_empty() {
            let start = packer.start_of(self);
            packer.number(start as u64);
        }
    }
}

impl<A: Pack, B: Pack> Pack for (A, B) {
    fn pack(&self, packer: &mut Packer) {
        self.0.pack(packer);
        self.1.pack(packer);
    }
}

impl<T: Pack> Pack for Option<T> {
    fn pack(&self, packer: &mut Packer) {
        match self {
            None => packer.number(0),
            Some(value) => packer.variant(1, &[value]),
        }
    }
}

impl<T: Pack> Pack for &[T] {
    fn pack(&self, packer: &mut Packer) {
        packer.number(self.len() as u64);
        // A pattern, since an iterator would be compiled again for each type, at every user's cost.
        let mut rest = *self;
        while let [item, after @ ..] = rest {
            item.pack(packer);
            rest = after;
        }
    }
}

impl<T: Pack> Pack for &'static T {
    fn pack(&self, packer: &mut Packer) {
        let placed = packer.share(*self);
        packer.number(placed.place as u64);
    }
}

impl Pack for Version {
    fn pack(&self, packer: &mut Packer) {
        (self.0, self.1).pack(packer);
    }
}

impl Pack for Traits {
    fn pack(&self, packer: &mut Packer) {
        self.0.pack(packer);
    }
}

impl<K: Pack> Pack for Field<K> {
    fn pack(&self, packer: &mut Packer) {
        let Field { name, aliases, quantifier, kind } = self;
        name.pack(packer);
        aliases.pack(packer);
        quantifier.pack(packer);
        kind.pack(packer);
    }
}

impl Pack for Enum<Named> {
    fn pack(&self, packer: &mut Packer) {
        (self.spelling, self.enumerants).pack(packer);
    }
}

impl Pack for Enumerant<Named> {
    fn pack(&self, packer: &mut Packer) {
        let &Enumerant { name, value, facts } = self;
        let (has_traits, has_spellings) = (!facts.traits.0.is_empty(), !facts.spellings.is_empty());
        EnumerantHead { name, value, has_traits, has_spellings, facts: packer.share(facts).place }.pack(packer);
    }
}
