//! `opsmith opt`, with the extension.

fn main() -> Result<std::process::ExitCode, opsmith_spirv::ir::Error> {
    Ok(opsmith::Tool::new("acme-build-opt", vendor_build::registry()?).run_opt())
}
