//! One update, from start to end: read, merge, check, compare with the lock, and only then write.

use std::path::{Path, PathBuf};

use opsmith_op_defs::{Layer, Mistake, Specs};

use crate::commit::{self, Guard};
use crate::facts::{EntryPath, Facts};
use crate::folder::{Folder, IMPORTED, LOCK_FILE, SpecFile};
use crate::grammar::ImportNames;
use crate::lock::Lock;
use crate::report::{Report, Section};
use crate::site::Traced;
use crate::{Error, advice, git, grammar, merge, review, stored, write};

/// The repository that holds the Khronos grammar.
pub const KHRONOS_URL: &str = "https://github.com/KhronosGroup/SPIRV-Headers";

#[derive(Clone, Debug)]
enum Source {
    Path(PathBuf),
    Git { url: String, revision: String },
}

/// Brings a specs folder up to a grammar, and its lock file up to the specs.
///
/// ```no_run
/// # fn main() -> Result<(), opsmith_spec_import::Error> {
/// let plan = opsmith_spec_import::Update::new("specs").grammar("SPIRV-Headers").plan()?;
/// print!("{}", plan.report());
/// plan.apply()
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Update {
    specs: PathBuf,
    source: Option<Source>,
    import_names: Vec<String>,
    allow_older: bool,
    allow_breaking: bool,
}

/// An update that has been checked and not yet written. Other updates of its folder wait until it is dropped.
#[derive(Debug)]
pub struct Plan {
    report: Report,
    guard: Guard,
    before: Folder,
    after: Vec<SpecFile>,
}

impl Plan {
    /// What the update changes.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Writes the imported files and the lock file. All of them take effect or none, even if the process is killed.
    pub fn apply(self) -> Result<(), Error> {
        commit::replace(self.guard, &self.before, &self.after)
    }
}

impl Update {
    /// An update of the folder `specs`, which need not exist. Given no grammar, it updates the lock file alone.
    pub fn new(specs: impl Into<PathBuf>) -> Update {
        Update {
            specs: specs.into(),
            source: None,
            import_names: Vec::new(),
            allow_older: false,
            allow_breaking: false,
        }
    }

    /// Takes the grammar from one file, a folder of them, or a checkout of SPIRV-Headers.
    pub fn grammar(self, path: impl Into<PathBuf>) -> Update {
        Update { source: Some(Source::Path(path.into())), ..self }
    }

    /// Takes the grammar from a tag, branch or commit of a git repository, such as [`KHRONOS_URL`].
    pub fn git(self, url: impl Into<String>, revision: impl Into<String>) -> Update {
        Update { source: Some(Source::Git { url: url.into(), revision: revision.into() }), ..self }
    }

    /// Gives the string that `OpExtInstImport` takes for an extended set that the importer does not know, as `NAME`
    /// or, among several such sets, `FILE=NAME`. End it in `.*` if a version follows.
    pub fn import_name(mut self, name: impl Into<String>) -> Update {
        self.import_names.push(name.into());
        self
    }

    /// Accepts a grammar that is older than the one that the specs came from.
    pub fn allow_older(self, allow_older: bool) -> Update {
        Update { allow_older, ..self }
    }

    /// Accepts changes that break callers, and rewrites their lines of the lock file.
    pub fn allow_breaking(self, allow_breaking: bool) -> Update {
        Update { allow_breaking, ..self }
    }

    /// Works out and checks the update. This writes nothing to the specs folder.
    pub fn plan(&self) -> Result<Plan, Error> {
        let checkout;
        let grammar = match &self.source {
            Some(Source::Path(path)) => Some(path.as_path()),
            Some(Source::Git { url, revision }) => {
                checkout = git::fetch(url, revision)?;
                Some(checkout.path())
            }
            None => None,
        };
        let guard = Guard::wait_for(&self.specs)?;
        let folder = Folder::read(&self.specs)?;
        let old = stored::facts(&folder.imported)?;
        let mut report = Report { title: "Lock file of the specs".to_owned(), ..Report::default() };
        let (new, added, imported) = match grammar {
            Some(grammar) => {
                let (new, added) = self.merge(grammar, &old, &mut report)?;
                let in_folder = |(name, toml)| (self.specs.join(IMPORTED).join(name), toml);
                let imported = write::files(&new).into_iter().map(in_folder).collect();
                (new, added, imported)
            }
            None if folder.imported.is_empty() && folder.authored.is_empty() => {
                return Err(Error::in_file(&self.specs, "there are no specs here"));
            }
            None => (old.clone(), Vec::new(), untraced(&folder.imported)),
        };
        let specs = load(&imported, &folder.authored);
        let dialect = specs.check().map_err(|report| unsound(&report.mistakes))?;
        review::authored(&specs, &folder.authored, &new, &mut report);
        review::added(&dialect, &added, &mut report);

        let mut lock = match &folder.lock {
            Some(file) => file.parse()?,
            // Specs that were never locked still have users, if they are sound.
            None => {
                let before = load(&untraced(&folder.imported), &folder.authored).check();
                before.map(|it| Lock::of(&it)).unwrap_or_default()
            }
        };
        let current = Lock::of(&dialect);
        let breaches = lock.breaches(&current);
        if !self.allow_breaking {
            Error::check(advice::explain(&breaches, &old, &new, &folder))?;
        }
        for breach in breaches {
            lock.remove(&breach.rust_path);
            report.add(Section::Broken, breach.upgrade_step());
        }
        lock.extend(current);

        let mut after: Vec<_> = imported.into_iter().map(|(path, toml)| SpecFile { path, text: toml.text }).collect();
        after.push(SpecFile { path: self.specs.join(LOCK_FILE), text: lock.to_toml() });
        report.changed_files = folder.differences(&after);
        Ok(Plan { report, guard, before: folder, after })
    }

    fn merge(&self, path: &Path, old: &Facts, report: &mut Report) -> Result<(Facts, Vec<EntryPath>), Error> {
        let mut import_names = ImportNames::new(&self.import_names, !path.is_dir());
        let grammar = grammar::read(path, &mut import_names, old)?;
        import_names.finish()?;
        if let Some(reason) = merge::older_because(old, &grammar.facts).filter(|_| !self.allow_older) {
            return Err(Error::new(format!(
                "the grammar is older than the specs in {}: {reason}\nhelp: pass --force to import it all the same",
                self.specs.display()
            )));
        }
        grammar.notes.into_iter().for_each(|note| report.add(Section::NotImported, note));
        report.title = match (&old.edition, &grammar.facts.edition) {
            (Some(old), Some(new)) if old != new => {
                format!("From {old} (grammar {}) to {new} (grammar {})", old.fingerprint, new.fingerprint)
            }
            (_, Some(new)) => format!("{new} (grammar {})", new.fingerprint),
            (_, None) => "Extended instruction sets".to_owned(),
        };
        let is_whole = path.is_dir() && grammar.facts.edition.is_some();
        Ok(merge::merge(old, grammar.facts, is_whole, report))
    }
}

fn untraced(files: &[SpecFile]) -> Vec<(PathBuf, Traced)> {
    files.iter().map(|file| (file.path.clone(), Traced::new(file.text.clone()))).collect()
}

fn load(imported: &[(PathBuf, Traced)], authored: &[SpecFile]) -> Specs {
    let mut specs = Specs::new();
    imported.iter().for_each(|(path, toml)| toml.clone().add_to(&mut specs, path));
    authored.iter().for_each(|file| specs.add_toml(&file.path.to_string_lossy(), &file.text, Layer::Authored));
    specs
}

/// The mistakes that the specs would have after the update.
fn unsound(mistakes: &[Mistake]) -> Error {
    let last = "nothing was written, since the specs would have these mistakes".to_owned();
    Error::from_messages(mistakes.iter().map(Mistake::unlabelled).chain([last]).collect())
}
