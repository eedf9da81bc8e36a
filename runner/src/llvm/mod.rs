//! The engine that compiles a shader with an installed LLVM, and runs it in a process of its own.

mod memory;
mod runtime;
mod toolchain;

use std::io::{self, BufReader, Read, Seek, Write};
use std::process::{Child, Stdio};

use opsmith_ir::{Diagnostic, Error};
use opsmith_llvm::abi::{Failure, Field, Interface};
use opsmith_llvm::lower_kernel;

use self::memory::Memory;
use self::runtime::{EXHAUSTED, Kind, Message, batch};
use self::toolchain::{Toolchain, cannot_start, failure};
use crate::job::{Job, refusal};

pub(crate) fn run(job: &mut Job<'_>) -> Result<(), Error> {
    let (shader, interface) = lower_kernel(job.module, job.kernel)?;
    let (toolchain, mut memory) = (Toolchain::find().map_err(refusal)?, Memory::new(job, &interface)?);
    if job.group_count() == 0 {
        return Ok(());
    }
    let no_room = |error: io::Error| refusal(format!("the LLVM engine cannot make a temporary file: {error}"));
    let (folder, mut log) = (tempfile::tempdir().map_err(no_room)?, tempfile::tempfile().map_err(no_room)?);
    let text = shader + &runtime::text(job, &interface, &memory);
    let mut command = toolchain.build(&text, folder.path()).map_err(refusal)?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.try_clone().map_err(no_room)?);
    let mut child = Process(command.spawn().map_err(|error| refusal(cannot_start(command.get_program(), &error)))?);

    let mut fault = None;
    let outcome = converse(job, &interface, &mut memory, &mut child.0, &mut fault, folder);
    if let Some(message) = fault {
        return Err(describe(job, &interface, &message).into());
    }
    if outcome.is_ok() {
        memory.copy_back(job);
        return Ok(());
    }
    let (status, mut said) = (child.0.wait().map_err(|error| refusal(error.to_string()))?, Vec::new());
    let _ = log.rewind().and_then(|()| log.take(4096).read_to_end(&mut said));
    Err(refusal(match status.code() {
        Some(EXHAUSTED) => "the compiled shader cannot get the memory or the threads that it needs".to_owned(),
        _ => failure(command.get_program(), status, &said),
    })
    .into())
}

/// A child that does not outlive its run, not even if a callback panics.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Sends the buffers, and takes messages until the buffers come back. `fault` gets that of the first workgroup to fail.
fn converse(
    job: &Job<'_>,
    interface: &Interface,
    memory: &mut Memory,
    child: &mut Child,
    fault: &mut Option<Message>,
    folder: tempfile::TempDir,
) -> io::Result<()> {
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (mut output, mut folder) = (BufReader::new(output), Some(folder));
    input.write_all(&memory.bytes)?;
    drop(input);
    loop {
        let message = Message::read(&mut output)?;
        match message.kind {
            // From here on, a signal that ends a long run leaves no file behind.
            Kind::Started => drop(folder.take()),
            Kind::Advanced => (job.progress)(batch(job).min(u64::from(job.group_count()) - message.number)),
            Kind::Printed => {
                let mut words = vec![0u64; message.count as usize];
                output.read_exact(bytemuck::cast_slice_mut(&mut words))?;
                (job.print)(&interface.formats[message.number as usize].render(&words));
            }
            Kind::Failed if fault.as_ref().is_some_and(|other| group_of(job, other) < group_of(job, &message)) => {}
            Kind::Failed => *fault = Some(message),
            Kind::Finished if fault.is_some() => return Ok(()),
            Kind::Finished => return output.read_exact(memory.written()),
        }
    }
}

/// The index of the workgroup that a message is from.
fn group_of(job: &Job<'_>, message: &Message) -> u32 {
    let [x, y, z] = [Field::GroupX, Field::GroupY, Field::GroupZ].map(|field| message.field(field) as u32);
    (z * job.groups[1] + y) * job.groups[0] + x
}

fn describe(job: &Job<'_>, interface: &Interface, message: &Message) -> Diagnostic {
    let (failure, op) = interface.sites[message.number as usize];
    let (group, local) = (group_of(job, message), message.field(Field::LocalIndex) as u32);
    let what = match failure {
        Failure::StepLimit => return job.out_of_steps(op, group, local),
        Failure::OutOfBounds => "is out of bounds",
        Failure::ReadOnly => "writes to memory that is read-only",
        Failure::Misaligned => "is given an address that is not aligned to its size",
        Failure::Unreachable => "has been reached",
    };
    job.fault(op, group, local, what)
}
