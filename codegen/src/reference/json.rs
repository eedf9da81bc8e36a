//! The merged specs as JSON, for other tools. `docs/command-line.md` lists the keys.

use opsmith_op_defs::Spanned;
use opsmith_op_defs::model::{
    Argument, AttrKind, Attribute, Availability, Category, Definition, Dialect, Enum, Enumerant, Field, Spelling,
};
use serde_json::{Value, json};

use super::capability_name;

/// Rises when a key goes or changes its meaning. New keys may appear at any time.
const FORMAT_VERSION: u32 = 1;

/// Everything in a dialect, as one JSON object.
pub fn json(dialect: &Dialect) -> String {
    let definitions = |category: Category| {
        array(dialect.definitions.iter().filter(|it| it.category == category), |it| definition(dialect, it))
    };
    let document = json!({
        "format_version": FORMAT_VERSION,
        "dialect": dialect.name,
        "summary": dialect.summary,
        "ops": definitions(Category::Op),
        "types": definitions(Category::Type),
        "attributes": definitions(Category::Attribute),
        "enums": array(&dialect.enums, |it| enumeration(dialect, it)),
        "added_enumerants": array(&dialect.added_enumerants, |(owner, it)| {
            with(enumerant(it), json!({ "enum": owner.name }))
        }),
        "extensions": array(&dialect.extensions, |extension| json!({
            "name": extension.name,
            "min_version": version(extension.min_version),
            "enforced_in": extension.enforced_in,
            "implies": extension.implies,
        })),
        "sets": array(&dialect.sets, |set| json!({
            "name": set.name,
            "import": set.import,
            "import_version": set.import_version,
            "prefix": set.prefix,
            "module": set.module,
        })),
        "constraints": array(&dialect.constraints, |it| json!({
            "name": it.name.value,
            "summary": it.summary,
            "parameters": texts(&it.parameters),
            "is": text(&it.is),
            "rules": texts(&it.rules),
        })),
        "traits": array(&dialect.traits, |it| json!({
            "name": it.name.value,
            "summary": it.summary,
            "parameters": texts(&it.parameters),
            "rules": texts(&it.rules),
            "message": text(&it.message),
        })),
    });
    format!("{document:#}\n")
}

fn definition(dialect: &Dialect, it: &Definition) -> Value {
    let table = |pairs: &[(Spanned<String>, Spanned<String>)]| -> Value {
        pairs.iter().map(|(key, value)| (key.value.as_str(), value.value.as_str())).collect()
    };
    json!({
        "name": it.name,
        "family": it.family,
        "set": it.set.map(|set| &dialect.sets[set].name),
        "summary": it.summary,
        "rust_name": it.rust_name,
        "rust_aliases": it.rust_aliases,
        "mnemonic": it.mnemonic,
        "mnemonic_aliases": it.mnemonic_aliases,
        "structure": it.structure,
        "arguments": array(&it.arguments, |argument| self::argument(it, *argument)),
        "results": array(&it.results, field),
        "regions": array(&it.regions, field),
        "types": table(&it.source.types),
        "traits": texts(&it.source.traits),
        "rules": texts(&it.source.rules),
        "defaults": table(&it.source.defaults),
        "projections": table(&it.source.projections),
        "format": text(&it.source.format),
        "example": it.example,
        "interfaces": texts(&it.interfaces),
        "value": it.behavior.value.as_ref().map(|text| &text.value),
        "undefined_when": it.behavior.undefined_when.as_ref().map(|text| &text.value),
        "update": it.behavior.update.as_ref().map(|text| &text.value),
        "identity": it.behavior.identity.as_ref().map(|text| &text.value),
        "effects": it.behavior.effects.as_ref().map(|list| texts(&list.value)),
        "rewrites": texts(&it.behavior.rewrites),
        "hooks": it.hooks.named().map(|(key, path)| (key, path.value.as_str())).collect::<Value>(),
        "instruction": it.encoding.as_ref().map(|encoding| json!({
            "name": encoding.name,
            "aliases": encoding.aliases,
            "opcode": encoding.opcode,
            "has_type": encoding.has_type,
            "has_result": encoding.has_result,
            "section": encoding.section,
            "any_ids": encoding.any_ids,
            "availability": availability(&encoding.availability),
        })),
    })
}

fn argument(definition: &Definition, argument: Argument) -> Value {
    match argument {
        Argument::Operand(index) => {
            let operand = &definition.operands[index];
            let kind = match &operand.spelling {
                Spelling::Value => json!({ "role": "operand", "kind": "value" }),
                Spelling::Symbol => json!({ "role": "operand", "kind": "symbol" }),
                Spelling::String => json!({ "role": "operand", "kind": "string" }),
                Spelling::Enum(it) => json!({ "role": "operand", "kind": "enum", "enum": it.name }),
            };
            with(field(&operand.field), kind)
        }
        Argument::Attribute(index) => attribute(&definition.attributes[index]),
        Argument::Successor(index) => with(field(&definition.successors[index]), json!({ "role": "successor" })),
        Argument::Parameterized { attribute: index, literals, ids } => with(
            attribute(&definition.attributes[index]),
            json!({ "literals": definition.attributes[literals].field.name, "ids": definition.operands[ids].field.name }),
        ),
    }
}

fn attribute(attribute: &Attribute) -> Value {
    let kind = match &attribute.kind {
        AttrKind::Any => json!({ "kind": "any" }),
        AttrKind::Unit => json!({ "kind": "unit" }),
        AttrKind::Bool => json!({ "kind": "bool" }),
        AttrKind::Integer(width) => json!({ "kind": "integer", "width": width }),
        AttrKind::Float(width) => json!({ "kind": "float", "width": width }),
        AttrKind::String => json!({ "kind": "string" }),
        AttrKind::Type => json!({ "kind": "type" }),
        AttrKind::Value => json!({ "kind": "value" }),
        AttrKind::Id => json!({ "kind": "id" }),
        AttrKind::Block => json!({ "kind": "block" }),
        AttrKind::Enum(it) => json!({ "kind": "enum", "enum": it.name }),
    };
    with(with(field(&attribute.field), json!({ "role": "attribute" })), kind)
}

fn field(field: &Field) -> Value {
    let quantifier = ["one", "optional", "variadic"][field.quantifier as usize];
    json!({ "name": field.name, "aliases": field.aliases, "quantifier": quantifier })
}

fn enumeration(dialect: &Dialect, it: &Enum) -> Value {
    json!({
        "name": it.name,
        "set": it.set.map(|set| &dialect.sets[set].name),
        "summary": it.summary,
        "rust_name": it.rust_name,
        "rust_aliases": it.rust_aliases,
        "mnemonic": it.mnemonic,
        "mask": it.is_mask,
        "enumerants": array(&it.enumerants, enumerant),
    })
}

fn enumerant(it: &Enumerant) -> Value {
    json!({
        "name": it.name,
        "value": it.value,
        "summary": it.summary,
        "rust_names": it.rust_names,
        "text": it.text,
        "aliases": it.aliases,
        "parameters": array(&it.parameters, attribute),
        "availability": it.availability.as_ref().map(availability),
    })
}

fn version(version: Option<(u8, u8)>) -> Option<String> {
    version.map(|(major, minor)| format!("{major}.{minor}"))
}

fn availability(it: &Availability) -> Value {
    json!({
        "min_version": version(it.min_version),
        "last_version": version(it.last_version),
        "capabilities": array(&it.capabilities, |capability| capability_name(capability).into()),
        "extensions": it.extensions,
        "provisional": it.provisional,
        "models": array(&it.models, |(name, _)| name.as_str().into()),
        "unsupported_in": it.unsupported_in,
        "waived_by": it.waived_by,
        "enforced_in": it.enforced_in,
        "needs": array(&it.needs, availability),
        "situation": it.situation.map(|situation| format!("{situation:?}")),
        "reached_from": array(&it.reached_from, |(name, _)| name.as_str().into()),
    })
}

fn array<T>(items: impl IntoIterator<Item = T>, to_json: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(to_json).collect()
}

fn texts(texts: &[Spanned<String>]) -> Value {
    array(texts, |text| text.value.as_str().into())
}

fn text(text: &Option<Spanned<String>>) -> Option<&str> {
    text.as_ref().map(|text| text.value.as_str())
}

/// An object with the keys of another added.
fn with(mut object: Value, mut more: Value) -> Value {
    if let (Some(object), Some(more)) = (object.as_object_mut(), more.as_object_mut()) {
        object.append(more);
    }
    object
}
