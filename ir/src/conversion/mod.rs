//! Dialect conversion: retypes a program, then replaces each op of the source dialects by the best pattern that works.

mod driver;
mod retype;

use std::ops::Deref;

use opsmith_lean::{Gather, LeanMap};

use crate::{Builder, Convertible, Descriptor, Diagnostic, Error, Ir, Op, Type, Value, View};

type TypeRule<'a> = Box<dyn Fn(&mut Ir, Type) -> Result<Option<Type>, Diagnostic> + 'a>;
type Requirement<'a> = Box<dyn Fn(&Ir, Op) -> Result<(), Diagnostic> + 'a>;
type Lowering<'a> = Box<dyn Fn(&mut Builder<'_>, Op, OpTypes) -> Result<Vec<Value>, Error> + 'a>;

/// A lowering of some dialects to others: rules for types, patterns for ops, and what the target accepts.
///
/// Every value is retyped first, so a pattern sees converted operands in whatever order it runs. Then each op of a
/// source dialect is offered to its patterns, the highest benefit first. Ops with regions go first, from the outside in.
/// A pattern declines by returning an error.
/// If it does, or builds an op that the target refuses, what it built is erased and the next one is tried.
pub struct Conversion<'a> {
    sources: Vec<&'a str>,
    kept: Vec<&'static Descriptor>,
    requirements: Vec<Requirement<'a>>,
    type_rules: Vec<TypeRule<'a>>,
    patterns: Vec<Pattern<'a>>,
}

struct Pattern<'a> {
    source: &'static Descriptor,
    benefit: u32,
    lowering: Lowering<'a>,
}

/// The types that an op had before the conversion.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OpTypes {
    /// The type of each of its [operands](Ir::operands).
    pub operands: Vec<Type>,
    /// The type of each of its results.
    pub results: Vec<Type>,
}

/// An op as a pattern receives it. It dereferences to the converted operands, so `op.lhs` is a value.
#[non_exhaustive]
pub struct Matched<V: Convertible> {
    /// The op itself, for its attributes and regions.
    pub view: V,
    /// The converted type of its first result, or `none`.
    pub result_type: Type,
    /// The converted types of all its results.
    pub result_types: Vec<Type>,
    /// Its types before the conversion.
    pub original: OpTypes,
    operands: V::Operands,
}

impl<V: Convertible> Matched<V> {
    fn new(ir: &Ir, op: Op, view: V, original: OpTypes) -> Self {
        let result_types: Vec<Type> = ir.results(op).iter().map(|&result| ir.value_type(result)).collect();
        let result_type = result_types.first().copied().unwrap_or(Type::NONE);
        Matched { view, result_type, result_types, original, operands: view.operands(ir) }
    }
}

impl<V: Convertible> Deref for Matched<V> {
    type Target = V::Operands;

    fn deref(&self) -> &V::Operands {
        &self.operands
    }
}

impl<'a> Conversion<'a> {
    /// A conversion that leaves no op of the dialect `name`.
    pub fn from_dialect(name: &'a str) -> Self {
        Conversion::from_dialects(&[name])
    }

    /// A conversion that leaves no op of these dialects.
    pub fn from_dialects(names: &[&'a str]) -> Self {
        let (kept, requirements, type_rules, patterns) = Default::default();
        Conversion { sources: names.to_vec(), kept, requirements, type_rules, patterns }
    }

    /// Lets ops of kind `V` stay, though their dialect is a source.
    pub fn keep<V: View<Id = Op>>(mut self) -> Self {
        self.kept.push(V::DESCRIPTOR);
        self
    }

    /// Accepts a pattern only if `check` passes for every op that it builds. This is how a target is asked.
    pub fn require(mut self, check: impl Fn(&Ir, Op) -> Result<(), Diagnostic> + 'a) -> Self {
        self.requirements.push(Box::new(check));
        self
    }

    /// Converts each type of kind `T`, wherever it stands: in values, signatures, pointers and other types.
    pub fn map_type<T: View<Id = Type>>(self, rule: impl Fn(&mut Ir, T) -> Type + 'a) -> Self {
        self.map_types(move |ir, ty| Ok(ir.cast_type(ty).map(|view| rule(ir, view))))
    }

    /// Adds a rule that sees every type, and may convert it, refuse it, or pass with `None`.
    ///
    /// The first rule that answers has the last word on the whole type. Where none does, its parts are converted.
    pub fn map_types(mut self, rule: impl Fn(&mut Ir, Type) -> Result<Option<Type>, Diagnostic> + 'a) -> Self {
        self.type_rules.push(Box::new(rule));
        self
    }

    /// Adds a pattern for ops of kind `V`. Its builder stands before the op, and it returns what replaces the results.
    ///
    /// It may build ops of a source dialect, which are converted in turn. Only new ops can be taken back, so a pattern
    /// that moves the op's blocks is the last one tried.
    pub fn map_op<V: View<Id = Op> + Convertible + 'a>(
        self,
        pattern: impl Fn(&mut Builder<'_>, Matched<V>) -> Result<V::Replacement, Error> + 'a,
    ) -> Self {
        self.add_pattern(V::DESCRIPTOR, V::wrap, pattern)
    }

    /// Like [`Conversion::map_op`] with no typed view, for tables of ops that are lowered alike and for SPIR-V's ops.
    pub fn map_descriptor(
        self,
        source: &'static Descriptor,
        pattern: impl Fn(&mut Builder<'_>, Matched<Op>) -> Result<Vec<Value>, Error> + 'a,
    ) -> Self {
        self.add_pattern(source, |op| op, pattern)
    }

    fn add_pattern<V: Convertible>(
        mut self,
        source: &'static Descriptor,
        view: impl Fn(Op) -> V + 'a,
        pattern: impl Fn(&mut Builder<'_>, Matched<V>) -> Result<V::Replacement, Error> + 'a,
    ) -> Self {
        let lowering = move |builder: &mut Builder<'_>, op, original| {
            let matched = Matched::new(builder, op, view(op), original);
            pattern(builder, matched).map(V::values)
        };
        self.patterns.push(Pattern { source, benefit: 1, lowering: Box::new(lowering) });
        self
    }

    /// Sets the benefit of the pattern added last, which is 1 otherwise. Of equal ones, the earlier is tried first.
    pub fn benefit(mut self, benefit: u32) -> Self {
        if let Some(pattern) = self.patterns.last_mut() {
            pattern.benefit = benefit;
        }
        self
    }

    /// Converts the whole program. After an error it is half converted, and fit only to be dropped.
    pub fn run(&self, ir: &mut Ir) -> Result<(), Error> {
        ir.root().map_or(Ok(()), |root| self.run_within(ir, root))
    }

    /// Converts the ops inside `scope`.
    pub fn run_within(&self, ir: &mut Ir, scope: impl Into<Op>) -> Result<(), Error> {
        let scope = scope.into();
        let ops: Vec<Op> = ir.walk(scope).skip(1).collect();
        let sources = driver::in_order(ir, scope, &ops);
        let sources: Vec<Op> = sources.into_iter().filter(|&op| self.is_source(ir, op)).collect();
        let originals: LeanMap<Op, OpTypes> = sources.iter().map(|&op| (op, OpTypes::of(ir, op))).gather();
        retype::retype(ir, &self.type_rules, &ops)?;
        driver::convert(self, ir, &sources, originals)
    }

    fn is_source(&self, ir: &Ir, op: Op) -> bool {
        let descriptor = ir.descriptor(op);
        self.sources.contains(&descriptor.dialect()) && !self.kept.contains(&descriptor)
    }
}

impl OpTypes {
    fn of(ir: &Ir, op: Op) -> Self {
        let types = |values: &[Value]| values.iter().map(|&value| ir.value_type(value)).collect();
        OpTypes { operands: types(ir.operands(op)), results: types(ir.results(op)) }
    }
}
