//! The samples compile to what they say, and a mistake is reported where it is. `scripts/check-examples` has spirv-val
//! judge them too.

use opsmith_spirv::prelude::*;

use crate::compiler::compile;

#[test]
fn a_fragment_shader_keeps_its_constructs_and_lines_in_the_binary() -> Result<(), Error> {
    let words = compile("blur.shade", include_str!("../shaders/blur.shade"))?.to_words()?;
    let m = &Module::from_words(&Registry::spirv(), &words)?;
    m.verify(TargetEnv::Vulkan1_1)?;
    assert_eq!((m.collect::<LoopMerge>().len(), m.collect::<Switch>().len()), (2, 1));
    assert_eq!((m.collect::<SpecConstant>().len(), m.collect::<SpecConstantOperation>().len()), (3, 2));
    let sample = m.collect::<ImageSampleImplicitLod>()[0];
    let mut earlier = std::iter::successors(Some(sample.id()), |&op| m.previous_op(op));
    assert_eq!(earlier.find_map(|op| m.cast::<Line>(op)).map(|line| line.line(m)), Some(17));
    Ok(())
}

#[test]
fn loops_and_switches_compute_what_they_say() {
    let words = compile("primes.shade", include_str!("../shaders/primes.shade")).unwrap().to_words().unwrap();
    let Some(mut gpu) = vulkan_runner::Gpu::open_or_skip() else { return };
    let mut buffers = [(0..64).collect()];
    gpu.dispatch(&words, 1, &mut buffers).unwrap();
    let primes = |end| (2..end).filter(|n| (2..*n).all(|divisor| n % divisor != 0));
    let score = |end: u32| primes(end).map(|prime| if prime % 10 == 7 { 101 } else { 1 }).sum();
    assert_eq!(buffers[0], (0..64).map(score).collect::<Vec<u32>>());
}

#[test]
fn a_mistake_is_reported_at_its_place_in_the_source() {
    for (body, complaint) in [
        ("let x = 1 + 2.0;", "bad.shade:2:1: error: 'spirv.IAdd' op"),
        ("break;", "bad.shade:2:1: error: there is no loop or switch here to leave"),
        ("switch 1 { case 2, 2: }", "bad.shade:2:1: error: the switch has the case 2 twice"),
        ("let x = y;", "bad.shade:2:9: error: expected a name that has been declared"),
        ("if 1 < 2 {", "bad.shade:3:2: error: expected a name that has been declared"),
        (&"(".repeat(100), "bad.shade:2:64: error: this nests too deeply"),
    ] {
        let error = compile("bad.shade", &format!("compute {{\n{body}\n}}")).err().expect(body).to_string();
        assert!(error.starts_with(complaint), "{error}");
    }
}
