//! Ops of MLIR's own dialects, declared by macros, whose text `mlir-opt` must take for the same program.

use std::io::Write;
use std::process::{Command, Stdio};

use opsmith_ir::{Registry, register};
use opsmith_macros::{ir_enum, ir_type, op};

use crate::{generic, parse, round_trip};

#[op(
    name = "memref.alloca",
    traits = [StrictMlir, AttrSizedOperandSegments],
    format = "`(` $sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($buffer)",
    crate = opsmith_ir,
)]
struct Alloca {
    sizes: Vec<Operand<Index>>,
    symbols: Vec<Operand<Index>>,
    alignment: Option<Attr<i64>>,
    buffer: Output<MemRef>,
}

#[op(
    name = "memref.subview",
    traits = [StrictMlir, AttrSizedOperandSegments],
    format = "$source `[` mixed($offsets, $static_offsets) `]` `[` mixed($sizes, $static_sizes) `]` `[` mixed($strides, $static_strides) `]` attr-dict `:` type($source) `to` type($view)",
    crate = opsmith_ir,
)]
struct SubView {
    source: Operand<MemRef>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    #[field(stored = dense)]
    static_offsets: Vec<Attr<i64>>,
    #[field(stored = dense)]
    static_sizes: Vec<Attr<i64>>,
    #[field(stored = dense)]
    static_strides: Vec<Attr<i64>>,
    view: Output<MemRef>,
}

#[op(
    name = "memref.extract_strided_metadata",
    traits = [StrictMlir, SameVariadicResultSize],
    rules = ["len(sizes) == rank(source)"],
    format = "$source `:` type($source) `->` type(results) attr-dict",
    crate = opsmith_ir,
)]
struct Metadata {
    source: Operand<MemRef>,
    base: Output<MemRef>,
    offset: Output<Index>,
    sizes: Vec<Output<Index>>,
    strides: Vec<Output<Index>>,
}

#[op(name = "memref.global", traits = [StrictMlir, SymbolByName], crate = opsmith_ir)]
struct Global {
    sym_name: Attr<String>,
    sym_visibility: Option<Attr<String>>,
    #[field(property = "type")]
    ty: TypeParam<MemRef>,
    initial_value: Option<Attr>,
}

#[op(name = "memref.get_global", traits = [StrictMlir, UsesSymbolsByName], format = "$name `:` type($buffer) attr-dict", crate = opsmith_ir)]
struct GetGlobal {
    #[field(stored = symbol_name)]
    name: Attr,
    buffer: Output<MemRef>,
}

#[ir_enum(name = "memref.combine", rename_all = "lowercase", crate = opsmith_ir)]
enum Combine {
    AddF,
    AddI,
}

#[op(
    name = "memref.atomic_rmw",
    traits = [StrictMlir, AllTypesMatch(value, old)],
    rules = ["type(value) == element(buffer)"],
    format = "bare($kind) $value `,` $buffer `[` $indices `]` attr-dict `:` `(` type($value) `,` type($buffer) `)` `->` type($old)",
    crate = opsmith_ir,
)]
struct Update {
    #[field(stored = i64)]
    kind: Attr<Combine>,
    value: Operand,
    buffer: Operand<MemRef>,
    indices: Vec<Operand<Index>>,
    old: Output,
}

#[ir_type(name = "async.token", crate = opsmith_ir)]
struct Token {}

#[ir_type(name = "async.group", crate = opsmith_ir)]
struct Group {}

#[ir_type(name = "async.value", format = "`<` $held `>`", crate = opsmith_ir)]
struct Future {
    held: TypeParam,
}

#[op(name = "async.execute", traits = [StrictMlir, AttrSizedOperandSegments, SingleBlock], terminator = "async.yield", crate = opsmith_ir)]
struct Execute {
    dependencies: Vec<Operand<Token>>,
    inputs: Vec<Operand<Future>>,
    token: Output<Token>,
    outputs: Vec<Output<Future>>,
    body: Region,
}

#[op(name = "async.yield", traits = [StrictMlir, Terminator, ReturnLike], format = "($values^ `:` type($values))? attr-dict", crate = opsmith_ir)]
struct AsyncYield {
    values: Vec<Operand>,
}

#[op(name = "async.create_group", traits = [StrictMlir], format = "$size `:` type($group) attr-dict", crate = opsmith_ir)]
struct CreateGroup {
    size: Operand<Index>,
    group: Output<Group>,
}

#[op(name = "async.await_all", traits = [StrictMlir], format = "$group attr-dict", crate = opsmith_ir)]
struct AwaitAll {
    group: Operand<Group>,
}

#[op(
    name = "async.runtime.load",
    traits = [StrictMlir],
    rules = ["type(value) == storage.held"],
    format = "$storage attr-dict `:` stripped(type($storage))",
    crate = opsmith_ir,
)]
struct Load {
    storage: Operand<Future>,
    value: Output,
}

#[op(name = "scf.index_switch", traits = [StrictMlir, SingleBlock], terminator = "scf.yield", crate = opsmith_ir)]
struct IndexSwitch {
    selector: Operand<Index>,
    #[field(stored = dense)]
    cases: Vec<Attr<i64>>,
    results: Vec<Output>,
    #[field(yields = [results])]
    fallback: Region,
    #[field(yields = [results])]
    bodies: Vec<Region>,
}

#[op(name = "scf.while", traits = [StrictMlir, SingleBlock], crate = opsmith_ir)]
struct While {
    initial: Vec<Operand>,
    results: Vec<Output>,
    #[field(takes = [initial])]
    before: Region,
    #[field(takes = [results], yields = [initial])]
    after: Region,
}

#[op(
    name = "scf.condition",
    traits = [StrictMlir, Terminator, "HasParent(scf.while)"],
    format = "`(` $goes_on `)` attr-dict ($values^ `:` type($values))?",
    crate = opsmith_ir,
)]
struct Condition {
    goes_on: Operand<Bool>,
    values: Vec<Operand>,
}

#[op(name = "scf.yield", traits = [StrictMlir, Terminator, ReturnLike], format = "attr-dict ($values^ `:` type($values))?", crate = opsmith_ir)]
struct Yield {
    values: Vec<Operand>,
}

const PROGRAM: &str = r#"
"memref.global"() <{sym_name = "table", sym_visibility = "private", type = memref<4xf32>, initial_value}> : () -> ()
func.func @f(%n: index, %x: f32, %c: i1) {
  %a = memref.alloca(%n) {alignment = 16 : i64} : memref<?x8xf32>
  %v = memref.subview %a[%n, 0] [1, 4] [1, 2] : memref<?x8xf32> to memref<4xf32, strided<[2], offset: ?>>
  %m:6 = memref.extract_strided_metadata %a : memref<?x8xf32> -> memref<f32>, index, index, index, index, index
  %t = memref.get_global @table : memref<4xf32>
  %o = memref.atomic_rmw addf %x, %t[%n] : (f32, memref<4xf32>) -> f32
  %e:2 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    async.yield %x : f32
  }) : () -> (!async.token, !async.value<f32>)
  %l = async.runtime.load %e#1 : <f32>
  %g = async.create_group %n : !async.group
  async.await_all %g
  %s = "scf.index_switch"(%n) <{cases = array<i64: 3>}> ({ scf.yield %x : f32 }, { scf.yield %l : f32 }) : (index) -> f32
  %w = "scf.while"(%s) ({
  ^bb0(%carried: f32):
    scf.condition(%c) %n : index
  }, {
  ^bb0(%passed: index):
    scf.yield %o : f32
  }) : (f32) -> index
  return
}"#;

/// The generic form that `mlir-opt` gives `text`. Nothing if it is not installed, which CI does not allow.
fn as_mlir_reads(text: &str) -> Option<String> {
    let mut command = Command::new("mlir-opt-22");
    command.arg("--mlir-print-op-generic").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let Ok(mut child) = command.spawn() else {
        assert!(std::env::var_os("OPSMITH_REQUIRE_PEERS").is_none(), "mlir-opt-22 is not installed");
        // The test harness hides what `eprintln!` writes.
        let _ = writeln!(std::io::stderr(), "skipped: mlir-opt-22 is not installed");
        return None;
    };
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}\n{text}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn ported_ops_come_back_through_mlir() {
    let registry = register!(Registry::new(), [Alloca, SubView, Metadata, Global, GetGlobal, Update]).unwrap();
    let registry = register!(registry, [Execute, AsyncYield, CreateGroup, AwaitAll, Load]).unwrap();
    let registry = register!(registry, [IndexSwitch, While, Condition, Yield]).unwrap();
    let ir = parse(&registry, PROGRAM).unwrap();
    let short = round_trip(&ir);
    assert_eq!(ir.ops_in_long_form().len(), 4, "only those with no format:\n{short}");

    let Some(expected) = as_mlir_reads(PROGRAM) else { return };
    for ours in [short, generic(&ir), parse(&registry, &expected).unwrap().to_string()] {
        assert_eq!(as_mlir_reads(&ours).unwrap(), expected);
    }
}
