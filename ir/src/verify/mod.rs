//! The op-level verifier: structure, traits, types, scopes, dominance and symbols, in one walk.
//!
//! Hooks run after the walk. They read ops and types through views, which panic on a missing field, so they must
//! wait until all that they might look at is known to have its fields.

mod fields;
mod interned;
mod layout;
mod memo;
mod parallel;
mod scopes;
mod signature;
mod traits;

use std::sync::Mutex;

use opsmith_lean::{Gather, LeanMap, sort_by_key};

pub(crate) use self::layout::result_sizes_fault;
use self::memo::{Memo, ShortKey};
use self::scopes::Scopes;
use self::signature::Verdict;
use crate::descriptor::VerifyHook;
use crate::ir::{Kind, Run};
use crate::parts::Walk;
use crate::workers::{Claims, lock};
use crate::{Attr, AttrData, Block, Diagnostic, Error, ErrorKind, Ir, Op, Trait, Type, Value};

/// What has been found valid. Interned things never change, so builders keep this from one call to the next.
#[derive(Clone, Default)]
pub(crate) struct Verified {
    signatures: Memo,
    interned: Walk,
}

impl Verified {
    fn for_program(ir: &Ir) -> Self {
        Verified { signatures: Memo::for_ops(ir.op_bound()), ..Verified::default() }
    }
}

struct Verifier<'a> {
    ir: &'a Ir,
    verified: &'a mut Verified,
    /// How many ops have been checked, so that diagnostics can be put in the program's order.
    step: u32,
    found: Vec<(u32, Diagnostic)>,
    /// The ops whose hooks are yet to run.
    hooked_ops: Vec<(u32, Op)>,
    /// The same for types and attributes, each with its first user.
    hooked_attrs: Vec<(u32, Op, Attr)>,
    /// Something lacks a field or holds the wrong kind of thing in one.
    is_malformed: bool,
    /// Hooks that read only types run once for each signature.
    spares_hooks: bool,
    /// The symbols of each table that a name has been looked for in.
    symbols: LeanMap<Op, LeanMap<Attr, Op>>,
}

impl Ir {
    /// Checks the whole program against its specs, and reports every independent fault.
    pub fn verify_ops(&self) -> Result<(), Error> {
        let Some(root) = self.root() else { return Ok(()) };
        if self.workers().is_some_and(|workers| self.passes_in_parallel(root, workers, &|| {})) {
            return Ok(());
        }
        self.verify_in_order(root)
    }

    /// [`Ir::verify_ops`], and if that passes what `job` gives. On a large program the two run at once, so `job` must
    /// bear with an invalid one.
    #[doc(hidden)]
    pub fn verify_ops_beside<T: Send>(&self, job: impl Fn() -> T + Sync) -> Result<T, Error> {
        let found = Mutex::new(None);
        match self.root().zip(self.workers()).filter(|_| self.registry().takes_shortcuts()) {
            Some((root, workers)) if self.passes_in_parallel(root, workers, &|| *lock(&found) = Some(job())) => {}
            _ => self.root().map_or(Ok(()), |root| self.verify_in_order(root))?,
        }
        Ok(lock(&found).take().unwrap_or_else(job))
    }

    fn verify_in_order(&self, root: Op) -> Result<(), Error> {
        let verdict = self.verify_from(root, true);
        // A hook that ran once for several ops has named only the first. Faults are rare, so look again.
        let was_spared = |found: &Diagnostic| found.op().is_some_and(|op| self.has_trait(op, Trait::VerifiedByTypes));
        match verdict {
            Err(error) if error.diagnostics().iter().any(was_spared) => self.verify_from(root, false),
            verdict => verdict,
        }
    }

    /// Checks types that `owner` declares, which [`Ir::verify_ops`] passes over if no op uses them.
    #[doc(hidden)]
    pub fn verify_types(&self, owner: Op, types: &[Type]) -> Result<(), Error> {
        let mut verified = Verified::default();
        let mut verifier = Verifier::new(self, &mut verified);
        for &ty in types {
            verifier.check_interned(owner, ty.into());
        }
        verifier.finish()
    }

    fn verify_from(&self, root: Op, spares_hooks: bool) -> Result<(), Error> {
        let mut verified = Verified::for_program(self);
        let mut verifier = Verifier { spares_hooks, ..Verifier::new(self, &mut verified) };
        verifier.walk(root, &Claims::default());
        verifier.finish()
    }

    /// Checks what can be known of an op that was just built: not its regions, which are yet to be filled.
    #[inline]
    pub(crate) fn verify_new_op(&mut self, op: Op) -> Result<(), Error> {
        let (run, (key, is_in_function)) = (self.run(op), self.key_of_new(op));
        let is_known = key.is_some_and(|key| self.building.verified.signatures.is_recent(key));
        if is_known && !run.operands.iter().any(|&operand| self.is_erased_result(operand)) {
            return Ok(());
        }
        // With no function around it, an op that needs one passes only for now.
        let runs_hook = run.kind.has_verify_hook && !run.kind.traits.contains(Trait::VerifiedByTypes);
        let is_settled = is_in_function || !run.kind.traits.contains(Trait::InFunctionScope);
        self.verify_new_in_full(op, key.filter(|_| is_settled && !runs_hook))
    }

    /// Whether any new op with the signature of `op` passes, provided that it is in a function if it must be.
    pub(crate) fn is_known_valid(&self, op: Op) -> bool {
        self.key_of_new(op).0.is_some_and(|key| self.building.verified.signatures.is_recent(key))
    }

    /// The signature of a new op, and whether it needs a function and is in one.
    #[inline]
    fn key_of_new(&self, op: Op) -> (Option<ShortKey>, bool) {
        let run = self.run(op);
        let is_in_function = run.kind.traits.contains(Trait::InFunctionScope)
            && self.parent_block(op).and_then(|block| self.scope_of(block)?).is_some();
        (ShortKey::of(self, &run, is_in_function), is_in_function)
    }

    #[inline]
    pub(crate) fn is_erased_result(&self, value: Value) -> bool {
        self.defining_op(value).is_some_and(|source| self.is_erased(source))
    }

    /// The function that `block` is in, or `Some(None)` if a symbol table is nearer. With neither around it, the block
    /// is in a part that has not been put in its place yet.
    #[inline]
    pub(crate) fn scope_of(&self, block: Block) -> Option<Option<Op>> {
        let mut outer = self.block_owner(block)?;
        while !self.has_trait(outer, Trait::FunctionLike) {
            if self.has_trait(outer, Trait::SymbolTable) {
                return Some(None);
            }
            outer = self.parent_op(outer)?;
        }
        Some(Some(outer))
    }

    #[inline(never)]
    fn verify_new_in_full(&mut self, op: Op, key: Option<ShortKey>) -> Result<(), Error> {
        let mut verified = std::mem::take(&mut self.building.verified);
        let mut verifier = Verifier::new(self, &mut verified);
        verifier.check_new(op);
        verifier.make_recent(op, key);
        let verdict = verifier.finish();
        // After a fault, a bad type has been marked as seen, and the next op that uses it must fail too.
        if verdict.is_ok() {
            self.building.verified = verified;
        }
        verdict
    }
}

impl<'a> Verifier<'a> {
    fn new(ir: &'a Ir, verified: &'a mut Verified) -> Self {
        let (found, hooked_ops, hooked_attrs, symbols) = Default::default();
        Verifier {
            ir,
            verified,
            step: 0,
            found,
            hooked_ops,
            hooked_attrs,
            is_malformed: false,
            spares_hooks: true,
            symbols,
        }
    }

    /// Checks `root` and all in it, but for the pieces that another verifier has claimed.
    fn walk(&mut self, root: Op, pieces: &Claims) {
        let (ir, mut next) = (self.ir, Some(root));
        let mut scopes = Scopes::new(ir, pieces);
        while let Some(op) = next {
            let run = ir.run(op);
            if scopes.claims(&run) {
                self.check_in_scope(op, &run, &mut scopes);
            }
            next = scopes.advance(op, &run, self);
        }
    }

    #[inline]
    fn check_in_scope(&mut self, op: Op, run: &Run<'_>, scopes: &mut Scopes<'_>) {
        self.step += 1;
        // Of most ops, all that is left to check is what their operands can see.
        let key = ShortKey::of(self.ir, run, scopes.function().is_some());
        if !key.is_some_and(|key| self.verified.signatures.is_recent(key)) {
            self.check_in_full(op, scopes.function());
        } else if self.needs_hook(run.kind, Verdict::Known) {
            self.hooked_ops.push((self.step, op));
        }
        self.check_interned(op, run.attrs);
        for (position, &value) in run.operands.iter().enumerate() {
            if let Err(reason) = scopes.check_use(value) {
                self.report_use(op, position, reason);
            }
        }
    }

    /// It looks the op up again, so that the walk can keep its own parts and key in registers.
    #[inline(never)]
    fn check_in_full(&mut self, op: Op, function: Option<Op>) {
        let run = &self.ir.run(op);
        let key = ShortKey::of(self.ir, run, function.is_some());
        let (ir, kind, descriptor, found_before) = (self.ir, run.kind, run.kind.descriptor, self.found.len());
        let fields = ShortKey::of_fields(ir, op, run);
        let is_known = fields.is_some_and(|key| self.verified.signatures.is_recent(key));
        let verdict = if is_known { Verdict::Known } else { self.check_signature(op) };
        if let (Some(key), Verdict::Known, false) = (fields, verdict, is_known) {
            self.verified.signatures.make_recent(key);
        }
        if verdict != Verdict::Failed && traits::has_placement(kind, function) {
            self.check_placement(op, function);
            self.check_symbol_uses(op);
        }
        let has_links = run.has_links || !descriptor.successors().is_empty() || !descriptor.regions().is_empty();
        if has_links {
            self.check_link_counts(op);
            self.check_successors(op, false);
            if !descriptor.regions().is_empty() || !ir.regions(op).is_empty() {
                self.check_regions(op);
            }
        }
        let is_terminator = kind.traits.contains(Trait::Terminator) || !ir.successors(op).is_empty();
        if is_terminator && run.next.is_some() {
            self.fault(op, "must be the last op in its block".to_owned());
        }
        // The first op with a signature runs its hook for all, even if it is in the wrong place.
        let stands_for_all = verdict == Verdict::Passed && kind.traits.contains(Trait::VerifiedByTypes);
        if self.found.len() > found_before && !stands_for_all {
            return;
        }
        if self.needs_hook(kind, verdict) {
            self.hooked_ops.push((self.step, op));
        }
        // An op that has failed stands only for the hook.
        self.make_recent(op, key.filter(|_| self.found.len() == found_before));
    }

    /// Lets later ops with the same `key` as `op` pass, unless their checks read more than it holds.
    #[inline]
    fn make_recent(&mut self, op: Op, key: Option<ShortKey>) {
        let (kind, descriptor) = (self.ir.kind(op), self.ir.descriptor(op));
        let is_plain = || {
            !kind.reads_surroundings
                && !kind.traits.contains(Trait::Terminator)
                && descriptor.successors().is_empty()
                && descriptor.regions().is_empty()
                && descriptor.rules.read_values.is_empty()
        };
        if let Some(key) = key.filter(|_| is_plain() && self.ir.registry().takes_shortcuts()) {
            self.verified.signatures.make_recent(key);
        }
    }

    #[inline]
    fn needs_hook(&self, kind: &Kind, verdict: Verdict) -> bool {
        let is_spared = self.spares_hooks && verdict == Verdict::Known && kind.traits.contains(Trait::VerifiedByTypes);
        kind.has_verify_hook && !is_spared
    }

    fn check_new(&mut self, op: Op) {
        let (ir, kind) = (self.ir, self.ir.kind(op));
        for (position, &value) in ir.operands(op).iter().enumerate() {
            if ir.is_erased_result(value) {
                self.report_use(op, position, scopes::Hidden::Erased);
            }
        }
        let verdict = self.check_signature(op);
        if verdict != Verdict::Failed
            && traits::has_placement(kind, None)
            && let Some(function) = ir.parent_block(op).and_then(|block| ir.scope_of(block))
        {
            self.check_placement(op, function);
        }
        self.check_link_counts(op);
        self.check_successors(op, true);
        if self.needs_hook(kind, verdict) && self.found.is_empty() && ir.regions(op).is_empty() {
            self.hooked_ops.push((self.step, op));
        }
    }

    fn finish(mut self) -> Result<(), Error> {
        let ir = self.ir;
        if !self.is_malformed {
            for &(step, user, attr) in &std::mem::take(&mut self.hooked_attrs) {
                if let Err(diagnostic) = run_attr_hook(ir, attr) {
                    self.step = step;
                    self.report_interned(user, attr, diagnostic);
                }
            }
            for &(step, op) in &std::mem::take(&mut self.hooked_ops) {
                if let Some(VerifyHook::Op(hook)) = ir.descriptor(op).extras.verify
                    && let Err(diagnostic) = hook(op, ir)
                {
                    self.step = step;
                    self.report(op, diagnostic);
                }
            }
        }
        sort_by_key(&mut self.found, |&(step, _)| step);
        Error::check(self.found.into_iter().map(|(_, diagnostic)| diagnostic).gather())
    }

    /// Records a fault of `op`.
    #[cold]
    fn report(&mut self, op: Op, diagnostic: Diagnostic) {
        let name = self.ir.opaque_name(op).unwrap_or(self.ir.descriptor(op).name());
        self.found.push((self.step, crate::rules::about_op(name, diagnostic).at(self.ir, op)));
    }

    /// Records a fault of structure.
    #[cold]
    fn fault(&mut self, op: Op, message: String) {
        self.report(op, Diagnostic::new(ErrorKind::Structure, message));
    }
}

fn run_attr_hook(ir: &Ir, attr: Attr) -> Result<(), Diagnostic> {
    let descriptor = match ir.attr_data(attr) {
        AttrData::Type(ty) => ir.type_descriptor(ty),
        AttrData::Dialect { descriptor, .. } => Some(descriptor),
        _ => None,
    };
    match (descriptor.and_then(|descriptor| descriptor.extras.verify), attr.as_type()) {
        (Some(VerifyHook::Type(hook)), Some(ty)) => hook(ty, ir),
        (Some(VerifyHook::Attribute(hook)), None) => hook(attr, ir),
        _ => Ok(()),
    }
}

/// "1 operand", "2 operands".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
