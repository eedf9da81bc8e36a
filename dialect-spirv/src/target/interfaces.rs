//! Completes the lists of globals that entry points use.

use opsmith_ir::{Ir, Value, View};
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::Survey;
use crate::Version;
use crate::enums::StorageClass;
use crate::ops::{EntryPoint, ModuleOp};

/// The first version in which an entry point lists every global that it uses, and not only inputs and outputs.
pub(crate) const FULL_INTERFACES: Version = Version(1, 4);

/// The interface of each entry point whose list is not right for `version`. What is listed and unused stays.
pub(super) fn completed(survey: &Survey<'_>, version: Version) -> Vec<(EntryPoint, Vec<Value>)> {
    let (ir, uses, mut by_function) = (survey.ir, survey.global_uses(), FxHashMap::default());
    let belongs = |&position: &usize| {
        version >= FULL_INTERFACES
            || [StorageClass::Input, StorageClass::Output].contains(&survey.globals[position].class)
    };
    let changed = survey.all::<EntryPoint>().filter_map(|entry| {
        let function = survey.function_position(entry.function(ir))?;
        let used = by_function.entry(function).or_insert_with(|| uses.of(function));
        let listed = entry.interface(ir).iter().filter_map(|&value| survey.global_position(value));
        let mut seen = FxHashSet::default();
        let all = listed.chain(used.iter().copied()).filter(belongs).filter(|&position| seen.insert(position));
        let interface: Vec<Value> = all.map(|position| survey.globals[position].value).collect();
        (interface != entry.interface(ir)).then_some((entry, interface))
    });
    changed.collect()
}

/// Makes the interface of each entry point of `module` right for `version`.
pub(crate) fn complete_interfaces(ir: &mut Ir, module: ModuleOp, version: Version) {
    for (entry, interface) in completed(&Survey::new(ir, module), version) {
        set(ir, entry, &interface);
    }
}

pub(super) fn set(ir: &mut Ir, entry: EntryPoint, interface: &[Value]) {
    let mut draft = ir.draft_of(entry.id());
    draft.set_operand_field(EntryPoint::DESCRIPTOR.operand_index("interface").expect("it has this field"), interface);
    ir.update_op(entry.id(), &draft);
}
