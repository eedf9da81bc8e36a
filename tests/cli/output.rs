//! Output is whole or absent.

use std::collections::BTreeMap;
use std::path::Path;

use super::*;

/// A call of each kind that prints its result, in the folder of [`with_every_input`].
const PRINTING: [&str; 11] = [
    "opt in.mlir",
    "opt in.mlir --emit binary",
    "opt in.mlir --emit dot",
    "opt in.mlir --split-input-file",
    "link in.mlir in.mlir",
    "gen toy.toml",
    "show Print --specs toy.toml",
    "spec-update core.json --specs specs",
    "completions bash",
    "--help",
    "--version",
];

fn with_every_input() -> Shell {
    let shell = Shell::new();
    shell.write("bad.mlir", "?");
    shell.write("toy.toml", SPEC);
    shell.write("core.json", GRAMMAR);
    shell.succeed("spec-update core.json --specs specs");
    shell
}

/// Runs a shell script, in which `$0` is the tool.
#[cfg(unix)]
fn run_script(shell: &Shell, script: &str) -> Output {
    Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_opsmith")]).current_dir(&shell.0).output().unwrap()
}

/// Everything under `folder`, with the content of what is a file.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| files_in(&path).into_iter().chain([(path.clone(), fs::read_to_string(path).ok())])).collect()
}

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
fn a_closed_pipe_ends_every_command_quietly() {
    let shell = with_every_input();
    let calls =
        PRINTING.map(|line| (line, 0)).into_iter().chain([("verify in.mlir bad.mlir --message-format json", 1)]);
    for (line, status) in calls {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = shell.command(line);
        let output = command.stdout(writer.try_clone().unwrap()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(status), shell.pipe(line, b"").stderr), "{line}");
        assert_eq!(command.stderr(writer).status().unwrap().code(), Some(status), "{line} 2>&1");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_an_error() {
    let shell = with_every_input();
    for line in PRINTING {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let output = shell.command(line).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}");
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["No space left"]);
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_signal_leaves_the_old_output_and_no_draft() {
    let shell = with_every_input();
    shell.write("out", "old");
    shell.succeed("gen toy.toml --emit markdown -o pages");
    shell.write("toy.toml", SPEC.replace("Prints", "Shows"));
    shell.write("newer.json", GRAMMAR.replace("\"revision\": 1", "\"revision\": 2"));
    let before = files_in(shell.0.path());
    for (line, place) in [
        ("opt in.mlir -o out", "out: "),
        ("opt in.mlir --emit binary -o out", "out: "),
        ("link in.mlir in.mlir -o out", "out: "),
        ("gen toy.toml -o out", "out: "),
        ("gen toy.toml --emit markdown -o pages", "index.md: "),
        ("spec-update newer.json --specs specs", "grammar.toml: "),
        ("spec-update core.json --specs fresh/specs", "grammar.toml: "),
    ] {
        let output = run_script(&shell, &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {line}"));
        assert_eq!(output.status.code(), Some(1), "{line}");
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &[place, "File too large"]);
        assert_eq!(files_in(shell.0.path()), before, "{line}");

        // Unless it is ignored, the limit raises a signal in the middle of the first draft.
        let output = run_script(&shell, &format!("ulimit -c 0; ulimit -f 0; exec \"$0\" {line}"));
        assert_eq!(output.status.code(), None, "{line}");
        assert_eq!(files_in(shell.0.path()), before, "{line}");
    }
}

#[test]
fn a_path_that_cannot_be_written_is_named() {
    let shell = with_every_input();
    let before = files_in(shell.0.path());
    for start in [
        "opt in.mlir -o",
        "link in.mlir in.mlir -o",
        "gen toy.toml -o",
        "gen toy.toml --emit markdown -o",
        "spec-update core.json --specs",
    ] {
        assert_mentions(&shell.fail(&format!("{start} in.mlir/out"), 1), &["error: ", "in.mlir"]);
        assert_eq!(files_in(shell.0.path()), before, "{start}");
    }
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

#[cfg(unix)]
#[test]
fn a_descriptor_is_written_where_it_stands() {
    let shell = Shell::new();
    let expected = format!("before\n{}after\n", shell.succeed("opt in.mlir"));
    for (path, number) in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/1", 1)] {
        let script = format!("{{ echo before >&{number}; \"$0\" opt in.mlir -o {path}; echo after >&{number}; }}");
        assert!(run_script(&shell, &format!("{script} {number}>log")).status.success());
        assert_eq!(shell.read("log"), expected.as_bytes(), "{path}");
    }
    assert_mentions(&shell.fail("opt in.mlir -o /dev/fd/77", 1), &["cannot write /dev/fd/77"]);
}

#[test]
fn gen_spares_its_inputs() {
    let shell = with_every_input();
    let before = files_in(shell.0.path());
    for line in [
        "gen toy.toml -o toy.toml",
        "gen toy.toml -o specs/../toy.toml",
        "gen core.json -o core.json",
        "gen specs -o specs/imported/grammar.toml",
    ] {
        assert_mentions(&shell.fail(line, 1), &["would replace the input"]);
        assert_eq!(files_in(shell.0.path()), before, "{line}");
    }
}

#[test]
fn gen_replaces_only_the_pages_that_it_wrote() {
    let shell = with_every_input();
    shell.succeed("gen toy.toml --emit markdown -o pages");
    shell.write("pages/notes.md", "mine");
    shell.write("toy.toml", SPEC.replace("Prints", "Shows"));
    shell.succeed("gen toy.toml --emit markdown -o pages");
    assert_mentions(&String::from_utf8(shell.read("pages/toy.md")).unwrap(), &["Shows"]);
    assert_eq!(shell.read("pages/notes.md"), b"mine");

    shell.write("pages/toy.md", "mine");
    fs::remove_file(shell.path("pages/index.md")).unwrap();
    let before = files_in(shell.0.path());
    assert_mentions(&shell.fail("gen toy.toml --emit markdown -o pages", 1), &["toy.md is not marked"]);
    assert_eq!(files_in(shell.0.path()), before);
}
