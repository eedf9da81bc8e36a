//! Runs a compiled format as a printer, and checks that the parser would work out the types that it leaves out.

use opsmith_lean::Gather;
use smallvec::SmallVec;

use super::{Declined, Printed, Printer};
use crate::Type;
use crate::descriptor::Quantifier;
use crate::descriptor::storage::STRICT_MLIR;
use crate::text::Style;
use crate::text::format::{Directive, Format, Group, Slot, SlotIn, Step, are_counted_results, bit};

impl Printer<'_> {
    #[inline]
    pub(super) fn format(&mut self, format: &Format) -> Printed {
        self.frame.named = format.named_attributes;
        self.frame.printed |= self.frame.descriptor.result_sizes().map_or(0, bit);
        self.steps(format.steps)?;
        self.check_types(format)
    }

    pub(super) fn steps(&mut self, steps: &'static [Step]) -> Printed {
        for step in steps {
            match *step {
                Step::Literal(text) => match *text.as_bytes() {
                    [only] => self.out.push(only),
                    _ => _ = self.text(text),
                },
                Step::Space => self.out.push(b' '),
                Step::Newline => _ = self.newline(),
                Step::Field(slot, style) => self.slot(slot, style)?,
                Step::Fields(slots) => self.slots(slots, |printer, slot| printer.slot(slot, Style::Plain))?,
                Step::Types(slots) => {
                    let start = self.out.len();
                    self.types_of(slots)?;
                    if self.out.len() == start && self.wants_a_type(slots) {
                        return Err(Declined);
                    }
                }
                Step::FunctionalType(inputs, outputs) => self.functional_type(inputs, outputs)?,
                Step::Stripped(slot, of) => self.stripped(slot, of)?,
                Step::Mixed(values, numbers) => self.mixed(values, numbers)?,
                Step::Groups(values, sizes) => self.groups(values, sizes, false)?,
                Step::GroupTypes(values, sizes) => self.groups(values, sizes, true)?,
                Step::PropDict => self.prop_dict(),
                Step::AttrDict => _ = self.attr_dict(),
                Step::AttrDictWithKeyword => _ = self.attr_dict_with_keyword(),
                Step::SymbolName => _ = self.symbol_name(),
                Step::Struct(pairs) => self.pairs(pairs)?,
                Step::Optional(group) => self.group(group)?,
                Step::Oilist(clauses) => clauses.iter().try_for_each(|clause| self.group(clause))?,
                Step::Custom(Directive { print, .. }, arguments) => {
                    self.frame.arguments = arguments;
                    print(self.for_hook())?;
                    for &slot in arguments {
                        self.frame.typed |= self.type_bit(slot);
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the text is for MLIR, whose parser takes no empty list of types.
    #[cold]
    fn wants_a_type(&self, slots: &[Slot]) -> bool {
        let descriptor = self.frame.descriptor;
        descriptor.has(STRICT_MLIR) && slots.iter().any(|slot| slot.quantifier(descriptor) == Quantifier::Variadic)
    }

    fn group(&mut self, group: &Group) -> Printed {
        let is_there = group.anchors.iter().any(|&anchor| self.count(anchor) > 0 && !self.is_blockless(anchor));
        if !is_there {
            self.frame.regions += group.anchors.iter().filter(|&&anchor| self.is_blockless(anchor)).count();
        }
        self.steps(if is_there { group.then } else { group.otherwise })
    }

    /// Whether `slot` is a required region with no block, which the parser supplies.
    fn is_blockless(&self, slot: Slot) -> bool {
        let Slot::Region(field) = slot else { return false };
        let regions = &self.ir.regions(self.op())[self.region_range(field)];
        slot.quantifier(self.frame.descriptor) == Quantifier::One
            && regions.iter().all(|&region| self.ir.entry_block(region).is_none())
    }

    /// Writes several fields with commas between. The parser fills them in order, so there can be no gap.
    #[inline]
    fn slots(&mut self, slots: &[Slot], write: impl Fn(&mut Self, Slot) -> Printed) -> Printed {
        let (mut is_first, mut has_gap) = (true, false);
        for &slot in slots {
            if slot.quantifier(self.frame.descriptor) != Quantifier::One && self.count(slot) == 0 {
                has_gap = true;
                continue;
            }
            if has_gap {
                return Err(Declined);
            }
            if !std::mem::take(&mut is_first) {
                self.text(", ");
            }
            write(self, slot)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn type_bit(&self, slot: Slot) -> u64 {
        match slot {
            Slot::Operand(field) => bit(field),
            Slot::Result(field) => bit(self.frame.descriptor.operands().len() + field),
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn types_of(&mut self, slots: &[Slot]) -> Printed {
        let (mut is_first, mut has_gap) = (true, false);
        for &slot in slots {
            let values = self.values_of(slot);
            self.frame.typed |= self.type_bit(slot);
            if has_gap && !values.is_empty() && !are_counted_results(self.frame.descriptor, slots) {
                return Err(Declined);
            }
            // An operand's types are counted by its values, so only a missing result leaves a gap.
            has_gap |= values.is_empty() && matches!(slot, Slot::Result(_));
            for &value in values {
                if !std::mem::take(&mut is_first) {
                    self.text(", ");
                }
                self.ty(self.ir.value_type(value));
            }
        }
        Ok(())
    }

    fn functional_type(&mut self, inputs: &[Slot], outputs: &[Slot]) -> Printed {
        self.text("(").types_of(inputs)?;
        let count: usize = outputs.iter().map(|&slot| self.count(slot)).sum();
        let start = self.text(") -> ").out.len();
        self.types_of(outputs)?;
        if count != 1 || self.out[start] == b'(' {
            self.out.insert(start, b'(');
            self.text(")");
        }
        Ok(())
    }

    fn pairs(&mut self, pairs: &[(Slot, Style)]) -> Printed {
        let mut separator = "";
        for &(slot, style) in pairs {
            if self.count(slot) > 0 {
                let name = slot.name_in_text(self.frame.descriptor);
                self.text(std::mem::replace(&mut separator, ", ")).text(name).text(" = ").slot(slot, style)?;
            }
        }
        Ok(())
    }

    fn slot_at(&self, index: usize) -> Slot {
        index.checked_sub(self.frame.descriptor.operands().len()).map_or(Slot::Operand(index), Slot::Result)
    }

    /// Declines unless the parser would give every operand and result the type that it has.
    #[inline]
    fn check_types(&mut self, format: &Format) -> Printed {
        let (ir, descriptor) = (self.ir, self.frame.descriptor);
        let (first_result, count) =
            (descriptor.operands().len(), descriptor.operands().len() + descriptor.results().len());
        let all_results = (u64::MAX.checked_shr(64 - count as u32).unwrap_or(0)) & !bit(first_result).wrapping_sub(1);
        let left_out = (format.typed | all_results) & !self.frame.typed & !format.derived;
        if left_out != 0 && (0..count).any(|index| left_out & bit(index) != 0 && self.count(self.slot_at(index)) > 0) {
            return Err(Declined);
        }
        if format.derived == 0 {
            return Ok(());
        }
        let given = |index: usize| {
            let slot = Some(self.slot_at(index))
                .filter(|slot| format.typed & bit(index) != 0 && slot.quantifier(descriptor) == Quantifier::One);
            Some(ir.value_type(*self.values_of(slot?).first()?))
        };
        let mut types: SmallVec<[Option<Type>; 16]> = (0..count).map(given).gather();
        crate::rules::derive_for(ir, self.op(), &mut types);
        let mut derived = format.derived;
        let is_open =
            |index: usize| types[index].is_none() || self.slot_at(index).quantifier(descriptor) != Quantifier::One;
        if descriptor.extras.infer.is_some() && (first_result..count).any(|it| derived & bit(it) != 0 && is_open(it)) {
            let draft = crate::rules::infer_for(ir, self.for_hook().op(), &mut self.scratch).ok_or(Declined)?;
            for (field, index) in (first_result..count).enumerate() {
                let inferred = &draft.result_types[draft.result_range(ir, field)];
                let own = ir.types_of(self.values_of(Slot::Result(field)));
                if descriptor.results()[field].quantifier == Quantifier::One {
                    types[index] = types[index].or(inferred.first().copied());
                } else if derived & bit(index) == 0 || own.eq(inferred.iter().copied()) {
                    derived &= !bit(index);
                } else {
                    return Err(Declined);
                }
            }
            crate::rules::derive_for(ir, self.op(), &mut types);
        }
        let follows = |index: usize| {
            self.values_of(self.slot_at(index)).iter().all(|&value| Some(ir.value_type(value)) == types[index])
        };
        if (0..count).all(|index| derived & bit(index) == 0 || follows(index)) { Ok(()) } else { Err(Declined) }
    }
}
