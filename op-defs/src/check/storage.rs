//! Reads the keys that say how MLIR holds a definition's fields, and what its regions must be like.

use opsmith_lean::{Collection, Gather};
use opsmith_tables::named::{keep_list, keep_text};
use opsmith_tables::{BlockCount, Form, RegionTypes, Slot, Storage};

use super::entry::Entry;
use super::names::NameKind;
use crate::model::{Argument, AttrKind, Attribute, Definition, Dialect, Field, Quantifier, RustPath};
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
        let optional_list = table.get("quantifier").filter(|node| node.as_str() == Some("*?"));
        let given = ["property", "stored", "default"].into_iter().find_map(|key| table.get(key)).or(optional_list);
        match (argument, given) {
            (Argument::Attribute(index), Some(_)) => {
                let attribute = &mut definition.attributes[index];
                if table.get("default").is_some() && attribute.field.quantifier == Quantifier::One {
                    attribute.field.quantifier = Quantifier::Optional;
                    definition.layout.defaulted.push(index);
                }
                match storage(table, index, attribute, errors) {
                    Ok(it) => {
                        definition.layout.storage.push(Storage { is_optional_list: optional_list.is_some(), ..it })
                    }
                    Err(error) => errors.push(error),
                }
            }
            (_, Some(node)) => errors.push(SpecError::new(node.origin, "only a plain attribute takes this")),
            (_, None) => {}
        }
        if let Some(sizes) = table.text("groups") {
            let message = "`groups` is for a variadic operand, and names a variadic `I32` field";
            match groups(definition, argument, &sizes.value) {
                Some(pair) => definition.layout.groups.push(pair),
                None => errors.push(SpecError::new(sizes.origin, message)),
            }
        }
    }
    for (&(table, _), argument) in declared.iter().zip(definition.arguments.clone()) {
        errors.add_all(table.text("passes").and_then(|values| add_passed(definition, argument, &values).err()));
    }
    add_result_sizes(definition, errors);
    lower_regions(entry, definition, errors);
}

/// Notes that the operand field `values` holds the arguments of the successors in `argument`.
fn add_passed(definition: &mut Definition, argument: Argument, values: &Spanned<String>) -> Result<(), SpecError> {
    let is_variadic = definition.field_of(argument).quantifier == Quantifier::Variadic;
    match (argument, typed_field(definition, values)?) {
        (Argument::Successor(successor), Slot::Operand(operand))
            if is_variadic == definition.layout.sizes_of(operand).is_some() =>
        {
            definition.layout.passes.push((successor, operand));
            let implied = Spanned { value: "SuccessorOperandsInFields".to_owned(), origin: values.origin };
            definition.source.traits.push(implied);
            Ok(())
        }
        _ => Err(SpecError::new(values.origin, "`passes` is for a successor, and names an operand")
            .help("for a variadic successor, and only then, that operand has `groups`")),
    }
}

/// Adds the field that `AttrSizedResultSegments` stands for.
fn add_result_sizes(definition: &mut Definition, errors: &mut Vec<SpecError>) {
    let traits = &definition.source.traits;
    let Some(&Spanned { origin, .. }) = traits.iter().find(|it| it.value.trim() == "AttrSizedResultSegments") else {
        return;
    };
    if let Some(hook) = &definition.hooks.infer {
        errors.push(SpecError::new(hook.origin, "a hook cannot say how the results are divided among their fields"));
    }
    let (index, name) = (definition.attributes.len(), "result_segment_sizes".to_owned());
    let field = Field { name, quantifier: Quantifier::Variadic, origin, ..Field::default() };
    definition.attributes.push(Attribute { field, kind: AttrKind::Integer(32), only: None, has_other_sign: false });
    definition.layout.storage.push(Storage {
        field: index,
        property: "resultSegmentSizes",
        form: Form::DenseList,
        default: "",
        is_optional_list: false,
    });
    definition.layout.result_sizes = Some(index);
}

fn lower_regions(entry: &Entry, definition: &mut Definition, errors: &mut Vec<SpecError>) {
    let regions = entry.get("regions").map_or(&[][..], Node::list).iter().filter_map(Node::table);
    for (field, table) in regions.enumerate().take(definition.regions.len()) {
        for (key, is_yield) in [("takes", false), ("yields", true)] {
            let Some(names) = table.get(key).map(Node::texts) else { continue };
            let like =
                names.iter().filter_map(|name| typed_field(definition, name).map_err(|error| errors.push(error)).ok());
            let like = keep_list(like.gather());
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
    Ok(Storage {
        field,
        property,
        form,
        default: keep_text(&default.unwrap_or_default().value),
        is_optional_list: false,
    })
}

fn form(name: &Spanned<String>, attribute: &Attribute) -> Result<Form, SpecError> {
    let named = FORMS.iter().find(|(known, _)| *known == name.value).map(|&(_, form)| form);
    match (named, &attribute.kind, attribute.field.quantifier == Quantifier::Variadic) {
        (None, AttrKind::Enum(_), false) if let Some(other) = name.value.strip_prefix('#') => {
            let mut errors = Vec::new();
            NameKind::Mnemonic.check(&Spanned { value: other.to_owned(), origin: name.origin }, &mut errors);
            errors.pop().map_or(Ok(Form::Foreign(keep_text(other))), Err)
        }
        (None, ..) => Err(SpecError::new(name.origin, format!("nothing is stored as `{}`", name.value))
            .help(format!("the forms are {}", FORMS.map(|(known, _)| known).join(", ")))),
        (Some(Form::Array), _, true) => Ok(Form::List),
        (Some(Form::DenseArray), AttrKind::Integer(_) | AttrKind::Float(_) | AttrKind::Bool, true) => {
            Ok(Form::DenseList)
        }
        (Some(form @ Form::Integer(32 | 64)), AttrKind::Enum(_), false) | (Some(form), AttrKind::Any, false) => {
            Ok(form)
        }
        _ => {
            let help = "a list is stored as `array` or, of numbers, `dense`; an enum as `i32`, `i64` or \
                `#dialect.name`; one `Attribute` as any form";
            Err(SpecError::new(name.origin, format!("`{}` cannot be stored this way", attribute.field.name)).help(help))
        }
    }
}

fn check_default(default: &Spanned<String>, attribute: &Attribute) -> Result<(), SpecError> {
    let text = default.value.as_str();
    let fits = match attribute.kind {
        AttrKind::Enum(_) => !text.is_empty(),
        AttrKind::Bool => matches!(text, "true" | "false"),
        AttrKind::Unit => text == "false",
        AttrKind::Integer(32) => text.parse::<i32>().is_ok_and(|number| number.to_string() == text),
        AttrKind::Integer(_) => text.parse::<i64>().is_ok_and(|number| number.to_string() == text),
        _ => false,
    };
    if fits && attribute.field.quantifier == Quantifier::Optional {
        return Ok(());
    }
    Err(SpecError::new(default.origin, format!("this cannot be the default of `{}`", attribute.field.name))
        .help("an enum, an integer or a boolean takes one of its own values"))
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
        for storage in &definition.layout.storage {
            if storage.default.is_empty() {
                continue;
            }
            let Attribute { field, kind: AttrKind::Enum(of), .. } = &definition.attributes[storage.field] else {
                continue;
            };
            let own = dialect.enums.iter().find(|own| of.path == RustPath::Local(dialect.enum_path(own)));
            if own.is_some_and(|own| !own.enumerants.iter().any(|it| it.spellings().any(|it| it == storage.default))) {
                errors.push(SpecError::new(
                    field.origin,
                    format!("`{}` has no enumerant `{}`", of.name, storage.default),
                ));
            }
        }
    }
}
