//! Expands the `value` of one op, for its types and attributes.

use opsmith_lean::Gather;
use opsmith_tables::{Combinator, Gives, Literal, Movement, Primitive, Scalar, ValueTerm};

use super::combinators::Tree;
use super::parts::{dimensions, indices};
use super::program::Source;
use super::steps::{Leaf, Steps};
use super::{Program, ScalarOf, declared, holds, leaves, part_count, part_type};
use crate::{AttrData, Ir, Op, Type};

/// A term may have this many leaves. A few terms that each double a list would otherwise fill all memory.
const MAX_LEAVES: usize = 8192;

/// The program of `op`. If it `must_be_exact`, a result that is one of several right ones counts as undefined.
pub(super) fn program(ir: &Ir, op: Op, must_be_exact: bool) -> Option<Program> {
    let semantics = declared(ir.descriptor(op));
    let mut scalars = Vec::new();
    for &result in if super::has_value(ir.descriptor(op)) { ir.results(op) } else { &[] } {
        scalars.append(&mut leaves(ir, ir.value_type(result))?);
    }
    let mut expansion = Expansion::new(ir, op, *scalars.first()?);
    let value = match semantics.movement {
        Some(movement) => expansion.movement(movement, &scalars)?,
        None => expansion.term(semantics.value?)?,
    };
    let mut flags = match semantics.undefined_when {
        Some(condition) => expansion.term(condition)?.leaves(),
        None => Vec::new(),
    };
    let Expansion { mut steps, doubts, .. } = expansion;
    if must_be_exact {
        flags.extend(doubts);
    }
    if let Some(&first) = flags.first().filter(|_| flags.len() != scalars.len() || must_be_exact) {
        let first = Leaf::Register(steps.register(first, Scalar::BOOL)?);
        let any = flags[1..].iter().try_fold(first, |any, &flag| steps.binary(Primitive::Or, any, flag))?;
        flags = vec![any; scalars.len()];
    }
    let value = Some(value.leaves()).filter(|leaves| leaves.len() == scalars.len())?;
    let results = value.into_iter().zip(scalars).map(|(leaf, it)| steps.register(leaf, it)).gather::<Option<_>>()?;
    let undefined = flags.into_iter().map(|flag| steps.register(flag, Scalar::BOOL)).gather::<Option<_>>()?;
    Some(steps.finish(results, undefined))
}

/// The program that gives `term` as a `state`, and then the value of `op` if it has one.
#[cfg(feature = "running")]
pub(super) fn on_state(ir: &Ir, op: Op, state: Type, term: u8) -> Option<Program> {
    let semantics = declared(ir.descriptor(op));
    let mut expansion = Expansion { state: Some(state), ..Expansion::new(ir, op, *leaves(ir, state)?.first()?) };
    let mut results = expansion.registers(term, leaves(ir, state)?)?;
    let state_count = results.len();
    if let Some(value) = semantics.value {
        results.append(&mut expansion.registers(value, leaves(ir, ir.value_type(ir.result(op)?))?)?);
    }
    let undefined = match semantics.undefined_when {
        Some(condition) => expansion.registers(condition, vec![Scalar::BOOL; state_count])?,
        None => Vec::new(),
    };
    let undefined = undefined.into_iter().cycle().take(results.len()).gather();
    Some(expansion.steps.finish(results, undefined))
}

struct Expansion<'a> {
    ir: &'a Ir,
    op: Op,
    terms: &'static [ValueTerm],
    steps: Steps,
    /// The type of `old`.
    state: Option<Type>,
    /// What each term has been found to be.
    trees: Vec<Option<Tree>>,
    /// Conditions under which the value is only approximate.
    doubts: Vec<Leaf>,
}

impl<'a> Expansion<'a> {
    fn new(ir: &'a Ir, op: Op, fallback: Scalar) -> Self {
        let (terms, steps) = (declared(ir.descriptor(op)).terms, Steps::new(fallback));
        Expansion { ir, op, terms, steps, state: None, trees: vec![None; terms.len()], doubts: Vec::new() }
    }

    /// A register for each of `scalars`. A term that is one scalar stands for all of them.
    #[cfg(feature = "running")]
    fn registers(&mut self, term: u8, scalars: Vec<Scalar>) -> Option<Vec<u32>> {
        let leaves = Some(self.term(term)?.leaves()).filter(|it| it.len() == 1 || it.len() == scalars.len())?;
        leaves.into_iter().cycle().zip(scalars).map(|(leaf, scalar)| self.steps.register(leaf, scalar)).gather()
    }

    fn term(&mut self, id: u8) -> Option<Tree> {
        if self.trees[usize::from(id)].is_none() {
            self.trees[usize::from(id)] = Some(self.expand(self.terms[usize::from(id)])?);
        }
        self.trees[usize::from(id)].clone()
    }

    fn expand(&mut self, term: ValueTerm) -> Option<Tree> {
        let (ir, op) = (self.ir, self.op);
        let leaf = match term {
            ValueTerm::Operand(field) => return self.operand(ir.operand_range(op, field.into()).start),
            ValueTerm::Old => return self.input(ir.operands(op).len(), self.state?),
            ValueTerm::Attribute(field) => match ir.attr_data(ir.property(op, field.into())?) {
                AttrData::Int { ty, bits } | AttrData::Float { ty, bits } => self.constant(Scalar::of(ir, ty)?, bits),
                _ => return None,
            },
            ValueTerm::Has(field, name) => self.constant(Scalar::BOOL, holds(ir, op, field, name)?.into()),
            ValueTerm::Result => {
                let of = |&result| shaped(ir, ir.value_type(result), &mut Leaf::Type);
                let mut all = ir.results(op).iter().map(of).gather::<Option<Vec<_>>>()?;
                return if all.len() == 1 { all.pop() } else { Some(Tree::List(all)) };
            }
            ValueTerm::Type(Scalar::F16 | Scalar::BF16) if !cfg!(feature = "narrow-floats") => return None,
            ValueTerm::Type(scalar) => Leaf::Type(scalar),
            ValueTerm::Literal(literal) => Leaf::Literal(literal),
            ValueTerm::Part(whole, at) => return self.term(whole)?.parts().get(usize::from(at)).cloned(),
            ValueTerm::Apply(Primitive::Erf | Primitive::Erfc | Primitive::Lgamma | Primitive::Tgamma, ..)
                if !cfg!(feature = "running") =>
            {
                return None;
            }
            ValueTerm::Apply(primitive, (a, b), c) => return self.apply(primitive, [a, b, c]),
            ValueTerm::Combine(combinator, a, b) => {
                let (a, b) = (self.term(a)?, self.term(b)?);
                match combinator {
                    Combinator::Approximate => self.doubts.append(&mut b.leaves()),
                    Combinator::Spread | Combinator::Pick if a.leaves().len() * b.parts().len() > MAX_LEAVES => {
                        return None;
                    }
                    _ => {}
                }
                return self.steps.combine(combinator, &a, &b).filter(|tree| tree.leaves().len() <= MAX_LEAVES);
            }
        };
        Some(Tree::Leaf(leaf))
    }

    fn apply(&mut self, primitive: Primitive, [a, b, c]: [u8; 3]) -> Option<Tree> {
        let a = self.term(a)?;
        // The other arm need not fit the op's types.
        if let (Primitive::Select, &Tree::Leaf(condition)) = (primitive, &a)
            && let Some(bit) = self.steps.constant(condition)
        {
            return self.term(if bit != 0 { b } else { c });
        }
        let (b, c) = (self.term(b)?, self.term(c)?);
        match primitive.signature().2 {
            Gives::Cast(_) => {
                let to = self.steps.scalar_of(&b)?;
                if primitive == Primitive::Bitcast {
                    return self.steps.bitcast(&a, to);
                }
                return a.map(&mut |leaf| self.steps.cast(primitive, leaf, to));
            }
            Gives::Approximation => self.doubts.push(Leaf::Literal(Literal::Int(1))),
            Gives::Same | Gives::Bool => {}
        }
        self.steps.on_each(primitive, [&a, &b, &c]).filter(|tree| tree.leaves().len() <= MAX_LEAVES)
    }

    fn constant(&mut self, scalar: Scalar, bits: u64) -> Leaf {
        Leaf::Register(self.steps.add(scalar, Source::Constant(bits)))
    }

    fn operand(&mut self, position: usize) -> Option<Tree> {
        self.input(position, self.ir.value_type(*self.ir.operands(self.op).get(position)?))
    }

    fn input(&mut self, position: usize, ty: Type) -> Option<Tree> {
        leaves(self.ir, ty)?;
        let mut count = 0;
        shaped(self.ir, ty, &mut |scalar| {
            count += 1;
            Leaf::Register(self.steps.add(scalar, Source::Input { operand: position as u32, leaf: count - 1 }))
        })
    }

    /// `scalars` are the leaves of the result.
    fn movement(&mut self, movement: Movement, scalars: &[Scalar]) -> Option<Tree> {
        let (ir, op) = (self.ir, self.op);
        match movement {
            Movement::Copy => self.operand(0),
            Movement::Construct => {
                (0..ir.operands(op).len()).map(|at| self.operand(at)).gather::<Option<_>>().map(Tree::List)
            }
            Movement::Replicate => {
                Some(Tree::List(vec![self.operand(0)?; part_count(ir, ir.value_type(ir.result(op)?))? as usize]))
            }
            Movement::Extract { composite, indices: field } => {
                part_at(&mut self.operand(composite)?, &indices(ir, op, field)).cloned()
            }
            Movement::Insert { object, composite, indices: field } => {
                let mut whole = self.operand(composite)?;
                *part_at(&mut whole, &indices(ir, op, field))? = self.operand(object)?;
                Some(whole)
            }
            Movement::Shuffle { lhs, rhs, indices: field } => {
                let both = [self.operand(lhs)?.leaves(), self.operand(rhs)?.leaves()].concat();
                let undefined = Leaf::Register(self.steps.add(scalars[0], Source::Undefined));
                let component = |&at: &u32| Tree::Leaf(*both.get(at as usize).unwrap_or(&undefined));
                Some(Tree::List(indices(ir, op, field).iter().map(component).gather()))
            }
            Movement::Choose { condition, yes, no } => {
                let trees = [self.operand(condition)?, self.operand(yes)?, self.operand(no)?];
                self.steps.on_each(Primitive::Select, trees.each_ref())
            }
        }
    }
}

/// A tree in the shape of `ty`, which [`leaves`] must accept.
fn shaped(ir: &Ir, ty: Type, leaf: &mut dyn FnMut(Scalar) -> Leaf) -> Option<Tree> {
    if let Some(shape) = dimensions(ir, ty) {
        return Some(nested(shape?, Scalar::of(ir, ir.element_type(ty)).unwrap_or(Scalar::Opaque), leaf));
    }
    let Some(count) = part_count(ir, ty) else {
        return Some(Tree::Leaf(leaf(Scalar::of(ir, ty).unwrap_or(Scalar::Opaque))));
    };
    (0..count).map(|at| shaped(ir, part_type(ir, ty, at)?, leaf)).gather::<Option<_>>().map(Tree::List)
}

fn nested(shape: &[i64], scalar: Scalar, leaf: &mut dyn FnMut(Scalar) -> Leaf) -> Tree {
    match shape {
        [] => Tree::Leaf(leaf(scalar)),
        [count, inner @ ..] => Tree::List((0..*count).map(|_| nested(inner, scalar, leaf)).gather()),
    }
}

fn part_at<'a>(whole: &'a mut Tree, path: &[u32]) -> Option<&'a mut Tree> {
    path.iter().try_fold(whole, |tree, &at| match tree {
        Tree::List(parts) => parts.get_mut(at as usize),
        Tree::Leaf(_) => None,
    })
}
