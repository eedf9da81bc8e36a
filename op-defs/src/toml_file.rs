//! Reads one TOML file as a raw spec.

use std::ops::Range;

use opsmith_lean::{Gather, sort_by_key};
use toml::de::{DeTable, DeValue};

use crate::raw::{Node, Table, Value};
use crate::{Origin, Spanned, SpecError};

/// The newest `format_version` that this release reads.
pub const FORMAT_VERSION: i64 = 2;

/// Parses `text`, the source numbered `source`. A file that is not TOML, or not of a known version, gives nothing.
pub(crate) fn parse(text: &str, source: u32, errors: &mut Vec<SpecError>) -> Option<Table> {
    let (document, faults) = DeTable::parse_recoverable(text);
    let mut reader = Reader { text, source, errors };
    if !faults.is_empty() {
        let mut places: Vec<_> = faults.iter().map(|fault| (fault.span().unwrap_or(0..0), fault.message())).gather();
        sort_by_key(&mut places, |(span, _)| span.start);
        // What follows a fault on its line is mostly the parser finding its way back.
        places.dedup_by(|(next, _), (first, _)| text.get(first.start..next.start).is_some_and(|s| !s.contains('\n')));
        for (span, message) in places {
            reader.errors.push(SpecError::new(reader.origin(span), format!("malformed TOML: {message}")));
        }
        return None;
    }
    let table = reader.table(document.into_inner());
    let error = match table.get("format_version") {
        Some(Node { value: Value::Number(1..=FORMAT_VERSION), .. }) => return Some(table),
        Some(Node { value: Value::Number(version @ 1..), origin }) => {
            SpecError::new(*origin, format!("format version {version} is newer than this release reads"))
                .help(format!("upgrade opsmith; this release reads up to version {FORMAT_VERSION}"))
        }
        Some(node) => SpecError::new(node.origin, "`format_version` must be a positive integer"),
        None => SpecError::new(reader.origin(0..0), "the file has no `format_version`")
            .help(format!("start it with `format_version = {FORMAT_VERSION}`")),
    };
    errors.push(error);
    None
}

struct Reader<'a> {
    text: &'a str,
    source: u32,
    errors: &'a mut Vec<SpecError>,
}

impl Reader<'_> {
    fn origin(&self, span: Range<usize>) -> Origin {
        Origin { source: self.source, start: span.start as u32, end: span.end as u32 }
    }

    /// The place of a string's content.
    fn unquoted(&self, span: Range<usize>) -> Origin {
        let (before, after) = match self.text.as_bytes().get(span.clone()).unwrap_or_default() {
            [b'"', b'"', b'"', b'\n', ..] | [b'\'', b'\'', b'\'', b'\n', ..] => (4, 3),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => (3, 3),
            [b'"' | b'\'', ..] => (1, 1),
            _ => (0, 0),
        };
        self.origin(span.start + before..span.end - after)
    }

    fn table(&mut self, table: DeTable) -> Table {
        let mut items = Vec::with_capacity(table.len());
        for (key, value) in table {
            let origin = self.unquoted(key.span());
            if let Some(node) = self.node(value) {
                items.push((Spanned { value: key.into_inner().into_owned(), origin }, node));
            }
        }
        sort_by_key(&mut items, |(key, _)| key.origin.start);
        Table { items }
    }

    fn node(&mut self, node: toml::Spanned<DeValue>) -> Option<Node> {
        let span = node.span();
        let mut origin = self.origin(span.clone());
        let value = match node.into_inner() {
            DeValue::String(text) => {
                origin = self.unquoted(span);
                Value::Text(text.into_owned())
            }
            // Every key that takes a number refuses one this large, and says what fits.
            DeValue::Integer(number) => {
                Value::Number(i64::from_str_radix(number.as_str(), number.radix()).unwrap_or(i64::MAX))
            }
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::Array(nodes) => Value::List(nodes.into_iter().filter_map(|node| self.node(node)).gather()),
            DeValue::Table(table) => Value::Table(self.table(table)),
            other @ (DeValue::Float(_) | DeValue::Datetime(_)) => {
                let written = self.text.get(span).unwrap_or_default();
                let error = SpecError::new(origin, format!("no key of a spec takes a {}", other.type_str()));
                self.errors.push(error.help(format!("write it as a string: \"{written}\"")));
                return None;
            }
        };
        Some(Node { value, origin })
    }
}
