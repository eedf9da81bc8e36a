//! Large specs. The benchmarks time them; these check what keeps the work linear.

use crate::{find, mistakes, specs};

#[test]
fn every_misspelling_is_reported_and_the_first_ones_get_advice() {
    let authored: String = (0..500).map(|n| format!("[class.Binary{n}]\n[op.Op{n}]\nclass = 'Binray{n}'\n")).collect();
    let found = mistakes(specs("toy", "", &authored).check());
    assert_eq!(found.len(), 500);
    assert!(found[0].ends_with("(did you mean `Binary0`?)") && found[499].ends_with("`Binray499`"), "{found:?}");
}

#[test]
fn repeats_among_many_rules_are_checked_once() {
    let rules: String = (0..2000).map(|n| format!("'n != {}',", n / 2)).collect();
    let authored = format!("[op.A]\noperands = [{{ name = 'n', kind = 'I32' }}]\nrules = [{rules}]");
    assert_eq!(find(&specs("toy", "", &authored).check().unwrap(), "A").rules.logic.checks.len(), 1000);
}
