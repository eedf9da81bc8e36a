//! `opsmith`, with the instruction.

fn main() -> Result<std::process::ExitCode, opsmith_spirv::ir::Error> {
    Ok(opsmith::Tool::new("acme-opsmith", private_op::registry()?).run())
}
