//! `opsmith verify`.

mod flags;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use opsmith_ir::text::ParseOptions;
use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Place, Registry};
use opsmith_spirv::TargetEnv;
use serde_json::{Value, json};

use self::flags::{Allowances, BlockLayouts, Limits};
use crate::failure::{Failure, Outcome, tell};
use crate::input::{Content, Input};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  opsmith verify shader.spv
  opsmith verify shaders/*.spv --target-env vulkan1.3 --scalar-block-layout
  opsmith verify shader.mlir --message-format json";

/// As much as a main thread has, which is what the limits on nesting are set for.
const STACK_BYTES: usize = 8 << 20;

/// Check modules against the SPIR-V specification and a target environment
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Verify {
    /// SPIR-V binaries, assembly or MLIR text, or - for standard input
    #[arg(value_name = "IN", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// The environment, as spirv-val names it [default: the text's `spirv.target_env`, or else the newest spv]
    #[arg(long, value_name = "ENV", value_parser = environments())]
    target_env: Option<TargetEnv>,
    /// How to print diagnostics
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
    #[command(flatten)]
    layouts: BlockLayouts,
    #[command(flatten)]
    allowances: Allowances,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MessageFormat {
    /// Text, on standard error
    Human,
    /// One JSON object a line, on standard output
    Json,
}

pub(crate) fn environments() -> impl TypedValueParser<Value = TargetEnv> {
    PossibleValuesParser::new(TargetEnv::all().map(|env| env.to_string())).try_map(|name| name.parse::<TargetEnv>())
}

impl Verify {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let failures = match &self.inputs[..] {
            [only] => self.check(registry, only).map_or(Ok(0), |report| self.print(&report).map(|()| 1))?,
            _ => self.check_in_parallel(registry)?,
        };
        if self.inputs.len() > 1 && failures > 0 && self.message_format == MessageFormat::Human {
            tell(format_args!("error: {failures} of {} files are not valid", self.inputs.len()));
        }
        if failures == 0 { Ok(()) } else { Err(Failure::Reported) }
    }

    /// Prints the reports in the order of the inputs, and counts them.
    fn check_in_parallel(&self, registry: &Registry) -> Outcome<usize> {
        let style = ProgressStyle::with_template("Verifying {wide_bar} {pos}/{len}").map_err(Failure::error)?;
        let bar = ProgressBar::new(self.inputs.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let (next, (sender, receiver)) = (&AtomicUsize::new(0), mpsc::channel());
        thread::scope(|scope| {
            for _ in 0..thread::available_parallelism().map_or(1, NonZeroUsize::get).min(self.inputs.len()) {
                let sender = sender.clone();
                let work = move || {
                    let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    let mut paths = positions.map_while(|position| Some((position, self.inputs.get(position)?)));
                    paths.try_for_each(|(position, path)| sender.send((position, self.check(registry, path))))
                };
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map_err(Failure::error)?;
            }
            drop(sender);
            let (mut waiting, mut printed, mut failures) = (BTreeMap::new(), 0, 0);
            for (position, report) in receiver {
                bar.inc(1);
                waiting.insert(position, report);
                while let Some(report) = waiting.remove(&printed) {
                    printed += 1;
                    failures += usize::from(report.is_some());
                    report.map_or(Ok(()), |report| bar.suspend(|| self.print(&report)))?;
                }
            }
            Ok(failures)
        })
    }

    /// What to print about one input, unless it is valid.
    fn check(&self, registry: &Registry, path: &Path) -> Option<String> {
        let mut input = match Input::read(path) {
            Ok(input) => input,
            Err(failure) => {
                let text = if let Failure::Fault(text) = failure { text } else { String::new() };
                if self.message_format == MessageFormat::Human {
                    return Some(text);
                }
                let message = text.split_once("error: ").map_or(&*text, |(_, message)| message);
                let line = json!({ "file": path.display().to_string(), "severity": "error", "kind": "input", "message": message, "vuid": null, "place": null, "notes": [] });
                return Some(line.to_string());
            }
        };
        let error = self.verify(registry, &mut input).err()?;
        let lines: Vec<String> = match self.message_format {
            MessageFormat::Human => input.render(error.diagnostics()),
            MessageFormat::Json => {
                error.diagnostics().iter().map(|it| to_json(&input.name, &input.locate(it)).to_string()).collect()
            }
        };
        Some(lines.join("\n"))
    }

    fn verify(&self, registry: &Registry, input: &mut Input) -> Result<(), Error> {
        let env = |own: Option<TargetEnv>| {
            let env = self.target_env.clone().or(own).unwrap_or_default();
            self.limits.apply(self.allowances.apply(self.layouts.apply(env)))
        };
        match &input.content {
            Content::Binary(_) | Content::Assembly(_) => {
                let module = input.decode(registry, self.target_env.as_ref().map(TargetEnv::version))?;
                let verdict = module.verify(env(None));
                // The process is about to end, which frees a large module faster.
                if self.inputs.len() == 1 {
                    std::mem::forget(module);
                }
                verdict
            }
            Content::Text(text) => {
                let mut options = ParseOptions::for_file(&input.name);
                options.verify = false;
                let ir = Ir::parse_with(registry, text, &options)?;
                let has_module = Cell::new(false);
                opsmith_spirv::verify(&ir, &|own| {
                    has_module.set(true);
                    env(own)
                })?;
                // A compiler that failed often leaves an empty file.
                let missing = Diagnostic::new(ErrorKind::Structure, "there is no 'spirv.module' to verify");
                if has_module.get() { Ok(()) } else { Err(missing.into()) }
            }
        }
    }

    fn print(&self, report: &str) -> Outcome {
        match self.message_format {
            MessageFormat::Human => {
                tell(report);
                Ok(())
            }
            MessageFormat::Json => output::write(None, format!("{report}\n").as_bytes()),
        }
    }
}

fn to_json(file: &str, diagnostic: &Diagnostic) -> Value {
    let note = |note: &Diagnostic| json!({ "message": note.message(), "place": note.place().map(place_to_json) });
    json!({
        "file": file,
        "severity": diagnostic.severity().to_string(),
        "kind": format!("{:?}", diagnostic.kind()).to_lowercase(),
        "message": diagnostic.message(),
        "vuid": diagnostic.code(),
        "place": diagnostic.place().map(place_to_json),
        "notes": diagnostic.notes().iter().map(note).collect::<Vec<_>>(),
    })
}

fn place_to_json(place: &Place) -> Value {
    match place {
        Place::Text { file, line, column } => json!({ "file": file, "line": line, "column": column }),
        Place::Binary { file, word, instruction } => json!({ "file": file, "word": word, "instruction": instruction }),
        _ => Value::Null,
    }
}
