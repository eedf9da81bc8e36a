//! Generates each dialect from its spec.

use opsmith_codegen::{Build, BuildError};

fn main() -> Result<(), BuildError> {
    let arith = Build::new().specs("specs/arith.toml").specs("specs/values-arith.toml");
    arith.specs("specs/rewrites-arith.toml").write("arith.rs")?;
    for dialect in ["gpu", "memref", "scf", "tensor"] {
        Build::new().specs(format!("specs/{dialect}.toml")).write(format!("{dialect}.rs"))?;
    }
    Ok(())
}
