//! Imports the Khronos SPIR-V grammar as opsmith specs.

mod error;
mod facts;
mod grammar;
mod names;
mod write;

use std::collections::BTreeMap;
use std::path::Path;

pub use error::Error;

/// The imported specs of the grammar at `path`: the text of each file, by its name.
pub fn import(path: &Path) -> Result<BTreeMap<String, String>, Error> {
    let grammar = grammar::read(path, &[], &facts::Facts::default())?;
    Error::check(grammar.notes)?;
    Ok(write::files(&grammar.facts))
}
