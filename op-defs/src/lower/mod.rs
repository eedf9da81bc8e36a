//! From a checked dialect to the tables that the generator and the loader pack.

mod fields;
mod format;
mod rules;
mod spirv;

use opsmith_lean::Gather;
use opsmith_tables as tables;
use tables::named::{Named, Tables, Traits, keep, keep_list, keep_text};

use crate::Spanned;
use crate::model::{Definition, Dialect, Enum, Enumerant};

/// The tables of everything in `dialect`.
pub fn lower(dialect: &Dialect) -> Tables {
    let mut rules = rules::Lowering::default();
    Tables {
        definitions: dialect.definitions.iter().map(|each| definition(dialect, each, &mut rules)).gather(),
        enums: dialect.enums.iter().map(|each| enumeration(dialect, each, &mut rules)).gather(),
        added_enumerants: dialect
            .added_enumerants
            .iter()
            .map(|(_, added)| enumerant(dialect, added, &mut rules))
            .gather(),
        extensions: dialect.extensions.iter().map(spirv::extension).gather(),
    }
}

fn definition(dialect: &Dialect, definition: &Definition, rules: &mut rules::Lowering) -> tables::Definition<Named> {
    tables::Definition {
        category: definition.category,
        name: keep_text(&definition.mnemonic),
        shape: keep(fields::shape(definition)),
        traits: Traits(texts(&definition.rules.traits)),
        rules: rules.of(definition),
        format: definition.format.as_ref().map(|compiled| keep(format::format(compiled))),
        facts: keep(facts(dialect, definition)),
        instruction: spirv::instruction(dialect, definition),
    }
}

fn facts(dialect: &Dialect, definition: &Definition) -> tables::Facts<Named> {
    let attributes = definition.attributes.iter().enumerate();
    tables::Facts {
        aliases: texts(&definition.mnemonic_aliases),
        semantics: definition.semantics,
        storage: keep_list(definition.layout.storage.clone()),
        groups: keep_list(definition.layout.groups.clone()),
        passes: keep_list(definition.layout.passes.clone()),
        blocks: keep_list(definition.layout.blocks.clone()),
        region_types: keep_list(definition.layout.region_types.clone()),
        terminator: keep_text(&definition.layout.terminator),
        is_partial: dialect.is_partial,
        has_opaque_types: dialect.has_opaque_types,
        attribute_kinds: keep_list(attributes.filter_map(|(index, it)| Some((index, it.only.clone()?))).gather()),
    }
}

fn enumeration(dialect: &Dialect, definition: &Enum, rules: &mut rules::Lowering) -> tables::Enum<Named> {
    tables::Enum {
        name: keep_text(&definition.name),
        mnemonic: keep_text(&definition.mnemonic),
        is_mask: definition.is_mask,
        spelling: keep(tables::EnumSpelling {
            separator: keep_text(&definition.separator),
            is_bare: definition.is_bare,
        }),
        enumerants: list(&definition.enumerants, |each| enumerant(dialect, each, rules)),
    }
}

fn enumerant(dialect: &Dialect, enumerant: &Enumerant, rules: &mut rules::Lowering) -> tables::Enumerant<Named> {
    let Enumerant { name, text, aliases, .. } = enumerant;
    let is_plain = text == name && aliases.is_empty();
    let facts = tables::EnumerantFacts {
        spellings: if is_plain { &[] } else { texts(&[std::slice::from_ref(text), aliases].concat()) },
        id_name: keep_text(&enumerant.id_name),
        parameters: list(&enumerant.parameters, fields::attribute),
        traits: traits(&enumerant.traits),
        choices: texts(&enumerant.choices),
        must_choose: texts(&enumerant.must_choose),
        vuids: list(&enumerant.vuids, |(key, vuid)| (keep_text(key), keep_text(vuid))),
        usage: enumerant.usage.map(|index| &dialect.usages[index]).map(|it| (keep(fields::shape(it)), rules.of(it))),
        availability: enumerant.availability.as_ref().map(spirv::availability),
    };
    tables::Enumerant { name: keep_text(name), value: enumerant.value, facts: keep(facts) }
}

fn traits(names: &[Spanned<String>]) -> Traits {
    Traits(list(names, |name| keep_text(&name.value)))
}

fn texts(texts: &[String]) -> &'static [&'static str] {
    list(texts, |text| keep_text(text))
}

/// Lowers each of `items`.
fn list<T, U: tables::Link>(items: &[T], mut lower: impl FnMut(&T) -> U) -> &'static [U] {
    // A loop, since a chain of iterators would be compiled again for each caller, at every user's cost.
    let mut lowered = Vec::with_capacity(items.len());
    for item in items {
        lowered.push(lower(item));
    }
    keep_list(lowered)
}
