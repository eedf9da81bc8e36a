//! An entry point that is ready to run, and what its client must give it.

use std::fmt;
use std::sync::Arc;

use opsmith_execution::{Form, Kernel, Owner, Shape, Translator, Variable, pointee_of, prepare, storage_of};
use opsmith_ir::semantics::Scalar;
use opsmith_ir::{Diagnostic, Error, Ir, Value};
use opsmith_spirv::enums::StorageClass;
use opsmith_spirv::ops::GlobalVariable;
use opsmith_spirv::{Module, add_sources};

use crate::Dispatch;
use crate::job::refusal;

/// A compute shader or an OpenCL kernel, which can be dispatched any number of times.
pub struct Shader {
    /// A prepared copy.
    pub(crate) module: Module,
    pub(crate) kernel: Kernel,
    /// One for each of the kernel's globals.
    pub(crate) variables: Vec<Variable>,
    /// What each parameter of the entry point takes.
    pub(crate) parameters: Vec<Contents>,
}

/// A place where a client gives a shader data. A set and a binding convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Slot {
    /// The buffer at a set and a binding.
    Binding(u32, u32),
    /// The push constants.
    PushConstants,
    /// A kernel's argument, by its position. The data is its value, or what it points to. For a pointer to local memory
    /// only the size counts.
    Argument(usize),
}

/// What a [`Slot`] holds.
#[derive(Clone, Debug)]
pub enum Contents {
    /// One of these.
    One(Arc<Shape>),
    /// Any number of these.
    Many(Arc<Shape>),
    /// Bytes of no type.
    Untyped,
}

impl From<(u32, u32)> for Slot {
    fn from((set, binding): (u32, u32)) -> Slot {
        Slot::Binding(set, binding)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Slot::Binding(set, binding) => write!(f, "binding {set}.{binding}"),
            Slot::PushConstants => f.write_str("the push constant block"),
            Slot::Argument(position) => write!(f, "argument {position}"),
        }
    }
}

impl Shader {
    /// The only compute entry point of `module`, with each specialization constant at its default. The module's ops must
    /// pass their checks, as those of one that has been read or built do.
    pub fn new(module: &Module) -> Result<Shader, Error> {
        Shader::find(module.clone(), None)
    }

    /// The entry point with this name.
    pub fn named(module: &Module, name: &str) -> Result<Shader, Error> {
        Shader::find(module.clone(), Some(name))
    }

    fn find(mut module: Module, name: Option<&str>) -> Result<Shader, Error> {
        prepare(&mut module)?;
        let kernel = Kernel::find(&module, name)?;
        let (variables, parameters) =
            interface(&module, &kernel).map_err(|error| add_sources(&module, error.into()))?;
        Ok(Shader { module, kernel, variables, parameters })
    }

    /// Begins a run of this many workgroups along each axis.
    pub fn dispatch<'a>(&'a self, groups: [u32; 3]) -> Dispatch<'a> {
        Dispatch::new(self, groups)
    }

    /// The module that it runs from.
    #[doc(hidden)]
    pub fn ir(&self) -> &Ir {
        &self.module
    }

    /// What the module declares `slot` to hold.
    #[doc(hidden)]
    pub fn contents(&self, slot: Slot) -> Option<Contents> {
        if let Slot::Argument(position) = slot {
            return self.parameters.get(position).cloned();
        }
        let mut translator = Translator::new(&self.module, self.module.op());
        let declared = self.kernel.reach.globals.iter().copied().chain(self.module.collect::<GlobalVariable>());
        let mut variables = declared.filter_map(|global| translator.variable(global).ok());
        variables.find(|variable| slot_of(variable) == Some(slot)).map(|variable| Contents::One(variable.shape))
    }

    pub(crate) fn parameter(&self, position: usize) -> Value {
        self.kernel.function.parameters(&self.module)[position]
    }
}

/// Where the client gives `variable`, if it does.
pub(crate) fn slot_of(variable: &Variable) -> Option<Slot> {
    match variable.owner {
        Owner::Binding(set, binding) => Some(Slot::Binding(set, binding)),
        Owner::PushConstants => Some(Slot::PushConstants),
        _ => None,
    }
}

fn interface(module: &Module, kernel: &Kernel) -> Result<(Vec<Variable>, Vec<Contents>), Diagnostic> {
    let (ir, mut translator): (&Ir, _) = (module, Translator::new(module, module.op()));
    let is_address = |&value: &Value| storage_of(ir, ir.value_type(value)) == Some(StorageClass::PhysicalStorageBuffer);
    let mut ops = kernel.reach.functions.iter().flat_map(|&function| ir.walk(function));
    if let Some(op) = ops.find(|&op| ir.operands(op).iter().any(is_address)) {
        return Err(refusal("a pointer into PhysicalStorageBuffer is not supported on the CPU").at(ir, op));
    }
    let mut variables = Vec::new();
    for &global in &kernel.reach.globals {
        let variable = translator.variable(global)?;
        if matches!((&variable.owner, &variable.shape.form), (Owner::Binding(..), Form::Run { .. })) {
            return Err(refusal("an array of buffers is not supported on the CPU").at(ir, global));
        }
        variables.push(variable);
    }
    let parameters = kernel.function.parameters(ir).iter().map(|&parameter| {
        let ty = ir.value_type(parameter);
        match (storage_of(ir, ty), pointee_of(ir, ty)) {
            (None, _) if translator.leaves(ty)?.contains(&Scalar::Opaque) => {
                Err(refusal("an argument that holds a pointer is not supported on the CPU"))
            }
            (None, _) => translator.shape(ty).map(Contents::One),
            (Some(StorageClass::Function), Some(pointee)) => translator.shape(pointee).map(Contents::One),
            (_, pointee) => {
                Ok(pointee.and_then(|ty| translator.shape(ty).ok()).map_or(Contents::Untyped, Contents::Many))
            }
        }
    });
    let parameters = parameters.collect::<Result<_, _>>().map_err(|error| error.at(ir, kernel.function))?;
    Ok((variables, parameters))
}
