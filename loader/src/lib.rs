//! Loads specs at run time, so that a program reads, checks and writes ops that it was not compiled with.
//!
//! ```no_run
//! use opsmith_loader::Loader;
//! use opsmith_spirv::prelude::*;
//!
//! let loaded = Loader::new().specs("acme.toml").load(&Registry::spirv())?;
//! let module = Module::from_bytes(&loaded.registry, &std::fs::read("acme.spv")?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The specs go through the checker, the lowering and the packing that compiled ones do. Descriptors are static, so what is loaded
//! is never freed: load once, and share the registry.

mod descriptors;
mod dialect;
mod names;

use std::fmt;
use std::path::PathBuf;

use opsmith_ir::{Diagnostic, Place, Registry};
use opsmith_op_defs::{Mistake, Specs};

/// Says which specs to load.
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is read before `load`"]
pub struct Loader {
    paths: Vec<PathBuf>,
    import_names: Vec<String>,
}

/// What [`Loader::load`] gives.
#[non_exhaustive]
pub struct Loaded {
    /// The registry that was given, with what the specs define.
    pub registry: Registry,
    /// One for each dialect whose specs name Rust hooks, which only compiled specs can run.
    pub warnings: Vec<Diagnostic>,
}

impl Loader {
    /// A loader with no specs yet.
    pub fn new() -> Loader {
        Loader::default()
    }

    /// Adds a TOML file, a folder of specs, or a grammar in the JSON form of Khronos's, whose name ends in `.json`.
    ///
    /// All that speak of one dialect are checked together.
    pub fn specs(mut self, path: impl Into<PathBuf>) -> Loader {
        self.paths.push(path.into());
        self
    }

    /// Says what `OpExtInstImport` calls the extended set of a grammar. End it in `.*` if a version follows.
    /// With several grammars, write `FILE=NAME`.
    pub fn import_name(mut self, name: impl Into<String>) -> Loader {
        self.import_names.push(name.into());
        self
    }

    /// Reads and checks the specs, and adds what they define to `registry`.
    ///
    /// Specs of the `spirv` dialect add to it. Those of any other take the place of a registered dialect of that name,
    /// as a whole. What is the same as the registered definition is skipped, so that one keeps its hooks.
    pub fn load(&self, registry: &Registry) -> Result<Loaded, LoadError> {
        let specs = opsmith_spec_import::read_specs(&self.paths, &self.import_names);
        let mut specs = specs.map_err(|error| LoadError(format!("error: {}", error.messages().join("\nerror: "))))?;
        specs.omit_text();
        let mut loaded = Loaded { registry: registry.clone(), warnings: Vec::new() };
        for checked in specs.check_each().map_err(LoadError::of)? {
            let additions =
                dialect::load(&checked, &loaded.registry).map_err(|all| LoadError::of(specs.report(all)))?;
            loaded.registry = additions.base.with_entries(additions.entries).map_err(LoadError::of)?;
            loaded.warnings.extend(additions.absent_hooks.into_iter().flat_map(|note| warnings(&specs, note)));
        }
        Ok(loaded)
    }
}

fn warnings(specs: &Specs, note: opsmith_op_defs::SpecError) -> impl Iterator<Item = Diagnostic> {
    specs.report(vec![note]).mistakes.into_iter().map(|Mistake { error, place, .. }| {
        let warning = Diagnostic::new(opsmith_ir::ErrorKind::Registry, error.message).into_warning();
        match place {
            Some(at) => {
                warning.with_place(Place::Text { file: at.file, line: at.line as u32, column: at.column as u32 })
            }
            None => warning,
        }
    })
}

/// Why specs did not load: every mistake in them, each with its file, line and column.
pub struct LoadError(String);

impl LoadError {
    fn of(error: impl fmt::Display) -> LoadError {
        LoadError(error.to_string())
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, because that is what a `main` that returns an error prints.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for LoadError {}
