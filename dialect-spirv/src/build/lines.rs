//! Turns the locations of ops into `OpLine`, which is all that a binary can hold of them.

use opsmith_ir::{Block, Error, Ir, Location, Op, Place, Trait, Value};
use opsmith_lean::{Gather, LeanMap};

use crate::ops::{Func, Line, LoopMerge, NoLine, SelectionMerge, SpecConstantOperation};
use crate::types::StringType;
use crate::{Instruction, Module};

const STARTS_LINE: Trait = Trait::named("StartsLine");

/// A file's name as a constant, a line and a column.
type Position = (Value, u32, u32);

/// The position that each location stands for, if any.
struct Positions(LeanMap<Location, Option<Position>>);

impl Module {
    /// Gives each instruction in a function the `OpLine` of its location, so that debuggers and drivers can name it.
    ///
    /// An op that has only the location of the Rust call that built it gets none. A block that has lines is left alone.
    pub fn insert_lines(&mut self) -> Result<(), Error> {
        let mut positions = Positions(self.caller_locations().map(|location| (location, None)).gather());
        let mut plain = Vec::new();
        for function in self.collect::<Func>() {
            for owner in self.walk(function) {
                for block in self.blocks_in(owner) {
                    if !self.is::<SpecConstantOperation>(owner)
                        && !self.ops(block).any(|op| self.has_trait(op, STARTS_LINE))
                    {
                        plain.push(block);
                    }
                }
            }
        }
        for block in plain {
            insert_in(self, block, &mut positions)?;
        }
        Ok(())
    }
}

fn insert_in(ir: &mut Ir, block: Block, positions: &mut Positions) -> Result<(), Error> {
    let mut current = None;
    for op in ir.ops(block).collect::<Vec<_>>() {
        if !ir.regions(op).is_empty() {
            // What follows a selection or a loop starts a block of the binary, and a line ends with its block.
            current = current.filter(|_| ir.is::<SpecConstantOperation>(op));
        } else if takes_line(ir, op) {
            let position = positions.of(ir, ir.location(op));
            match position {
                _ if position == current => {}
                Some((file, line, column)) => drop(Line::build(&mut ir.before(op), file, line, column)?),
                None => drop(NoLine::build(&mut ir.before(op))?),
            }
            current = position;
        }
    }
    Ok(())
}

/// Whether `op` is an instruction that a line may precede. None may part a merge instruction from its branch.
fn takes_line(ir: &Ir, op: Op) -> bool {
    let is_merge = |previous| ir.is::<SelectionMerge>(previous) || ir.is::<LoopMerge>(previous);
    ir.descriptor(op).payload::<Instruction>().is_some() && !ir.previous_op(op).is_some_and(is_merge)
}

impl Positions {
    fn of(&mut self, ir: &mut Ir, location: Location) -> Option<Position> {
        *self.0.entry(location).or_insert_with(|| {
            let Place::Text { file, line, column } = ir.place(location)? else { return None };
            let (string, file) = (StringType::get(ir), ir.string_attr(&file));
            Some((ir.intern_constant(string, file), line, column))
        })
    }
}
