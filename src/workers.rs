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
    #[cfg(target_os = "linux")]
    let job = &elsewhere(job);
    thread::scope(|scope| {
        for _ in 1..*COUNT {
            // The share of a thread that cannot start falls to the others.
            let _ = thread::Builder::new().spawn_scoped(scope, job);
        }
        // One that was put on this core must run before it can leave.
        thread::yield_now();
        job();
    });
}

/// `job`, before which any other thread leaves the core of this one. A virtual machine's kernel may start a thread
/// beside its parent and move it only some milliseconds later, when most of the job is done.
#[cfg(target_os = "linux")]
fn elsewhere(job: &(dyn Fn() + Sync)) -> impl Fn() + Sync {
    use nix::sched::{sched_getaffinity, sched_getcpu, sched_setaffinity};

    let (parent, taken, caller) = (thread::current().id(), sched_getcpu(), nix::unistd::Pid::from_raw(0));
    let leave = move || {
        let (all, core) = (sched_getaffinity(caller)?, taken?);
        let mut others = all;
        others.unset(core)?;
        sched_setaffinity(caller, &others).and_then(|()| sched_setaffinity(caller, &all))
    };
    move || {
        if thread::current().id() != parent && sched_getcpu() == taken {
            let _ = leave();
        }
        job();
    }
}
