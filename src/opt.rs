//! `opsmith opt`.

use std::path::PathBuf;

use clap::{ArgMatches, Args};
use opsmith_ir::text::{Case, ParseOptions};
use opsmith_ir::{Error, Ir, Registry, Severity};
use opsmith_spirv::binary;

use crate::Tool;
use crate::emit::{Emit, Form};
use crate::failure::{Failure, Outcome};
use crate::input::{Content, Input};
use crate::pipeline::{Pipeline, Reports};
use crate::{output, workers};

const EXAMPLES: &str = "\
Flags and passes take one dash or two.

Examples:
  opsmith opt shader.spv
  opsmith opt shader.mlir -o shader.spv
  opsmith opt shader.spv -O -o small.spv
  opsmith opt shader.spv --mlir-print-op-generic
  opsmith opt private.spv --specs acme.toml
  opsmith opt test.mlir --split-input-file --verify-diagnostics";

/// Read a module, check it, run passes, and write it
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Opt {
    /// A SPIR-V binary or MLIR text, or - for standard input
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    #[command(flatten)]
    emit: Emit,
    #[command(flatten)]
    reports: Reports,
    /// Treat the parts between `// -----` lines as separate inputs
    #[arg(long)]
    split_input_file: bool,
    /// Succeed only if the diagnostics are those that `// expected-error {{...}}` comments give
    #[arg(long)]
    verify_diagnostics: bool,
    /// Accept ops, types and attributes of unknown dialects
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Expect one top-level op, and do not wrap it in a `module`
    #[arg(long)]
    no_implicit_module: bool,
    /// Open a module that breaks the rules of its ops, to look at it or mend it; it cannot run passes
    #[arg(long, conflicts_with = "verify_diagnostics")]
    no_verify: bool,
}

impl Opt {
    pub(crate) fn run(self, tool: &Tool, matches: &ArgMatches) -> Outcome {
        let is_test = self.split_input_file || self.verify_diagnostics;
        if self.emit.form()? != Form::Text && is_test {
            return Err(Failure::usage("--split-input-file and --verify-diagnostics write text only"));
        }
        let pipeline = Pipeline::new(tool, matches, self.reports, self.emit.print_options())?;
        if self.no_verify && !pipeline.is_empty() {
            return Err(Failure::usage("passes rely on the rules of ops, so they cannot run with --no-verify"));
        }
        let mut input = Input::read(&self.input)?;
        let mut options = ParseOptions::for_file(&input.name);
        (options.allow_unregistered, options.implicit_module) =
            (self.allow_unregistered_dialect, !self.no_implicit_module);
        options.verify = !self.no_verify;
        let registry = self.registry_for(tool, &input).map_err(|error| input.fail(&error))?;
        if is_test && let Content::Text(text) = &input.content {
            return self.run_cases(&registry, &pipeline, &input, text, options);
        }

        if pipeline.is_empty() && options.verify && self.emit.form()? == Form::Binary {
            options.verify = false;
            let ir = input.load(&registry, &options).map_err(|error| input.fail(&error))?;
            return self.check_and_encode(ir, &input);
        }

        let mut warnings = Vec::new();
        let ir = input.load(&registry, &options).and_then(|ir| pipeline.run(ir, &mut warnings));
        input.report(&warnings);
        self.emit.write(ir.map_err(|error| input.fail(&error))?, |error| input.fail(&error))
    }

    /// With nothing to do in between, a program is encoded while it is checked: an op that has been read always has its
    /// fields.
    fn check_and_encode(&self, ir: Ir, input: &Input) -> Outcome {
        let binary = ir.verify_ops_beside(|| binary::encode(&ir)).flatten().map_err(|error| input.fail(&error))?;
        workers::discard(ir);
        output::write_with(self.emit.path(), |writer| binary.write_to(writer))
    }

    /// opsmith has only the part of `llvm` that it emits. So where other dialects may pass through, that one does too.
    fn registry_for(&self, tool: &Tool, input: &Input) -> Result<Registry, Error> {
        let may_hold_llvm = matches!(&input.content, Content::Text(text) if text.contains("llvm."));
        if may_hold_llvm && !self.allow_unregistered_dialect && !tool.registry.has_dialect("llvm") {
            return tool.registry.with_dialect(&opsmith_llvm::DIALECT);
        }
        Ok(tool.registry.clone())
    }

    /// Runs on text that holds test cases.
    fn run_cases(
        &self,
        registry: &Registry,
        pipeline: &Pipeline,
        input: &Input,
        text: &str,
        mut options: ParseOptions,
    ) -> Outcome {
        let cases = if self.split_input_file { Case::split(text) } else { vec![Case::whole(text)] };
        let (mut outputs, mut reported) = (Vec::new(), Vec::new());
        for case in cases {
            options.first_line = case.first_line;
            let mut diagnostics = Vec::new();
            let ir = Ir::parse_with(registry, case.text, &options).and_then(|ir| pipeline.run(ir, &mut diagnostics));
            outputs.push(ir.as_ref().map(|ir| ir.to_text(&self.emit.print_options())).unwrap_or_default());
            diagnostics.extend(ir.err().into_iter().flat_map(Error::into_diagnostics));
            if self.verify_diagnostics {
                let differences = case.check_diagnostics(&input.name, &diagnostics).err();
                diagnostics = differences.map(Error::into_diagnostics).unwrap_or_default();
            }
            reported.append(&mut diagnostics);
        }
        input.report(&reported);
        let has_failed = reported.iter().any(|diagnostic| diagnostic.severity() == Severity::Error);
        // As with mlir-opt, the cases that passed still reach a pipe, but no file is written.
        if !has_failed || self.emit.path().is_none() {
            output::write(self.emit.path(), outputs.join(&format!("{}\n", Case::SEPARATOR)).as_bytes())?;
        }
        if has_failed { Err(Failure::Reported) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use opsmith_ir::Pass;

    use super::*;

    #[test]
    fn a_users_passes_run_in_the_order_given() {
        let log = Arc::new(Mutex::new(Vec::new()));
        let pass = |name: &'static str| {
            let log = log.clone();
            Pass::new(name, "Logs its run", move |_, context| {
                log.lock().unwrap().push(format!("{name}{}", context.option().unwrap_or_default()));
                Ok(())
            })
        };
        let mut tool = Tool::new("toy-opt", Registry::new()).pass(pass("one")).pass(pass("two").with_option("N"));
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("empty.mlir");
        std::fs::write(&file, "").unwrap();
        let file = file.to_str().unwrap();

        let arguments = ["toy-opt", "--two=1", "-one", "--two", file, "--one", "--one", "-two=2", "-o", file];
        crate::command::run_opt(&mut tool, arguments.map(Into::into).into()).unwrap();
        assert_eq!(*log.lock().unwrap(), ["two1", "one", "two", "one", "one", "two2"]);
        assert!(std::fs::read_to_string(file).unwrap().starts_with("module {"));

        let wrong = crate::command::run_opt(&mut tool, ["toy-opt", "--one=1", file].map(Into::into).into());
        assert!(matches!(wrong, Err(Failure::Usage(_))));
    }
}
