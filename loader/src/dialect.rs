//! Works out what one checked dialect adds to a registry.

use std::rc::Rc;

use opsmith_ir::__private::Entry;
use opsmith_ir::descriptor::Category;
use opsmith_ir::{Descriptor, Registry};
use opsmith_op_defs::model::{Definition, Dialect, RustPath};
use opsmith_op_defs::{Origin, SpecError};
use opsmith_spirv::__private::{Extension, NAMED_PREFIXES, Structure};
use opsmith_tables::named::{Load, Resolver, Tables};
use rustc_hash::FxHashMap;

use crate::descriptors::{self, leak};
use crate::names::{Names, Registered};
use crate::resolution::{Resolution, Unresolved};
use crate::twins::Twins;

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
    let (tables, mut base) = (opsmith_op_defs::lower(dialect), registry.clone());
    let mut comparison = compare(dialect, &tables, &base)?;
    // The IR is made of `builtin`, and vendors add to `spirv`. Any other dialect goes as a whole.
    if !["builtin", "spirv"].contains(&&*dialect.name) {
        let without = registry.without_dialect(&dialect.name);
        let size = |registry: &Registry| registry.definitions().len() + registry.enums().len();
        let registered = size(registry) - size(&without);
        if registered > 0 && (comparison.twins < registered || !comparison.entries.is_empty()) {
            (comparison, base) = (compare(dialect, &tables, &without)?, without);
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

fn compare(dialect: &Dialect, tables: &Tables, registry: &Registry) -> Result<Comparison, Vec<SpecError>> {
    let Tables { nodes, definitions, enums, added_enumerants, extensions } = tables;
    let (registered, mut names, mut found) = (Registered::new(registry), Names::default(), Comparison::default());
    if dialect.builds_on_spirv {
        let base = opsmith_op_defs::spirv_outline().expect("the dialect was checked against it");
        names.add_registered(base, RustPath::Spirv, &registered);
    }
    names.add_registered(dialect, RustPath::Local, &registered);
    let pending = names.add_pending(dialect);
    let mut resolution = Resolution::new(names, nodes);
    load_enums(dialect, tables, &mut resolution, &mut found.entries).map_err(|error| vec![error])?;

    let (mut loaded, mut errors) = (Vec::new(), Vec::new());
    for ((definition, table), cell) in dialect.definitions.iter().zip(definitions).zip(pending) {
        match table.load(&mut resolution) {
            Ok(table) => {
                let descriptor = *cell.get_or_init(|| descriptors::descriptor(table, &definition.hooks));
                loaded.push((descriptor, std::mem::take(&mut resolution.directives)));
            }
            Err(name) => errors.push(unresolved(definition.origin, name)),
        }
    }
    let mut added = Vec::new();
    for ((of, enumerant), table) in dialect.added_enumerants.iter().zip(added_enumerants) {
        match resolution.enumeration(of).and_then(|of| Ok((of, table.load(&mut resolution)?))) {
            Ok((of, loaded)) => added.push((of, table, leak(descriptors::enumerant(&loaded)))),
            Err(name) => errors.push(unresolved(enumerant.origin, name)),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let known: FxHashMap<_, _> = registry.payloads::<Extension>().map(|known| (known.0.name, &known.0)).collect();
    let new = extensions.iter().filter(|extension| known.get(extension.name) != Some(extension));
    found.entries.extend(new.map(|extension| Entry::Payload(leak(Extension(extension.clone())))));

    let mut twins = Twins::new(tables, &resolution);
    for (definition, table) in dialect.enums.iter().zip(enums) {
        match registered.enumeration(definition) {
            Some(old) if twins.enums(table, old) => found.twins += 1,
            Some(old) => found.conflicts.push((definition.origin, old.name())),
            None => {}
        }
    }
    for (of, table, enumerant) in added {
        if !registry.enumerant(of, table.value).is_some_and(|old| twins.enumerants(table, old)) {
            found.entries.push(Entry::Enumerant(of, enumerant));
        }
    }
    for ((definition, table), (new, directives)) in dialect.definitions.iter().zip(definitions).zip(loaded) {
        let namesake = registered.definition(definition);
        if namesake.is_some_and(|old| twins.definitions(table, old)) {
            found.twins += 1;
        } else if let Some(old) = namesake.into_iter().chain(registered.numbered_like(new)).find(|old| is_named(old)) {
            found.conflicts.push((definition.origin, old.name()));
        } else {
            found.add(definition, new, directives);
        }
    }
    Ok(found)
}

impl Comparison {
    fn add(&mut self, definition: &Definition, descriptor: &'static Descriptor, directives: Vec<String>) {
        self.entries.push(match definition.structure {
            true => Entry::Payload(leak(Structure(descriptor))),
            false => Entry::Definition(descriptor),
        });
        let hooks = definition.hooks.named().map(|(_, path)| path).chain(&definition.interfaces);
        self.hooks.extend(hooks.map(|path| (path.origin, path.value.clone())));
        self.hooks.extend(directives.into_iter().map(|path| (definition.origin, path)));
    }
}

/// Whether Rust may name it. Descriptors compare by address, so what replaced it would hide from that code.
fn is_named(descriptor: &Descriptor) -> bool {
    let prefixed = descriptor.name().strip_prefix("spirv.").filter(|name| name.contains('.'));
    descriptor.category() != Category::Op
        || prefixed.is_none_or(|name| NAMED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}

/// Loads the enums that are not registered, each after those that its enumerants name.
fn load_enums(
    dialect: &Dialect,
    tables: &Tables,
    resolution: &mut Resolution,
    entries: &mut Vec<Entry>,
) -> Result<(), SpecError> {
    let paths: Vec<_> = dialect.enums.iter().map(|it| RustPath::Local(dialect.enum_path(it))).collect();
    let positions: FxHashMap<_, usize> = paths.iter().zip(0..).collect();
    let mut is_entered = vec![false; paths.len()];
    // Each enum that waits, with those of its enumerants that are loaded.
    let mut stack: Vec<(usize, Vec<_>)> = (0..paths.len()).rev().map(|index| (index, Vec::new())).collect();
    while let Some((index, mut loaded)) = stack.pop() {
        if resolution.names.enums.contains_key(&paths[index]) {
            continue;
        }
        is_entered[index] = true;
        let table = &tables.enums[index];
        let mut rest = table.enumerants[loaded.len()..].iter();
        match rest.try_for_each(|next| next.load(resolution).map(|next| loaded.push(descriptors::enumerant(&next)))) {
            Ok(()) => {
                let descriptor = descriptors::enumeration(table, loaded);
                Rc::make_mut(&mut resolution.names).enums.insert(paths[index].clone(), descriptor);
                entries.push(Entry::Enum(descriptor));
            }
            Err(name) => match positions.get(&name.0) {
                Some(&needed) if !is_entered[needed] => stack.extend([(index, loaded), (needed, Vec::new())]),
                _ => return Err(unresolved(dialect.enums[index].origin, name)),
            },
        }
    }
    Ok(())
}

fn unresolved(origin: Origin, Unresolved(path): Unresolved) -> SpecError {
    match path {
        RustPath::User(path) => {
            SpecError::new(origin, format!("`{path}` is a Rust path, which loaded specs cannot follow"))
                .help("load the specs that define it too, and call it by its key there")
        }
        RustPath::Spirv(path) => {
            SpecError::new(origin, format!("this needs SPIR-V's `{path}`, which is not registered"))
        }
        RustPath::Local(path) => {
            SpecError::new(origin, format!("`{path}` takes itself as a parameter, through this enum"))
        }
    }
}
