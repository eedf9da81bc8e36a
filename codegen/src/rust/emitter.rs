//! The state of one expansion: what has been emitted, what is shared, and how names are reached.

use std::collections::HashMap;

use opsmith_op_defs::Spanned;
use opsmith_op_defs::model::{Definition, Dialect, EnumRef, RustPath};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::{Declaration, Home, Paths, PublicItems, home, identifier};

pub(crate) struct Emitter<'a> {
    pub(crate) dialect: &'a Dialect,
    pub(super) paths: &'a Paths,
    /// What the user declared, for items that stand side by side; `None` where they go into modules.
    flat: Option<&'a Declaration>,
    public: PublicItems,
    private: TokenStream,
    shared: HashMap<String, Ident>,
    statics: usize,
    pub(crate) pool: crate::rules::Pool,
    /// The users' own definitions that the current one names, which must be registered with it.
    pub(super) needs: Vec<String>,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(dialect: &'a Dialect, paths: &'a Paths, flat: Option<&'a Declaration>) -> Self {
        let Paths { ir, spirv } = paths;
        let mut private = quote!(use #ir::__private as __ir; use ::core::{convert::Into as _, iter::{IntoIterator as _, Iterator as _}};);
        if dialect.name == "spirv" {
            private.extend([quote!(use #spirv::__private as __spirv;)]);
        }
        let (public, shared, pool, needs) = Default::default();
        Emitter { dialect, paths, flat, public, private, shared, statics: 0, pool, needs }
    }

    pub(super) fn finish(mut self) -> (PublicItems, TokenStream) {
        self.private.extend(self.pool.finish());
        (self.public, self.private)
    }

    /// Adds items that users do not name: statics and `impl` blocks.
    pub(crate) fn push(&mut self, items: TokenStream) {
        self.private.extend([items]);
    }

    /// The name that the next static will have.
    pub(super) fn next_static(&self) -> Ident {
        format_ident!("__{}", self.statics)
    }

    /// Adds a static of type `ty`, and returns its name.
    pub(crate) fn add_static(&mut self, ty: TokenStream, value: TokenStream) -> Ident {
        let name = self.next_static();
        self.statics += 1;
        self.push(quote!(static #name: #ty = #value;));
        name
    }

    /// The name of a static whose type and value `make` gives. They are made and emitted only if `key` is new.
    pub(crate) fn share_by(
        &mut self,
        key: String,
        make: impl FnOnce(&mut Self) -> (TokenStream, TokenStream),
    ) -> Ident {
        if let Some(name) = self.shared.get(&key) {
            return name.clone();
        }
        let (ty, value) = make(self);
        let name = self.add_static(ty, value);
        self.shared.insert(key, name.clone());
        name
    }

    /// The name of a static that holds `ty::constant`. A borrow of the constant itself is one more body for rustc
    /// to check and evaluate at each use.
    pub(crate) fn share_constant(&mut self, ty: &str, constant: &str) -> TokenStream {
        let name = self.share_by(format!("{ty}::{constant}"), |_| {
            let (ty, constant) = (written_path(ty), identifier(constant));
            (ty.clone(), quote!(#ty::#constant))
        });
        quote!(#name)
    }

    /// The name of a static slice of `items`, whose type is `ty`. Each `&[..]` is a body of its own for rustc to check
    /// and evaluate, even an empty one, so lists that come again and again are written once.
    pub(crate) fn share_list(&mut self, ty: &str, items: &[TokenStream]) -> Ident {
        let mut key = ty.to_owned();
        items.iter().for_each(|item| key += &item.to_string());
        self.share_by(key, |_| {
            let ty: TokenStream = ty.parse().expect("the generator names a type");
            (quote!(&[#ty]), quote!(&[#(#items),*]))
        })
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
        self.public.entry(home).or_default().extend([quote!(#attributes #visibility struct #name #rest; #(#aliases)*)]);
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
    pub(crate) fn hook(&self, path: &Spanned<String>) -> TokenStream {
        written_path(&path.value)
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
                if !self.needs.contains(path) {
                    self.needs.push(path.clone());
                }
                written_path(path)
            }
        }
    }

    /// A `&'static Descriptor` for the type or attribute at `path`.
    pub(crate) fn descriptor_of(&mut self, path: &RustPath) -> TokenStream {
        let view = self.rust_type(path);
        quote!(<#view as __ir::View>::DESCRIPTOR)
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

/// A path that the checker has seen to be identifiers between `::`.
pub(super) fn written_path(path: &str) -> TokenStream {
    let segments = path.split("::").map(str::trim).map(|segment| match segment.strip_prefix("r#") {
        Some(keyword) => Some(Ident::new_raw(keyword, Span::call_site())),
        None => (!segment.is_empty()).then(|| Ident::new(segment, Span::call_site())),
    });
    quote!(#(#segments)::*)
}
