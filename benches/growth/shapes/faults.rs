//! Many errors, and many test cases.

use super::Shape;
use crate::jobs::{ON_CASES, ON_TEXT};
use crate::source::Source;

pub(super) const ALL: &[Shape] = &[
    Shape::new("op errors", 30_000, |out, size| op_errors(out, size, " // expected-error {{op}}\n"))
        .with_jobs(&[ON_TEXT, ON_CASES]),
    Shape::new("errors on one line", 30_000, |out, size| op_errors(out, size, " ")).with_jobs(&[ON_TEXT]),
    Shape::new("target errors", 20_000, target_errors),
    Shape::new("member errors", 16_000, member_errors),
    Shape::new("repeated modes", 10_000, repeated_modes),
    Shape::new("cases", 25_000, cases).with_jobs(&[ON_CASES]),
];

fn op_errors(out: &mut Source, size: usize, separator: &str) {
    out.open_module();
    out.open_function("main");
    for i in 0..size {
        write!(out, "%v{i} = spirv.FAdd %one, %one : i32{separator}");
    }
    out.close_module();
}

/// Ops that a compute shader cannot have, under a source line, and inputs that its entry point does not list.
fn target_errors(out: &mut Source, size: usize) {
    out.open_module();
    for i in 0..size {
        writeln!(out, "spirv.GlobalVariable @in{i} : !spirv.ptr<f64, Input>");
    }
    out.open_function("main");
    writeln!(out, "spirv.Line \"shader.comp\", 1, 1");
    for i in 0..size {
        writeln!(out, "%p{i} = spirv.mlir.addressof @in{i} : !spirv.ptr<f64, Input>");
        writeln!(out, "%v{i} = spirv.Load \"Input\" %p{i} : f64\nspirv.EmitVertex");
    }
    out.close_module();
}

/// A buffer whose members have no offsets, and whose struct has no name for messages to use.
fn member_errors(out: &mut Source, size: usize) {
    out.open_module();
    write!(out, "spirv.GlobalVariable @buffer bind(0, 0) : !spirv.ptr<!spirv.struct<(");
    out.list(size, |_| "i32".into());
    writeln!(out, ")>, StorageBuffer>");
    out.close_with_main();
}

/// One function is many entry points, and each sets its size again.
fn repeated_modes(out: &mut Source, size: usize) {
    out.open_module();
    let side = out.side;
    for i in 0..size {
        writeln!(out, "spirv.EntryPoint \"GLCompute\" @main as \"{side:?}{i}\"");
        writeln!(out, "spirv.ExecutionMode @main \"LocalSize\", 1, 1, 1");
    }
    out.close_with_main();
}

/// Every other one has an error.
fn cases(out: &mut Source, size: usize) {
    for i in 0..size {
        let op = if i % 2 == 0 { "IAdd %x, %x : i32" } else { "FAdd %x, %x : i32 // expected-error {{op}}" };
        writeln!(out, "func.func @f(%x: i32) {{\n%0 = spirv.{op}\nreturn\n}}\n// -----");
    }
}
