//! Shares the work on a large program between threads that the caller provides. The library starts none for it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Ir;

/// Calls a job on each of one or more threads at once, and returns when all have finished.
pub(crate) type Workers = fn(&(dyn Fn() + Sync));

/// Has the system supply the pages at some addresses. It must change nothing there, as they may have been freed since.
pub(crate) type Pager = fn(std::ops::Range<usize>);

/// A program with fewer ops is done before a thread has started.
pub(crate) const LARGE: usize = 20_000;
/// A large program may be many small modules, and must not start threads for each.
const FEWEST_TESTS: usize = 1000;

/// Hands out numbered pieces of work, each to the first worker that asks.
#[derive(Default)]
pub(crate) struct Claims(AtomicUsize);

impl Claims {
    /// Whether `piece` goes to the caller. Each worker must ask for the pieces in order.
    pub(crate) fn take(&self, piece: usize) -> bool {
        self.0.fetch_max(piece + 1, Ordering::Relaxed) <= piece
    }
}

/// A worker that panics takes the whole job with it, so what it left behind is never used.
pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs both jobs. The first starts first.
pub(crate) fn side_by_side(workers: Workers, jobs: [&mut (dyn FnMut() + Send); 2]) {
    let jobs = Mutex::new(jobs.into_iter());
    let next = || lock(&jobs).next();
    workers(&|| std::iter::from_fn(next).for_each(|job| job()));
}

impl Ir {
    /// The registry's workers, if the program is large enough for them.
    pub(crate) fn workers(&self) -> Option<Workers> {
        self.registry().workers().filter(|_| self.op_bound() >= LARGE)
    }

    /// Calls `job` once with each number below `count`.
    #[doc(hidden)]
    pub fn for_each_in_parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        let claims = Claims::default();
        let share = || {
            for piece in 0..count {
                if claims.take(piece) {
                    job(piece);
                }
            }
        };
        self.workers().filter(|_| count > 1).unwrap_or(|job| job())(&share);
    }

    /// Whether `test` holds for any number below `count`.
    #[doc(hidden)]
    pub fn any_in_parallel(&self, count: usize, test: &(dyn Fn(usize) -> bool + Sync)) -> bool {
        let (claims, found) = (Claims::default(), Mutex::new(false));
        let job = || {
            if (0..count).any(|piece| claims.take(piece) && test(piece)) {
                *lock(&found) = true;
                claims.take(count);
            }
        };
        self.workers().filter(|_| count >= FEWEST_TESTS).unwrap_or(|job| job())(&job);
        *lock(&found)
    }
}
