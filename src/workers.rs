//! The threads that share the work on a large program.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::thread;

/// Reading is done by one, so more gain little.
const MOST: usize = 4;

/// To find it out reads several files.
static COUNT: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST));

/// Calls `job` on this thread and on one more for each other core.
pub(crate) fn run(job: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        for _ in 1..*COUNT {
            // The share of a thread that cannot start falls to the others.
            let _ = thread::Builder::new().spawn_scoped(scope, job);
        }
        job();
    });
}
