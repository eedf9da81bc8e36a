//! Runs the `// RUN:` lines of every `.mlir` file in this folder and below it.
//!
//! ```text
//! // RUN: opsmith opt --split-input-file --verify-diagnostics
//! // RUN: opsmith opt --mlir-print-op-generic | opsmith opt
//! // RUN: opsmith opt --mlir-print-op-generic > generic
//! // RUN: mlir-opt
//! ```
//!
//! The file is the first command's standard input, and every command must succeed. A line's output must equal
//! `NAME.out`, or with `> SUFFIX` at its end `NAME.SUFFIX.out`; `> /dev/null` drops it. A command that is not `opsmith`
//! is a reference tool, and its line is skipped where that is not installed.
//!
//! `UPDATE_EXPECT=1` writes the expected outputs from the first line that names each. `FILES=text` runs only the
//! files whose paths hold that text.

use std::collections::HashSet;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

#[test]
fn files() {
    let mut paths = Vec::new();
    collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files"), &mut paths);
    let filter = env::var("FILES").unwrap_or_default();
    paths.retain(|path| path.to_string_lossy().contains(&filter));
    paths.sort();
    assert!(!paths.is_empty(), "no file to run");
    let describe = |path: &PathBuf| run_file(path).err().map(|failure| format!("{}: {failure}", path.display()));
    let failures: Vec<String> = paths.iter().filter_map(describe).collect();
    assert!(failures.is_empty(), "{} of {} files failed:\n\n{}", failures.len(), paths.len(), failures.join("\n\n"));
}

fn collect(folder: &Path, paths: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() => collect(&path, paths),
            path if path.extension().is_some_and(|extension| extension == "mlir") => paths.push(path),
            _ => {}
        }
    }
}

fn run_file(path: &Path) -> Result<(), String> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let lines: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("// RUN:")).collect();
    if lines.is_empty() {
        return Err("it has no `// RUN:` line".to_owned());
    }
    let mut written = HashSet::new();
    for line in lines {
        let (pipeline, suffix) =
            line.split_once('>').map_or((line, ""), |(pipeline, suffix)| (pipeline, suffix.trim()));
        let output =
            run_pipeline(pipeline, path, text.as_bytes()).map_err(|failure| format!("RUN:{line}\n{failure}"))?;
        let Some(output) = output.filter(|_| suffix != "/dev/null") else { continue };
        let expected = path.with_extension(if suffix.is_empty() { "out".to_owned() } else { format!("{suffix}.out") });
        if env::var_os("UPDATE_EXPECT").is_some() && written.insert(expected.clone()) {
            fs::write(&expected, output.trim_end().to_owned() + "\n").map_err(|error| error.to_string())?;
        }
        compare(&expected, &output).map_err(|failure| format!("RUN:{line}\n{failure}"))?;
    }
    Ok(())
}

/// The output of the last command, or `None` if a reference tool is missing.
fn run_pipeline(pipeline: &str, path: &Path, input: &[u8]) -> Result<Option<String>, String> {
    let mut data = input.to_vec();
    for command in pipeline.split('|') {
        let mut words = command.split_whitespace();
        let program = match words.next().ok_or("a command is empty")? {
            "opsmith" => env!("CARGO_BIN_EXE_opsmith").to_owned(),
            llvm if llvm.starts_with("mlir-") || llvm == "FileCheck" => format!("{llvm}-22"),
            other => other.to_owned(),
        };
        let mut command = Command::new(&program);
        command.args(words).current_dir(path.parent().unwrap());
        let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound && env::var_os("OPSMITH_REQUIRE_PEERS").is_none() => {
                eprintln!("skipped a line of {}: {program} is not installed", path.display());
                return Ok(None);
            }
            spawned => spawned.map_err(|error| format!("cannot run {program}: {error}"))?,
        };
        let mut stdin = child.stdin.take().unwrap();
        let feeder = thread::spawn(move || stdin.write_all(&data));
        let output = child.wait_with_output().map_err(|error| error.to_string())?;
        // A command may finish without reading its input.
        let _ = feeder.join();
        if !output.status.success() {
            return Err(format!(
                "{program} ended with {}:\n{}",
                output.status,
                String::from_utf8_lossy(&output.stderr)
            ));
        }
        data = output.stdout;
    }
    Ok(Some(String::from_utf8_lossy(&data).into_owned()))
}

/// Blank lines do not count, since tools differ in how many they end a case with.
fn compare(path: &Path, output: &str) -> Result<(), String> {
    let advice = "if the change is right, run again with UPDATE_EXPECT=1";
    let expected = fs::read_to_string(path).map_err(|error| format!("{}: {error}; {advice}", path.display()))?;
    let mut printed = output.lines().filter(|line| !line.is_empty());
    let wanted = expected.lines().zip(1..).filter(|(line, _)| !line.is_empty()).map(Some).chain([None]);
    for (wanted, printed) in wanted.map(|wanted| (wanted, printed.next())) {
        if wanted.map(|(line, _)| line) != printed {
            let (wanted, number) = wanted.unwrap_or(("(the end)", expected.lines().count()));
            let printed = printed.unwrap_or("(the end)");
            return Err(format!(
                "{}:{number} differs; {advice}\nexpected: {wanted}\n printed: {printed}",
                path.display()
            ));
        }
    }
    Ok(())
}
