//! Lowers one op, type or attribute.

use opsmith_lean::{Collection, Gather};

use super::entry::Entry;
use super::fields::Fields;
use super::names::{self, NameKind};
use super::needs::{self, Owner};
use super::scope::{Scope, refuse, refuse_availability};
use super::words;
use crate::model::{Behavior, Category, Definition, Encoding, Hooks, Source};
use crate::raw::{Node, Value};
use crate::{Origin, Spanned, SpecError, format};

/// The places in a module that `section` can name.
const SECTIONS: [&str; 18] = [
    "capability",
    "extension",
    "import",
    "memory_model",
    "image_addressing",
    "entry_point",
    "execution_mode",
    "source",
    "name",
    "processed",
    "annotation",
    "declaration",
    "graph",
    "function",
    "block",
    "any",
    "variable",
    "line",
];

pub(crate) fn lower(scope: &Scope, category: Category, entry: &Entry, errors: &mut Vec<SpecError>) -> Definition {
    entry.require_reason_for_corrections(errors);
    let mut definition = Definition {
        category,
        name: entry.name().to_owned(),
        origin: entry.key.origin,
        family: entry.family.to_owned(),
        set: scope.set_index(entry.set),
        summary: entry.summary(),
        structure: entry.flag("structure"),
        interfaces: entry.accumulated("interfaces"),
        hooks: hooks(entry, errors),
        behavior: behavior(entry),
        source: source(entry, category),
        ..Definition::default()
    };
    definition.interfaces.retain(|path| NameKind::RustPath.check(path, errors));
    name(scope, entry, &mut definition, errors);
    // `{mnemonic}` lets one example serve a whole class.
    let example = entry.text("example").filter(|example| !example.value.is_empty());
    definition.example = example.map(|example| example.value.replace("{mnemonic}", &definition.mnemonic));
    match category {
        Category::Op => {}
        Category::Type => refuse(entry, &["results", "regions", "terminator"], "is for ops only", errors),
        Category::Attribute => {
            refuse(entry, &["results", "regions", "result", "terminator"], "is not for attributes", errors)
        }
    }
    let result = result(entry, errors);
    let implied_result = result.filter(|_| category == Category::Op).map(|(origin, _)| origin);
    Fields::new(scope, entry, errors).lower(&mut definition, implied_result);
    let has_type = result.map_or(!definition.results.is_empty(), |(_, has_type)| has_type);
    definition.encoding = encoding(scope, entry, &definition, has_type, errors);
    definition
}

/// Checks what can be checked of a class that nothing takes, and gives its rules.
pub(crate) fn lower_unused_class(scope: &Scope, class: &Entry, errors: &mut Vec<SpecError>) -> Source {
    hooks(class, errors);
    result(class, errors);
    scope.availability(class, "capabilities", errors);
    needs::lower(scope, class, Owner::Definition(Category::Op), errors);
    if let Some(name) = class.text("section") {
        section(name, errors);
    }
    Fields::new(scope, class, errors).check_kinds();
    let source = source(class, Category::Op);
    errors.add_all(source.format.as_ref().and_then(format::syntax_error));
    source
}

fn source(entry: &Entry, category: Category) -> Source {
    Source {
        types: entry.merged_texts("types"),
        traits: entry.accumulated("traits"),
        rules: entry.accumulated("rules"),
        defaults: entry.merged_texts("defaults"),
        projections: entry.merged_texts("projections"),
        conditions: needs::conditions(entry),
        target_rules: entry.accumulated("target_rules"),
        vulkan_rules: entry.accumulated("vulkan_rules"),
        format: entry.text("format").filter(|format| category != Category::Op || !format.value.is_empty()),
    }
}

/// An empty string takes back what a class said.
fn behavior(entry: &Entry) -> Behavior {
    let text = |key| entry.text(key).filter(|text| !text.value.is_empty());
    Behavior {
        value: text("value"),
        undefined_when: text("undefined_when"),
        update: text("update"),
        identity: text("identity"),
        effects: entry.get("effects").map(|node| Spanned { value: node.texts(), origin: node.origin }),
        rewrites: entry.accumulated("rewrites"),
    }
}

/// The place of a `result` key that asks for a result, and whether that has a type.
fn result(entry: &Entry, errors: &mut Vec<SpecError>) -> Option<(Origin, bool)> {
    let Node { value, origin } = entry.get("result")?;
    match value {
        Value::Flag(flag) => flag.then_some((*origin, true)),
        Value::Text(text) if text == "id" => Some((*origin, false)),
        _ => {
            let error = SpecError::new(*origin, "`result` must be `true`, `false` or \"id\"");
            errors.push(error.help("a result's constraint goes in `types = { result = \"...\" }`"));
            Some((*origin, true))
        }
    }
}

fn hooks(entry: &Entry, errors: &mut Vec<SpecError>) -> Hooks {
    let mut given = entry.merged_texts("hooks");
    given.retain(|(_, path)| NameKind::RustPath.check(path, errors));
    let hook = |name: &str| given.iter().find(|(key, _)| key.value == name).map(|(_, path)| path.clone());
    if let (Some(_), Some(all)) = (hook("infer"), hook("infer_all")) {
        errors.push(SpecError::new(all.origin, "`infer_all` takes the place of `infer`, so give only one"));
    }
    Hooks {
        verify: hook("verify"),
        infer: hook("infer").or(hook("infer_all")),
        infers_all: hook("infer_all").is_some(),
        parse: hook("parse"),
        print: hook("print"),
        name: hook("name"),
        encode: hook("encode"),
        decode: hook("decode"),
        evaluate: hook("evaluate"),
        fold: hook("fold"),
        canonicalize: hook("canonicalize"),
    }
}

/// Gives `definition` its names in Rust and in text. The names that its keys would have had become aliases.
fn name(scope: &Scope, entry: &Entry, definition: &mut Definition, errors: &mut Vec<SpecError>) {
    let category = definition.category;
    let rust_name = |key: &str| match category {
        Category::Op => names::type_name(key, "Op"),
        Category::Type => names::type_name(&format!("{key}Type"), "Type"),
        Category::Attribute => names::attribute_name(key),
    };
    let set = definition.set.map(|index| &scope.sets[index]);
    let qualified = |name: &str| [&*scope.dialect, name].join(".");
    let mnemonic = |key: &str| match (category, set) {
        (Category::Op, Some(set)) => qualified(&format!("{}.{}", set.prefix, names::lettered(key, "Op"))),
        (Category::Op, None) if scope.dialect == "spirv" => {
            qualified(&names::vendor_first(&names::lettered(key, "Op")))
        }
        (Category::Op, None) => qualified(&names::lettered(key, "Op")),
        _ => qualified(&names::snake_case(key, "_")),
    };
    let mut written = |key: &str, kind: NameKind| names::written(entry, key, kind, errors);
    definition.rust_name = written("rust_name", NameKind::RustItem).pop().unwrap_or_else(|| rust_name(entry.name()));
    definition.mnemonic = written("mnemonic", NameKind::Mnemonic)
        .pop()
        .map_or_else(|| mnemonic(stem(scope, entry, category)), |name| qualified(&name));
    definition.rust_aliases = written("rust_aliases", NameKind::RustItem);
    definition.mnemonic_aliases = written("mnemonic_aliases", NameKind::Mnemonic).iter().map(|n| qualified(n)).gather();
    for alias in entry.accumulated("aliases") {
        definition.rust_aliases.push(rust_name(&alias.value));
        definition.mnemonic_aliases.push(mnemonic(&alias.value));
        errors.add_all(names::check_key(&alias).err());
    }
    if entry.get("mnemonic").is_none() {
        if stem(scope, entry, category) != entry.name() {
            definition.mnemonic_aliases.push(mnemonic(entry.name()));
        }
        if let (Category::Op, Some(prefix)) = (category, definition.set.and_then(|set| scope.prefix_aliases.get(&set)))
        {
            definition.mnemonic_aliases.push(qualified(&format!("{prefix}.{}", names::lettered(entry.name(), "Op"))));
        }
    }
}

/// The key as TOML or a grammar has it. A macro's is a Rust name: `TileType` for `[type.Tile]`.
fn stem<'a>(scope: &Scope, entry: &Entry<'a>, category: Category) -> &'a str {
    let suffix = match category {
        Category::Type if scope.open_names => "Type",
        Category::Attribute if scope.open_names => "Attr",
        _ => "",
    };
    entry.name().strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(entry.name())
}

fn encoding(
    scope: &Scope,
    entry: &Entry,
    definition: &Definition,
    has_type: bool,
    errors: &mut Vec<SpecError>,
) -> Option<Encoding> {
    let (Some(opcode), Some(Node { origin, .. })) = (entry.word("opcode"), entry.get("opcode")) else {
        refuse_availability(entry, "needs an `opcode`", errors);
        refuse(entry, &["section", "any_ids", "shadows", "id_name"], "needs an `opcode`", errors);
        for hook in [&definition.hooks.encode, &definition.hooks.decode].into_iter().flatten() {
            errors.add_all((!scope.is_spirv).then(|| no_binary_form(scope, hook.origin)));
        }
        if entry.set.is_some() && definition.category == Category::Op {
            let message = format!("`{}` is in an extended set, so it needs an `opcode`", entry.name());
            errors.push(SpecError::new(entry.key.origin, message));
        }
        return None;
    };
    if !scope.is_spirv {
        errors.push(no_binary_form(scope, *origin));
        return None;
    }
    if entry.set.is_none() && opcode > u32::from(u16::MAX) {
        errors.push(SpecError::new(*origin, format!("the opcode {opcode} does not fit in 16 bits")));
    }
    if let [_, second, ..] = definition.results.as_slice() {
        errors.push(SpecError::new(second.origin, "a SPIR-V instruction has at most one result"));
    }
    let prefix = match (entry.set, definition.category) {
        (Some(_), _) => "",
        (None, Category::Type) => "OpType",
        (None, _) => "Op",
    };
    let is_open = definition.category == Category::Op && entry.is_left_open();
    let [execution_scopes, memory_scopes] = needs::scopes(entry, definition);
    let mut availability = scope.availability(entry, "capabilities", errors);
    availability.needs = needs::lower(scope, entry, Owner::Definition(definition.category), errors);
    Some(Encoding {
        opcode,
        name: format!("{prefix}{}", stem(scope, entry, definition.category)),
        aliases: entry.accumulated("aliases").iter().map(|alias| format!("{prefix}{}", alias.value)).gather(),
        has_type,
        has_result: definition.category == Category::Type || !definition.results.is_empty(),
        words: words::beyond_fields(entry, definition),
        id_name: words::id_name(entry, definition, errors),
        section: entry.text("section").map(|name| section(name, errors)),
        is_left_open: is_open && entry.set.is_none(),
        any_ids: if entry.get("any_ids").is_some() { entry.flag("any_ids") } else { is_open },
        execution_scopes,
        memory_scopes,
        availability,
    })
}

fn no_binary_form(scope: &Scope, origin: Origin) -> SpecError {
    SpecError::new(origin, format!("the dialect `{}` has no binary form", scope.dialect))
        .help("only definitions in the `spirv` dialect are encoded")
}

fn section(name: Spanned<String>, errors: &mut Vec<SpecError>) -> String {
    if !SECTIONS.contains(&name.value.as_str()) {
        let error = SpecError::new(name.origin, format!("unknown section `{}`", name.value));
        errors.push(error.help(format!("the sections are {}", SECTIONS.join(", "))).suggest(&name.value, SECTIONS));
    }
    name.value
}
