//! Merges what several tables say about one thing: the imported entry, then its classes, then the authored ones.

use std::ptr;

use opsmith_lean::{Collection, Gather, LeanMap, LeanSet};

use super::names;
use crate::origin::Suggestions;
use crate::raw::{Node, Table, Value};
use crate::specs::Layer;
use crate::{Spanned, SpecError};

/// The keys that state facts of the grammar. To author one over an imported entry takes a `reason`.
const FACTS: [&str; 12] = [
    "opcode",
    "operands",
    "result",
    "value",
    "parameters",
    "mask",
    "min_version",
    "last_version",
    "capabilities",
    "implies",
    "extensions",
    "provisional",
];

/// The keys to which several authored files may add.
const ACCUMULATING: &[&str] = &[
    "aliases",
    "class",
    "enumerant",
    "interfaces",
    "mnemonic_aliases",
    "needs",
    "rewrites",
    "rules",
    "rust_aliases",
    "target_rules",
    "traits",
    "vulkan_rules",
];

/// What is written in one piece, as opposed to by topic over several files.
const INDIVISIBLE: [&str; 3] = ["class", "constraint", "trait"];

const MAX_CLASS_DEPTH: usize = 32;

/// Everything that was written under one key.
pub(crate) struct Entry<'a> {
    pub(crate) key: &'a Spanned<String>,
    /// The key of the extended set that it is in.
    pub(crate) set: Option<&'a str>,
    pub(crate) family: &'a str,
    pub(crate) imported: Option<&'a Table>,
    /// One for each authored file that speaks of it.
    pub(crate) authored: Vec<&'a Table>,
    /// Those of its tables that are from files of format 1, with their classes.
    format_1: Vec<&'a Table>,
    /// Its tables, weakest first.
    tables: Vec<&'a Table>,
}

/// Entries in the order that they were first written.
#[derive(Default)]
pub(crate) struct Entries<'a> {
    pub(crate) list: Vec<Entry<'a>>,
    /// By set and by key or imported alias, so that an authored entry outlives a rename in the grammar.
    index: LeanMap<(Option<&'a str>, &'a str), usize>,
    pub(crate) suggestions: Suggestions,
}

/// The file that entries come from.
#[derive(Clone, Copy)]
pub(crate) struct Provenance<'a> {
    pub(crate) layer: Layer,
    pub(crate) set: Option<&'a str>,
    pub(crate) family: &'a str,
}

impl<'a> Entries<'a> {
    /// Adds the entries under `noun` in `parent`. All imported entries must come before any authored one.
    pub(crate) fn add(&mut self, noun: &str, parent: &'a Table, from: Provenance<'a>, errors: &mut Vec<SpecError>) {
        let Provenance { layer, set, family } = from;
        let is_format_1 = matches!(parent.get("format_version"), Some(Node { value: Value::Number(1), .. }));
        let items = parent.items_of(noun);
        self.list.reserve(items.len());
        self.index.reserve(items.len());
        for (key, node) in items {
            let Some(table) = node.table() else { continue };
            let known = self.index.get(&(set, key.value.as_str())).copied();
            let known = known.filter(|&index| layer == Layer::Authored || self.list[index].key.value == key.value);
            let index = known.unwrap_or_else(|| {
                errors.add_all(names::check_key(key).err());
                self.index.insert((set, &key.value), self.list.len());
                self.list.push(Entry {
                    key,
                    set,
                    family,
                    imported: None,
                    authored: Vec::new(),
                    format_1: Vec::new(),
                    tables: Vec::new(),
                });
                self.list.len() - 1
            });
            let entry = &mut self.list[index];
            let is_taken = match layer {
                Layer::Imported => entry.imported.is_some(),
                Layer::Authored => INDIVISIBLE.contains(&noun) && !entry.authored.is_empty(),
            };
            if is_taken {
                let error = SpecError::new(key.origin, format!("the {noun} `{}` is given twice", entry.key.value));
                errors.push(error.help("merge this entry with the other one, which is in an earlier file"));
                continue;
            }
            if let Some(again) = entry.authored.iter().find_map(|earlier| repeated_key(earlier, table)) {
                let message = format!("`{}` is given twice for the {noun} `{}`", again.value, entry.key.value);
                errors.push(SpecError::new(again.origin, message).help("an earlier file gives it too"));
                continue;
            }
            match layer {
                Layer::Imported => entry.imported = Some(table),
                Layer::Authored => entry.authored.push(table),
            }
            entry.tables.push(table);
            entry.format_1.add_all(is_format_1.then_some(table));
            if let (Layer::Imported, Some(aliases)) = (layer, table.get("aliases")) {
                for alias in aliases.list().iter().filter_map(Node::as_str) {
                    self.index.entry((set, alias)).or_insert(index);
                }
            }
        }
    }

    pub(crate) fn get(&self, set: Option<&str>, key: &str) -> Option<&Entry<'a>> {
        let index: &LeanMap<(Option<&str>, &str), usize> = &self.index;
        index.get(&(set, key)).map(|&index| &self.list[index])
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|entry| entry.key.value.as_str())
    }

    /// Puts each entry's classes between its imported and its authored tables.
    pub(crate) fn apply_classes(&mut self, classes: &Entries<'a>, errors: &mut Vec<SpecError>) {
        for entry in &mut self.list {
            entry.tables.truncate(entry.tables.len() - entry.authored.len());
            for authored in &entry.authored {
                classes.expand(authored, &mut Vec::new(), &mut entry.tables, errors);
                // Each authored table wins over the classes of the others too.
                entry.tables.pop();
            }
            entry.tables.extend(&entry.authored);
            for table in std::mem::take(&mut entry.format_1) {
                classes.expand(table, &mut Vec::new(), &mut entry.format_1, &mut Vec::new());
            }
        }
    }

    /// Those of these classes that none of `used` is.
    pub(crate) fn unused<'s>(&'s self, used: &'s LeanSet<*const Table>) -> impl Iterator<Item = &'s Entry<'a>> {
        self.list.iter().filter(|class| class.tables.iter().all(|&table| !used.contains(&ptr::from_ref(table))))
    }

    /// The address of every table that has a say in an entry, which tells the classes that are in use.
    pub(crate) fn tables(&self) -> impl Iterator<Item = *const Table> {
        self.list.iter().flat_map(|entry| &entry.tables).map(|&table| ptr::from_ref(table))
    }

    /// Adds the classes of `table` and then `table` itself to `tables`, each once.
    pub(crate) fn expand(
        &self,
        table: &'a Table,
        within: &mut Vec<&'a Table>,
        tables: &mut Vec<&'a Table>,
        errors: &mut Vec<SpecError>,
    ) {
        within.push(table);
        for Spanned { value: name, origin } in table.get("class").map(Node::texts).unwrap_or_default() {
            let Some(class) = self.get(None, &name).and_then(|class| class.tables.last().copied()) else {
                let error = SpecError::new(origin, format!("unknown class `{name}`"));
                errors.push(self.suggestions.add(error, &name, self.keys()));
                continue;
            };
            let is_class = |other: &&Table| ptr::eq(*other, class);
            if within.iter().any(is_class) {
                errors.push(SpecError::new(origin, format!("the class `{name}` includes itself")));
            } else if within.len() > MAX_CLASS_DEPTH {
                errors.push(SpecError::new(origin, format!("classes may nest at most {MAX_CLASS_DEPTH} deep")));
            } else if !tables.iter().any(is_class) {
                self.expand(class, within, tables, errors);
            }
        }
        within.pop();
        tables.push(table);
    }
}

/// The first key of `later` that would overrule what `earlier` says.
fn repeated_key<'a>(earlier: &Table, later: &'a Table) -> Option<&'a Spanned<String>> {
    let mut single = later.items.iter().filter(|(key, _)| !ACCUMULATING.contains(&key.value.as_str()));
    single.find_map(|(key, node)| match (earlier.get(&key.value)?.table(), node.table()) {
        (Some(earlier), Some(later)) => {
            later.items.iter().map(|(key, _)| key).find(|key| earlier.get(&key.value).is_some())
        }
        _ => Some(key),
    })
}

impl<'a> Entry<'a> {
    pub(crate) fn name(&self) -> &'a str {
        &self.key.value
    }

    /// Whether files of format 1 speak of it and give it no types, traits, rules or verify hook. The importer writes
    /// that format, in which this says that nothing is known of the op.
    pub(crate) fn is_left_open(&self) -> bool {
        let has_checks = |table: &&Table| {
            ["traits", "rules"].iter().any(|key| table.get(key).is_some_and(|node| !node.texts().is_empty()))
                || !table.items_of("types").is_empty()
                || table.items_of("hooks").iter().any(|(hook, _)| hook.value == "verify")
        };
        !self.format_1.is_empty() && !self.format_1.iter().any(has_checks)
    }

    /// The strongest value of `key`.
    pub(crate) fn get(&self, key: &str) -> Option<&'a Node> {
        let mut found = None;
        for table in &self.tables {
            found = table.get(key).or(found);
        }
        found
    }

    pub(crate) fn text(&self, key: &str) -> Option<Spanned<String>> {
        self.get(key)?.text()
    }

    pub(crate) fn summary(&self) -> String {
        self.text("summary").unwrap_or_default().value
    }

    pub(crate) fn word(&self, key: &str) -> Option<u32> {
        match self.get(key)?.value {
            Value::Number(number) => u32::try_from(number).ok(),
            _ => None,
        }
    }

    pub(crate) fn flag(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Node { value: Value::Flag(true), .. }))
    }

    /// The strings of the strongest array under `key`.
    pub(crate) fn texts(&self, key: &str) -> Vec<Spanned<String>> {
        self.get(key).map(Node::texts).unwrap_or_default()
    }

    /// The strings of every array under `key`, weakest first.
    pub(crate) fn accumulated(&self, key: &str) -> Vec<Spanned<String>> {
        let mut all = Vec::new();
        for table in &self.tables {
            if let Some(node) = table.get(key) {
                all.append(&mut node.texts());
            }
        }
        all
    }

    /// Each table of every array under `key`, weakest first, as an entry of its own.
    pub(crate) fn records(&self, key: &str) -> Vec<Entry<'a>> {
        let mut all = Vec::new();
        for table in &self.tables {
            for (key, node) in table.items.iter().filter(|(name, _)| name.value == key) {
                for table in node.list().iter().filter_map(Node::table) {
                    let (set, family) = (self.set, self.family);
                    all.push(Entry {
                        key,
                        set,
                        family,
                        imported: None,
                        authored: vec![table],
                        format_1: Vec::new(),
                        tables: vec![table],
                    });
                }
            }
        }
        all
    }

    /// The tables under `key`, merged by their keys.
    pub(crate) fn merged(&self, key: &str) -> Vec<&'a (Spanned<String>, Node)> {
        let mut all: Vec<&(Spanned<String>, Node)> = Vec::new();
        let mut positions = LeanMap::new();
        for item in self.tables.iter().flat_map(|table| table.items_of(key)) {
            let index = *positions.entry(&item.0.value).or_insert(all.len());
            match all.get_mut(index) {
                Some(weaker) => *weaker = item,
                None => all.push(item),
            }
        }
        all
    }

    /// [`Entry::merged`] for tables of strings. An empty string takes back what a class said.
    pub(crate) fn merged_texts(&self, key: &str) -> Vec<(Spanned<String>, Spanned<String>)> {
        let mut all = Vec::new();
        for (name, node) in self.merged(key) {
            all.add_all(node.text().filter(|text| !text.value.is_empty()).map(|text| (name.clone(), text)));
        }
        all
    }

    /// Whether the strongest value of `key` came from a grammar, whose names nobody can be asked to mend.
    pub(crate) fn is_imported(&self, key: &str) -> bool {
        self.imported.is_some() && self.tables[1..].iter().all(|table| table.get(key).is_none())
    }

    /// The facts that were authored over an imported entry.
    fn corrections(&self) -> Vec<&'a (Spanned<String>, Node)> {
        if self.imported.is_none() || self.authored.is_empty() {
            return Vec::new();
        }
        let authored = self.tables[1..].iter().flat_map(|table| &table.items);
        // An enumerant's `value` is its number. An op's is what it computes, of which the grammar says nothing.
        let is_formula = |key: &str, node: &Node| key == "value" && node.as_str().is_some();
        authored.filter(|(key, node)| FACTS.contains(&key.value.as_str()) && !is_formula(&key.value, node)).gather()
    }

    pub(crate) fn require_reason_for_corrections(&self, errors: &mut Vec<SpecError>) {
        if let (Some((key, _)), None) = (self.corrections().first(), self.get("reason")) {
            let error = SpecError::new(key.origin, format!("`{}` corrects the grammar without a reason", key.value));
            errors.push(error.help("add `reason = \"...\"` to say what the grammar has wrong"));
        }
    }

    pub(crate) fn find_needless_corrections(&self, found: &mut Vec<SpecError>) {
        for (key, node) in self.corrections() {
            let imported = self.imported.and_then(|table| table.get(&key.value));
            let is_empty = matches!(&node.value, Value::List(nodes) if nodes.is_empty());
            if imported.map_or(is_empty, |imported| imported.says_the_same_as(node)) {
                let message = format!("the correction of `{}` in `{}` is no longer needed", key.value, self.name());
                found.push(SpecError::new(key.origin, message).help("the grammar now says the same"));
            }
        }
    }
}
