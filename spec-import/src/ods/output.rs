//! The lines of the specs, and what they leave to hooks.

use std::collections::HashSet;
use std::fmt;

use heck::ToUpperCamelCase;

/// Something that the records say only in C++.
#[derive(Clone, Debug)]
pub struct Gap {
    subject: String,
    what: String,
    hook: Hook,
}

/// What would fill a gap.
#[derive(Clone, Copy, Debug)]
pub(super) enum Hook {
    Verify,
    Infer,
    Syntax,
    Clause,
    Definition,
    Effects,
}

impl Gap {
    fn remedy(&self) -> &'static str {
        match self.hook {
            Hook::Verify => "it is unchecked without `rules` or `hooks.verify`",
            Hook::Infer => "result types must be given without `hooks.infer` or `hooks.infer_all`",
            Hook::Syntax => "it has the generic form without `format`, or `hooks.parse` and `hooks.print`",
            Hook::Clause => "that optional part cannot be read without a `custom` directive",
            Hook::Effects => "it may do anything without `effects`",
            Hook::Definition => "it is opaque without `operands`, `hooks.parse` and `hooks.print`",
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}; {}", self.subject, self.what, self.remedy())
    }
}

/// One line of TOML, or the comment that says what stands for it.
pub(super) enum Line {
    Needed(String),
    /// It becomes a gap, with the checker's reason, if that refuses it.
    Tried(String, Gap),
    Gap(Gap),
}

impl Line {
    pub(super) fn text(&self) -> String {
        match self {
            Line::Needed(text) | Line::Tried(text, _) => text.clone(),
            Line::Gap(gap) => format!("# Not imported: {}.", gap.what),
        }
    }

    /// Whether it is a format that may still be given up.
    pub(super) fn is_format(&self) -> bool {
        matches!(self, Line::Tried(_, Gap { hook: Hook::Syntax, .. }))
    }

    /// Gives it up, if it is not needed.
    pub(super) fn give_up(&mut self, reason: &str) -> bool {
        let Line::Tried(_, gap) = self else { return false };
        *self = Line::Gap(Gap { what: format!("{} ({})", gap.what, one_line(reason)), ..gap.clone() });
        true
    }
}

/// The lines of one file.
#[derive(Default)]
pub(super) struct Lines {
    pub(super) all: Vec<Line>,
    /// What the latest table defines, as the report names it.
    subject: String,
}

impl Lines {
    /// Starts `[header]`.
    pub(super) fn table(&mut self, header: &str, subject: &str, summary: &str) {
        self.about(subject);
        self.line(String::new());
        self.line(format!("[{header}]"));
        if !summary.is_empty() {
            self.set("summary", &one_line(summary));
        }
    }

    pub(super) fn about(&mut self, subject: &str) {
        self.subject = one_line(subject);
    }

    pub(super) fn line(&mut self, text: String) {
        self.all.push(Line::Needed(text));
    }

    pub(super) fn set(&mut self, key: &str, text: &str) {
        self.line(format!("{key} = {}", quoted(text)));
    }

    /// An array of tables, one on each line.
    pub(super) fn tables(&mut self, key: &str, tables: Vec<String>) {
        match &tables[..] {
            [] => {}
            [only] => self.line(format!("{key} = [{only}]")),
            _ => {
                self.line(format!("{key} = ["));
                tables.iter().for_each(|table| self.line(format!("  {table},")));
                self.line("]".to_owned());
            }
        }
    }

    /// An array of rules or traits, each of which may be given up.
    pub(super) fn checks(&mut self, key: &str, checks: &[String]) {
        if !checks.is_empty() {
            self.line(format!("{key} = ["));
            checks
                .iter()
                .for_each(|check| self.attempt(format!("  {},", quoted(check)), &format!("`{check}`"), Hook::Verify));
            self.line("]".to_owned());
        }
    }

    pub(super) fn attempt(&mut self, text: String, what: &str, hook: Hook) {
        self.all.push(Line::Tried(text, Gap { subject: self.subject.clone(), what: one_line(what), hook }));
    }

    pub(super) fn gap(&mut self, what: &str, hook: Hook) {
        self.all.push(Line::Gap(Gap { subject: self.subject.clone(), what: one_line(what), hook }));
    }

    /// A gap for the pieces of C++ in `what` that a translation left out, if there are any.
    pub(super) fn unknown(&mut self, what: &str, pieces: &[String]) {
        const MOST_SHOWN: usize = 100;
        if let [first, rest @ ..] = pieces {
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            let shown = &first[..first.floor_char_boundary(MOST_SHOWN)];
            self.gap(&format!("the C++ of {what}, `{shown}`{more}"), Hook::Verify);
        }
    }
}

/// `text` with one space for each run of spaces and control characters.
pub(super) fn one_line(text: &str) -> String {
    let is_gap = |it: char| {
        it.is_whitespace() || it.is_control() || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A TOML string. JSON escapes all that TOML must but for DEL.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007F")
}

pub(super) fn quoted_list(texts: &[String]) -> String {
    format!("[{}]", texts.iter().map(|text| quoted(text)).collect::<Vec<_>>().join(", "))
}

/// Whether a spec can give `text` as a mnemonic.
pub(super) fn is_mnemonic(text: &str) -> bool {
    text.split('.')
        .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// Hands out names that differ.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn without<'n>(taken: impl IntoIterator<Item = &'n str>) -> Names {
        Names(taken.into_iter().map(str::to_owned).collect())
    }

    /// A key in upper camel case like `wanted`. `noun` tells it from a number, and from a name that is taken.
    pub(super) fn key(&mut self, wanted: &str, noun: &str) -> String {
        let is_camel = wanted.starts_with(|first: char| first.is_ascii_uppercase())
            && wanted.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let key = if is_camel {
            wanted.to_owned()
        } else {
            wanted.replace(|it: char| !it.is_ascii_alphanumeric(), " ").to_upper_camel_case()
        };
        self.free(if key.starts_with(char::is_alphabetic) { key } else { format!("{noun}{key}") }, noun)
    }

    /// `wanted`, or that with `suffix` and perhaps a number.
    pub(super) fn free(&mut self, wanted: String, suffix: &str) -> String {
        let others = (1..)
            .map(|number| if number == 1 { format!("{wanted}{suffix}") } else { format!("{wanted}{suffix}{number}") });
        let name = [wanted.clone()].into_iter().chain(others).find(|name| !self.0.contains(name)).unwrap_or_default();
        self.0.insert(name.clone());
        name
    }
}
