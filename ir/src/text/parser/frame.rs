//! Collects the parts of one op, type or attribute, in whatever order the text has them.

use opsmith_lean::{Collection, sort_by_key};

use super::attrs::Entry;
use super::{Operand, Parsed, Parser};
use crate::descriptor::{Category, Quantifier};
use crate::text::format::{Slot, bit};
use crate::text::{OPAQUE, Style};
use crate::{Attr, AttrData, Block, Descriptor, Diagnostic, Draft, Location, Region, Type, TypeData, Value};

/// The parts read so far. Frames are reused, so that an op costs no allocation.
pub(super) struct Frame {
    pub(super) draft: Draft,
    pub(super) start: usize,
    pub(super) uses: Vec<Use>,
    /// The type of each operand field and then of each result field, where one type covers the field.
    pub(super) types: Vec<Option<Type>>,
    /// The results of optional and variadic fields.
    pub(super) results: Vec<(usize, Type)>,
    /// Each successor's field, and its part of `successor_arguments`.
    pub(super) successors: Vec<(usize, Block, std::ops::Range<usize>)>,
    pub(super) successor_arguments: Vec<Value>,
    pub(super) regions: Vec<(usize, Region)>,
    pub(super) entries: Vec<Entry>,
    /// A bit for each attribute field that the text has given, even if as its default or as an empty list.
    pub(super) given: u64,
    pub(super) symbol_name: Option<(Attr, usize)>,
    /// The arguments of the custom directive being read.
    pub(super) arguments: &'static [Slot],
    /// What a hook has made of a type or attribute by itself.
    pub(super) finished: Option<Attr>,
}

pub(super) struct Use {
    pub(super) field: usize,
    pub(super) operand: Operand,
    pub(super) is_checked: bool,
}

impl Frame {
    pub(super) fn new() -> Self {
        Frame {
            draft: Draft::new(&OPAQUE, Location::UNKNOWN),
            start: 0,
            uses: Vec::new(),
            types: Vec::new(),
            results: Vec::new(),
            successors: Vec::new(),
            successor_arguments: Vec::new(),
            regions: Vec::new(),
            entries: Vec::new(),
            given: 0,
            symbol_name: None,
            arguments: &[],
            finished: None,
        }
    }

    #[inline]
    pub(super) fn reset(&mut self, descriptor: &'static Descriptor, location: Location, start: usize) {
        self.draft.reset(descriptor, location);
        self.uses.clear();
        self.types.clear();
        self.types.resize(descriptor.operands().len() + descriptor.results().len(), None);
        self.results.clear();
        self.successors.clear();
        self.successor_arguments.clear();
        self.regions.clear();
        self.entries.clear();
        self.given = 0;
        (self.start, self.symbol_name, self.finished) = (start, None, None);
    }

    #[inline]
    pub(super) fn add_operand(&mut self, field: usize, operand: Operand, is_checked: bool) {
        self.draft.add_operand(field, operand.value);
        self.uses.push(Use { field, operand, is_checked });
    }

    #[inline]
    pub(super) fn add_result(&mut self, field: usize, ty: Type) {
        let descriptor = self.draft.descriptor();
        match descriptor.results()[field].quantifier {
            Quantifier::One => self.types[descriptor.operands().len() + field] = Some(ty),
            _ => self.results.push((field, ty)),
        }
    }

    pub(super) fn has(&self, slot: Slot) -> bool {
        match slot {
            Slot::Operand(field) => !self.draft.operand_field(field).is_empty(),
            Slot::Attribute(field) => self.draft.properties()[field].is_some(),
            Slot::Result(field) => self.results.iter().any(|result| result.0 == field),
            Slot::Successor(field) => self.successors.iter().any(|successor| successor.0 == field),
            Slot::Region(field) => self.regions.iter().any(|region| region.0 == field),
        }
    }
}

impl Parser<'_> {
    /// Runs `read` with a frame of its own, and then goes back to the one before.
    pub(super) fn with_frame<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let inner = self.spare_frames.pop().unwrap_or_else(|| Box::new(Frame::new()));
        let outer = std::mem::replace(&mut self.frame, inner);
        let result = read(self);
        self.spare_frames.push(std::mem::replace(&mut self.frame, outer));
        result
    }

    /// Takes what follows the name of a dialect's type or attribute.
    pub(super) fn parameterized(&mut self, descriptor: &'static Descriptor, start: usize) -> Parsed<Attr> {
        self.with_frame(|parser| {
            parser.frame.reset(descriptor, parser.source.at(start), start);
            let syntax = descriptor.syntax;

            if parser.rest().starts_with(b"<{") && !syntax.is_verbatim() {
                parser.expect("<")?;
                parser.attr_dict()?;
                parser.expect(">")?;
            } else if let Some(hook) = syntax.parse {
                hook(parser.for_hook()).map_err(|error| error.at_location(parser.ir, parser.source.at(start)))?;
            } else if let Some(format) = &syntax.format {
                parser.steps(format.steps)?;
            } else if parser.is_adjacent() && parser.eat("<") {
                parser.parameters_in_order()?;
                parser.expect(">")?;
            }
            parser.frame.finished.map_or_else(|| parser.intern_parameterized(), Ok)
        })
    }

    fn parameters_in_order(&mut self) -> Parsed {
        for field in 0..self.descriptor().attributes().len() {
            if field > 0 && !self.eat(",") {
                break;
            }
            self.slot(Slot::Attribute(field), Style::Plain)?;
        }
        Ok(())
    }

    fn intern_parameterized(&mut self) -> Parsed<Attr> {
        let descriptor = self.descriptor();
        self.finish_attributes()?;
        let (parameters, attrs) = (self.frame.draft.properties(), self.frame.draft.attrs);
        match descriptor.category() {
            Category::Type => Ok(self.ir.intern_type(TypeData::Dialect { descriptor, parameters, attrs }).into()),
            _ if attrs == Attr::EMPTY => Ok(self.ir.intern_attr(AttrData::Dialect { descriptor, parameters })),
            _ => {
                let Entry { name, position, .. } = self.frame.entries[0];
                Err(self.error_at(
                    position,
                    format!("'{}' has no parameter {}", descriptor.name(), self.ir.show_attr(name)),
                ))
            }
        }
    }

    /// Interns the dictionary, and checks that no required attribute is missing.
    #[inline]
    pub(super) fn finish_attributes(&mut self) -> Parsed {
        let descriptor = self.descriptor();
        for (index, field) in descriptor.attributes().iter().enumerate() {
            if self.frame.draft.properties()[index].is_some() {
                continue;
            }
            match field.quantifier {
                Quantifier::One if field.kind != crate::descriptor::AttrKind::Unit => {
                    return Err(self.requires(descriptor.property_name(index)));
                }
                Quantifier::Variadic
                    if descriptor.category() != Category::Op && !descriptor.is_optional_list(index) =>
                {
                    self.frame.draft.set_property(index, self.ir.array_attr(&[]));
                }
                _ => {}
            }
        }
        if !self.frame.entries.is_empty() {
            let mut entries = std::mem::take(&mut self.frame.entries);
            self.frame.draft.attrs = self.intern_entries(&mut entries)?;
            self.frame.entries = entries;
        }
        Ok(())
    }

    /// Checks the operands against the types that were read or that follow from them, and settles the results.
    /// `derived` has a bit for each field whose type the format leaves to the rules.
    #[inline]
    pub(super) fn finish_types(&mut self, derived: u64) -> Parsed {
        let descriptor = self.descriptor();
        let first_result = descriptor.operands().len();
        if derived != 0 {
            crate::rules::derive(self.ir, &self.frame.draft, &mut self.frame.types);
        }
        self.check_uses()?;
        let is_missing = |(index, field): (usize, &crate::descriptor::Field)| match field.quantifier {
            Quantifier::One => self.frame.types[first_result + index].is_none(),
            _ => derived & bit(first_result + index) != 0 && descriptor.extras.infer.is_some(),
        };
        if descriptor.results().iter().enumerate().any(is_missing) {
            self.infer_results(derived)?;
        }
        if let Some(unknown) = self.frame.uses.iter().find(|used| !used.is_checked && derived & bit(used.field) != 0) {
            let message = format!("cannot work out the type of '{}'", descriptor.operands()[unknown.field].name);
            return Err(self.error_at(unknown.operand.position, message));
        }
        let Frame { draft, types, results, .. } = &mut *self.frame;
        let own = |index: usize| results.iter().filter(move |result| result.0 == index).map(|result| result.1);
        for (index, field) in descriptor.results().iter().enumerate() {
            let ty = types[first_result + index];
            if field.quantifier == Quantifier::One {
                draft.result_types.add_all(ty);
            } else if derived & bit(first_result + index) == 0 || descriptor.extras.infer.is_some() {
                draft.result_types.add_all(own(index));
            } else if own(index).next().is_some() {
                let Some(ty) = ty else { return Err(self.unknown_result()) };
                draft.result_types.push(ty);
            }
        }
        let is_required = |index: usize| descriptor.results()[index].quantifier == Quantifier::One;
        draft.set_result_sizes(self.ir, &|index| if is_required(index) { 1 } else { own(index).count() });
        Ok(())
    }

    #[cold]
    fn unknown_result(&self) -> Diagnostic {
        let message = format!("'{}' op has a result whose type cannot be worked out", self.descriptor().name());
        self.error_at(self.frame.start, message)
    }

    #[inline]
    fn check_uses(&mut self) -> Parsed {
        for index in 0..self.frame.uses.len() {
            let Use { field, operand, is_checked } = self.frame.uses[index];
            if let (false, Some(ty)) = (is_checked, self.frame.types[field]) {
                self.frame.uses[index].is_checked = true;
                self.check_type(operand, ty)?;
            }
        }
        Ok(())
    }

    fn infer_results(&mut self, derived: u64) -> Parsed {
        if self.descriptor().extras.infer.is_some() {
            self.for_hook();
        }
        let (descriptor, frame) = (self.descriptor(), &mut *self.frame);
        crate::rules::infer_results(self.ir, &mut frame.draft)
            .map_err(|error| error.at_location(self.ir, frame.draft.location))?;
        let (first_result, mut placed) = (descriptor.operands().len(), 0);
        for (index, field) in descriptor.results().iter().enumerate() {
            let types = &frame.draft.result_types[frame.draft.result_range(self.ir, index)];
            placed += types.len();
            match (field.quantifier, types) {
                (Quantifier::One, &[ty]) => _ = frame.types[first_result + index].get_or_insert(ty),
                (Quantifier::One, _) => return Err(self.unknown_result()),
                _ if derived & bit(first_result + index) == 0 || descriptor.extras.infer.is_none() => {}
                _ => frame.results.add_all(types.iter().map(|&ty| (index, ty))),
            }
        }
        if frame.draft.result_types.drain(..).len() != placed {
            return Err(self.unknown_result());
        }
        if derived != 0 {
            crate::rules::derive(self.ir, &frame.draft, &mut frame.types);
        }
        self.check_uses()
    }

    /// Moves the successors and regions to the draft, in the order of their fields.
    #[inline]
    pub(super) fn finish_links(&mut self) {
        let (descriptor, frame) = (self.descriptor(), &mut *self.frame);
        if !frame.successors.is_empty() {
            sort_by_key(&mut frame.successors, |successor| successor.0);
            for (_, block, arguments) in frame.successors.drain(..) {
                frame.draft.add_successor(block, &frame.successor_arguments[arguments]);
            }
        }
        for (index, field) in descriptor.regions().iter().enumerate() {
            let before = frame.draft.regions.len();
            frame.draft.regions.add_all(frame.regions.iter().filter(|region| region.0 == index).map(|region| region.1));
            if field.quantifier == Quantifier::One && frame.draft.regions.len() == before {
                frame.draft.regions.push(self.ir.create_region());
            }
        }
    }
}
