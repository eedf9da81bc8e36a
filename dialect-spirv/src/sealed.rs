//! Keeps other crates from implementing the extension traits, so that those can gain methods.

use opsmith_ir::{Builder, Ir, Registry};

pub trait Sealed {}

impl Sealed for Builder<'_> {}
impl Sealed for Ir {}
impl Sealed for Registry {}
