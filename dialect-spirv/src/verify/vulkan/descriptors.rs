//! Descriptors and push constants: their types, and the decorations that bind them.

use opsmith_ir::{Trait, Type};

use crate::enums::{DecorationKind as Kind, StorageClass as Class};
use crate::target::survey::{Facts, Global};
use crate::types::{BufferEXTType, StructType};
use crate::verify::Checker;

const DESCRIPTOR: Trait = Trait::named("Descriptor");
const ONE_PER_ENTRY_POINT: Trait = Trait::named("OnePerEntryPoint");

impl Checker<'_> {
    pub(super) fn check_descriptors(&self) {
        let survey = self.survey;
        for global in &self.variables().collect::<Vec<_>>() {
            let fault = |what: &str| self.fault(global.op, format!("in Vulkan, {} {what}", self.variable(global.op)));
            let marks = survey.marks(global.op);
            // The descriptor heaps are built-ins, and have no binding.
            let is_bound = self.is(global.class, DESCRIPTOR) && !marks.has(Kind::BuiltIn);
            for kind in [Kind::DescriptorSet, Kind::Binding].into_iter().filter(|&kind| marks.has(kind) != is_bound) {
                match is_bound {
                    true => fault(&format!("needs the decoration {kind:?}")),
                    false => fault(&format!("is no descriptor, so it cannot have the decoration {kind:?}")),
                }
            }
            if marks.has(Kind::InputAttachmentIndex) && global.class != Class::UniformConstant {
                fault("must be in the storage class UniformConstant to have an InputAttachmentIndex");
            }
            match global.data {
                Some(data) => self.resource_fault(global, data).into_iter().for_each(|what| fault(&what)),
                None if is_bound && global.class == Class::UniformConstant => fault("must say its data type"),
                None => {}
            }
        }
        self.check_single_variables();
    }

    /// What is wrong with the type of a variable that the client supplies.
    fn resource_fault(&self, global: &Global, data: Type) -> Option<String> {
        let (ir, survey, class) = (self.ir, self.survey, global.class);
        let element = if class == Class::PushConstant { data } else { survey.without_arrays(data) };
        let is_struct = ir.cast_type::<StructType>(element).is_some();
        match class {
            Class::UniformConstant => {
                let is_handle = survey.facts(element).has_any(Facts::HANDLE) && survey.parts(element).next().is_none();
                let is_handle = is_handle || ir.cast_type::<BufferEXTType>(element).is_some();
                let what =
                    "must hold an image, a sampler or another handle, or an array of them, as it is in UniformConstant";
                (!is_handle && !survey.marks(global.op).has(Kind::BuiltIn)).then(|| what.to_owned())
            }
            Class::Uniform | Class::StorageBuffer | Class::PushConstant => match survey.block_kind(element) {
                _ if !is_struct => Some(format!("must hold a struct, as it is in {class:?}")),
                None => Some(format!("is in {class:?}, so {} needs the decoration Block", self.type_name(element))),
                Some(Kind::BufferBlock) if class != Class::Uniform => {
                    Some(format!("is in {class:?}, so it must hold a Block, not a BufferBlock"))
                }
                Some(_) => None,
            },
            _ => None,
        }
    }

    fn check_single_variables(&self) {
        let survey = self.survey;
        let (mut seen, mut classes) = (Vec::new(), Vec::new());
        for class in survey.globals.iter().map(|global| global.class).filter(|&it| self.is(it, ONE_PER_ENTRY_POINT)) {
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
            let all: Vec<Global> = self.interface(entry).chain(used).collect();
            for &class in &classes {
                let mut own = all.iter().filter(|global| global.class == class);
                let Some(first) = own.next() else { continue };
                if let Some(second) = own.find(|global| global.op != first.op) {
                    let (name, first, second) =
                        (self.entry_name(entry.op), self.variable(first.op), self.variable(second.op));
                    self.fault(
                        entry.op,
                        format!("in Vulkan, {name} can have one {class:?} variable, but has {first} and {second}"),
                    );
                }
            }
        }
    }
}
