//! The signature and the body of a function.

use opsmith_lean::Gather;

use super::{Argument, Parser};
use crate::text::words::RESULT_ATTRS;
use crate::{Attr, Diagnostic, Type};

/// A function's arguments, as [`Parser::signature`] read them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature<'a> {
    /// The arguments, in order.
    pub arguments: Vec<Argument<'a>>,
    /// The function's type.
    pub ty: Type,
}

impl<'a> Parser<'a> {
    /// Takes `(%a: i32 {dictionary}, ...) -> type`, or the same with no names, and makes it the type of the op's
    /// result. The dictionaries of the function's results go to the attribute `res_attrs`.
    pub fn signature(&mut self) -> Result<Signature<'a>, Diagnostic> {
        let mut arguments: Vec<Argument> = Vec::new();
        self.list("(", ")", |parser| {
            let is_named = arguments.first().map_or(parser.at("%"), |first| first.name.is_some());
            let unnamed =
                Argument { name: None, position: parser.at, location: None, ty: Type::NONE, attrs: Attr::EMPTY };
            arguments.push(if is_named { parser.argument() } else { parser.argument_after_name(unnamed) }?);
            Ok(())
        })?;
        let (mut results, mut dictionaries) = (Vec::new(), Vec::new());
        if self.eat("->") {
            if self.at("(") {
                self.list("(", ")", |parser| {
                    results.push(parser.ty()?);
                    parser.optional_dictionary().map(|attrs| dictionaries.push(attrs))
                })?;
            } else {
                results.push(self.ty()?);
            }
        }
        if dictionaries.iter().any(|&attrs| attrs != Attr::EMPTY) {
            let dictionaries = self.ir.array_attr(&dictionaries);
            self.set_attribute(RESULT_ATTRS, dictionaries);
        }
        let inputs: Vec<Type> = arguments.iter().map(|argument| argument.ty).gather();
        let ty = self.ir.function_type(&inputs, &results);
        self.frame.add_result(0, ty);
        Ok(Signature { arguments, ty })
    }

    /// Takes a function's body into its first region. With no body, the function is a declaration: its entry block
    /// has the arguments and no ops.
    pub fn function_body(&mut self, signature: &Signature<'a>) -> Result<(), Diagnostic> {
        if !self.at("{") {
            return self.declaration(&signature.arguments);
        }
        if let Some(unnamed) = signature.arguments.iter().find(|argument| argument.name.is_none()) {
            return Err(self.error_at(unnamed.position, "the arguments of a function that has a body need names"));
        }
        if self.look_ahead(|parser| parser.eat("{") && parser.at("}")) {
            return Err(self.error("a function's body cannot be empty; a declaration has no braces"));
        }
        self.region_of(0, &signature.arguments, false).map(drop)
    }

    fn declaration(&mut self, arguments: &[Argument<'a>]) -> Result<(), Diagnostic> {
        let region = self.ir.create_region();
        let block = self.ir.append_block(region);
        self.frame.regions.push((0, region));
        self.open_scope(Some(region), false);
        self.isolate_scope(self.frame.start);
        arguments.iter().try_for_each(|argument| self.add_argument(block, argument))?;
        self.close_scope()
    }
}
