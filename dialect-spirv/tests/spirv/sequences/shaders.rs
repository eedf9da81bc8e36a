//! Valid compute shaders of any version, from pieces that passes and links treat differently.

use fastrand::Rng;
use opsmith_spirv::{Module, TargetEnv};

/// What a shader has at module scope, and in its function. A `$` in either becomes the piece's position.
#[derive(Default)]
struct Piece {
    globals: String,
    locals: String,
    code: String,
}

pub(super) fn random_shader(rng: &mut Rng, name: &str) -> Module {
    let (minor, mut all) = (rng.u8(..=6), Piece { globals: workgroup_size(rng).to_owned(), ..Piece::default() });
    for position in 0..rng.usize(1..4) {
        let piece = rng.choice([buffer, selection, counting_loop, call]).unwrap()(rng, minor);
        for (whole, part) in
            [(&mut all.globals, piece.globals), (&mut all.locals, piece.locals), (&mut all.code, piece.code)]
        {
            *whole += &format!("\n{}", part.replace('$', &position.to_string()));
        }
    }
    let Piece { globals, locals, code } = all;
    let text = format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.{minor}, [Shader], []> {{
           spirv.Source GLSL 450
           {globals}
           spirv.func @{name}() \"None\" {{
             {locals}
             %zero = spirv.Constant 0 : i32
             %yes = spirv.Constant true
             {code}
             spirv.Return
           }}
           spirv.EntryPoint \"GLCompute\" @{name}
           spirv.ExecutionMode @{name} \"LocalSize\", 2, 1, 1
         }}"
    );
    let mut module = Module::parse(&crate::registry(), &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
        .infer_requirements()
        .and_then(|()| module.verify(TargetEnv::default()))
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}

fn workgroup_size(rng: &mut Rng) -> &'static str {
    let fixed = "spirv.GlobalConstant @size {built_in = \"WorkgroupSize\"} = dense<4> : vector<3xi32>";
    let specialized = "spirv.SpecConstant @x spec_id(0) = 2 : i32
                       spirv.SpecConstantComposite @size (@x, @x, @x) {built_in = \"WorkgroupSize\"} : vector<3xi32>";
    rng.choice(["", "", fixed, specialized]).unwrap()
}

/// Copies an array from a buffer to a variable and back. The buffer may lack its layout.
fn buffer(rng: &mut Rng, minor: u8) -> Piece {
    let (kind, storage) =
        if minor < 3 || minor == 3 && rng.bool() { ("BufferBlock", "Uniform") } else { ("Block", "StorageBuffer") };
    let (stride, offset) = if minor < 5 && rng.u8(..4) > 0 { (", stride=16", "[0]") } else { ("", "") };
    let array = format!("!spirv.array<2 x f32{stride}>");
    let pointer = format!("!spirv.ptr<!spirv.struct<(items: {array} {offset}), {kind}>, {storage}>");
    Piece {
        globals: format!("spirv.GlobalVariable @buffer$ bind(0, $) : {pointer}"),
        locals: format!("%local$ = spirv.Variable : !spirv.ptr<{array}, Function>"),
        code: format!(
            "%buffer$ = spirv.mlir.addressof @buffer$ : {pointer}
             %items$ = spirv.AccessChain %buffer$[%zero] : {pointer}, i32 -> !spirv.ptr<{array}, {storage}>
             %read$ = spirv.Load \"{storage}\" %items$ : {array}
             spirv.Store \"Function\" %local$, %read$ : {array}
             spirv.CopyMemory \"{storage}\" %items$, \"Function\" %local$ : {array}"
        ),
    }
}

fn selection(rng: &mut Rng, minor: u8) -> Piece {
    let other = if minor < 6 && rng.bool() { "^then$" } else { "^merge$(%zero : i32)" };
    let code = format!(
        "spirv.SelectionMerge ^merge$
         spirv.BranchConditional %yes, ^then$, {other}
       ^then$:
         %not$ = spirv.Not %zero : i32
         spirv.Branch ^merge$(%not$ : i32)
       ^merge$(%chosen$: i32):"
    );
    Piece { code, ..Piece::default() }
}

fn counting_loop(_: &mut Rng, _: u8) -> Piece {
    let code = "spirv.Branch ^header$(%zero : i32)
              ^header$(%count$: i32):
                %more$ = spirv.IEqual %count$, %zero : i32
                spirv.LoopMerge ^exit$, ^next$
                spirv.BranchConditional %more$, ^next$, ^exit$
              ^next$:
                %last$ = spirv.Not %count$ : i32
                spirv.Branch ^header$(%last$ : i32)
              ^exit$:";
    Piece { code: code.to_owned(), ..Piece::default() }
}

/// Calls a function that reads a global, which is the same in every shader that has it at this position, or is not.
fn call(rng: &mut Rng, _: u8) -> Piece {
    let (decoration, storage) = rng.choice([("", "Private"), ("bind(1, $)", "Uniform")]).unwrap();
    let layout = if storage == "Uniform" { "[0]), Block" } else { ")" };
    let (data, locals) = (format!("!spirv.struct<Shared, (i32 {layout}>"), String::new());
    let globals = format!(
        "spirv.GlobalVariable @shared$ {decoration} : !spirv.ptr<{data}, {storage}>
         spirv.func @read$() \"None\" {{
           %0 = spirv.mlir.addressof @shared$ : !spirv.ptr<{data}, {storage}>
           %1 = spirv.Load \"{storage}\" %0 : {data}
           spirv.Return
         }}"
    );
    Piece { globals, locals, code: "spirv.FunctionCall @read$() : () -> ()".to_owned() }
}
