//! Random sequences of passes and links leave a module valid wherever it was.

mod shaders;

use std::collections::BTreeSet;

use fastrand::Rng;
use opsmith_spirv::ir::Error;
use opsmith_spirv::{LinkOptions, Module, TargetEnv, passes};

use self::shaders::random_shader;

const SEEDS: u64 = 60;
const STEPS: usize = 6;

/// The one pass that may refuse a module of ours.
const EXPORT: &str = "export-mlir";

fn accepting(module: &Module) -> Vec<TargetEnv> {
    [TargetEnv::Universal1_6, TargetEnv::Vulkan1_3]
        .into_iter()
        .filter(|env| module.verify(env.clone()).is_ok())
        .collect()
}

/// The step's name, what it made, and the environments that must accept that.
fn random_step(rng: &mut Rng, module: &Module, step: usize) -> (&'static str, Result<Module, Error>, Vec<TargetEnv>) {
    let mut envs = accepting(module);
    if rng.u8(..3) == 0 {
        let (other, mut options) = (random_shader(rng, &format!("other{step}")), LinkOptions::default());
        options.executable = rng.bool();
        envs.retain(|env| other.verify(env.clone()).is_ok());
        let [first, second] = if rng.bool() { [module.clone(), other] } else { [other, module.clone()] };
        return ("link", Module::link_with(&first, &[second], options).map(|linked| linked.module), envs);
    }
    // Only `--specialize` needs an option, and that must name a constant.
    let constants = module.reflect().unwrap().spec_constants;
    let setting = rng.choice(&constants).map(|constant| format!("{}={}", constant.id, rng.u32(1..9)));
    let usable: Vec<_> =
        passes::all().into_iter().filter(|pass| !pass.requires_option() || setting.is_some()).collect();
    let (pass, mut ir) = (rng.choice(usable).unwrap(), module.clone().into_ir());
    let option = match pass.option_hint() {
        _ if pass.requires_option() => setting.as_deref(),
        hint => hint.filter(|_| rng.bool()).and_then(|hint| rng.choice(hint.split('|').collect::<Vec<_>>())),
    };
    (pass.name(), pass.run(&mut ir, option).and_then(|_| Module::from_ir(ir)), envs)
}

#[test]
fn a_module_that_verified_still_does() {
    let mut ran_for_vulkan = BTreeSet::new();
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (mut module, mut history) = (random_shader(rng, "main"), Vec::new());
        for step in 0..STEPS {
            let (name, result, envs) = random_step(rng, &module, step);
            history.push(name);
            let fail = |error: Error| -> Module {
                panic!("seed {seed}, {history:?}: {error}\nbefore the last step:\n{module}")
            };
            if name == EXPORT && result.is_err() {
                continue;
            }
            let next = result.unwrap_or_else(fail);
            let read =
                next.to_words().and_then(|words| Module::from_words(next.registry(), &words)).unwrap_or_else(fail);
            for env in envs {
                next.verify(env.clone()).and_then(|()| read.verify(env.clone())).err().map(fail);
                ran_for_vulkan.extend((env == TargetEnv::Vulkan1_3).then_some(name));
            }
            module = if rng.bool() { next } else { read };
        }
    }
    assert_eq!(ran_for_vulkan.len(), passes::all().len() + 1, "only {ran_for_vulkan:?} were tried");
}
