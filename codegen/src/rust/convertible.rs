//! Emits what lets a conversion pattern read an op's operands as plain fields.

use opsmith_op_defs::model::{Definition, Quantifier};
use quote::{format_ident, quote};

use super::emitter::Emitter;
use super::names::{identifier, member};

pub(super) fn convertible(emitter: &mut Emitter<'_>, definition: &Definition) {
    let view = emitter.path_of(definition);
    let set = definition.set.map_or(String::new(), |set| set.to_string());
    let operands = format_ident!("__{}_{set}Operands", definition.rust_name);
    let (mut fields, mut values) = (Vec::new(), Vec::new());
    for (index, field) in definition.operands.iter().map(|operand| &operand.field).enumerate() {
        let accessor = member(&field.name);
        let (ty, value) = match field.quantifier {
            Quantifier::One => (quote!(__ir::Value), quote!(self.#accessor(ir))),
            Quantifier::Optional => (quote!(__ir::Option<__ir::Value>), quote!(self.#accessor(ir))),
            Quantifier::Variadic if definition.layout.sizes_of(index).is_some() => {
                (quote!(__ir::Vec<__ir::Vec<__ir::Value>>), quote!(__ir::map(self.#accessor(ir), <[_]>::to_vec)))
            }
            Quantifier::Variadic => (quote!(__ir::Vec<__ir::Value>), quote!(self.#accessor(ir).to_vec())),
        };
        for name in std::iter::once(&field.name).chain(&field.aliases).map(|name| identifier(name)) {
            fields.push(quote!(pub #name: #ty));
            values.push(quote!(#name: #value));
        }
    }
    let ir = if fields.is_empty() { quote!(_) } else { quote!(ir) };
    let given = if definition.results.is_empty() { quote!(_) } else { quote!(replacement) };
    let (replacement, list) = match &definition.results[..] {
        [] => (quote!(()), quote!(__ir::Vec::new())),
        [only] if only.quantifier == Quantifier::One => (quote!(__ir::Value), quote!(__ir::Into::into([replacement]))),
        _ => (quote!(__ir::Vec<__ir::Value>), quote!(replacement)),
    };
    emitter.push_impls(quote! {
        #[doc(hidden)]
        pub struct #operands { #(#fields),* }

        impl __ir::Convertible for #view {
            type Operands = #operands;
            type Replacement = #replacement;
            #[inline] fn operands(self, #ir: &__ir::Ir) -> #operands { #operands { #(#values),* } }
            #[inline] fn values(#given: #replacement) -> __ir::Vec<__ir::Value> { #list }
        }
    });
}
