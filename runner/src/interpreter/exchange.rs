//! What invocations work out from each other's values.

use opsmith_execution::{Among, Span};

use super::datum::{Cause, Datum};
use super::image::{Exchange, Way};
use super::registers::Lanes;
use super::wave::Wave;

const LANES: usize = Lanes::BITS as usize;

/// Runs `exchange` in one wave for its subgroups, or in all the waves of a workgroup.
pub(super) fn exchange(waves: &mut [Wave<'_>], Exchange { to, value, among, way }: &Exchange) {
    let (op, count) = (waves[0].op(), (waves.len() - 1) * LANES + waves[waves.len() - 1].width);
    let size = if *among == Among::Subgroup { waves[0].run.job.subgroup_size as usize } else { count };
    let value_of = |index: usize| {
        let (wave, lane) = (&waves[index / LANES], index % LANES);
        (wave.active >> lane & 1 != 0).then(|| wave.registers.get(*value, lane))
    };
    let (mut data, mut room): (Vec<Option<Datum>>, _) = ((0..count).map(value_of).collect(), Vec::new());
    match way {
        Way::Read { lane: source } => {
            let read = |index: usize| {
                let source = waves[index / LANES].registers.get(*source, index % LANES).defined()? as usize;
                let found = data.get(index / size * size + source).filter(|_| source < size).copied().flatten();
                found.ok_or(Cause::Inactive { op, lane: source as u32 })
            };
            let result = |index| read(index).unwrap_or_else(|cause| Datum::undefined(to.scalar, cause));
            data = (0..count).map(|index| data[index].map(|_| result(index))).collect();
        }
        Way::Reduce { span, combine, identity } => {
            for part in
                data.chunks_mut(if let Span::Cluster(cluster) = *span { size.min(cluster as usize) } else { size })
            {
                let mut total: Option<Datum> = None;
                for own in part.iter_mut().flatten() {
                    let with_own =
                        total.map_or(*own, |total| Datum::evaluate(combine, |at| [total, *own][at], &mut room));
                    *own = if *span == Span::Exclusive { total.unwrap_or(Datum::known(*identity)) } else { with_own };
                    total = Some(with_own);
                }
                if let Span::All | Span::Cluster(_) = span {
                    part.iter_mut().for_each(|own| *own = own.and(total));
                }
            }
        }
    }
    for (index, datum) in data.into_iter().enumerate() {
        datum.into_iter().for_each(|datum| waves[index / LANES].registers.set(*to, index % LANES, datum));
    }
}
