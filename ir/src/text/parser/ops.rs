//! Ops, regions and blocks.

use super::attrs::Entry;
use super::locations::{Owner, Trailing};
use super::names::Key;
use super::repeats::Line;
use super::{Argument, Parsed, Parser};
use crate::descriptor::Category;
use crate::descriptor::storage::STRICT_MLIR;
use crate::text::words::{ARGUMENT_ATTRS, BLOCK_OP, DEBUG_NAMES, SYMBOL_NAME, debug_name_in};
use crate::{Attr, Block, Descriptor, Diagnostic, Draft, ErrorKind, Ir, Op, Region, Trait, Type};

/// A name in front of `=`, and how many results it stands for.
#[derive(Clone, Copy)]
pub(super) struct ResultName<'a> {
    key: Key<'a>,
    count: u32,
    position: usize,
}

impl<'a> Parser<'a> {
    /// Takes one op into the current frame, and appends it to `block`.
    pub(super) fn operation(&mut self, block: Block) -> Parsed {
        let (one, mut several);
        let names: &[ResultName] = if self.peek() != b'%' {
            &[]
        } else {
            one = [self.result_name()?];
            if self.eat("=") {
                &one
            } else {
                several = one.to_vec();
                self.expect(",").map_err(|_| self.expected("'='"))?;
                self.result_names(&mut several)?;
                &several
            }
        };
        // A name that is a debug name, or that has been used already, becomes a part of the op.
        let can_repeat = match *names {
            [] => true,
            [ResultName { key: Key::Text(_), .. }] if self.names.are_debug_names() => false,
            [ResultName { key, count, .. }] => count == 1 && !self.is_awaited(key),
            _ => false,
        };
        let line = if can_repeat && self.registry.takes_shortcuts() { self.scan_line() } else { None };
        let op = match line.and_then(|line| self.repeat_line(line, names.len())) {
            Some(op) => {
                if let [name] = names {
                    self.define(name.key, self.ir.results(op)[0], 1, name.position)?;
                }
                op
            }
            None => self.new_operation(names, line)?,
        };
        self.ir.move_op(op, block, None);
        Ok(())
    }

    #[inline(never)]
    fn new_operation(&mut self, names: &[ResultName<'a>], line: Option<Line>) -> Parsed<Op> {
        let derived = if self.at_string() { self.generic_form().map(|()| 0) } else { self.custom_form() }?;
        let op = self.finish_op(names, derived)?;
        if let Some(line) = line {
            self.remember_line(line, op);
        }
        Ok(op)
    }

    /// Takes an op in the generic form that has no names for its results, and appends it to `block`.
    #[doc(hidden)]
    pub fn generic_op(&mut self, block: Block) -> Result<Op, Diagnostic> {
        let read = |parser: &mut Self| parser.generic_form().and_then(|()| parser.finish_op(&[], 0));
        let op = self.nested(|parser| parser.with_frame(read))?;
        self.ir.move_op(op, block, None);
        Ok(op)
    }

    /// Takes `%a, %b:2 =`.
    pub(super) fn result_names(&mut self, names: &mut Vec<ResultName<'a>>) -> Parsed {
        loop {
            if !self.at("%") {
                return Err(self.expected("a result's name"));
            }
            names.push(self.result_name()?);
            if !self.eat(",") {
                return self.expect("=");
            }
        }
    }

    #[inline]
    fn result_name(&mut self) -> Parsed<ResultName<'a>> {
        let (position, key) = (self.at, self.value_key()?);
        let count = if self.eat(":") { self.integer()? } else { 1 };
        if count == 0 {
            return Err(self.error_at(position, "a name must stand for at least one result"));
        }
        Ok(ResultName { key, count, position })
    }

    /// Takes an op's short or long form, and gives the fields whose types are left to the rules.
    #[inline]
    fn custom_form(&mut self) -> Parsed<u64> {
        let start = self.at;
        let Some(name) = self.peek_word() else {
            self.previous_end = start;
            return Err(self.expected("an op's name"));
        };
        let descriptor = self.registry.find(Category::Op, name).map_or_else(|| self.unprefixed_op(name), Ok)?;
        self.advance(start + name.len());
        self.frame.reset(descriptor, self.source.at(start), start);
        let syntax = descriptor.syntax;
        let looks_long = self.is_adjacent() && self.at("(") && !descriptor.has(STRICT_MLIR);
        match (syntax.parse, &syntax.format) {
            (_, Some(format)) if looks_long && syntax.opens_like_long_form() => {
                let Err(error) = self.steps(format.steps) else { return Ok(format.derived) };
                // The long form is the second guess, as long as the first has defined nothing.
                if !self.frame.regions.is_empty() {
                    return Err(error);
                }
                self.advance(start + name.len());
                self.frame.reset(descriptor, self.source.at(start), start);
                self.long_form().map(|()| 0).map_err(|_| error)
            }
            (Some(hook), _) if !looks_long => {
                hook(self.for_hook()).map(|()| 0).map_err(|error| error.at_location(self.ir, self.source.at(start)))
            }
            (_, Some(format)) if !looks_long => {
                self.steps(format.steps)?;
                self.complete_literals(format.named_attributes);
                Ok(format.derived)
            }
            _ if descriptor.has(STRICT_MLIR) => Err(self.error_at(
                start,
                format!("'{}' has no format in its spec, so it needs the generic form", descriptor.name()),
            )),
            _ => self.long_form().map(|()| 0),
        }
    }

    /// The op that `name` stands for, of the dialect around it or of a built-in one: `module`, `return`.
    fn unprefixed_op(&mut self, name: &str) -> Parsed<&'static Descriptor> {
        let find = |dialect: &&str| self.registry.find(Category::Op, &format!("{dialect}.{name}"));
        if let Some(own) = Some(self.dialect_in_use()).filter(|dialect| !dialect.is_empty()).as_ref().and_then(find) {
            self.depends_on_context();
            return Ok(own);
        }
        crate::text::DEFAULT_DIALECTS.iter().find_map(find).ok_or_else(|| {
            let error = self.unknown(Category::Op, name, self.at);
            match name.split_once('.') {
                Some((dialect, _)) if !self.registry.has_dialect(dialect) => error
                    .with_note(format!("the dialect '{dialect}' is not registered, so its ops need the generic form")),
                _ => error,
            }
        })
    }

    #[inline]
    fn finish_op(&mut self, names: &[ResultName<'a>], derived: u64) -> Parsed<Op> {
        let descriptor = self.descriptor();
        if descriptor.has(Trait::Symbol) {
            self.finish_symbol(names)?;
        } else if let Some(ResultName { key: Key::Text(name), .. }) = names.first()
            && self.names.are_debug_names()
            && descriptor.syntax.name.is_none()
            && let Some(name) = debug_name_in("arg", name)
        {
            let name = self.ir.string_attr(name);
            self.name_unless_named(name);
        }
        // A module's name is a symbol's too, though no value stands behind it.
        if descriptor.has(Trait::SymbolTable)
            && let Some(name) =
                descriptor.attribute_index(SYMBOL_NAME).and_then(|field| self.frame.draft.properties()[field])
        {
            self.define_symbol(name, self.frame.start)?;
        }
        self.finish_attributes()?;
        self.finish_links();
        self.finish_types(derived)?;
        let count = self.frame.draft.result_types.len();
        let named: u64 = names.iter().map(|name| u64::from(name.count)).sum();
        if named != count as u64 && named != 0 || count > Draft::MAX_RESULTS {
            return Err(self.wrong_result_count(count, named));
        }
        if self.has_forward_uses() {
            self.reserve_results(names)?;
        }
        let op = self.ir.create_op(&self.frame.draft);
        let mut next = 0;
        for name in names {
            self.define(name.key, self.ir.results(op)[next], name.count, name.position)?;
            next += name.count as usize;
        }
        if let Some(location) = self.trailing_location()? {
            self.locate(Owner::Op(op), location);
        }
        Ok(op)
    }

    #[cold]
    fn wrong_result_count(&self, count: usize, named: u64) -> Diagnostic {
        if count > Draft::MAX_RESULTS {
            let message = format!("an op can have at most {} results", Draft::MAX_RESULTS);
            return Diagnostic::new(ErrorKind::Limit, message).at_location(self.ir, self.op_location());
        }
        self.error_at(self.frame.start, format!("the op defines {count} results, but {named} are named"))
    }

    fn finish_symbol(&mut self, names: &[ResultName<'a>]) -> Parsed {
        let (name, position) = match (self.frame.symbol_name, names) {
            (Some(name), []) => name,
            (None, _) => {
                let message = format!("'{}' requires attribute 'sym_name'", self.descriptor().name());
                return Err(self.error_at(self.frame.start, message));
            }
            (_, [first, ..]) => return Err(self.error_at(first.position, "a symbol has no result to name")),
        };
        let result = self.define_symbol(name, position)?;
        self.frame.draft.reserved_results.push(result);
        if !self.is_placeholder(name) {
            self.name_unless_named(name);
        }
        Ok(())
    }

    fn name_unless_named(&mut self, value: Attr) {
        let name = self.ir.string_attr(Ir::NAME);
        if !self.frame.entries.iter().any(|entry| entry.name == name) {
            self.frame.entries.push(Entry { name, value, position: self.frame.start });
        }
    }

    /// Makes the values that earlier uses have reserved the results of the op.
    fn reserve_results(&mut self, names: &[ResultName<'a>]) -> Parsed {
        for name in names {
            for number in 0..name.count {
                let ty = self.frame.draft.result_types[self.frame.draft.reserved_results.len()];
                let value = self.take_forward(name.key, number, ty)?.unwrap_or_else(|| self.ir.reserve_value(ty));
                self.frame.draft.reserved_results.push(value);
            }
        }
        Ok(())
    }

    /// Takes a region. In the generic form, braces with nothing between them are a region with no block.
    pub(super) fn region_of(&mut self, field: usize, arguments: &[Argument<'a>], is_generic: bool) -> Parsed<Region> {
        let (descriptor, region) = (self.descriptor(), self.ir.create_region());
        self.frame.regions.push((field, region));
        self.open_scope(Some(region), descriptor.has(Trait::SymbolTable));
        if descriptor.has(Trait::IsolatedFromAbove) {
            self.isolate_scope(self.frame.start);
        }
        if !is_generic && self.known_attribute(DEBUG_NAMES).is_some() {
            self.use_debug_names();
        }
        // MLIR may print the ops in such a region without their dialect.
        if !is_generic && descriptor.has(STRICT_MLIR) {
            self.use_dialect(descriptor.dialect());
        }
        self.expect("{")?;
        let needs_block = !is_generic && descriptor.has(Trait::SingleBlock) && descriptor.has(Trait::NoTerminator);
        if !self.at("}") || needs_block || !arguments.is_empty() {
            self.nested(|parser| parser.with_frame(|parser| parser.blocks(region, arguments)))?;
        }
        self.expect("}")?;
        self.close_scope().map(|()| region)
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument<'a>]) -> Parsed {
        let mut block = if self.at("^") { self.label()? } else { self.ir.append_block(region) };
        if !arguments.is_empty() && !self.ir.arguments(block).is_empty() {
            return Err(self.error_at(self.previous_end - 1, "the entry block's arguments are already given"));
        }
        arguments.iter().try_for_each(|argument| self.add_argument(block, argument))?;
        loop {
            match self.peek() {
                b'}' => return Ok(()),
                b'^' => block = self.label()?,
                b'"' if self.at(BLOCK_OP) => self.block_dictionaries(block)?,
                _ if self.at == self.text.len() => return Err(self.expected("'}'")),
                _ => self.operation(block)?,
            }
        }
    }

    /// Takes `^name(%a: i32) {dictionary}:`.
    fn label(&mut self) -> Parsed<Block> {
        let (position, name) = (self.at, self.prefixed_name()?);
        let block = self.define_block(Key::new("bb", name), position)?;
        if self.at("(") {
            self.list("(", ")", |parser| parser.argument().and_then(|argument| parser.add_argument(block, &argument)))?;
        }
        let attrs = self.optional_dictionary()?;
        let attrs = self.with_debug_name(attrs, "bb", Some(name));
        self.ir.set_attrs(block, attrs);
        self.expect(":").map(|()| block)
    }

    fn with_debug_name(&mut self, attrs: Attr, prefix: &str, name: Option<&str>) -> Attr {
        match name.filter(|_| self.names.are_debug_names()).and_then(|name| debug_name_in(prefix, name)) {
            Some(name) if self.ir.entry(attrs, Ir::NAME).is_none() => {
                let name = self.ir.string_attr(name);
                self.ir.with_entry(attrs, Ir::NAME, Some(name))
            }
            _ => attrs,
        }
    }

    /// Takes the op that carries, in the generic form, the dictionaries of a block and of its arguments.
    fn block_dictionaries(&mut self, block: Block) -> Parsed {
        let position = self.at;
        [BLOCK_OP, "(", ")"].iter().try_for_each(|literal| self.expect(literal))?;
        let attrs = self.dictionary()?;
        [":", "(", ")", "->", "(", ")"].iter().try_for_each(|literal| self.expect(literal))?;
        self.trailing_location()?;
        if let Some(dictionaries) = self.ir.entry(attrs, ARGUMENT_ATTRS) {
            self.set_argument_dictionaries(block, dictionaries, position)?;
        }
        let attrs = self.ir.with_entry(attrs, ARGUMENT_ATTRS, None);
        self.ir.set_attrs(block, attrs);
        Ok(())
    }

    pub(super) fn set_argument_dictionaries(&mut self, block: Block, dictionaries: Attr, position: usize) -> Parsed {
        let arguments = self.ir.arguments(block).to_vec();
        let is_dictionary = |&item: &Attr| matches!(self.ir.attr_data(item), crate::AttrData::Dictionary(_));
        let items = self.ir.as_array(dictionaries).filter(|items| items.len() == arguments.len());
        let Some(items) = items.filter(|items| items.iter().all(is_dictionary)).map(<[Attr]>::to_vec) else {
            return Err(self.error_at(position, "'arg_attrs' must be an array with a dictionary for each argument"));
        };
        for (argument, attrs) in arguments.into_iter().zip(items) {
            self.ir.set_attrs(argument, attrs);
        }
        Ok(())
    }

    /// Takes `%name: type`, and its dictionary and location if it has them.
    pub fn argument(&mut self) -> Result<Argument<'a>, Diagnostic> {
        let argument = self.untyped_argument(Type::NONE)?;
        self.expect(":")?;
        self.argument_after_name(argument)
    }

    /// Takes `%name` alone, as an argument of type `ty`.
    pub fn untyped_argument(&mut self, ty: Type) -> Result<Argument<'a>, Diagnostic> {
        if !self.at("%") {
            return Err(self.expected("an argument such as '%name'"));
        }
        let position = self.at;
        Ok(Argument { name: Some(self.prefixed_name()?), position, location: None, ty, attrs: Attr::EMPTY })
    }

    pub(super) fn argument_after_name(&mut self, argument: Argument<'a>) -> Parsed<Argument<'a>> {
        let (ty, attrs) = (self.ty()?, self.optional_dictionary()?);
        Ok(Argument { ty, attrs, location: self.trailing_location()?, ..argument })
    }

    pub(super) fn add_argument(&mut self, block: Block, argument: &Argument<'a>) -> Parsed {
        let key = argument.name.map(|name| Key::new("", name));
        let forward = match key {
            Some(key) if self.has_forward_uses() => self.take_forward(key, 0, argument.ty)?,
            _ => None,
        };
        let value = forward.unwrap_or_else(|| self.ir.reserve_value(argument.ty));
        self.ir.add_reserved_argument(block, value, argument.ty);
        let attrs = self.with_debug_name(argument.attrs, "arg", argument.name);
        if attrs != Attr::EMPTY {
            self.ir.set_attrs(value, attrs);
        }
        let written_at = Trailing::Known(self.source.at(argument.position));
        self.locate(Owner::Argument(value), argument.location.unwrap_or(written_at));
        key.map_or(Ok(()), |key| self.define(key, value, 1, argument.position))
    }
}
