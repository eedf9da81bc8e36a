//! One grammar file to facts, whichever of the shapes since 2019 it has.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::object::Object;
use crate::Error;
use crate::facts::{Availability, Entry, Enum, Instruction, Kind, Operand, Sites, Unit, Yields, parse_version};
use crate::names::{family, is_word, operand_name, split_vendor};

/// The operand kinds, other than enums, whose encoding is known.
pub(super) const KNOWN_KINDS: &[&str] = &[
    "IdResultType",
    "IdResult",
    "IdRef",
    "IdScope",
    "IdMemorySemantics",
    "LiteralInteger",
    "LiteralFloat",
    "LiteralString",
    "LiteralContextDependentNumber",
    "LiteralExtInstInteger",
    "LiteralSpecConstantOpInteger",
    "PairIdRefIdRef",
    "PairIdRefLiteralInteger",
    "PairLiteralIntegerIdRef",
];

/// Takes a file's instructions and enums, and adds its other operand kinds to `kinds`.
pub(super) fn unit(file: &mut Object, is_core: bool, kinds: &mut BTreeMap<String, Kind>) -> Result<Unit, Error> {
    file.ignore(&["copyright", "magic_number", "instruction_printing_class"]);
    if !file.has("instructions") {
        return Err(file.error("instructions", "`instructions` is missing, so this is not a SPIR-V grammar"));
    }
    let mut instructions = BTreeMap::<u32, Instruction>::new();
    for mut object in file.objects("instructions", "instruction", "opname")? {
        let new = instruction(&mut object, is_core)?;
        match instructions.get_mut(&new.entry.number) {
            None => drop(instructions.insert(new.entry.number, new)),
            Some(first) if is_twin(first, &new) => merge_twin(&mut first.entry, new.entry, true),
            Some(first) => {
                let name = grammar_name(first, is_core);
                return Err(object.error("opcode", format!("opcode {} already belongs to `{name}`", new.entry.number)));
            }
        }
    }
    let mut unit = Unit { instructions: instructions.into_values().collect(), enums: BTreeMap::new() };
    let names = unit
        .instructions
        .iter()
        .flat_map(|it| it.entry.names().map(|name| ((it.yields == Yields::Type, name), &it.entry)));
    if let Some((name, first, second)) = repeated_name(names) {
        let message = format!("instruction `{}` has two opcodes, {first} and {}", name.1, second.number);
        return Err(second.sites.name.error(message));
    }

    for mut object in file.objects("operand_kinds", "operand kind", "kind")? {
        object.ignore(&["doc"]);
        let name = object.word("kind")?;
        let category = object.word("category")?;
        let is_repeat = match category.as_str() {
            "BitEnum" | "ValueEnum" => {
                let parsed = enumeration(&mut object, &name, category == "BitEnum")?;
                unit.enums.insert(name, parsed).is_some()
            }
            "Id" | "Literal" | "Composite" => {
                kinds.insert(name, Kind { category, bases: object.words("bases")? }).is_some() && is_core
            }
            _ => {
                let user = unit.instructions.iter().find(|it| it.entry.operands.iter().any(|used| used.kind == name));
                let user = user.map(|user| format!(" (first used by `{}`)", grammar_name(user, is_core)));
                return Err(object.error(
                    "category",
                    format!(
                        "unknown category `{category}`{}; expected BitEnum, ValueEnum, Id, Literal or Composite",
                        user.unwrap_or_default()
                    ),
                ));
            }
        };
        if is_repeat {
            return Err(object.error("kind", "it is defined twice"));
        }
        object.finish();
    }
    file.finish();
    Ok(unit)
}

/// An instruction's name as the grammar writes it.
pub(super) fn grammar_name(instruction: &Instruction, is_core: bool) -> String {
    let prefix = match instruction.yields {
        Yields::Type => "OpType",
        _ if is_core => "Op",
        _ => "",
    };
    format!("{prefix}{}", instruction.entry.name)
}

fn instruction(object: &mut Object, is_core: bool) -> Result<Instruction, Error> {
    let mut entry = entry(object, "opname", "opcode", "operands")?;
    let class = object.string("class")?;
    object.finish();
    let mut take = |kind: &str| {
        entry.operands.first().is_some_and(|first| first.kind == kind) && {
            entry.operands.remove(0);
            true
        }
    };
    let yields = match (take("IdResultType"), take("IdResult")) {
        // `OpExtInst` supplies both words.
        _ if !is_core => Yields::Value,
        (true, true) => Yields::Value,
        (false, true) if entry.name.starts_with("OpType") && entry.name != "OpType" => Yields::Type,
        (false, true) => Yields::Id,
        (false, false) => Yields::Nothing,
        (true, false) => return Err(object.error("operands", "`IdResultType` must be followed by `IdResult`")),
    };
    if let Some(late) = entry.operands.iter().find(|operand| operand.kind.starts_with("IdResult")) {
        return Err(object.error_at(&late.site, format!("`{}` must come before the other operands", late.kind)));
    }
    number_repeats(&mut entry.operands, yields != Yields::Nothing);
    if !is_core {
        return Ok(Instruction { family: String::new(), yields, entry });
    }

    if entry.number > u32::from(u16::MAX) {
        return Err(object.error("opcode", format!("opcode {} does not fit in 16 bits", entry.number)));
    }
    let family = family(class.as_deref(), &entry.name);
    let prefix = if yields == Yields::Type { "OpType" } else { "Op" };
    for name in std::iter::once(&mut entry.name).chain(&mut entry.aliases) {
        match name.strip_prefix(prefix) {
            Some(rest) if is_word(rest) => *name = rest.to_owned(),
            _ => {
                let site = object.site().narrowed_to(name);
                return Err(object.error_at(&site, format!("`{name}` must be `{prefix}` followed by a name")));
            }
        }
    }
    Ok(Instruction { family, yields, entry })
}

fn enumeration(object: &mut Object, name: &str, is_mask: bool) -> Result<Enum, Error> {
    let mut enumerants = BTreeMap::<u32, Entry>::new();
    for mut object in object.objects("enumerants", "enumerant", "enumerant")? {
        let mut new = entry(&mut object, "enumerant", "value", "parameters")?;
        object.finish();
        number_repeats(&mut new.operands, false);
        match enumerants.get_mut(&new.number) {
            None => drop(enumerants.insert(new.number, new)),
            Some(first) if first.has_shape_of(&new) => merge_twin(first, new, name != "Capability"),
            Some(first) => {
                return Err(object.error("value", format!("value {} already belongs to `{}`", new.number, first.name)));
            }
        }
    }
    let names = enumerants.values().flat_map(|entry| entry.names().map(move |name| (name, entry)));
    if let Some((name, first, second)) = repeated_name(names) {
        let message = format!("enumerant `{name}` has two values, {first} and {}", second.number);
        return Err(object.error_at(&second.sites.name, message));
    }
    Ok(Enum { is_mask, enumerants: enumerants.into_values().collect(), site: object.site_of("kind") })
}

fn entry(object: &mut Object, name_key: &str, number_key: &str, operands_key: &str) -> Result<Entry, Error> {
    let name = object.word(name_key)?;
    let number = object.number(number_key)?;
    let mut entry = Entry {
        name,
        number: object.require(number_key, number)?,
        aliases: Vec::new(),
        availability: availability(object)?,
        operands: object.objects(operands_key, "operand", "")?.iter_mut().map(operand).collect::<Result<_, _>>()?,
        sites: Sites { whole: object.site(), name: object.site_of(name_key), number: object.site_of(number_key) },
    };
    object.words("aliases")?.iter().for_each(|alias| entry.add_alias(alias));
    Ok(entry)
}

fn operand(object: &mut Object) -> Result<Operand, Error> {
    let kind = object.word("kind")?;
    let quantifier = object.string("quantifier")?.unwrap_or_default();
    if !["", "?", "*"].contains(&quantifier.as_str()) {
        let message = format!("unknown quantifier {quantifier:?}; expected \"?\" or \"*\"");
        return Err(object.error("quantifier", message));
    }
    let name = operand_name(&object.string("name")?.unwrap_or_default(), &kind);
    object.finish();
    Ok(Operand { name, kind, quantifier, aliases: Vec::new(), site: object.site() })
}

/// Gives the second operand of one name the suffix `_2`, and so on.
fn number_repeats(operands: &mut [Operand], has_result: bool) {
    let mut taken: HashSet<String> = has_result.then(|| "result".to_owned()).into_iter().collect();
    let mut repeats = HashMap::<String, u32>::new();
    for operand in operands {
        let stem = operand.name.clone();
        while !taken.insert(operand.name.clone()) {
            let count = repeats.entry(stem.clone()).or_insert(1);
            *count += 1;
            operand.name = format!("{stem}_{count}");
        }
    }
}

fn availability(object: &mut Object) -> Result<Availability, Error> {
    let mut version = |key: &str| match object.string(key)? {
        Some(text) if text == "None" && key == "version" => Ok(Some("none".to_owned())),
        Some(text) if parse_version(&text).is_none() => {
            Err(object.error(key, format!("`{key}` is {text:?}, which is not a version such as \"1.3\"")))
        }
        version => Ok(version),
    };
    let min_version = version("version")?.filter(|version| version != "1.0");
    let last_version = version("lastVersion")?;
    // One instruction of OpenCL.DebugInfo.100 has the singular key.
    let capabilities = [object.words("capabilities")?, object.words("capability")?].concat();
    let extensions = object.words("extensions")?;
    Ok(Availability { min_version, last_version, capabilities, extensions, provisional: object.flag("provisional")? })
}

/// Whether a second entry with one opcode is an alias, as grammars up to 2024 wrote them, and not a clash.
/// An alias has the same words, and is the same name or the same thing from another vendor.
fn is_twin(first: &Instruction, second: &Instruction) -> bool {
    let (first_stem, first_vendor) = split_vendor(&first.entry.name);
    let (second_stem, second_vendor) = split_vendor(&second.entry.name);
    let has_two_vendors = first_vendor != second_vendor && first_vendor.min(second_vendor) > 0;
    first.yields == second.yields
        && first.entry.has_shape_of(&second.entry)
        && (first_stem == second_stem || has_two_vendors)
}

/// Makes one entry of two. Whatever enables either enables it; a capability's list is what it implies, so is kept.
fn merge_twin(entry: &mut Entry, mut twin: Entry, is_enabled_by_capabilities: bool) {
    if split_vendor(&twin.name).1 < split_vendor(&entry.name).1 {
        std::mem::swap(entry, &mut twin);
    }
    twin.names().for_each(|name| entry.add_alias(name));
    let (ours, theirs) = (&mut entry.availability, twin.availability);
    // Nothing sorts before "1.1", and "none" after every number.
    ours.min_version = ours.min_version.take().min(theirs.min_version);
    let add = |list: &mut Vec<String>, more: Vec<String>| {
        for name in more {
            if !list.contains(&name) {
                list.push(name);
            }
        }
    };
    add(&mut ours.extensions, theirs.extensions);
    if is_enabled_by_capabilities {
        add(&mut ours.capabilities, theirs.capabilities);
    }
}

/// The first name that two entries share, with the number of the one and the other itself.
fn repeated_name<'a, N: Copy + Ord>(mut names: impl Iterator<Item = (N, &'a Entry)>) -> Option<(N, u32, &'a Entry)> {
    let mut seen = BTreeMap::new();
    names.find_map(|(name, entry)| Some((name, seen.insert(name, entry.number)?, entry)))
}
