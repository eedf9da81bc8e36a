//! `opsmith spec-update`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueEnum};
use opsmith_spec_import::{KHRONOS_URL, Update};

use crate::failure::{Failure, Outcome, tell};
use crate::{output, signals};

const DEFAULT_SPECS: &str = "op-defs/spirv";

const EXAMPLES: &str = "\
Examples:
  opsmith spec-update ../SPIRV-Headers
  opsmith spec-update --rev vulkan-sdk-1.4.321.0 --specs specs --report markdown
  opsmith spec-update acme.grammar.json --import-name NonSemantic.ACME --specs specs
  opsmith spec-update --lock-only --check";

/// Bring imported specs up to a Khronos grammar
#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("source").required(true))]
pub(crate) struct SpecUpdate {
    /// A grammar file, a folder of them, or a checkout of SPIRV-Headers
    #[arg(group = "source")]
    grammar: Option<PathBuf>,
    /// Fetch the grammar at this tag, branch or commit
    #[arg(long, value_name = "TAG", group = "source")]
    rev: Option<String>,
    /// The repository that --rev fetches from [default: Khronos's SPIRV-Headers]
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = KHRONOS_URL, requires = "rev")]
    #[arg(conflicts_with_all = ["grammar", "lock_only"])]
    git: Option<String>,
    /// Read no grammar, and only record the specs in the lock file
    #[arg(long, group = "source")]
    lock_only: bool,
    /// The specs folder [default: op-defs/spirv, where that exists]
    #[arg(long, value_name = "DIR")]
    specs: Option<PathBuf>,
    /// What OpExtInstImport calls an extended set that opsmith does not know; end it in `.*` if a version follows
    #[arg(long, value_name = "[FILE=]NAME", conflicts_with = "lock_only")]
    import_name: Vec<String>,
    /// Write nothing, and exit with status 1 if anything would change
    #[arg(long)]
    check: bool,
    /// Accept a grammar that is older than the specs' own
    #[arg(long)]
    force: bool,
    /// Accept changes that break callers, and rewrite their lines of the lock file
    #[arg(long)]
    allow_breaking: bool,
    /// The form of the report
    #[arg(long, value_name = "FORM", default_value = "text")]
    report: Form,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Text,
    Markdown,
}

impl SpecUpdate {
    pub(crate) fn run(self) -> Outcome {
        let specs = self.specs.or_else(|| Path::new(DEFAULT_SPECS).is_dir().then(|| DEFAULT_SPECS.into()));
        let specs =
            specs.ok_or_else(|| Failure::usage(format!("there is no {DEFAULT_SPECS} here; pass --specs DIR")))?;
        let update = Update::new(&specs).allow_older(self.force).allow_breaking(self.allow_breaking);
        let update = self.import_name.into_iter().fold(update, Update::import_name);
        let update = match (self.grammar, self.rev) {
            (Some(path), _) => update.grammar(path),
            (None, Some(revision)) => update.git(self.git.as_deref().unwrap_or(KHRONOS_URL), revision),
            (None, None) => update,
        };
        let plan = update.plan()?;
        let report = plan.report();
        output::print(&match self.report {
            Form::Text => report.to_string(),
            Form::Markdown => report.to_markdown(),
        })?;
        let changed = report.changed_files().to_vec();
        if !self.check {
            // Even with nothing to change, this ends an update that was cut short.
            signals::held_during(|| plan.apply())?;
        }
        conclude(&specs, &changed, self.check)
    }
}

/// Says which files of `specs` have `changed`. After a mere check, any is a failure.
pub(crate) fn conclude(specs: &Path, changed: &[PathBuf], is_check: bool) -> Outcome {
    if changed.is_empty() {
        tell(format_args!("{} is up to date", specs.display()));
    } else if is_check {
        let list: String = changed.iter().map(|path| format!("\n  {}", path.display())).collect();
        return Err(Failure::error(format_args!("an update would change:{list}")));
    } else {
        let noun = if changed.len() == 1 { "file" } else { "files" };
        tell(format_args!("updated {} {noun} in {}", changed.len(), specs.display()));
    }
    Ok(())
}
