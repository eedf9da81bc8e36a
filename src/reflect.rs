//! `opsmith reflect`.

use std::path::PathBuf;

use clap::Args;
use opsmith_ir::text::ParseOptions;
use opsmith_ir::{Enumeration, Ir, Registry, Signedness, Type, TypeData};
use opsmith_spirv::passes::reflect::{
    Count, DataType, Descriptor, DescriptorKind, EntryPoint, Field, Reflection, SpecConstant, Struct, Variable,
};
use opsmith_spirv::types::{ImageType, MatrixType, PointerType, SampledImageType, StructType};
use opsmith_spirv::{Module, SpecValue};
use serde_json::{Value, json};

use crate::failure::Outcome;
use crate::input::Input;
use crate::output;

/// It rises if a key goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

const EXAMPLES: &str = "\
Examples:
  opsmith reflect shader.spv
  opsmith reflect shader.spv -o shader.json";

/// Describe a module's entry points, resources and specialization constants as JSON
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Reflect {
    /// A module, or - for standard input
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Reflect {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let mut input = Input::read(&self.input)?;
        let module = input.load(registry, &ParseOptions::for_file(&input.name)).and_then(Module::from_ir);
        let described = module.and_then(|module| Ok(Json(&module).reflection(&module.reflect()?)));
        let described = described.map_err(|error| input.fail(&error))?;
        output::write(self.output.as_deref(), format!("{described:#}\n").as_bytes())
    }
}

/// Writes what has been reflected from this module.
#[derive(Clone, Copy)]
struct Json<'a>(&'a Ir);

impl Json<'_> {
    fn reflection(self, all: &Reflection) -> Value {
        json!({
            "format_version": FORMAT_VERSION,
            "entry_points": self.list(&all.entry_points, Json::entry_point),
            "spec_constants": self.list(&all.spec_constants, Json::spec_constant),
            "unused_descriptors": self.list(&all.unused_descriptors, Json::descriptor),
            "unused_push_constants": self.list(&all.unused_push_constants, Json::variable),
            "structs": self.list(&all.structs, Json::structure),
        })
    }

    fn list<T>(self, items: &[T], each: fn(Self, &T) -> Value) -> Value {
        items.iter().map(|item| each(self, item)).collect()
    }

    fn entry_point(self, entry: &EntryPoint) -> Value {
        present(json!({
            "name": entry.name,
            "stage": self.enumerant(entry.stage),
            "workgroup_size": entry.workgroup_size.map(|extents| extents.map(count)),
            "inputs": self.list(&entry.inputs, Json::variable),
            "outputs": self.list(&entry.outputs, Json::variable),
            "descriptors": self.list(&entry.descriptors, Json::descriptor),
            "push_constants": self.list(&entry.push_constants, Json::variable),
        }))
    }

    fn variable(self, variable: &Variable) -> Value {
        self.field(&variable.field, json!({}))
    }

    fn descriptor(self, descriptor: &Descriptor) -> Value {
        let access = match (descriptor.is_readable, descriptor.is_writable) {
            (true, true) => "read_write",
            (true, false) => "read",
            (false, true) => "write",
            (false, false) => "none",
        };
        let own = json!({
            "set": descriptor.set,
            "binding": descriptor.binding,
            "kind": kind(descriptor.kind),
            "count": count(descriptor.count),
            "access": access,
            "input_attachment": descriptor.input_attachment,
        });
        self.field(&descriptor.variable.field, own)
    }

    fn structure(self, whole: &Struct) -> Value {
        let members = whole.members.iter().map(|member| {
            let own = json!({ "offset": member.offset, "size": member.size, "matrix_stride": member.matrix_stride });
            self.field(&member.field, own)
        });
        present(json!({ "name": whole.name, "size": whole.size, "members": members.collect::<Value>() }))
    }

    /// `object` with the keys of `field`.
    fn field(self, field: &Field, mut object: Value) -> Value {
        let flags: Vec<_> = field.flags.iter().map(|&flag| self.enumerant(flag)).collect();
        object["name"] = json!(field.name);
        object["type"] = json!(field.ty.as_ref().map(|ty| self.data_type(ty)));
        object["location"] = json!(field.location);
        object["component"] = json!(field.component);
        object["index"] = json!(field.index);
        object["built_in"] = json!(field.built_in.map(|built_in| self.enumerant(built_in)));
        object["flags"] = json!((!flags.is_empty()).then_some(flags));
        present(object)
    }

    fn data_type(self, ty: &DataType) -> Value {
        let arrays = ty.arrays.iter().map(|it| present(json!({ "length": count(it.length), "stride": it.stride })));
        let mut object = self.element(ty.element);
        object["arrays"] = json!((!ty.arrays.is_empty()).then(|| arrays.collect::<Value>()));
        object["struct"] = json!(ty.structure);
        present(object)
    }

    fn element(self, ty: Type) -> Value {
        let ir = self.0;
        let combined = ir.cast_type::<SampledImageType>(ty).map(|combined| combined.image_type(ir));
        if let Some(image) = ir.cast_type::<ImageType>(combined.unwrap_or(ty)) {
            return present(json!({
                "kind": if combined.is_some() { "sampled_image" } else { "image" },
                "scalar": self.scalar(image.sampled_type(ir)),
                "dim": self.enumerant(image.dim(ir)),
                "depth": image.depth(ir) == 1,
                "arrayed": image.arrayed(ir) == 1,
                "multisampled": image.ms(ir) == 1,
                "format": self.enumerant(image.image_format(ir)),
            }));
        }
        let matrix = ir.cast_type::<MatrixType>(ty);
        let column = matrix.map_or(ty, |matrix| matrix.column_type(ir));
        match (self.scalar(ir.element_type(column)), ir.shape(column).and_then(<[_]>::first), matrix) {
            (Some(scalar), Some(rows), Some(matrix)) => {
                json!({ "kind": "matrix", "scalar": scalar, "rows": rows, "columns": matrix.column_count(ir) })
            }
            (Some(scalar), Some(count), None) => json!({ "kind": "vector", "scalar": scalar, "components": count }),
            (Some(scalar), None, _) => json!({ "kind": "scalar", "scalar": scalar }),
            _ if ir.cast_type::<StructType>(ty).is_some() => json!({ "kind": "struct" }),
            _ if ir.cast_type::<PointerType>(ty).is_some() => json!({ "kind": "pointer" }),
            _ => present(json!({ "kind": "other", "name": ir.type_descriptor(ty).map(|other| other.name()) })),
        }
    }

    fn scalar(self, ty: Type) -> Option<String> {
        match self.0.type_data(ty) {
            _ if ty == Type::BOOL => Some("bool".to_owned()),
            TypeData::Int { width, signedness: Signedness::Signed } => Some(format!("i{width}")),
            TypeData::Int { width, .. } => Some(format!("u{width}")),
            TypeData::Float(_) => Some(self.0.show_type(ty)),
            _ => None,
        }
    }

    fn spec_constant(self, constant: &SpecConstant) -> Value {
        let default = constant.default.map(|default| match default {
            SpecValue::Bool(value) => json!(value),
            SpecValue::Int(value) => json!(value),
            SpecValue::Float(value) if value.is_finite() => json!(value),
            SpecValue::Float(_) => json!(default.to_string()),
        });
        let ty = self.element(constant.ty);
        present(json!({ "id": constant.id, "name": constant.name, "type": ty, "default": default }))
    }

    /// Its name in the specs, which the registry knows for an extension's too.
    fn enumerant<E: Enumeration>(self, enumerant: E) -> Value {
        let known = self.0.registry().enumerant(E::DESCRIPTOR, enumerant.value());
        known.map_or(json!(enumerant.value()), |known| json!(known.name()))
    }
}

fn count(count: Count) -> Value {
    let specializable = count.is_specializable.then_some(true);
    let runtime = (count.value.is_none() && !count.is_specializable).then_some(true);
    present(
        json!({ "value": count.value, "specializable": specializable, "spec_id": count.spec_id, "runtime": runtime }),
    )
}

fn kind(kind: DescriptorKind) -> &'static str {
    match kind {
        DescriptorKind::Sampler => "sampler",
        DescriptorKind::CombinedImageSampler => "combined_image_sampler",
        DescriptorKind::SampledImage => "sampled_image",
        DescriptorKind::StorageImage => "storage_image",
        DescriptorKind::UniformTexelBuffer => "uniform_texel_buffer",
        DescriptorKind::StorageTexelBuffer => "storage_texel_buffer",
        DescriptorKind::UniformBuffer => "uniform_buffer",
        DescriptorKind::StorageBuffer => "storage_buffer",
        DescriptorKind::InputAttachment => "input_attachment",
        DescriptorKind::AccelerationStructure => "acceleration_structure",
        DescriptorKind::Tensor => "tensor",
        _ => "other",
    }
}

/// `object` without the keys that have no value.
fn present(mut object: Value) -> Value {
    if let Some(entries) = object.as_object_mut() {
        entries.retain(|_, value| !value.is_null());
    }
    object
}
