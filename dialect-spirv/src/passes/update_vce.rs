//! `--spirv-update-vce`.

use opsmith_ir::{Diagnostic, ErrorKind, Pass};

use crate::TargetEnv;
use crate::target::Inference;
use crate::target::survey::Tables;

const LOWER: &str = "lower-version";

pub(super) fn pass() -> Pass {
    let summary = "Declare the least version, capabilities and extensions that each module needs";
    let pass = Pass::new("spirv-update-vce", summary, |ir, context| {
        if let Some(option) = context.option().filter(|&option| option != LOWER) {
            let message = format!("`--spirv-update-vce` has no option {option:?}; its one option is `{LOWER}`");
            return Err(Diagnostic::new(ErrorKind::Transform, message).into());
        }
        let tables = &mut Tables::default();
        crate::module::all_modules(ir).into_iter().try_for_each(|module| {
            let env = &TargetEnv::around(ir, module).unwrap_or_default();
            Inference { env, lowers_version: context.option().is_some() }.run(ir, module, tables)
        })
    });
    pass.with_option(LOWER)
}
