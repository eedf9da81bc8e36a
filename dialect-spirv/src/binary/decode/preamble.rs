//! The sections before the declarations, the order of all sections, and the `spirv.module` that they add up to.

use opsmith_ir::descriptor::AttrKind;
use opsmith_ir::{Attr, AttrData, Draft, Enumeration, Location, Value, View};
use opsmith_lean::LeanMap;

use super::extended::Import;
use super::{Decoder, set_field};
use crate::attrs::VceAttr;
use crate::binary::table::Section;
use crate::binary::{EXPLICIT_BLOCKS, Result, fault};
use crate::enums::{AddressingModel, Capability, MemoryModel, Version};
use crate::ops::ModuleOp;

#[derive(Default)]
pub(super) struct Preamble {
    capabilities: Vec<Attr>,
    pub(super) extensions: Vec<Attr>,
    /// The addressing model and the memory model.
    models: Option<(Attr, Attr)>,
    pub(super) imports: Vec<Import>,
    /// The import that each result is from, for the sets that care.
    pub(super) import_of: LeanMap<u32, u32>,
    /// The import strings that give a set another version than its default.
    pub(super) versions: Vec<Attr>,
    /// The strings that have no op, since nothing sets them apart.
    pub(super) strings: Vec<(Value, Location)>,
    /// Strings, sources and the like, which wait for the names and decorations that come after them.
    debug: Vec<usize>,
    /// Entry points and the like, which wait for the whole module.
    last: Vec<usize>,
    /// Some buffer's struct lacks `Block`.
    pub(super) has_explicit_blocks: bool,
}

pub(crate) fn capability(cx: &mut Decoder<'_>) -> Result {
    let capability = cx.attribute(AttrKind::Enum(Capability::DESCRIPTOR))?;
    cx.preamble.capabilities.push(capability);
    Ok(())
}

pub(crate) fn extension(cx: &mut Decoder<'_>) -> Result {
    let extension = cx.string()?;
    cx.preamble.extensions.push(extension);
    Ok(())
}

pub(crate) fn memory_model(cx: &mut Decoder<'_>) -> Result {
    let addressing = cx.attribute(AttrKind::Enum(AddressingModel::DESCRIPTOR))?;
    let memory = cx.attribute(AttrKind::Enum(MemoryModel::DESCRIPTOR))?;
    match cx.preamble.models.replace((addressing, memory)) {
        Some(_) => Err(fault("a module has only one memory model")),
        None => Ok(()),
    }
}

impl Decoder<'_> {
    /// Moves on to `section`, outside any function.
    #[inline]
    pub(super) fn enter(&mut self, section: Section) -> Result {
        let stays = section == self.section && section <= Section::Declaration && self.function.op.is_none();
        if stays { Ok(()) } else { self.move_on(section) }
    }

    fn move_on(&mut self, section: Section) -> Result {
        if self.function.op.is_some() {
            return Err(fault(format!("this instruction belongs with the {}, not in a function", section.noun())));
        }
        if section < self.section {
            let (own, current) = (section.noun(), self.section.noun());
            return Err(fault(format!("this instruction belongs with the {own}, which come before the {current}")));
        }
        if section > Section::MemoryModel && self.preamble.models.is_none() {
            return Err(fault("an OpMemoryModel must come before this point"));
        }
        let previous = std::mem::replace(&mut self.section, section);
        if previous < Section::Declaration && section >= Section::Declaration {
            self.annotate_imports()?;
            for start in std::mem::take(&mut self.preamble.debug) {
                self.revisit(start, Decoder::read)?;
            }
        }
        if section > Section::Declaration { self.check_nothing_postponed() } else { Ok(()) }
    }

    /// Sets the current instruction aside if it has to wait, and says whether it did.
    pub(super) fn defer(&mut self, section: Section) -> bool {
        match section {
            Section::Source | Section::Processed => self.preamble.debug.push(self.start),
            Section::Annotation if !self.entry.is_structure => self.preamble.debug.push(self.start),
            Section::Declaration => return false,
            _ if self.entry.is_structure => return false,
            _ => self.preamble.last.push(self.start),
        }
        true
    }

    pub(super) fn finish(&mut self) -> Result<ModuleOp> {
        if self.function.op.is_some() {
            return Err(fault("the binary ends in the middle of a function"));
        }
        self.enter(Section::Graph)?;
        for start in std::mem::take(&mut self.preamble.last) {
            self.revisit(start, Decoder::read)?;
        }
        self.check_all_defined()?;
        self.keep_decorated_types();
        self.keep_unused_strings();

        let version = Version::from_value(self.word_at(1));
        let (ir, preamble, location) = (&mut self.ir, &self.preamble, self.source.at(0));
        let lists = [&preamble.capabilities, &preamble.extensions].map(|items| Some(ir.array_attr(items)));
        let parameters = &[Some(ir.enum_attr(version)), lists[0], lists[1]];
        let triple = ir.intern_attr(AttrData::Dialect { descriptor: VceAttr::DESCRIPTOR, parameters });
        let mut draft = Draft::new(ModuleOp::DESCRIPTOR, location);
        set_field(&mut draft, "addressing_model", preamble.models.map(|(addressing, _)| addressing));
        set_field(&mut draft, "memory_model", preamble.models.map(|(_, memory)| memory));
        set_field(&mut draft, "vce_triple", Some(triple));
        set_field(&mut draft, "imports", (!preamble.versions.is_empty()).then(|| ir.array_attr(&preamble.versions)));
        draft.attrs = ir.with_entry(Attr::EMPTY, EXPLICIT_BLOCKS, preamble.has_explicit_blocks.then_some(Attr::UNIT));
        draft.regions.push(ir.create_region());
        ir.move_block(self.module, draft.regions[0], None);
        let module = ir.create_op(&draft);
        crate::module::set_root(ir, module);
        Ok(ModuleOp::wrap(module))
    }
}
