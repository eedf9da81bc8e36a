//! Lowers the rules of enumerants. They speak of the `context` of their enum: what is known where one is used.

use super::entry::{Entries, Entry};
use super::fields::Fields;
use super::scope::{Scope, refuse};
use crate::SpecError;
use crate::model::{Attribute, Category, Definition, Enumerant, Source};

/// The fields under `context`. Only the verifier can fill them, so only the grammar's enums have any.
pub(super) fn context(scope: &Scope, entry: &Entry, errors: &mut Vec<SpecError>) -> Vec<Attribute> {
    if entry.imported.is_none() {
        refuse(entry, &["context"], "is only for the enums of the SPIR-V grammar", errors);
    }
    if entry.get("context").is_none() {
        Vec::new()
    } else {
        Fields::new(scope, entry, errors).lower_parameters("context")
    }
}

/// Gives each of `enumerants` that has rules a definition in `usages`, whose fields are `context`.
pub(super) fn lower(
    context: &[Attribute],
    enumerants: &mut [Enumerant],
    members: &Entries,
    usages: &mut Vec<Definition>,
    errors: &mut Vec<SpecError>,
) {
    for enumerant in enumerants {
        let Some(entry) = members.get(members.list[0].set, &enumerant.name) else { continue };
        let vulkan_rules = entry.accumulated("vulkan_rules");
        if context.is_empty() {
            refuse(entry, &["vulkan_rules"], "needs an enum that has a `context`", errors);
        } else if !vulkan_rules.is_empty() {
            enumerant.usage = Some(usages.len());
            usages.push(Definition {
                category: Category::Attribute,
                name: enumerant.name.clone(),
                mnemonic: enumerant.name.clone(),
                origin: enumerant.origin,
                attributes: context.to_vec(),
                source: Source { vulkan_rules, ..Source::default() },
                ..Definition::default()
            });
        }
    }
}
