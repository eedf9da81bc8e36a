//! Emits compiled rules.

use opsmith_op_defs::model::Definition;
use proc_macro2::TokenStream;
use quote::quote;

use crate::rust::Emitter;

/// A `&'static Rules` for `definition`.
pub(crate) fn rules(_emitter: &mut Emitter<'_>, _definition: &Definition) -> TokenStream {
    quote!(&__ir::Rules::NONE)
}
