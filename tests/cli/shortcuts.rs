//! Caches and fast paths change nothing.

use std::fs;
use std::path::Path;

use crate::Shell;

/// Runs `line` with and without shortcuts. Gives the output if it succeeds.
fn both_ways(shell: &Shell, line: &str, input: &[u8], origin: &Path) -> Option<Vec<u8>> {
    let (fast, slow) = (shell.pipe(line, input), shell.pipe(&format!("--no-shortcuts {line}"), input));
    assert!(fast == slow, "{line} on {}:\n{fast:?}\n{slow:?}", origin.display());
    assert!(matches!(fast.status.code(), Some(0 | 1)), "{line} on {}: {fast:?}", origin.display());
    fast.status.success().then_some(fast.stdout)
}

#[test]
fn the_file_tests_give_the_same_bytes_and_diagnostics_without_shortcuts() {
    let (shell, mut binaries) = (Shell::new(), 0);
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")).unwrap();
    let files = folders.filter_map(|folder| fs::read_dir(folder.unwrap().path()).ok()).flatten();
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "mlir")) {
        let text = fs::read(&path).unwrap();
        both_ways(&shell, "opt --split-input-file", &text, &path);
        let first_case = String::from_utf8_lossy(&text).split("// -----").next().unwrap().to_owned();
        if let Some(binary) = both_ways(&shell, "opt --emit binary", first_case.as_bytes(), &path) {
            for line in ["verify -", "opt", "opt --emit binary"] {
                both_ways(&shell, line, &binary, &path);
            }
            binaries += 1;
        }
    }
    assert!(binaries >= 5, "only {binaries} files gave a binary");
}

#[test]
fn repeated_lines_hold_names_of_any_length() {
    let mut text = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n".to_owned();
    let lengths = [1, 30, 31, 32, 33, 1000, 1300, 2040, 2050, 4090, 4100, 5000, 2];
    for (n, length) in lengths.into_iter().enumerate() {
        text += &format!("OpName %v{} \"{}\"\n", 3 * n + 5, "n".repeat(length));
    }
    text += "%int = OpTypeInt 32 0\n%type = OpTypeFunction %int %int\n%f = OpFunction %int None %type\n";
    text += "%v0 = OpFunctionParameter %int\n%entry = OpLabel\n%v1 = OpNot %int %v0\n";
    // Past 10,000, a number is no longer short.
    for n in 2..10_100 {
        text += &format!("%v{n} = OpIAdd %int %v{} %v{}\n", n - 1, n - 2);
    }
    text += "OpReturnValue %v0\nOpFunctionEnd\n";
    for line in ["opt", "opt --mlir-print-debuginfo"] {
        let printed = both_ways(&Shell::new(), line, text.as_bytes(), Path::new("long names")).unwrap();
        assert_eq!(String::from_utf8(printed).unwrap().matches(&"n".repeat(5000)).count(), 3);
    }
}
