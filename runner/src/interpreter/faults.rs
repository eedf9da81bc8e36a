//! What can go wrong in an invocation, and the words for it.

use opsmith_ir::{Diagnostic, Ir, Op};
use opsmith_spirv::add_sources;

use super::datum::Cause;
use super::image::{Name, Object};
use super::wave::Wave;
use crate::job::coordinates;

/// What has gone wrong at a wave's instruction, and in which lane. It is boxed to keep the results of instructions small.
pub(super) struct Fault(Box<(usize, Trouble)>);

pub(super) enum Trouble {
    Undefined(Use, Cause),
    OutOfBounds {
        object: Object,
        offset: i32,
        size: u64,
        writes: bool,
    },
    ReadOnly(Name),
    /// The invocation with this index in the workgroup has not come too.
    OnlySome {
        absent: u32,
    },
    Unreachable,
    OutOfSteps,
}

/// What a value must be defined for.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Branch,
    Address,
    Size,
    Store(Name),
}

impl Fault {
    #[cold]
    pub(super) fn new(lane: usize, trouble: Trouble) -> Fault {
        Fault(Box::new((lane, trouble)))
    }
}

pub(super) fn describe(wave: &Wave<'_>, group: u32, Fault(fault): Fault) -> Diagnostic {
    let (job, op, (lane, trouble)) = (wave.run.job, wave.op(), *fault);
    let (ir, local): (&Ir, _) = (job.module, wave.first + lane as u32);
    let fault = |op, what: &str| job.fault(op, group, local, what);
    match trouble {
        Trouble::OutOfSteps => job.out_of_steps(op, group, local),
        Trouble::Unreachable => fault(op, "has been reached"),
        Trouble::ReadOnly(name) => fault(op, &format!("writes to {}, which is read-only", spelled(ir, name))),
        Trouble::OnlySome { absent } => {
            let [x, y, z] = coordinates(absent, job.group_size);
            fault(
                op,
                &format!("is a barrier that only some invocations reach: ({x}, {y}, {z}) of the workgroup does not"),
            )
        }
        Trouble::OutOfBounds { object: Object { name: Name::Null, .. }, .. } => {
            fault(op, "is out of bounds: its pointer is null, or is no address of a variable or a buffer")
        }
        Trouble::OutOfBounds { object, offset, size, writes } => {
            let (verb, name) = (if writes { "writes" } else { "reads" }, spelled(ir, object.name));
            fault(
                op,
                &format!(
                    "is out of bounds: it {verb} {size} bytes at offset {offset} of {name}, which has {}",
                    object.size
                ),
            )
        }
        Trouble::Undefined(Use::Address, Cause::Index { op: chain, index, count }) => {
            let limit = if index < 0 { String::new() } else { format!(", and must be less than {count}") };
            let what = format!("is out of bounds: the index is {index}{limit}");
            with_note_on(ir, fault(op, &what), chain, "takes that index")
        }
        Trouble::Undefined(purpose, cause) => {
            let what = match purpose {
                Use::Branch => "branches on an undefined value".to_owned(),
                Use::Address => "has an undefined address".to_owned(),
                Use::Size => "has an undefined size".to_owned(),
                Use::Store(name) => format!("stores an undefined value to {}", spelled(ir, name)),
            };
            match cause {
                // The mistake is where the value is made, so that comes first.
                Cause::Operands(origin) => {
                    with_note_on(ir, fault(origin, "is undefined for its operands"), op, &format!("then {what}"))
                }
                Cause::Inactive { op: origin, lane } => {
                    let fault =
                        fault(origin, &format!("is undefined: it reads from invocation {lane}, which is not active"));
                    with_note_on(ir, fault, op, &format!("then {what}"))
                }
                Cause::Index { op: chain, index, .. } => with_note_on(
                    ir,
                    fault(op, &what),
                    chain,
                    &format!("has taken the index {index}, which is out of bounds"),
                ),
                Cause::Unwritten(name) => {
                    fault(op, &format!("{what}: it comes from {}, read before it was written", spelled(ir, name)))
                }
                Cause::Declared => fault(op, &format!("{what}: it comes from an `OpUndef` or the like")),
            }
        }
    }
}

/// Adds what another op has to do with it, at its line of source if it has one.
fn with_note_on(ir: &Ir, fault: Diagnostic, other: Op, what: &str) -> Diagnostic {
    let located = add_sources(ir, Diagnostic::error("").at(ir, other).into());
    let located = &located.diagnostics()[0];
    let place = located.notes().iter().find_map(Diagnostic::place).or(located.place());
    fault.with_note_at(place.cloned(), format!("'{}' {what}", ir.descriptor(other).name()))
}

fn spelled(ir: &Ir, name: Name) -> String {
    match name {
        Name::Null => "null".to_owned(),
        Name::Slot(slot) => slot.to_string(),
        Name::Variable(op) => match (ir.name(op).filter(|name| !name.is_empty()), ir.place(ir.location(op))) {
            (Some(name), _) => format!("the variable `{}`", name.escape_debug()),
            (None, Some(place)) => format!("the variable at {place}"),
            (None, None) => "a variable".to_owned(),
        },
    }
}
