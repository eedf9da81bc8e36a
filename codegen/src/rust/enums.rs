//! Emits enums. Each is open: a number with named constants, so that the grammar and other crates can add to it.

use opsmith_lean::Gather;
use opsmith_op_defs::model::{AttrKind, Attribute, Enum, EnumRef, Enumerant, Quantifier};
use opsmith_tables::named::Placed;
use proc_macro2::TokenStream;
use quote::quote;

use super::attributes::attribute_type;
use super::emitter::Emitter;
use super::names::{identifier, member};
use crate::reference::{enum_text, enumerant_text};

/// Emits an enum, and returns its registry entry.
pub(super) fn enumeration(emitter: &mut Emitter<'_>, definition: &Enum, table: &Placed) -> TokenStream {
    emitter.start(table);
    let (place, Enum { name, mnemonic, is_mask, .. }) = (table.place, definition);
    let value = quote!(__ir::EnumDescriptor::packed(&__PACK, #place, #name, #mnemonic, #is_mask));
    let descriptor = emitter.add_static(quote!(__ir::EnumDescriptor), value);
    let entry = with_needs(emitter, quote!(__ir::Entry::Enum(&#descriptor)));
    let kind = numbers(emitter, definition, &descriptor, &entry);
    if definition.has_parameters() {
        with_parameters(emitter, definition, &kind);
    }
    entry
}

/// `entry`, with the users' definitions that it has named.
fn with_needs(emitter: &mut Emitter<'_>, entry: TokenStream) -> TokenStream {
    let needs = emitter.needed_entries();
    if needs.is_empty() {
        return entry;
    }
    let entry = emitter.add_static(quote!(__ir::Entry), entry);
    quote!(__ir::Entry::Needing(&#entry, &[#(#needs),*]))
}

/// Emits the type of the bare numbers, and returns its path.
fn numbers(emitter: &mut Emitter<'_>, definition: &Enum, descriptor: &TokenStream, entry: &TokenStream) -> TokenStream {
    let (suffix, doc) = match definition.has_parameters() {
        true => ("Kind", format!("A [`{}`] without its parameters.", definition.rust_name)),
        false => ("", enum_text(definition)),
    };
    let aliases: Vec<String> = definition.rust_aliases.iter().map(|alias| format!("{alias}{suffix}")).gather();
    let kind = emitter.declare(
        ("enums", definition.set),
        quote!(#[doc = #doc] #[derive(Clone, Copy, PartialEq, Hash)]),
        &identifier(&format!("{}{suffix}", definition.rust_name)),
        quote!((pub(crate) u32)),
        &aliases,
    );
    let constants = definition.enumerants.iter().flat_map(|enumerant| {
        let (value, doc) = (enumerant.value, enumerant_text(&definition.name, definition.is_mask, enumerant));
        enumerant
            .rust_names
            .iter()
            .map(|name| identifier(name))
            .map(move |name| quote!(#[doc = #doc] pub const #name: Self = Self(#value);))
    });
    let mask = definition.is_mask.then(|| {
        quote! {
            impl #kind {
                /// Whether it has every bit of `other`.
                #[inline] pub const fn contains(self, other: Self) -> bool { self.0 & other.0 == other.0 }
            }
            impl ::core::ops::BitOr for #kind {
                type Output = Self;
                #[inline] fn bitor(self, other: Self) -> Self { Self(self.0 | other.0) }
            }
        }
    });
    emitter.push_impls(quote! {
        impl #kind {
            #(#constants)*
            /// The one with this number, whether or not it has a name.
            #[inline] pub const fn from_value(value: u32) -> Self { Self(value) }
            /// Its number.
            #[inline] pub const fn value(self) -> u32 { self.0 }
        }
        #mask
        // Deriving it would add a function to compile.
        impl ::core::cmp::Eq for #kind {}
        impl __ir::Enumeration for #kind {
            const DESCRIPTOR: &'static __ir::EnumDescriptor = &#descriptor;
            #[inline] fn from_value(value: u32) -> Self { Self(value) }
            #[inline] fn value(self) -> u32 { self.0 }
        }
        impl __ir::Definition for #kind {
            #[inline] fn entry() -> __ir::Entry { #entry }
        }
        impl __ir::From<#kind> for __ir::Input {
            #[inline] fn from(enumerant: #kind) -> Self { __ir::Into::into(enumerant.0) }
        }
        impl ::core::fmt::Debug for #kind {
            #[inline] fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #descriptor.show(self.0, f) }
        }
    });
    kind
}

/// Emits the type that holds an enumerant together with its parameters.
fn with_parameters(emitter: &mut Emitter<'_>, definition: &Enum, kind: &TokenStream) {
    let (ir, doc) = (emitter.ir_from(("enums", definition.set)), enum_text(definition));
    let whole = emitter.declare(
        ("enums", definition.set),
        quote!(#[doc = #doc] #[derive(Clone, Debug, PartialEq)]),
        &identifier(&definition.rust_name),
        quote!((pub(crate) #ir::Enumerant)),
        &definition.rust_aliases,
    );
    let mut members = Vec::new();
    for enumerant in &definition.enumerants {
        let (value, doc) = (enumerant.value, enumerant_text(&definition.name, definition.is_mask, enumerant));
        let (declarations, make) = constructor(emitter, enumerant);
        members.extend(enumerant.rust_names.iter().map(|name| identifier(name)).map(|name| {
            match enumerant.parameters.is_empty() {
                true => quote!(#[doc = #doc] pub const #name: Self = Self(__ir::Enumerant::plain(#value));),
                false => quote!(#[doc = #doc] #[inline] pub fn #name(#declarations) -> Self { Self(#make) }),
            }
        }));
    }
    let mask = definition.is_mask.then(|| {
        quote!(impl ::core::ops::BitOr for #whole {
            type Output = Self;
            #[inline] fn bitor(self, other: Self) -> Self { Self(self.0.union(other.0)) }
        })
    });
    emitter.push_impls(quote! {
        impl #whole {
            #(#members)*
            /// Which one it is, without its parameters.
            #[inline] pub const fn kind(&self) -> #kind { #kind(self.0.value()) }
        }
        #mask
        impl ::core::ops::Deref for #whole {
            type Target = __ir::Enumerant;
            #[inline] fn deref(&self) -> &__ir::Enumerant { &self.0 }
        }
        impl __ir::From<__ir::Enumerant> for #whole { #[inline] fn from(enumerant: __ir::Enumerant) -> Self { Self(enumerant) } }
        impl __ir::From<#whole> for __ir::Enumerant { #[inline] fn from(whole: #whole) -> Self { whole.0 } }
        impl __ir::From<#whole> for #kind { #[inline] fn from(whole: #whole) -> Self { whole.kind() } }
    });
}

/// The parameter list of a function that makes `enumerant`, and the `Enumerant` that it returns.
fn constructor(emitter: &mut Emitter<'_>, enumerant: &Enumerant) -> (TokenStream, TokenStream) {
    let (declarations, lists): (Vec<_>, Vec<_>) =
        enumerant.parameters.iter().map(|each| parameter(emitter, each)).unzip();
    let value = enumerant.value;
    (quote!(#(#declarations),*), quote!(__ir::Enumerant::from_lists(#value, &[#(#lists),*])))
}

/// The declaration of one parameter, and the slice of `Parameter`s that it becomes.
fn parameter(emitter: &mut Emitter<'_>, parameter: &Attribute) -> (TokenStream, TokenStream) {
    let name = member(&parameter.field.name);
    let (ty, variant) = match &parameter.kind {
        AttrKind::Float(_) => (quote!(f32), quote!(Float(#name))),
        AttrKind::String => (quote!(&str), quote!(String(__ir::Into::into(#name)))),
        AttrKind::Type => (quote!(__ir::Type), quote!(Type(#name))),
        AttrKind::Value | AttrKind::Id => (quote!(__ir::Value), quote!(Value(#name))),
        AttrKind::Enum(of) => {
            let descriptor = emitter.enum_descriptor(of);
            (attribute_type(emitter, &parameter.kind), quote!(Enum(#descriptor, #name.value())))
        }
        _ if parameter.has_other_sign => (quote!(i32), quote!(Integer(#name as u32))),
        _ => (quote!(u32), quote!(Integer(#name))),
    };
    let many = quote!(&__ir::map(#name.iter(), |&#name| __ir::Parameter::#variant));
    match parameter.field.quantifier {
        Quantifier::One => (quote!(#name: #ty), quote!(&[__ir::Parameter::#variant])),
        Quantifier::Optional => (quote!(#name: __ir::Option<#ty>), many),
        Quantifier::Variadic => (quote!(#name: &[#ty]), many),
    }
}

/// Emits a unit struct for an enumerant that is added to another crate's enum, and returns its registry entry.
pub(super) fn added_enumerant(
    emitter: &mut Emitter<'_>,
    of: &EnumRef,
    enumerant: &Enumerant,
    table: &Placed,
) -> TokenStream {
    emitter.start(table);
    let (place, Enumerant { name, value, .. }) = (table.place, enumerant);
    let value = quote!(__ir::EnumerantDescriptor::added(&__PACK, #place, #name, #value));
    let (kind, owner) = (emitter.enum_kind(of), emitter.enum_descriptor(of));
    let descriptor = emitter.add_static(quote!(__ir::EnumerantDescriptor), value);
    let entry = with_needs(emitter, quote!(__ir::Entry::Enumerant(#owner, &#descriptor)));
    let (doc, value) = (enumerant_text(&of.name, of.is_mask, enumerant), enumerant.value);
    let unit = emitter.declare(
        ("enums", None),
        quote!(#[doc = #doc] #[derive(Clone, Copy, Debug)]),
        &identifier(&enumerant.rust_names[0]),
        quote!(),
        &enumerant.rust_names[1..],
    );
    let whole = emitter.rust_type(&of.path);
    let (declarations, make) = constructor(emitter, enumerant);
    let to_whole = match (of.has_parameters, enumerant.parameters.is_empty()) {
        (false, _) => quote!(),
        (true, true) => {
            quote!(impl __ir::From<#unit> for #whole { fn from(_: #unit) -> Self { __ir::Into::into(#make) } })
        }
        (true, false) => quote!(impl #unit {
            /// The enumerant with its parameters.
            pub fn with(#declarations) -> #whole { __ir::Into::into(#make) }
        }),
    };
    emitter.push_impls(quote! {
        impl #unit {
            /// Its number.
            pub const VALUE: u32 = #value;
        }
        impl __ir::From<#unit> for #kind { fn from(_: #unit) -> Self { <#kind>::from_value(#value) } }
        impl __ir::Definition for #unit { fn entry() -> __ir::Entry { #entry } }
        #to_whole
    });
    entry
}
