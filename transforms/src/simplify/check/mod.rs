//! Tests rewrites against the values of their ops.

mod inputs;
mod trial;
mod typings;

use opsmith_ir::semantics::{Floats, PatternTerm, Program, RewriteRule, evaluate_hook, has_value, rewrites};
use opsmith_ir::{
    Descriptor, Diagnostic, Draft, Error, ErrorKind, Ir, Op, Registry, Trait, Type, Value, descriptor::Category,
};

use self::trial::Trial;
use self::typings::Typings;
use super::matching::Bindings;
use super::{Simplifier, replacement};

/// Tests the `rewrites` of `ops` against the `value` of each op in them, and that each `value` fits its op's types.
///
/// Each rewrite is tried with every mix of common scalar, vector and tensor types that its ops allow. Integers of up
/// to 8 bits take every input while those number at most 65,536. Other types take edge cases, among them NaNs,
/// infinities, subnormals and signed zeros, and random ones from a fixed seed. Wherever the pattern is defined, the
/// replacement must be defined and give the same bits, or both a NaN.
///
/// The error has a line for each fault, with a counterexample. A rewrite that cannot be tested is a fault too.
pub fn check_rewrites(registry: &Registry, ops: &[&'static Descriptor]) -> Result<(), Error> {
    let mut ir = Ir::parse(registry, "module { func.func @trial() { func.return } }")?;
    let end = ir.root().and_then(|root| ir.walk(root).last()).expect("the text has ops");
    let mut bench = Bench { typings: Typings::new(&mut ir), ir, end };
    let mut faults = Vec::new();
    for &descriptor in ops {
        if has_value(descriptor) && !bench.value_fits(descriptor) {
            faults.push(format!("the value of '{}' fits none of the types that its rules allow", descriptor.name()));
        }
        for rule in rewrites(descriptor) {
            faults.extend(bench.check(rule).err().map(|fault| format!("the rewrite `{}` {fault}", rule.text)));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(Diagnostic::new(ErrorKind::Transform, faults.join("\n")).into()) }
}

/// A function to build ops in.
struct Bench {
    ir: Ir,
    /// Its terminator.
    end: Op,
    typings: Typings,
}

impl Bench {
    /// True also where the op takes none of the types that are tried.
    fn value_fits(&mut self, descriptor: &'static Descriptor) -> bool {
        let signatures = self.typings.signatures(&mut self.ir, descriptor);
        signatures.is_empty()
            || signatures.iter().any(|types| {
                let operands: Vec<_> = types[1..].iter().map(|&ty| self.ir.reserve_value(ty)).collect();
                let op = self.ir.create_op(&draft(descriptor, &operands, types[0]));
                Program::of(&self.ir, op).is_some()
            })
    }

    fn check(&mut self, rule: &RewriteRule) -> Result<(), String> {
        for term in rule.pattern.iter().chain(rule.replacement) {
            let &PatternTerm::Op(name, count) = term else { continue };
            let descriptor = self.ir.registry().find(Category::Op, name);
            let descriptor = descriptor.ok_or_else(|| format!("names '{name}', which is not registered"))?;
            if descriptor.operands().len() != usize::from(count) {
                return Err(format!("gives '{name}' {count} operands, but it takes {}", descriptor.operands().len()));
            }
            if !has_value(descriptor) && evaluate_hook(descriptor).is_none() {
                return Err(format!("cannot be checked, since '{name}' has no value"));
            }
        }
        let mut last_tried = None;
        for types in self.typings.of_pattern(&mut self.ir, rule.pattern) {
            if self.try_at(rule, &types, false)? {
                last_tried = Some(types);
            }
        }
        let types = last_tried.ok_or("cannot be checked, since it applies to none of the types that are tried")?;
        let swapped = self.try_at(rule, &types, true);
        swapped.map(drop).map_err(|fault| format!("{fault}, once the operands of `Commutative` ops are swapped"))
    }

    /// Says whether the rewrite applies at these types, or gives a counterexample.
    fn try_at(&mut self, rule: &RewriteRule, types: &[Type], swaps: bool) -> Result<bool, String> {
        let outcome = self.trial(rule, types, swaps).map_or(Ok(false), |mut trial| trial.run(&self.ir, rule));
        while let Some(op) = self.ir.previous_op(self.end) {
            self.ir.erase(op);
        }
        outcome
    }

    /// Builds both sides, given the type of each term of the pattern. A constant is as free as any variable.
    fn trial(&mut self, rule: &RewriteRule, types: &[Type], swaps: bool) -> Option<Trial> {
        let (block, mut bindings) = (self.ir.parent_block(self.end)?, Bindings::default());
        let mut stack: Vec<Value> = Vec::new();
        for (&term, &ty) in rule.pattern.iter().zip(types).rev() {
            let value = match term {
                PatternTerm::Variable(index) | PatternTerm::Constant(index) => {
                    *bindings[usize::from(index)].get_or_insert_with(|| self.ir.add_argument(block, ty))
                }
                PatternTerm::Literal(literal) => replacement::splat(&mut self.ir, literal, ty)?,
                PatternTerm::Op(name, count) => {
                    let mut operands: Vec<_> = stack.drain(stack.len() - usize::from(count)..).rev().collect();
                    let descriptor = self.ir.registry().find(Category::Op, name)?;
                    if swaps && count == 2 && descriptor.has(Trait::Commutative) {
                        operands.reverse();
                    }
                    let draft = draft(descriptor, &operands, ty);
                    let op = self.ir.before(self.end).insert(&draft).ok()?;
                    self.ir.result(op)?
                }
            };
            stack.push(value);
        }
        let (old, simplifier) = (stack.pop()?, &mut Simplifier::new(Floats::Default));
        let root = self.ir.defining_op(old)?;
        let new = replacement::build(simplifier, &mut self.ir, root, rule, &bindings)?;
        Trial::new(&self.ir, &bindings, old, new)
    }
}

fn draft(descriptor: &'static Descriptor, operands: &[Value], result: Type) -> Draft {
    let mut draft = Draft::new(descriptor, Default::default());
    operands.iter().enumerate().for_each(|(field, &operand)| draft.add_operand(field, operand));
    draft.result_types.push(result);
    draft
}
