//! `--spirv-update-vce`.

use opsmith_ir::{Diagnostic, Error, ErrorKind, Pass};

use crate::target::Inference;
use crate::target::survey::Tables;
use crate::{Module, TargetEnv};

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
            Inference { env, lowers_version: context.option().is_some(), completes_interfaces: false }
                .run(ir, module, tables)
        })
    });
    pass.with_option(LOWER)
}

impl Module {
    /// Declares the least capabilities and extensions that it needs, raises its version if it must, and adds to each
    /// entry point's interface the globals that it uses.
    ///
    /// It stays within the [target around it](TargetEnv::around), if it has one. After an error it is unchanged.
    pub fn infer_requirements(&mut self) -> Result<(), Error> {
        let env = &TargetEnv::around(self, self.op()).unwrap_or_default();
        self.infer(Inference { env, lowers_version: false, completes_interfaces: true })
    }

    /// Like [`Module::infer_requirements`], but within `env`, and with the least version even if that is lower.
    pub fn infer_requirements_for(&mut self, env: TargetEnv) -> Result<(), Error> {
        self.infer(Inference { env: &env, lowers_version: true, completes_interfaces: true })
    }

    fn infer(&mut self, inference: Inference<'_>) -> Result<(), Error> {
        self.verify_ops()?;
        let module = self.op();
        inference.run(self, module, &mut Tables::default())
    }
}
