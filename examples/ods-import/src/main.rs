//! Builds a chord from the ops of `Sound.td`, and prints it in the generic form, which `mlir-opt` reads.

use opsmith_ir::text::PrintOptions;
use opsmith_ir::{Error, Ir, Registry};

#[allow(dead_code, unreachable_pub, reason = "a program uses only some of what is generated")]
mod sound {
    include!(concat!(env!("OUT_DIR"), "/sound.rs"));
}

use sound::enums::Wave;
use sound::ops::{Mix, Tone};
use sound::types::TrackType;

const EMPTY_FUNCTION: &str = "func.func @chord(%low: f32, %high: f32) { return }";

fn chord(gains: &[f32]) -> Result<Ir, Error> {
    let mut ir = Ir::parse(&Registry::new().with_dialect(&sound::DIALECT)?, EMPTY_FUNCTION)?;
    let body = ir.body_block(ir.collect::<opsmith_ir::func::Func>()[0]).expect("it has a body");
    let (low, high) = (ir.arguments(body)[0], ir.arguments(body)[1]);
    let track = TrackType::get(&mut ir, 48_000);

    let b = &mut ir.at_start(body);
    let root = Tone::build_as(b, track, low)?;
    let fifth = Tone::with(high).wave_shape(Wave::Square).build_as(b, track)?;
    Mix::build_as(b, track, &[root, fifth], gains)?;
    Ok(ir)
}

fn generic(ir: &Ir) -> String {
    let mut options = PrintOptions::default();
    options.generic = true;
    ir.to_text(&options)
}

fn main() -> Result<(), Error> {
    print!("{}", generic(&chord(&[1.0, 0.5])?));
    Ok(())
}

#[test]
fn both_forms_are_those_that_the_records_describe() {
    let ir = chord(&[1.0, 0.5]).unwrap();
    assert!(ir.to_string().contains("sound.tone %arg1 as square : <48000>"), "{ir}");
    for properties in [
        "<{waveShape = 0 : i32}>",
        "<{gains = array<f32: 1.000000e+00, 5.000000e-01>, operandSegmentSizes = array<i32: 2, 0>}>",
    ] {
        assert!(generic(&ir).contains(properties), "{}", generic(&ir));
    }
    let shapes: Vec<Wave> = ir.collect::<Tone>().iter().map(|tone| tone.wave_shape(&ir)).collect();
    assert_eq!(shapes, [Wave::Sine, Wave::Square]);
    assert!(chord(&[1.0]).err().unwrap().to_string().contains("needs a gain for each track"));
}
