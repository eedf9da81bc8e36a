//! Reads JSON objects key by key, so that a fault names its entry and no key goes unnoticed.

use std::cell::RefCell;
use std::path::Path;

use serde_json::{Map, Value};

use crate::Error;
use crate::names::is_word;

/// A JSON object that is being taken apart. Keys that nobody took are reported when it is dropped.
pub(super) struct Object<'a> {
    file: &'a Path,
    /// What it describes, such as "instruction `OpIAdd`"; empty for a whole file.
    place: String,
    keys: Map<String, Value>,
    notes: &'a RefCell<Vec<String>>,
}

impl<'a> Object<'a> {
    pub(super) fn root(file: &'a Path, text: &str, notes: &'a RefCell<Vec<String>>) -> Result<Self, Error> {
        match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
            Ok(Value::Object(keys)) => Ok(Object { file, place: String::new(), keys, notes }),
            Ok(_) => Err(Error::in_file(file, "a grammar is a JSON object")),
            Err(error) => {
                let (line, column) = (error.line(), error.column());
                let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
                let after = last_instruction(text, line).map(|name| format!(", in or after instruction {name}"));
                let after = after.unwrap_or_default();
                // The reader gives column 0 at the start of a line.
                let column = column.max(1);
                Err(Error::new(format!("{}:{line}:{column}: malformed JSON{after}: {cause}", file.display())))
            }
        }
    }

    fn describe(&self, message: &str) -> String {
        let separator = if self.place.is_empty() { "" } else { ": " };
        format!("{}: {}{separator}{message}", self.file.display(), self.place)
    }

    pub(super) fn error(&self, message: impl AsRef<str>) -> Error {
        Error::new(self.describe(message.as_ref()))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.keys.contains_key(key)
    }

    /// Drops keys that are known to say nothing about encoding or availability.
    pub(super) fn ignore(&mut self, keys: &[&str]) {
        self.keys.retain(|key, _| !keys.contains(&key.as_str()));
    }

    fn take<T>(&mut self, key: &str, expected: &str, read: impl Fn(Value) -> Option<T>) -> Result<Option<T>, Error> {
        let value = self.keys.remove(key);
        value.map(|value| read(value).ok_or_else(|| self.error(format!("`{key}` must be {expected}")))).transpose()
    }

    pub(super) fn require<T>(&self, key: &str, value: Option<T>) -> Result<T, Error> {
        value.ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    pub(super) fn string(&mut self, key: &str) -> Result<Option<String>, Error> {
        self.take(key, "a string", |value| serde_json::from_value(value).ok())
    }

    pub(super) fn flag(&mut self, key: &str) -> Result<bool, Error> {
        Ok(self.take(key, "true or false", |value| value.as_bool())?.unwrap_or(false))
    }

    /// A number, which grammars also write as a decimal or hexadecimal string.
    pub(super) fn number(&mut self, key: &str) -> Result<Option<u32>, Error> {
        self.take(key, "a whole number of at most 32 bits", |value| match value {
            Value::String(text) => match text.strip_prefix("0x") {
                Some(digits) => u32::from_str_radix(digits, 16).ok(),
                None => text.parse().ok(),
            },
            _ => value.as_u64()?.try_into().ok(),
        })
    }

    fn check_word(&self, key: &str, word: &str) -> Result<(), Error> {
        if is_word(word) {
            return Ok(());
        }
        Err(self.error(format!("`{key}` holds {word:?}, but a name has only letters, digits and `_`")))
    }

    /// A required name.
    pub(super) fn word(&mut self, key: &str) -> Result<String, Error> {
        let word = self.string(key)?;
        let word = self.require(key, word)?;
        self.check_word(key, &word)?;
        Ok(word)
    }

    pub(super) fn words(&mut self, key: &str) -> Result<Vec<String>, Error> {
        let words = self.take(key, "an array of strings", |value| match value {
            Value::String(word) => Some(vec![word]),
            _ => serde_json::from_value(value).ok(),
        })?;
        let words = words.unwrap_or_default();
        words.iter().try_for_each(|word| self.check_word(key, word))?;
        Ok(words)
    }

    /// The objects in an array. Messages call each a `noun`, with its value for `name_key` or else its position.
    pub(super) fn objects(&mut self, key: &str, noun: &str, name_key: &str) -> Result<Vec<Object<'a>>, Error> {
        let items = self.take(key, "an array", |value| match value {
            Value::Array(items) => Some(items),
            _ => None,
        })?;
        let outer = if self.place.is_empty() { String::new() } else { format!("{}, ", self.place) };
        let object = |(index, item): (usize, Value)| {
            let Value::Object(keys) = item else {
                return Err(self.error(format!("{noun} {} must be an object", index + 1)));
            };
            let place = match keys.get(name_key).and_then(Value::as_str) {
                Some(name) => format!("{outer}{noun} {}", quoted(name)),
                None => format!("{outer}{noun} {}", index + 1),
            };
            Ok(Object { file: self.file, place, keys, notes: self.notes })
        };
        items.unwrap_or_default().into_iter().enumerate().map(object).collect()
    }
}

impl Drop for Object<'_> {
    fn drop(&mut self) {
        let note = |key: &String| self.describe(&format!("unknown key {} was not imported", quoted(key)));
        self.notes.borrow_mut().extend(self.keys.keys().map(note));
    }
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
