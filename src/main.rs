//! The `opsmith` tool.

use opsmith_ir::Registry;
use opsmith_spirv::SpirvRegistry;

fn main() -> std::process::ExitCode {
    opsmith::Tool::new("opsmith", Registry::spirv()).run()
}
