//! Finds and reads the Khronos grammar files.

mod object;
mod parse;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use self::object::Object;
use crate::facts::{Edition, Facts, LAST_AUTHORED_VERSION, Operand, Set, Unit, parse_version};
use crate::site::{Source, Traced};
use crate::{Error, names, write};

const CORE_FILE: &str = "spirv.core.grammar.json";

/// Where a checkout of SPIRV-Headers keeps the current grammar.
pub(crate) const CHECKOUT_FOLDER: &str = "include/spirv/unified1";

/// What some grammar files say.
#[derive(Debug, Default)]
pub(crate) struct Grammar {
    pub(crate) facts: Facts,
    /// What was in them and is not in the facts.
    pub(crate) notes: Vec<String>,
}

/// Reads a file, a folder or a checkout, as an update to `current`.
pub(crate) fn read(path: &Path, imports: &mut ImportNames, current: &Facts) -> Result<Grammar, Error> {
    let notes = RefCell::new(Vec::new());
    let mut facts = Facts::default();
    let mut paths = BTreeMap::<Option<String>, PathBuf>::new();
    for path in list(path)? {
        let source = Source::read(&path)?;
        let mut file = Object::root(&source, &notes)?;
        let key = if file.has("magic_number") || file.has("major_version") {
            read_core(&mut file, &mut facts)?;
            None
        } else {
            let (version, revision) = (file.number("version")?, file.number("revision")?.unwrap_or(1));
            let unit = parse::unit(&mut file, false, &mut facts.kinds)?;
            let import = imports.take(&path, current)?;
            let known = current.sets.iter().find(|(_, set)| set.import == import);
            let key = known.map_or_else(|| names::set_key(&import), |(key, _)| key.clone());
            if let Some(other) = current.sets.get(&key).filter(|other| other.import != import) {
                return Err(Error::in_file(
                    &path,
                    format!("the key `{key}` already belongs to the set {:?}", other.import),
                ));
            }
            let import_version = import.ends_with('.').then(|| version.unwrap_or(revision).to_string());
            let edition = (version.unwrap_or(0), revision);
            facts.sets.insert(key.clone(), Set { import, import_version, edition, unit, site: file.site() });
            Some(key)
        };
        if let Some(first) = paths.insert(key, path.clone()) {
            return Err(Error::in_file(&path, format!("it describes the same instruction set as {}", first.display())));
        }
    }

    let core = if facts.edition.is_some() { &facts.core } else { &current.core };
    // With no core grammar, the enums may be the built-in ones, which only the spec checker knows.
    for key in paths.keys().filter(|_| !core.instructions.is_empty()) {
        let unit = key.as_ref().map_or(core, |key| &facts.sets[key].unit);
        check_kinds(unit, core, key.is_none())?;
    }
    let mut notes = notes.into_inner();
    facts.kinds.retain(|name, _| {
        let is_known = parse::KNOWN_KINDS.contains(&name.as_str());
        notes.extend((!is_known).then(|| format!("unknown operand kind `{name}` has no user and was not imported")));
        is_known
    });
    Ok(Grammar { facts, notes })
}

/// The grammar files at `path`.
fn list(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let nested = path.join(CHECKOUT_FOLDER);
    let folder = if nested.is_dir() { &nested } else { path };
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| Error::in_file(folder, error))?;
    files.retain(|file| file.ends_with(CORE_FILE) || set_name(file).is_some());
    files.sort();
    if files.is_empty() {
        let message = format!("no {CORE_FILE} or extinst.*.grammar.json here or in {CHECKOUT_FOLDER}");
        return Err(Error::in_file(path, message));
    }
    Ok(files)
}

/// The `NAME` of `extinst.NAME.grammar.json`.
fn set_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_prefix("extinst.")?.strip_suffix(".grammar.json")
}

fn read_core(file: &mut Object, facts: &mut Facts) -> Result<(), Error> {
    let mut number = |key: &str| file.number(key).and_then(|number| file.require(key, number));
    let (major, minor, revision) = (number("major_version")?, number("minor_version")?, number("revision")?);
    let version = format!("{major}.{minor}");
    let (major, minor) = parse_version(&version).ok_or_else(|| {
        file.error("major_version", format!("the version {version} does not fit in a binary's header"))
    })?;
    facts.new_versions = (0..=minor).map(|minor| (major, minor)).filter(|it| *it > LAST_AUTHORED_VERSION).collect();
    facts.core = parse::unit(file, true, &mut facts.kinds)?;
    let enumerants: usize = facts.core.enums.values().map(|it| it.enumerants.len()).sum();
    let entries = facts.core.instructions.len() + enumerants;
    facts.edition = Some(Edition { version, revision, entries, fingerprint: fingerprint(&facts.core) });
    Ok(())
}

/// FNV-1a over the facts as they are written, so that line ends and spacing in the JSON do not count.
fn fingerprint(core: &Unit) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let mut toml = Traced::default();
    write::unit(&mut toml, core);
    format!("{:016x}", toml.text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// The import names from the command line that no file has taken yet.
pub(crate) struct ImportNames {
    given: Vec<String>,
    is_single_file: bool,
}

impl ImportNames {
    /// Each of `given` is `IMPORT` or `FILE=IMPORT`, and names an extended set that the importer does not know.
    pub(crate) fn new(given: &[String], is_single_file: bool) -> ImportNames {
        ImportNames { given: given.to_vec(), is_single_file }
    }

    /// Fails if a name was of no use.
    pub(crate) fn finish(self) -> Result<(), Error> {
        Error::check(self.given.iter().map(|it| format!("no extended set here takes the import name {it:?}")).collect())
    }

    /// The import string of the set in the file at `path`.
    fn take(&mut self, path: &Path, current: &Facts) -> Result<String, Error> {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        // Khronos names a set's file after its import string, so a set that was named once is found again.
        let letters = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_lowercase();
        let known = set_name(path).and_then(|name| {
            let mut imports = current.sets.values().map(|set| set.import.as_str());
            names::known_import(name).or_else(|| imports.find(|import| letters(import) == letters(name)))
        });
        let prefix = format!("{file_name}=");
        let takes_bare_name = self.is_single_file || known.is_none();
        let named = self.given.iter().position(|given| given.starts_with(&prefix));
        let bare = || self.given.iter().position(|given| takes_bare_name && !given.contains('='));
        let import = match (named.or_else(bare), known) {
            (Some(index), _) => self.given.remove(index).trim_start_matches(&prefix).to_owned(),
            (None, Some(known)) => known.to_owned(),
            (None, None) => {
                let flag = if self.is_single_file { "NAME".to_owned() } else { format!("{prefix}NAME") };
                return Err(Error::in_file(
                    path,
                    format!(
                        "the import name of this extended set is unknown\n\
                         help: pass `--import-name {flag}`, with the string that OpExtInstImport takes; \
                         end it in `.*` if a version follows"
                    ),
                ));
            }
        };
        if import.is_empty() || import.contains('\0') {
            return Err(Error::in_file(path, format!("{import:?} cannot be an import name")));
        }
        Ok(import.strip_suffix(".*").map_or_else(|| import.clone(), |stem| format!("{stem}.")))
    }
}

/// Refuses an operand whose words could not be told from the next one's.
fn check_kinds(unit: &Unit, core: &Unit, is_core: bool) -> Result<(), Error> {
    let instructions = unit.instructions.iter().map(|it| (&it.entry, parse::grammar_name(it, is_core)));
    let enumerants = unit
        .enums
        .iter()
        .flat_map(|(name, it)| it.enumerants.iter().map(move |entry| (entry, format!("{name}.{}", entry.name))));
    for (entry, user) in instructions.chain(enumerants) {
        for Operand { kind, site, .. } in &entry.operands {
            let is_enum = unit.enums.contains_key(kind) || core.enums.contains_key(kind);
            if !is_enum && !parse::KNOWN_KINDS.contains(&kind.as_str()) {
                return Err(site.narrowed_to(kind).error(format!(
                    "unknown operand kind `{kind}`, first used by `{user}`: it is neither an enum of the grammar \
                     nor an id or literal whose encoding this version of opsmith knows"
                )));
            }
        }
    }
    Ok(())
}
