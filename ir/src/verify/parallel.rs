//! Checks a large program on several threads. Each passes all that is outside functions, and checks the pieces that it claims.

use std::sync::Mutex;

use super::{Verified, Verifier};
use crate::workers::{Claims, Workers, lock};
use crate::{Ir, Op};

impl Ir {
    /// Whether the program has no fault. Faults are rare, and left for one thread to report in order.
    pub(super) fn passes_in_parallel(&self, root: Op, workers: Workers) -> bool {
        let (pieces, passes, hooks) = (Claims::default(), Mutex::new(true), Mutex::new(Vec::new()));
        workers(&|| {
            let mut verified = Verified::for_program(self);
            let mut verifier = Verifier::new(self, &mut verified);
            verifier.walk(root, &pieces);
            *lock(&passes) &= verifier.found.is_empty();
            lock(&hooks).push((verifier.hooked_ops, verifier.hooked_attrs));
        });
        // A hook may look at any op, so none runs until every walk has passed.
        if *lock(&passes) {
            let next = || lock(&hooks).pop();
            workers(&|| {
                while let Some((hooked_ops, hooked_attrs)) = next() {
                    let verified = &mut Verified::default();
                    let verdict = Verifier { hooked_ops, hooked_attrs, ..Verifier::new(self, verified) }.finish();
                    *lock(&passes) &= verdict.is_ok();
                }
            });
        }
        *lock(&passes)
    }
}
