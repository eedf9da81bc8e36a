//! Whatever a grammar calls things, each gets a usable name of its own.

use crate::{core, find};

#[test]
fn ops_get_distinct_rust_names_and_mnemonics() {
    let cases = [
        ("ConvertFToU", "ConvertFToU", "spirv.ConvertFToU"),
        ("AtomicFAddEXT", "AtomicFAddEXT", "spirv.EXT.AtomicFAdd"),
        ("String", "StringOp", "spirv.String"),
        ("Self", "SelfOp", "spirv.Self"),
        ("2x2", "Op2x2", "spirv.Op2x2"),
        ("avg_pool", "AvgPool", "spirv.avg_pool"),
        ("AVG_POOL", "AvgPool2", "spirv.AVG_POOL"),
        ("a(); b", "AB", "spirv.a____b"),
    ];
    let imported: String =
        cases.iter().zip(1..).map(|((key, ..), n)| format!("[op.'{key}']\nopcode = {n}\n")).collect();
    let dialect = core(&imported, "").unwrap();
    for (key, rust_name, mnemonic) in cases {
        let op = find(&dialect, key);
        assert_eq!((op.rust_name.as_str(), op.mnemonic.as_str()), (rust_name, mnemonic));
    }
}

#[test]
fn a_derived_name_gives_way_to_a_chosen_one() {
    let imported = "[op.A]\nopcode = 1\naliases = ['C']\n[op.B]\nopcode = 2\n[op.C]\nopcode = 3";
    let dialect = core(imported, "[op.B]\nrust_name = 'A'").unwrap();
    assert_eq!(["A", "B", "C"].map(|key| find(&dialect, key).rust_name.as_str()), ["A2", "A", "C"]);
    assert!(find(&dialect, "A").rust_aliases.is_empty());
}

#[test]
fn fields_from_a_grammar_never_clash() {
    let operands = ["result", "x", "x", "2 words"].map(|name| format!("{{ name = '{name}', kind = 'IdRef' }}"));
    let dialect =
        core(&format!("[op.A]\nopcode = 1\nresult = true\noperands = [{}]", operands.join(", ")), "").unwrap();
    let names: Vec<_> = find(&dialect, "A").operands.iter().map(|operand| &operand.field.name).collect();
    assert_eq!(names, ["result_2", "x", "x_2", "operand_2_words"]);
}

#[test]
fn enumerants_start_with_a_letter_and_are_no_keywords() {
    let imported = "[enum.Dim.enumerant]\n2D = { value = 1 }\nSelf = { value = 2 }\nsRGB = { value = 0 }";
    let dialect = core(imported, "[enum.Dim.enumerant]\nsRGB = { text = 'Srgb' }").unwrap();
    let enumerants = &dialect.enums[0].enumerants;
    let names: Vec<_> = enumerants.iter().map(|it| (it.rust_names[0].as_str(), it.text.as_str())).collect();
    assert_eq!(names, [("sRGB", "Srgb"), ("Dim2D", "Dim2D"), ("Self_", "Self")]);
    assert_eq!(enumerants[0].aliases, ["sRGB"]);
}

#[test]
fn a_set_names_its_ops_and_enums() {
    let imported = "[set.AmdGcn]\nimport = 'SPV_AMD'\n[op.time]\nopcode = 1\n[enum.DebugFlags]\nmask = true";
    let dialect = core(imported, "").unwrap();
    assert_eq!(find(&dialect, "time").mnemonic, "spirv.AmdGcn.time");
    assert_eq!(dialect.enums[0].mnemonic, "spirv.amd_gcn.debug_flags");
}
