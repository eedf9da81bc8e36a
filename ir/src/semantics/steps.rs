//! Collects the steps of a program, giving literals their types.

use opsmith_lean::{Collection, LeanMap};
use opsmith_tables::{Domain, Gives, Literal, Primitive, Scalar};

use super::from_f64;
use super::primitives::apply;
use super::program::{Program, Source, Step};

/// One scalar of an expression.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leaf {
    Register(u32),
    Literal(Literal),
    /// It only names a type.
    Type(Scalar),
}

/// The bits of `literal` as a `scalar`, if it can be one.
pub fn literal_bits(literal: Literal, scalar: Scalar) -> Option<u64> {
    match (literal, scalar) {
        (Literal::Int(number), Scalar::Int(width)) => {
            let fits = (-(1i128 << (width - 1))..1i128 << width).contains(&number.into());
            fits.then_some(number as u64 & scalar.mask())
        }
        (Literal::Min, Scalar::Int(width)) => Some(1 << (width - 1)),
        (Literal::Max, Scalar::Int(_)) => Some(scalar.mask() >> 1),
        (Literal::Int(number), _) if scalar.is_float() => Some(from_f64(scalar, number as f64)),
        (Literal::Float(bits), _) if scalar.is_float() => Some(from_f64(scalar, f64::from_bits(bits))),
        _ => None,
    }
}

pub(super) struct Steps {
    list: Vec<Step>,
    positions: LeanMap<Step, u32>,
    /// The type of literals that meet nothing with a type.
    fallback: Scalar,
}

impl Steps {
    pub(super) fn new(fallback: Scalar) -> Self {
        const USUAL_COUNT: usize = 12;
        let mut positions = LeanMap::new();
        positions.reserve(USUAL_COUNT);
        Steps { list: Vec::with_capacity(USUAL_COUNT), positions, fallback }
    }

    pub(super) fn add(&mut self, scalar: Scalar, source: Source) -> u32 {
        let step = Step { scalar, source };
        *self.positions.entry(step).or_insert_with(|| {
            self.list.push(step);
            self.list.len() as u32 - 1
        })
    }

    pub(super) fn scalar(&self, leaf: Leaf) -> Option<Scalar> {
        match leaf {
            Leaf::Register(at) => Some(self.list[at as usize].scalar),
            Leaf::Type(scalar) => Some(scalar),
            Leaf::Literal(_) => None,
        }
    }

    pub(super) fn constant(&self, leaf: Leaf) -> Option<u64> {
        let Leaf::Register(at) = leaf else { return None };
        if let Source::Constant(bits) = self.list[at as usize].source { Some(bits) } else { None }
    }

    /// The register that holds `leaf`, if that is or can be a `scalar`.
    pub(super) fn register(&mut self, leaf: Leaf, scalar: Scalar) -> Option<u32> {
        match leaf {
            Leaf::Register(at) => (self.list[at as usize].scalar == scalar).then_some(at),
            Leaf::Literal(literal) => Some(self.add(scalar, Source::Constant(literal_bits(literal, scalar)?))),
            Leaf::Type(_) => None,
        }
    }

    pub(super) fn binary(&mut self, primitive: Primitive, a: Leaf, b: Leaf) -> Option<Leaf> {
        self.apply(primitive, [a, b, a])
    }

    /// Applies a primitive that is no cast.
    pub(super) fn apply(&mut self, primitive: Primitive, [a, mut b, c]: [Leaf; 3]) -> Option<Leaf> {
        use Primitive::*;

        if let (Leaf::Literal(Literal::Int(a)), Leaf::Literal(Literal::Int(b))) = (a, b) {
            let number = |number| Leaf::Literal(Literal::Int(number));
            match primitive {
                Add => return a.checked_add(b).map(number),
                Sub => return a.checked_sub(b).map(number),
                Eq => return Some(Leaf::Register(self.add(Scalar::BOOL, Source::Constant((a == b).into())))),
                _ => {}
            }
        }
        let (domain, arity, gives) = primitive.signature();
        let alike: &[Leaf] = match primitive {
            Select => &[b, c],
            Shl | LShr | AShr | Ldexp => &[a],
            _ => &[a, b, c],
        };
        let from = alike.iter().find_map(|&leaf| self.scalar(leaf)).unwrap_or(self.fallback);
        let mut types = [from; 3];
        match primitive {
            Neg if !from.is_float() => return self.binary(Sub, Leaf::Literal(Literal::Int(0)), a),
            Select => types[0] = Scalar::BOOL,
            Shl | LShr | AShr => b = self.cast(ZExt, b, from)?,
            Ldexp => (types[1], b) = (Scalar::Int(32), self.cast(SExt, b, Scalar::Int(32))?),
            _ => {}
        }
        let mut registers = [self.register(a, types[0])?; 3];
        for position in 1..arity {
            registers[position] = self.register([a, b, c][position], types[position])?;
        }
        let to = if gives == Gives::Bool { Scalar::BOOL } else { from };
        is_in(from, domain).then(|| self.emit(primitive, to, registers))
    }

    /// Converts `leaf`. A literal just takes the type.
    pub(super) fn cast(&mut self, primitive: Primitive, leaf: Leaf, to: Scalar) -> Option<Leaf> {
        let Leaf::Register(at) = leaf else { return self.register(leaf, to).map(Leaf::Register) };
        let (from, (takes, _, Gives::Cast(gives))) = (self.scalar(leaf)?, primitive.signature()) else { return None };
        (is_in(from, takes) && is_in(to, gives))
            .then(|| if from == to { leaf } else { self.emit(primitive, to, [at; 3]) })
    }

    fn emit(&mut self, primitive: Primitive, to: Scalar, registers: [u32; 3]) -> Leaf {
        let from = self.list[registers[0] as usize].scalar;
        // Other float arithmetic depends on the rounding mode. A spec converts only what every mode leaves exact.
        let is_settled = !from.is_float() && (!to.is_float() || to == Scalar::F64) || primitive == Primitive::Neg;
        let source = match registers.map(|at| self.constant(Leaf::Register(at))) {
            [Some(a), Some(b), Some(c)] if is_settled => Source::Constant(apply(primitive, from, to, [a, b, c])),
            _ => Source::Apply(primitive, registers),
        };
        Leaf::Register(self.add(to, source))
    }

    /// The program that gives these registers, without the steps that they do not need.
    pub(super) fn finish(self, mut results: Vec<u32>, mut undefined: Vec<u32>) -> Program {
        let mut is_needed = vec![false; self.list.len()];
        for &at in results.iter().chain(&undefined) {
            is_needed[at as usize] = true;
        }
        for (at, step) in self.list.iter().enumerate().rev() {
            if let (true, Source::Apply(_, arguments)) = (is_needed[at], step.source) {
                for &argument in &arguments {
                    is_needed[argument as usize] = true;
                }
            }
        }
        let (mut steps, mut moved) = (Vec::new(), Vec::with_capacity(self.list.len()));
        for (mut step, is_needed) in self.list.into_iter().zip(is_needed) {
            moved.push(steps.len() as u32);
            if let Source::Apply(_, arguments) = &mut step.source {
                *arguments = arguments.map(|at| moved[at as usize]);
            }
            steps.add_all(is_needed.then_some(step));
        }
        for at in results.iter_mut().chain(&mut undefined) {
            *at = moved[*at as usize];
        }
        Program { steps, results, undefined }
    }
}

fn is_in(scalar: Scalar, domain: Domain) -> bool {
    scalar != Scalar::Opaque && (domain == Domain::Any || scalar.is_float() == (domain == Domain::Float))
}
