//! Reads spec files back: the facts of imported ones, and the entries of authored ones.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Error;
use crate::facts::{
    Availability, Edition, Entry, EntryPath, Enum, Facts, Instruction, Kind, Operand, Table, VERSION_ENUM, Yields,
};
use crate::folder::SpecFile;
use crate::write::MARK;

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    grammar: Overview,
    set: Option<SetKey>,
    #[serde(default)]
    kind: BTreeMap<String, Kind>,
    #[serde(default)]
    op: BTreeMap<String, StoredEntry>,
    #[serde(default, rename = "type")]
    types: BTreeMap<String, StoredEntry>,
    #[serde(default, rename = "enum")]
    enums: BTreeMap<String, StoredEnum>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Overview {
    version: Option<String>,
    revision: u32,
    entries: usize,
    fingerprint: String,
    superseded: BTreeSet<String>,
    retired: BTreeSet<String>,
    sets: BTreeMap<String, (u32, u32)>,
}

/// `set` either puts a file's entries in a set, or holds the definitions of sets.
#[derive(Deserialize)]
#[serde(untagged)]
enum SetKey {
    Member(String),
    Definitions(BTreeMap<String, StoredSet>),
}

#[derive(Deserialize)]
struct StoredSet {
    #[serde(default)]
    import: String,
    import_version: Option<String>,
}

#[derive(Deserialize)]
struct StoredEnum {
    #[serde(default)]
    mask: bool,
    #[serde(default)]
    enumerant: BTreeMap<String, StoredEntry>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredResult {
    Flag(bool),
    Word(String),
}

/// The keys of an entry that the grammar can give.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredEntry {
    #[serde(alias = "value")]
    opcode: u32,
    aliases: Vec<String>,
    min_version: Option<String>,
    last_version: Option<String>,
    #[serde(alias = "implies")]
    capabilities: Vec<String>,
    extensions: Vec<String>,
    provisional: bool,
    result: Option<StoredResult>,
    #[serde(alias = "parameters")]
    operands: Vec<Operand>,
}

impl StoredEntry {
    fn yields(&self) -> Yields {
        match &self.result {
            Some(StoredResult::Flag(true)) => Yields::Value,
            Some(StoredResult::Word(word)) if word == "id" => Yields::Id,
            _ => Yields::Nothing,
        }
    }

    fn into_entry(self, name: String) -> Entry {
        let availability = Availability {
            min_version: self.min_version,
            last_version: self.last_version,
            capabilities: self.capabilities,
            extensions: self.extensions,
            provisional: self.provisional,
        };
        let (number, aliases, operands) = (self.opcode, self.aliases, self.operands);
        Entry { name, number, aliases, availability, operands, ..Entry::default() }
    }
}

/// The facts in imported files.
pub(crate) fn facts(files: &[SpecFile]) -> Result<Facts, Error> {
    let mut facts = Facts::default();
    for source in files {
        if !source.text.starts_with(MARK) {
            let cause = "spec-update did not write this file, and owns the folder\nhelp: move it to ../authored";
            return Err(Error::in_file(&source.path, cause));
        }
        let mut file: File = source.parse()?;
        let Overview { version, revision, entries, fingerprint, superseded, retired, sets } = file.grammar;
        if let Some(version) = version {
            facts.edition = Some(Edition { version, revision, entries, fingerprint });
            let words = file.enums.remove(VERSION_ENUM).into_iter().flat_map(|it| it.enumerant.into_values());
            facts.new_versions = words.map(|it| it.opcode.to_be_bytes()).map(|word| (word[1], word[2])).collect();
        }
        facts.superseded.extend(superseded);
        facts.retired.extend(retired);
        facts.kinds.extend(file.kind);
        let (unit, family) = match file.set {
            Some(SetKey::Member(key)) => (&mut facts.sets.entry(key).or_default().unit, String::new()),
            definitions => {
                if let Some(SetKey::Definitions(definitions)) = definitions {
                    for (key, stored) in definitions {
                        let edition = sets.get(&key).copied().unwrap_or_default();
                        let set = facts.sets.entry(key).or_default();
                        (set.import, set.import_version, set.edition) = (stored.import, stored.import_version, edition);
                    }
                }
                (&mut facts.core, source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned())
            }
        };
        let ops = file.op.into_iter().map(|(name, stored)| (stored.yields(), name, stored));
        let types = file.types.into_iter().map(|(name, stored)| (Yields::Type, name, stored));
        for (yields, name, stored) in ops.chain(types) {
            unit.instructions.push(Instruction { family: family.clone(), yields, entry: stored.into_entry(name) });
        }
        unit.instructions.sort_by_key(|it| it.entry.number);
        for (name, stored) in file.enums {
            let mut enumerants: Vec<_> = stored.enumerant.into_iter().map(|(name, it)| it.into_entry(name)).collect();
            enumerants.sort_by_key(|entry| entry.number);
            unit.enums.insert(name, Enum { is_mask: stored.mask, enumerants, ..Enum::default() });
        }
    }
    Ok(facts)
}

/// An authored file, as far as its keys go.
#[derive(Default, Deserialize)]
#[serde(default)]
struct AuthoredFile {
    set: Option<SetKey>,
    op: Keys,
    #[serde(rename = "type")]
    types: Keys,
    #[serde(rename = "enum")]
    enums: BTreeMap<String, AuthoredEnum>,
}

#[derive(Deserialize)]
struct AuthoredEnum {
    #[serde(default)]
    enumerant: Keys,
}

type Keys = BTreeMap<String, IgnoredAny>;

/// The ops, types and enumerants that an authored file has an entry for. The spec checker reports a malformed file.
pub(crate) fn authored_entries(source: &SpecFile) -> Vec<EntryPath> {
    let Ok(file) = source.parse::<AuthoredFile>() else { return Vec::new() };
    let set = match file.set {
        Some(SetKey::Member(key)) => Some(key),
        Some(SetKey::Definitions(sets)) if sets.len() == 1 => sets.into_keys().next(),
        _ => None,
    };
    let enums = file.enums.into_iter().map(|(name, it)| (Table::Enum(name), it.enumerant));
    let mut entries = Vec::new();
    for (table, stored) in [(Table::Op, file.op), (Table::Type, file.types)].into_iter().chain(enums) {
        let path = |name| EntryPath { set: set.clone(), table: table.clone(), name };
        entries.extend(stored.into_keys().map(path));
    }
    entries
}
