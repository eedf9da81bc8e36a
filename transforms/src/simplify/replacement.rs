//! Builds the right side of a rewrite, where the types allow it.

use opsmith_ir::descriptor::Category;
use opsmith_ir::semantics::{Literal, PatternTerm, RewriteRule, Scalar, ScalarOf, carried_decorations, literal_bits};
use opsmith_ir::{Draft, Ir, Op, Type, TypeData, Value};
use smallvec::SmallVec;

use super::Simplifier;
use super::matching::Bindings;

/// Builds the replacement of `root` in front of it. If that fails, nothing is left of it.
pub(super) fn build(
    simplifier: &mut Simplifier,
    ir: &mut Ir,
    root: Op,
    rule: &RewriteRule,
    bindings: &Bindings,
) -> Option<Value> {
    let (ty, previous) = (ir.value_type(ir.results(root)[0]), ir.previous_op(root));
    let mut building = Building { simplifier, ir, root, ty, terms: rule.replacement.iter(), bindings };
    let value = building.term(true).and_then(|part| building.typed(part, ty)).and_then(|it| building.as_result(it));
    while let Some(made) = ir.previous_op(root).filter(|&op| value.is_none() && Some(op) != previous) {
        ir.erase(made);
    }
    value
}

/// The constant of type `ty` that has `literal` in every component.
pub(super) fn splat(ir: &mut Ir, literal: Literal, ty: Type) -> Option<Value> {
    let is_static = ir.element_type(ty) == ty || ir.shape(ty).is_some_and(|shape| !shape.contains(&Type::DYNAMIC));
    let bits = literal_bits(literal, Scalar::of(ir, ir.element_type(ty)).filter(|_| is_static)?)?;
    Some(ir.splat(ty, bits))
}

#[derive(Clone, Copy)]
enum Part {
    Value(Value),
    /// It is waiting for a type.
    Literal(Literal),
}

struct Building<'a> {
    simplifier: &'a mut Simplifier,
    ir: &'a mut Ir,
    root: Op,
    /// That of the root's result.
    ty: Type,
    terms: std::slice::Iter<'a, PatternTerm>,
    bindings: &'a Bindings,
}

impl Building<'_> {
    fn term(&mut self, is_outermost: bool) -> Option<Part> {
        match *self.terms.next()? {
            PatternTerm::Variable(index) | PatternTerm::Constant(index) => {
                self.bindings[usize::from(index)].map(Part::Value)
            }
            PatternTerm::Literal(literal) => Some(Part::Literal(literal)),
            PatternTerm::Op(name, count) => self.op(name, count.into(), is_outermost).map(Part::Value),
        }
    }

    fn typed(&mut self, part: Part, ty: Type) -> Option<Value> {
        match part {
            Part::Value(value) => Some(value),
            Part::Literal(literal) => {
                let constant = splat(self.ir, literal, ty)?;
                Some(self.simplifier.materialize(self.ir, constant, self.root))
            }
        }
    }

    /// `value` with the type of the root's result, from which it may differ in signedness.
    fn as_result(&mut self, value: Value) -> Option<Value> {
        let (ir, from) = (&*self.ir, self.ir.value_type(value));
        if from == self.ty {
            return Some(value);
        }
        let width = |ty| match ir.type_data(ir.element_type(ty)) {
            TypeData::Int { width, .. } => Some(width),
            _ => None,
        };
        let is_alike = width(from)? == width(self.ty)? && ir.shape(from) == ir.shape(self.ty);
        let cast =
            self.simplifier.helpers(ir, self.root).cast.filter(|&it| is_alike && it != ir.descriptor(self.root))?;
        let mut draft = Draft::new(cast, ir.location(self.root));
        draft.add_operand(0, value);
        draft.result_types.push(self.ty);
        let op = self.ir.before(self.root).insert(&draft).ok()?;
        self.ir.result(op)
    }

    /// A literal takes the type of the last operand that has one. So does an inner op's result if its rules allow
    /// that, and else it takes the type of the root's, or the boolean.
    fn op(&mut self, name: &str, count: usize, is_outermost: bool) -> Option<Value> {
        let descriptor = self.ir.registry().find(Category::Op, name).filter(|it| it.operands().len() == count)?;
        let parts = (0..count).map(|_| self.term(false)).collect::<Option<SmallVec<[Part; 4]>>>()?;
        let type_of = |part: &Part| if let Part::Value(value) = *part { Some(self.ir.value_type(value)) } else { None };
        let shared = parts.iter().rev().find_map(type_of).unwrap_or(self.ty);
        let mut draft = Draft::new(descriptor, self.ir.location(self.root));
        for (field, part) in parts.into_iter().enumerate() {
            draft.add_operand(field, self.typed(part, shared)?);
        }
        let carried: Vec<_> = carried_decorations(self.ir, self.root).collect();
        draft.attrs = self.ir.dictionary(carried);
        let candidates: &[Type] = if is_outermost { &[self.ty] } else { &[shared, self.ty, Type::BOOL] };
        let op = candidates.iter().find_map(|&ty| {
            draft.result_types = vec![ty];
            self.ir.before(self.root).insert(&draft).ok()
        })?;
        if draft.operands().iter().any(|&operand| self.ir.constant_of(operand).is_none()) {
            return self.ir.result(op);
        }
        // An op on constants is in a rewrite to be folded. If it stayed, the code would grow.
        let constant = self.simplifier.fold(self.ir, op)?;
        self.ir.erase(op);
        Some(self.simplifier.materialize(self.ir, constant, self.root))
    }
}
