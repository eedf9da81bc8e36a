//! What OpenCL and OpenGL ask of a module beyond what specs say in `unsupported_in`.

use opsmith_ir::{Diagnostic, Enumeration, ErrorKind, Trait};

use super::Checker;
use crate::Version;
use crate::enums::{Capability, DecorationKind};
use crate::target::features::{availability_of, capability_name, declared_capabilities};

const ARRIVALS: [(Trait, Version); 3] = [
    (Trait::named("InOpenCL1_2"), Version(1, 2)),
    (Trait::named("InOpenCL2_0"), Version(2, 0)),
    (Trait::named("InOpenCL2_2"), Version(2, 2)),
];

impl Checker<'_> {
    pub(super) fn check_opencl_capabilities(&self) {
        let (env, registry) = (self.env, self.ir.registry());
        // A device lists its own, and an extension or a user's spec brings others.
        let is_of_core = |&capability: &Capability| {
            Capability::DESCRIPTOR.own_enumerant(capability.value()).is_some()
                && availability_of(registry, capability).extensions.iter().all(|it| !self.features.has_extension(it))
                && !env.is_one_device()
                && env.allows_capability(capability)
        };
        for capability in declared_capabilities(self.ir, self.survey.module).into_iter().filter(is_of_core) {
            let has_arrived =
                ARRIVALS.iter().any(|&(mark, first)| self.is(capability, mark) && first <= env.client_version);
            let condition = if !has_arrived
                || env.is_embedded() && self.is(capability, Trait::named("InFullProfileOnly"))
            {
                ""
            } else if self.is(capability, Trait::named("GoesWithImages")) && !self.features.has(Capability::ImageBasic)
            {
                " without ImageBasic"
            } else {
                continue;
            };
            let message =
                format!("{env} does not support the capability {}{condition}", capability_name(registry, capability));
            self.report(self.survey.module, Diagnostic::new(ErrorKind::Availability, message));
        }
    }

    pub(super) fn check_opengl_bindings(&self) {
        let survey = self.survey;
        let mut is_used = vec![false; survey.globals.len()];
        for function in survey.callees_first(self.entries.list.iter().map(|entry| entry.function)).0 {
            for &(global, _) in &survey.functions[function].globals {
                is_used[global] = true;
            }
        }
        for (global, _) in survey.globals.iter().zip(is_used).filter(|&(_, is_used)| is_used) {
            let is_block = global.data.is_some_and(|data| survey.block_kind(survey.without_arrays(data)).is_some());
            let is_bound = survey.marks(global.op).has(DecorationKind::Binding);
            if is_block && !is_bound && self.is(global.class, Trait::named("Descriptor")) {
                self.fault(global.op, format!("in OpenGL, {} needs the decoration Binding", self.variable(global.op)));
            }
        }
    }
}
