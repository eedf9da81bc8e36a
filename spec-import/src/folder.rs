//! A specs folder on disk.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use tempfile::TempPath;

use crate::Error;

/// The name of the lock file in a specs folder.
pub(crate) const LOCK_FILE: &str = "specs.lock";

/// A TOML file, without a byte-order mark or carriage returns.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SpecFile {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

impl SpecFile {
    fn read(path: PathBuf) -> Result<SpecFile, Error> {
        let text = fs::read_to_string(&path).map_err(|error| Error::in_file(&path, error))?;
        Ok(SpecFile { path, text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n") })
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|error| {
            let before = self.text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
            Error::new(format!("{}:{line}:{column}: {}", self.path.display(), error.message()))
        })
    }
}

/// What a specs folder holds. One that does not exist holds nothing.
pub(crate) struct Folder {
    pub(crate) root: PathBuf,
    pub(crate) imported: Vec<SpecFile>,
    pub(crate) authored: Vec<SpecFile>,
    pub(crate) lock: Option<SpecFile>,
}

/// The new text of each file that differs, or `None` for one that goes.
pub(crate) type Changes = BTreeMap<PathBuf, Option<String>>;

impl Folder {
    pub(crate) fn read(root: &Path) -> Result<Folder, Error> {
        let lock = root.join(LOCK_FILE);
        Ok(Folder {
            root: root.to_owned(),
            imported: read_all(&root.join("imported"))?,
            authored: [read_all(&root.join("authored"))?, read_all(root)?].concat(),
            lock: lock.exists().then(|| SpecFile::read(lock)).transpose()?,
        })
    }

    /// Places files, given by name, in the `imported` folder.
    pub(crate) fn place_imported(&self, files: BTreeMap<String, String>) -> Vec<SpecFile> {
        files.into_iter().map(|(name, text)| SpecFile { path: self.root.join("imported").join(name), text }).collect()
    }

    /// What it takes for the folder to hold just these imported files and this lock.
    pub(crate) fn changes(&self, imported: Vec<SpecFile>, lock: String) -> Changes {
        let old = || self.imported.iter().chain(&self.lock);
        let mut changes: Changes = old().map(|file| (file.path.clone(), None)).collect();
        for file in imported.into_iter().chain([SpecFile { path: self.root.join(LOCK_FILE), text: lock }]) {
            if old().any(|old| *old == file) {
                changes.remove(&file.path);
            } else {
                changes.insert(file.path, Some(file.text));
            }
        }
        changes
    }
}

fn read_all(folder: &Path) -> Result<Vec<SpecFile>, Error> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match entries {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        paths => paths.map_err(|error| Error::in_file(folder, error))?,
    };
    // Editors leave hidden files.
    let is_spec = |name: &[u8]| name.ends_with(b".toml") && !name.starts_with(b".");
    paths.retain(|path| path.file_name().is_some_and(|name| is_spec(name.as_encoded_bytes())));
    paths.sort();
    paths.into_iter().map(SpecFile::read).collect()
}

/// Makes the changes. Every file is written beside its place before any is replaced, so a full disk changes nothing.
pub(crate) fn apply(changes: &Changes) -> Result<(), Error> {
    let mut created = Vec::new();
    let writes = changes.iter().filter_map(|(path, text)| Some((path, text.as_ref()?)));
    let staged = writes.map(|(path, text)| match stage(path, text, &mut created) {
        Ok(draft) => Ok((path, draft)),
        Err(error) => Err(Error::in_file(path, error)),
    });
    let staged = staged.collect::<Result<Vec<_>, _>>().inspect_err(|_| {
        // The first error is the one to report, and a folder that cannot be removed is empty.
        created.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    })?;
    for (path, draft) in staged {
        draft.persist(path).map_err(|error| Error::in_file(path, error.error))?;
    }
    let mut removed = changes.iter().filter(|(_, text)| text.is_none());
    removed.try_for_each(|(path, _)| fs::remove_file(path).map_err(|error| Error::in_file(path, error)))
}

fn stage(path: &Path, text: &str, created: &mut Vec<PathBuf>) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(path);
    let missing: Vec<_> = folder.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        created.push(folder.to_owned());
    }
    // Unlike a temporary file's, these permissions follow the umask.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    draft.write_all(text.as_bytes())?;
    Ok(draft.into_temp_path())
}
