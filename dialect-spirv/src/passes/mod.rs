//! The passes over SPIR-V modules. Each is also a method of [`Module`](crate::Module).

mod export;
pub(crate) mod link;
mod lower_abi;
pub mod reflect;
mod remap;
pub(crate) mod specialize;
mod strip;
mod structurize;
pub(crate) mod substitute;
mod update_vce;
mod upgrade;
mod workgroup_size;

use opsmith_ir::Pass;

use crate::layout;

/// Every pass, for a tool to offer as flags.
pub fn all() -> Vec<Pass> {
    vec![
        layout::pass(),
        strip::pass(),
        specialize::pass(),
        specialize::freeze_pass(),
        lower_abi::pass(),
        update_vce::pass(),
        structurize::pass(),
        export::pass(),
    ]
}
