//! One dialect's specs as one TOML text, whether they came from files or from a macro.
//!
//! Generated code can keep this text, so that a user's tool describes the ops that it was compiled with. It holds no
//! comment and no path.

use std::fmt::Write;

use opsmith_lean::Gather;

use crate::raw::{Node, Table, Value};
use crate::specs::{Document, Layer};
use crate::{FORMAT_VERSION, SpecError, toml_file};

pub(crate) fn write(documents: &[Document], from_macro: bool) -> String {
    let mut out = format!("format_version = {FORMAT_VERSION}\nfrom_macro = {from_macro}\n");
    for Document { table, layer, family, .. } in documents {
        let _ = write!(out, "[[document]]\nimported = {}\nfamily = ", *layer == Layer::Imported);
        write_string(&mut out, family);
        out += "\ntable = ";
        write_table(&mut out, table);
        out.push('\n');
    }
    out
}

/// What [`write`] was given.
pub(crate) fn read(text: &str, errors: &mut Vec<SpecError>) -> Option<(Vec<Document>, bool)> {
    let is_set = |table: &Table, key| matches!(table.get(key), Some(Node { value: Value::Flag(true), .. }));
    let document = |node: &Node| {
        let written = node.table()?;
        let layer = if is_set(written, "imported") { Layer::Imported } else { Layer::Authored };
        let (table, family) = (written.get("table")?.table()?.clone(), written.text("family")?.value);
        Some(Document { table, layer, family, origin: node.origin })
    };
    let whole = toml_file::parse(text, 0, errors)?;
    Some((whole.get("document")?.list().iter().filter_map(document).gather(), is_set(&whole, "from_macro")))
}

fn write_table(out: &mut String, table: &Table) {
    out.push('{');
    for (key, node) in &table.items {
        write_string(out, &key.value);
        out.push('=');
        write_value(out, &node.value);
        out.push(',');
    }
    out.push('}');
}

fn write_value(out: &mut String, value: &Value) {
    match value {
        Value::Text(text) => write_string(out, text),
        Value::Number(number) => out.push_str(&number.to_string()),
        Value::Flag(flag) => out.push_str(&flag.to_string()),
        Value::Table(table) => write_table(out, table),
        Value::List(nodes) => {
            out.push('[');
            for node in nodes {
                write_value(out, &node.value);
                out.push(',');
            }
            out.push(']');
        }
    }
}

fn write_string(out: &mut String, text: &str) {
    let needs_escape = |c: char| c.is_control() || matches!(c, '\'' | '"' | '\\');
    if !text.contains(needs_escape) {
        return out.extend(["'", text, "'"]);
    }
    out.push('"');
    for c in text.chars() {
        let _ = if needs_escape(c) { write!(out, "\\u{:04x}", u32::from(c)) } else { out.write_char(c) };
    }
    out.push('"');
}

#[cfg(test)]
mod tests {
    use crate::{Layer, Specs};

    #[test]
    fn specs_come_back_from_their_text() {
        let mut specs = Specs::new();
        let toml = "format_version = 1 # secret\ndialect = 'toy'\n[op.Say]\nsummary = \"It's \\\"é\\\"\\n\\\\\"";
        specs.add_toml("private/say.toml", toml, Layer::Authored);
        let text = specs.check().unwrap().spec_text.unwrap();
        assert!(!text.contains("secret") && !text.contains("private"), "{text}");
        let (before, after) = (specs.check().unwrap(), Specs::from_spec_text(&text).check().unwrap());
        assert!(before.definitions[0].summary.starts_with("It's \"é\""));
        assert_eq!(after.definitions[0].summary, before.definitions[0].summary);
        assert_eq!(after.definitions[0].family, "say");
    }
}
