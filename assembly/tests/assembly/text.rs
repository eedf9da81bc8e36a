//! Instructions, ids and the options.

use opsmith_spirv::{Version, spirv_op};

use super::*;

#[test]
fn a_disassembly_comes_back_as_it_was() {
    let text = disassemble(&Registry::spirv(), &words(SAMPLE), &DisassembleOptions::default()).unwrap();
    assert_eq!(String::from_utf8(text).unwrap(), SAMPLE);
}

#[test]
fn ids_are_numbered_as_they_appear_unless_preserved() {
    let text = "%7 = OpUndef %ty  %1 = OpUndef %ty";
    assert_eq!(words(text), [0x0723_0203, 0x1_0600, 0, 4, 0, 0x3_0001, 1, 2, 0x3_0001, 1, 3]);
    let mut options = AssembleOptions::default();
    (options.preserve_numeric_ids, options.version) = (true, Some(Version(1, 1)));
    let preserved = assemble(&Registry::spirv(), text, &options).unwrap();
    assert_eq!(preserved, [0x0723_0203, 0x1_0100, 0, 8, 0, 0x3_0001, 2, 7, 0x3_0001, 2, 1]);
    let huge = assemble(&Registry::spirv(), "%4000000000 = OpTypeBool", &options).unwrap();
    assert_eq!(text_with(&huge, |it| it.raw_id = true), "%4000000000 = OpTypeBool\n");
}

#[test]
fn windows_line_ends_reach_a_string_only_where_they_are_its_own() {
    assert_eq!(words(&format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))), words(SAMPLE));
    assert_eq!(words("%s = OpString \"a\r\nb\"\nOpNop")[7], u32::from_le_bytes(*b"a\r\nb"));
}

#[test]
fn aliases_and_hooked_instructions_have_the_grammars_words() {
    let text = "%a = OpSDotKHR %t %a %a  %b = OpGenericCastToPtrExplicit %t %a Function  OpGroupMemberDecorate %a %t 3";
    let expected =
        "%2 = OpSDot %1 %2 %2\n%3 = OpGenericCastToPtrExplicit %1 %2 Function\nOpGroupMemberDecorate %2 %1 3\n";
    assert_eq!(reprinted(text), expected);
}

#[test]
fn names_never_clash() {
    let text = r#"%n = OpString "" OpName %a "x" OpName %b "x" OpName %c "x_1" OpName %d "x" OpName %e "1" OpName %f "8"
                  %g = OpLabel"#;
    let printed = reprinted(text);
    let names: Vec<&str> = printed.split_whitespace().filter(|word| word.starts_with('%')).collect();
    assert_eq!(names, ["%1", "%x", "%x_0", "%x_1", "%x_2", "%1_0", "%8", "%8_0"]);
}

#[test]
fn names_made_of_names_stay_short() {
    let arrays: String = (1..80).map(|n| format!("%{} = OpTypeArray %{n} %{n}\n", n + 1)).collect();
    assert!(reprinted(&arrays).len() < 1 << 20);
}

#[test]
fn what_has_no_spec_goes_as_raw_words() {
    let module = words("!0x20011 1  OpMemoryModel !0 1  OpUnknown(64999, 3) %a 5");
    assert_eq!(module[5..], [0x2_0011, 1, 0x3_000e, 0, 1, 0x3_0000 | 64999, 1, 5]);
    let error = disassemble(&Registry::spirv(), &module, &DisassembleOptions::default()).unwrap_err().to_string();
    assert!(error.contains("word 10: error: unknown opcode 64999"), "{error}");
    assert_eq!(words(&text_with(&module, |it| it.handle_unknown_opcodes = true))[5..], module[5..]);
}

/// Adds up a quad.
#[spirv_op(name = "ACME.QuadSum", opcode = 64200, id_name = "sum_{0}")]
struct QuadSum {
    value: Operand<Float>,
    result: Output,
}

#[test]
fn a_private_op_needs_only_its_spec() {
    let registry = Registry::spirv().with::<QuadSum>().unwrap();
    let module = assemble(&registry, "%s = OpQuadSum %t %v", &AssembleOptions::default()).unwrap();
    assert_eq!(module[5..], [0x4_0000 | 64200, 1, 2, 3]);
    let text = disassemble(&registry, &module, &DisassembleOptions::default()).unwrap();
    assert!(text.ends_with(b" %sum_3 = OpQuadSum %1 %3\n"));
}

#[test]
fn blocks_are_nested_reordered_and_commented() {
    let module = words(
        "OpDecorate %f Flat  %f = OpFunction %t None %t
         %a = OpLabel  OpSelectionMerge %end None  OpBranchConditional %t %then %end
         %end = OpLabel  OpReturn  %then = OpLabel  OpBranch %end  OpFunctionEnd",
    );
    let text = text_with(&module, |it| (it.nested_indent, it.reorder_blocks, it.comment) = (true, true, true));
    let expected = "
; Annotations
OpDecorate %1 Flat


; Function 1
%1 = OpFunction %2 None %2                          ; Flat

%3 = OpLabel
  OpSelectionMerge %4 None
  OpBranchConditional %2 %5 %4

%5 =     OpLabel
      OpBranch %4

%4 = OpLabel
  OpReturn
OpFunctionEnd
";
    assert_eq!(text, expected);
}
