//! The `opsmith` tool.

fn main() -> std::process::ExitCode {
    opsmith::main()
}
