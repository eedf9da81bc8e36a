//! Khronos assembly.

use super::Shape;
use crate::jobs::ON_ASSEMBLY;
use crate::source::{Side, Source};

pub(super) const ALL: &[Shape] = &[
    shape("named values", 200_000, |out, size| values(out, size, "\n", |i| format!("v{i}"))),
    shape("sparse ids", 200_000, |out, size| values(out, size, "\n", |i| (20_000 * (i + 1)).to_string())),
    shape("one line", 200_000, |out, size| values(out, size, " ", |i| (i + 1).to_string())),
    shape("one debug name", 100_000, one_debug_name),
    shape("saved with CRLF", 100_000, strings),
    shape("misspelt ops", 200_000, |out, size| (0..size).for_each(|_| writeln!(out, "OpCapabilty Shader"))),
];

const PREAMBLE: &str = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450";

const fn shape(name: &'static str, size: usize, write: fn(&mut Source, usize)) -> Shape {
    Shape::new(name, size, write).with_extension("spvasm").with_jobs(&[ON_ASSEMBLY])
}

/// A chain of sums, of which the second side changes one in a hundred.
fn values(out: &mut Source, size: usize, separator: &str, name: fn(usize) -> String) {
    writeln!(out, "{PREAMBLE} %void = OpTypeVoid %type = OpTypeFunction %void %int = OpTypeInt 32 0");
    writeln!(out, "%{} = OpConstant %int 1 %main = OpFunction %void None %type %entry = OpLabel", name(0));
    for i in 0..size {
        let op = if out.side == Side::Second && i % 100 == 0 { "OpISub" } else { "OpIAdd" };
        write!(out, "%{} = {op} %int %{} %{}{separator}", name(i + 1), name(i), name(0));
    }
    writeln!(out, "OpReturn OpFunctionEnd");
}

/// Types that nothing tells apart, and that all want the same name.
fn one_debug_name(out: &mut Source, size: usize) {
    writeln!(out, "{PREAMBLE}");
    (0..size).for_each(|i| writeln!(out, "OpName %s{i} \"twin\""));
    (0..size).for_each(|i| writeln!(out, "%s{i} = OpTypeStruct"));
}

fn strings(out: &mut Source, size: usize) {
    write!(out, "{PREAMBLE} ");
    (0..size).for_each(|i| write!(out, "%s{i} = OpString \"line\r\n{i}\" "));
    write!(out, "\r\n");
}
