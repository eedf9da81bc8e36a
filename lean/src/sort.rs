//! One stable sort for all item types. The standard library's is compiled again for each, at every user's cost.

use std::cmp::Ordering;

/// Sorts `items`.
pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

/// Sorts `items` by `key`, and keeps equal ones in their order.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// Sorts `items` as `compare` orders them, and keeps equal ones in their order.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    // Most lists are a dictionary's few entries, which are sorted before the positions would be allocated.
    if items.len() <= 8 {
        for mut position in 1..items.len() {
            while position > 0 && compare(&items[position - 1], &items[position]).is_gt() {
                items.swap(position - 1, position);
                position -= 1;
            }
        }
    } else if let Some(sources) = sorted_positions(items.len(), &|a, b| compare(&items[a], &items[b])) {
        permute(sources, &mut |a, b| items.swap(a, b));
    }
}

/// The position that each item must come from, unless all are in place.
fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Option<Vec<usize>> {
    (1..count).find(|&position| compare(position - 1, position).is_gt())?;
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    Some(sources)
}

/// Follows each cycle of `sources`, and marks a position as done by making it its own source.
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut position = start;
        loop {
            let source = std::mem::replace(&mut sources[position], position);
            if source == start {
                break;
            }
            swap(position, source);
            position = source;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..200 {
            let mut ours: Vec<(u8, usize)> = (0..count).map(|position| (random.u8(..12), position)).collect();
            let mut theirs = ours.clone();
            super::sort_by_key(&mut ours, |item| item.0);
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }
}
