//! Emits compiled assembly formats.

use opsmith_op_defs::model::Definition;
use proc_macro2::TokenStream;
use quote::quote;

use crate::rust::Emitter;

/// A `&'static Syntax` for `definition`.
pub(crate) fn syntax(_emitter: &mut Emitter<'_>, _definition: &Definition) -> TokenStream {
    quote!(&__ir::Syntax::LONG)
}
