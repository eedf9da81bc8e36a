//! Qualcomm's image processing, which takes images that are decorated for it and keeps them to itself.

use opsmith_ir::{Op, Trait, Value};

use crate::enums::DecorationKind as Kind;
use crate::ops::{Load, SampledImage};
use crate::types::SampledImageType;
use crate::verify::{Checker, DERIVES_POINTER};

const PROCESSES_IMAGES: Trait = Trait::named("ProcessesImages");

impl Checker<'_> {
    pub(super) fn check_processed_images(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let sampled_images = |op| {
            let is_sampled = |&value: &Value| ir.cast_type::<SampledImageType>(ir.value_type(value)).is_some();
            ir.operands(op).iter().copied().filter(is_sampled)
        };
        for op in survey.with_trait(Trait::named("WeighsTexels")) {
            let weights = sampled_images(op).next_back();
            if let Some(it) = weights {
                self.expect_mark(op, self.halves(it).0, Kind::WeightTextureQCOM);
            }
        }
        for op in survey.with_trait(Trait::named("MatchesBlocks")) {
            for (image, sampler) in sampled_images(op).map(|it| self.halves(it)) {
                self.expect_mark(op, image, Kind::BlockMatchTextureQCOM);
                if ir.has_trait(op, Trait::named("SlidesWindow")) {
                    self.expect_mark(op, sampler, Kind::BlockMatchSamplerQCOM);
                }
            }
        }

        let reservation = |variable: Op| survey.marks(variable).0.iter().find(|it| it.enumerant.has(PROCESSES_IMAGES));
        if survey.globals.iter().all(|global| reservation(global.op).is_none()) {
            return;
        }
        for op in survey.with_trait(Trait::named("ConsultsImage")) {
            let variable = self.loaded_from(self.halves(ir.operands(op)[0]).0);
            if let Some((variable, mark)) = variable.and_then(|it| Some((it, reservation(it)?))) {
                let (variable, mark) = (self.variable(variable), mark.enumerant.name());
                self.fault(op, format!("{} cannot use {variable}, which is decorated with {mark}", self.op_name(op)));
            }
        }
    }

    /// The image and the sampler that were paired to make `value`; otherwise it is both.
    fn halves(&self, value: Value) -> (Value, Value) {
        let pair = self.ir.defined_by::<SampledImage>(value);
        pair.map_or((value, value), |pair| (pair.image(self.ir), pair.sampler(self.ir)))
    }

    /// The global that `handle` is loaded from, where that can be seen.
    fn loaded_from(&self, handle: Value) -> Option<Op> {
        let ir = self.ir;
        let base = |&pointer: &Value| {
            let maker = ir.defining_op(ir.resolve(pointer)).filter(|&op| ir.has_trait(op, DERIVES_POINTER))?;
            ir.operands(maker).first().copied()
        };
        // In a block that is never reached, a pointer may be derived from itself.
        let chain = std::iter::successors(Some(ir.defined_by::<Load>(handle)?.ptr(ir)), base).take(64);
        Some(self.survey.global(chain.last()?)?.op)
    }

    fn expect_mark(&self, op: Op, handle: Value, kind: Kind) {
        if let Some(variable) = self.loaded_from(handle).filter(|&variable| !self.survey.marks(variable).has(kind)) {
            let (name, variable) = (self.op_name(op), self.variable(variable));
            self.fault(op, format!("{name} uses {variable}, which must then be decorated with {kind:?}"));
        }
    }
}
