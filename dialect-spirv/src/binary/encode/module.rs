//! The module: its preamble, its imports, and the order in which its ops are written.

use opsmith_ir::{Attr, Op, Trait, View};
use opsmith_lean::{LeanMap, LeanSet};

use super::Encoder;
use super::declare::Item;
use super::operands::UNDEFINED;
use crate::attrs::VceAttr;
use crate::binary::instruction::InstructionSet;
use crate::binary::table::{Placement, Section};
use crate::binary::{EXPLICIT_BLOCKS, FORWARD_REFS, Result, bytes_of, fault, opcode};
use crate::enums::Capability;
use crate::ops::{Graph, TypeAnnotation};

#[derive(Default)]
pub(super) struct Preamble {
    pub(super) allows_long_composites: bool,
    pub(super) has_explicit_blocks: bool,
    /// The structs that have been given a `Block` that the IR leaves unsaid.
    pub(super) implied_blocks: LeanSet<u32>,
    imports: LeanMap<Vec<u8>, u32>,
    /// The few sets in use, so that an extended op needs no string.
    sets: Vec<(&'static InstructionSet, u32)>,
    /// The lines at module scope that wait for the op that they are about.
    lines: Vec<Op>,
    /// The non-semantic ops that have to come after a function.
    late: LeanSet<Op>,
}

impl Encoder<'_> {
    /// Writes every section, and gives the version.
    pub(super) fn write_module(&mut self) -> Result<u32> {
        let (ir, version) = (self.ir, self.write_preamble()?);
        let mut last = Vec::new();
        for op in ir.body_ops(self.module) {
            self.op = op;
            if ir.has_trait(op, Trait::FunctionLike) && self.entry(op).is_some() {
                self.write_function(op)?;
            } else if self.is_late(op) {
                self.preamble.late.insert(op);
                let is_defined = |&operand| (1..UNDEFINED).contains(&self.value_ids[ir.resolve(operand).index()]);
                let mut functions = ir.operands(op).iter().filter(|&&operand| self.is_late_operand(operand));
                if functions.all(is_defined) { self.write_late(op)? } else { last.push(op) }
            } else {
                self.write_in_module(op)?;
            }
        }
        last.into_iter().try_for_each(|op| self.write_late(op))?;
        self.within(Section::Function, Encoder::write_lines)?;
        self.write_notes()?;
        let is_undefined = |(value, _): &&(opsmith_ir::Value, Op)| self.value_ids[value.index()] & UNDEFINED != 0;
        if let Some(&(_, user)) = self.early_uses.iter().find(is_undefined) {
            self.op = user;
            return Err(fault("uses a value that is not defined in its module"));
        }
        Ok(version)
    }

    fn write_preamble(&mut self) -> Result<u32> {
        let (ir, module) = (self.ir, self.module);
        let triple = module.vce_triple(ir).and_then(|triple| ir.cast_attr::<VceAttr>(triple)).ok_or_else(|| {
            fault("a module needs its version, capabilities and extensions to be written as a binary")
                .with_note("give it `requires #spirv.vce<...>`, or have `--spirv-update-vce` work them out")
        })?;
        for capability in triple.capabilities(ir) {
            self.preamble.allows_long_composites |= capability == Capability::LongCompositesINTEL;
            self.section(Section::Capability).extend([2 << 16 | opcode::CAPABILITY, capability.value()]);
        }
        // The accessor would cut a name that is not UTF-8.
        let extensions = ir.parts_of(triple.id()).last().and_then(|&list| ir.as_array(list));
        for &extension in extensions.unwrap_or_default() {
            let start = self.begin(opcode::EXTENSION);
            self.string_attr(extension)?;
            self.end(start)?;
            self.commit(Section::Extension)?;
        }
        self.short(opcode::MEMORY_MODEL, &[module.addressing_model(ir).value(), module.memory_model(ir).value()]);
        self.commit(Section::MemoryModel)?;
        self.refuse_lost(ir.attrs(module), "a module")?;
        self.preamble.has_explicit_blocks = ir.attr(module, EXPLICIT_BLOCKS).is_some();
        Ok(triple.version(ir).value())
    }

    fn write_in_module(&mut self, op: Op) -> Result {
        let (ir, placement) = (self.ir, self.entry(op).map(|entry| entry.placement));
        if let Some(annotation) = ir.cast::<TypeAnnotation>(op) {
            let id = self.annotated_id(annotation.target(ir))?;
            self.annotate(id, ir.attrs(op));
            return Ok(());
        }
        match placement {
            _ if ir.has_trait(op, Trait::Alias) || self.is_plain_constant(op) => return self.pass_over(op),
            Some(Placement::Line) => {
                self.preamble.lines.push(op);
                return Ok(());
            }
            Some(Placement::Block) => {
                return Err(fault(format!("'{}' op must be in a function", ir.descriptor(op).name())));
            }
            Some(Placement::Any | Placement::Own | Placement::Variable | Placement::In(Section::Declaration))
                if self.id_of(Item::Op(op)).is_none() && !self.is_string(op) =>
            {
                // A line's file is declared in another section, so nothing else can want this one meanwhile.
                self.write_lines()?;
                self.commit(Section::Declaration)?;
            }
            _ => {}
        }
        self.need(Item::Op(op)).map(drop)
    }

    fn is_string(&self, op: Op) -> bool {
        let value = self.ir.result(op).and_then(|result| self.ir.constant_of(result));
        value.is_some_and(|value| bytes_of(self.ir, value).is_ok())
    }

    fn annotated_id(&mut self, target: Attr) -> Result<u32> {
        match (target.as_type(), bytes_of(self.ir, target).ok()) {
            (Some(ty), _) => self.type_id(ty),
            (_, Some(import)) => self.import(import),
            _ => Err(fault("the target must be a type, or the name of an instruction set")),
        }
    }

    /// Writes the lines that have come since the last op at module scope.
    pub(super) fn write_lines(&mut self) -> Result {
        let outer = self.op;
        for line in std::mem::take(&mut self.preamble.lines) {
            self.write_op(line)?;
        }
        self.op = outer;
        Ok(())
    }

    /// Whether `op` is a non-semantic op that names a function, and so may not stand among the declarations.
    fn is_late(&self, op: Op) -> bool {
        let ir = self.ir;
        self.entry(op).is_some_and(|entry| entry.is_non_semantic())
            && ir.attr(op, FORWARD_REFS).is_none()
            && ir.operands(op).iter().any(|&operand| self.is_late_operand(operand))
            && self.id_of(Item::Op(op)).is_none()
    }

    fn is_late_operand(&self, operand: opsmith_ir::Value) -> bool {
        let source = self.ir.defining_op(self.ir.resolve(operand));
        source.is_some_and(|op| self.ir.has_trait(op, Trait::FunctionLike) || self.preamble.late.contains(&op))
    }

    fn write_late(&mut self, op: Op) -> Result {
        if self.id_of(Item::Op(op)).is_some() {
            return Ok(());
        }
        self.within(Section::Function, |cx| {
            cx.write_lines()?;
            let place = cx.write_op(op)?;
            cx.define(op, place)
        })
    }

    fn write_function(&mut self, op: Op) -> Result {
        let ir = self.ir;
        if ir.is::<Graph>(op) {
            return self.within(Section::Graph, |cx| cx.write_graph(op));
        }
        let has_body = ir.body_block(op).is_some_and(|entry| ir.first_op(entry).is_some());
        self.within(if has_body { Section::Function } else { Section::FunctionDeclaration }, |cx| {
            cx.write_lines()?;
            cx.write_func(op, has_body)
        })
    }

    #[inline]
    pub(super) fn import_of(&mut self, set: &'static InstructionSet) -> Result<u32> {
        match self.preamble.sets.iter().find(|(known, _)| std::ptr::eq(*known, set)) {
            Some(&(_, id)) => Ok(id),
            None => self.first_import_of(set),
        }
    }

    #[cold]
    fn first_import_of(&mut self, set: &'static InstructionSet) -> Result<u32> {
        let mut chosen = self.module.imports(self.ir).into_iter();
        let name = match chosen.find(|name| set.import_version.is_some() && name.starts_with(set.import)) {
            Some(name) => name.to_owned(),
            None => [set.import, set.import_version.unwrap_or_default()].concat(),
        };
        let id = self.import(name.as_bytes())?;
        self.preamble.sets.push((set, id));
        Ok(id)
    }

    pub(super) fn import(&mut self, name: &[u8]) -> Result<u32> {
        if let Some(&id) = self.preamble.imports.get(name) {
            return Ok(id);
        }
        let id = self.new_id();
        self.preamble.imports.insert(name.to_owned(), id);
        self.within(Section::Import, |cx| {
            let start = cx.begin(opcode::EXT_INST_IMPORT);
            cx.word(id);
            cx.bytes(name)?;
            cx.end(start).map(|()| id)
        })
    }
}
