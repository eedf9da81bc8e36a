//! The inputs that a rewrite is tried on.

use opsmith_ir::semantics::{Scalar, from_f64};

/// Every input is tried while there are at most two to the power of this.
const EXHAUSTIVE_BITS: u32 = 16;
/// Every mix of edge cases is tried while there are at most this many.
const MOST_MIXES: usize = 4096;
const RANDOM_INPUTS: usize = 256;

/// Calls `attempt` with bits for each of `scalars`, until it fails.
pub(super) fn for_each<E>(scalars: &[Scalar], mut attempt: impl FnMut(&[u64]) -> Result<(), E>) -> Result<(), E> {
    let is_exhaustive = scalars.iter().all(|scalar| scalar.width() <= 8)
        && scalars.iter().map(|scalar| scalar.width()).sum::<u32>() <= EXHAUSTIVE_BITS;
    let choices: Vec<Vec<u64>> = scalars
        .iter()
        .map(|&scalar| if is_exhaustive { (0..=scalar.mask()).collect() } else { edges(scalar) })
        .collect();
    let mixes = choices.iter().try_fold(1usize, |all, each| all.checked_mul(each.len()));
    let mut bits = vec![0; scalars.len()];
    for mut mix in 0..mixes.filter(|&mixes| is_exhaustive || mixes <= MOST_MIXES).unwrap_or(0) {
        for (bits, each) in bits.iter_mut().zip(&choices) {
            (*bits, mix) = (each[mix % each.len()], mix / each.len());
        }
        attempt(&bits)?;
    }
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..if is_exhaustive { 0 } else { RANDOM_INPUTS } {
        for ((bits, each), &scalar) in bits.iter_mut().zip(&choices).zip(scalars) {
            *bits = match random.u8(..3) {
                0 => each[random.usize(..each.len())],
                // Floats of like size show what rounds, and small integers what shifts and divides.
                1 if scalar.is_float() => from_f64(scalar, random.f64() * 16.0 - 8.0),
                1 => random.i64(-64..=64) as u64 & scalar.mask(),
                _ => random.u64(..) & scalar.mask(),
            };
        }
        attempt(&bits)?;
    }
    Ok(())
}

fn edges(scalar: Scalar) -> Vec<u64> {
    let (mask, width) = (scalar.mask(), u64::from(scalar.width()));
    if !scalar.is_float() {
        return [0, 1, 2, mask, mask >> 1, !(mask >> 1), width - 1, width].map(|bits| bits & mask).into();
    }
    let (least, greatest) = (1, from_f64(scalar, f64::INFINITY) - 1);
    let numbers = [0.0, -0.0, 1.0, -1.0, 0.5, 3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    numbers.map(|number| from_f64(scalar, number)).into_iter().chain([least, greatest]).collect()
}
