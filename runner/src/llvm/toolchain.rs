//! Finds an installed LLVM, and has it turn text into a command that runs.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// The variable that names an `lli`, an `llc`, or the folder that holds one.
const SETTING: &str = "OPSMITH_LLVM";

/// The first version that reads `ptr` at all, and the first that needs no flag for it.
const OLDEST: u32 = 14;
const OPAQUE_POINTERS: u32 = 15;

/// The programs of one LLVM.
pub(super) struct Toolchain {
    /// An `lli` or an `llc`.
    backend: Program,
    /// Neither of those optimizes, so without this the code is right but slow.
    optimizer: Option<PathBuf>,
    version: u32,
    /// The target of the host.
    triple: Option<String>,
}

#[derive(Clone)]
struct Program {
    path: PathBuf,
    is_jit: bool,
    /// What follows `lli` or `llc` in its name, such as `-22`.
    suffix: String,
}

impl Program {
    fn at(path: PathBuf) -> Option<Program> {
        let name = path.file_name()?.to_str()?.strip_suffix(EXE_SUFFIX)?;
        let (is_jit, suffix) = (name.starts_with("lli"), name.strip_prefix("lli").or(name.strip_prefix("llc"))?);
        let program = Program { is_jit, suffix: suffix.to_owned(), path };
        ((program.suffix.is_empty() || program.version().is_some()) && program.path.is_file()).then_some(program)
    }

    /// The version in its name.
    fn version(&self) -> Option<u32> {
        leading_number(self.suffix.strip_prefix('-')?)
    }
}

impl Toolchain {
    /// The one that the setting names, or else the best on PATH.
    pub(super) fn find() -> Result<Toolchain, String> {
        let Some(named) = env::var_os(SETTING).filter(|it| !it.is_empty()).map(PathBuf::from) else {
            let folders = env::var_os("PATH").map_or_else(Vec::new, |path| env::split_paths(&path).collect());
            return Toolchain::best(programs_in(&folders)).ok_or_else(|| {
                format!(
                    "the LLVM engine needs `lli` or `llc` of LLVM {OLDEST} or later, and PATH has neither; install \
                     LLVM (`apt install llvm`, `dnf install llvm`, `brew install llvm`), or name one in {SETTING}"
                )
            });
        };
        let programs = match named.is_dir() {
            true => programs_in(std::slice::from_ref(&named)),
            false => Program::at(named.clone()).into_iter().collect(),
        };
        Toolchain::best(programs).ok_or_else(|| {
            let named = named.display();
            format!("{SETTING} is `{named}`: no `lli` or `llc` of LLVM {OLDEST} or later, nor a folder that holds one")
        })
    }

    /// `lli` goes before `llc`, which needs a C compiler to link. Then the newest version in a name wins.
    fn best(mut programs: Vec<Program>) -> Option<Toolchain> {
        programs.sort_by_key(|program| std::cmp::Reverse((program.is_jit, program.version())));
        programs.into_iter().filter_map(Toolchain::around).find(|toolchain| toolchain.version >= OLDEST)
    }

    fn around(backend: Program) -> Option<Toolchain> {
        let optimizer = backend.path.with_file_name(format!("opt{}{EXE_SUFFIX}", backend.suffix));
        let optimizer = Some(optimizer).filter(|path| path.is_file());
        let about = Command::new(optimizer.as_ref().unwrap_or(&backend.path)).arg("--version").output().ok()?;
        let about = String::from_utf8_lossy(&about.stdout);
        let after = |label: &str| about.split_once(label)?.1.split_whitespace().next();
        let (version, triple) = (leading_number(after("LLVM version")?)?, after("Default target:").map(str::to_owned));
        Some(Toolchain { backend, optimizer, version, triple })
    }

    /// Compiles `text` in `folder`, and gives the command that runs its `main`.
    pub(super) fn build(&self, text: &str, folder: &Path) -> Result<Command, String> {
        let mut source = folder.join("shader.ll");
        fs::write(&source, text).map_err(|error| format!("cannot write {}: {error}", source.display()))?;
        if let Some(optimizer) = &self.optimizer {
            let optimized = folder.join("shader.bc");
            let target =
                self.triple.iter().flat_map(|triple| [format!("-mtriple={triple}"), "-mcpu=native".to_owned()]);
            finish(self.command(optimizer).arg("-O2").args(target).arg(source).arg("-o").arg(&optimized))?;
            source = optimized;
        }
        let mut backend = self.command(&self.backend.path);
        backend.args(["-O2", "-mcpu=native"]).arg(source);
        if self.backend.is_jit {
            return Ok(backend);
        }
        let (object, program) = (folder.join("shader.o"), folder.join("shader"));
        finish(backend.args(["-filetype=obj", "-relocation-model=pic", "-o"]).arg(&object))?;
        finish(Command::new("cc").arg(object).args(["-lm", "-lpthread", "-o"]).arg(&program))?;
        Ok(Command::new(program))
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.args((self.version < OPAQUE_POINTERS).then_some("-opaque-pointers"));
        command
    }
}

fn programs_in(folders: &[PathBuf]) -> Vec<Program> {
    // An empty entry of PATH is the current folder, which `read_dir` does not open.
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.filter_map(|entry| Program::at(entry.path())).collect()
}

fn leading_number(text: &str) -> Option<u32> {
    text.split('.').next()?.parse().ok()
}

fn finish(command: &mut Command) -> Result<(), String> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| cannot_start(command.get_program(), &error))?;
    if output.status.success() { Ok(()) } else { Err(failure(command.get_program(), output.status, &output.stderr)) }
}

pub(super) fn cannot_start(program: &OsStr, error: &std::io::Error) -> String {
    format!("cannot start `{}`: {error}", program.display())
}

/// Says how `program` ended, with the start of what it said.
pub(super) fn failure(program: &OsStr, status: std::process::ExitStatus, stderr: &[u8]) -> String {
    let said: String = String::from_utf8_lossy(stderr).lines().take(4).map(|line| format!("\n  {line:.200}")).collect();
    format!("`{}` failed with {status}{said}", program.display())
}
