//! Cuts the SPIR-V specs down to what other specs can name. `src/outline.rs` reads the result.

use std::collections::BTreeMap;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// For each sort of entry, the keys that the checker reads when it is in a base. `None` keeps them all.
const KEPT: [(&str, Option<&[&str]>); 6] = [
    ("set", None),
    ("constraint", None),
    ("trait", Some(&["parameters", "rules", "message"])),
    ("attribute", Some(&["rust_name"])),
    ("enum", Some(&["mask", "context", "aliases", "rust_name", "rust_aliases", "reason"])),
    (
        "type",
        Some(&[
            "opcode",
            "operands",
            "aliases",
            "mnemonic",
            "rust_name",
            "rename",
            "names",
            "roles",
            "projections",
            "structure",
            "reason",
        ]),
    ),
];

/// An instruction or an enumerant.
#[derive(Default)]
struct Numbered {
    number: u64,
    text: String,
    /// Its key, then its aliases.
    names: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Outline {
    /// Whether each file that has anything left is imported, and its TOML.
    files: Vec<(bool, String)>,
    /// By set and enum, either of which may be empty.
    lists: BTreeMap<(String, String), Vec<Numbered>>,
}

impl Outline {
    /// Adds a file. The imported ones come first. What is malformed is left for the checker to report.
    pub(crate) fn add(&mut self, text: &str, is_imported: bool) {
        let Ok(file) = DeTable::parse(text).map(|table| DeValue::Table(table.into_inner())) else { return };
        let set = match entries(&file, "set")[..] {
            [(only, _)] => only,
            _ => string(&file, "set").unwrap_or_default(),
        };
        let mut kept = String::new();
        for (noun, keys) in KEPT {
            for (name, entry) in entries(&file, noun) {
                let mut items = inline_items(entry, text, keys);
                if noun == "enum" {
                    items.push(first_with_parameters(entry, text));
                }
                kept += &format!("{noun}.{name:?} = {{ {} }}\n", items.join(", "));
            }
        }
        if !kept.is_empty() {
            let set = string(&file, "set").map_or(String::new(), |set| format!("set = {set:?}\n"));
            self.files.push((is_imported, format!("format_version = 1\ndialect = 'spirv'\n{set}{kept}")));
        }
        for (noun, prefix) in [("op", ""), ("type", "Type")] {
            self.list(set, "", prefix, &entries(&file, noun), is_imported);
        }
        for (name, entry) in entries(&file, "enum") {
            self.list(set, name, "", &entries(entry, "enumerant"), is_imported);
        }
    }

    fn list(&mut self, set: &str, of: &str, prefix: &str, entries: &[(&str, &DeValue)], is_imported: bool) {
        let list = self.lists.entry((set.to_owned(), of.to_owned())).or_default();
        for (name, entry) in entries {
            let number = get(entry, if of.is_empty() { "opcode" } else { "value" }).and_then(DeValue::as_integer);
            let number = number.and_then(|number| u64::from_str_radix(number.as_str(), number.radix()).ok());
            let (text, aliases) = (string(entry, "text"), get(entry, "aliases"));
            if number.is_none() && text.is_none() && aliases.is_none() {
                continue;
            }
            let name = format!("{prefix}{name}");
            let known = if is_imported { None } else { list.iter().position(|known| known.names.contains(&name)) };
            if known.is_none() {
                let Some(number) = number else { continue };
                list.push(Numbered { number, names: vec![name], ..Numbered::default() });
            }
            let index = known.unwrap_or(list.len() - 1);
            let item = &mut list[index];
            item.number = number.unwrap_or(item.number);
            item.text.extend(text);
            item.names.extend(aliases.into_iter().flat_map(strings).map(|alias| format!("{prefix}{alias}")));
        }
    }

    /// The statics `FILES` and `LISTS`. A list is one string, since each pointer would cost a relocation at start-up.
    pub(crate) fn into_rust(self) -> String {
        let lists = self.lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|((set, of), mut list)| {
            list.sort_by_key(|item| item.number);
            let lines = list.iter().map(|item| format!("{} {} {}\n", item.number, item.text, item.names.join(" ")));
            (set, of, lines.collect::<String>())
        });
        let (files, lists) = (self.files, lists.collect::<Vec<_>>());
        format!("static FILES: &[(bool, &str)] = &{files:?};\nstatic LISTS: &[(&str, &str, &str)] = &{lists:?};\n")
    }
}

/// One enumerant is enough to say that an enum has parameters.
fn first_with_parameters(of: &DeValue, text: &str) -> String {
    let has = |entry, key| get(entry, key).is_some();
    let found = entries(of, "enumerant").into_iter().find(|(_, entry)| has(entry, "parameters") && has(entry, "value"));
    let enumerant = found.map(|(name, entry)| {
        format!("{name:?} = {{ {} }}", inline_items(entry, text, Some(&["value", "parameters", "reason"])).join(", "))
    });
    format!("enumerant = {{ {} }}", enumerant.unwrap_or_default())
}

fn get<'a, 'text>(table: &'a DeValue<'text>, key: &str) -> Option<&'a DeValue<'text>> {
    table.get(key).map(Spanned::get_ref)
}

fn string<'a>(table: &'a DeValue, key: &str) -> Option<&'a str> {
    get(table, key)?.as_str()
}

fn strings<'a>(value: &'a DeValue) -> Vec<&'a str> {
    match value.as_array() {
        Some(items) => items.iter().filter_map(|item| item.get_ref().as_str()).collect(),
        None => value.as_str().into_iter().collect(),
    }
}

/// The items of a table, in the order written.
fn items<'a, 'text>(table: &'a DeValue<'text>) -> Vec<(&'a str, &'a Spanned<DeValue<'text>>)> {
    let mut items: Vec<_> = table.as_table().into_iter().flatten().collect();
    items.sort_by_key(|(key, _)| key.span().start);
    items.into_iter().map(|(key, value)| (&**key.get_ref(), value)).collect()
}

fn entries<'a, 'text>(table: &'a DeValue<'text>, key: &str) -> Vec<(&'a str, &'a DeValue<'text>)> {
    get(table, key).into_iter().flat_map(items).map(|(name, entry)| (name, entry.get_ref())).collect()
}

/// `key = value` for each of `keys` that `table` has. `text` is the file that it was parsed from.
fn inline_items(table: &DeValue, text: &str, keys: Option<&[&str]>) -> Vec<String> {
    let kept = items(table).into_iter().filter(|(key, _)| keys.is_none_or(|keys| keys.contains(key)));
    kept.map(|(key, value)| format!("{key:?} = {}", inline(value, text))).collect()
}

fn inline(value: &Spanned<DeValue>, text: &str) -> String {
    match value.get_ref() {
        table @ DeValue::Table(_) => format!("{{ {} }}", inline_items(table, text, None).join(", ")),
        DeValue::Array(items) => {
            format!("[{}]", items.iter().map(|item| inline(item, text)).collect::<Vec<_>>().join(", "))
        }
        _ => text[value.span()].to_owned(),
    }
}
