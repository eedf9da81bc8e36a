//! Finds every requirement of a module. The verifier and inference both take theirs from here.

mod decorations;
mod narrow;
mod pointers;
mod queries;
mod stages;
mod types;

use opsmith_ir::__private::Checked;
use opsmith_ir::descriptor::{EnumDescriptor, Spelling};
use opsmith_ir::{Enumeration, Ir, Op, Trait, Type, View};
use opsmith_lean::LeanSet;
use opsmith_tables::Situation;

pub(crate) use self::queries::cases;
use self::queries::{non_semantic, set_requirement, spelled_enumerants};
use super::permissions::{Permission, Permissions};
use super::requirement::Subject;
use super::survey::Survey;
use super::{Availability, Requirement, scopes};
use crate::Instruction;
use crate::attrs::{EntryPointAbiAttr, ReplicateAttr};
use crate::binary::instruction::{Structure, is_non_semantic};
use crate::enums::{MemoryModel, MemorySemantics, Scope, StorageClass};
use crate::ops::{ConstantCompositeReplicateEXT, Func, Graph, SpecConstantOperation, TypeAnnotation};

/// The groups of a descriptor's deferred checks.
pub(crate) const CONDITIONS: usize = 0;
pub(crate) const TARGET_RULES: usize = 1;
pub(crate) const VULKAN_RULES: usize = 2;

/// A requirement, and the first op that has it.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub(crate) requirement: Requirement,
    pub(crate) op: Op,
    /// The type that has it, where `op` only uses that.
    pub(crate) ty: Option<Type>,
    /// Inference declares it, but as spirv-val accepts a module that does not, so does the verifier.
    pub(crate) is_advice: bool,
    /// Another requirement that the verifier accepts in its place.
    pub(crate) stand_in: Option<Requirement>,
}

impl Need {
    pub(super) fn new(requirement: Requirement, op: Op) -> Self {
        Need { requirement, op, ty: None, is_advice: false, stand_in: None }
    }
}

struct Finder<'a> {
    survey: &'a Survey<'a>,
    ir: &'a Ir,
    permissions: &'a Permissions,
    found: Vec<Need>,
    seen: LeanSet<(*const (), *const Availability, bool)>,
    /// The type that is being looked at.
    ty: Option<Type>,
    /// Whether to look for what only inference asks for, where that takes time.
    wants_advice: bool,
    /// The instructions with no op of their own that have been seen to be needed.
    absorbed: Vec<&'static str>,
}

/// Each requirement of a module, once.
pub(crate) fn of_module(survey: &Survey<'_>, wants_advice: bool) -> Vec<Need> {
    let (found, seen, absorbed) = Default::default();
    let permissions = &*Permissions::of(survey.ir.registry());
    let mut finder = Finder { survey, ir: survey.ir, permissions, found, seen, ty: None, wants_advice, absorbed };
    for ops in survey.kinds() {
        finder.kind(ops);
    }
    for &(of, value, user) in &survey.enumerants {
        finder.enumerant(of, value, user, false);
    }
    for &(ty, user) in &survey.types {
        finder.ty = Some(ty);
        types::requirements(survey.ir, permissions, ty, &mut |requirement| finder.need(requirement, user));
        finder.type_decorations(ty, user);
    }
    finder.ty = None;
    finder.decorations();
    finder.imports();
    finder.scopes();
    finder.specializations();
    finder.linkage();
    finder.stages();
    finder.narrow_values();
    finder.variable_pointers();
    finder.globals();
    finder.found
}

impl Finder<'_> {
    fn need(&mut self, requirement: Requirement, op: Op) {
        self.add(requirement, op, false);
    }

    fn permit(&mut self, permission: Permission, op: Op) {
        self.need(self.permissions.get(permission), op);
    }

    fn add(&mut self, requirement: Requirement, op: Op, is_advice: bool) {
        self.add_need(Need { ty: self.ty, is_advice, ..Need::new(requirement, op) });
    }

    fn add_need(&mut self, need: Need) {
        let subject: *const () = match need.requirement.subject {
            Subject::Instruction(words) | Subject::Case(words, _) | Subject::Use(words) => words.as_ptr().cast(),
            Subject::Situation(name, _) | Subject::Stage(name, _) => name.as_ptr().cast(),
            Subject::Enumerant(_, enumerant) => std::ptr::from_ref(enumerant).cast(),
        };
        if !need.requirement.is_trivial() && self.seen.insert((subject, need.requirement.availability, need.is_advice))
        {
            self.found.push(need);
        }
    }

    fn enumerant(&mut self, of: &'static EnumDescriptor, value: u32, op: Op, is_advice: bool) {
        for requirement in Requirement::of_number(self.ir.registry(), of, value) {
            self.add(requirement, op, is_advice);
        }
    }

    /// What `class` needs in `situation`, if its spec speaks of that.
    fn class_needs(&self, class: StorageClass, situation: Situation) -> Option<Requirement> {
        Requirement::of_class_in(self.ir.registry(), class, situation)
    }

    /// What an instruction needs that the encoder writes for `op`, and that is no op itself.
    fn absorbed(&mut self, name: &'static str, op: Op, is_advice: bool) {
        if !self.absorbed.contains(&name) {
            self.absorbed.push(name);
            let is_named = |it: &&Structure| it.0.payload::<Instruction>().is_some_and(|it| it.name == name);
            let found = self.ir.registry().payloads::<Structure>().find(is_named);
            if let Some(it) = found.and_then(|structure| Requirement::of_descriptor(structure.0)) {
                self.add(it, op, is_advice);
            }
        }
    }

    /// What the ops of one kind need.
    fn kind(&mut self, ops: &[Op]) {
        let (ir, descriptor) = (self.ir, self.ir.descriptor(ops[0]));
        for requirement in Requirement::of_descriptor(descriptor).into_iter().chain(set_requirement(descriptor)) {
            self.need(requirement, ops[0]);
        }
        if set_requirement(descriptor).is_some()
            && let Some(&op) = ops.iter().find(|&&op| ir.attr(op, crate::binary::FORWARD_REFS).is_some())
        {
            self.absorbed("OpExtInstWithForwardRefsKHR", op, false);
        }
        if !descriptor.deferred_checks(CONDITIONS).is_empty() {
            for &op in ops {
                for requirement in cases(ir, descriptor, Checked::Op(op)) {
                    self.need(requirement, op);
                }
            }
        }
        if descriptor.operands().iter().any(|field| matches!(field.kind, Spelling::Enum(_))) {
            for &op in ops {
                for (of, value) in spelled_enumerants(ir, op) {
                    self.enumerant(of, value, op, of != Scope::DESCRIPTOR && of != MemorySemantics::DESCRIPTOR);
                }
            }
        }
    }

    /// An import that has a name or a decoration is written even if no op is of its set.
    fn imports(&mut self) {
        let ir = self.ir;
        let mut annotations = self.survey.all::<TypeAnnotation>();
        if let Some(import) = annotations.find(|it| ir.as_str(it.target(ir)).is_some_and(is_non_semantic))
            && let Some(requirement) = non_semantic()
        {
            self.need(requirement, import.id());
        }
    }

    /// The scopes that follow a mask too, which no field spells.
    fn scopes(&mut self) {
        if self.survey.module.memory_model(self.ir) != MemoryModel::Vulkan {
            return;
        }
        let mut seen = LeanSet::new();
        for scope in scopes::all(self.survey) {
            let Some(known) = scope.known.filter(|known| seen.insert((known.value(), scope.is_memory))) else {
                continue;
            };
            self.enumerant(Scope::DESCRIPTOR, known.value(), scope.op, false);
            if scope.is_memory && known == Scope::Device {
                self.permit(Permission::DeviceScope, scope.op);
            }
        }
    }

    fn specializations(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        let is_kernel = survey.module.memory_model(ir) == MemoryModel::OpenCL;
        for op in survey.all::<SpecConstantOperation>().filter_map(|outer| ir.first_op(ir.body_block(outer)?)) {
            if ir.has_trait(op, Trait::named("SpecializedInKernelsOnly")) {
                self.permit(Permission::KernelSpecialization, op);
            } else if !is_kernel {
                let own = Requirement::of_descriptor(ir.descriptor(op));
                if let Some(it) = own.and_then(|own| own.situated(Situation::ShaderSpecConstant)) {
                    self.need(it, op);
                }
            }
        }
        if let Some(&(_, user)) = survey.attrs.iter().find(|&&(attr, _)| ir.cast_attr::<ReplicateAttr>(attr).is_some())
        {
            for it in Requirement::of::<ConstantCompositeReplicateEXT>() {
                self.need(it, user);
            }
        }
    }

    fn linkage(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        if let Some(graph) = survey.all::<Graph>().next() {
            self.permit(Permission::Graph, graph.id());
        }
        let will_be_entry = |function: Func| ir.attr(function, EntryPointAbiAttr::ATTRIBUTE).is_some();
        let has_entry = survey.with_trait(Trait::named("DeclaresEntryPoint")).next().is_some()
            || survey.all::<Func>().any(will_be_entry);
        if !has_entry {
            self.permit(Permission::NoEntryPoint, survey.module.id());
        }
    }
}
