//! Imports the Khronos SPIR-V grammar as opsmith specs.
//!
//! This crate serves opsmith's generator. Its API may change in any release.
//!
//! [`Update`] keeps a specs folder up with the grammar, and never takes away a name or a shape that users rely on.
//! [`import`] turns a grammar into specs in memory, as a build script needs.

mod advice;
mod error;
mod facts;
mod folder;
mod git;
mod grammar;
mod lock;
mod merge;
mod names;
mod report;
mod stored;
mod update;
mod write;

use std::collections::BTreeMap;
use std::path::Path;

pub use error::Error;
pub use report::Report;
pub use update::{KHRONOS_URL, Plan, Update};

/// The imported specs of a grammar file or folder: the text of each TOML file, by its name.
///
/// `import_name` is as for [`Update::import_name`]. With no report to put it in, an unknown key is an error.
pub fn import(grammar: impl AsRef<Path>, import_name: Option<&str>) -> Result<BTreeMap<String, String>, Error> {
    let import_names: Vec<_> = import_name.into_iter().map(str::to_owned).collect();
    let grammar = grammar::read(grammar.as_ref(), &import_names, &facts::Facts::default())?;
    Error::check(grammar.notes)?;
    Ok(write::files(&grammar.facts))
}
