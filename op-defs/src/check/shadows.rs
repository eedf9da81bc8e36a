//! A number that the built-in specs have given out is taken only on purpose: by the same name, or with `shadows`.

use opsmith_lean::Gather;

use super::entry::{Entries, Entry};
use super::names;
use crate::model::{Definition, Dialect, Enum, Enumerant, Set};
use crate::{SpecError, outline};

/// Checks the opcodes of `definitions`, which were lowered from `entries`.
pub(super) fn check_opcodes(
    definitions: &[Definition],
    entries: &Entries,
    sets: &[Set],
    base: &Dialect,
    errors: &mut Vec<SpecError>,
) {
    for (definition, entry) in definitions.iter().zip(&entries.list) {
        let Some(encoding) = &definition.encoding else { continue };
        let owner = match definition.set {
            None => outline::instruction(None, encoding.opcode),
            // A binary knows a set by its import string alone.
            Some(set) => (base.sets.iter().find(|known| known.import == sets[set].import))
                .map_or_else(Vec::new, |known| outline::instruction(Some(&known.name), encoding.opcode)),
        };
        let prefix = if definition.set.is_none() { "Op" } else { "" };
        let is_namesake = owner.iter().any(|name| {
            let mut own = encoding.aliases.iter().chain([&encoding.name]);
            own.any(|own| own.strip_prefix(prefix) == Some(name))
                || definition.mnemonic.strip_prefix("spirv.") == Some(&names::vendor_first(name))
        });
        check(entry, "opcode", &owner, is_namesake, errors);
    }
}

/// Checks the value of an enumerant that is added to the built-in enum `of`.
pub(super) fn check_value(enumerant: &Enumerant, entry: &Entry, of: &Enum, errors: &mut Vec<SpecError>) {
    let exact = of.enumerants.with_value(&|value| value == enumerant.value);
    let owner = exact.or_else(|| of.enumerants.with_value(&|value| of.is_mask && value & enumerant.value != 0));
    let owner: Vec<&str> = owner.iter().flat_map(Enumerant::spellings).gather();
    check(entry, "value", &owner, enumerant.spellings().any(|own| owner.contains(&own)), errors);
}

/// `owner` has the names of what has the number under `key`, and is empty if nothing does.
fn check(entry: &Entry, key: &str, owner: &[&str], is_namesake: bool, errors: &mut Vec<SpecError>) {
    let (Some(number), Some(node)) = (entry.word(key), entry.get(key)) else { return };
    errors.push(match (entry.text("shadows"), owner.first()) {
        (None, Some(name)) if !is_namesake => {
            SpecError::new(node.origin, format!("the {key} {number} belongs to the built-in `{name}`"))
                .help(format!("choose a free {key}, or add `shadows = \"{name}\"` to take its place"))
        }
        (Some(given), Some(name)) if !owner.contains(&&*given.value) => {
            SpecError::new(given.origin, format!("the {key} {number} belongs to `{name}`, not to `{}`", given.value))
        }
        (Some(given), None) => {
            SpecError::new(given.origin, format!("nothing built in has the {key} {number}")).help("remove `shadows`")
        }
        _ => return,
    });
}
