//! The settings and the data of one run, and the checks that come before it.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::thread;

use bytemuck::{NoUninit, Pod};
use opsmith_execution::{MAX_SIZE, MAX_SUBGROUP_SIZE, Shape, storage_of};
use opsmith_ir::{Diagnostic, Error, ErrorKind};
use opsmith_spirv::add_sources;
use opsmith_spirv::enums::StorageClass;

use crate::job::{Argument, Buffer, Job, refusal};
use crate::shader::slot_of;
use crate::{Contents, Shader, Slot, interpreter, llvm};

const DEFAULT_SUBGROUP_SIZE: u32 = 32;
const MAX_INVOCATIONS: u64 = 16384;

/// What carries a shader out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// It needs nothing installed, and reports undefined values too.
    #[default]
    Interpreter,
    /// It compiles the shader with the `lli` or `llc` that `OPSMITH_LLVM` names, or else with one on PATH.
    Llvm,
}

/// One run of a [`Shader`].
#[must_use = "a dispatch does nothing until it is run"]
pub struct Dispatch<'a> {
    shader: &'a Shader,
    groups: [u32; 3],
    data: Vec<(Slot, Data<'a>)>,
    engine: Engine,
    workgroup_size: Option<[u32; 3]>,
    subgroup_size: Option<u32>,
    step_limit: u64,
    threads: Option<NonZeroUsize>,
    print: Box<dyn Fn(&str) + Sync + 'a>,
    progress: Box<dyn Fn(u64) + Sync + 'a>,
}

enum Data<'a> {
    Shared(&'a [u8]),
    Mutable(&'a mut [u8]),
}

impl Data<'_> {
    fn bytes(&self) -> &[u8] {
        match self {
            Data::Shared(bytes) => bytes,
            Data::Mutable(bytes) => bytes,
        }
    }
}

impl<'a> Dispatch<'a> {
    /// The step limit of a dispatch that sets none.
    pub const DEFAULT_STEP_LIMIT: u64 = 4_000_000;

    pub(crate) fn new(shader: &'a Shader, groups: [u32; 3]) -> Self {
        Dispatch {
            shader,
            groups,
            data: Vec::new(),
            engine: Engine::default(),
            workgroup_size: None,
            subgroup_size: None,
            step_limit: Self::DEFAULT_STEP_LIMIT,
            threads: None,
            // If nothing reads the output any more, the run still counts.
            print: Box::new(|text| _ = io::stdout().write_all(text.as_bytes())),
            progress: Box::new(|_| {}),
        }
    }

    /// Gives the shader data to read, in place of any that `slot` had. A store to it is a fault.
    pub fn bind<T: NoUninit>(self, slot: impl Into<Slot>, data: &'a [T]) -> Self {
        self.with(slot.into(), Data::Shared(bytemuck::cast_slice(data)))
    }

    /// Gives it data to read and write.
    pub fn bind_mut<T: Pod>(self, slot: impl Into<Slot>, data: &'a mut [T]) -> Self {
        self.with(slot.into(), Data::Mutable(bytemuck::cast_slice_mut(data)))
    }

    fn with(mut self, slot: Slot, data: Data<'a>) -> Self {
        self.data.retain(|(other, _)| *other != slot);
        self.data.push((slot, data));
        self
    }

    /// Chooses the engine.
    pub fn engine(self, engine: Engine) -> Self {
        Dispatch { engine, ..self }
    }

    /// Sizes the workgroups of a kernel that does not. Without this they have one invocation.
    pub fn workgroup_size(self, size: [u32; 3]) -> Self {
        Dispatch { workgroup_size: Some(size), ..self }
    }

    /// Sizes subgroups, with a power of two up to 64. Without this they have 32 invocations, or what a kernel requires.
    pub fn subgroup_size(self, size: u32) -> Self {
        Dispatch { subgroup_size: Some(size), ..self }
    }

    /// Sets how many loop iterations and calls an invocation may make. Those that run together may be counted together.
    pub fn step_limit(self, step_limit: u64) -> Self {
        Dispatch { step_limit, ..self }
    }

    /// Sets how many workgroups run at once. Without this, one does for each core.
    pub fn threads(self, count: NonZeroUsize) -> Self {
        Dispatch { threads: Some(count), ..self }
    }

    /// Takes what the shader prints, which otherwise goes to standard output.
    pub fn on_print(self, print: impl Fn(&str) + Sync + 'a) -> Self {
        Dispatch { print: Box::new(print), ..self }
    }

    /// Is told the number of workgroups that have just ended, from any thread.
    pub fn on_progress(self, progress: impl Fn(u64) + Sync + 'a) -> Self {
        Dispatch { progress: Box::new(progress), ..self }
    }

    /// Runs it. After an error, no data has changed.
    pub fn run(mut self) -> Result<(), Error> {
        let mut job = self.job()?;
        let outcome = match self.engine {
            Engine::Interpreter => interpreter::run(&mut job),
            Engine::Llvm => llvm::run(&mut job),
        };
        outcome.map_err(|error| add_sources(job.module, error))?;
        for Buffer { slot, bytes, .. } in { job }.buffers {
            if let Some((_, Data::Mutable(data))) = self.data.iter_mut().find(|(other, _)| *other == slot) {
                data.copy_from_slice(&bytes);
            }
        }
        Ok(())
    }

    fn job(&self) -> Result<Job<'_>, Error> {
        let Shader { module, kernel, variables, parameters } = self.shader;
        let (group_size, subgroup_size) = (self.checked_group_size()?, self.checked_subgroup_size()?);
        let (mut buffers, mut errors) = (Vec::new(), Vec::new());
        for (variable, &global) in variables.iter().zip(&kernel.reach.globals) {
            let Some(slot) = slot_of(variable) else { continue };
            let added = self.add_buffer(&mut buffers, slot, Some(&variable.shape), variable.is_writable);
            errors.extend(added.err().map(|error| error.at(module, global)));
        }
        let mut arguments = Vec::new();
        for position in 0..parameters.len() {
            match self.argument(&mut buffers, position) {
                Ok(argument) => arguments.push(argument),
                Err(error) => errors.push(error.at(module, kernel.function)),
            }
        }
        let extra = self.data.iter().filter(|(slot, _)| matches!(slot, &Slot::Argument(at) if at >= parameters.len()));
        errors.extend(
            extra.map(|(slot, _)| refusal(format!("there is no {slot}: the entry point takes {}", parameters.len()))),
        );
        Error::check(errors)?;
        Ok(Job {
            module,
            kernel,
            variables,
            arguments,
            buffers,
            groups: if self.groups.contains(&0) { [0; 3] } else { self.groups },
            group_size,
            subgroup_size,
            step_limit: self.step_limit,
            threads: self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
            print: &*self.print,
            progress: &*self.progress,
        })
    }

    fn checked_group_size(&self) -> Result<[u32; 3], Diagnostic> {
        let size = match (self.shader.kernel.workgroup_size, self.workgroup_size) {
            (Some(own), Some(given)) if own != given => {
                return Err(refusal(format!("the entry point has workgroups of {own:?}, so they cannot be {given:?}")));
            }
            (own, given) => own.or(given).unwrap_or([1; 3]),
        };
        let product = |numbers: &[u32]| numbers.iter().fold(1u64, |all, &number| all.saturating_mul(number.into()));
        let limit = |message| Err(Diagnostic::new(ErrorKind::Limit, message));
        if !(1..=MAX_INVOCATIONS).contains(&product(&size)) {
            return limit(format!("a workgroup must have from 1 to {MAX_INVOCATIONS} invocations, but has {size:?}"));
        }
        let along_axes = [0, 1, 2].map(|axis| product(&[size[axis], self.groups[axis]]));
        if along_axes.into_iter().chain([product(&self.groups)]).any(|count| count > u32::MAX.into()) {
            return limit(format!(
                "there may be at most {} workgroups, and as many invocations along an axis",
                u32::MAX
            ));
        }
        Ok(size)
    }

    fn checked_subgroup_size(&self) -> Result<u32, Diagnostic> {
        let size = match (self.shader.kernel.subgroup_size, self.subgroup_size) {
            (Some(own), Some(given)) if own != given => {
                return Err(refusal(format!("the entry point requires subgroups of {own}, so they cannot be {given}")));
            }
            (own, given) => own.or(given).unwrap_or(DEFAULT_SUBGROUP_SIZE),
        };
        let message = || format!("a subgroup's size must be a power of two up to {MAX_SUBGROUP_SIZE}, but is {size}");
        (size.is_power_of_two() && size <= MAX_SUBGROUP_SIZE).then_some(size).ok_or_else(|| refusal(message()))
    }

    /// What has been given for `slot`, if that is enough for one `shape`.
    fn data(&self, slot: Slot, shape: Option<&Shape>) -> Result<&Data<'a>, Diagnostic> {
        let need = || match (shape, shape.and_then(Shape::tail)) {
            (Some(shape), Some((_, stride, _))) => {
                format!("{} bytes, and {stride} more for each element of its array", shape.extent)
            }
            (Some(shape), None) => format!("{} bytes", shape.extent),
            (None, _) => "the bytes that it points to".to_owned(),
        };
        let Some((_, data)) = self.data.iter().find(|(other, _)| *other == slot) else {
            return Err(refusal(format!("{slot} is missing: it needs {}", need())));
        };
        match data.bytes().len() {
            size if size > MAX_SIZE as usize => {
                Err(Diagnostic::new(ErrorKind::Limit, format!("{slot} may have at most {} MiB", MAX_SIZE >> 20)))
            }
            size if shape.is_some_and(|shape| size < shape.extent as usize) => {
                Err(refusal(format!("{slot} is too short: it has {size} bytes, and needs {}", need())))
            }
            _ => Ok(data),
        }
    }

    /// Gives its position.
    fn add_buffer(
        &self,
        buffers: &mut Vec<Buffer>,
        slot: Slot,
        shape: Option<&Shape>,
        is_writable: bool,
    ) -> Result<usize, Diagnostic> {
        let data = self.data(slot, shape)?;
        let position = buffers.iter().position(|buffer| buffer.slot == slot).unwrap_or_else(|| {
            buffers.push(Buffer { slot, bytes: data.bytes().to_vec(), is_writable: false });
            buffers.len() - 1
        });
        buffers[position].is_writable |= is_writable && matches!(data, Data::Mutable(_));
        Ok(position)
    }

    fn argument(&self, buffers: &mut Vec<Buffer>, position: usize) -> Result<Argument, Diagnostic> {
        let (ir, slot) = (&self.shader.module, Slot::Argument(position));
        match (storage_of(ir, ir.value_type(self.shader.parameter(position))), &self.shader.parameters[position]) {
            (None, Contents::One(shape)) => {
                let bytes = self.data(slot, Some(shape))?.bytes();
                if bytes.len() > shape.size as usize {
                    return Err(refusal(format!(
                        "{slot} is too long: it has {} bytes, and takes {}",
                        bytes.len(),
                        shape.size
                    )));
                }
                Ok(Argument::Value(shape.cells().into_iter().map(|cell| cell.read(bytes)).collect()))
            }
            (Some(StorageClass::Workgroup), _) => Ok(Argument::Workgroup(self.data(slot, None)?.bytes().len() as u32)),
            (_, Contents::One(shape)) => self.add_buffer(buffers, slot, Some(shape), false).map(Argument::Buffer),
            (class, _) => {
                self.add_buffer(buffers, slot, None, class != Some(StorageClass::UniformConstant)).map(Argument::Buffer)
            }
        }
    }
}
