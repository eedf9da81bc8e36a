//! Lowers a struct's fields to the `operands`, `results`, `regions`, `roles` and `types` of a raw spec.

use opsmith_op_defs::raw::{Node, Table, Value};
use opsmith_op_defs::{Origin, Spanned, SpecError};
use proc_macro2::TokenTree;

use crate::arguments::Arguments;
use crate::item::Item;
use crate::tokens::{Input, is_punct, text_node};

const MARKERS: [&str; 9] = ["Operand", "Symbol", "Output", "Attr", "TypeParam", "Successor", "Region", "Option", "Vec"];

/// What `Attr<...>` can hold, apart from enums, and the kind and role that say the same in TOML.
const ATTR_KINDS: [(&str, &str, Option<&str>); 12] = [
    ("()", "Unit", None),
    ("bool", "Bool", None),
    ("i32", "SI32", None),
    ("u32", "I32", None),
    ("i64", "I64", None),
    ("u64", "UI64", None),
    ("f32", "F32", None),
    ("f64", "F64", None),
    ("String", "String", None),
    ("Type", "Type", None),
    ("Block", "Value", Some("label")),
    ("Attr", "Attribute", None),
];

/// The parts of a spec that fields give.
#[derive(Default)]
struct Parts {
    arguments: Vec<Node>,
    results: Vec<Node>,
    regions: Vec<Node>,
    roles: Table,
    types: Table,
}

/// Adds the fields of `item` to `entry`. Its arguments go under `arguments_key`.
pub(crate) fn lower(input: &mut Input, item: &Item, is_spirv: bool, arguments_key: &str, entry: &mut Table) {
    let mut parts = Parts::default();
    for mut field in item.members(input) {
        let keys = own_keys(input, &mut field);
        field.refuse_attributes(input);
        if let Some(declared) = field.rest.get(1..).filter(|tokens| !tokens.is_empty()) {
            let name = input.name(&field.name);
            let (quantifier, declared) = quantifier(declared, keys.get("groups").is_some());
            parts.add(input, name, &field.summary, quantifier, declared, is_spirv).items.extend(keys.items);
        }
    }
    for (key, nodes) in [(arguments_key, parts.arguments), ("results", parts.results), ("regions", parts.regions)] {
        if let Some(origin) = nodes.first().map(|node| node.origin) {
            entry.push(key, origin, Node { value: Value::List(nodes), origin });
        }
    }
    for (key, table) in [("roles", parts.roles), ("types", parts.types)] {
        if let Some(origin) = table.items.first().map(|(_, node)| node.origin) {
            entry.push(key, origin, Node { value: Value::Table(table), origin });
        }
    }
}

/// The keys that `#[field(...)]` and `#[default(...)]` give a field.
fn own_keys(input: &mut Input, field: &mut Item) -> Table {
    let mut given = Arguments::parse(input, &field.take_attributes("field").concat());
    given.keep_only(
        input,
        &[&["property", "stored", "groups", "passes", "min_blocks", "max_blocks", "takes", "yields"]],
    );
    if let Some(tokens) = field.take_attributes("default").pop().filter(|tokens| !tokens.is_empty()) {
        let Spanned { value, origin } = input.text(&tokens);
        given.table.push("default", origin, text_node(value.replace(' ', ""), origin));
    }
    given.table
}

impl Parts {
    /// Returns the new field.
    fn add(
        &mut self,
        input: &mut Input,
        name: Spanned<String>,
        summary: &str,
        quantifier: Option<&str>,
        declared: &[TokenTree],
        is_spirv: bool,
    ) -> &mut Table {
        let origin = input.origin(declared[0].span());
        let mut field = Table::default();
        field.push("name", name.origin, text_node(&name.value, name.origin));
        field.push("summary", name.origin, text_node(summary, name.origin));
        if let Some(quantifier) = quantifier {
            field.push("quantifier", origin, text_node(quantifier, origin));
        }
        let (marker, argument) = marker(declared).unwrap_or_default();
        let mut constraint = argument;
        let (mut kind, mut role) = (None, None);
        match marker.as_str() {
            "Operand" => {
                role = argument.and_then(|argument| spelling(input, argument, is_spirv));
                constraint = constraint.filter(|_| role.is_none());
            }
            "Symbol" => kind = Some(text_node("Symbol", origin)),
            "TypeParam" => kind = Some(text_node("Type", origin)),
            "Attr" => {
                let (held, held_role) = attr_kind(input, argument, origin);
                (kind, role, constraint) = (Some(held), held_role, None);
            }
            "Output" => {}
            "Successor" | "Region" => {
                kind = (marker == "Successor").then(|| text_node("Successor", origin));
                if let Some(argument) = constraint.take() {
                    input.report(argument[0].span(), format!("`{marker}` takes no argument"), "remove it");
                }
            }
            _ => {
                input.errors.push(unknown_marker(&marker, origin));
                constraint = None;
            }
        }
        if let Some(kind) = kind {
            field.push("kind", origin, kind);
        }
        if let Some(role) = role {
            self.roles.items.push((name.clone(), role));
        }
        if let Some(text) = constraint.map(|tokens| input.text(tokens)) {
            self.types.items.push((name.clone(), text_node(text.value, text.origin)));
        }
        let list = match marker.as_str() {
            "Output" => &mut self.results,
            "Region" => &mut self.regions,
            _ => &mut self.arguments,
        };
        match &mut list.push_mut(Node { value: Value::Table(field), origin: name.origin }).value {
            Value::Table(field) => field,
            _ => unreachable!("pushed just now"),
        }
    }
}

/// The quantifier that `Option` and `Vec` give a field, and what they hold.
fn quantifier(declared: &[TokenTree], has_groups: bool) -> (Option<&'static str>, &[TokenTree]) {
    fn inside<'t>(tokens: &'t [TokenTree], wanted: &str) -> Option<&'t [TokenTree]> {
        marker(tokens).filter(|(name, _)| name == wanted)?.1
    }
    let is_attribute =
        |tokens: &&[TokenTree]| marker(tokens).is_some_and(|(name, _)| name == "Attr" || name == "TypeParam");
    match (inside(declared, "Option"), inside(declared, "Vec")) {
        (Some(inner), _) => {
            inside(inner, "Vec").filter(is_attribute).map_or((Some("?"), inner), |item| (Some("*?"), item))
        }
        (_, Some(inner)) => (Some("*"), inside(inner, "Vec").filter(|_| has_groups).unwrap_or(inner)),
        _ => (None, declared),
    }
}

/// The name and argument of `Name` or `Name<argument>`.
fn marker(tokens: &[TokenTree]) -> Option<(String, Option<&[TokenTree]>)> {
    match tokens {
        [TokenTree::Ident(name)] => Some((name.to_string(), None)),
        [TokenTree::Ident(name), open, argument @ .., close] if is_punct(open, '<') && is_punct(close, '>') => {
            let argument = argument.split_last().filter(|(last, _)| is_punct(last, ',')).map_or(argument, |(_, a)| a);
            Some((name.to_string(), Some(argument).filter(|argument| !argument.is_empty())))
        }
        _ => None,
    }
}

/// The role of an operand whose argument says how text spells it, and is no constraint.
fn spelling(input: &mut Input, argument: &[TokenTree], is_spirv: bool) -> Option<Node> {
    let named = match marker(argument)? {
        (name, None) if name == "str" => return Some(text_node("string", input.origin(argument[0].span()))),
        (name, None) if is_spirv && (name == "Scope" || name == "MemorySemantics") => argument,
        (name, Some(path)) if name == "Enum" => path,
        _ => return None,
    };
    let name = input.text(named).value;
    Some(text_node(format!("enum:{name}"), input.origin(named[0].span())))
}

/// The kind and role of `Attr<argument>`.
fn attr_kind(input: &mut Input, argument: Option<&[TokenTree]>, origin: Origin) -> (Node, Option<Node>) {
    let Spanned { value: held, origin } = match argument {
        Some(tokens) => input.text(tokens),
        None => Spanned { value: "Attr".to_owned(), origin },
    };
    if let Some((_, kind, role)) = ATTR_KINDS.iter().find(|(name, ..)| *name == held) {
        return (text_node(*kind, origin), role.map(|role| text_node(role, origin)));
    }
    let is_other_field = ["Value", "Symbol", "Successor"].contains(&held.as_str());
    if is_other_field || (held.starts_with(char::is_lowercase) && !held.contains("::")) {
        let names = ATTR_KINDS.map(|(name, ..)| name);
        let error = SpecError::new(origin, format!("an attribute cannot hold `{held}`"));
        input.errors.push(error.help(format!("it can hold an enum, or one of {}", names.join(", "))));
        return (text_node("Attribute", origin), None);
    }
    (text_node(held, origin), None)
}

fn unknown_marker(marker: &str, origin: Origin) -> SpecError {
    if marker == "Option" || marker == "Vec" {
        let error = SpecError::new(origin, "a field is optional or variadic once, around what it holds");
        return error
            .help("write `Option<Operand>` or `Vec<Operand>`; `Vec<Vec<Operand>>` needs `#[field(groups = ...)]`");
    }
    SpecError::new(origin, "this is not a kind of field")
        .help("write Operand, Symbol, Output, Attr, TypeParam, Successor or Region, such as `Attr<u32>`")
        .suggest(marker, MARKERS)
}
