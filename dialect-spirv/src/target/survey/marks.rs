//! The decorations in each dictionary, read once.

use std::ops::Range;

use opsmith_ir::descriptor::{AttrKind, EnumerantDescriptor};
use opsmith_ir::{Attr, Holder, Ir, Type, Value};
use opsmith_lean::{Collection, LeanMap, stepwise};

use super::{Facts, Global, Survey};
use crate::decoration::{self, ALTERNATE_OPCODE, Decorated, Form};
use crate::enums::{BuiltIn, DecorationKind};

/// One decoration.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub(crate) enumerant: &'static EnumerantDescriptor,
    /// Its last parameter, where that is a number, an enumerant or a constant that cannot be specialized.
    pub(crate) number: Option<u32>,
    /// Its last parameter, where that is an id.
    pub(crate) value: Option<Value>,
    /// The kind of instruction that may be written for it.
    pub(crate) form: Form,
}

impl Mark {
    pub(crate) fn kind(self) -> DecorationKind {
        DecorationKind::from_value(self.enumerant.value())
    }
}

/// The decorations of one thing. Those of one kind are side by side.
#[derive(Clone, Copy)]
pub(crate) struct Marks<'a>(pub(crate) &'a [Mark]);

impl Marks<'_> {
    pub(crate) fn has(self, kind: DecorationKind) -> bool {
        self.0.iter().any(|mark| mark.kind() == kind)
    }

    pub(crate) fn number(self, kind: DecorationKind) -> Option<u32> {
        self.0.iter().find(|mark| mark.kind() == kind)?.number
    }

    /// An array's stride, given as a number or as an id.
    pub(crate) fn stride(self) -> Option<Mark> {
        self.any_of([DecorationKind::ArrayStride, DecorationKind::ArrayStrideIdEXT])
    }

    /// A member's offset, given as a number or as an id.
    pub(crate) fn offset(self) -> Option<Mark> {
        self.any_of([DecorationKind::Offset, DecorationKind::OffsetIdEXT])
    }

    fn any_of(self, kinds: [DecorationKind; 2]) -> Option<Mark> {
        self.0.iter().copied().find(|mark| kinds.contains(&mark.kind()))
    }

    pub(crate) fn built_in(self) -> Option<BuiltIn> {
        self.number(DecorationKind::BuiltIn).map(BuiltIn::from_value)
    }
}

#[derive(Default)]
pub(super) struct Table {
    marks: Vec<Mark>,
    by_dictionary: LeanMap<Attr, Range<u32>>,
}

impl Table {
    /// Reads `dictionary`, and says whether it holds any decoration.
    pub(super) fn add(&mut self, ir: &Ir, dictionary: Attr) -> bool {
        if self.by_dictionary.contains_key(&dictionary) {
            return true;
        }
        let start = self.marks.len();
        for (enumerant, value) in decoration::entries(ir, dictionary) {
            let kind = enumerant.parameters().last().map_or(AttrKind::Unit, |field| field.kind);
            let number =
                |attr| decoration::named_enumerant(ir, kind, attr).or(ir.as_unsigned(attr).map(|it| it as u32));
            let form = match Form::of(enumerant) {
                Form::Plain if kind == AttrKind::String && ir.entry(dictionary, ALTERNATE_OPCODE).is_some() => {
                    Form::Strings
                }
                usual => usual,
            };
            for given in decoration::unpack(ir, enumerant, value) {
                let value = given.last().and_then(|last| last.as_value());
                let held = value.and_then(|value| ir.constant_bits(value)).map(|bits| bits as u32);
                self.marks.push(Mark {
                    enumerant,
                    number: given.last().copied().and_then(number).or(held),
                    value,
                    form,
                });
            }
        }
        // Most dictionaries hold only a name, and are not worth remembering.
        if self.marks.len() > start {
            self.by_dictionary.insert(dictionary, start as u32..self.marks.len() as u32);
        }
        self.marks.len() > start
    }
}

impl Survey<'_> {
    /// The decorations in a dictionary of the module.
    pub(crate) fn marks_in(&self, dictionary: Attr) -> Marks<'_> {
        let range = self.marks.by_dictionary.get(&dictionary).map_or(0..0, |at| at.start as usize..at.end as usize);
        Marks(&self.marks.marks[range])
    }

    pub(crate) fn marks(&self, holder: impl Into<Holder>) -> Marks<'_> {
        self.marks_in(self.ir.attrs(holder))
    }

    pub(crate) fn type_marks(&self, ty: Type) -> Marks<'_> {
        self.marks_in(decoration::dictionary_of(self.ir, Decorated::Type(ty)))
    }

    pub(crate) fn member_marks(&self, ty: Type, position: usize) -> Marks<'_> {
        self.marks_in(decoration::dictionary_of(self.ir, Decorated::Member(ty, position)))
    }

    /// The built-in that `global` is, or those that its members are.
    pub(crate) fn built_ins_of(&self, global: &Global) -> impl Iterator<Item = BuiltIn> {
        let mut found = Vec::new();
        if let Some(data) = global.data
            && self.facts(data).has_any(Facts::BUILT_IN)
        {
            let block = self.without_arrays(data);
            for (position, _) in self.members(block) {
                found.add_all(self.member_marks(block, position).built_in());
            }
        }
        found.add_all(self.marks(global.op).built_in());
        stepwise(found.into_iter())
    }

    /// Block or BufferBlock, if `ty` is a struct that has one.
    pub(crate) fn block_kind(&self, ty: Type) -> Option<DecorationKind> {
        self.ir.cast_type::<crate::types::StructType>(ty)?;
        let marks = self.type_marks(ty);
        let given = [DecorationKind::Block, DecorationKind::BufferBlock].into_iter().find(|&kind| marks.has(kind));
        given.or(self.implied_blocks.contains(&ty).then_some(DecorationKind::Block))
    }
}
