//! The checker: from raw specs to a [`Dialect`], with every mistake on the way.

mod definition;
mod entry;
mod enums;
mod fields;
mod generated;
pub(crate) mod names;
mod needs;
pub(crate) mod schema;
mod scope;
mod shadows;
mod storage;
mod usages;
mod word_order;
mod words;

use opsmith_lean::{Collection, Gather, LeanMap, LeanSet};

use self::entry::{Entries, Entry, Provenance};
pub use self::fields::built_in_kinds;
pub use self::generated::RESERVED_MEMBERS;
use self::names::{Claim, NameKind};
use self::scope::Scope;
use crate::model::{Category, ConstraintSource, Definition, Dialect, Enum, RustPath, Set, Source, TraitSource};
use crate::raw::{Node, Table, Value};
use crate::specs::{Document, Layer};
use crate::{Origin, SpecError, format, rule};

const CATEGORIES: [(Category, &str); 3] =
    [(Category::Op, "op"), (Category::Type, "type"), (Category::Attribute, "attribute")];

/// Checks `documents`. The result is whole only if no error was added.
pub(crate) fn dialect(
    documents: &[Document],
    base: Option<&Dialect>,
    open_names: bool,
    errors: &mut Vec<SpecError>,
) -> Dialect {
    let (mut dialect, unused_classes) = declarations(documents, base, open_names, errors);
    report_shared_opcodes(&dialect.definitions, errors);
    generated::check_companions(&dialect, errors);
    storage::check_defaults(&dialect, errors);
    rule::compile(&mut dialect, base, &unused_classes, errors);
    for definition in &mut dialect.definitions {
        word_order::check_instruction(definition, errors);
        definition.format = format::compile(definition, errors);
    }
    crate::semantics::compile(&mut dialect, base, errors);
    dialect
}

/// What `documents` define, with no rule or format compiled yet, and the rules of the classes that nothing takes.
pub(crate) fn declarations(
    documents: &[Document],
    base: Option<&Dialect>,
    open_names: bool,
    errors: &mut Vec<SpecError>,
) -> (Dialect, Vec<Source>) {
    let mut dialect = header(documents, errors);
    dialect.open_names = open_names;
    let mut scope = Scope::default();
    scope.dialect = dialect.name.clone();
    scope.is_spirv = dialect.name == "spirv";
    scope.open_names = open_names;
    add_sets(&mut scope, documents, base, errors);
    if let Some(base) = base {
        scope.inherit(base);
    }
    // The loop below reports the mistakes in these entries.
    for entry in gather(documents, "attribute", true, &mut Vec::new()).list {
        if entry.set.is_none() {
            let name = entry.text("rust_name").map_or_else(|| names::attribute_name(entry.name()), |name| name.value);
            scope.attributes.insert(name.clone(), RustPath::Local(format!("attrs::{name}")));
        }
    }
    let enum_entries = gather(documents, "enum", true, errors);
    report_strays(&enum_entries, "enum", &["enumerant"], errors);
    enums::lower(&mut scope, &enum_entries, base, &mut dialect, errors);

    let classes = gather(documents, "class", false, errors);
    for class in classes.list.iter().flat_map(|class| &class.authored) {
        classes.expand(class, &mut Vec::new(), &mut Vec::new(), errors);
    }
    let (mut lowered, mut used) = (Vec::new(), LeanSet::new());
    // A definition is large, so the list is not left to grow.
    let mut count = 0;
    for document in documents {
        for (_, noun) in CATEGORIES {
            count += document.table.items_of(noun).len();
        }
    }
    lowered.reserve(count);
    for (category, noun) in CATEGORIES {
        let mut entries = gather(documents, noun, true, errors);
        entries.apply_classes(&classes, errors);
        used.add_all(entries.tables());
        let strays = report_strays(&entries, noun, &["opcode", "operands", "result", "results", "regions"], errors);
        entries.list.retain(|entry| !strays.contains(&entry.key.origin));
        let first = lowered.len();
        lowered.add_all(entries.list.iter().map(|entry| definition::lower(&scope, category, entry, errors)));
        let definitions = &mut lowered[first..];
        let enums = if category == Category::Attribute { &mut dialect.enums[..] } else { &mut [] };
        settle_names(definitions, &entries, enums, &enum_entries, errors);
        if let Some(base) = base {
            shadows::check_opcodes(definitions, &entries, &scope.sets, base, errors);
        }
    }
    let unused_classes =
        classes.unused(&used).map(|class| definition::lower_unused_class(&scope, class, errors)).gather();
    dialect.definitions = lowered;
    let extensions = gather(documents, "extension", false, errors);
    dialect.extensions = extensions.list.iter().map(|entry| needs::extension(&scope, entry, errors)).gather();
    dialect.sets = scope.sets;
    dialect.constraints = gather(documents, "constraint", false, errors).list.iter().map(constraint).gather();
    dialect.traits = gather(documents, "trait", false, errors).list.iter().map(named_trait).gather();
    (dialect, unused_classes)
}

pub(crate) fn needless_corrections(documents: &[Document]) -> Vec<SpecError> {
    // `dialect` reports the mistakes.
    let (mut found, ignored) = (Vec::new(), &mut Vec::new());
    for noun in ["op", "type", "enum"] {
        for entry in &gather(documents, noun, true, ignored).list {
            entry.find_needless_corrections(&mut found);
            let members = enums::enumerant_entries(entry, ignored);
            for member in &members.list {
                member.find_needless_corrections(&mut found);
            }
        }
    }
    found
}

/// Makes a file's `op_class` the first class of each of its ops.
pub(crate) fn hand_out_op_class(file: &mut Table) {
    let Some(class) = file.get("op_class").cloned() else { return };
    for (_, op) in file.table_mut("op").map_or(&mut [][..], |ops| &mut ops.items) {
        let Value::Table(op) = &mut op.value else { continue };
        let mut classes = vec![class.clone()];
        if let Some(position) = op.items.iter().position(|(key, _)| key.value == "class") {
            match op.items.remove(position).1 {
                Node { value: Value::List(own), .. } => classes.extend(own),
                own => classes.push(own),
            }
        }
        op.push("class", class.origin, Node { value: Value::List(classes), origin: class.origin });
    }
}

/// The dialect's name and summary, on which all files must agree.
fn header(documents: &[Document], errors: &mut Vec<SpecError>) -> Dialect {
    let mut dialect = Dialect::default();
    for Document { table, origin, .. } in documents {
        match table.text("dialect") {
            None => errors
                .push(SpecError::new(*origin, "the file names no dialect").help("add `dialect = \"NAME\"` at the top")),
            Some(name) if dialect.name.is_empty() => {
                NameKind::Identifier.check(&name, errors);
                dialect.name = name.value;
            }
            Some(name) if name.value != dialect.name => errors.push(
                SpecError::new(name.origin, format!("the other files define `{}`, not `{}`", dialect.name, name.value))
                    .help("generate each dialect from its own files"),
            ),
            Some(_) => {}
        }
        if let Some(used) = table.text("uses").filter(|used| used.value != "spirv") {
            errors.push(SpecError::new(used.origin, "`uses` must be \"spirv\", the one built-in dialect"));
        }
        let is_set = |key| matches!(table.get(key), Some(Node { value: crate::raw::Value::Flag(true), .. }));
        dialect.is_partial |= is_set("partial");
        dialect.has_opaque_types |= is_set("opaque_types");
        if let Some(summary) = table.text("summary") {
            dialect.summary = summary.value;
        }
    }
    dialect
}

/// The set that a file's entries are in: the one that it names, or the only one that it defines.
fn set_of(document: &Document) -> Option<&str> {
    match document.table.items_of("set") {
        [(key, _)] => Some(&key.value),
        _ => document.table.get("set").and_then(Node::as_str),
    }
}

fn gather<'a>(documents: &'a [Document], noun: &str, in_sets: bool, errors: &mut Vec<SpecError>) -> Entries<'a> {
    let mut entries = Entries::default();
    for layer in [Layer::Imported, Layer::Authored] {
        for document in documents.iter() {
            if document.layer == layer {
                let from = Provenance { layer, set: set_of(document).filter(|_| in_sets), family: &document.family };
                entries.add(noun, &document.table, from, errors);
            }
        }
    }
    entries
}

/// Adds the sets that the files define, and those of `base` that they add to.
fn add_sets(scope: &mut Scope, documents: &[Document], base: Option<&Dialect>, errors: &mut Vec<SpecError>) {
    let entries = gather(documents, "set", false, errors);
    let mut sets: Vec<Set> = entries.list.iter().map(|entry| set(entry, errors)).gather();
    let modules = sets.iter_mut().zip(&entries.list).map(|(set, entry)| Claim {
        name: &mut set.module,
        aliases: None,
        chosen: enums::chosen(entry, "module"),
    });
    names::settle(modules.gather(), "module", "_", errors);
    let inherited = base.map_or(&[][..], |base| &base.sets);
    // A vendor's grammar gives no key, so its set is spelled by its import string, as a macro's is.
    for (index, (set, entry)) in sets.iter_mut().zip(&entries.list).enumerate() {
        if base.is_some() && entry.is_imported("prefix") && !inherited.iter().any(|known| known.import == set.import) {
            let prefix = names::lettered(names::set_key(&set.import), "Set");
            scope.prefix_aliases.insert(index, std::mem::replace(&mut set.prefix, prefix));
        }
    }
    for name in documents.iter().filter_map(|document| document.table.text("set")) {
        if sets.iter().any(|set| set.name == name.value) {
            continue;
        }
        match inherited.iter().find(|set| set.name == name.value) {
            Some(set) => sets.push(set.clone()),
            None => errors.push(
                SpecError::new(name.origin, format!("unknown extended set `{}`", name.value))
                    .help(format!("define it with `[set.{}]` and `import = \"...\"`", name.value))
                    .suggest(&name.value, sets.iter().chain(inherited).map(|set| set.name.as_str())),
            ),
        }
    }
    scope.sets = sets;
}

fn set(entry: &Entry, errors: &mut Vec<SpecError>) -> Set {
    let import = entry.text("import").unwrap_or_default().value;
    if import.is_empty() || import.contains('\0') {
        let message = format!("the set `{}` needs an `import`: the string that `OpExtInstImport` gives", entry.name());
        errors.push(SpecError::new(entry.key.origin, message));
    }
    let mut written = |key: &str, kind: NameKind| names::written(entry, key, kind, errors).pop();
    Set {
        name: entry.name().to_owned(),
        import,
        import_version: entry.text("import_version").map(|version| version.value),
        prefix: written("prefix", NameKind::Mnemonic).unwrap_or_else(|| names::lettered(entry.name(), "Set")),
        module: written("module", NameKind::RustItem)
            .unwrap_or_else(|| names::unreserved(names::snake_case(entry.name(), "set_"))),
        traits: entry.accumulated("traits"),
    }
}

/// Among imported entries, an authored one with none of `defining_keys` was meant for one of them.
/// Reports those that match none, and gives their places.
fn report_strays(
    entries: &Entries,
    noun: &str,
    defining_keys: &[&str],
    errors: &mut Vec<SpecError>,
) -> LeanSet<Origin> {
    let imported = || entries.list.iter().filter(|entry| entry.imported.is_some());
    let sets: LeanMap<_, _> = imported().rev().map(|entry| (entry.name(), entry.set)).gather();
    let mut strays = LeanSet::new();
    if sets.is_empty() {
        return strays;
    }
    for entry in &entries.list {
        if entry.imported.is_none() && defining_keys.iter().all(|key| entry.get(key).is_none()) {
            let help = match sets.get(entry.name()) {
                Some(Some(set)) => format!("it is in a set: move this entry to a file with `set = \"{set}\"`"),
                Some(None) => "it is in no set: move this entry to a file without `set`".to_owned(),
                None if noun == "enum" => "to define a new enum, give it enumerants".to_owned(),
                None => format!("to define a new {noun}, give it `operands`, even if that is `[]`"),
            };
            let known = imported().filter(|other| other.set == entry.set).map(Entry::name);
            let error = SpecError::new(entry.key.origin, format!("the grammar has no {noun} `{}`", entry.name()));
            errors.push(entries.suggestions.add(error.help(help), entry.name(), known));
            strays.insert(entry.key.origin);
        }
    }
    strays
}

/// Makes the names of one category differ. Enums are attributes in text, so they share those mnemonics.
fn settle_names(
    definitions: &mut [Definition],
    entries: &Entries,
    enums: &mut [Enum],
    enum_entries: &Entries,
    errors: &mut Vec<SpecError>,
) {
    let (mut rust_names, mut mnemonics) = (Vec::new(), Vec::new());
    for (definition, entry) in definitions.iter_mut().zip(&entries.list).filter(|(d, _)| !d.structure) {
        let Definition { set, rust_name, rust_aliases, mnemonic, mnemonic_aliases, .. } = definition;
        let chosen = |key| enums::chosen(entry, key);
        rust_names.push((*set, Claim { name: rust_name, aliases: Some(rust_aliases), chosen: chosen("rust_name") }));
        mnemonics.push(Claim { name: mnemonic, aliases: Some(mnemonic_aliases), chosen: chosen("mnemonic") });
    }
    let enum_entries: LeanMap<_, _> = enum_entries.list.iter().map(|entry| (entry.key.origin, entry)).gather();
    for known in enums {
        let chosen = enum_entries.get(&known.origin).and_then(|entry| enums::chosen(entry, "mnemonic"));
        mnemonics.push(Claim { name: &mut known.mnemonic, aliases: None, chosen });
    }
    names::settle_by_group(rust_names, "Rust name", "", errors);
    names::settle(mnemonics, "mnemonic", "_", errors);
}

/// Two definitions may share an opcode only where hand-written code tells them apart.
fn report_shared_opcodes(definitions: &[Definition], errors: &mut Vec<SpecError>) {
    let mut owners = LeanMap::new();
    for definition in definitions.iter().filter(|d| !d.structure && d.hooks.decode.is_none()) {
        let Some(encoding) = &definition.encoding else { continue };
        if let Some(owner) = owners.insert((definition.set, encoding.opcode), &definition.name) {
            let message = format!("`{}` has the opcode of `{owner}`, {}", definition.name, encoding.opcode);
            errors.push(SpecError::new(definition.origin, message).help("list a second name under `aliases`"));
        }
    }
}

fn constraint(entry: &Entry) -> ConstraintSource {
    ConstraintSource {
        name: entry.key.clone(),
        parameters: entry.texts("parameters"),
        is: entry.text("is"),
        rules: entry.accumulated("rules"),
        summary: entry.summary(),
    }
}

fn named_trait(entry: &Entry) -> TraitSource {
    TraitSource {
        name: entry.key.clone(),
        parameters: entry.texts("parameters"),
        rules: entry.accumulated("rules"),
        message: entry.text("message"),
        summary: entry.summary(),
    }
}
