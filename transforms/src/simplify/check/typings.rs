//! Finds the types that a pattern can have.

use std::rc::Rc;

use opsmith_ir::__private::Probe;
use opsmith_ir::descriptor::{Category, Quantifier};
use opsmith_ir::semantics::PatternTerm;
use opsmith_ir::{Descriptor, FloatKind, Ir, Signedness, Type, Value};
use rustc_hash::FxHashMap;

use super::draft;

/// The type of an op's result, and then of each operand.
type Signature = Vec<Type>;

/// An op has two to the power of this many signatures for each pair of types.
const MAX_OPERANDS: usize = 5;

pub(super) struct Typings {
    /// A value of each type that is tried.
    samples: Vec<Value>,
    known: FxHashMap<&'static Descriptor, Rc<[Signature]>>,
}

impl Typings {
    pub(super) fn new(ir: &mut Ir) -> Self {
        let mut types: Vec<_> = [8, 1, 4, 16, 32, 64].map(|width| ir.int_type(width, Signedness::Signless)).into();
        types.extend([Type::F32, Type::F64, ir.float_type(FloatKind::F16)]);
        for element in [Type::BOOL, types[0], types[3], Type::I32, Type::F32] {
            types.push(ir.vector(element, 2));
        }
        types.extend([ir.vector(Type::F32, 3), ir.vector(Type::F32, 4)]);
        types.extend([Type::I32, Type::F64].map(|element| ir.tensor(element, Some(&[2, 2]))));
        Typings { samples: types.into_iter().map(|ty| ir.reserve_value(ty)).collect(), known: FxHashMap::default() }
    }

    /// The signatures of one or two distinct types that the rules of an op allow, with no attribute given.
    pub(super) fn signatures(&mut self, ir: &mut Ir, descriptor: &'static Descriptor) -> Rc<[Signature]> {
        let Typings { samples, known } = self;
        let find = || {
            let (probes, count, mut found) = (Probe::all(descriptor), descriptor.operands().len(), Vec::new());
            let is_plain = descriptor.results().len() == 1
                && count <= MAX_OPERANDS
                && descriptor.operands().iter().all(|field| field.quantifier == Quantifier::One)
                && descriptor.attributes().iter().all(|field| field.quantifier == Quantifier::Optional);
            for &result in samples.iter().filter(|_| is_plain) {
                for &other in samples.iter() {
                    // A bit for each operand that has the other type.
                    for mix in if other == result { 0..1 } else { 1..1 << count } {
                        let operands: Vec<_> =
                            (0..count).map(|at| if mix >> at & 1 == 0 { result } else { other }).collect();
                        let draft = draft(descriptor, &operands, ir.value_type(result));
                        if !probes.iter().any(|probe| probe.is_broken(ir, &draft)) {
                            found.push([result].iter().chain(&operands).map(|&it| ir.value_type(it)).collect());
                        }
                    }
                }
            }
            found.into()
        };
        known.entry(descriptor).or_insert_with(find).clone()
    }

    /// Each way to give every term of `pattern` a type.
    pub(super) fn of_pattern(&mut self, ir: &mut Ir, pattern: &[PatternTerm]) -> Vec<Vec<Type>> {
        // The types of the terms so far, and those that their ops want of the terms to come, the next one last.
        let mut partial: Vec<(Vec<Type>, Vec<Type>)> = vec![Default::default()];
        for (position, &term) in pattern.iter().enumerate() {
            let mut longer = Vec::new();
            for (types, mut wanted) in partial {
                let own = wanted.pop();
                if let PatternTerm::Op(name, _) = term {
                    let Some(descriptor) = ir.registry().find(Category::Op, name) else { continue };
                    for signature in
                        self.signatures(ir, descriptor).iter().filter(|it| own.is_none_or(|ty| ty == it[0]))
                    {
                        let wanted = wanted.iter().chain(signature[1..].iter().rev()).copied().collect();
                        longer.push(([&types, &signature[..1]].concat(), wanted));
                    }
                    continue;
                }
                let earlier =
                    pattern[..position].iter().position(|&it| variable(it).is_some() && variable(it) == variable(term));
                if let Some(own) = own.filter(|&own| earlier.is_none_or(|at| types[at] == own)) {
                    longer.push(([types, vec![own]].concat(), wanted));
                }
            }
            partial = longer;
        }
        partial.into_iter().map(|(types, _)| types).collect()
    }
}

fn variable(term: PatternTerm) -> Option<u8> {
    if let PatternTerm::Variable(index) | PatternTerm::Constant(index) = term { Some(index) } else { None }
}
