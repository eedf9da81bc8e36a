//! Reads from an op's rules which of its fields hold only integers, and which only floats.

use opsmith_lean::{Collection, Gather};
use opsmith_tables::Domain;

use crate::model::Definition;
use crate::rule::{Expr, Operation};

/// The scalars that a type may be made of, as a set.
type Scalars = u8;
const INTEGERS: Scalars = 1;
const FLOATS: Scalars = 2;
const ANY: Scalars = 7;

pub(super) struct Domains {
    /// For each operand field, and then for each result field.
    fields: Vec<Scalars>,
    operand_count: usize,
}

impl Domains {
    /// Only what holds without a condition counts.
    pub(super) fn of(definition: &Definition) -> Self {
        let operand_count = definition.operands.len();
        let mut domains = Domains { fields: vec![ANY; operand_count + definition.results.len()], operand_count };
        let mut pending: Vec<&Expr> = definition.rules.logic.checks.iter().map(|check| &check.condition).gather();
        let mut alike = vec![Vec::new(); domains.fields.len()];
        while let Some(condition) = pending.pop() {
            let [a, b] = condition.operands() else { continue };
            match (condition.operation(), domains.field(a), domains.field(b)) {
                (Operation::And, ..) => pending.extend([a, b]),
                (Operation::Is, Some(field), _) => domains.fields[field] &= allowed_by(b),
                (Operation::Equal, Some(a), Some(b)) => {
                    alike[a].push(b);
                    alike[b].push(a);
                }
                _ => {}
            }
        }
        let mut narrowed: Vec<usize> = (0..alike.len()).collect();
        while let Some(field) = narrowed.pop() {
            for &other in &alike[field] {
                let both = domains.fields[other] & domains.fields[field];
                narrowed.add_all((std::mem::replace(&mut domains.fields[other], both) != both).then_some(other));
            }
        }
        domains
    }

    pub(super) fn operand(&self, field: usize) -> Domain {
        domain(self.fields[field])
    }

    /// That of all the results together.
    pub(super) fn results(&self) -> Domain {
        domain(self.fields[self.operand_count..].iter().fold(0, |all, &scalars| all | scalars))
    }

    /// The field whose type, or whose type's element, `term` is.
    fn field(&self, term: &Expr) -> Option<usize> {
        match *without_element(term).operation() {
            Operation::Operand(field) => Some(field),
            Operation::Result(field) => Some(self.operand_count + field),
            _ => None,
        }
    }
}

fn domain(scalars: Scalars) -> Domain {
    match scalars {
        INTEGERS => Domain::Int,
        FLOATS => Domain::Float,
        _ => Domain::Any,
    }
}

fn without_element(term: &Expr) -> &Expr {
    match (term.operation(), term.operands()) {
        (Operation::Element, [whole]) => without_element(whole),
        _ => term,
    }
}

fn allowed_by(constraint: &Expr) -> Scalars {
    match (constraint.operation(), constraint.operands()) {
        (Operation::IsBool | Operation::IsInt | Operation::IsSInt | Operation::IsIndex, _) => INTEGERS,
        (Operation::IsFloat | Operation::IsIeeeFloat | Operation::IsBFloat, _) => FLOATS,
        (Operation::And, [a, b]) => allowed_by(a) & allowed_by(b),
        (Operation::Or, [a, b]) => allowed_by(a) | allowed_by(b),
        (Operation::Is, [term, inner]) if *without_element(term).operation() == Operation::Subject => allowed_by(inner),
        _ => ANY,
    }
}
