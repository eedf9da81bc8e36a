//! Numbers of each type.

use super::*;

fn constant(ty: &str, literal: &str) -> String {
    format!("%t = OpType{ty}  %c = OpConstant %t {literal}")
}

#[test]
fn numbers_have_the_words_and_the_spelling_of_spirv_tools() {
    let cases: &[(&str, &str, &[u32], &str)] = &[
        ("Int 32 1", "0xffffffff", &[u32::MAX], "-1"),
        ("Int 32 0", "010", &[8], "8"),
        ("Int 16 1", "-32768", &[0xffff_8000], "-32768"),
        ("Int 48 1", "-5", &[0xffff_fffb, u32::MAX], "-5"),
        ("Int 96 0", "!1 !2 !3", &[1, 2, 3], "!0x1 !0x2 !0x3"),
        ("Float 32", "0.1", &[0x3dcc_cccd], "0.100000001"),
        ("Float 32", "1e10", &[0x5015_02f9], "1e+10"),
        ("Float 32", "100", &[0x42c8_0000], "100"),
        ("Float 32", "-0", &[0x8000_0000], "-0"),
        ("Float 32", "0.001953125", &[0x3b00_0000], "0.001953125"),
        ("Float 32", "1e-40", &[0x1_16c2], "0x1.16c2p-133"),
        ("Float 32", "-0x1.8p+128", &[0xffc0_0000], "-0x1.8p+128"),
        ("Float 64", "0x1p-1074", &[1, 0], "0x1p-1074"),
        ("Float 64", "0.1", &[0x9999_999a, 0x3fb9_9999], "0.10000000000000001"),
        ("Float 16", "0.1", &[0x2e66], "0x1.998p-4"),
        ("Float 16", "0", &[0], "0x0p+0"),
        ("Float 16 BFloat16KHR", "3.14159", &[0x4049], "0x1.92p+1"),
        ("Float 8 Float8E4M3EXT", "448", &[0x7e], "0x1.cp+8"),
        ("Float 4 Float4E2M1EXT", "-0.5", &[0x9], "-0x1p-1"),
        ("Float 8 Float8UnsignedE8M0EXT", "0.5", &[126], "0x1p-1"),
        ("Float 8 MXInt8EXT", "-0.5", &[0xe0], "-0x1p-1"),
    ];
    for &(ty, literal, bits, printed) in cases {
        assert!(words(&constant(ty, literal)).ends_with(bits), "{ty} {literal}");
        let text = reprinted(&constant(ty, literal));
        assert!(text.ends_with(&format!(" {printed}\n")), "{text}");
    }
}

#[test]
fn a_number_that_does_not_fit_is_refused() {
    for (ty, literals) in [
        ("Int 32 1", "2147483648 -2147483649 1.0 08 0x"),
        ("Int 8 0", "256 -1 0x100"),
        ("Float 32", "1e39 inf nan 0x10 1f"),
        ("Float 16", "65536"),
        ("Float 8 Float8E4M3EXT", "500 0x1p+20"),
        ("Float 8 MXInt8EXT", "0.3 2"),
    ] {
        for literal in literals.split(' ') {
            assert!(refusal(&constant(ty, literal)).contains(&format!("but found `{literal}`")));
        }
    }
}

#[test]
fn any_bits_of_a_float_come_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for (ty, width) in [("16", 16), ("32", 32), ("64", 64), ("8 Float8E4M3EXT", 8), ("6 Float6E3M2EXT", 6)] {
        for _ in 0..300 {
            let bits = random.u64(..) >> (64 - width);
            let high = if width > 32 { format!("!{}", bits >> 32) } else { String::new() };
            let module = words(&constant(&format!("Float {ty}"), &format!("!{} {high}", bits as u32)));
            assert_eq!(words(&text_with(&module, |_| {})), module);
        }
    }
}
