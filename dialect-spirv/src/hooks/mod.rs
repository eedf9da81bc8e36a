//! What the specs cannot say: the Rust functions that they name as `verify` and `infer` hooks.

pub(crate) mod access;
pub(crate) mod arithmetic;
pub(crate) mod composite;
pub(crate) mod constants;
pub(crate) mod control_flow;
pub(crate) mod function;
pub(crate) mod graph;
pub(crate) mod image;
pub(crate) mod memory;
pub(crate) mod module;
pub(crate) mod tensor;
pub(crate) mod types;
