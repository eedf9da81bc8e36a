//! A compiler for a small tensor language: `grid-tutorial opaque|checked|simplified|optimized FILE.grid`.

mod dialect;
mod emit;
mod simplify;
mod syntax;

use opsmith_ir::text::PrintOptions;
use opsmith_ir::{Error, Ir};

/// The program as opaque ops. Only its structure is checked.
fn opaque(file: &str, source: &str) -> Result<Ir, Error> {
    let ir = emit::emit(&syntax::parse(file, source)?)?;
    ir.verify_ops().map(|()| ir)
}

/// The same text, read by a registry that knows the dialect. The locations still point into the source.
fn checked(file: &str, source: &str) -> Result<Ir, Error> {
    Ir::parse(&dialect::registry()?, &with_locations(&opaque(file, source)?))
}

fn simplified(file: &str, source: &str) -> Result<Ir, Error> {
    let mut ir = checked(file, source)?;
    simplify::simplify(&mut ir)?;
    ir.verify_ops().map(|()| ir)
}

fn optimized(file: &str, source: &str) -> Result<Ir, Error> {
    let mut ir = checked(file, source)?;
    simplify::optimize(&mut ir)?;
    ir.verify_ops().map(|()| ir)
}

fn with_locations(ir: &Ir) -> String {
    let mut options = PrintOptions::default();
    options.locations = true;
    ir.to_text(&options)
}

fn run() -> Result<String, Box<dyn std::error::Error>> {
    const USAGE: &str = "usage: grid-tutorial opaque|checked|simplified|optimized FILE.grid";
    let [_, stage, file] = &std::env::args().collect::<Vec<_>>()[..] else { return Err(USAGE.into()) };
    let source = std::fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
    match stage.as_str() {
        "opaque" => Ok(opaque(file, &source)?.to_string()),
        "checked" => Ok(checked(file, &source)?.to_string()),
        "simplified" => Ok(simplified(file, &source)?.to_string()),
        "optimized" => Ok(optimized(file, &source)?.to_string()),
        _ => Err(USAGE.into()),
    }
}

fn main() -> std::process::ExitCode {
    match run() {
        Ok(text) => print!("{text}"),
        Err(error) => {
            eprintln!("{error}");
            return std::process::ExitCode::FAILURE;
        }
    }
    std::process::ExitCode::SUCCESS
}
