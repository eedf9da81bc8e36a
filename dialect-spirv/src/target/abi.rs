//! The names under which ops hold their ABI attributes.

use crate::attrs::{EntryPointAbiAttr, InterfaceVarAbiAttr};

impl EntryPointAbiAttr {
    /// The attribute by which a function asks to become an entry point.
    pub const ATTRIBUTE: &'static str = "spirv.entry_point_abi";
}

impl InterfaceVarAbiAttr {
    /// The attribute by which an entry function's argument says where it is bound.
    pub const ATTRIBUTE: &'static str = "spirv.interface_var_abi";
}
