//! Finds choices for an op's parts that meet some rules and break another, by backtracking.

use std::rc::Rc;

use opsmith_spirv::ir::__private::Probe;
use opsmith_spirv::ir::{Draft, Ir};

use super::choices::{Choice, Part};

/// A part, and the choices left for it in the order to try them.
pub(super) struct Variable {
    pub(super) part: Part,
    pub(super) choices: Rc<[Choice]>,
    pub(super) order: Vec<usize>,
    /// Left empty, it makes rules unknown and never false, so they can be tried before it is chosen.
    pub(super) can_wait: bool,
}

/// A rule that must be met, or must be broken.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub(super) rule: Probe,
    pub(super) is_to_break: bool,
    /// A bit for each variable that it reads.
    pub(super) reads: u64,
}

impl Goal {
    pub(super) fn is_reached(&self, ir: &Ir, draft: &Draft) -> bool {
        self.rule.is_broken(ir, draft) == self.is_to_break
    }
}

/// Fills in `draft` so that all goals are reached, if any choices do that.
pub(super) fn solve(ir: &Ir, draft: &mut Draft, variables: &[Variable], goals: &[Goal]) -> bool {
    // The hardest go first: those that the rule to break reads, and those with few choices.
    let first = goals.iter().find(|goal| goal.is_to_break).map_or(0, |goal| goal.reads);
    let mut order: Vec<usize> = (0..variables.len()).collect();
    order.sort_by_key(|&index| (first & 1 << index == 0, variables[index].order.len()));
    let mut can_wait = 0;
    for (index, variable) in variables.iter().enumerate().filter(|(_, variable)| variable.can_wait) {
        variable.part.set(draft, &Choice::default());
        can_wait |= 1 << index;
    }
    Search { ir, variables, goals, can_wait }.assign(draft, &order, 0).is_ok()
}

struct Search<'a> {
    ir: &'a Ir,
    variables: &'a [Variable],
    goals: &'a [Goal],
    can_wait: u64,
}

impl Search<'_> {
    /// Assigns the variables in `order`. On failure, gives those to blame, so that the others are not retried.
    fn assign(&self, draft: &mut Draft, order: &[usize], assigned: u64) -> Result<(), u64> {
        let Some((&index, rest)) = order.split_first() else { return Ok(()) };
        let (variable, own) = (&self.variables[index], 1 << index);
        let is_due = |goal: &&Goal| {
            let ready = assigned | own | if goal.is_to_break { 0 } else { self.can_wait };
            goal.reads & own != 0 && goal.reads != own && goal.reads & !ready == 0
        };
        let due: Vec<&Goal> = self.goals.iter().filter(is_due).collect();
        let mut blamed = 0;
        for &choice in &variable.order {
            variable.part.set(draft, &variable.choices[choice]);
            blamed |= match due.iter().find(|goal| !goal.is_reached(self.ir, draft)) {
                Some(goal) => goal.reads,
                None => match self.assign(draft, rest, assigned | own) {
                    Err(culprits) if culprits & own != 0 => culprits,
                    verdict => return verdict,
                },
            };
        }
        variable.part.set(draft, &Choice::default());
        Err(blamed & assigned)
    }
}
