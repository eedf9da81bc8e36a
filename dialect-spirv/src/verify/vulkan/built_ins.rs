//! Built-in variables: holds each against the rules that its spec gives for its type, storage class and stage.

use opsmith_ir::__private::Circumstance;
use opsmith_ir::{Diagnostic, Op, Trait, Type, View};
use opsmith_lean::{Gather, LeanSet};

use crate::enums::{
    BuiltIn, DecorationKind, ExecutionModeKind as Mode, ExecutionModel as Model, StorageClass as Class,
};
use crate::layout::array_element;
use crate::ops::{Load, Store};
use crate::target::survey::{Facts, Global};
use crate::type_model::Parts;
use crate::verify::entry_points::{Entry, Stage};
use crate::verify::{Checker, INTERFACE};

const PER_VERTEX: Trait = Trait::named("PerVertex");
const PER_PATCH: Trait = Trait::named("PerPatch");
const HAS_ARRAYED_BUILT_INS: Trait = Trait::named("HasArrayedBuiltIns");

/// The modes that say what a mesh is made of, by how many vertices each primitive has.
const PRIMITIVES: [(u32, Trait); 3] =
    [(1, Trait::named("MakesPoints")), (2, Trait::named("MakesLines")), (3, Trait::named("MakesTriangles"))];

/// As much as is known of one use of a built-in: the `context` of its enum.
#[derive(Clone, Copy, Default)]
struct Use {
    data: Option<Type>,
    storage: Option<Class>,
    model: Option<Model>,
    loaded: Option<Type>,
    in_member: Option<bool>,
    per_primitive: Option<bool>,
    length: Option<u32>,
    primitives: Option<u32>,
    corners: Option<u32>,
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
        let is_misplaced: Vec<bool> = survey.globals.iter().map(|global| self.check_built_in_class(global)).gather();
        let mut checked = LeanSet::new();
        for (position, function) in survey.functions.iter().enumerate() {
            for entry in self.entries.reaching(position) {
                for &(global, user) in &function.globals {
                    if !is_misplaced[global] && checked.insert((global, entry.stage.model)) {
                        self.check_built_in_stage(&survey.globals[global], user, entry);
                    }
                }
            }
        }
        for entry in &self.entries.list {
            self.check_repeated_built_ins(entry);
        }
        let meshes = self.entries.list.iter().filter(|entry| entry.stage.model == Model::MeshEXT);
        for entry in meshes {
            self.check_mesh_built_ins(entry);
        }
        self.check_depth_writes();
        self.check_heap_loads();
        self.check_size_uses();
    }

    /// The first rule of `built_in` that `used` breaks, as a clause about its holder.
    fn misuse(&self, built_in: BuiltIn, used: Use) -> Option<Diagnostic> {
        use Circumstance::{Flag, Number, Type};
        let context = [
            Type(used.data),
            Number(used.storage.map(Class::value)),
            Number(used.model.map(Model::value)),
            Type(used.loaded),
            Flag(used.in_member),
            Flag(used.per_primitive),
            Number(used.length),
            Number(used.primitives),
            Number(used.corners),
        ];
        Some(self.broken_rule(built_in, &context)?.prefixed(&format!("the built-in {built_in:?}: ")))
    }

    fn check_built_in_types(&self) {
        let (ir, survey) = (self.ir, self.survey);
        for &(ty, user) in &survey.types {
            if !survey.facts(ty).has_any(Facts::BUILT_IN) {
                continue;
            }
            for (position, member) in survey.members(ty) {
                let Some(built_in) = survey.member_marks(ty, position).built_in() else { continue };
                let name = || self.member_name(ty, position);
                if self.is(built_in, Trait::named("NeverAMember")) {
                    self.vulkan_type_fault(
                        ty,
                        user,
                        None,
                        format!("{} cannot be {built_in:?}, which is for variables", name()),
                    );
                } else if let Some(rule) = self.misuse(built_in, Use::holding(member)) {
                    self.vulkan_type_fault(ty, user, rule.code(), format!("{} is {}", name(), rule.message()));
                }
            }
        }
        for &op in &survey.decorated_ops {
            let (Some(built_in), Some(value)) = (survey.marks(op).built_in(), ir.result(op)) else { continue };
            let data = survey.pointee(ir.value_type(value)).unwrap_or(ir.value_type(value));
            let data = survey.global(value).and_then(|global| global.data).unwrap_or(data);
            let name = || if ir.is_constant(value) { self.named("the constant", value) } else { self.variable(op) };
            // Whether it must be in an array depends on the stage that uses it.
            let element = array_element(ir, data).filter(|_| self.is(built_in, PER_VERTEX));
            let misuse = |data| self.misuse(built_in, Use::holding(data));
            if let Some(rule) = misuse(data).filter(|_| element.is_none_or(|element| misuse(element).is_some())) {
                let in_mesh = Use { model: Some(Model::MeshEXT), ..Use::holding(data) };
                let is_mesh = element.is_some() && self.entries.list.iter().all(|it| it.stage.model == Model::MeshEXT);
                let rule = self.misuse(built_in, in_mesh).filter(|_| is_mesh).unwrap_or(rule);
                self.vulkan_fault(op, rule.code(), format!("{} is {}", name(), rule.message()));
            } else if self.is(built_in, PER_PATCH) && !survey.marks(op).has(DecorationKind::Patch) {
                let what = format!("{} is the built-in {built_in:?}, so it needs the decoration Patch", name());
                self.vulkan_fault(op, standalone!("TessLevelInner-10880"), what);
            }
        }
    }

    /// Says whether it found a fault.
    fn check_built_in_class(&self, global: &Global) -> bool {
        let used = Use { storage: Some(global.class), ..Use::default() };
        let Some(rule) = self.survey.built_ins_of(global).find_map(|it| self.misuse(it, used)) else { return false };
        self.variable_fault(global.op, rule.code(), format!("has {}", rule.message()));
        true
    }

    fn check_built_in_stage(&self, global: &Global, user: Op, entry: &Entry) {
        let model = entry.stage.model;
        let own = self.survey.marks(global.op).built_in().filter(|&own| self.is(own, PER_VERTEX));
        if let Some((own, data)) = own.zip(global.data)
            && !self.is(model, HAS_ARRAYED_BUILT_INS)
            && array_element(self.ir, data).is_some_and(|element| self.misuse(own, Use::holding(element)).is_none())
            && let Some(rule) = self.misuse(own, Use::holding(data))
        {
            return self.variable_fault(global.op, rule.code(), format!("is {}", rule.message()));
        }
        let used = Use { storage: Some(global.class), model: Some(model), ..Use::default() };
        if let Some(rule) = self.survey.built_ins_of(global).find_map(|built_in| self.misuse(built_in, used)) {
            self.vulkan_fault(user, rule.code(), format!("{} uses {}", self.entry_name(entry.op), rule.message()));
        }
    }

    fn check_mesh_built_ins(&self, entry: &Entry) {
        let (survey, [primitives]) = (self.survey, self.mode_numbers(entry, Mode::OutputPrimitivesEXT));
        let has_mode_that = |wanted| self.entries.modes_of(entry.function).iter().any(|&mode| self.is(mode, wanted));
        let corners = PRIMITIVES.into_iter().find(|&(_, wanted)| has_mode_that(wanted)).map(|(corners, _)| corners);
        for global in self.interface(entry) {
            if global.class != Class::Output {
                continue;
            }
            let Some((data, element)) = global.data.and_then(|data| Some((data, array_element(self.ir, data)?))) else {
                continue;
            };
            let (own, length) =
                (survey.marks(global.op), Parts::of(self.ir, data).and_then(Parts::count).map(|it| it as u32));
            let members = survey.members(element).map(|(position, _)| (survey.member_marks(element, position), true));
            for (marks, in_member) in members.chain([(own, false)]) {
                let per_primitive = Some([own, marks].iter().any(|it| it.has(DecorationKind::PerPrimitiveEXT)));
                let used =
                    Use { in_member: Some(in_member), per_primitive, length, primitives, corners, ..Use::default() };
                if let Some(rule) = marks.built_in().and_then(|built_in| self.misuse(built_in, used)) {
                    self.variable_fault(
                        global.op,
                        rule.code(),
                        format!("of {} has {}", self.entry_name(entry.op), rule.message()),
                    );
                }
            }
        }
    }

    fn check_repeated_built_ins(&self, entry: &Entry) {
        let mut seen = LeanSet::new();
        for global in self.interface(entry) {
            if !self.is(global.class, INTERFACE) {
                continue;
            }
            let class = global.class;
            if let Some(built_in) = self.survey.built_ins_of(&global).find(|&it| !seen.insert((it, class))) {
                let what =
                    format!("{} cannot have the built-in {built_in:?} twice in {class:?}", self.entry_name(entry.op));
                self.vulkan_fault(entry.op, self.vuid(class, "listed"), what);
            }
        }
    }

    fn check_depth_writes(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let is_depth = |global: &Global| survey.built_ins_of(global).any(|it| it == BuiltIn::FragDepth);
        if !survey.globals.iter().any(is_depth) {
            return;
        }
        for store in survey.all::<Store>() {
            if survey.class_of(store.ptr(ir)) != Some(Class::Output) {
                continue;
            }
            if self.variable_behind(store.ptr(ir)).as_ref().is_some_and(is_depth) && self.may_be_depth(store) {
                let reason = "writes FragDepth, which needs the mode DepthReplacing";
                let keeps_depth = |stage: Stage| stage.model == Model::Fragment && !stage.replaces_depth;
                self.forbid_as("VUID-FragDepth-FragDepth-04216", store.id(), keeps_depth, reason);
            }
        }
    }

    /// The other built-ins that a fragment shader writes, and that may share its block, are integers.
    fn may_be_depth(&self, store: Store) -> bool {
        let stored = self.ir.value_type(store.value(self.ir));
        !self.survey.facts(stored).has_any(Facts::DISCRETE) || self.survey.facts(stored).has_any(Facts::BUILT_IN)
    }

    fn check_heap_loads(&self) {
        let (ir, survey) = (self.ir, self.survey);
        if !survey.globals.iter().any(|global| self.is_heap(global)) {
            return;
        }
        for load in survey.all::<Load>() {
            if !survey.facts_of(load.result(ir)).has_any(Facts::DESCRIPTOR) {
                continue;
            }
            let heap = self.variable_behind(load.ptr(ir)).and_then(|heap| survey.marks(heap.op).built_in());
            let used = Use { loaded: Some(ir.value_type(load.result(ir))), ..Use::default() };
            if let Some(rule) = heap.and_then(|heap| self.misuse(heap, used)) {
                self.vulkan_fault(load, rule.code(), format!("this loads from {}", rule.message()));
            }
        }
    }

    /// The one built-in that is a constant has no variable to be followed by.
    fn check_size_uses(&self) {
        let misuse = |entry: &Entry| {
            self.misuse(BuiltIn::WorkgroupSize, Use { model: Some(entry.stage.model), ..Use::default() })
        };
        let Some(constant) = self.size_constant.filter(|_| self.entries.list.iter().any(|it| misuse(it).is_some()))
        else {
            return;
        };
        for opsmith_ir::Use { op: user, .. } in self.ir.uses(constant) {
            if let Some(function) = self.survey.function_around(user)
                && let Some((entry, rule)) =
                    self.entries.reaching(function).find_map(|entry| Some((entry, misuse(entry)?)))
            {
                return self.vulkan_fault(
                    user,
                    rule.code(),
                    format!("{} uses {}", self.entry_name(entry.op), rule.message()),
                );
            }
        }
    }
}
