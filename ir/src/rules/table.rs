//! The static tables that the generator writes for a definition's rules.
#![expect(
    missing_docs,
    reason = "only generated code names these; `opsmith_op_defs::rule::Operation` describes each node"
)]

use crate::{Descriptor, View};

/// The position of a node in its pool.
pub(super) type NodeId = u32;

/// Nodes reach a type's descriptor through a function: it points back at them, a cycle that rustc would refuse.
type DescriptorOf = fn() -> &'static Descriptor;

pub fn descriptor_of<V: View>() -> &'static Descriptor {
    V::DESCRIPTOR
}

/// One operation of a rule. All rules that are generated together share one pool of nodes, each stored once.
#[derive(Clone, Copy)]
pub enum Node {
    Operand(usize),
    OperandValue(usize),
    Result(usize),
    Attribute(usize),
    Subject,
    Position,
    Number(i64),
    Text(&'static str),

    At(NodeId, NodeId),
    Len(NodeId),
    TypeOf(NodeId),
    Element(NodeId),
    Count(NodeId),
    Width(NodeId),
    Rank(NodeId),
    Shape(NodeId),
    Project(&'static str, NodeId),
    Item(NodeId, NodeId),
    Add(NodeId, NodeId),
    Subtract(NodeId, NodeId),
    Multiply(NodeId, NodeId),
    Divide(NodeId, NodeId),
    Remainder(NodeId, NodeId),
    Max(NodeId, NodeId),

    MakeInt(u32),
    MakeSInt(u32),
    MakeFloat(u32),
    MakeBFloat,
    MakeIndex,
    MakeVector(NodeId, NodeId),
    Like(NodeId, NodeId),
    Make(DescriptorOf, &'static [NodeId]),
    MakeList(&'static [NodeId]),

    True,
    Not(NodeId),
    And(NodeId, NodeId),
    Or(NodeId, NodeId),
    Each(NodeId, NodeId),
    Equal(NodeId, NodeId),
    Less(NodeId, NodeId),
    Has(NodeId, NodeId),
    Present(NodeId),
    Constant(NodeId),
    Is(NodeId, NodeId),
    IsBool,
    IsInt,
    IsSInt,
    IsFloat,
    IsIeeeFloat,
    IsBFloat,
    IsIndex,
    IsVector,
    IsTensor,
    IsMemRef,
    IsFunction,
    IsType(DescriptorOf),
}

/// A condition that must not be false, and the same in words.
pub struct Check(pub NodeId, pub &'static str);

/// A field, counting operand fields and then result fields, and a term that gives its type.
pub struct Derivation(pub usize, pub NodeId);

/// A definition's compiled rules.
pub struct Rules {
    pub nodes: &'static [Node],
    pub checks: &'static [Check],
    /// Groups of checks that the verifier leaves to the dialect.
    pub deferred: &'static [&'static [Check]],
    /// Best first.
    pub derivations: &'static [Derivation],
    pub projections: &'static [(&'static str, NodeId)],
    /// The only ops that it may stand in, if any are named.
    pub parents: &'static [&'static str],
    /// The operand fields whose constants, and not only types, the checks look at.
    pub read_values: &'static [usize],
}

impl Rules {
    pub const NONE: Rules = Rules {
        nodes: &[],
        checks: &[],
        deferred: &[],
        derivations: &[],
        projections: &[],
        parents: &[],
        read_values: &[],
    };

    /// Lists the nodes under `id` that read a field, in the order written.
    pub(crate) fn fields_read(&self, id: NodeId, found: &mut Vec<Node>) {
        use Node::*;
        let operands: &[NodeId] = match self.nodes[id as usize] {
            node @ (Operand(_) | OperandValue(_) | Result(_) | Attribute(_)) => return found.push(node),
            Len(a) | TypeOf(a) | Element(a) | Count(a) | Width(a) | Rank(a) | Shape(a) | Project(_, a) => &[a],
            Not(a) | Present(a) | Constant(a) | Each(_, a) => &[a],
            At(a, b) | Item(a, b) | MakeVector(a, b) | Like(a, b) => &[a, b],
            Add(a, b) | Subtract(a, b) | Multiply(a, b) | Divide(a, b) | Remainder(a, b) | Max(a, b) => &[a, b],
            And(a, b) | Or(a, b) | Equal(a, b) | Less(a, b) | Has(a, b) | Is(a, b) => &[a, b],
            Make(_, items) | MakeList(items) => items,
            _ => &[],
        };
        operands.iter().for_each(|&operand| self.fields_read(operand, found));
    }
}
