//! Affine maps, integer sets and strided layouts.

use opsmith_lean::LeanMap;

use super::{Parsed, Parser};
use crate::affine::{OPERATORS, TIGHTEST};
use crate::{AffineStep, Attr, AttrData, Type};

/// The names that a map or a set has declared, and its steps so far.
#[derive(Default)]
struct Expressions<'a> {
    names: LeanMap<&'a str, AffineStep>,
    steps: Vec<AffineStep>,
}

impl<'a> Parser<'a> {
    /// Takes `affine_map<(d0)[s0] -> (d0 + s0)>` or `affine_set<(d0) : (d0 >= 0)>`.
    pub(super) fn affine(&mut self) -> Parsed<Attr> {
        let (is_set, mut all) = (self.word()? == "affine_set", Expressions::default());
        self.expect("<")?;
        let dimensions = self.affine_names(["(", ")"], AffineStep::Dimension, &mut all)?;
        let symbols = if self.at("[") { self.affine_names(["[", "]"], AffineStep::Symbol, &mut all)? } else { 0 };
        self.expect(if is_set { ":" } else { "->" })?;
        self.list("(", ")", |parser| {
            parser.affine_expression(1, &mut all)?;
            if is_set {
                let comparison = parser.affine_operator(0).ok_or_else(|| parser.expected("'>=', '<=' or '=='"))?;
                parser.affine_expression(1, &mut all)?;
                all.steps.push(comparison);
            }
            Ok(())
        })?;
        self.expect(">")?;
        Ok(self.ir.intern_attr(match is_set {
            true => AttrData::IntegerSet { dimensions, symbols, constraints: &all.steps },
            false => AttrData::AffineMap { dimensions, symbols, results: &all.steps },
        }))
    }

    fn affine_names(
        &mut self,
        [open, close]: [&str; 2],
        step: fn(u32) -> AffineStep,
        all: &mut Expressions<'a>,
    ) -> Parsed<u32> {
        let mut count = 0;
        self.list(open, close, |parser| {
            let (start, name) = (parser.at, parser.word()?);
            count += 1;
            match all.names.insert(name, step(count - 1)) {
                Some(_) => Err(parser.error_at(start, format!("'{name}' is declared twice"))),
                None => Ok(()),
            }
        })?;
        Ok(count)
    }

    fn affine_operator(&mut self, level: u8) -> Option<AffineStep> {
        let is_next = |text: &str| if level == 0 { self.rest().starts_with(text.as_bytes()) } else { self.at(text) };
        let &(step, text, _) = OPERATORS.iter().find(|&&(_, text, binds)| binds == level && is_next(text))?;
        self.advance(self.at + text.len());
        Some(step)
    }

    /// Takes an expression whose operators bind at least as tightly as `level`, and says whether it has a dimension.
    fn affine_expression(&mut self, level: u8, all: &mut Expressions<'a>) -> Parsed<bool> {
        if level == TIGHTEST {
            return self.nested(|parser| parser.affine_operand(all));
        }
        let mut left_varies = self.affine_expression(level + 1, all)?;
        while let Some(step) = self.affine_operator(level) {
            let (start, right_varies) = (self.at, self.affine_expression(level + 1, all)?);
            if level == 2 && right_varies && (left_varies || step != AffineStep::Multiply) {
                return Err(self.error_at(start, "this is not affine: only constants and symbols may stand here"));
            }
            left_varies |= right_varies;
            all.steps.push(step);
        }
        Ok(left_varies)
    }

    fn affine_operand(&mut self, all: &mut Expressions<'a>) -> Parsed<bool> {
        let (step, varies) = if self.eat("(") {
            let varies = self.affine_expression(1, all)?;
            return self.expect(")").map(|()| varies);
        } else if self.byte(self.at + usize::from(self.peek() == b'-')).is_ascii_digit() {
            (AffineStep::Constant(self.integer()?), false)
        } else if self.eat("-") {
            (AffineStep::Negate, self.affine_expression(TIGHTEST, all)?)
        } else {
            let known = self.peek_word().and_then(|name| all.names.get(name).copied());
            let step = known.ok_or_else(|| self.expected("a dimension, a symbol or a number"))?;
            self.word()?;
            (step, matches!(step, AffineStep::Dimension(_)))
        };
        all.steps.push(step);
        Ok(varies)
    }

    /// Takes `<[4, 1], offset: ?>`.
    pub(super) fn strided(&mut self) -> Parsed<Attr> {
        let size = |parser: &mut Self| if parser.eat("?") { Ok(Type::DYNAMIC) } else { parser.integer() };
        let (mut strides, mut offset) = (Vec::new(), 0);
        self.expect("<")?;
        self.list("[", "]", |parser| size(parser).map(|stride| strides.push(stride)))?;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = size(self)?;
        }
        self.expect(">").map(|()| self.ir.intern_attr(AttrData::Strided { strides: &strides, offset }))
    }
}
