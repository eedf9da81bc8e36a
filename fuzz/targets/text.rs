//! The parser, and all that follows it: the verifier, the printer and the encoder.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use opsmith_fuzz::mutate;
use opsmith_fuzz::programs::{TARGETS, assert_binary_settles, assert_explained, assert_text_round_trip, parse};
use opsmith_spirv::ir::Ir;
use opsmith_spirv::ops::ExtInst;
use opsmith_spirv::{binary, verify};

fuzz_target!(|bytes: &[u8]| match parse(&String::from_utf8_lossy(bytes)) {
    Ok(ir) => check(&ir),
    Err(error) => assert_explained(&error),
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate::text(data, size, max_size, seed) });

fn check(ir: &Ir) {
    assert_text_round_trip(ir);
    let verdicts = TARGETS.map(|target| verify(ir, &|_| target.clone()).inspect_err(assert_explained));
    match binary::encode(ir) {
        // The decoder may refuse a module that no target accepts, or that names a set which only its author knows.
        Ok(written) if verdicts.iter().any(Result::is_ok) && ir.collect::<ExtInst>().is_empty() => {
            assert_binary_settles(&written.to_words())
        }
        Ok(_) => {}
        Err(error) => assert_explained(&error),
    }
}
