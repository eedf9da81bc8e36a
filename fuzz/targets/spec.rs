//! A spec's TOML, formats and rules, through the checker and the generators.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use opsmith_fuzz::{mutate, specs};
use opsmith_op_defs::{Layer, Specs};

fuzz_target!(init: opsmith_op_defs::spirv().expect("the built-in specs are sound"), |bytes: &[u8]| {
    let mut files = Specs::new();
    files.add_toml("fuzz.toml", &String::from_utf8_lossy(bytes), Layer::Authored);
    match files.check() {
        Ok(dialect) => specs::assert_generates(&dialect),
        Err(report) => {
            let is_placed = !report.mistakes.is_empty() && report.mistakes.iter().all(|it| it.place.is_some());
            assert!(is_placed && report.to_string().contains("error: "), "a mistake has no place: {report}");
        }
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate::text(data, size, max_size, seed) });
