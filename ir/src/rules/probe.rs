//! Single rules, for tests that search for ops which meet or break them.

use std::hash::{Hash, Hasher};

use opsmith_lean::Gather;

use super::table::{Check, Node, any_node, fields_read};
use super::term::{Fields, Frame, Shared};
use crate::{Descriptor, Draft, Ir};

/// A field that a rule reads. The numbers index the descriptor's lists of fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say what they are")]
pub enum FieldRead {
    Operand(usize),
    Result(usize),
    Attribute(usize),
}

/// One rule of a definition.
#[derive(Clone, Copy)]
pub struct Probe {
    descriptor: &'static Descriptor,
    check: &'static Check,
}

impl Probe {
    /// The rules of `descriptor`, in the order that they are checked.
    pub fn all(descriptor: &'static Descriptor) -> Vec<Probe> {
        descriptor.rules.checks.iter().map(|check| Probe { descriptor, check }).gather()
    }

    /// Those of its deferred checks in `group` that a draft can break, since they ask about no op but an operand's maker.
    pub fn deferred(descriptor: &'static Descriptor, group: usize) -> Vec<Probe> {
        let looks_further = |node| matches!(node, Node::Outer(_) | Node::OfMaker(..));
        let mut probes = Vec::new();
        for check in descriptor.deferred_checks(group) {
            if !any_node(descriptor.rules, check.condition, looks_further) {
                probes.push(Probe { descriptor, check });
            }
        }
        probes
    }

    /// The rule in words, as its diagnostic has them.
    pub fn words(self) -> &'static str {
        self.check.words
    }

    /// Gives `hasher` the same for rules that say the same of the fields at the same positions.
    pub fn hash_meaning(self, hasher: &mut impl Hasher) {
        let mut pending = vec![self.check.condition];
        while let Some(id) = pending.pop() {
            let node = self.descriptor.rules.nodes[id as usize];
            node.visit_operands(&mut |operand| pending.push(operand));
            (node.operation(), pending.len()).hash(hasher);
        }
    }

    /// The fields that it reads, some perhaps more than once.
    pub fn fields(self) -> Vec<FieldRead> {
        let (rules, mut nodes) = (self.descriptor.rules, Vec::new());
        fields_read(rules, self.check.condition, &mut nodes);
        let field = |node| match node {
            Node::Operand(field) | Node::OperandValue(field) => Some(FieldRead::Operand(field)),
            Node::Result(field) => Some(FieldRead::Result(field)),
            Node::Attribute(field) => Some(FieldRead::Attribute(field)),
            _ => None,
        };
        nodes.into_iter().filter_map(field).gather()
    }

    /// Whether the op that `draft` describes would break it.
    pub fn is_broken(self, ir: &Ir, draft: &Draft) -> bool {
        let shared = Shared::default();
        let frame = Frame::new(ir, self.descriptor, Fields::Draft(draft), &shared);
        frame.breach(self.check).is_some()
    }

    /// Whether `descriptor` has a verify hook.
    pub fn has_hook(descriptor: &Descriptor) -> bool {
        descriptor.extras.verify.is_some()
    }
}
