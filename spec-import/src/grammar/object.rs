//! Reads JSON objects key by key, so that a fault names its entry and no key goes unnoticed.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;
use crate::names::is_word;
use crate::site::{Site, Source};

/// A JSON object that is being taken apart. [`Object::finish`] reports the keys that nobody took.
pub(super) struct Object<'a> {
    source: &'a Arc<Source>,
    json: &'a str,
    /// What it describes, such as "instruction `OpIAdd`"; empty for a whole file.
    label: String,
    members: Vec<Member<'a>>,
    notes: &'a RefCell<Vec<String>>,
}

struct Member<'a> {
    key: String,
    json: &'a str,
    is_taken: bool,
}

/// Reads an object's members, and unlike a map keeps those whose key is repeated.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<Member<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            members.push(Member { key, json: value.get(), is_taken: false });
        }
        Ok(members)
    }
}

impl<'a> Object<'a> {
    pub(super) fn root(source: &'a Arc<Source>, notes: &'a RefCell<Vec<String>>) -> Result<Self, Error> {
        let json = serde_json::from_str::<&RawValue>(&source.text).map_err(|error| malformed(source, &error))?.get();
        Object::new(source, json, notes).ok_or_else(|| source.site(json).error("a grammar is a JSON object"))
    }

    fn new(source: &'a Arc<Source>, json: &'a str, notes: &'a RefCell<Vec<String>>) -> Option<Self> {
        let members = serde_json::Deserializer::from_str(json).deserialize_map(Members).ok()?;
        Some(Object { source, json, label: String::new(), members, notes })
    }

    pub(super) fn site(&self) -> Site {
        self.source.site(self.json)
    }

    /// The site of the value of `key`, or of the object if it has none.
    pub(super) fn site_of(&self, key: &str) -> Site {
        self.source.site(self.value(key).unwrap_or(self.json))
    }

    pub(super) fn error_at(&self, site: &Site, message: impl fmt::Display) -> Error {
        let separator = if self.label.is_empty() { "" } else { ": " };
        site.error(format_args!("{}{separator}{message}", self.label))
    }

    /// A fault in the value of `key`.
    pub(super) fn error(&self, key: &str, message: impl fmt::Display) -> Error {
        self.error_at(&self.site_of(key), message)
    }

    fn value(&self, key: &str) -> Option<&'a str> {
        self.members.iter().rfind(|member| member.key == key).map(|member| member.json)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    /// Drops keys that are known to say nothing about encoding or availability.
    pub(super) fn ignore(&mut self, keys: &[&str]) {
        self.members.retain(|member| !keys.contains(&member.key.as_str()));
    }

    fn take<T>(&mut self, key: &str, expected: &str, read: impl Fn(&'a str) -> Option<T>) -> Result<Option<T>, Error> {
        let mut values = self.members.iter_mut().filter(|member| member.key == key).map(|member| {
            member.is_taken = true;
            member.json
        });
        let Some(json) = values.next() else { return Ok(None) };
        if values.any(|other| other != json) {
            return Err(self.error(key, format_args!("`{key}` is given twice")));
        }
        read(json).map(Some).ok_or_else(|| self.error(key, format_args!("`{key}` must be {expected}")))
    }

    pub(super) fn require<T>(&self, key: &str, value: Option<T>) -> Result<T, Error> {
        value.ok_or_else(|| self.error(key, format_args!("`{key}` is missing")))
    }

    pub(super) fn string(&mut self, key: &str) -> Result<Option<String>, Error> {
        self.take(key, "a string", |json| serde_json::from_str(json).ok())
    }

    pub(super) fn flag(&mut self, key: &str) -> Result<bool, Error> {
        Ok(self.take(key, "true or false", |json| json.parse().ok())?.unwrap_or(false))
    }

    /// A number, which grammars also write as a decimal or hexadecimal string.
    pub(super) fn number(&mut self, key: &str) -> Result<Option<u32>, Error> {
        self.take(key, "a whole number of at most 32 bits", |json| match serde_json::from_str(json).ok()? {
            Value::String(text) => match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
                Some(digits) => u32::from_str_radix(digits, 16).ok(),
                None => text.parse().ok(),
            },
            value => value.as_u64()?.try_into().ok(),
        })
    }

    fn check_word(&self, key: &str, word: &str) -> Result<(), Error> {
        if is_word(word) {
            return Ok(());
        }
        let message = format!("`{key}` holds {word:?}, but a name has only letters, digits and `_`");
        Err(self.error_at(&self.site_of(key).narrowed_to(word), message))
    }

    /// A required name.
    pub(super) fn word(&mut self, key: &str) -> Result<String, Error> {
        let word = self.string(key)?;
        let word = self.require(key, word)?;
        self.check_word(key, &word)?;
        Ok(word)
    }

    pub(super) fn words(&mut self, key: &str) -> Result<Vec<String>, Error> {
        let words = self.take(key, "an array of strings", |json| match serde_json::from_str(json).ok()? {
            Value::String(word) => Some(vec![word]),
            value => serde_json::from_value(value).ok(),
        })?;
        let words = words.unwrap_or_default();
        words.iter().try_for_each(|word| self.check_word(key, word))?;
        Ok(words)
    }

    /// The objects in an array. Messages call each a `noun`, with its value for `name_key` or else its position.
    pub(super) fn objects(&mut self, key: &str, noun: &str, name_key: &str) -> Result<Vec<Object<'a>>, Error> {
        let items = self.take(key, "an array", |json| serde_json::from_str::<Vec<&RawValue>>(json).ok())?;
        let outer = if self.label.is_empty() { String::new() } else { format!("{}, ", self.label) };
        let object = |(item, number): (&'a RawValue, usize)| {
            let Some(mut object) = Object::new(self.source, item.get(), self.notes) else {
                return Err(self.error_at(&self.source.site(item.get()), format!("{noun} {number} must be an object")));
            };
            let name = object.value(name_key).and_then(|json| serde_json::from_str::<String>(json).ok());
            object.label = format!("{outer}{noun} {}", name.map_or(number.to_string(), |name| quoted(&name)));
            Ok(object)
        };
        items.unwrap_or_default().into_iter().zip(1..).map(object).collect()
    }

    /// Notes the keys that nobody took.
    pub(super) fn finish(&self) {
        let note = |member: &Member| {
            let message = format!("unknown key {} was not imported", quoted(&member.key));
            self.error_at(&self.source.site(member.json), message).to_string()
        };
        self.notes.borrow_mut().extend(self.members.iter().filter(|member| !member.is_taken).map(note));
    }
}

fn malformed(source: &Source, error: &serde_json::Error) -> Error {
    let (line, column) = (error.line(), error.column());
    let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
    let after = last_instruction(&source.text, line).map(|name| format!(", in or after instruction {name}"));
    // The reader gives column 0 at the start of a line.
    Error::new(format!(
        "{}:{line}:{}: malformed JSON{}: {cause}",
        source.name,
        column.max(1),
        after.unwrap_or_default()
    ))
}

/// The last instruction named in the first `lines` lines, with its quotes.
fn last_instruction(text: &str, lines: usize) -> Option<String> {
    let (_, rest) = text.lines().take(lines).filter_map(|line| line.rsplit_once("\"opname\"")).last()?;
    rest.split('"').nth(1).filter(|name| is_word(name)).map(|name| format!("`{name}`"))
}

/// Any text between backticks, on one line and with no backtick of its own.
fn quoted(text: &str) -> String {
    format!("`{}`", text.escape_debug().to_string().replace('`', "\\u{60}"))
}
