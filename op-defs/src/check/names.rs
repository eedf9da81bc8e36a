//! Names for Rust and for text: derived from any key, and checked where a person wrote them.

use heck::{ToSnakeCase, ToUpperCamelCase};
use opsmith_lean::{Gather, LeanSet};

use super::entry::Entry;
use crate::{Origin, Spanned, SpecError};

/// The suffixes that mark an extension's names, the most widely agreed first. Capitals alone do not: `ConvertFToU`.
pub const VENDORS: [&str; 14] =
    ["KHR", "EXT", "NV", "NVX", "INTEL", "ALTERA", "AMD", "AMDX", "ARM", "QCOM", "VALVE", "GOOGLE", "HUAWEI", "MESA"];

/// Names from Rust's prelude that a glob import of generated items must not hide.
const PRELUDE: [&str; 16] = [
    "Box", "Clone", "Copy", "Default", "Drop", "Err", "From", "Into", "Iterator", "None", "Ok", "Option", "Result",
    "Some", "String", "Vec",
];

const PRIMITIVES: [&str; 8] = ["bool", "f32", "f64", "i32", "i64", "str", "u32", "u64"];

const KEYWORDS: [&str; 53] = [
    "Self", "_", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do",
    "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro",
    "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super",
    "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

pub(crate) fn is_keyword(name: &str) -> bool {
    KEYWORDS.binary_search(&name).is_ok()
}

fn starts_with_letter(name: &str) -> bool {
    matches!(name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', ..])
}

fn is_word(name: &str) -> bool {
    for byte in name.as_bytes() {
        if !matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
            return false;
        }
    }
    true
}

pub(crate) fn is_identifier(name: &str) -> bool {
    is_word(name) && (starts_with_letter(name) || (name.starts_with('_') && name.len() > 1))
}

/// `key` with an underscore for each character that no name may hold.
fn word(key: &str) -> String {
    if is_word(key) { key.to_owned() } else { key.replace(|c: char| !c.is_ascii_alphanumeric(), "_") }
}

/// The name of a Rust type. `noun` tells it from a number or from a name in the prelude.
pub(crate) fn type_name(key: &str, noun: &str) -> String {
    let mut name = word(key);
    if !name.starts_with(|c: char| c.is_ascii_uppercase()) || name.contains('_') {
        name = name.to_upper_camel_case();
    }
    if !starts_with_letter(&name) {
        name.insert_str(0, noun);
    } else if name == "Self" || PRELUDE.contains(&name.as_str()) {
        name.push_str(noun);
    }
    name
}

pub(crate) fn attribute_name(key: &str) -> String {
    type_name(&format!("{key}Attr"), "Attr")
}

/// A name that starts with a letter: `2D` after `Dim` gives `Dim2D`.
pub(crate) fn lettered(key: &str, prefix: &str) -> String {
    if starts_with_letter(key) { word(key) } else { format!("{prefix}{}", word(key)) }
}

pub(crate) fn unreserved(mut name: String) -> String {
    if is_keyword(&name) {
        name.push('_');
    }
    name
}

pub(crate) fn snake_case(key: &str, prefix: &str) -> String {
    // Most fields are written so already.
    let is_word =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    if key.split('_').all(is_word) {
        return lettered(key, prefix);
    }
    plain_words(key).unwrap_or_else(|| lettered(&word(key).to_snake_case(), prefix))
}

/// `storage_class` for `StorageClass`, and nothing for a key with a digit or an acronym. `heck` is far slower.
fn plain_words(key: &str) -> Option<String> {
    let mut name = String::with_capacity(key.len() + 4);
    for (position, letter) in key.char_indices() {
        let starts_word = letter.is_ascii_uppercase() && key.as_bytes().get(position + 1)?.is_ascii_lowercase();
        (starts_word || letter.is_ascii_lowercase()).then_some(())?;
        name.extend((starts_word && position > 0).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    Some(name).filter(|name| !name.is_empty())
}

/// `AtomicFAddEXT` gives `EXT.AtomicFAdd`.
pub(crate) fn vendor_first(key: &str) -> String {
    let name = word(key);
    for vendor in VENDORS {
        if let Some(stem) = name.strip_suffix(vendor).filter(|stem| !stem.is_empty()) {
            return format!("{vendor}.{stem}");
        }
    }
    name
}

/// What stands for an extended set in text, where nothing is given but the string that imports it.
pub fn set_key(import: &str) -> &str {
    import.strip_prefix("NonSemantic.").unwrap_or(import).trim_end_matches('.')
}

/// The kinds of name that a spec can give.
#[derive(Clone, Copy)]
pub(crate) enum NameKind {
    /// A field or a dialect.
    Identifier,
    /// A Rust type or module.
    RustItem,
    RustPath,
    Mnemonic,
}

impl NameKind {
    /// Reports `name` unless it is of this kind. Only names that pass reach generated code.
    pub(crate) fn check(self, name: &Spanned<String>, errors: &mut Vec<SpecError>) -> bool {
        const IDENTIFIER: &str = "use ASCII letters, digits and `_`, and start with a letter";
        let text = name.value.as_str();
        let (is_valid, noun, advice) = match self {
            NameKind::Identifier => (is_identifier(text), "name", IDENTIFIER),
            NameKind::RustItem if is_keyword(text) => (false, "Rust name", "it is a keyword"),
            NameKind::RustItem if text.starts_with("__") => (false, "Rust name", "generated names start with `__`"),
            NameKind::RustItem if PRIMITIVES.contains(&text) => (false, "Rust name", "generated code needs that type"),
            NameKind::RustItem => (is_identifier(text), "Rust name", IDENTIFIER),
            NameKind::RustPath if text.split("::").any(|part| !is_path(part) && is_keyword(part)) => {
                (false, "Rust path", "write `r#` before a name that is a keyword")
            }
            NameKind::RustPath => (is_path(text), "Rust path", "write names joined by `::`, such as `crate::hooks::f`"),
            NameKind::Mnemonic => (
                text.split('.').all(|part| !part.is_empty() && is_word(part)),
                "mnemonic",
                "use ASCII letters, digits and `_`, in parts joined by `.`",
            ),
        };
        if !is_valid {
            let message = format!("`{}` is not a valid {noun}", text.escape_debug());
            errors.push(SpecError::new(name.origin, message).help(advice));
        }
        is_valid
    }
}

/// Refuses a key or an alias that would not stay a name in generated pages and comments.
pub(crate) fn check_key(key: &Spanned<String>) -> Result<(), SpecError> {
    let name = key.value.strip_prefix("WithParameters<").and_then(|rest| rest.strip_suffix('>')).unwrap_or(&key.value);
    let is_markup =
        |c: char| if c.is_ascii() { c.is_control() || "`<>[]|\\".contains(c) } else { !c.is_alphanumeric() };
    match name.chars().find(|&c| is_markup(c)) {
        Some(found) => Err(SpecError::new(key.origin, format!("a name cannot hold {found:?}"))
            .help("use ASCII letters, digits and `_`")),
        None => Ok(()),
    }
}

/// Whether `text` can go into generated Rust as a path.
pub(crate) fn is_path(text: &str) -> bool {
    let names_a_scope = |name: &str| matches!(name, "crate" | "self" | "super" | "Self");
    let text = text.strip_prefix("::").unwrap_or(text);
    text.split("::").all(|segment| match segment.strip_prefix("r#") {
        Some(name) => is_identifier(name) && !names_a_scope(name),
        None => is_identifier(segment) && (!is_keyword(segment) || names_a_scope(segment)),
    })
}

/// Names that must differ. Those that people chose are claimed first, then derived ones, then aliases.
#[derive(Default)]
pub(crate) struct Namespace(LeanSet<String>);

impl Namespace {
    pub(crate) fn claim(&mut self, name: &str, origin: Origin, noun: &str, errors: &mut Vec<SpecError>) {
        if !self.reserve(name) {
            errors.push(SpecError::new(origin, format!("the {noun} `{name}` is used twice")));
        }
    }

    /// Claims `name`, and says whether it was free.
    pub(crate) fn reserve(&mut self, name: &str) -> bool {
        self.0.insert(name.to_owned())
    }

    /// Claims `name`, or else the first free one of `name_2`, `name_3` and so on.
    pub(crate) fn claim_like(&mut self, name: &mut String, separator: &str) {
        let stem = name.len();
        let mut number = 1;
        while !self.0.insert(name.clone()) {
            number += 1;
            name.truncate(stem);
            name.push_str(&format!("{separator}{number}"));
        }
    }

    /// Drops the aliases that something else is called.
    pub(crate) fn claim_aliases(&mut self, aliases: &mut Vec<String>) {
        aliases.retain(|alias| self.0.insert(alias.clone()));
    }
}

/// One name to settle, with the place where a person chose it, if one did.
pub(crate) struct Claim<'a> {
    pub(crate) name: &'a mut String,
    pub(crate) aliases: Option<&'a mut Vec<String>>,
    pub(crate) chosen: Option<Origin>,
}

/// Makes all the names differ: a clash of chosen names is an error, and a derived name gives way.
pub(crate) fn settle(mut claims: Vec<Claim>, noun: &str, separator: &str, errors: &mut Vec<SpecError>) {
    let mut namespace = Namespace::default();
    namespace.0.reserve(claims.len());
    for claim in &claims {
        if let Some(origin) = claim.chosen {
            namespace.claim(claim.name, origin, noun, errors);
        }
    }
    for claim in &mut claims {
        if claim.chosen.is_none() {
            namespace.claim_like(claim.name, separator);
        }
    }
    for claim in claims {
        if let Some(aliases) = claim.aliases {
            namespace.claim_aliases(aliases);
        }
    }
}

/// [`settle`] for names that need only differ within their group.
pub(crate) fn settle_by_group(
    claims: Vec<(Option<usize>, Claim)>,
    noun: &str,
    separator: &str,
    errors: &mut Vec<SpecError>,
) {
    let mut groups: Vec<Vec<Claim>> = Vec::new();
    for (group, claim) in claims {
        let index = group.map_or(0, |group| group + 1);
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(claim);
    }
    for claims in groups {
        settle(claims, noun, separator, errors);
    }
}

/// The names under `key` that are of the right `kind`, weakest first.
pub(crate) fn written(entry: &Entry, key: &str, kind: NameKind, errors: &mut Vec<SpecError>) -> Vec<String> {
    let valid = entry.accumulated(key).into_iter().filter(|name| kind.check(name, errors));
    valid.map(|name| name.value).gather()
}
