//! Turns the actions of a kernel's ops into an [`Image`].
//!
//! A variable that is only loaded and stored at fixed offsets is kept in rows. A first pass takes that of every variable,
//! and finds the others for a second.

mod functions;
mod objects;
mod steps;

use opsmith_execution::{Action, Fact, Stop, Translator, convergence_order};
use opsmith_ir::semantics::Scalar;
use opsmith_ir::{Diagnostic, Ir, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use self::functions::Function;
use self::objects::Kept;
use super::image::{Image, Instruction, Leaf, Position, Row, ZEROS};
use crate::job::Job;

type Outcome<T = ()> = Result<T, Diagnostic>;

/// What is known of a leaf before the run.
#[derive(Clone, Copy)]
enum Term {
    Constant(Scalar, u64),
    Rows(Leaf),
    /// A pointer that is this many bytes past another.
    Past(Leaf, u32),
    /// A pointer to an offset in a variable that is kept in rows.
    Into(Op, u32),
}

/// The ops of each block of a function, in the order of running.
type Body = Vec<(Stop, Vec<(Op, Action)>)>;

struct Compiler<'a> {
    job: &'a Job<'a>,
    ir: &'a Ir,
    translator: Translator<'a>,
    image: Image,
    /// The op that is being compiled.
    op: Op,
    terms: FxHashMap<Value, Vec<Term>>,
    constants: FxHashMap<u32, Row>,
    facts: FxHashMap<Fact, Leaf>,
    functions: FxHashMap<Op, Function>,
    /// Where each label is. Until the end, instructions have labels in place of positions.
    labels: Vec<Position>,
    kept: FxHashMap<Op, Kept>,
    /// The variables that cannot be kept in rows.
    in_memory: FxHashSet<Op>,
    /// What the rows of kept variables are known to hold at this point of the block.
    held: FxHashMap<Row, Term>,
}

pub(super) fn image(job: &Job<'_>) -> Outcome<Image> {
    let (ir, mut translator): (&Ir, _) = (job.module, Translator::new(job.module, job.module.op()));
    let mut bodies: Vec<Body> = Vec::new();
    for function in &job.kernel.reach.functions {
        let stops = convergence_order(ir, function.body(ir)).into_iter().map(|stop| {
            let ops = if let Stop::Block(block) = stop { Some(ir.ops(block)) } else { None };
            let actions = ops.into_iter().flatten().map(|op| Ok((op, translator.action(op)?)));
            Ok((stop, actions.collect::<Outcome<_>>()?))
        });
        bodies.push(stops.collect::<Outcome<_>>()?);
    }
    let mut compiler = Compiler::new(job, translator, FxHashSet::default());
    compiler.all(&bodies)?;
    if !compiler.in_memory.is_empty() {
        compiler = Compiler::new(job, compiler.translator, compiler.in_memory);
        compiler.all(&bodies)?;
    }
    Ok(compiler.image)
}

impl<'a> Compiler<'a> {
    fn new(job: &'a Job<'a>, translator: Translator<'a>, in_memory: FxHashSet<Op>) -> Self {
        let (terms, constants, facts, functions, labels, kept, held) = Default::default();
        let (ir, image, op) = (&**job.module, Image::default(), job.kernel.function.into());
        let mut compiler = Compiler {
            job,
            ir,
            translator,
            image,
            op,
            terms,
            constants,
            facts,
            functions,
            labels,
            kept,
            in_memory,
            held,
        };
        assert_eq!(compiler.constant_row(0), ZEROS);
        compiler
    }

    fn all(&mut self, bodies: &[Body]) -> Outcome {
        let arguments = self.declare_objects();
        for (&function, body) in self.job.kernel.reach.functions.iter().zip(bodies) {
            self.function(function, body).map_err(|error| error.at(self.ir, self.op))?;
        }
        self.image.start = self.image.instructions.len() as Position;
        self.start_variables()?;
        self.op = self.job.kernel.function.into();
        self.enter(self.op, arguments);
        self.resolve_labels();
        self.finish_objects()
    }

    fn emit(&mut self, instruction: Instruction) {
        self.image.instructions.push(instruction);
        self.image.ops.push(self.op);
    }

    fn row(&mut self) -> Row {
        self.image.rows.push(None);
        self.image.is_constant.push(false);
        self.image.rows.len() as Row - 1
    }

    fn fresh(&mut self, scalar: Scalar) -> Leaf {
        Leaf { low: self.row(), high: if scalar.width() > 32 { self.row() } else { ZEROS }, scalar }
    }

    /// Emits an instruction that gives a `scalar`.
    fn define(&mut self, scalar: Scalar, instruction: impl FnOnce(Leaf) -> Instruction) -> Term {
        let to = self.fresh(scalar);
        self.emit(instruction(to));
        Term::Rows(to)
    }

    fn constant_row(&mut self, word: u32) -> Row {
        self.constants.get(&word).copied().unwrap_or_else(|| {
            let row = self.row();
            self.image.constants.push((row, word));
            self.image.is_constant[row as usize] = true;
            self.constants.insert(word, row);
            row
        })
    }

    fn undefined(&mut self, scalar: Scalar) -> Term {
        let leaf = self.fresh(scalar);
        self.image.undefined.push(leaf.low);
        Term::Rows(leaf)
    }

    /// The rows that hold `term`.
    fn leaf(&mut self, term: Term) -> Leaf {
        match term {
            Term::Constant(scalar, bits) => {
                Leaf { low: self.constant_row(bits as u32), high: self.constant_row((bits >> 32) as u32), scalar }
            }
            Term::Rows(leaf) => leaf,
            Term::Past(pointer, bytes) => self.index(pointer, Term::Constant(Scalar::Int(32), 1), bytes, 0..2),
            Term::Into(variable, _) => {
                self.in_memory.insert(variable);
                self.leaf(Term::Constant(Scalar::Opaque, 0))
            }
        }
    }

    /// The leaves of an operand.
    fn terms_of(&mut self, value: Value) -> Outcome<&[Term]> {
        let value = self.ir.resolve(value);
        if !self.terms.contains_key(&value) {
            let scalars = self.translator.leaves(self.ir.value_type(value))?;
            let terms = match self.ir.defining_op(value).filter(|_| self.ir.constant_of(value).is_none()) {
                // An undefined value that has a name stands outside functions as an op.
                Some(op) if matches!(self.translator.action(op)?, Action::Run(_)) => vec![None; scalars.len()],
                _ => self.translator.constant(value)?,
            };
            let terms = scalars.into_iter().zip(terms);
            let terms = terms
                .map(|(scalar, bits)| bits.map_or_else(|| self.undefined(scalar), |bits| Term::Constant(scalar, bits)));
            let terms = terms.collect();
            self.terms.insert(value, terms);
        }
        Ok(&self.terms[&value])
    }

    fn all_terms(&mut self, values: &[Value]) -> Outcome<Vec<Term>> {
        let mut all = Vec::new();
        for &value in values {
            all.extend(self.terms_of(value)?);
        }
        Ok(all)
    }

    /// Gives `values` rows of their own.
    fn declare(&mut self, values: &[Value]) -> Outcome<Vec<Leaf>> {
        let mut all = Vec::new();
        for &value in values {
            let scalars = self.translator.leaves(self.ir.value_type(value))?;
            let leaves: Vec<Leaf> = scalars.into_iter().map(|scalar| self.fresh(scalar)).collect();
            self.terms.insert(value, leaves.iter().copied().map(Term::Rows).collect());
            all.extend(leaves);
        }
        Ok(all)
    }
}
