//! `opsmith opt`: inputs, flags and diagnostics.

use super::*;

#[test]
fn input_is_told_by_content_and_output_by_name() {
    let shell = Shell::new();
    shell.succeed("opt in.mlir -o out.spv");
    let binary = shell.read("out.spv");
    assert_eq!(binary[..4], 0x0723_0203_u32.to_le_bytes());
    assert_eq!(shell.pipe("opt --emit binary", MODULE.as_bytes()).stdout, binary);

    let text = shell.succeed("opt out.spv");
    assert!(text.starts_with("module {\n") && text.contains("spirv.IAdd"), "{text}");
    shell.write("binary.mlir", &binary);
    shell.succeed("opt binary.mlir --emit text -o text.spv");
    assert_eq!(shell.read("text.spv"), text.as_bytes());
    let big_endian: Vec<u8> = binary.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(shell.pipe("opt - -o -", &big_endian).stdout, text.as_bytes());
}

#[test]
fn unreadable_input_names_its_cause() {
    let shell = Shell::new();
    let cases: [(&str, &[u8], &str); _] = [
        ("wide.mlir", b"\xff\xfem\0o\0", "UTF-16"),
        ("latin.mlir", b"\n// caf\xe9", "latin.mlir:2:7: "),
        ("short.spv", b"\x03\x02\x23", "short.spv"),
        ("empty.spv", b"", "empty.spv"),
        ("magic.spv", &[0; 20], "magic number"),
    ];
    for (name, content, cause) in cases {
        shell.write(name, content);
        assert_mentions(&shell.fail(&format!("opt {name}"), 1), &[cause]);
    }
    assert_mentions(&shell.fail("opt missing.spv", 1), &["cannot read missing.spv"]);
    fs::File::create(shell.path("huge.spv")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_mentions(&shell.fail("opt huge.spv", 1), &["at most 1024 MiB"]);
}

#[test]
fn a_diagnostic_shows_its_line_and_a_caret() {
    let shell = Shell::new();
    shell.write("bad.mlir", MODULE.replace("%x, %x", "%x, %y"));
    let expected = "  |     %0 = spirv.IAdd %x, %y : i32\n  |                         ^\n";
    assert_mentions(&shell.fail("opt bad.mlir", 1), &["bad.mlir:3:25: error: ", expected]);
}

#[test]
fn flags_take_one_dash_or_two() {
    let shell = Shell::new();
    let generic = shell.succeed("opt in.mlir --mlir-print-op-generic --mlir-print-debuginfo --no-implicit-module");
    assert_mentions(&generic, &["\"spirv.IAdd\"(", "loc(\"in.mlir\":3:"]);
    assert!(!generic.contains("builtin.module"), "{generic}");
    assert_eq!(shell.succeed("opt -mlir-print-op-generic -mlir-print-debuginfo -no-implicit-module in.mlir"), generic);

    shell.write("other.mlir", "\"other.op\"() : () -> ()");
    shell.fail("opt other.mlir", 1);
    assert_mentions(&shell.succeed("opt other.mlir -allow-unregistered-dialect"), &["\"other.op\"()"]);
}

#[test]
fn parts_of_a_split_file_have_their_own_lines_and_expectations() {
    let shell = Shell::new();
    let bad = MODULE.replace("%x, %x : i32", "%x, %y : i32 // expected-error {{%y}}");
    shell.write("parts.mlir", format!("{MODULE}// -----\n{bad}// -----\n{MODULE}"));
    assert_mentions(&shell.fail("opt parts.mlir --split-input-file -o out.mlir", 1), &["parts.mlir:10:25: "]);
    assert!(!shell.path("out.mlir").exists());
    let printed = shell.succeed("opt parts.mlir --split-input-file --verify-diagnostics");
    assert_eq!((printed.matches("spirv.IAdd").count(), printed.matches("// -----\n").count()), (2, 2));

    shell.write("unmet.mlir", format!("// expected-error @below {{{{oops}}}}\n{MODULE}"));
    assert_mentions(&shell.fail("opt unmet.mlir --verify-diagnostics", 1), &["unmet.mlir:", "oops"]);
    shell.fail("opt parts.mlir --split-input-file -o out.spv", 2);
}

#[test]
fn no_verify_opens_a_module_that_breaks_a_rule() {
    let shell = Shell::new();
    shell.write("bad.mlir", MODULE.replace("spirv.IAdd", "spirv.FAdd"));
    shell.fail("opt bad.mlir", 1);
    shell.succeed("opt bad.mlir --no-verify -o bad.spv");
    shell.fail("opt bad.spv", 1);
    let text = shell.succeed("opt bad.spv --no-verify");
    shell.write("mended.mlir", text.replace("spirv.FAdd", "spirv.IAdd"));
    shell.succeed("opt mended.mlir");
    assert_mentions(&shell.fail("opt bad.spv --no-verify --strip-debuginfo", 2), &["cannot run with --no-verify"]);
}
