//! Turns tokens into the strings of a raw spec, and a spec's origins back into spans.

use opsmith_lean::{Gather, LeanMap};
use opsmith_op_defs::raw::{Node, Value};
use opsmith_op_defs::{Origin, Spanned, SpecError};
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::Lit;

/// Stands for `$crate` in a spec's strings, since no string parses to that token.
const DOLLAR_CRATE: &str = "__dollar_crate";

/// What a macro's input said where, and what was wrong with it.
#[derive(Default)]
pub(crate) struct Input {
    /// By the source number of an origin.
    sources: Vec<Source>,
    /// The first place of each name that may come back in generated code.
    names: LeanMap<String, Ident>,
    pub(crate) errors: Vec<SpecError>,
}

/// One string of the spec.
struct Source {
    /// Each token's span, after the byte at which it starts.
    spans: Vec<(usize, Span)>,
    /// The content, if it is one string literal: stable Rust cannot point into those.
    literal: Option<String>,
}

impl Input {
    pub(crate) fn origin(&mut self, span: Span) -> Origin {
        self.add(Source { spans: vec![(0, span)], literal: None }, 0)
    }

    fn add(&mut self, source: Source, length: usize) -> Origin {
        self.sources.push(source);
        Origin { source: self.sources.len() as u32 - 1, start: 0, end: length as u32 }
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) -> SpecError {
        SpecError::new(self.origin(span), message)
    }

    pub(crate) fn report(&mut self, span: Span, message: impl Into<String>, help: &str) {
        let error = self.error(span, message).help(help);
        self.errors.push(error);
    }

    /// A name without its `r#`.
    pub(crate) fn name(&mut self, ident: &Ident) -> Spanned<String> {
        Spanned { value: ident.to_string().trim_start_matches("r#").to_owned(), origin: self.origin(ident.span()) }
    }

    /// Makes generated uses of `ident` point at it, for rustc's errors and for editors.
    pub(crate) fn remember(&mut self, ident: &Ident) {
        self.names.entry(spelling(ident)).or_insert_with(|| ident.clone());
    }

    /// A string literal's content, or other tokens as they would be written. `tokens` is not empty.
    pub(crate) fn text(&mut self, tokens: &[TokenTree]) -> Spanned<String> {
        if let Some(value) = string_literal(tokens) {
            let source = Source { spans: vec![(0, tokens[0].span())], literal: Some(value.clone()) };
            return Spanned { origin: self.add(source, value.len()), value };
        }
        let (mut value, mut spans) = (String::new(), Vec::new());
        self.write(tokens, &mut value, &mut spans);
        Spanned { origin: self.add(Source { spans, literal: None }, value.len()), value }
    }

    fn write(&mut self, tokens: &[TokenTree], text: &mut String, spans: &mut Vec<(usize, Span)>) {
        let mut depth = AngleDepth::default();
        let mut attached = true;
        for token in tokens {
            let is_angle = depth.step(token);
            let (attaches_left, attaches_right) = match token {
                TokenTree::Punct(punct) => match punct.as_char() {
                    '<' | '>' if is_angle => (true, punct.as_char() == '<'),
                    '.' | ':' => (true, true),
                    other => (other == ',', punct.spacing() == Spacing::Joint && other != ','),
                },
                TokenTree::Group(_) => (ends_with_callee(text), false),
                _ => (false, false),
            };
            if !attached && !attaches_left {
                text.push(' ');
            }
            attached = attaches_right;
            spans.push((text.len(), token.span()));
            match token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Bracket => ('[', ']'),
                        Delimiter::Brace => ('{', '}'),
                        _ => ('(', ')'),
                    };
                    text.push(open);
                    self.write(&flatten(group.stream()), text, spans);
                    text.push(close);
                }
                TokenTree::Ident(ident) => {
                    self.remember(ident);
                    text.push_str(&spelling(ident));
                }
                other => text.push_str(&other.to_string()),
            }
        }
    }

    /// Moves the names in generated code to where the user wrote them.
    pub(crate) fn relocate(&self, code: TokenStream) -> TokenStream {
        let relocated = code.into_iter().map(|token| match token {
            TokenTree::Group(group) => {
                let mut relocated = Group::new(group.delimiter(), self.relocate(group.stream()));
                relocated.set_span(group.span());
                relocated.into()
            }
            TokenTree::Ident(mut ident) => {
                let name = ident.to_string();
                match self.names.get(&name) {
                    Some(written) if name == DOLLAR_CRATE => ident = written.clone(),
                    Some(written) => ident.set_span(ident.span().located_at(written.span())),
                    None => {}
                }
                ident.into()
            }
            other => other,
        });
        relocated.collect()
    }

    /// The token in which `origin` starts.
    pub(crate) fn span(&self, origin: Origin) -> Span {
        let spans = self.sources.get(origin.source as usize).map_or(&[][..], |source| &source.spans);
        spans
            .iter()
            .rfind(|(offset, _)| *offset <= origin.start as usize)
            .map_or_else(Span::call_site, |(_, span)| *span)
    }

    /// `error` at its token. One that lies in part of a string shows that part.
    pub(crate) fn locate(&self, error: &SpecError) -> syn::Error {
        let (start, end) = (error.origin.start as usize, error.origin.end as usize);
        let source = self.sources.get(error.origin.source as usize);
        let mut message = error.message.clone();
        if let Some(text) = source.and_then(|source| source.literal.as_ref()).filter(|text| end - start < text.len()) {
            let width = |bytes| text.get(bytes).map_or(0, |part: &str| part.chars().count());
            let marks = " ".repeat(width(0..start)) + &"^".repeat(width(start..end).max(1));
            message += &format!("\n{}\n{marks}", text.replace(char::is_control, " "));
        }
        if let Some(help) = &error.help {
            message += &format!("\nhelp: {help}");
        }
        syn::Error::new(self.span(error.origin), message)
    }
}

fn spelling(ident: &Ident) -> String {
    Some(ident.to_string()).filter(|name| name != "$crate").unwrap_or_else(|| DOLLAR_CRATE.to_owned())
}

/// Whether a bracket after `text` holds arguments, and does not follow an operator or a word such as `in`.
fn ends_with_callee(text: &str) -> bool {
    let word = text.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    !["", "and", "in", "not", "or", "then", "when"].contains(&word)
}

/// Tells the angle brackets of `VectorOf<Float, 3>` from comparisons: they open after a capitalized name.
#[derive(Default)]
struct AngleDepth {
    depth: usize,
    after_type_name: bool,
}

impl AngleDepth {
    /// Passes `token`, and says whether it is an angle bracket.
    fn step(&mut self, token: &TokenTree) -> bool {
        let (opens, closes) = (self.after_type_name && is_punct(token, '<'), self.depth > 0 && is_punct(token, '>'));
        self.depth = self.depth + usize::from(opens) - usize::from(closes);
        self.after_type_name =
            matches!(token, TokenTree::Ident(name) if name.to_string().starts_with(char::is_uppercase));
        opens || closes
    }
}

/// The tokens of `stream` without the invisible groups that `macro_rules!` puts around its fragments.
pub(crate) fn flatten(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens = Vec::new();
    for token in stream {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => tokens.extend(flatten(group.stream())),
            other => tokens.push(other),
        }
    }
    tokens
}

/// The non-empty runs of tokens between commas.
pub(crate) fn split_commas(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut angles = AngleDepth::default();
    let is_separator = |token: &TokenTree| !angles.step(token) && angles.depth == 0 && is_punct(token, ',');
    tokens.split(is_separator).filter(|run| !run.is_empty()).gather()
}

pub(crate) fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// The tokens inside `token`, if it is a group with this delimiter.
pub(crate) fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(flatten(group.stream())),
        _ => None,
    }
}

pub(crate) fn literal(tokens: &[TokenTree]) -> Option<Lit> {
    match tokens {
        [TokenTree::Literal(literal)] => Some(Lit::new(literal.clone())),
        _ => None,
    }
}

pub(crate) fn string_literal(tokens: &[TokenTree]) -> Option<String> {
    match literal(tokens)? {
        Lit::Str(string) => Some(string.value()),
        _ => None,
    }
}

pub(crate) fn text_node(value: impl Into<String>, origin: Origin) -> Node {
    Node { value: Value::Text(value.into()), origin }
}
