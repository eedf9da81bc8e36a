//! The checks that depend only on an op's kind, types, attributes and constants, and are therefore remembered.

use super::{Verifier, fields};
use crate::descriptor::{AttrKind, Descriptor, Field, Spelling};
use crate::rules;
use crate::{Attr, Diagnostic, Ir, Op, Trait, TypeData, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Failed,
    Passed,
    /// The same signature has passed before.
    Known,
}

impl Verifier<'_> {
    /// Checks fields and rules, unless an op with the same signature has passed.
    pub(super) fn check_signature(&mut self, op: Op) -> Verdict {
        if self.verified.signatures.look_up(self.ir, op) {
            return Verdict::Known;
        }
        let ir = self.ir;
        let found_before = self.found.len();
        let mut faults = Vec::new();
        fields::check_op(ir, op, &mut faults);
        if !faults.is_empty() {
            self.is_malformed = true;
            for message in faults {
                self.fault(op, message);
            }
            return Verdict::Failed;
        }
        let values = ir.field_operands(op).iter().chain(ir.results(op));
        for attr in values.map(|&value| ir.value_type(value).into()).chain(ir.properties(op).flatten()) {
            self.check_interned(op, attr);
        }
        let mut broken = Vec::new();
        fields::check_enum_parameters(ir, op, &mut broken);
        check_enum_operands(ir, op, &mut broken);
        rules::check_op(ir, op, &mut broken);
        for diagnostic in broken {
            self.report(op, diagnostic);
        }
        if self.found.len() > found_before {
            return Verdict::Failed;
        }
        if ir.registry().takes_shortcuts() {
            self.verified.signatures.insert_last();
        }
        Verdict::Passed
    }

    /// Checks the fields that name a symbol or a block: whether they can depends on more than types.
    pub(super) fn check_references(&mut self, op: Op, descriptor: &Descriptor) {
        let ir = self.ir;
        for (index, field) in descriptor.operands().iter().enumerate() {
            let is_local = |&&value: &&Value| !ir.is_constant(value) && !is_at_module_scope(ir, ir.resolve(value));
            if field.kind == Spelling::Symbol && ir.operand_field(op, index).iter().any(|value| is_local(&value)) {
                self.fault(op, format!("`{}` must be a constant or be defined at module scope", field.name));
            }
        }
        let region = ir.parent_block(op).and_then(|block| ir.parent_region(block));
        for (field, attr) in descriptor.attributes().iter().zip(ir.properties(op)) {
            if field.kind == AttrKind::Block
                && attr.and_then(Attr::as_block).is_some_and(|block| ir.parent_region(block) != region)
            {
                self.fault(op, format!("`{}` must be a block of the op's own region", field.name));
            }
        }
    }
}

/// A value that is not defined, or whose op is in no block, is left for the check of its use to report.
fn is_at_module_scope(ir: &Ir, value: Value) -> bool {
    match ir.value_def(value) {
        crate::ValueDef::Result(op) => ir
            .parent_op(op)
            .is_none_or(|parent| ir.has_trait(parent, Trait::SymbolTable) || ir.has_trait(parent, Trait::Unregistered)),
        crate::ValueDef::Argument(_) => false,
        _ => true,
    }
}

/// An operand that text spells as an enumerant is a 32-bit integer and, where it is a constant, one of the enum's.
fn check_enum_operands(ir: &Ir, op: Op, broken: &mut Vec<Diagnostic>) {
    for (index, field) in ir.descriptor(op).operands().iter().enumerate() {
        let &Field { name, kind: Spelling::Enum(of), .. } = field else { continue };
        for &value in ir.operand_field(op, index) {
            let (ty, kind) = (ir.value_type(value), of.name());
            if !matches!(ir.type_data(ty), TypeData::Int { width: 32, .. }) {
                let found = ir.show_type(ty);
                broken.push(Diagnostic::error(format!(
                    "`{name}` must be a 32-bit integer that holds a {kind}, but has type {found}"
                )));
            } else if let Some(number) = ir.constant_bits(value)
                && !of.is_mask()
                && ir.registry().enumerant(of, number as u32).is_none()
            {
                broken.push(Diagnostic::error(format!("`{name}` must be a {kind}, but none has the number {number}")));
            }
        }
    }
}
