//! Prints any table as a Rust expression. It knows how to print each kind of link, and no table by name.

use opsmith_tables::Node;
use opsmith_tables::named::{Name, Named, Number, Parts, Record, RustPath, Table, Variant};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::emitter::{Emitter, Key};
use super::names::{identifier, written_path};

/// Emits the pool that the rules of one expansion share. It must come before them.
pub(super) fn pool(emitter: &mut Emitter<'_>, nodes: &[Node<Named>]) {
    let mut printed = Vec::with_capacity(nodes.len());
    for node in nodes {
        let (tokens, needs) = emitter.noting_needs(|emitter| print(emitter, node));
        printed.push(tokens);
        emitter.needs_of_nodes.push(needs);
    }
    let count = nodes.len();
    emitter.push(quote!(static __NODES: [__tables::Node<__ir::Compiled>; #count] = [#(#printed),*];));
}

pub(super) fn print(emitter: &mut Emitter<'_>, table: &dyn Table) -> TokenStream {
    print_parts(emitter, table.parts())
}

fn print_parts(emitter: &mut Emitter<'_>, parts: Parts<'_>) -> TokenStream {
    match parts {
        Parts::Flag(flag) => flag.into_token_stream(),
        Parts::Number(number) => Literal::i128_unsuffixed(number).into_token_stream(),
        Parts::Text(text) => text.into_token_stream(),
        Parts::Optional(value) => option(value.map(|value| print(emitter, value))),
        Parts::Tuple(items) => {
            let items = print_all(emitter, &items);
            quote!((#items))
        }
        Parts::List(items) if items.is_empty() => quote!(__tables::none()),
        Parts::List(items) => {
            let items = print_all(emitter, &items);
            quote!(&[#items])
        }
        Parts::Shared(table) => {
            let place = emitter.share(Key::new("table", table), |emitter| shared(emitter, table));
            quote!(&#place)
        }
        Parts::Record(fields) => record(emitter, fields, None),
        Parts::Variant(value) => variant(emitter, value),
        Parts::Call(path, arguments) => {
            let (path, arguments) = (written_path(path), print_all(emitter, &arguments));
            quote!(__tables::#path(#arguments))
        }
        Parts::Name(name) => link(emitter, name),
    }
}

fn print_all(emitter: &mut Emitter<'_>, tables: &[&dyn Table]) -> TokenStream {
    let each = tables.iter().map(|&table| print(emitter, table));
    quote!(#(#each),*)
}

pub(super) fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(__ir::None), |value| quote!(__ir::Some(#value)))
}

/// Emits a static for a record that others refer to, and returns its place.
fn shared(emitter: &mut Emitter<'_>, table: &dyn Table) -> TokenStream {
    let Parts::Record(fields) = table.parts() else { unreachable!("tables refer to records only") };
    let (ty, links) = (identifier(fields.name), fields.has_links.then(|| quote!(<__ir::Compiled>)));
    let name = emitter.new_static();
    let value = record(emitter, fields, Some(&name));
    emitter.push(quote!(static #name: __tables::#ty #links = #value;));
    name
}

/// `place` is where the record will stand, if other tables can read it there.
fn record(emitter: &mut Emitter<'_>, record: Record<'_>, place: Option<&TokenStream>) -> TokenStream {
    let ty = identifier(record.name);
    if !record.is_sparse {
        let arguments = print_all(emitter, &record.fields.iter().map(|field| field.1).collect::<Vec<_>>());
        return quote!(__tables::#ty::new(#arguments));
    }
    let mut fields = Vec::new();
    for &(name, table) in &record.fields {
        let parts = table.parts();
        if !parts.is_blank() {
            let name = identifier(name);
            let value = match place {
                Some(place) => field_once(emitter, parts, quote!(#place.#name)),
                None => print_parts(emitter, parts),
            };
            fields.push(quote!(#name: #value));
        }
    }
    let rest = (fields.len() < record.fields.len()).then(|| quote!(..__tables::#ty::BLANK));
    quote!(__tables::#ty { #(#fields,)* #rest })
}

/// Prints the field that will stand at `place`. A list that has come before is read from where it stands: lists of
/// fields come again and again, and each copy costs rustc time and the program pointers.
fn field_once(emitter: &mut Emitter<'_>, parts: Parts<'_>, place: TokenStream) -> TokenStream {
    let first = match &parts {
        Parts::List(items) if !matches!(items[0].parts(), Parts::Text(_) | Parts::Number(_) | Parts::Name(_)) => {
            items[0]
        }
        _ => return print_parts(emitter, parts),
    };
    let mut written = None;
    let earlier = emitter.share(Key::new("list", first), |emitter| {
        written = Some(print_parts(emitter, parts));
        place
    });
    written.unwrap_or(earlier)
}

fn variant(emitter: &mut Emitter<'_>, Variant { of, name, fields, field_names }: Variant<'_>) -> TokenStream {
    let (of, name) = (identifier(of), identifier(name));
    if fields.is_empty() {
        return quote!(__tables::#of::#name);
    }
    if field_names.is_empty() {
        let fields = print_all(emitter, &fields);
        return quote!(__tables::#of::#name(#fields));
    }
    let (names, values) =
        (field_names.iter().map(|name| identifier(name)), fields.iter().map(|&it| print(emitter, it)));
    quote!(__tables::#of::#name { #(#names: #values),* })
}

fn link(emitter: &mut Emitter<'_>, name: Name<'_>) -> TokenStream {
    match name {
        Name::Enum(of) => emitter.enum_descriptor(of),
        Name::Definition(path) => {
            let view = emitter.rust_type(path);
            quote!(__ir::DescriptorLink::to::<#view>())
        }
        Name::Number(Number::Known(value)) => Literal::u32_unsuffixed(*value).into_token_stream(),
        Name::Number(Number::Added(path)) => {
            let unit = emitter.rust_type(&RustPath::User(path.clone()));
            quote!(#unit::VALUE)
        }
        Name::Number(Number::AddedTo(of, path)) => {
            let (kind, unit) = (emitter.enum_kind(of), emitter.rust_type(&RustPath::User(path.clone())));
            quote!(__ir::number_in::<#kind, #unit>(#unit::VALUE))
        }
        Name::Number(Number::Member(of, name)) => {
            let (kind, name) = (emitter.enum_kind(of), identifier(name));
            quote!(#kind::#name.value())
        }
        Name::Directive(path) => {
            let hook = emitter.hook(&path.0);
            quote!(__ir::Directive { parse: #hook::parse, print: #hook::print })
        }
        Name::Traits(names) => traits(emitter, names.0),
        Name::Pool(_) => quote!(&__NODES),
        Name::Term(term) => {
            emitter.needs_of_nodes[term.0 as usize].clone().iter().for_each(|path| emitter.need(path));
            Literal::u32_unsuffixed(term.0).into_token_stream()
        }
    }
}

fn traits(emitter: &mut Emitter<'_>, names: &'static [&'static str]) -> TokenStream {
    emitter.share(Key::new("traits", names), |emitter| {
        // rustc is slow to look a name up, so it does that once for each.
        let each = names.iter().map(|&name| {
            let named =
                |emitter: &mut Emitter<'_>| emitter.add_static(quote!(__ir::Trait), quote!(__ir::Trait::named(#name)));
            emitter.share(Key::new("trait", name), named)
        });
        let value = quote!(__ir::TraitSet::new(&[#(#each),*]));
        emitter.add_static(quote!(__ir::TraitSet), value)
    })
}
