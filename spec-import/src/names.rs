//! The names that the grammar does not give: of operands, op families and extended sets.

use heck::{ToKebabCase, ToSnakeCase, ToUpperCamelCase};
use opsmith_op_defs::VENDORS;

/// Splits a name into its stem and its rank among aliases: 0 with no vendor suffix, then in the order of [`VENDORS`].
pub(crate) fn split_vendor(name: &str) -> (&str, usize) {
    let split = |(index, vendor): (usize, &&str)| Some((name.strip_suffix(vendor)?, index + 1));
    VENDORS.iter().enumerate().find_map(split).unwrap_or((name, 0))
}

/// Whether a name can be a TOML key, a word of IR text and, after a change of case, a Rust identifier.
pub(crate) fn is_word(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && name.bytes().any(|byte| byte.is_ascii_alphanumeric())
}

/// The most words that an operand's name keeps.
const MAX_WORDS: usize = 6;

/// A short identifier for an operand that the grammar names with prose, markup or nothing.
pub(crate) fn operand_name(prose: &str, kind: &str) -> String {
    let mut prose = prose.trim().trim_matches('\'').to_owned();
    // AsciiDoc's `<<anchor,words>>` reads as its words, and `<id>` says nothing.
    if let Some((before, rest)) = prose.split_once("<<") {
        prose = format!("{before}{}", rest.split_once(',').map_or(rest, |(_, words)| words));
    }
    let prose = prose.replace("id>", "").replace(|c: char| !c.is_ascii(), " ");
    let name = if prose.contains("...") {
        list_name(&prose)
    } else if let Some(sentence) = prose.strip_prefix("The ") {
        sentence.split(" of ").next().unwrap_or(sentence).to_snake_case()
    } else {
        prose.to_snake_case()
    };
    let name = name.split('_').take(MAX_WORDS).collect::<Vec<_>>().join("_");
    match name.bytes().next() {
        None => kind.to_snake_case(),
        Some(first) if first.is_ascii_digit() => format!("operand_{name}"),
        Some(_) => name,
    }
}

/// Turns `Member 0 type, member 1 type, ...` into `member_types`.
fn list_name(prose: &str) -> String {
    let mut items = Vec::new();
    for item in prose.split(',').take(MAX_WORDS) {
        let item = item.replace(|c: char| c.is_ascii_digit(), "").to_snake_case();
        if !item.is_empty() && !items.contains(&item) {
            items.push(item);
        }
    }
    let name = items.join("_");
    if name.is_empty() || name.ends_with('s') { name } else { name + "s" }
}

/// Families for the instructions that the grammar leaves unclassified: the first with a part of the name wins.
/// They only arrange files and reference pages.
const FAMILIES_BY_NAME: &[(&str, &[&str])] = &[
    ("motion-estimation", &["Avc", "VmeImage"]),
    ("arbitrary-float", &["ArbitraryFloat"]),
    ("fpga", &["ALTERA", "Fixed", "FPGA", "TaskSequence", "PipeBlocking", "CrossWorkgroup"]),
    ("ray-query", &["RayQuery"]),
    ("hit-object", &["HitObject", "ReorderThread"]),
    ("ray-tracing", &["Trace", "Callable", "Intersection", "TerminateRay", "AccelerationStructure", "MicroTriangle"]),
    ("mesh", &["Mesh", "PrimitiveIndices"]),
    ("node-payload", &["NodePayload", "AMDX"]),
    ("cooperative", &["Cooperative"]),
    ("tensor", &["Tensor"]),
    ("type", &["Type"]),
    ("function", &["Function", "Asm"]),
    ("annotation", &["Alias", "Decorat"]),
    ("image", &["Image", "Sampler", "Fetch"]),
    ("control-flow", &["LoopControl", "Invocation"]),
    ("arithmetic", &["Count", "Abs", "Sat", "Average", "Mul", "Dot"]),
];

/// The stem of the file that holds a core instruction.
pub(crate) fn family(class: Option<&str>, name: &str) -> String {
    let class = class.unwrap_or_default().replace(|c: char| !c.is_ascii(), " ").to_kebab_case();
    match class.as_str() {
        "" | "reserved" | "exclude" => {
            let found = FAMILIES_BY_NAME.iter().find(|(_, parts)| parts.iter().any(|part| name.contains(part)));
            found.map_or("miscellaneous", |(family, _)| family).to_owned()
        }
        "type-declaration" => "type".to_owned(),
        "constant-creation" => "constant".to_owned(),
        "relational-and-logical" => "logical".to_owned(),
        "device-side-enqueue" => "enqueue".to_owned(),
        // Files named so hold extended sets.
        _ if class.starts_with("set-") => format!("core-{class}"),
        _ => class,
    }
}

/// For each `extinst.NAME.grammar.json`: `NAME`, the set's key, and its import string, which no grammar records.
/// A version follows a string that ends in a dot.
const SETS: &[(&str, &str, &str)] = &[
    ("glsl.std.450", "GL", "GLSL.std.450"),
    ("opencl.std.100", "CL", "OpenCL.std"),
    ("debuginfo", "DebugInfo", "DebugInfo"),
    ("opencl.debuginfo.100", "CLDebugInfo", "OpenCL.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo.100", "ShaderDebugInfo100", "NonSemantic.Shader.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo", "ShaderDebugInfo", "NonSemantic.Shader.DebugInfo."),
    ("nonsemantic.graph.debuginfo", "GraphDebugInfo", "NonSemantic.Graph.DebugInfo."),
    ("nonsemantic.clspvreflection", "Clspv", "NonSemantic.ClspvReflection."),
    ("nonsemantic.vkspreflection", "Vksp", "NonSemantic.VkspReflection."),
    ("nonsemantic.debugprintf", "Printf", "NonSemantic.DebugPrintf"),
    ("nonsemantic.debugbreak", "Debugger", "NonSemantic.DebugBreak"),
    ("spv-amd-gcn-shader", "AmdGcn", "SPV_AMD_gcn_shader"),
    ("spv-amd-shader-ballot", "AmdBallot", "SPV_AMD_shader_ballot"),
    ("spv-amd-shader-trinary-minmax", "AmdMinMax", "SPV_AMD_shader_trinary_minmax"),
    ("spv-amd-shader-explicit-vertex-parameter", "AmdVertex", "SPV_AMD_shader_explicit_vertex_parameter"),
    ("tosa.001000.1", "Tosa", "TOSA.001000.1"),
    ("arm.motion-engine.100", "ArmMotion", "Arm.MotionEngine.100"),
    ("arm.experimental-ml-operations", "ArmML", "Arm.ExperimentalMLOperations."),
];

/// The import string of the set in `extinst.NAME.grammar.json`.
pub(crate) fn known_import(name: &str) -> Option<&'static str> {
    SETS.iter().find(|(known, ..)| *known == name).map(|(.., import)| *import)
}

/// The key of the set with this import string.
pub(crate) fn set_key(import: &str) -> String {
    if let Some((_, key, _)) = SETS.iter().find(|(.., known)| *known == import) {
        return (*key).to_owned();
    }
    let name = import.strip_prefix("NonSemantic.").or(import.strip_prefix("SPV_")).unwrap_or(import);
    let key = name.replace(|c: char| !c.is_ascii(), " ").to_upper_camel_case();
    if key.starts_with(|c: char| c.is_ascii_alphabetic()) { key } else { format!("Set{key}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_becomes_a_short_identifier() {
        for (prose, name) in [
            ("'Operand 1'", "operand_1"),
            ("D~ref~", "d_ref"),
            ("'Member 0 type', +\n'member 1 type', +\n...", "member_types"),
            ("Member 0 type, member 1 type, ...", "member_types"),
            ("Left 0, Right 0, +\nLeft 1, Right 1, +\n...", "left_rights"),
            ("The label of the thing.", "label"),
            ("Number of <<Lane,lanes>>", "number_of_lanes"),
            ("Message'", "message"),
            ("2D offset", "operand_2d_offset"),
            ("\"]\n[op.X] é", "op_x"),
            ("...", "id_ref"),
            ("", "id_ref"),
        ] {
            assert_eq!(operand_name(prose, "IdRef"), name, "{prose}");
        }
    }

    #[test]
    fn a_class_cannot_name_a_path() {
        assert_eq!(family(Some("../../Up"), "X"), "up");
        assert_eq!(family(Some("Reserved"), "RayQueryProceedKHR"), "ray-query");
    }
}
