//! `opsmith run`.

mod flags;
mod numbers;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use opsmith_ir::text::ParseOptions;
use opsmith_ir::{Error, Ir, Registry};
use opsmith_runner::{Dispatch, Engine, Shader, Slot};
use opsmith_spirv::Module;
use opsmith_spirv::ops::{EntryPoint, ModuleOp};

use self::flags::{Assignment, Typed};
use self::numbers::Layout;
use crate::failure::{Failure, Outcome};
use crate::input::{self, Input};
use crate::output;

const EXAMPLES: &str = "\
A SLOT is SET.BINDING, `push` for the push constants, or `arg0`, `arg1` and so on for a kernel's arguments.
Numbers are read and printed by the slot's type, or by a TYPE such as i8, u32 or f16.

Examples:
  opsmith run shader.spv --groups 8 --buffer 0.0=in.bin --zeros 0.1=1024 --save 0.1=out.bin
  opsmith run shader.spv --numbers 0.0=0..64 --numbers push=2.5 --print 0.0
  opsmith run kernel.spv --entry scale --groups 4 --numbers arg0=1,2,3,4 --numbers arg1=10 --print arg0:i32";

/// Run a compute shader, an OpenCL kernel or a `gpu` kernel on the CPU
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Run {
    /// A module, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The entry point, if there are several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// How many workgroups to run
    #[arg(long, value_name = "X[,Y,Z]", default_value = "1", value_parser = flags::extents)]
    groups: [u32; 3],
    /// Fill a slot with the bytes of a file
    #[arg(long, value_name = "SLOT=FILE", value_parser = flags::file)]
    buffer: Vec<(Slot, PathBuf)>,
    /// Fill a slot with numbers; 0..4 is 0,1,2,3 and 7*3 is 7,7,7
    #[arg(long, value_name = "SLOT[:TYPE]=LIST")]
    numbers: Vec<Assignment>,
    /// Fill a slot with this many zero bytes, or size a kernel's local memory
    #[arg(long, value_name = "SLOT=BYTES", value_parser = flags::size)]
    zeros: Vec<(Slot, usize)>,
    /// After the run, write the bytes of a slot to a file
    #[arg(long, value_name = "SLOT=FILE", value_parser = flags::file)]
    save: Vec<(Slot, PathBuf)>,
    /// After the run, print a slot
    #[arg(long, value_name = "SLOT[:TYPE]")]
    print: Vec<Typed>,
    /// Set specialization constants, each by its id or its name
    #[arg(long, value_name = "ID=VALUE,...")]
    specialize: Vec<String>,
    /// The size of a workgroup, for a kernel that has none [default: 1]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = flags::extents)]
    workgroup_size: Option<[u32; 3]>,
    /// The size of a subgroup: a power of two up to 64 [default: 32]
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    /// The most loop iterations and calls of one invocation
    #[arg(long, value_name = "N", default_value_t = Dispatch::DEFAULT_STEP_LIMIT)]
    step_limit: u64,
    /// How many workgroups run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// What runs it
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum EngineName {
    /// Needs nothing installed, and reports undefined values too
    #[default]
    Interpreter,
    /// Compiles the shader with an installed LLVM, and is faster on long runs
    Llvm,
}

impl Run {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        self.check_slots()?;
        let mut input = Input::read(&self.input)?;
        let shader = input.load(registry, &ParseOptions::for_file(&input.name)).and_then(|ir| self.shader(ir));
        let shader = shader.map_err(|error| input.fail(&error))?;
        let mut data = self.data(&shader)?;
        let layouts = self.print.iter().map(|&typed| Layout::new(&shader, typed).map_err(Failure::error));
        let layouts = layouts.collect::<Outcome<Vec<_>>>()?;
        self.dispatch(&shader, &mut data)?.map_err(|error| input.fail(&error))?;

        let bytes_of = |slot: Slot| data.iter().find(|it| it.0 == slot).map_or(&[][..], |it| &it.1);
        let mut files: Vec<(_, output::Content)> = Vec::new();
        for (slot, path) in &self.save {
            let bytes = bytes_of(*slot);
            match output::file(Some(path)) {
                Some(path) => files.push((path, Box::new(|out| out.write_all(bytes)))),
                None => output::write(None, bytes)?,
            }
        }
        for (typed, layout) in self.print.iter().zip(layouts) {
            output::write_with(None, |out| layout.print(out, bytes_of(typed.slot)))?;
        }
        output::write_files(files)
    }

    fn check_slots(&self) -> Outcome {
        let mut filled: Vec<Slot> = Vec::new();
        let numbers = self.numbers.iter().map(|it| it.target.slot);
        for slot in self.buffer.iter().map(|it| it.0).chain(numbers).chain(self.zeros.iter().map(|it| it.0)) {
            if filled.contains(&slot) {
                return Err(Failure::usage(format_args!("{slot} is filled twice")));
            }
            filled.push(slot);
        }
        let mut wanted = self.save.iter().map(|it| it.0).chain(self.print.iter().map(|it| it.slot));
        wanted.find(|slot| !filled.contains(slot)).map_or(Ok(()), |slot| {
            Err(Failure::error(format_args!("{slot} is missing: fill it with --buffer, --numbers or --zeros")))
        })
    }

    fn shader(&self, mut ir: Ir) -> Result<Shader, Error> {
        if ir.kinds().iter().any(|kind| kind.dialect() == "gpu") {
            opsmith_kernel::pass().run(&mut ir, None)?;
        }
        let mut apply = |name: &str, option: Option<&str>| {
            let pass = opsmith_spirv::passes::all().into_iter().find(|pass| pass.name() == name);
            pass.expect("the pass is built in").run(&mut ir, option).map(drop)
        };
        apply("spirv-lower-abi-attrs", None)?;
        if !self.specialize.is_empty() {
            apply("specialize", Some(&self.specialize.join(",")))?;
        }
        let Some(name) = &self.entry else { return Shader::new(&Module::from_ir(ir)?) };
        // Each `gpu.module` has become a module of its own.
        let has_entry = |&module: &ModuleOp| {
            ir.walk(module).filter_map(|op| ir.cast::<EntryPoint>(op)).any(|it| it.entry_name(&ir) == name)
        };
        let (chosen, others): (Vec<_>, Vec<_>) = ir.collect::<ModuleOp>().into_iter().partition(has_entry);
        others.into_iter().skip(usize::from(chosen.is_empty())).for_each(|module| ir.erase(module));
        Shader::named(&Module::from_ir(ir)?, name)
    }

    fn data(&self, shader: &Shader) -> Outcome<Vec<(Slot, Vec<u8>)>> {
        let files = self.buffer.iter().map(|(slot, path)| Ok((*slot, input::read_bytes(path)?.1)));
        let numbers = self.numbers.iter().map(|Assignment { target, list }| {
            let bytes = Layout::new(shader, *target).and_then(|layout| layout.parse(list));
            Ok((target.slot, bytes.map_err(Failure::error)?))
        });
        files.chain(numbers).chain(self.zeros.iter().map(|&(slot, size)| Ok((slot, vec![0; size])))).collect()
    }

    /// The inner error is about the shader.
    fn dispatch(&self, shader: &Shader, data: &mut [(Slot, Vec<u8>)]) -> Outcome<Result<(), Error>> {
        let style =
            ProgressStyle::with_template("Running {wide_bar} {pos}/{len} workgroups").map_err(Failure::error)?;
        let count = self.groups.iter().fold(1u64, |all, &count| all.saturating_mul(count.into()));
        let bar = ProgressBar::new(count).with_style(style).with_finish(ProgressFinish::AndClear);
        let failed_print = OnceLock::new();
        let print = |text: &str| _ = bar.suspend(|| output::print(text)).map_err(|failure| failed_print.set(failure));
        let engine = match self.engine {
            EngineName::Interpreter => Engine::Interpreter,
            EngineName::Llvm => Engine::Llvm,
        };
        let mut dispatch = shader.dispatch(self.groups).engine(engine).step_limit(self.step_limit);
        dispatch = dispatch.on_progress(|count| bar.inc(count)).on_print(print);
        dispatch = self.workgroup_size.into_iter().fold(dispatch, Dispatch::workgroup_size);
        dispatch = self.subgroup_size.into_iter().fold(dispatch, Dispatch::subgroup_size);
        dispatch = self.threads.into_iter().fold(dispatch, Dispatch::threads);
        let outcome = data.iter_mut().fold(dispatch, |dispatch, (slot, bytes)| dispatch.bind_mut(*slot, bytes)).run();
        failed_print.into_inner().map_or(Ok(outcome), Err)
    }
}
