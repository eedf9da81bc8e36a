//! Emits the Rust that a definition's spec names, which packed tables cannot hold.

use opsmith_lean::LeanMap;
use opsmith_op_defs::Spanned;
use opsmith_op_defs::model::{Category, Definition, Hooks};
use proc_macro2::TokenStream;
use quote::quote;

use super::emitter::Emitter;
use super::names::identifier;

/// The static of each `Extras` so far, by its code. Many definitions name the same hooks.
#[derive(Default)]
pub(super) struct SharedExtras(LeanMap<String, TokenStream>);

impl SharedExtras {
    /// The static with the extras of `definition`, which is the emitter's current one, if it has any.
    pub(super) fn of(&mut self, emitter: &mut Emitter<'_>, definition: &Definition) -> Option<TokenStream> {
        let fields = fields(emitter, definition);
        if fields.is_empty() {
            return None;
        }
        let value = quote!(__ir::Extras { #fields ..__ir::Extras::NONE });
        Some(self.0.entry(value.to_string()).or_insert_with(|| emitter.add_static(quote!(__ir::Extras), value)).clone())
    }
}

/// The fields of `Extras` that are not blank.
fn fields(emitter: &Emitter<'_>, definition: &Definition) -> TokenStream {
    let Definition { hooks, interfaces, .. } = definition;
    let infer = hook(emitter, &hooks.infer)
        .map(|hook| if hooks.infers_all { quote!(|__in| __in.run_for_all(#hook)) } else { hook });
    let mut fields = TokenStream::new();
    for (name, value) in [
        ("verify", hook(emitter, &hooks.verify).map(|hook| verify_hook(definition.category, hook))),
        ("infer", infer),
        ("semantics", semantic_hooks(emitter, hooks)),
        ("parse", hook(emitter, &hooks.parse)),
        ("print", hook(emitter, &hooks.print)),
        ("name", hook(emitter, &hooks.name)),
        ("binary", binary_hooks(emitter, hooks)),
    ] {
        if let Some(value) = value {
            let name = identifier(name);
            fields.extend([quote!(#name: __ir::Some(#value),)]);
        }
    }
    if !interfaces.is_empty() {
        let (paths, view) = (interfaces.iter().map(|path| emitter.hook(&path.value)), emitter.path_of(definition));
        fields.extend([
            quote!(interfaces: &[#(&__ir::Interface::<dyn #paths, _>(|__op| __ir::Box::new(#view(__op)))),*],),
        ]);
    }
    let needs = emitter.needed_entries();
    if !needs.is_empty() {
        fields.extend([quote!(needs: &[#(#needs),*],)]);
    }
    fields
}

fn hook(emitter: &Emitter<'_>, path: &Option<Spanned<String>>) -> Option<TokenStream> {
    path.as_ref().map(|path| emitter.hook(&path.value))
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(__ir::None), |value| quote!(__ir::Some(#value)))
}

fn verify_hook(category: Category, hook: TokenStream) -> TokenStream {
    let category = match category {
        Category::Op => quote!(Op),
        Category::Type => quote!(Type),
        Category::Attribute => quote!(Attribute),
    };
    // With the type spelled out, a wrong signature gets one error, and that shows the right one.
    quote!(__ir::VerifyHook::#category(|__id, __in| {
        let __hook: fn(_, &__ir::Ir) -> __ir::Result<(), __ir::Diagnostic> = #hook;
        __hook(__ir::FromId::from_id(__id), __in)
    }))
}

fn binary_hooks(emitter: &Emitter<'_>, hooks: &Hooks) -> Option<TokenStream> {
    hooks.decode.as_ref().or(hooks.encode.as_ref())?;
    let (decode, encode) = (option(hook(emitter, &hooks.decode)), option(hook(emitter, &hooks.encode)));
    Some(quote!(&__spirv::BinaryHooks { decode: #decode, encode: #encode }))
}

/// The hooks that say what an op does, if it has any. Each takes the op's view.
fn semantic_hooks(emitter: &Emitter<'_>, hooks: &Hooks) -> Option<TokenStream> {
    let Hooks { evaluate, fold, canonicalize, .. } = hooks;
    evaluate.as_ref().or(fold.as_ref()).or(canonicalize.as_ref())?;
    let adapt = |path: &Option<Spanned<String>>, rest: TokenStream, signature: TokenStream| {
        option(path.as_ref().map(|path| {
            let hook = emitter.hook(&path.value);
            quote!(|__id, #rest| {
                let __hook: #signature = #hook;
                __hook(__ir::FromId::from_id(__id), #rest)
            })
        }))
    };
    let (bits, value) = (quote!(::core::primitive::u64), quote!(__ir::Option<__ir::Value>));
    let evaluate =
        adapt(evaluate, quote!(__in, __bits), quote!(fn(_, &__ir::Ir, &[&[#bits]]) -> __ir::Option<__ir::Vec<#bits>>));
    let fold = adapt(fold, quote!(__in), quote!(fn(_, &mut __ir::Ir) -> #value));
    let canonicalize =
        adapt(canonicalize, quote!(__in), quote!(fn(_, &mut __ir::Builder<'_>) -> __ir::Result<#value, __ir::Error>));
    Some(quote!(&__ir::SemanticHooks { evaluate: #evaluate, fold: #fold, canonicalize: #canonicalize }))
}
