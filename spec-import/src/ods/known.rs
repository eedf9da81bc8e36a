//! What MLIR's own dialects say in C++, and specs can say without it.

/// Each `custom` directive with a built-in form: the dialect that has it (empty for all), its name, the strings that it
/// takes after its fields, and the format that spells the same. There `#0` is its first field, and `#^` its anchor.
const DIRECTIVES: [(&str, &str, &str, &str); 10] = [
    ("", "DynamicIndexList", "", "`[` mixed(#0, #1)#^ `]`"),
    ("", "DynamicIndexList", "AsmParser::Delimiter::Square", "`[` mixed(#0, #1)#^ `]`"),
    ("", "DynamicIndexList", "AsmParser::Delimiter::Paren", "`(` mixed(#0, #1)#^ `)`"),
    ("", "DynamicIndexList", "{},AsmParser::Delimiter::Square", "`[` mixed(#0, #1)#^ `]`"),
    ("", "DynamicIndexList", "{},AsmParser::Delimiter::Paren", "`(` mixed(#0, #1)#^ `)`"),
    ("gpu", "AllReduceOperation", "", "bare(#0)"),
    ("gpu", "AsyncDependencies", "", "(`async` #0^)? (` ` `[` #1^ `]`)?"),
    ("omp", "ClauseAttr", "", "bare(#0)#^"),
    ("transform", "SemiFunctionType", "false", "functional-type(#0, #1)"),
    ("xegpu", "OptionalDynamicIndexList", "", "(`[` mixed(#0, #1)^ `]`)?"),
];

/// The types that have a class and no record, each with its name in text and whether it has parameters.
pub(super) const TYPES: [(&str, &str, bool); 10] = [
    ("::mlir::gpu::AsyncTokenType", "gpu.async.token", false),
    ("::mlir::gpu::MMAMatrixType", "gpu.mma_matrix", true),
    ("::mlir::gpu::SparseDnTensorHandleType", "gpu.sparse.dntensor_handle", false),
    ("::mlir::gpu::SparseSpGEMMOpHandleType", "gpu.sparse.spgemmop_handle", false),
    ("::mlir::gpu::SparseSpMatHandleType", "gpu.sparse.spmat_handle", false),
    ("::mlir::LLVM::LLVMLabelType", "llvm.label", false),
    ("::mlir::LLVM::LLVMMetadataType", "llvm.metadata", false),
    ("::mlir::LLVM::LLVMPointerType", "llvm.ptr", true),
    ("::mlir::LLVM::LLVMTokenType", "llvm.token", false),
    ("::mlir::LLVM::LLVMVoidType", "llvm.void", false),
];

/// Functions that test a type, each with constraints of which every type that passes meets one.
pub(super) const TESTS: [(&str, &[&str]); 3] = [
    ("LLVM::isCompatibleFloatingPointType", &["AnyFloat", "TypeKind<dialect>"]),
    (
        "LLVM::isCompatibleOuterType",
        &["AnyFloat", "TypeKind<signless>", "Vector", "TypeKind<scalable>", "TypeKind<dialect>"],
    ),
    ("LLVM::isCompatibleVectorType", &["Vector", "TypeKind<scalable>"]),
];

/// The dialects in which an op that checks its use of a symbol always wants that to be defined. In others only a call does.
pub(super) const RESOLVING_DIALECTS: [&str; 6] = ["emitc", "func", "llvm", "memref", "ml_program", "shard"];

/// The format for the directive `name` with these fields and strings.
pub(super) fn directive(dialect: &str, name: &str, fields: &[&str], strings: &str, is_anchor: bool) -> Option<String> {
    let matches =
        |it: &&(&str, &str, &str, &str)| (it.0.is_empty() || it.0 == dialect) && (it.1, it.2) == (name, strings);
    let template = DIRECTIVES.iter().find(matches)?.3;
    let mut format = template.replace("#^", if is_anchor { "^" } else { "" });
    for (position, field) in fields.iter().enumerate() {
        let placeholder = format!("#{position}");
        format.contains(&placeholder).then_some(())?;
        format = format.replace(&placeholder, &format!("${field}"));
    }
    (!format.contains('#') && (template.contains("#^") || !is_anchor)).then_some(format)
}
