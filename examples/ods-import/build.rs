//! Generates the dialect from the specs that `opsmith import-ods` has written for `Sound.td`, and those beside them.

fn main() -> Result<(), opsmith_codegen::BuildError> {
    opsmith_codegen::Build::new().specs("specs").write("sound.rs")
}
