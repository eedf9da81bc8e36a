//! Random fragment shaders with nested loops, switches, early returns, kills and calls.

use fastrand::Rng;

const LOCAL: &str = "!spirv.ptr<i32, Function>";
const RECORD: &str = "!spirv.struct<(vector<3xi32>, !spirv.array<3 x i32>)>";
const FUNCTIONS: usize = 3;

struct Writer<'a> {
    rng: &'a mut Rng,
    text: String,
    names: usize,
    /// Its position. It calls only those before it.
    function: usize,
    loops: usize,
}

/// Where `break` and `continue` go, and the values whose definitions dominate.
#[derive(Clone, Default)]
struct Scope {
    exit: Option<String>,
    latch: Option<String>,
    values: Vec<String>,
    depth: usize,
}

pub(super) fn random(rng: &mut Rng) -> String {
    let functions = String::from_iter((0..FUNCTIONS).map(|position| function(rng, position)));
    format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {{
           spirv.GlobalVariable @input {{flat, location = 0 : i32}} : !spirv.ptr<i32, Input>
           spirv.GlobalVariable @output {{location = 0 : i32}} : !spirv.ptr<i32, Output>
           spirv.GlobalVariable @private : !spirv.ptr<i32, Private>
           {functions}
           spirv.func @main() \"None\" {{
             %input = spirv.mlir.addressof @input : !spirv.ptr<i32, Input>
             %output = spirv.mlir.addressof @output : !spirv.ptr<i32, Output>
             %private = spirv.mlir.addressof @private : !spirv.ptr<i32, Private>
             %x = spirv.Load \"Input\" %input : i32
             spirv.Store \"Output\" %output, %x : i32
             spirv.Store \"Private\" %private, %x : i32
             %result = spirv.FunctionCall @f{}(%x) : (i32) -> i32
             %old = spirv.Load \"Output\" %output : i32
             %new = spirv.IAdd %old, %result : i32
             spirv.Store \"Output\" %output, %new : i32
             spirv.Return
           }}
           spirv.EntryPoint \"Fragment\" @main, @input, @output, @private
           spirv.ExecutionMode @main \"OriginUpperLeft\"
         }}",
        FUNCTIONS - 1
    )
}

/// The functions of `count` shaders, with no entry point, so that all of them stay.
pub(super) fn many(rng: &mut Rng, count: usize) -> String {
    let renamed =
        |number: usize| function(rng, number % FUNCTIONS).replace("@f", &format!("@s{}_", number / FUNCTIONS));
    format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {{
           spirv.GlobalVariable @output {{location = 0 : i32}} : !spirv.ptr<i32, Output>
           spirv.GlobalVariable @private : !spirv.ptr<i32, Private>
           {}
         }}",
        String::from_iter((0..count * FUNCTIONS).map(renamed))
    )
}

fn function(rng: &mut Rng, position: usize) -> String {
    let mut writer = Writer { rng, text: String::new(), names: 0, function: position, loops: 0 };
    let mut scope = Scope { values: vec!["%x".to_owned()], ..Scope::default() };
    writer.statements(&mut scope);
    writer.statements(&mut scope);
    let result = writer.expression(&scope, 2);
    let constants = String::from_iter((0..8).map(|number| format!("%c{number} = spirv.Constant {number} : i32\n")));
    let counters = String::from_iter((0..writer.loops).map(|it| format!("%i{it} = spirv.Variable : {LOCAL}\n")));
    format!(
        "spirv.func @f{position}(%x: i32) -> i32 \"None\" {{
           {constants}{counters}
           %blank = spirv.Constant [dense<[1, 2, 3]> : vector<3xi32>, [4 : i32, 5 : i32, 6 : i32]] : {RECORD}
           %a = spirv.Variable init(%c1) : {LOCAL}
           %b = spirv.Variable init(%c2) : {LOCAL}
           %record = spirv.Variable init(%blank) : !spirv.ptr<{RECORD}, Function>
           %output = spirv.mlir.addressof @output : !spirv.ptr<i32, Output>
           %private = spirv.mlir.addressof @private : !spirv.ptr<i32, Private>
           {}spirv.ReturnValue {result} : i32
         }}\n",
        writer.text
    )
}

impl Writer<'_> {
    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn name(&mut self, sigil: char) -> String {
        self.names += 1;
        format!("{sigil}n{}", self.names)
    }

    fn value(&mut self, op: String) -> String {
        let name = self.name('%');
        self.line(format!("{name} = spirv.{op}"));
        name
    }

    /// A storage class and a pointer.
    fn place(&mut self, scope: &Scope) -> String {
        match self.rng.u8(..7) {
            0 | 1 => "\"Function\" %a".to_owned(),
            2 | 3 => "\"Function\" %b".to_owned(),
            4 => "\"Private\" %private".to_owned(),
            _ => {
                let (member, mut index) = (self.rng.u8(..2), format!("%c{}", self.rng.u8(..3)));
                if self.rng.u8(..8) == 0 {
                    let number = self.expression(scope, 0);
                    index = self.value(format!("UMod {number}, %c3 : i32"));
                }
                let types = format!("!spirv.ptr<{RECORD}, Function>, i32, i32 -> {LOCAL}");
                format!("\"Function\" {}", self.value(format!("AccessChain %record[%c{member}, {index}] : {types}")))
            }
        }
    }

    fn expression(&mut self, scope: &Scope, depth: usize) -> String {
        match self.rng.u8(..if depth == 0 { 4 } else { 8 }) {
            0 => format!("%c{}", self.rng.u8(..8)),
            1 => self.rng.choice(&scope.values).unwrap().clone(),
            2 | 3 => {
                let place = self.place(scope);
                self.value(format!("Load {place} : i32"))
            }
            4 if self.function > 0 => {
                let (argument, callee) = (self.expression(scope, 0), self.rng.usize(..self.function));
                self.value(format!("FunctionCall @f{callee}({argument}) : (i32) -> i32"))
            }
            _ => {
                let (lhs, rhs) = (self.expression(scope, depth - 1), self.expression(scope, depth - 1));
                let op = self.rng.choice(["IAdd", "ISub", "IMul", "BitwiseXor"]).unwrap();
                self.value(format!("{op} {lhs}, {rhs} : i32"))
            }
        }
    }

    fn condition(&mut self, scope: &Scope) -> String {
        let (lhs, rhs) = (self.expression(scope, 1), self.expression(scope, 0));
        self.value(format!("ULessThan {lhs}, {rhs} : i32"))
    }

    fn statements(&mut self, scope: &mut Scope) {
        for _ in 0..self.rng.u8(..4) {
            match self.rng.u8(..if scope.depth < 3 { 8 } else { 3 }) {
                0 | 1 => {
                    let (value, place) = (self.expression(scope, 2), self.place(scope));
                    self.line(format!("spirv.Store {place}, {value} : i32"));
                    scope.values.push(value);
                }
                2 => {
                    let (value, old) = (self.expression(scope, 1), self.value("Load \"Output\" %output : i32".into()));
                    let scaled = self.value(format!("IMul {old}, %c7 : i32"));
                    let new = self.value(format!("IAdd {scaled}, {value} : i32"));
                    self.line(format!("spirv.Store \"Output\" %output, {new} : i32"));
                }
                3..=5 => self.selection(scope),
                6 => self.switch(scope),
                _ => self.repeat(scope),
            }
        }
    }

    /// The block `label`, which goes on to `next` unless it leaves.
    fn arm(&mut self, scope: &Scope, label: &str, next: &str) {
        let mut inner = Scope { depth: scope.depth + 1, ..scope.clone() };
        self.line(format!("{label}:"));
        self.statements(&mut inner);
        let end = match (self.rng.u8(..40), &scope.exit, &scope.latch) {
            (0..6, ..) => format!("ReturnValue {} : i32", self.expression(&inner, 1)),
            (6, ..) => "Kill".to_owned(),
            (7..13, Some(target), _) | (13..18, _, Some(target)) => format!("Branch {target}"),
            _ => format!("Branch {next}"),
        };
        self.line(format!("spirv.{end}"));
    }

    fn selection(&mut self, scope: &Scope) {
        let (condition, [yes, no, merge]) = (self.condition(scope), ['^'; 3].map(|sigil| self.name(sigil)));
        let has_else = self.rng.bool();
        let other = if has_else { &no } else { &merge };
        self.line(format!("spirv.SelectionMerge {merge}\nspirv.BranchConditional {condition}, {yes}, {other}"));
        self.arm(scope, &yes, &merge);
        if has_else {
            self.arm(scope, &no, &merge);
        }
        self.line(format!("{merge}:"));
    }

    fn switch(&mut self, scope: &Scope) {
        let (number, [zero, one, other, merge]) = (self.expression(scope, 1), ['^'; 4].map(|sigil| self.name(sigil)));
        let selector = self.value(format!("BitwiseAnd {number}, %c3 : i32"));
        self.line(format!("spirv.SelectionMerge {merge}"));
        self.line(format!("spirv.Switch {selector} : i32, [default: {other}, 0: {zero}, 1: {one}]"));
        let (inner, falls) = (Scope { exit: Some(merge.clone()), ..scope.clone() }, self.rng.bool());
        self.arm(&inner, &zero, if falls { &one } else { &merge });
        self.arm(&inner, &one, &merge);
        self.arm(&inner, &other, &merge);
        self.line(format!("{merge}:"));
    }

    /// A loop that tests first or last. The values of its header reach the code after it.
    fn repeat(&mut self, scope: &mut Scope) {
        let [header, body, latch, merge] = ['^'; 4].map(|sigil| self.name(sigil));
        let (counter, limit) = (format!("\"Function\" %i{}", self.loops), self.rng.u8(..3));
        self.loops += 1;
        self.line(format!("spirv.Store {counter}, %c0 : i32\nspirv.Branch {header}\n{header}:"));
        let (count, value) = (self.value(format!("Load {counter} : i32")), self.expression(scope, 1));
        let goes_on = self.value(format!("ULessThan {count}, %c{limit} : i32"));
        scope.values.push(value);
        let test = |target: &str| format!("spirv.BranchConditional {goes_on}, {target}, {merge}");
        let (enter, again) = match self.rng.bool() {
            true => (test(&body), format!("spirv.Branch {header}")),
            false => (format!("spirv.Branch {body}"), test(&header)),
        };
        self.line(format!("spirv.LoopMerge {merge}, {latch}\n{enter}"));
        self.arm(&Scope { exit: Some(merge.clone()), latch: Some(latch.clone()), ..scope.clone() }, &body, &latch);
        self.line(format!("{latch}:"));
        let (value, next) = (self.expression(scope, 1), self.value(format!("IAdd {count}, %c1 : i32")));
        self.line(format!("spirv.Store \"Function\" %b, {value} : i32\nspirv.Store {counter}, {next} : i32"));
        self.line(format!("{again}\n{merge}:"));
    }
}
