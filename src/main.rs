//! The `opsmith` tool.

use opsmith_ir::Registry;
use opsmith_spirv::SpirvRegistry;

fn main() -> std::process::ExitCode {
    let registry =
        opsmith_kernel::register(&Registry::spirv()).expect("the kernel dialects clash with none that is built in");
    opsmith::Tool::new("opsmith", registry).pass(opsmith_kernel::pass()).run()
}
