//! The result types that hooks and defaults give to builders.

use opsmith_spirv::prelude::*;

const IMAGE: &str = "!spirv.image<f32, Cube, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>";

/// The type of what `build` makes from the parameters of a function, or the message that it fails with.
fn built(parameters: &[&str], build: impl FnOnce(&mut Builder<'_>, &[Value]) -> Result<Value, Error>) -> String {
    let mut module = Module::new(&crate::registry(), TargetEnv::Vulkan1_3);
    let types: Vec<Type> = parameters.iter().map(|text| module.parse_type(text).unwrap()).collect();
    let function = module.func("f", &types, None).unwrap();
    let arguments = module.arguments(module.body_block(function).unwrap()).to_vec();
    let outcome = build(&mut module.body(function), &arguments);
    match outcome {
        Ok(value) => module.show_type(module.value_type(value)),
        Err(error) => error.to_string(),
    }
}

#[test]
fn two_part_results_are_plain_structs() {
    let carried = built(&["vector<2xi16>"], |b, x| IAddCarry::build(b, x[0], x[0]));
    assert_eq!(carried, "!spirv.struct<(vector<2xi16>, vector<2xi16>)>");
    assert_eq!(built(&["f64"], |b, x| gl::FrexpStruct::build(b, x[0])), "!spirv.struct<(f64, si32)>");
    let split = built(&["vector<3xf32>"], |b, x| gl::FrexpStruct::build(b, x[0]));
    assert_eq!(split, "!spirv.struct<(vector<3xf32>, vector<3xsi32>)>");
}

#[test]
fn indices_decide_the_parts_of_composites() {
    let matrices = "!spirv.array<2 x !spirv.matrix<4 x vector<3xf32>>>";
    assert_eq!(built(&[matrices], |b, x| CompositeExtract::build(b, x[0], &[1, 3])), "vector<3xf32>");
    let refusal = built(&[matrices], |b, x| CompositeExtract::build(b, x[0], &[1, 4]));
    assert!(refusal.contains("index 4 is out of range"), "{refusal}");
    let shuffled = built(&["vector<2xi8>"], |b, x| VectorShuffle::build(b, x[0], x[0], &[3, 0, u32::MAX]));
    assert_eq!(shuffled, "vector<3xi8>");
}

#[test]
fn products_take_their_sizes_from_both_factors() {
    let factors = ["!spirv.matrix<2 x vector<3xf32>>", "!spirv.matrix<4 x vector<2xf32>>"];
    assert_eq!(built(&factors, |b, x| MatrixTimesMatrix::build(b, x[0], x[1])), "!spirv.matrix<4 x vector<3xf32>>");
    assert_eq!(built(&factors, |b, x| Transpose::build(b, x[0])), "!spirv.matrix<3 x vector<2xf32>>");
}

#[test]
fn an_image_decides_what_reading_it_gives() {
    assert_eq!(built(&[IMAGE], |b, x| ImageQuerySizeLod::build(b, x[0], 0u32)), "vector<3xi32>");
    let sampling = [&format!("!spirv.sampled_image<{IMAGE}>"), "vector<4xf32>"];
    assert_eq!(built(&sampling, |b, x| ImageSampleImplicitLod::build(b, x[0], x[1])), "vector<4xf32>");
    let color = built(&sampling, |b, x| ImageSparseSampleImplicitLod::build(b, x[0], x[1]));
    assert_eq!(color, "!spirv.struct<(i32, vector<4xf32>)>");
    let depth = built(&sampling, |b, x| ImageSparseSampleDrefImplicitLod::build(b, x[0], x[1], 0.5f32));
    assert_eq!(depth, "!spirv.struct<(i32, f32)>");
}
