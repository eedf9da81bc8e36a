//! Facts to imported TOML. The order is that of the numbers, and an operand has a line to itself, for short diffs.

use std::collections::BTreeMap;

use heck::ToKebabCase;

use crate::facts::{Entry, Enum, Facts, Instruction, Operand, Unit, Yields};

/// The first line of every imported file. Only files that start with it are ever deleted.
pub(crate) const MARK: &str =
    "# Written by `opsmith spec-update`. Do not edit: add to it or correct it in ../authored.";

const CREDIT: &str = "# The facts come from the SPIR-V grammar, copyright The Khronos Group Inc. (SPIRV-Headers).";

/// Enums that most extensions add to, which get a file each.
const LARGE_ENUMS: &[&str] = &["BuiltIn", "Capability", "Decoration", "ExecutionMode"];

/// The text of each imported file, by its name.
pub(crate) fn files(facts: &Facts) -> BTreeMap<String, String> {
    let header = format!("{MARK}\n{CREDIT}\nformat_version = 1\ndialect = \"spirv\"\n");
    let mut files = BTreeMap::new();
    let mut append = |stem: &str, text: String| {
        files.entry(format!("{stem}.toml")).or_insert_with(|| header.clone()).push_str(&text);
    };
    append("grammar", overview(facts));
    for it in &facts.core.instructions {
        append(&it.family, instruction(it));
    }
    for (name, it) in &facts.core.enums {
        let is_large = LARGE_ENUMS.contains(&name.as_str());
        let stem = if is_large { format!("enum-{}", name.to_kebab_case()) } else { "enums".to_owned() };
        append(&stem, enumeration(name, it));
    }
    for (key, set) in &facts.sets {
        append(&format!("set-{}", key.to_kebab_case()), format!("set = {}\n{}", quote(key), unit(&set.unit)));
    }
    files
}

fn overview(facts: &Facts) -> String {
    let mut out = "\n[grammar]\n".to_owned();
    if let Some(edition) = &facts.edition {
        out += &format!("version = {}\nrevision = {}\n", quote(&edition.version), edition.revision);
        out += &format!("entries = {}\nfingerprint = {}\n", edition.entries, quote(&edition.fingerprint));
    }
    for (key, items) in [("superseded", &facts.superseded), ("retired", &facts.retired)] {
        if !items.is_empty() {
            out +=
                &format!("{key} = [\n{}]\n", items.iter().map(|it| format!("  {},\n", quote(it))).collect::<String>());
        }
    }
    if !facts.sets.is_empty() {
        out += "\n# The version and revision of each extended set's grammar.\n[grammar.sets]\n";
        out.extend(facts.sets.iter().map(|(key, set)| format!("{key} = [{}, {}]\n", set.edition.0, set.edition.1)));
    }
    for (key, set) in &facts.sets {
        out += &format!("\n[set.{key}]\nimport = {}\n", quote(&set.import));
        out += &string_line("import_version", set.import_version.as_deref());
    }
    for (name, kind) in &facts.kinds {
        out += &format!("\n[kind.{name}]\ncategory = {}\n{}", quote(&kind.category), list_line("bases", &kind.bases));
    }
    out
}

pub(crate) fn unit(unit: &Unit) -> String {
    let enums = unit.enums.iter().map(|(name, it)| enumeration(name, it));
    unit.instructions.iter().map(instruction).chain(enums).collect()
}

fn instruction(it: &Instruction) -> String {
    let entry = &it.entry;
    let result = match it.yields {
        Yields::Value => "result = true\n",
        Yields::Id => "result = \"id\"\n",
        Yields::Type | Yields::Nothing => "",
    };
    let table = if it.yields == Yields::Type { "type" } else { "op" };
    let (common, operands) = (common_lines(entry, "capabilities"), operands_line("operands", &entry.operands));
    format!("\n[{}.{}]\nopcode = {}\n{common}{result}{operands}", table, entry.name, entry.number)
}

fn enumeration(name: &str, it: &Enum) -> String {
    let mut out = format!("\n[enum.{name}]\n{}", if it.is_mask { "mask = true\n" } else { "" });
    for entry in &it.enumerants {
        let value = if it.is_mask { format!("{:#06x}", entry.number) } else { entry.number.to_string() };
        out += &format!("\n[enum.{name}.enumerant.{}]\nvalue = {value}\n", entry.name);
        out += &common_lines(entry, if name == "Capability" { "implies" } else { "capabilities" });
        out += &operands_line("parameters", &entry.operands);
    }
    out
}

fn common_lines(entry: &Entry, capabilities_key: &str) -> String {
    let availability = &entry.availability;
    list_line("aliases", &entry.aliases)
        + &string_line("min_version", availability.min_version.as_deref())
        + &string_line("last_version", availability.last_version.as_deref())
        + &list_line(capabilities_key, &availability.capabilities)
        + &list_line("extensions", &availability.extensions)
        + if availability.provisional { "provisional = true\n" } else { "" }
}

pub(crate) fn operands_line(key: &str, operands: &[Operand]) -> String {
    match operands {
        [] => String::new(),
        [only] => format!("{key} = [{}]\n", operand(only)),
        _ => format!("{key} = [\n{}]\n", operands.iter().map(|it| format!("  {},\n", operand(it))).collect::<String>()),
    }
}

fn operand(operand: &Operand) -> String {
    let mut out = format!("{{ name = {}, kind = {}", quote(&operand.name), quote(&operand.kind));
    if !operand.quantifier.is_empty() {
        out += &format!(", quantifier = {}", quote(&operand.quantifier));
    }
    if !operand.aliases.is_empty() {
        out += &format!(", aliases = {}", list(&operand.aliases));
    }
    out + " }"
}

fn string_line(key: &str, value: Option<&str>) -> String {
    value.map(|value| format!("{key} = {}\n", quote(value))).unwrap_or_default()
}

fn list_line(key: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("{key} = {}\n", list(items)) }
}

pub(crate) fn list(items: &[String]) -> String {
    format!("[{}]", items.iter().map(|item| quote(item)).collect::<Vec<_>>().join(", "))
}

/// A TOML string. JSON's escapes are all TOML's, and TOML also wants DEL escaped.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
