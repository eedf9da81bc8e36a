//! Names things in messages as their author knows them: by debug name and by source line.

use opsmith_ir::{Block, Diagnostic, Error, Ir, Op, Place, Trait, Type, Value};
use opsmith_lean::{Collection, LeanMap, LeanSet};

use super::Checker;
use crate::decoration::{Decorated, dictionary_of};
use crate::ops::EntryPoint;
use crate::types::StructType;

const STARTS_LINE: Trait = Trait::named("StartsLine");
const ENDS_LINE: Trait = Trait::named("EndsLine");

/// Adds to each diagnostic the source line and the function that its op is in.
pub fn add_sources(ir: &Ir, error: Error) -> Error {
    let mut lines = Lines::default();
    error.map(|diagnostic| {
        let Some(op) = diagnostic.op() else { return diagnostic };
        let function = ir.enclosing(op, Trait::FunctionLike).and_then(|function| name(ir, function.into()));
        match (lines.place_of(ir, op), function) {
            (Some(place), Some(function)) => with_place(diagnostic, place, &format!(", in the function @{function}")),
            (Some(place), None) => with_place(diagnostic, place, ""),
            (None, Some(function)) => diagnostic.with_note(format!("in the function @{function}")),
            (None, None) => diagnostic,
        }
    })
}

fn with_place(diagnostic: Diagnostic, place: Place, function: &str) -> Diagnostic {
    diagnostic.with_note_at(Some(place), format!("compiled from here{function}"))
}

/// The line op that applies to each op of the blocks that have been asked about.
#[derive(Default)]
struct Lines {
    blocks: LeanSet<Block>,
    by_op: LeanMap<Op, Op>,
}

impl Lines {
    fn place_of(&mut self, ir: &Ir, op: Op) -> Option<Place> {
        let block = ir.parent_block(op)?;
        if self.blocks.insert(block) {
            let mut current = None;
            for op in ir.ops(block) {
                if ir.has_trait(op, STARTS_LINE) {
                    current = Some(op);
                } else if ir.has_trait(op, ENDS_LINE) {
                    current = None;
                }
                self.by_op.add_all(current.map(|line| (op, line)));
                // A line's reach ends with the function that it comes before.
                current = current.filter(|_| !ir.has_trait(op, Trait::FunctionLike));
            }
        }
        place_in(ir, *self.by_op.get(&op)?)
    }
}

/// Reads a line op without its view, since the module may not have passed the verifier.
fn place_in(ir: &Ir, op: Op) -> Option<Place> {
    let operands = ir.operands(op);
    let (file, line, column) = if operands.len() == 1 {
        let number = |field| ir.as_unsigned(ir.property(op, field)?);
        (*operands.first()?, number(0)?, number(1)?)
    } else {
        let source = ir.defining_op(ir.resolve(*operands.first()?))?;
        (*ir.operands(source).first()?, ir.constant_bits(*operands.get(1)?)?, ir.constant_bits(*operands.get(3)?)?)
    };
    let file = ir.as_str(ir.constant_of(file)?)?.escape_debug().to_string();
    Some(Place::Text { file, line: line as u32, column: column as u32 })
}

fn name(ir: &Ir, holder: opsmith_ir::Holder) -> Option<String> {
    printable(ir.name(holder))
}

fn printable(name: Option<&str>) -> Option<String> {
    name.filter(|name| !name.is_empty()).map(|name| name.escape_debug().to_string())
}

impl Checker<'_> {
    /// "the variable @color", or for one with no name "the variable of type @Light" or "the variable".
    pub(super) fn variable(&self, op: Op) -> String {
        let data = self.ir.result(op).and_then(|result| self.survey.pointee(self.ir.value_type(result)));
        let of_type = data.and_then(|data| printable(self.ir.name_in(self.ir.type_attrs(data))));
        match (name(self.ir, op.into()), of_type) {
            (Some(name), _) => {
                format!("the variable {}{name}", if self.ir.has_trait(op, Trait::Symbol) { '@' } else { '%' })
            }
            (None, Some(of_type)) => format!("the variable of type `{of_type}`"),
            (None, None) => "the variable".to_owned(),
        }
    }

    /// `noun`, followed by the name of `value` if it has one.
    pub(super) fn named(&self, noun: &str, value: Value) -> String {
        let value = self.ir.resolve(value);
        let is_symbol = self.ir.defining_op(value).is_some_and(|op| self.ir.has_trait(op, Trait::Symbol));
        name(self.ir, value.into())
            .map_or(noun.to_owned(), |name| format!("{noun} {}{name}", if is_symbol { '@' } else { '%' }))
    }

    pub(super) fn entry_name(&self, entry: EntryPoint) -> String {
        format!("the {:?} entry point {:?}", entry.execution_model(self.ir), entry.entry_name(self.ir))
    }

    /// "the struct `Light`", or the type as text spells it.
    pub(super) fn type_name(&self, ty: Type) -> String {
        match printable(self.ir.name_in(self.ir.type_attrs(ty))) {
            Some(name) if self.ir.cast_type::<StructType>(ty).is_some() => format!("the struct `{name}`"),
            _ => {
                let mut last = self.last_shown.borrow_mut();
                last.take_if(|(shown, _)| *shown != ty);
                format!("the type {}", last.get_or_insert_with(|| (ty, self.ir.show_type(ty))).1)
            }
        }
    }

    /// "member 2 (`color`) of the struct `Light`".
    pub(super) fn member_name(&self, ty: Type, position: usize) -> String {
        let own = printable(self.ir.name_in(dictionary_of(self.ir, Decorated::Member(ty, position))));
        format!(
            "member {position}{} of {}",
            own.map_or(String::new(), |name| format!(" (`{name}`)")),
            self.type_name(ty)
        )
    }

    pub(super) fn op_name(&self, op: Op) -> String {
        format!("'{}'", self.ir.descriptor(op).name())
    }
}
