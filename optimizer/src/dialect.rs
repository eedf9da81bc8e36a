//! SPIR-V's answers to the passes about ops, functions and symbols.

use std::cell::RefCell;

use opsmith_ir::semantics::Floats;
use opsmith_ir::{Descriptor, Error, Ir, Op, Rewrite, Trait};
use opsmith_spirv::Instruction;
use opsmith_spirv::ops::{
    CompositeConstruct, CompositeExtract, CompositeInsert, CopyMemory, CopyObject, Func, GlobalVariable, ModuleOp,
    Select, VectorExtractDynamic, VectorInsertDynamic, VectorShuffle,
};
use opsmith_transforms::{DebugInfo, Dialect, Imperative, Role};
use rustc_hash::FxHashMap;

use crate::facts::{self, DESCRIBES_ALIASING, Facts, HINT, NEEDED_BY_USES};
use crate::{composites, pointers, privates, vectors};

const CONTROLS_FLOATS: Trait = Trait::named("ControlsFloats");
const DEBUG_INFO: Trait = Trait::named("DebugInfo");
const DECLARES_ENTRY_POINT: Trait = Trait::named("DeclaresEntryPoint");
const FORBIDS_INLINING: Trait = Trait::named("ForbidsInlining");
const FORBIDS_OPTIMIZING: Trait = Trait::named("ForbidsOptimizing");
const MAY_BE_OVERRIDDEN: Trait = Trait::named("MayBeOverridden");
const OBSERVABLE: Trait = Trait::named("Observable");
const OWNED_BY_INVOCATION: Trait = Trait::named("OwnedByInvocation");

#[derive(Clone)]
pub(crate) struct Spirv {
    pub(crate) facts: Facts,
    floats: Floats,
    /// It has an entry point or a linked symbol. Any other module is a fragment, all of whose symbols matter.
    is_whole: bool,
    /// The op with a trait in the instruction set of another.
    pub(crate) relatives: RefCell<FxHashMap<(&'static Descriptor, Trait), Option<&'static Descriptor>>>,
}

impl Spirv {
    pub(crate) fn new(ir: &Ir, module: ModuleOp, types: facts::AllTypes) -> Self {
        let controls_floats = ir.body_ops(module).any(|op| controls_floats(ir, op));
        let is_root = |op| {
            ir.has_trait(op, DECLARES_ENTRY_POINT)
                || ir.is::<Func>(op) && facts::has_decoration(ir, ir.attrs(op), OBSERVABLE)
        };
        Spirv {
            facts: Facts::new(ir, module, types),
            floats: if controls_floats { Floats::Controlled } else { Floats::Default },
            is_whole: ir.body_ops(module).any(is_root),
            relatives: RefCell::default(),
        }
    }

    /// Whether `op` is a global that each invocation has for itself, and that nothing outside the module knows of.
    pub(crate) fn is_private(&self, ir: &Ir, op: Op) -> bool {
        let class = ir.cast::<GlobalVariable>(op).and_then(|global| facts::storage_class(ir, global.r#type(ir)));
        self.is_whole
            && class.is_some_and(|class| ir.registry().marks(class, OWNED_BY_INVOCATION))
            && facts::has_only(ir, ir.attrs(op), &[HINT, DESCRIBES_ALIASING])
    }
}

impl Dialect for Spirv {
    fn imperative(&self) -> Option<&dyn Imperative> {
        Some(&self.facts)
    }

    fn debug_info(&self) -> Option<&dyn DebugInfo> {
        Some(self)
    }

    fn for_worker(&self) -> Option<Box<dyn Dialect + Send>> {
        Some(Box::new(self.clone()))
    }

    fn role(&self, descriptor: &'static Descriptor) -> Role {
        let set = descriptor.payload::<Instruction>().and_then(|instruction| instruction.set());
        match Role::of(descriptor) {
            Role::Other if set.is_some_and(|set| set.has(DEBUG_INFO)) => Role::Debug,
            role => role,
        }
    }

    fn floats(&self) -> Floats {
        self.floats
    }

    fn simplify(&self, ir: &mut Ir, op: Op) -> Result<Rewrite, Error> {
        let simplify = match op {
            _ if ir.is::<CompositeExtract>(op) => composites::extract,
            _ if ir.is::<CompositeInsert>(op) => composites::insert,
            _ if ir.is::<CompositeConstruct>(op) => composites::construct,
            _ if ir.is::<VectorShuffle>(op) => vectors::regroup,
            _ if ir.is::<VectorExtractDynamic>(op) || ir.is::<VectorInsertDynamic>(op) => vectors::fix_index,
            _ if ir.is::<Select>(op) => composites::select,
            _ if ir.is::<CopyObject>(op) => composites::copy,
            _ if ir.is::<CopyMemory>(op) => pointers::expand_copy,
            _ if ir.has_trait(op, pointers::POINTS_AT_PART) => pointers::join_chains,
            _ => return Ok(Rewrite::Unchanged),
        };
        let is_free = facts::has_only(ir, ir.attrs(op), &[HINT, NEEDED_BY_USES]);
        Ok(is_free.then(|| simplify(ir, op)).flatten().unwrap_or(Rewrite::Unchanged))
    }

    fn may_change(&self, ir: &Ir, function: Op) -> bool {
        ir.is::<Func>(function) && !facts::has_enumerant(ir, function, FORBIDS_OPTIMIZING)
    }

    fn may_inline(&self, ir: &Ir, call: Op, callee: Op) -> bool {
        // Any other decoration says something of the call that a copy would lose, as `ByVal` and `Volatile` do.
        let can_lose = |attrs| facts::has_only(ir, attrs, &[HINT, NEEDED_BY_USES, DESCRIBES_ALIASING]);
        let parameters = ir.body_block(callee).map_or(&[][..], |entry| ir.arguments(entry));
        !facts::has_enumerant(ir, callee, FORBIDS_INLINING)
            && facts::has_only(ir, ir.attrs(callee), &[HINT, NEEDED_BY_USES, OBSERVABLE])
            && !facts::holds_enumerant(ir, ir.attrs(callee), MAY_BE_OVERRIDDEN)
            && (self.floats == Floats::Default || !ir.ancestors(call).any(|caller| controls_floats(ir, caller)))
            && can_lose(ir.attrs(call))
            && parameters.iter().all(|&parameter| can_lose(ir.attrs(parameter)))
    }

    fn is_discardable(&self, ir: &Ir, symbol: Op) -> bool {
        let is_local_function = ir.is::<Func>(symbol) && facts::has_only(ir, ir.attrs(symbol), &[HINT, NEEDED_BY_USES]);
        self.is_whole && is_local_function || self.is_private(ir, symbol)
    }

    fn narrow_globals(&self, ir: &mut Ir, module: Op, edited: &mut Vec<Op>) -> bool {
        privates::narrow(ir, module, self, edited)
    }

    fn refers_by_name(&self) -> bool {
        false
    }
}

/// Whether `op` is an execution mode, or a function, that asks for other arithmetic than the default.
fn controls_floats(ir: &Ir, op: Op) -> bool {
    match ir.is::<Func>(op) {
        true => facts::has_decoration(ir, ir.attrs(op), CONTROLS_FLOATS),
        false => ir.results(op).is_empty() && facts::has_enumerant(ir, op, CONTROLS_FLOATS),
    }
}
