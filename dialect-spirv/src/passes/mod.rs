//! The passes over SPIR-V modules. Each is also a method of [`Module`](crate::Module).

mod update_vce;

use opsmith_ir::Pass;

/// Every pass, for a tool to offer as flags.
pub fn all() -> Vec<Pass> {
    vec![update_vce::pass()]
}
