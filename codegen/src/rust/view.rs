//! Emits the typed view of an op, type or attribute, with an accessor for each field.

use opsmith_op_defs::model::{Argument, AttrKind, Attribute, Category, Definition, Field, Quantifier};
use proc_macro2::TokenStream;
use quote::quote;

use super::attributes::{attribute_type, other_sign};
use super::emitter::Emitter;
use super::names::{home, identifier, member};
use super::{builder, parts, setters};

pub(super) fn view(emitter: &mut Emitter<'_>, definition: &Definition, descriptor: &TokenStream) {
    let id = match definition.category {
        Category::Op => quote!(Op),
        Category::Type => quote!(Type),
        Category::Attribute => quote!(Attr),
    };
    let home = home(definition.category, definition.set);
    let (ir, doc) = (emitter.ir_from(home), crate::reference::definition_text(emitter.dialect, definition));
    let view = emitter.declare(
        home,
        quote!(#[doc = #doc] #[derive(Clone, Copy, Debug)]),
        &identifier(&definition.rust_name),
        quote!((pub(crate) #ir::#id)),
        &definition.rust_aliases,
    );
    let accessors = accessors(emitter, definition);
    let constructors = builder::constructors(emitter, definition, &quote!(<#view as __ir::View>::DESCRIPTOR));
    let setters = setters::setters(emitter, definition);
    let is_parameterless = definition.category == Category::Type && definition.attributes.is_empty();
    let parameterless = is_parameterless.then(|| quote!(impl __ir::Parameterless for #view {}));
    let parts = parts::list(definition);
    emitter.push_impls(quote! {
        #parameterless
        impl __ir::View for #view {
            type Id = __ir::#id;
            const DESCRIPTOR: &'static __ir::Descriptor = &#descriptor;
            #parts
            #[inline] fn id(self) -> __ir::#id { self.0 }
            #[inline] fn wrap(id: __ir::#id) -> Self { Self(id) }
        }
        impl #view { #constructors #(#accessors)* #setters }
    });
}

fn accessors(emitter: &mut Emitter<'_>, definition: &Definition) -> Vec<TokenStream> {
    let mut methods = Vec::new();
    let mut add = |field: &Field, what: &str, (returns, body): (TokenStream, TokenStream)| {
        for name in std::iter::once(&field.name).chain(&field.aliases) {
            let (name, doc) = (member(name), format!("The `{}` {what}.", field.name));
            methods.push(quote!(#[doc = #doc] #[inline] pub fn #name(self, ir: &__ir::Ir) -> #returns { #body }));
        }
    };
    for (index, operand) in definition.operands.iter().enumerate() {
        add(
            &operand.field,
            "operand",
            match operand.field.quantifier {
                Quantifier::One => (quote!(__ir::Value), quote!(__ir::operand(ir, self.0, #index))),
                Quantifier::Optional => {
                    (quote!(__ir::Option<__ir::Value>), quote!(__ir::optional_operand(ir, self.0, #index)))
                }
                Quantifier::Variadic if let Some(sizes) = definition.layout.sizes_of(index) => {
                    (quote!(__ir::Vec<&[__ir::Value]>), quote!(__ir::groups(ir, self.0, #index, #sizes)))
                }
                Quantifier::Variadic => (quote!(&[__ir::Value]), quote!(ir.operand_field(self.0, #index))),
            },
        );
    }
    for (index, attribute) in definition.attributes.iter().enumerate() {
        let is_whole =
            |argument: &Argument| matches!(*argument, Argument::Parameterized { attribute, .. } if attribute == index);
        let position = definition.arguments.iter().position(is_whole).filter(|_| definition.category == Category::Op);
        let what = if definition.category == Category::Op { "attribute" } else { "parameter" };
        let accessor = if definition.layout.defaulted.contains(&index) {
            defaulted_accessor(emitter, attribute, index)
        } else {
            attribute_accessor(emitter, attribute, index, position)
        };
        if definition.layout.is_optional_list(index) {
            let (items, read) = accessor;
            let read = quote!(__ir::Fields::field(self.0, ir, #index).map(|_| #read));
            add(&attribute.field, what, (quote!(__ir::Option<#items>), read));
        } else {
            add(&attribute.field, what, accessor);
        }
    }
    let is_symbol = definition.rules.traits.iter().any(|name| name == "Symbol");
    let is_result = |field: &Field| field.name == "result" || field.aliases.iter().any(|alias| alias == "result");
    let arguments = definition.arguments.iter().map(|&argument| definition.field_of(argument));
    let mut is_result_free = !arguments.chain(&definition.results).chain(&definition.regions).any(is_result);
    for (index, field) in definition.results.iter().enumerate() {
        let accessor = match field.quantifier {
            Quantifier::One => (quote!(__ir::Value), quote!(__ir::result(ir, self.0, #index))),
            Quantifier::Optional => {
                (quote!(__ir::Option<__ir::Value>), quote!(__ir::optional_result(ir, self.0, #index)))
            }
            Quantifier::Variadic => (quote!(&[__ir::Value]), quote!(ir.result_field(self.0, #index))),
        };
        // A symbol's result is named for the property that shows its type in the generic form.
        if is_symbol && field.name != "result" && field.quantifier == Quantifier::One {
            let value = &accessor.1;
            add(field, "of the symbol", (quote!(__ir::Type), quote!(ir.value_type(#value))));
            if std::mem::take(&mut is_result_free) {
                add(&Field { name: "result".to_owned(), ..Field::default() }, "that stands for the symbol", accessor);
            }
        } else {
            add(field, "value", accessor);
        }
    }
    for (index, field) in definition.successors.iter().enumerate() {
        add(field, "successor", pick(field, quote!(__ir::Block), quote!(__ir::successors(ir, self.0, #index))));
    }
    for (index, field) in definition.regions.iter().enumerate() {
        add(field, "region", pick(field, quote!(__ir::Region), quote!(__ir::regions(ir, self.0, #index))));
    }
    methods
}

/// The return type and body of an accessor that takes as many items from `slice` as `field` has.
fn pick(field: &Field, item: TokenStream, slice: TokenStream) -> (TokenStream, TokenStream) {
    match field.quantifier {
        Quantifier::One => (item, quote!(#slice[0])),
        Quantifier::Optional => (quote!(__ir::Option<#item>), quote!(#slice.first().copied())),
        Quantifier::Variadic => (quote!(&[#item]), slice),
    }
}

/// The accessor of an enum, an integer or a boolean whose absence stands for a default.
fn defaulted_accessor(emitter: &mut Emitter<'_>, attribute: &Attribute, index: usize) -> (TokenStream, TokenStream) {
    let item = other_sign(attribute).map_or_else(|| attribute_type(emitter, &attribute.kind), |(_, item)| item);
    let bits = quote!(__ir::bits_or_default(ir, self, #index));
    let read = match attribute.kind {
        AttrKind::Enum(_) => quote!(<#item as __ir::Enumeration>::from_value(#bits as u32)),
        AttrKind::Bool => quote!(#bits != 0),
        _ => quote!(#bits as #item),
    };
    (item, read)
}

/// `position` is that of the argument, where the attribute is an enum with parameters.
fn attribute_accessor(
    emitter: &mut Emitter<'_>,
    attribute: &Attribute,
    index: usize,
    position: Option<usize>,
) -> (TokenStream, TokenStream) {
    if let Some(only) = &attribute.only {
        let view = emitter.rust_type(only);
        let read = quote!(__ir::property(ir, self.0, #index).and_then(|attr| ir.cast_attr(attr)));
        let all = quote!(__ir::map(__ir::properties(ir, self.0, #index), |attr| ir.cast_attr(attr)));
        return match attribute.field.quantifier {
            Quantifier::One => (view, quote!(__ir::required(#read))),
            Quantifier::Optional => (quote!(__ir::Option<#view>), read),
            Quantifier::Variadic => (quote!(__ir::Vec<#view>), quote!(__ir::map(#all, __ir::required))),
        };
    }
    let other_sign = other_sign(attribute);
    if let (Some((held, item)), Quantifier::Variadic) = (&other_sign, attribute.field.quantifier) {
        let all = quote!(__ir::properties(ir, self.0, #index));
        return (quote!(__ir::Vec<#item>), quote!(__ir::map(#all, |attr: #held| attr as #item)));
    }
    let (item, read) = match (&attribute.kind, position) {
        _ if let Some((held, item)) = other_sign => {
            (item.clone(), quote!(__ir::property(ir, self.0, #index).map(|attr: #held| attr as #item)))
        }
        (AttrKind::Unit, _) => return (quote!(bool), quote!(__ir::Fields::field(self.0, ir, #index).is_some())),
        (AttrKind::Enum(of), Some(position)) => {
            (emitter.rust_type(&of.path), quote!(__ir::enumerant(ir, self.0, #position).map(__ir::From::from)))
        }
        (kind, _) => (attribute_type(emitter, kind), quote!(__ir::property(ir, self.0, #index))),
    };
    match attribute.field.quantifier {
        Quantifier::One => (item, quote!(__ir::required(#read))),
        Quantifier::Optional => (quote!(__ir::Option<#item>), read),
        Quantifier::Variadic => (quote!(__ir::Vec<#item>), quote!(__ir::properties(ir, self.0, #index))),
    }
}
