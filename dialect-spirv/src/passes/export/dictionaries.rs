//! Leaves only the names and decorations that MLIR can write.

use opsmith_ir::descriptor::{AttrKind, EnumerantDescriptor};
use opsmith_ir::text::DEBUG_NAMES;
use opsmith_ir::{Attr, AttrData, Block, Ir, NamedAttr, Op, Trait, Value};

use super::report::Report;
use super::{ops_of, peer};
use crate::TargetEnv;
use crate::binary::{AFTER_OPS, TWIN};
use crate::decoration::ORDER;
use crate::decoration::{ALTERNATE_OPCODE, DECORATION, INDIRECT, entries, enumerant_of, key_of, named_enumerant};
use crate::enums::DecorationKind;
use crate::ops::{CompositeExtract, CompositeInsert, ModuleOp, SpecConstant, Undef};

/// Entries that only say how text or a binary was laid out.
const BOOKKEEPING: &[&str] = &[TWIN, AFTER_OPS, DEBUG_NAMES, ALTERNATE_OPCODE, ORDER];

const HINT: Trait = Trait::named("Hint");

/// What MLIR can give to the holder of a dictionary. Any other decoration is an error, unless it is a hint.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Room {
    /// The decorations that its serializer knows.
    Usual,
    /// Any decoration that it knows and that has at most one number.
    Member,
    /// This one, if any.
    Only(Option<DecorationKind>),
    /// None, but this one makes no difference here.
    NoneNeeded(DecorationKind),
}

/// The room of what only moves values, and so has no arithmetic to contract.
const MOVES_VALUES: Room = Room::NoneNeeded(DecorationKind::NoContraction);

/// One dictionary to filter.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The op to blame.
    pub(super) op: Op,
    /// What holders of its kind are called.
    pub(super) holders: &'static str,
    pub(super) room: Room,
}

pub(super) fn clean(ir: &mut Ir, module: ModuleOp, report: &mut Report) {
    for op in ops_of(ir, module) {
        let name = ir.attr(op, Ir::NAME).filter(|_| ir.has_trait(op, Trait::Symbol) && !is_constant(ir, op));
        let rest = if name.is_some() { ir.with_entry(ir.attrs(op), Ir::NAME, None) } else { ir.attrs(op) };
        let kept = site_of(ir, op).filter(ir, rest, report);
        let kept = if name.is_some() { ir.with_entry(kept, Ir::NAME, name) } else { kept };
        ir.set_attrs(op, kept);
        for block in ir.blocks_in(op).collect::<Vec<_>>() {
            clean_block(ir, op, block, report);
        }
    }
}

fn is_constant(ir: &Ir, op: Op) -> bool {
    ir.has_trait(op, Trait::ConstantLike) || ir.has_trait(op, Trait::Alias) || ir.is::<Undef>(op)
}

fn site_of(ir: &Ir, op: Op) -> Site {
    let (holders, room) = match () {
        _ if ir.is::<SpecConstant>(op) => ("constants", Room::Only(Some(DecorationKind::SpecId))),
        _ if is_constant(ir, op) || ir.has_trait(op, Trait::SpecConstantLike) => ("constants", Room::Only(None)),
        // MLIR's syntax for these two has no dictionary.
        _ if ir.is::<CompositeExtract>(op) || ir.is::<CompositeInsert>(op) => ("values", MOVES_VALUES),
        _ if ir.results(op).is_empty() => ("ops", Room::Only(None)),
        _ => ("values", Room::Usual),
    };
    Site { op, holders, room }
}

fn clean_block(ir: &mut Ir, op: Op, block: Block, report: &mut Report) {
    Site { op, holders: "blocks", room: Room::Only(None) }.filter(ir, ir.attrs(block), report);
    ir.set_attrs(block, Attr::EMPTY);
    let has_parameters = ir.has_trait(op, Trait::FunctionLike) && ir.body_block(op) == Some(block);
    for argument in ir.arguments(block).to_vec() {
        let (rest, chosen) = if has_parameters { split_parameter(ir, argument) } else { (ir.attrs(argument), None) };
        Site { op, holders: "arguments", room: MOVES_VALUES }.filter(ir, rest, report);
        let kept = ir.with_entry(Attr::EMPTY, INDIRECT, chosen);
        ir.set_attrs(argument, kept);
    }
}

/// The dictionary of a parameter without the one decoration that MLIR has room for, and that decoration.
fn split_parameter(ir: &mut Ir, parameter: Value) -> (Attr, Option<Attr>) {
    let dictionary = ir.attrs(parameter);
    if let Some(given) = ir.entry(dictionary, INDIRECT) {
        return (ir.with_entry(dictionary, INDIRECT, None), Some(given));
    }
    let written = entries(ir, dictionary).map(|(kind, _)| kind).filter(|kind| peer::writes_on_parameter(kind.name()));
    let Some(value) = written.min_by_key(|kind| kind.has(HINT)).map(EnumerantDescriptor::value) else {
        return (dictionary, None);
    };
    let key = key_of(ir, value).unwrap_or_default();
    (ir.with_entry(dictionary, &key, None), Some(ir.intern_attr(AttrData::Enum { descriptor: DECORATION, value })))
}

impl Site {
    /// What can stay of `dictionary`. A name cannot.
    pub(super) fn filter(self, ir: &mut Ir, dictionary: Attr, report: &mut Report) -> Attr {
        if dictionary == Attr::EMPTY {
            return dictionary;
        }
        let mut kept = Vec::new();
        for NamedAttr { name, value } in ir.entries(dictionary).to_vec() {
            let key = ir.as_str(name).unwrap_or_default();
            match enumerant_of(ir, key) {
                Some(kind) => {
                    kept.extend(self.decoration(ir, kind, value, report).map(|value| NamedAttr { name, value }))
                }
                None if key == Ir::NAME => report.dropped(self.op, format!("the names of {}", self.holders)),
                None if BOOKKEEPING.contains(&key) => {}
                None if key.starts_with("spirv.") && key != TargetEnv::ATTRIBUTE => {
                    report.lacks(ir, self.op, format!("way to serialize the attribute `{key}`"))
                }
                None => report.dropped(self.op, format!("the attribute `{key}`")),
            }
        }
        ir.dictionary(kept)
    }

    fn decoration(self, ir: &mut Ir, kind: &EnumerantDescriptor, given: Attr, report: &mut Report) -> Option<Attr> {
        let parameter = kind.parameters().first().map(|parameter| parameter.kind);
        let mut number = None;
        if let Some(parameter @ AttrKind::Enum(descriptor)) = parameter
            && let Some(value) = named_enumerant(ir, parameter, given)
            && matches!(self.room, Room::Usual | Room::Member)
        {
            let enumerant = ir.intern_attr(AttrData::Enum { descriptor, value });
            report.check_enumerant(ir, self.op, enumerant);
            number = Some(ir.i32_attr(value));
        }
        // A member's built-in is a number, and a variable's is a name.
        let value = number.filter(|_| self.room == Room::Member).unwrap_or(given);
        let is_simple = matches!(ir.attr_data(value), AttrData::Unit | AttrData::Int { .. });
        let fits = match self.room {
            Room::Usual => peer::writes(kind.name()),
            Room::Member => is_simple && peer::has_enumerant(DECORATION.name(), kind.value()),
            Room::Only(only) => only.is_some_and(|only| only.value() == kind.value()),
            Room::NoneNeeded(_) => false,
        };
        let is_needless = kind.has(HINT) || self.room == Room::NoneNeeded(DecorationKind::from_value(kind.value()));
        if !fits && is_needless {
            report.dropped(self.op, format!("the decoration {} of {}", kind.name(), self.holders));
        } else if !fits {
            report.lacks(ir, self.op, format!("way to write the decoration {} of {}", kind.name(), self.holders));
        }
        fits.then_some(value)
    }
}
