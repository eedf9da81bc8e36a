//! Gives each variable and buffer its place: in memory, or in rows.

use std::collections::BTreeMap;

use opsmith_execution::Owner;
use opsmith_ir::semantics::Scalar;
use opsmith_ir::{Diagnostic, ErrorKind, Op};

use super::{Compiler, Outcome, Term};
use crate::Slot;
use crate::interpreter::image::{Home, Instruction, Leaf, Name, Object};
use crate::job::Argument;

/// A variable that is kept in rows.
#[derive(Default)]
pub(super) struct Kept {
    size: u32,
    /// By offset.
    cells: BTreeMap<u32, Leaf>,
    /// The position of the instruction that makes it undefined.
    allocation: usize,
}

fn pointer_to(object: usize) -> Term {
    Term::Constant(Scalar::Opaque, (object as u64) << 32)
}

/// Takes room for `size` bytes from the end of memory that has `words`.
fn take(words: &mut usize, size: u32) -> usize {
    std::mem::replace(words, *words + size.div_ceil(4) as usize)
}

impl Compiler<'_> {
    fn object(&mut self, home: Home, size: u32, is_writable: bool, name: Name) -> usize {
        self.image.objects.push(Object { home, size, is_writable, address: 0, name });
        self.image.objects.len() - 1
    }

    /// Makes the objects of buffers, globals and arguments, and gives the leaves of the arguments.
    pub(super) fn declare_objects(&mut self) -> Vec<Term> {
        let job = self.job;
        self.object(Home::Workgroup(0), 0, false, Name::Null);
        for (position, buffer) in job.buffers.iter().enumerate() {
            self.object(Home::Shared(position), buffer.bytes.len() as u32, buffer.is_writable, Name::Slot(buffer.slot));
        }
        let aliased = job.variables.iter().filter(|it| matches!(it.owner, Owner::Workgroup { is_aliased: true, .. }));
        take(&mut self.image.workgroup_words, aliased.map(|variable| variable.shape.size).max().unwrap_or(0));
        for (variable, &global) in job.variables.iter().zip(&job.kernel.reach.globals) {
            let (size, name) = (variable.shape.size, Name::Variable(global.into()));
            let pointer = match &variable.owner {
                Owner::Binding(..) | Owner::PushConstants => pointer_to(job.buffer_of(variable).map_or(0, |at| at + 1)),
                Owner::Dispatch(bytes) => {
                    let home = Home::Shared(job.buffers.len() + self.image.constant_data.len());
                    self.image.constant_data.push(bytes.clone());
                    pointer_to(self.object(home, size, variable.is_writable, name))
                }
                Owner::Workgroup { contents, is_aliased } => {
                    let start = if *is_aliased { 0 } else { take(&mut self.image.workgroup_words, size) };
                    let object = self.object(Home::Workgroup(start), size, true, name);
                    self.image.initialized.extend(contents.clone().map(|bytes| (object as u32, bytes)));
                    pointer_to(object)
                }
                Owner::Invocation(_) => self.own_variable(global.into(), size),
            };
            self.terms.insert(variable.pointer, vec![pointer]);
        }
        let mut leaves = Vec::new();
        for (position, argument) in job.arguments.iter().enumerate() {
            match *argument {
                // A move takes its type from where it goes.
                Argument::Value(ref bits) => {
                    leaves.extend(bits.iter().map(|&bits| Term::Constant(Scalar::Int(64), bits)))
                }
                Argument::Buffer(buffer) => leaves.push(pointer_to(buffer + 1)),
                Argument::Workgroup(size) => {
                    let home = Home::Workgroup(take(&mut self.image.workgroup_words, size));
                    leaves.push(pointer_to(self.object(home, size, true, Name::Slot(Slot::Argument(position)))));
                }
            }
        }
        leaves
    }

    /// The pointer to a new variable that each invocation has for itself.
    pub(super) fn own_variable(&mut self, variable: Op, size: u32) -> Term {
        if !self.in_memory.contains(&variable) {
            self.kept.insert(variable, Kept { size, ..Kept::default() });
            return Term::Into(variable, 0);
        }
        let home = Home::Invocation(take(&mut self.image.invocation_words, size));
        pointer_to(self.object(home, size, true, Name::Variable(variable)))
    }

    /// Makes such a variable undefined.
    pub(super) fn allocate(&mut self, pointer: Term) {
        match pointer {
            Term::Into(variable, _) => {
                self.kept.entry(variable).or_default().allocation = self.image.instructions.len();
                self.emit(Instruction::Forget(Box::default()));
            }
            Term::Constant(_, bits) => self.emit(Instruction::Allocate((bits >> 32) as u32)),
            Term::Rows(_) | Term::Past(..) => unreachable!("a variable's place is known before the run"),
        }
    }

    pub(super) fn start_variables(&mut self) -> Outcome {
        self.held.clear();
        for (variable, &global) in self.job.variables.iter().zip(&self.job.kernel.reach.globals) {
            if let Owner::Invocation(code) = &variable.owner {
                self.op = global.into();
                self.allocate(self.terms[&variable.pointer][0]);
                self.code(code, &[variable.pointer])?;
            }
        }
        Ok(())
    }

    /// The rows for a scalar of a kept variable. There are none if it is out of bounds or overlaps another.
    pub(super) fn cell(&mut self, variable: Op, offset: u32, scalar: Scalar) -> Option<Leaf> {
        let (kept, end_of) =
            (&self.kept[&variable], |offset: u32, scalar: Scalar| offset.saturating_add(scalar.width().div_ceil(8)));
        let end = end_of(offset, scalar);
        match kept.cells.range(..end).next_back() {
            Some((&start, &leaf)) if start == offset && leaf.scalar == scalar => return Some(leaf),
            Some((&start, leaf)) if end_of(start, leaf.scalar) > offset => return None,
            _ if end > kept.size => return None,
            _ => {}
        }
        let leaf = self.fresh(scalar);
        self.image.rows[leaf.low as usize] = Some(variable);
        self.kept.get_mut(&variable)?.cells.insert(offset, leaf);
        Some(leaf)
    }

    pub(super) fn finish_objects(&mut self) -> Outcome {
        for Kept { cells, allocation, .. } in self.kept.values() {
            self.image.instructions[*allocation] = Instruction::Forget(cells.values().map(|leaf| leaf.low).collect());
        }
        let (last, mut next) = (self.translator.address().mask(), 0);
        self.image.gap = if last == u64::MAX { 1 << 31 } else { 1 << 12 };
        for object in &mut self.image.objects {
            object.address = next;
            next = (next + u64::from(object.size)).next_multiple_of(self.image.gap) + self.image.gap;
        }
        let message = "the buffers and variables do not fit in the 32-bit addresses of the module";
        if next > last { Err(Diagnostic::new(ErrorKind::Limit, message)) } else { Ok(()) }
    }
}
