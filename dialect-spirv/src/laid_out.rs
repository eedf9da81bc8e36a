//! Gives types the offsets, strides and majorness that they lack.

use opsmith_ir::parts::{Head, Rebuilder, Rules, with_attrs};
use opsmith_ir::{Attr, Diagnostic, Ir, Type, TypeData};
use rustc_hash::FxHashMap;

use crate::enums::{Decoration, DecorationKind, StorageClass};
use crate::layout::{Placed, array_element};
use crate::types::{ArrayType, PointerType, RuntimeArrayType, StructType};
use crate::{Decorated, Decorations, Layout, Layouts, decoration};

/// Where a type stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// Outside any buffer. Only the pointers in it change.
    Plain,
    /// In a buffer.
    Data(Layout),
    /// The type of a buffer's variable: its outer arrays hold descriptors, which have no stride.
    Descriptors(Layout),
}

/// Lays out types, and what their pointers into buffers point at.
pub(crate) struct LaidOut(Rebuilder<Decorator>);

struct Decorator {
    chosen: Layout,
    tables: FxHashMap<Layout, Layouts>,
    /// For each array that has been asked about, what is inside all its dimensions.
    innermost: FxHashMap<Type, Type>,
    has_met_boolean: bool,
}

impl LaidOut {
    /// With [`Layout::Std140`], only uniform blocks get that layout, and other buffers get [`Layout::Std430`].
    pub(crate) fn new(chosen: Layout) -> Self {
        let (tables, innermost) = Default::default();
        LaidOut(Rebuilder::new(Decorator { chosen, tables, innermost, has_met_boolean: false }))
    }

    pub(crate) fn of(&mut self, ir: &mut Ir, ty: Type, role: Role) -> Result<Type, Diagnostic> {
        Ok(self.0.get(ir, (Placed::alone(ty), role))?.as_type().unwrap_or(ty))
    }

    /// The role of a `pointee` in `storage`. The struct of a variable is a block whether or not it says so.
    pub(crate) fn role(&mut self, ir: &Ir, storage: StorageClass, pointee: Type, is_variable: bool) -> Role {
        self.0.rules.role(ir, storage, pointee, is_variable)
    }

    /// Whether a boolean has been laid out since this was last asked.
    pub(crate) fn take_boolean(&mut self) -> bool {
        std::mem::take(&mut self.0.rules.has_met_boolean)
    }
}

impl Decorator {
    fn role(&mut self, ir: &Ir, storage: StorageClass, pointee: Type, is_variable: bool) -> Role {
        let innermost = self.innermost(ir, pointee);
        let has = |kind| ir.has(Decorated::Type(innermost), kind);
        let for_storage = if self.chosen == Layout::Std140 { Layout::Std430 } else { self.chosen };
        let layout = match storage {
            StorageClass::PhysicalStorageBuffer => return Role::Data(for_storage),
            StorageClass::Uniform if !has(DecorationKind::BufferBlock) => self.chosen,
            StorageClass::Workgroup if has(DecorationKind::Block) => for_storage,
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => for_storage,
            StorageClass::ShaderRecordBufferKHR => for_storage,
            _ => return Role::Plain,
        };
        let is_implied = is_variable && ir.cast_type::<StructType>(innermost).is_some();
        let is_block = is_implied || has(DecorationKind::Block) || has(DecorationKind::BufferBlock);
        if is_block { Role::Descriptors(layout) } else { Role::Data(layout) }
    }

    fn innermost(&mut self, ir: &Ir, mut ty: Type) -> Type {
        let mut arrays = Vec::new();
        while let Some(element) = self.innermost.get(&ty).copied().or_else(|| array_element(ir, ty)) {
            arrays.push(std::mem::replace(&mut ty, element));
        }
        for array in arrays {
            self.innermost.insert(array, ty);
        }
        ty
    }

    fn table(&mut self, layout: Layout) -> &mut Layouts {
        self.tables.entry(layout).or_insert_with(|| Layouts::new(layout))
    }

    fn array(&mut self, ir: &mut Ir, (placed, role): (Placed, Role), element: Type) -> Result<Type, Diagnostic> {
        let mut attrs = ir.type_attrs(placed.ty);
        if let Role::Data(layout) = role
            && !ir.has(Decorated::Type(placed.ty), DecorationKind::ArrayStride)
            && let Some(stride) = self.table(layout).of_placed(ir, placed)?.stride
        {
            attrs = decoration::with(ir, attrs, vec![Decoration::ArrayStride(stride)]);
        }
        let plain = match ir.cast_type::<ArrayType>(placed.ty).map(|array| array.length(ir)) {
            Some(length) => ArrayType::get(ir, element, length),
            None => RuntimeArrayType::get(ir, element),
        };
        Ok(with_attrs(ir, plain, attrs))
    }

    fn structure(&mut self, ir: &mut Ir, ty: StructType, role: Role, members: &[Type]) -> Result<Type, Diagnostic> {
        let (own, mut member_attrs): (Vec<Placed>, Vec<Attr>) = Placed::members(ir, ty).unzip();
        if let Role::Data(layout) | Role::Descriptors(layout) = role {
            let table = self.table(layout);
            let offsets = table.of(ir, ty)?.offsets.clone();
            for ((member, attrs), offset) in own.into_iter().zip(&mut member_attrs).zip(offsets) {
                let lacks = |key| ir.entry(*attrs, key).is_none();
                let stride = table.of_placed(ir, member)?.matrix_stride;
                let added = [
                    Some(Decoration::Offset(offset)).filter(|_| lacks("offset")),
                    stride.map(Decoration::MatrixStride).filter(|_| lacks("matrix_stride")),
                    stride.map(|_| Decoration::ColMajor).filter(|_| lacks("row_major") && lacks("col_major")),
                ];
                *attrs = decoration::with(ir, *attrs, added.into_iter().flatten().collect());
            }
        }
        let (decorations, attrs) = (ty.decorations(ir), ir.type_attrs(ty.into()));
        let plain = StructType::get(ir, members, &member_attrs, decorations);
        Ok(with_attrs(ir, plain, attrs))
    }
}

impl Rules for Decorator {
    type Node = (Placed, Role);

    fn parts(&mut self, ir: &mut Ir, (placed, role): Self::Node) -> Vec<Self::Node> {
        if let Some(element) = placed.element(ir) {
            vec![(element, role)]
        } else if let Some(structure) = ir.cast_type(placed.ty) {
            let role = if let Role::Descriptors(layout) = role { Role::Data(layout) } else { role };
            Placed::members(ir, structure).map(|(member, _)| (member, role)).collect()
        } else if let Some(pointer) = ir.cast_type::<PointerType>(placed.ty) {
            let pointee = pointer.pointee(ir);
            vec![(Placed::alone(pointee), self.role(ir, pointer.storage_class(ir), pointee, false))]
        } else if let TypeData::Function { inputs, results } = ir.type_data(placed.ty) {
            inputs.iter().chain(results).map(|&ty| (Placed::alone(ty), Role::Plain)).collect()
        } else {
            Vec::new()
        }
    }

    fn rebuild(&mut self, ir: &mut Ir, (placed, role): Self::Node, attrs: &[Attr]) -> Result<Attr, Diagnostic> {
        let (ty, parts) = (placed.ty, attrs.iter().filter_map(|part| part.as_type()).collect::<Vec<_>>());
        self.has_met_boolean |= role != Role::Plain && ir.element_type(ty) == Type::BOOL;
        Ok(Attr::from(if array_element(ir, ty).is_some() {
            self.array(ir, (placed, role), parts[0])?
        } else if let Some(structure) = ir.cast_type(ty) {
            self.structure(ir, structure, role, &parts)?
        } else if let Some(pointer) = ir.cast_type(ty) {
            with_pointee(ir, pointer, parts[0])
        } else if let TypeData::Function { .. } = ir.type_data(ty) {
            return Ok(ir.with_parts(None, ty.into(), attrs));
        } else {
            ty
        }))
    }

    fn head(&mut self, ir: &mut Ir, (placed, _): Self::Node) -> Option<Head> {
        Head::of(ir, placed.ty)
    }
}

/// `pointer`, with its storage class and dictionary, to another type.
pub(crate) fn with_pointee(ir: &mut Ir, pointer: PointerType, pointee: Type) -> Type {
    let (storage, attrs) = (pointer.storage_class(ir), ir.type_attrs(pointer.into()));
    let plain = PointerType::get(ir, storage, pointee);
    with_attrs(ir, plain, attrs)
}
