//! Statements. The builder knows which loop or switch a `break` leaves, so the compiler keeps no stack of them.

use opsmith_spirv::prelude::*;

use crate::compiler::{Compiler, Meaning};

impl Compiler<'_> {
    pub(crate) fn block(&mut self, b: &mut Builder<'_>) -> Result<(), Error> {
        self.tokens.expect("{")?;
        self.statements(b)?;
        self.tokens.expect("}")
    }

    /// Compiles up to the end of a block or of a case, in a scope of its own.
    fn statements(&mut self, b: &mut Builder<'_>) -> Result<(), Error> {
        let outer = self.names.len();
        while !matches!(self.tokens.peek(), "}" | "case" | "default") {
            if b.is_terminated() {
                return Err(self.tokens.error("nothing reaches this statement"));
            }
            let location = self.tokens.location(b);
            b.set_source(location);
            match self.tokens.peek() {
                "if" => self.if_statement(b)?,
                "while" => self.while_statement(b)?,
                "for" => self.for_statement(b)?,
                "switch" => self.switch_statement(b)?,
                _ => self.simple_statement(b)?,
            }
        }
        self.names.truncate(outer);
        Ok(())
    }

    fn simple_statement(&mut self, b: &mut Builder<'_>) -> Result<(), Error> {
        if self.tokens.eat("break") {
            b.break_out(&[])?;
        } else if self.tokens.eat("continue") {
            b.continue_loop(&[])?;
        } else if self.tokens.eat("discard") {
            Kill::build(b)?;
        } else if self.tokens.eat("let") {
            let name = self.tokens.name()?;
            self.tokens.expect("=")?;
            let value = self.expression(b)?;
            let variable = new_variable(b, name, value)?;
            self.names.push((name, Meaning::Variable(variable)));
        } else {
            let pointer = self.place(b)?;
            self.tokens.expect("=")?;
            let value = self.expression(b)?;
            Store::build(b, pointer, value)?;
        }
        self.tokens.expect(";")
    }

    fn if_statement(&mut self, b: &mut Builder<'_>) -> Result<(), Error> {
        self.tokens.expect("if")?;
        let condition = self.expression(b)?;
        let mut open = b.begin_if(condition)?;
        self.block(b)?;
        if self.tokens.eat("else") {
            b.begin_else(&mut open, &[])?;
            self.block(b)?;
        }
        b.end_if(open, &[]).map(drop)
    }

    fn while_statement(&mut self, b: &mut Builder<'_>) -> Result<(), Error> {
        self.tokens.expect("while")?;
        let open = b.begin_loop(&[])?;
        let condition = self.expression(b)?;
        b.break_loop_unless(condition, &[])?;
        self.block(b)?;
        b.end_loop(open, &[]).map(drop)
    }

    /// `for i in start, end { ... }`, which stops short of `end`.
    fn for_statement(&mut self, b: &mut Builder<'_>) -> Result<(), Error> {
        self.tokens.expect("for")?;
        let name = self.tokens.name()?;
        self.tokens.expect("in")?;
        let start = self.expression(b)?;
        self.tokens.expect(",")?;
        let (end, counter, head) = (self.expression(b)?, new_variable(b, name, start)?, b.source());

        let open = b.begin_loop(&[])?;
        let index = Load::build(b, counter)?;
        let goes_on = SLessThan::build(b, index, end)?;
        b.break_loop_unless(goes_on, &[])?;
        self.names.push((name, Meaning::Value(index)));
        self.block(b)?;
        self.names.pop();
        b.set_source(head);
        b.begin_continuing(&open, &[])?;
        let next = IAdd::build(b, index, 1i32)?;
        Store::build(b, counter, next)?;
        b.end_loop(open, &[]).map(drop)
    }

    /// As in C, a case falls into the next unless it ends in `break`.
    fn switch_statement(&mut self, b: &mut Builder<'_>) -> Result<(), Error> {
        self.tokens.expect("switch")?;
        let selector = self.expression(b)?;
        let mut open = b.begin_switch(selector)?;
        self.tokens.expect("{")?;
        while !self.tokens.eat("}") {
            if self.tokens.eat("default") {
                b.begin_default(&mut open)?;
            } else {
                self.tokens.expect("case")?;
                let mut literals = vec![self.tokens.number()?];
                while self.tokens.eat(",") {
                    literals.push(self.tokens.number()?);
                }
                b.begin_case(&mut open, &literals)?;
            }
            self.tokens.expect(":")?;
            self.statements(b)?;
        }
        b.end_switch(open, &[]).map(drop)
    }
}

fn new_variable(b: &mut Builder<'_>, name: &str, value: Value) -> Result<Value, Error> {
    let variable = b.variable(b.value_type(value))?;
    b.set_name(variable, name);
    Store::build(b, variable, value)?;
    Ok(variable)
}
