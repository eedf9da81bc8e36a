//! Says whether the LLVM engine can be tested.

use std::env;
use std::io::{self, Write};
use std::sync::OnceLock;

/// Whether PATH has an `lli`. Where peers are required it is taken to, so that a test fails without one.
pub(crate) fn is_installed() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let mut names = folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.file_name());
        let is_found = names.any(|name| name.to_string_lossy().split('-').next() == Some("lli"));
        if !is_found && env::var_os("OPSMITH_REQUIRE_PEERS").is_none() {
            // The test harness hides what `eprintln!` writes.
            let _ = writeln!(io::stderr(), "skipped: the LLVM engine, since lli is not installed");
            return false;
        }
        true
    })
}
