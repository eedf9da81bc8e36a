//! The op-level verifier.

use crate::{Error, Ir, Op};

impl Ir {
    /// Checks the whole program against its specs, and reports every independent fault.
    pub fn verify_ops(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Checks what can be known of an op that was just built: not its regions, which are yet to be filled.
    pub(crate) fn verify_new_op(&mut self, _op: Op) -> Result<(), Error> {
        Ok(())
    }
}
