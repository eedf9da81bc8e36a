//! Generates the dialect from the records of `Sound.td`.

fn main() -> Result<(), opsmith_codegen::BuildError> {
    opsmith_codegen::Build::new().ods("sound.json", "sound").specs("rules.toml").write("sound.rs")
}
