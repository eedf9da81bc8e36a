//! Gives every result, block argument and type attribute its converted type.

use opsmith_lean::{LeanMap, LeanSet};

use super::TypeRule;
use crate::parts::{Head, Rebuilder, Rules};
use crate::{Attr, AttrData, Diagnostic, Error, ErrorKind, Ir, Op, Type, Value, ValueDef};

pub(super) fn retype(ir: &mut Ir, rules: &[TypeRule<'_>], ops: &[Op]) -> Result<(), Error> {
    let mut converter = Converter(Rebuilder::new(TypeRules { rules, answers: LeanMap::new() }));
    let (mut failures, mut reported) = (Vec::new(), LeanSet::new());
    for &op in ops {
        // One refused type would otherwise be reported at each of its uses.
        if let Err(failure) = converter.retype_op(ir, op)
            && reported.insert(failure.message().to_owned())
        {
            failures.push(failure.prefixed(&format!("cannot convert '{}': ", ir.descriptor(op).name())).at(ir, op));
        }
    }
    Error::check(failures)
}

struct Converter<'a, 'r>(Rebuilder<TypeRules<'a, 'r>>);

/// Works on attributes, since those hold types, and a dialect's type holds attributes.
struct TypeRules<'a, 'r> {
    rules: &'a [TypeRule<'r>],
    /// What the rules have said of each type that they were asked about.
    answers: LeanMap<Type, Option<Result<Type, Diagnostic>>>,
}

impl Converter<'_, '_> {
    fn retype_op(&mut self, ir: &mut Ir, op: Op) -> Result<(), Diagnostic> {
        let blocks = ir.blocks_in(op);
        let defined: Vec<Value> = blocks.flat_map(|block| ir.arguments(block)).chain(ir.results(op)).copied().collect();
        for value in defined {
            let ty = self.convert_type(ir, ir.value_type(value))?;
            ir.set_value_type(value, ty);
        }
        for (position, operand) in ir.operands(op).to_vec().into_iter().enumerate() {
            if let ValueDef::Constant(attr) = ir.value_def(operand) {
                let ty = self.convert_type(ir, ir.value_type(operand))?;
                if ty != ir.value_type(operand) && ir.attr_type(attr).is_some() {
                    let message =
                        format!("a literal of type {} cannot be retyped", ir.show_type(ir.value_type(operand)));
                    return Err(Diagnostic::new(ErrorKind::Transform, message));
                }
                let constant = ir.intern_constant(ty, attr);
                ir.set_operand(op, position, constant);
            }
        }
        for (field, property) in ir.properties(op).enumerate().collect::<Vec<_>>() {
            let converted = property.map(|attr| self.0.get(ir, attr)).transpose()?;
            ir.set_property(op, field, converted);
        }
        Ok(())
    }

    fn convert_type(&mut self, ir: &mut Ir, ty: Type) -> Result<Type, Diagnostic> {
        Ok(self.0.get(ir, ty.into())?.as_type().unwrap_or(ty))
    }
}

impl TypeRules<'_, '_> {
    fn answer(&mut self, ir: &mut Ir, attr: Attr) -> Option<Result<Type, Diagnostic>> {
        let ty = attr.as_type()?;
        self.answers.entry(ty).or_insert_with(|| self.rules.iter().find_map(|rule| rule(ir, ty).transpose())).clone()
    }
}

impl Rules for TypeRules<'_, '_> {
    type Node = Attr;

    /// Only arrays and types are entered: a literal would need new bits with its new type.
    fn parts(&mut self, ir: &mut Ir, attr: Attr) -> Vec<Attr> {
        let is_entered = matches!(ir.attr_data(attr), AttrData::Array(_) | AttrData::Type(_));
        if is_entered && self.answer(ir, attr).is_none() { ir.parts_of(attr) } else { Vec::new() }
    }

    fn rebuild(&mut self, ir: &mut Ir, attr: Attr, parts: &[Attr]) -> Result<Attr, Diagnostic> {
        match self.answer(ir, attr) {
            Some(answer) => answer.map(Attr::from),
            None if parts.is_empty() => Ok(attr),
            None => Ok(ir.with_parts(None, attr, parts)),
        }
    }

    fn head(&mut self, ir: &mut Ir, attr: Attr) -> Option<Head> {
        Head::of(ir, attr.as_type()?).filter(|_| self.answer(ir, attr).is_none())
    }
}
