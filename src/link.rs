//! `opsmith link`.

use std::path::PathBuf;

use clap::Args;
use opsmith_ir::text::ParseOptions;
use opsmith_ir::{Diagnostic, Error, Place, Registry};
use opsmith_spirv::{LinkOptions, Module};

use crate::emit::Emit;
use crate::failure::{Failure, Outcome};
use crate::input::Input;

const EXAMPLES: &str = "\
Examples:
  opsmith link vertex.spv fragment.spv -o both.spv
  opsmith link --executable main.spv library.mlir -o program.spv";

/// Join modules into one, and resolve their imports against their exports
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Link {
    /// SPIR-V binaries, assembly or MLIR texts, each with one module
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    /// Drop the exports and the Linkage capability, as Vulkan asks, and refuse an import that nothing exports
    #[arg(long)]
    executable: bool,
    /// Let an import's parameters point to other types than its export's, and cast the arguments
    #[arg(long)]
    allow_pointer_mismatch: bool,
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
        let mut options = LinkOptions::default();
        (options.executable, options.allow_pointer_mismatch) = (self.executable, self.allow_pointer_mismatch);
        let linked = Module::link_with(&modules[0], &modules[1..], options).map_err(fail)?;
        report(&inputs, &linked.warnings);
        self.emit.write(linked.module.into_ir(), fail)
    }
}

/// Prints each diagnostic with the line of the input that it is about.
fn report(inputs: &[Input], diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let is_about = |input: &&Input| matches!(diagnostic.place(), Some(Place::Text { file, .. } | Place::Binary { file, .. }) if *file == input.name);
        inputs.iter().find(is_about).unwrap_or(&inputs[0]).report(std::slice::from_ref(diagnostic));
    }
}
