//! Collects the steps of a [`Code`].

use opsmith_ir::semantics::{Primitive, Program, Scalar, Source};

use crate::{Code, Does, Fact, Register, Step};

pub(crate) const I32: Scalar = Scalar::Int(32);
pub(crate) const I64: Scalar = Scalar::Int(64);

#[derive(Default)]
pub(crate) struct Writer {
    steps: Vec<Step>,
}

impl Writer {
    pub(crate) fn finish(self, results: Vec<Register>) -> Code {
        Code { steps: self.steps, results }
    }

    pub(crate) fn add(&mut self, scalar: Scalar, does: Does) -> Register {
        self.steps.push(Step { scalar, does });
        self.steps.len() as Register - 1
    }

    /// Adds a step that gives nothing.
    pub(crate) fn run(&mut self, does: Does) {
        self.add(Scalar::BOOL, does);
    }

    pub(crate) fn scalar(&self, register: Register) -> Scalar {
        self.steps[register as usize].scalar
    }

    pub(crate) fn input(&mut self, scalar: Scalar, operand: usize, leaf: usize) -> Register {
        self.add(scalar, Does::Input { operand: operand as u32, leaf: leaf as u32 })
    }

    pub(crate) fn constant(&mut self, scalar: Scalar, bits: u64) -> Register {
        self.add(scalar, Does::Constant(bits & scalar.mask()))
    }

    pub(crate) fn fact(&mut self, fact: Fact) -> Register {
        self.add(I32, Does::Fact(fact))
    }

    pub(crate) fn unary(&mut self, primitive: Primitive, a: Register) -> Register {
        self.binary(primitive, a, a)
    }

    pub(crate) fn binary(&mut self, primitive: Primitive, a: Register, b: Register) -> Register {
        let compares = matches!(primitive, Primitive::Eq | Primitive::ULess | Primitive::SLess | Primitive::Less);
        self.add(if compares { Scalar::BOOL } else { self.scalar(a) }, Does::Apply(primitive, [a, b, a]))
    }

    /// Applies a primitive to a register and a constant of its type.
    pub(crate) fn with(&mut self, primitive: Primitive, a: Register, bits: u64) -> Register {
        let b = self.constant(self.scalar(a), bits);
        self.binary(primitive, a, b)
    }

    pub(crate) fn not(&mut self, a: Register) -> Register {
        self.with(Primitive::Xor, a, u64::MAX)
    }

    pub(crate) fn select(&mut self, condition: Register, yes: Register, no: Register) -> Register {
        self.add(self.scalar(yes), Does::Apply(Primitive::Select, [condition, yes, no]))
    }

    pub(crate) fn cast(&mut self, primitive: Primitive, a: Register, to: Scalar) -> Register {
        if self.scalar(a) == to { a } else { self.add(to, Does::Apply(primitive, [a; 3])) }
    }

    /// An unsigned integer at another width.
    pub(crate) fn resize(&mut self, a: Register, to: Scalar) -> Register {
        self.cast(Primitive::ZExt, a, to)
    }

    pub(crate) fn undefined_if(&mut self, value: Register, condition: Register) -> Register {
        self.add(self.scalar(value), Does::UndefinedIf { value, condition })
    }

    /// Adds the steps of `program`, and gives its results. `input` gives a leaf of an operand.
    pub(crate) fn program(&mut self, program: &Program, input: Inputs<'_>) -> Vec<Register> {
        let registers = self.copy(program, &|_| true, input);
        let result = |(leaf, &at): (usize, &u32)| match program.undefined.get(leaf) {
            Some(&flag) if program.steps[flag as usize].source != Source::Constant(0) => {
                self.undefined_if(registers[at as usize], registers[flag as usize])
            }
            _ => registers[at as usize],
        };
        program.results.iter().enumerate().map(result).collect()
    }

    /// Adds only the steps that one of its results needs.
    pub(crate) fn part_of(&mut self, program: &Program, result: usize, input: Inputs<'_>) -> Register {
        let (mut is_needed, result) = (vec![false; program.steps.len()], program.results[result] as usize);
        is_needed[result] = true;
        for (at, step) in program.steps.iter().enumerate().rev() {
            if let (true, Source::Apply(_, arguments)) = (is_needed[at], step.source) {
                arguments.iter().for_each(|&argument| is_needed[argument as usize] = true);
            }
        }
        self.copy(program, &|at| is_needed[at], input)[result]
    }

    fn copy(&mut self, program: &Program, is_needed: &dyn Fn(usize) -> bool, input: Inputs<'_>) -> Vec<Register> {
        let mut registers: Vec<Register> = Vec::with_capacity(program.steps.len());
        for (at, step) in program.steps.iter().enumerate() {
            registers.push(match step.source {
                _ if !is_needed(at) => Register::MAX,
                Source::Input { operand, leaf } => input(self, step.scalar, operand as usize, leaf as usize),
                Source::Constant(bits) => self.constant(step.scalar, bits),
                Source::Undefined => self.add(step.scalar, Does::Undefined),
                Source::Apply(primitive, arguments) => {
                    self.add(step.scalar, Does::Apply(primitive, arguments.map(|it| registers[it as usize])))
                }
            });
        }
        registers
    }
}

/// Gives the register of a leaf, from its type, the position of its operand and its own.
pub(crate) type Inputs<'a> = &'a mut dyn FnMut(&mut Writer, Scalar, usize, usize) -> Register;
