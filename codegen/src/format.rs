//! Emits compiled assembly formats.

use opsmith_op_defs::format::{Element, ElementKind, Format, Group, Slot, Style};
use opsmith_op_defs::model::Definition;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::rust::Emitter;

/// A `&'static Syntax` for `definition`. Definitions that are spelled alike share one.
pub(crate) fn syntax(emitter: &mut Emitter<'_>, definition: &Definition) -> TokenStream {
    let hooks = [&definition.hooks.parse, &definition.hooks.print, &definition.hooks.name];
    if definition.format.is_none() && hooks.iter().all(|hook| hook.is_none()) {
        let long = emitter.share_constant("__ir::Syntax", "LONG");
        return quote!(&#long);
    }
    let mut key = definition.format.as_ref().map_or(String::new(), |format| format.key.clone());
    key.extend(hooks.iter().flat_map(|hook| [" hook ", hook.as_ref().map_or("", |path| &path.value)]));
    let shared = emitter.share_by(key, |emitter| {
        let format = optional(definition.format.as_ref().map(|compiled| format(emitter, compiled)));
        let [parse, print, name] = hooks.map(|hook| optional(hook.as_ref().map(|path| emitter.hook(path))));
        (quote!(__ir::Syntax), quote!(__ir::Syntax { format: #format, parse: #parse, print: #print, name: #name }))
    });
    quote!(&#shared)
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(__ir::None), |value| quote!(__ir::Some(#value)))
}

fn format(emitter: &mut Emitter<'_>, format: &Format) -> TokenStream {
    let steps = steps(emitter, &format.elements);
    let [named, typed, derived] = [format.named_attributes, format.typed, format.derived].map(Literal::u64_unsuffixed);
    quote!(__ir::Format { steps: #steps, named_attributes: #named, typed: #typed, derived: #derived })
}

fn steps(emitter: &mut Emitter<'_>, elements: &[Element]) -> TokenStream {
    let mut steps = Vec::new();
    for element in elements {
        steps.extend(element.space_before.then(|| quote!(Space)));
        steps.extend(step(emitter, &element.kind));
    }
    quote!(&[#(__ir::Step::#steps),*])
}

fn step(emitter: &mut Emitter<'_>, kind: &ElementKind) -> Option<TokenStream> {
    Some(match kind {
        ElementKind::Literal(text) => quote!(Literal(#text)),
        ElementKind::Whitespace("") => return None,
        ElementKind::Whitespace("\n") => quote!(Newline),
        ElementKind::Whitespace(_) => quote!(Space),
        ElementKind::Field(field, spelling) => {
            let (field, spelling) = (slot(field), style(*spelling));
            quote!(Field(#field, #spelling))
        }
        ElementKind::Fields(fields) => {
            let fields = slots(fields);
            quote!(Fields(#fields))
        }
        ElementKind::Types(fields) => {
            let fields = slots(fields);
            quote!(Types(#fields))
        }
        ElementKind::FunctionalType(inputs, outputs) => {
            let (inputs, outputs) = (slots(inputs), slots(outputs));
            quote!(FunctionalType(#inputs, #outputs))
        }
        ElementKind::AttrDict { keyword: false } => quote!(AttrDict),
        ElementKind::AttrDict { keyword: true } => quote!(AttrDictWithKeyword),
        ElementKind::SymbolName => quote!(SymbolName),
        ElementKind::Struct(pairs) => {
            let (fields, spellings) = (pairs.iter().map(|pair| slot(&pair.0)), pairs.iter().map(|pair| style(pair.1)));
            quote!(Struct(&[#((#fields, #spellings)),*]))
        }
        ElementKind::Optional(optional) => {
            let optional = group(emitter, optional);
            quote!(Optional(&#optional))
        }
        ElementKind::Oilist(clauses) => {
            let clauses = clauses.iter().map(|clause| group(emitter, clause));
            quote!(Oilist(&[#(#clauses),*]))
        }
        ElementKind::Custom(path, arguments) => {
            let (hook, arguments) = (emitter.hook(path), slots(arguments));
            quote!(Custom(#hook::parse, #hook::print, #arguments))
        }
    })
}

fn group(emitter: &mut Emitter<'_>, group: &Group) -> TokenStream {
    let (anchors, decided) = (slots(&group.anchors), group.decided);
    let (then, otherwise) = (steps(emitter, &group.then), steps(emitter, &group.otherwise));
    quote!(__ir::Group { anchors: #anchors, decided: #decided, then: #then, otherwise: #otherwise })
}

fn slots(fields: &[Slot]) -> TokenStream {
    let fields = fields.iter().map(slot);
    quote!(&[#(#fields),*])
}

fn slot(field: &Slot) -> TokenStream {
    let (list, index) = match *field {
        Slot::Operand(index) => (quote!(Operand), index),
        Slot::Attribute(index) => (quote!(Attribute), index),
        Slot::Result(index) => (quote!(Result), index),
        Slot::Successor(index) => (quote!(Successor), index),
        Slot::Region(index) => (quote!(Region), index),
    };
    let index = Literal::usize_unsuffixed(index);
    quote!(__ir::FormatSlot::#list(#index))
}

fn style(spelling: Style) -> TokenStream {
    match spelling {
        Style::Plain => quote!(__ir::Style::Plain),
        Style::Bare => quote!(__ir::Style::Bare),
        Style::Quoted => quote!(__ir::Style::Quoted),
        Style::Symbol => quote!(__ir::Style::Symbol),
        Style::Implied => quote!(__ir::Style::Implied),
    }
}
