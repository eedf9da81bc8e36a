//! How a command fails, and what it then prints.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

/// The result of a command.
pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// Why a command failed.
#[derive(Debug)]
pub(crate) enum Failure {
    /// A fault in an input, or an output that cannot be written, as it is to be printed.
    Fault(String),
    /// A fault that has been printed.
    Reported,
    /// A wrong call.
    Usage(clap::Error),
}

impl Failure {
    /// A fault with no place in a file.
    pub(crate) fn error(message: impl Display) -> Failure {
        Failure::Fault(format!("error: {message}"))
    }

    /// A wrong call that the argument parser cannot see.
    pub(crate) fn usage(message: impl Display) -> Failure {
        Failure::Usage(clap::Error::raw(clap::error::ErrorKind::InvalidValue, format!("{message}\n")))
    }

    /// Prints it, and gives the tool's status.
    pub(crate) fn report(self) -> ExitCode {
        match self {
            Failure::Fault(text) => tell(text),
            Failure::Reported => {}
            Failure::Usage(error) => {
                let _ = error.print();
                return ExitCode::from(2);
            }
        }
        ExitCode::FAILURE
    }
}

impl From<opsmith_op_defs::Report> for Failure {
    fn from(report: opsmith_op_defs::Report) -> Failure {
        Failure::Fault(report.to_string())
    }
}

impl From<opsmith_spec_import::Error> for Failure {
    fn from(error: opsmith_spec_import::Error) -> Failure {
        Failure::error(error.messages().join("\nerror: "))
    }
}

/// Prints a line on standard error. If that is closed there is nobody to tell, so unlike `eprintln!` this carries on.
pub(crate) fn tell(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
