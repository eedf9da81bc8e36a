//! Emits the packed tables, what their links stand for, and a descriptor for each definition in them.

use opsmith_tables::RELEASE;
use opsmith_tables::named::{Name, Number, Packed, RustPath};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::emitter::Emitter;
use super::extras::SharedExtras;
use super::names::identifier;

/// Emits `__PACK` and `__DEFINITIONS`, and returns the place of each definition's descriptor.
pub(super) fn pack(emitter: &mut Emitter<'_>, packed: &Packed) -> Vec<TokenStream> {
    let mut links = Vec::new();
    for name in &packed.links {
        links.push(link(emitter, name));
        emitter.needs_of_links.push(std::mem::take(&mut emitter.needs));
    }
    let (mut shared, mut extras) = (SharedExtras::default(), Vec::new());
    let (mut descriptors, mut registered) = (Vec::new(), Vec::new());
    for (definition, table) in emitter.dialect.definitions.iter().zip(&packed.definitions) {
        emitter.start(table);
        let place = Literal::usize_unsuffixed(table.place);
        extras.extend(shared.of(emitter, definition).map(|extras| quote!((#place, &#extras))));
        descriptors.push(if definition.structure {
            emitter.add_static(quote!(__ir::Descriptor), quote!(__ir::Descriptor::packed(&__PACK, #place)))
        } else {
            let index = Literal::usize_unsuffixed(registered.len());
            registered.push(place);
            quote!(__DEFINITIONS[#index])
        });
    }
    let (bytes, text, count) = (Literal::byte_string(&packed.bytes), &packed.text, registered.len());
    let payload =
        if emitter.dialect.name == "spirv" { quote!(__ir::Some(__spirv::payload)) } else { quote!(__ir::None) };
    emitter.push(quote! {
        static __LINKS: &[__ir::Link] = &[#(#links),*];
        static __EXTRAS: &[(::core::primitive::usize, &__ir::Extras)] = &[#(#extras),*];
        static __PACK: __ir::Pack = __ir::Pack::new(#RELEASE, #bytes, #text, __LINKS, __EXTRAS, #payload);
        static __DEFINITIONS: [__ir::Descriptor; #count] = __ir::Descriptor::all(&__PACK, [#(#registered),*]);
    });
    descriptors
}

fn link(emitter: &mut Emitter<'_>, name: &Name) -> TokenStream {
    match name {
        Name::Enum(of) => {
            let descriptor = emitter.enum_descriptor(of);
            quote!(__ir::Link::Enum(#descriptor))
        }
        Name::Definition(path) => {
            let view = emitter.rust_type(path);
            quote!(__ir::Link::Definition(<#view as __ir::View>::DESCRIPTOR))
        }
        Name::Number(name) => {
            let number = number(emitter, name);
            quote!(__ir::Link::Number(#number))
        }
        Name::Directive(path) => {
            let hook = emitter.hook(&path.0);
            quote!(__ir::Link::Directive(__ir::Directive { parse: #hook::parse, print: #hook::print }))
        }
    }
}

fn number(emitter: &mut Emitter<'_>, number: &Number) -> TokenStream {
    match number {
        Number::Known(value) => quote!(#value),
        Number::Added(path) => {
            let unit = emitter.rust_type(&RustPath::User(path.clone()));
            quote!(#unit::VALUE)
        }
        Number::AddedTo(of, path) => {
            let (kind, unit) = (emitter.enum_kind(of), emitter.rust_type(&RustPath::User(path.clone())));
            quote!(__ir::number_in::<#kind, #unit>(#unit::VALUE))
        }
        Number::Member(of, name) => {
            let (kind, name) = (emitter.enum_kind(of), identifier(name));
            quote!(#kind::#name.value())
        }
    }
}
