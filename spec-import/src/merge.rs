//! Brings stored facts up to a grammar, keeping every name that was ever imported, and reports the differences.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::facts::{
    Availability, Entry, EntryPath, Enum, Facts, Instruction, Operand, Table, Unit, Yields, parse_version,
};
use crate::report::{Report, Section};

/// A release of one revision may have this many fewer entries than the one before without being taken for older.
const MOST_ENTRIES_REMOVED: usize = 8;

/// Why `new` is older than `old`, if it is.
pub(crate) fn older_because(old: &Facts, new: &Facts) -> Option<String> {
    if let (Some(ours), Some(theirs)) = (&old.edition, &new.edition) {
        let header = |version: &str, revision: u32| (parse_version(version), revision);
        let order = header(&theirs.version, theirs.revision).cmp(&header(&ours.version, ours.revision));
        if order.is_lt() {
            return Some(format!("it is {theirs}, and they come from {ours}"));
        }
        if order.is_eq() && theirs.entries + MOST_ENTRIES_REMOVED < ours.entries {
            return Some(format!("it has {} instructions and enumerants, against {}", theirs.entries, ours.entries));
        }
        if old.superseded.contains(&theirs.fingerprint) {
            return Some("they have been updated from it before".to_owned());
        }
    }
    new.sets.iter().find_map(|(key, theirs)| {
        let ours = old.sets.get(key)?.edition;
        let edition = |(version, revision): (u32, u32)| match version {
            0 => format!("revision {revision}"),
            _ => format!("version {version} revision {revision}"),
        };
        (theirs.edition < ours)
            .then(|| format!("its set {key} is at {}, and theirs at {}", edition(theirs.edition), edition(ours)))
    })
}

/// The merged facts, and the paths of the instructions that are new in them.
/// `is_whole` says that `new` is a whole grammar, so that a set which it lacks has been removed.
pub(crate) fn merge(old: &Facts, mut new: Facts, is_whole: bool, report: &mut Report) -> (Facts, Vec<EntryPath>) {
    let mut merger = Merger {
        report,
        was_retired: &old.retired,
        retired: BTreeSet::new(),
        added: Vec::new(),
        capabilities: HashMap::new(),
    };
    for (major, minor) in new.new_versions.difference(&old.new_versions) {
        merger.report.add(Section::Added, format!("version `{major}.{minor}` of SPIR-V"));
    }
    new.new_versions.extend(&old.new_versions);
    new.superseded = old.superseded.clone();
    if let Some(edition) = &new.edition {
        new.superseded.extend(old.edition.iter().map(|it| it.fingerprint.clone()));
        new.superseded.remove(&edition.fingerprint);
        for core in [&old.core, &new.core] {
            for entry in core.enums.get("Capability").into_iter().flat_map(|it| &it.enumerants) {
                merger.capabilities.extend(entry.names().map(|name| (name.clone(), entry.number)));
            }
        }
        merger.unit(None, &old.core, &mut new.core);
    } else {
        (new.edition, new.core) = (old.edition.clone(), old.core.clone());
        merger.retired.extend(old.retired.iter().filter(|key| !key.starts_with("set.")).cloned());
    }
    for (key, set) in &mut new.sets {
        let before = old.sets.get(key);
        if before.is_none() {
            merger.report.add(Section::Added, format!("extended set `{key}`"));
        }
        merger.unit(Some(key), before.map_or(&Unit::default(), |it| &it.unit), &mut set.unit);
    }
    for (key, set) in &old.sets {
        if !new.sets.contains_key(key) {
            new.sets.insert(key.clone(), set.clone());
            let (own_key, prefix) = (format!("set.{key}"), format!("set.{key}."));
            merger.retired.extend(old.retired.iter().filter(|it| **it == own_key || it.starts_with(&prefix)).cloned());
            if is_whole {
                merger.retire(own_key, format!("extended set `{key}`"));
            }
        }
    }
    for (name, kind) in &old.kinds {
        new.kinds.entry(name.clone()).or_insert_with(|| kind.clone());
    }
    new.retired = merger.retired;
    (new, merger.added)
}

struct Merger<'a> {
    report: &'a mut Report,
    was_retired: &'a BTreeSet<String>,
    retired: BTreeSet<String>,
    added: Vec<EntryPath>,
    /// The number of each name of a capability, so that a rename is not taken for a change in availability.
    capabilities: HashMap<String, u32>,
}

impl Merger<'_> {
    fn retire(&mut self, key: String, label: String) {
        if !self.was_retired.contains(&key) {
            self.report.add(Section::Removed, label);
        }
        self.retired.insert(key);
    }

    fn unit(&mut self, set: Option<&str>, old: &Unit, new: &mut Unit) {
        let path = |it: &Instruction| EntryPath {
            set: set.map(str::to_owned),
            table: it.table(),
            name: it.entry.name.clone(),
        };
        self.entries(&old.instructions, &mut new.instructions, &path);

        let prefix = set.map(|key| format!("{key}.")).unwrap_or_default();
        for name in new.enums.keys().filter(|name| !old.enums.contains_key(*name)) {
            self.report.add(Section::Added, format!("enum `{prefix}{name}`"));
        }
        for (name, before) in &old.enums {
            // Its enumerants are reported as removed, one by one.
            let after =
                new.enums.entry(name.clone()).or_insert_with(|| Enum { is_mask: before.is_mask, ..Enum::default() });
            if after.is_mask != before.is_mask {
                let change = if after.is_mask { "is now" } else { "is no longer" };
                self.report.add(Section::Reshaped, format!("enum `{prefix}{name}` {change} a mask"));
            }
        }
        for (name, after) in &mut new.enums {
            let path = |it: &Instruction| EntryPath { table: Table::Enum(name.clone()), ..path(it) };
            // An enumerant merges as an instruction with no result does.
            let wrap = |entry: Entry| Instruction { entry, ..Instruction::default() };
            let before: Vec<_> =
                old.enums.get(name).into_iter().flat_map(|it| it.enumerants.clone()).map(wrap).collect();
            let mut merged = after.enumerants.drain(..).map(wrap).collect();
            self.entries(&before, &mut merged, &path);
            after.enumerants = merged.into_iter().map(|it| it.entry).collect();
        }
    }

    fn entries(&mut self, old: &[Instruction], new: &mut Vec<Instruction>, path: &dyn Fn(&Instruction) -> EntryPath) {
        let by_number: HashMap<_, _> = new.iter().enumerate().map(|(index, it)| (it.entry.number, index)).collect();
        let mut by_name = HashMap::new();
        for (index, it) in new.iter().enumerate() {
            by_name.extend(it.entry.names().map(|name| ((it.table(), name.clone()), index)));
        }
        let mut is_added = vec![true; new.len()];
        for before in old {
            // A name outranks a number, since provisional extensions get new numbers. Of several names, the number picks.
            let named: Vec<_> = before.entry.names().map(|name| by_name.get(&(before.table(), name.clone()))).collect();
            let numbered = by_number.get(&before.entry.number);
            let agreed = numbered.filter(|_| named.contains(&numbered));
            let Some(&index) = agreed.or(named.iter().copied().flatten().next()).or(numbered) else {
                self.retire(path(before).key(), path(before).to_string());
                new.push(before.clone());
                continue;
            };
            let after = &mut new[index];
            for (name, _) in before.entry.names().zip(&named).filter(|(_, owner)| owner.is_none()) {
                after.entry.add_alias(name);
            }
            if std::mem::take(&mut is_added[index]) {
                let was_retired = self.was_retired.contains(&path(before).key());
                self.compare(before, after, &path(after), was_retired);
            }
            if before.entry.name != after.entry.name {
                self.report.add(Section::Renamed, format!("{} is now `{}`", path(before), after.entry.name));
            }
        }
        for (it, _) in new.iter().zip(is_added).filter(|(_, is_added)| *is_added) {
            self.report.add(Section::Added, format!("{} ({})", path(it), it.entry.number));
            self.added.push(path(it));
        }
        new.sort_by_key(|it| it.entry.number);
    }

    fn compare(&mut self, before: &Instruction, after: &mut Instruction, path: &EntryPath, was_retired: bool) {
        let (old, new) = (&before.entry, &mut after.entry);
        if was_retired {
            self.report.add(Section::Added, format!("{path} is back in the grammar"));
        }
        for alias in new.aliases.iter().filter(|alias| !old.names().any(|name| name == *alias)) {
            self.report.add(Section::Added, format!("alias `{alias}` of {path}"));
        }
        for (name, alias) in keep_operand_names(&old.operands, &mut new.operands) {
            self.report.add(Section::Renamed, format!("operand `{name}` of {path} is also `{alias}`"));
        }
        if old.number != new.number {
            self.report.add(Section::Reshaped, format!("{path} was number {} and is {}", old.number, new.number));
        }
        if before.yields != after.yields || !old.has_shape_of(new) {
            let (old, new) = (signature(old, before.yields), signature(new, after.yields));
            self.report.add(Section::Reshaped, format!("{path} was `{old}` and is `{new}`"));
        }
        let changes = self.availability_changes(&old.availability, &new.availability);
        if !changes.is_empty() {
            self.report.add(Section::Availability, format!("{path}: {}", changes.join("; ")));
        }
    }

    fn availability_changes(&self, old: &Availability, new: &Availability) -> Vec<String> {
        let mut changes = Vec::new();
        for (key, old, new, default) in [
            ("first version", &old.min_version, &new.min_version, "1.0"),
            ("last version", &old.last_version, &new.last_version, "none"),
        ] {
            if old != new {
                let (old, new) = (old.as_deref().unwrap_or(default), new.as_deref().unwrap_or(default));
                changes.push(format!("{key} was {old} and is {new}"));
            }
        }
        let is_same = |a: &String, b: &String| {
            a == b || self.capabilities.get(a).is_some_and(|number| self.capabilities.get(b) == Some(number))
        };
        for (noun, old, new) in
            [("capability", &old.capabilities, &new.capabilities), ("extension", &old.extensions, &new.extensions)]
        {
            for (verb, list, other) in [("gains", new, old), ("loses", old, new)] {
                let only = list.iter().filter(|name| !other.iter().any(|other| is_same(name, other)));
                changes.extend(only.map(|name| format!("{verb} {noun} `{name}`")));
            }
        }
        if old.provisional != new.provisional {
            changes.push(if new.provisional { "now provisional" } else { "no longer provisional" }.to_owned());
        }
        changes
    }
}

/// An operand keeps the name that it was first imported under, which authored rules and stored text use, and a later
/// name becomes its alias. Gives each name with its new alias.
fn keep_operand_names(old: &[Operand], new: &mut [Operand]) -> Vec<(String, String)> {
    let required = |operands: &[Operand]| operands.iter().filter(|it| it.quantifier.is_empty()).count();
    let is_aligned = required(old) == required(new);
    let new_names: HashSet<_> = new.iter().map(|it| it.name.clone()).collect();
    let mut is_taken = vec![false; old.len()];
    let mut renamed = Vec::new();
    for (index, operand) in new.iter_mut().enumerate() {
        let named = old.iter().position(|it| it.names().any(|name| *name == operand.name));
        let is_renamed = |it: &Operand| it.kind == operand.kind && !it.names().any(|name| new_names.contains(name));
        let Some(found) = named.or((is_aligned && old.get(index).is_some_and(is_renamed)).then_some(index)) else {
            continue;
        };
        let before = &old[found];
        // Two of its names may have gone to two operands.
        let has_rival = before.name != operand.name && new_names.contains(&before.name);
        if has_rival || std::mem::replace(&mut is_taken[found], true) {
            continue;
        }
        let name = std::mem::replace(&mut operand.name, before.name.clone());
        operand.aliases =
            before.aliases.iter().filter(|it| **it == name || !new_names.contains(*it)).cloned().collect();
        if named.is_none() {
            operand.aliases.push(name.clone());
            renamed.push((before.name.clone(), name));
        }
    }
    renamed
}

fn signature(entry: &Entry, yields: Yields) -> String {
    let operands: Vec<_> =
        entry.operands.iter().map(|it| format!("{}: {}{}", it.name, it.kind, it.quantifier)).collect();
    let result = match yields {
        Yields::Nothing => "",
        Yields::Value => " -> value",
        Yields::Id => " -> id",
        Yields::Type => " -> type",
    };
    format!("({}){result}", operands.join(", "))
}
