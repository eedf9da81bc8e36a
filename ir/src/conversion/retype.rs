//! Gives every result, block argument and type attribute its converted type.

use rustc_hash::{FxHashMap, FxHashSet};

use super::TypeRule;
use crate::{Attr, AttrData, Diagnostic, Error, ErrorKind, Ir, Op, Type, Value, ValueDef};

pub(super) fn retype(ir: &mut Ir, rules: &[TypeRule<'_>], ops: &[Op]) -> Result<(), Error> {
    let mut converter = Converter { rules, done: FxHashMap::default() };
    let (mut failures, mut reported) = (Vec::new(), FxHashSet::default());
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

/// Works on attributes, since those hold types, and a dialect's type holds attributes.
struct Converter<'a, 'r> {
    rules: &'a [TypeRule<'r>],
    done: FxHashMap<Attr, Attr>,
}

impl Converter<'_, '_> {
    fn retype_op(&mut self, ir: &mut Ir, op: Op) -> Result<(), Diagnostic> {
        let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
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
            let converted = property.map(|attr| self.convert(ir, attr)).transpose()?;
            ir.set_property(op, field, converted);
        }
        Ok(())
    }

    fn convert_type(&mut self, ir: &mut Ir, ty: Type) -> Result<Type, Diagnostic> {
        Ok(self.convert(ir, ty.into())?.as_type().unwrap_or(ty))
    }

    /// Converts parts before the whole, with a stack of its own, since chains of types can be long.
    fn convert(&mut self, ir: &mut Ir, root: Attr) -> Result<Attr, Diagnostic> {
        let (mut pending, mut open) = (vec![(root, false)], FxHashSet::default());
        while let Some((attr, parts_are_done)) = pending.pop() {
            if parts_are_done {
                let converted = self.rebuild(ir, attr)?;
                self.done.insert(attr, converted);
            } else if !self.done.contains_key(&attr) && open.insert(attr) {
                if let Some(converted) = self.by_rule(ir, attr)? {
                    self.done.insert(attr, converted.into());
                } else {
                    pending.push((attr, true));
                    pending.extend(parts(ir, attr).into_iter().map(|part| (part, false)));
                }
            }
        }
        Ok(self.done[&root])
    }

    fn by_rule(&self, ir: &mut Ir, attr: Attr) -> Result<Option<Type>, Diagnostic> {
        let Some(ty) = attr.as_type() else { return Ok(None) };
        self.rules.iter().find_map(|rule| rule(ir, ty).transpose()).transpose()
    }

    /// `attr` with its converted parts. A part that is still open lies on a cycle, and counts as unchanged.
    fn rebuild(&self, ir: &mut Ir, attr: Attr) -> Result<Attr, Diagnostic> {
        let (mut parts, mut has_changed) = (parts(ir, attr), false);
        for part in &mut parts {
            let converted = self.done.get(part).copied().unwrap_or(*part);
            has_changed |= std::mem::replace(part, converted) != converted;
        }
        if !has_changed {
            return Ok(attr);
        }
        if let Some(ty) = attr.as_type().filter(|&ty| ir.is_declared_type(ty)) {
            let message = format!("the recursive type {} needs a rule of its own", ir.show_type(ty));
            return Err(Diagnostic::new(ErrorKind::Transform, message));
        }
        Ok(ir.with_parts(None, attr, &parts))
    }
}

/// Only arrays and types are entered: a literal would need new bits with its new type.
fn parts(ir: &Ir, attr: Attr) -> Vec<Attr> {
    match ir.attr_data(attr) {
        AttrData::Array(_) | AttrData::Type(_) => ir.parts_of(attr),
        _ => Vec::new(),
    }
}
