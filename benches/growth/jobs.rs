//! What the tool is asked to do with each kind of input.

pub(crate) struct Job {
    pub(crate) name: &'static str,
    pub(crate) arguments: &'static str,
}

const fn job(name: &'static str, arguments: &'static str) -> Job {
    Job { name, arguments }
}

pub(crate) const ON_BINARY: &[Job] = &[
    job("binary to binary", "opt first.spv --emit binary"),
    job("binary to text", "opt first.spv"),
    job("generic", "opt first.spv --mlir-print-op-generic --mlir-print-debuginfo"),
    job("verify", "verify first.spv"),
    job("vulkan", "verify first.spv --target-env vulkan1.3"),
    job("link", "link first.spv second.spv --emit binary"),
    job("dis", "dis first.spv"),
    job("dis, structured", "dis first.spv --comment --offsets --reorder-blocks"),
    job("diff", "diff first.spv second.spv"),
    job("dot", "opt first.spv --emit dot"),
    job("layout", "opt first.spv --decorate-spirv-composite-type-layout --emit binary"),
    job("update-vce", "opt first.spv --spirv-update-vce=lower-version --emit binary"),
    job("structurize", "opt first.spv --spirv-structurize --emit binary"),
    job("strip", "opt first.spv --strip-debuginfo --emit binary"),
    job("optimize", "opt first.spv -O --emit binary"),
    job("export", "opt first.spv --export-mlir"),
    job("reflect", "reflect first.spv"),
    job("llvm", "opt first.spv --emit llvm"),
    job("run", "run first.spv --step-limit 100000"),
];

/// Text has what a binary lacks: regions, aliases, ABI attributes, and places that are lines and columns.
pub(crate) const ON_TEXT: &[Job] = &[
    job("text to text", "opt first.mlir"),
    job("text to binary", "opt first.mlir --emit binary"),
    job("text: vulkan", "verify first.mlir --target-env vulkan1.3"),
    job("text: link", "link first.mlir second.mlir --emit binary"),
    job("text: lower-abi", "opt first.mlir --spirv-lower-abi-attrs --emit binary"),
];

/// For text that the jobs on binaries cannot stand in for.
pub(crate) const PASSES_ON_TEXT: &[Job] = &[
    job("text: generic", "opt first.mlir --mlir-print-op-generic --mlir-print-debuginfo"),
    job("text: dot", "opt first.mlir --emit dot"),
    job("text: layout", "opt first.mlir --decorate-spirv-composite-type-layout"),
    job("text: update-vce", "opt first.mlir --spirv-update-vce"),
    job("text: structurize", "opt first.mlir --spirv-structurize"),
    job("text: strip", "opt first.mlir --strip-debuginfo"),
    job("text: optimize", "opt first.mlir -O"),
    job("text: export", "opt first.mlir --export-mlir"),
];

pub(crate) const ON_ASSEMBLY: &[Job] = &[
    job("as", "as first.spvasm -o -"),
    job("as, preserving ids", "as first.spvasm --preserve-numeric-ids -o -"),
    job("assembly: dis", "dis first.spvasm --comment"),
    job("assembly: verify", "verify first.spvasm"),
    job("assembly: diff", "diff first.spvasm second.spvasm"),
];

pub(crate) const ON_KERNELS: &[Job] = &[
    job("text to text", "opt first.mlir"),
    job("convert-gpu", "opt first.mlir --convert-gpu-to-spirv"),
    job("convert-gpu, lower-abi", "opt first.mlir --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce"),
];

pub(crate) const ON_CASES: &[Job] = &[
    job("split", "opt first.mlir --split-input-file"),
    job("verify-diagnostics", "opt first.mlir --split-input-file --verify-diagnostics"),
];

pub(crate) const ON_SPECS: &[Job] = &[
    job("gen rust", "gen first.toml --emit rust"),
    job("gen markdown", "gen first.toml --emit markdown"),
    job("gen json", "gen first.toml --emit json"),
    job("load", "opt /dev/null --specs first.toml"),
];

pub(crate) const ON_GRAMMAR: &[Job] = &[job("spec-update", "spec-update first.json --specs out")];
