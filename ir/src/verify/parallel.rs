//! Checks a large program on several threads. Each passes all that is outside functions, and checks the pieces that it claims.

use std::sync::Mutex;

use super::{Verified, Verifier};
use crate::workers::{Claims, Workers, lock};
use crate::{Ir, Op};

/// How many hooks a worker takes at a time.
const HOOKS: usize = 2048;

impl Ir {
    /// Whether the program has no fault. Faults are rare, and left for one thread to report in order.
    /// One of the workers does `errand` before it joins the others.
    pub(super) fn passes_in_parallel(&self, root: Op, workers: Workers, errand: &(dyn Fn() + Sync)) -> bool {
        let (pieces, passes, hooks) = (Claims::default(), Mutex::new(true), Mutex::new(Vec::new()));
        let errands = Claims::default();
        workers(&|| {
            if errands.take(0) {
                errand();
            }
            let mut verified = Verified::for_program(self);
            let mut verifier = Verifier::new(self, &mut verified);
            verifier.walk(root, &pieces);
            *lock(&passes) &= verifier.found.is_empty();
            lock(&hooks).push((verifier.hooked_ops, verifier.hooked_attrs));
        });
        // A hook may look at any op, so none runs until every walk has passed.
        if *lock(&passes) {
            let (hooks, mut shares) = (std::mem::take(&mut *lock(&hooks)), Vec::new());
            for (ops, attrs) in &hooks {
                for attrs in attrs.chunks(HOOKS) {
                    shares.push((&ops[..0], attrs));
                }
                for ops in ops.chunks(HOOKS) {
                    shares.push((ops, &attrs[..0]));
                }
            }
            self.for_each_in_parallel(shares.len(), &|share| {
                let (hooked_ops, hooked_attrs) = (shares[share].0.to_vec(), shares[share].1.to_vec());
                let verified = &mut Verified::default();
                let verdict = Verifier { hooked_ops, hooked_attrs, ..Verifier::new(self, verified) }.finish();
                *lock(&passes) &= verdict.is_ok();
            });
        }
        *lock(&passes)
    }
}
