//! What MLIR 22 has. Ops and types say so in their specs; the rest is listed in `mlir-22.txt`.

use std::sync::LazyLock;

use opsmith_ir::Trait;
use opsmith_lean::LeanMap;

pub(super) const IN_MLIR: Trait = Trait::named("InMlir22");

/// The words of each list, by its name.
static LISTS: LazyLock<LeanMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut lists = LeanMap::<_, Vec<_>>::new();
    for (name, words) in include_str!("mlir-22.txt").lines().filter_map(|line| line.split_once(": ")) {
        lists.entry(name).or_default().extend(words.split_whitespace());
    }
    lists
});

/// MLIR has all the enumerants of an enum that is not listed, where it has an op that takes them.
pub(super) fn has_enumerant(of: &str, value: u32) -> bool {
    let covers = |range: &&str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        first.parse().is_ok_and(|first: u32| first <= value) && last.parse().is_ok_and(|last: u32| value <= last)
    };
    LISTS.get(of).is_none_or(|ranges| ranges.iter().any(covers))
}

pub(super) fn has_extension(name: &str) -> bool {
    LISTS["extensions"].contains(&name)
}

/// Whether its serializer can give this decoration to an op or a struct.
pub(super) fn writes(decoration: &str) -> bool {
    LISTS["written"].contains(&decoration)
}

/// Whether it has this decoration for the parameters of functions.
pub(super) fn writes_on_parameter(decoration: &str) -> bool {
    LISTS["written on parameters"].contains(&decoration)
}
