//! The versions that end the names of imports, and the kernels that reflection describes.

use opsmith_ir::{Trait, View};
use opsmith_lean::{LeanMap, stepwise};

use crate::Instruction;
use crate::binary::instruction::InstructionSet;
use crate::binary::table::Table;
use crate::enums::ExecutionModel;
use crate::ops::ExtInst;
use crate::verify::Checker;

impl Checker<'_> {
    pub(super) fn check_imports(&self) {
        let (ir, module) = (self.ir, self.survey.module);
        for name in module.imports(ir) {
            if let Err(fault) = self.check_version(name) {
                self.fault(module, format!("the import {name:?} {fault}"));
            }
        }
        // An instruction is kept by its number where the version that is imported has no op for it.
        let mut later = LeanMap::new();
        for op in self.survey.all::<ExtInst>() {
            let (name, number) = (op.set(ir), op.instruction(ir));
            if let Some(added) = later.entry((name, number)).or_insert_with(|| self.added_after(name, number)) {
                self.fault(op.id(), format!("{added} needs a later version of its set than {name:?}"));
            }
        }
        self.check_reflected_kernels();
    }

    fn extended_instructions(&self) -> impl Iterator<Item = (&'static Instruction, &'static InstructionSet)> {
        stepwise(self.ir.registry().definitions().iter().filter_map(|definition| {
            let instruction = definition.payload::<Instruction>()?;
            Some((instruction, instruction.set?))
        }))
    }

    fn check_version(&self, name: &str) -> Result<(), String> {
        let table = Table::of(self.ir.registry());
        let sets = || table.sets().iter();
        let Some(set) = sets().find(|set| set.import_version.is_some() && name.starts_with(set.import)) else {
            return Ok(());
        };
        let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'));
        let version_in = |name: &str| number(name.strip_prefix(set.import)?);
        // The first version may be a set of its own.
        let first = sets().filter_map(|other| version_in(other.import)).min().unwrap_or(1);
        let last = set.import_version.and_then(number).filter(|_| set.has(Trait::named("KnownVersionsOnly")));
        match version_in(name) {
            None => Err("must end in the number of a version".into()),
            Some(version) if version < first => Err(format!("is of no version of the set, whose first is {first}")),
            Some(version) => match last.filter(|&last| version > last) {
                Some(last) => Err(format!("is of an unknown version of the set, whose last is {last}")),
                None => Ok(()),
            },
        }
    }

    /// The name of the instruction `number`, if the set `name` lacks it and a later version has it.
    fn added_after(&self, name: &str, number: u32) -> Option<&'static str> {
        let (mut is_known, mut later) = (false, None);
        for (instruction, set) in self.extended_instructions() {
            is_known |= set.import == name;
            if instruction.opcode != Some(number) {
                continue;
            } else if set.import == name {
                return None;
            } else if set.import_version.is_some() && name.starts_with(set.import) {
                later = later.or(Some(instruction.name));
            }
        }
        if is_known { later } else { None }
    }

    fn check_reflected_kernels(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let mut kernels = survey.with_trait(Trait::named("IsKernelInfo")).peekable();
        let mut entries: LeanMap<usize, Vec<_>> = LeanMap::new();
        for entry in self.entries.list.iter().filter(|_| kernels.peek().is_some()) {
            entries.entry(entry.function).or_default().push(entry.op);
        }
        for op in kernels {
            let &[function, name, ..] = ir.operands(op) else { continue };
            let Some(position) = survey.function_position(function) else { continue };
            let own = entries.get(&position).map_or(&[][..], Vec::as_slice);
            let name = ir.constant_of(name).and_then(|name| ir.as_str(name));
            let subject = || format!("{} that {} describes", self.named("the function", function), self.op_name(op));
            if own.is_empty() || own.iter().any(|entry| entry.execution_model(ir) != ExecutionModel::GLCompute) {
                self.fault(op, format!("{} must be a GLCompute entry point, and no other", subject()));
            } else if let Some(name) = name.filter(|&name| own.iter().all(|entry| entry.entry_name(ir) != name)) {
                self.fault(op, format!("{} is no entry point called {name:?}", subject()));
            }
        }
    }
}
