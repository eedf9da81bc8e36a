//! Many globals, functions, entry points and modules.

use super::Shape;
use crate::jobs::{ON_TEXT, PASSES_ON_TEXT};
use crate::source::{Side, Source};

pub(super) const ALL: &[Shape] = &[
    Shape::new("globals of one name", 100_000, globals_of_one_name),
    Shape::new("functions", 20_000, functions),
    Shape::new("call chain", 10_000, call_chain),
    Shape::new("entry points", 10_000, entry_points),
    Shape::new("interface", 20_000, interface),
    Shape::new("returned pointers", 10_000, returned_pointers),
    Shape::new("imports", 10_000, imports),
    Shape::new("modules", 10_000, modules).with_jobs(&[ON_TEXT, PASSES_ON_TEXT]),
];

const PRIVATE: &str = "!spirv.ptr<i32, Private>";

fn globals_of_one_name(out: &mut Source, size: usize) {
    out.open_module();
    for i in 0..size {
        writeln!(out, "spirv.GlobalVariable @g{i} {{debug_name = \"same\"}} : {PRIVATE}");
    }
    out.close_with_main();
}

/// All alike, and all called from one.
fn functions(out: &mut Source, size: usize) {
    out.open_module();
    for i in 0..size {
        out.open_function(&format!("f{i}"));
        out.close_function();
    }
    out.open_function("main");
    for i in 0..size {
        writeln!(out, "spirv.FunctionCall @f{i}() : () -> ()");
    }
    out.close_module();
}

/// `@f0` calls `@f1`, and so on round a circle. Each writes a global of its own.
fn calls(out: &mut Source, size: usize) {
    for i in 0..size {
        writeln!(out, "spirv.GlobalVariable @g{i} : {PRIVATE}");
    }
    for (i, next) in (0..size).zip(1..) {
        out.open_function(&format!("f{i}"));
        writeln!(out, "%p = spirv.mlir.addressof @g{i} : {PRIVATE}");
        writeln!(out, "spirv.Store \"Private\" %p, %one : i32");
        writeln!(out, "spirv.FunctionCall @f{}() : () -> ()", next % size);
        out.close_function();
    }
}

fn call_chain(out: &mut Source, size: usize) {
    out.open_module();
    calls(out, size);
    out.open_function("main");
    writeln!(out, "spirv.FunctionCall @f0() : () -> ()");
    out.close_module();
}

/// They all share one long chain of calls.
fn entry_points(out: &mut Source, size: usize) {
    out.open_module();
    calls(out, size);
    for i in 0..size {
        out.open_function(&format!("entry{i}"));
        writeln!(out, "spirv.FunctionCall @f0() : () -> ()");
        out.close_function();
        out.entry_point(&format!("entry{i}"));
    }
    writeln!(out, "}}");
}

/// One entry point with many inputs.
fn interface(out: &mut Source, size: usize) {
    out.open_module();
    for i in 0..size {
        writeln!(out, "spirv.GlobalVariable @in{i} {{location = {i} : i32}} : !spirv.ptr<f32, Input>");
    }
    out.open_function("main");
    out.close_function();
    let side = out.side;
    write!(out, "spirv.EntryPoint \"Vertex\" @main as \"{side:?}\", ");
    out.list(size, |i| format!("@in{i}"));
    writeln!(out, "\n}}");
}

/// A function that returns a pointer into a buffer in many places, and is called in as many.
fn returned_pointers(out: &mut Source, size: usize) {
    writeln!(out, "!p = !spirv.ptr<!spirv.struct<(i32)>, StorageBuffer>");
    out.open_module();
    writeln!(out, "spirv.GlobalVariable @buffer bind(0, 0) : !p\nspirv.func @choose(%yes: i1) -> !p \"None\" {{");
    writeln!(out, "%p = spirv.mlir.addressof @buffer : !p");
    for i in 0..size {
        writeln!(out, "spirv.SelectionMerge ^else{i}\nspirv.BranchConditional %yes, ^then{i}, ^else{i}");
        writeln!(out, "^then{i}: spirv.ReturnValue %p : !p\n^else{i}:");
    }
    writeln!(out, "spirv.ReturnValue %p : !p\n}}");
    out.open_function("main");
    for i in 0..size {
        writeln!(out, "%p{i} = spirv.FunctionCall @choose(%yes) : (i1) -> !p");
    }
    out.close_module();
}

/// One side imports what the other exports. Their types form a chain, and differ in their names.
fn imports(out: &mut Source, size: usize) {
    let side = out.side;
    let (linkage, body) = if side == Side::First { ("Import", "") } else { ("Export", "{ spirv.Return }") };
    writeln!(out, "!t0 = i32");
    for (i, next) in (0..size).zip(1..) {
        writeln!(out, "!t{next} = !spirv.struct<{side:?}{i}, (!spirv.ptr<!t{i}, CrossWorkgroup>)>");
    }
    writeln!(out, "spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Linkage], []> {{");
    for i in 1..=size {
        let linked = format!("#spirv.linkage_attributes<linkage_name = \"f{i}\", linkage_type = <{linkage}>>");
        let parameter = if body.is_empty() { "" } else { "%x: " };
        writeln!(
            out,
            "spirv.func @f{i}({parameter}!t{i}) \"None\" attributes {{linkage_attributes = {linked}}} {body}"
        );
    }
    writeln!(out, "}}");
}

fn modules(out: &mut Source, size: usize) {
    for i in 0..size {
        out.open_module();
        writeln!(out, "spirv.GlobalVariable @g : !spirv.ptr<!spirv.array<{} x i32>, Private>", i + 1);
        out.close_with_main();
    }
}
