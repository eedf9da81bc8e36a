//! Finds every requirement of a module.

mod narrow;
mod pointers;
mod types;

use opsmith_ir::__private::Checked;
use opsmith_ir::descriptor::{AttrKind, EnumDescriptor, Spelling};
use opsmith_ir::{Attr, AttrData, Descriptor, Enumeration, Ir, Op, Trait, Type, Value, View};
use rustc_hash::FxHashSet;

use super::requirement::Subject;
use super::survey::{Facts, Mark, Survey};
use super::{Availability, Requirement, scopes};
use crate::attrs::{EntryPointAbiAttr, ReplicateAttr};
use crate::decoration::Form;
use crate::enums::{BuiltIn, Capability, DecorationKind, MemoryModel, MemorySemantics, Scope};
use crate::ops::{
    ConstantCompositeReplicateEXT, EntryPoint, ExtInst, Func, Graph, GraphEntryPointARM, SpecConstantOperation,
    UConvert,
};
use crate::type_model::Parts;
use crate::{Instruction, Version};

/// The groups of a descriptor's deferred checks.
pub(crate) const CONDITIONS: usize = 0;
pub(crate) const TARGET_RULES: usize = 1;
pub(crate) const VULKAN_RULES: usize = 2;

/// A requirement that any one of some capabilities meets, with the words for what has it.
macro_rules! needs {
    ($words:literal: $($capability:ident)|+ $(, $key:ident($value:expr))?) => {{
        static NEEDS: $crate::target::Availability = $crate::target::Availability {
            capabilities: &[$($crate::enums::Capability::$capability.value()),+],
            $($key: $value,)?
            ..$crate::target::Availability::ALWAYS
        };
        $crate::Requirement::of_use($words, &NEEDS)
    }};
}
use needs;

const fn since(version: Option<Version>, extensions: &'static [&'static str]) -> Availability {
    Availability { min_version: version, extensions, ..Availability::BLANK }
}

static NON_SEMANTIC: Availability = since(Some(Version(1, 6)), &["SPV_KHR_non_semantic_info"]);
static FORWARD_REFERENCES: Availability = since(None, &["SPV_KHR_relaxed_extended_instruction"]);
static STRING_DECORATION: Availability =
    since(Some(Version(1, 4)), &["SPV_GOOGLE_decorate_string", "SPV_GOOGLE_hlsl_functionality1"]);
static SPECIALIZED_CONVERSION: Availability = since(Some(Version(1, 4)), &["SPV_AMD_gpu_shader_int16"]);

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

struct Finder<'a> {
    survey: &'a Survey<'a>,
    ir: &'a Ir,
    found: Vec<Need>,
    seen: FxHashSet<(*const (), *const Availability, bool)>,
    /// The type that is being looked at.
    ty: Option<Type>,
    /// Whether to look for what only inference asks for, where that takes time.
    wants_advice: bool,
}

/// Each requirement of a module, once.
pub(crate) fn of_module(survey: &Survey<'_>, wants_advice: bool) -> Vec<Need> {
    let (found, seen) = Default::default();
    let mut finder = Finder { survey, ir: survey.ir, found, seen, ty: None, wants_advice };
    survey.kinds().for_each(|ops| finder.kind(ops));
    survey.enumerants.iter().for_each(|&(of, value, user)| finder.enumerant(of, value, user, false));
    for &(ty, user) in &survey.types {
        finder.ty = Some(ty);
        types::requirements(survey.ir, ty, &mut |requirement| finder.need(requirement, user));
        finder.type_decorations(ty, user);
    }
    finder.ty = None;
    finder.decorations();
    finder.scopes();
    finder.specializations();
    finder.linkage();
    finder.narrow_values();
    finder.variable_pointers();
    finder.descriptor_arrays();
    finder.found
}

impl Requirement {
    /// What this op needs as it stands: its instruction, with these operands, and its enumerants.
    /// For its types, ask [`Requirement::of_type`].
    pub fn of_op(ir: &Ir, op: impl Into<Op>) -> Vec<Requirement> {
        let (op, mut found) = (op.into(), Vec::new());
        let descriptor = ir.descriptor(op);
        found.extend(Requirement::of_descriptor(descriptor));
        found.extend(set_requirement(descriptor));
        found.extend(cases(ir, descriptor, Checked::Op(op)));
        let properties = ir.properties(op).flatten().filter_map(|attr| enumerant_in(ir, attr));
        for (of, value) in properties.chain(spelled_enumerants(ir, op)) {
            found.extend(Requirement::of_number(ir.registry(), of, value));
        }
        found.retain(|requirement| !requirement.is_trivial() || !requirement.availability.models.is_empty());
        found
    }

    /// What a module needs to compute with values of `ty`, and of every type that it mentions.
    pub fn of_type(ir: &Ir, ty: impl Into<Type>) -> Vec<Requirement> {
        let mut found = Vec::new();
        for ty in types::mentioned(ir, ty.into()) {
            match narrow::arithmetic_with(ir, ty) {
                Some(requirement) => found.push(requirement),
                None => types::requirements(ir, ty, &mut |requirement| found.push(requirement)),
            }
        }
        found.retain(|requirement| !requirement.is_trivial());
        found
    }

    /// Every requirement of a module that has passed the op-level verifier: each once, with the first op that has it.
    pub fn of_module(ir: &Ir, module: crate::ops::ModuleOp) -> Vec<(Op, Requirement)> {
        of_module(&Survey::new(ir, module), true).into_iter().map(|need| (need.op, need.requirement)).collect()
    }
}

/// The conditional requirements that apply to an op or a type.
pub(crate) fn cases(ir: &Ir, descriptor: &'static Descriptor, subject: Checked) -> impl Iterator<Item = Requirement> {
    let (name, needs) =
        descriptor.payload::<Instruction>().map_or(("", &[][..]), |it| (it.name, it.availability.needs));
    let cases = descriptor.deferred_checks(CONDITIONS).iter().zip(needs);
    let applying = cases.filter(move |(condition, _)| subject.breaks(ir, condition));
    applying.map(move |(condition, &availability)| Requirement {
        subject: Subject::Case(name, condition.words),
        availability,
    })
}

fn set_requirement(descriptor: &Descriptor) -> Option<Requirement> {
    let set = descriptor.payload::<Instruction>().and_then(|instruction| instruction.set);
    let is_non_semantic =
        descriptor == ExtInst::DESCRIPTOR || set.is_some_and(|set| set.import.starts_with("NonSemantic."));
    is_non_semantic.then_some(Requirement::of_use("a non-semantic instruction", &NON_SEMANTIC))
}

fn enumerant_in(ir: &Ir, attr: Attr) -> Option<(&'static EnumDescriptor, u32)> {
    match ir.attr_data(attr) {
        AttrData::Enum { descriptor, value } => Some((descriptor, value)),
        _ => None,
    }
}

/// The enumerants that an op takes as constant operands, such as scopes.
fn spelled_enumerants(ir: &Ir, op: Op) -> impl Iterator<Item = (&'static EnumDescriptor, u32)> {
    ir.descriptor(op).operands().iter().enumerate().filter_map(move |(index, field)| {
        let Spelling::Enum(of) = field.kind else { return None };
        Some((of, ir.constant_bits(*ir.operand_field(op, index).first()?)? as u32))
    })
}

impl Finder<'_> {
    fn need(&mut self, requirement: Requirement, op: Op) {
        self.add(requirement, op, false);
    }

    fn advise(&mut self, requirement: Requirement, op: Op) {
        self.add(requirement, op, true);
    }

    fn need_unless(&mut self, requirement: Requirement, stand_in: Requirement, op: Op) {
        let known = self.found.len();
        self.need(requirement, op);
        self.found[known..].iter_mut().for_each(|need| need.stand_in = Some(stand_in));
    }

    fn add(&mut self, requirement: Requirement, op: Op, is_advice: bool) {
        let subject: *const () = match requirement.subject {
            Subject::Instruction(words) | Subject::Case(words, _) | Subject::Use(words) => words.as_ptr().cast(),
            Subject::Enumerant(_, enumerant) => std::ptr::from_ref(enumerant).cast(),
        };
        if !requirement.is_trivial() && self.seen.insert((subject, requirement.availability, is_advice)) {
            self.found.push(Need { requirement, op, ty: self.ty, is_advice, stand_in: None });
        }
    }

    fn enumerant(&mut self, of: &'static EnumDescriptor, value: u32, op: Op, is_advice: bool) {
        for requirement in Requirement::of_number(self.ir.registry(), of, value) {
            self.add(requirement, op, is_advice);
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
            self.need(Requirement::of_use("an extended instruction with forward references", &FORWARD_REFERENCES), op);
        }
        if !descriptor.deferred_checks(CONDITIONS).is_empty() {
            for &op in ops {
                cases(ir, descriptor, Checked::Op(op)).for_each(|requirement| self.need(requirement, op));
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

    fn decorations(&mut self) {
        let survey = self.survey;
        let of_ops = survey.decorated_ops.iter().map(|&op| (survey.marks(op), op));
        for (marks, op) in of_ops.chain(survey.arguments.iter().map(|&(argument, op)| (survey.marks(argument), op))) {
            marks.0.iter().for_each(|&mark| self.mark(mark, op));
        }
        if self.wants_advice && survey.any_type_has(Facts::BUILT_IN) {
            survey
                .all::<crate::ops::AccessChain>()
                .for_each(|op| self.selected_built_in(op.base_ptr(self.ir), op.indices(self.ir), op.id()));
        }
    }

    fn type_decorations(&mut self, ty: Type, user: Op) {
        let survey = self.survey;
        survey.type_marks(ty).0.iter().for_each(|&mark| self.mark(mark, user));
        for &mark in survey.members(ty).flat_map(|(position, _)| survey.member_marks(ty, position).0) {
            // A built-in that no one insists on counts only where it is reached.
            let built_in = mark.number.filter(|_| mark.kind() == DecorationKind::BuiltIn).map(BuiltIn::from_value);
            if built_in.is_none_or(|it| super::features::availability_of(self.ir.registry(), it).enforced_in.is_none())
            {
                self.mark(mark, user);
            }
        }
    }

    fn mark(&mut self, mark: Mark, op: Op) {
        self.enumerant(DecorationKind::DESCRIPTOR, mark.enumerant.value(), op, false);
        if let (Some(AttrKind::Enum(of)), Some(value)) =
            (mark.enumerant.parameters().last().map(|it| it.kind), mark.number)
        {
            self.enumerant(of, value, op, false);
        }
        if Form::of(mark.enumerant) == Form::Strings {
            self.advise(Requirement::of_use("a decoration that takes text", &STRING_DECORATION), op);
        }
    }

    /// What a built-in member needs, if an access chain selects one.
    fn selected_built_in(&mut self, base: Value, indices: &[Value], op: Op) {
        let (survey, ir) = (self.survey, self.ir);
        let mut reached = survey.pointee(ir.value_type(base));
        for &index in indices {
            let Some(ty) = reached.filter(|&ty| survey.facts(ty).has_any(Facts::BUILT_IN)) else { return };
            let position = ir.constant_bits(index).unwrap_or(0);
            survey.member_marks(ty, position as usize).0.iter().for_each(|&mark| self.mark(mark, op));
            reached = Parts::of(ir, ty).and_then(|parts| parts.get(position));
        }
    }

    fn scopes(&mut self) {
        if self.survey.module.memory_model(self.ir) == MemoryModel::Vulkan {
            let is_device = |scope: &scopes::ScopeUse| scope.is_memory && scope.known == Some(Scope::Device);
            if let Some(scope) = scopes::all(self.survey).into_iter().find(is_device) {
                self.need(needs!("Device scope in the Vulkan memory model": VulkanMemoryModelDeviceScope), scope.op);
            }
        }
    }

    fn specializations(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        let is_kernel = survey.module.memory_model(ir) == MemoryModel::OpenCL;
        for op in survey.all::<SpecConstantOperation>().filter_map(|outer| ir.first_op(ir.body_block(outer)?)) {
            if ir.has_trait(op, Trait::named("SpecializedInKernelsOnly")) {
                self.need(needs!("this op in a specialization constant": Kernel), op);
            } else if ir.is::<UConvert>(op) && !is_kernel {
                self.need(Requirement::of_use("OpUConvert in a specialization constant", &SPECIALIZED_CONVERSION), op);
            }
        }
        if let Some(&(_, user)) = survey.attrs.iter().find(|&&(attr, _)| ir.cast_attr::<ReplicateAttr>(attr).is_some())
        {
            Requirement::of::<ConstantCompositeReplicateEXT>().into_iter().for_each(|it| self.need(it, user));
        }
    }

    fn linkage(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        if let Some(graph) = survey.all::<Graph>().next() {
            self.need(needs!("a graph": GraphARM), graph.id());
        }
        let will_be_entry = |function: Func| ir.attr(function, EntryPointAbiAttr::ATTRIBUTE).is_some();
        let has_entry = survey.all::<EntryPoint>().next().is_some()
            || survey.all::<GraphEntryPointARM>().next().is_some()
            || survey.all::<Func>().any(will_be_entry);
        if !has_entry {
            self.need(needs!("a module with no entry point": Linkage), survey.module.id());
        }
    }
}

/// The capabilities whose every use [`of_module`] finds, although no spec names them.
pub(crate) const FOUND_BY_HAND: &[Capability] = &[
    Capability::Int8,
    Capability::Int16,
    Capability::Int64,
    Capability::Float16,
    Capability::Float64,
    Capability::Float16Buffer,
    Capability::Vector16,
    Capability::StorageBuffer8BitAccess,
    Capability::UniformAndStorageBuffer8BitAccess,
    Capability::StoragePushConstant8,
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
    Capability::RuntimeDescriptorArray,
    Capability::VulkanMemoryModelDeviceScope,
    Capability::WorkgroupMemoryExplicitLayoutKHR,
    Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
    Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

/// The same for extensions.
pub(crate) static EXTENSIONS_FOUND_BY_HAND: [&Availability; 3] =
    [&NON_SEMANTIC, &FORWARD_REFERENCES, &STRING_DECORATION];
