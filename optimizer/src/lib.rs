//! An optimizer for SPIR-V: the passes of `opsmith-transforms`, and what they need to know of this dialect.
//!
//! ```
//! use opsmith_spirv::ir::Registry;
//! use opsmith_spirv::{Module, SpirvRegistry};
//!
//! let text = r#"spirv.module Logical GLSL450 {
//!   spirv.func @three() -> i32 "None" {
//!     %one = spirv.Constant 1 : i32
//!     %two = spirv.IAdd %one, %one : i32
//!     %three = spirv.IAdd %one, %two : i32
//!     spirv.ReturnValue %three : i32
//!   }
//! }"#;
//! let mut module = Module::parse(&Registry::spirv(), text)?;
//! assert!(opsmith_optimizer::optimize(&mut module)?);
//! assert!(module.to_string().contains("spirv.Constant 3 : i32"));
//! # Ok::<(), opsmith_spirv::ir::Error>(())
//! ```

mod composites;
mod debug_info;
mod dialect;
mod facts;
mod imperative;
mod plain_form;
mod pointers;
mod privates;
mod vectors;

use opsmith_ir::{Error, Ir, Pass, Patterns, Trait, View};
use opsmith_spirv::Module;
use opsmith_spirv::ops::ModuleOp;
pub use opsmith_transforms::Transform;
use opsmith_transforms::{Dialect, Plain, Transformer};

use crate::dialect::Spirv;
use crate::facts::AllTypes;

/// Runs all the optimizations, as `opsmith opt -O` does, and says whether anything changed.
pub fn optimize(module: &mut Module) -> Result<bool, Error> {
    let changed = transform(module, Transform::Optimize { budget: None })?;
    module.verify_ops().map(|()| changed)
}

/// The same, with `patterns` tried on each op in a function before it is folded and rewritten. It takes no workers.
pub fn optimize_with(module: &mut Module, patterns: &Patterns<'_>) -> Result<bool, Error> {
    let changed = transform_with(module, Transform::Optimize { budget: None }, Some(patterns))?;
    module.verify_ops().map(|()| changed)
}

/// Applies one pass to every module of a program, and says whether anything changed. The functions of modules other
/// than SPIR-V's get what their ops' specs allow.
pub fn transform(ir: &mut Ir, transform: Transform) -> Result<bool, Error> {
    transform_with(ir, transform, None)
}

fn transform_with(ir: &mut Ir, transform: Transform, patterns: Option<&Patterns<'_>>) -> Result<bool, Error> {
    let (mut pending, mut changed, types) = (Vec::from_iter(ir.root()), false, AllTypes::of(ir));
    let original = plain_form::is_needed(ir).then(|| ir.clone());
    while let Some(table) = pending.pop() {
        if let Some(module) = ir.cast::<ModuleOp>(table) {
            changed |= transform_module(ir, module, types, transform, patterns)?;
        } else if ir.has_trait(table, Trait::SymbolTable) {
            changed |= transformer(&Plain, patterns).run(ir, table, transform)?;
            pending.extend(ir.body_ops(table));
        }
    }
    if let Some(original) = original.filter(|_| !changed) {
        *ir = original;
    }
    Ok(changed)
}

/// Every pass, for a tool to offer as flags.
pub fn passes() -> Vec<Pass> {
    Transform::passes(transform)
}

/// Gives the functions of `module` flat blocks, as decoded ones have.
#[doc(hidden)]
pub fn flatten(ir: &mut Ir, module: ModuleOp) -> Result<(), Error> {
    if plain_form::is_needed(ir) {
        plain_form::enter(ir, module, &Transformer::new(&Spirv::new(ir, module, AllTypes::of(ir))))?;
    }
    Ok(())
}

fn transformer<'a>(dialect: &'a dyn Dialect, patterns: Option<&'a Patterns<'a>>) -> Transformer<'a> {
    patterns.into_iter().fold(Transformer::new(dialect), Transformer::with_patterns)
}

fn transform_module(
    ir: &mut Ir,
    module: ModuleOp,
    types: AllTypes,
    transform: Transform,
    patterns: Option<&Patterns<'_>>,
) -> Result<bool, Error> {
    let dialect = Spirv::new(ir, module, types);
    let mut transformer = transformer(&dialect, patterns);
    let had_regions = if plain_form::is_needed(ir) { plain_form::enter(ir, module, &transformer)? } else { Vec::new() };
    let changed = transformer.run(ir, module.id(), transform)?;
    for function in had_regions {
        if !ir.is_erased(function) {
            function.structurize(ir);
        }
    }
    Ok(changed)
}
