//! Emits descriptors: each is its tables, joined with the Rust that its spec names.

use opsmith_op_defs::Spanned;
use opsmith_op_defs::model::{Category, Definition, Hooks};
use opsmith_tables::named::Named;
use opsmith_tables::{self as tables, Facts, Format, Instruction};
use proc_macro2::TokenStream;
use quote::quote;

use super::emitter::{Emitter, Key};
use super::tables::{option, print};

/// Emits the descriptor of an op, type or attribute, and returns its place.
pub(super) fn descriptor(
    emitter: &mut Emitter<'_>,
    definition: &Definition,
    table: &tables::Definition<Named>,
) -> TokenStream {
    emitter.needs.clear();
    let tables::Definition { category, name, shape, traits, rules, format, facts, instruction } = table;
    let (category, shape) = (print(emitter, category), print(emitter, shape));
    let (traits, rules) = (print(emitter, traits), print(emitter, rules));
    let syntax = syntax(emitter, *format, &definition.hooks);
    let instruction = instruction.as_ref().map(|it| binary_form(emitter, it, &definition.hooks));
    let extras = extras(emitter, facts, definition);
    let parts = quote!(#category, #name, #shape, #traits, #rules, &#syntax, &#extras);
    let Some(instruction) = instruction else {
        return emitter.add_static(quote!(__ir::Descriptor), quote!(__ir::Descriptor::new(#parts, __ir::None)));
    };
    let this = emitter.new_static();
    emitter.push(quote!(static #this: __spirv::Described = __spirv::describe(&#this, #parts, #instruction);));
    quote!(#this.descriptor)
}

/// An `EnumDescriptor`.
pub(super) fn enumeration(emitter: &mut Emitter<'_>, table: &tables::Enum<Named>) -> TokenStream {
    let tables::Enum { name, mnemonic, is_mask, spelling, enumerants } = table;
    let spelling = print(emitter, spelling);
    let enumerants = enumerants.iter().map(|each| enumerant(emitter, each));
    quote!(__ir::EnumDescriptor::new(#name, #mnemonic, #is_mask, #spelling, &[#(#enumerants),*]))
}

/// An `EnumerantDescriptor`.
pub(super) fn enumerant(emitter: &mut Emitter<'_>, table: &tables::Enumerant<Named>) -> TokenStream {
    let tables::Enumerant { name, value, facts } = table;
    let facts = print(emitter, facts);
    quote!(__ir::EnumerantDescriptor::new(#name, #value, #facts))
}

fn hook(emitter: &Emitter<'_>, path: &Option<Spanned<String>>) -> TokenStream {
    option(path.as_ref().map(|path| emitter.hook(&path.value)))
}

fn syntax(emitter: &mut Emitter<'_>, format: Option<&'static Format<Named>>, hooks: &Hooks) -> TokenStream {
    let hooks = [&hooks.parse, &hooks.print, &hooks.name];
    emitter.share(Key::of_kind("syntax").with(format).with_hooks(&hooks), |emitter| {
        let format = option(format.map(|format| print(emitter, format)));
        let [parse, print, name] = hooks.map(|path| hook(emitter, path));
        let value = quote!(__ir::Syntax { format: #format, parse: #parse, print: #print, name: #name });
        emitter.add_static(quote!(__ir::Syntax), value)
    })
}

/// It must come last, since it lists what the other parts need.
fn extras(emitter: &mut Emitter<'_>, facts: &'static Facts<Named>, definition: &Definition) -> TokenStream {
    let Definition { hooks, interfaces, .. } = definition;
    let (printed, needs) = (print(emitter, facts), emitter.needed_entries());
    let semantics = semantic_hooks(emitter, hooks);
    if semantics.is_none()
        && hooks.verify.is_none()
        && hooks.infer.is_none()
        && interfaces.is_empty()
        && needs.is_empty()
    {
        return emitter.share(Key::new("extras", facts), |emitter| {
            emitter.add_static(quote!(__ir::Extras), quote!(__ir::Extras { facts: #printed, ..__ir::Extras::NONE }))
        });
    }
    let category = match definition.category {
        Category::Op => quote!(Op),
        Category::Type => quote!(Type),
        Category::Attribute => quote!(Attribute),
    };
    let verify = option(hooks.verify.as_ref().map(|path| {
        let hook = emitter.hook(&path.value);
        // With the type spelled out, a wrong signature gets one error, and that shows the right one.
        quote!(__ir::VerifyHook::#category(|__id, __in| {
            let __hook: fn(_, &__ir::Ir) -> __ir::Result<(), __ir::Diagnostic> = #hook;
            __hook(__ir::FromId::from_id(__id), __in)
        }))
    }));
    let infer = option(hooks.infer.as_ref().map(|path| {
        let hook = emitter.hook(&path.value);
        if hooks.infers_all { quote!(|__in| __in.run_for_all(#hook)) } else { hook }
    }));
    let semantics = option(semantics);
    let interfaces = interfaces.iter().map(|path| {
        let (interface, view) = (emitter.hook(&path.value), emitter.path_of(definition));
        quote!(&__ir::Interface::<dyn #interface, _>(|__op| __ir::Box::new(#view(__op))))
    });
    quote!(__ir::Extras {
        facts: #printed,
        verify: #verify,
        infer: #infer,
        semantics: #semantics,
        interfaces: &[#(#interfaces),*],
        needs: &[#(#needs),*],
    })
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

/// The last arguments of `describe`.
fn binary_form(emitter: &mut Emitter<'_>, table: &Instruction<Named>, hooks: &Hooks) -> TokenStream {
    let &Instruction { opcode, name, set, encoding, availability } = table;
    let hooks = [&hooks.decode, &hooks.encode];
    let extras = emitter.share(Key::new("instruction", encoding).with(set).with_hooks(&hooks), |emitter| {
        let set = option(set.map(|set| {
            let place = emitter.share(Key::new("set", set), |emitter| {
                let set = print(emitter, &set);
                emitter.add_static(quote!(__spirv::InstructionSet), quote!(__spirv::InstructionSet::new(#set)))
            });
            quote!(&#place)
        }));
        let (encoding, [decode, encode]) = (print(emitter, encoding), hooks.map(|path| hook(emitter, path)));
        let value =
            quote!(__spirv::InstructionExtras { set: #set, encoding: #encoding, decode: #decode, encode: #encode });
        emitter.add_static(quote!(__spirv::InstructionExtras), value)
    });
    let availability = print(emitter, &availability);
    quote!(#opcode, #name, &#extras, #availability)
}
