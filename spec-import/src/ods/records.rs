//! The records of `llvm-tblgen --dump-json`. A field that is absent or of another shape reads as unset.

use std::path::Path;

use serde_json::{Map, Value};

use crate::Error;
use crate::site::read_json;

/// A whole dump.
pub(super) struct Records(Map<String, Value>);

/// One `def`.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    all: &'a Records,
    pub(super) name: &'a str,
    fields: &'a Value,
}

/// One argument of a dag: a record or else a string, and its name.
pub(super) struct DagArgument<'a> {
    pub(super) record: Option<Record<'a>>,
    pub(super) text: &'a str,
    pub(super) name: &'a str,
}

impl Records {
    pub(super) fn read(path: &Path) -> Result<Records, Error> {
        let text = read_json(path, "a dump of records")?;
        let refuse = |cause: String| {
            let help = "help: make one with `llvm-tblgen --dump-json`";
            Error::in_file(
                path,
                format_args!("this is no dump of TableGen records, so it has no dialects: {cause}\n{help}"),
            )
        };
        match serde_json::from_str(&text) {
            Ok(Value::Object(all)) if all.get("!instanceof").is_some_and(Value::is_object) => Ok(Records(all)),
            Ok(_) => Err(refuse("it lacks the key `!instanceof`".to_owned())),
            Err(error) => Err(refuse(error.to_string())),
        }
    }

    fn get(&self, name: &str) -> Option<Record<'_>> {
        self.0.get_key_value(name).map(|(name, fields)| Record { all: self, name, fields })
    }

    /// The records that derive from `class`.
    pub(super) fn of_class(&self, class: &str) -> impl Iterator<Item = Record<'_>> {
        items(&self.0["!instanceof"][class]).iter().filter_map(|name| self.get(name.as_str()?))
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

impl<'a> Record<'a> {
    pub(super) fn is(self, class: &str) -> bool {
        self.texts("!superclasses").any(|own| own == class)
    }

    pub(super) fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default().trim()
    }

    /// A string with the spaces around it.
    pub(super) fn exact_text(self, field: &str) -> Option<&'a str> {
        self.fields[field].as_str()
    }

    pub(super) fn texts(self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        items(&self.fields[field]).iter().filter_map(Value::as_str)
    }

    pub(super) fn number(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub(super) fn flag(self, field: &str) -> bool {
        self.number(field).is_some_and(|bit| bit != 0)
    }

    fn follow(self, reference: &Value) -> Option<Record<'a>> {
        self.all.get(reference["def"].as_str()?)
    }

    pub(super) fn record(self, field: &str) -> Option<Record<'a>> {
        self.follow(&self.fields[field])
    }

    pub(super) fn records(self, field: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        items(&self.fields[field]).iter().filter_map(move |reference| self.follow(reference))
    }

    pub(super) fn dag(self, field: &str) -> impl Iterator<Item = DagArgument<'a>> + use<'a> {
        items(&self.fields[field]["args"]).iter().map(move |pair| DagArgument {
            record: self.follow(&pair[0]),
            text: pair[0].as_str().unwrap_or_default(),
            name: pair[1].as_str().unwrap_or_default(),
        })
    }

    /// It and what `field` leads to, again and again. A cycle ends it.
    pub(super) fn chain(self, field: &'static str) -> impl Iterator<Item = Record<'a>> {
        std::iter::successors(Some(self), move |record| record.record(field)).take(32)
    }

    /// The name of the dialect that its `field` names.
    pub(super) fn dialect(self, field: &str) -> &'a str {
        self.record(field).map_or("", |dialect| dialect.text("name"))
    }

    /// Its name without the dialect's prefix, as ODS names an op's class. Nothing if it is anonymous.
    pub(super) fn short_name(self) -> Option<&'a str> {
        let short = self.name.split_once('_').map_or(self.name, |(_, rest)| rest);
        (self.fields["!anonymous"] != true).then_some(short)
    }
}
