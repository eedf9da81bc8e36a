//! Takes apart the struct or enum under an attribute. rustc has parsed it already, so it is well formed.

use opsmith_lean::Gather;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};

use crate::tokens::{Input, flatten, inside, is_punct, split_commas, string_literal};

/// A struct, an enum, a field or a variant.
pub(crate) struct Item {
    /// The first paragraph of its doc comment.
    pub(crate) summary: String,
    /// Its attributes, doc comments included, each as the tokens between its brackets.
    pub(crate) attributes: Vec<Vec<TokenTree>>,
    pub(crate) visibility: TokenStream,
    pub(crate) name: Ident,
    /// The tokens after its name.
    pub(crate) rest: Vec<TokenTree>,
}

impl Item {
    /// Reads the item that a macro was put on, which must start with `keyword`.
    pub(crate) fn parse(input: &mut Input, stream: TokenStream, keyword: &str) -> Option<Item> {
        let tokens = flatten(stream);
        let item = Item::named(&tokens).filter(|item| item.name == keyword);
        let Some((item, TokenTree::Ident(name))) = item.and_then(|item| item.rest.first().cloned().map(|n| (item, n)))
        else {
            let error = input.error(Span::call_site(), format!("this attribute goes on {}", with_article(keyword)));
            input.errors.push(error);
            return None;
        };
        input.remember(&name);
        Some(Item { name, rest: item.rest[1..].to_vec(), ..item })
    }

    /// Reads attributes and a visibility, and takes the next word for the name.
    fn named(mut tokens: &[TokenTree]) -> Option<Item> {
        let mut attributes = Vec::new();
        while let [hash, group, rest @ ..] = tokens
            && is_punct(hash, '#')
        {
            attributes.extend(inside(group, Delimiter::Bracket));
            tokens = rest;
        }
        let length = match tokens {
            [TokenTree::Ident(word), TokenTree::Group(_), ..] if word == "pub" => 2,
            [TokenTree::Ident(word), ..] if word == "pub" => 1,
            _ => 0,
        };
        let (visibility, [TokenTree::Ident(name), rest @ ..]) = tokens.split_at(length) else { return None };
        Some(Item {
            summary: summary(&attributes),
            attributes,
            visibility: visibility.iter().cloned().collect(),
            name: name.clone(),
            rest: rest.to_vec(),
        })
    }

    /// The named fields or the variants between its braces.
    pub(crate) fn members(&self, input: &mut Input) -> Vec<Item> {
        let Some(first) = self.rest.first().filter(|token| !is_punct(token, ';') && !is_punct(token, '=')) else {
            return Vec::new();
        };
        if let Some(body) = inside(first, Delimiter::Brace) {
            return split_commas(&body).into_iter().filter_map(Item::named).gather();
        }
        if matches!(first, TokenTree::Group(_)) {
            input.report(first.span(), "the fields need names", "write them in braces: `{ name: Attr<u32> }`");
        } else {
            input.report(first.span(), "a definition cannot be generic", "say which types it takes with constraints");
        }
        Vec::new()
    }

    /// Removes its attributes called `name`, and gives the tokens between their parentheses.
    pub(crate) fn take_attributes(&mut self, name: &str) -> Vec<Vec<TokenTree>> {
        let taken = self.attributes.extract_if(.., |attribute| is_called(attribute, name));
        taken.filter_map(|attribute| inside(attribute.get(1)?, Delimiter::Parenthesis)).gather()
    }

    /// Reports each attribute but doc comments, on a member that becomes no Rust item of its own.
    pub(crate) fn refuse_attributes(&self, input: &mut Input) {
        for first in self.attributes.iter().filter(|tokens| !is_called(tokens, "doc")).filter_map(|t| t.first()) {
            input.report(first.span(), format!("`#[{first}]` would have no effect here"), "remove it");
        }
    }
}

fn is_called(attribute: &[TokenTree], name: &str) -> bool {
    matches!(attribute.first(), Some(TokenTree::Ident(word)) if word == name)
}

fn summary(attributes: &[Vec<TokenTree>]) -> String {
    let comments = attributes.iter().filter(|tokens| is_called(tokens, "doc"));
    let text = comments.filter_map(|tokens| string_literal(tokens.get(2..)?)).gather::<Vec<_>>().join("\n");
    let lines = text.lines().map(str::trim).skip_while(|line| line.is_empty());
    lines.take_while(|line| !line.is_empty()).gather::<Vec<_>>().join(" ")
}

fn with_article(keyword: &str) -> String {
    format!("{} {keyword}", if keyword == "enum" { "an" } else { "a" })
}
