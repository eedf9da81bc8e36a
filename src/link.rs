//! `opsmith link`.

use std::path::PathBuf;

use clap::Args;
use opsmith_ir::text::ParseOptions;
use opsmith_ir::{Diagnostic, Error, Place, Registry};
use opsmith_spirv::Module;

use crate::emit::Emit;
use crate::failure::{Failure, Outcome};
use crate::input::Input;

/// Join modules into one, and resolve their imports against their exports
#[derive(Args)]
#[command(after_help = "Example:\n  opsmith link main.spv library.mlir -o program.spv")]
pub(crate) struct Link {
    /// SPIR-V binaries or MLIR texts, each with one module
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    emit: Emit,
}

impl Link {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        self.emit.form()?;
        let (mut inputs, mut modules) = (Vec::new(), Vec::new());
        for path in &self.inputs {
            let mut input = Input::read(path)?;
            let module = input.load(registry, &ParseOptions::for_file(&input.name)).and_then(Module::from_ir);
            modules.push(module.map_err(|error| input.fail(&error))?);
            inputs.push(input);
        }
        let fail = |error: Error| {
            report(&inputs, error.diagnostics());
            Failure::Reported
        };
        let linked = Module::link(&modules[0], &modules[1..]).map_err(fail)?;
        report(&inputs, &linked.warnings);
        self.emit.write(linked.module.into_ir(), fail)
    }
}

/// Prints each diagnostic with the line of the input that it is about.
fn report(inputs: &[Input], diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let is_about =
            |input: &&Input| matches!(diagnostic.place(), Some(Place::Text { file, .. }) if *file == input.name);
        inputs.iter().find(is_about).unwrap_or(&inputs[0]).report(std::slice::from_ref(diagnostic));
    }
}
