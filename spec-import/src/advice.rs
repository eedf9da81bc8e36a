//! Says what to author when an update would break callers.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToKebabCase;

use crate::facts::{Entry, EntryPath, Facts, Operand, Table, Yields};
use crate::folder::{Folder, LOCK_FILE};
use crate::lock::Breach;
use crate::site::Traced;
use crate::write;

/// A message for each broken entry, and a last one with the specs that would keep their callers working.
pub(crate) fn explain(breaches: &[Breach], old: &Facts, new: &Facts, folder: &Folder) -> Vec<String> {
    let mut explained = BTreeSet::new();
    let mut messages = Vec::new();
    let mut corrections = BTreeMap::<Option<&str>, String>::new();
    // An entry has a promise under each of its Rust names.
    for breach in breaches.iter().filter(|it| it.entry.as_ref().is_none_or(|entry| explained.insert(entry))) {
        let mut message = format!("this would break users of `{}`: {}", breach.rust_path, breach.cause);
        match breach.entry.as_ref().and_then(|entry| Some((entry, correction(entry, old, new)?))) {
            Some((entry, toml)) => corrections.entry(entry.set.as_deref()).or_default().push_str(&toml),
            None => {
                message += "\nhelp: undo the change, or keep an old name in `rust_aliases`, `mnemonic_aliases`, \
                            `field_aliases` or an enumerant's `aliases`";
            }
        }
        messages.push(message);
    }
    if messages.is_empty() {
        return messages;
    }

    let mut last = format!("nothing was written, to keep what {} promises\n", folder.root.join(LOCK_FILE).display());
    for (set, mut toml) in corrections {
        let suffix = set.map(|key| format!("-{}", key.to_kebab_case())).unwrap_or_default();
        let path = folder.root.join("authored").join(format!("kept-shapes{suffix}.toml"));
        if !folder.authored.iter().any(|file| file.path == path) {
            let set = set.map(|key| format!("set = {}\n", write::quote(key))).unwrap_or_default();
            toml.insert_str(0, &format!("\nformat_version = 1\ndialect = \"spirv\"\n{set}"));
        }
        let indent = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") };
        last += &format!("help: to keep the old shapes, add this to {}:\n", path.display());
        last.extend(toml.lines().map(indent).chain(["\n".to_owned()]));
    }
    messages.push(last + "help: in a release that may break its users, pass --allow-breaking to take the new shapes");
    messages
}

/// The authored entry that gives back the shape that `path` had, if the grammar is what changed it.
fn correction(path: &EntryPath, old: &Facts, new: &Facts) -> Option<String> {
    let (after, yields) = new.find(path)?;
    let is_enumerant = matches!(path.table, Table::Enum(_));
    let before = after.names().find_map(|name| old.find(&EntryPath { name: name.clone(), ..path.clone() }));
    // A new enumerant breaks callers by being the first of its enum with parameters.
    let bare = Entry::default();
    let (before, yielded) = before.or(is_enumerant.then_some((&bare, yields)))?;
    if before.has_shape_of(after) && yielded == yields {
        return None;
    }
    let mut operands = before.operands.clone();
    // Operands that were added at the end can be optional, and then binaries in both shapes load.
    let added = after.operands.get(operands.len()..).unwrap_or_default();
    let keeps_both = !is_enumerant
        && yielded == yields
        && !added.is_empty()
        && added.iter().all(|it| it.quantifier != "*")
        && operands.iter().zip(&after.operands).all(|(old, new)| old.shape() == new.shape() && old.quantifier != "*");
    let reason = if keeps_both {
        operands.extend(added.iter().map(|it| Operand { quantifier: "?".to_owned(), ..it.clone() }));
        "Released code does not give the last operands, which the grammar now requires."
    } else {
        "Released code uses this shape. Binaries in the grammar's new shape are not supported."
    };
    let result = match yielded {
        _ if yielded == yields => "",
        Yields::Value => "result = true\n",
        Yields::Id | Yields::Type => "result = \"id\"\n",
        Yields::Nothing => "result = false\n",
    };
    let key = if is_enumerant { "parameters" } else { "operands" };
    let mut toml = Traced::new(format!("\n{}\nreason = \"{reason}\"\n{result}", path.header()));
    write::operands(&mut toml, key, &operands);
    Some(if operands.is_empty() { format!("{}{key} = []\n", toml.text) } else { toml.text })
}
