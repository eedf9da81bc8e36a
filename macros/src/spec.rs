//! Lowers an attribute and its item to the raw spec that a TOML file would give.

use opsmith_lean::Gather;
use opsmith_op_defs::raw::{Node, Table, Value};
use opsmith_op_defs::{Origin, Spanned, SpecError};
use proc_macro2::Span;

use crate::arguments::{self, Arguments};
use crate::fields;
use crate::item::Item;
use crate::tokens::{Input, is_punct, text_node};

/// What a macro defines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Defines {
    Op,
    Type,
    Attribute,
    Enum,
    Enumerant,
}

const DEFINITION: &[&str] =
    &["name", "aliases", "format", "traits", "rules", "types", "field_aliases", "example", "interfaces", "markers"];
const AVAILABILITY: &[&str] = &[
    "min_version",
    "last_version",
    "capabilities",
    "extensions",
    "provisional",
    "models",
    "unsupported_in",
    "waived_by",
    "enforced_in",
];
const ENCODING: &[&str] = &[
    "opcode",
    "shadows",
    "section",
    "any_ids",
    "id_name",
    "encode",
    "decode",
    "needs",
    "target_rules",
    "vulkan_rules",
];
const BEHAVIOR: &[&str] =
    &["value", "undefined_when", "update", "identity", "effects", "rewrites", "evaluate", "fold", "canonicalize"];
const ENUMERANT: &[&str] = &["text", "aliases", "id_name", "needs"];

/// Each hook's key in an attribute, and in a spec.
const HOOKS: [(&str, &str); 11] = [
    ("verify", "verify"),
    ("infer", "infer"),
    ("infer_all", "infer_all"),
    ("parse", "parse"),
    ("print", "print"),
    ("name_hint", "name"),
    ("encode", "encode"),
    ("decode", "decode"),
    ("evaluate", "evaluate"),
    ("fold", "fold"),
    ("canonicalize", "canonicalize"),
];

impl Defines {
    /// The keys that the attribute takes.
    fn keys(self, is_spirv: bool) -> Vec<&'static [&'static str]> {
        const TEXT_HOOKS: &[&str] = &["verify", "parse", "print", "name_hint"];
        const OTHERS_ONLY: &[&[&str]] = &[&["uses"]];
        let (mut keys, spirv_only): (Vec<&[&str]>, &[&[&str]]) = match self {
            Defines::Op => (
                vec![DEFINITION, TEXT_HOOKS, &["infer", "infer_all", "defaults", "terminator"], BEHAVIOR],
                &[ENCODING, AVAILABILITY, &["set", "result"]],
            ),
            Defines::Type => (vec![DEFINITION, TEXT_HOOKS, &["projections"]], &[ENCODING, AVAILABILITY]),
            Defines::Attribute => (vec![DEFINITION, TEXT_HOOKS], &[]),
            Defines::Enum => (vec![&["name", "mask", "separator", "bare", "rename_all"]], &[]),
            Defines::Enumerant => (vec![&["kind", "value", "shadows", "implies"], ENUMERANT], &[AVAILABILITY]),
        };
        keys.extend(if is_spirv { spirv_only } else { OTHERS_ONLY });
        keys.push(&["crate"]);
        keys
    }
}

/// The raw spec for `item`.
pub(crate) fn lower(input: &mut Input, defines: Defines, is_spirv: bool, mut given: Arguments, item: &Item) -> Table {
    given.keep_only(input, &defines.keys(is_spirv));
    let key = input.name(&item.name);
    let origin = key.origin;
    given.table.push("summary", origin, text_node(&item.summary, origin));
    let mut file = Table::default();
    let (dialect, mnemonic) = dialect_and_mnemonic(input, given.take("name"), is_spirv);
    file.push("dialect", origin, dialect);
    if let Some(used) = given.take("uses") {
        file.push("uses", origin, used);
    }
    if let Some(set) = given.take("set") {
        file.push("set", origin, extended_set(set));
    }
    if defines == Defines::Enumerant {
        let kind = given.take("kind");
        let Some(Node { value: Value::Text(kind), origin: at }) = kind else {
            input.report(Span::call_site(), "an enumerant needs a `kind`", "name its enum: `kind = Capability`");
            return file;
        };
        let entry = enumerant(input, given.table, item, is_spirv);
        let parent = nest("enumerant", origin, nest(&key.value, origin, table_node(entry, origin)));
        file.push("enum", origin, nest(&kind, at, parent));
        return file;
    }
    if let Some(markers) = given.take("markers") {
        file.push("trait", origin, declare_markers(&markers, &mut given.table));
    }
    let mut entry = Table::default();
    entry.push("rust_name", origin, text_node(&key.value, origin));
    if let Some(mnemonic) = mnemonic {
        entry.push("mnemonic", origin, mnemonic);
    }
    if defines == Defines::Enum {
        let is_mask = matches!(given.table.get("mask"), Some(Node { value: Value::Flag(true), .. }));
        entry.push("enumerant", origin, table_node(variants(input, item, is_mask, is_spirv), origin));
    } else {
        definition(input, &mut given, item, is_spirv, &mut entry);
    }
    entry.items.append(&mut given.table.items);
    let noun = match defines {
        Defines::Op => "op",
        Defines::Type => "type",
        Defines::Attribute => "attribute",
        Defines::Enum | Defines::Enumerant => "enum",
    };
    file.push(noun, origin, nest(&key.value, origin, table_node(entry, origin)));
    file
}

/// Adds the fields, and the keys that an attribute spells otherwise than TOML does.
fn definition(input: &mut Input, given: &mut Arguments, item: &Item, is_spirv: bool, entry: &mut Table) {
    let origin = input.origin(item.name.span());
    fields::lower(input, item, is_spirv, "operands", entry);
    let mut hooks = Table::default();
    for (key, hook) in HOOKS {
        match given.take(key) {
            Some(path @ Node { value: Value::Text(_), .. }) => hooks.push(hook, path.origin, path),
            Some(other) => {
                input.errors.push(SpecError::new(other.origin, format!("`{key}` must be a function's path")))
            }
            None => {}
        }
    }
    entry.push("hooks", origin, table_node(hooks, origin));
    if let Some(mut aliases) = given.take("aliases") {
        let names = match &mut aliases.value {
            Value::List(names) => &mut names[..],
            _ => std::slice::from_mut(&mut aliases),
        };
        for name in names {
            *name = dialect_and_mnemonic(input, Some(name.clone()), is_spirv).1.unwrap_or_else(|| name.clone());
        }
        entry.push("mnemonic_aliases", origin, aliases);
    }
    // Constraints come from the fields too, and those that the attribute gives win.
    if let Some((_, Node { value: Value::Table(types), .. })) = entry.items.iter_mut().find(|(k, _)| k.value == "types")
        && let Some(Node { value: Value::Table(more), .. }) = given.table.get("types").cloned()
    {
        types.items.retain(|(field, _)| more.get(&field.value).is_none());
        types.items.extend(more.items);
        given.take("types");
    }
}

/// The table that declares each of `markers` as a trait, which the definition in `entry` gets.
fn declare_markers(markers: &Node, entry: &mut Table) -> Node {
    let mut traits = entry
        .items
        .extract_if(.., |(key, _)| key.value == "traits")
        .flat_map(|(_, node)| match node.value {
            Value::List(traits) => traits,
            _ => vec![node],
        })
        .gather::<Vec<_>>();
    let mut declared = Table::default();
    let names = match &markers.value {
        Value::List(names) => &names[..],
        _ => std::slice::from_ref(markers),
    };
    for name in names {
        traits.push(name.clone());
        if let Value::Text(text) = &name.value {
            declared.push(text, name.origin, table_node(Table::default(), name.origin));
        }
    }
    entry.push("traits", markers.origin, Node { value: Value::List(traits), origin: markers.origin });
    table_node(declared, markers.origin)
}

/// Splits `cx.add` after its dialect. A SPIR-V name may leave the dialect out, or be left out itself.
fn dialect_and_mnemonic(input: &mut Input, name: Option<Node>, is_spirv: bool) -> (Node, Option<Node>) {
    let origin = name.as_ref().map_or_else(|| input.origin(Span::call_site()), |name| name.origin);
    let text = match &name {
        Some(Node { value: Value::Text(text), .. }) => text.as_str(),
        _ => "",
    };
    match text.split_once('.') {
        Some((dialect, mnemonic)) if !is_spirv || dialect == "spirv" => {
            (text_node(dialect, origin), Some(text_node(mnemonic, origin)))
        }
        _ if is_spirv => (text_node("spirv", origin), name),
        _ => {
            let error = SpecError::new(origin, "a definition needs a `name` that starts with its dialect");
            input.errors.push(error.help("write it as text spells it: `name = \"toy.print\"`"));
            (text_node("unnamed", origin), None)
        }
    }
}

/// The `set` key for `set = "NonSemantic.ACME"`, which is the string that a module imports the set by.
fn extended_set(import: Node) -> Node {
    let Node { value: Value::Text(text), origin } = &import else { return import };
    let built_in = opsmith_op_defs::spirv_outline().map_or(&[][..], |spirv| &spirv.sets);
    if let Some(set) = built_in.iter().find(|set| set.import == *text || set.name == *text) {
        return text_node(&set.name, *origin);
    }
    let key = opsmith_op_defs::set_key(text).to_owned();
    nest(&key, *origin, nest("import", *origin, import))
}

/// The enumerants of a Rust enum. One without a value follows the one before: the next number, or the next bit.
fn variants(input: &mut Input, item: &Item, is_mask: bool, is_spirv: bool) -> Table {
    let mut enumerants = Table::default();
    let mut next = i64::from(is_mask);
    for mut variant in item.members(input) {
        let name = input.name(&variant.name);
        let mut given = Arguments::parse(input, &variant.take_attributes("enumerant").concat());
        given.keep_only(input, &[ENUMERANT, if is_spirv { AVAILABILITY } else { &[] }]);
        variant.refuse_attributes(input);
        let written = variant.rest.splitn(2, |token| is_punct(token, '=')).nth(1).filter(|tokens| !tokens.is_empty());
        let implied = Node { value: Value::Number(next), origin: name.origin };
        let value = written.map_or(implied, |tokens| arguments::node(input, tokens));
        if let Value::Number(number) = value.value {
            next = if is_mask { number.saturating_mul(2).max(1) } else { number.saturating_add(1) };
        }
        given.table.push("value", name.origin, value);
        given.table.push("summary", name.origin, text_node(&variant.summary, name.origin));
        let entry = table_node(enumerant(input, given.table, &variant, is_spirv), name.origin);
        if enumerants.get(&name.value).is_some() {
            input.errors.push(SpecError::new(name.origin, format!("`{}` is given twice", name.value)));
        } else {
            enumerants.items.push((name, entry));
        }
    }
    enumerants
}

fn enumerant(input: &mut Input, mut entry: Table, item: &Item, is_spirv: bool) -> Table {
    let mut parts = Table::default();
    fields::lower(input, item, is_spirv, "parameters", &mut parts);
    for (key, node) in parts.items {
        let fault = match key.value.as_str() {
            "results" | "regions" => "only an op has results and regions",
            "types" => "an enumerant's parameter takes no constraint",
            _ => {
                entry.items.push((key, node));
                continue;
            }
        };
        input.errors.push(SpecError::new(key.origin, fault));
    }
    entry
}

fn table_node(table: Table, origin: Origin) -> Node {
    Node { value: Value::Table(table), origin }
}

/// A table with one key.
fn nest(key: &str, origin: Origin, node: Node) -> Node {
    table_node(Table { items: vec![(Spanned { value: key.to_owned(), origin }, node)] }, origin)
}
