//! The `opsmith` tool.

#[cfg(target_os = "linux")]
mod allocator;

use opsmith_ir::Registry;
use opsmith_spirv::SpirvRegistry;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: allocator::HugePages = allocator::HugePages;

fn main() -> std::process::ExitCode {
    opsmith::Tool::new("opsmith", Registry::spirv()).run()
}
