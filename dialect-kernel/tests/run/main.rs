//! Lowers kernels, runs them on Vulkan, and compares their results with Rust's.

mod buffers;
mod exact_floats;
mod floats;
mod integers;
mod memory;
mod targets;

use opsmith_kernel::Options;
use opsmith_spirv::prelude::*;
use vulkan_runner::Gpu;

/// Has to emulate every narrow type.
const BARE: &str = "[Shader], []";
/// Computes with narrow types, but stores only words.
const ARITHMETIC: &str = "[Shader, Int8, Int16, Int64, Float16], []";
/// Stores narrow types, but computes only with words.
const STORAGE: &str = "[Shader, StorageBuffer8BitAccess, StorageBuffer16BitAccess], [SPV_KHR_8bit_storage]";
const RICH: &str =
    "[Shader, Int8, Int16, Int64, Float16, StorageBuffer8BitAccess, StorageBuffer16BitAccess], [SPV_KHR_8bit_storage]";

/// Every kernel runs as this many invocations, in groups of 8.
const INVOCATIONS: usize = 64;
const GROUPS: u32 = 8;

/// A module with the kernel `main`, whose body has its invocation's number in `%i`. `signature` may hold attributions.
fn kernel(target: &str, helpers: &str, signature: &str, body: &str) -> String {
    format!(
        "module attributes {{spirv.target_env = #spirv.target_env<#spirv.vce<{target}>, #spirv.resource_limits<>>}} {{
           gpu.module @kernels {{
             {helpers}
             gpu.func @main{signature} kernel attributes {{known_block_size = array<i32: 8, 1, 1>}} {{
               %i = gpu.global_id x
               {body}
               gpu.return
             }}
           }}
         }}"
    )
}

fn lower(text: &str, options: &Options) -> Result<Module, Error> {
    let mut ir = Ir::parse(&opsmith_kernel::register(&Registry::spirv())?, text)?;
    opsmith_kernel::convert_gpu_to_spirv(&mut ir, options)?;
    let mut module = Module::from_ir(ir)?;
    module.lower_abi_attrs()?;
    module.infer_requirements()?;
    Ok(module)
}

fn shader(text: &str, options: &Options) -> Vec<u32> {
    let words =
        lower(text, options).and_then(|module| module.verify(TargetEnv::Vulkan1_2).and_then(|_| module.to_words()));
    words.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn wide_index() -> Options {
    let mut options = Options::default();
    options.use_64bit_index = true;
    options
}

fn run(gpu: &mut Gpu, target: &str, parameters: &str, body: &str, buffers: &mut [Vec<u32>]) {
    let text = kernel(&format!("v1.3, {target}"), "", &format!("({parameters})"), body);
    gpu.dispatch(&shader(&text, &Options::default()), GROUPS, buffers).unwrap();
}

/// Runs each of `rows`, which makes the `i32` `%result` of the words `%x` and `%y`, and returns the results of each.
fn run_rows(gpu: &mut Gpu, target: &str, rows: &[String], x: &[u32], y: &[u32]) -> Vec<Vec<u32>> {
    let out = format!("memref<{}x64xi32>", rows.len());
    let mut body = "%x = memref.load %xs[%i] : memref<64xi32>\n%y = memref.load %ys[%i] : memref<64xi32>\n".to_owned();
    body += "%always = arith.constant true\n";
    for (index, row) in rows.iter().enumerate() {
        // The region gives each row names of its own.
        body += &format!(
            "scf.if %always {{\n{row}\n%row = arith.constant {index} : index\nmemref.store %result, %out[%row, %i] : {out}\n}}\n"
        );
    }
    let mut buffers = [x.to_vec(), y.to_vec(), vec![0; rows.len() * INVOCATIONS]];
    run(gpu, target, &format!("%xs: memref<64xi32>, %ys: memref<64xi32>, %out: {out}"), &body, &mut buffers);
    buffers[2].chunks(INVOCATIONS).map(<[u32]>::to_vec).collect()
}

/// A piece of a kernel, and what it should give for two words; `None` where that is not defined.
struct Case<'a> {
    code: String,
    expected: Box<dyn Fn(u32, u32) -> Option<u32> + 'a>,
}

fn check(gpu: &mut Gpu, target: &str, cases: &[Case<'_>], x: &[u32], y: &[u32]) {
    let rows: Vec<String> = cases.iter().map(|case| case.code.clone()).collect();
    for (case, results) in cases.iter().zip(run_rows(gpu, target, &rows, x, y)) {
        let defined: Vec<_> = (0..INVOCATIONS).filter_map(|at| Some((at, (case.expected)(x[at], y[at])?))).collect();
        assert!(!defined.is_empty(), "no input is defined for\n{}", case.code);
        for (at, expected) in defined {
            assert_eq!(results[at], expected, "for {:#x} and {:#x} on {target}:\n{}", x[at], y[at], case.code);
        }
    }
}
