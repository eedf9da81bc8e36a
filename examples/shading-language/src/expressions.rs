//! Expressions. The builder infers their types, and reports a wrong one at the statement that has it.

use opsmith_spirv::prelude::*;

use crate::compiler::{Compiler, Meaning};

/// The binary operators, from those that bind least.
const LEVELS: [&[&str]; 3] = [&["==", "<"], &["+", "-"], &["*", "/", "%"]];

impl Compiler<'_> {
    pub(crate) fn expression(&mut self, b: &mut Builder<'_>) -> Result<Value, Error> {
        self.binary(b, &LEVELS)
    }

    fn binary(&mut self, b: &mut Builder<'_>, levels: &[&[&str]]) -> Result<Value, Error> {
        let [operators, tighter @ ..] = levels else { return self.component(b) };
        let mut left = self.binary(b, tighter)?;
        while operators.contains(&self.tokens.peek()) {
            let operator = self.tokens.take();
            let right = self.binary(b, tighter)?;
            left = apply(b, operator, left, right)?;
        }
        Ok(left)
    }

    fn component(&mut self, b: &mut Builder<'_>) -> Result<Value, Error> {
        let whole = self.primary(b)?;
        if !self.tokens.eat(".") {
            return Ok(whole);
        }
        let index = ["x", "y", "z", "w"].iter().position(|name| self.tokens.eat(name));
        let index = index.ok_or_else(|| self.tokens.error("expected `x`, `y`, `z` or `w`"))?;
        CompositeExtract::build(b, whole, &[index as u32])
    }

    fn primary(&mut self, b: &mut Builder<'_>) -> Result<Value, Error> {
        match self.tokens.peek() {
            "(" | "float" | "int" | "sample" | "vec2" | "vec3" | "vec4" => self.call(b),
            number if number.starts_with(|first: char| first.is_ascii_digit()) => self.literal(b),
            _ => match self.meaning()? {
                Meaning::Value(value) => self.tokens.name().map(|_| value),
                _ => self.place(b).and_then(|pointer| Load::build(b, pointer)),
            },
        }
    }

    pub(crate) fn literal(&mut self, ir: &mut Ir) -> Result<Value, Error> {
        Ok(match self.tokens.peek().contains('.') {
            true => ir.constant(self.tokens.number::<f32>()?),
            false => ir.constant(self.tokens.number::<i32>()?),
        })
    }

    /// A call of a built-in function. Brackets alone are the function with no name.
    fn call(&mut self, b: &mut Builder<'_>) -> Result<Value, Error> {
        let function = if self.tokens.peek() == "(" { "" } else { self.tokens.take() };
        self.tokens.expect("(")?;
        let mut arguments = vec![self.expression(b)?];
        while self.tokens.eat(",") {
            arguments.push(self.expression(b)?);
        }
        let (int, color) = (b.type_of::<i32>(), b.type_of::<[f32; 4]>());
        let result = match (function, &arguments[..]) {
            ("", &[value]) => value,
            ("float", &[value]) => ConvertSToF::build_as(b, Type::F32, value)?,
            ("int", &[value]) => ConvertFToS::build_as(b, int, value)?,
            ("sample", &[texture, at]) => ImageSampleImplicitLod::build_as(b, color, texture, at)?,
            ("vec2", [_, _]) | ("vec3", [_, _, _]) | ("vec4", [_, _, _, _]) => {
                let ty = b.vector(Type::F32, arguments.len() as u32);
                match arguments.iter().all(|&value| b.is_constant(value)) {
                    true => b.constant_composite(ty, &arguments)?,
                    false => CompositeConstruct::build_as(b, ty, &arguments)?,
                }
            }
            _ => return Err(self.tokens.error("this is the wrong number of arguments")),
        };
        self.tokens.expect(")").map(|()| result)
    }

    /// The pointer to a variable, or to an item of a buffer.
    pub(crate) fn place(&mut self, b: &mut Builder<'_>) -> Result<Value, Error> {
        match self.meaning()? {
            Meaning::Value(_) => Err(self.tokens.error("this cannot be assigned to")),
            Meaning::Variable(pointer) => self.tokens.name().map(|_| pointer),
            Meaning::Buffer(buffer) => {
                self.tokens.name()?;
                self.tokens.expect("[")?;
                let (items, index) = (b.constant(0u32), self.expression(b)?);
                self.tokens.expect("]")?;
                AccessChain::build(b, buffer, &[items, index])
            }
        }
    }

    /// What the next token names.
    fn meaning(&self) -> Result<Meaning, Error> {
        let found = self.names.iter().rfind(|(name, _)| *name == self.tokens.peek());
        found.map(|&(_, meaning)| meaning).ok_or_else(|| self.tokens.error("expected a name that has been declared"))
    }
}

fn apply(b: &mut Builder<'_>, operator: &str, left: Value, right: Value) -> Result<Value, Error> {
    let (left_type, right_type) = (b.value_type(left), b.value_type(right));
    match (operator, b.element_type(left_type) == Type::F32) {
        ("==", true) => FOrdEqual::build(b, left, right),
        ("==", false) => IEqual::build(b, left, right),
        ("<", true) => FOrdLessThan::build(b, left, right),
        ("<", false) => SLessThan::build(b, left, right),
        ("+", true) => FAdd::build(b, left, right),
        ("+", false) => IAdd::build(b, left, right),
        ("-", true) => FSub::build(b, left, right),
        ("-", false) => ISub::build(b, left, right),
        ("*", true) if left_type != right_type => VectorTimesScalar::build(b, left, right),
        ("*", true) => FMul::build(b, left, right),
        ("*", false) => IMul::build(b, left, right),
        ("/", true) => FDiv::build(b, left, right),
        ("/", false) => SDiv::build(b, left, right),
        (_, true) => FMod::build(b, left, right),
        (_, false) => SMod::build(b, left, right),
    }
}
