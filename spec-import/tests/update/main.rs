//! Updates of specs folders from small grammars.

mod bad_input;
mod extensions;
mod history;
mod interrupted;
mod lock;
mod places;
mod shapes;
mod sources;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use opsmith_op_defs::Specs;
use opsmith_op_defs::model::{Definition, Dialect, Enumerant};
use opsmith_spec_import::{Report, Update};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A core grammar with one op, `OpMix`, and the enums `Capability` and `Tint`.
fn grammar() -> Value {
    json!({
        "magic_number": "0x07230203", "major_version": 1, "minor_version": 6, "revision": 2,
        "instructions": [{
            "opname": "OpMix", "class": "Arithmetic", "opcode": 10, "version": "1.1", "capabilities": ["Paint"],
            "operands": [
                { "kind": "IdResultType" }, { "kind": "IdResult" },
                { "kind": "IdRef", "name": "Base" }, { "kind": "Tint" },
            ],
        }],
        "operand_kinds": [
            { "category": "ValueEnum", "kind": "Capability", "enumerants": [{ "enumerant": "Paint", "value": 0 }] },
            { "category": "ValueEnum", "kind": "Tint", "enumerants": [{ "enumerant": "RedNV", "value": 1 }] },
            { "category": "Id", "kind": "IdResultType" },
            { "category": "Id", "kind": "IdResult" },
            { "category": "Id", "kind": "IdRef" },
            { "category": "Literal", "kind": "LiteralInteger" },
        ],
    })
}

/// [`grammar`] with some changes. Each gives a JSON pointer, whose last step may be a new key or `-` to append.
fn changed(changes: &[(&str, Value)]) -> Value {
    let mut grammar = grammar();
    for (pointer, value) in changes {
        let (parent, last) = pointer.rsplit_once('/').unwrap();
        match (grammar.pointer_mut(parent).unwrap(), last) {
            (Value::Array(items), "-") => items.push(value.clone()),
            (Value::Array(items), index) => items[index.parse::<usize>().unwrap()] = value.clone(),
            (object, key) => object[key] = value.clone(),
        }
    }
    grammar
}

/// A temporary folder that holds `grammar/` and `specs/`.
struct Project(TempDir);

impl Project {
    fn new() -> Project {
        Project(tempfile::tempdir().unwrap())
    }

    /// A project whose specs come from [`grammar`].
    fn imported() -> Project {
        let project = Project::new();
        project.update(&grammar()).unwrap();
        project
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn write(&self, relative: &str, text: impl ToString) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text.to_string()).unwrap();
        path
    }

    fn author(&self, toml: &str) {
        self.write("specs/authored/ours.toml", format!("format_version = 1\ndialect = \"spirv\"\n{toml}"));
    }

    /// An update from the grammar folder, once its core file holds `grammar`.
    fn prepare(&self, grammar: &Value) -> Update {
        self.write("grammar/spirv.core.grammar.json", format!("{grammar:#}"));
        Update::new(self.path("specs")).grammar(self.path("grammar"))
    }

    fn update(&self, grammar: &Value) -> Result<Report, String> {
        self.run(self.prepare(grammar))
    }

    /// Runs an update. If it fails it must have changed nothing, and if not a second one must change nothing.
    fn run(&self, update: Update) -> Result<Report, String> {
        let before = self.files();
        let plan = update.plan();
        assert_eq!(self.files(), before, "planning wrote something");
        let plan = plan.map_err(|error| error.to_string())?;
        let report = plan.report().clone();
        plan.apply().unwrap();
        assert_eq!(update.plan().unwrap().report().changed_files(), [] as [PathBuf; 0]);
        Ok(report)
    }

    /// The text of every file among the specs.
    fn files(&self) -> BTreeMap<PathBuf, String> {
        let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
        let folders = ["specs", "specs/imported", "specs/authored"].map(|folder| self.path(folder));
        let files = folders.iter().flat_map(|folder| list(folder)).filter(|path| path.is_file());
        files.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
    }

    fn dialect(&self) -> Dialect {
        let mut specs = Specs::new();
        specs.add_path(&self.path("specs"));
        specs.check().unwrap()
    }

    fn op(&self, name: &str) -> Definition {
        self.dialect().definitions.into_iter().find(|it| it.name == name).unwrap()
    }

    fn enumerants(&self, name: &str) -> Vec<Enumerant> {
        self.dialect().enums.into_iter().find(|it| it.name == name).unwrap().enumerants.to_vec()
    }
}

#[track_caller]
fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
