//! Affine maps, integer sets and strided layouts.

use super::Printer;
use crate::affine::{OPERATORS, TIGHTEST};
use crate::{AffineStep, Type};

impl Printer<'_> {
    /// Writes `(d0)[s0]`, `link`, and the expressions in parentheses.
    pub(super) fn affine(&mut self, dimensions: u32, symbols: u32, link: &str, steps: &[AffineStep]) -> &mut Self {
        self.text("(").list(0..dimensions, |printer, index| _ = printer.text("d").integer(index)).text(")");
        if symbols > 0 {
            self.text("[").list(0..symbols, |printer, index| _ = printer.text("s").integer(index)).text("]");
        }
        self.text(link).text("(").list(expressions(steps), |printer, (text, _)| _ = printer.text(&text)).text(")")
    }

    pub(super) fn strided(&mut self, strides: &[i64], offset: i64) -> &mut Self {
        let size = |printer: &mut Self, &size: &i64| {
            _ = if size == Type::DYNAMIC { printer.text("?") } else { printer.integer(size) }
        };
        self.text("strided<[").list(strides, size).text("]");
        if offset != 0 {
            size(self.text(", offset: "), &offset);
        }
        self.text(">")
    }
}

/// The text of each expression, and how tightly it binds.
fn expressions(steps: &[AffineStep]) -> Vec<(String, u8)> {
    let mut stack: Vec<(String, u8)> = Vec::new();
    for &step in steps {
        let mut operand = |level: u8| match stack.pop().unwrap_or_default() {
            (text, binds) if binds < level => format!("({text})"),
            (text, _) => text,
        };
        let written = match (step, OPERATORS.iter().find(|operator| operator.0 == step)) {
            (_, Some(&(_, operator, level))) => {
                let right = operand(level + 1);
                (operand(level) + " " + operator + " " + &right, level)
            }
            (AffineStep::Dimension(index), _) => (format!("d{index}"), TIGHTEST),
            (AffineStep::Symbol(index), _) => (format!("s{index}"), TIGHTEST),
            (AffineStep::Constant(number), _) => (number.to_string(), TIGHTEST),
            _ => match operand(TIGHTEST) {
                number if number.starts_with(|first: char| first.is_ascii_digit()) => {
                    (format!("-({number})"), TIGHTEST)
                }
                other => (format!("-{other}"), TIGHTEST),
            },
        };
        stack.push(written);
    }
    stack
}
