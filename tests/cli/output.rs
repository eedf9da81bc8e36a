//! Output is whole or absent.

use super::*;

#[test]
fn a_failure_leaves_the_old_output_and_no_other_file() {
    let shell = Shell::new();
    shell.write("out.spv", "old");
    shell.write("empty.mlir", "module {}");
    assert_mentions(&shell.fail("opt empty.mlir -o out.spv", 1), &["spirv.module"]);
    assert_mentions(&shell.fail("opt in.mlir -o missing/out.spv", 1), &["cannot write missing/out.spv"]);
    assert_mentions(&shell.fail("opt in.mlir -o .", 1), &["cannot write ."]);
    assert_eq!(shell.read("out.spv"), b"old");
    assert_eq!(fs::read_dir(&shell.0).unwrap().count(), 3);
}

#[test]
fn an_input_can_be_replaced_by_its_output() {
    let shell = Shell::new();
    let printed = shell.succeed("opt in.mlir");
    shell.succeed("opt in.mlir -o in.mlir");
    assert_eq!(shell.read("in.mlir"), printed.as_bytes());
}

#[test]
fn a_closed_pipe_ends_the_tool_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Shell::new().command("opt in.mlir").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_output() {
    let shell = Shell::new();
    shell.write("out.mlir", "old");
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" opt in.mlir -o out.mlir"]);
    let output = limited.arg(env!("CARGO_BIN_EXE_opsmith")).current_dir(&shell.0).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["cannot write out.mlir"]);
    assert_eq!(shell.read("out.mlir"), b"old");
    assert_eq!(fs::read_dir(&shell.0).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn links_permissions_and_descriptors_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let shell = Shell::new();
    let printed = shell.succeed("opt in.mlir");
    shell.write("real.mlir", "old");
    fs::set_permissions(shell.path("real.mlir"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.mlir", shell.path("link.mlir")).unwrap();
    shell.succeed("opt in.mlir -o link.mlir");
    assert!(shell.path("link.mlir").is_symlink());
    assert_eq!(shell.read("real.mlir"), printed.as_bytes());
    assert_eq!(fs::metadata(shell.path("real.mlir")).unwrap().permissions().mode() & 0o777, 0o640);

    assert_eq!(shell.succeed("opt in.mlir -o /dev/stdout"), printed);
    let log = fs::File::options().append(true).open(shell.path("real.mlir")).unwrap();
    assert!(shell.command("opt in.mlir -o /dev/stdout").stdout(log).status().unwrap().success());
    assert_eq!(shell.read("real.mlir"), printed.repeat(2).as_bytes());
}
