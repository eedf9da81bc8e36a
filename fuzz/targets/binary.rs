//! The decoder, and all that follows it: the verifier, the encoder and the printer.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use opsmith_fuzz::mutate;
use opsmith_fuzz::programs::{REGISTRY, TARGETS, assert_binary_settles, assert_explained, assert_text_round_trip};
use opsmith_spirv::{Module, binary};

const OP_UNDEF: u16 = 1;

fuzz_target!(|bytes: &[u8]| match binary::decode(&REGISTRY, "<binary>", bytes) {
    Ok(module) => match module.verify_ops() {
        Ok(()) => check(&module),
        Err(error) => {
            assert_explained(&error);
            // `--no-verify` writes such a module, and a large one is encoded while it is checked.
            let _ = (module.to_words(), module.to_string());
        }
    },
    Err(error) => assert_explained(&error),
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::binary(data, size, max_size, seed)
});

fn check(module: &Module) {
    TARGETS.into_iter().filter_map(|target| module.verify(target).err()).for_each(|error| assert_explained(&error));
    let written = match module.to_words() {
        Ok(written) => written,
        // An op with no authored roles may refer forward, and only the encoder looks for cycles among such ops.
        Err(error) if error.to_string().contains("in terms of itself") => return,
        Err(error) => panic!("a decoded module does not encode: {error}"),
    };
    assert_binary_settles(&written);
    let from_text = binary::encode(&assert_text_round_trip(module));
    let from_text = from_text.unwrap_or_else(|error| panic!("a decoded module's text does not encode: {error}"));
    assert_eq!(first_words(&written), first_words(&from_text.to_words()), "text changes the instructions");
}

/// Each instruction's length and opcode, sorted, since text may change the ids and the order of declarations.
fn first_words(binary: &[u32]) -> Vec<(u16, u16)> {
    let (mut found, mut rest) = (Vec::new(), &binary[5..]);
    while let Some(&first) = rest.first() {
        // An undefined value is declared once more for each function that shares it with a constant.
        found.extend((first as u16 != OP_UNDEF).then_some((first as u16, (first >> 16) as u16)));
        rest = &rest[first as usize >> 16..];
    }
    found.sort_unstable();
    found
}
