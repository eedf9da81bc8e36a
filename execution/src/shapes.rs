//! Where the scalars of a type lie in memory: as its decorations say, and otherwise as in OpenCL C.

use std::sync::Arc;

use opsmith_ir::semantics::{Scalar, ScalarOf, part_count, part_type};
use opsmith_ir::{Diagnostic, ErrorKind, Ir, Type};
use opsmith_spirv::enums::{DecorationKind, StorageClass};
use opsmith_spirv::types::{ArrayType, MatrixType, PointerType, RuntimeArrayType, StructType, UntypedPointerKHRType};
use opsmith_spirv::{Decorated, Decorations};
use rustc_hash::FxHashMap;

use crate::unsupported;

/// The most bytes that a variable or a buffer can have.
pub const MAX_SIZE: u32 = 1 << 30;
/// What walks a shape can recurse.
const MAX_DEPTH: usize = 64;

/// A type in memory.
#[derive(Debug)]
pub struct Shape {
    /// The type.
    pub ty: Type,
    /// Its bytes, with the padding at its end. A runtime array counts as empty.
    pub size: u32,
    /// The same without that padding.
    pub extent: u32,
    /// What it is made of.
    pub form: Form,
    /// How many parts it has at any depth, with itself.
    pub parts: u64,
    alignment: u32,
}

/// What a [`Shape`] is made of.
#[derive(Debug)]
pub enum Form {
    /// A number, a boolean, or the address of a pointer.
    Scalar(Scalar),
    /// The components of a vector, the columns of a matrix, or the elements of an array.
    Run {
        /// The shape of each.
        element: Arc<Shape>,
        /// The bytes from one to the next.
        stride: u32,
        /// Nothing for a runtime array.
        count: Option<u32>,
    },
    /// The members of a struct, with their offsets.
    Members(Vec<(u32, Arc<Shape>)>),
}

/// A leaf in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// Where it starts.
    pub offset: u32,
    /// Its type.
    pub scalar: Scalar,
}

impl Cell {
    /// The bytes that hold its bits. A pointer has none but zeros.
    fn span(self) -> std::ops::Range<usize> {
        let size = if self.scalar == Scalar::Opaque { 0 } else { self.scalar.width().div_ceil(8) };
        self.offset as usize..(self.offset + size) as usize
    }

    /// Its bits in `memory`, which must reach its end.
    pub fn read(self, memory: &[u8]) -> u64 {
        let bits = memory[self.span()].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        if self.scalar == Scalar::BOOL { (bits != 0).into() } else { bits & self.scalar.mask() }
    }

    /// Sets them.
    pub fn write(self, memory: &mut [u8], bits: u64) {
        memory[self.span()].copy_from_slice(&bits.to_le_bytes()[..self.span().len()]);
    }
}

impl Shape {
    /// Its leaves in order. There are fewer than [`Shape::parts`].
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.collect(0, &mut cells);
        cells
    }

    fn collect(&self, offset: u32, cells: &mut Vec<Cell>) {
        match self.form {
            Form::Scalar(scalar) => cells.push(Cell { offset, scalar }),
            _ => self.children().for_each(|(start, child)| child.collect(offset + start, cells)),
        }
    }

    /// Its direct parts, with their offsets. A runtime array has none.
    pub fn children(&self) -> impl Iterator<Item = (u32, &Arc<Shape>)> {
        (0..).map_while(|position| match &self.form {
            Form::Scalar(_) => None,
            Form::Run { element, stride, count } => (position < (*count)?).then(|| (position * stride, element)),
            Form::Members(members) => members.get(position as usize).map(|(offset, member)| (*offset, member)),
        })
    }

    /// The runtime array that it is or ends in: its offset, its stride and its element.
    pub fn tail(&self) -> Option<(u32, u32, &Arc<Shape>)> {
        match &self.form {
            Form::Run { element, stride, count: None } => Some((0, *stride, element)),
            Form::Members(members) => {
                let (offset, last) = members.last()?;
                last.tail().map(|(start, stride, element)| (offset + start, stride, element))
            }
            _ => None,
        }
    }
}

/// What a struct's member says of the matrices in it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Matrices {
    stride: Option<u32>,
    are_row_major: bool,
}

type Found = Result<Arc<Shape>, Diagnostic>;

/// The shapes of one module's types.
pub(crate) struct Shapes {
    pub(crate) address: Scalar,
    /// Each with its own depth.
    known: FxHashMap<(Type, Matrices), (Arc<Shape>, usize)>,
}

/// The storage class of a pointer type.
pub fn storage_of(ir: &Ir, ty: Type) -> Option<StorageClass> {
    let typed = ir.cast_type::<PointerType>(ty).map(|pointer| pointer.storage_class(ir));
    typed.or_else(|| Some(ir.cast_type::<UntypedPointerKHRType>(ty)?.storage_class(ir)))
}

/// What a typed pointer type points to.
pub fn pointee_of(ir: &Ir, ty: Type) -> Option<Type> {
    ir.cast_type::<PointerType>(ty).map(|pointer| pointer.pointee(ir))
}

impl Shapes {
    pub(crate) fn new(address: Scalar) -> Self {
        Shapes { address, known: FxHashMap::default() }
    }

    pub(crate) fn of(&mut self, ir: &Ir, ty: Type) -> Found {
        self.placed(ir, ty, Matrices::default(), 0, &mut 0)
    }

    /// `above` is the number of types around `ty`. `deepest` rises to the number from there down to its leaves.
    fn placed(&mut self, ir: &Ir, ty: Type, matrices: Matrices, above: usize, deepest: &mut usize) -> Found {
        let too_deep = || Diagnostic::new(ErrorKind::Limit, format!("to run, types may nest at most {MAX_DEPTH} deep"));
        if above >= MAX_DEPTH {
            return Err(too_deep());
        }
        if !self.known.contains_key(&(ty, matrices)) {
            let mut below = 0;
            let shape = self.measure(ir, ty, matrices, above + 1, &mut below)?;
            self.known.insert((ty, matrices), (shape, below + 1));
        }
        let (shape, depth) = self.known[&(ty, matrices)].clone();
        *deepest = depth.max(*deepest);
        if depth > MAX_DEPTH { Err(too_deep()) } else { Ok(shape) }
    }

    fn measure(&mut self, ir: &Ir, ty: Type, matrices: Matrices, above: usize, below: &mut usize) -> Found {
        if let Some(scalar) = Scalar::of(ir, ty).or(storage_of(ir, ty).map(|_| Scalar::Opaque)) {
            let width = if scalar == Scalar::Opaque { self.address } else { scalar }.width();
            let size = width.div_ceil(8).next_power_of_two();
            return shape(ty, Form::Scalar(scalar), size.into(), size.into(), size);
        }
        if let Some(members) = ir.cast_type::<StructType>(ty).map(|it| it.members(ir)) {
            return self.structure(ir, ty, &members, above, below);
        }
        let refusal = || unsupported(format_args!("the type {}", ir.show_type(ty)));
        let is_unsized = ir.cast_type::<RuntimeArrayType>(ty).is_some();
        let count = if is_unsized { None } else { Some(part_count(ir, ty).ok_or_else(refusal)?) };
        let part = part_type(ir, ty, 0).ok_or_else(refusal)?;
        let mut element = self.placed(ir, part, matrices, above, below)?;
        let mut stride = element.size;
        if is_unsized || ir.cast_type::<ArrayType>(ty).is_some() {
            stride = ir.decoration_number(Decorated::Type(ty), DecorationKind::ArrayStride).unwrap_or(stride);
        } else if ir.cast_type::<MatrixType>(ty).is_none() {
            let size = count.unwrap_or(1).min(MAX_SIZE.into()).next_power_of_two() * u64::from(stride);
            let vector = run(ty, element, stride, count)?;
            let (extent, alignment) = (vector.extent.into(), size.min(128) as u32);
            return shape(ty, Arc::into_inner(vector).expect("it is new").form, size, extent, alignment);
        } else if let (Some(between), Form::Run { element: component, count: rows, .. }) =
            (matrices.stride, &element.form)
        {
            stride = if matrices.are_row_major { component.size } else { between };
            if matrices.are_row_major {
                element = run(part, component.clone(), between, rows.map(u64::from))?;
            }
        }
        run(ty, element, stride, count)
    }

    fn structure(&mut self, ir: &Ir, ty: Type, types: &[Type], above: usize, below: &mut usize) -> Found {
        let is_packed = ir.has(Decorated::Type(ty), DecorationKind::CPacked);
        let (mut members, mut end, mut extent, mut alignment) = (Vec::new(), 0u64, 0u64, 1);
        for (position, &member) in types.iter().enumerate() {
            let target = Decorated::Member(ty, position);
            let stride = ir.decoration_number(target, DecorationKind::MatrixStride);
            let matrices = Matrices { stride, are_row_major: ir.has(target, DecorationKind::RowMajor) };
            let member = self.placed(ir, member, matrices, above, below)?;
            let wanted = if is_packed { 1 } else { member.alignment };
            let given = ir.decoration_number(target, DecorationKind::Offset);
            let offset = given.map_or(end.next_multiple_of(wanted.into()), u64::from);
            end = end.max(offset + u64::from(member.size));
            (extent, alignment) = (extent.max(offset + u64::from(member.extent)), alignment.max(wanted));
            members.push((offset as u32, member));
        }
        shape(ty, Form::Members(members), end.next_multiple_of(alignment.into()), extent, alignment)
    }
}

fn run(ty: Type, element: Arc<Shape>, stride: u32, count: Option<u64>) -> Found {
    let (length, alignment) = (count.unwrap_or(0), element.alignment);
    let extent = length
        .checked_sub(1)
        .map_or(0, |last| last.saturating_mul(stride.into()).saturating_add(element.extent.into()));
    let size = length.saturating_mul(stride.max(1).into()).max(extent);
    shape(ty, Form::Run { element, stride, count: count.map(|count| count as u32) }, size, extent, alignment)
}

fn shape(ty: Type, form: Form, size: u64, extent: u64, alignment: u32) -> Found {
    if size > MAX_SIZE.into() {
        return Err(Diagnostic::new(
            ErrorKind::Limit,
            format!("to run, a type may take at most {} MiB", MAX_SIZE >> 20),
        ));
    }
    let parts = match &form {
        Form::Scalar(_) => 0,
        Form::Run { element, count, .. } => element.parts.saturating_mul(count.unwrap_or(0).into()),
        Form::Members(members) => members.iter().fold(0u64, |all, (_, member)| all.saturating_add(member.parts)),
    };
    Ok(Arc::new(Shape {
        ty,
        size: size as u32,
        extent: extent as u32,
        form,
        parts: parts.saturating_add(1),
        alignment,
    }))
}
