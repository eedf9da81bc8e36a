//! Replaces the files that an update owns, all or none.
//!
//! They are all written to a draft folder, and one rename makes that the [`PENDING_UPDATE`]. From then on readers take
//! them from there, while they are copied to their places. The next update ends a copying that was cut short.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use opsmith_op_defs::PENDING_UPDATE;

use crate::Error;
use crate::folder::{self, Folder, IMPORTED, SpecFile, moved};

/// The folder that holds an update before it takes effect, and again when it is being deleted.
const DRAFT_FOLDER: &str = ".update-draft";

/// The file that a copy is written to, beside its place.
const DRAFT_FILE: &str = ".update-file";

/// How every imported file starts. No other is ever deleted.
const WRITTEN_BY: &str = "# Written by `opsmith ";

/// The sole right to update a folder, if that exists. The system takes it back when the process ends.
#[derive(Debug)]
pub(crate) struct Guard(Option<File>);

impl Guard {
    pub(crate) fn wait_for(root: &Path) -> Result<Guard, Error> {
        // Only Unix can lock a folder.
        let lock = || File::open(root).and_then(|folder| folder.lock().map(|()| folder));
        at(root, (cfg!(unix) && root.is_dir()).then(lock).transpose()).map(Guard)
    }
}

/// Makes `after` the owned files of a folder, which must still be as it was `before`.
pub(crate) fn replace(mut guard: Guard, before: &Folder, after: &[SpecFile]) -> Result<(), Error> {
    let (root, imported) = (&before.root, before.root.join(IMPORTED));
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let created: Vec<_> = imported.ancestors().take_while(is_missing).collect();
    if guard.0.is_none() {
        at(root, fs::create_dir_all(root))?;
        guard = Guard::wait_for(root)?;
    }
    if Folder::read(root)? != *before {
        return Err(Error::in_file(root, "the specs changed meanwhile, so nothing was written; run the update again"));
    }
    finish(root)?;
    if !before.differences(after).is_empty() {
        begin(root, after).inspect_err(|_| {
            // The first error is the one to report.
            let _ = fs::remove_dir_all(root.join(DRAFT_FOLDER));
            created.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        })?;
        finish(root)?;
    }
    drop(guard);
    Ok(())
}

/// Makes `files` the pending update.
fn begin(root: &Path, files: &[SpecFile]) -> Result<(), Error> {
    let draft = root.join(DRAFT_FOLDER);
    at(root, fs::create_dir_all(draft.join(IMPORTED)))?;
    for SpecFile { path, text } in files {
        at(path, fs::write(moved(path, root, &draft), text))?;
    }
    if files.iter().any(|file| file.path.starts_with(root.join(IMPORTED))) {
        // A folder that cannot be written must stop the update while it can still be undone.
        let (folder, probe) = (root.join(IMPORTED), root.join(IMPORTED).join(DRAFT_FILE));
        at(&folder, fs::create_dir_all(&folder).and_then(|()| fs::write(&probe, "")))?;
        at(&folder, fs::remove_file(probe))?;
    }
    at(root, fs::rename(draft, root.join(PENDING_UPDATE)))
}

/// Copies any pending update into place, and deletes all drafts. It can be cut short and run again.
fn finish(root: &Path) -> Result<(), Error> {
    let (pending, draft) = (root.join(PENDING_UPDATE), root.join(DRAFT_FOLDER));
    if draft.exists() {
        at(&draft, fs::remove_dir_all(&draft))?;
    }
    let probe = root.join(IMPORTED).join(DRAFT_FILE);
    if probe.exists() {
        at(&probe, fs::remove_file(&probe))?;
    }
    if !pending.is_dir() {
        return Ok(());
    }
    for file in Folder::read(root)?.owned() {
        if !SpecFile::read(file.path.clone()).is_ok_and(|old| old == *file) {
            let copy = file.path.with_file_name(DRAFT_FILE);
            at(&file.path, fs::write(&copy, &file.text).and_then(|()| fs::rename(&copy, &file.path)))?;
        }
    }
    for SpecFile { path, text } in folder::read_all(&root.join(IMPORTED))? {
        if text.starts_with(WRITTEN_BY) && !moved(&path, root, &pending).exists() {
            at(&path, fs::remove_file(&path))?;
        }
    }
    at(root, fs::rename(pending, &draft).and_then(|()| fs::remove_dir_all(&draft)))
}

fn at<T>(path: &Path, result: io::Result<T>) -> Result<T, Error> {
    result.map_err(|error| Error::in_file(path, error))
}
