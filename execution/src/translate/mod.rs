//! Says what each op of a prepared module does.

mod built_ins;
mod lanes;
mod memory;
mod printing;
mod rounding;
mod variables;

use std::sync::Arc;

use opsmith_ir::semantics::{EvaluateHook, Primitive, Program, Scalar, evaluate_hook, has_update, has_value, leaves};
use opsmith_ir::{AttrData, Diagnostic, ErrorKind, Ir, Op, Trait, Type, Value};
use opsmith_spirv::Instruction;
use opsmith_spirv::enums::{AddressingModel, MemoryModel};
use opsmith_spirv::ops::{ArithmeticFenceEXT, ExtInst, FreezeKHR, ModuleOp, Select, Switch};
use opsmith_spirv::types::VoidType;

pub use self::variables::{Owner, Variable};
use crate::shapes::{Shapes, storage_of};
use crate::writer::{I32, I64, Writer};
use crate::{Code, Does, Register, Shape, constants, unsupported};

const BRANCHES_ON_CONDITION: Trait = Trait::named("BranchesOnCondition");
const DEBUG_INFO: Trait = Trait::named("DebugInfo");
const INDETERMINATE: Trait = Trait::named("Indeterminate");
const JUMPS: Trait = Trait::named("Jumps");
const NEVER_REACHED: Trait = Trait::named("NeverReached");
const PRINTS: Trait = Trait::named("Prints");
const WITHOUT_EFFECT: [Trait; 3] =
    [Trait::named("OnlyAdvises"), Trait::named("MergesSelection"), Trait::named("MergesLoop")];

/// What an op does.
#[derive(Clone, Debug)]
pub enum Action {
    /// Nothing. If it has a result, that is a constant, an alias, or of no use to a run.
    Nothing,
    /// These steps.
    Run(Code),
    /// Rust gives its result.
    Evaluate(EvaluateHook),
    /// It calls its first operand with the others.
    Call,
    /// It goes to its successor.
    Jump,
    /// It goes to its first successor if its first operand is true, and else to its second.
    Branch,
    /// It goes to the successor after the position of its first operand in this list, or else to its first.
    Switch(Vec<u64>),
    /// It returns its operand, if it has one.
    Return,
    /// It is a fault to come here.
    Unreachable,
}

type Outcome<T = Vec<Register>> = Result<T, Diagnostic>;

/// Gives the actions of one module's ops.
pub struct Translator<'a> {
    ir: &'a Ir,
    shapes: Shapes,
    /// It is for OpenCL, where pointers move freely.
    is_kernel: bool,
}

/// One op, and the steps that have been found for it.
struct Translation<'t, 'a> {
    all: &'t mut Translator<'a>,
    ir: &'a Ir,
    op: Op,
    out: Writer,
}

/// Whether `op` only describes the program.
pub(crate) fn is_commentary(ir: &Ir, op: Op) -> bool {
    let set = ir.descriptor(op).payload::<Instruction>().and_then(|instruction| instruction.set());
    let is_ignorable = set.is_some_and(|set| set.is_commentary());
    let does_something = ir.has_trait(op, PRINTS) || has_value(ir.descriptor(op));
    ir.has_trait(op, DEBUG_INFO) || ir.is::<ExtInst>(op) || is_ignorable && !does_something
}

impl<'a> Translator<'a> {
    /// One for a [prepared](crate::prepare) module.
    pub fn new(ir: &'a Ir, module: ModuleOp) -> Self {
        let address = if module.addressing_model(ir) == AddressingModel::Physical32 { I32 } else { I64 };
        Translator { ir, shapes: Shapes::new(address), is_kernel: module.memory_model(ir) == MemoryModel::OpenCL }
    }

    /// The integer that holds an address in memory.
    pub fn address(&self) -> Scalar {
        self.shapes.address
    }

    /// Where the leaves of a type lie in memory.
    pub fn shape(&mut self, ty: Type) -> Outcome<Arc<Shape>> {
        self.shapes.of(self.ir, ty)
    }

    /// The type of each leaf of a value. Void has none.
    pub fn leaves(&mut self, ty: Type) -> Outcome<Vec<Scalar>> {
        if self.ir.cast_type::<VoidType>(ty).is_some() {
            return Ok(Vec::new());
        }
        self.shapes.of(self.ir, ty)?;
        let message =
            "to run, a value may have at most 6144 parts, nested at most 32 deep; larger data must stay in memory";
        leaves(self.ir, ty).ok_or_else(|| Diagnostic::new(ErrorKind::Limit, message))
    }

    /// The bits of each leaf of a constant, unless they are undefined. A pointer among them is null.
    pub fn constant(&mut self, value: Value) -> Outcome<Vec<Option<u64>>> {
        let (shape, mut all) = (self.shapes.of(self.ir, self.ir.value_type(value))?, Vec::new());
        constants::visit(self.ir, value, &shape, &mut |_, bits| all.push(bits)).map(|()| all)
    }

    /// What `op` does, or why it cannot run.
    pub fn action(&mut self, op: Op) -> Outcome<Action> {
        let ir = self.ir;
        let has = |wanted| ir.has_trait(op, wanted);
        Ok(
            if is_commentary(ir, op)
                || has(Trait::Alias)
                || has(Trait::ConstantLike)
                || WITHOUT_EFFECT.into_iter().any(has)
            {
                Action::Nothing
            } else if has(JUMPS) {
                Action::Jump
            } else if has(BRANCHES_ON_CONDITION) {
                Action::Branch
            } else if let Some(switch) = ir.cast::<Switch>(op) {
                Action::Switch(cases(ir, switch).ok_or_else(|| unsupported("so wide a selector").at(ir, op))?)
            } else if has(Trait::ReturnLike) {
                Action::Return
            } else if has(NEVER_REACHED) {
                Action::Unreachable
            } else if has(Trait::CallLike) {
                Action::Call
            } else {
                let mut translation = Translation { all: self, ir, op, out: Writer::default() };
                match (translation.results(), evaluate_hook(ir.descriptor(op))) {
                    (Ok(results), _) => Action::Run(translation.out.finish(results)),
                    (Err(_), Some(hook)) => Action::Evaluate(hook),
                    (Err(refusal), None) => return Err(refusal.at(ir, op)),
                }
            },
        )
    }
}

fn cases(ir: &Ir, switch: Switch) -> Option<Vec<u64>> {
    let Some(literals) = switch.literals(ir) else { return Some(Vec::new()) };
    let AttrData::Dense { bits, .. } = ir.attr_data(literals) else { return None };
    // Elements that are all equal are stored once.
    Some(bits.iter().copied().cycle().take(ir.successors(switch.into()).len() - 1).collect())
}

impl Translation<'_, '_> {
    fn results(&mut self) -> Outcome {
        let (ir, op) = (self.ir, self.op);
        if let Some(results) = self.memory().or_else(|| self.lanes()) {
            return results;
        }
        if ir.has_trait(op, PRINTS) {
            self.print()
        } else if ir.has_trait(op, INDETERMINATE) {
            Ok(self.result_scalars()?.into_iter().map(|scalar| self.out.add(scalar, Does::Undefined)).collect())
        } else if ir.is::<FreezeKHR>(op) {
            Ok(self.operand(0)?.into_iter().map(|it| self.out.add(self.out.scalar(it), Does::Freeze(it))).collect())
        } else if ir.is::<ArithmeticFenceEXT>(op) {
            self.operand(0)
        } else if has_update(ir.descriptor(op)) {
            self.update()
        } else if has_value(ir.descriptor(op)) {
            self.value()
        } else {
            Err(self.refusal())
        }
    }

    fn refusal(&self) -> Diagnostic {
        unsupported(format_args!("'{}'", self.ir.descriptor(self.op).name()))
    }

    fn wrong_types(&self) -> Diagnostic {
        unsupported(format_args!("'{}' on these types", self.ir.descriptor(self.op).name()))
    }

    fn value(&mut self) -> Outcome {
        let (ir, op) = (self.ir, self.op);
        let mut has_pointers = false;
        for &value in ir.operands(op).iter().chain(ir.results(op)) {
            has_pointers |= self.all.leaves(ir.value_type(value))?.contains(&Scalar::Opaque);
        }
        if has_pointers && ir.is::<Select>(op) {
            let (conditions, yes, no) = (self.operand(0)?, self.operand(1)?, self.operand(2)?);
            let arms = conditions.into_iter().cycle().zip(yes.into_iter().zip(no));
            return Ok(arms.map(|(condition, (yes, no))| self.out.select(condition, yes, no)).collect());
        }
        let program = Program::of(ir, op).ok_or_else(|| self.wrong_types())?;
        self.rounded(&program).unwrap_or_else(|| Ok(self.out.program(&program, &mut Writer::input)))
    }

    /// The position among the operands of the field with this name.
    fn position(&self, name: &str) -> Option<usize> {
        self.ir.operand_range(self.op, self.ir.descriptor(self.op).operand_index(name)?).next()
    }

    fn operand_value(&self, position: usize) -> Outcome<Value> {
        self.ir.operands(self.op).get(position).copied().ok_or_else(|| self.refusal())
    }

    /// The position of the first operand that is a pointer.
    fn pointer_position(&self) -> Option<usize> {
        self.ir.operands(self.op).iter().position(|&it| storage_of(self.ir, self.ir.value_type(it)).is_some())
    }

    fn operand(&mut self, position: usize) -> Outcome {
        let scalars = self.all.leaves(self.ir.value_type(self.operand_value(position)?))?;
        Ok(scalars.into_iter().enumerate().map(|(leaf, scalar)| self.out.input(scalar, position, leaf)).collect())
    }

    /// An operand that has one leaf.
    fn scalar_operand(&mut self, position: usize) -> Outcome<Register> {
        match self.operand(position)?[..] {
            [only] => Ok(only),
            _ => Err(self.wrong_types()),
        }
    }

    fn result_type(&self) -> Outcome<Type> {
        self.ir.result(self.op).map(|result| self.ir.value_type(result)).ok_or_else(|| self.refusal())
    }

    fn result_scalars(&mut self) -> Outcome<Vec<Scalar>> {
        self.all.leaves(self.result_type()?)
    }

    /// An unsigned integer as the op's result.
    fn count_as_result(&mut self, count: Register) -> Outcome {
        Ok(self.result_scalars()?.into_iter().map(|scalar| self.out.cast(Primitive::ZExt, count, scalar)).collect())
    }
}
