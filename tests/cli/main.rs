//! The command line, as a user calls it.

mod assembly;
mod editor;
mod import_ods;
mod large;
mod link;
mod loading;
mod manual;
#[cfg(target_os = "linux")]
mod nesting;
mod opt;
mod output;
mod pipeline;
mod reference;
mod reflect;
mod run;
mod saved_files;
mod shortcuts;
mod specialize;
mod specs;
mod verify;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const MODULE: &str = "\
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @double(%x: i32) -> i32 \"None\" {
    %0 = spirv.IAdd %x, %x : i32
    spirv.ReturnValue %0 : i32
  }
}
";

const SPEC: &str = r#"format_version = 1
dialect = "toy"

[op.Print]
summary = """
Prints a value,
and a new line."""
operands = [{ name = "value" }]
format = """
$value attr-dict
`:` type($value)"""
"#;

const GRAMMAR: &str = r#"{
    "magic_number": "0x07230203", "major_version": 1, "minor_version": 0, "revision": 1,
    "instructions": [{ "opname": "OpRest", "opcode": 1 }],
    "operand_kinds": [{ "category": "Id", "kind": "IdRef" }]
}"#;

/// A temporary folder to run the tool in.
struct Shell(TempDir);

impl Shell {
    /// A folder that holds [`MODULE`] as `in.mlir`.
    fn new() -> Shell {
        let shell = Shell(tempfile::tempdir().unwrap());
        shell.write("in.mlir", MODULE);
        shell
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The tool with the words of `line` as its arguments.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_opsmith"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, line: &str, input: &[u8]) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    /// The standard output of a call that must succeed.
    #[track_caller]
    fn succeed(&self, line: &str) -> String {
        let output = self.pipe(line, b"");
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a call that must end with `status`.
    #[track_caller]
    fn fail(&self, line: &str, status: i32) -> String {
        let output = self.pipe(line, b"");
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {errors}");
        errors
    }
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn a_wrong_call_has_status_two() {
    let shell = Shell::new();
    for line in ["", "frobnicate", "opt a b", "opt --emit pdf", "show", "spec-update", "spec-update a --rev b"] {
        assert!(!shell.fail(line, 2).is_empty());
    }
    assert_mentions(&shell.fail("opt -split-input-fil", 2), &["--split-input-file"]);
    assert_mentions(&shell.fail("spec-update grammar", 2), &["--specs"]);
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let shell = Shell::new();
    for command in ["", "opt", "run", "verify", "gen", "show", "spec-update"] {
        assert_mentions(&shell.succeed(&format!("{command} --help")), &["Examples:", &format!("  opsmith {command}")]);
    }
    assert_mentions(&shell.succeed("completions bash"), &["spec-update", "--mlir-print-op-generic"]);
}
