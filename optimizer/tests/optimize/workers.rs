//! Workers give the same module as one thread does, byte for byte.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use opsmith_optimizer::{Transform, transform};
use opsmith_spirv::ir::Registry;
use opsmith_spirv::{Module, SpirvRegistry};

use crate::shaders;

static JOBS: AtomicUsize = AtomicUsize::new(0);

fn three_threads(job: &(dyn Fn() + Sync)) {
    JOBS.fetch_add(1, Ordering::Relaxed);
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(job)));
}

#[test]
fn workers_change_nothing_in_the_result() {
    let words = crate::parse(&shaders::many(&mut Rng::with_seed(1), 16)).to_words().unwrap();
    let registries = [Registry::spirv(), Registry::spirv().with_workers(three_threads)];
    for pass in [Transform::Canonicalize, Transform::Optimize { budget: None }] {
        let mut modules = registries.each_ref().map(|registry| Module::from_words(registry, &words).unwrap());
        // This makes the functions large enough to share.
        modules.iter_mut().for_each(|module| assert!(transform(module, Transform::Inline { budget: None }).unwrap()));
        JOBS.store(0, Ordering::Relaxed);
        assert_eq!(modules.each_mut().map(|module| transform(module, pass).unwrap()), [true; 2]);
        // The first job only counts the workers.
        assert!(JOBS.load(Ordering::Relaxed) > 1, "{pass:?} was not shared");
        assert!(modules[0].to_words().unwrap() == modules[1].to_words().unwrap(), "{pass:?}");
        modules[1].verify_ops().unwrap();
    }
}
