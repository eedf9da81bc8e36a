//! Reads the `key = value` list of an attribute as a table of a raw spec.

use std::slice;

use opsmith_lean::Gather;
use opsmith_op_defs::SpecError;
use opsmith_op_defs::raw::{Node, Table, Value};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Lit;

use crate::tokens::{Input, inside, is_punct, literal, split_commas, text_node};

/// What one attribute was given.
#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) table: Table,
    /// The path after `crate =`, which stays tokens.
    pub(crate) runtime: Option<TokenStream>,
}

impl Arguments {
    pub(crate) fn parse(input: &mut Input, tokens: &[TokenTree]) -> Arguments {
        let mut arguments = Arguments::default();
        for run in split_commas(tokens) {
            arguments.add(input, run);
        }
        arguments
    }

    /// Adds `key = value`, or a lone `key`, which means `key = true`.
    pub(crate) fn add(&mut self, input: &mut Input, run: &[TokenTree]) {
        let (key, value) = match run {
            [TokenTree::Ident(key)] => (key, None),
            [TokenTree::Ident(key), equals, value @ ..] if is_punct(equals, '=') && !value.is_empty() => {
                (key, Some(value))
            }
            _ => {
                return input.report(run[0].span(), "expected `key = value`", "put a list in `[]` and a table in `{}`");
            }
        };
        let name = input.name(key);
        if self.table.get(&name.value).is_some() || (name.value == "crate" && self.runtime.is_some()) {
            input.errors.push(SpecError::new(name.origin, format!("`{}` is given twice", name.value)));
        } else if name.value == "crate" {
            match value.filter(|path| path.iter().all(|t| matches!(t, TokenTree::Ident(_)) || is_punct(t, ':'))) {
                Some(path) => self.runtime = Some(path.iter().cloned().collect()),
                None => {
                    input.report(key.span(), "`crate` must be a path", "write it without quotes: `crate = my::spirv`")
                }
            }
        } else {
            let flag = Node { value: Value::Flag(true), origin: name.origin };
            let node = value.map_or(flag, |tokens| node(input, tokens));
            self.table.items.push((name, node));
        }
    }

    /// Reports and removes each key that is in none of `groups`.
    pub(crate) fn keep_only(&mut self, input: &mut Input, groups: &[&[&str]]) {
        let known = groups.concat();
        self.table.items.retain(|(key, _)| {
            let is_known = known.contains(&key.value.as_str());
            if !is_known {
                let error = SpecError::new(key.origin, format!("unknown key `{}`", key.value))
                    .help(format!("the keys here are {}", known.join(", ")));
                input.errors.push(error.suggest(&key.value, known.iter().copied()));
            }
            is_known
        });
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<Node> {
        let index = self.table.items.iter().position(|(name, _)| name.value == key)?;
        Some(self.table.items.remove(index).1)
    }
}

/// A literal, a list or a table. Other tokens are a string that needed no quotes. `tokens` is not empty.
pub(crate) fn node(input: &mut Input, tokens: &[TokenTree]) -> Node {
    let value = if let Some(number) = number(tokens) {
        Value::Number(number)
    } else if let ([_], Some(elements)) = (tokens, inside(&tokens[0], Delimiter::Bracket)) {
        Value::List(split_commas(&elements).into_iter().map(|element| node(input, element)).gather())
    } else if let ([_], Some(items)) = (tokens, inside(&tokens[0], Delimiter::Brace)) {
        Value::Table(Arguments::parse(input, &items).table)
    } else {
        match tokens {
            [TokenTree::Ident(word)] if word == "true" || word == "false" => Value::Flag(word == "true"),
            [first, second, ..] if lacks_comma(first, second, tokens) => {
                input.report(second.span(), "expected `,` before this", "separate the arguments with commas");
                return node(input, &tokens[..1]);
            }
            _ => {
                let text = input.text(tokens);
                return text_node(text.value, text.origin);
            }
        }
    };
    Node { value, origin: input.origin(tokens[0].span()) }
}

/// An integer, or a bit written as `1 << 4`. One that overflows is left for the checker, which says what fits.
fn number(tokens: &[TokenTree]) -> Option<i64> {
    if let [value, first, second, shift] = tokens
        && is_punct(first, '<')
        && is_punct(second, '<')
    {
        let (value, shift) = (number(slice::from_ref(value))?, number(slice::from_ref(shift))?);
        return Some(value.saturating_mul(1 << shift.clamp(0, 62)));
    }
    let Lit::Int(number) = literal(tokens)? else { return None };
    Some(number.base10_parse().unwrap_or(i64::MAX))
}

/// Whether a whole value runs straight into the next `key =`.
fn lacks_comma(first: &TokenTree, second: &TokenTree, all: &[TokenTree]) -> bool {
    let assigns = matches!(&all[2..], [equals, next, ..] if is_punct(equals, '=') && !is_punct(next, '='));
    !matches!(first, TokenTree::Punct(_)) && matches!(second, TokenTree::Ident(_)) && assigns
}
