//! How many of each thing a module may have.

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Trait, Type, TypeData};
use opsmith_lean::LeanMap;

use super::Checker;
use crate::ops::{ModuleOp, Switch};
use crate::{Limit, TargetEnv};

impl Checker<'_> {
    pub(super) fn check_limits(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let most = self.env.limit(Limit::SwitchBranches);
        for switch in survey.all::<Switch>() {
            if switch.targets(ir).len() > most {
                self.fault(switch, format!("a switch can have at most {most} cases"));
            }
        }
        let most = self.env.limit(Limit::GlobalVariables);
        if let Some(global) = survey.globals.get(most) {
            self.fault(global.op, format!("a module can have at most {most} global variables"));
        }
        self.check_local_count();
        self.check_type_sizes();
    }

    fn check_local_count(&self) {
        let (survey, most) = (self.survey, self.env.limit(Limit::LocalVariables));
        if survey.with_trait(Trait::named("DeclaresVariable")).count() <= most {
            return;
        }
        let mut counts = LeanMap::new();
        for local in survey.locals() {
            let count = counts.entry(survey.function_around(local.op)).or_insert(0);
            *count += 1;
            if *count == most + 1 {
                self.fault(local.op, format!("a function can have at most {most} variables"));
            }
        }
    }

    fn check_type_sizes(&self) {
        let (ir, survey, mut depths) = (self.ir, self.survey, LeanMap::new());
        let (members, deepest) = (self.env.limit(Limit::StructMembers), self.env.limit(Limit::StructDepth));
        let parameters = self.env.limit(Limit::FunctionArguments);
        for &(ty, user) in &survey.types {
            let fault = |what: String| self.type_fault(ty, user, format!("{} {what}", self.type_name(ty)));
            if ir.cast_type::<crate::types::StructType>(ty).is_some() {
                let mut depth = 1;
                for part in survey.parts(ty) {
                    depth = depth.max(1 + depths.get(&part).unwrap_or(&0));
                }
                depths.insert(ty, depth);
                if depth - 1 == deepest {
                    fault(format!("nests structs more than {deepest} deep"));
                } else if self.limits_members() && survey.members(ty).len() > members {
                    fault(format!("has more than {members} members"));
                }
            } else if matches!(ir.type_data(ty), TypeData::Function { inputs, .. } if inputs.len() > parameters) {
                fault(format!("has more than {parameters} parameters"));
            }
        }
    }

    /// Whether the target has a limit of its own on members. The universal one is lifted by a capability.
    fn limits_members(&self) -> bool {
        self.env.limit(Limit::StructMembers) != Limit::StructMembers.universal()
    }

    /// Whether the target's own limit, and not a capability, decides whether `ty` has too many members.
    pub(super) fn decides_length_of(&self, ty: Type) -> bool {
        self.limits_members() && self.survey.members(ty).len() > Limit::StructMembers.universal()
    }
}

/// `known` is the bound of the binary that `module` was read from. Any other module has the bound that it is written with.
pub(super) fn check_id_bound(ir: &Ir, module: ModuleOp, known: Option<u32>, env: &TargetEnv) -> Result<(), Error> {
    let most = env.limit(Limit::IdBound);
    let bound = match known {
        _ if most == Limit::IdBound.universal() => return Ok(()),
        Some(bound) => bound,
        None => crate::binary::encode(ir)?.to_words()[3],
    };
    let fault = || Diagnostic::new(ErrorKind::Target, format!("the id bound is {bound}, but can be at most {most}"));
    if bound as usize > most { Err(fault().at(ir, module).into()) } else { Ok(()) }
}
