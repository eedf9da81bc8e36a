//! The names in generated code, and the modules that they go to.

use opsmith_op_defs::RESERVED_MEMBERS;
use opsmith_op_defs::model::Category;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// A module of the output, and the extended set within it.
pub(super) type Home = (&'static str, Option<usize>);

pub(super) fn home(category: Category, set: Option<usize>) -> Home {
    let module = match category {
        Category::Op => "ops",
        Category::Type => "types",
        Category::Attribute => "attrs",
    };
    (module, set)
}

/// `name` as an identifier, escaped if it is a keyword.
pub(super) fn identifier(name: &str) -> Ident {
    match name {
        "self" | "Self" | "super" | "crate" | "_" => Ident::new(&format!("{name}_"), Span::call_site()),
        "as" | "async" | "await" | "break" | "const" | "continue" | "dyn" | "else" | "enum" | "extern" | "false"
        | "fn" | "for" | "gen" | "if" | "impl" | "in" | "let" | "loop" | "match" | "mod" | "move" | "mut" | "pub"
        | "ref" | "return" | "static" | "struct" | "trait" | "true" | "type" | "unsafe" | "use" | "where" | "while"
        | "abstract" | "become" | "box" | "do" | "final" | "macro" | "override" | "priv" | "try" | "typeof"
        | "unsized" | "virtual" | "yield" => Ident::new_raw(name, Span::call_site()),
        _ => Ident::new(name, Span::call_site()),
    }
}

/// A field's name as a method or parameter, kept clear of those that the generator makes itself.
pub(super) fn member(name: &str) -> Ident {
    if RESERVED_MEMBERS.contains(&name) { identifier(&format!("{name}_")) } else { identifier(name) }
}

/// A path that the checker has seen to be identifiers between `::`.
pub(super) fn written_path(path: &str) -> TokenStream {
    let segments = path.split("::").map(str::trim).map(|segment| match segment.strip_prefix("r#") {
        Some(keyword) => Some(Ident::new_raw(keyword, Span::call_site())),
        None => (!segment.is_empty()).then(|| Ident::new(segment, Span::call_site())),
    });
    quote!(#(#segments)::*)
}
