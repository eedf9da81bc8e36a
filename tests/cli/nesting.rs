//! Deep text, under a cap on memory.

use std::process::{Command, Output};

use crate::Shell;

fn run_in_a_gibibyte(command: &str, depth: usize) -> Output {
    let shell = Shell::new();
    let spirv = "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {}";
    shell.write("deep.mlir", "module {".repeat(depth) + spirv + &"}".repeat(depth));
    let script = format!("ulimit -v 1048576; exec \"$0\" {command} deep.mlir");
    Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_opsmith")]).current_dir(&shell.0).output().unwrap()
}

#[test]
fn the_limit_on_nesting_holds_under_a_cap_on_memory() {
    for command in ["opt", "verify"] {
        let legal = run_in_a_gibibyte(command, 4090);
        assert!(legal.status.success(), "{}", String::from_utf8_lossy(&legal.stderr));
        let refused = run_in_a_gibibyte(command, 200_000);
        assert_eq!(refused.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&refused.stderr).contains("the limit of 4096"));
    }
}
