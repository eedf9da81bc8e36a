//! The list of commands.

use clap::{Parser, Subcommand};

use crate::failure::Outcome;
use crate::{generate, show, spec_update};

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Gen(generate::Generate),
    Show(show::Show),
    SpecUpdate(spec_update::SpecUpdate),
}

pub(crate) fn run() -> Outcome {
    match Arguments::parse().command {
        Command::Gen(command) => command.run(),
        Command::Show(command) => command.run(),
        Command::SpecUpdate(command) => command.run(),
    }
}
