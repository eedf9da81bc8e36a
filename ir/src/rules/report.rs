//! Runs a definition's checks, and says what a broken one found.

use opsmith_lean::{Collection, Gather};

use super::table::{Check, Node, any_node, fields_read};
use super::term::Frame;
use crate::descriptor::{AttrKind, EnumDescriptor, Spelling};
use crate::{Attr, AttrData, Diagnostic, Ir, Trait, Value};

impl<'a> Frame<'a> {
    /// This frame at the first position where `check` is broken, if it is.
    pub(super) fn breach(&self, check: &Check) -> Option<Frame<'a>> {
        match self.node(check.condition) {
            Node::Each(count, inner) => self.positions(count).find(|frame| frame.holds(inner) == Some(false)),
            _ => (self.holds(check.condition) == Some(false)).then_some(*self),
        }
    }

    /// Reports each broken check, but not those about a field that an earlier one has found to be wrong.
    pub(super) fn report_breaches(&self, found: &mut Vec<Diagnostic>) {
        self.report_breaches_of(self.rules().checks, found);
    }

    pub(super) fn report_breaches_of(&self, checks: &[Check], found: &mut Vec<Diagnostic>) {
        let mut blamed = Vec::new();
        for check in checks {
            let Some(frame) = self.breach(check) else { continue };
            let mut fields = Vec::new();
            fields_read(self.rules(), check.condition, &mut fields);
            let names: Vec<&str> = fields.iter().map(|&field| self.field_name(field)).gather();
            let is_new = !names.iter().any(|name| blamed.contains(name));
            blamed.extend(names);
            if !is_new {
                continue;
            }
            let mut findings: Vec<String> = Vec::new();
            // A type is shown whole, so its parameters need no words.
            for field in fields.into_iter().filter(|_| self.subject.is_none()) {
                findings.add_all(frame.finding(field, check).filter(|finding| !findings.contains(finding)));
            }
            let breach = Diagnostic::error(match &findings[..] {
                [] => check.words.to_owned(),
                [only] => format!("{}, but {only}", check.words),
                [most @ .., last] => format!("{}, but {} and {last}", check.words, most.join(", ")),
            });
            found.push(breach.with_code(check.code));
        }
    }

    fn field_name(&self, node: Node) -> &'static str {
        match node {
            Node::Operand(field) | Node::OperandValue(field) => self.descriptor.operands()[field].name,
            Node::Result(field) => self.descriptor.results()[field].name,
            Node::Attribute(field) => self.descriptor.attributes()[field].name,
            _ => "",
        }
    }

    /// What the field that `node` reads holds, in words.
    fn finding(&self, node: Node, check: &Check) -> Option<String> {
        let (ir, name) = (self.ir, self.field_name(node));
        if let Node::Attribute(field) = node {
            let held = match (self.attribute(field), self.descriptor.attributes()[field].kind) {
                (None, _) => "absent".to_owned(),
                // An enumerant's context has bare numbers.
                (Some(attr), AttrKind::Enum(of)) if let AttrData::Int { bits, .. } = ir.attr_data(attr) => {
                    show_enumerant(ir, of, bits as u32)
                }
                (Some(attr), _) => show_attr(ir, attr),
            };
            return Some(format!("`{name}` is {held}"));
        }
        let count = self.values(node)?.len();
        let Some(value) = self.value(node) else {
            return Some(if count == 0 {
                format!("`{name}` is absent")
            } else {
                format!("`{name}` has {count} in all")
            });
        };
        let place = if self.is_variadic(node) { format!("#{} (of {count}) in ", self.position) } else { String::new() };
        let subject =
            format!("{place}`{name}`{}", debug_name(ir, value).map_or(String::new(), |name| format!(" ({name})")));
        let Node::OperandValue(field) = node else {
            return Some(format!("{subject} has type {}", ir.show_type(ir.value_type(value))));
        };
        let asks_for_maker = any_node(self.rules(), check.condition, |node| matches!(node, Node::MadeBy(..)));
        if let Some(maker) = ir.defining_op(ir.resolve(value)).filter(|_| asks_for_maker) {
            return Some(format!("{subject} comes from '{}'", ir.descriptor(maker).name()));
        }
        let held = match (ir.constant_of(value), ir.constant_bits(value), self.descriptor.operands()[field].kind) {
            (_, Some(bits), Spelling::Enum(of)) => show_enumerant(ir, of, bits as u32),
            (Some(attr), ..) => show_attr(ir, attr),
            _ if ir.is_constant(value) => "a specialization constant".to_owned(),
            _ => "not a constant".to_owned(),
        };
        Some(format!("{subject} is {held}"))
    }
}

/// `%name` or `@name`, for a value that has a name.
pub(crate) fn debug_name(ir: &Ir, value: Value) -> Option<String> {
    let value = ir.resolve(value);
    let is_symbol = ir.defining_op(value).is_some_and(|op| ir.has_trait(op, Trait::Symbol));
    let name = ir.name(value).filter(|name| !name.is_empty())?;
    Some(format!("{}{}", if is_symbol { '@' } else { '%' }, name.escape_debug()))
}

pub(crate) fn show_enumerant(ir: &Ir, of: &EnumDescriptor, value: u32) -> String {
    let name = |part: u32| ir.registry().enumerant(of, part).map_or(part.to_string(), |found| found.text().to_owned());
    if value == 0 { name(0) } else { of.parts(value).map(name).gather::<Vec<_>>().join("|") }
}

/// An attribute for a message, where an enumerant needs no more than its name.
pub(crate) fn show_attr(ir: &Ir, attr: Attr) -> String {
    match ir.attr_data(attr) {
        AttrData::Enum { descriptor, value } => show_enumerant(ir, descriptor, value),
        _ => ir.show_attr(attr),
    }
}
