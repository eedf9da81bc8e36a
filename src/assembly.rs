//! `opsmith as`, `dis` and `diff`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use opsmith_assembly::{DisassembleOptions, assemble, diff, disassemble, disassemble_in_pieces};
use opsmith_ir::Registry;
use opsmith_spirv::TargetEnv;

use crate::emit::Form;
use crate::failure::{Failure, Outcome};
use crate::input::{Content, Input};
use crate::{output, verify};

const AS_EXAMPLES: &str = "\
Examples:
  opsmith as shader.spvasm -o shader.spv
  opsmith as shader.spvasm --target-env vulkan1.1 -o shader.h
  opsmith as private.spvasm --specs acme.toml";

const DIS_EXAMPLES: &str = "\
Examples:
  opsmith dis shader.spv
  opsmith dis shader.spv --raw-id -o shader.spvasm
  opsmith dis shader.spv --comment --nested-indent";

const DIFF_EXAMPLES: &str = "\
Examples:
  opsmith diff before.spv after.spv
  opsmith diff expected.spvasm actual.spv

The status is 0 if the modules are the same, and 1 if they differ or one cannot be read.";

/// Turn Khronos assembly into a binary, as spirv-as does
#[derive(Args)]
#[command(after_help = AS_EXAMPLES, args_override_self = true, version = env!("CARGO_PKG_VERSION"))]
pub(crate) struct As {
    /// Assembly, or - for standard input
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// The file to write, or - for standard output; .h and .rs give an array of words
    #[arg(short, long, value_name = "OUT", default_value = "out.spv")]
    output: PathBuf,
    /// The environment whose version to write [default: the text's `; Version:` comment, or else the newest]
    #[arg(long, value_name = "ENV", value_parser = verify::environments())]
    target_env: Option<TargetEnv>,
    /// Give %7 the id 7, and fill the gaps with the other names
    #[arg(long)]
    preserve_numeric_ids: bool,
}

impl As {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let path = output::file(Some(&self.output));
        let form = path.and_then(Form::by_extension).unwrap_or(Form::Binary).check(path)?;
        let input = Input::read(&self.input)?;
        let text = match &input.content {
            Content::Assembly(text) => text.as_slice(),
            Content::Text(text) => text.as_bytes(),
            Content::Binary(_) => return Err(Failure::error(format_args!("{} is a binary, not assembly", input.name))),
        };
        let mut options = input.assemble_options();
        options.version = self.target_env.map(|env| env.version());
        options.preserve_numeric_ids = self.preserve_numeric_ids;
        let spelled = assemble(registry, text, &options).and_then(|words| form.spell(registry, &words, path));
        output::write(path, &spelled.map_err(|error| input.fail(&error))?)
    }
}

/// Print a module as Khronos assembly, as spirv-dis does
#[derive(Args)]
#[command(after_help = DIS_EXAMPLES, args_override_self = true, version = env!("CARGO_PKG_VERSION"))]
pub(crate) struct Dis {
    /// A SPIR-V binary, a hex dump of one, assembly or MLIR text, or - for standard input
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Print ids as numbers, and not by their debug names, types and values
    #[arg(long)]
    raw_id: bool,
    /// Leave out the comments that give the header
    #[arg(long)]
    no_header: bool,
    /// Start each instruction at the margin
    #[arg(long)]
    no_indent: bool,
    /// Indent blocks by their depth in structured control flow
    #[arg(long)]
    nested_indent: bool,
    /// Print blocks in the order of structured control flow
    #[arg(long)]
    reorder_blocks: bool,
    /// Give each instruction's offset in bytes
    #[arg(long)]
    offsets: bool,
    /// Give sections headings, and ids their decorations
    #[arg(long)]
    comment: bool,
    /// Print an instruction that has no spec as OpUnknown, which `as` reads back
    #[arg(long)]
    handle_unknown_opcodes: bool,
    /// Use colors [default: on a terminal]
    #[arg(long, overrides_with = "no_color")]
    color: bool,
    /// Use no colors
    #[arg(long)]
    no_color: bool,
}

impl Dis {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let (path, mut input) = (output::file(self.output.as_deref()), Input::read(&self.input)?);
        let mut options = DisassembleOptions::default();
        options.file = Some(input.name.clone());
        (options.raw_id, options.no_header, options.no_indent) = (self.raw_id, self.no_header, self.no_indent);
        (options.nested_indent, options.reorder_blocks) = (self.nested_indent, self.reorder_blocks);
        (options.offsets, options.comment) = (self.offsets, self.comment);
        options.handle_unknown_opcodes = self.handle_unknown_opcodes;
        options.color = self.color || (!self.no_color && path.is_none() && io::stdout().is_terminal());
        let words = input.words(registry, true)?;
        if path.is_none() {
            // Standard output cannot be taken back, so it gets all or nothing.
            return output::write(None, &disassemble(registry, &words, &options).map_err(|error| input.fail(&error))?);
        }
        let mut fault = None;
        let outcome = output::write_with(path, |file| {
            let mut written = Ok(());
            let mut take = |piece: &[u8]| {
                if written.is_ok() {
                    written = file.write_all(piece);
                }
            };
            disassemble_in_pieces(registry, &words, &options, &mut take).map_err(|error| {
                fault = Some(error);
                io::ErrorKind::InvalidData
            })?;
            written
        });
        fault.map_or(outcome, |error| Err(input.fail(&error)))
    }
}

/// Show what differs between two modules, whatever their ids and the order of their declarations
#[derive(Args)]
#[command(after_help = DIFF_EXAMPLES)]
pub(crate) struct Diff {
    /// A SPIR-V binary, assembly or MLIR text, or - for standard input
    #[arg(value_name = "A")]
    old: PathBuf,
    /// The module to compare it with
    #[arg(value_name = "B")]
    new: PathBuf,
}

impl Diff {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        if self.old.as_os_str() == "-" && self.new.as_os_str() == "-" {
            return Err(Failure::usage("only one of the modules can come from standard input"));
        }
        let (mut old, mut new) = (Input::read(&self.old)?, Input::read(&self.new)?);
        // Preserving ids would make one of `%8` and `%010`.
        let (old_words, new_words) = (old.words(registry, false)?, new.words(registry, false)?);
        match diff(registry, (&old.name, &old_words), (&new.name, &new_words)).map_err(|error| old.fail(&error))? {
            Some(differences) => output::print(&differences).and(Err(Failure::Reported)),
            None => Ok(()),
        }
    }
}
