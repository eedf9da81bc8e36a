//! Generates the extension from the vendor's grammar, and from the rules that a grammar cannot say.

fn main() -> Result<(), opsmith_codegen::BuildError> {
    opsmith_codegen::Build::new().grammar("specs/acme.grammar.json").specs("specs/rules.toml").write("acme.rs")
}
