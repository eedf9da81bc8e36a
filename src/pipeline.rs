//! The passes that one call of `opt` runs: their flags, `--pass-pipeline`, and the reports on them.

use std::time::{Duration, Instant};

use clap::{Arg, ArgAction, ArgMatches, Args, Command};
use opsmith_ir::text::PrintOptions;
use opsmith_ir::{Diagnostic, Error, Ir, Pass};

use crate::Tool;
use crate::failure::{Failure, Outcome};

const HEADING: &str = "Passes, run in the order given";
const PIPELINE: &str = "pass-pipeline";

/// What to tell of each pass, on standard error.
#[derive(Args, Clone, Copy)]
pub(crate) struct Reports {
    /// Print the program after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Print the time that each pass takes, and whether it changes anything
    #[arg(long)]
    mlir_timing: bool,
}

/// Passes in the order given, each with its option.
pub(crate) struct Pipeline<'a> {
    steps: Vec<Step<'a>>,
    reports: Reports,
    printing: PrintOptions,
}

type Step<'a> = (&'a Pass, Option<&'a str>);

/// Gives the command a flag for each of the tool's passes.
pub(crate) fn add_flags(command: Command, tool: &Tool) -> Command {
    let flag = |pass: &Pass| {
        let flag = Arg::new(flag_id(pass)).long(pass.name()).short((pass.name() == "optimize").then_some('O'));
        // Only a flag with values remembers where each of its uses stood.
        let flag = flag.help(pass.summary()).help_heading(HEADING).action(ArgAction::Append);
        match pass.option_hint() {
            Some(hint) if pass.requires_option() => flag.value_name(hint),
            Some(hint) => flag.num_args(0..=1).require_equals(true).value_name(hint).default_missing_value(""),
            None => flag.num_args(0).default_missing_value(""),
        }
    };
    let list = Arg::new(PIPELINE).long(PIPELINE).value_name("LIST").action(ArgAction::Append).help_heading(HEADING);
    command
        .args(tool.passes.iter().map(flag))
        .arg(list.help("Passes as a list: 'builtin.module(inline{budget=900},cse)'"))
}

fn flag_id(pass: &Pass) -> String {
    format!("pass {}", pass.name())
}

impl<'a> Pipeline<'a> {
    pub(crate) fn new(
        tool: &'a Tool,
        matches: &'a ArgMatches,
        reports: Reports,
        printing: PrintOptions,
    ) -> Outcome<Self> {
        let uses = |id: &str| {
            let values = matches.get_many::<String>(id).into_iter().flatten().map(String::as_str);
            matches.indices_of(id).into_iter().flatten().zip(values)
        };
        let mut steps = Vec::new();
        for pass in &tool.passes {
            steps.extend(
                uses(&flag_id(pass)).map(|(at, option)| (at, (pass, Some(option).filter(|it| !it.is_empty())))),
            );
        }
        for (position, list) in uses(PIPELINE) {
            let listed = parse_list(tool, list).map_err(|fault| Failure::usage(format!("--{PIPELINE}: {fault}")))?;
            steps.extend(listed.into_iter().map(|step| (position, step)));
        }
        steps.sort_by_key(|&(position, _)| position);
        Ok(Pipeline { steps: steps.into_iter().map(|(_, step)| step).collect(), reports, printing })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(crate) fn run(&self, mut ir: Ir, warnings: &mut Vec<Diagnostic>) -> Result<Ir, Error> {
        let mut total = Duration::ZERO;
        for &(pass, option) in &self.steps {
            let start = Instant::now();
            let outcome = pass.apply(&mut ir, option)?;
            let time = start.elapsed();
            total += time;
            warnings.extend(outcome.warnings);
            if self.reports.mlir_print_ir_after_all {
                eprintln!("// -----// IR Dump After {} //----- //\n{}", pass.name(), ir.to_text(&self.printing));
            }
            if self.reports.mlir_timing {
                let remark = if outcome.changed { "" } else { " (no change)" };
                eprintln!("{:10.4} s  {}{remark}", time.as_secs_f64(), pass.name());
            }
        }
        if self.reports.mlir_timing {
            eprintln!("{:10.4} s  total", total.as_secs_f64());
        }
        Ok(ir)
    }
}

/// Reads `name`, `name{option}` and `op.name(list)`, parted by commas. Each pass finds its own ops, so the op that a
/// list is nested in only groups it.
fn parse_list<'a>(tool: &'a Tool, list: &'a str) -> Result<Vec<Step<'a>>, String> {
    let (mut steps, mut depth, mut rest) = (Vec::new(), 0usize, list);
    loop {
        let (name, after) = rest.split_at(rest.find(['(', ')', '{', '}', ',']).unwrap_or(rest.len()));
        let name = name.trim();
        rest = after;
        if let Some(inner) = rest.strip_prefix('(').filter(|_| name.contains('.') || name == "any") {
            (depth, rest) = (depth + 1, inner);
            continue;
        }
        if !name.is_empty() {
            let pass = tool.passes.iter().find(|pass| pass.name() == name);
            let (pass, mut option) = (pass.ok_or_else(|| format!("there is no pass `{name}`"))?, None);
            if let Some(inner) = rest.strip_prefix('{') {
                let (text, after) =
                    inner.split_once('}').ok_or_else(|| format!("the option of `{name}` has no `}}`"))?;
                (option, rest) = (Some(text.trim()).filter(|text| !text.is_empty()), after.trim_start());
            }
            if option.is_some() && pass.option_hint().is_none() {
                return Err(format!("the pass `{name}` takes no option"));
            }
            steps.push((pass, option));
        }
        while let Some(after) = rest.strip_prefix(')').filter(|_| depth > 0) {
            (depth, rest) = (depth - 1, after.trim_start());
        }
        rest = match rest.strip_prefix(',') {
            Some(after) => after,
            None if !rest.is_empty() => return Err(format!("expected `,` before `{rest}`")),
            None if depth > 0 => return Err("a `)` is missing".to_owned()),
            None => return Ok(steps),
        };
    }
}
