//! SPIR-V's composite and pointer types, plain or laid out for a buffer.

use opsmith_ir::parts::with_attrs;
use opsmith_ir::{Attr, Error, Ir, Type};

use crate::enums::{Decoration, StorageClass};
use crate::layout::{Goal, Role, TypeDecorator};
use crate::types::{ArrayType, MatrixType, PointerType, RuntimeArrayType, SampledImageType, StructType};
use crate::{ImageSettings, Layout, decoration};

/// Makes SPIR-V's everyday types. Each type's view has a `get` that takes all its parameters.
pub trait SpirvTypes: crate::sealed::Sealed {
    /// A pointer to `pointee`.
    fn pointer(&mut self, storage: StorageClass, pointee: Type) -> Type;

    /// An array of `length` elements.
    fn array(&mut self, element: Type, length: u32) -> Type;

    /// An array whose length is known only at run time.
    fn runtime_array(&mut self, element: Type) -> Type;

    /// A matrix of `count` columns.
    fn matrix(&mut self, column: Type, count: u32) -> Type;

    /// An image whose texels have components of type `component`.
    fn image(&mut self, component: Type, settings: ImageSettings) -> Type;

    /// Such an image together with its sampler, as GLSL's `sampler2D` is.
    fn sampled_image(&mut self, component: Type, settings: ImageSettings) -> Type;

    /// A struct of named members. An empty name, the struct's or a member's, is left out.
    fn structure(&mut self, name: &str, members: &[(&str, Type)]) -> Type;

    /// `ty` with the offsets, strides and majorness that it lacks, at every depth and behind its buffer pointers.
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

    fn image(&mut self, component: Type, settings: ImageSettings) -> Type {
        settings.intern(self, component)
    }

    fn sampled_image(&mut self, component: Type, settings: ImageSettings) -> Type {
        let image = settings.intern(self, component);
        SampledImageType::get(self, image)
    }

    fn structure(&mut self, name: &str, members: &[(&str, Type)]) -> Type {
        named_struct(self, name, members, Attr::EMPTY)
    }

    fn laid_out(&mut self, ty: Type, layout: Layout) -> Result<Type, Error> {
        Ok(TypeDecorator::new(Goal::LayOut(layout)).of(self, ty, Role::Data(layout))?)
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
    let (mut types, mut member_attrs) = (Vec::new(), Vec::new());
    for &(name, ty) in members {
        types.push(ty);
        member_attrs.push(named(name));
    }
    let attrs = named(name);
    let plain = StructType::get(ir, &types, &member_attrs, decorations);
    with_attrs(ir, plain, attrs)
}
