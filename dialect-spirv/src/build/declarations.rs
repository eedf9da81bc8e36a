//! A new module, and its globals, functions and entry points.

use opsmith_ir::{Attr, Builder, Draft, Error, Ir, Location, Parameter, Registry, Type, Value, View};
use opsmith_lean::Gather;

use crate::attrs::VceAttr;
use crate::enums::{
    AddressingModel, Capability, Decoration, DecorationKind, ExecutionMode, ExecutionModel, FunctionControl,
    MemoryModel, StorageClass, Version,
};
use crate::ops::{self, EntryPoint, ExecutionModeId, Func, GlobalVariable, ModuleOp};
use crate::target::survey::Survey;
use crate::{Client, Decorations, Module, SpirvTypes, TargetEnv};

impl Module {
    /// An empty module of the newest version that `env` takes: a 64-bit kernel for OpenCL, and otherwise a shader.
    ///
    /// It declares only the capabilities that say so. [`Module::infer_requirements`] adds what its code comes to need.
    pub fn new(registry: &Registry, env: TargetEnv) -> Module {
        let (addressing, memory, capabilities) = match env.client() {
            Some(Client::OpenCL) => {
                (AddressingModel::Physical64, MemoryModel::OpenCL, &[Capability::Addresses, Capability::Kernel][..])
            }
            _ => (AddressingModel::Logical, MemoryModel::GLSL450, &[Capability::Shader][..]),
        };
        let mut ir = Ir::empty(registry);
        let crate::Version(major, minor) = env.version();
        let version = Version::from_value(u32::from_be_bytes([0, major, minor, 0]));
        let triple = VceAttr::get(&mut ir, version, capabilities, &[]);
        let mut draft = Draft::new(ModuleOp::DESCRIPTOR, Location::UNKNOWN);
        let body = ir.create_region();
        ir.append_block(body);
        draft.regions.push(body);
        let op = ModuleOp::wrap(ir.create_op(&draft));
        op.set_addressing_model(&mut ir, addressing);
        op.set_memory_model(&mut ir, memory);
        op.set_vce_triple(&mut ir, Some(triple));
        crate::module::set_root(&mut ir, op.id());
        Module::decoded(ir, op, Vec::new())
    }

    /// Sets its addressing model. [`Module::infer_requirements`] adds what that needs.
    pub fn set_addressing_model(&mut self, model: AddressingModel) {
        self.op().set_addressing_model(self, model);
    }

    /// Sets its memory model. [`Module::infer_requirements`] adds what that needs.
    pub fn set_memory_model(&mut self, model: MemoryModel) {
        self.op().set_memory_model(self, model);
    }

    /// A builder at the end of the module, for any op that stands at module scope.
    pub fn module_scope(&mut self) -> Builder<'_> {
        let body = self.op().body(self);
        let block = self.entry_block(body).unwrap_or_else(|| self.append_block(body));
        self.at_end(block)
    }

    /// Adds a global variable that holds a `ty`, and returns the pointer to it, which any function may use.
    #[track_caller]
    pub fn global(&mut self, name: &str, storage: StorageClass, ty: Type) -> Result<Value, Error> {
        let pointer = self.pointer(storage, ty);
        let global = GlobalVariable::build_as(&mut self.module_scope(), pointer)?;
        self.set_name(global, name);
        Ok(global)
    }

    /// Adds a function with an empty body. Fill it through [`Module::body`].
    #[track_caller]
    pub fn func(&mut self, name: &str, parameters: &[Type], result: Option<Type>) -> Result<Func, Error> {
        let ty = self.function_type(parameters, result.as_slice());
        let symbol = Func::build_as(&mut self.module_scope(), ty, FunctionControl::None)?;
        let function: Func = self.defined_by(symbol).expect("the function that was just built");
        self.set_name(function, name);
        let body = function.body(self);
        let entry = self.append_block(body);
        for &parameter in parameters {
            self.add_argument(entry, parameter);
        }
        Ok(function)
    }

    /// A builder at the end of the last block of `function`.
    pub fn body(&mut self, function: Func) -> Builder<'_> {
        let body = function.body(self);
        let block = self.last_block(body).unwrap_or_else(|| self.append_block(body));
        self.at_end(block)
    }

    /// Makes `function` an entry point under its own name. [`Module::infer_requirements`] lists its interface.
    #[track_caller]
    pub fn entry_point(
        &mut self,
        model: ExecutionModel,
        function: Func,
        modes: impl IntoIterator<Item = ExecutionMode>,
    ) -> Result<EntryPoint, Error> {
        let (symbol, builder) = (function.result(self), &mut self.module_scope());
        let entry_point = EntryPoint::build(builder, model, symbol, &[])?;
        for mode in modes {
            if mode.parameters().any(|parameter| matches!(parameter, Parameter::Value(_))) {
                ExecutionModeId::build(builder, symbol, mode)?;
            } else {
                ops::ExecutionMode::build(builder, symbol, mode)?;
            }
        }
        Ok(entry_point)
    }
}

impl ModuleOp {
    /// Sets or clears one of its attribute fields.
    pub(crate) fn set_field(self, ir: &mut Ir, name: &str, value: Option<Attr>) {
        let field = ModuleOp::DESCRIPTOR.attribute_index(name).expect("a field of the module op");
        ir.set_property(self.id(), field, value);
    }
}

impl EntryPoint {
    /// The globals that its function and all that this calls use, in the module's order. Each call walks the module.
    pub fn globals(self, ir: &Ir) -> Vec<GlobalVariable> {
        let Some(module) = ir.parent_op(self.id()).and_then(|parent| ir.cast(parent)) else { return Vec::new() };
        let survey = Survey::new(ir, module);
        let Some(function) = survey.function_position(self.function(ir)) else { return Vec::new() };
        let mut uses = survey.global_uses(&|_| true);
        uses.of(function).iter().map(|&position| GlobalVariable::wrap(survey.globals[position].op)).gather()
    }
}

impl Func {
    /// Its parameters.
    pub fn parameters(self, ir: &Ir) -> &[Value] {
        ir.body_block(self).map_or(&[], |entry| ir.arguments(entry))
    }
}

impl GlobalVariable {
    /// Its `DescriptorSet` decoration.
    pub fn descriptor_set(self, ir: &Ir) -> Option<u32> {
        ir.decoration_number(self, DecorationKind::DescriptorSet)
    }

    /// Sets its `DescriptorSet` decoration.
    pub fn set_descriptor_set(self, ir: &mut Ir, set: u32) {
        ir.decorate(self, [Decoration::DescriptorSet(set)]);
    }

    /// Its `Binding` decoration.
    pub fn binding(self, ir: &Ir) -> Option<u32> {
        ir.decoration_number(self, DecorationKind::Binding)
    }

    /// Sets its `Binding` decoration.
    pub fn set_binding(self, ir: &mut Ir, binding: u32) {
        ir.decorate(self, [Decoration::Binding(binding)]);
    }
}
