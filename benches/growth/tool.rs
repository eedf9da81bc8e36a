//! Runs the tool, and reads what that cost.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wait4::Wait4;

use crate::jobs::Job;
use crate::shapes::Shape;
use crate::source::{Side, Source};

/// Stops a run at 10 s of CPU time or 4 GiB.
const CAPPED: &str = r#"ulimit -t 10; ulimit -v 4194304; exec "$0" "$@""#;

pub(crate) struct Cost {
    /// User and system time.
    pub(crate) seconds: f64,
    /// The peak resident size.
    pub(crate) mebibytes: f64,
    pub(crate) ending: Ending,
}

#[derive(PartialEq)]
pub(crate) enum Ending {
    Done,
    /// The tool found a fault in its input, which must not take long either. This is how its report starts.
    Refused(String),
    /// It crashed or met a cap.
    Killed,
}

impl Cost {
    pub(crate) fn least(self, other: Cost) -> Cost {
        if other.seconds < self.seconds { other } else { self }
    }
}

/// The inputs of one shape at one size. They stay in the target folder, for a profiler.
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn with_inputs(shape: &Shape, size: usize) -> Folder {
        let folder =
            Folder(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{size}", shape.name.replace(' ', "-"))));
        fs::create_dir_all(&folder.0).expect("a folder for the inputs");
        let arguments = || shape.jobs.iter().copied().flatten().flat_map(|job| job.arguments.split_whitespace());
        let mentions = |file: &str| arguments().any(|argument| argument == file);
        for (side, stem) in [(Side::First, "first"), (Side::Second, "second")] {
            let (text, binary) = (format!("{stem}.{}", shape.extension), format!("{stem}.spv"));
            if mentions(&text) || mentions(&binary) {
                (shape.write)(&mut Source::create(&folder.0.join(&text), side), size);
            }
            if mentions(&binary)
                && let Ending::Refused(reason) = folder.call(&format!("opt {text} -o {binary}")).ending
            {
                panic!("the tool makes no binary of the shape {}: {reason}", shape.name);
            }
        }
        folder
    }

    pub(crate) fn run(&self, job: &Job) -> Cost {
        let cost = self.call(job.arguments);
        // Each update of specs must start from none.
        let _ = fs::remove_dir_all(self.0.join("out"));
        cost
    }

    fn call(&self, arguments: &str) -> Cost {
        let tool = std::env::var_os("OPSMITH_TOOL").unwrap_or(env!("CARGO_BIN_EXE_opsmith").into());
        let mut command = Command::new("sh");
        command.args(["-c", CAPPED]).arg(fs::canonicalize(tool).expect("the tool exists"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("the shell runs");
        let (mut errors, mut start) = (child.stderr.take().expect("it was piped"), Vec::new());
        errors.by_ref().take(150).read_to_end(&mut start).expect("the pipe is open");
        io::copy(&mut errors, &mut io::sink()).expect("the pipe is open");
        let used = child.wait4().expect("the tool ends");
        Cost {
            seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            mebibytes: used.rusage.maxrss as f64 / f64::from(1 << 20),
            ending: match used.status.code() {
                Some(0) => Ending::Done,
                Some(1) => Ending::Refused(String::from_utf8_lossy(&start).lines().take(1).collect()),
                _ => Ending::Killed,
            },
        }
    }
}
