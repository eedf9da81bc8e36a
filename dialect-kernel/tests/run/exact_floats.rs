//! Results that must be right to the bit, on edge values and on seeded random ones.

use opsmith_kernel::Options;
use vulkan_runner::Gpu;

use crate::{kernel, shader};

const TARGET: &str = "v1.3, [Shader, Float16, Float64, Int64], []";

/// A float type, by the bits of its exponent and of its fraction.
#[derive(Clone, Copy)]
struct Float(&'static str, u32, u32);

const F16: Float = Float("f16", 5, 10);
const F32: Float = Float("f32", 8, 23);
const F64: Float = Float("f64", 11, 52);

impl Float {
    fn sign(self) -> u64 {
        1 << (self.1 + self.2)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.2)
    }

    fn value(self, bits: u64) -> f64 {
        let (magnitude, one) = (bits & (self.sign() - 1), 1 << self.2);
        let exponent = (magnitude >> self.2).max(1);
        let scale = exponent as i32 - (1 << (self.1 - 1)) + 1;
        let size = match magnitude.cmp(&self.infinity()) {
            std::cmp::Ordering::Less => (magnitude - (exponent - 1) * one) as f64 / one as f64 * 2f64.powi(scale),
            std::cmp::Ordering::Equal => f64::INFINITY,
            std::cmp::Ordering::Greater => f64::NAN,
        };
        if bits & self.sign() == 0 { size } else { -size }
    }

    /// Finds the two neighbours of `exact` by bisection, and takes the one that `mode` says.
    fn round(self, exact: f64, mode: &str) -> f64 {
        let (mut low, mut high) = (0, self.infinity());
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if self.value(middle) <= exact.abs() { &mut low } else { &mut high }) = middle;
        }
        let below = self.value(low);
        if !exact.is_finite() || below == exact.abs() {
            return exact;
        }
        let gap = if high == self.infinity() { below - self.value(low - 1) } else { self.value(high) - below };
        let beyond_half = exact.abs() - below - gap / 2.0;
        let grows = match mode {
            "toward_zero" => false,
            "upward" => exact > 0.0,
            "downward" => exact < 0.0,
            "to_nearest_away" => beyond_half >= 0.0,
            _ => beyond_half > 0.0 || (beyond_half == 0.0 && low % 2 == 1),
        };
        self.value(if grows { high } else { low }).copysign(exact)
    }

    /// Every pair of edge values, and then random pairs. Many have few bits set, so that ties come up.
    fn pairs(self) -> Vec<[u64; 2]> {
        let (unit, one) = (1 << self.2, self.infinity() >> 1 & self.infinity());
        let sizes = [
            0,
            1,
            unit - 1,
            unit,
            one,
            one + 1,
            one + unit * 3 / 2,
            self.infinity() - 1,
            self.infinity(),
            self.infinity() | (unit / 2),
        ];
        let edges = || sizes.into_iter().flat_map(|size| [size, size | self.sign()]);
        let mut state = 1u64;
        let mut next = || {
            state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
            state ^ state >> 29
        };
        let mut random = || {
            let near_one =
                one.wrapping_add((next() % 320).wrapping_sub(160) << self.2) | next() & (self.sign() | (unit - 1));
            let bits = if next() % 2 == 0 { next() } else { near_one };
            bits & u64::MAX << (next() % u64::from(self.2)) & (self.sign() | (self.sign() - 1))
        };
        let pairs = edges().flat_map(|x| edges().map(move |y| [x, y]));
        pairs.chain(std::iter::repeat_with(|| [random(), random()])).take(8192).collect()
    }
}

/// `code` makes `%r`, of type `to`, from `%a` and `%b`. Each number lies at the start of eight bytes.
fn check(gpu: &mut Gpu, from: Float, to: Float, code: &str, model: impl Fn(f64, f64) -> f64) {
    let pairs = from.pairs();
    let memref = |Float(name, exponent, fraction)| format!("memref<?x{}x{name}>", 64 / (1 + exponent + fraction));
    let (input, output) = (memref(from), memref(to));
    let body = format!(
        "%first = arith.constant 0 : index
         %a = memref.load %as[%i, %first] : {input}
         %b = memref.load %bs[%i, %first] : {input}
         {code}
         memref.store %r, %rs[%i, %first] : {output}"
    );
    let text = kernel(TARGET, "", &format!("(%as: {input}, %bs: {input}, %rs: {output})"), &body);
    let column = |at: usize| pairs.iter().flat_map(|pair| [pair[at] as u32, (pair[at] >> 32) as u32]).collect();
    let mut buffers = [column(0), column(1), vec![0; pairs.len() * 2]];
    gpu.dispatch(&shader(&text, &Options::default()), pairs.len() as u32 / 8, &mut buffers).unwrap();
    for (&[a, b], words) in pairs.iter().zip(buffers[2].chunks(2)) {
        let (found, wanted) =
            (to.value(u64::from(words[0]) | u64::from(words[1]) << 32), model(from.value(a), from.value(b)));
        let agree = found.to_bits() == wanted.to_bits() || (found.is_nan() && wanted.is_nan());
        assert!(agree, "{code} gives {found:e} for {a:#x} and {b:#x}, and not {wanted:e}");
    }
}

#[test]
fn remainders_are_exact() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    for float in [F16, F32, F64] {
        check(&mut gpu, float, float, &format!("%r = arith.remf %a, %b : {}", float.0), |a, b| a % b);
    }
}

#[test]
fn quotients_are_correctly_rounded() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    for float in [F16, F32] {
        check(&mut gpu, float, float, &format!("%r = arith.divf %a, %b : {}", float.0), |a, b| float.round(a / b, ""));
    }
}

#[test]
fn extremes_order_zeros_and_keep_nans() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    for float in [F16, F32, F64] {
        for (op, order) in [("maximumf", std::cmp::Ordering::Greater), ("minimumf", std::cmp::Ordering::Less)] {
            let model = |a: f64, b: f64| if a.is_nan() || (!b.is_nan() && a.total_cmp(&b) == order) { a } else { b };
            check(&mut gpu, float, float, &format!("%r = arith.{op} %a, %b : {}", float.0), model);
        }
    }
}

#[test]
fn narrowing_rounds_as_it_is_told() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    for (from, to) in [(F32, F16), (F64, F16), (F64, F32)] {
        for mode in ["", "to_nearest_even", "to_nearest_away", "toward_zero", "upward", "downward"] {
            let code = format!("%r = arith.truncf %a {mode} : {} to {}", from.0, to.0);
            check(&mut gpu, from, to, &code, |a, _| to.round(a, mode));
        }
    }
}

#[test]
fn each_step_is_rounded() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let there_and_back = "%sum = arith.addf %a, %b : f32\n%r = arith.subf %sum, %b : f32";
    check(&mut gpu, F32, F32, there_and_back, |a, b| (a as f32 + b as f32 - b as f32).into());
    let product = "%product = arith.mulf %a, %b : f32\n%r = arith.addf %product, %a : f32";
    check(&mut gpu, F32, F32, product, |a, b| (a as f32 * b as f32 + a as f32).into());
}

#[test]
fn zeros_and_equal_operands_are_not_taken_for_algebra() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    type Model = fn(f64) -> f64;
    let identities: [(&str, Model); 6] = [
        ("mulf %a, %zero", |a| a * 0.0),
        ("mulf %negative, %a", |a| -0.0 * a),
        ("addf %zero, %a", |a| 0.0 + a),
        ("subf %zero, %a", |a| 0.0 - a),
        ("subf %a, %negative", |a| a + 0.0),
        ("subf %a, %a", |a| if a.is_finite() { 0.0 } else { f64::NAN }),
    ];
    for (float @ Float(ty, ..), (op, model)) in
        [F32, F64].into_iter().flat_map(|float| identities.map(|it| (float, it)))
    {
        let code = format!(
            "%zero = arith.constant 0.0 : {ty}\n%negative = arith.constant -0.0 : {ty}\n%r = arith.{op} : {ty}"
        );
        check(&mut gpu, float, float, &code, |a, _| model(a));
    }
}
