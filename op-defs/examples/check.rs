//! Checks spec files or folders as they are on disk: `check op-defs/spirv`.

use std::process::ExitCode;

use opsmith_op_defs::Specs;

fn main() -> ExitCode {
    let mut specs = Specs::new();
    for path in std::env::args_os().skip(1) {
        specs.add_path(path.as_ref());
    }
    match specs.check() {
        Ok(dialect) => {
            println!("{}: {} definitions, {} enums", dialect.name, dialect.definitions.len(), dialect.enums.len());
            ExitCode::SUCCESS
        }
        Err(report) => {
            eprintln!("{report}");
            ExitCode::FAILURE
        }
    }
}
