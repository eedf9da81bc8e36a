//! Strings that nothing uses, and strings that are not UTF-8.

use opsmith_spirv::ir::Registry;
use opsmith_spirv::{Module, SpirvRegistry};

use super::{assemble, bytes_of, count, read, round_trip};

const STRINGS: &str = r#"
    %client = OpString "kernel_arg_type.k.int,"
    %of_type = OpString "types.h"
    %used = OpString "main.c"
    OpLine %of_type 1 1
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %f = OpFunction %void None %type
    %entry = OpLabel
    OpLine %used 2 1
    OpReturn
    OpFunctionEnd"#;

#[test]
fn every_string_is_kept_and_only_unused_ones_get_an_op() {
    assert_eq!(count(&round_trip(&assemble(STRINGS)), "OpString"), 3);
    assert_eq!(read(STRINGS).to_string().matches("spirv.GlobalConstant").count(), 2);
}

/// Each `~` becomes a byte that is not UTF-8. What follows it differs, so cutting there would lose or confuse strings.
fn latin1() -> Vec<u8> {
    let binary = assemble(
        r#"OpCapability Shader
           OpExtension "e~0"
           %set = OpExtInstImport "NonSemantic.~1"
           OpMemoryModel Logical GLSL450
           OpEntryPoint GLCompute %f "m~2"
           OpEntryPoint GLCompute %f "m~3"
           %file = OpString "s~4"
           OpSource GLSL 450 %file "t~5"
           OpSourceExtension "x~6"
           OpName %f "m~2"
           OpName %struct "s~7"
           OpMemberName %struct 0 "a~8"
           OpName %entry "b~9"
           OpName %local "l~A"
           OpName %global "g~B"
           OpModuleProcessed "p~C"
           OpDecorate %global LinkageAttributes "k~D" Export
           OpMemberDecorateString %struct 0 UserSemantic "u~E"
           %void = OpTypeVoid
           %int = OpTypeInt 32 0
           %struct = OpTypeStruct %int
           %pointer = OpTypePointer Private %struct
           %global = OpVariable %pointer Private
           %type = OpTypeFunction %void
           %f = OpFunction %void None %type
           %entry = OpLabel
           %local = OpLoad %struct %global
           %note = OpExtInst %void %set 1
           OpReturn
           OpFunctionEnd"#,
    );
    bytes_of(&binary).into_iter().map(|byte| if byte == b'~' { 0xE9 } else { byte }).collect()
}

/// What follows each byte that is not UTF-8, sorted.
fn marks(bytes: &[u8]) -> String {
    let mut marks: Vec<char> = bytes.windows(2).filter(|pair| pair[0] == 0xE9).map(|pair| pair[1].into()).collect();
    marks.sort_unstable();
    marks.into_iter().collect()
}

#[test]
fn every_kind_of_string_keeps_its_bytes() {
    let module = Module::from_bytes(&Registry::spirv(), &latin1()).unwrap();
    assert_eq!(marks(&bytes_of(&round_trip(&module.to_words().unwrap()))), "01223456789ABCDE");
}

#[cfg(feature = "passes")]
#[test]
fn stripping_drops_unused_strings_and_keeps_the_names_that_clients_know() {
    let mut module = read(STRINGS);
    module.strip_debug_info();
    assert_eq!(count(&module.to_words().unwrap(), "OpString"), 0);

    let text = Module::from_bytes(&Registry::spirv(), &latin1()).unwrap().to_string();
    let mut module = Module::parse(&Registry::spirv(), &text).unwrap();
    module.strip_debug_info();
    assert_eq!(marks(&module.to_bytes().unwrap()), "0123DE");
}
