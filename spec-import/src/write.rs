//! Facts to imported TOML. The order is that of the numbers, and an operand has a line to itself, for short diffs.

use std::collections::BTreeMap;

use heck::ToKebabCase;

use crate::facts::{Entry, Enum, Facts, Instruction, Operand, Unit, VERSION_ENUM, Yields};
use crate::site::{Site, Traced};

/// The first line of every imported file. Only files that start with it are ever deleted.
pub(crate) const MARK: &str =
    "# Written by `opsmith spec-update`. Do not edit: add to it or correct it in ../authored.";

const CREDIT: &str = "# The facts come from the SPIR-V grammar, copyright The Khronos Group Inc. (SPIRV-Headers).";

/// Enums that most extensions add to, which get a file each.
const LARGE_ENUMS: &[&str] = &["BuiltIn", "Capability", "Decoration", "ExecutionMode"];

/// The text of each imported file, by its name.
pub(crate) fn files(facts: &Facts) -> BTreeMap<String, Traced> {
    fn file<'a>(files: &'a mut BTreeMap<String, Traced>, stem: &str) -> &'a mut Traced {
        let header = || Traced::new(format!("{MARK}\n{CREDIT}\nformat_version = 1\ndialect = \"spirv\"\n"));
        files.entry(format!("{stem}.toml")).or_insert_with(header)
    }
    let mut files = BTreeMap::new();
    overview(file(&mut files, "grammar"), facts);
    for it in &facts.core.instructions {
        instruction(file(&mut files, &it.family), it);
    }
    for (name, it) in &facts.core.enums {
        let is_large = LARGE_ENUMS.contains(&name.as_str());
        let stem = if is_large { format!("enum-{}", name.to_kebab_case()) } else { "enums".to_owned() };
        enumeration(file(&mut files, &stem), name, it);
    }
    for (key, set) in &facts.sets {
        let out = file(&mut files, &format!("set-{}", key.to_kebab_case()));
        out.push(&set.site, &format!("set = {}\n", quote(key)));
        unit(out, &set.unit);
    }
    files
}

fn overview(file: &mut Traced, facts: &Facts) {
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
    for &(major, minor) in &facts.new_versions {
        let word = u32::from_be_bytes([0, major, minor, 0]);
        out += &format!("\n[enum.{VERSION_ENUM}.enumerant.V{major}_{minor}]\nvalue = {word:#x}\n");
        out += &format!("text = \"v{major}.{minor}\"\n");
    }
    file.push(&Site::default(), &out);
    for (key, set) in &facts.sets {
        let version = string_line("import_version", set.import_version.as_deref());
        file.push(&set.site, &format!("\n[set.{key}]\nimport = {}\n{version}", quote(&set.import)));
    }
    for (name, kind) in &facts.kinds {
        let bases = list_line("bases", &kind.bases);
        file.push(&Site::default(), &format!("\n[kind.{name}]\ncategory = {}\n{bases}", quote(&kind.category)));
    }
}

pub(crate) fn unit(out: &mut Traced, unit: &Unit) {
    unit.instructions.iter().for_each(|it| instruction(out, it));
    unit.enums.iter().for_each(|(name, it)| enumeration(out, name, it));
}

fn instruction(out: &mut Traced, it: &Instruction) {
    let entry = &it.entry;
    let result = match it.yields {
        Yields::Value => "result = true\n",
        Yields::Id => "result = \"id\"\n",
        Yields::Type | Yields::Nothing => "",
    };
    let table = if it.yields == Yields::Type { "type" } else { "op" };
    out.push(&entry.sites.name, &format!("\n[{table}.{}]\n", entry.name));
    out.push(&entry.sites.number, &format!("opcode = {}\n", entry.number));
    out.push(&entry.sites.whole, &(common_lines(entry, "capabilities") + result));
    operands(out, "operands", &entry.operands);
}

fn enumeration(out: &mut Traced, name: &str, it: &Enum) {
    out.push(&it.site, &format!("\n[enum.{name}]\n{}", if it.is_mask { "mask = true\n" } else { "" }));
    for entry in &it.enumerants {
        let value = if it.is_mask { format!("{:#06x}", entry.number) } else { entry.number.to_string() };
        out.push(&entry.sites.name, &format!("\n[enum.{name}.enumerant.{}]\n", entry.name));
        out.push(&entry.sites.number, &format!("value = {value}\n"));
        out.push(
            &entry.sites.whole,
            &common_lines(entry, if name == "Capability" { "implies" } else { "capabilities" }),
        );
        operands(out, "parameters", &entry.operands);
    }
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

pub(crate) fn operands(out: &mut Traced, key: &str, operands: &[Operand]) {
    match operands {
        [] => {}
        [only] => out.push(&only.site, &format!("{key} = [{}]\n", operand(only))),
        [first, ..] => {
            out.push(&first.site, &format!("{key} = [\n"));
            operands.iter().for_each(|it| out.push(&it.site, &format!("  {},\n", operand(it))));
            out.text += "]\n";
        }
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
