//! What each decoration may be applied to, and which may be applied together.

use opsmith_ir::{Op, Trait, Type, TypeData, Value, View};

use super::Checker;
use super::choices::contradictions;
use crate::enums::{BuiltIn, Capability, DecorationKind as Kind, LinkageType, MemoryModel, StorageClass};
use crate::layout::{array_element, storage_of};
use crate::ops::{Func, GlobalVariable, TypeAnnotation};
use crate::target::either;
use crate::target::pointers::is_memory_object;
use crate::target::survey::{Facts, Mark, Marks, is_extended};
use crate::types::{ImageType, SampledImageType, SamplerType, StructType, VoidType};

/// Something that has decorations.
#[derive(Clone, Copy)]
enum Target {
    Op(Op),
    Argument(Value),
    Block,
    Type(Type),
    Member(Type, usize),
}

const APPLIED_ONCE: Trait = Trait::named("AppliedOnce");
const CAN_OVERFLOW: Trait = Trait::named("CanOverflow");
const PLACES_DESCRIPTORS: Trait = Trait::named("PlacesDescriptors");
const STANDS_FOR_MEMORY_OBJECT: Trait = Trait::named("StandsForMemoryObject");
const TAKES_SPEC_ID: Trait = Trait::named("TakesSpecId");

/// Something that a decoration may be for.
#[derive(Clone, Copy, PartialEq)]
enum Fits {
    Struct,
    Strided,
    Array,
    Bytes,
    Variable,
    MemoryObject,
    SpecConstant,
    Value,
    Op,
    Member,
    Overflow,
    NoMember,
}

/// A decoration may be applied to all that its traits name, or to anything if it has none of these.
const FITS: [(Trait, Fits, &str); 12] = [
    (Trait::named("OnStructs"), Fits::Struct, "a struct type"),
    (Trait::named("OnStridedTypes"), Fits::Strided, "an array or pointer type"),
    (Trait::named("OnArrays"), Fits::Array, "an array type"),
    (Trait::named("OnByteArrays"), Fits::Bytes, "an array of 8-bit integers"),
    (Trait::named("OnVariables"), Fits::Variable, "a variable"),
    (Trait::named("OnMemoryObjects"), Fits::MemoryObject, "a variable or a pointer parameter"),
    (Trait::named("OnSpecConstants"), Fits::SpecConstant, "a scalar specialization constant"),
    (Trait::named("OnValues"), Fits::Value, "a value"),
    (Trait::named("OnOps"), Fits::Op, "an op"),
    (Trait::named("OnMembers"), Fits::Member, "a member of a struct"),
    (Trait::named("OnOverflow"), Fits::Overflow, "integer arithmetic that can overflow"),
    (Trait::named("OnAllButMembers"), Fits::NoMember, "something other than a member of a struct"),
];

impl Checker<'_> {
    pub(super) fn check_decorations(&self) {
        let (ir, survey) = (self.ir, self.survey);
        for &op in &survey.decorated_ops {
            match ir.cast::<TypeAnnotation>(op).and_then(|annotation| annotation.target(ir).as_type()) {
                Some(ty) => self.check_marks(Target::Type(ty), survey.marks(op), op),
                None => self.check_marks(Target::Op(op), survey.marks(op), op),
            }
        }
        for &(argument, owner) in &survey.arguments {
            self.check_marks(Target::Argument(argument), survey.marks(argument), owner);
        }
        for &(block, owner) in &survey.decorated_blocks {
            self.check_marks(Target::Block, survey.marks(block), owner);
        }
        for &(ty, user) in &survey.types {
            self.check_marks(Target::Type(ty), survey.type_marks(ty), user);
            for (position, _) in survey.members(ty) {
                self.check_marks(Target::Member(ty, position), survey.member_marks(ty, position), user);
            }
        }
    }

    fn check_marks(&self, target: Target, marks: Marks<'_>, op: Op) {
        if marks.0.is_empty() {
            return;
        }
        let fault = |what: String| match target {
            Target::Type(ty) | Target::Member(ty, _) => {
                self.type_fault(ty, op, format!("{} {what}", self.target_name(target)))
            }
            _ => self.fault(op, format!("{} {what}", self.target_name(target))),
        };
        for same in marks.0.chunk_by(|a, b| a.kind() == b.kind()) {
            let (mark, name) = (same[0], same[0].enumerant.name());
            if let Some(reason) = self.objection(target, mark) {
                fault(format!("cannot be decorated with {name}, {reason}"));
            } else if same.len() > 1 && mark.enumerant.has(APPLIED_ONCE) {
                fault(format!("is decorated with {name} more than once"));
            }
        }
        for [first, second] in contradictions(marks.0.iter().map(|mark| mark.enumerant)) {
            fault(format!("cannot be decorated with both {first} and {second}"));
        }
    }

    /// Why `target` cannot have `mark`, as a clause.
    fn objection(&self, target: Target, mark: Mark) -> Option<String> {
        let (ir, kind) = (self.ir, mark.kind());
        let is_shader = self.features.has(Capability::Shader);
        if kind == Kind::BuiltIn && mark.number == Some(BuiltIn::WorkgroupSize.value()) && is_shader {
            let is_constant =
                matches!(target, Target::Op(op) if ir.result(op).is_some_and(|result| ir.is_constant(result)));
            return (!is_constant).then(|| "since in a shader WorkgroupSize is a constant".to_owned());
        }
        let (mut places, mut has_place) = (Vec::new(), false);
        for &(wanted, fits, words) in FITS.iter() {
            if mark.enumerant.has(wanted) {
                places.push(words);
                has_place = has_place || self.fits(target, fits);
            }
        }
        if !places.is_empty() && !has_place {
            return Some(format!("which is for {}", either(places.into_iter().map(str::to_owned))));
        }
        let reason = match (kind, target) {
            (Kind::Coherent | Kind::Volatile, _) if self.survey.module.memory_model(ir) == MemoryModel::Vulkan => {
                "which the Vulkan memory model replaces with memory operands"
            }
            (Kind::NonWritable | Kind::NonReadable, _) if !self.can_limit_access(target, kind) => {
                "which is for buffers and storage images"
            }
            (_, Target::Type(ty) | Target::Member(ty, _)) if mark.enumerant.has(PLACES_DESCRIPTORS) => {
                match mark.value.is_some_and(|value| self.is_word(value)) {
                    false => "unless its parameter is a 32-bit integer",
                    true if !self.survey.facts(ty).has_any(Facts::DESCRIPTOR) => {
                        "which is for types that hold descriptors"
                    }
                    true if mark.number == Some(0) && matches!(target, Target::Type(_)) => "to give it a stride of 0",
                    true => return None,
                }
            }
            (Kind::Component, Target::Op(op))
                if !self.class_of_op(op).is_some_and(|class| self.is(class, super::INTERFACE)) =>
            {
                "which is for inputs and outputs"
            }
            (Kind::LinkageAttributes, Target::Op(op))
                if mark.number == Some(LinkageType::Import.value()) && self.is_defined(op) =>
            {
                "as an import, since it is defined here"
            }
            _ => return None,
        };
        Some(reason.to_owned())
    }

    fn fits(&self, target: Target, fits: Fits) -> bool {
        let ir = self.ir;
        let is_pointer_object = |value: Value| is_memory_object(ir, value) && self.survey.class_of(value).is_some();
        match (target, fits) {
            (Target::Member(..), _) => fits == Fits::Member,
            (_, Fits::NoMember) | (Target::Argument(_), Fits::Value) | (Target::Op(_) | Target::Block, Fits::Op) => {
                true
            }
            (Target::Type(ty), Fits::Struct) => ir.cast_type::<StructType>(ty).is_some(),
            (Target::Type(ty), Fits::Strided) => array_element(ir, ty).is_some() || storage_of(ir, ty).is_some(),
            (Target::Type(ty), Fits::Array) => array_element(ir, ty).is_some(),
            (Target::Type(ty), Fits::Bytes) => {
                array_element(ir, ty).is_some_and(|it| matches!(ir.type_data(it), TypeData::Int { width: 8, .. }))
            }
            (Target::Argument(argument), Fits::MemoryObject) => is_pointer_object(argument),
            (Target::Op(op), Fits::Variable) => ir.result(op).is_some_and(is_pointer_object),
            (Target::Op(op), Fits::MemoryObject) => {
                ir.result(op).is_some_and(is_pointer_object) || ir.has_trait(op, STANDS_FOR_MEMORY_OBJECT)
            }
            (Target::Op(op), Fits::SpecConstant) => ir.has_trait(op, TAKES_SPEC_ID),
            (Target::Op(op), Fits::Value) => {
                ir.result(op).is_some_and(|it| ir.cast_type::<VoidType>(ir.value_type(it)).is_none())
            }
            (Target::Op(op), Fits::Overflow) => ir.has_trait(op, CAN_OVERFLOW) || is_extended(ir, op),
            _ => false,
        }
    }

    fn class_of_op(&self, op: Op) -> Option<StorageClass> {
        self.survey.class_of(self.ir.result(op)?)
    }

    /// Whether a function has a body, or a variable an initializer.
    fn is_defined(&self, op: Op) -> bool {
        let ir = self.ir;
        let has_body = ir.is::<Func>(op) && ir.body_block(op).is_some_and(|entry| ir.first_op(entry).is_some());
        has_body || ir.cast::<GlobalVariable>(op).is_some_and(|variable| variable.initializer(ir).is_some())
    }

    /// Whether `target` may be NonWritable or NonReadable.
    fn can_limit_access(&self, target: Target, kind: Kind) -> bool {
        use StorageClass as Class;
        let ir = self.ir;
        let (pointer, is_variable) = match target {
            Target::Op(op) if let Some(result) = ir.result(op) => (result, is_memory_object(ir, result)),
            Target::Argument(argument) => (argument, false),
            _ => return true,
        };
        let class = self.survey.class_of(pointer);
        let Some(data) = self.survey.pointee(ir.value_type(pointer)) else {
            // A uniform buffer from a heap is read-only already.
            return is_variable
                || kind != Kind::NonWritable
                || class != Some(Class::Uniform)
                || matches!(target, Target::Argument(_));
        };
        let data = self.survey.without_arrays(data);
        match class {
            Some(Class::Function | Class::Private) => kind == Kind::NonWritable && is_variable,
            Some(Class::Input | Class::Output | Class::Workgroup | Class::PushConstant) => false,
            Some(Class::Uniform) => self.survey.block_kind(data).is_some(),
            Some(Class::UniformConstant) => {
                let samples = [SamplerType::DESCRIPTOR, SampledImageType::DESCRIPTOR]
                    .map(Some)
                    .contains(&ir.type_descriptor(data));
                !samples && ir.cast_type::<ImageType>(data).is_none_or(|image| image.sampled(ir) != 1)
            }
            _ => true,
        }
    }

    fn target_name(&self, target: Target) -> String {
        match target {
            Target::Op(op) => match self.ir.result(op) {
                Some(result) if is_memory_object(self.ir, result) => self.variable(op),
                Some(result) => self.named(&format!("the {}", self.op_name(op)), result),
                None => self.op_name(op),
            },
            Target::Argument(argument) => self.named("the argument", argument),
            Target::Block => "a block of this function".to_owned(),
            Target::Type(ty) => self.type_name(ty),
            Target::Member(ty, position) => self.member_name(ty, position),
        }
    }
}
