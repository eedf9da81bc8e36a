//! Works out what one checked dialect adds to a registry.

use opsmith_ir::__private::Entry;
use opsmith_ir::descriptor::{Category, EnumDescriptor, EnumerantDescriptor};
use opsmith_ir::{Descriptor, Registry};
use opsmith_op_defs::model::{Definition, Dialect};
use opsmith_op_defs::{Origin, SpecError};
use opsmith_spirv::__private::{Extensions, NAMED_PREFIXES, Structure};
use opsmith_tables::named::{Name, Packed};
use rustc_hash::FxHashMap;

use crate::descriptors::{Descriptors, leak};
use crate::names::Registered;

/// What to register, and where.
pub(crate) struct Additions {
    /// The registry, without a dialect that is replaced.
    pub(crate) base: Registry,
    pub(crate) entries: Vec<Entry>,
    /// Says which Rust the new definitions name, if they name any.
    pub(crate) absent_hooks: Option<SpecError>,
}

/// What a dialect's definitions come to, beside those of a registry.
#[derive(Default)]
struct Comparison {
    entries: Vec<Entry>,
    /// The hooks of the new definitions.
    hooks: Vec<(Origin, String)>,
    /// The registered definitions that loaded ones differ from and may not replace.
    conflicts: Vec<(Origin, &'static str)>,
    twins: usize,
}

pub(crate) fn load(dialect: &Dialect, registry: &Registry) -> Result<Additions, Vec<SpecError>> {
    let (packed, mut base) = (leak(opsmith_op_defs::lower(dialect).pack()), registry.clone());
    let mut comparison = compare(dialect, packed, &base)?;
    // The IR is made of `builtin`, and vendors add to `spirv`. Any other dialect goes as a whole.
    if !["builtin", "spirv"].contains(&&*dialect.name) {
        let without = registry.without_dialect(&dialect.name);
        let size = |registry: &Registry| registry.definitions().len() + registry.enums().len();
        let registered = size(registry) - size(&without);
        if registered > 0 && (comparison.twins < registered || !comparison.entries.is_empty()) {
            (comparison, base) = (compare(dialect, packed, &without)?, without);
        }
    }
    if let Some((origin, name, others)) = first_of(&comparison.conflicts) {
        let error = SpecError::new(origin, format!("loaded specs cannot replace {name}{others}, which Rust relies on"));
        return Err(vec![error.help("leave out what is built in, and give only what is new")]);
    }
    let absent_hooks = first_of(&comparison.hooks).map(|(origin, name, others)| {
        let message = format!("loaded specs run no Rust, so they go without {name}{others}; their other rules hold");
        SpecError::new(origin, message)
    });
    Ok(Additions { base, entries: comparison.entries, absent_hooks })
}

/// The place and the quoted name of the first item, and words for how many follow.
fn first_of<T: AsRef<str>>(items: &[(Origin, T)]) -> Option<(Origin, String, String)> {
    let ((origin, name), rest) = items.split_first()?;
    let others = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    Some((*origin, format!("`{}`", name.as_ref()), others))
}

fn compare(dialect: &Dialect, packed: &'static Packed, registry: &Registry) -> Result<Comparison, Vec<SpecError>> {
    let (registered, mut found) = (Registered::new(registry, dialect), Comparison::default());
    let Descriptors { definitions, enums, added_enumerants, extensions } =
        Descriptors::link(dialect, packed, &registered)?;

    let known = registry.payloads::<Extensions>().filter(|_| !dialect.extensions.is_empty()).flat_map(Extensions::all);
    let known: FxHashMap<_, _> = known.map(|known| (known.name, known)).collect();
    if extensions.all().iter().any(|extension| known.get(extension.name) != Some(&extension)) {
        found.entries.push(Entry::Payload(extensions));
    }
    for (definition, new) in dialect.enums.iter().zip(enums) {
        match registered.enumeration(definition) {
            Some(old) if enums_are_twins(new, old) => found.twins += 1,
            Some(old) => found.conflicts.push((definition.origin, old.name())),
            None => found.entries.push(Entry::Enum(new)),
        }
    }
    for (of, new) in added_enumerants {
        if !registry.enumerant(of, new.value()).is_some_and(|old| enumerants_are_twins(new, old)) {
            found.entries.push(Entry::Enumerant(of, new));
        }
    }
    for ((definition, table), new) in dialect.definitions.iter().zip(&packed.definitions).zip(definitions) {
        let namesake = registered.definition(definition);
        if namesake.is_some_and(|old| old.table() == new.table()) {
            found.twins += 1;
        } else if let Some(old) = namesake.into_iter().chain(registered.numbered_like(new)).find(|old| is_named(old)) {
            found.conflicts.push((definition.origin, old.name()));
        } else {
            found.add(definition, new, table.links.iter().map(|&link| &packed.links[link]));
        }
    }
    Ok(found)
}

fn enums_are_twins(a: &EnumDescriptor, b: &EnumDescriptor) -> bool {
    let header =
        |of: &EnumDescriptor| (of.name(), of.mnemonic(), of.is_mask(), of.spelling(), of.own_enumerants().len());
    header(a) == header(b) && a.own_enumerants().iter().zip(b.own_enumerants()).all(|(a, b)| enumerants_are_twins(a, b))
}

fn enumerants_are_twins(a: &EnumerantDescriptor, b: &EnumerantDescriptor) -> bool {
    (a.name(), a.value(), a.facts()) == (b.name(), b.value(), b.facts())
}

impl Comparison {
    fn add<'a>(
        &mut self,
        definition: &Definition,
        descriptor: &'static Descriptor,
        links: impl Iterator<Item = &'a Name>,
    ) {
        self.entries.push(match definition.structure {
            true => Entry::Payload(leak(Structure(descriptor))),
            false => Entry::Definition(descriptor),
        });
        let hooks = definition.hooks.named().map(|(_, path)| path).chain(&definition.interfaces);
        self.hooks.extend(hooks.map(|path| (path.origin, path.value.clone())));
        for link in links {
            if let Name::Directive(path) = link {
                self.hooks.push((definition.origin, path.0.clone()));
            }
        }
    }
}

/// Whether Rust may name it. Descriptors compare by address, so what replaced it would hide from that code.
fn is_named(descriptor: &Descriptor) -> bool {
    let prefixed = descriptor.name().strip_prefix("spirv.").filter(|name| name.contains('.'));
    descriptor.category() != Category::Op
        || prefixed.is_none_or(|name| NAMED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}
