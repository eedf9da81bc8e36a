//! Enumerants that exclude each other, since their specs list them under one choice.

use opsmith_ir::descriptor::EnumerantDescriptor;

/// The names of each two of `given` that settle one choice differently.
pub(super) fn contradictions(given: impl Iterator<Item = &'static EnumerantDescriptor>) -> Vec<[&'static str; 2]> {
    let (mut settled, mut found) = (Vec::<(&str, &'static str)>::new(), Vec::new());
    for enumerant in given {
        for &choice in enumerant.facts().choices {
            match settled.iter().find(|(earlier, _)| *earlier == choice) {
                None => settled.push((choice, enumerant.name())),
                Some(&(_, first)) if first != enumerant.name() => found.push([first, enumerant.name()]),
                Some(_) => {}
            }
        }
    }
    found
}
