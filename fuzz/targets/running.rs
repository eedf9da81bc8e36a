//! The interpreter and the lowering to LLVM, on whatever the decoder accepts. The interpreter also judges `-O`.

#![no_main]

use std::num::NonZeroUsize;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use opsmith_fuzz::mutate;
use opsmith_fuzz::programs::{REGISTRY, assert_explained};
use opsmith_runner::{Shader, Slot};
use opsmith_spirv::ir::{Error, Ir};
use opsmith_spirv::{Module, TargetEnv};

const BINDINGS: u32 = 4;

fuzz_target!(|bytes: &[u8]| {
    let Ok(mut module) = Module::from_bytes(&REGISTRY, bytes) else { return };
    let mut ir = Ir::clone(&module);
    if let Err(error) = opsmith_llvm::convert_spirv_to_llvm(&mut ir).and_then(|()| opsmith_llvm::to_llvm_ir(&ir)) {
        assert_explained(&error);
    }
    let before = match run(&module) {
        Ok(buffers) => buffers,
        Err(error) => return assert_explained(&error),
    };
    if module.verify(TargetEnv::Vulkan1_3).is_ok() {
        opsmith_optimizer::optimize(&mut module).expect("a valid module can be optimized");
        let after = run(&module).unwrap_or_else(|error| panic!("it fails once it is optimized: {error}"));
        let is_same = |(a, b): (&u32, &u32)| a == b || [a, b].iter().all(|&&bits| f32::from_bits(bits).is_nan());
        assert!(before.iter().flatten().zip(after.iter().flatten()).all(is_same), "optimizing changes its results");
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::binary(data, size, max_size, seed)
});

/// Runs one workgroup with small numbers in the first bindings, the first arguments and the push constants.
fn run(module: &Module) -> Result<Vec<Vec<u32>>, Error> {
    let shader = Shader::new(module)?;
    let parameters = (0..).take_while(|&position| shader.contents(Slot::Argument(position)).is_some()).count();
    let slots = (0..BINDINGS).map(|binding| Slot::Binding(0, binding)).chain((0..parameters).map(Slot::Argument));
    let slots: Vec<Slot> = slots.chain([Slot::PushConstants]).collect();
    let mut buffers = vec![Vec::from_iter((0..256).map(|word| word % 7)); slots.len()];
    let dispatch = shader.dispatch([1; 3]).step_limit(200).threads(NonZeroUsize::MIN).on_print(|_| {});
    slots.iter().zip(&mut buffers).fold(dispatch, |dispatch, (&slot, words)| dispatch.bind_mut(slot, words)).run()?;
    Ok(buffers)
}
