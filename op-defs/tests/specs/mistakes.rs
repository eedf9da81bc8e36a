//! Each mistake in a spec, with its place and its advice.

use opsmith_op_defs::Layer;

use crate::{core, mistakes, specs};

const IMPORTED: &str = r#"
[op.Add]
opcode = 1
operands = [{ name = "value", kind = "IdRef" }, { name = "count", kind = "LiteralInteger" }]
[enum.Capability.enumerant.Shader]
value = 1
"#;

/// What is authored over `IMPORTED`, and the start of its one mistake.
const CASES: &[(&str, &str)] = &[
    ("[op.Add]\nsumary = ''", "4:1: unknown key `sumary` (did you mean `summary`?)"),
    ("[op.Add]\nhooks = { zzz = 'f' }", "4:11: unknown key `zzz` (the keys here are verify, infer,"),
    ("[op.Add]\nsummary = 3", "4:11: `summary` must be a string"),
    ("[op.Add]\ntraits = ['Pure', 3]", "4:19: each element of `traits` must be a string"),
    ("[op.New]\nopcode = 2\nmin_version = 1.3", "5:15: no key of a spec takes a float (write it as a string: \"1.3\")"),
    ("[op.New]\noperands = []\nopcode = -1", "5:10: `opcode` must be an integer from 0"),
    ("[op.New]\nopcode = 65536", "4:10: the opcode 65536 does not fit in 16 bits"),
    ("[op.New]\nopcode = 1", "3:5: `New` has the opcode of `Add`, 1"),
    ("[op.Ad]\nsummary = ''", "3:5: the grammar has no op `Ad` (did you mean `Add`?)"),
    ("[op.Add]\nclass = 'Binry'\n[class.Binary]", "4:10: unknown class `Binry` (did you mean `Binary`?)"),
    ("[class.A]\nclass = 'A'", "4:10: the class `A` includes itself"),
    ("[op.Add]\nrename = { valu = 'x' }", "4:12: `Add` has no field `valu` (did you mean `value`?)"),
    ("[op.Add]\nnames = ['a', 'b', 'c']", "4:21: `Add` has no operand left to call `c`"),
    ("[op.Add]\nnames = ['a', 'a']", "4:16: the field name `a` is used twice"),
    ("[op.Add]\nnames = ['a b']", "4:11: `a b` is not a valid name"),
    ("[op.Add]\nroles = { value = 'symbl' }", "4:20: unknown role `symbl` (did you mean `symbol`?)"),
    ("[op.Add]\nroles = { count = 'type' }", "4:20: `count` is a `LiteralInteger`, and only an id takes a role"),
    ("[op.Add]\nroles = { value = 'enum:Capabilty' }", "4:25: unknown enum `Capabilty` (did you mean `Capability`?)"),
    ("[op.Add]\nrust_name = 'fn'", "4:14: `fn` is not a valid Rust name (it is a keyword)"),
    ("[op.Add]\nmnemonic = 'a\"b'", "4:13: `a\\\"b` is not a valid mnemonic"),
    ("[op.Add]\nhooks = { verify = 'f(); g' }", "4:21: `f(); g` is not a valid Rust path"),
    ("[op.Add]\nhooks = { verify = 'type::f' }", "4:21: `type::f` is not a valid Rust path (write `r#` before"),
    ("[op.Add]\ntypes = { value = 'fn::T' }", "4:20: there is no constraint or type `fn::T`"),
    ("[op.Add]\nformat = 'custom<fn>($value)'", "4:18: expected the path of a Rust type"),
    ("[op.New]\noperands = [{ name = 'x', kind = 'mod::E' }]", "4:35: unknown kind `mod::E`"),
    ("[op.New]\noperands = [{ name = 'x', kind = 'a::E' }]\nrules = 'x == fn'", "5:15: "),
    ("[type.New]\nregions = []", "4:11: `regions` is for ops only"),
    ("[op.New]\noperands = [{ name = 'x', kind = 'IdRf' }]", "4:35: unknown kind `IdRf` (did you mean `IdRef`?)"),
    ("[op.New]\noperands = [{ kind = 'IdRef' }]", "4:13: each element of `operands` needs a `name`"),
    ("[op.New]\noperands = [{ name = 'x', quantifier = '+' }]", "4:41: unknown quantifier `+`"),
    ("[op.New]\nresult = 'Float'", "4:11: `result` must be `true`, `false` or \"id\""),
    ("[op.New]\nopcode = 2\nresults = [{ name = 'a' }, { name = 'b' }]", "5:38: a SPIR-V instruction has at most one"),
    ("[op.New]\nopcode = 2\ncapabilities = ['Shadr']", "5:18: unknown capability `Shadr` (did you mean `Shader`?)"),
    ("[op.New]\nopcode = 2\nmin_version = 'one'", "5:16: `one` is not a version"),
    ("[op.New]\nopcode = 2\nmin_version = '1.3'\nlast_version = '1.2'", "6:17: `last_version` is before"),
    ("[op.New]\noperands = []\nextensions = ['SPV_X']", "5:14: `extensions` needs an `opcode`"),
    ("[enum.Capability.enumerant.Shadr]", "3:28: `Capability` has no enumerant `Shadr` (did you mean `Shader`?)"),
    ("[enum.Capability.enumerant.New]\nvalue = 1", "3:28: `New` has the value of `Shader`, 1"),
    ("[enum.Capability.enumerant.New]\nvalue = 2\ncapabilities = []", "5:16: `capabilities` is called `implies`"),
    ("[enum.New.enumerant.A]", "3:21: `A` needs a `value`"),
    ("[op.New]\nopcode = 2\nsection = 'anotation'", "5:12: unknown section `anotation` (did you mean `annotation`?)"),
    ("[op.New]\noperands = [{ name = 'x', kind = 'FooAttr' }]", "4:35: unknown attribute `FooAttr`"),
    ("[op.\"a\\n```\"]\nopcode = 2", "3:6: a name cannot hold '\\n'"),
    ("[op.New]\nopcode = 2\naliases = ['<b>']", "5:13: a name cannot hold '<'"),
    ("[enum.New.enumerant.\"a\\u202E\"]\nvalue = 0", "3:22: a name cannot hold '\\u{202e}'"),
    (
        "[op.New]\nopcode = 2\noperands = [{ name = 'a', quantifier = '*' }, { name = 'b' }]",
        "5:57: a binary cannot tell where `a` ends and `b` begins",
    ),
    (
        "[type.New]\nopcode = 2\noperands = [{ name = 'a', quantifier = '?' }, { name = 'b' }]",
        "5:57: a binary cannot tell where `a` ends and `b` begins",
    ),
    (
        "[enum.New.enumerant.A]\nvalue = 0\nparameters = [{ name = 'a', quantifier = '*' }, { name = 'b' }]",
        "5:59: a binary cannot tell where `a` ends and `b` begins",
    ),
    ("[op.Add]\nnames = ['ir', 'ir_']", "4:17: `ir_` is what the field `ir` is called in Rust"),
    (
        "[op.A]\noperands = [{ name = 'x', quantifier = '?' }]\n[op.ABuilder]\noperands = []",
        "5:5: the Rust name `ABuilder` is needed for `A`",
    ),
    (
        "[enum.A.enumerant.X]\nvalue = 0\nparameters = [{ name = 'x' }]\n[enum.AKind.enumerant.Y]\nvalue = 0",
        "6:7: the Rust name `AKind` is needed for `A`",
    ),
    ("set = 'GL'", "3:8: unknown extended set `GL`"),
    ("[set.GL]", "3:6: the set `GL` needs an `import`"),
];

#[test]
fn each_mistake_is_reported_once_at_its_place() {
    let mut wrong = Vec::new();
    for (authored, expected) in CASES {
        let found = mistakes(core(IMPORTED, authored));
        if !matches!(&found[..], [only] if only.starts_with(expected)) {
            wrong.push(format!("{authored}\n  expected {expected}\n  found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn hooks_may_read_fields_in_any_order() {
    let fields = "operands = [{ name = 'a', quantifier = '*' }, { name = 'b', quantifier = '*' }]";
    assert!(
        core(IMPORTED, &format!("[op.New]\nopcode = 2\n{fields}\nhooks = {{ decode = 'f', encode = 'g' }}")).is_ok()
    );
}

#[test]
fn mistakes_of_every_stage_come_in_one_run() {
    let authored = "[op.Add]\nsumary = ''\nclass = 'None'\ntraits = ['Pur']\nformat = '$nothing attr-dict'";
    let lines: Vec<_> = mistakes(core(IMPORTED, authored)).iter().map(|mistake| mistake[..1].to_owned()).collect();
    assert_eq!(lines[..4], ["4", "5", "6", "7"]);
}

#[test]
fn files_must_agree_and_not_repeat() {
    let mut specs = specs("toy", "", "[op.Print]\nresult = true");
    specs.add_toml(
        "other.toml",
        "format_version = 1\ndialect = 'play'\n[op.Print]\nresult = false\n[op.Add]\nopcode = 1",
        Layer::Authored,
    );
    let found = mistakes(specs.check());
    let expected = [
        "2:12: the other files define `toy`",
        "4:1: `result` is given twice for the op `Print`",
        "6:10: the dialect `toy`",
    ];
    assert!(found.len() == 3 && found.iter().zip(expected).all(|(found, start)| found.starts_with(start)), "{found:?}");
}
