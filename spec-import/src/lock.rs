//! The lock file: everything in the specs that users' code and stored text may rely on.

use std::collections::BTreeMap;

use opsmith_op_defs::model::{
    Argument, AttrKind, Attribute, Category, Definition, Dialect, Enum, Enumerant, Field, Quantifier, Spelling,
};
use serde::Deserialize;

use crate::facts::{EntryPath, Table};
use crate::write::{list, quote};

const HEADER: &str = "\
# What released code and stored text rely on, by Rust name: spellings, fields, the order of arguments, and formats.
# `opsmith spec-update` only ever adds to this file, and stops at a change that would take something away.
";

/// The promises of one dialect, by the Rust path that each is made under.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Lock {
    #[serde(default)]
    locked: BTreeMap<String, Promise>,
}

/// What one op, type, attribute, enum or enumerant offers.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Promise {
    /// Its spellings in text.
    text: Vec<String>,
    /// `name: role`, with any quantifier. Those that callers give by position come first, in order.
    fields: Vec<String>,
    /// How many of the fields are given by position.
    positional: usize,
    format: Option<String>,
    /// For each positional field, every `name: role` that it answers to. Known only for the current specs.
    #[serde(skip)]
    positions: Vec<Vec<String>>,
    /// Where it is in the specs. Known only for the current specs.
    #[serde(skip)]
    path: Option<EntryPath>,
}

/// A promise that the specs no longer keep.
pub(crate) struct Breach {
    /// Its key in the lock file.
    pub(crate) rust_path: String,
    /// The entry that now has that Rust path.
    pub(crate) entry: Option<EntryPath>,
    pub(crate) cause: String,
    /// What its users would have to do.
    remedy: String,
}

impl Breach {
    /// A line for the changelog of the release that breaks the promise.
    pub(crate) fn upgrade_step(&self) -> String {
        format!("`{}`: {}.", self.rust_path, self.remedy)
    }
}

impl Lock {
    /// What a dialect offers now.
    pub(crate) fn of(dialect: &Dialect) -> Lock {
        let mut locked = BTreeMap::new();
        let module = |set: Option<usize>| set.map(|set| format!("{}::", dialect.sets[set].module)).unwrap_or_default();
        let key = |set: Option<usize>| set.map(|set| dialect.sets[set].name.clone());
        for definition in dialect.definitions.iter().filter(|definition| !definition.structure) {
            let (root, table) = match definition.category {
                Category::Op => ("ops", Some(Table::Op)),
                Category::Type => ("types", Some(Table::Type)),
                Category::Attribute => ("attrs", None),
            };
            let path = table.map(|table| EntryPath { set: key(definition.set), table, name: definition.name.clone() });
            let promise = Promise { path, ..Promise::of_definition(definition) };
            for name in [&definition.rust_name].into_iter().chain(&definition.rust_aliases) {
                locked.insert(format!("{root}::{}{name}", module(definition.set)), promise.clone());
            }
        }
        for it in &dialect.enums {
            let path_of = |enumerant: &Enumerant| EntryPath {
                set: key(it.set),
                table: Table::Enum(it.name.clone()),
                name: enumerant.name.clone(),
            };
            for name in [&it.rust_name].into_iter().chain(&it.rust_aliases) {
                let rust_path = format!("enums::{}{name}", module(it.set));
                for enumerant in &it.enumerants {
                    let promise = Promise { path: Some(path_of(enumerant)), ..Promise::of_enumerant(enumerant) };
                    locked.extend(
                        enumerant.rust_names.iter().map(|name| (format!("{rust_path}::{name}"), promise.clone())),
                    );
                }
                // If it has just gained parameters, this is the enumerant to correct.
                let first = it.enumerants.iter().find(|enumerant| !enumerant.parameters.is_empty());
                locked.insert(rust_path, Promise { path: first.map(path_of), ..Promise::of_enum(it) });
            }
        }
        Lock { locked }
    }

    /// The promises here that `current` does not keep.
    pub(crate) fn breaches(&self, current: &Lock) -> Vec<Breach> {
        let breach = |(rust_path, promise): (&String, &Promise)| {
            let now = current.locked.get(rust_path);
            let gone = || Some(("it no longer exists".to_owned(), "it is gone, so stop using it".to_owned()));
            let (cause, remedy) = now.map_or_else(gone, |now| promise.breach(now))?;
            Some(Breach { rust_path: rust_path.clone(), entry: now.and_then(|now| now.path.clone()), cause, remedy })
        };
        self.locked.iter().filter_map(breach).collect()
    }

    /// Withdraws a promise.
    pub(crate) fn remove(&mut self, rust_path: &str) {
        self.locked.remove(rust_path);
    }

    /// Adds what `current` offers beyond this lock, whose promises it must keep.
    pub(crate) fn extend(&mut self, current: Lock) {
        for (rust_path, now) in current.locked {
            let promise = self.locked.entry(rust_path).or_insert_with(|| now.clone());
            for (ours, theirs) in [(&mut promise.text, now.text), (&mut promise.fields, now.fields)] {
                let new: Vec<_> = theirs.into_iter().filter(|item| !ours.contains(item)).collect();
                ours.extend(new);
            }
            promise.format = promise.format.take().or(now.format);
        }
    }

    /// The lock file, with a line for each promise.
    pub(crate) fn to_toml(&self) -> String {
        let mut out = format!("{HEADER}\n[locked]\n");
        for (rust_path, promise) in &self.locked {
            out += &format!("{} = {{ text = {}", quote(rust_path), list(&promise.text));
            if !promise.fields.is_empty() {
                out += &format!(", positional = {}, fields = {}", promise.positional, list(&promise.fields));
            }
            if let Some(format) = &promise.format {
                out += &format!(", format = {}", quote(format));
            }
            out += " }\n";
        }
        out
    }
}

impl Promise {
    fn new(text: Vec<String>, positions: Vec<Vec<String>>, others: Vec<Vec<String>>) -> Promise {
        let mut fields: Vec<_> = positions.iter().map(|names| names[0].clone()).collect();
        for field in others.iter().chain(&positions).flatten() {
            if !fields.contains(field) {
                fields.push(field.clone());
            }
        }
        Promise { text, fields, positional: positions.len(), positions, ..Promise::default() }
    }

    fn of_definition(definition: &Definition) -> Promise {
        let operands = definition.operands.iter().map(|operand| {
            let role = match &operand.spelling {
                Spelling::Value => "value".to_owned(),
                Spelling::Symbol => "symbol".to_owned(),
                Spelling::String => "string value".to_owned(),
                Spelling::Enum(it) => format!("{} value", it.name),
            };
            spellings(&operand.field, &role)
        });
        let of_role = |fields: &[Field], role| fields.iter().map(|field| spellings(field, role)).collect::<Vec<_>>();
        let operands: Vec<_> = operands.collect();
        let attributes: Vec<_> = definition.attributes.iter().map(attribute_spellings).collect();
        let successors = of_role(&definition.successors, "successor");
        let positional = |argument: &Argument| {
            let (field, spellings) = match *argument {
                Argument::Operand(index) => (&definition.operands[index].field, &operands[index]),
                Argument::Successor(index) => (&definition.successors[index], &successors[index]),
                Argument::Attribute(index) | Argument::Parameterized { attribute: index, .. } => {
                    (&definition.attributes[index].field, &attributes[index])
                }
            };
            (field.quantifier != Quantifier::Optional).then(|| spellings.clone())
        };
        let mut positions: Vec<_> = definition.arguments.iter().filter_map(positional).collect();
        // A result is positional too: it decides what a builder takes and returns.
        positions.extend(of_role(&definition.results, "result"));
        let mut others = [operands, attributes, successors, of_role(&definition.regions, "region")].concat();
        if !definition.results.is_empty() && definition.rules.infers_results(definition) {
            others.push(vec!["build: infers the result type".to_owned()]);
        }
        let text = [&definition.mnemonic].into_iter().chain(&definition.mnemonic_aliases).cloned().collect();
        let format = definition.source.format.as_ref();
        let format = format.map(|format| format.value.split_whitespace().collect::<Vec<_>>().join(" "));
        Promise { format, ..Promise::new(text, positions, others) }
    }

    fn of_enum(it: &Enum) -> Promise {
        // Each of the four is another sort of Rust type.
        let parameters = if it.has_parameters() { " with parameters" } else { "" };
        let value = format!("value: {}{parameters}", if it.is_mask { "mask" } else { "number" });
        Promise::new(vec![it.mnemonic.clone()], vec![vec![value]], Vec::new())
    }

    fn of_enumerant(enumerant: &Enumerant) -> Promise {
        let text = [&enumerant.text].into_iter().chain(&enumerant.aliases).cloned().collect();
        Promise::new(text, enumerant.parameters.iter().map(attribute_spellings).collect(), Vec::new())
    }

    /// How `now` falls short of this promise, and what users would have to do about it.
    fn breach(&self, now: &Promise) -> Option<(String, String)> {
        let positional = &self.fields[..self.positional.min(self.fields.len())];
        let is_kept = |(field, names): (&String, &Vec<String>)| names.contains(field);
        if positional.len() != now.positional || !positional.iter().zip(&now.positions).all(is_kept) {
            let (before, after) = (positional.join(", "), now.fields[..now.positional].join(", "));
            return Some((
                format!("it had ({before}) and would have ({after})"),
                format!("in code and in stored text, give it ({after}) in place of ({before})"),
            ));
        }
        if let Some(field) = self.fields.iter().find(|field| !now.fields.contains(field)) {
            return Some((
                format!("it would lose ({field})"),
                format!("in code and in stored text, do without ({field})"),
            ));
        }
        if let Some(text) = self.text.iter().find(|text| !now.text.contains(text)) {
            let remedy = format!("in stored text, write `{}` for `{text}`", now.text[0]);
            return Some((format!("the text `{text}` would no longer parse"), remedy));
        }
        let format = self.format.as_ref().filter(|_| self.format != now.format)?;
        let remedy = "print stored text with `--mlir-print-op-generic` before you upgrade".to_owned();
        Some((format!("text in the format {format:?} might no longer parse"), remedy))
    }
}

/// `name: role`, for each of a field's names.
fn spellings(field: &Field, role: &str) -> Vec<String> {
    let quantifier = match field.quantifier {
        Quantifier::One => "",
        Quantifier::Optional => "?",
        Quantifier::Variadic => "*",
    };
    [&field.name].into_iter().chain(&field.aliases).map(|name| format!("{name}: {role}{quantifier}")).collect()
}

fn attribute_spellings(attribute: &Attribute) -> Vec<String> {
    let role = match &attribute.kind {
        AttrKind::Any => "attribute".to_owned(),
        AttrKind::Unit => "unit".to_owned(),
        AttrKind::Bool => "bool".to_owned(),
        AttrKind::Integer(width) => format!("i{width}"),
        AttrKind::Float(width) => format!("f{width}"),
        AttrKind::String => "string".to_owned(),
        AttrKind::Type => "type".to_owned(),
        AttrKind::Value => "constant".to_owned(),
        AttrKind::Id => "id".to_owned(),
        AttrKind::Block => "label".to_owned(),
        AttrKind::Enum(it) => it.name.clone(),
    };
    spellings(&attribute.field, &role)
}
