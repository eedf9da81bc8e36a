//! The interpreter.
//!
//! Each function is compiled once to instructions on scalars. A *wave* of up to 64 invocations, its *lanes*, runs each
//! instruction together, which spreads the cost of decoding it and keeps subgroups in step. The waves of a workgroup take
//! turns between barriers, and threads share out the workgroups.

mod access;
mod compile;
mod datum;
mod exchange;
mod faults;
mod image;
mod kernels;
mod memory;
mod registers;
mod wave;
mod workgroup;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use opsmith_ir::{Diagnostic, Error, ErrorKind};

use self::image::{Image, Instruction};
use self::memory::Shared;
use self::workgroup::Workgroup;
use crate::job::Job;

/// The most bytes that all running workgroups take together, beside the buffers.
const MAX_WORKING_MEMORY: u64 = 1 << 30;

/// What all the workgroups of a run have in common.
struct Run<'a> {
    job: &'a Job<'a>,
    image: &'a Image,
    shared: &'a Shared,
    /// No workgroup from this index on need run: it is their number, or the index of one that has gone wrong.
    end: AtomicU64,
}

pub(crate) fn run(job: &mut Job<'_>) -> Result<(), Error> {
    let image = compile::image(job)?;
    let room = MAX_WORKING_MEMORY / Workgroup::footprint(job, &image).max(1);
    if room == 0 {
        let message = format!(
            "the interpreter gives a workgroup at most {} MiB for its variables and values",
            MAX_WORKING_MEMORY >> 20
        );
        return Err(Diagnostic::new(ErrorKind::Limit, message).at(job.module, job.kernel.function).into());
    }
    // One thread prints in the order of the workgroups.
    let prints = image.instructions.iter().any(|instruction| matches!(instruction, Instruction::Print(..)));
    let threads = if prints { 1 } else { room.min(job.threads as u64).min(job.group_count().into()) };
    let shared = Shared::new(&job.buffers, &image.constant_data);
    Run { job, image: &image, shared: &shared, end: AtomicU64::new(job.group_count().into()) }.all(threads)?;
    shared.copy_to(&mut job.buffers);
    Ok(())
}

impl Run<'_> {
    /// Of several workgroups that go wrong, it reports the first, whichever thread comes to it when.
    fn all(&self, threads: u64) -> Result<(), Diagnostic> {
        let (next, first_fault) = (AtomicU64::new(0), Mutex::new(None));
        let batch = (u64::from(self.job.group_count()) / 256 / threads.max(1)).clamp(1, 64);
        let work = || {
            let mut workgroup = Workgroup::new(self);
            loop {
                let start = next.fetch_add(batch, Ordering::Relaxed);
                let end = self.end.load(Ordering::Relaxed).min(start + batch);
                if start >= end {
                    return;
                }
                for index in start..end {
                    if let Err(fault) = workgroup.run(index as u32) {
                        let mut first = first_fault.lock().expect("nothing panics with the lock");
                        if index < self.end.fetch_min(index, Ordering::Relaxed) {
                            *first = Some(fault);
                        }
                        return;
                    }
                }
                (self.job.progress)(end - start);
            }
        };
        thread::scope(|scope| {
            for _ in 1..threads {
                // The share of a thread that cannot start falls to the others.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        first_fault.into_inner().expect("nothing panics with the lock").map_or(Ok(()), Err)
    }
}
