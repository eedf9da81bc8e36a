//! The static form in which specs say what an instruction or an enumerant needs.

use opsmith_ir::descriptor::Compiled;
pub use opsmith_tables::Client;

/// What an instruction or an enumerant needs. Users read it through [`Requirement`](crate::Requirement).
pub(crate) type Availability = opsmith_tables::Availability<Compiled>;
