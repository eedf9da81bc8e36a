//! Random sequences of passes leave a random shader valid, and leave what it computes the same.

mod machine;
mod shaders;
mod workers;

use fastrand::Rng;
use opsmith_optimizer::{Transform, optimize, optimize_with, passes, transform};
use opsmith_spirv::ir::{Patterns, Registry};
use opsmith_spirv::ops::{FunctionCall, IAdd, ISub};
use opsmith_spirv::{Module, SpirvRegistry, TargetEnv};

const SEEDS: u64 = 30;
const INPUTS: [u64; 4] = [0, 3, 14, 0xffff_fff1];

fn parse(text: &str) -> Module {
    Module::parse(&Registry::spirv(), text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// What the module computes, once it has been a binary.
fn outcomes(module: &Module) -> Result<[machine::Outcome; 4], opsmith_spirv::ir::Error> {
    module.verify(TargetEnv::Vulkan1_3)?;
    let flat = Module::from_words(module.registry(), &module.to_words()?)?;
    flat.verify(TargetEnv::Vulkan1_3)?;
    Ok(INPUTS.map(|input| machine::run(&flat, input)))
}

#[test]
fn passes_keep_a_shader_valid_and_its_results_the_same() {
    let seeds = std::env::var("OPSMITH_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let mut module = parse(&shaders::random(rng));
        let expected = outcomes(&module).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{module}"));
        if rng.u8(..4) == 0 {
            module.structurize();
        }
        let mut steps: Vec<_> = (0..rng.usize(..4)).map(|_| rng.choice(passes()).unwrap()).collect();
        steps.extend(passes().into_iter().filter(|pass| pass.name() == "optimize"));
        for pass in steps {
            let before = module.clone();
            let found = pass.apply(&mut module, None).and_then(|outcome| {
                assert!(outcome.changed || module.to_string() == before.to_string(), "seed {seed}: a silent change");
                outcomes(&module)
            });
            let name = pass.name();
            assert!(found.as_ref().ok() == Some(&expected), "seed {seed}, {name}: {found:?}\n{before}\n{module}");
        }
    }
}

/// Functions that each call the one before twice.
fn doubling(levels: usize) -> Module {
    let function = |level| {
        let call = format!("spirv.FunctionCall @f{}() : () -> ()", level - 1);
        format!("spirv.func @f{level}() \"None\" {{ {call}\n{call}\nspirv.Return }}\n")
    };
    parse(&format!(
        "spirv.module Logical GLSL450 {{
           spirv.func @f0() \"None\" {{ spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>\nspirv.Return }}
           {}
           spirv.EntryPoint \"GLCompute\" @f{levels}
         }}",
        String::from_iter((1..=levels).map(function))
    ))
}

#[test]
fn inlining_stays_within_its_budget() {
    let mut module = doubling(60);
    let before = module.walk(module.op()).count();
    assert!(transform(&mut module, Transform::Inline { budget: Some(1000) }).unwrap());
    assert!(module.walk(module.op()).count() <= before + 1000);
    assert!(!module.collect::<FunctionCall>().is_empty());

    let mut small = doubling(4);
    assert!(optimize(&mut small).unwrap());
    assert_eq!(small.to_string().matches("ControlBarrier").count(), 16);
    assert!(!optimize(&mut small).unwrap());
}

#[test]
fn closures_and_declared_rewrites_feed_each_other() {
    let mut module = parse(
        "spirv.module Logical GLSL450 {
           spirv.func @f(%x: i32) -> i32 \"None\" {
             %one = spirv.Constant 1 : i32
             %negated = spirv.SNegate %x : i32
             %twice = spirv.ISub %x, %negated : i32
             %same = spirv.IMul %twice, %one : i32
             %result = spirv.IMul %same, %x : i32
             spirv.ReturnValue %result : i32
           }
         }",
    );
    // Only a declared rewrite makes the sum, and only others turn its replacement into a constant.
    let patterns = Patterns::new().on::<IAdd>(|b, sum| {
        let (lhs, rhs) = (sum.lhs(b), sum.rhs(b));
        Ok(ISub::build(b, lhs, rhs)?.into())
    });
    assert!(optimize_with(&mut module, &patterns).unwrap());
    let text = module.to_string();
    assert!(text.contains("spirv.Constant 0 : i32") && !text.contains("IMul"), "{text}");
}
