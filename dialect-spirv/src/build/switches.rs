//! A `switch`, built step by step or from its targets.

use opsmith_ir::__private::Breakable;
use opsmith_ir::{Attr, Block, Builder, Error, Input, Successor, Value};
use opsmith_lean::{Gather, LeanSet};

use super::blocks::{fault, open, position_of, resume, start_arm};
use super::loops::Jump;
use crate::enums::SelectionControl;
use crate::ops::{Branch, SelectionMerge, Switch};

/// A `switch` that has been [begun](crate::FunctionBuilder::begin_switch) and not yet ended.
#[derive(Debug)]
#[must_use = "give it to `end_switch`"]
pub struct OpenSwitch {
    op: Switch,
    merge: Block,
    cases: Cases<Block>,
    has_default: bool,
}

/// The bits of each literal, with its target.
#[derive(Debug)]
struct Cases<T> {
    literals: Vec<u64>,
    targets: Vec<T>,
    seen: LeanSet<u64>,
}

impl<T> Cases<T> {
    fn new() -> Self {
        Cases { literals: Vec::new(), targets: Vec::new(), seen: LeanSet::new() }
    }

    /// Adds a case. It may be given as signed or as unsigned, since a switch only compares bits.
    #[track_caller]
    fn add(&mut self, builder: &mut Builder<'_>, selector: Value, literal: i64, target: T) -> Result<(), Error> {
        let width = builder.bit_width(builder.value_type(selector)).unwrap_or(64).clamp(1, 64);
        if !(-(1i128 << (width - 1))..1 << width).contains(&literal.into()) {
            return Err(fault(builder, &format!("the case {literal} does not fit in the selector's {width} bits")));
        }
        let bits = literal.cast_unsigned() & u64::MAX >> (64 - width);
        if !self.seen.insert(bits) {
            return Err(fault(builder, &format!("the switch has the case {literal} twice")));
        }
        self.literals.push(bits);
        self.targets.push(target);
        Ok(())
    }

    fn literals(&self, builder: &mut Builder<'_>, selector: Value) -> Option<Attr> {
        let ty = builder.value_type(selector);
        let literals: Vec<_> = self.literals.iter().map(|&bits| builder.int_attr(ty, bits)).gather();
        Switch::literals_of(builder, ty, &literals)
    }
}

impl Switch {
    /// Builds and checks the op from its cases, each a literal and a block, or a block with its arguments.
    #[track_caller]
    pub fn build_cases<'a>(
        builder: &mut Builder<'_>,
        selector: impl Into<Input>,
        default: impl Into<Successor<'a>>,
        cases: &[(i64, impl Into<Successor<'a>> + Copy)],
    ) -> Result<Switch, Error> {
        let (selector, mut checked) = (builder.constant(selector), Cases::<Successor<'_>>::new());
        for &(literal, target) in cases {
            checked.add(builder, selector, literal, target.into())?;
        }
        let pending = Switch::with(selector, default.into(), &checked.targets);
        match checked.literals(builder, selector) {
            Some(literals) => pending.literals(literals).build(builder),
            None => pending.build(builder),
        }
    }
}

impl OpenSwitch {
    #[track_caller]
    pub(super) fn begin(builder: &mut Builder<'_>, selector: Input) -> Result<OpenSwitch, Error> {
        let [merge] = open(builder, "a switch")?;
        SelectionMerge::build(builder, merge, SelectionControl::None)?;
        let op = Switch::build(builder, selector, merge, &[])?;
        builder.breakables().push(Breakable { exit: merge, repeat: None, is_left: false, is_continuing: false });
        Ok(OpenSwitch { op, merge, cases: Cases::new(), has_default: false })
    }

    #[track_caller]
    pub(super) fn begin_case(&mut self, builder: &mut Builder<'_>, literals: &[i64]) -> Result<(), Error> {
        if literals.is_empty() {
            return Err(fault(builder, "a case needs at least one literal"));
        }
        let (arm, selector) = (self.next_arm(builder)?, self.op.selector(builder));
        for &literal in literals {
            self.cases.add(builder, selector, literal, arm)?;
        }
        Ok(())
    }

    #[track_caller]
    pub(super) fn begin_default(&mut self, builder: &mut Builder<'_>) -> Result<(), Error> {
        if std::mem::replace(&mut self.has_default, true) {
            return Err(fault(builder, "a switch can have only one default"));
        }
        let arm = self.next_arm(builder)?;
        self.op.set_default_target(builder, arm.into());
        Ok(())
    }

    /// Starts an arm, which the one before falls into if it is still open.
    #[track_caller]
    fn next_arm(&mut self, builder: &mut Builder<'_>) -> Result<Block, Error> {
        position_of(builder, self.merge)?;
        let previous = builder.block().filter(|_| !builder.is_terminated());
        let arm = start_arm(builder, self.merge);
        if let Some(previous) = previous {
            builder.move_to_end(previous);
            Branch::build(builder, arm)?;
            builder.move_to_end(arm);
        }
        Ok(arm)
    }

    #[track_caller]
    pub(super) fn end(self, builder: &mut Builder<'_>, values: &[Value]) -> Result<Vec<Value>, Error> {
        let position = position_of(builder, self.merge)?;
        if !builder.is_terminated() {
            Jump::Break.build(builder, values)?;
        }
        let is_left = builder.breakables().remove(position).is_left;
        if !self.has_default && !builder.arguments(self.merge).is_empty() {
            return Err(fault(builder, "a switch that gives values needs a default"));
        }
        let selector = self.op.selector(builder);
        let literals = self.cases.literals(builder, selector);
        let targets: Vec<Successor<'_>> = self.cases.targets.iter().map(|&arm| arm.into()).gather();
        self.op.set_literals(builder, literals);
        self.op.set_targets(builder, &targets);
        resume(builder, self.merge, is_left || !self.has_default)?;
        Ok(builder.arguments(self.merge).to_vec())
    }
}
