//! The named constraints on types.

use super::condition::Condition;
use super::output::{is_mnemonic, quoted};
use super::predicates::Translator;
use super::records::{Record, Records};
use super::{Importer, known};

/// The class and the constraint of each type that has a name, but is not one that the records of `dialect` define.
pub(super) fn of_other_dialects<'a>(records: &'a Records, dialect: &str) -> Vec<(&'a str, String)> {
    let is_other =
        |it: &Record| ![dialect, "builtin"].contains(&it.dialect("dialect")) && is_mnemonic(it.text("mnemonic"));
    let defined = records.of_class("TypeDef").filter(is_other).map(|it| {
        let name = format!("{}.{}", it.dialect("dialect"), it.text("mnemonic"));
        (it.text("cppType"), name, it.dag("parameters").next().is_some())
    });
    let all = defined.chain(known::TYPES.map(|(class, name, has_parameters)| (class, name.to_owned(), has_parameters)));
    let constraint = |has_parameters| if has_parameters { "TypeKind" } else { "NamedType" };
    all.map(|(class, name, has_parameters)| (class, format!("{}<{}>", constraint(has_parameters), quoted(&name))))
        .collect()
}

impl<'a> Importer<'a> {
    /// The constraint that says what `record` does, as far as that is not C++. Nothing if it allows every type.
    pub(super) fn constraint(&mut self, record: Record<'a>) -> Option<String> {
        if let Some(known) = self.constraint_keys.get(record.name) {
            return known.clone();
        }
        let mut translator = Translator::new(&self.dialect, "self", &[]);
        let (condition, unknown) = (translator.predicate_of(record), translator.unknown);
        self.widths.extend(translator.widths);
        let summary = record.text("summary");
        let text = match &condition {
            Condition::Constant(true) => None,
            Condition::Is(term, choices) if term == "self" => Some(choices.join(" | ")),
            _ => {
                let words = summary.split_whitespace().take(5).collect::<Vec<_>>().join(" ");
                let key = self.constraint_names.key(record.short_name().unwrap_or(&words), "Kind");
                let phrase = if summary.is_empty() { String::new() } else { format!("of the kind \"{summary}\"") };
                self.constraints.table(&format!("constraint.{key}"), record.name, &phrase);
                self.constraints.checks("rules", &condition.rules());
                Some(key)
            }
        };
        let subject = format!("the constraint \"{summary}\"");
        self.header.about(self.dialect.name);
        self.header.unknown(&subject, &unknown);
        self.constraint_keys.insert(record.name, text.clone());
        text
    }

    /// Defines `I32` and its kin, as far as they have been named.
    pub(super) fn define_widths(&mut self) {
        for width in &self.widths {
            self.constraints.table(&format!("constraint.I{width}"), "", &format!("a signless {width}-bit integer"));
            self.constraints.set("is", &format!("UInt<{width}>"));
            self.constraints.line(format!("rules = [{}]", quoted("self is TypeKind<signless>")));
        }
    }
}
