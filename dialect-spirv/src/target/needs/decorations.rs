//! What decorations need, and the instructions that give them.

use opsmith_ir::descriptor::AttrKind;
use opsmith_ir::{Enumeration, Op, Type, Value, View};
use opsmith_tables::Situation;

use super::Finder;
use crate::decoration::Form;
use crate::enums::{BuiltIn, DecorationKind};
use crate::ops::AccessChain;
use crate::target::features::availability_of;
use crate::target::survey::{Facts, Mark};
use crate::type_model::Parts;

impl Finder<'_> {
    pub(super) fn decorations(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        for &op in &survey.decorated_ops {
            for &mark in survey.marks(op).0 {
                self.mark(mark, op, "OpDecorateId");
            }
            if survey.marks(op).has(DecorationKind::NonWritable)
                && let Some(class) = ir.result(op).and_then(|variable| survey.class_of(variable))
                && let Some(requirement) = self.class_needs(class, Situation::NonWritableVariable)
            {
                self.need(requirement, op);
            }
        }
        for &(argument, op) in &survey.arguments {
            for &mark in survey.marks(argument).0 {
                self.mark(mark, op, "OpDecorateId");
            }
        }
        if self.wants_advice && survey.any_type_has(Facts::BUILT_IN) {
            for op in survey.all::<AccessChain>() {
                self.selected_built_in(op.base_ptr(ir), op.indices(ir), op.id());
            }
        }
    }

    pub(super) fn type_decorations(&mut self, ty: Type, user: Op) {
        let survey = self.survey;
        for &mark in survey.type_marks(ty).0 {
            self.mark(mark, user, "OpDecorateId");
        }
        for &mark in survey.members(ty).flat_map(|(position, _)| survey.member_marks(ty, position).0) {
            // A built-in that no one insists on counts only where it is reached.
            let built_in = mark.number.filter(|_| mark.kind() == DecorationKind::BuiltIn).map(BuiltIn::from_value);
            if built_in.is_none_or(|it| availability_of(self.ir.registry(), it).enforced_in.is_none()) {
                self.member_mark(mark, user);
            }
        }
    }

    fn member_mark(&mut self, mark: Mark, op: Op) {
        self.mark(mark, op, "OpMemberDecorateIdEXT");
    }

    /// `with_ids` is the instruction that gives the decoration if it takes ids.
    fn mark(&mut self, mark: Mark, op: Op, with_ids: &'static str) {
        self.enumerant(DecorationKind::DESCRIPTOR, mark.enumerant.value(), op, false);
        if let (Some(AttrKind::Enum(of)), Some(value)) =
            (mark.enumerant.parameters().last().map(|it| it.kind), mark.number)
        {
            self.enumerant(of, value, op, false);
        }
        match mark.form {
            Form::Plain => {}
            Form::Strings => self.absorbed("OpDecorateString", op, true),
            Form::Ids => self.absorbed(with_ids, op, false),
        }
    }

    /// What a built-in member needs, if an access chain selects one.
    fn selected_built_in(&mut self, base: Value, indices: &[Value], op: Op) {
        let (survey, ir) = (self.survey, self.ir);
        let mut reached = survey.pointee(ir.value_type(base));
        for &index in indices {
            let Some(ty) = reached.filter(|&ty| survey.facts(ty).has_any(Facts::BUILT_IN)) else { return };
            let position = ir.constant_bits(index).unwrap_or(0);
            for &mark in survey.member_marks(ty, position as usize).0 {
                self.member_mark(mark, op);
            }
            reached = Parts::of(ir, ty).and_then(|parts| parts.get(position));
        }
    }
}
