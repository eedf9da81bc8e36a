//! Completes the names of ops and the keys of specs.

use std::collections::{BTreeMap, HashSet};

use opsmith_op_defs::model::Category;
use serde_json::{Value, json};

use super::Server;
use super::document::{Document, Language};

/// The protocol's kinds of item.
const FUNCTION: u8 = 3;
const PROPERTY: u8 = 10;

impl Server<'_> {
    pub(super) fn complete(&self, document: &Document, at: usize) -> Option<Value> {
        let start = document.word_at(at).start.min(at);
        let (before, typed) = (&document.text[..start], document.text[start..at].to_lowercase());
        let (kind, names) = match document.language {
            Language::Spec => (
                PROPERTY,
                opsmith_op_defs::keys_under(&key_path(before)?).into_iter().map(|key| (key.into(), "")).collect(),
            ),
            Language::Ir => (FUNCTION, self.mnemonics()),
            Language::Assembly => {
                let line = before.rsplit('\n').next().unwrap_or_default();
                (FUNCTION, self.instructions(line.split_whitespace().any(|word| word.starts_with("OpExtInst"))))
            }
        };
        let range = document.range(start..at);
        let item = |(name, summary): (String, &str)| json!({ "label": name, "kind": kind, "detail": summary, "textEdit": { "range": range, "newText": name } });
        let items: Vec<Value> =
            names.into_iter().filter(|(name, _)| name.to_lowercase().contains(&typed)).map(item).collect();
        Some(json!({ "isIncomplete": true, "items": items }))
    }

    /// Each name in IR text, with its summary.
    fn mnemonics(&self) -> BTreeMap<String, &str> {
        let spell = |category, name: &str| match category {
            Category::Op => name.to_owned(),
            Category::Type => format!("!{name}"),
            Category::Attribute => format!("#{name}"),
        };
        let mut names: BTreeMap<String, &str> =
            self.registry.definitions().iter().map(|it| (spell(it.category(), it.name()), "")).collect();
        for definition in self.dialects.iter().rev().flat_map(|dialect| &dialect.definitions) {
            names.entry(spell(definition.category, &definition.mnemonic)).and_modify(|it| *it = &definition.summary);
        }
        names
    }

    /// Each name in assembly, of the extended sets or of the core.
    fn instructions(&self, extended: bool) -> BTreeMap<String, &str> {
        let definitions = self.dialects.iter().flat_map(|dialect| &dialect.definitions);
        let encoded =
            definitions.filter(|it| it.set.is_some() == extended).filter_map(|it| Some((it, it.encoding.as_ref()?)));
        // What is left of an absorbed instruction has a name that assembly does not.
        let absorbed: HashSet<u32> = encoded.clone().filter(|(it, _)| it.structure).map(|(_, it)| it.opcode).collect();
        let visible = encoded.filter(|(it, encoding)| it.structure || !absorbed.contains(&encoding.opcode));
        visible.map(|(it, encoding)| (encoding.name.clone(), it.summary.as_str())).collect()
    }
}

/// The keys that lead to the table in which `text` stops, unless it stops in a value or a comment. It need not be
/// valid TOML.
fn key_path(mut text: &str) -> Option<Vec<&str>> {
    // `open` has each unclosed bracket of a value, with the length of the path there.
    let (mut path, mut table, mut open) = (Vec::new(), 0, Vec::new());
    let (mut is_key, mut is_header) = (true, false);
    while let Some(first) = text.chars().next() {
        let (token, rest) = text.split_at(token_length(text, first)?);
        text = rest;
        match first {
            // A header ends any value that was left open.
            '\n' if open.is_empty() || text.starts_with('[') => {
                table = if std::mem::take(&mut is_header) { path.len() } else { table };
                path.truncate(table);
                (is_key, open) = (true, Vec::new());
            }
            '[' if is_key && open.is_empty() => (is_header, path) = (true, Vec::new()),
            '[' | '{' => {
                open.push((first, path.len()));
                is_key = first == '{';
            }
            ',' | ']' | '}' => {
                let enclosing = if first == ',' { open.last().copied() } else { open.pop() };
                path.truncate(enclosing.map_or(path.len(), |(_, length)| length));
                is_key = first == ',' && matches!(enclosing, Some(('{', _)));
            }
            '=' => is_key = false,
            '#' | '.' | '\u{feff}' => {}
            _ if is_key && !first.is_whitespace() => path.push(token.trim_matches(['"', '\''])),
            _ => {}
        }
    }
    is_key.then_some(path)
}

/// The length of the TOML token at the start of `text`, unless it is a string or a comment that reaches the end.
fn token_length(text: &str, first: char) -> Option<usize> {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    match first {
        '#' => text.find('\n'),
        '"' | '\'' => {
            let quote = text.get(..3).filter(|start| start.chars().all(|c| c == first)).unwrap_or(&text[..1]);
            let mut rest = text.char_indices().skip(quote.len());
            loop {
                match rest.next()? {
                    (_, '\\') if first == '"' => _ = rest.next(),
                    (at, '\n') if quote.len() == 1 => return Some(at),
                    (at, _) if text[at..].starts_with(quote) => return Some(at + quote.len()),
                    _ => {}
                }
            }
        }
        _ => Some((text.len() - text.trim_start_matches(is_bare).len()).max(first.len_utf8())),
    }
}

#[cfg(test)]
mod tests {
    use super::key_path;

    #[test]
    fn the_path_follows_headers_dots_and_inline_tables() {
        for (text, expected) in [
            ("", Some("")),
            ("[op.Add]\r\nsummary = 'a [b'\r\n", Some("op Add")),
            ("[op.Add]\nhooks.", Some("op Add hooks")),
            ("[op.\"2D\"]\noperands = [\n  { name = \"a\\\"\" },\n  { name = 'b', ", Some("op 2D operands")),
            ("[op.A]\ntraits = [\"half\n[enum.B.enumerant.C]\n", Some("enum B enumerant C")),
            ("[[op.A.needs]]\n", Some("op A needs")),
            ("[op.A]\nformat = \"\"\"\n[x]\n\"\"\"\n[", Some("")),
            ("[op.A]\nsummary = ", None),
            ("[op.A]\n# ", None),
            ("[op.A]\nformat = '''\n", None),
        ] {
            assert_eq!(key_path(text).map(|path| path.join(" ")).as_deref(), expected, "{text:?}");
        }
    }
}
