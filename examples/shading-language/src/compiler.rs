//! A shader's declarations and its entry point. The compiler makes one pass, and builds as it reads.

use opsmith_spirv::prelude::*;

use crate::tokens::Tokens;

const TARGET: TargetEnv = TargetEnv::Vulkan1_1;
const WORKGROUP_SIZE: u32 = 64;

/// What a name stands for.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Value(Value),
    /// A pointer.
    Variable(Value),
    /// A pointer to a block that holds an array of integers.
    Buffer(Value),
}

pub(crate) struct Compiler<'a> {
    pub(crate) tokens: Tokens<'a>,
    /// The names in scope, innermost last.
    pub(crate) names: Vec<(&'a str, Meaning)>,
    /// How many specialization ids, bindings, input locations and output locations have been given out.
    ids: u32,
    bindings: u32,
    inputs: u32,
    outputs: u32,
}

/// Compiles `source` to a valid module, whose lines name `file`.
pub(crate) fn compile(file: &str, source: &str) -> Result<Module, Error> {
    let (tokens, mut m) = (Tokens::new(file, source)?, Module::new(&Registry::spirv(), TARGET));
    let mut compiler = Compiler { tokens, names: Vec::new(), ids: 0, bindings: 0, inputs: 0, outputs: 0 };
    while !matches!(compiler.tokens.peek(), "fragment" | "compute") {
        compiler.declaration(&mut m)?;
    }
    compiler.entry_point(&mut m)?;
    m.insert_lines()?;
    m.infer_requirements()?;
    m.verify(TARGET)?;
    Ok(m)
}

impl Compiler<'_> {
    fn declaration(&mut self, m: &mut Module) -> Result<(), Error> {
        let keyword = self.tokens.peek();
        if !["spec", "const", "texture", "buffer", "in", "out"].contains(&keyword) {
            return Err(self.tokens.error("expected a declaration, `fragment` or `compute`"));
        }
        self.tokens.take();
        let ty = if matches!(keyword, "in" | "out") { self.ty(m)? } else { Type::NONE };
        let name = self.tokens.name()?;
        let meaning = match keyword {
            "spec" => {
                self.tokens.expect("=")?;
                let default = self.literal(m)?;
                Meaning::Value(m.spec_constant(name, next(&mut self.ids), default)?)
            }
            "const" => {
                self.tokens.expect("=")?;
                Meaning::Value(m.spec_op(|b| self.expression(b))?)
            }
            "texture" => {
                let texture = m.sampled_image(Type::F32, ImageSettings::texture(Dim::Dim2D));
                Meaning::Variable(self.descriptor(m, name, StorageClass::UniformConstant, texture)?)
            }
            "buffer" => {
                let int = m.type_of::<i32>();
                let items = m.runtime_array(int);
                let block = m.block_struct("Buffer", &[("items", items)], Layout::Std430)?;
                Meaning::Buffer(self.descriptor(m, name, StorageClass::StorageBuffer, block)?)
            }
            "in" => interface(m, name, StorageClass::Input, ty, next(&mut self.inputs))?,
            _ => interface(m, name, StorageClass::Output, ty, next(&mut self.outputs))?,
        };
        self.names.push((name, meaning));
        self.tokens.expect(";")
    }

    fn ty(&mut self, m: &mut Module) -> Result<Type, Error> {
        let ty = match self.tokens.peek() {
            "float" => Type::F32,
            "vec2" => m.type_of::<[f32; 2]>(),
            "vec3" => m.type_of::<[f32; 3]>(),
            "vec4" => m.type_of::<[f32; 4]>(),
            _ => return Err(self.tokens.error("expected `float` or a vector type")),
        };
        self.tokens.take();
        Ok(ty)
    }

    fn descriptor(&mut self, m: &mut Module, name: &str, class: StorageClass, ty: Type) -> Result<Value, Error> {
        let global = m.global(name, class, ty)?;
        m.decorate(global, [Decoration::DescriptorSet(0), Decoration::Binding(next(&mut self.bindings))]);
        Ok(global)
    }

    fn entry_point(&mut self, m: &mut Module) -> Result<(), Error> {
        let main = m.func("main", &[], None)?;
        if self.tokens.take() == "fragment" {
            m.entry_point(ExecutionModel::Fragment, main, [ExecutionMode::OriginUpperLeft])?;
        } else {
            m.entry_point(ExecutionModel::GLCompute, main, [ExecutionMode::LocalSize(WORKGROUP_SIZE, 1, 1)])?;
            let ty = m.type_of::<[i32; 3]>();
            let global = m.global("invocation", StorageClass::Input, ty)?;
            m.decorate(global, [Decoration::BuiltIn(BuiltIn::GlobalInvocationId)]);
            let b = &mut m.body(main);
            let id = Load::build(b, global)?;
            self.names.push(("invocation", Meaning::Value(CompositeExtract::build(b, id, &[0])?)));
        }
        let b = &mut m.body(main);
        self.block(b)?;
        if !b.is_terminated() {
            Return::build(b)?;
        }
        if self.tokens.peek().is_empty() { Ok(()) } else { Err(self.tokens.error("expected the end of the file")) }
    }
}

fn interface(m: &mut Module, name: &str, class: StorageClass, ty: Type, location: u32) -> Result<Meaning, Error> {
    let global = m.global(name, class, ty)?;
    m.decorate(global, [Decoration::Location(location)]);
    Ok(Meaning::Variable(global))
}

fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}
