//! The two forms that every op has: MLIR's generic form, and the long form.
//!
//! ```text
//! "spirv.AtomicLoad"(%p) <{scope = #spirv.scope<Device>, ...}> {flat} : (!ptr) -> i32
//! spirv.AtomicLoad(%p, <Device>, <None>) {flat} : (!ptr) -> i32
//! ```

use opsmith_lean::{Collection, Gather};

use super::attrs::Entry;
use super::{Operand, Parsed, Parser};
use crate::descriptor::storage::{FIELDS_BRANCH, SAME_SIZES, SIZED_SEGMENTS, STRICT_MLIR};
use crate::descriptor::{AttrKind, Category, Field, Quantifier, Spelling};
use crate::text::format::{Slot, bit, equal_sizes, usual_sizes};
use crate::text::words::{ARGUMENT_ATTRS, CASE_SEGMENTS, SEGMENT_SIZES, SYMBOL_NAME};
use crate::text::{OPAQUE, Style};
use crate::verify::result_sizes_fault;
use crate::{AttrData, Block, Diagnostic, Trait, Type, TypeData, Value};

/// What the properties say beyond the op's fields.
#[derive(Default)]
struct Layout {
    /// A bit for each operand field that a property gave.
    given: u64,
    segment_sizes: Option<Entry>,
    case_segments: Option<Entry>,
    argument_attrs: Option<Entry>,
}

impl Parser<'_> {
    pub(super) fn generic_form(&mut self) -> Parsed {
        let (start, name) = (self.at, self.string()?);
        let known = self.registry.find(Category::Op, &name);
        self.frame.reset(known.unwrap_or(&OPAQUE), self.source.at(start), start);
        if known.is_none() {
            self.check_opaque(Category::Op, &name, start)?;
            self.frame.draft.set_property(0, self.ir.string_attr(&name));
        }
        let (mut operands, mut blocks, mut layout) = (Vec::new(), Vec::new(), Layout::default());
        self.list("(", ")", |parser| parser.operand().map(|operand| operands.push(operand)))?;
        if self.at("[") {
            self.list("[", "]", |parser| parser.block().map(|block| blocks.push(block)))?;
        }
        let has_properties = self.eat("<");
        if has_properties {
            match known {
                Some(_) => self.own_entries(&mut |parser, entry| parser.place_property(entry, &mut layout))?,
                None => self.attribute().map(|properties| self.frame.draft.set_property(1, properties))?,
            }
            self.expect(">")?;
        }
        let is_strict = self.descriptor().has(STRICT_MLIR);
        if let Some(Entry { name, position, .. }) = self.frame.entries.first().copied().filter(|_| is_strict) {
            return Err(self.error_at(
                position,
                format!("'{}' has no property {}", self.descriptor().name(), self.ir.show_attr(name)),
            ));
        }
        self.regions_in_parentheses(true)?;
        // Text from before MLIR had properties keeps them in the dictionary.
        if self.at("{") && known.is_some() && !has_properties {
            self.own_entries(&mut |parser, entry| parser.place_property(entry, &mut layout))?;
        } else if self.at("{") {
            self.own_entries(&mut |parser, entry| {
                let lacks_name = parser.descriptor().has(Trait::Symbol) && parser.frame.symbol_name.is_none();
                if lacks_name && parser.ir.as_str(entry.name) == Some(SYMBOL_NAME) {
                    return parser.place_property(entry, &mut layout);
                }
                parser.frame.entries.push(entry);
                Ok(())
            })?;
        }
        if is_strict {
            self.check_lists()?;
            if self.descriptor().has(SIZED_SEGMENTS) && layout.segment_sizes.is_none() {
                return Err(self.requires(SEGMENT_SIZES));
            }
        }
        self.op_type(&operands)?;
        self.place_generic_operands(&operands, &blocks, &layout)?;
        self.finish_function(&layout)
    }

    pub(super) fn long_form(&mut self) -> Parsed {
        // Which enum a name belongs to is known only once the operands have been counted, so they are read twice.
        let (mut starts, mut typed, mut layout) = (Vec::new(), Vec::new(), Layout::default());
        self.list("(", ")", |parser| {
            starts.push(parser.at);
            match parser.peek() {
                b'%' => parser.operand().map(|operand| typed.push(operand)),
                b'<' => parser.skip_angle_brackets(),
                _ if parser.at_attribute() => parser.attribute().map(drop),
                _ => Err(parser.expected("an operand")),
            }
        })?;
        let descriptor = self.descriptor();
        if self.at("[") {
            self.list("[", "]", |parser| parser.successor_of(0).map(drop))?;
        }
        self.check_count("successors", descriptor.successors(), self.frame.successors.len())?;
        if self.at("{") {
            self.own_entries(&mut |parser, entry| parser.place_property(entry, &mut layout))?;
        }
        self.op_type(&typed)?;
        let listed: Vec<usize> =
            (0..descriptor.operands().len()).filter(|&field| layout.given & bit(field) == 0).gather();
        let sizes = self.sizes(&listed, 0, starts.len(), &layout)?;
        for (field, start) in field_of_each(&sizes).into_iter().zip(starts) {
            let field = listed[field];
            let operand = self.look_ahead(|parser| {
                (parser.at, parser.previous_end) = (start, start);
                parser.spelled_operand(descriptor.operands()[field].kind, Style::Plain)
            })?;
            self.frame.add_operand(field, operand, true);
        }
        self.regions_in_parentheses(false)?;
        self.finish_function(&layout)
    }

    fn regions_in_parentheses(&mut self, is_generic: bool) -> Parsed {
        if self.at("(") {
            self.list("(", ")", |parser| parser.region_of(0, &[], is_generic).map(drop))?;
        }
        let sizes = self.check_count("regions", self.descriptor().regions(), self.frame.regions.len())?;
        for (region, field) in self.frame.regions.iter_mut().zip(field_of_each(&sizes)) {
            region.0 = field;
        }
        Ok(())
    }

    /// How many of `count` items each of `fields` has.
    fn check_count(&self, what: &str, fields: &[Field], count: usize) -> Parsed<Vec<usize>> {
        let quantifiers: Vec<Quantifier> = fields.iter().map(|field| field.quantifier).gather();
        usual_sizes(&quantifiers, count).ok_or_else(|| self.wrong_count(what, &quantifiers, count))
    }

    #[cold]
    fn wrong_count(&self, what: &str, quantifiers: &[Quantifier], count: usize) -> Diagnostic {
        let least = quantifiers.iter().filter(|&&quantifier| quantifier == Quantifier::One).count();
        let expected = match quantifiers.len() {
            _ if quantifiers.contains(&Quantifier::Variadic) => format!("{least} or more"),
            most if most > least => format!("{least} to {most}"),
            _ => least.to_string(),
        };
        let name = self.descriptor().name();
        self.error_at(self.frame.start, format!("'{name}' op expected {expected} {what}, but found {count}"))
    }

    /// Takes `: (types) -> types`.
    fn op_type(&mut self, operands: &[Operand]) -> Parsed {
        self.expect(":")?;
        let start = self.at;
        let (inputs, results) = if self.at("(") {
            let inputs = self.types_in_parentheses()?;
            self.expect("->")?;
            (inputs, self.result_types()?)
        } else {
            let ty = self.ty()?;
            let TypeData::Function { inputs, results } = self.ir.type_data(ty) else {
                return Err(self.error_at(start, "expected the op's function type, such as '(i32) -> f32'"));
            };
            (inputs.to_vec(), results.to_vec())
        };
        if inputs.len() != operands.len() {
            let message = format!("expected {} operand types, but found {}", operands.len(), inputs.len());
            return Err(self.error_at(start, message));
        }
        operands.iter().zip(inputs).try_for_each(|(&operand, ty)| self.check_type(operand, ty))?;
        self.place_results(results)
    }

    /// Divides the types of all the op's results among their fields.
    pub(super) fn place_results(&mut self, results: Vec<Type>) -> Parsed {
        let descriptor = self.descriptor();
        let fields = if descriptor.has(Trait::Symbol) { &[] } else { descriptor.results() };
        let mut sizes = self.check_count("results", fields, results.len())?;
        if descriptor.divides_results() {
            let held = self.frame.draft.properties().last().copied().flatten();
            if let Some(fault) = result_sizes_fault(self.ir, descriptor, held, results.len()) {
                return Err(self.error_at(self.frame.start, format!("'{}' op {fault}", descriptor.name())));
            }
            sizes = (0..fields.len())
                .map(|field| descriptor.result_range(self.ir, held, field, results.len()).len())
                .gather();
        }
        for (field, ty) in field_of_each(&sizes).into_iter().zip(results) {
            self.frame.add_result(field, ty);
        }
        Ok(())
    }

    fn place_property(&mut self, entry: Entry, layout: &mut Layout) -> Parsed {
        let descriptor = self.descriptor();
        let name = self.ir.as_str(entry.name).unwrap_or_default();
        let is_symbol = descriptor.has(Trait::Symbol);
        let spelled =
            descriptor.operand_index(name).filter(|&field| descriptor.operands()[field].kind != Spelling::Value);
        match name {
            SEGMENT_SIZES if descriptor.has(SIZED_SEGMENTS) || !descriptor.has(STRICT_MLIR) => {
                layout.segment_sizes = Some(entry)
            }
            CASE_SEGMENTS if descriptor.attribute_index(name).is_none() => layout.case_segments = Some(entry),
            ARGUMENT_ATTRS if descriptor.has(Trait::FunctionLike) => layout.argument_attrs = Some(entry),
            SYMBOL_NAME if is_symbol => {
                self.frame.symbol_name = Some((self.conform(AttrKind::String, entry)?, entry.position))
            }
            _ if is_symbol && descriptor.results().first().is_some_and(|result| result.is_named(name)) => {
                let ty = entry.value.as_type().ok_or_else(|| self.must_be("a type", entry))?;
                self.frame.add_result(0, ty);
            }
            _ => match spelled {
                Some(field) if self.frame.has(Slot::Operand(field)) => {
                    return Err(self.given_twice(name, entry.position));
                }
                Some(field) => {
                    layout.given |= bit(field);
                    self.operands_from_property(field, entry)?;
                }
                None => self.place_entry(entry)?,
            },
        }
        Ok(())
    }

    fn operands_from_property(&mut self, field: usize, entry: Entry) -> Parsed {
        let declared = &self.descriptor().operands()[field];
        let items = match declared.quantifier {
            Quantifier::Variadic => {
                self.ir.as_array(entry.value).ok_or_else(|| self.must_be("an array", entry))?.to_vec()
            }
            _ => vec![entry.value],
        };
        for value in items {
            let value = self.spelled_value(declared.kind, Entry { value, ..entry })?;
            self.frame.add_operand(field, Operand { value, position: entry.position }, true);
        }
        Ok(())
    }

    fn spelled_value(&mut self, spelling: Spelling, entry: Entry) -> Parsed<Value> {
        match spelling {
            Spelling::Enum(of) => {
                let enumerant = self.conform(AttrKind::Enum(of), entry)?;
                Ok(self.enum_constant(self.ir.as_unsigned(enumerant).unwrap_or_default() as u32))
            }
            Spelling::String => self.conform(AttrKind::String, entry).map(|text| self.string_constant(text)),
            Spelling::Symbol | Spelling::Value => self.value_of(entry.value, entry.position),
        }
    }

    /// How many of `count` operands go to each of the `listed` fields, and then to each of the successor fields.
    fn sizes(&self, listed: &[usize], successor_fields: usize, count: usize, layout: &Layout) -> Parsed<Vec<usize>> {
        let mut quantifiers: Vec<Quantifier> =
            listed.iter().map(|&field| self.descriptor().operands()[field].quantifier).gather();
        quantifiers.extend(std::iter::repeat_n(Quantifier::Variadic, successor_fields));
        let Some(entry) = layout.segment_sizes else {
            let divide = if self.descriptor().has(SAME_SIZES) { equal_sizes } else { usual_sizes };
            return divide(&quantifiers, count).ok_or_else(|| self.wrong_count("operands", &quantifiers, count));
        };
        let sizes = self.segments(entry, quantifiers.len(), count)?;
        let fits = |(&quantifier, &size): (&Quantifier, &usize)| usual_sizes(&[quantifier], size).is_some();
        if quantifiers.iter().zip(&sizes).all(fits) {
            Ok(sizes)
        } else {
            Err(self.must_be("sizes that its fields allow", entry))
        }
    }

    fn segments(&self, entry: Entry, length: usize, total: usize) -> Parsed<Vec<usize>> {
        match self.ir.attr_data(entry.value) {
            AttrData::DenseArray { bits, .. }
                if bits.len() == length && bits.iter().map(|&size| u128::from(size)).sum::<u128>() == total as u128 =>
            {
                Ok(bits.iter().map(|&size| size as usize).gather())
            }
            _ => Err(self.must_be(&format!("an 'array<i32: ...>' of {length} sizes that add up to {total}"), entry)),
        }
    }

    fn place_generic_operands(&mut self, mut operands: &[Operand], blocks: &[Block], layout: &Layout) -> Parsed {
        let descriptor = self.descriptor();
        let listed: Vec<usize> =
            (0..descriptor.operands().len()).filter(|&field| layout.given & bit(field) == 0).gather();
        let block_counts = self.check_count("successors", descriptor.successors(), blocks.len())?;
        let passes_arguments = !descriptor.has(FIELDS_BRANCH);
        let mut sizes =
            self.sizes(&listed, if passes_arguments { block_counts.len() } else { 0 }, operands.len(), layout)?;
        sizes.resize(listed.len() + block_counts.len(), 0);
        let mut take = |size: usize| operands.split_off(..size).unwrap_or_default();
        for (&field, &size) in listed.iter().zip(&sizes) {
            for &operand in take(size) {
                self.frame.add_operand(field, operand, true);
            }
        }
        let mut blocks = blocks.iter();
        for (field, (&count, &size)) in block_counts.iter().zip(&sizes[listed.len()..]).enumerate() {
            let shares = match layout.case_segments {
                Some(entry) if descriptor.successors()[field].quantifier != Quantifier::One => {
                    self.segments(entry, count, size)?
                }
                _ if count == 1 || size == 0 => vec![size; count],
                _ => return Err(self.requires(CASE_SEGMENTS)),
            };
            for (share, &block) in shares.into_iter().zip(&mut blocks) {
                let start = self.frame.successor_arguments.len();
                self.frame.successor_arguments.add_all(take(share).iter().map(|operand| operand.value));
                self.frame.successors.push((field, block, start..start + share));
            }
        }
        Ok(())
    }

    /// Gives a declaration the entry block that MLIR's lacks, and a function's arguments their dictionaries.
    fn finish_function(&mut self, layout: &Layout) -> Parsed {
        let descriptor = self.descriptor();
        let Some(&(_, body)) = self.frame.regions.first().filter(|_| descriptor.has(Trait::FunctionLike)) else {
            return Ok(());
        };
        let entry = self.ir.entry_block(body).unwrap_or_else(|| {
            let entry = self.ir.append_block(body);
            let ty = self.frame.types.get(descriptor.operands().len()).copied().flatten();
            if let Some(TypeData::Function { inputs, .. }) = ty.map(|ty| self.ir.type_data(ty)) {
                for &ty in &Vec::from(inputs) {
                    self.ir.add_argument(entry, ty);
                }
            }
            entry
        });
        layout.argument_attrs.map_or(Ok(()), |attrs| self.set_argument_dictionaries(entry, attrs.value, attrs.position))
    }
}

/// For each item of fields that have these `sizes`, the position of its field.
fn field_of_each(sizes: &[usize]) -> Vec<usize> {
    let mut fields = Vec::new();
    for (field, &size) in sizes.iter().enumerate() {
        fields.resize(fields.len() + size, field);
    }
    fields
}
