//! What Vulkan asks of a module beyond SPIR-V's own rules.

mod block_layout;
mod built_ins;
mod descriptors;
mod locations;
mod scopes;
mod storage;

use opsmith_ir::Trait;

use super::Checker;
use super::modes::SIZES_WORKGROUP;
use crate::enums::StorageClass;
use crate::ops::Variable;
use crate::target::needs::VULKAN_RULES;
use crate::target::survey::Global;

impl Checker<'_> {
    pub(super) fn check_for_vulkan(&self) {
        self.check_spec_rules(VULKAN_RULES, "in Vulkan, ");
        self.check_stages();
        self.check_descriptors();
        self.check_storage();
        self.check_block_layouts();
        self.check_locations();
        self.check_built_ins();
        self.check_vulkan_scopes();
    }

    /// The globals, and the local variables that have decorations.
    fn variables(&self) -> impl Iterator<Item = Global> {
        let (ir, survey) = (self.ir, self.survey);
        let locals = survey.decorated_ops.iter().filter_map(|&op| ir.cast::<Variable>(op)).map(|local| {
            let value = local.result(ir);
            Global {
                op: local.into(),
                value,
                class: StorageClass::Function,
                data: survey.pointee(ir.value_type(value)),
            }
        });
        survey.globals.iter().copied().chain(locals)
    }

    fn check_stages(&self) {
        let has_size_constant = self.workgroup_size_constant().is_some();
        for entry in &self.entries.list {
            let modes = self.entries.modes_of(entry.function);
            let has_size = has_size_constant || modes.iter().any(|&mode| self.is(mode, SIZES_WORKGROUP));
            if self.is(entry.stage.model, Trait::named("NeedsWorkgroupSize")) && !has_size {
                let size = "the mode LocalSize or LocalSizeId, or a WorkgroupSize constant";
                self.fault(entry.op, format!("in Vulkan, {} needs {size}", self.entry_name(entry.op)));
            }
        }
        for call in self.survey.callees_first(self.entries.list.iter().map(|entry| entry.function)).1 {
            self.fault(call, "in Vulkan, a function cannot call itself, directly or through others");
        }
    }
}
