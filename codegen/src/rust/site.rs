//! What generated code must do to stand where it is put: reach the runtime crates, and stay clear of what is in scope.

use opsmith_lean::{Gather, LeanSet};
use opsmith_op_defs::model::Dialect;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use super::names::{identifier, member};

/// The names that generated functions bind, beside those of fields.
const LOCALS: [&str; 12] = [
    "attr",
    "builder",
    "enumerant",
    "f",
    "id",
    "ir",
    "other",
    "replacement",
    "result_type",
    "result_types",
    "value",
    "whole",
];

/// How generated code reaches the runtime crates.
pub struct Paths {
    pub(super) ir: TokenStream,
    pub(super) spirv: TokenStream,
    is_expansion: bool,
}

impl Paths {
    /// `ir` is a path to `opsmith-ir`. `spirv`, a path to `opsmith-spirv`, is used only by SPIR-V's definitions.
    pub fn new(ir: TokenStream, spirv: TokenStream) -> Self {
        Paths { ir, spirv, is_expansion: false }
    }

    /// The same for code that a macro gives, and not a file.
    #[doc(hidden)]
    pub fn in_macro(ir: TokenStream, spirv: TokenStream) -> Self {
        Paths { ir, spirv, is_expansion: true }
    }

    /// The path to `opsmith-ir` from `depth` modules inside the place of the code.
    pub(super) fn ir_from(&self, depth: usize) -> TokenStream {
        let (ir, supers) = (&self.ir, std::iter::repeat_n(quote!(super::), depth));
        match self.first_segment().as_deref() {
            _ if depth == 0 => quote!(#ir),
            Some("self") => {
                let (supers, rest) = (std::iter::repeat_n(quote!(super), depth), ir.clone().into_iter().skip(1));
                quote!(#(#supers)::* #(#rest)*)
            }
            Some("super") => quote!(#(#supers)* #ir),
            _ if self.starts_in_scope() && !self.is_expansion => quote!(#(#supers)* __runtime),
            _ => quote!(#ir),
        }
    }

    /// The imports that [`Paths::ir_from`] counts on: at the place of the code, and in each module inside it.
    ///
    /// A macro may stand in a function, whose items no module can name, so its modules import all that they can.
    /// A file may not have an unused import, so it has just one, and uses it.
    pub(super) fn imports(&self) -> (TokenStream, TokenStream) {
        let ir = &self.ir;
        match (self.starts_in_scope(), self.is_expansion) {
            (false, _) => (quote!(), quote!()),
            (true, true) => (
                quote!(),
                quote!(
                    use super::*;
                ),
            ),
            (true, false) => (quote!(use #ir as __runtime; const _: &[__runtime::Op] = &[];), quote!()),
        }
    }

    /// Whether the path starts with a name that may be a crate's or one in the user's scope.
    fn starts_in_scope(&self) -> bool {
        self.first_segment().is_some_and(|first| !["crate", "$crate", "self", "super"].contains(&&*first))
    }

    fn first_segment(&self) -> Option<String> {
        let TokenTree::Ident(first) = self.ir.clone().into_iter().next()? else { return None };
        Some(first.to_string())
    }

    /// Turns off the lints that names from specs would set off. rustc's own keep quiet about a macro's output, where
    /// an `allow` would only be an error under the user's `forbid`.
    pub(super) fn allow_lints(&self) -> TokenStream {
        let of_rustc = quote!(
            dead_code,
            unreachable_pub,
            private_bounds,
            non_camel_case_types,
            non_snake_case,
            non_upper_case_globals
        );
        if self.is_expansion { quote!(#[allow(clippy::all)]) } else { quote!(#[allow(#of_rustc, clippy::all)]) }
    }
}

/// A function for each name that generated functions bind. A parameter cannot have the name of a constant, a static
/// or a unit struct that is in scope, but it can have that of the function which hides one.
pub(super) fn hide_constants(dialect: &Dialect) -> TokenStream {
    let arguments =
        dialect.definitions.iter().flat_map(|it| it.arguments.iter().map(|&argument| it.field_of(argument)));
    let own = dialect.enums.iter().flat_map(|it| &it.enumerants);
    let parameters = own.chain(dialect.added_enumerants.iter().map(|(_, it)| it)).flat_map(|it| &it.parameters);
    let fields: LeanSet<&str> = arguments.chain(parameters.map(|it| &it.field)).map(|field| &*field.name).gather();
    let names: LeanSet<_> = fields.iter().map(|field| member(field)).chain(LOCALS.map(identifier)).gather();
    let names = names.iter();
    quote!(#(fn #names() {})*)
}
