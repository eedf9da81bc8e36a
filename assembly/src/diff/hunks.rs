//! Finds the parts of two lists of lines that differ.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// imara-diff takes quadratic time on a run of lines that are all frequent. So longer lists are compared in windows.
const LONGEST_WHOLE: usize = 16_384;
const WINDOW: usize = 2048;

/// A range of lines on each side.
type Ranges = [Range<usize>; 2];

/// The parts of two ranges that differ in their keys.
pub(super) fn hunks<K: Default + Eq + Hash>(mut rest: Ranges, key: impl Fn(usize, usize) -> K) -> Vec<Ranges> {
    let (mut all, mut size) = (Vec::new(), WINDOW);
    while rest.iter().any(|range| range.len() > LONGEST_WHOLE.max(size)) {
        let window = rest.each_ref().map(|range| range.start..range.end.min(range.start + size));
        let mut found = hunks_at_once(&window, &key);
        // One that reaches the window's end may be the window's doing.
        let cut = found.pop_if(|last| last[0].end == window[0].end && last[1].end == window[1].end);
        let next = cut.map_or([window[0].end, window[1].end], |last| last.map(|range| range.start));
        if (0..2).any(|side| next[side] - window[side].start >= size / 2) {
            all.append(&mut found);
            (rest[0].start, rest[1].start, size) = (next[0], next[1], WINDOW);
        } else {
            size *= 2;
        }
    }
    all.extend(hunks_at_once(&rest, &key));
    all
}

fn hunks_at_once<K: Default + Eq + Hash>(ranges: &Ranges, key: &impl Fn(usize, usize) -> K) -> Vec<Ranges> {
    let mut input = InternedInput::default();
    input.update_before(ranges[0].clone().map(|line| key(0, line)));
    input.update_after(ranges[1].clone().map(|line| key(1, line)));
    let shift = |side: usize, part: Range<u32>| {
        ranges[side].start + part.start as usize..ranges[side].start + part.end as usize
    };
    Diff::compute(Algorithm::Myers, &input).hunks().map(|hunk| [shift(0, hunk.before), shift(1, hunk.after)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(old: &[usize], new: &[usize]) -> Vec<Ranges> {
        hunks([0..old.len(), 0..new.len()], |side, line| [old, new][side][line])
    }

    #[test]
    fn windows_do_not_show_in_the_hunks_of_a_long_list() {
        let old = Vec::from_iter(0..60_000);
        let mut new = old.clone();
        new.truncate(40_000);
        new.drain(20_000..20_010);
        new.splice(9000..9000, 100_000..105_000);
        new[WINDOW - 1..=WINDOW].fill(usize::MAX);
        let changed = WINDOW - 1..WINDOW + 1;
        let expected = [
            [changed.clone(), changed],
            [9000..9000, 9000..14_000],
            [20_000..20_010, 25_000..25_000],
            [40_000..60_000, 44_990..44_990],
        ];
        assert_eq!(between(&old, &new), expected);
        assert_eq!(between(&new, &old), expected.map(|[a, b]| [b, a]));
        assert!(between(&old, &old).is_empty());
    }
}
