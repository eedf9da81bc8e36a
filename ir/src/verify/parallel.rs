//! Checks a large program on several threads. Each passes all that is outside functions, and checks the pieces that it claims.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, RwLock};

use super::{Verified, Verifier};
use crate::workers::{Claims, Workers, lock};
use crate::{Attr, Ir, Op};

/// How many hooks a worker takes at a time.
const HOOKS: usize = 2048;

/// The hooks that one walk has left to run: see [`Verifier`].
type Hooks = (Vec<(u32, Op)>, Vec<(u32, Op, Attr)>);

#[derive(Default)]
struct Shared {
    errands: Claims,
    pieces: Claims,
    /// Each walk holds it to read, so whoever gets it to write has waited for them all.
    walking: RwLock<()>,
    /// A walk has ended, so no piece is left to claim.
    is_claimed: AtomicBool,
    has_failed: AtomicBool,
    hooks: Mutex<Vec<Hooks>>,
}

impl Ir {
    /// Whether the program has no fault. Faults are rare, and left for one thread to report in order.
    /// One of the workers does `errand` before it joins the others, who do not wait for it.
    pub(super) fn passes_in_parallel(&self, root: Op, workers: Workers, errand: &(dyn Fn() + Sync)) -> bool {
        let shared = Shared::default();
        workers(&|| {
            if shared.errands.take(0) {
                errand();
            }
            if !shared.is_claimed.load(Ordering::Acquire) {
                shared.walk(self, root);
            }
            // A hook may look at any op, so none runs until every walk has passed.
            drop(shared.walking.write());
            shared.run_hooks(self);
        });
        !shared.has_failed.into_inner()
    }
}

impl Shared {
    fn walk(&self, ir: &Ir, root: Op) {
        let _walking = self.walking.read();
        let mut verified = Verified::for_program(ir);
        let mut verifier = Verifier::new(ir, &mut verified);
        verifier.walk(root, &self.pieces);
        self.has_failed.fetch_or(!verifier.found.is_empty(), Ordering::Relaxed);
        lock(&self.hooks).push((verifier.hooked_ops, verifier.hooked_attrs));
        self.is_claimed.store(true, Ordering::Release);
    }

    fn run_hooks(&self, ir: &Ir) {
        while !self.has_failed.load(Ordering::Relaxed)
            && let Some((hooked_ops, hooked_attrs)) = self.take_hooks()
        {
            let verified = &mut Verified::default();
            let verdict = Verifier { hooked_ops, hooked_attrs, ..Verifier::new(ir, verified) }.finish();
            self.has_failed.fetch_or(verdict.is_err(), Ordering::Relaxed);
        }
    }

    fn take_hooks(&self) -> Option<Hooks> {
        let mut all = lock(&self.hooks);
        let (ops, attrs) = all.iter_mut().find(|(ops, attrs)| !ops.is_empty() || !attrs.is_empty())?;
        Some((ops.split_off(ops.len().saturating_sub(HOOKS)), attrs.split_off(attrs.len().saturating_sub(HOOKS))))
    }
}
