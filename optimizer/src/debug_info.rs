//! Makes the instructions of the debug information sets for the passes.

use opsmith_ir::{Descriptor, Draft, Ir, Location, Op, Trait, Type, Value};
use opsmith_spirv::Instruction;
use opsmith_transforms::{DebugInfo, Role};
use rustc_hash::FxHashMap;

use crate::dialect::Spirv;
use crate::imperative::compute;

const ENDS_LINE: Trait = Trait::named("EndsLine");
const ENDS_SCOPE: Trait = Trait::named("EndsScope");
const IS_DEBUG_INLINING: Trait = Trait::named("IsDebugInlining");
const SETS_SOURCE_VARIABLE: Trait = Trait::named("SetsSourceVariable");

/// The operand fields of a declaration and of an assignment.
const SUBJECT: usize = 1;
const INDEXES: usize = 3;
/// A longer chain of inlined calls loses its outer links, since each inlining copies the chain.
const MAX_CHAIN: usize = 64;

impl DebugInfo for Spirv {
    fn assignment(&self, ir: &mut Ir, declaration: Op, value: Value) -> Option<Draft> {
        let mut draft = self.relative(ir, declaration, SETS_SOURCE_VARIABLE)?;
        for (position, &operand) in ir.operands(declaration).iter().enumerate() {
            draft.add_operand(position.min(INDEXES), if position == SUBJECT { value } else { operand });
        }
        Some(draft)
    }

    fn can_declare_parts(&self, ir: &Ir, declaration: Op) -> bool {
        ir.descriptor(declaration).operands().len() > INDEXES
    }

    fn declare_part(&self, ir: &mut Ir, declaration: Op, index: u32, variable: Value) -> Draft {
        let mut draft = ir.draft_of(declaration);
        draft.set_operand_field(SUBJECT, &[variable]);
        draft.add_operand(INDEXES, ir.splat(Type::I32, index.into()));
        draft
    }

    fn ending(&self, ir: &mut Ir, marker: Op) -> Option<Draft> {
        let wanted = if Role::of(ir.descriptor(marker)) == Role::Scope { ENDS_SCOPE } else { ENDS_LINE };
        self.relative(ir, marker, wanted).filter(|_| !ir.has_trait(marker, wanted))
    }

    fn mark_inlined(&self, ir: &mut Ir, copies: &[Op], scope: Op, line: Option<Op>) {
        let is_open = |&&copy: &&Op| ir.descriptor(copy) == ir.descriptor(scope) && !ir.operands(copy).is_empty();
        let copies: Vec<Op> = copies.iter().filter(is_open).copied().collect();
        let Some(place) = place_before_function(ir, scope).filter(|_| !copies.is_empty()) else { return };
        let Some(call) = self.inlining(ir, scope, line).map(|draft| compute(ir, draft, place)) else { return };
        let mut extended = FxHashMap::default();
        for copy in copies {
            let mut draft = ir.draft_of(copy);
            let chain = extend(ir, draft.operand_field(1).first().copied(), call, place, &mut extended);
            draft.set_operand_field(1, &[chain]);
            ir.update_op(copy, &draft);
        }
    }
}

impl Spirv {
    /// A blank op with a trait, from the instruction set of `model`, which gives it the type of its result.
    fn relative(&self, ir: &Ir, model: Op, wanted: Trait) -> Option<Draft> {
        let set = |it: &Descriptor| it.payload::<Instruction>().and_then(|it| it.set()).map(std::ptr::from_ref);
        let descriptor = *self.relatives.borrow_mut().entry((ir.descriptor(model), wanted)).or_insert_with(|| {
            let mut all = ir.registry().definitions().iter().copied();
            all.rfind(|it| it.has(wanted) && set(it) == set(ir.descriptor(model)))
        });
        let mut draft = Draft::new(descriptor?, Location::UNKNOWN);
        draft.result_types.extend(ir.result(model).map(|result| ir.value_type(result)));
        Some(draft)
    }

    /// The op that stands for a call under these markers.
    fn inlining(&self, ir: &mut Ir, scope: Op, line: Option<Op>) -> Option<Draft> {
        let mut draft = self.relative(ir, scope, IS_DEBUG_INLINING)?;
        let number = line.and_then(|line| match ir.properties(line).next() {
            Some(literal) => ir.as_unsigned(literal?),
            None => ir.constant_bits(*ir.operands(line).get(1)?),
        });
        // Zero is no line. A non-semantic set takes a constant where the others take a literal.
        let number = number.unwrap_or(0);
        match draft.properties() {
            [] => draft.add_operand(0, ir.splat(Type::I32, number)),
            _ => draft.set_property(0, ir.int_attr(Type::I32, number)),
        }
        let first = draft.operands().len();
        (first..).zip(ir.operands(scope)).for_each(|(field, &operand)| draft.add_operand(field, operand));
        Some(draft)
    }
}

/// The function around `op`, or the first of the lines that are about it.
fn place_before_function(ir: &Ir, op: Op) -> Option<Op> {
    let line = |&op: &Op| ir.previous_op(op).filter(|&it| Role::of(ir.descriptor(it)) == Role::Line);
    std::iter::successors(ir.enclosing(op, Trait::FunctionLike), line).last()
}

/// A copy of the chain of calls that starts at `innermost`, with `call` at its outer end. `done` has the copied links.
fn extend(ir: &mut Ir, innermost: Option<Value>, call: Value, place: Op, done: &mut FxHashMap<Value, Value>) -> Value {
    let outer_field = |ir: &Ir, link: Op| ir.descriptor(link).operands().len() - 1;
    let (mut links, mut next) = (Vec::new(), innermost);
    while let Some(link) = next.filter(|it| !done.contains_key(it) && links.len() < MAX_CHAIN) {
        let Some(op) = ir.defining_op(ir.resolve(link)).filter(|&op| ir.has_trait(op, IS_DEBUG_INLINING)) else {
            break;
        };
        links.push((link, op));
        next = ir.operand_field(op, outer_field(ir, op)).first().copied();
    }
    let end = next.and_then(|link| done.get(&link).copied()).unwrap_or(call);
    links.into_iter().rev().fold(end, |outer, (link, op)| {
        let mut draft = ir.draft_of(op);
        draft.set_operand_field(outer_field(ir, op), &[outer]);
        let copy = compute(ir, draft, place);
        done.insert(link, copy);
        copy
    })
}
