//! Works out the least version, capabilities and extensions that a module can declare, and its interfaces.

mod capabilities;
mod versions;

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Op};
use opsmith_lean::sort_by_key;

use super::features::{Features, declared_capabilities};
use super::needs::{self, Need};
use super::survey::{Survey, Tables};
use super::{Shortfalls, TargetEnv, interfaces};
use crate::attrs::VceAttr;
use crate::enums::{self, Capability};
use crate::ops::ModuleOp;
use crate::{Module, Version};

/// How to infer a module's requirements.
pub(crate) struct Inference<'a> {
    /// What it must stay within.
    pub(crate) env: &'a TargetEnv,
    /// Whether its version may fall below the one that it declares.
    pub(crate) lowers_version: bool,
}

struct Solver<'a> {
    ir: &'a Ir,
    module: ModuleOp,
    env: &'a TargetEnv,
    /// What the module declared before. Of that, only what is sure to be needless goes.
    declared: Features,
    /// The capabilities that it named.
    declared_names: Vec<Capability>,
    chosen: Features,
    /// The capabilities to name, each with the op that called for it.
    named: Vec<(Capability, Op)>,
    faults: Vec<Diagnostic>,
}

impl Module {
    /// Declares the least capabilities and extensions that it needs, raises its version if it must, and adds to each
    /// entry point's interface the globals that it uses.
    ///
    /// It stays within the [target around it](TargetEnv::around), if it has one. After an error it is unchanged.
    pub fn infer_requirements(&mut self) -> Result<(), Error> {
        let env = &TargetEnv::around(self, self.op()).unwrap_or_default();
        self.infer(Inference { env, lowers_version: false })
    }

    /// Like [`Module::infer_requirements`], but within `env`, and with the least version even if that is lower.
    pub fn infer_requirements_for(&mut self, env: TargetEnv) -> Result<(), Error> {
        self.infer(Inference { env: &env, lowers_version: true })
    }

    fn infer(&mut self, inference: Inference<'_>) -> Result<(), Error> {
        self.verify_ops()?;
        let module = self.op();
        inference.run(self, module, &mut Tables::default())
    }
}

impl Inference<'_> {
    /// Replaces what `module` declares. After an error it is unchanged.
    pub(crate) fn run(&self, ir: &mut Ir, module: ModuleOp, tables: &mut Tables) -> Result<(), Error> {
        let survey = Survey::with_tables(ir, module, tables);
        let (chosen, capabilities) = self.solve(&survey)?;
        let interfaces = interfaces::completed(&survey, chosen.version);
        survey.give_back(tables);
        for (entry, interface) in interfaces {
            interfaces::set(ir, entry, &interface);
        }
        let extensions = chosen.sorted_extensions();
        let triple = VceAttr::get(ir, enums::Version::from_value(chosen.version.word()), &capabilities, &extensions);
        module.set_field(ir, "vce_triple", Some(triple));
        Ok(())
    }

    /// What to declare, and which of its capabilities to name.
    fn solve(&self, survey: &Survey<'_>) -> Result<(Features, Vec<Capability>), Error> {
        let (ir, module, env) = (survey.ir, survey.module, self.env);
        let triple = module.vce_triple(ir).and_then(|triple| Features::of_triple(ir, triple));
        let declared = triple.unwrap_or_else(|| Features::new(Version(1, 0)));
        let chosen = Features::new(if self.lowers_version { Version(1, 0) } else { declared.version });
        let (declared_names, named, faults) = (declared_capabilities(ir, module), Vec::new(), Vec::new());
        let mut solver = Solver { ir, module, env, declared, declared_names, chosen, named, faults };

        let mut needs = needs::of_module(survey, true);
        solver.choose_capabilities(survey, &mut needs);
        let of_capabilities = solver.needs_of_capabilities();
        solver.choose_version_and_extensions(&[&needs[..], &of_capabilities].concat());
        let mut capabilities = solver.names();
        sort_by_key(&mut capabilities, |capability| capability.value());
        Error::check(solver.faults)?;

        // Some lacks cannot be made good by declaring more, such as that of a memory model.
        let mut shortfalls = Shortfalls::new(ir, env, &solver.chosen);
        let mut faults = Vec::new();
        for fault in shortfalls.of_declarations(module, &capabilities) {
            faults.push(fault.at(ir, module));
        }
        for need in &needs {
            if let Some(fault) = shortfalls.of(need) {
                faults.push(fault.at(ir, need.op));
            }
        }
        Error::check(faults)?;
        Ok((solver.chosen, capabilities))
    }
}

impl Solver<'_> {
    /// Reports that the target cannot meet `need`, once for each op.
    fn refuse(&mut self, need: &Need, lack: Option<String>) {
        let (name, requirement, env) = (self.ir.descriptor(need.op).name(), need.requirement, self.env);
        let reason = lack.map_or(format!("it has no {requirement}"), |lack| format!("{requirement} needs {lack}"));
        if self.faults.iter().all(|fault| fault.op() != Some(need.op)) {
            let message = format!("{env} cannot support this '{name}': {reason}");
            self.faults.push(Diagnostic::new(ErrorKind::Availability, message).at(self.ir, need.op));
        }
    }
}
