//! The sizes, alignments, offsets and strides of types, by Vulkan's rules.

use opsmith_ir::{Attr, Diagnostic, ErrorKind, Ir, Type, TypeData};
use opsmith_lean::{Collection, LeanMap, LeanSet, stepwise};

use crate::enums::StorageClass;
use crate::spec_defaults::SpecDefaults;
use crate::type_model::{Parts, storage_of};
use crate::types::{ArrayType, MatrixType, RuntimeArrayType, StructType};

/// A set of rules for aligning the parts of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// Vulkan's base alignment: a vector is aligned to its size, or to that of four components if it has three.
    Std430,
    /// Vulkan's extended alignment: as `Std430`, with arrays, matrices and structs aligned to 16 bytes or more.
    Std140,
    /// Everything is aligned to its widest scalar.
    Scalar,
}

/// The size, alignment, offsets and strides of one type, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeLayout {
    /// Its size, with the padding that ends an array or a struct. A runtime array counts as empty.
    pub size: u32,
    /// What its offset must be a multiple of.
    pub alignment: u32,
    /// Whether `size` is all of it: it does not end in a runtime array, or in one whose length has no default.
    pub is_sized: bool,
    /// For an array, the distance between its elements.
    pub stride: Option<u32>,
    /// For a matrix or an array of them, the distance between its columns, or its rows if it is row-major.
    pub matrix_stride: Option<u32>,
    /// For a struct, the offset of each member.
    pub offsets: Vec<u32>,
    /// Where its last byte of data is sure to end.
    pub(crate) extent: u32,
    /// Its alignment where a vector that is a member needs only that of its component.
    pub(crate) relaxed_alignment: u32,
    /// What a chosen offset is a multiple of. It exceeds `alignment` where a long vector could straddle 16 bytes.
    placement: u32,
}

/// Works out layouts, and remembers them, so that types with shared parts cost no more than their number.
///
/// Offsets, strides and majorness that a type already has are kept, and the rest are chosen by the [`Layout`].
/// An array whose length is a specialization constant, or is computed from some, has its default length.
/// A boolean takes one byte.
#[derive(Clone, Debug)]
pub struct Layouts {
    layout: Layout,
    known: LeanMap<Placed, Result<TypeLayout, Diagnostic>>,
    defaults: SpecDefaults,
}

/// A type, with what the struct member around it says of its matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Placed {
    pub(crate) ty: Type,
    pub(crate) is_row_major: bool,
    pub(crate) matrix_stride: Option<u32>,
}

impl Placed {
    pub(crate) fn alone(ty: Type) -> Self {
        Placed { ty, is_row_major: false, matrix_stride: None }
    }

    /// Each member of `ty`, with its dictionary.
    pub(crate) fn members(ir: &Ir, ty: StructType) -> impl Iterator<Item = (Placed, Attr)> {
        stepwise(ty.members(ir).into_iter().zip(ty.member_attrs(ir)).map(|(ty, attrs)| {
            let is_row_major = ir.entry(attrs, "row_major").is_some();
            (Placed { ty, is_row_major, matrix_stride: number_in(ir, attrs, "matrix_stride") }, attrs)
        }))
    }

    /// The element, if this is an array.
    pub(crate) fn element(self, ir: &Ir) -> Option<Placed> {
        Some(Placed { ty: array_element(ir, self.ty)?, ..self })
    }
}

/// The element of an array or a runtime array.
pub(crate) fn array_element(ir: &Ir, ty: Type) -> Option<Type> {
    match ir.cast_type::<ArrayType>(ty) {
        Some(array) => Some(array.element_type(ir)),
        None => Some(ir.cast_type::<RuntimeArrayType>(ty)?.element_type(ir)),
    }
}

/// The number that `dictionary` holds under `key`.
pub(super) fn number_in(ir: &Ir, dictionary: Attr, key: &str) -> Option<u32> {
    u32::try_from(ir.as_unsigned(ir.entry(dictionary, key)?)?).ok()
}

impl Layout {
    /// The layout of `ty`. To ask about many types, keep a [`Layouts`].
    pub fn of(self, ir: &Ir, ty: impl Into<Type>) -> Result<TypeLayout, Diagnostic> {
        Layouts::new(self).of(ir, ty).cloned()
    }

    /// The alignment of an array, matrix or struct whose parts have `alignment`.
    fn aggregate(self, alignment: u32) -> u32 {
        if self == Layout::Std140 { alignment.next_multiple_of(16) } else { alignment }
    }

    /// The distance between the elements of an array. It cannot be zero, even between empty structs.
    pub(super) fn stride_of(self, element: &TypeLayout) -> u64 {
        u64::from(element.size.max(1)).next_multiple_of(self.aggregate(element.placement).into())
    }

    fn vector(self, component: u32, count: u64) -> u32 {
        match (self, count) {
            (Layout::Scalar, _) | (_, 1) => component,
            (_, 2) => 2 * component,
            _ => 4 * component,
        }
    }
}

impl Layouts {
    /// An empty table, for the types of one [`Ir`].
    pub fn new(layout: Layout) -> Self {
        Layouts { layout, known: LeanMap::new(), defaults: SpecDefaults::default() }
    }

    /// The layout of `ty`. It is an error if `ty` cannot be in a buffer or takes 4 GiB or more.
    pub fn of(&mut self, ir: &Ir, ty: impl Into<Type>) -> Result<&TypeLayout, Diagnostic> {
        self.of_placed(ir, Placed::alone(ty.into()))
    }

    pub(crate) fn of_placed(&mut self, ir: &Ir, wanted: Placed) -> Result<&TypeLayout, Diagnostic> {
        if !self.known.contains_key(&wanted) {
            self.add(ir, wanted);
        }
        self.known[&wanted].as_ref().map_err(Clone::clone)
    }

    /// Lays out `wanted` after its parts. Types nest too deeply for recursion.
    fn add(&mut self, ir: &Ir, wanted: Placed) {
        let (mut pending, mut opened) = (vec![(wanted, false)], LeanSet::new());
        while let Some((placed, has_parts)) = pending.pop() {
            if has_parts {
                let layout = self.compute(ir, placed);
                self.known.insert(placed, layout);
            } else if !self.known.contains_key(&placed) && opened.insert(placed) {
                pending.push((placed, true));
                pending.add_all(placed.element(ir).map(|element| (element, false)));
                if let Some(structure) = ir.cast_type(placed.ty) {
                    for (member, _) in Placed::members(ir, structure) {
                        pending.push((member, false));
                    }
                }
            }
        }
    }

    fn part(&self, part: Placed) -> Result<&TypeLayout, Diagnostic> {
        let known = self.known.get(&part).ok_or_else(|| fault("a struct that holds itself has no size".into()))?;
        known.as_ref().map_err(Clone::clone)
    }

    fn compute(&mut self, ir: &Ir, placed: Placed) -> Result<TypeLayout, Diagnostic> {
        let ty = placed.ty;
        if let Some(element) = placed.element(ir) {
            let length = ir.cast_type::<ArrayType>(ty).and_then(|array| self.defaults.of(ir, array.length(ir)));
            self.array(ir, ty, length, self.part(element)?)
        } else if let Some(ty) = ir.cast_type(ty) {
            self.structure(ir, ty)
        } else if let Some(matrix) = ir.cast_type(ty) {
            self.matrix(ir, matrix, placed)
        } else if let Some(Parts::Components(component, Some(count))) = Parts::of(ir, ty) {
            let bytes = scalar_size(ir, component)?;
            let (size, alignment) = (fit(count.saturating_mul(bytes.into()))?, self.layout.vector(bytes, count));
            let run = if self.layout == Layout::Scalar { 1 } else { size.min(16).next_power_of_two() };
            Ok(TypeLayout { placement: alignment.max(run), ..TypeLayout::plain(size, alignment) })
        } else {
            scalar_size(ir, ty).map(|bytes| TypeLayout::plain(bytes, bytes))
        }
    }

    fn matrix(&self, ir: &Ir, matrix: MatrixType, placed: Placed) -> Result<TypeLayout, Diagnostic> {
        let column = matrix.column_type(ir);
        let bytes = scalar_size(ir, ir.element_type(column))?;
        let rows = Parts::of(ir, column).and_then(Parts::count).unwrap_or(1);
        let columns = u64::from(matrix.column_count(ir));
        let (lines, length) = if placed.is_row_major { (rows, columns) } else { (columns, rows) };
        let alignment = self.layout.aggregate(self.layout.vector(bytes, length));
        let line = length * u64::from(bytes);
        let stride = placed.matrix_stride.map_or(line.next_multiple_of(alignment.into()), u64::from);
        Ok(TypeLayout {
            matrix_stride: Some(fit(stride)?),
            extent: fit(if placed.is_row_major { lines.saturating_sub(1) * stride + line } else { lines * stride })?,
            ..TypeLayout::plain(fit(lines * stride)?, alignment)
        })
    }

    fn array(&self, ir: &Ir, ty: Type, length: Option<u64>, element: &TypeLayout) -> Result<TypeLayout, Diagnostic> {
        let alignment = self.layout.aggregate(element.alignment);
        let natural = self.layout.stride_of(element);
        let stride = number_in(ir, ir.type_attrs(ty), "array_stride").map_or(natural, u64::from);
        let last = Parts::of(ir, ty).and_then(Parts::count).map(|count| count.saturating_sub(1).saturating_mul(stride));
        Ok(TypeLayout {
            is_sized: length.is_some() && element.is_sized,
            stride: Some(fit(stride)?),
            matrix_stride: element.matrix_stride,
            placement: alignment.max(element.placement),
            relaxed_alignment: self.layout.aggregate(element.relaxed_alignment),
            extent: fit(last.map_or(0, |last| last.saturating_add(element.extent.into())))?,
            ..TypeLayout::plain(fit(length.unwrap_or(0).saturating_mul(stride))?, alignment)
        })
    }

    fn structure(&self, ir: &Ir, ty: StructType) -> Result<TypeLayout, Diagnostic> {
        let mut whole = TypeLayout::plain(0, self.layout.aggregate(1));
        for (index, (member, attrs)) in Placed::members(ir, ty).enumerate() {
            let part = self.part(member)?;
            let offset = match number_in(ir, attrs, "offset") {
                Some(offset) => offset.into(),
                None if whole.is_sized => u64::from(whole.size).next_multiple_of(part.placement.into()),
                None => {
                    let reason = "a runtime array, or an array whose length has no default value, must come last";
                    return Err(fault(format!("member {index} of {} has no place: {reason}", ir.show_type(ty.into()))));
                }
            };
            whole.offsets.push(fit(offset)?);
            whole.size = whole.size.max(fit(offset + u64::from(part.size))?);
            whole.extent = whole.extent.max(fit(offset + u64::from(part.extent))?);
            whole.alignment = whole.alignment.max(part.alignment);
            let component = match Parts::of(ir, member.ty) {
                Some(Parts::Components(component, _)) => scalar_size(ir, component).ok(),
                _ => None,
            };
            whole.relaxed_alignment = whole.relaxed_alignment.max(component.unwrap_or(part.relaxed_alignment));
            whole.placement = whole.placement.max(part.placement);
            whole.is_sized &= part.is_sized;
        }
        whole.size = fit(u64::from(whole.size).next_multiple_of(whole.placement.into()))?;
        Ok(whole)
    }
}

impl TypeLayout {
    fn plain(size: u32, alignment: u32) -> Self {
        let (offsets, extent, relaxed_alignment, placement) = (Vec::new(), size, alignment, alignment);
        TypeLayout {
            size,
            alignment,
            is_sized: true,
            stride: None,
            matrix_stride: None,
            offsets,
            extent,
            relaxed_alignment,
            placement,
        }
    }
}

fn scalar_size(ir: &Ir, ty: Type) -> Result<u32, Diagnostic> {
    match ir.type_data(ty) {
        TypeData::Int { width, .. } => Ok(width.div_ceil(8).next_power_of_two()),
        TypeData::Float(kind) => Ok(kind.width().div_ceil(8)),
        _ if storage_of(ir, ty) == Some(StorageClass::PhysicalStorageBuffer) => Ok(8),
        _ => Err(fault(format!("{} has no size, so it cannot be in a buffer", ir.show_type(ty)))),
    }
}

pub(super) fn fit(bytes: u64) -> Result<u32, Diagnostic> {
    let too_large = |_| Diagnostic::new(ErrorKind::Limit, "a size or an offset in the type does not fit in 32 bits");
    u32::try_from(bytes).map_err(too_large)
}

pub(super) fn fault(message: String) -> Diagnostic {
    Diagnostic::new(ErrorKind::Transform, message)
}
