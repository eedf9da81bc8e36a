//! The type of each built-in in Vulkan, and the stages that read and write it.

use self::Scalar::{Bool, Float, Int};
use self::Shape::{Array, Matrix, One, Vector, Vectors};
use crate::enums::{BuiltIn as B, ExecutionModel as Model};

/// A boolean or a 32-bit number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Bool,
    Int,
    Float,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    One(Scalar),
    Vector(Scalar, u64),
    /// An array, of this length if one is given.
    Array(Scalar, Option<u64>),
    /// An array of vectors of this many components.
    Vectors(Scalar, u64),
    /// Four columns of three floats.
    Matrix,
}

/// A set of execution models.
pub(super) type Stages = u32;

/// The models that sets can hold, by bit.
pub(super) const MODELS: [Model; 16] = [
    Model::Vertex,
    Model::TessellationControl,
    Model::TessellationEvaluation,
    Model::Geometry,
    Model::Fragment,
    Model::GLCompute,
    Model::TaskEXT,
    Model::TaskNV,
    Model::MeshEXT,
    Model::MeshNV,
    Model::RayGenerationKHR,
    Model::IntersectionKHR,
    Model::AnyHitKHR,
    Model::ClosestHitKHR,
    Model::MissKHR,
    Model::CallableKHR,
];

const NONE: Stages = 0;
const VERTEX: Stages = 1;
const CONTROL: Stages = 1 << 1;
const EVALUATION: Stages = 1 << 2;
const GEOMETRY: Stages = 1 << 3;
const FRAGMENT: Stages = 1 << 4;
const COMPUTE: Stages = 1 << 5;
const TASK: Stages = 0b11 << 6;
const MESH: Stages = 0b11 << 8;
const GENERATION: Stages = 1 << 10;
const INTERSECTION: Stages = 1 << 11;
const HIT: Stages = 0b11 << 12;
const MISS: Stages = 1 << 14;
const CALLABLE: Stages = 1 << 15;

const AFTER_VERTEX: Stages = CONTROL | EVALUATION | GEOMETRY;
const BEFORE_RASTER: Stages = VERTEX | AFTER_VERTEX | MESH;
const GROUPED: Stages = COMPUTE | TASK | MESH;
const OBJECT: Stages = INTERSECTION | HIT;
const RAY: Stages = OBJECT | MISS;
const ALL: Stages = (1 << 16) - 1;

/// Built-ins that are alike.
pub(super) struct Row {
    pub(super) built_ins: &'static [B],
    pub(super) shape: Shape,
    pub(super) inputs: Stages,
    pub(super) outputs: Stages,
}

const fn row(built_ins: &'static [B], shape: Shape, inputs: Stages, outputs: Stages) -> Row {
    Row { built_ins, shape, inputs, outputs }
}

/// The stages in which a variable holds an array of a built-in, with one for each vertex or primitive.
pub(super) const ARRAYED: Stages = AFTER_VERTEX | MESH;

/// A built-in that is not listed is not checked.
pub(super) const ROWS: &[Row] = &[
    row(&[B::Position], Vector(Float, 4), AFTER_VERTEX, BEFORE_RASTER),
    row(&[B::PointSize], One(Float), AFTER_VERTEX, BEFORE_RASTER),
    row(&[B::ClipDistance, B::CullDistance], Array(Float, None), AFTER_VERTEX | FRAGMENT, BEFORE_RASTER),
    row(&[B::VertexIndex, B::InstanceIndex, B::BaseVertex, B::BaseInstance], One(Int), VERTEX, NONE),
    row(&[B::DrawIndex], One(Int), VERTEX | TASK | MESH, NONE),
    row(&[B::PrimitiveId], One(Int), AFTER_VERTEX | FRAGMENT | OBJECT, GEOMETRY | MESH),
    row(&[B::InvocationId], One(Int), CONTROL | GEOMETRY, NONE),
    row(&[B::Layer, B::ViewportIndex], One(Int), FRAGMENT, VERTEX | EVALUATION | GEOMETRY | MESH),
    row(&[B::PrimitiveShadingRateKHR], One(Int), NONE, VERTEX | GEOMETRY | MESH),
    row(&[B::ViewIndex], One(Int), ALL & !COMPUTE, NONE),
    row(&[B::DeviceIndex], One(Int), ALL, NONE),
    // Tessellation.
    row(&[B::TessLevelOuter], Array(Float, Some(4)), EVALUATION, CONTROL),
    row(&[B::TessLevelInner], Array(Float, Some(2)), EVALUATION, CONTROL),
    row(&[B::TessCoord], Vector(Float, 3), EVALUATION, NONE),
    row(&[B::PatchVertices], One(Int), CONTROL | EVALUATION, NONE),
    // Fragments.
    row(&[B::FragCoord], Vector(Float, 4), FRAGMENT, NONE),
    row(&[B::PointCoord, B::SamplePosition], Vector(Float, 2), FRAGMENT, NONE),
    row(&[B::FrontFacing, B::HelperInvocation, B::FullyCoveredEXT], One(Bool), FRAGMENT, NONE),
    row(&[B::SampleId, B::ShadingRateKHR, B::FragInvocationCountEXT], One(Int), FRAGMENT, NONE),
    row(&[B::FragSizeEXT], Vector(Int, 2), FRAGMENT, NONE),
    row(&[B::BaryCoordKHR, B::BaryCoordNoPerspKHR], Vector(Float, 3), FRAGMENT, NONE),
    row(&[B::SampleMask], Array(Int, None), FRAGMENT, FRAGMENT),
    row(&[B::FragDepth], One(Float), NONE, FRAGMENT),
    row(&[B::FragStencilRefEXT], One(Int), NONE, FRAGMENT),
    // Workgroups and subgroups.
    row(
        &[B::NumWorkgroups, B::WorkgroupId, B::LocalInvocationId, B::GlobalInvocationId],
        Vector(Int, 3),
        GROUPED,
        NONE,
    ),
    row(&[B::WorkgroupSize], Vector(Int, 3), GROUPED, NONE),
    row(&[B::LocalInvocationIndex, B::NumSubgroups, B::SubgroupId], One(Int), GROUPED, NONE),
    row(&[B::SubgroupSize, B::SubgroupLocalInvocationId], One(Int), ALL, NONE),
    row(
        &[B::SubgroupEqMask, B::SubgroupGeMask, B::SubgroupGtMask, B::SubgroupLeMask, B::SubgroupLtMask],
        Vector(Int, 4),
        ALL,
        NONE,
    ),
    row(&[B::WarpsPerSMNV, B::SMCountNV, B::WarpIDNV, B::SMIDNV], One(Int), ALL, NONE),
    row(&[B::CoreIDARM, B::CoreCountARM, B::CoreMaxIDARM, B::WarpIDARM, B::WarpMaxIDARM], One(Int), ALL, NONE),
    // Meshes.
    row(&[B::PrimitivePointIndicesEXT], Array(Int, None), NONE, MESH),
    row(&[B::PrimitiveLineIndicesEXT], Vectors(Int, 2), NONE, MESH),
    row(&[B::PrimitiveTriangleIndicesEXT], Vectors(Int, 3), NONE, MESH),
    row(&[B::CullPrimitiveEXT], One(Bool), NONE, MESH),
    // Rays.
    row(&[B::LaunchIdKHR, B::LaunchSizeKHR], Vector(Int, 3), GENERATION | RAY | CALLABLE, NONE),
    row(&[B::WorldRayOriginKHR, B::WorldRayDirectionKHR], Vector(Float, 3), RAY, NONE),
    row(&[B::RayTminKHR, B::RayTmaxKHR], One(Float), RAY, NONE),
    row(&[B::IncomingRayFlagsKHR, B::CullMaskKHR], One(Int), RAY, NONE),
    row(&[B::ObjectRayOriginKHR, B::ObjectRayDirectionKHR], Vector(Float, 3), OBJECT, NONE),
    row(&[B::InstanceId, B::InstanceCustomIndexKHR, B::RayGeometryIndexKHR], One(Int), OBJECT, NONE),
    row(&[B::ObjectToWorldKHR, B::WorldToObjectKHR], Matrix, OBJECT, NONE),
    row(&[B::HitKindKHR], One(Int), HIT, NONE),
    row(&[B::HitTNV], One(Float), HIT, NONE),
    row(&[B::HitTriangleVertexPositionsKHR], Vectors(Float, 3), HIT, NONE),
];
