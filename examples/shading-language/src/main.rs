//! Compiles a small shading language to SPIR-V: `shading-language IN.shade OUT.spv`. The samples are in `shaders/`.

mod compiler;
mod expressions;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;

use std::error::Error;
use std::process::ExitCode;

fn main() -> ExitCode {
    let [_, input, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        eprintln!("usage: shading-language IN.shade OUT.spv");
        return ExitCode::from(2);
    };
    run(input, output).inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(input: &str, output: &str) -> Result<(), Box<dyn Error>> {
    let source = std::fs::read_to_string(input).map_err(|error| format!("cannot read {input}: {error}"))?;
    let binary = compiler::compile(input, &source)?.to_bytes()?;
    Ok(std::fs::write(output, binary).map_err(|error| format!("cannot write {output}: {error}"))?)
}
