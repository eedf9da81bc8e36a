//! Compiled conditions and terms: trees of operations, with every name resolved and every shorthand expanded.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::model::{EnumRef, RustPath};

/// An operation and its operands. Cloning shares the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr(Arc<Tree>);

#[derive(Debug, PartialEq, Eq)]
struct Tree {
    /// Kept, since a tree shares its parts and a walk would visit them at each use.
    hash: u64,
    operation: Operation,
    operands: Vec<Expr>,
    size: usize,
    reads_fields: bool,
}

/// What an [`Expr`] computes. The interpreter in `opsmith-ir` has a node of the same name for each.
///
/// A constraint is a condition on [`Subject`](Operation::Subject).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The type of an operand field.
    Operand(usize),
    /// The value of an operand field.
    OperandValue(usize),
    /// The type of a result field.
    Result(usize),
    /// What an attribute field holds.
    Attribute(usize),
    /// The type being tested or projected.
    Subject,
    /// Which value of the variadic fields is being checked.
    Position,
    /// A number, or an enumerant's.
    Number(i64),
    /// An enumerant of an enum that only rustc can see.
    UserEnumerant {
        /// The enum.
        of: EnumRef,
        /// The enumerant's name.
        name: String,
    },
    /// Some text.
    Text(String),

    /// A variadic field's value at a position.
    At,
    /// How many values a field or a list has.
    Len,
    /// The type of a value or of a typed attribute.
    TypeOf,
    /// A type's element.
    Element,
    /// How many components a type has.
    Count,
    /// The bits in a type's innermost element.
    Width,
    /// How many dimensions a type has.
    Rank,
    /// A type's dimensions.
    Shape,
    /// The projection or the parameter of a dialect type that has this name.
    Project(String),
    /// A list's item at a position.
    Item,
    /// The sum of two numbers.
    Add,
    /// Their difference.
    Subtract,
    /// Their product.
    Multiply,
    /// Their quotient.
    Divide,
    /// The remainder of their division.
    Remainder,
    /// The greater of them.
    Max,

    /// The signless integer type of this width.
    MakeInt(u32),
    /// The signed integer type of this width.
    MakeSInt(u32),
    /// The IEEE float type of this width.
    MakeFloat(u32),
    /// `bf16`.
    MakeBFloat,
    /// `index`.
    MakeIndex,
    /// The vector type of an element and a count.
    MakeVector,
    /// The first type's shape with the second as its element.
    Like,
    /// The dialect type with these parameters.
    Make(TypeRef),
    /// A list, for a variadic parameter.
    MakeList,

    /// Always holds.
    True,
    /// The condition does not hold.
    Not,
    /// Both hold.
    And,
    /// Either holds.
    Or,
    /// The second holds at each position below the first.
    Each,
    /// Two terms are equal.
    Equal,
    /// The first number is less than the second.
    Less,
    /// The mask has all the bits of the second number.
    Has,
    /// The field is there.
    Present,
    /// The value is a constant, now or once it is specialized.
    Constant,
    /// The second holds with the first as its subject.
    Is,
    /// The subject is `i1`.
    IsBool,
    /// The subject is an integer of more than one bit.
    IsInt,
    /// The subject is a signed integer.
    IsSInt,
    /// The subject is a float of any format.
    IsFloat,
    /// The subject is a float of one of IEEE 754's binary formats.
    IsIeeeFloat,
    /// The subject is `bf16`.
    IsBFloat,
    /// The subject is `index`.
    IsIndex,
    /// The subject is a vector.
    IsVector,
    /// The subject is a tensor.
    IsTensor,
    /// The subject is a memref.
    IsMemRef,
    /// The subject is a function type.
    IsFunction,
    /// The subject is this dialect type.
    IsType(TypeRef),
}

/// A dialect type that a rule names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeRef {
    /// Where generated code finds its view.
    pub path: RustPath,
}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Expr {
    pub(super) fn new(operation: Operation, operands: Vec<Expr>) -> Expr {
        use Operation::{Attribute, Operand, OperandValue, Result};
        let mut size = 1usize;
        let mut reads_fields = matches!(operation, Operand(_) | OperandValue(_) | Result(_) | Attribute(_));
        let mut hasher = DefaultHasher::new();
        operation.hash(&mut hasher);
        for operand in &operands {
            operand.hash(&mut hasher);
            size = size.saturating_add(operand.0.size);
            reads_fields |= operand.0.reads_fields;
        }
        Expr(Arc::new(Tree { hash: hasher.finish(), operation, operands, size, reads_fields }))
    }

    pub(super) fn leaf(operation: Operation) -> Expr {
        Expr::new(operation, Vec::new())
    }

    /// `operation` applied to this.
    pub(super) fn then(self, operation: Operation) -> Expr {
        Expr::new(operation, vec![self])
    }

    /// `operation` applied to this and `other`.
    pub(super) fn with(self, operation: Operation, other: Expr) -> Expr {
        Expr::new(operation, vec![self, other])
    }

    /// Joins `items` with an associative operation, as a balanced tree so that a long list stays shallow.
    pub(super) fn join(operation: Operation, items: &[Expr]) -> Expr {
        match items {
            [] => Expr::leaf(Operation::True),
            [only] => only.clone(),
            _ => {
                let (left, right) = items.split_at(items.len() / 2);
                Expr::join(operation.clone(), left).with(operation.clone(), Expr::join(operation, right))
            }
        }
    }

    /// What it computes.
    pub fn operation(&self) -> &Operation {
        &self.0.operation
    }

    /// What it computes that from.
    pub fn operands(&self) -> &[Expr] {
        &self.0.operands
    }

    /// A number that it has in common with its clones only, while any of them lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// How many operations it has, counting shared parts at each use.
    pub(super) fn size(&self) -> usize {
        self.0.size
    }

    /// Calls `visit` on each part that reads a field, outermost first, and goes inside it if `visit` returns true.
    pub fn visit_fields(&self, visit: &mut dyn FnMut(&Expr) -> bool) {
        if self.0.reads_fields && visit(self) {
            for operand in self.operands() {
                operand.visit_fields(visit);
            }
        }
    }
}
