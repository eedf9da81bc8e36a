//! What reflection tells. No type here holds itself: a struct is named by its position in [`Reflection::structs`].

use opsmith_ir::{Type, Value};

use crate::SpecValue;
use crate::enums::{BuiltIn, DecorationKind, ExecutionModel};

/// All that a client must know of a module to make a pipeline from it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reflection {
    /// In the module's order.
    pub entry_points: Vec<EntryPoint>,
    /// Those that have an id, by rising id. They apply to every entry point.
    pub spec_constants: Vec<SpecConstant>,
    /// The descriptors that no entry point uses.
    pub unused_descriptors: Vec<Descriptor>,
    /// The push constants that no entry point uses.
    pub unused_push_constants: Vec<Variable>,
    /// Each struct that the rest mentions, at any depth and behind pointers.
    pub structs: Vec<Struct>,
}

/// An entry point, with the globals that it lists or that its calls use.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name that a client asks for it by.
    pub name: String,
    /// Its stage.
    pub stage: ExecutionModel,
    /// If its stage has workgroups and the module gives their size.
    pub workgroup_size: Option<[Count; 3]>,
    /// By rising location and component, and then those that have no location.
    pub inputs: Vec<Variable>,
    /// In the same order.
    pub outputs: Vec<Variable>,
    /// By rising set and binding.
    pub descriptors: Vec<Descriptor>,
    /// Vulkan allows one.
    pub push_constants: Vec<Variable>,
}

/// A number that a specialization constant may decide. The length of a runtime array has no value and is not one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// With each specialization constant at its default, if it can be worked out.
    pub value: Option<u64>,
    /// It is a specialization constant, or is computed from some.
    pub is_specializable: bool,
    /// The id that sets it, if one sets it directly.
    pub spec_id: Option<u32>,
}

/// A global variable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// The pointer to it, which also takes decorations for it.
    pub value: Value,
    /// Its name, type and decorations.
    pub field: Field,
}

/// What a variable and a struct's member have in common.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its debug name.
    pub name: Option<String>,
    /// What it holds. An untyped variable need not say.
    pub ty: Option<DataType>,
    /// Its `Location`.
    pub location: Option<u32>,
    /// Its `Component`.
    pub component: Option<u32>,
    /// Its `Index`, for blending from two sources.
    pub index: Option<u32>,
    /// The built-in that it is.
    pub built_in: Option<BuiltIn>,
    /// Its decorations that have no parameters, such as `Flat`, `Patch` and `RowMajor`.
    pub flags: Vec<DecorationKind>,
}

/// A variable that the client binds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Descriptor {
    /// The variable.
    pub variable: Variable,
    /// Its `DescriptorSet`.
    pub set: Option<u32>,
    /// Its `Binding`.
    pub binding: Option<u32>,
    /// Its kind.
    pub kind: DescriptorKind,
    /// How many descriptors it takes: 1, or all the elements of its arrays.
    pub count: Count,
    /// Its kind and its decorations let the shader read it.
    pub is_readable: bool,
    /// They let the shader write it.
    pub is_writable: bool,
    /// Its `InputAttachmentIndex`.
    pub input_attachment: Option<u32>,
}

/// Vulkan's `VkDescriptorType`. Whether a buffer is dynamic is the client's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are Vulkan's names")]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
    Tensor,
    /// Any other variable with a binding, such as OpenGL's atomic counter.
    Other,
}

/// A type, as the arrays around an element.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DataType {
    /// Outermost first.
    pub arrays: Vec<Array>,
    /// What is inside them all.
    pub element: Type,
    /// The position in [`Reflection::structs`] of the element, or of the struct that it points to.
    pub structure: Option<usize>,
}

/// One dimension of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Array {
    /// Its length.
    pub length: Count,
    /// Its `ArrayStride`.
    pub stride: Option<u32>,
}

/// A struct, and its layout if it has one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Struct {
    /// Its debug name.
    pub name: Option<String>,
    /// The least bytes that a buffer for it must have: where its last member ends. A runtime array counts as empty.
    pub size: Option<u64>,
    /// In the order of their indices.
    pub members: Vec<Member>,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Its name, type and decorations.
    pub field: Field,
    /// Its `Offset`.
    pub offset: Option<u32>,
    /// Its bytes, if it has an offset. An array or a matrix takes whole strides.
    pub size: Option<u64>,
    /// Its `MatrixStride`.
    pub matrix_stride: Option<u32>,
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// Its debug name.
    pub name: Option<String>,
    /// Its type.
    pub ty: Type,
    /// Its default, if it is a scalar of at most 64 bits.
    pub default: Option<SpecValue>,
}
