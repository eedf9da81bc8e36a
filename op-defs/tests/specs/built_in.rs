//! A vendor's specs beside the built-in ones: whose numbers are whose, and how things are spelled.

use crate::{find, mistakes, specs};

#[test]
fn a_built_in_number_is_not_taken_by_accident() {
    for (authored, expected) in [
        (
            "[op.Mix]\nopcode = 129",
            "4:10: the opcode 129 belongs to the built-in `FAdd` \
             (choose a free opcode, or add `shadows = \"FAdd\"` to take its place)",
        ),
        ("[op.Mix]\nopcode = 22", "4:10: the opcode 22 belongs to the built-in `TypeFloat`"),
        ("[type.Mix]\nopcode = 129", "4:10: the opcode 129 belongs to the built-in `FAdd`"),
        ("set = 'GL'\n[op.Mix]\nopcode = 31", "5:10: the opcode 31 belongs to the built-in `Sqrt`"),
        ("[set.Own]\nimport = 'GLSL.std.450'\n[op.Mix]\nopcode = 31", "6:10: the opcode 31 belongs to the built-in"),
        ("[enum.Capability.enumerant.Own]\nvalue = 1", "4:9: the value 1 belongs to the built-in `Shader`"),
        (
            "[enum.MemoryAccess.enumerant.Own]\nvalue = 0x4000001",
            "4:9: the value 67108865 belongs to the built-in `Vol",
        ),
        ("[op.Mix]\nopcode = 129\nshadows = 'IAdd'", "5:12: the opcode 129 belongs to `FAdd`, not to `IAdd`"),
        ("[op.Mix]\nopcode = 65000\nshadows = 'IAdd'", "5:12: nothing built in has the opcode 65000"),
    ] {
        let found = mistakes(specs("spirv", "", authored).check());
        assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{found:?}");
    }
}

#[test]
fn a_built_in_number_is_taken_by_name_or_with_shadows() {
    for (imported, authored) in [
        ("", "[op.Mix]\nopcode = 129\nshadows = 'FAdd'"),
        ("[op.Mix]\nopcode = 129", "[op.Mix]\nshadows = 'FAdd'"),
        ("", "[enum.Capability.enumerant.Own]\nvalue = 1\nshadows = 'Shader'"),
        ("", "[set.Own]\nimport = 'NonSemantic.Own'\n[op.Mix]\nopcode = 31"),
        // An extension that was private once, and has been taken into the grammar since.
        ("[op.SDotKHR]\nopcode = 4450\n[enum.Capability.enumerant.DotProductKHR]\nvalue = 6019", ""),
    ] {
        specs("spirv", imported, authored).check().unwrap();
    }
}

#[test]
fn a_grammars_set_is_spelled_by_its_import_string() {
    let dialect =
        specs("spirv", "[set.Acme]\nimport = 'NonSemantic.ACME'\n[op.Trace]\nopcode = 1", "").check().unwrap();
    let trace = find(&dialect, "Trace");
    assert_eq!((&*trace.mnemonic, &*trace.mnemonic_aliases[0]), ("spirv.ACME.Trace", "spirv.Acme.Trace"));
}

#[test]
fn added_enumerants_of_one_name_get_distinct_rust_names() {
    let authored = "[enum.Capability.enumerant.Tile]\nvalue = 65000\n[enum.Decoration.enumerant.Tile]\nvalue = 65000";
    let dialect = specs("spirv", "", authored).check().unwrap();
    let names: Vec<_> = dialect.added_enumerants.iter().map(|(_, added)| &added.rust_names[0]).collect();
    assert_eq!(names, ["Tile", "DecorationTile"]);
}
