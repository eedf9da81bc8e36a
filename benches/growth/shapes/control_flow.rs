//! One function that is long, wide or deep.

use super::Shape;
use crate::jobs::{ON_TEXT, PASSES_ON_TEXT};
use crate::source::Source;

pub(super) const ALL: &[Shape] = &[
    Shape::new("huge block", 100_000, huge_block),
    Shape::new("huge function", 10_000, huge_function),
    Shape::new("switch", 16_000, switch),
    Shape::new("phis", 40_000, phis),
    Shape::new("breaks", 10_000, breaks),
    Shape::new("deep selections", 20_000, deep_selections),
    Shape::new("deep loops", 1000, deep_loops),
    Shape::new("deep regions", 4000, deep_regions).with_jobs(&[ON_TEXT, PASSES_ON_TEXT]),
];

fn open(out: &mut Source) {
    out.open_module();
    out.open_function("main");
}

/// Every value has the same debug name.
fn huge_block(out: &mut Source, size: usize) {
    open(out);
    writeln!(out, "%v$0 = spirv.IAdd %one, %one : i32");
    for (i, next) in (0..size).zip(1..) {
        writeln!(out, "%v${next} = spirv.IAdd %v${i}, %one : i32");
    }
    out.close_module();
}

/// Selections and loops in turns, each with a phi.
fn huge_function(out: &mut Source, size: usize) {
    open(out);
    writeln!(out, "%v0 = spirv.IAdd %one, %one : i32");
    for (i, next) in (0..size).zip(1..) {
        writeln!(
            out,
            "spirv.SelectionMerge ^join{i}
            spirv.BranchConditional %yes, ^then{i}, ^join{i}(%one : i32)
            ^then{i}: spirv.Branch ^join{i}(%v{i} : i32)
            ^join{i}(%j{i}: i32): spirv.Branch ^loop{i}(%j{i} : i32)
            ^loop{i}(%i{i}: i32): %v{next} = spirv.IAdd %i{i}, %one : i32
            spirv.LoopMerge ^done{i}, ^loop{i}
            spirv.BranchConditional %yes, ^loop{i}(%v{next} : i32), ^done{i}
            ^done{i}:"
        );
    }
    out.close_module();
}

/// Every other case falls through, and the rest meet in one phi.
fn switch(out: &mut Source, size: usize) {
    open(out);
    write!(out, "spirv.SelectionMerge ^done\nspirv.Switch %one : i32, [default: ^done(%one : i32), ");
    out.list(size, |i| format!("{i}: ^case{i}"));
    writeln!(out, "]");
    for (i, next) in (0..size).zip(1..) {
        let target = if i % 2 == 0 { format!("^case{next}") } else { format!("^done(%v{i} : i32)") };
        writeln!(out, "^case{i}: %v{i} = spirv.IAdd %one, %one : i32\nspirv.Branch {target}");
    }
    writeln!(out, "^done(%result: i32):");
    out.close_module();
}

/// One block whose phis all choose between pointers into a buffer.
fn phis(out: &mut Source, size: usize) {
    const POINTER: &str = "!spirv.ptr<!spirv.struct<(i32)>, StorageBuffer>";
    writeln!(out, "!p = {POINTER}");
    out.open_module();
    writeln!(out, "spirv.GlobalVariable @buffer bind(0, 0) : !p");
    out.open_function("main");
    writeln!(out, "%p = spirv.mlir.addressof @buffer : !p");
    writeln!(out, "spirv.SelectionMerge ^done\nspirv.BranchConditional %yes, ^left, ^right");
    for arm in ["left", "right"] {
        write!(out, "^{arm}: spirv.Branch ^done(");
        out.list(size, |_| "%p".into());
        write!(out, " : ");
        out.list(size, |_| "!p".into());
        writeln!(out, ")");
    }
    write!(out, "^done(");
    out.list(size, |i| format!("%v{i}: !p"));
    writeln!(out, "):");
    out.close_module();
}

/// One loop with many ways out, none of which can be a region.
fn breaks(out: &mut Source, size: usize) {
    open(out);
    writeln!(out, "spirv.Branch ^loop\n^loop: spirv.LoopMerge ^done, ^latch\nspirv.Branch ^test0");
    for (i, next) in (0..size).zip(1..) {
        writeln!(
            out,
            "^test{i}: spirv.SelectionMerge ^test{next}
            spirv.BranchConditional %yes, ^leave{i}, ^test{next}
            ^leave{i}: spirv.BranchConditional %yes, ^done, ^latch"
        );
    }
    writeln!(out, "^test{size}: spirv.Branch ^latch\n^latch: spirv.Branch ^loop\n^done:");
    out.close_module();
}

/// Far deeper than `verify` allows.
fn deep_selections(out: &mut Source, size: usize) {
    open(out);
    for i in 0..size {
        writeln!(out, "spirv.SelectionMerge ^done{i}\nspirv.BranchConditional %yes, ^then{i}, ^done{i}\n^then{i}:");
    }
    for i in (0..size).rev() {
        writeln!(out, "spirv.Branch ^done{i}\n^done{i}:");
    }
    out.close_module();
}

/// Within SPIR-V's limit, with enough ops at each level to be timed.
fn deep_loops(out: &mut Source, size: usize) {
    open(out);
    for i in 0..size {
        writeln!(out, "spirv.Branch ^loop{i}\n^loop{i}: spirv.LoopMerge ^done{i}, ^latch{i}");
        writeln!(out, "spirv.BranchConditional %yes, ^body{i}, ^done{i}\n^body{i}:");
        work(out, i);
    }
    for i in (0..size).rev() {
        writeln!(out, "spirv.Branch ^latch{i}\n^latch{i}: spirv.Branch ^loop{i}\n^done{i}:");
    }
    out.close_module();
}

fn deep_regions(out: &mut Source, size: usize) {
    open(out);
    for i in 0..size {
        writeln!(out, "spirv.mlir.selection {{\nspirv.BranchConditional %yes, ^then, ^done\n^then:");
        work(out, i);
    }
    for _ in 0..size {
        writeln!(out, "spirv.Branch ^done\n^done: spirv.mlir.merge\n}}");
    }
    out.close_module();
}

/// Ops that use a value from the top of the function.
fn work(out: &mut Source, level: usize) {
    for i in 0..20 {
        writeln!(out, "%v{level}_{i} = spirv.IAdd %one, %one : i32");
    }
}
