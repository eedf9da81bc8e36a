//! The ops that give a module its shape. None is one instruction, so none comes from the grammar.

mod aliases;
mod constants;
mod functions;
mod module;
mod regions;
mod switch;

pub use aliases::*;
pub use constants::*;
pub use functions::*;
pub use module::*;
use opsmith_ir::View;
use opsmith_ir::descriptor::DialectDescriptor;
pub use regions::*;

/// Every structural op, for the registry.
pub(crate) static DIALECT: DialectDescriptor = DialectDescriptor::new(
    &[
        ModuleOp::DESCRIPTOR,
        GlobalVariable::DESCRIPTOR,
        TypeAnnotation::DESCRIPTOR,
        Func::DESCRIPTOR,
        Graph::DESCRIPTOR,
        GraphOutputs::DESCRIPTOR,
        Constant::DESCRIPTOR,
        GlobalConstant::DESCRIPTOR,
        SpecConstant::DESCRIPTOR,
        SpecConstantComposite::DESCRIPTOR,
        SpecConstantOperation::DESCRIPTOR,
        Yield::DESCRIPTOR,
        AddressOf::DESCRIPTOR,
        ReferenceOf::DESCRIPTOR,
        SymbolAlias::DESCRIPTOR,
        Selection::DESCRIPTOR,
        Loop::DESCRIPTOR,
        Merge::DESCRIPTOR,
    ],
    &[],
);
