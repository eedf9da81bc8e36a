//! Emits the checks that only rustc can make: that a type which a macro defined has the part that a rule names, or
//! has no parameters where a format leaves it out.

use opsmith_lean::Gather;
use opsmith_op_defs::model::{Category, Definition};
use opsmith_op_defs::rule::ForeignPart;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::emitter::Emitter;

/// For a type, the constant of its view that names its projections and parameters.
pub(super) fn list(definition: &Definition) -> Option<TokenStream> {
    let projections = definition.rules.logic.projections.iter().map(|(name, _)| name);
    let parameters = definition.attributes.iter().flat_map(|it| it.field.aliases.iter().chain([&it.field.name]));
    let names = projections.chain(parameters);
    (definition.category == Category::Type).then(|| quote!(const PARTS: &'static [&'static str] = &[#(#names),*];))
}

pub(super) fn require_foreign_parts(emitter: &mut Emitter<'_>, definition: &Definition) {
    for ForeignPart { owners, name, message } in &definition.rules.logic.foreign_parts {
        let (span, name) = (emitter.span_of(name.origin), &name.value);
        let message = format!("in `{}`: {message}", definition.mnemonic);
        let owners: Vec<_> = owners.iter().map(|owner| emitter.rust_type(owner)).gather();
        let has_part = quote!(#(__ir::has_part::<#owners>(#name))||*);
        emitter.push(quote_spanned!(span=> const _: () = ::core::assert!(#has_part, "{}", #message);));
    }
    let origin = definition.source.format.as_ref().map(|format| format.origin).unwrap_or_default();
    for ty in definition.format.iter().flat_map(|format| &format.parameterless) {
        let (span, ty) = (emitter.span_of(origin), emitter.rust_type(ty));
        emitter.push(quote_spanned!(span=> const _: fn() = __ir::parameterless::<#ty>;));
    }
}
