//! Simplifies one op by what its spec declares: its value, its rewrites and its hooks.

mod check;
mod matching;
mod replacement;

use opsmith_ir::semantics::{Floats, allows_rewrites, fold, hooks, rewrites};
use opsmith_ir::{Descriptor, Diagnostic, Draft, Error, ErrorKind, Ir, Op, Trait, Value, ValueDef};
use smallvec::SmallVec;

pub use self::check::check_rewrites;

const MAKES_CONSTANTS: Trait = Trait::named("MakesConstants");
const REINTERPRETS: Trait = Trait::named("Reinterprets");

/// Folds and rewrites single ops.
#[derive(Clone, Debug)]
pub struct Simplifier {
    floats: Floats,
    /// For each dialect that has been met.
    helpers: Vec<Helpers>,
}

/// The ops of a dialect that a simplification may need beside those that it names.
#[derive(Clone, Copy, Debug)]
struct Helpers {
    dialect: &'static str,
    constant: Option<&'static Descriptor>,
    cast: Option<&'static Descriptor>,
}

impl Simplifier {
    /// One for a program whose floats round in this way.
    pub fn new(floats: Floats) -> Self {
        Simplifier { floats, helpers: Vec::new() }
    }

    /// A simpler value that equals the one result of `op`, and has its type. Any ops that this takes are built in
    /// front of `op`. Nothing else changes, so it is for the caller to replace the result.
    pub fn simplify(&mut self, ir: &mut Ir, op: Op) -> Result<Option<Value>, Error> {
        let &[result] = ir.results(op) else { return Ok(None) };
        let descriptor = ir.descriptor(op);
        if let Some(constant) = self.fold(ir, op) {
            return Ok(Some(self.materialize(ir, constant, op)));
        }
        let (rules, hooks) = (rewrites(descriptor), hooks(descriptor));
        if rules.is_empty() && hooks.fold.is_none() && hooks.canonicalize.is_none() || !allows_rewrites(ir, op) {
            return Ok(None);
        }
        let mut found = hooks.fold.and_then(|hook| hook(op, ir));
        found = found.or_else(|| {
            rules.iter().find_map(|rule| {
                let bindings = matching::bind(ir, op, rule, self.floats)?;
                replacement::build(self, ir, op, rule, &bindings)
            })
        });
        if let (None, Some(hook)) = (found, hooks.canonicalize) {
            found = hook(op, &mut ir.before(op))?;
        }
        // In code that cannot be reached, an op may use its own result.
        let Some(value) = found.filter(|&value| value != result) else { return Ok(None) };
        if ir.value_type(value) != ir.value_type(result) {
            let (given, wanted) = (ir.show_type(ir.value_type(value)), ir.show_type(ir.value_type(result)));
            let message = format!("a hook of '{}' gave a {given} for a result of type {wanted}", descriptor.name());
            return Err(Diagnostic::new(ErrorKind::Transform, message).at(ir, op).into());
        }
        Ok(Some(self.materialize(ir, value, op)))
    }

    fn fold(&self, ir: &mut Ir, op: Op) -> Option<Value> {
        if ir.operands(op).iter().any(|&operand| ir.constant_of(operand).is_none()) {
            return None;
        }
        let operands: SmallVec<[Value; 4]> = ir.operands(op).into();
        fold(ir, op, &operands, self.floats)
    }

    /// `value`, or if that is an interned constant and the dialect of `user` has an op for those, such an op's result.
    pub(crate) fn materialize(&mut self, ir: &mut Ir, value: Value, user: Op) -> Value {
        let (ValueDef::Constant(attr), Some(block)) = (ir.value_def(value), ir.parent_block(user)) else {
            return value;
        };
        let Some(descriptor) = self.helpers(ir, user).constant else { return value };
        let mut draft = Draft::new(descriptor, ir.location(user));
        draft.set_property(0, attr);
        draft.result_types.push(ir.value_type(value));
        let op = ir.create_op(&draft);
        ir.move_op(op, block, Some(user));
        ir.results(op)[0]
    }

    /// Those of the dialect of `op`.
    fn helpers(&mut self, ir: &Ir, op: Op) -> Helpers {
        let dialect = ir.descriptor(op).dialect();
        self.helpers.iter().copied().find(|known| known.dialect == dialect).unwrap_or_else(|| {
            let with = |wanted| {
                ir.registry().definitions().iter().copied().filter(move |it| it.has(wanted) && it.dialect() == dialect)
            };
            let constant = with(MAKES_CONSTANTS).find(|it| it.has(Trait::ConstantLike) && !it.attributes().is_empty());
            let helpers = Helpers { dialect, constant, cast: with(REINTERPRETS).find(|it| it.operands().len() == 1) };
            self.helpers.push(helpers);
            helpers
        })
    }
}
