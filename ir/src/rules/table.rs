//! The tables of a definition's rules.

use opsmith_tables as tables;

use crate::descriptor::Compiled;

/// The position of a node among those of its rules.
pub(super) type NodeId = tables::Term;
pub(super) type Node = tables::Node<Compiled>;
pub(crate) type Rules = tables::Rules<Compiled>;
/// A condition that must not be false, and the same in words.
pub type Check = tables::Check;

/// Lists the nodes under `id` that read a field, in the order written.
pub(super) fn fields_read(rules: &Rules, id: NodeId, found: &mut Vec<Node>) {
    match rules.nodes[id as usize] {
        node @ (Node::Operand(_) | Node::OperandValue(_) | Node::Result(_) | Node::Attribute(_)) => found.push(node),
        // The count of positions only repeats the fields of the condition.
        Node::Each(_, condition) => fields_read(rules, condition, found),
        node => node.visit_operands(&mut |operand| fields_read(rules, operand, found)),
    }
}

/// Whether `test` holds for the node `id` or for any under it.
pub(super) fn any_node(rules: &Rules, id: NodeId, test: fn(Node) -> bool) -> bool {
    let node = rules.nodes[id as usize];
    let mut is_found = test(node);
    node.visit_operands(&mut |operand| is_found = is_found || any_node(rules, operand, test));
    is_found
}
