//! Lists the public items in a crate's source, one line for each thing that a caller can depend on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::TokenStream as Tokens;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Fields, ImplItem, Item, Token, TraitItem, UseTree, Visibility};

#[derive(Default)]
pub(crate) struct Crate {
    /// Every item that is not hidden, by the path of its module.
    modules: BTreeMap<String, Vec<Item>>,
}

fn has(attrs: &[Attribute], text: &str) -> bool {
    attrs.iter().any(|attr| attr.meta.to_token_stream().to_string() == text)
}

fn is_shown(visibility: &Visibility, attrs: &[Attribute]) -> bool {
    matches!(visibility, Visibility::Public(_)) && !has(attrs, "doc (hidden)")
}

/// The attributes that callers can depend on. Each derived trait stands alone, so that one more is only a gain.
fn binding(attrs: &[Attribute]) -> Vec<Tokens> {
    let (names, mut found) = (["cfg", "non_exhaustive", "proc_macro", "proc_macro_attribute"], Vec::new());
    for attr in attrs {
        if attr.path().is_ident("derive") {
            let traits = attr.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated).unwrap();
            found.extend(traits.iter().map(ToTokens::to_token_stream));
        } else if names.iter().any(|name| attr.path().is_ident(name)) {
            found.push(attr.to_token_stream());
        }
    }
    found
}

fn leaves(tree: &UseTree, found: &mut Vec<String>) {
    match tree {
        UseTree::Path(path) => leaves(&path.tree, found),
        UseTree::Name(name) => found.push(name.ident.to_string()),
        UseTree::Rename(rename) => found.push(rename.rename.to_string()),
        UseTree::Group(group) => group.items.iter().for_each(|tree| leaves(tree, found)),
        UseTree::Glob(_) => {}
    }
}

fn name_of(item: &Item) -> Option<String> {
    let (visibility, attrs, name) = match item {
        Item::Const(it) => (&it.vis, &it.attrs, &it.ident),
        Item::Enum(it) => (&it.vis, &it.attrs, &it.ident),
        Item::Fn(it) => (&it.vis, &it.attrs, &it.sig.ident),
        Item::Mod(it) => (&it.vis, &it.attrs, &it.ident),
        Item::Static(it) => (&it.vis, &it.attrs, &it.ident),
        Item::Struct(it) => (&it.vis, &it.attrs, &it.ident),
        Item::Trait(it) => (&it.vis, &it.attrs, &it.ident),
        Item::Type(it) => (&it.vis, &it.attrs, &it.ident),
        _ => return None,
    };
    is_shown(visibility, attrs).then(|| name.to_string())
}

/// What a `table!` declares, or else the item itself.
fn declared(item: Item) -> Item {
    match item {
        Item::Macro(it) if it.mac.path.is_ident("table") => it.mac.parse_body().unwrap(),
        other => other,
    }
}

impl Crate {
    pub(crate) fn read(&mut self, file: &Path, folder: &Path, module: &str) {
        self.add(syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items, folder, module);
    }

    fn add(&mut self, items: Vec<Item>, folder: &Path, module: &str) {
        let items: Vec<Item> = items.into_iter().map(declared).collect();
        for item in &items {
            let Item::Mod(inner) = item else { continue };
            let (folder, module) = (folder.join(inner.ident.to_string()), format!("{module}::{}", inner.ident));
            match &inner.content {
                _ if has(&inner.attrs, "cfg (test)") || has(&inner.attrs, "doc (hidden)") => {}
                Some((_, items)) => self.add(items.clone(), &folder, &module),
                None if folder.join("mod.rs").exists() => self.read(&folder.join("mod.rs"), &folder, &module),
                None => self.read(&folder.with_extension("rs"), &folder, &module),
            }
        }
        self.modules.insert(module.to_owned(), items);
    }

    /// Adds the path of each name that `module` and its public modules export.
    pub(crate) fn exports(&self, module: &str, paths: &mut BTreeSet<String>) {
        for item in &self.modules[module] {
            let mut names = Vec::from_iter(name_of(item));
            match item {
                Item::Use(it) if is_shown(&it.vis, &it.attrs) => leaves(&it.tree, &mut names),
                Item::Mod(it) if !names.is_empty() => self.exports(&format!("{module}::{}", it.ident), paths),
                _ => {}
            }
            paths.extend(names.iter().map(|name| format!("{module}::{name}")));
        }
    }

    pub(crate) fn listing(&self, is_callable: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let mut lines = Vec::new();
        for item in self.modules.values().flatten() {
            match item {
                Item::Impl(block) if !has(&block.attrs, "doc (hidden)") => members(block, &is_callable, &mut lines),
                _ if name_of(item).is_some_and(|name| is_callable(&name)) => definition(item, &mut lines),
                _ => {}
            }
        }
        lines.iter().map(tidy).collect()
    }
}

fn members(block: &syn::ItemImpl, is_callable: &dyn Fn(&str) -> bool, lines: &mut Vec<Tokens>) {
    let syn::Type::Path(owner) = &*block.self_ty else { return };
    let owner = &owner.path.segments.last().unwrap().ident;
    if !is_callable(&owner.to_string()) {
        return;
    }
    if let Some((implemented, _)) = &block.trait_ {
        let name = implemented.segments.last().unwrap().ident.to_string();
        let is_standard = "Clone Debug Default Deref DerefMut Display Eq Error From FromStr Hash PartialEq";
        if is_callable(&name) || is_standard.split(' ').any(|standard| standard == name) {
            lines.push(quote!(#owner: #implemented));
        }
    }
    for member in &block.items {
        match member {
            ImplItem::Fn(syn::ImplItemFn { vis, attrs, sig, .. }) if is_shown(vis, attrs) => {
                lines.push(quote!(#owner: #sig));
            }
            ImplItem::Const(syn::ImplItemConst { vis, attrs, ident, ty, .. }) if is_shown(vis, attrs) => {
                lines.push(quote!(#owner: const #ident: #ty));
            }
            _ => {}
        }
    }
}

fn definition(item: &Item, lines: &mut Vec<Tokens>) {
    match item {
        Item::Const(syn::ItemConst { ident, ty, .. }) => lines.push(quote!(const #ident: #ty)),
        Item::Static(syn::ItemStatic { ident, ty, .. }) => lines.push(quote!(static #ident: #ty)),
        Item::Type(syn::ItemType { ident, ty, .. }) => lines.push(quote!(type #ident = #ty)),
        Item::Fn(syn::ItemFn { attrs, sig, .. }) => {
            let attrs = binding(attrs);
            lines.push(quote!(#(#attrs)* #sig));
        }
        Item::Struct(syn::ItemStruct { attrs, ident, generics, fields, .. }) => {
            lines.extend(
                binding(attrs).iter().map(|attr| quote!(#ident: #attr)).chain([quote!(#ident: struct #generics)]),
            );
            // The fields of an op become its accessors.
            let is_spec = attrs.iter().any(|attr| attr.path().is_ident("spirv_op") || attr.path().is_ident("op"));
            let shown = fields.iter().filter(|field| is_spec || is_shown(&field.vis, &field.attrs));
            lines.extend(shown.map(|syn::Field { ident: field, ty, .. }| quote!(#ident: field #field: #ty)));
        }
        Item::Enum(syn::ItemEnum { attrs, ident, generics, variants, .. }) => {
            lines.extend(
                binding(attrs).iter().map(|attr| quote!(#ident: #attr)).chain([quote!(#ident: enum #generics)]),
            );
            for syn::Variant { ident: variant, fields, .. } in
                variants.iter().filter(|it| !has(&it.attrs, "doc (hidden)"))
            {
                let parts = fields
                    .iter()
                    .map(|syn::Field { ident, ty, .. }| ident.as_ref().map_or(quote!(#ty), |name| quote!(#name: #ty)));
                let parts = (!matches!(fields, Fields::Unit)).then(|| quote!((#(#parts),*)));
                lines.push(quote!(#ident: #variant #parts));
            }
        }
        Item::Trait(syn::ItemTrait { ident, generics, supertraits, items, .. }) => {
            lines.push(quote!(#ident: trait #generics #supertraits));
            lines.extend(items.iter().filter_map(|item| match item {
                TraitItem::Fn(syn::TraitItemFn { attrs, sig, .. }) if !has(attrs, "doc (hidden)") => {
                    Some(quote!(#ident: #sig))
                }
                TraitItem::Const(syn::TraitItemConst { ident: name, ty, .. }) => Some(quote!(#ident: const #name: #ty)),
                TraitItem::Type(syn::TraitItemType { ident: name, .. }) => Some(quote!(#ident: type #name)),
                _ => None,
            }));
        }
        _ => {}
    }
}

/// Tokens with about the spacing that rustfmt gives them.
fn tidy(tokens: &Tokens) -> String {
    let spacing = [
        (" :: ", "::"),
        (" : ", ": "),
        (" ,", ","),
        ("& ", "&"),
        (" < ", "<"),
        (" >", ">"),
        (" (", "("),
        ("->(", "-> ("),
        (",)", ")"),
        ("# [", "#["),
        ("(mut ", "("),
        (", mut ", ", "),
    ];
    spacing.iter().fold(tokens.to_string(), |line, (from, to)| line.replace(from, to))
}
