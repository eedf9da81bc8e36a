//! Inputs large enough to be shared between threads.

use super::*;

#[test]
fn a_large_file_gives_what_a_pipe_gives_and_can_replace_itself() {
    let (head, function) = MODULE.strip_suffix("}\n").unwrap().split_once('\n').unwrap();
    let function = |number| format!("{}// {}\n", function.replace("double", &format!("f{number}")), "-".repeat(500));
    let text = format!("\u{feff}{head}\n{}}}", (0..8000).map(function).collect::<String>());
    assert!(text.len() > 4 << 20);
    let shell = Shell::new();
    shell.write("large.mlir", &text);
    shell.succeed("opt large.mlir -o large.mlir");
    let piped = shell.pipe("opt", text.as_bytes()).stdout;
    assert!(piped.ends_with(b"}\n") && shell.read("large.mlir") == piped);

    shell.write("latin.mlir", [text.as_bytes(), b"\n//\xe9"].concat());
    assert_mentions(&shell.fail("opt latin.mlir", 1), &["latin.mlir:40003:3: "]);
}

#[test]
fn a_fault_anywhere_in_a_large_binary_is_reported_and_nothing_is_written() {
    const COUNT: usize = 7000;
    let shell = Shell::new();
    let module = |bad_global: usize, bad_function: usize| {
        let mut text = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n".to_owned();
        text += "%int = OpTypeInt 32 0\n%float = OpTypeFloat 32\n%cell = OpTypePointer Private %int\n";
        text += "%type = OpTypeFunction %int %int\n%one = OpConstant %int 1\n%half = OpConstant %float 0.5\n";
        for n in 0..COUNT {
            text += &format!("%g{n} = OpVariable %cell Private %{}\n", if n == bad_global { "half" } else { "one" });
        }
        for n in 0..COUNT {
            let add = if n == bad_function { "OpFAdd" } else { "OpIAdd" };
            text += &format!("%f{n} = OpFunction %int None %type\n%x{n} = OpFunctionParameter %int\n%l{n} = OpLabel\n");
            text += &format!("%y{n} = {add} %int %x{n} %one\nOpReturnValue %y{n}\nOpFunctionEnd\n");
        }
        shell.write("in.spvasm", text);
        shell.succeed("as in.spvasm -o in.spv");
    };
    for (global, function, op) in [(4321, COUNT, "GlobalVariable"), (COUNT, COUNT - 1, "FAdd")] {
        module(global, function);
        let errors = shell.fail("opt in.spv -o out.spv", 1);
        assert_mentions(&errors, &[op]);
        assert_eq!(errors, shell.fail("opt in.spv -o out.mlir", 1));
        assert!(!shell.path("out.spv").exists());
    }
    module(COUNT, COUNT);
    shell.succeed("opt in.spv -o out.spv");
    shell.succeed("opt in.spv -o slow.spv --no-shortcuts");
    assert!(shell.read("out.spv") == shell.read("slow.spv"));
}
