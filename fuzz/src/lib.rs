//! What the fuzz targets share: the properties that they assert, and mutators that keep an input well formed.

pub mod mutate;
#[cfg(feature = "dialects")]
pub mod programs;
pub mod specs;
