//! Types.

use opsmith_ir::{Attr, Ir, Op, Signedness, Type, TypeData};
use opsmith_lean::Collection;

use super::Encoder;
use super::declare::Item;
use crate::binary::table::{Entry, Section};
use crate::binary::{FLOATS, Result, check_builtin_type, fault, opcode, undecorated_block};
use crate::enums::{DecorationKind, StorageClass};
use crate::ops::GlobalVariable;
use crate::types::{PointerType, StructType};

impl Encoder<'_> {
    pub(super) fn write_type(&mut self, ty: Type, item: Item) -> Result<u32> {
        let ir = self.ir;
        check_builtin_type(ir, ir.type_data(ty))?;
        self.begin(0);
        self.word(0);
        self.opcode = match ir.type_data(ty) {
            _ if ty == Type::BOOL => opcode::TYPE_BOOL,
            TypeData::Int { width, signedness } => {
                self.words.extend([width, u32::from(signedness == Signedness::Signed)]);
                opcode::TYPE_INT
            }
            TypeData::Float(kind) if let Some((_, encoding)) = FLOATS.iter().find(|(known, _)| *known == kind) => {
                self.words.add_all([kind.width()].into_iter().chain(encoding.map(|encoding| encoding.value())));
                opcode::TYPE_FLOAT
            }
            TypeData::Vector { shape: &[count], element } if let Ok(count @ 2..) = u32::try_from(count) => {
                self.ty(element)?;
                self.word(count);
                opcode::TYPE_VECTOR
            }
            TypeData::Function { inputs, results: results @ ([] | [_]) } => {
                let result = if let [result] = results { self.type_id(*result)? } else { self.void_id()? };
                self.word(result);
                inputs.iter().try_for_each(|&input| self.ty(input))?;
                opcode::TYPE_FUNCTION
            }
            TypeData::Dialect { descriptor, .. }
                if let Some(Entry { instruction, .. }) = Entry::new(descriptor)
                    && let Some(opcode) = instruction.opcode =>
            {
                self.ty = Some(ty);
                match instruction.extras.encode {
                    Some(hook) => hook(self)?,
                    None => self.write_arguments()?,
                }
                opcode
            }
            _ => return Err(fault(format!("SPIR-V has no type {}", ir.show_type(ty)))),
        };

        let (own, member_attrs, decorations) = dictionaries(ir, ty);
        let members = member_attrs.and_then(|list| ir.as_array(list)).unwrap_or_default();
        for &dictionary in own.iter().chain(&decorations).chain(members) {
            self.need_decoration_ids(dictionary)?;
        }
        let (id, is_new) = match item {
            Item::Announced(_) if !self.declarations.is_incomplete() => {
                self.words[1] = self.type_ids[ty.index()];
                self.end(0)?;
                self.commit(Section::Declaration)?;
                (self.type_ids[ty.index()], true)
            }
            _ => {
                let (id, is_new) = self.finish(1, Some([own, member_attrs, decorations]))?;
                if !self.declarations.is_incomplete() {
                    self.fence_narrow_data(ty, is_new.then_some(id));
                }
                (id, is_new)
            }
        };
        if is_new {
            for dictionary in own.into_iter().chain(decorations) {
                self.annotate(id, dictionary);
            }
            for (member, &dictionary) in (0..).zip(members) {
                self.annotate_member(id, member, dictionary);
            }
        }
        Ok(id)
    }

    /// Announces a buffer reference to 8- or 16-bit data, as glslang does. Unless it is announced, spirv-val takes that
    /// data for part of whatever holds the pointer, and asks for the capability to store it there.
    fn fence_narrow_data(&mut self, ty: Type, just_written: Option<u32>) {
        let ir = self.ir;
        let is_narrow = |part: &Attr| part.as_type().is_some_and(|part| self.declarations.narrow.contains(&part));
        let holds_narrow =
            |part: &Attr| is_narrow(part) || ir.as_array(*part).is_some_and(|all| all.iter().any(is_narrow));
        let is_scalar = ir.bit_width(ir.element_type(ty)).is_some_and(|width| width == 8 || width == 16);
        if !is_scalar && !ir.type_parameters(ty).iter().flatten().any(holds_narrow) {
            return;
        }
        let class = StorageClass::PhysicalStorageBuffer;
        let is_reference = ir.cast_type::<PointerType>(ty).is_some_and(|pointer| {
            pointer.storage_class(ir) == class && ir.cast_type::<StructType>(pointer.pointee(ir)).is_some()
        });
        if !is_reference {
            self.declarations.narrow.insert(ty);
        } else if let Some(id) = just_written {
            let section = self.section(Section::Declaration);
            let definition = section.split_off(section.len() - 4);
            section.extend_from_slice(&[3 << 16 | opcode::TYPE_FORWARD_POINTER, id, class.value()]);
            section.extend_from_slice(&definition);
        }
    }

    /// MLIR leaves `Block` unsaid on a buffer's struct, and its serializer adds it.
    pub(super) fn imply_block(&mut self, op: Op) {
        let global = self.ir.cast::<GlobalVariable>(op).filter(|_| !self.preamble.has_explicit_blocks);
        let Some(block) = global.and_then(|global| undecorated_block(self.ir, global.r#type(self.ir))) else { return };
        let id = self.type_ids[block.index()];
        if self.preamble.implied_blocks.insert(id) {
            self.section(Section::Annotation).extend([3 << 16 | opcode::DECORATE, id, DecorationKind::Block.value()]);
        }
    }
}

/// A type's own dictionary, unless that is empty, and for a struct its members' and that of its decorations.
fn dictionaries(ir: &Ir, ty: Type) -> (Option<Attr>, Option<Attr>, Option<Attr>) {
    let own = Some(ir.type_attrs(ty)).filter(|&own| own != Attr::EMPTY);
    match *ir.type_parameters(ty) {
        [_, member_attrs, decorations] if ir.cast_type::<StructType>(ty).is_some() => (own, member_attrs, decorations),
        _ => (own, None, None),
    }
}
