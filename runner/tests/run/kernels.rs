//! OpenCL: arguments, addresses, rounding, math and printing.

use opsmith_runner::{Shader, Slot};

use crate::{assert_mentions, engines, module, printed};

/// A kernel that takes `%data`, a pointer to words, and then the `others`, each a type and a name.
fn kernel(bits: u32, decorations: &str, globals: &str, others: &[(&str, &str)], body: &str) -> Shader {
    let types: String = others.iter().map(|(ty, _)| format!(" {ty}")).collect();
    let parameters: String = others.iter().map(|(ty, name)| format!("{name} = OpFunctionParameter {ty}\n")).collect();
    let text = format!(
        r#"OpCapability Kernel
        %cl = OpExtInstImport "OpenCL.std"
        OpMemoryModel Physical{bits} OpenCL
        OpEntryPoint Kernel %main "main"
        {decorations}
        TYPES
        %half = OpTypeFloat 16
        %global = OpTypePointer CrossWorkgroup %uint
        {globals}
        %signature = OpTypeFunction %void %global{types}
        %main = OpFunction %void None %signature
        %data = OpFunctionParameter %global
        {parameters}%entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"#
    );
    Shader::new(&module(&text)).unwrap()
}

/// Two words each, and the words that they must become.
type Cases<'a> = &'a [([u32; 2], &'a [u32])];

/// Runs `body`, which gives `%r` from the words `%a` and `%b` or from the same bits as the floats `%x` and `%y`. It may
/// also store to `%whole` or to `%part`, whose words come after the result.
#[track_caller]
fn check(decorations: &str, body: &str, cases: Cases<'_>) {
    let body = format!(
        "%whole = OpPtrAccessChain %global %data %u1 \n %part = OpBitcast %to_float %whole
        %a = OpLoad %uint %data \n %b = OpLoad %uint %whole \n %x = OpBitcast %float %a \n %y = OpBitcast %float %b
        {body} \n %bits = OpBitcast %uint %r \n OpStore %data %bits"
    );
    let shader = kernel(64, decorations, "%to_float = OpTypePointer CrossWorkgroup %float", &[], &body);
    for (engine, &(inputs, wanted)) in
        engines().into_iter().flat_map(|engine| cases.iter().map(move |case| (engine, case)))
    {
        let mut words = inputs;
        shader.dispatch([1; 3]).engine(engine).bind_mut(Slot::Argument(0), &mut words).run().unwrap();
        assert_eq!(&words[..wanted.len()], wanted, "{engine:?}, {inputs:x?}: {decorations} {body}");
    }
}

fn f(number: f32) -> u32 {
    number.to_bits()
}

#[test]
fn conversions_round_and_saturate_as_decorated() {
    let rounded =
        |mode: &str, body, cases: Cases<'_>| check(&format!("OpDecorate %r FPRoundingMode {mode}"), body, cases);
    let (odd, big) = ((1 << 24) + 1, (1 << 24) as f32);
    rounded(
        "RTP",
        "%r = OpConvertSToF %float %a",
        &[([odd, 0], &[f(big + 2.0)]), ([odd.wrapping_neg(), 0], &[f(-big)])],
    );
    rounded(
        "RTN",
        "%r = OpConvertSToF %float %a",
        &[([odd.wrapping_neg(), 0], &[f(-big - 2.0)]), ([1 << 31, 0], &[f(-2147483648.0)])],
    );
    rounded("RTZ", "%r = OpConvertUToF %float %a", &[([u32::MAX, 0], &[f(4294967040.0)]), ([3, 0], &[f(3.0)])]);
    rounded("RTE", "%r = OpConvertFToS %uint %x", &[([f(2.5), 0], &[2]), ([f(3.5), 0], &[4])]);
    rounded("RTN", "%r = OpConvertFToS %uint %x", &[([f(-0.5), 0], &[u32::MAX])]);
    let through_half = "%h = OpFConvert %half %x \n %r = OpFConvert %float %h";
    check(
        "OpDecorate %h FPRoundingMode RTZ",
        through_half,
        &[([f(1e9), 0], &[f(65504.0)]), ([f(-2051.0), 0], &[f(-2050.0)])],
    );
    check(
        "OpDecorate %h FPRoundingMode RTP",
        through_half,
        &[([f(1e-20), 0], &[f(1.0 / big)]), ([f(-1e-20), 0], &[f(-0.0)])],
    );
    check(
        "OpDecorate %r SaturatedConversion",
        "%r = OpConvertFToU %uint %x",
        &[([f(1e20), 0], &[u32::MAX]), ([f(f32::NAN), 0], &[0])],
    );
    let through_byte = "%h = OpSConvert %uchar %a \n %r = OpSConvert %uint %h";
    check(
        "OpDecorate %h SaturatedConversion",
        through_byte,
        &[([300, 0], &[127]), ([-300i32 as u32, 0], &[-128i32 as u32]), ([9, 0], &[9])],
    );
}

#[test]
fn math_gives_what_c_does() {
    let math = |call: &str, cases: Cases<'_>| check("", &format!("%r = OpExtInst %float %cl {call}"), cases);
    math(
        "remainder %x %y",
        &[([f(5.0), f(2.0)], &[f(1.0)]), ([f(7.0), f(-2.0)], &[f(-1.0)]), ([f(-4.0), f(2.0)], &[f(-0.0)])],
    );
    math("remquo %x %y %whole", &[([f(7.0), f(-2.0)], &[f(-1.0), -4i32 as u32]), ([f(1000.0), f(1.0)], &[0, 104])]);
    math(
        "nextafter %x %y",
        &[([0, f(-1.0)], &[0x8000_0001]), ([f(1.0), 0], &[f(1.0) - 1]), ([f(-1.0), f(-2.0)], &[f(-1.0) + 1])],
    );
    math("rootn %x %b", &[([f(-27.0), 3], &[f(-3.0)]), ([f(4.0), -2i32 as u32], &[f(0.5)])]);
    math("tgamma %x", &[([f(5.0), 0], &[f(24.0)])]);
    math("lgamma_r %x %whole", &[([f(-0.5), 0], &[f(1.2655121), u32::MAX])]);
    math("erf %x", &[([f(1.0), 0], &[f(0.8427008)])]);
    math("fract %x %part", &[([f(-1e-20), 0], &[f(1.0) - 1, f(-1.0)]), ([f(2.25), 0], &[f(0.25), f(2.0)])]);
    math("modf %x %part", &[([f(-2.25), 0], &[f(-0.25), f(-2.0)])]);
    math("frexp %x %whole", &[([f(12.0), 0], &[f(0.75), 4]), ([f(f32::INFINITY), 9], &[f(f32::INFINITY), 0])]);
    math("sincos %x %part", &[([0, 0], &[0, f(1.0)])]);
    check("", "%r = OpExtInst %uint %cl ilogb %x", &[([f(12.0), 0], &[3]), ([1, 0], &[-149i32 as u32])]);
}

#[test]
fn an_address_leads_back_into_its_own_buffer_and_no_other() {
    for (bits, size, widen) in [(32, "%uint", "OpCopyObject"), (64, "%ulong", "OpSConvert")] {
        let body = format!(
            "%start = OpConvertPtrToU {size} %data \n %bytes = {widen} {size} %offset \n %sum = OpIAdd {size} %start %bytes
            %p = OpConvertUToPtr %global %sum \n OpStore %p %u7"
        );
        let shader = kernel(bits, "", "", &[("%uint", "%offset"), ("%global", "%other")], &body);
        for engine in engines() {
            let (mut words, mut others) = ([0u32; 3], [0u32; 3]);
            let mut run = |offset: i32| {
                let (dispatch, offset) = (shader.dispatch([1; 3]).engine(engine), [offset]);
                let dispatch =
                    dispatch.bind_mut(Slot::Argument(0), &mut words).bind_mut(Slot::Argument(2), &mut others);
                dispatch.bind(Slot::Argument(1), &offset).run()
            };
            [12, 9, -4].into_iter().for_each(|offset| assert_mentions(run(offset), &["out of bounds"]));
            run(5).unwrap();
            assert_eq!((words, others), ([0, 7 << 8, 0], [0; 3]));
        }
    }
}

#[test]
fn local_memory_and_a_struct_are_arguments_too() {
    let decorations = "OpDecorate %id BuiltIn LocalInvocationIndex \n OpDecorate %pair FuncParamAttr ByVal";
    let globals = "%to_id = OpTypePointer Input %uint \n %id = OpVariable %to_id Input
        %Pair = OpTypeStruct %uchar %uint \n %to_pair = OpTypePointer Function %Pair";
    let body = "%i = OpLoad %uint %id \n %second = OpAccessChain %own %pair %u1 \n %given = OpLoad %uint %second
        %sum = OpIAdd %uint %given %i \n OpStore %second %sum \n %mine = OpPtrAccessChain %local %tile %i \n OpCopyMemory %mine %second
        OpControlBarrier %u2 %u2 %u272 \n %three = OpExtInst %uvec3 %cl vloadn %u0 %tile 3
        %none = OpExtInst %void %cl vstoren %three %i %data";
    let shader = kernel(32, decorations, globals, &[("%local", "%tile"), ("%to_pair", "%pair")], body);
    for engine in engines() {
        let mut words = [0u32; 9];
        let dispatch =
            shader.dispatch([1; 3]).engine(engine).workgroup_size([3, 1, 1]).bind_mut(Slot::Argument(0), &mut words);
        dispatch.bind(Slot::Argument(1), &[0u32; 3]).bind(Slot::Argument(2), &[1u32, 40]).run().unwrap();
        assert_eq!(words, [40, 41, 42, 40, 41, 42, 40, 41, 42]);
    }
}

#[test]
fn printf_finds_its_strings() {
    let text = "%d %s %.1f\n\0";
    let letters: String =
        text.bytes().zip(0..).map(|(byte, at)| format!("%c{at} = OpConstant %uchar {byte}\n")).collect();
    let names: String = (0..text.len()).map(|at| format!(" %c{at}")).collect();
    let globals = format!(
        "{letters} %Text = OpTypeArray %uchar %u12 \n %letters = OpConstantComposite %Text{names}
        %to_text = OpTypePointer UniformConstant %Text \n %to_letter = OpTypePointer UniformConstant %uchar
        %text = OpVariable %to_text UniformConstant %letters \n %number = OpConstant %float 2.5
        %format = OpSpecConstantOp %to_letter InBoundsPtrAccessChain %text %u0 %u0"
    );
    let body =
        "%end = OpAccessChain %to_letter %text %u9 \n %status = OpExtInst %uint %cl printf %format %u7 %end %number";
    let shader = kernel(64, "", &globals, &[], body);
    for engine in engines() {
        assert_eq!(printed(shader.dispatch([1; 3]).engine(engine).bind(Slot::Argument(0), &[0u32])), "7 f\n 2.5\n");
    }
}
