//! The list of commands, and the way from arguments to one of them.

use std::ffi::OsString;

use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::failure::{Failure, Outcome};
use crate::opt::Opt;
use crate::specs::WithSpecs;
use crate::{Tool, assembly, generate, link, lsp, output, pipeline, reflect, show, spec_update, verify};

const EXAMPLES: &str = "\
Examples:
  opsmith opt shader.spv                  Print a binary as text
  opsmith opt shader.mlir -o shader.spv   Write text as a binary
  opsmith verify shader.spv               Check a module
  opsmith show OpIAdd                     Describe an op

The status is 0 for success, 1 for a fault in the input and 2 for a wrong call.";

/// Reads, checks and rewrites SPIR-V, and generates typed ops from specs
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Arguments {
    /// Switch off every cache and fast path, which must change nothing but the speed
    #[arg(long, global = true, hide = true)]
    no_shortcuts: bool,
    #[command(subcommand)]
    command: Command,
}

// A call builds the flags of its own command only.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Opt(WithSpecs<Opt>),
    Verify(WithSpecs<verify::Verify>),
    Link(WithSpecs<link::Link>),
    Reflect(WithSpecs<reflect::Reflect>),
    Run(WithSpecs<crate::run::Run>),
    As(WithSpecs<assembly::As>),
    Dis(WithSpecs<assembly::Dis>),
    Diff(WithSpecs<assembly::Diff>),
    Gen(generate::Generate),
    Show(show::Show),
    Lsp(lsp::Lsp),
    SpecUpdate(spec_update::SpecUpdate),
    ImportOds(crate::import_ods::ImportOds),
    /// Print a script that completes arguments in a shell
    #[command(after_help = "Example:\n  source <(opsmith completions bash)")]
    Completions {
        /// The shell to complete in
        shell: Shell,
    },
}

/// Runs the command that `arguments` name.
pub(crate) fn run(tool: &mut Tool, mut arguments: Vec<OsString>) -> Outcome {
    let mut command = Arguments::command().name(&tool.name);
    let with_passes = |command: clap::Command| command.mut_subcommand("opt", |opt| pipeline::add_flags(opt, tool));
    match &mut arguments[..] {
        [_, name, flags @ ..] if name == "opt" => {
            double_dashes(&opt_alone(tool), flags);
            command = with_passes(command);
        }
        [_, name, ..] if name != "completions" && command.find_subcommand(&name).is_some() => {}
        // Help and completions tell of every command.
        _ => {
            command = with_passes(command);
            command.build();
        }
    }
    let Some((parsed, matches)) = parse::<Arguments>(&mut command, arguments)? else { return Ok(()) };
    if parsed.no_shortcuts {
        tool.registry = tool.registry.without_shortcuts();
    }
    match parsed.command {
        Command::Opt(opt) => opt.load_into(tool)?.run(tool, matches.subcommand_matches("opt").unwrap_or(&matches)),
        Command::Verify(command) => command.load_into(tool)?.run(&tool.registry),
        Command::Link(command) => command.load_into(tool)?.run(&tool.registry),
        Command::Reflect(command) => command.load_into(tool)?.run(&tool.registry),
        Command::Run(command) => command.load_into(tool)?.run(&tool.registry),
        Command::As(command) => command.load_into(tool)?.run(&tool.registry),
        Command::Dis(command) => command.load_into(tool)?.run(&tool.registry),
        Command::Diff(command) => command.load_into(tool)?.run(&tool.registry),
        Command::Gen(command) => command.run(&tool.registry),
        Command::Show(command) => command.run(&tool.registry),
        Command::Lsp(command) => command.run(&tool.registry),
        Command::SpecUpdate(command) => command.run(),
        Command::ImportOds(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, &tool.name, &mut script);
            output::write(None, &script)
        }
    }
}

/// Runs `opt` as the whole tool.
pub(crate) fn run_opt(tool: &mut Tool, mut arguments: Vec<OsString>) -> Outcome {
    let command = opt_alone(tool);
    let examples = command.get_after_help().map(|help| help.to_string().replace("opsmith opt", &tool.name));
    let mut command = command.after_help(examples.unwrap_or_default());
    double_dashes(&command, arguments.get_mut(1..).unwrap_or_default());
    let Some((opt, matches)) = parse::<WithSpecs<Opt>>(&mut command, arguments)? else { return Ok(()) };
    opt.load_into(tool)?.run(tool, &matches)
}

/// `opt` with all its flags, under the tool's name.
fn opt_alone(tool: &Tool) -> clap::Command {
    pipeline::add_flags(WithSpecs::<Opt>::augment_args(clap::Command::new(&tool.name)), tool)
}

/// Gives `None` if the arguments only asked for help or the version, which has then been printed.
fn parse<T: FromArgMatches>(command: &mut clap::Command, arguments: Vec<OsString>) -> Outcome<Option<(T, ArgMatches)>> {
    let matches = command.try_get_matches_from_mut(arguments);
    match matches.and_then(|matches| Ok((T::from_arg_matches(&matches)?, matches))) {
        Ok(parsed) => Ok(Some(parsed)),
        Err(error) if error.use_stderr() => Err(Failure::Usage(error)),
        Err(help) => output::ignore_closed_pipe(help.print()).map(|()| None).map_err(Failure::error),
    }
}

/// Turns `-flag` into `--flag`, since mlir-opt takes both.
fn double_dashes(command: &clap::Command, arguments: &mut [OsString]) {
    let is_flag = |name: &str| command.get_arguments().any(|flag| flag.get_long() == Some(name));
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-')) else { continue };
        let name = flag.split_once('=').map_or(flag, |(name, _)| name);
        // `-oFILE` is a short flag with its value. Any other word is a long flag, so that a misspelt one gets a hint.
        if is_flag(name) || (name.len() > 1 && !name.starts_with(['-', 'o'])) {
            *argument = format!("--{flag}").into();
        }
    }
}
