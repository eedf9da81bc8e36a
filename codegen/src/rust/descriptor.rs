//! Emits the static descriptor of an op, type or attribute.

use std::fmt::Write;

use opsmith_op_defs::Spanned;
use opsmith_op_defs::model::{
    Argument, AttrKind, Attribute, Category, Definition, Field, Operand, Quantifier, Spelling,
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::emitter::written_path;
use super::{Emitter, payload};

/// Emits the descriptor, and returns its place.
pub(super) fn descriptor(emitter: &mut Emitter<'_>, definition: &Definition) -> TokenStream {
    emitter.needs.clear();
    let (category, name) = (category(definition.category), &definition.mnemonic);
    let shape = shape(emitter, definition);
    let traits = traits(emitter, &definition.rules.traits);
    let rules = crate::rules::rules(emitter, definition);
    let syntax = crate::format::syntax(emitter, definition);
    let instruction = payload::instruction(emitter, definition);
    let extras = extras(emitter, definition);
    let parts = quote!(__ir::Category::#category, #name, &#shape, #traits, #rules, #syntax, &#extras);
    let Some(instruction) = instruction else {
        let value = quote!(__ir::Descriptor::new(#parts, __ir::None));
        return emitter.add_static(quote!(__ir::Descriptor), value).into_token_stream();
    };
    let this = emitter.next_static();
    emitter.add_static(quote!(__spirv::Described), quote!(__spirv::describe(&#this, #parts, #instruction)));
    quote!(#this.descriptor)
}

fn traits(emitter: &mut Emitter<'_>, names: &[String]) -> Ident {
    emitter.share_by(format!("traits {names:?}"), |emitter| {
        let each = names.iter().map(|name| named_trait(emitter, name));
        (quote!(__ir::TraitSet), quote!(__ir::TraitSet::new(&[#(#each),*])))
    })
}

/// The traits of an enumerant or a set.
pub(super) fn marks(emitter: &mut Emitter<'_>, names: &[Spanned<String>]) -> Ident {
    let each: Vec<_> = names.iter().map(|name| named_trait(emitter, &name.value).into_token_stream()).collect();
    emitter.share_list("__ir::Trait", &each)
}

/// rustc is slow to look a name up, so it does that once for each.
fn named_trait(emitter: &mut Emitter<'_>, name: &str) -> Ident {
    emitter.share_by(format!("trait {name}"), |_| (quote!(__ir::Trait), quote!(__ir::Trait::named(#name))))
}

/// The name that a category has as a variant, in the runtime's enums too.
fn category(category: Category) -> TokenStream {
    match category {
        Category::Op => quote!(Op),
        Category::Type => quote!(Type),
        Category::Attribute => quote!(Attribute),
    }
}

pub(super) fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(__ir::None), |value| quote!(__ir::Some(#value)))
}

fn extras(emitter: &mut Emitter<'_>, definition: &Definition) -> TokenStream {
    let Definition { hooks, mnemonic_aliases: aliases, interfaces, .. } = definition;
    let attribute_kinds = definition.attributes.iter().enumerate().filter_map(|(index, attribute)| {
        let descriptor = emitter.descriptor_of(attribute.only.as_ref()?);
        Some(quote!((#index, #descriptor)))
    });
    let attribute_kinds: Vec<_> = attribute_kinds.collect();
    let needs = std::mem::take(&mut emitter.needs);
    if hooks.verify.is_none()
        && hooks.infer.is_none()
        && aliases.is_empty()
        && interfaces.is_empty()
        && attribute_kinds.is_empty()
        && needs.is_empty()
    {
        return emitter.share_constant("__ir::Extras", "NONE");
    }
    let category = category(definition.category);
    let verify = option(hooks.verify.as_ref().map(|path| {
        let hook = emitter.hook(path);
        quote!(__ir::VerifyHook::#category(|__id, __in| #hook(__ir::FromId::from_id(__id), __in)))
    }));
    let infer = option(hooks.infer.as_ref().map(|path| emitter.hook(path)));
    let interfaces = interfaces.iter().map(|path| {
        let (interface, view) = (emitter.hook(path), emitter.path_of(definition));
        quote!(&__ir::Interface::<dyn #interface>(|__op| __ir::Box::new(#view(__op))))
    });
    let needs = needs.iter().map(|path| written_path(path));
    quote!(__ir::Extras {
        aliases: &[#(#aliases),*],
        verify: #verify,
        infer: #infer,
        interfaces: &[#(#interfaces),*],
        attribute_kinds: &[#(#attribute_kinds),*],
        needs: &[#(<#needs as __ir::Definition>::entry),*],
    })
}

fn shape(emitter: &mut Emitter<'_>, definition: &Definition) -> Ident {
    let Definition { operands, attributes, results, successors, regions, arguments, .. } = definition;
    let mut key = format!("shape {arguments:?}");
    let mut add_to_key = |field: &Field, kind: &dyn std::fmt::Debug| {
        let _ = write!(key, "{} {:?} {:?} {kind:?}", field.name, field.aliases, field.quantifier);
    };
    operands.iter().for_each(|operand| add_to_key(&operand.field, &operand.spelling));
    attributes.iter().for_each(|attribute| add_to_key(&attribute.field, &(&attribute.kind,)));
    for (list, fields) in [results, successors, regions].into_iter().enumerate() {
        fields.iter().for_each(|field| add_to_key(field, &list));
    }
    emitter.share_by(key, |emitter| {
        let operands: Vec<_> = operands.iter().map(|each| operand(emitter, each)).collect();
        let attributes = attribute_fields(emitter, attributes);
        let [results, successors, regions] = [results, successors, regions].map(|fields| {
            let fields: Vec<_> = fields.iter().map(|plain| field(plain, quote!(()))).collect();
            emitter.share_list("__ir::Field", &fields)
        });
        let arguments = emitter.share_list("__ir::Argument", &arguments.iter().map(argument).collect::<Vec<_>>());
        let value =
            quote!(__ir::Shape::new(&[#(#operands),*], #attributes, #results, #successors, #regions, #arguments));
        (quote!(__ir::Shape), value)
    })
}

pub(super) fn attribute_fields(emitter: &mut Emitter<'_>, attributes: &[Attribute]) -> Ident {
    let fields: Vec<_> = attributes.iter().map(|each| field(&each.field, attr_kind(emitter, &each.kind))).collect();
    emitter.share_list("__ir::Field<__ir::AttrKind>", &fields)
}

fn operand(emitter: &mut Emitter<'_>, operand: &Operand) -> TokenStream {
    match (&operand.field, &operand.spelling) {
        (Field { name, aliases, quantifier: Quantifier::One, .. }, Spelling::Value) if aliases.is_empty() => {
            quote!(__ir::one_value(#name))
        }
        (any, spelled) => field(any, spelling(emitter, spelled)),
    }
}

fn field(field: &Field, kind: TokenStream) -> TokenStream {
    let Field { name, aliases, .. } = field;
    let quantifier = match field.quantifier {
        Quantifier::One => quote!(One),
        Quantifier::Optional => quote!(Optional),
        Quantifier::Variadic => quote!(Variadic),
    };
    let aliases = if aliases.is_empty() { quote!(__ir::NO_NAMES) } else { quote!(&[#(#aliases),*]) };
    quote!(__ir::Field::new(#name, #aliases, __ir::Quantifier::#quantifier, #kind))
}

fn spelling(emitter: &mut Emitter<'_>, spelling: &Spelling) -> TokenStream {
    let variant = match spelling {
        Spelling::Value => quote!(Value),
        Spelling::Symbol => quote!(Symbol),
        Spelling::String => quote!(String),
        Spelling::Enum(of) => {
            let descriptor = emitter.enum_descriptor(of);
            quote!(Enum(#descriptor))
        }
    };
    quote!(__ir::Spelling::#variant)
}

fn attr_kind(emitter: &mut Emitter<'_>, kind: &AttrKind) -> TokenStream {
    let variant = match kind {
        AttrKind::Any => quote!(Any),
        AttrKind::Unit => quote!(Unit),
        AttrKind::Bool => quote!(Bool),
        AttrKind::Integer(width) => quote!(Integer(#width)),
        AttrKind::Float(width) => quote!(Float(#width)),
        AttrKind::String => quote!(String),
        AttrKind::Type => quote!(Type),
        AttrKind::Value => quote!(Value),
        AttrKind::Id => quote!(Id),
        AttrKind::Block => quote!(Block),
        AttrKind::Enum(of) => {
            let descriptor = emitter.enum_descriptor(of);
            quote!(Enum(#descriptor))
        }
    };
    quote!(__ir::AttrKind::#variant)
}

fn argument(argument: &Argument) -> TokenStream {
    match argument {
        Argument::Operand(index) => quote!(__ir::Argument::Operand(#index)),
        Argument::Attribute(index) => quote!(__ir::Argument::Attribute(#index)),
        Argument::Successor(index) => quote!(__ir::Argument::Successor(#index)),
        Argument::Parameterized { attribute, literals, ids } => {
            quote!(__ir::Argument::Parameterized { attribute: #attribute, literals: #literals, ids: #ids })
        }
    }
}
