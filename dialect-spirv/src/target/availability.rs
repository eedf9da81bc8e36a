//! The static form in which specs say what an instruction or an enumerant needs.

pub use opsmith_tables::Client;

pub(crate) use crate::binary::instruction::Availability;
