//! Says what to author when an update would break callers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use heck::ToKebabCase;

use crate::facts::{Entry, EntryPath, Facts, Operand, Table, Yields};
use crate::folder::{Folder, LOCK_FILE};
use crate::lock::Breach;
use crate::site::Traced;
use crate::write;

/// An authored entry that keeps callers working.
struct Correction<'a> {
    set: Option<&'a str>,
    toml: String,
    /// Binaries in the grammar's new shape load too.
    keeps_both: bool,
}

/// A message for each broken entry, and a last one with the ways out. Those that read current binaries come first.
pub(crate) fn explain(breaches: &[Breach], old: &Facts, new: &Facts, folder: &Folder) -> Vec<String> {
    let mut explained = BTreeSet::new();
    let (mut messages, mut corrections, mut steps) = (Vec::new(), Vec::new(), String::new());
    // An entry has a promise under each of its Rust names.
    for breach in breaches.iter().filter(|it| it.entry.as_ref().is_none_or(|entry| explained.insert(entry))) {
        let mut message = format!("this would break users of `{}`: {}", breach.rust_path, breach.cause);
        let correction = breach.entry.as_ref().and_then(|entry| correction(entry, old, new));
        if correction.is_none() {
            message += "\nhelp: undo the change, or keep an old name in `rust_aliases`, `mnemonic_aliases`, \
                        `field_aliases` or an enumerant's `aliases`";
        }
        if !correction.as_ref().is_some_and(|it| it.keeps_both) {
            steps += &format!("\n  - {}", breach.upgrade_step());
        }
        corrections.extend(correction);
        messages.push(message);
    }
    if messages.is_empty() {
        return messages;
    }

    let mut files = folder.authored.iter().map(|file| file.path.clone()).collect();
    let (both, only_old): (Vec<_>, Vec<_>) = corrections.iter().partition(|it| it.keeps_both);
    let mut last = format!("nothing was written, to keep what {} promises\n", folder.root.join(LOCK_FILE).display());
    last += &additions("to read current binaries and keep callers working", &both, folder, &mut files);
    if !steps.is_empty() {
        let purpose = if only_old.is_empty() { "to break them all the same" } else { "to read current binaries" };
        last +=
            &format!("help: {purpose}, pass --allow-breaking, and give the changelog these upgrade steps:{steps}\n");
    }
    last += &additions("or, to keep callers working and refuse current binaries", &only_old, folder, &mut files);
    messages.push(last.trim_end().to_owned());
    messages
}

/// Says which file each correction goes in. `files` are those that exist, or that earlier advice starts.
fn additions(purpose: &str, corrections: &[&Correction], folder: &Folder, files: &mut BTreeSet<PathBuf>) -> String {
    let mut by_set = BTreeMap::<Option<&str>, String>::new();
    corrections.iter().for_each(|it| by_set.entry(it.set).or_default().push_str(&it.toml));
    let mut out = String::new();
    for (set, mut toml) in by_set {
        let suffix = set.map(|key| format!("-{}", key.to_kebab_case())).unwrap_or_default();
        let path = folder.root.join("authored").join(format!("kept-shapes{suffix}.toml"));
        out += &format!("help: {purpose}, add this to {}:\n", path.display());
        if files.insert(path) {
            let set = set.map(|key| format!("set = {}\n", write::quote(key))).unwrap_or_default();
            toml.insert_str(0, &format!("\nformat_version = 1\ndialect = \"spirv\"\n{set}"));
        }
        let indent = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") };
        out.extend(toml.lines().map(indent).chain(["\n".to_owned()]));
    }
    out
}

/// The authored entry that gives back the shape that `path` had, if the grammar is what changed it.
fn correction<'a>(path: &'a EntryPath, old: &Facts, new: &Facts) -> Option<Correction<'a>> {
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
    let toml = if operands.is_empty() { format!("{}{key} = []\n", toml.text) } else { toml.text };
    Some(Correction { set: path.set.as_deref(), toml, keeps_both })
}
