//! Types and constants that are deep, wide or made of shared parts.

use super::Shape;
use crate::source::Source;

pub(super) const ALL: &[Shape] = &[
    Shape::new("array chain", 20_000, array_chain),
    Shape::new("struct chain", 20_000, struct_chain),
    Shape::new("doubling types", 20_000, doubling_types),
    Shape::new("doubling pointers", 10_000, doubling_pointers),
    Shape::new("recursive types", 10_000, recursive_types),
    Shape::new("wide struct", 16_000, wide_struct),
    Shape::new("shared struct", 10_000, shared_struct),
    Shape::new("constant chain", 20_000, constant_chain),
    Shape::new("shared constant", 10_000, shared_constant),
    Shape::new("spec constant chain", 10_000, spec_constant_chain),
];

/// Defines `!t0` to `!t{size}`, each from the name of the one before.
fn chain(out: &mut Source, size: usize, link: fn(&str) -> String) {
    writeln!(out, "!t0 = !spirv.struct<(i32)>");
    for (i, next) in (0..size).zip(1..) {
        writeln!(out, "!t{next} = {}", link(&format!("!t{i}")));
    }
}

/// A module with a buffer that holds `!t{last}`.
fn in_buffer(out: &mut Source, last: usize) {
    let pointer = format!("!spirv.ptr<!spirv.struct<(!t{last})>, StorageBuffer>");
    out.open_module();
    writeln!(out, "spirv.GlobalVariable @buffer bind(0, 0) : {pointer}");
    out.open_function("main");
    writeln!(out, "%p = spirv.mlir.addressof @buffer : {pointer}");
    out.close_module();
}

/// With a pointer to each level.
fn array_chain(out: &mut Source, size: usize) {
    chain(out, size, |part| format!("!spirv.array<1 x {part}, stride=4>"));
    let to = |level: usize| format!("!spirv.ptr<!t{level}, StorageBuffer>");
    writeln!(out, "!t{} = !spirv.struct<(!t{size} [0])>", size + 1);
    out.open_module();
    writeln!(out, "spirv.GlobalVariable @buffer bind(0, 0) : {}", to(size + 1));
    out.open_function("main");
    writeln!(out, "%zero = spirv.Constant 0 : i32\n%p{} = spirv.mlir.addressof @buffer : {}", size + 1, to(size + 1));
    for i in (0..=size).rev() {
        writeln!(out, "%p{i} = spirv.AccessChain %p{}[%zero] : {}, i32 -> {}", i + 1, to(i + 1), to(i));
    }
    out.close_module();
}

/// Every struct has the same name.
fn struct_chain(out: &mut Source, size: usize) {
    chain(out, size, |part| format!("!spirv.struct<Link, ({part} [0])>"));
    in_buffer(out, size);
}

fn doubling_types(out: &mut Source, size: usize) {
    chain(out, size, |part| format!("!spirv.struct<({part}, {part})>"));
    out.open_module();
    writeln!(out, "spirv.GlobalVariable @tree : !spirv.ptr<!t{size}, Private>");
    out.open_function("main");
    writeln!(out, "%null = spirv.Constant #spirv.null : !t{size}");
    writeln!(out, "%p = spirv.mlir.addressof @tree : !spirv.ptr<!t{size}, Private>");
    writeln!(out, "spirv.Store \"Private\" %p, %null : !t{size}");
    out.close_module();
}

/// Unlike [`doubling_types`], these stay small enough to be laid out.
fn doubling_pointers(out: &mut Source, size: usize) {
    chain(out, size, |part| {
        format!("!spirv.struct<(!spirv.ptr<{part}, PhysicalStorageBuffer>, !spirv.ptr<{part}, PhysicalStorageBuffer>)>")
    });
    in_buffer(out, size);
}

/// A list of structs, each of which points at both of its neighbours.
fn recursive_types(out: &mut Source, size: usize) {
    let to = |part: String| format!("!spirv.ptr<{part}, PhysicalStorageBuffer>");
    writeln!(out, "!t0 = !spirv.struct<(i32)>");
    for (i, next) in (0..size).zip(1..) {
        let (before, after) = (to(format!("!t{i}")), to(format!("!spirv.struct<Node{}>", size.min(next + 1))));
        writeln!(out, "!t{next} = !spirv.struct<Node{next}, ({before}, {after})>");
    }
    in_buffer(out, size);
}

fn wide(out: &mut Source, size: usize) {
    write!(out, "!wide = !spirv.struct<Wide, (");
    out.list(size, |i| format!("member{i}: i32 [{}]", 4 * i));
    writeln!(out, "), Block>\n!p = !spirv.ptr<!wide, StorageBuffer>");
}

/// Each member is reached in two ways.
fn wide_struct(out: &mut Source, size: usize) {
    wide(out, size);
    out.open_module();
    writeln!(out, "spirv.GlobalVariable @buffer bind(0, 0) : !p");
    out.open_function("main");
    writeln!(out, "%p = spirv.mlir.addressof @buffer : !p\n%all = spirv.Load \"StorageBuffer\" %p : !wide");
    for i in 0..size {
        writeln!(
            out,
            "%c{i} = spirv.Constant {i} : i32
            %p{i} = spirv.AccessChain %p[%c{i}] : !p, i32 -> !spirv.ptr<i32, StorageBuffer>
            %v{i} = spirv.CompositeExtract %all[{i} : i32] : !wide"
        );
    }
    out.close_module();
}

/// As many buffers as their one struct has members.
fn shared_struct(out: &mut Source, size: usize) {
    wide(out, size);
    out.open_module();
    for i in 0..size {
        writeln!(out, "spirv.GlobalVariable @buffer{i} bind(0, {i}) : !p");
    }
    out.open_function("main");
    for i in 0..size {
        writeln!(
            out,
            "%p{i} = spirv.mlir.addressof @buffer{i} : !p\n%v{i} = spirv.Load \"StorageBuffer\" %p{i} : !wide"
        );
    }
    out.close_module();
}

/// Each constant holds the one before twice.
fn constant_chain(out: &mut Source, size: usize) {
    chain(out, size, |part| format!("!spirv.array<2 x {part}>"));
    writeln!(out, "#c0 = [1 : i32]");
    for (i, next) in (0..size).zip(1..) {
        writeln!(out, "#c{next} = [#c{i}, #c{i}]");
    }
    out.open_module();
    out.open_function("main");
    writeln!(out, "%all = spirv.Constant #c{size} : !t{size}");
    writeln!(out, "%variable = spirv.Variable init(%all) : !spirv.ptr<!t{size}, Function>");
    out.close_module();
}

/// As many functions as the one table that they read has elements.
fn shared_constant(out: &mut Source, size: usize) {
    write!(out, "!table = !spirv.array<{size} x i32>\n#table = dense<[");
    out.list(size, |i| i.to_string());
    writeln!(out, "]> : tensor<{size}xi32>");
    out.open_module();
    for i in 0..size {
        out.open_function(&format!("f{i}"));
        writeln!(out, "%all = spirv.Constant #table : !table\n%v = spirv.CompositeExtract %all[{i} : i32] : !table");
        out.close_function();
    }
    out.close_with_main();
}

/// Each is computed from the one before, and is the length of an array.
fn spec_constant_chain(out: &mut Source, size: usize) {
    out.open_module();
    writeln!(out, "spirv.SpecConstant @s0 spec_id(0) = 1 : i32\n%s0 = spirv.mlir.referenceof @s0 : i32");
    for (i, next) in (0..size).zip(1..) {
        writeln!(
            out,
            "%s{next} = spirv.SpecConstantOperation wraps \"spirv.IMul\"(%s{i}, %s{i}) : (i32, i32) -> i32
            spirv.mlir.symbol @s{next} = %s{next} : i32
            spirv.GlobalVariable @buffer{i} bind(0, {i})
                : !spirv.ptr<!spirv.struct<(!spirv.array<@s{next} x i32>, i32)>, StorageBuffer>"
        );
    }
    out.close_with_main();
}
