//! Matches the pattern of a rewrite.

use opsmith_ir::semantics::{
    Floats, Literal, PatternTerm, RewriteRule, Scalar, ScalarOf, allows_rewrites, carried_decorations, constant_leaves,
    has_value, leaves, literal_bits,
};
use opsmith_ir::{Ir, Op, Trait, Value};
use smallvec::SmallVec;

/// The value of each variable.
pub(super) type Bindings = [Option<Value>; RewriteRule::LIMIT];

/// Matches `rule` at `root`, trying both orders of each commutative op's operands.
pub(super) fn bind(ir: &Ir, root: Op, rule: &RewriteRule, floats: Floats) -> Option<Bindings> {
    may_match(ir, root, rule.pattern).then_some(())?;
    let (mut swaps, mut most_met) = (0, 0);
    while swaps >> most_met == 0 {
        let (terms, bindings, ops) = (rule.pattern.iter(), Bindings::default(), SmallVec::new());
        let mut attempt = Attempt { ir, terms, bindings, ops, swaps, met: 0 };
        if attempt.matches(ir.results(root)[0]) {
            let may_go = |&op: &Op| may_rewrite(ir, op, root, floats);
            let is_acyclic = !attempt.ops[1..].contains(&root);
            return (is_acyclic && attempt.ops.iter().all(may_go)).then_some(attempt.bindings);
        }
        (swaps, most_met) = (swaps + 1, most_met.max(attempt.met));
    }
    None
}

/// A quick look at the operands of `root`, in any order, which rules out most patterns.
fn may_match(ir: &Ir, root: Op, pattern: &[PatternTerm]) -> bool {
    let (operands, mut deeper) = (ir.operands(root), 0);
    pattern[1..].iter().all(|term| {
        let is_direct = deeper == 0;
        deeper += if let &PatternTerm::Op(_, count) = term { usize::from(count) } else { 0 };
        deeper -= usize::from(!is_direct);
        match *term {
            _ if !is_direct => true,
            PatternTerm::Variable(_) => true,
            PatternTerm::Constant(_) => operands.iter().any(|&it| ir.constant_of(it).is_some()),
            PatternTerm::Literal(literal) => operands.iter().any(|&it| is_literal(ir, it, literal)),
            PatternTerm::Op(name, _) => operands.iter().any(|&it| op_named(ir, it, name).is_some()),
        }
    })
}

fn op_named(ir: &Ir, value: Value, name: &str) -> Option<Op> {
    ir.defining_op(value).filter(|&op| ir.descriptor(op).name() == name)
}

struct Attempt<'a> {
    ir: &'a Ir,
    terms: std::slice::Iter<'a, PatternTerm>,
    bindings: Bindings,
    ops: SmallVec<[Op; 4]>,
    /// A bit for each commutative op in the order met, which is set to swap its operands.
    swaps: u32,
    met: u32,
}

impl Attempt<'_> {
    fn matches(&mut self, value: Value) -> bool {
        let ir = self.ir;
        match self.terms.next() {
            Some(&PatternTerm::Constant(_)) if ir.constant_of(value).is_none() => false,
            Some(&(PatternTerm::Variable(index) | PatternTerm::Constant(index))) => {
                *self.bindings[usize::from(index)].get_or_insert(value) == value
            }
            Some(&PatternTerm::Literal(literal)) => is_literal(ir, value, literal),
            Some(&PatternTerm::Op(name, count)) => {
                let Some(op) = op_named(ir, value, name) else { return false };
                self.ops.push(op);
                match *ir.operands(op) {
                    [a, b] if count == 2 && ir.has_trait(op, Trait::Commutative) => {
                        let pair = if self.swaps >> self.met & 1 == 0 { [a, b] } else { [b, a] };
                        self.met += 1;
                        pair.into_iter().all(|operand| self.matches(operand))
                    }
                    ref all => all.len() == usize::from(count) && all.iter().all(|&operand| self.matches(operand)),
                }
            }
            None => false,
        }
    }
}

fn is_literal(ir: &Ir, value: Value, literal: Literal) -> bool {
    let Some(attr) = ir.constant_of(value) else { return false };
    let Some(wanted) = Scalar::of(ir, ir.element_type(ir.value_type(value))).and_then(|it| literal_bits(literal, it))
    else {
        return false;
    };
    match ir.as_unsigned(attr) {
        Some(bits) => bits == wanted,
        None => constant_leaves(ir, value).is_some_and(|all| all.iter().all(|&bits| bits == wanted)),
    }
}

/// Whether `op` is of the sort that its rewrites were checked on, and loses no decoration that matters.
fn may_rewrite(ir: &Ir, op: Op, root: Op, floats: Floats) -> bool {
    let is_covered = |&value: &Value| {
        let is_fine =
            |scalar: &Scalar| matches!(scalar, Scalar::Int(_)) || scalar.is_float() && floats == Floats::Default;
        // An op with no value is rewritten on the word of its spec.
        floats == Floats::Default && !has_value(ir.descriptor(op))
            || leaves(ir, ir.value_type(value)).is_some_and(|scalars| scalars.iter().all(is_fine))
    };
    ir.results(op).len() == 1
        && ir.properties(op).all(|property| property.is_none())
        && allows_rewrites(ir, op)
        && carried_decorations(ir, op).eq(carried_decorations(ir, root))
        && ir.operands(op).iter().chain(ir.results(op)).all(is_covered)
}
