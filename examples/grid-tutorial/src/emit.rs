//! Turns the tree into IR. The `grid` ops are opaque: only a name, operands and results, which nothing checks.

use std::collections::HashMap;

use opsmith_ir::{AttrData, Block, Draft, Error, Ir, Location, Registry, Type, Value, func};

use crate::syntax::{Expression, Function, Statement, Token};

pub(crate) fn emit(functions: &[Function<'_>]) -> Result<Ir, Error> {
    let mut ir = Ir::new(&Registry::new());
    let top = ir.root().and_then(|module| ir.body_block(module)).expect("a new `Ir` holds an empty module");
    for function in functions {
        let any_grid = ir.tensor(Type::F64, None);
        let block = ir.create_block();
        let mut emitter = Emitter { ir: &mut ir, block, any_grid, variables: HashMap::new() };
        emitter.function(function, top)?;
    }
    Ok(ir)
}

struct Emitter<'a, 's> {
    ir: &'a mut Ir,
    block: Block,
    /// The type of a grid whose shape is not known.
    any_grid: Type,
    variables: HashMap<&'s str, Value>,
}

impl<'s> Emitter<'_, 's> {
    fn function(&mut self, function: &Function<'s>, top: Block) -> Result<(), Error> {
        for parameter in &function.parameters {
            self.variables.insert(parameter.text, self.ir.add_argument(self.block, self.any_grid));
        }
        let mut returns = false;
        for statement in &function.body {
            match statement {
                Statement::Let { name, shape, value } => {
                    let mut value = self.expression(value)?;
                    if let Some(shape) = shape {
                        let ty = self.ir.tensor(Type::F64, Some(shape));
                        let draft = self.draft("reshape", *name, &[value]);
                        value = self.append_value(draft, ty);
                    }
                    self.variables.insert(name.text, value);
                }
                Statement::Action { keyword, value } => {
                    let value = self.expression(value)?;
                    returns = keyword.text == "return";
                    let value = if returns { self.without_shape(value, *keyword) } else { value };
                    let draft = self.draft(keyword.text, *keyword, &[value]);
                    self.append(&draft);
                }
            }
        }
        if !returns {
            let draft = self.draft("return", function.name, &[]);
            self.append(&draft);
        }

        let inputs = vec![self.any_grid; function.parameters.len()];
        let (ty, location) =
            (self.ir.function_type(&inputs, returns.then_some(self.any_grid).as_slice()), self.location(function.name));
        let builder = &mut self.ir.at_end(top);
        builder.set_source(location);
        let symbol = func::Func::build_as(builder, ty)?;
        self.ir.set_name(symbol, function.name.text);
        let op: func::Func = self.ir.defined_by(symbol).expect("the function that was just built");
        self.ir.move_block(self.block, op.body(self.ir), None);
        Ok(())
    }

    fn expression(&mut self, expression: &Expression<'s>) -> Result<Value, Error> {
        match expression {
            Expression::Variable(name) => {
                let value = self.variables.get(name.text).copied();
                value.ok_or_else(|| name.error(format!("`{}` is not defined", name.text)).into())
            }
            Expression::Literal { start, shape, numbers } => {
                let ty = self.ir.tensor(Type::F64, Some(shape));
                let bits: Vec<u64> = numbers.iter().map(|number| number.to_bits()).collect();
                let draft = self.draft_with("constant", *start, &[], "value", AttrData::Dense { ty, bits: &bits });
                Ok(self.append_value(draft, ty))
            }
            Expression::Apply(token, arguments) => {
                let operands =
                    arguments.iter().map(|argument| self.expression(argument)).collect::<Result<Vec<_>, _>>()?;
                let types: Vec<Type> = operands.iter().map(|&operand| self.ir.value_type(operand)).collect();
                let (draft, ty) = match (token.text, &types[..]) {
                    ("*", &[lhs, rhs]) => {
                        (self.draft("mul", *token, &operands), if lhs == rhs { lhs } else { self.any_grid })
                    }
                    ("transpose", _) => (self.draft("transpose", *token, &operands), self.any_grid),
                    (callee, _) => {
                        let path = [self.ir.string_attr(callee)];
                        let operands: Vec<Value> = operands.iter().map(|&it| self.without_shape(it, *token)).collect();
                        (
                            self.draft_with("call", *token, &operands, "callee", AttrData::SymbolRef(&path)),
                            self.any_grid,
                        )
                    }
                };
                Ok(self.append_value(draft, ty))
            }
        }
    }

    /// Functions take and give grids of any shape.
    fn without_shape(&mut self, value: Value, at: Token<'_>) -> Value {
        if self.ir.value_type(value) == self.any_grid {
            return value;
        }
        let draft = self.draft("reshape", at, &[value]);
        self.append_value(draft, self.any_grid)
    }

    fn draft(&mut self, name: &str, at: Token<'_>, operands: &[Value]) -> Draft {
        let location = self.location(at);
        let mut draft = self.ir.opaque_draft(&format!("grid.{name}"), location);
        draft.set_operand_field(0, operands);
        draft
    }

    fn draft_with(&mut self, name: &str, at: Token<'_>, operands: &[Value], key: &str, value: AttrData<'_>) -> Draft {
        let (mut draft, value) = (self.draft(name, at, operands), self.ir.intern_attr(value));
        draft.attrs = self.ir.with_entry(draft.attrs, key, Some(value));
        draft
    }

    fn append(&mut self, draft: &Draft) -> &[Value] {
        let op = self.ir.create_op(draft);
        self.ir.move_op(op, self.block, None);
        self.ir.results(op)
    }

    fn append_value(&mut self, mut draft: Draft, ty: Type) -> Value {
        draft.result_types.push(ty);
        self.append(&draft)[0]
    }

    fn location(&mut self, token: Token<'_>) -> Location {
        self.ir.file_location(token.file, token.line, token.column)
    }
}
