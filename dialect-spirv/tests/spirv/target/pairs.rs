//! Pairs of modules that differ in one place, so that one is valid and the other breaks one rule.
//!
//! A case starts `--- ENV MODEL [FLAG...]: WORDS OF THE FAULT`. In its instructions, which `;` separates and which
//! may come in any order of sections, `{a => b}` is `a` in the valid module and `b` in the other.
//! `var %v CLASS %type` declares a global, and what follows `body` is in the entry point.
//! A case with no choice must be valid with its flags, and break the rule without them.
//! One whose title ends in `(alone)` is not compared with spirv-val, which lacks the check.

use opsmith_spirv::{Allowance, Limit, TargetEnv, binary};

use crate::binary::assembler::Assembler;

const COMMON: &str = "%void = OpTypeVoid; %bool = OpTypeBool; %f = OpTypeFloat 32; %u = OpTypeInt 32 0
    %v4 = OpTypeVector %f 4; %true = OpConstantTrue %bool; %zero = OpConstant %u 0; %one = OpConstant %u 1
    %two = OpConstant %u 2; %three = OpConstant %u 3; %half = OpConstant %f 0x3F000000; %fs = OpTypeArray %f %two
    %signature = OpTypeFunction %void";

/// The starts of the instructions that come before the types, in order.
const SECTIONS: [&[&str]; 8] = [
    &["OpCapability", "OpConditionalCapability"],
    &["OpExtension"],
    &["OpMemoryModel"],
    &["OpSamplerImage"],
    &["OpEntryPoint"],
    &["OpExecutionMode"],
    &["OpSource"],
    &["OpDecorate", "OpMemberDecorate"],
];

/// What a module of `model` has, each unless the case holds the words beside it.
fn defaults(model: &str, case: &str) -> Vec<(&'static str, &'static str)> {
    let size = ("LocalSize", "OpExecutionMode %main LocalSize 1 1 1");
    let own = match model {
        "Kernel" => {
            return vec![
                ("OpCapability Kernel", "OpCapability Kernel; OpCapability Addresses"),
                ("OpMemoryModel", "OpMemoryModel Physical32 OpenCL"),
            ];
        }
        "GLCompute" if case.contains("TileShadingRate") => Vec::new(),
        "GLCompute" => vec![size],
        "Fragment" => vec![("Origin", "OpExecutionMode %main OriginUpperLeft")],
        "Geometry" => vec![(
            "OpCapability Geometry;",
            "OpCapability Geometry; OpExecutionMode %main Triangles; OpExecutionMode %main OutputPoints",
        )],
        "MeshEXT" => vec![
            size,
            ("MeshShadingEXT", r#"OpCapability MeshShadingEXT; OpExtension "SPV_EXT_mesh_shader""#),
            ("OutputVertices", "OpExecutionMode %main OutputVertices 2"),
            ("OutputPrimitives", "OpExecutionMode %main OutputPrimitivesEXT 2"),
            ("OutputPoints", "OpExecutionMode %main OutputLinesEXT"),
        ],
        _ => Vec::new(),
    };
    [own, vec![("OpCapability Shader;", "OpCapability Shader"), ("OpMemoryModel", "OpMemoryModel Logical GLSL450")]]
        .concat()
}

fn choose(case: &str, is_valid: bool) -> String {
    let pick = |piece: &str| match piece.split_once('}') {
        Some((choice, rest)) => {
            let (valid, invalid) = choice.split_once("=>").expect("a choice has two sides");
            [if is_valid { valid } else { invalid }, rest].concat()
        }
        None => piece.to_owned(),
    };
    case.split('{').map(pick).collect()
}

fn assemble(env: &TargetEnv, model: &str, case: &str, is_valid: bool) -> Vec<u8> {
    let text = choose(case, is_valid);
    let (declarations, body) = text.split_once("body").unwrap_or((&text, ""));
    let given =
        defaults(model, case).into_iter().filter(|(words, _)| !case.contains(words)).map(|(_, default)| default);
    let function =
        format!("%main = OpFunction %void None %signature; %start = OpLabel; {body}; OpReturn; OpFunctionEnd");
    let (mut lines, mut interface) = (Vec::new(), String::new());
    for line in given.chain([COMMON, declarations, &function]).flat_map(|text| text.split([';', '\n'])) {
        let words: Vec<&str> = line.split_whitespace().collect();
        if let ["var", name, class, data] = words[..] {
            lines.push(format!("{name}_type = OpTypePointer {class} {data}"));
            lines.push(format!("{name} = OpVariable {name}_type {class}"));
        } else {
            lines.push(words.join(" "));
        }
        if let ["var", name, class, _] | [name, "=", "OpUntypedVariableKHR", _, class, ..] = words[..]
            && class != "Function"
            && (env.version().1 >= 4 || ["Input", "Output"].contains(&class))
        {
            interface += &format!(" {name}");
        }
    }
    lines.push(format!(r#"OpEntryPoint {model} %main "main"{interface}"#));
    let section = |line: &String| SECTIONS.iter().position(|starts| starts.iter().any(|it| line.starts_with(it)));
    lines.sort_by_key(|line| section(line).unwrap_or(SECTIONS.len()));
    let mut assembler = Assembler::new(&crate::registry());
    let instructions = assembler.instructions(&lines.join("\n"));
    assembler.binary(env.version().1.into(), &instructions).into_iter().flat_map(u32::to_le_bytes).collect()
}

fn with_flags(env: TargetEnv, flags: &[&str]) -> TargetEnv {
    let limit = |limit, most: &str| env.clone().with_limit(limit, most.parse().unwrap());
    match *flags {
        [] => env,
        ["--allow-localsizeid"] => env.allowing(Allowance::LocalSizeId),
        ["--allow-offset-texture-operand"] => env.allowing(Allowance::OffsetTextureOperand),
        ["--allow-vulkan-32-bit-bitwise"] => env.allowing(Allowance::AnyWidthBitwise),
        ["--relax-logical-pointer"] => env.allowing(Allowance::RelaxedLogicalPointers),
        ["--relax-struct-store"] => env.allowing(Allowance::RelaxedStructStore),
        ["--before-hlsl-legalization"] => env.allowing(Allowance::BeforeHlslLegalization),
        ["--max-struct-members", most] => limit(Limit::StructMembers, most),
        ["--max-struct-depth", most] => limit(Limit::StructDepth, most),
        ["--max-local-variables", most] => limit(Limit::LocalVariables, most),
        ["--max-global-variables", most] => limit(Limit::GlobalVariables, most),
        ["--max-switch-branches", most] => limit(Limit::SwitchBranches, most),
        ["--max-function-args", most] => limit(Limit::FunctionArguments, most),
        ["--max-control-flow-nesting-depth", most] => limit(Limit::ControlFlowDepth, most),
        ["--max-access-chain-indexes", most] => limit(Limit::AccessChainIndices, most),
        ["--max-id-bound", most] => limit(Limit::IdBound, most),
        _ => panic!("unknown flags {flags:?}"),
    }
}

/// What is wrong with the verdict on one module, which must be valid or else have a fault with the `expected` words.
fn complaint(
    bytes: &[u8],
    env: &TargetEnv,
    flags: &[&str],
    expected: Option<&str>,
    is_compared: bool,
) -> Option<String> {
    let module = binary::decode(&crate::registry(), "case", bytes);
    let found = module.and_then(|module| module.verify(with_flags(env.clone(), flags))).err().map(|it| it.to_string());
    let name = env.to_string();
    let peer = is_compared
        .then(|| crate::peers::run("spirv-val", &[&["--target-env", &name, "-"], flags].concat(), bytes))
        .flatten();
    let is_right = expected.map_or(found.is_none(), |words| found.as_ref().is_some_and(|it| it.contains(words)));
    let agrees = peer.as_ref().is_none_or(|verdict| verdict.is_ok() == found.is_none());
    (!is_right || !agrees).then(|| format!("expected {expected:?}, found {found:?}; spirv-val says {peer:?}"))
}

fn check(file: &str) {
    let mut complaints = Vec::new();
    for case in file.split("\n--- ").skip(1) {
        let (title, case) = case.split_once('\n').expect("a case has a body");
        let (title, is_compared) = title.strip_suffix(" (alone)").map_or((title, true), |title| (title, false));
        let (setting, words) = title.split_once(": ").expect("a title has the words of the fault");
        let [env, model, flags @ ..] = &setting.split(' ').collect::<Vec<_>>()[..] else { panic!("{title}") };
        let env: TargetEnv = env.parse().unwrap();
        let [valid, invalid] = [true, false].map(|is_valid| assemble(&env, model, case, is_valid));
        let runs = [(&valid, flags, None), (&invalid, if valid == invalid { &[][..] } else { flags }, Some(words))];
        let found = runs
            .into_iter()
            .filter_map(|(bytes, flags, expected)| complaint(bytes, &env, flags, expected, is_compared));
        complaints.extend(found.map(|complaint| format!("{title}\n    {complaint}")));
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn memory_and_pointers() {
    check(include_str!("pairs/memory.txt"));
}

#[test]
fn interfaces_and_decorations() {
    check(include_str!("pairs/interfaces.txt"));
}

#[test]
fn modes_and_environments() {
    check(include_str!("pairs/modes.txt"));
}

#[test]
fn allowances_and_limits() {
    check(include_str!("pairs/options.txt"));
}
