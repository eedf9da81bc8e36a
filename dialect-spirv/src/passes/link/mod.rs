//! Linking: joins modules into one.

mod duplicates;
mod imports;
mod like_types;
mod requirements;
mod side_by_side;
mod sizes;

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Op, Type, Value, View};
use opsmith_lean::{Collection, Gather, LeanMap};

use self::requirements::Requirements;
use super::substitute::substitute;
use super::upgrade;
use crate::enums::{Capability, DecorationKind, ExecutionModeKind};
use crate::ops::{EntryPoint, ExecutionModeId, GraphEntryPointARM, ModuleOp};
use crate::structure::entry_name_of;
use crate::target::complete_interfaces;
use crate::target::features::availability_of;
use crate::target::survey::Tables;
use crate::{Decorations, Module, TargetEnv, Version};

/// What [`Module::link`] made.
#[non_exhaustive]
pub struct Linked {
    /// The joined module.
    pub module: Module,
    /// What deserves a look.
    pub warnings: Vec<Diagnostic>,
}

/// Choices for [`Module::link_with`]. By default all are off.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Makes a module that takes part in no further link, as Vulkan asks: it has no exports and no `Linkage`
    /// capability, and an import that nothing exports is an error.
    pub executable: bool,
    /// Lets the parameters of an imported function point to other types than its export's, and casts the arguments.
    pub allow_pointer_mismatch: bool,
}

/// What is to stand for what, once the inputs are side by side.
#[derive(Default)]
struct Substitutions {
    values: LeanMap<Value, Value>,
    /// Each leads to one that was made earlier, and in the end to the one that stands for all that are like it.
    types: LeanMap<Type, Type>,
    erased: Vec<Op>,
}

impl Module {
    /// Joins `first` and `others`, which share a registry, into one module.
    ///
    /// It unites their requirements, brings older inputs up to the newest version, resolves imports against exports,
    /// and merges the globals, specialization constants and functions that are the same in several. Imports that
    /// nothing exports stay. It refuses different memory models, entry points of one name and model, two exports of one
    /// name, an import of another type than its export, and valid inputs that would make an invalid whole.
    pub fn link(first: &Module, others: &[Module]) -> Result<Linked, Error> {
        Module::link_with(first, others, LinkOptions::default())
    }

    /// Like [`Module::link`], with `options`.
    pub fn link_with(first: &Module, others: &[Module], options: LinkOptions) -> Result<Linked, Error> {
        let inputs: Vec<&Module> = [first].into_iter().chain(others).collect();
        Error::check(others.iter().filter_map(|other| different_models(first, other)).collect())?;
        let mut requirements = Requirements::of(&inputs)?;
        let (mut module, ops) = side_by_side::copy(&inputs);
        let (op, ir) = (module.op(), &mut *module);
        check_entry_points(ir, &ops.concat(), options)?;
        if let Some(requirements) = &requirements {
            // The upgrade comes first, so that a buffer is one thing in an old input and a new one.
            requirements.declare(ir, op);
            upgrade::upgrade(ir, op, requirements.oldest, requirements.version);
        }
        let warnings = join(ir, op, &ops, options)?;
        if let Some(requirements) = &mut requirements {
            finish(ir, op, requirements, options)?;
        }
        module.verify_ops()?;
        check_whole(&module, &inputs)?;
        Ok(Linked { module, warnings })
    }
}

/// Makes one program of the ops of several inputs.
fn join(ir: &mut Ir, module: ModuleOp, inputs: &[Vec<Op>], options: LinkOptions) -> Result<Vec<Diagnostic>, Error> {
    let mut substitutions = Substitutions::default();
    duplicates::merge(ir, module, inputs, &mut substitutions);
    let mismatched = imports::resolve(ir, &inputs.concat(), options, &mut substitutions)?;
    let warnings = sizes::keep_apart(ir, inputs, &substitutions)?;
    substitutions.apply(ir, module);
    mismatched.into_iter().try_for_each(|function| imports::cast_arguments(ir, function))?;
    if options.executable {
        for op in inputs.concat() {
            if !ir.is_erased(op) {
                ir.undecorate(op, DecorationKind::LinkageAttributes);
            }
        }
    }
    Ok(warnings)
}

/// Does what depends on the whole program.
fn finish(ir: &mut Ir, module: ModuleOp, requirements: &mut Requirements, options: LinkOptions) -> Result<(), Error> {
    if ir.body_block(module).is_some_and(|body| ir.ops(body).any(|op| ir.is::<ExecutionModeId>(op))) {
        let first = availability_of(ir.registry(), ExecutionModeKind::LocalSizeId).min_version;
        requirements.version = first.into_iter().fold(requirements.version, Ord::max);
    }
    if options.executable {
        requirements.drop_linkage(ir);
    }
    requirements.declare(ir, module);
    // While there is linkage, other modules rely on the types, and Vulkan takes no part.
    if requirements.has(ir, Capability::Shader) && !requirements.has(ir, Capability::Linkage) {
        // The inputs of an executable may have come from earlier links, which put this off.
        let oldest = if options.executable { Version(1, 0) } else { requirements.oldest };
        upgrade::upgrade_for_vulkan(ir, module, oldest, requirements.version)?;
    }
    complete_interfaces(ir, module, requirements.version, &mut Tables::default());
    Ok(())
}

impl Substitutions {
    /// Drops the definition `op`, and lets `kept` serve its users.
    fn replace(&mut self, ir: &Ir, op: Op, kept: Op) {
        self.values.add_all(ir.result(op).zip(ir.result(kept)));
        self.erased.push(op);
    }

    fn value(&self, value: Value) -> Value {
        std::iter::successors(Some(value), |value| self.values.get(value).copied()).last().unwrap_or(value)
    }

    fn apply(&self, ir: &mut Ir, module: ModuleOp) {
        if self.erased.is_empty() {
            return;
        }
        self.erased.iter().for_each(|&op| ir.erase(op));
        let values = self.values.iter().map(|(&old, &new)| (old.into(), new.into()));
        let types = self.types.iter().map(|(&old, &new)| (old.into(), new.into()));
        substitute(ir, module, values.chain(types).gather());
    }
}

fn different_models(first: &Module, other: &Module) -> Option<Diagnostic> {
    let models =
        |module: &Module| format!("{:?} {:?}", module.op().addressing_model(module), module.op().memory_model(module));
    let (ours, theirs) = (models(first), models(other));
    (ours != theirs).then(|| {
        let error = Diagnostic::new(ErrorKind::Transform, format!("cannot link a {theirs} module to a {ours} one"));
        error
            .at(other, other.op())
            .with_note_at(first.place(first.location(first.op().id())), "the other module is here")
    })
}

fn check_entry_points(ir: &Ir, ops: &[Op], options: LinkOptions) -> Result<(), Error> {
    let (mut seen, mut errors) = (LeanMap::new(), Vec::new());
    for &op in ops {
        let model = ir.cast::<EntryPoint>(op).map(|entry| format!("{:?}", entry.execution_model(ir)));
        let Some(model) = model.or_else(|| ir.is::<GraphEntryPointARM>(op).then(|| "graph".to_owned())) else {
            continue;
        };
        let name = entry_name_of(ir, op).map(|name| ir.show_attr(name)).unwrap_or_default();
        let message = format!("there are two {model} entry points called {name}");
        errors.extend(seen.insert((model, name), op).map(|earlier| clash(ir, op, earlier, message)));
    }
    if options.executable && seen.is_empty() {
        errors.push(Diagnostic::new(ErrorKind::Transform, "an executable needs an entry point, but no module has one"));
    }
    Error::check(errors)
}

/// Refuses a whole that breaks a rule which each of its inputs keeps, as when a compute shader comes to call a
/// function that takes derivatives.
fn check_whole(whole: &Module, inputs: &[&Module]) -> Result<(), Error> {
    for env in [TargetEnv::default(), TargetEnv::Vulkan1_4] {
        if let Err(error) = whole.verify(env.clone())
            && inputs.iter().all(|input| input.verify(env.clone()).is_ok())
        {
            return Err(
                error.map(|fault| fault.with_note(format!("each input is valid for {env}, but not all together")))
            );
        }
    }
    Ok(())
}

/// A diagnostic at `op` that also points at `other`, so that it names both files.
fn clash(ir: &Ir, op: Op, other: Op, message: String) -> Diagnostic {
    Diagnostic::new(ErrorKind::Transform, message)
        .at(ir, op)
        .with_note_at(ir.place(ir.location(other)), "the other is here")
}
