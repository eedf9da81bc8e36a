//! SPIR-V's composite and pointer types, plain or laid out for a buffer.

use opsmith_ir::{Attr, Error, Ir, Type, TypeData};
use rustc_hash::FxHashMap;

use crate::decoration;
use crate::enums::{Decoration, StorageClass};
use crate::layout::array_element;
use crate::types::{ArrayType, MatrixType, PointerType, RuntimeArrayType, StructType};
use crate::{Layout, Layouts};

/// Makes SPIR-V's everyday types. Each type's view has a `get` that takes all its parameters.
pub trait SpirvTypes {
    /// A pointer to `pointee`.
    fn pointer(&mut self, storage: StorageClass, pointee: Type) -> Type;

    /// An array of `length` elements.
    fn array(&mut self, element: Type, length: u32) -> Type;

    /// An array whose length is known only at run time.
    fn runtime_array(&mut self, element: Type) -> Type;

    /// A matrix of `count` columns.
    fn matrix(&mut self, column: Type, count: u32) -> Type;

    /// A struct of named members. An empty name, the struct's or a member's, is left out.
    fn structure(&mut self, name: &str, members: &[(&str, Type)]) -> Type;

    /// `ty` with the offsets, strides and majorness that it lacks, at every depth. Pointers are not followed.
    fn laid_out(&mut self, ty: Type, layout: Layout) -> Result<Type, Error>;

    /// A struct for a buffer: [laid out](SpirvTypes::laid_out), and decorated `Block`.
    fn block_struct(&mut self, name: &str, members: &[(&str, Type)], layout: Layout) -> Result<Type, Error>;
}

impl SpirvTypes for Ir {
    fn pointer(&mut self, storage: StorageClass, pointee: Type) -> Type {
        PointerType::get(self, storage, pointee)
    }

    fn array(&mut self, element: Type, length: u32) -> Type {
        ArrayType::get(self, element, length)
    }

    fn runtime_array(&mut self, element: Type) -> Type {
        RuntimeArrayType::get(self, element)
    }

    fn matrix(&mut self, column: Type, count: u32) -> Type {
        MatrixType::get(self, column, count)
    }

    fn structure(&mut self, name: &str, members: &[(&str, Type)]) -> Type {
        named_struct(self, name, members, Attr::EMPTY)
    }

    fn laid_out(&mut self, ty: Type, layout: Layout) -> Result<Type, Error> {
        let mut layouts = Layouts::new(layout);
        // This also refuses a type that holds itself, which the loop below would never finish.
        layouts.of(self, ty)?;
        let (mut done, mut pending) = (FxHashMap::default(), vec![ty]);
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            let members = self.cast_type::<StructType>(next).map(|ty| ty.members(self)).unwrap_or_default();
            pending
                .extend(members.into_iter().chain(array_element(self, next)).filter(|part| !done.contains_key(part)));
            if pending.len() == waiting {
                pending.pop();
                let laid_out = with_layout(self, &mut layouts, next, &done)?;
                done.insert(next, laid_out);
            }
        }
        Ok(done[&ty])
    }

    fn block_struct(&mut self, name: &str, members: &[(&str, Type)], layout: Layout) -> Result<Type, Error> {
        let block = decoration::with(self, Attr::EMPTY, vec![Decoration::Block]);
        let plain = named_struct(self, name, members, block);
        self.laid_out(plain, layout)
    }
}

fn named_struct(ir: &mut Ir, name: &str, members: &[(&str, Type)], decorations: Attr) -> Type {
    let mut named = |name: &str| {
        let name = (!name.is_empty()).then(|| ir.string_attr(name));
        ir.with_entry(Attr::EMPTY, Ir::NAME, name)
    };
    let (types, member_attrs): (Vec<Type>, Vec<Attr>) = members.iter().map(|&(name, ty)| (ty, named(name))).unzip();
    let attrs = named(name);
    let plain = StructType::get(ir, &types, &member_attrs, decorations);
    with_attrs(ir, plain, attrs)
}

/// `ty` with `parts` in place of its own, and with its own offsets or stride.
fn with_layout(ir: &mut Ir, layouts: &mut Layouts, ty: Type, parts: &FxHashMap<Type, Type>) -> Result<Type, Error> {
    let (layout, attrs) = (layouts.of(ir, ty)?.clone(), ir.type_attrs(ty));
    if let Some((element, stride)) = array_element(ir, ty).zip(layout.stride) {
        let plain = match ir.cast_type::<ArrayType>(ty).map(|array| array.length(ir)) {
            Some(length) => ArrayType::get(ir, parts[&element], length),
            None => RuntimeArrayType::get(ir, parts[&element]),
        };
        let attrs = decoration::with(ir, attrs, vec![Decoration::ArrayStride(stride)]);
        return Ok(with_attrs(ir, plain, attrs));
    }
    let Some(structure) = ir.cast_type::<StructType>(ty) else { return Ok(ty) };
    let (mut members, mut member_attrs) = (structure.members(ir), structure.member_attrs(ir));
    for ((member, attrs), offset) in members.iter_mut().zip(&mut member_attrs).zip(layout.offsets) {
        let mut decorations = vec![Decoration::Offset(offset)];
        if let Some(stride) = layouts.of_member(ir, *member, *attrs)?.matrix_stride {
            decorations.push(Decoration::MatrixStride(stride));
            decorations.extend(ir.entry(*attrs, "row_major").is_none().then_some(Decoration::ColMajor));
        }
        (*member, *attrs) = (parts[member], decoration::with(ir, *attrs, decorations));
    }
    let decorations = structure.decorations(ir);
    let plain = StructType::get(ir, &members, &member_attrs, decorations);
    Ok(with_attrs(ir, plain, attrs))
}

fn with_attrs(ir: &mut Ir, ty: Type, attrs: Attr) -> Type {
    let Some(descriptor) = ir.type_descriptor(ty) else { return ty };
    let parameters = &ir.type_parameters(ty).to_vec();
    ir.intern_type(TypeData::Dialect { descriptor, parameters, attrs })
}
