//! Benchmarks of the library beside rspirv, and of the generator: `cargo bench`.
//!
//! Both libraries build the same module of about 100,000 instructions, which the other benchmarks then read and write.

use std::sync::LazyLock;

use divan::Bencher;
use opsmith_spirv::prelude::*;
use rspirv::binary::Assemble;
use rspirv::spirv;

const FUNCTIONS: usize = 500;
/// Each round is four instructions.
const ROUNDS: usize = 50;

static BINARY: LazyLock<Vec<u8>> = LazyLock::new(|| build_with_opsmith().unwrap().to_bytes().unwrap());

fn main() {
    divan::main();
}

fn build_with_opsmith() -> Result<Module, Error> {
    let mut module = Module::new(&Registry::spirv(), TargetEnv::Vulkan1_1);
    let total = module.global("total", StorageClass::Private, Type::I32)?;
    for number in 0..FUNCTIONS {
        let function = module.func(&format!("f{number}"), &[Type::I32], Some(Type::I32))?;
        let mut value = function.parameters(&module)[0];
        let b = &mut module.body(function);
        for _ in 0..ROUNDS {
            let loaded = Load::build(b, total)?;
            let sum = IAdd::build(b, loaded, value)?;
            value = IMul::build(b, sum, 3u32)?;
            Store::build(b, total, value)?;
        }
        ReturnValue::build(b, value)?;
    }
    Ok(module)
}

fn build_with_rspirv() -> Result<rspirv::dr::Module, rspirv::dr::Error> {
    let mut b = rspirv::dr::Builder::new();
    b.capability(spirv::Capability::Shader);
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let uint = b.type_int(32, 0);
    let pointer = b.type_pointer(None, spirv::StorageClass::Private, uint);
    let total = b.variable(pointer, None, spirv::StorageClass::Private, None);
    b.name(total, "total");
    let (three, signature) = (b.constant_bit32(uint, 3), b.type_function(uint, [uint]));
    for number in 0..FUNCTIONS {
        let function = b.begin_function(uint, None, spirv::FunctionControl::NONE, signature)?;
        b.name(function, format!("f{number}"));
        let mut value = b.function_parameter(uint)?;
        b.begin_block(None)?;
        for _ in 0..ROUNDS {
            let loaded = b.load(uint, None, total, None, [])?;
            let sum = b.i_add(uint, None, loaded, value)?;
            value = b.i_mul(uint, None, sum, three)?;
            b.store(total, value, None, [])?;
        }
        b.ret_value(value)?;
        b.end_function()?;
    }
    Ok(b.module())
}

/// From calls to words. Only opsmith infers and checks types.
mod build {
    use super::*;

    #[divan::bench]
    fn opsmith() -> Vec<u32> {
        build_with_opsmith().unwrap().to_words().unwrap()
    }

    #[divan::bench]
    fn rspirv() -> Vec<u32> {
        build_with_rspirv().unwrap().assemble()
    }
}

/// From bytes to a module. Only opsmith checks its ops.
mod read {
    use super::*;

    #[divan::bench]
    fn opsmith(bencher: Bencher) {
        let bytes = &*BINARY;
        bencher.bench(|| Module::from_bytes(&Registry::spirv(), bytes).unwrap());
    }

    #[divan::bench]
    fn rspirv(bencher: Bencher) {
        let bytes = &*BINARY;
        bencher.bench(|| ::rspirv::dr::load_bytes(bytes).unwrap());
    }
}

/// From a module to words.
mod write {
    use super::*;

    #[divan::bench]
    fn opsmith(bencher: Bencher) {
        let module = Module::from_bytes(&Registry::spirv(), &BINARY).unwrap();
        bencher.bench(|| module.to_words().unwrap());
    }

    #[divan::bench]
    fn rspirv(bencher: Bencher) {
        let module = ::rspirv::dr::load_bytes(&*BINARY).unwrap();
        bencher.bench(|| module.assemble());
    }
}

mod text {
    use super::*;

    #[divan::bench]
    fn print(bencher: Bencher) {
        let module = Module::from_bytes(&Registry::spirv(), &BINARY).unwrap();
        bencher.bench(|| module.to_string());
    }

    #[divan::bench]
    fn parse(bencher: Bencher) {
        let text = Module::from_bytes(&Registry::spirv(), &BINARY).unwrap().to_string();
        bencher.bench(|| Module::parse(&Registry::spirv(), &text).unwrap());
    }
}

/// The two halves of `include_spirv!`, optimized as they are not in a user's build.
mod generator {
    use divan::Bencher;
    use opsmith_codegen::rust::{self, Paths};
    use opsmith_op_defs::Specs;

    #[divan::bench(sample_count = 10)]
    fn load_and_check() -> usize {
        Specs::spirv().check().map_or_else(|report| panic!("{report}"), |dialect| dialect.definitions.len())
    }

    #[divan::bench(sample_count = 10)]
    fn emit(bencher: Bencher) {
        let dialect = Specs::spirv().check().unwrap_or_else(|report| panic!("{report}"));
        let paths = Paths::new("opsmith_ir".parse().unwrap(), "opsmith_spirv".parse().unwrap());
        bencher.bench_local(|| rust::dialect(&dialect, &paths, None));
    }
}
