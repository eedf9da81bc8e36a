//! Execution modes: which an entry point may have, and which it must.

use opsmith_ir::{Op, Parameter, Value};
use rustc_hash::FxHashSet;

use super::Checker;
use super::entry_points::{Entry, INTERLOCKS};
use crate::enums::{BuiltIn, Capability, ExecutionModeKind as Mode, ExecutionModel as Model};
use crate::ops::{ExecutionMode, ExecutionModeId};
use crate::target::either;
use crate::target::features::availability_of;

const TESSELLATION: &[Model] = &[Model::TessellationControl, Model::TessellationEvaluation];

/// For some models, a group of modes of which an entry point may have only one, and whether it must have one.
const CHOICES: &[(&[Model], &[Mode], bool)] = &[
    (&[Model::Fragment], &[Mode::OriginUpperLeft, Mode::OriginLowerLeft], true),
    (&[Model::Fragment], &[Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged], false),
    (&[Model::Fragment], &INTERLOCKS, false),
    (
        &[Model::Fragment],
        &[Mode::StencilRefUnchangedFrontAMD, Mode::StencilRefLessFrontAMD, Mode::StencilRefGreaterFrontAMD],
        false,
    ),
    (
        &[Model::Fragment],
        &[Mode::StencilRefUnchangedBackAMD, Mode::StencilRefLessBackAMD, Mode::StencilRefGreaterBackAMD],
        false,
    ),
    (TESSELLATION, &[Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd], false),
    (TESSELLATION, &[Mode::Triangles, Mode::Quads, Mode::Isolines], false),
    (TESSELLATION, &[Mode::VertexOrderCw, Mode::VertexOrderCcw], false),
    (
        &[Model::Geometry],
        &[
            Mode::InputPoints,
            Mode::InputLines,
            Mode::InputLinesAdjacency,
            Mode::Triangles,
            Mode::InputTrianglesAdjacency,
        ],
        true,
    ),
    (&[Model::Geometry], &[Mode::OutputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip], true),
    (&[Model::MeshEXT], &[Mode::OutputPoints, Mode::OutputLinesEXT, Mode::OutputTrianglesEXT], true),
    (&[Model::MeshEXT], &[Mode::OutputVertices], true),
    (&[Model::MeshEXT], &[Mode::OutputPrimitivesEXT], true),
];

/// The modes that are set once for each width or type, which is their first parameter.
const PER_TYPE: [Mode; 10] = [
    Mode::DenormPreserve,
    Mode::DenormFlushToZero,
    Mode::SignedZeroInfNanPreserve,
    Mode::RoundingModeRTE,
    Mode::RoundingModeRTZ,
    Mode::FPFastMathDefault,
    Mode::RoundingModeRTPINTEL,
    Mode::RoundingModeRTNINTEL,
    Mode::FloatingPointModeALTINTEL,
    Mode::FloatingPointModeIEEEINTEL,
];

impl Checker<'_> {
    pub(super) fn check_modes(&self) {
        let mut checked = FxHashSet::default();
        for entry in self.entries.list.iter().filter(|entry| checked.insert((entry.function, entry.stage.model))) {
            self.check_modes_of(entry);
        }
        let functions: FxHashSet<usize> = self.entries.list.iter().map(|entry| entry.function).collect();
        for function in 0..self.survey.functions.len() {
            let mut seen = FxHashSet::default();
            for &(op, mode) in self.entries.modes.get(&function).into_iter().flatten() {
                let parameters = self.mode_parameters(op);
                let subject = parameters.first().filter(|_| PER_TYPE.contains(&mode)).map(|first| format!("{first:?}"));
                if !functions.contains(&function) {
                    self.fault(op, format!("the mode {mode:?} is set on a function that is no entry point"));
                } else if !seen.insert((mode, subject)) {
                    self.fault(op, format!("the mode {mode:?} is set twice"));
                } else if [Mode::LocalSize, Mode::LocalSizeId].contains(&mode)
                    && parameters.iter().any(|it| self.is_zero(it))
                {
                    self.fault(op, "the size of a workgroup cannot be zero");
                }
            }
        }
    }

    fn check_modes_of(&self, entry: &Entry) {
        let model = entry.stage.model;
        for &(op, mode) in self.entries.modes.get(&entry.function).into_iter().flatten() {
            let models = availability_of(self.ir.registry(), mode).models;
            if !models.is_empty() && !models.contains(&model.value()) {
                let models = either(models.iter().map(|&model| format!("{:?}", Model::from_value(model))));
                self.fault(
                    op,
                    format!("{} cannot have the mode {mode:?}, which is for {models}", self.entry_name(entry.op)),
                );
            }
        }
        for &(_, choices, is_required) in CHOICES.iter().filter(|(models, ..)| models.contains(&model)) {
            let count = choices.iter().filter(|&&choice| self.entries.has_mode(entry.function, choice)).count();
            let demand = match count {
                0 if is_required && self.features.has(Capability::Shader) => "needs the mode",
                0 | 1 => continue,
                _ => "can have only one of the modes",
            };
            let choices = either(choices.iter().map(|mode| format!("{mode:?}")));
            self.fault(entry.op, format!("{} {demand} {choices}", self.entry_name(entry.op)));
        }
    }

    /// The constant that gives the size of every workgroup, if there is one.
    pub(super) fn workgroup_size_constant(&self) -> Option<Value> {
        let mut ops = self.survey.decorated_ops.iter();
        self.ir.result(*ops.find(|&&op| self.survey.marks(op).built_in() == Some(BuiltIn::WorkgroupSize))?)
    }

    fn mode_parameters(&self, op: Op) -> Vec<Parameter> {
        let ir = self.ir;
        let plain = ir.cast::<ExecutionMode>(op).map(|op| op.execution_mode(ir));
        let mode = plain.or_else(|| Some(ir.cast::<ExecutionModeId>(op)?.execution_mode(ir)));
        mode.iter().flat_map(|mode| mode.parameters().cloned()).collect()
    }

    fn is_zero(&self, parameter: &Parameter) -> bool {
        match *parameter {
            Parameter::Value(value) => self.ir.constant_bits(value) == Some(0),
            _ => parameter.number() == Some(0),
        }
    }
}
