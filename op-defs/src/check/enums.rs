//! Lowers enums and their enumerants.

use opsmith_lean::{Collection, Gather, sort_by_key};

use super::entry::{Entries, Entry, Provenance};
use super::fields::Fields;
use super::names::{self, Claim, NameKind};
use super::needs::{self, Owner};
use super::scope::{CAPABILITY, EXECUTION_MODEL, Scope, refuse, refuse_availability};
use super::usages;
use super::{generated, shadows, word_order};
use crate::model::{Dialect, Enum, EnumRef, Enumerant, RustPath, path_in};
use crate::specs::Layer;
use crate::{Origin, Spanned, SpecError};

/// Adds the enums in `entries` to `scope` and to `dialect`.
pub(crate) fn lower(
    scope: &mut Scope,
    entries: &Entries,
    base: Option<&Dialect>,
    dialect: &mut Dialect,
    errors: &mut Vec<SpecError>,
) {
    let mut own = Vec::new();
    let mut extended = Vec::new();
    for entry in &entries.list {
        entry.require_reason_for_corrections(errors);
        let members = enumerant_entries(entry, errors);
        for member in members.list.iter().filter(|_| entry.name() == CAPABILITY) {
            let aliases = member.accumulated("aliases");
            let aliases = aliases.iter().map(|alias| alias.value.as_str()).gather();
            scope.add_capability(member.name(), aliases, member.word("value").unwrap_or_default());
        }
        for member in members.list.iter().filter(|_| entry.name() == EXECUTION_MODEL) {
            let (names, value) = (member.accumulated("aliases"), member.word("value").unwrap_or_default());
            scope.models.add_all(names.iter().chain([member.key]).map(|name| (name.value.clone(), value)));
        }
        // An entry that describes an enum defines it, and so keeps its meaning if the base gains one of that name.
        let describes = ["summary", "mnemonic", "rust_name"].iter().any(|key| entry.get(key).is_some());
        let inherited = if describes {
            None
        } else if scope.open_names || entry.name().contains("::") {
            scope.find_enum(None, entry.key, "enum", &[]).map_err(|error| errors.push(error)).ok()
        } else {
            scope.known_enum(entry.set, entry.name()).cloned()
        };
        match inherited {
            Some(reference) => extended.push((reference, members)),
            None => {
                dialect.enums.push(header(scope, entry, errors));
                own.push((entry, members));
            }
        }
    }
    settle_rust_names(&mut dialect.enums, &own, errors);
    for (header, (entry, members)) in dialect.enums.iter().zip(&own) {
        let reference = EnumRef {
            name: header.name.clone(),
            path: RustPath::Local(path_in("enums", header.set.map(|index| &scope.sets[index]), &header.rust_name)),
            is_mask: header.is_mask,
            has_parameters: members.list.iter().any(takes_parameters),
        };
        for name in entry.accumulated("aliases").iter().chain([entry.key]) {
            scope.add_enum(entry.set, &name.value, reference.clone());
        }
    }
    for (header, (entry, members)) in dialect.enums.iter_mut().zip(&own) {
        let functions = generated::enum_functions(header.is_mask, members.list.iter().any(takes_parameters));
        let mut all = enumerants(scope, &header.name, entry.imported.is_some(), members, &functions, errors);
        if let Some(case) = entry.text("rename_all") {
            rename_all(&case, &mut all, members, errors);
        }
        header.context = usages::context(scope, entry, errors);
        usages::lower(&header.context, &mut all, members, &mut dialect.usages, errors);
        header.enumerants = all.into();
    }
    for (reference, members) in extended {
        let mut added = enumerants(scope, &reference.name, false, &members, &[], errors);
        let of = base.and_then(|base| built_in(base, &reference));
        usages::lower(of.map_or(&[], |of| &of.context), &mut added, &members, &mut dialect.usages, errors);
        if let Some(of) = of {
            for (enumerant, entry) in
                added.iter().filter_map(|it| Some((it, members.get(members.list[0].set, &it.name)?)))
            {
                shadows::check_value(enumerant, entry, of, errors);
            }
        }
        // Ops that were generated with the enum have no fields for parameters unless it had some then.
        for enumerant in added.iter().filter(|enumerant| !reference.has_parameters && !enumerant.parameters.is_empty())
        {
            let message = format!("the enumerants of `{}` take no parameters", reference.name);
            errors.push(SpecError::new(enumerant.parameters[0].field.origin, message));
        }
        dialect.added_enumerants.add_all(added.into_iter().map(|enumerant| (reference.clone(), enumerant)));
    }
    generated::settle_added_enumerants(dialect);
}

/// Spells in another case each enumerant whose entry gives no `text`.
fn rename_all(case: &Spanned<String>, enumerants: &mut [Enumerant], members: &Entries, errors: &mut Vec<SpecError>) {
    let convert: fn(&str) -> String = match case.value.as_str() {
        "snake_case" => heck::ToSnakeCase::to_snake_case,
        "SCREAMING_SNAKE_CASE" => heck::ToShoutySnakeCase::to_shouty_snake_case,
        "camelCase" => heck::ToLowerCamelCase::to_lower_camel_case,
        "lowercase" => str::to_lowercase,
        "UPPERCASE" => str::to_uppercase,
        _ => {
            let help = "the cases are snake_case, SCREAMING_SNAKE_CASE, camelCase, lowercase and UPPERCASE";
            return errors.push(SpecError::new(case.origin, format!("unknown case `{}`", case.value)).help(help));
        }
    };
    let mut texts = names::Namespace::default();
    for enumerant in enumerants {
        if members.get(members.list[0].set, &enumerant.name).is_some_and(|entry| entry.get("text").is_none()) {
            enumerant.text = convert(&enumerant.text);
        }
        texts.claim(&enumerant.text, enumerant.origin, "enumerant name", errors);
    }
}

fn takes_parameters(member: &Entry) -> bool {
    member.get("parameters").is_some_and(|node| !node.list().is_empty())
}

/// The enum of `base` that `reference` names, if it names one.
fn built_in<'a>(base: &'a Dialect, reference: &EnumRef) -> Option<&'a Enum> {
    let path = |of: &Enum| RustPath::Spirv(base.enum_path(of));
    base.enums.iter().find(|of| of.name == reference.name && path(of) == reference.path)
}

pub(crate) fn enumerant_entries<'a>(entry: &Entry<'a>, errors: &mut Vec<SpecError>) -> Entries<'a> {
    let mut members = Entries::default();
    for (layer, tables) in [(Layer::Imported, entry.imported.as_slice()), (Layer::Authored, &entry.authored)] {
        for table in tables {
            members.add("enumerant", table, Provenance { layer, set: entry.set, family: entry.family }, errors);
        }
    }
    members
}

/// The error for an authored entry that was meant for an imported enumerant and matches none.
fn stray(parent: &str, member: &Entry, members: &Entries) -> SpecError {
    let error = SpecError::new(member.key.origin, format!("`{parent}` has no enumerant `{}`", member.name()));
    let known = members.list.iter().filter(|other| other.imported.is_some()).map(Entry::name);
    members.suggestions.add(error, member.name(), known)
}

/// An enum without its enumerants.
fn header(scope: &Scope, entry: &Entry, errors: &mut Vec<SpecError>) -> Enum {
    let Spanned { value: separator, origin } = entry.text("separator").unwrap_or_default();
    if !separator.is_empty() && !["|", ","].contains(&separator.trim_matches(' ')) {
        errors.push(SpecError::new(origin, "a separator is `|` or `,`, with any spaces around it"));
    }
    let set = scope.set_index(entry.set);
    let mut written = |key: &str, kind: NameKind| names::written(entry, key, kind, errors);
    let mnemonic = written("mnemonic", NameKind::Mnemonic).pop().unwrap_or_else(|| {
        let name = names::snake_case(entry.name(), "_");
        set.map_or(name.clone(), |index| format!("{}.{name}", scope.sets[index].module))
    });
    let mut rust_aliases = written("rust_aliases", NameKind::RustItem);
    rust_aliases.add_all(entry.accumulated("aliases").iter().map(|alias| names::type_name(&alias.value, "Enum")));
    Enum {
        name: entry.name().to_owned(),
        origin: entry.key.origin,
        set,
        summary: entry.summary(),
        rust_name: (written("rust_name", NameKind::RustItem).pop())
            .unwrap_or_else(|| names::type_name(entry.name(), "Enum")),
        rust_aliases,
        mnemonic: [&*scope.dialect, &mnemonic].join("."),
        is_mask: entry.flag("mask"),
        separator,
        is_bare: entry.flag("bare"),
        context: Vec::new(),
        enumerants: Default::default(),
    }
}

fn settle_rust_names(enums: &mut [Enum], entries: &[(&Entry, Entries)], errors: &mut Vec<SpecError>) {
    let claims = enums.iter_mut().zip(entries).map(|(Enum { set, rust_name, rust_aliases, .. }, (entry, _))| {
        (*set, Claim { name: rust_name, aliases: Some(rust_aliases), chosen: chosen(entry, "rust_name") })
    });
    names::settle_by_group(claims.gather(), "Rust name", "", errors);
}

/// Where a person chose the name under `key`, by writing it or by writing the entry's own key.
pub(crate) fn chosen(entry: &Entry, key: &str) -> Option<Origin> {
    entry.get(key).map(|node| node.origin).or(entry.imported.is_none().then_some(entry.key.origin))
}

/// `functions` are the Rust names that their constants must leave free.
fn enumerants(
    scope: &Scope,
    parent: &str,
    is_imported: bool,
    members: &Entries,
    functions: &[&str],
    errors: &mut Vec<SpecError>,
) -> Vec<Enumerant> {
    let mut lowered = Vec::new();
    for entry in &members.list {
        match entry.word("value") {
            Some(value) => lowered.push((entry, enumerant(scope, parent, entry, value, errors))),
            None if is_imported => errors.push(stray(parent, entry, members)),
            None => errors.push(SpecError::new(entry.key.origin, format!("`{}` needs a `value`", entry.name()))),
        }
    }
    sort_by_key(&mut lowered, |(_, enumerant)| enumerant.value);
    for ((_, first), (_, second)) in lowered.iter().zip(lowered.iter().skip(1)) {
        if first.value == second.value {
            let message = format!("`{}` has the value of `{}`, {}", second.name, first.name, first.value);
            errors.push(SpecError::new(second.origin, message).help("list a second name under `aliases`"));
        }
    }
    let texts = lowered.iter_mut().map(|(entry, Enumerant { text, aliases, .. })| Claim {
        name: text,
        aliases: Some(aliases),
        chosen: chosen(entry, "text"),
    });
    names::settle(texts.gather(), "enumerant name", "_", errors);
    let mut rust_names = names::Namespace::default();
    let mut current: Vec<String> = lowered.iter_mut().map(|(_, enumerant)| enumerant.rust_names.remove(0)).gather();
    for name in functions {
        rust_names.reserve(name);
    }
    for name in &mut current {
        if functions.contains(&name.as_str()) {
            name.push('_');
        }
        rust_names.claim_like(name, "_");
    }
    let settled = lowered.into_iter().zip(current).map(|((_, mut enumerant), name)| {
        rust_names.claim_aliases(&mut enumerant.rust_names);
        enumerant.rust_names.insert(0, name);
        enumerant
    });
    settled.gather()
}

fn enumerant(scope: &Scope, parent: &str, entry: &Entry, value: u32, errors: &mut Vec<SpecError>) -> Enumerant {
    entry.require_reason_for_corrections(errors);
    let prefix = names::type_name(parent, "Enum");
    let spelled = |key: &str| names::lettered(key, &prefix);
    let mut spellings = vec![spelled(entry.name())];
    spellings.add_all(entry.accumulated("aliases").iter().map(|alias| spelled(&alias.value)));
    let text = entry.text("text").filter(|text| NameKind::Mnemonic.check(text, errors));
    let mut availability = if !scope.is_spirv {
        refuse_availability(entry, "is for SPIR-V's enumerants only", errors);
        None
    } else if parent == CAPABILITY {
        refuse(entry, &["capabilities"], "is called `implies` on a capability", errors);
        Some(scope.availability(entry, "implies", errors))
    } else {
        refuse(entry, &["implies"], "is for capabilities only; other enumerants take `capabilities`", errors);
        Some(scope.availability(entry, "capabilities", errors))
    };
    if let Some(availability) = &mut availability {
        availability.needs = needs::lower(scope, entry, Owner::Enumerant(parent), errors);
    }
    let has_fields = ["parameters", "rename", "roles"].iter().any(|key| entry.get(key).is_some());
    let parameters =
        if has_fields { Fields::new(scope, entry, errors).lower_parameters("parameters") } else { Vec::new() };
    if scope.is_spirv {
        word_order::check_parameters(&parameters, errors);
    }
    if parent != EXECUTION_MODEL {
        refuse(entry, &["must_choose"], "is for execution models only", errors);
    }
    let values = |key| entry.texts(key).into_iter().map(|text| text.value).gather();
    Enumerant {
        name: entry.name().to_owned(),
        origin: entry.key.origin,
        value,
        summary: entry.summary(),
        rust_names: spellings.iter().cloned().map(names::unreserved).gather(),
        text: text.map_or_else(|| spellings[0].clone(), |text| text.value),
        aliases: spellings,
        id_name: entry.text("id_name").unwrap_or_default().value,
        parameters,
        availability,
        traits: entry.accumulated("traits"),
        choices: values("choices"),
        must_choose: values("must_choose"),
        vuids: entry.merged_texts("vuids").into_iter().map(|(key, vuid)| (key.value, vuid.value)).gather(),
        usage: None,
    }
}
