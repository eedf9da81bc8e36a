//! Integers of one bit, and of more than 64.

use opsmith_spirv::ir::{Ir, Registry, Signedness};
use opsmith_spirv::{Module, SpirvRegistry, TargetEnv};

use super::{assemble, count, find, parse_with, read, round_trip};

const ONES: u32 = u32::MAX;

#[test]
fn a_number_has_the_same_value_in_text_and_in_words() {
    for (number, ty, words) in [
        ("1", "ui1", &[1][..]),
        ("-1", "si1", &[ONES]),
        ("5", "i128", &[5, 0, 0, 0]),
        ("-2", "i128", &[ONES - 1, ONES, ONES, ONES]),
        ("9223372036854775808", "i128", &[0, 1 << 31, 0, 0]),
        ("18446744073709551616", "i65", &[0, 0, 1][..]),
        ("-1", "i70", &[ONES, ONES, 63]),
        ("-1", "si70", &[ONES, ONES, ONES]),
        ("-590295810358705651712", "si70", &[0, 0, ONES - 31]),
        ("100000000000000000000000000000000000000", "si160", &[0, 0x098A_2240, 0x5A86_C47A, 0x4B3B_4CA8, 0]),
    ] {
        let body = format!("spirv.SpecConstant @s = {number} : {ty}\nspirv.GlobalConstant @c = {number} : {ty}");
        let binary = parse_with("", "", &body).to_words().unwrap();
        for name in ["OpSpecConstant", "OpConstant"] {
            assert_eq!(&find(&binary, name)[0][3..], words, "{body}");
        }
        assert_eq!(round_trip(&binary), binary);
        // A signless integer prints its top bit as a sign.
        let printed = format!("= {}{number} : {ty}", if ty == "i65" { "-" } else { "" });
        let text = Module::from_words(&Registry::spirv(), &binary).unwrap().to_string();
        assert_eq!(text.matches(&printed).count(), 2, "{text}");
    }
}

#[test]
fn random_words_of_any_width_come_back() {
    let mut random = fastrand::Rng::with_seed(3);
    for count in [3, 4, 5, 32, 513, 600] {
        for signedness in [0, 1] {
            let words: Vec<u32> = (0..count).map(|_| random.u32(..)).collect();
            let listed: Vec<String> = words.iter().map(u32::to_string).collect();
            let text =
                format!("%t = OpTypeInt {} {signedness}\n%c = OpSpecConstant %t {}", 32 * count, listed.join(" "));
            assert_eq!(find(&round_trip(&assemble(&text)), "OpSpecConstant")[0][3..], words);
        }
    }
}

#[test]
fn a_number_that_does_not_fit_is_refused() {
    let long = format!("{} : i100000", "9".repeat(5001));
    for (number, message) in [
        ("36893488147419103232 : i65", "out of range"),
        ("18446744073709551616 : si65", "out of range"),
        ("-18446744073709551617 : si65", "out of range"),
        ("-1 : ui65", "out of range"),
        ("18446744073709551616 : i64", "out of range"),
        ("dense<18446744073709551616> : vector<2xi128>", "only 64 bits"),
        (&long, "hexadecimal"),
    ] {
        let error = Ir::parse(&Registry::spirv(), &format!("module attributes {{a.b = {number}}} {{}}")).err().unwrap();
        assert!(error.to_string().contains(message), "{error}");
    }
    let binary = assemble("%t = OpTypeInt 70 0\n%c = OpConstant %t 0 0 64");
    assert!(Module::from_words(&Registry::spirv(), &binary).err().unwrap().to_string().contains("does not fit in i70"));
}

#[test]
fn equal_numbers_are_one_attribute() {
    let mut ir = Ir::empty(&Registry::spirv());
    let ty = ir.int_type(128, Signedness::Signless);
    assert_eq!(ir.wide_int_attr(ty, &[7, 0, 9]), ir.int_attr(ty, 7));
    assert_eq!(ir.wide_int_attr(ty, &[u64::MAX; 2]), ir.int_attr(ty, u64::MAX));
    let large = ir.wide_int_attr(ty, &[u64::MAX]);
    assert_eq!(ir.show_attr(large), "18446744073709551615 : i128");
}

#[test]
fn composites_and_switches_hold_wide_numbers() {
    let binary = round_trip(&assemble(
        "%void = OpTypeVoid
         %wide = OpTypeInt 96 0
         %pair = OpTypeVector %wide 2
         %small = OpConstant %wide 1 0 0
         %large = OpConstant %wide 2 3 4
         %both = OpConstantComposite %pair %small %large
         %type = OpTypeFunction %void
         %f = OpFunction %void None %type
         %entry = OpLabel
         %x = OpCompositeExtract %wide %both 1
         OpSelectionMerge %end None
         OpSwitch %x %end 5 6 7 %end 8 0 0 %end
         %end = OpLabel
         OpReturn
         OpFunctionEnd",
    ));
    let constants: Vec<&[u32]> = find(&binary, "OpConstant").iter().map(|words| &words[3..]).collect();
    assert_eq!(constants, [[1, 0, 0], [2, 3, 4]]);
    let switch = find(&binary, "OpSwitch")[0];
    assert_eq!([&switch[3..6], &switch[7..10]], [[5, 6, 7], [8, 0, 0]]);
}

#[test]
fn one_bit_is_an_integer_and_no_boolean() {
    let module = read(
        "%bool = OpTypeBool
         %bit = OpTypeInt 1 0
         %one = OpConstant %bit 1
         %type = OpTypeFunction %bool
         %f = OpFunction %bool None %type
         %entry = OpLabel
         %sum = OpIAdd %bit %one %one
         %same = OpIEqual %bool %sum %one
         OpReturnValue %same
         OpFunctionEnd",
    );
    let binary = round_trip(&module.to_words().unwrap());
    assert_eq!((count(&binary, "OpTypeBool"), &find(&binary, "OpTypeInt")[0][2..]), (1, &[1, 0][..]));
    assert!(module.verify(TargetEnv::default()).unwrap_err().to_string().contains("ArbitraryPrecisionIntegers"));
}
