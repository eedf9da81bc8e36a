//! Built-in variables: holds each against the rules that its spec gives for its type, storage class and stage.

use opsmith_ir::__private::Circumstance;
use opsmith_ir::{Enumeration, Op, Trait, Type};
use rustc_hash::FxHashSet;

use crate::enums::{BuiltIn, DecorationKind, ExecutionModel as Model, StorageClass as Class};
use crate::layout::array_element;
use crate::ops::Store;
use crate::target::needs::VULKAN_RULES;
use crate::target::survey::{Facts, Global};
use crate::verify::entry_points::Entry;
use crate::verify::{Checker, INTERFACE};

const PER_VERTEX: Trait = Trait::named("PerVertex");
const PER_PATCH: Trait = Trait::named("PerPatch");
const HAS_ARRAYED_BUILT_INS: Trait = Trait::named("HasArrayedBuiltIns");

/// As much as is known of one use of a built-in: the `context` of its enum.
#[derive(Clone, Copy, Default)]
struct Use {
    data: Option<Type>,
    storage: Option<Class>,
    model: Option<Model>,
}

impl Use {
    fn holding(data: Type) -> Use {
        Use { data: Some(data), ..Use::default() }
    }
}

impl Checker<'_> {
    pub(super) fn check_built_ins(&self) {
        let survey = self.survey;
        self.check_built_in_types();
        let is_misplaced: Vec<bool> = survey.globals.iter().map(|global| self.check_built_in_class(global)).collect();
        let mut checked = FxHashSet::default();
        for (position, function) in survey.functions.iter().enumerate() {
            for entry in self.entries.reaching(position) {
                for &(global, user) in &function.globals {
                    if !is_misplaced[global] && checked.insert((global, entry.stage.model)) {
                        self.check_built_in_stage(&survey.globals[global], user, entry);
                    }
                }
            }
        }
        self.entries.list.iter().for_each(|entry| self.check_repeated_built_ins(entry));
        self.check_depth_writes();
    }

    /// The first rule of `built_in` that `used` breaks, as a clause about its holder.
    fn breach(&self, built_in: BuiltIn, used: Use) -> Option<String> {
        let enumerant = self.ir.registry().enumerant(BuiltIn::DESCRIPTOR, built_in.value())?;
        let [storage, model] = [used.storage.map(Class::value), used.model.map(Model::value)].map(Circumstance::Number);
        let context = [Circumstance::Type(used.data), storage, model];
        let found = enumerant.breaches(self.ir, VULKAN_RULES, &context);
        found.first().map(|breach| format!("the built-in {built_in:?}: {}", breach.message()))
    }

    fn check_built_in_types(&self) {
        let (ir, survey) = (self.ir, self.survey);
        for &(ty, user) in survey.types.iter().filter(|&&(ty, _)| survey.facts(ty).has_any(Facts::BUILT_IN)) {
            for (position, member) in survey.members(ty) {
                let built_in = survey.member_marks(ty, position).built_in();
                if let Some(what) = built_in.and_then(|built_in| self.breach(built_in, Use::holding(member))) {
                    self.type_fault(ty, user, format!("in Vulkan, {} is {what}", self.member_name(ty, position)));
                }
            }
        }
        for &op in &survey.decorated_ops {
            let (Some(built_in), Some(value)) = (survey.marks(op).built_in(), ir.result(op)) else { continue };
            let data = survey.pointee(ir.value_type(value)).unwrap_or(ir.value_type(value));
            let name = || if ir.is_constant(value) { self.named("the constant", value) } else { self.variable(op) };
            // Whether the others are in arrays depends on the stage that uses them.
            if !self.is(built_in, PER_VERTEX)
                && let Some(what) = self.breach(built_in, Use::holding(data))
            {
                self.fault(op, format!("in Vulkan, {} is {what}", name()));
            } else if self.is(built_in, PER_PATCH) && !survey.marks(op).has(DecorationKind::Patch) {
                let what = format!("is the built-in {built_in:?}, so it needs the decoration Patch");
                self.fault(op, format!("in Vulkan, {} {what}", name()));
            }
        }
    }

    /// Says whether it found a fault.
    fn check_built_in_class(&self, global: &Global) -> bool {
        let used = Use { storage: Some(global.class), ..Use::default() };
        let Some(what) = self.survey.built_ins_of(global).find_map(|it| self.breach(it, used)) else { return false };
        self.fault(global.op, format!("in Vulkan, {} has {what}", self.variable(global.op)));
        true
    }

    fn check_built_in_stage(&self, global: &Global, user: Op, entry: &Entry) {
        let model = entry.stage.model;
        let own = self.survey.marks(global.op).built_in().filter(|&own| self.is(own, PER_VERTEX));
        if let Some((own, data)) = own.zip(global.data)
            && let Some(what) = self.breach(own, Use::holding(data))
        {
            let element = array_element(self.ir, data).filter(|_| self.is(model, HAS_ARRAYED_BUILT_INS));
            if element.is_none_or(|element| self.breach(own, Use::holding(element)).is_some()) {
                return self.fault(global.op, format!("in Vulkan, {} is {what}", self.variable(global.op)));
            }
        }
        let used = Use { data: None, storage: Some(global.class), model: Some(model) };
        if let Some(what) = self.survey.built_ins_of(global).find_map(|built_in| self.breach(built_in, used)) {
            self.fault(user, format!("in Vulkan, {} uses {what}", self.entry_name(entry.op)));
        }
    }

    fn check_repeated_built_ins(&self, entry: &Entry) {
        let mut seen = FxHashSet::default();
        for global in self.interface(entry).filter(|global| self.is(global.class, INTERFACE)) {
            let class = global.class;
            if let Some(built_in) = self.survey.built_ins_of(&global).find(|&it| !seen.insert((it, class))) {
                let what = format!("cannot have the built-in {built_in:?} twice in {class:?}");
                self.fault(entry.op, format!("in Vulkan, {} {what}", self.entry_name(entry.op)));
            }
        }
    }

    fn check_depth_writes(&self) {
        let is_depth = |global: &Global| self.survey.marks(global.op).built_in() == Some(BuiltIn::FragDepth);
        let has_depth = self.survey.globals.iter().any(is_depth);
        for store in self.survey.all::<Store>().filter(|_| has_depth) {
            if self.survey.global(store.ptr(self.ir)).as_ref().is_some_and(is_depth) {
                let reason = "writes FragDepth, which needs the mode DepthReplacing";
                self.forbid(store.into(), |stage| stage.model == Model::Fragment && !stage.replaces_depth, reason);
            }
        }
    }
}
