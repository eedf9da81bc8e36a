//! A run as an engine gets it, with everything checked, and the faults that engines report.

use opsmith_execution::{Kernel, Variable};
use opsmith_ir::{Diagnostic, ErrorKind, Op};
use opsmith_spirv::Module;

use crate::Slot;
use crate::shader::slot_of;

pub(crate) struct Job<'a> {
    /// It has been prepared.
    pub(crate) module: &'a Module,
    pub(crate) kernel: &'a Kernel,
    /// One for each of the kernel's globals.
    pub(crate) variables: &'a [Variable],
    /// One for each parameter of its function.
    pub(crate) arguments: Vec<Argument>,
    /// Copies of those that the shader uses, in which an engine leaves the results.
    pub(crate) buffers: Vec<Buffer>,
    /// Their product fits in 32 bits, and so does that of each with the size along its axis.
    pub(crate) groups: [u32; 3],
    pub(crate) group_size: [u32; 3],
    pub(crate) subgroup_size: u32,
    /// The most calls and branches back that an invocation may make.
    pub(crate) step_limit: u64,
    pub(crate) threads: usize,
    pub(crate) print: &'a (dyn Fn(&str) + Sync),
    /// Takes a number of workgroups that have just ended.
    pub(crate) progress: &'a (dyn Fn(u64) + Sync),
}

pub(crate) struct Buffer {
    pub(crate) slot: Slot,
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_writable: bool,
}

pub(crate) enum Argument {
    /// The bits of each leaf.
    Value(Vec<u64>),
    /// A pointer to the buffer at this position.
    Buffer(usize),
    /// A pointer to this many undefined bytes, which each workgroup has for itself.
    Workgroup(u32),
}

/// Why a run cannot start.
pub(crate) fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(ErrorKind::Execution, message)
}

/// The position along each axis of the `index`th of `counts`. The first axis counts fastest.
pub(crate) fn coordinates(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}

impl Job<'_> {
    pub(crate) fn group_count(&self) -> u32 {
        self.groups.iter().product()
    }

    /// How many a workgroup has.
    pub(crate) fn invocation_count(&self) -> u32 {
        self.group_size.iter().product()
    }

    /// The position of the buffer that stands for `variable`, if the client gives it.
    pub(crate) fn buffer_of(&self, variable: &Variable) -> Option<usize> {
        let slot = slot_of(variable)?;
        self.buffers.iter().position(|buffer| buffer.slot == slot)
    }

    /// Says that `op` has gone wrong in the invocation with these indices. `what` follows the op's name.
    pub(crate) fn fault(&self, op: Op, group: u32, local: u32, what: &str) -> Diagnostic {
        let (group, local) = (coordinates(group, self.groups), coordinates(local, self.group_size));
        let global = [0, 1, 2].map(|axis| group[axis] * self.group_size[axis] + local[axis]);
        let [global, local, group] = [global, local, group].map(|[x, y, z]| format!("({x}, {y}, {z})"));
        let fault = refusal(format!("'{}' {what}", self.module.descriptor(op).name())).at(self.module, op);
        fault.with_note(format!("in invocation {global}, which is {local} of workgroup {group}"))
    }

    /// Says that `op` would take an invocation past the step limit.
    pub(crate) fn out_of_steps(&self, op: Op, group: u32, local: u32) -> Diagnostic {
        let what = format!("is past the step limit of {} loop iterations and calls", self.step_limit);
        self.fault(op, group, local, &what).with_note("if the shader does end, raise the limit with --step-limit")
    }
}
