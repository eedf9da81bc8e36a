//! SPIR-V's answers to the passes about ops, functions and symbols.

use opsmith_ir::semantics::Floats;
use opsmith_ir::{Descriptor, Error, Ir, Op, Rewrite, Trait};
use opsmith_spirv::Instruction;
use opsmith_spirv::ops::{
    CompositeConstruct, CompositeExtract, CompositeInsert, CopyMemory, CopyObject, Func, GlobalVariable, ModuleOp,
    Select, VectorExtractDynamic, VectorInsertDynamic, VectorShuffle,
};
use opsmith_transforms::{Dialect, Imperative, Role};

use crate::facts::{self, Facts, HINT, NEEDED_BY_USES};
use crate::{composites, members, pointers, vectors};

const CONTROLS_FLOATS: Trait = Trait::named("ControlsFloats");
const DEBUG_INFO: Trait = Trait::named("DebugInfo");
const DECLARES_ENTRY_POINT: Trait = Trait::named("DeclaresEntryPoint");
const DESCRIBES_ALIASING: Trait = Trait::named("DescribesAliasing");
const FORBIDS_INLINING: Trait = Trait::named("ForbidsInlining");
const OBSERVABLE: Trait = Trait::named("Observable");
const OWNED_BY_INVOCATION: Trait = Trait::named("OwnedByInvocation");

pub(crate) struct Spirv {
    pub(crate) facts: Facts,
    floats: Floats,
    /// It has an entry point or a linked symbol. Any other module is a fragment, all of whose symbols matter.
    is_whole: bool,
}

impl Spirv {
    pub(crate) fn new(ir: &Ir, module: ModuleOp) -> Self {
        let controls_floats = members(ir, module).any(|op| facts::has_enumerant(ir, op, CONTROLS_FLOATS));
        let is_root = |op| {
            ir.has_trait(op, DECLARES_ENTRY_POINT)
                || ir.is::<Func>(op) && facts::has_decoration(ir, ir.attrs(op), OBSERVABLE)
        };
        Spirv {
            facts: Facts::new(ir, module),
            floats: if controls_floats { Floats::Controlled } else { Floats::Default },
            is_whole: members(ir, module).any(is_root),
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
            _ if ir.is::<CopyObject>(op) => |ir: &mut Ir, op| Some(ir.operands(op)[0].into()),
            _ if ir.is::<CopyMemory>(op) => pointers::expand_copy,
            _ if ir.has_trait(op, pointers::POINTS_AT_PART) => pointers::join_chains,
            _ => return Ok(Rewrite::Unchanged),
        };
        let is_free = facts::has_only(ir, ir.attrs(op), &[HINT, NEEDED_BY_USES]);
        Ok(is_free.then(|| simplify(ir, op)).flatten().unwrap_or(Rewrite::Unchanged))
    }

    fn may_change(&self, ir: &Ir, function: Op) -> bool {
        ir.is::<Func>(function)
    }

    fn may_inline(&self, ir: &Ir, call: Op, callee: Op) -> bool {
        // Any other decoration says something of the call that a copy would lose, as `ByVal` and `Volatile` do.
        let can_lose = |attrs| facts::has_only(ir, attrs, &[HINT, NEEDED_BY_USES, DESCRIBES_ALIASING]);
        let parameters = ir.body_block(callee).map_or(&[][..], |entry| ir.arguments(entry));
        !facts::has_enumerant(ir, callee, FORBIDS_INLINING)
            && facts::has_only(ir, ir.attrs(callee), &[HINT, NEEDED_BY_USES, OBSERVABLE])
            && can_lose(ir.attrs(call))
            && parameters.iter().all(|&parameter| can_lose(ir.attrs(parameter)))
    }

    fn is_discardable(&self, ir: &Ir, symbol: Op) -> bool {
        let is_local_function = ir.is::<Func>(symbol) && facts::has_only(ir, ir.attrs(symbol), &[HINT, NEEDED_BY_USES]);
        self.is_whole && is_local_function || self.is_private(ir, symbol)
    }

    fn refers_by_name(&self) -> bool {
        false
    }
}
