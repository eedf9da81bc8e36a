//! The set of ops, types, attributes and enums that text and binaries may name.

mod list;
mod taken;

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use opsmith_lean::{Collection, LeanMap, LeanSet, stepwise};
use opsmith_tables::DefinitionHead;

use self::taken::Taken;
use crate::descriptor::{
    AttrKind, Category, DialectDescriptor, EnumDescriptor, EnumerantDescriptor, Payload, dialect_of,
};
use crate::workers::{Pager, Workers};
use crate::{Descriptor, Diagnostic, Error, ErrorKind, Ir, NamedAttr, View};

/// One thing to register.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Entry {
    Definition(&'static Descriptor),
    Enum(&'static EnumDescriptor),
    Enumerant(&'static EnumDescriptor, &'static EnumerantDescriptor),
    Payload(&'static dyn Payload),
    /// An enum or an enumerant, and the users' definitions that it names.
    Needing(&'static Entry, &'static [fn() -> Entry]),
}

/// A generated op, type, attribute, enum or enumerant, which [`Registry::with`] can add.
pub trait Definition {
    #[doc(hidden)]
    fn entry() -> Entry;
}

impl<V: View> Definition for V {
    fn entry() -> Entry {
        Entry::Definition(V::DESCRIPTOR)
    }
}

/// The ops, types, attributes and enums that text and binaries may name.
///
/// Build one once; clones are cheap and can be shared between threads. A user's definition shadows a built-in one of
/// the same name or number. Only a clash between two users' definitions is an error.
#[derive(Clone)]
pub struct Registry(Arc<Contents>);

#[derive(Default)]
struct Contents {
    /// Built-in definitions, then the users'.
    definitions: Vec<&'static Descriptor>,
    built_in: usize,
    /// Where the built-in ones came from.
    built_in_dialects: Vec<&'static DialectDescriptor>,
    enums: Vec<&'static EnumDescriptor>,
    enumerants: Vec<(&'static EnumDescriptor, &'static EnumerantDescriptor)>,
    payloads: Vec<&'static dyn Payload>,
    decoration_readers: Vec<crate::descriptor::DecorationReader>,
    /// What all that has taken, if it has been worked out.
    taken: Option<Arc<Taken>>,
    /// The dialects that loaded specs stand for.
    replaced: Vec<String>,
    workers: Option<Workers>,
    pager: Option<Pager>,
    shuns_shortcuts: bool,
    names: OnceLock<Names>,
    derived: Mutex<LeanMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

/// Built on first need: reading a binary looks up no names.
#[derive(Default)]
struct Names {
    definitions: LeanMap<(Category, &'static str), &'static Descriptor>,
    enums: LeanMap<&'static str, &'static EnumDescriptor>,
    enumerants: LeanMap<(&'static EnumDescriptor, &'static str), &'static EnumerantDescriptor>,
    dialects: LeanSet<&'static str>,
}

impl Default for Registry {
    fn default() -> Self {
        Registry::new()
    }
}

impl Registry {
    /// A registry of the `builtin` and `func` dialects.
    pub fn new() -> Self {
        [&crate::builtin::DIALECT, &crate::func::DIALECT]
            .iter()
            .fold(Registry(Arc::default()), |registry, dialect| registry.with_built_in(dialect))
    }

    /// Adds a dialect that users' definitions may shadow. It must come before any of theirs.
    #[doc(hidden)]
    pub fn with_built_in(&self, dialect: &'static DialectDescriptor) -> Registry {
        let mut contents = self.0.fork();
        contents.definitions.add_all(dialect.definitions());
        contents.built_in = contents.definitions.len();
        contents.built_in_dialects.push(dialect);
        contents.taken = None;
        for &entry in dialect.entries {
            contents.push(entry);
        }
        Registry(Arc::new(contents))
    }

    /// This registry with one more op, type, attribute, enum or enumerant, and whatever that one names.
    pub fn with<D: Definition>(&self) -> Result<Registry, Error> {
        self.with_entries(vec![D::entry()])
    }

    /// This registry with everything that a set of specs defines.
    pub fn with_dialect(&self, dialect: &'static DialectDescriptor) -> Result<Registry, Error> {
        self.with_dialects(&[dialect])
    }

    /// The same for several sets, with one copy of the registry.
    #[doc(hidden)]
    pub fn with_dialects(&self, dialects: &[&'static DialectDescriptor]) -> Result<Registry, Error> {
        let mut entries = Vec::new();
        for dialect in dialects {
            entries.add_all(dialect.definitions().map(Entry::Definition));
            entries.extend_from_slice(dialect.entries);
        }
        self.with_entries(entries)
    }

    /// This registry with a way to use several threads, which verifying and printing take for a large program.
    /// The results are the same as without.
    ///
    /// `workers` must call the job on each of one or more threads at once, and return when all have finished, as
    /// `|job| _ = rayon::broadcast(|_| job())` does.
    pub fn with_workers(&self, workers: fn(&(dyn Fn() + Sync))) -> Registry {
        Registry(Arc::new(Contents { workers: Some(workers), ..self.0.fork() }))
    }

    /// This registry with a way for a worker to get the pages of a large program while another reads it.
    #[doc(hidden)]
    pub fn with_pager(&self, pager: Pager) -> Registry {
        Registry(Arc::new(Contents { pager: Some(pager), ..self.0.fork() }))
    }

    /// This registry with every cache and fast path of reading, checking and writing switched off. The results are the
    /// same, which is what this is there to show.
    #[doc(hidden)]
    pub fn without_shortcuts(&self) -> Registry {
        Registry(Arc::new(Contents { shuns_shortcuts: true, ..self.0.fork() }))
    }

    /// Whether caches and fast paths may be used.
    #[doc(hidden)]
    #[inline]
    pub fn takes_shortcuts(&self) -> bool {
        !self.0.shuns_shortcuts
    }

    pub(crate) fn workers(&self) -> Option<Workers> {
        self.0.workers
    }

    pub(crate) fn pager(&self) -> Option<Pager> {
        self.0.pager
    }

    /// This registry with `entries` in their order, and whatever they name.
    #[doc(hidden)]
    pub fn with_entries(&self, mut pending: Vec<Entry>) -> Result<Registry, Error> {
        let (mut contents, mut clashes) = (self.0.fork(), Vec::new());
        let mut taken = self.0.taken.as_deref().cloned().unwrap_or_else(|| Taken::by(&self.0));
        pending.reverse();
        while let Some(entry) = pending.pop() {
            if taken.holds(entry) || matches!(entry, Entry::Definition(it) if self.0.is_built_in(it)) {
                continue;
            }
            if let Entry::Needing(_, needs) = entry {
                pending.add_all(needs.iter().map(|entry| entry()));
            }
            clashes.add_all(taken.take(entry).map(|message| Diagnostic::new(ErrorKind::Registry, message)));
            contents.push(entry);
            if let Entry::Definition(descriptor) = entry {
                let (shape, extras) = descriptor.shape_and_extras();
                pending.add_all(shape.attributes.iter().filter_map(|field| match field.kind {
                    AttrKind::Enum(descriptor) => Some(Entry::Enum(descriptor)),
                    _ => None,
                }));
                // These come off first, since a user's enum brings more here than above.
                pending.add_all(extras.needs.iter().map(|entry| entry()));
            }
        }
        contents.taken = Some(Arc::new(taken));
        Error::check(clashes).map(|()| Registry(Arc::new(contents)))
    }

    /// This registry without the dialect `name`, for which other specs will stand.
    #[doc(hidden)]
    pub fn without_dialect(&self, name: &str) -> Registry {
        let mut contents = self.0.fork();
        contents.built_in -= contents.definitions[..contents.built_in].iter().filter(|it| it.dialect() == name).count();
        contents.definitions.retain(|it| it.dialect() != name);
        contents.enums.retain(|it| dialect_of(it.mnemonic()) != name);
        contents.replaced.push(name.to_owned());
        contents.taken = None;
        Registry(Arc::new(contents))
    }

    /// Fails if specs that were loaded at run time have replaced one of `dialects`. Typed views do not match the ops of
    /// those, so a pass that reads them asks this first.
    pub fn require_compiled(&self, dialects: &[&str]) -> Result<(), Error> {
        let Some(name) = self.0.replaced.iter().find(|name| dialects.contains(&name.as_str())) else { return Ok(()) };
        let message = format!("this needs the built-in `{name}` dialect, which loaded specs have replaced");
        Err(Diagnostic::new(ErrorKind::Registry, message).into())
    }

    /// Every op, type and attribute. One that shadows another comes after it.
    pub fn definitions(&self) -> &[&'static Descriptor] {
        &self.0.definitions
    }

    /// The op, type or attribute called `name`.
    pub fn find(&self, category: Category, name: &str) -> Option<&'static Descriptor> {
        let definitions: &LeanMap<(Category, &str), _> = &self.names().definitions;
        definitions.get(&(category, name)).copied()
    }

    /// Whether anything registered belongs to the dialect `name`.
    pub fn has_dialect(&self, name: &str) -> bool {
        self.names().dialects.contains(name)
    }

    /// Every enum.
    pub fn enums(&self) -> &[&'static EnumDescriptor] {
        &self.0.enums
    }

    /// The enum whose attributes are written `#mnemonic<...>`.
    pub fn find_enum(&self, mnemonic: &str) -> Option<&'static EnumDescriptor> {
        self.names().enums.get(mnemonic).copied()
    }

    /// Every enumerant of an enum. One that shadows another comes after it.
    pub fn enumerants(&self, of: &'static EnumDescriptor) -> impl Iterator<Item = &'static EnumerantDescriptor> {
        let added = self.0.enumerants.iter().filter(move |(owner, _)| *owner == of);
        stepwise(of.own_enumerants().iter().chain(added.map(|&(_, enumerant)| enumerant)))
    }

    /// The enumerant of an enum that has this value.
    pub fn enumerant(&self, of: &EnumDescriptor, value: u32) -> Option<&'static EnumerantDescriptor> {
        let added = self.0.enumerants.iter().find(|(owner, enumerant)| *owner == of && enumerant.value() == value);
        added.map(|&(_, enumerant)| enumerant).or_else(|| of.own_enumerant(value))
    }

    /// Whether an enumerant has a trait. A mask has those of each of its bits.
    pub fn marks<E: crate::Enumeration>(&self, enumerant: E, wanted: crate::Trait) -> bool {
        self.any_marks(E::DESCRIPTOR, enumerant.value(), wanted)
    }

    /// The same for a number of any enum.
    #[doc(hidden)]
    pub fn any_marks(&self, of: &EnumDescriptor, value: u32, wanted: crate::Trait) -> bool {
        self.enumerants_in(of, value).any(|enumerant| enumerant.has(wanted))
    }

    /// The known enumerant that `value` is, or for a mask those of its bits.
    #[doc(hidden)]
    #[inline]
    pub fn enumerants_in(&self, of: &EnumDescriptor, value: u32) -> impl Iterator<Item = &'static EnumerantDescriptor> {
        stepwise(of.parts(value).filter_map(move |part| self.enumerant(of, part)))
    }

    /// The enumerant of an enum that has `name` among its spellings.
    pub fn find_enumerant(&self, of: &'static EnumDescriptor, name: &str) -> Option<&'static EnumerantDescriptor> {
        let enumerants: &LeanMap<(&EnumDescriptor, &str), _> = &self.names().enumerants;
        enumerants.get(&(of, name)).copied()
    }

    /// The payloads of type `P` that were registered on their own, with no op or type.
    #[doc(hidden)]
    pub fn payloads<P: Payload>(&self) -> impl Iterator<Item = &'static P> {
        stepwise(self.0.payloads.iter().filter_map(|&payload| (payload as &'static dyn Any).downcast_ref()))
    }

    /// The decoration that a dictionary's entry stands for, in any dialect.
    #[doc(hidden)]
    pub fn decoration(&self, ir: &Ir, entry: NamedAttr) -> Option<&'static EnumerantDescriptor> {
        self.0.decoration_readers.iter().rev().find_map(|read| read(ir, entry))
    }

    /// A table that a dialect works out from this registry, made once and then shared.
    #[doc(hidden)]
    pub fn derived<T: Any + Send + Sync>(&self, make: fn(&Registry) -> T) -> Arc<T> {
        let tables = || self.0.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let known = tables().get(&TypeId::of::<T>()).cloned();
        // The lock is not held meanwhile, since one table may be made from another.
        known.and_then(|table| table.downcast().ok()).unwrap_or_else(|| {
            let table = Arc::new(make(self));
            tables().insert(TypeId::of::<T>(), table.clone());
            table
        })
    }

    fn names(&self) -> &Names {
        self.0.names.get_or_init(|| {
            let mut names = Names::default();
            names.definitions.reserve(self.definitions().len());
            for &descriptor in self.definitions() {
                let DefinitionHead { category, name, aliases, .. } = descriptor.head();
                for name in aliases.split_ascii_whitespace().chain([name]) {
                    names.definitions.insert((category, name), descriptor);
                }
                names.dialects.insert(dialect_of(name));
            }
            for &of in self.enums() {
                names.enums.insert(of.mnemonic(), of);
                names.dialects.insert(dialect_of(of.mnemonic()));
                for enumerant in self.enumerants(of) {
                    names.enumerants.add_all(enumerant.spellings().map(|name| ((of, name), enumerant)));
                }
            }
            names
        })
    }
}

impl Contents {
    /// A copy to add to, without the tables derived from it.
    fn fork(&self) -> Contents {
        Contents {
            definitions: self.definitions.clone(),
            built_in: self.built_in,
            built_in_dialects: self.built_in_dialects.clone(),
            enums: self.enums.clone(),
            enumerants: self.enumerants.clone(),
            payloads: self.payloads.clone(),
            decoration_readers: self.decoration_readers.clone(),
            taken: self.taken.clone(),
            replaced: self.replaced.clone(),
            workers: self.workers,
            pager: self.pager,
            shuns_shortcuts: self.shuns_shortcuts,
            ..Contents::default()
        }
    }

    /// To hash the built-in definitions would slow a tool's start-up. They are searched for what their dialects have.
    fn is_built_in(&self, descriptor: &'static Descriptor) -> bool {
        self.built_in_dialects.iter().any(|dialect| dialect.contains(descriptor))
            && self.definitions[..self.built_in].contains(&descriptor)
    }

    fn push(&mut self, entry: Entry) {
        match entry {
            Entry::Definition(descriptor) => self.definitions.push(descriptor),
            Entry::Enum(descriptor) => self.enums.push(descriptor),
            Entry::Enumerant(of, enumerant) => self.enumerants.push((of, enumerant)),
            Entry::Payload(payload) => {
                self.payloads.push(payload);
                self.decoration_readers.add_all(payload.decoration_reader());
            }
            Entry::Needing(&entry, _) => self.push(entry),
        }
    }
}
