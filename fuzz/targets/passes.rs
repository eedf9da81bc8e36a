//! The passes and the linker, on whatever the decoder accepts.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use opsmith_fuzz::mutate;
use opsmith_fuzz::programs::{REGISTRY, assert_explained, assert_same_text, parse};
use opsmith_spirv::ir::{Ir, Pass};
use opsmith_spirv::{Module, TargetEnv, binary, passes, to_dot};

fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = Module::from_bytes(&REGISTRY, bytes) else { return };
    let is_valid = module.verify(TargetEnv::Universal1_6).is_ok();
    passes::all().iter().for_each(|pass| check(pass, Ir::clone(&module), is_valid));
    opsmith_optimizer::passes().iter().for_each(|pass| check_optimization(pass, module.clone(), is_valid));
    assert!(to_dot(&module).starts_with("digraph"));
    match Module::link(&module, std::slice::from_ref(&module)) {
        Ok(linked) => linked.module.verify_ops().expect("a linked module is sound"),
        Err(error) => assert_explained(&error),
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::binary(data, size, max_size, seed)
});

/// An optimization is bounded, so a second run may find more. It must keep a valid module valid.
fn check_optimization(pass: &Pass, mut module: Module, is_valid: bool) {
    let outcome = pass.run(&mut module, None).and_then(|_| module.verify(TargetEnv::Universal1_6));
    if let Err(error) = outcome {
        assert!(!is_valid, "{} broke the module: {error}", pass.name());
        assert_explained(&error);
    }
}

fn check(pass: &Pass, mut ir: Ir, is_valid: bool) {
    let name = pass.name();
    if let Err(error) = pass.run(&mut ir, None) {
        assert!(!is_valid || !error.to_string().contains("found after the pass"), "{name} broke the module: {error}");
        return assert_explained(&error);
    }
    if !is_valid {
        return;
    }
    let once = ir.to_string();
    parse(&once).unwrap_or_else(|error| panic!("the text after {name} does not parse: {error}\n{once}"));
    binary::encode(&ir).unwrap_or_else(|error| panic!("the module after {name} does not encode: {error}"));
    pass.run(&mut ir, None).unwrap_or_else(|error| panic!("{name} fails the second time: {error}"));
    assert_same_text(&format!("{name} changes more the second time"), &once, &ir.to_string());
}
