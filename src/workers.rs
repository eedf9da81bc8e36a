//! The threads that share the work on a large program.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::thread;

use opsmith_ir::Ir;

/// Reading is done by one, so more gain little.
const MOST: usize = 4;

/// To find it out reads several files.
static COUNT: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST));

/// Calls `job` on this thread and on one more for each other core.
pub(crate) fn run(job: &(dyn Fn() + Sync)) {
    let move_away = mover();
    thread::scope(|scope| {
        for _ in 1..*COUNT {
            // The share of a thread that cannot start falls to the others.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                move_away();
                job();
            });
        }
        // One that was put on this core must run before it can leave.
        thread::yield_now();
        job();
    });
}

/// Calls `fill` on an empty `buffer`. Fresh pages cost more than the bytes that go in them, so for a large one another
/// thread gets the later half of those meanwhile.
pub(crate) fn fill_fresh<T>(buffer: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    const LARGE: usize = 2 << 20;
    let (start, size) = (buffer.as_ptr().addr(), buffer.capacity());
    if size < LARGE || *COUNT == 1 {
        return fill(buffer);
    }
    let move_away = mover();
    thread::scope(|scope| {
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            move_away();
            crate::pages::supply(start + size / 2..start + size);
        });
        thread::yield_now();
        fill(buffer)
    })
}

/// Gets rid of a program when only its output is left to finish. A large one is freed while that waits for the disk.
pub(crate) fn discard(ir: Ir) {
    const LARGE: usize = 20_000;
    if ir.op_bound() < LARGE {
        // The process is about to end, which frees it sooner.
        return std::mem::forget(ir);
    }
    let move_away = mover();
    let _ = thread::Builder::new().spawn(move || {
        move_away();
        drop(ir);
    });
    thread::yield_now();
}

/// What takes a new thread off the core of this one. A virtual machine's kernel may start a thread beside its parent
/// and move it only some milliseconds later, when most of its job is done.
#[cfg(target_os = "linux")]
fn mover() -> impl Fn() + Copy + Send {
    use nix::sched::{sched_getaffinity, sched_getcpu, sched_setaffinity};

    let (taken, caller) = (sched_getcpu(), nix::unistd::Pid::from_raw(0));
    let leave = move || {
        let (all, core) = (sched_getaffinity(caller)?, taken?);
        let mut others = all;
        others.unset(core)?;
        sched_setaffinity(caller, &others).and_then(|()| sched_setaffinity(caller, &all))
    };
    move || {
        if sched_getcpu() == taken {
            let _ = leave();
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn mover() -> impl Fn() + Copy + Send {
    || {}
}
