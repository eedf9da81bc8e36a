//! `as`, `dis` and `diff`, and assembly in the other commands.

use super::*;

const ASSEMBLY: &str = "\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%int = OpTypeInt 32 0
%one = OpConstant %int 1
%main = OpFunction %void None %type
%entry = OpLabel
%two = OpIAdd %int %one %one
OpReturn
OpFunctionEnd
";

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("in.spvasm", ASSEMBLY);
    shell
}

#[test]
fn assembly_goes_to_a_binary_and_back() {
    let shell = shell();
    shell.succeed("as in.spvasm --target-env vulkan1.1");
    assert_mentions(&shell.succeed("dis out.spv"), &["; Version: 1.3\n", "     %uint_1 = OpConstant %uint 1\n"]);
    let raw = shell.succeed("dis out.spv --raw-id --no-header --no-indent");
    assert!(raw.starts_with("OpCapability Shader\n") && raw.contains("\n%5 = OpConstant %4 1\n"), "{raw}");
    shell.succeed("dis out.spv -o again.spvasm");
    assert_eq!(shell.pipe("as -o -", &shell.read("again.spvasm")).stdout, shell.read("out.spv"));

    let words = shell.read("out.spv").as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>();
    shell.write("dump.txt", words.iter().map(|word| format!("{word:#010x}, ")).collect::<String>());
    shell.write("big.spv", words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>());
    for same in ["dump.txt", "big.spv"] {
        assert_eq!(shell.succeed(&format!("dis {same}")), shell.succeed("dis out.spv"));
    }
}

#[test]
fn every_command_reads_it_however_it_was_saved() {
    let shell = shell();
    let windows = format!("\u{feff}{}", ASSEMBLY.replace('\n', "\r\n"));
    shell.write("windows.txt", &windows);
    shell.write("wide.SPVASM", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for command in ["opt", "link", "dis", "verify --target-env vulkan1.0"] {
        let expected = shell.succeed(&format!("{command} in.spvasm"));
        for saved in ["windows.txt", "wide.SPVASM"] {
            assert_eq!(shell.succeed(&format!("{command} {saved}")), expected);
        }
    }
    assert_mentions(&shell.succeed("opt in.spvasm"), &["spirv.IAdd"]);
    shell.write("mlir.spvasm", MODULE);
    assert_eq!(shell.succeed("opt mlir.spvasm"), shell.succeed("opt in.mlir"));
}

#[test]
fn faults_are_shown_in_the_text() {
    let shell = shell();
    shell.write("typo.spvasm", ASSEMBLY.replace("OpIAdd", "OpIAd"));
    let caret = "  | %two = OpIAd %int %one %one\n  |        ^";
    assert_mentions(&shell.fail("as typo.spvasm", 1), &["typo.spvasm:11:8: error", "did you mean `OpIAdd`?", caret]);
    assert!(!shell.path("out.spv").exists());

    shell.write("invalid.spvasm", ASSEMBLY.replace("OpIAdd", "OpFAdd"));
    shell.succeed("as invalid.spvasm");
    assert_mentions(&shell.fail("verify invalid.spvasm", 1), &["invalid.spvasm:11:1: error", "| %two = OpFAdd"]);
    let json = shell.pipe("verify invalid.spvasm --message-format json", b"").stdout;
    assert_mentions(&String::from_utf8(json).unwrap(), &["\"line\":11"]);
    shell.write("undefined.spvasm", ASSEMBLY.replace("%one %one", "%one %missing"));
    assert_mentions(&shell.fail("opt undefined.spvasm", 1), &["undefined.spvasm:11:1", "%missing"]);
}

#[test]
fn the_ending_chooses_the_output() {
    let shell = shell();
    let written = |command: &str, name: &str| {
        shell.succeed(&format!("{command} -o {name}"));
        String::from_utf8(shell.read(name)).unwrap()
    };
    assert_mentions(&written("opt in.mlir", "out.SpvAsm"), &["; SPIR-V\n", "OpIAdd"]);
    assert_mentions(&written("as in.spvasm", "2d-blur.H"), &["uint32_t module_2d_blur_spv[] = {\n    0x07230203, "]);
    let rust = written("opt in.mlir", "blur.spv.rs");
    assert_mentions(&rust, &[&format!("pub static BLUR_SPV: [u32; {}] = [", rust.matches("0x").count())]);
    syn::parse_file(&rust).unwrap();
}

#[test]
fn loaded_specs_give_private_ops() {
    let shell = shell();
    let spec = "format_version = 2\ndialect = 'spirv'\n[op.TwiceACME]\nopcode = 64300\nresult = true\n\
                operands = [{ name = 'value' }, { name = 'scale', kind = 'LiteralFloat', quantifier = '?' }]";
    shell.write("acme.toml", spec);
    shell.write("private.spvasm", ASSEMBLY.replace("OpIAdd %int %one %one", "OpTwiceACME %int %one 1.5"));
    shell.fail("as private.spvasm", 1);
    shell.succeed("as private.spvasm --specs acme.toml");
    assert_mentions(&shell.succeed("dis out.spv --specs acme.toml"), &["OpTwiceACME %uint %uint_1 1.5\n"]);
    assert_mentions(&shell.fail("dis out.spv", 1), &["unknown opcode 64300"]);
    shell.write("acme.toml", format!("{spec}\nid_name = 'twice_{{2}}'"));
    assert_mentions(&shell.fail("dis out.spv --specs acme.toml", 1), &["`id_name` has a placeholder"]);
}

#[test]
fn diff_has_status_one_for_a_difference() {
    let shell = shell();
    shell.succeed("opt in.spvasm -o rewritten.spv");
    assert_eq!(shell.succeed("diff in.spvasm rewritten.spv"), "");
    let output = shell.pipe("diff rewritten.spv -", ASSEMBLY.replace("OpIAdd", "OpISub").as_bytes());
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(
        &String::from_utf8(output.stdout).unwrap(),
        &["--- rewritten.spv\n+++ <stdin>\n", "OpIAdd", "OpISub"],
    );
}
