//! Runs the reference tools, where they are installed.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

/// What `tool` prints for `input`, or its complaint. `None` if it is not installed, which CI does not allow.
pub(crate) fn run(tool: &str, arguments: &[&str], input: &[u8]) -> Option<Result<String, String>> {
    let mut command = Command::new(tool);
    let mut child =
        match command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
            Err(error)
                if error.kind() == ErrorKind::NotFound && std::env::var_os("OPSMITH_REQUIRE_PEERS").is_none() =>
            {
                // The test harness hides what `eprintln!` writes.
                let _ = writeln!(std::io::stderr(), "skipped: {tool} is not installed");
                return None;
            }
            child => child.unwrap_or_else(|error| panic!("cannot run {tool}: {error}")),
        };
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) })
}
