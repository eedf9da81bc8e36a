//! Runs both sides of one rewrite, at one mix of types.

use opsmith_ir::semantics::{Program, RewriteRule, Scalar, constant_leaves, evaluate_hook, leaves, to_f64};
use opsmith_ir::{Ir, Op, Value};

use super::super::matching::Bindings;
use super::inputs;

pub(super) struct Trial {
    /// The variables, and then each other value after those that it uses.
    nodes: Vec<Node>,
    /// The leaves of each of those.
    bits: Vec<Vec<u64>>,
    variables: usize,
    /// The nodes of the pattern end with this one.
    old: usize,
    new: usize,
    registers: Vec<Option<u64>>,
}

struct Node {
    value: Value,
    scalars: Vec<Scalar>,
    /// Its op, the program that its hook does not stand in for, and the nodes of its operands.
    computed: Option<(Op, Option<Program>, Vec<usize>)>,
}

impl Trial {
    /// Nothing if some op cannot be evaluated at these types.
    pub(super) fn new(ir: &Ir, bindings: &Bindings, old: Value, new: Value) -> Option<Trial> {
        let mut trial =
            Trial { nodes: Vec::new(), bits: Vec::new(), variables: 0, old: 0, new: 0, registers: Vec::new() };
        for &variable in bindings.iter().flatten() {
            trial.variables = trial.add(ir, variable)? + 1;
        }
        trial.old = trial.add(ir, old)?;
        trial.new = trial.add(ir, new)?;
        Some(trial)
    }

    fn add(&mut self, ir: &Ir, value: Value) -> Option<usize> {
        if let Some(known) = self.nodes.iter().position(|node| node.value == value) {
            return Some(known);
        }
        let (constant, mut computed) = (constant_leaves(ir, value), None);
        if let Some(op) = ir.defining_op(value).filter(|_| constant.is_none()) {
            let operands = ir.operands(op).iter().map(|&operand| self.add(ir, operand)).collect::<Option<_>>()?;
            let program = Program::of(ir, op);
            if program.is_none() {
                evaluate_hook(ir.descriptor(op))?;
            }
            computed = Some((op, program, operands));
        }
        let scalars = leaves(ir, ir.value_type(value))?;
        self.bits.push(constant.unwrap_or_else(|| vec![0; scalars.len()]));
        self.nodes.push(Node { value, scalars, computed });
        Some(self.nodes.len() - 1)
    }

    /// Says whether the pattern was defined for any input, or gives a counterexample.
    pub(super) fn run(&mut self, ir: &Ir, rule: &RewriteRule) -> Result<bool, String> {
        let scalars: Vec<_> = self.nodes[..self.variables].iter().flat_map(|node| node.scalars.clone()).collect();
        let mut was_defined = false;
        inputs::for_each(&scalars, |mut input| {
            for bits in &mut self.bits[..self.variables] {
                let (own, rest) = input.split_at(bits.len());
                bits.copy_from_slice(own);
                input = rest;
            }
            let undefined = (self.variables..self.nodes.len()).find(|&node| !self.compute(ir, node));
            if undefined.is_some_and(|node| node <= self.old) {
                return Ok(());
            }
            was_defined = true;
            if undefined.is_none() && self.sides_agree() {
                Ok(())
            } else {
                Err(self.describe(ir, rule, undefined.is_none()))
            }
        })?;
        Ok(was_defined)
    }

    /// Works out a node, and says whether it is defined.
    fn compute(&mut self, ir: &Ir, node: usize) -> bool {
        let Some((op, program, operands)) = &self.nodes[node].computed else { return true };
        let (earlier, [own, ..]) = self.bits.split_at_mut(node) else { return false };
        let Some(program) = program else {
            let inputs: Vec<_> = operands.iter().map(|&operand| &*earlier[operand]).collect();
            let bits = evaluate_hook(ir.descriptor(*op)).and_then(|hook| hook(*op, ir, &inputs));
            return bits.filter(|bits| bits.len() == own.len()).map(|bits| *own = bits).is_some();
        };
        program.fill(&mut self.registers, &|operand, leaf| Some(earlier[operands[operand]][leaf]));
        program.outputs(&self.registers).zip(own).all(|(output, bits)| output.map(|output| *bits = output).is_some())
    }

    fn sides_agree(&self) -> bool {
        let (old, new) = (&self.bits[self.old], &self.bits[self.new]);
        let is_nan = |scalar: Scalar, bits| scalar.is_float() && to_f64(scalar, bits).is_nan();
        let agree = |((&scalar, &old), &new)| old == new || is_nan(scalar, old) && is_nan(scalar, new);
        old == new || self.nodes[self.old].scalars.iter().zip(old).zip(new).all(agree)
    }

    fn describe(&self, ir: &Ir, rule: &RewriteRule, is_defined: bool) -> String {
        let shown = |node: usize| {
            let number = |(&scalar, &bits): (&Scalar, &u64)| match 64 - scalar.width() {
                _ if scalar.is_float() => format!("{:?}", to_f64(scalar, bits)),
                63 => (bits == 1).to_string(),
                spare => ((bits << spare) as i64 >> spare).to_string(),
            };
            let numbers: Vec<_> = self.nodes[node].scalars.iter().zip(&self.bits[node]).map(number).collect();
            let numbers = if let [only] = &numbers[..] { only.clone() } else { format!("[{}]", numbers.join(", ")) };
            format!("{numbers} : {}", ir.show_type(ir.value_type(self.nodes[node].value)))
        };
        let names = rule.variables.split_whitespace().enumerate();
        let inputs: Vec<_> = names.map(|(node, name)| format!("{name} = {}", shown(node))).collect();
        let new = if is_defined { format!("gives {}", shown(self.new)) } else { "is undefined".to_owned() };
        format!("is wrong: with {}, the pattern gives {} and the replacement {new}", inputs.join(", "), shown(self.old))
    }
}
