//! `opsmith gen`.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use opsmith_codegen::reference;
use opsmith_op_defs::Specs;
use opsmith_op_defs::model::Dialect;

use crate::failure::Outcome;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  opsmith gen toy.toml --emit rust -o toy.rs
  opsmith gen --emit markdown -o reference
  opsmith gen specs --emit json";

/// Generate Rust, reference pages or JSON from specs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Generate {
    /// The TOML files or folders of one dialect [default: the built-in SPIR-V specs]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// What to generate [default: by the extension of OUT, else rust]
    #[arg(long, value_name = "FORM")]
    emit: Option<Form>,
    /// The file to write. For Markdown, a name that does not end in .md is a folder, which gets a page per family
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Rust,
    Markdown,
    Json,
}

impl Generate {
    pub(crate) fn run(self) -> Outcome {
        let dialect = load(&self.specs)?;
        let path = output::file(self.output.as_deref());
        let by_extension = match path.and_then(|path| path.extension()?.to_str()) {
            Some("md") => Form::Markdown,
            Some("json") => Form::Json,
            _ => Form::Rust,
        };
        let text = match (self.emit.unwrap_or(by_extension), path.filter(|path| is_folder(path))) {
            (Form::Rust, _) => return Err(crate::failure::Failure::error("the Rust generator is not there yet")),
            (Form::Json, _) => reference::json(&dialect),
            (Form::Markdown, Some(folder)) => return write_pages(folder, &reference::pages(&dialect)),
            (Form::Markdown, None) => {
                // The index links to files that are not written.
                reference::pages(&dialect).into_iter().skip(1).map(|(_, text)| text).collect::<Vec<_>>().join("\n")
            }
        };
        output::write(path, text.as_bytes())
    }
}

/// The checked specs at `paths`, or with none the built-in ones.
pub(crate) fn load(paths: &[PathBuf]) -> Outcome<Cow<'static, Dialect>> {
    if paths.is_empty() {
        return Ok(Cow::Borrowed(opsmith_op_defs::spirv()?));
    }
    let mut specs = Specs::new();
    paths.iter().for_each(|path| specs.add_path(path));
    Ok(Cow::Owned(specs.check()?))
}

fn is_folder(path: &Path) -> bool {
    path.is_dir() || (!path.exists() && path.extension().is_none_or(|extension| extension != "md"))
}

fn write_pages(folder: &Path, pages: &[(String, String)]) -> Outcome {
    fs::create_dir_all(folder).map_err(|error| output::cannot_write(folder, error))?;
    output::write_all(&pages.iter().map(|(name, text)| (folder.join(name), text.as_bytes())).collect::<Vec<_>>())
}
