//! The forms that a program can be written in.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use opsmith_ir::text::PrintOptions;
use opsmith_ir::{Error, Ir};
use opsmith_spirv::binary;

use crate::failure::{Failure, Outcome};
use crate::input::has_extension;
use crate::output;

/// The flags that say where and how a program is written.
#[derive(Args)]
pub(crate) struct Emit {
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: by the extension of OUT, else text]
    #[arg(long, value_name = "FORM")]
    emit: Option<Form>,
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Form {
    /// MLIR's text
    #[value(alias = "mlir")]
    Text,
    /// A SPIR-V binary (.spv)
    #[value(alias = "spv")]
    Binary,
    /// A Graphviz drawing of the control flow (.dot)
    Dot,
}

impl Emit {
    pub(crate) fn path(&self) -> Option<&Path> {
        output::file(self.output.as_deref())
    }

    /// The form that was asked for, unless it cannot go where it was sent.
    pub(crate) fn form(&self) -> Outcome<Form> {
        let has = |&(extension, _): &(&str, Form)| self.path().is_some_and(|path| has_extension(path, extension));
        let by_extension = [("spv", Form::Binary), ("dot", Form::Dot)].into_iter().find(has).map(|(_, form)| form);
        match self.emit.or(by_extension).unwrap_or(Form::Text) {
            Form::Binary if self.path().is_none() && io::stdout().is_terminal() => {
                Err(Failure::usage("a binary is not written to a terminal; pass -o OUT.spv"))
            }
            form => Ok(form),
        }
    }

    pub(crate) fn print_options(&self) -> PrintOptions {
        let mut options = PrintOptions::default();
        (options.generic, options.locations) = (self.mlir_print_op_generic, self.mlir_print_debuginfo);
        options
    }

    /// Writes the program. `fail` reports one that has no binary form.
    pub(crate) fn write(&self, mut ir: Ir, fail: impl FnOnce(Error) -> Failure) -> Outcome {
        match self.form()? {
            Form::Text => {
                // Printing would do this to a copy.
                ir.prepare_text();
                let mut options = self.print_options();
                options.as_is = true;
                output::write_with(self.path(), &|writer| ir.write_text(writer, &options))?;
            }
            Form::Dot => output::write(self.path(), opsmith_spirv::to_dot(&ir).as_bytes())?,
            Form::Binary => {
                let binary = binary::encode(&ir).map_err(fail)?;
                output::write_with(self.path(), &|writer| binary.write_to(writer))?;
            }
        }
        // The process is about to end, which frees it sooner.
        std::mem::forget(ir);
        Ok(())
    }
}
