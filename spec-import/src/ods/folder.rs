//! Puts imported specs into a folder.

use std::path::{Path, PathBuf};

use opsmith_op_defs::{Layer, Specs};

use super::output::quoted;
use super::{MARK, OdsImport};
use crate::Error;
use crate::commit::{self, Guard};
use crate::folder::{Folder, IMPORTED, SpecFile};

/// What an import would make of a folder.
#[derive(Debug)]
pub struct OdsPlan {
    guard: Guard,
    before: Folder,
    after: Vec<SpecFile>,
}

impl OdsImport {
    /// Checks that the folder at `root` may take these specs, and that its authored ones fit them. Writes nothing.
    pub fn plan(&self, root: &Path) -> Result<OdsPlan, Error> {
        let (guard, before) = (Guard::wait_for(root)?, Folder::read(root)?);
        let own = format!("dialect = {}", quoted(&self.dialect));
        if let Some(file) =
            before.owned().find(|file| !file.text.starts_with(MARK) || !file.text.lines().any(|line| line == own))
        {
            let cause = format!(
                "no import of `{}` wrote this file\nhelp: give each dialect a folder, and keep your own specs in `authored`",
                self.dialect
            );
            return Err(Error::in_file(&file.path, cause));
        }
        let after: Vec<_> =
            self.texts().map(|(name, text)| SpecFile { path: root.join(IMPORTED).join(name), text }).collect();
        if !before.authored.is_empty() {
            let mut specs = Specs::new();
            for (files, layer) in [(&after, Layer::Imported), (&before.authored, Layer::Authored)] {
                files.iter().for_each(|file| specs.add_toml(&file.path.display().to_string(), &file.text, layer));
            }
            specs.check().map_err(|report| {
                Error::in_file(root, format_args!("the authored specs do not fit the import\n{report}"))
            })?;
        }
        Ok(OdsPlan { guard, before, after })
    }
}

impl OdsPlan {
    /// The files that it would write or delete.
    pub fn changed_files(&self) -> Vec<PathBuf> {
        self.before.differences(&self.after)
    }

    /// Changes them all, or none.
    pub fn apply(self) -> Result<(), Error> {
        commit::replace(self.guard, &self.before, &self.after)
    }
}
