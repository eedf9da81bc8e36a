//! Tests of the SPIR-V dialect through its public API.

mod instances;
mod rules;

use opsmith_spirv::ir::Registry;
use opsmith_spirv::ops::*;

fn registry() -> Registry {
    let r = Registry::new().with_built_in(&opsmith_spirv::DIALECT);
    r.with::<ModuleOp>()
        .unwrap()
        .with::<Func>()
        .unwrap()
        .with::<GlobalVariable>()
        .unwrap()
        .with::<SpecConstant>()
        .unwrap()
        .with::<Constant>()
        .unwrap()
        .with::<GlobalConstant>()
        .unwrap()
        .with::<SpecConstantComposite>()
        .unwrap()
        .with::<AddressOf>()
        .unwrap()
        .with::<ReferenceOf>()
        .unwrap()
        .with::<SymbolAlias>()
        .unwrap()
        .with::<TypeAnnotation>()
        .unwrap()
}
