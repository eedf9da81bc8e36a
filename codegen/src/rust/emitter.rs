//! The state of one expansion: what has been emitted, and how names are reached.

use opsmith_lean::Gather;
use opsmith_lean::LeanMap;
use opsmith_op_defs::Origin;
use opsmith_op_defs::model::{Definition, Dialect, EnumRef, RustPath};
use opsmith_tables::named::Placed;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::names::{Home, home, identifier, written_path};
use super::site::{self, Paths};

/// What carries over from the item under an attribute macro.
pub struct Declaration {
    /// Its doc comments and other attributes, which go to the generated type of the same name.
    pub attributes: TokenStream,
    /// Its visibility, which all generated items get.
    pub visibility: TokenStream,
    /// Its name.
    pub name: Ident,
    /// The tokens of the places that generated code may report a mistake at.
    #[doc(hidden)]
    pub spans: Vec<(Origin, Span)>,
}

/// Takes items as they are emitted, with how many modules and blocks stand around them, and gives what goes in their place.
pub type Spill<'a> = &'a dyn Fn(TokenStream, usize) -> TokenStream;

/// The items that users see, by where they go.
type PublicItems = LeanMap<Home, TokenStream>;

pub(crate) struct Emitter<'a> {
    pub(crate) dialect: &'a Dialect,
    pub(super) paths: &'a Paths,
    /// What the user declared, for items that stand side by side; `None` where they go into modules.
    flat: Option<&'a Declaration>,
    spill: Spill<'a>,
    public: PublicItems,
    private: TokenStream,
    /// The `impl` blocks, whose parameters need a scope of their own.
    functions: TokenStream,
    statics: usize,
    /// The users' own definitions that the current one names, which must be registered with it.
    pub(super) needs: Vec<String>,
    /// The same for each link of the tables.
    pub(super) needs_of_links: Vec<Vec<String>>,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(dialect: &'a Dialect, paths: &'a Paths, flat: Option<&'a Declaration>, spill: Spill<'a>) -> Self {
        let Paths { ir, spirv, .. } = paths;
        let mut private = quote!(use #ir::__private as __ir;);
        if dialect.name == "spirv" {
            private.extend([quote!(use #spirv::__private as __spirv;)]);
        }
        let (public, functions, needs, needs_of_links) = Default::default();
        Emitter { dialect, paths, flat, spill, public, private, functions, statics: 0, needs, needs_of_links }
    }

    pub(super) fn finish(self) -> (PublicItems, TokenStream) {
        let (private, functions, hiding) = (self.private, self.functions, site::hide_constants(self.dialect));
        (self.public, quote!(#private const _: () = { #hiding #functions };))
    }

    /// Adds `impl` blocks. They can name no hook.
    pub(super) fn push_impls(&mut self, items: TokenStream) {
        self.functions.extend([(self.spill)(items, 2)]);
    }

    /// The path to `opsmith-ir` from the items in `home`.
    pub(super) fn ir_from(&self, home: Home) -> TokenStream {
        self.paths.ir_from(self.depth_of(home))
    }

    /// How many generated modules stand around the items in `home`.
    fn depth_of(&self, home: Home) -> usize {
        if self.flat.is_some() { 0 } else { 1 + usize::from(home.1.is_some()) }
    }

    /// Where rustc should point for a mistake at `origin`.
    pub(super) fn span_of(&self, origin: Origin) -> Span {
        let known = self.flat.and_then(|written| written.spans.iter().find(|(known, _)| *known == origin));
        known.map_or_else(Span::call_site, |(_, span)| *span)
    }

    /// Adds statics, which users do not name.
    pub(crate) fn push(&mut self, items: TokenStream) {
        self.private.extend([(self.spill)(items, 1)]);
    }

    /// Adds a static of type `ty`, and returns its name.
    pub(crate) fn add_static(&mut self, ty: TokenStream, value: TokenStream) -> TokenStream {
        self.statics += 1;
        let name = format_ident!("__{}", self.statics).into_token_stream();
        self.push(quote!(static #name: #ty = #value;));
        name
    }

    /// Makes `table` the current definition, which needs what its links name.
    pub(super) fn start(&mut self, table: &Placed) {
        self.needs.clear();
        for &link in &table.links {
            for path in &self.needs_of_links[link].clone() {
                self.need(path);
            }
        }
    }

    /// A function for each entry that must be registered with the current definition.
    pub(super) fn needed_entries(&self) -> Vec<TokenStream> {
        let paths = self.needs.iter().map(|path| written_path(path));
        let specs = self.spec_text().filter(|_| self.flat.is_some()).map(|entry| quote!(|| #entry));
        paths.map(|path| quote!(<#path as __ir::Definition>::entry)).chain(specs).gather()
    }

    /// The entry that registers the text of the specs.
    pub(super) fn spec_text(&self) -> Option<TokenStream> {
        self.dialect.spec_text.as_ref().map(|_| quote!(__ir::Entry::Payload(&__SPECS)))
    }

    fn need(&mut self, path: &str) {
        if !self.needs.iter().any(|known| known == path) {
            self.needs.push(path.to_owned());
        }
    }

    /// Declares a struct that users see, with the given attributes, fields and earlier names, and returns its path.
    pub(super) fn declare(
        &mut self,
        home: Home,
        attributes: TokenStream,
        name: &Ident,
        rest: TokenStream,
        aliases: &[String],
    ) -> TokenStream {
        let visibility = self.flat.map_or_else(|| quote!(pub), |written| written.visibility.clone());
        let attributes = match self.flat.filter(|written| written.name == *name) {
            Some(Declaration { attributes: written, .. }) => quote!(#written #[doc = ""] #attributes),
            None => attributes,
        };
        let aliases = aliases.iter().map(|alias| {
            let (alias, doc) = (identifier(alias), format!("Another name for [`{name}`]."));
            quote!(#[doc = #doc] #visibility type #alias = #name;)
        });
        let items = (self.spill)(quote!(#attributes #visibility struct #name #rest; #(#aliases)*), self.depth_of(home));
        self.public.entry(home).or_default().extend([items]);
        self.path_in(home, name)
    }

    /// Declares a view that is configured out, so that a use of it gets an error that names `feature`.
    pub(super) fn declare_absent(&mut self, definition: &Definition, feature: &str) {
        let (home, name) = (home(definition.category, definition.set), identifier(&definition.rust_name));
        self.public.entry(home).or_default().extend([quote!(#[cfg(feature = #feature)] pub struct #name;)]);
    }

    /// The path of a definition's view.
    pub(super) fn path_of(&self, definition: &Definition) -> TokenStream {
        self.path_in(home(definition.category, definition.set), &identifier(&definition.rust_name))
    }

    fn path_in(&self, home: Home, name: &Ident) -> TokenStream {
        if self.flat.is_some() {
            return quote!(#name);
        }
        let module = identifier(home.0);
        let set = home.1.map(|index| identifier(&self.dialect.sets[index].module)).into_iter();
        quote!(#module #(::#set)* ::#name)
    }

    /// The path of a hook.
    pub(crate) fn hook(&self, path: &str) -> TokenStream {
        written_path(path)
    }

    /// The Rust type that `path` names.
    pub(crate) fn rust_type(&mut self, path: &RustPath) -> TokenStream {
        match path {
            RustPath::Local(path) if self.flat.is_some() => written_path(path.rsplit("::").next().unwrap_or(path)),
            RustPath::Local(path) => written_path(path),
            RustPath::Spirv(path) => {
                let (root, path) = (&self.paths.spirv, written_path(path));
                quote!(#root::#path)
            }
            RustPath::User(path) => {
                self.need(path);
                written_path(path)
            }
        }
    }

    /// The Rust type of an enum's bare numbers: `DecorationKind` for `Decoration`, and `Scope` for `Scope`.
    pub(crate) fn enum_kind(&mut self, of: &EnumRef) -> TokenStream {
        let mut path = of.path.clone();
        if let (true, RustPath::Local(name) | RustPath::Spirv(name) | RustPath::User(name)) =
            (of.has_parameters, &mut path)
        {
            name.push_str("Kind");
        }
        self.rust_type(&path)
    }

    /// A `&'static EnumDescriptor`.
    pub(crate) fn enum_descriptor(&mut self, of: &EnumRef) -> TokenStream {
        let kind = self.enum_kind(of);
        quote!(<#kind as __ir::Enumeration>::DESCRIPTOR)
    }
}
