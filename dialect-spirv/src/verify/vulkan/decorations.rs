//! Holds each decoration against the `vulkan_rules` of its spec.

use opsmith_ir::__private::Circumstance;
use opsmith_ir::{Diagnostic, Trait, Type};
use opsmith_lean::LeanMap;

use crate::enums::{DecorationKind as Kind, ExecutionModel, StorageClass};
use crate::target::survey::{Global, Mark};
use crate::verify::Checker;

impl Checker<'_> {
    pub(super) fn check_vulkan_decorations(&self) {
        let (ir, survey) = (self.ir, self.survey);
        for &(ty, user) in &survey.types {
            for (position, member) in survey.members(ty) {
                for rule in survey
                    .member_marks(ty, position)
                    .0
                    .iter()
                    .filter_map(|&it| self.judge(it, Some(member), None, None))
                {
                    self.vulkan_type_fault(
                        ty,
                        user,
                        rule.code(),
                        format!("{} {}", self.member_name(ty, position), rule.message()),
                    );
                }
            }
        }
        for &op in &survey.decorated_ops {
            if ir.has_trait(op, Trait::named("DeclaresVariable")) {
                continue;
            }
            for &mark in survey.marks(op).0 {
                let Some(rule) = self.judge(mark, None, None, None) else { continue };
                self.vulkan_fault(op, rule.code(), format!("{} {}", self.op_name(op), rule.message()));
            }
        }
        // Many variables may share a wide struct.
        let mut bindings = LeanMap::new();
        for variable in self.variables() {
            let inherited =
                variable.data.and_then(|data| *bindings.entry(data).or_insert_with(|| self.member_binding(data)));
            self.check_marks_of(&variable, inherited);
        }
        for entry in &self.entries.list {
            for global in self.interface(entry) {
                let judge = |mark, model| self.judge(mark, global.data, Some(global.class), model);
                for &mark in survey.marks(global.op).0 {
                    let (None, Some(rule)) = (judge(mark, None), judge(mark, Some(entry.stage.model))) else {
                        continue;
                    };
                    self.variable_fault(
                        global.op,
                        rule.code(),
                        format!("of {} {}", self.entry_name(entry.op), rule.message()),
                    );
                }
            }
        }
    }

    /// The first decoration on a member of `data` that binds a variable.
    fn member_binding(&self, data: Type) -> Option<Mark> {
        self.survey.members(data).find_map(|(position, _)| {
            self.survey
                .member_marks(data, position)
                .0
                .iter()
                .find(|mark| mark.enumerant.has(Trait::named("BindsVariable")))
                .copied()
        })
    }

    fn check_marks_of(&self, variable: &Global, inherited: Option<Mark>) {
        let (survey, marks) = (self.survey, self.survey.marks(variable.op));
        for &mark in marks.0.iter().chain(&inherited) {
            let Some(rule) = self.judge(mark, variable.data, Some(variable.class), None) else { continue };
            self.variable_fault(variable.op, rule.code(), rule.message());
        }
        let is_built_in = survey.built_ins_of(variable).next().is_some();
        for kind in [Kind::Location, Kind::Component] {
            if marks.has(kind) && is_built_in {
                let what = format!("is a built-in, so it cannot have the decoration {kind:?}");
                self.variable_fault(variable.op, standalone!("Location-04915"), what);
            }
        }
    }

    /// The first rule that `mark` breaks, as a clause about its holder.
    fn judge(
        &self,
        mark: Mark,
        data: Option<Type>,
        class: Option<StorageClass>,
        model: Option<ExecutionModel>,
    ) -> Option<Diagnostic> {
        mark.enumerant.facts().usage?;
        let [data, element] = [data, data.map(|data| self.survey.innermost(data))].map(Circumstance::Type);
        let [number, class, model] =
            [mark.number, class.map(|it| it.value()), model.map(|it| it.value())].map(Circumstance::Number);
        let rule = self.broken_rule(mark.kind(), &[data, element, number, class, model])?;
        Some(rule.prefixed(&format!("has the decoration {:?}: ", mark.kind())))
    }
}
