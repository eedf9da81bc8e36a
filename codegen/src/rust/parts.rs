//! Emits the checks that only rustc can make: that a type which a macro defined has the part that a rule names, or
//! has no parameters where a format leaves it out.

use opsmith_op_defs::model::Definition;
use opsmith_op_defs::rule::ForeignPart;
use quote::{quote, quote_spanned};

use super::emitter::Emitter;

pub(super) fn require_foreign_parts(emitter: &mut Emitter<'_>, definition: &Definition) {
    for ForeignPart { owners, name, message } in &definition.rules.logic.foreign_parts {
        let (span, name) = (emitter.span_of(name.origin), &name.value);
        let message = format!("in `{}`: {message}", definition.mnemonic);
        let owners: Vec<_> = owners.iter().map(|owner| emitter.rust_type(owner)).collect();
        let has_part = quote!(#(<#owners as __ir::View>::DESCRIPTOR.has_part(#name))||*);
        emitter.push(quote_spanned!(span=> const _: () = ::core::assert!(#has_part, "{}", #message);));
    }
    let origin = definition.source.format.as_ref().map(|format| format.origin).unwrap_or_default();
    for ty in definition.format.iter().flat_map(|format| &format.parameterless) {
        let (span, ty) = (emitter.span_of(origin), emitter.rust_type(ty));
        emitter.push(quote_spanned!(span=> const _: fn() = __ir::parameterless::<#ty>;));
    }
}
