//! `opsmith opt`, with the extension.

fn main() -> Result<std::process::ExitCode, opsmith_spirv::ir::Error> {
    Ok(opsmith::Tool::new("acme-macro-opt", vendor_macro::registry()?).run_opt())
}
