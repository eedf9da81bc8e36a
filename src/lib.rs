//! The `opsmith` command line, as a library.
//!
//! A [`Tool`] is `opsmith` with your own ops and passes:
//!
//! ```no_run
//! use opsmith::Tool;
//! use opsmith_ir::{Pass, Registry};
//!
//! fn main() -> std::process::ExitCode {
//!     let registry = Registry::new(); // With your dialects added.
//!     let count = Pass::new("count", "Print how many ops have been made", |ir, _| {
//!         eprintln!("{}", ir.op_bound());
//!         Ok(())
//!     });
//!     Tool::new("toy-opt", registry).pass(count).run_opt()
//! }
//! ```

mod assembly;
mod command;
mod draft;
mod emit;
mod failure;
mod generate;
mod import_ods;
mod input;
mod link;
mod lsp;
mod opt;
mod output;
mod pages;
mod pipeline;
mod reflect;
mod reservation;
mod run;
mod rust_text;
mod show;
mod signals;
mod spec_update;
mod specs;
mod verify;
mod workers;

use std::process::ExitCode;

use opsmith_ir::{Pass, Registry};

use crate::failure::Failure;

/// A command-line tool for the ops in a registry. It offers opsmith's own passes, and those that are added to it.
#[must_use = "a tool does nothing until it is run"]
pub struct Tool {
    name: String,
    registry: Registry,
    passes: Vec<Pass>,
}

impl Tool {
    /// A tool that calls itself `name` in its help and its shell completions.
    pub fn new(name: impl Into<String>, registry: Registry) -> Tool {
        let passes = [opsmith_optimizer::passes(), opsmith_spirv::passes::all(), vec![opsmith_llvm::pass()]].concat();
        Tool { name: name.into(), registry: registry.with_workers(workers::run).with_pager(pages::supply), passes }
    }

    /// Adds a pass, which takes the place of any other of the same name. That must not be a flag of `opt` itself.
    pub fn pass(mut self, pass: Pass) -> Tool {
        self.passes.retain(|other| other.name() != pass.name());
        self.passes.push(pass);
        self
    }

    /// Runs the command that the process's arguments name, as `opsmith` does, and gives the status to exit with.
    pub fn run(mut self) -> ExitCode {
        command::run(&mut self, std::env::args_os().collect()).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
    }

    /// Runs `opt` on the process's arguments, with no command before them, and gives the status to exit with.
    pub fn run_opt(mut self) -> ExitCode {
        command::run_opt(&mut self, std::env::args_os().collect()).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
    }
}
