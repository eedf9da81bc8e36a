//! The keys that a spec may have, and the shape of each one's value.

use crate::SpecError;
use crate::raw::{Node, Table, Value};

type Keys = &'static [(&'static str, Shape)];

enum Shape {
    Text,
    /// An integer that fits a word.
    Word,
    Flag,
    /// A string, or an array of them.
    Texts,
    /// A table with these keys.
    Record(&'static [Keys]),
    /// An array of such tables.
    Records(&'static [Keys]),
    /// A table with any keys.
    Map(&'static Shape),
    /// A string, or else this shape.
    TextOr(&'static Shape),
    /// Whatever the importer records about itself.
    Anything,
}

use Shape::{Anything, Flag, Map, Record, Records, Text, TextOr, Texts, Word};
use opsmith_lean::Gather;

const FILE: Keys = &[
    ("format_version", Word),
    ("dialect", Text),
    ("summary", Text),
    ("uses", Text),
    ("partial", Flag),
    ("opaque_types", Flag),
    ("op_class", Text),
    ("grammar", Anything),
    ("set", TextOr(&Map(&Record(&[SET])))),
    ("extension", Map(&Record(&[&[("min_version", Text), ("enforced_in", Texts), ("implies", Texts)]]))),
    ("kind", Map(&Record(&[&[("category", Text), ("bases", Texts), ("summary", Text)]]))),
    ("enum", Map(&Record(&[ENUM]))),
    ("op", Map(&Record(&[DEFINITION, AVAILABILITY, TARGET]))),
    ("type", Map(&Record(&[DEFINITION, AVAILABILITY, TARGET]))),
    ("attribute", Map(&Record(&[DEFINITION]))),
    ("class", Map(&Record(&[DEFINITION, AVAILABILITY, TARGET]))),
    ("constraint", Map(&Record(&[NAMED_RULES, &[("is", Text)]]))),
    ("trait", Map(&Record(&[NAMED_RULES, &[("message", Text)]]))),
];

const SET: Keys = &[
    ("import", Text),
    ("import_version", Text),
    ("prefix", Text),
    ("module", Text),
    ("traits", Texts),
    ("grammar", Anything),
];

const DEFINITION: Keys = &[
    ("opcode", Word),
    ("result", TextOr(&Flag)),
    ("operands", Records(&[FIELD, &[("kind", Text)], STORAGE])),
    ("aliases", Texts),
    ("class", Texts),
    ("example", Text),
    ("summary", Text),
    ("mnemonic", Text),
    ("mnemonic_aliases", Texts),
    ("id_name", Text),
    ("rust_name", Text),
    ("rust_aliases", Texts),
    ("rename", Map(&Text)),
    ("names", Texts),
    ("field_aliases", Map(&Texts)),
    ("roles", Map(&Text)),
    ("types", Map(&Text)),
    ("traits", Texts),
    ("rules", Texts),
    ("defaults", Map(&Text)),
    ("projections", Map(&Text)),
    ("format", Text),
    ("value", Text),
    ("undefined_when", Text),
    ("update", Text),
    ("identity", Text),
    ("effects", Texts),
    ("rewrites", Texts),
    ("hooks", Record(&[HOOKS])),
    ("interfaces", Texts),
    ("results", Records(&[FIELD])),
    ("regions", Records(&[FIELD, &[("min_blocks", Word), ("max_blocks", Word), ("takes", Texts), ("yields", Texts)]])),
    ("terminator", Text),
    ("section", Text),
    ("any_ids", Flag),
    ("shadows", Text),
    ("structure", Flag),
    ("reason", Text),
];

const FIELD: Keys = &[("name", Text), ("quantifier", Text), ("aliases", Texts), ("summary", Text)];

const STORAGE: Keys = &[("property", Text), ("stored", Text), ("default", Text), ("groups", Text), ("passes", Text)];

const HOOKS: Keys = &[
    ("verify", Text),
    ("infer", Text),
    ("infer_all", Text),
    ("parse", Text),
    ("print", Text),
    ("name", Text),
    ("encode", Text),
    ("decode", Text),
    ("evaluate", Text),
    ("fold", Text),
    ("canonicalize", Text),
];

const AVAILABILITY: Keys = &[
    ("min_version", Text),
    ("capabilities", Texts),
    ("extensions", Texts),
    ("last_version", Text),
    ("provisional", Flag),
    ("models", Texts),
    ("unsupported_in", Texts),
    ("waived_by", Texts),
    ("enforced_in", Texts),
];

const NEEDS: (&str, Shape) =
    ("needs", Records(&[&[("when", Text), ("situation", Text), ("reached_from", Texts)], AVAILABILITY]));

const TARGET: Keys = &[NEEDS, ("target_rules", Texts), ("vulkan_rules", Texts)];

const ENUM: Keys = &[
    ("enumerant", Map(&Record(&[ENUMERANT, AVAILABILITY, &[NEEDS]]))),
    ("mask", Flag),
    ("separator", Text),
    ("bare", Flag),
    ("rename_all", Text),
    ("context", Records(&[FIELD, &[("kind", Text)]])),
    ("mnemonic", Text),
    ("summary", Text),
    ("aliases", Texts),
    ("rust_name", Text),
    ("rust_aliases", Texts),
    ("reason", Text),
];

const ENUMERANT: Keys = &[
    ("value", Word),
    ("aliases", Texts),
    ("parameters", Records(&[FIELD, &[("kind", Text)]])),
    ("implies", Texts),
    ("choices", Texts),
    ("must_choose", Texts),
    ("vuids", Map(&Text)),
    ("vulkan_rules", Texts),
    ("shadows", Text),
    ("traits", Texts),
    ("text", Text),
    ("id_name", Text),
    ("summary", Text),
    ("roles", Map(&Text)),
    ("rename", Map(&Text)),
    ("reason", Text),
];

const NAMED_RULES: Keys = &[("parameters", Texts), ("rules", Texts), ("summary", Text)];

/// The keys that the table at `path` may have, as `["op", "Add", "hooks"]`. Empty where the spec chooses the keys.
pub fn keys_under(path: &[&str]) -> Vec<&'static str> {
    let mut shape = &Record(&[FILE]);
    let mut path = path.iter();
    loop {
        shape = match shape {
            TextOr(other) => other,
            Map(entry) if path.next().is_some() => entry,
            Record(groups) | Records(groups) => {
                let mut keys = groups.iter().copied().flatten();
                let Some(step) = path.next() else { return keys.map(|key| key.0).gather() };
                keys.find(|key| key.0 == *step).map_or(&Anything, |key| &key.1)
            }
            _ => return Vec::new(),
        };
    }
}

/// Reports each unknown key and misshapen value and removes it, so that later stages can trust the shapes.
pub(crate) fn conform(file: &mut Table, errors: &mut Vec<SpecError>) {
    conform_record(file, &[FILE], errors);
}

fn conform_record(table: &mut Table, groups: &[Keys], errors: &mut Vec<SpecError>) {
    table.items.retain_mut(|(key, node)| {
        for &group in groups {
            for (name, shape) in group {
                if *name == key.value {
                    return conform_node(name, node, shape, errors);
                }
            }
        }
        let known: Vec<&str> = groups.iter().copied().flatten().map(|(name, _)| *name).gather();
        let error = SpecError::new(key.origin, format!("unknown key `{}`", key.value));
        errors.push(error.help(format!("the keys here are {}", known.join(", "))).suggest(&key.value, known));
        false
    });
}

fn conform_node(key: &str, node: &mut Node, shape: &Shape, errors: &mut Vec<SpecError>) -> bool {
    match (shape, &mut node.value) {
        (Anything, _) | (Text | Texts | TextOr(_), Value::Text(_)) | (Flag, Value::Flag(_)) => {}
        (Word, Value::Number(0..=0xffff_ffff)) => {}
        (TextOr(other), _) => return conform_node(key, node, other, errors),
        (Texts, Value::List(nodes)) => nodes.retain_mut(|node| conform_element(key, node, &Text, errors)),
        (Records(keys), Value::List(nodes)) => {
            nodes.retain_mut(|node| conform_element(key, node, &Record(keys), errors))
        }
        (Record(keys), Value::Table(table)) => conform_record(table, keys, errors),
        (Map(shape), Value::Table(table)) => {
            table.items.retain_mut(|(key, node)| conform_node(&key.value, node, shape, errors))
        }
        _ => {
            errors.push(SpecError::new(node.origin, format!("`{key}` must be {}", shape.in_words())));
            return false;
        }
    }
    true
}

fn conform_element(key: &str, node: &mut Node, shape: &Shape, errors: &mut Vec<SpecError>) -> bool {
    let fits = conform_node(key, node, shape, errors);
    if let (false, Some(error)) = (fits, errors.last_mut()) {
        error.message.insert_str(0, "each element of ");
    }
    fits
}

impl Shape {
    fn in_words(&self) -> &'static str {
        match self {
            Text | TextOr(_) | Anything => "a string",
            Word => "an integer from 0 to 4294967295",
            Flag => "`true` or `false`",
            Texts => "an array of strings",
            Record(_) | Map(_) => "a table",
            Records(_) => "an array of tables, such as `[{ name = \"value\" }]`",
        }
    }
}
