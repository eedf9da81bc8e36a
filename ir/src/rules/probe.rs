//! Single rules, for tests that search for ops which meet or break them.

use super::table::{Node, fields_read};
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
    index: usize,
}

impl Probe {
    /// The rules of `descriptor`, in the order that they are checked.
    pub fn all(descriptor: &'static Descriptor) -> Vec<Probe> {
        (0..descriptor.rules.checks.len()).map(|index| Probe { descriptor, index }).collect()
    }

    /// The rule in words, as its diagnostic has them.
    pub fn words(self) -> &'static str {
        self.descriptor.rules.checks[self.index].words
    }

    /// Equal for rules that say the same of the fields at the same positions.
    pub fn identity(self) -> usize {
        let rules = self.descriptor.rules;
        std::ptr::from_ref(&rules.nodes[rules.checks[self.index].condition as usize]).addr()
    }

    /// The fields that it reads, some perhaps more than once.
    pub fn fields(self) -> Vec<FieldRead> {
        let (rules, mut nodes) = (self.descriptor.rules, Vec::new());
        fields_read(rules, rules.checks[self.index].condition, &mut nodes);
        let field = |node| match node {
            Node::Operand(field) | Node::OperandValue(field) => Some(FieldRead::Operand(field)),
            Node::Result(field) => Some(FieldRead::Result(field)),
            Node::Attribute(field) => Some(FieldRead::Attribute(field)),
            _ => None,
        };
        nodes.into_iter().filter_map(field).collect()
    }

    /// Whether the op that `draft` describes would break it.
    pub fn is_broken(self, ir: &Ir, draft: &Draft) -> bool {
        let shared = Shared::default();
        let frame = Frame::new(ir, self.descriptor, Fields::Draft(draft), &shared);
        frame.breach(&self.descriptor.rules.checks[self.index]).is_some()
    }

    /// Whether `descriptor` has a verify hook.
    pub fn has_hook(descriptor: &Descriptor) -> bool {
        descriptor.extras.verify.is_some()
    }
}
