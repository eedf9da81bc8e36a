//! Keeps a signal from ending the tool while it has drafts on disk.

/// Runs `work`, and only then lets a signal that came meanwhile take its course. One that is ignored stays ignored.
///
/// Threads that `work` starts hold signals too. It must not wait for anything but the disk.
#[cfg(unix)]
pub(crate) fn held_during<T>(work: impl FnOnce() -> T) -> T {
    use nix::sys::signal::{SigSet, SigmaskHow, Signal};

    let mut held = SigSet::all();
    // These report the tool's own faults, which cannot wait.
    [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGILL, Signal::SIGFPE].into_iter().for_each(|fault| held.remove(fault));
    let before = held.thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = work();
    // Only a malformed request fails.
    let _ = before.and_then(|before| before.thread_set_mask());
    result
}

#[cfg(not(unix))]
pub(crate) fn held_during<T>(work: impl FnOnce() -> T) -> T {
    work()
}
