//! Lowers rules, whose trees become a list of nodes for each definition.

use std::sync::Arc;

use opsmith_lean::{Gather, LeanMap};
use opsmith_tables::named::{Named, keep, keep_list, keep_text};
use opsmith_tables::{Check, Derivation, Node, Rules, Term};

use super::{list, texts};
use crate::model::{Definition, Spelling};
use crate::rule::{self, Expr, Logic, Operation, Slot};

/// The rules of one dialect, so far.
#[derive(Default)]
pub(super) struct Lowering {
    /// Those of the rules that are being lowered.
    nodes: Vec<Node<Named>>,
    by_content: LeanMap<Node<Named>, Term>,
    /// Spares a walk over the trees that several checks share.
    by_identity: LeanMap<usize, Term>,
    /// Definitions share their logic only if they have the same fields, so they share its tables too.
    by_logic: LeanMap<*const Logic, &'static Rules<Named>>,
}

impl Lowering {
    pub(super) fn of(&mut self, definition: &Definition) -> &'static Rules<Named> {
        let logic = &definition.rules.logic;
        if let Some(known) = self.by_logic.get(&Arc::as_ptr(logic)) {
            return known;
        }
        let rules = keep(self.rules(definition, logic));
        // The exception is a logic that says nothing, which any fields may share.
        if !logic.checks.is_empty() {
            self.by_logic.insert(Arc::as_ptr(logic), rules);
        }
        rules
    }

    fn rules(&mut self, definition: &Definition, logic: &Logic) -> Rules<Named> {
        let deferred = [&logic.conditions, &logic.target_checks, &logic.vulkan_checks];
        let has_deferred = deferred.iter().any(|checks| !checks.is_empty());
        Rules {
            checks: self.checks(&logic.checks),
            deferred: if has_deferred { list(&deferred, |checks| self.checks(checks)) } else { &[] },
            derivations: list(&logic.derivations, |derivation| Derivation {
                field: match derivation.target {
                    Slot::Operand(field) => field,
                    Slot::Result(field) => definition.operands.len() + field,
                },
                term: self.term(&derivation.term),
            }),
            projections: list(&logic.projections, |(name, term)| (keep_text(name), self.term(term))),
            parents: texts(&logic.parents),
            read_values: read_values(definition),
            nodes: self.take_nodes(),
        }
    }

    fn take_nodes(&mut self) -> &'static [Node<Named>] {
        self.by_content.clear();
        self.by_identity.clear();
        keep_list(std::mem::take(&mut self.nodes))
    }

    fn checks(&mut self, checks: &[rule::Check]) -> &'static [Check] {
        list(checks, |check| Check {
            condition: self.term(&check.condition),
            words: keep_text(&check.words),
            code: check.code.as_deref().map(keep_text),
        })
    }

    /// The position of `expr` among the nodes, to which it is added if it is new.
    fn term(&mut self, expr: &Expr) -> Term {
        if let Some(&term) = self.by_identity.get(&expr.identity()) {
            return term;
        }
        let operands = expr.operands().iter().map(|operand| self.term(operand)).gather();
        let node = expr.operation().clone().applied_to(operands);
        let term = *self.by_content.entry(node.clone()).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as Term - 1
        });
        self.by_identity.insert(expr.identity(), term);
        term
    }
}

/// The operand fields that are spelled as enumerants, or whose values a check reads.
fn read_values(definition: &Definition) -> &'static [usize] {
    let mut is_read: Vec<_> = definition.operands.iter().map(|it| matches!(it.spelling, Spelling::Enum(_))).gather();
    for check in &definition.rules.logic.checks {
        check.condition.visit_fields(&mut |part| {
            if let Operation::OperandValue(field) = *part.operation() {
                is_read[field] = true;
            }
            true
        });
    }
    keep_list((0..is_read.len()).filter(|&field| is_read[field]).gather())
}
