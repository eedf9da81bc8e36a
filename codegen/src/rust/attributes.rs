//! The Rust types that stand for attributes.

use opsmith_op_defs::model::{AttrKind, Attribute};
use proc_macro2::TokenStream;
use quote::quote;

use super::emitter::Emitter;

/// For an integer that Rust reads with the other sign than its kind has, the type of the kind and then its own.
pub(super) fn other_sign(attribute: &Attribute) -> Option<(TokenStream, TokenStream)> {
    let is_wide = attribute.kind == AttrKind::Integer(64);
    attribute.has_other_sign.then(|| if is_wide { (quote!(i64), quote!(u64)) } else { (quote!(u32), quote!(i32)) })
}

/// The Rust type that stands for one attribute of `kind`.
pub(super) fn attribute_type(emitter: &mut Emitter<'_>, kind: &AttrKind) -> TokenStream {
    match kind {
        AttrKind::Any | AttrKind::Id => quote!(__ir::Attr),
        AttrKind::Unit | AttrKind::Bool => quote!(bool),
        AttrKind::Integer(64) => quote!(i64),
        AttrKind::Integer(_) => quote!(u32),
        AttrKind::Float(64) => quote!(f64),
        AttrKind::Float(_) => quote!(f32),
        AttrKind::String => quote!(&str),
        AttrKind::Type => quote!(__ir::Type),
        AttrKind::Value => quote!(__ir::Value),
        AttrKind::Block => quote!(__ir::Block),
        AttrKind::Enum(of) => emitter.enum_kind(of),
    }
}
