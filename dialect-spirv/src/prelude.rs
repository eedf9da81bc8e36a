//! What most programs need, for one glob import.
//!
//! Where an op and an enum share a name, as `ExecutionMode` does, this has the enum; the op is in [`ops`].

pub use crate::enums::{
    AddressingModel, BuiltIn, Capability, Decoration, DecorationKind, Dim, ExecutionMode, ExecutionModeKind,
    ExecutionModel, FunctionControl, GroupOperation, ImageFormat, ImageOperands, LinkageType, LoopControl,
    MemoryAccess, MemoryModel, MemorySemantics, Scope, SelectionControl, StorageClass,
};
#[cfg(feature = "conversion")]
pub use crate::ir::Conversion;
pub use crate::ir::{
    Attr, Block, Builder, Diagnostic, Enumeration, Error, ErrorKind, Infer, Ir, Location, Op, Pass, Patterns, Region,
    Registry, Rewrite, Trait, Type, Value, View,
};
pub use crate::ops::*;
pub use crate::{
    Decorations, FunctionBuilder, ImageSettings, Layout, Module, Requirement, SpirvConstants, SpirvRegistry,
    SpirvTypes, TargetEnv, attrs, enums, ir_attr, ir_enum, ir_type, op, ops, spirv_attr, spirv_enum, spirv_enumerant,
    spirv_op, spirv_type, types,
};
