//! Tells people what an update leaves for them to author, or to take out of what they authored.

use std::collections::BTreeSet;

use opsmith_op_defs::model::{AttrKind, Category, Definition, Dialect, Field, Spelling};
use opsmith_op_defs::{Mistake, Specs};

use crate::facts::{EntryPath, Facts, Table};
use crate::folder::SpecFile;
use crate::report::{Report, Section};
use crate::stored;

/// Reports authored entries that the grammar has moved away from, or caught up with.
pub(crate) fn authored(specs: &Specs, authored: &[SpecFile], facts: &Facts, report: &mut Report) {
    for file in authored {
        for path in stored::authored_entries(file) {
            let Some((entry, _)) = facts.find(&path) else { continue };
            let place = format!("{}: {path}", file.path.display());
            if facts.retired.contains(&EntryPath { name: entry.name.clone(), ..path.clone() }.key()) {
                report.add(Section::Stale, format!("{place} has left the grammar"));
            } else if entry.name != path.name {
                report.add(Section::Stale, format!("{place} is now called `{}`", entry.name));
            }
        }
    }
    for Mistake { error, place, .. } in specs.needless_corrections() {
        report.add(Section::Needless, place.map(|place| format!("{place}: ")).unwrap_or_default() + &error.message);
    }
}

/// Reports what new entries may need that no grammar says: which op ends a block, and which id is no value.
pub(crate) fn added(dialect: &Dialect, added: &[EntryPath], report: &mut Report) {
    let added: BTreeSet<_> = added.iter().collect();
    let key = |set: Option<usize>| set.map(|set| dialect.sets[set].name.clone());
    let mut questions = Vec::new();
    for op in dialect.definitions.iter().filter(|it| it.category == Category::Op && !it.structure) {
        let path = EntryPath { set: key(op.set), table: Table::Op, name: op.name.clone() };
        if !added.contains(&path) || has_rules(op) {
            continue;
        }
        report.add(Section::WithoutRules, path.to_string());
        // An extended instruction ends no block, and debug sets describe types with values.
        if op.set.is_none() {
            let values = || op.operands.iter().filter(|it| matches!(it.spelling, Spelling::Value)).map(|it| &it.field);
            questions.extend(op.results.is_empty().then(|| if_terminator(&path, values().next().is_some())));
            questions.extend(values().filter_map(|field| if_type(&path, field)));
        }
    }
    for it in &dialect.enums {
        for enumerant in &it.enumerants {
            let path =
                EntryPath { set: key(it.set), table: Table::Enum(it.name.clone()), name: enumerant.name.clone() };
            let values = enumerant.parameters.iter().filter(|it| matches!(it.kind, AttrKind::Value));
            questions.extend(values.filter(|_| added.contains(&path)).filter_map(|it| if_type(&path, &it.field)));
        }
    }
    if !questions.is_empty() {
        let last = "a role changes a shape that this update locks, so before any release record it with \
                    `spec-update --lock-only --allow-breaking`";
        questions.into_iter().chain([last.to_owned()]).for_each(|line| report.add(Section::ToAuthor, line));
    }
}

fn has_rules(op: &Definition) -> bool {
    let source = &op.source;
    !source.types.is_empty() || !source.rules.is_empty() || !source.traits.is_empty() || op.hooks.verify.is_some()
}

fn if_terminator(path: &EntryPath, has_ids: bool) -> String {
    let roles = if has_ids { ", and in `roles` make each label `\"successor\"` and each type `\"type\"`" } else { "" };
    format!("if {path} ends its block, give `{}` the key `traits = [\"Terminator\"]`{roles}", path.header())
}

/// The name is only a reason to ask: the answer is in the extension's specification.
fn if_type(path: &EntryPath, field: &Field) -> Option<String> {
    let (name, header) = (&field.name, path.header());
    let question =
        format!("if `{name}` of {path} is a type, give `{header}` the key `roles = {{ {name} = \"type\" }}`");
    name.split('_').any(|word| word == "type").then_some(question)
}
