//! Emits what SPIR-V attaches to descriptors: opcodes, extended sets and availability.

use opsmith_op_defs::model::{Availability, CapabilityRef, Definition, RustPath};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Emitter;
use super::descriptor::{marks, option};

/// The last arguments of `describe`, for a definition that has a binary form.
pub(super) fn instruction(emitter: &mut Emitter<'_>, definition: &Definition) -> Option<TokenStream> {
    let (encoding, hooks) = (definition.encoding.as_ref(), &definition.hooks);
    if encoding.is_none() && hooks.decode.is_none() && hooks.encode.is_none() {
        return None;
    }
    let section = encoding.and_then(|encoding| encoding.section.as_ref());
    let (has_type, has_result) = encoding.map_or((false, false), |encoding| (encoding.has_type, encoding.has_result));
    let has_opcode = encoding.is_some();
    let paths = [&hooks.decode, &hooks.encode].map(|hook| hook.as_ref().map(|path| &path.value));
    let key = format!("form {:?}", (definition.set, has_opcode, has_type, has_result, section, paths));
    let form = emitter.share_by(key, |emitter| {
        let set = option(definition.set.map(|index| set(emitter, index)));
        let section = option(section.map(|section| quote!(#section)));
        let [decode, encode] =
            [&hooks.decode, &hooks.encode].map(|hook| option(hook.as_ref().map(|path| emitter.hook(path))));
        let value = quote!(__spirv::Form {
            set: #set,
            has_opcode: #has_opcode,
            has_type: #has_type,
            has_result: #has_result,
            extras: __spirv::InstructionExtras { section: #section, decode: #decode, encode: #encode },
        });
        (quote!(__spirv::Form), value)
    });
    let (opcode, name) = encoding.map_or((0, &definition.mnemonic), |encoding| (encoding.opcode, &encoding.name));
    let always = Availability { min_version: Some((1, 0)), ..Availability::default() };
    let needs = availability(emitter, encoding.map_or(&always, |encoding| &encoding.availability));
    Some(quote!(#opcode, #name, &#form, &#needs))
}

fn set(emitter: &mut Emitter<'_>, index: usize) -> TokenStream {
    let set = &emitter.dialect.sets[index];
    let name = emitter.share_by(format!("set {index}"), |emitter| {
        let traits = marks(emitter, &set.traits);
        let (import, version) = (&set.import, option(set.import_version.as_ref().map(|version| quote!(#version))));
        (quote!(__spirv::InstructionSet), quote!(__spirv::InstructionSet::new(#import, #version, #traits)))
    });
    quote!(&#name)
}

/// The name of a static `Availability`.
pub(super) fn availability(emitter: &mut Emitter<'_>, availability: &Availability) -> Ident {
    emitter.share_by(format!("{availability:?}"), |emitter| {
        let Availability { min_version, last_version, capabilities, extensions, provisional, .. } = availability;
        let [first, last] = [min_version, last_version]
            .map(|version| option(version.map(|(major, minor)| quote!(__spirv::Version(#major, #minor)))));
        let capabilities = capabilities.iter().map(|capability| match capability {
            CapabilityRef::Known { value, .. } => quote!(#value),
            CapabilityRef::Path(path) => {
                let capability = emitter.rust_type(&RustPath::User(path.clone()));
                quote!(#capability::VALUE)
            }
        });
        let extensions = if extensions.is_empty() { quote!(__ir::NO_NAMES) } else { quote!(&[#(#extensions),*]) };
        let mut value =
            quote!(__spirv::Availability::new(#first, #last, &[#(#capabilities),*], #extensions, #provisional));
        value.extend(refinements(emitter, availability));
        (quote!(__spirv::Availability), value)
    })
}

/// The calls that add to an `Availability` what the grammar does not say.
fn refinements(emitter: &mut Emitter<'_>, whole: &Availability) -> Vec<TokenStream> {
    let Availability { models, unsupported_in, waived_by, enforced_in, needs, .. } = whole;
    let clients = |names: &[String]| {
        let names = names.iter().map(|name| format_ident!("{name}"));
        quote!(&[#(__spirv::Client::#names),*])
    };
    let mut calls = Vec::new();
    if !models.is_empty() {
        let models = models.iter().map(|(_, value)| value);
        calls.push(quote!(.in_models(&[#(#models),*])));
    }
    if !unsupported_in.is_empty() {
        let clients = clients(unsupported_in);
        calls.push(quote!(.unsupported_in(#clients)));
    }
    if !waived_by.is_empty() {
        calls.push(quote!(.waived_by(&[#(#waived_by),*])));
    }
    if let Some(clients) = enforced_in.as_deref().map(clients) {
        calls.push(quote!(.enforced_in(#clients)));
    }
    if !needs.is_empty() {
        let needs = needs.iter().map(|need| availability(emitter, need));
        calls.push(quote!(.with_needs(&[#(&#needs),*])));
    }
    calls
}
