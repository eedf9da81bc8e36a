//! What the passes ask of a dialect beyond its specs.

use opsmith_ir::semantics::Floats;
use opsmith_ir::{Descriptor, Draft, Error, Ir, Op, Rewrite, Type, Value};

use crate::Role;

/// A dialect's answers to the passes. The defaults suit one whose functions are single blocks, as [`Plain`] has them.
#[expect(unused_variables, reason = "the defaults need none of what they are told")]
pub trait Dialect {
    /// Its branches and variables. Without them, the passes leave blocks and memory alone.
    fn imperative(&self) -> Option<&dyn Imperative> {
        None
    }

    /// Its debug instructions. Without them, one goes with the variable or the value that it tells of.
    fn debug_info(&self) -> Option<&dyn DebugInfo> {
        None
    }

    /// One for another thread, which gives the same answers in an arena that has this one's types, attributes and
    /// symbols, but only some bodies of functions. Without it, the passes take no workers.
    fn for_worker(&self) -> Option<Box<dyn Dialect + Send>> {
        None
    }

    /// The role of ops of this kind.
    fn role(&self, descriptor: &'static Descriptor) -> Role {
        Role::of(descriptor)
    }

    /// How floats are computed.
    fn floats(&self) -> Floats {
        Floats::Default
    }

    /// Simplifies `op` in ways that its spec does not give. New ops go in front of it.
    fn simplify(&self, ir: &mut Ir, op: Op) -> Result<Rewrite, Error> {
        Ok(Rewrite::Unchanged)
    }

    /// Whether the passes may change the body of `function`.
    fn may_change(&self, ir: &Ir, function: Op) -> bool {
        true
    }

    /// Whether a copy of the body of `callee` may take the place of `call`.
    fn may_inline(&self, ir: &Ir, call: Op, callee: Op) -> bool {
        true
    }

    /// Whether `symbol` may be removed once nothing uses it.
    fn is_discardable(&self, ir: &Ir, symbol: Op) -> bool {
        let visibility = ir.descriptor(symbol).attribute_index("sym_visibility");
        visibility.and_then(|field| ir.as_str(ir.property(symbol, field)?)) == Some("private")
    }

    /// Removes globals of `module`, or makes locals of them, and says whether it did. `edited` gains the functions that
    /// this changes.
    fn narrow_globals(&self, ir: &mut Ir, module: Op, edited: &mut Vec<Op>) -> bool {
        false
    }

    /// Whether attributes may reach a symbol by its name, which is no use of its value.
    fn refers_by_name(&self) -> bool {
        true
    }
}

/// The [`Dialect`] of ops whose specs say all that there is to say.
pub struct Plain;

impl Dialect for Plain {
    fn for_worker(&self) -> Option<Box<dyn Dialect + Send>> {
        Some(Box::new(Plain))
    }
}

/// Who can change a piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// Nobody, while the program runs.
    Constant,
    /// It is a variable that overlaps no other.
    Own,
    /// It is a variable that may overlap others of this kind.
    Shared,
    /// It may be any memory that is not volatile.
    Unknown,
    /// Every access must stay.
    Volatile,
}

/// How to read and make a dialect's branches, variables and composites.
pub trait Imperative {
    /// An op of this role with no operands, successors or results yet: a jump, a conditional, a switch with only a
    /// default, an unreachable end, a selection's merge, a load or a store.
    fn draft(&self, ir: &mut Ir, role: Role) -> Draft;

    /// The whole op that gives the part of `composite` at `path`, which is of type `part`.
    fn extract(&self, ir: &mut Ir, composite: Value, path: &[u32], part: Type) -> Draft;

    /// The whole op that gives `composite` with `part` at `path`.
    fn insert(&self, ir: &mut Ir, composite: Value, path: &[u32], part: Value) -> Draft;

    /// The whole op that makes a `ty` of its parts.
    fn construct(&self, ir: &mut Ir, ty: Type, parts: &[Value]) -> Draft;

    /// Whether the selection that `merge` declares may lose its branch.
    fn may_flatten(&self, ir: &Ir, merge: Op) -> bool;

    /// Whether [`Imperative::select`] takes values of this type.
    fn can_select(&self, ir: &Ir, ty: Type) -> bool;

    /// Builds in front of `before` what gives the first of `values` if `condition` holds, and else the second.
    fn select(&self, ir: &mut Ir, before: Op, condition: Value, values: [Value; 2]) -> Value;

    /// The position among the successors of `switch` that it takes for the selector `bits`.
    fn taken_case(&self, ir: &Ir, switch: Op, bits: u64) -> Option<usize>;

    /// A constant of type `ty` whose bits are arbitrary.
    fn undefined(&self, ir: &mut Ir, ty: Type) -> Value;

    /// Whether `value` is such a constant.
    fn is_undefined(&self, ir: &Ir, value: Value) -> bool;

    /// Whether any variable can hold a value of this type, and any branch can pass one.
    fn is_data(&self, ir: &Ir, ty: Type) -> bool;

    /// The whole op of a local variable that holds a `ty`.
    fn variable(&self, ir: &mut Ir, ty: Type) -> Draft;

    /// What a `pointer` points to.
    fn pointee(&self, ir: &Ir, pointer: Type) -> Option<Type>;

    /// The memory behind a pointer that is not derived from another, or with `None` behind any pointer.
    fn memory(&self, ir: &Ir, root: Option<Value>) -> Memory;
}

/// How to make a dialect's debug instructions. Each that it makes is of the same family as one that it is shown.
pub trait DebugInfo {
    /// The [`Role::Assignment`] which says that the source variable of `declaration` holds `value`.
    fn assignment(&self, ir: &mut Ir, declaration: Op, value: Value) -> Option<Draft>;

    /// Whether a [`Role::Declaration`] like this one can tell of a part of its source variable.
    fn can_declare_parts(&self, ir: &Ir, declaration: Op) -> bool;

    /// The one which says that the part at `index` of what `declaration` tells of lives in `variable`.
    fn declare_part(&self, ir: &mut Ir, declaration: Op, index: u32, variable: Value) -> Draft;

    /// The op that ends the reach of a line or a scope, unless `marker` is that.
    fn ending(&self, ir: &mut Ir, marker: Op) -> Option<Draft>;

    /// Lets each of `copies`, which are the [`Role::Scope`]s of inlined code, say that its call had this scope and line.
    fn mark_inlined(&self, ir: &mut Ir, copies: &[Op], scope: Op, line: Option<Op>);
}
