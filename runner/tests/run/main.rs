//! Small shaders and kernels, with the results and the faults that the specifications give them.

mod faults;
mod kernels;
mod llvm_peer;
mod memory;
mod subgroups;

use std::collections::BTreeSet;

use opsmith_assembly::{AssembleOptions, assemble};
use opsmith_runner::{Dispatch, Engine, Shader};
use opsmith_spirv::prelude::*;

const TYPES: &str = "
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%uchar = OpTypeInt 8 0
%float = OpTypeFloat 32
%uvec3 = OpTypeVector %uint 3
%uvec4 = OpTypeVector %uint 4
%own = OpTypePointer Function %uint
%local = OpTypePointer Workgroup %uint";

fn engines() -> Vec<Engine> {
    [Engine::Interpreter].into_iter().chain(llvm_peer::is_installed().then_some(Engine::Llvm)).collect()
}

/// Reads assembly in which `TYPES` stands for the common types, and for each constant such as `%u7` that it names.
fn module(text: &str) -> Module {
    let numbers: BTreeSet<u64> =
        text.split_whitespace().filter_map(|word| word.strip_prefix("%u")?.parse().ok()).collect();
    let constants: String = numbers.iter().map(|number| format!("\n%u{number} = OpConstant %uint {number}")).collect();
    let (registry, text) = (Registry::spirv(), text.replace("TYPES", &format!("{TYPES}{constants}")));
    let words = assemble(&registry, text, &AssembleOptions::default()).unwrap();
    Module::from_words(&registry, &words).unwrap()
}

/// The parts of a shader in which invocation `%x` has loaded `%word` from `%slot`, its element of the buffer `%data`.
#[derive(Clone, Copy, Default)]
struct Parts<'a> {
    workgroup_size: u32,
    decorations: &'a str,
    globals: &'a str,
    variables: &'a str,
    body: &'a str,
    functions: &'a str,
}

impl<'a> Parts<'a> {
    fn new(workgroup_size: u32, body: &'a str) -> Self {
        Parts { workgroup_size, body, ..Parts::default() }
    }

    fn shader(self) -> Result<Shader, Error> {
        let Parts { workgroup_size, decorations, globals, variables, body, functions } = self;
        Shader::new(&module(&format!(
            r#"OpCapability Shader
            %gl = OpExtInstImport "GLSL.std.450"
            %debug = OpExtInstImport "NonSemantic.DebugPrintf"
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %id
            OpExecutionMode %main LocalSize {workgroup_size} 1 1
            %file = OpString "case.comp"
            {decorations}
            OpDecorate %id BuiltIn GlobalInvocationId
            OpDecorate %words ArrayStride 4
            OpDecorate %Data Block
            OpMemberDecorate %Data 0 Offset 0
            OpDecorate %data DescriptorSet 0
            OpDecorate %data Binding 0
            TYPES
            %words = OpTypeRuntimeArray %uint
            %Data = OpTypeStruct %words
            %to_data = OpTypePointer StorageBuffer %Data
            %to_word = OpTypePointer StorageBuffer %uint
            %to_id = OpTypePointer Input %uvec3
            %data = OpVariable %to_data StorageBuffer
            %id = OpVariable %to_id Input
            %signature = OpTypeFunction %void
            {globals}
            %main = OpFunction %void None %signature
            %entry = OpLabel
            {variables}
            %xyz = OpLoad %uvec3 %id
            %x = OpCompositeExtract %uint %xyz 0
            %slot = OpAccessChain %to_word %data %u0 %x
            %word = OpLoad %uint %slot
            {body}
            OpReturn
            OpFunctionEnd
            {functions}"#
        )))
    }

    /// Runs an invocation for each word, in subgroups of four.
    fn run(self, engine: Engine, words: &mut [u32]) -> Result<(), Error> {
        let shader = self.shader()?;
        let dispatch = shader.dispatch([(words.len() as u32).div_ceil(self.workgroup_size), 1, 1]);
        dispatch.engine(engine).subgroup_size(4).step_limit(1000).bind_mut((0, 0), words).run()
    }

    #[track_caller]
    fn gives(self, before: &[u32], after: &[u32]) {
        for engine in engines() {
            let mut words = before.to_vec();
            self.run(engine, &mut words).unwrap();
            assert_eq!(words, after, "{engine:?}: {}", self.body);
        }
    }

    /// Checks the interpreter's report, and that the words stay as they were.
    #[track_caller]
    fn fails(self, before: &[u32], parts: &[&str]) {
        let mut words = before.to_vec();
        assert_mentions(self.run(Engine::Interpreter, &mut words), parts);
        assert_eq!(words, before);
    }
}

#[track_caller]
fn assert_mentions(outcome: Result<(), Error>, parts: &[&str]) {
    let text = outcome.unwrap_err().to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn printed(dispatch: Dispatch<'_>) -> String {
    let text = std::sync::Mutex::new(String::new());
    dispatch.on_print(|piece| *text.lock().unwrap() += piece).run().unwrap();
    text.into_inner().unwrap()
}
