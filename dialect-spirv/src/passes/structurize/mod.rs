//! `--spirv-structurize`: turns merge instructions into `spirv.mlir.selection` and `spirv.mlir.loop` regions.
//!
//! [`nest`] finds the constructs and which of them can be regions, [`values`] finds what each region must give to the
//! code after it, and [`rewrite`] moves the blocks.

mod flow;
mod nest;
mod rewrite;
mod values;

use opsmith_ir::{Diagnostic, ErrorKind, Ir, Op, Pass, Region};
use opsmith_lean::LeanSet;

use crate::Module;
use crate::module::all_modules;
use crate::ops::{Func, LoopMerge, SelectionMerge};
use flow::Flow;
use nest::Nest;

pub(super) fn pass() -> Pass {
    Pass::new("spirv-structurize", "Turn merge instructions into selection and loop regions", |ir, context| {
        for module in all_modules(ir) {
            structurize(ir, module).into_iter().for_each(|reason| context.warn(reason));
        }
        Ok(())
    })
}

impl Module {
    /// Turns each `spirv.SelectionMerge` and `spirv.LoopMerge`, with the blocks that it governs, into a region.
    ///
    /// No branch can leave a region but through its end, so a selection that holds a `break` stays flat. The result is
    /// a warning for each such construct.
    pub fn structurize(&mut self) -> Vec<Diagnostic> {
        let module = self.op();
        structurize(self, module).into_iter().map(Diagnostic::into_warning).collect()
    }
}

impl Func {
    /// Makes regions of those of its constructs that can be.
    #[doc(hidden)]
    pub fn structurize(self, ir: &mut Ir) {
        structurize(ir, self);
    }
}

/// Why blocks stay flat, and the op that is to blame.
#[derive(Clone, Copy)]
struct Obstacle(&'static str, Op);

impl Obstacle {
    fn report(self, ir: &Ir, what: &str, instruction: Op) -> Diagnostic {
        let Obstacle(reason, culprit) = self;
        let report = Diagnostic::new(ErrorKind::Transform, format!("{what} stays flat: {reason}")).at(ir, instruction);
        match ir.place(ir.location(culprit)).filter(|_| culprit != instruction) {
            Some(place) => report.with_note_at(Some(place), format!("at this '{}'", ir.descriptor(culprit).name())),
            None => report,
        }
    }
}

/// Returns the reasons for what stays flat.
pub(super) fn structurize(ir: &mut Ir, scope: impl Into<Op>) -> Vec<Diagnostic> {
    let (mut seen, mut reasons) = (LeanSet::new(), Vec::new());
    let instructions: Vec<Op> = ir.walk(scope).filter(|&op| is_merge_instruction(ir, op)).collect();
    let region_of = |op| Some((ir.parent_region(ir.parent_block(op)?)?, op));
    let regions: Vec<_> = instructions.into_iter().filter_map(region_of).filter(|it| seen.insert(it.0)).collect();
    for (region, first) in regions {
        if let Err(obstacle) = structurize_region(ir, region, &mut reasons) {
            reasons.push(obstacle.report(ir, "the control flow from here on", first));
        }
    }
    reasons
}

fn structurize_region(ir: &mut Ir, region: Region, reasons: &mut Vec<Diagnostic>) -> Result<(), Obstacle> {
    let flow = Flow::new(ir, region)?;
    let nest = Nest::new(ir, &flow)?;
    let results = values::pass_out(ir, &nest)?;
    for (header, instruction) in flow.headers() {
        let what = if instruction.continue_target.is_some() { "this loop" } else { "this selection" };
        reasons.extend(nest.obstacle(header).map(|obstacle| obstacle.report(ir, what, instruction.op)));
    }
    rewrite::make_regions(ir, &nest, results);
    Ok(())
}

fn is_merge_instruction(ir: &Ir, op: Op) -> bool {
    ir.is::<SelectionMerge>(op) || ir.is::<LoopMerge>(op)
}
