//! Maps, a sort, iterator helpers and a spelling hint that are quick to compile.
//!
//! rustc compiles the standard library's again for each key, item and closure. In the crates that every user builds,
//! that was most of the machine code of a debug build. These keep the part that depends on a type to a few lines.
//!
//! This crate serves opsmith's others, and promises nothing.

mod gather;
mod map;
mod nearest;
mod set;
mod slots;
mod sort;
mod stepwise;

pub use gather::{Collection, Gather};
pub use map::{LeanMap, MapEntry};
pub use nearest::nearest;
pub use set::LeanSet;
pub use slots::{Candidates, Slots, hash_of};
pub use sort::{sort, sort_by, sort_by_key};
pub use stepwise::stepwise;
