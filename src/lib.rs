//! The `opsmith` command line, as a library.

mod command;
mod failure;
mod generate;
mod output;
mod show;
mod spec_update;

use std::process::ExitCode;

/// Runs `opsmith` itself on the process's arguments.
pub fn main() -> ExitCode {
    command::run().map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
