//! The module, its variables and its entry points.

use opsmith_ir::{Ir, Op, Value};
use opsmith_macros::spirv_op;

use crate::ops::{EntryPoint, GraphEntryPointARM};

/// A SPIR-V module: one block of declarations and functions, with what it requires of a target.
#[spirv_op(
    name = "module",
    traits = [SymbolTable, IsolatedFromAbove, GraphRegion, SingleBlock, NoTerminator, NoRegionArguments, InMlir22],
    verify = crate::hooks::module::module,
    format = "(symbol($sym_name)^)? bare($addressing_model) bare($memory_model) (`requires` $vce_triple^)? \
              attr-dict-with-keyword $body",
    interfaces = [crate::ir::text::Staged],
)]
pub struct ModuleOp {
    addressing_model: Attr<AddressingModel>,
    memory_model: Attr<MemoryModel>,
    vce_triple: Option<Attr>,
    sym_name: Option<Attr<String>>,
    imports: Vec<Attr<String>>,
    body: Region,
}

/// A variable at module scope. Its type is a pointer, which gives its storage class.
#[spirv_op(
    traits = [Symbol, InModuleScope, DeclaresVariable, InMlir22],
    rules = [
        "storage(type) not in [Function, Generic] else \"a global variable cannot have the Function or Generic storage class\"",
        "pointee(type) is not Function",
        "type(initializer) == pointee(type)",
        "type(initializer) == data_type",
        "when present(data_type) then type is UntypedPointerKHR",
    ],
    verify = crate::hooks::memory::global_variable,
    encode = crate::binary::encode::hooks::global_variable,
    format = "symbol-name (`initializer` `(` $initializer^ `)`)? `` custom<crate::syntax::declarations::Bindings>() \
              attr-dict `:` type($type)",
)]
pub struct GlobalVariable {
    initializer: Option<Symbol>,
    data_type: Option<TypeParam<Data>>,
    r#type: Output<AnyPointer>,
}

/// Holds the name and decorations of a type that cannot carry them, since SPIR-V allows only one of it.
/// An empty one keeps a type that nothing else mentions.
#[spirv_op(
    traits = [InModuleScope],
    format = "$target attr-dict",
)]
pub struct TypeAnnotation {
    target: Attr,
}

impl EntryPoint {
    /// The function that it starts in.
    pub fn function(self, ir: &Ir) -> Value {
        self.r#fn(ir)
    }

    /// The name that a client asks for it by: its own, or else its function's.
    pub fn entry_name(self, ir: &Ir) -> &str {
        self.name(ir).or_else(|| ir.name(self.function(ir))).unwrap_or_default()
    }
}

impl GraphEntryPointARM {
    /// The graph that it runs.
    pub fn graph(self, ir: &Ir) -> Value {
        self.r#fn(ir)
    }

    /// The name that a client asks for it by: its own, or else its graph's.
    pub fn entry_name(self, ir: &Ir) -> &str {
        self.name(ir).or_else(|| ir.name(self.graph(ir))).unwrap_or_default()
    }
}

/// The name of either kind of entry point, with all its bytes: as text it ends at the first that is not UTF-8.
pub(crate) fn entry_name_of(ir: &Ir, entry: Op) -> Option<opsmith_ir::Attr> {
    ir.property(entry, ir.descriptor(entry).attribute_index("name")?).or_else(|| {
        let names = ir.attr(*ir.operands(entry).first()?, Ir::NAME)?;
        ir.as_array(names).map_or(Some(names), |names| names.first().copied())
    })
}
