//! Descriptors and push constants: their types, and the decorations that bind them.

use opsmith_ir::{Trait, Type};
use opsmith_lean::Gather;

use crate::enums::{DecorationKind as Kind, StorageClass as Class};
use crate::target::survey::{Facts, Global};
use crate::types::{BufferEXTType, StructType};
use crate::verify::Checker;

const DESCRIPTOR: Trait = Trait::named("Descriptor");
const ONE_PER_ENTRY_POINT: Trait = Trait::named("OnePerEntryPoint");

const NO_DATA: &str = "must say its data type";

impl Checker<'_> {
    pub(super) fn check_descriptors(&self) {
        let survey = self.survey;
        for global in &self.variables().gather::<Vec<_>>() {
            let marks = survey.marks(global.op);
            let is_bound = self.is(global.class, DESCRIPTOR) && !self.is_heap(global);
            for kind in [Kind::DescriptorSet, Kind::Binding] {
                if marks.has(kind) == is_bound {
                    continue;
                }
                let unbound = self.vuid(global.class, "Descriptor").unwrap_or(standalone!("UniformConstant-06677"));
                let (vuid, what) = match is_bound {
                    true => (unbound, "needs"),
                    false => (standalone!("DescriptorSet-06491"), "is no descriptor, so it cannot have"),
                };
                self.variable_fault(global.op, vuid, format!("{what} the decoration {kind:?}"));
            }
            let fault = match (global.data, global.class) {
                (Some(data), _) => self.resource_fault(global, data),
                (None, Class::UniformConstant) if self.is_heap(global) => None,
                (None, Class::UniformConstant) => Some((standalone!("OpUntypedVariableKHR-11347"), NO_DATA.to_owned())),
                (None, _) => Some((standalone!("OpUntypedVariableKHR-11167"), NO_DATA.to_owned())),
            };
            if let Some((vuid, what)) = fault {
                self.variable_fault(global.op, vuid, what);
            }
        }
        self.check_single_variables();
    }

    pub(super) fn is_heap(&self, variable: &Global) -> bool {
        self.survey.marks(variable.op).built_in().is_some_and(|built_in| self.is(built_in, Trait::named("Heap")))
    }

    /// The VUID and the words for what is wrong with the type of a variable that the client supplies.
    fn resource_fault(&self, global: &Global, data: Type) -> Option<(&'static str, String)> {
        let (ir, survey, class) = (self.ir, self.survey, global.class);
        let element = if class == Class::PushConstant { data } else { survey.without_arrays(data) };
        let is_struct = ir.cast_type::<StructType>(element).is_some();
        let no_struct =
            if class == Class::PushConstant { standalone!("PushConstant-06808") } else { standalone!("Uniform-06807") };
        let no_block =
            if class == Class::Uniform { standalone!("Uniform-06676") } else { standalone!("PushConstant-06675") };
        match class {
            Class::UniformConstant => {
                let is_handle = survey.facts(element).has_any(Facts::HANDLE) && survey.parts(element).next().is_none();
                let is_handle = is_handle || ir.cast_type::<BufferEXTType>(element).is_some();
                let what =
                    "must hold an image, a sampler or another handle, or an array of them, as it is in UniformConstant";
                (!is_handle && !self.is_heap(global)).then(|| (standalone!("UniformConstant-04655"), what.to_owned()))
            }
            Class::Uniform | Class::StorageBuffer | Class::PushConstant => match survey.block_kind(element) {
                _ if !is_struct => Some((no_struct, format!("must hold a struct, as it is in {class:?}"))),
                None => Some((
                    no_block,
                    format!("is in {class:?}, so {} needs the decoration Block", self.type_name(element)),
                )),
                Some(Kind::BufferBlock) if class != Class::Uniform => {
                    Some((no_block, format!("is in {class:?}, so it must hold a Block, not a BufferBlock")))
                }
                Some(_) => None,
            },
            _ => None,
        }
    }

    fn check_single_variables(&self) {
        let survey = self.survey;
        let (mut seen, mut classes) = (Vec::new(), Vec::new());
        let has_banks = self.has_capability_that(Trait::named("AllowsPushConstantBanks"));
        for &Global { class, .. } in &survey.globals {
            if !self.is(class, ONE_PER_ENTRY_POINT) || has_banks && class == Class::PushConstant {
                continue;
            }
            if !seen.contains(&class) {
                seen.push(class);
            } else if !classes.contains(&class) {
                classes.push(class);
            }
        }
        if classes.is_empty() {
            return;
        }
        let mut uses = survey.global_uses(&|class| classes.contains(&class));
        for entry in &self.entries.list {
            let used = uses.of(entry.function).iter().map(|&position| survey.globals[position]);
            let all: Vec<Global> = self.interface(entry).chain(used).gather();
            for &class in &classes {
                let mut own = all.iter().filter(|global| global.class == class);
                let Some(first) = own.next() else { continue };
                if let Some(second) = own.find(|global| global.op != first.op) {
                    let (name, first, second) =
                        (self.entry_name(entry.op), self.variable(first.op), self.variable(second.op));
                    let what = format!("{name} can have one {class:?} variable, but has {first} and {second}");
                    let lists_both = self.interface(entry).filter(|global| global.class == class).count() > 1;
                    let vuid = self.vuid(class, "listed").filter(|_| lists_both);
                    self.vulkan_fault(entry.op, vuid.or(self.vuid(class, "OnePerEntryPoint")), what);
                }
            }
        }
    }
}
