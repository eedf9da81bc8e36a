//! GPU kernels to lower.

use super::Shape;
use crate::jobs::ON_KERNELS;
use crate::source::Source;

pub(super) const ALL: &[Shape] = &[
    Shape::new("long kernel", 5000, |out, size| kernels(out, 1, 1, size)).with_jobs(&[ON_KERNELS]),
    Shape::new("kernels", 5000, |out, size| kernels(out, 1, size, 1)).with_jobs(&[ON_KERNELS]),
    Shape::new("kernel modules", 5000, |out, size| kernels(out, size, 1, 1)).with_jobs(&[ON_KERNELS]),
    Shape::new("kernel arguments", 20_000, arguments).with_jobs(&[ON_KERNELS]),
    Shape::new("deep kernel", 4000, deep_kernel).with_jobs(&[ON_KERNELS]),
];

const TARGET: &str = "[#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>]";
const KERNEL: &str = "kernel attributes {known_block_size = array<i32: 8, 1, 1>}";

fn kernels(out: &mut Source, modules: usize, functions: usize, loops: usize) {
    for module in 0..modules {
        writeln!(out, "gpu.module @m{module} {TARGET} {{");
        for function in 0..functions {
            writeln!(out, "gpu.func @f{function}(%m: memref<8xi32>) {KERNEL} {{\n%i = gpu.thread_id x");
            for i in 0..loops {
                writeln!(
                    out,
                    "%table{i} = arith.constant dense<[{i}, 1]> : tensor<2xi32>
                    %first{i} = tensor.extract %table{i}[%i] : tensor<2xi32>
                    %sum{i} = scf.for %k = %i to %i step %i iter_args(%sum = %first{i}) -> (i32) {{
                        %item = memref.load %m[%k] : memref<8xi32>
                        %next = arith.addi %sum, %item : i32
                        scf.yield %next : i32
                    }}
                    memref.store %sum{i}, %m[%i] : memref<8xi32>"
                );
            }
            writeln!(out, "gpu.return\n}}");
        }
        writeln!(out, "}}");
    }
}

fn arguments(out: &mut Source, size: usize) {
    write!(out, "gpu.module @m {TARGET} {{\ngpu.func @f(");
    out.list(size, |i| format!("%m{i}: memref<{}xi32>", i + 1));
    writeln!(out, ") {KERNEL} {{\ngpu.return\n}}\n}}");
}

fn deep_kernel(out: &mut Source, size: usize) {
    writeln!(out, "gpu.module @m {TARGET} {{\ngpu.func @f(%m: memref<8xi32>) {KERNEL} {{");
    for i in 0..size {
        writeln!(
            out,
            "%i{i} = gpu.thread_id x\n%n{i} = gpu.block_dim x\n%v{i} = memref.load %m[%i{i}] : memref<8xi32>"
        );
        writeln!(out, "scf.for %k{i} = %i{i} to %n{i} step %n{i} {{");
    }
    writeln!(out, "{}gpu.return\n}}\n}}", "}\n".repeat(size));
}
