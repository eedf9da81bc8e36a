//! Generates each dialect from its spec.

use opsmith_codegen::{Build, BuildError};

fn main() -> Result<(), BuildError> {
    for dialect in ["arith", "gpu", "memref", "scf", "tensor"] {
        Build::new().specs(format!("specs/{dialect}.toml")).write(format!("{dialect}.rs"))?;
    }
    Ok(())
}
