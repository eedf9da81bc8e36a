//! The expressions of affine maps and integer sets.

/// One step of a list of affine expressions, in postfix order: `d0 + 2, s0` is `Dimension(0), Constant(2), Add,
/// Symbol(0)`. Expressions stay as they were written; nothing simplifies them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AffineStep {
    /// The dimension at this position.
    Dimension(u32),
    /// The symbol at this position.
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// `-a`.
    Negate,
    /// `a + b`.
    Add,
    /// `a - b`.
    Subtract,
    /// `a * b`.
    Multiply,
    /// `a mod b`.
    Modulo,
    /// `a floordiv b`.
    FloorDivide,
    /// `a ceildiv b`.
    CeilDivide,
    /// `a >= b`, which ends a constraint of a set.
    AtLeast,
    /// `a <= b`, likewise.
    AtMost,
    /// `a == b`, likewise.
    Equal,
}

/// Each step that takes two operands, with its text and how tightly it binds.
pub(crate) const OPERATORS: [(AffineStep, &str, u8); 9] = [
    (AffineStep::AtLeast, ">=", 0),
    (AffineStep::AtMost, "<=", 0),
    (AffineStep::Equal, "==", 0),
    (AffineStep::Add, "+", 1),
    (AffineStep::Subtract, "-", 1),
    (AffineStep::Multiply, "*", 2),
    (AffineStep::Modulo, "mod", 2),
    (AffineStep::FloorDivide, "floordiv", 2),
    (AffineStep::CeilDivide, "ceildiv", 2),
];

/// How tightly a name, a number or a negation binds.
pub(crate) const TIGHTEST: u8 = 3;
