//! Finds what a misspelled name was meant to be.

/// The candidate that the fewest edits make of `name`, in any letter case, unless that takes more than `most_edits`. Of
/// several it is the first in alphabetical order.
pub fn nearest<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>, most_edits: usize) -> Option<&'a str> {
    let (name, mut best) = (letters(name), None);
    for candidate in candidates {
        if candidate.chars().count().abs_diff(name.len()) <= most_edits {
            let scored = (edits_between(&name, &letters(candidate)), candidate);
            if scored.0 <= most_edits && best.is_none_or(|best| scored < best) {
                best = Some(scored);
            }
        }
    }
    Some(best?.1)
}

fn letters(name: &str) -> Vec<char> {
    crate::Gather::gather(name.to_lowercase().chars())
}

/// An edit adds, drops or replaces a letter, or swaps two neighbours.
fn edits_between(a: &[char], b: &[char]) -> usize {
    // Each row holds the edits from a start of `a` to every start of `b`. Only the last three are kept.
    let width = b.len() + 1;
    let (mut rows, at) = (vec![0; 3 * width], |i: usize, j: usize| i % 3 * width + j);
    for i in 0..a.len() + 1 {
        for j in 0..width {
            let mut edits = i + j;
            if i > 0 && j > 0 {
                let replaced = rows[at(i - 1, j - 1)] + usize::from(a[i - 1] != b[j - 1]);
                edits = replaced.min(rows[at(i - 1, j)] + 1).min(rows[at(i, j - 1)] + 1);
            }
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                edits = edits.min(rows[at(i - 2, j - 2)] + 1);
            }
            rows[at(i, j)] = edits;
        }
    }
    rows[at(a.len(), b.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_are_counted_as_strsim_counts_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || (0..random.usize(..8)).map(|_| random.choice(['a', 'b', 'é']).unwrap()).collect::<String>();
        for _ in 0..3000 {
            let (a, b) = (word(), word());
            assert_eq!(edits_between(&letters(&a), &letters(&b)), strsim::osa_distance(&a, &b), "{a} and {b}");
        }
    }

    #[test]
    fn case_is_free_and_a_far_name_is_not_offered() {
        let find = |name, most| nearest(name, &mut ["ISub", "IAdd", "FAdd"].into_iter(), most);
        assert_eq!([find("iadd", 0), find("Add", 1), find("IMul", 1)], [Some("IAdd"), Some("FAdd"), None]);
    }
}
