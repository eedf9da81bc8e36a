//! The types and constants that instances are made of: a few of each sort that some rule tells apart.

use opsmith_spirv::enums::{AccessQualifier, Dim, ImageFormat, StorageClass};
use opsmith_spirv::ir::descriptor::Category;
use opsmith_spirv::ir::{Attr, AttrData, FloatKind, Ir, Signedness, Type, TypeData, Value, View};
use opsmith_spirv::types::*;

pub(super) struct Pool {
    /// The types that a SPIR-V value can have.
    pub(super) types: Vec<Type>,
    /// Those that few ops or none accept.
    pub(super) odd_types: Vec<Type>,
    pub(super) constants: Vec<Value>,
}

impl Pool {
    pub(super) fn new(ir: &mut Ir) -> Pool {
        let numbers = numbers(ir);
        let composites = composites(ir);
        let images = images(ir);
        let handles = handles(ir);
        let pointers = pointers(ir, &composites, &images);
        let (image, function) = (images[0], ir.function_type(&[], &[]));
        let odd_types = vec![
            dialect_type::<VoidType>(ir, &[]),
            dialect_type::<StringType>(ir, &[]),
            function,
            RuntimeArrayType::get(ir, Type::F32),
            Type::INDEX,
            PointerType::get(ir, StorageClass::Function, function),
            PointerType::get(ir, StorageClass::Private, function),
        ];
        let mut types = [numbers, composites, images, handles, pointers, vendors(ir, image)].concat();
        types.retain(|ty| !odd_types.contains(ty));
        Pool { types, odd_types, constants: constants(ir) }
    }
}

pub(super) fn int(ir: &mut Ir, number: u32) -> Value {
    let attr = ir.i32_attr(number);
    ir.intern_constant(Type::I32, attr)
}

pub(super) fn string(ir: &mut Ir, text: &str) -> Value {
    let (ty, attr) = (dialect_type::<StringType>(ir, &[]), ir.string_attr(text));
    ir.intern_constant(ty, attr)
}

pub(super) fn tensor(ir: &mut Ir) -> Type {
    dialect_type::<TensorARMType>(ir, &[Type::F32.into()])
}

/// A type that differs from `ty` in its name only.
fn named(ir: &mut Ir, ty: Type) -> Type {
    let (descriptor, parameters) = (ir.type_descriptor(ty).expect("a dialect type"), ir.type_parameters(ty).to_vec());
    let name = ir.string_attr(&format!("Named{}", ty.index()));
    let attrs = ir.with_entry(Attr::EMPTY, Ir::NAME, Some(name));
    ir.intern_type(TypeData::Dialect { descriptor, parameters: &parameters, attrs })
}

fn constants(ir: &mut Ir) -> Vec<Value> {
    let mut constants: Vec<Value> = [0, 1, 2, 4].map(|number| int(ir, number)).into();
    let half = u64::from(0.5f32.to_bits());
    let (pair, point) = (ir.vector(Type::I32, 2), ir.vector(Type::F32, 2));
    for (ty, data) in [
        (Type::BOOL, AttrData::Int { ty: Type::BOOL, bits: 1 }),
        (Type::I64, AttrData::Int { ty: Type::I64, bits: 8 }),
        (Type::F32, AttrData::Float { ty: Type::F32, bits: half }),
        (pair, AttrData::Dense { ty: pair, bits: &[1, 2] }),
        (point, AttrData::Dense { ty: point, bits: &[half] }),
    ] {
        let attr = ir.intern_attr(data);
        constants.push(ir.intern_constant(ty, attr));
    }
    constants
}

/// A type with these parameters and no optional ones.
fn dialect_type<V: View>(ir: &mut Ir, given: &[Attr]) -> Type {
    let parameters: Vec<_> = (0..V::DESCRIPTOR.attributes().len()).map(|index| given.get(index).copied()).collect();
    ir.intern_type(TypeData::Dialect { descriptor: V::DESCRIPTOR, parameters: &parameters, attrs: Attr::EMPTY })
}

fn structure(ir: &mut Ir, members: &[Type]) -> Type {
    let types = ir.array_attr(&members.iter().map(|&member| member.into()).collect::<Vec<_>>());
    let dictionaries = ir.array_attr(&vec![Attr::EMPTY; members.len()]);
    dialect_type::<StructType>(ir, &[types, dictionaries, Attr::EMPTY])
}

fn numbers(ir: &mut Ir) -> Vec<Type> {
    let [i8, i16] = [8, 16].map(|width| ir.int_type(width, Signedness::Signless));
    let [f16, bf16] = [FloatKind::F16, FloatKind::BF16].map(|kind| ir.float_type(kind));
    let signed = ir.int_type(32, Signedness::Signed);
    let mut types = vec![Type::BOOL, i8, i16, Type::I32, signed, Type::I64, f16, bf16, Type::F32, Type::F64];
    for element in types.clone() {
        let counts: &[u32] = if [Type::I32, Type::F32].contains(&element) { &[2, 3, 4, 8] } else { &[2, 4] };
        types.extend(counts.iter().map(|&count| ir.vector(element, count)));
    }
    types
}

fn composites(ir: &mut Ir) -> Vec<Type> {
    let [float2, float3, float4] = [2, 3, 4].map(|count| ir.vector(Type::F32, count));
    let (int2, double2) = (ir.vector(Type::I32, 2), ir.vector(Type::F64, 2));
    let (floats, signed) = (RuntimeArrayType::get(ir, Type::F32), ir.int_type(32, Signedness::Signed));
    let mut types = Vec::new();
    for (column, count) in [(float2, 2), (float2, 3), (float3, 2), (float3, 4), (double2, 2)] {
        types.push(MatrixType::get(ir, column, count));
    }
    for (element, length) in [(Type::I32, 2), (Type::I32, 4), (Type::F32, 2), (float3, 2), (float3, 3), (int2, 4)] {
        let length = int(ir, length);
        let array = dialect_type::<ArrayType>(ir, &[element.into(), length.into()]);
        types.extend([array, named(ir, array)]);
    }
    for members in [
        &[Type::I32, Type::I32][..],
        &[Type::I32, Type::I32, Type::I32],
        &[signed, signed],
        &[int2, int2],
        &[Type::I32, Type::F32],
        &[Type::F32, Type::I32],
        &[Type::F32, Type::F32],
        &[Type::F32, Type::F32, Type::F32],
        &[Type::F32, Type::I32, Type::I32],
        &[Type::F32, int2],
        &[Type::I32, float4],
        &[Type::I32, floats],
        &[floats],
    ] {
        types.push(structure(ir, members));
    }
    // Scope, rows, columns and use.
    let shapes = [
        [3, 8, 8, 0],
        [3, 8, 8, 1],
        [3, 8, 8, 2],
        [3, 4, 8, 0],
        [3, 4, 8, 1],
        [3, 8, 4, 1],
        [3, 4, 4, 2],
        [2, 8, 8, 2],
        [3, 8, 4, 0],
        [3, 8, 8, 3],
    ];
    for (element, shapes) in [(Type::F32, &shapes[..]), (Type::I32, &shapes[..3]), (Type::F64, &shapes[2..3])] {
        for shape in shapes {
            let [scope, rows, columns, role] = shape.map(|number| Attr::from(int(ir, number)));
            types.push(dialect_type::<CooperativeMatrixKHRType>(ir, &[element.into(), scope, rows, columns, role]));
        }
    }
    types.push(tensor(ir));
    types
}

fn images(ir: &mut Ir) -> Vec<Type> {
    let mut types = Vec::new();
    let format = ir.enum_attr(ImageFormat::Unknown);
    for (texel, dim, arrayed, multisampled, sampled) in [
        (Type::F32, Dim::Dim2D, 0, 0, 0),
        (Type::F32, Dim::Dim2D, 0, 0, 1),
        (Type::F32, Dim::Dim2D, 0, 0, 2),
        (Type::I32, Dim::Dim2D, 0, 0, 0),
        (Type::F32, Dim::Dim2D, 1, 0, 0),
        (Type::F32, Dim::Dim2D, 0, 1, 0),
        (Type::F32, Dim::Dim1D, 0, 0, 0),
        (Type::F32, Dim::Dim3D, 0, 0, 0),
        (Type::F32, Dim::Dim3D, 1, 0, 0),
        (Type::F32, Dim::Cube, 0, 0, 0),
        (Type::F32, Dim::Cube, 0, 0, 1),
        (Type::F32, Dim::Buffer, 0, 0, 0),
        (Type::F32, Dim::SubpassData, 0, 0, 0),
        (Type::F32, Dim::TileImageDataEXT, 0, 0, 2),
    ] {
        let [depth, arrayed, multisampled, sampled] = [0, arrayed, multisampled, sampled].map(|it| ir.i32_attr(it));
        let parameters = [texel.into(), ir.enum_attr(dim), depth, arrayed, multisampled, sampled, format];
        let image = dialect_type::<ImageType>(ir, &parameters);
        types.push(image);
        if dim != Dim::SubpassData {
            types.push(SampledImageType::get(ir, image));
        }
    }
    types
}

/// What only vendors' ops take.
fn vendors(ir: &mut Ir, image: Type) -> Vec<Type> {
    let [zero, one, two, three, four, eight] = [0, 1, 2, 3, 4, 8].map(|number| Attr::from(int(ir, number)));
    let [bool, word, float] = [Type::BOOL, Type::I32, Type::F32].map(Attr::from);
    let (byte, pointer) = (ir.float_type(FloatKind::F8E5M2), PointerType::get(ir, StorageClass::Function, Type::F32));
    let mut types =
        vec![ir.vector(byte, 4), ir.vector(pointer, 2), dialect_type::<VmeImageINTELType>(ir, &[image.into()])];
    for parameters in [&[float, two][..], &[word], &[bool]] {
        types.push(dialect_type::<TensorARMType>(ir, parameters));
    }
    for element in [word, float] {
        types.extend([
            dialect_type::<ArrayType>(ir, &[element, eight]),
            dialect_type::<VectorIdEXTType>(ir, &[element, two]),
        ]);
    }
    for [scope, rows, columns] in
        [[three, eight, eight], [three, four, eight], [three, eight, four], [two, eight, eight]]
    {
        types.push(dialect_type::<CooperativeMatrixNVType>(ir, &[float, scope, rows, columns]));
    }
    let (no, order) = (ir.intern_constant(Type::BOOL, Attr::FALSE).into(), ir.array_attr(&[zero]));
    types.push(dialect_type::<TensorLayoutNVType>(ir, &[one, zero]));
    types.push(dialect_type::<TensorViewNVType>(ir, &[one, no, order]));
    let (floats, pair) = (RuntimeArrayType::get(ir, Type::F32), structure(ir, &[Type::I32, Type::I32]));
    types.extend([floats, pair].map(|pointee| PointerType::get(ir, StorageClass::StorageBuffer, pointee)));
    types
}

/// Every type that has no parameters, and pipes.
fn handles(ir: &mut Ir) -> Vec<Type> {
    let mut types = Vec::new();
    for &descriptor in ir.registry().clone().definitions() {
        if descriptor.category() == Category::Type && descriptor.attributes().is_empty() {
            types.push(ir.intern_type(TypeData::Dialect { descriptor, parameters: &[], attrs: Attr::EMPTY }));
        }
    }
    let qualifiers = [AccessQualifier::ReadOnly, AccessQualifier::WriteOnly, AccessQualifier::ReadWrite];
    types.extend(qualifiers.map(|qualifier| PipeType::get(ir, qualifier)));
    types
}

fn pointers(ir: &mut Ir, composites: &[Type], images: &[Type]) -> Vec<Type> {
    use StorageClass as Class;
    let mut types = Vec::new();
    for class in [
        Class::Function,
        Class::Workgroup,
        Class::CrossWorkgroup,
        Class::Generic,
        Class::Input,
        Class::Private,
        Class::Image,
        Class::StorageBuffer,
        Class::RayPayloadKHR,
        Class::CallableDataKHR,
        Class::HitObjectAttributeEXT,
        Class::TaskPayloadWorkgroupEXT,
    ] {
        types.extend([PointerType::get(ir, class, Type::I32), PointerType::get(ir, class, Type::F32)]);
    }
    for class in
        [Class::Function, Class::Workgroup, Class::CrossWorkgroup, Class::StorageBuffer, Class::Image, Class::Input]
    {
        types.push(UntypedPointerKHRType::get(ir, class));
    }
    let mut pointees = vec![Type::BOOL, ir.int_type(8, Signedness::Signless), ir.float_type(FloatKind::F16)];
    pointees.extend([ir.vector(Type::I32, 2), ir.vector(Type::F32, 2), RuntimeArrayType::get(ir, Type::F32)]);
    pointees.extend([VoidType::get(ir), EventType::get(ir), DeviceEventType::get(ir)]);
    pointees.extend([RayQueryKHRType::get(ir), HitObjectEXTType::get(ir), HitObjectNVType::get(ir)]);
    pointees.extend(composites.iter().filter(|&&ty| ir.cast_type::<StructType>(ty).is_some()).rev().take(3));
    pointees.extend(images.iter().filter(|&&ty| ir.cast_type::<ImageType>(ty).is_some()));
    types.extend(pointees.iter().map(|&pointee| PointerType::get(ir, Class::Function, pointee)));
    let (void, float2) = (VoidType::get(ir), ir.vector(Type::F32, 2));
    let others = [(Class::Input, Type::BOOL), (Class::Private, void), (Class::Image, float2)];
    types.extend(others.map(|(class, pointee)| PointerType::get(ir, class, pointee)));
    types
}
