//! Imports the Khronos SPIR-V grammar, and the records of MLIR's ODS, as opsmith specs.
//!
//! This crate serves opsmith's generator. Its API may change in any release.
//!
//! [`Update`] keeps a specs folder up with the grammar, and never takes away a name or a shape that users rely on.
//! [`add_grammar`] and [`read_specs`] turn grammars into specs in memory. [`OdsImport`] translates a dialect of MLIR.

mod advice;
mod commit;
mod error;
mod facts;
mod folder;
mod git;
mod grammar;
mod in_memory;
mod lock;
mod merge;
mod names;
mod ods;
mod report;
mod review;
mod site;
mod stored;
mod update;
mod write;

pub use error::Error;
pub use in_memory::{add_grammar, read_specs};
pub use ods::{Gap, OdsImport, OdsPlan};
pub use report::Report;
pub use update::{KHRONOS_URL, Plan, Update};
