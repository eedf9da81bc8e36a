//! Completes the lists of globals that entry points use.

use opsmith_ir::{Ir, Value, View};
use opsmith_lean::{Collection, LeanSet};

use super::survey::{Survey, Tables};
use crate::Version;
use crate::enums::StorageClass;
use crate::ops::{EntryPoint, ModuleOp};

/// The first version in which an entry point lists every global that it uses, and not only inputs and outputs.
pub(crate) const FULL_INTERFACES: Version = Version(1, 4);

/// Whether the globals of `class` belong in an interface.
pub(crate) fn is_listed(class: StorageClass, version: Version) -> bool {
    version >= FULL_INTERFACES || class == StorageClass::Input || class == StorageClass::Output
}

/// The interface of each entry point whose list is not right for `version`. What is listed and unused stays.
pub(super) fn completed(survey: &Survey<'_>, version: Version) -> Vec<(EntryPoint, Vec<Value>)> {
    let (ir, mut uses) = (survey.ir, survey.global_uses(&|class| is_listed(class, version)));
    let mut changed = Vec::new();
    for entry in survey.all::<EntryPoint>() {
        let Some(function) = survey.function_position(entry.function(ir)) else { continue };
        let (mut all, mut seen, mut interface) = (Vec::new(), LeanSet::new(), Vec::new());
        for &value in entry.interface(ir) {
            all.add_all(survey.global_position(value));
        }
        all.extend_from_slice(uses.of(function));
        for position in all {
            let global = survey.globals[position];
            if is_listed(global.class, version) && seen.insert(position) {
                interface.push(global.value);
            }
        }
        if interface != entry.interface(ir) {
            changed.push((entry, interface));
        }
    }
    changed
}

/// Makes the interface of each entry point of `module` right for `version`.
pub(crate) fn complete_interfaces(ir: &mut Ir, module: ModuleOp, version: Version, tables: &mut Tables) {
    let survey = Survey::with_tables(ir, module, tables);
    let interfaces = completed(&survey, version);
    survey.give_back(tables);
    for (entry, interface) in interfaces {
        set(ir, entry, &interface);
    }
}

pub(super) fn set(ir: &mut Ir, entry: EntryPoint, interface: &[Value]) {
    let mut draft = ir.draft_of(entry.id());
    draft.set_operand_field(EntryPoint::DESCRIPTOR.operand_index("interface").expect("it has this field"), interface);
    ir.update_op(entry.id(), &draft);
}
