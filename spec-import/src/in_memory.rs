//! Turns grammars into specs with no folder in between.

use std::path::{Path, PathBuf};

use opsmith_op_defs::Specs;

use crate::facts::Facts;
use crate::grammar::{self, ImportNames};
use crate::{Error, write};

/// The specs in TOML files, folders of them, and grammars, which are the files whose names end in `.json`.
///
/// Each of `import_names` is as for [`Update::import_name`](crate::Update::import_name).
pub fn read_specs(paths: &[PathBuf], import_names: &[String]) -> Result<Specs, Error> {
    let is_grammar = |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let (grammars, others): (Vec<_>, Vec<_>) = paths.iter().partition(is_grammar);
    let mut specs = Specs::new();
    let mut names = ImportNames::new(import_names, grammars.len() == 1);
    grammars.iter().try_for_each(|path| add(&mut specs, path, &mut names))?;
    names.finish()?;
    others.iter().for_each(|path| specs.add_path(path));
    Ok(specs)
}

/// Adds what a grammar says as imported specs. The checker then reports each mistake at its place in the grammar.
///
/// `import_name` is as for [`Update::import_name`](crate::Update::import_name).
pub fn add_grammar(specs: &mut Specs, path: &Path, import_name: Option<&str>) -> Result<(), Error> {
    let mut names = ImportNames::new(import_name.map(str::to_owned).as_slice(), !path.is_dir());
    add(specs, path, &mut names)?;
    names.finish()
}

fn add(specs: &mut Specs, path: &Path, names: &mut ImportNames) -> Result<(), Error> {
    let mut grammar = grammar::read(path, names, &Facts::default())?;
    // With no report to list them in, unknown keys are errors.
    Error::check(grammar.notes)?;
    // Only a whole grammar, which starts with `OpNop`, stands alone. Any other takes these from the built-in specs.
    if grammar.facts.core.instructions.first().is_none_or(|first| first.entry.number != 0) {
        grammar.facts.kinds.clear();
        grammar.facts.new_versions.clear();
    }
    for (name, toml) in write::files(&grammar.facts) {
        toml.add_to(specs, &path.join(name));
    }
    Ok(())
}
