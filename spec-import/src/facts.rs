//! What a grammar says, in the shape that imported specs store it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Deserialize;

use crate::site::Site;

/// The enum of SPIR-V's versions, which no grammar has.
pub(crate) const VERSION_ENUM: &str = "Version";

/// Stored specs author that enum up to here. Later versions join it from the header of the grammar.
pub(crate) const LAST_AUTHORED_VERSION: (u8, u8) = (1, 6);

/// The facts of one or more grammar files.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// Which core grammar they came from, if any.
    pub(crate) edition: Option<Edition>,
    /// The versions of SPIR-V past [`LAST_AUTHORED_VERSION`], as major and minor.
    pub(crate) new_versions: BTreeSet<(u8, u8)>,
    /// The operand kinds that are not enums.
    pub(crate) kinds: BTreeMap<String, Kind>,
    pub(crate) core: Unit,
    /// Extended instruction sets, by key.
    pub(crate) sets: BTreeMap<String, Set>,
    /// The fingerprints of the core grammars that these facts were updated from.
    pub(crate) superseded: BTreeSet<String>,
    /// The entries that have left the grammar, as [`EntryPath::key`] names them.
    pub(crate) retired: BTreeSet<String>,
}

impl Facts {
    /// The core unit, or that of the set with this key.
    pub(crate) fn unit(&self, set: Option<&str>) -> Option<&Unit> {
        set.map_or(Some(&self.core), |key| Some(&self.sets.get(key)?.unit))
    }

    /// The entry that answers to the name in `path`.
    pub(crate) fn find(&self, path: &EntryPath) -> Option<(&Entry, Yields)> {
        let unit = self.unit(path.set.as_deref())?;
        let is_named = |entry: &Entry| entry.names().any(|name| *name == path.name);
        match &path.table {
            Table::Enum(name) => {
                Some((unit.enums.get(name)?.enumerants.iter().find(|entry| is_named(entry))?, Yields::Nothing))
            }
            table => {
                let found = unit.instructions.iter().find(|it| it.table() == *table && is_named(&it.entry))?;
                Some((&found.entry, found.yields))
            }
        }
    }
}

/// Where an instruction or an enumerant is in the specs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EntryPath {
    pub(crate) set: Option<String>,
    pub(crate) table: Table,
    pub(crate) name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Table {
    Op,
    Type,
    /// The enumerants of this enum.
    Enum(String),
}

impl EntryPath {
    /// Its name in [`Facts::retired`].
    pub(crate) fn key(&self) -> String {
        let set = self.set.as_ref().map(|key| format!("set.{key}.")).unwrap_or_default();
        set + self.header().trim_matches(['[', ']'])
    }

    /// The header of its TOML table.
    pub(crate) fn header(&self) -> String {
        match &self.table {
            Table::Op => format!("[op.{}]", self.name),
            Table::Type => format!("[type.{}]", self.name),
            Table::Enum(name) => format!("[enum.{name}.enumerant.{}]", self.name),
        }
    }
}

impl fmt::Display for EntryPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = self.set.as_ref().map(|key| format!("{key}.")).unwrap_or_default();
        match &self.table {
            Table::Op => write!(f, "op `{set}{}`", self.name),
            Table::Type => write!(f, "type `{set}{}`", self.name),
            Table::Enum(name) => write!(f, "enumerant `{set}{name}.{}`", self.name),
        }
    }
}

/// Identifies a core grammar. Its header alone does not: one revision spans many releases.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Edition {
    pub(crate) version: String,
    pub(crate) revision: u32,
    /// How many distinct opcodes and enumerants it has, which orders the releases of one revision.
    pub(crate) entries: usize,
    /// A hash of its facts.
    pub(crate) fingerprint: String,
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SPIR-V {} revision {}", self.version, self.revision)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Kind {
    pub(crate) category: String,
    #[serde(default)]
    pub(crate) bases: Vec<String>,
}

/// The instructions and enums of the core grammar or of one extended set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unit {
    /// By rising opcode.
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) enums: BTreeMap<String, Enum>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Set {
    pub(crate) import: String,
    pub(crate) import_version: Option<String>,
    /// Its grammar's version, or 0, and revision.
    pub(crate) edition: (u32, u32),
    pub(crate) unit: Unit,
    pub(crate) site: Site,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Instruction {
    /// The stem of the file that holds it; empty in an extended set.
    pub(crate) family: String,
    pub(crate) yields: Yields,
    pub(crate) entry: Entry,
}

impl Instruction {
    /// The table that holds it.
    pub(crate) fn table(&self) -> Table {
        if self.yields == Yields::Type { Table::Type } else { Table::Op }
    }
}

/// Which of the two leading words an instruction has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Yields {
    #[default]
    Nothing,
    /// A result type and a result id.
    Value,
    /// A result id alone.
    Id,
    /// A result id that names a type.
    Type,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Enum {
    pub(crate) is_mask: bool,
    /// By rising value.
    pub(crate) enumerants: Vec<Entry>,
    pub(crate) site: Site,
}

/// What instructions and enumerants have in common.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) name: String,
    /// The opcode or the value.
    pub(crate) number: u32,
    pub(crate) aliases: Vec<String>,
    pub(crate) availability: Availability,
    /// An instruction's operands or an enumerant's parameters.
    pub(crate) operands: Vec<Operand>,
    pub(crate) sites: Sites,
}

/// Where a grammar has an entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sites {
    pub(crate) whole: Site,
    pub(crate) name: Site,
    pub(crate) number: Site,
}

impl Entry {
    /// Its name, then its aliases.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    /// Adds an alias, unless the entry already answers to it.
    pub(crate) fn add_alias(&mut self, alias: &str) {
        if !self.names().any(|name| name == alias) {
            self.aliases.push(alias.to_owned());
            self.aliases.sort();
        }
    }

    /// Whether both take the same words, whatever those are called.
    pub(crate) fn has_shape_of(&self, other: &Entry) -> bool {
        self.operands.iter().map(Operand::shape).eq(other.operands.iter().map(Operand::shape))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Operand {
    pub(crate) name: String,
    pub(crate) kind: String,
    /// `?`, `*` or nothing.
    #[serde(default)]
    pub(crate) quantifier: String,
    #[serde(default)]
    pub(crate) aliases: Vec<String>,
    #[serde(skip)]
    pub(crate) site: Site,
}

impl Operand {
    /// Its name, then its aliases.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    pub(crate) fn shape(&self) -> (&str, &str) {
        (&self.kind, &self.quantifier)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Availability {
    /// `1.3` or `none`; absent for 1.0.
    pub(crate) min_version: Option<String>,
    pub(crate) last_version: Option<String>,
    pub(crate) capabilities: Vec<String>,
    pub(crate) extensions: Vec<String>,
    pub(crate) provisional: bool,
}

/// The major and minor numbers of a version such as `1.3`.
pub(crate) fn parse_version(text: &str) -> Option<(u8, u8)> {
    let (major, minor) = text.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}
