//! Generates the dialect from its specs.

fn main() -> Result<(), opsmith_codegen::BuildError> {
    opsmith_codegen::Build::new().specs("specs").write("llvm.rs")
}
