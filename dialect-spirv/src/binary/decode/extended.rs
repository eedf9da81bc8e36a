//! Imports of extended instruction sets, and their instructions.

use opsmith_ir::descriptor::Quantifier;
use opsmith_ir::{Attr, Trait, View};

use super::ids::Id;
use super::{Decoder, unknown};
use crate::binary::instruction::is_non_semantic;
use crate::binary::table::{Entry, Section};
use crate::binary::{FORWARD_REFS, Result, bytes_of, fault, opcode};
use crate::ops::ExtInst;

const KEEPS_TO_ITS_IMPORT: Trait = Trait::named("KeepsToItsImport");

#[derive(Clone, Copy)]
pub(super) struct Import {
    id: u32,
    start: usize,
    pub(super) name: Attr,
    /// Its index in the table; `None` if its instructions are kept by number.
    pub(super) set: Option<u32>,
    is_non_semantic: bool,
    /// Optimizers leave its scopes and lines between blocks, which `spirv-val` lets pass.
    is_debug: bool,
}

pub(crate) fn import(cx: &mut Decoder<'_>) -> Result {
    let name = cx.string()?;
    let text = &*String::from_utf8_lossy(bytes_of(&cx.ir, name)?);
    let (known, is_non_semantic) = (cx.table.set(text), is_non_semantic(text));
    let is_debug = known.is_some_and(|(_, set)| set.is_debug_info());
    if known.is_none() && !is_non_semantic {
        return Err(unknown(format!("unknown extended instruction set {text:?}"), "spirv_op"));
    }
    let mut set = known.map(|(index, _)| index);
    if let Some((_, known)) = known.filter(|(_, known)| known.import_version.is_some()) {
        // A set's ops stand for one version of it, so those of a second version are kept by number.
        match cx.preamble.imports.iter().find(|earlier| earlier.set == set) {
            Some(earlier) if earlier.name != name => set = None,
            None if text.strip_prefix(known.import) != known.import_version => cx.preamble.versions.push(name),
            _ => {}
        }
    }
    cx.ids.set(cx.result_id, Id::Import(cx.preamble.imports.len() as u32));
    cx.preamble.imports.push(Import { id: cx.result_id, start: cx.start, name, set, is_non_semantic, is_debug });
    Ok(())
}

pub(crate) fn instruction(cx: &mut Decoder<'_>) -> Result {
    let (set_id, number) = (cx.word()?, cx.word()?);
    let Id::Import(index) = cx.ids.get(set_id) else { return Err(cx.misused(set_id, "an instruction set")) };
    let import = cx.preamble.imports[index as usize];
    let known = import.set.and_then(|set| cx.table.extended(set, number));
    let known = known.filter(|entry| !import.is_non_semantic || has_room(entry, cx.end - cx.at));
    let is_commentary = import.is_non_semantic || known.is_some_and(Entry::is_commentary);
    // Debug information may come before a phi or a variable, unless it is non-semantic.
    if is_commentary && !import.is_non_semantic {
        cx.extend_prologue();
    }
    if cx.block.is_none() {
        if !is_commentary || (cx.function.op.is_some() && !import.is_debug) {
            return Err(cx.outside_block());
        }
        if cx.function.op.is_none() && (!import.is_non_semantic || cx.section < Section::Declaration) {
            cx.enter(Section::Declaration)?;
        }
    }
    let has_forward_refs = cx.opcode() == opcode::EXT_INST_WITH_FORWARD_REFS;
    let set = known.and_then(|entry| entry.instruction.set);
    if has_forward_refs {
        cx.check_forward_refs(import)?;
    }
    if set.is_some_and(|set| set.has(KEEPS_TO_ITS_IMPORT)) {
        cx.check_import_of_operands(import)?;
    }
    cx.allows_forward = has_forward_refs || set.is_some_and(|set| set.allows_forward_refs());

    match known {
        Some(entry) if !has_forward_refs => {
            cx.entry = entry;
            cx.read_body()
        }
        Some(entry) => {
            cx.entry = entry;
            cx.read_body()?;
            if let Id::Value(result) = cx.ids.get(cx.result_id) {
                cx.ir.set_attr(result, FORWARD_REFS, Attr::UNIT);
            }
            Ok(())
        }
        None if import.is_non_semantic || import.set.is_none() => {
            cx.entry = cx.table.core(opcode::EXT_INST).unwrap_or(cx.entry);
            cx.redraft::<ExtInst>();
            let number = cx.ir.i32_attr(number);
            cx.set("set", import.name);
            cx.set("instruction", number);
            if has_forward_refs {
                cx.draft.attrs = cx.ir.with_entry(Attr::EMPTY, FORWARD_REFS, Some(Attr::UNIT));
            }
            cx.read_argument(ExtInst::DESCRIPTOR.arguments().len() - 1)
        }
        None => {
            let set = cx.ir.as_str(import.name).unwrap_or_default();
            Err(unknown(format!("unknown instruction {number} of the set {set:?}"), "spirv_op"))
        }
    }
}

/// Whether an op has fields for `count` words. A later version of a non-semantic set may add operands.
fn has_room(entry: &Entry, count: usize) -> bool {
    let descriptor = entry.descriptor;
    !descriptor.attributes().is_empty()
        || count <= descriptor.operands().len()
        || descriptor.operands().iter().any(|field| field.quantifier == Quantifier::Variadic)
}

pub(crate) fn continuation(_: &mut Decoder<'_>) -> Result {
    Err(fault("this instruction must come right after the one that it continues"))
}

impl Decoder<'_> {
    /// Keeps the names of imports, which are defined before any name is read.
    pub(super) fn annotate_imports(&mut self) -> Result {
        let is_declared =
            |extension: &str| self.preamble.extensions.iter().any(|&it| self.ir.as_str(it) == Some(extension));
        let version = crate::Version::from_word(self.word_at(1));
        let allows_non_semantic = crate::Requirement::of::<ExtInst>().iter().all(|needs| {
            needs.availability.min_version.is_some_and(|least| version >= least)
                || needs.availability.extensions.iter().any(|extension| is_declared(extension))
        });
        for &Import { id, start, name, is_non_semantic, .. } in &self.preamble.imports.clone() {
            let notes = self.notes_of(id)?;
            // The target level must get to see an import that the module may not have, even if no op is of its set.
            if notes != Attr::EMPTY || is_non_semantic && !allows_non_semantic {
                self.keep(name, notes, start);
            }
        }
        Ok(())
    }

    fn check_forward_refs(&self, import: Import) -> Result {
        let is_ahead = |at| {
            matches!(
                self.ids.get(self.word_at(at)),
                Id::Unseen | Id::Noted | Id::Reserved(_) | Id::ReservedLabel(_) | Id::Postponed
            )
        };
        if !import.is_non_semantic {
            return Err(fault("only an instruction of a non-semantic set can be written this way"));
        }
        if !(self.at..self.end).any(is_ahead) {
            return Err(fault("at least one operand must be defined further on; otherwise use OpExtInst"));
        }
        Ok(())
    }

    /// The IR has no imports, so only here can two of one set be told apart.
    fn check_import_of_operands(&mut self, import: Import) -> Result {
        for at in self.at..self.end {
            let id = self.word_at(at);
            if self.preamble.import_of.get(&id).is_some_and(|&other| other != import.id) {
                return Err(fault(format!("%{id} must be from the same import as this instruction")));
            }
        }
        self.preamble.import_of.insert(self.result_id, import.id);
        Ok(())
    }
}
