//! Cuts the SPIR-V specs down to what other specs can name. `src/outline.rs` reads the result.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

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
    /// For each file that has anything left, whether it is imported and then its table, as tokens.
    files: String,
    /// The traits that have nothing but a name, with a space after each.
    markers: String,
    /// The set, the noun and the key of each entry in those.
    entries: Vec<String>,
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
            let mut tables = String::new();
            for (name, entry) in entries(&file, noun) {
                let key = format!("{set} {noun} {name}");
                let (is_new, mut items) = (!self.entries.contains(&key), item_tokens(entry, keys));
                if noun == "trait" && items.is_empty() {
                    self.markers += &format!("{name} ");
                    continue;
                }
                let enumerant = first_with_parameters(entry);
                if noun == "enum" && (is_new || !enumerant.is_empty()) {
                    items += &table_item("enumerant", &enumerant);
                }
                if is_new || noun == "set" || !items.is_empty() {
                    tables += &table_item(name, &items);
                }
                self.entries.push(key);
            }
            if !tables.is_empty() {
                kept += &table_item(noun, &tables);
            }
        }
        if !kept.is_empty() {
            let header = item_tokens(&file, Some(&["dialect"]));
            let set = string(&file, "set").map_or(String::new(), |set| format!("'set\0'{set}\0"));
            let layer = if is_imported { '+' } else { '-' };
            self.files += &format!("{layer}\0{{\0'format_version\0#1\0{header}{set}{kept}.\0");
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

    /// Writes the tokens, the markers, the names, and the statics `NUMBERED` and `LISTS` that lead to the names.
    pub(crate) fn write(self, folder: &Path) -> io::Result<()> {
        let (mut names, mut numbered, mut lists) = (String::new(), String::new(), String::new());
        let mut count = 0;
        for ((set, of), mut list) in self.lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            list.sort_by_key(|item| item.number);
            for item in &list {
                let start = names.len();
                names += &format!("{} {}", item.text, item.names.join(" "));
                numbered += &format!("{},{start},{},", item.number as u32, names.len());
            }
            lists += &format!("({set:?}, {of:?}, {count}..{}),\n", count + list.len());
            count += list.len();
        }
        let numbered = format!("static NUMBERED: &[u32] = &[{numbered}];");
        let lists = format!("static LISTS: &[(&str, &str, Range<usize>)] = &[{lists}];");
        fs::write(folder.join("outline.tokens"), self.files)?;
        fs::write(folder.join("outline.markers"), self.markers)?;
        fs::write(folder.join("outline.names"), names)?;
        fs::write(folder.join("outline.rs"), format!("{numbered}\n{lists}\n"))
    }
}

/// One enumerant is enough to say that an enum has parameters.
fn first_with_parameters(of: &DeValue) -> String {
    let has = |entry, key| get(entry, key).is_some();
    let found = entries(of, "enumerant").into_iter().find(|(_, entry)| has(entry, "parameters") && has(entry, "value"));
    found.map_or(String::new(), |(name, entry)| {
        table_item(name, &item_tokens(entry, Some(&["value", "parameters", "reason"])))
    })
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

fn table_item(key: &str, items: &str) -> String {
    format!("'{key}\0{{\0{items}.\0")
}

/// The key and the value of each of `keys` that `table` has.
fn item_tokens(table: &DeValue, keys: Option<&[&str]>) -> String {
    let mut all = String::new();
    for (key, value) in items(table) {
        if keys.is_none_or(|keys| keys.contains(&key)) {
            all += &format!("'{key}\0{}", tokens(value.get_ref()));
        }
    }
    all
}

fn tokens(value: &DeValue) -> String {
    match value {
        DeValue::Table(_) => format!("{{\0{}.\0", item_tokens(value, None)),
        DeValue::Array(items) => {
            format!("[\0{}.\0", items.iter().map(|item| tokens(item.get_ref())).collect::<String>())
        }
        DeValue::Integer(number) => {
            format!("#{}\0", i64::from_str_radix(number.as_str(), number.radix()).unwrap_or(i64::MAX))
        }
        DeValue::Boolean(flag) => if *flag { "+\0" } else { "-\0" }.to_owned(),
        other => format!("'{}\0", other.as_str().unwrap_or_default().replace('\0', " ")),
    }
}
