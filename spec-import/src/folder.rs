//! A specs folder on disk.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use opsmith_op_defs::PENDING_UPDATE;
use serde::de::DeserializeOwned;

use crate::Error;

/// The name of the lock file in a specs folder.
pub(crate) const LOCK_FILE: &str = "specs.lock";

/// The name of the folder of imported specs in a specs folder.
pub(crate) const IMPORTED: &str = "imported";

/// A TOML file, without a byte-order mark or carriage returns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SpecFile {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

impl SpecFile {
    pub(crate) fn read(path: PathBuf) -> Result<SpecFile, Error> {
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
#[derive(Debug, PartialEq)]
pub(crate) struct Folder {
    pub(crate) root: PathBuf,
    pub(crate) imported: Vec<SpecFile>,
    pub(crate) authored: Vec<SpecFile>,
    pub(crate) lock: Option<SpecFile>,
}

impl Folder {
    /// Reads the folder as it is once any pending update has ended.
    pub(crate) fn read(root: &Path) -> Result<Folder, Error> {
        let pending = root.join(PENDING_UPDATE);
        let from = if pending.is_dir() { &pending } else { root };
        let in_root = |file: SpecFile| SpecFile { path: moved(&file.path, from, root), ..file };
        let lock = from.join(LOCK_FILE);
        Ok(Folder {
            root: root.to_owned(),
            imported: read_all(&from.join(IMPORTED))?.into_iter().map(in_root).collect(),
            authored: [read_all(&root.join("authored"))?, read_all(root)?].concat(),
            lock: lock.exists().then(|| SpecFile::read(lock)).transpose()?.map(in_root),
        })
    }

    /// The files that an update owns.
    pub(crate) fn owned(&self) -> impl Iterator<Item = &SpecFile> {
        self.imported.iter().chain(&self.lock)
    }

    /// The files to write or delete for the owned ones to be just `new`.
    pub(crate) fn differences(&self, new: &[SpecFile]) -> Vec<PathBuf> {
        let (old, new): (BTreeSet<_>, BTreeSet<_>) = (self.owned().collect(), new.iter().collect());
        let mut paths: Vec<_> = old.symmetric_difference(&new).map(|file| file.path.clone()).collect();
        paths.dedup();
        paths
    }
}

/// The place in the folder `to` that `path` has in the folder `from`.
pub(crate) fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.join(path.strip_prefix(from).unwrap_or(path))
}

pub(crate) fn read_all(folder: &Path) -> Result<Vec<SpecFile>, Error> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match entries {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        paths => paths.map_err(|error| Error::in_file(folder, error))?,
    };
    // Editors leave hidden files.
    let is_spec = |name: &[u8]| name.to_ascii_lowercase().ends_with(b".toml") && !name.starts_with(b".");
    paths.retain(|path| path.file_name().is_some_and(|name| is_spec(name.as_encoded_bytes())));
    paths.sort();
    paths.into_iter().map(SpecFile::read).collect()
}
