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
//! `NAME.out`, or with `> SUFFIX` at its end `NAME.SUFFIX.out`; `> /dev/null` drops it.
//!
//! Each file is a test, named by its path. A command that is not `opsmith` is a reference tool. The lines that need one
//! are a second test, `PATH (TOOLS)`, which is shown as ignored where the tool is not installed.
//!
//! `UPDATE_EXPECT=1` writes the expected outputs from the first line that names each.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let mut paths = Vec::new();
    collect(&folder, &mut paths);
    paths.sort();
    let mut arguments = Arguments::from_args();
    if is_updating() {
        // One test of a file may read what another writes.
        arguments.test_threads = Some(1);
    }
    let name = |path: &Path| path.strip_prefix(&folder).unwrap().display().to_string();
    libtest_mimic::run(&arguments, paths.iter().flat_map(|path| trials(&name(path), path)).collect()).exit_code()
}

fn is_updating() -> bool {
    env::var_os("UPDATE_EXPECT").is_some()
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

/// A test for each set of reference tools that lines of the file need.
fn trials(name: &str, path: &Path) -> Vec<Trial> {
    let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let mut groups = BTreeMap::<BTreeSet<String>, Vec<Line>>::new();
    let mut named = HashSet::new();
    for line in text.lines().filter_map(|line| line.strip_prefix("// RUN:")) {
        let (pipeline, suffix) = line.split_once('>').map_or((line, ""), |(before, after)| (before, after.trim()));
        let expected = match suffix {
            "/dev/null" => None,
            "" => Some(path.with_extension("out")),
            _ => Some(path.with_extension(format!("{suffix}.out"))),
        };
        let names = pipeline.split('|').filter_map(|command| command.split_whitespace().next());
        let peers = names.filter(|&name| name != "opsmith").map(program).collect();
        let is_first = named.insert(expected.clone());
        groups.entry(peers).or_default().push(Line { pipeline: pipeline.to_owned(), expected, is_first });
    }
    if groups.is_empty() {
        return vec![Trial::test(name, || Err("it has no `// RUN:` line".into()))];
    }
    let trial = |(peers, lines): (BTreeSet<String>, Vec<Line>)| {
        let is_skipped = env::var_os("OPSMITH_REQUIRE_PEERS").is_none() && !peers.iter().all(|peer| is_installed(peer));
        let peers = Vec::from_iter(peers).join(", ");
        let name = if peers.is_empty() { name.to_owned() } else { format!("{name} ({peers})") };
        let path = path.to_owned();
        let run = move |line: &Line| line.run(&path).map_err(|failure| format!("RUN:{}\n{failure}", line.pipeline));
        Trial::test(name, move || Ok(lines.iter().try_for_each(run)?)).with_ignored_flag(is_skipped)
    };
    groups.into_iter().map(trial).collect()
}

/// The program that a command's first word stands for.
fn program(word: &str) -> String {
    match word {
        "opsmith" => env!("CARGO_BIN_EXE_opsmith").to_owned(),
        llvm if llvm.starts_with("mlir-") || llvm == "FileCheck" => format!("{llvm}-22"),
        other => other.to_owned(),
    }
}

fn is_installed(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file())
}

/// One `// RUN:` line.
struct Line {
    pipeline: String,
    /// The file that its output must equal.
    expected: Option<PathBuf>,
    /// No earlier line names that file.
    is_first: bool,
}

impl Line {
    fn run(&self, path: &Path) -> Result<(), String> {
        let output = run_pipeline(&self.pipeline, path)?;
        let Some(expected) = &self.expected else { return Ok(()) };
        if is_updating() && self.is_first {
            fs::write(expected, output.trim_end().to_owned() + "\n").map_err(|error| error.to_string())?;
        }
        compare(expected, &output)
    }
}

/// The output of the last command.
fn run_pipeline(pipeline: &str, path: &Path) -> Result<String, String> {
    let mut data = fs::read(path).map_err(|error| error.to_string())?;
    for command in pipeline.split('|') {
        let mut words = command.split_whitespace();
        let program = program(words.next().ok_or("a command is empty")?);
        let mut command = Command::new(&program);
        command.args(words).current_dir(path.parent().unwrap());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| format!("cannot run {program}: {error}"))?;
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
    Ok(String::from_utf8_lossy(&data).into_owned())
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
