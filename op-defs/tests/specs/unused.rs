//! Classes, constraints and traits are checked even where nothing uses them.

use crate::{mistakes, specs};

#[test]
fn their_mistakes_are_reported() {
    for (authored, expected) in [
        ("[constraint.A]\nis = 'Flaot'", "4:7: there is no constraint or type `Flaot`"),
        ("[constraint.A]\nrules = ['width(slef) == 8']", "4:17: `slef` is not a parameter of this constraint"),
        ("[constraint.A]\nparameters = ['T']\nis = 'T | VectrOf<T>'", "5:11: there is no constraint or type `VectrOf`"),
        ("[trait.A]\nparameters = ['x']\nrules = ['not x is Missing']", "5:20: there is no constraint or type"),
        ("[trait.A]\nrules = ['x ==']", "4:15: expected a name or a number"),
        ("[class.A]\ntraits = ['Puer']", "4:12: there is no trait `Puer`"),
        ("[class.A]\ntypes = { x = 'Missing' }", "4:16: there is no constraint or type `Missing`"),
        ("[class.A]\noperands = [{ name = 'x', kind = 'Missing' }]", "4:35: unknown kind `Missing`"),
        ("[class.A]\ncapabilities = ['Missing']", "4:18: unknown capability `Missing`"),
        ("[class.A]\nhooks = { verify = 'f()' }", "4:21: `f()` is not a valid Rust path"),
        ("[class.A]\nformat = '`x'", "4:11: "),
    ] {
        let found = mistakes(specs("toy", "", authored).check());
        assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{authored}: {found:?}");
    }
}

#[test]
fn what_depends_on_a_use_is_left_open() {
    let authored = r#"
        [constraint.Lanes]
        parameters = ["T", "N"]
        is = "T | VectorOf<T, N>"
        [trait.Fits]
        parameters = ["x", "C"]
        rules = ["x is C and width(result) == 8"]
        [class.Binary]
        rename = { operand = "lhs" }
        traits = ["Fits(lhs, Int)"]
        types = { lhs = "Lanes<Int, 2>" }
        format = "$lhs attr-dict"
    "#;
    specs("toy", "", authored).check().unwrap();
}
