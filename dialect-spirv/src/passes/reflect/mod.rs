//! Reflection: the entry points of a module, and what a client must give each.

mod descriptors;
mod model;
mod types;

use opsmith_ir::{Attr, Diagnostic, Error, Ir, Op, Parameter, Trait, Value};
use opsmith_lean::{Gather, LeanMap};

pub use self::model::*;
use self::types::Types;
use super::workgroup_size::{Size, is_size_constant, sized_function};
use crate::enums::{DecorationKind, ExecutionMode, StorageClass};
use crate::target::survey::{Global, Survey};
use crate::{Module, SpecValue, ops};

const HAS_WORKGROUPS: Trait = Trait::named("HasWorkgroups");

/// What a global is to a client.
enum Role {
    Input(Variable),
    Output(Variable),
    Descriptor(Descriptor),
    PushConstants(Variable),
    None,
}

impl Module {
    /// Describes its entry points, their resources and its specialization constants. Its ops must pass their checks, as
    /// those of a module that has been read do. It need not be valid for any target.
    pub fn reflect(&self) -> Result<Reflection, Error> {
        let survey = &Survey::new(self, self.op());
        let mut types = Types::new(survey);
        let roles = survey.globals.iter().map(|global| role_of(survey, global, &mut types));
        let roles = roles.collect::<Result<Vec<Role>, Diagnostic>>()?;
        // An entry point may reach many private variables, which are not described.
        let mut described = Vec::new();
        for (global, role) in survey.globals.iter().zip(&roles) {
            if !matches!(role, Role::None) && !described.contains(&global.class) {
                described.push(global.class);
            }
        }
        let (sizes, mut uses) =
            (WorkgroupSizes::new(survey, &mut types), survey.global_uses(&|class| described.contains(&class)));

        let (mut entry_points, mut is_used) = (Vec::new(), vec![false; roles.len()]);
        for entry in survey.all::<ops::EntryPoint>() {
            let (function, stage) = (entry.function(self), entry.execution_model(self));
            let mut used = survey.function_position(function).map_or(Vec::new(), |root| uses.of(root).to_vec());
            used.extend(entry.interface(self).iter().filter_map(|&listed| survey.global_position(listed)));
            used.sort_unstable();
            used.dedup();
            used.iter().for_each(|&position| is_used[position] = true);
            let Lists { inputs, outputs, descriptors, push_constants } = used.iter().map(|&at| &roles[at]).collect();
            let workgroup_size =
                sizes.of(self.resolve(function)).filter(|_| self.registry().marks(stage, HAS_WORKGROUPS));
            let name = entry.entry_name(self).to_owned();
            entry_points.push(EntryPoint { name, stage, workgroup_size, inputs, outputs, descriptors, push_constants });
        }
        let unused: Lists =
            roles.iter().zip(is_used).filter_map(|(role, is_used)| (!is_used).then_some(role)).collect();
        Ok(Reflection {
            entry_points,
            spec_constants: spec_constants(survey),
            unused_descriptors: unused.descriptors,
            unused_push_constants: unused.push_constants,
            structs: types.into_structs()?,
        })
    }
}

fn role_of(survey: &Survey<'_>, global: &Global, types: &mut Types<'_>) -> Result<Role, Diagnostic> {
    let mut variable = || {
        let field = types.field(survey.ir.attrs(global.op), global.data);
        field.map(|field| Variable { value: global.value, field }).map_err(|error| error.at(survey.ir, global.op))
    };
    Ok(match (global.class, descriptors::kind_of(survey, global)) {
        (StorageClass::Input, _) => Role::Input(variable()?),
        (StorageClass::Output, _) => Role::Output(variable()?),
        (StorageClass::PushConstant, _) => Role::PushConstants(variable()?),
        (_, Some(kind)) => Role::Descriptor(descriptors::describe(survey, global, kind, variable()?)),
        _ => Role::None,
    })
}

/// Some globals, by their roles and in order.
#[derive(Default)]
struct Lists {
    inputs: Vec<Variable>,
    outputs: Vec<Variable>,
    descriptors: Vec<Descriptor>,
    push_constants: Vec<Variable>,
}

impl<'a> FromIterator<&'a Role> for Lists {
    fn from_iter<I: IntoIterator<Item = &'a Role>>(roles: I) -> Lists {
        let mut lists = Lists::default();
        for role in roles {
            match role {
                Role::Input(variable) => lists.inputs.push(variable.clone()),
                Role::Output(variable) => lists.outputs.push(variable.clone()),
                Role::Descriptor(descriptor) => lists.descriptors.push(descriptor.clone()),
                Role::PushConstants(variable) => lists.push_constants.push(variable.clone()),
                Role::None => {}
            }
        }
        for variables in [&mut lists.inputs, &mut lists.outputs] {
            variables.sort_by_key(|Variable { field, .. }| (field.location.is_none(), field.location, field.component));
        }
        lists.descriptors.sort_by_key(|descriptor| (descriptor.set, descriptor.binding));
        lists
    }
}

/// The ways in which a module sizes workgroups.
struct WorkgroupSizes {
    /// The `WorkgroupSize` constant, which overrides every mode.
    constant: Option<[Count; 3]>,
    by_function: LeanMap<Value, [Count; 3]>,
}

impl WorkgroupSizes {
    fn new(survey: &Survey<'_>, types: &mut Types<'_>) -> Self {
        let ir = survey.ir;
        let constant = survey.decorated_ops.iter().find(|&&op| is_size_constant(ir, op));
        let constant = constant.map(|&op| match Size::of(ir, op) {
            Ok(Size::Fixed(extents)) => extents.map(|extent| Count::fixed(extent.into())),
            Ok(Size::Specialized(extents)) => extents.map(|extent| types.count(extent)),
            Err(_) => [Count { value: None, is_specializable: true, spec_id: None }; 3],
        });
        let plain = survey.all::<ops::ExecutionMode>().map(|op| (Op::from(op), op.execution_mode(ir)));
        let modes = plain.chain(survey.all::<ops::ExecutionModeId>().map(|op| (op.into(), op.execution_mode(ir))));
        let sizes = modes.filter_map(|(op, mode)| Some((sized_function(ir, op)?, extents_of(&mode, types)?)));
        WorkgroupSizes { constant, by_function: sizes.gather() }
    }

    fn of(&self, function: Value) -> Option<[Count; 3]> {
        self.constant.or(self.by_function.get(&function).copied())
    }
}

fn extents_of(mode: &ExecutionMode, types: &mut Types<'_>) -> Option<[Count; 3]> {
    let extents = mode.parameters().filter_map(|parameter| match *parameter {
        Parameter::Value(extent) => Some(types.count(extent)),
        _ => parameter.number().map(|extent| Count::fixed(extent.into())),
    });
    extents.collect::<Vec<_>>().try_into().ok()
}

fn spec_constants(survey: &Survey<'_>) -> Vec<SpecConstant> {
    let ir = survey.ir;
    let describe = |&op: &Op| {
        Some(SpecConstant {
            id: survey.marks(op).number(DecorationKind::SpecId)?,
            name: name_in(ir, ir.attrs(op)),
            ty: ir.value_type(ir.result(op)?),
            default: ir.cast(op).and_then(|scalar: ops::SpecConstant| SpecValue::of(ir, scalar.default_value(ir))),
        })
    };
    let mut all: Vec<SpecConstant> = survey.decorated_ops.iter().filter_map(describe).collect();
    all.sort_by_key(|constant| constant.id);
    all
}

/// Compilers give an empty name to what has none.
fn name_in(ir: &Ir, dictionary: Attr) -> Option<String> {
    ir.name_in(dictionary).filter(|name| !name.is_empty()).map(str::to_owned)
}

impl Count {
    const fn fixed(value: u64) -> Count {
        Count { value: Some(value), is_specializable: false, spec_id: None }
    }
}
