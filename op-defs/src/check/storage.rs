//! Reads the keys that say how MLIR holds a definition's fields, and what its regions must be like.

use opsmith_tables::named::{keep_list, keep_text};
use opsmith_tables::{BlockCount, Form, RegionTypes, Slot, Storage};

use super::entry::Entry;
use super::names::NameKind;
use crate::model::{Argument, AttrKind, Attribute, Definition, Dialect, Quantifier, RustPath};
use crate::raw::{Node, Table, Value};
use crate::{Origin, Spanned, SpecError};

/// What `stored` may say of a field of the kind `Attribute`.
const FORMS: [(&str, Form); 16] = [
    ("i8", Form::Integer(8)),
    ("i16", Form::Integer(16)),
    ("i32", Form::Integer(32)),
    ("i64", Form::Integer(64)),
    ("index", Form::Index),
    ("integer", Form::AnyInteger),
    ("array", Form::Array),
    ("dense", Form::DenseArray),
    ("dictionary", Form::Dictionary),
    ("affine_map", Form::AffineMap),
    ("affine_set", Form::IntegerSet),
    ("symbol_path", Form::SymbolPath),
    ("symbol_name", Form::SymbolName),
    ("elements", Form::Elements),
    ("typed", Form::Typed),
    ("dialect", Form::Dialect),
];

/// Fills in the layout of `definition`, whose arguments were `declared`.
pub(super) fn lower(
    entry: &Entry,
    declared: &[(&Table, Origin)],
    definition: &mut Definition,
    errors: &mut Vec<SpecError>,
) {
    for (&(table, _), argument) in declared.iter().zip(definition.arguments.clone()) {
        let given = ["property", "stored", "default"].into_iter().find_map(|key| table.get(key));
        match (argument, given) {
            (Argument::Attribute(index), Some(_)) => match storage(table, index, &definition.attributes[index], errors)
            {
                Ok(storage) => definition.layout.storage.push(storage),
                Err(error) => errors.push(error),
            },
            (_, Some(node)) => errors.push(SpecError::new(node.origin, "only a plain attribute takes this key")),
            (_, None) => {}
        }
        if let Some(sizes) = table.text("groups") {
            match groups(definition, argument, &sizes.value) {
                Some(pair) => definition.layout.groups.push(pair),
                None => {
                    let message = "`groups` is for a variadic operand, and names a variadic `I32` field";
                    errors.push(SpecError::new(sizes.origin, message));
                }
            }
        }
    }
    lower_regions(entry, definition, errors);
}

fn lower_regions(entry: &Entry, definition: &mut Definition, errors: &mut Vec<SpecError>) {
    let regions = entry.get("regions").map_or(&[][..], Node::list).iter().filter_map(Node::table);
    for (field, table) in regions.enumerate().take(definition.regions.len()) {
        for (key, is_yield) in [("takes", false), ("yields", true)] {
            let Some(names) = table.get(key).map(Node::texts) else { continue };
            let like =
                names.iter().filter_map(|name| typed_field(definition, name).map_err(|error| errors.push(error)).ok());
            let like = keep_list(like.collect());
            definition.layout.region_types.push(RegionTypes { field, is_yield, like });
        }
        let bound = |key| match table.get(key)?.value {
            Value::Number(count) => u32::try_from(count).ok(),
            _ => None,
        };
        let (least, most) = (bound("min_blocks").unwrap_or(0), bound("max_blocks").unwrap_or(u32::MAX));
        if least > most {
            errors.push(SpecError::new(definition.regions[field].origin, "`min_blocks` is more than `max_blocks`"));
        } else if (least, most) != (0, u32::MAX) {
            definition.layout.blocks.push(BlockCount { field, least, most });
        }
    }
    let terminator = entry.text("terminator").filter(|name| NameKind::Mnemonic.check(name, errors));
    definition.layout.terminator = terminator.unwrap_or_default().value;
}

fn typed_field(definition: &Definition, name: &Spanned<String>) -> Result<Slot, SpecError> {
    let mut slots =
        (0..definition.operands.len()).map(Slot::Operand).chain((0..definition.results.len()).map(Slot::Result));
    let error =
        || SpecError::new(name.origin, format!("`{}` has no operand or result `{}`", definition.name, name.value));
    slots.find(|&slot| definition.field(slot).name == name.value).ok_or_else(error)
}

fn storage(
    table: &Table,
    field: usize,
    attribute: &Attribute,
    errors: &mut Vec<SpecError>,
) -> Result<Storage, SpecError> {
    let property = table.text("property").filter(|name| NameKind::Identifier.check(name, errors));
    let form = table.text("stored").map_or(Ok(Form::Plain), |name| form(&name, attribute))?;
    let default = table.text("default");
    if let Some(default) = &default {
        check_default(default, attribute)?;
    }
    let property = keep_text(property.as_ref().map_or(&attribute.field.name, |name| &name.value));
    Ok(Storage { field, property, form, default: keep_text(&default.unwrap_or_default().value) })
}

fn form(name: &Spanned<String>, attribute: &Attribute) -> Result<Form, SpecError> {
    let named = FORMS.iter().find(|(known, _)| *known == name.value).map(|&(_, form)| form);
    match (named, &attribute.kind, attribute.field.quantifier) {
        (None, AttrKind::Enum(_), Quantifier::One | Quantifier::Optional) if let Some(other) = name.value.strip_prefix('#') => {
let other = Spanned { value: other.to_owned(), origin: name.origin };
let mut errors = Vec::new();
NameKind::Mnemonic.check(&other, &mut errors);
errors.pop().map_or(Ok(Form::Foreign(keep_text(&other.value))), Err) }
(None, ..) => Err(SpecError::new(name.origin, format!("nothing is stored as `{}`", name.value))
            .help(format!("the forms are {}", FORMS.map(|(known, _)| known).join(", ")))),
        (Some(Form::Array), _, Quantifier::Variadic) => Ok(Form::List),
        (Some(Form::DenseArray), AttrKind::Integer(_) | AttrKind::Float(_) | AttrKind::Bool, Quantifier::Variadic) => Ok(Form::DenseList),
        (Some(form @ Form::Integer(32 | 64)), AttrKind::Enum(_), Quantifier::One | Quantifier::Optional) => Ok(form),
        (Some(form), AttrKind::Any, Quantifier::One | Quantifier::Optional) => Ok(form),
        _ => Err(SpecError::new(name.origin, format!("`{}` cannot be stored this way", attribute.field.name))
            .help("a list is stored as `array` or, of numbers, `dense`; an enum as `i32`, `i64` or `#dialect.name`; one `Attribute` as any form")),
    }
}

fn check_default(default: &Spanned<String>, attribute: &Attribute) -> Result<(), SpecError> {
    let text = default.value.as_str();
    let fits = match attribute.kind {
        AttrKind::Enum(_) => !text.is_empty(),
        AttrKind::Bool => matches!(text, "true" | "false"),
        AttrKind::Integer(32) => text.parse::<i32>().is_ok_and(|number| number.to_string() == text),
        AttrKind::Integer(_) => text.parse::<i64>().is_ok_and(|number| number.to_string() == text),
        _ => false,
    };
    if fits && attribute.field.quantifier == Quantifier::Optional {
        return Ok(());
    }
    Err(SpecError::new(default.origin, format!("this cannot be the default of `{}`", attribute.field.name))
        .help("an optional enum, integer or boolean takes one of its own values"))
}

fn groups(definition: &Definition, argument: Argument, sizes: &str) -> Option<(usize, usize)> {
    let Argument::Operand(operand) = argument else { return None };
    let holds_sizes = |it: &Attribute| {
        it.field.name == sizes && it.field.quantifier == Quantifier::Variadic && it.kind == AttrKind::Integer(32)
    };
    let is_variadic = definition.operands[operand].field.quantifier == Quantifier::Variadic;
    Some((operand, definition.attributes.iter().position(holds_sizes).filter(|_| is_variadic)?))
}

/// Reports each default that is no enumerant of its field's enum, where that is one of the dialect's own.
pub(super) fn check_defaults(dialect: &Dialect, errors: &mut Vec<SpecError>) {
    for definition in &dialect.definitions {
        for storage in definition.layout.storage.iter().filter(|storage| !storage.default.is_empty()) {
            let Attribute { field, kind: AttrKind::Enum(of), .. } = &definition.attributes[storage.field] else {
                continue;
            };
            let own = dialect.enums.iter().find(|own| of.path == RustPath::Local(dialect.enum_path(own)));
            if own
                .is_some_and(|own| !own.enumerants.iter().flat_map(|it| it.spellings()).any(|it| it == storage.default))
            {
                errors.push(SpecError::new(
                    field.origin,
                    format!("`{}` has no enumerant `{}`", of.name, storage.default),
                ));
            }
        }
    }
}
