//! The values of a wave: a row of words for each, and which of its lanes are undefined.

use opsmith_ir::Op;
use rustc_hash::FxHashMap;

use super::datum::{Cause, Datum};
use super::image::{Image, Leaf, Name, Row};

/// A bit for each lane of a wave.
pub(super) type Lanes = u64;
/// The lanes that the processor can work on at once.
pub(super) type Chunk = [u32; CHUNK];
pub(super) const CHUNK: usize = 8;

/// For each set of a chunk's lanes, a word of ones in each of them.
static SPREAD: [Chunk; 256] = {
    let (mut all, mut at) = ([[0; CHUNK]; 256], 0);
    while at < 256 * CHUNK {
        all[at / CHUNK][at % CHUNK] = (((at / CHUNK) >> (at % CHUNK)) as u32 & 1).wrapping_neg();
        at += 1;
    }
    all
};

/// The position of each of `lanes`, from the lowest.
#[inline]
pub(super) fn each(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// Each chunk that has some of `lanes`, with a word of ones in each of those.
#[inline]
pub(super) fn chunks(lanes: Lanes) -> impl Iterator<Item = (usize, &'static Chunk)> {
    let bytes =
        (0..(Lanes::BITS - lanes.leading_zeros()).div_ceil(8) as usize).map(move |at| (at, (lanes >> (8 * at)) as u8));
    bytes.filter(|&(_, byte)| byte != 0).map(|(at, byte)| (at, &SPREAD[usize::from(byte)]))
}

/// The lanes of the chunk at position `at` for which `test` holds.
#[inline]
pub(super) fn lanes_where(at: usize, test: impl Fn(usize) -> bool) -> Lanes {
    Lanes::from((0..CHUNK).fold(0, |all, lane| all | u32::from(test(lane)).wrapping_neg() & 1 << lane)) << (at * CHUNK)
}

pub(super) struct Registers<'a> {
    words: Vec<Chunk>,
    /// How many chunks a row has.
    width: usize,
    doubts: Vec<Doubts>,
    /// Which bits are undefined and why, for each lane that is [explained](Doubts::explained).
    explanations: FxHashMap<Row, Box<[(u64, Cause); Lanes::BITS as usize]>>,
    variables: &'a [Option<Op>],
}

#[derive(Clone, Copy, Default)]
struct Doubts {
    /// Those with any undefined bit.
    undefined: Lanes,
    /// In any other undefined lane, nothing has been written yet.
    explained: Lanes,
}

impl<'a> Registers<'a> {
    pub(super) fn new(image: &'a Image, lane_count: usize) -> Self {
        let (width, doubts) = (lane_count.div_ceil(CHUNK), vec![Doubts::default(); image.rows.len()]);
        let words = vec![[0; CHUNK]; image.rows.len() * width];
        let mut registers =
            Registers { words, width, doubts, explanations: FxHashMap::default(), variables: &image.rows };
        image.constants.iter().for_each(|&(row, word)| registers.row_mut(row).fill(word));
        image.undefined.iter().for_each(|&row| registers.forget(row, Lanes::MAX));
        registers
    }

    #[inline]
    pub(super) fn row(&self, row: Row) -> &[u32] {
        self.words[row as usize * self.width..][..self.width].as_flattened()
    }

    #[inline]
    pub(super) fn row_mut(&mut self, row: Row) -> &mut [u32] {
        self.words[row as usize * self.width..][..self.width].as_flattened_mut()
    }

    #[inline]
    pub(super) fn chunk(&self, row: Row, at: usize) -> Chunk {
        self.words[row as usize * self.width + at]
    }

    /// Writes the lanes of one chunk that have ones in `mask`.
    #[inline]
    pub(super) fn blend(&mut self, row: Row, at: usize, mask: &Chunk, new: Chunk) {
        let (old, mask) = (&mut self.words[row as usize * self.width + at], *mask);
        *old = std::array::from_fn(|lane| new[lane] & mask[lane] | old[lane] & !mask[lane]);
    }

    /// Those of `lanes` in which `row` holds `word`.
    #[inline]
    pub(super) fn holding(&self, row: Row, word: u32, lanes: Lanes) -> Lanes {
        let matches = |(at, _)| {
            let chunk = self.chunk(row, at);
            lanes_where(at, |lane| chunk[lane] == word)
        };
        chunks(lanes).map(matches).fold(0, |all, some| all | some) & lanes
    }

    /// The lanes in which any bit is undefined.
    #[inline]
    pub(super) fn undefined(&self, leaf: Leaf) -> Lanes {
        self.doubts[leaf.low as usize].undefined
    }

    #[inline]
    pub(super) fn define(&mut self, leaf: Leaf, lanes: Lanes) {
        self.doubts[leaf.low as usize].undefined &= !lanes;
    }

    pub(super) fn forget(&mut self, row: Row, lanes: Lanes) {
        let doubts = &mut self.doubts[row as usize];
        (doubts.undefined, doubts.explained) = (doubts.undefined | lanes, doubts.explained & !lanes);
    }

    #[inline]
    pub(super) fn bits(&self, leaf: Leaf, lane: usize) -> u64 {
        u64::from(self.row(leaf.low)[lane]) | u64::from(self.row(leaf.high)[lane]) << 32
    }

    #[inline]
    pub(super) fn set_bits(&mut self, leaf: Leaf, lane: usize, bits: u64) {
        self.row_mut(leaf.low)[lane] = bits as u32;
        if leaf.scalar.width() > 32 {
            self.row_mut(leaf.high)[lane] = (bits >> 32) as u32;
        }
    }

    pub(super) fn get(&self, leaf: Leaf, lane: usize) -> Datum {
        let (bits, Doubts { undefined, explained }) = (self.bits(leaf, lane), self.doubts[leaf.low as usize]);
        let (unknown, cause) = match (undefined >> lane & 1, explained >> lane & 1, self.variables[leaf.low as usize]) {
            (0, ..) => return Datum::known(bits),
            (_, 0, variable) => {
                (leaf.scalar.mask(), variable.map(Name::Variable).map_or(Cause::Declared, Cause::Unwritten))
            }
            _ => self.explanations[&leaf.low][lane],
        };
        Datum { bits, unknown, cause }
    }

    pub(super) fn set(&mut self, leaf: Leaf, lane: usize, datum: Datum) {
        self.set_bits(leaf, lane, datum.bits);
        self.set_doubt(leaf, lane, datum);
    }

    /// Takes all of `datum` but its bits.
    pub(super) fn set_doubt(&mut self, leaf: Leaf, lane: usize, Datum { unknown, cause, .. }: Datum) {
        if unknown == 0 {
            return self.define(leaf, 1 << lane);
        }
        let doubts = &mut self.doubts[leaf.low as usize];
        (doubts.undefined, doubts.explained) = (doubts.undefined | 1 << lane, doubts.explained | 1 << lane);
        self.explanations.entry(leaf.low).or_insert_with(|| Box::new([(unknown, cause); _]))[lane] = (unknown, cause);
    }

    /// Copies the bits, and takes them for defined.
    #[inline]
    pub(super) fn copy_bits(&mut self, to: Leaf, from: Leaf, lanes: Lanes) {
        for (at, mask) in chunks(lanes) {
            self.blend(to.low, at, mask, self.chunk(from.low, at));
            if to.scalar.width() > 32 {
                self.blend(to.high, at, mask, self.chunk(from.high, at));
            }
        }
        self.define(to, lanes);
    }

    #[inline]
    pub(super) fn copy(&mut self, to: Leaf, from: Leaf, lanes: Lanes) {
        let undefined = self.undefined(from) & lanes;
        self.copy_bits(to, from, lanes & !undefined);
        each(undefined).for_each(|lane| self.set(to, lane, self.get(from, lane)));
    }
}
