//! Entry points: their functions, and the globals that they must list.

use opsmith_ir::{Op, Trait, Type, TypeData, View};
use opsmith_lean::{Collection, LeanMap, LeanSet, stepwise};
use smallvec::SmallVec;

use super::{Checker, INTERFACE};
use crate::Client;
use crate::enums::{Capability, DecorationKind, ExecutionModeKind as Mode, ExecutionModel, StorageClass};
use crate::ops::{EntryPoint, ExecutionMode, ExecutionModeId, FunctionCall};
use crate::target::survey::{Global, Survey};
use crate::target::{FULL_INTERFACES, is_listed};

pub(super) const GROUPS_DERIVATIVES: Trait = Trait::named("GroupsDerivatives");
pub(super) const SETS_FAST_MATH: Trait = Trait::named("SetsFastMath");
pub(super) const INTERLOCKS: Trait = Trait::named("Interlocks");

/// A module's entry points, and where they lead.
pub(super) struct Entries {
    pub(super) list: Vec<Entry>,
    /// The ops that set modes, by the position of their function.
    pub(super) modes: LeanMap<usize, Vec<(Op, Mode)>>,
    /// For each function, the modes that it has, each once.
    kinds: Vec<Vec<Mode>>,
    /// For each function, one entry point of each [`Stage`] that reaches it.
    reached_by: Vec<SmallVec<[u32; 2]>>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) op: EntryPoint,
    pub(super) function: usize,
    pub(super) stage: Stage,
}

/// All about an entry point that decides which ops it may reach.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stage {
    pub(super) model: ExecutionModel,
    pub(super) groups_derivatives: bool,
    pub(super) has_interlock: bool,
    pub(super) replaces_depth: bool,
    pub(super) sets_fast_math: bool,
    pub(super) reconverges: bool,
}

impl Entries {
    pub(super) fn new(survey: &Survey<'_>) -> Self {
        let (ir, mut modes) = (survey.ir, LeanMap::<usize, Vec<_>>::new());
        let mut given = Vec::new();
        for op in survey.all::<ExecutionMode>() {
            given.push((op.id(), op.r#fn(ir), op.execution_mode(ir).kind()));
        }
        for op in survey.all::<ExecutionModeId>() {
            given.push((op.id(), op.r#fn(ir), op.execution_mode(ir).kind()));
        }
        let mut kinds = vec![Vec::new(); survey.functions.len()];
        for &(op, function, mode) in &given {
            let Some(at) = survey.function_position(function) else { continue };
            modes.entry(at).or_default().push((op, mode));
            if !kinds[at].contains(&mode) {
                kinds[at].push(mode);
            }
        }
        let mut entries =
            Entries { list: Vec::new(), modes, kinds, reached_by: vec![SmallVec::new(); survey.functions.len()] };
        for op in survey.all::<EntryPoint>() {
            let Some(function) = survey.function_position(op.function(ir)) else { continue };
            let has_any = |wanted| entries.modes_of(function).iter().any(|&mode| ir.registry().marks(mode, wanted));
            let stage = Stage {
                model: op.execution_model(ir),
                groups_derivatives: has_any(GROUPS_DERIVATIVES),
                has_interlock: has_any(INTERLOCKS),
                replaces_depth: entries.modes_of(function).contains(&Mode::DepthReplacing),
                sets_fast_math: has_any(SETS_FAST_MATH),
                reconverges: has_any(Trait::named("Reconverges")),
            };
            entries.add(survey, Entry { op, function, stage });
        }
        entries
    }

    fn add(&mut self, survey: &Survey<'_>, entry: Entry) {
        let (position, mut pending) = (self.list.len() as u32, vec![entry.function]);
        self.list.push(entry);
        while let Some(function) = pending.pop() {
            if self.reaching(function).all(|other| other.stage != entry.stage) {
                self.reached_by[function].push(position);
                pending.add_all(survey.functions[function].callees.iter().map(|&(callee, _)| callee));
            }
        }
    }

    /// One entry point of each stage that reaches `function`.
    pub(super) fn reaching(&self, function: usize) -> impl Iterator<Item = &Entry> {
        stepwise(self.reached_by[function].iter().map(|&position| &self.list[position as usize]))
    }

    /// The modes that `function` has, each once.
    pub(super) fn modes_of(&self, function: usize) -> &[Mode] {
        &self.kinds[function]
    }
}

impl Checker<'_> {
    pub(super) fn check_entry_points(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let mut uses = survey.global_uses(&|class| is_listed(class, self.version()));
        let mut is_entry = vec![false; survey.functions.len()];
        for entry in &self.entries.list {
            is_entry[entry.function] = true;
            self.check_entry_function(entry);
            self.check_interface(entry, uses.of(entry.function));
        }
        for &(callee, call) in survey.functions.iter().flat_map(|function| &function.callees) {
            if ir.is::<FunctionCall>(call) && is_entry[callee] {
                let callee = self.named("the function", ir.results(survey.functions[callee].op)[0]);
                self.fault(call, format!("{callee} is an entry point, so it cannot be called"));
            }
        }
    }

    fn check_entry_function(&self, entry: &Entry) {
        let (ir, function) = (self.ir, entry.op.function(self.ir));
        let report = |vuid: Option<&'static str>, what: &str| {
            self.report(entry.op, self.breach(vuid, format!("{} {what}", self.entry_name(entry.op))));
        };
        let fault = |what: &str| report(Some(standalone!("None-04633")), what);
        if let TypeData::Function { inputs, results } = ir.type_data(ir.value_type(function)) {
            if !results.is_empty() {
                fault("cannot return a value");
            }
            if !inputs.is_empty() && entry.stage.model != ExecutionModel::Kernel {
                fault("cannot have parameters; only a kernel can");
            }
        }
        if self.survey.marks(function).has(DecorationKind::LinkageAttributes) {
            report(None, "cannot also be imported or exported");
        }
    }

    /// The globals that `entry` lists.
    pub(super) fn interface(&self, entry: &Entry) -> impl Iterator<Item = Global> {
        let (mut seen, mut listed) = (LeanSet::new(), Vec::new());
        for &value in entry.op.interface(self.ir) {
            if let Some(global) = self.survey.global(value)
                && seen.insert(global.op)
            {
                listed.push(global);
            }
        }
        stepwise(listed.into_iter())
    }

    fn check_interface(&self, entry: &Entry, used: &[usize]) {
        let survey = self.survey;
        let fault = |verb: &str, global: &Global, rest: &str| {
            self.fault(entry.op, format!("{} {verb} {}{rest}", self.entry_name(entry.op), self.variable(global.op)));
        };
        let is_full = self.version() >= FULL_INTERFACES;
        let mut listed = LeanSet::new();
        for position in entry.op.interface(self.ir).iter().filter_map(|&value| survey.global_position(value)) {
            let global = &survey.globals[position];
            if !listed.insert(position) && is_full {
                fault("lists", global, " twice");
            } else if !is_listed(global.class, self.version()) {
                fault("lists", global, ", but before SPIR-V 1.4 an interface holds only inputs and outputs");
            }
        }
        for global in used.iter().filter(|used| !listed.contains(*used)).map(|&position| &survey.globals[position]) {
            fault("uses", global, ", but does not list it in its interface");
        }
        let mut payloads = self.interface(entry).filter(|global| global.class == StorageClass::TaskPayloadWorkgroupEXT);
        if let Some(second) = payloads.nth(1) {
            fault("can have only one task payload, but also lists", &second, "");
        }
        self.check_interface_blocks(entry);
    }

    fn check_interface_blocks(&self, entry: &Entry) {
        let (survey, mut classes) = (self.survey, Vec::new());
        for global in self.interface(entry) {
            let has_built_ins = |&data: &Type| survey.member_marks(data, 0).has(DecorationKind::BuiltIn);
            let Some(data) = global.data.filter(has_built_ins) else { continue };
            if survey.block_kind(data).is_none() {
                let message = format!("{} holds built-ins, so it must be a Block", self.type_name(data));
                self.report(global.op, self.breach(standalone!("Location-04919"), message));
            } else if classes.contains(&global.class) {
                let (name, class) = (self.entry_name(entry.op), global.class);
                self.fault(entry.op, format!("{name} can have only one block of built-ins in {class:?}"));
            } else if self.is(global.class, INTERFACE) {
                classes.push(global.class);
            }
        }
        self.check_workgroup_blocks(entry);
    }

    fn check_workgroup_blocks(&self, entry: &Entry) {
        let survey = self.survey;
        let (mut blocks, mut others) = (Vec::new(), Vec::new());
        for global in self.interface(entry) {
            match global.data {
                _ if global.class != StorageClass::Workgroup => {}
                Some(data) if survey.block_kind(data).is_some() => blocks.push(global),
                _ => others.push(global),
            }
        }
        let fault = |global: &Global, what: &str| self.fault(global.op, format!("{} {what}", self.variable(global.op)));
        let is_untyped = |global: &&Global| survey.pointee(self.ir.value_type(global.value)).is_none();
        // Vulkan has rules of its own, which also cover the variables that are not listed.
        let is_for_vulkan = self.env.client() == Some(Client::Vulkan);
        if self.features.has(Capability::Shader) && !is_for_vulkan {
            for it in others.iter().filter(is_untyped) {
                fault(it, "is untyped workgroup memory, so it must hold a Block");
            }
        }
        if !self.features.has(Capability::WorkgroupMemoryExplicitLayoutKHR) {
            let what = "is a block in workgroup memory, which needs the capability WorkgroupMemoryExplicitLayoutKHR";
            for it in blocks.iter().filter(|_| !is_for_vulkan) {
                fault(it, what);
            }
        } else if !blocks.is_empty() && !self.has_capability_that(Trait::named("OverlapsWorkgroupBlocks")) {
            for it in &others {
                fault(it, "must be a block, since other workgroup variables are");
            }
            let apart =
                blocks.iter().filter(|it| blocks.len() > 1 && !survey.marks(it.op).has(DecorationKind::Aliased));
            for it in apart {
                fault(it, "must be Aliased, since workgroup blocks overlap");
            }
        }
    }
}
