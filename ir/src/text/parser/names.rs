//! What `%values`, `^blocks` and `@symbols` stand for, and uses that come before their definitions.

use opsmith_lean::{Collection, LeanMap};

use super::locations::Trailing;
use super::tokens::suggest;
use super::{Parsed, Parser};
use crate::text::words::{VALUE_ATTR, continues_suffix, number_after};
use crate::{Attr, Block, Diagnostic, Region, Type, Value, ValueDef};

/// The use of a value, and where it was written.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub(super) value: Value,
    pub(super) position: usize,
}

impl Operand {
    /// The value. If its definition comes later in the text, its type may not be known yet.
    pub fn value(self) -> Value {
        self.value
    }
}

/// An argument of a region's entry block, which is written before the region.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Argument<'a> {
    pub(super) name: Option<&'a str>,
    pub(super) position: usize,
    pub(super) location: Option<Trailing>,
    /// Its type.
    pub ty: Type,
    /// Its dictionary.
    pub attrs: Attr,
}

/// A name, as a number where the printer would have made it of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key<'a> {
    Number(u32),
    Text(&'a str),
}

/// A name stands for `count` results of an op from `first` on, or for one argument.
#[derive(Clone, Copy)]
struct Definition {
    first: Value,
    count: u32,
    position: u32,
}

/// A block or a symbol, and where it was first used or defined.
#[derive(Clone, Copy)]
struct Mention<T> {
    target: T,
    position: usize,
    is_defined: bool,
}

#[derive(Default)]
struct SymbolScope {
    symbols: LeanMap<Attr, Mention<Value>>,
    unnamed: u32,
}

struct Scope<'a> {
    region: Option<Region>,
    start: usize,
    /// Where the nearest isolated region starts. A name from before that may be defined again.
    isolated_from: usize,
    shadowed_before: usize,
    blocks: LeanMap<Key<'a>, Mention<Block>>,
    is_symbol_table: bool,
    debug_names: bool,
    /// The dialect whose ops may go without their prefix here, beside the built-in ones, or nothing.
    dialect: &'static str,
}

#[derive(Default)]
pub(super) struct Names<'a> {
    numbered: Vec<Option<Definition>>,
    named: LeanMap<Key<'a>, Definition>,
    /// What each name that an open region defines stood for before.
    shadowed: Vec<(Key<'a>, Option<Definition>)>,
    /// By name and result number.
    forward: LeanMap<(Key<'a>, u32), Operand>,
    scopes: Vec<Scope<'a>>,
    spare_blocks: Vec<LeanMap<Key<'a>, Mention<Block>>>,
    symbol_scopes: Vec<SymbolScope>,
    /// Symbols that aliases name. Each belongs to the first table that mentions it.
    loose: LeanMap<Attr, Mention<Value>>,
}

impl<'a> Names<'a> {
    /// Numbers below this index a vector, and larger ones go in the table with the names.
    const DENSE: u32 = 1 << 20;

    #[inline]
    fn get(&self, key: Key<'a>) -> Option<Definition> {
        match key {
            Key::Number(number @ ..Self::DENSE) => *self.numbered.get(number as usize)?,
            _ => self.named.get(&key).copied(),
        }
    }

    /// The first value that `key` stands for.
    #[inline]
    pub(super) fn value(&self, key: Key<'a>) -> Option<Value> {
        self.get(key).map(|definition| definition.first)
    }

    #[inline]
    fn replace(&mut self, key: Key<'a>, definition: Option<Definition>) -> Option<Definition> {
        match (key, definition) {
            (Key::Number(number @ ..Self::DENSE), _) => {
                if self.numbered.len() <= number as usize {
                    self.numbered.resize(number as usize + 1, None);
                }
                std::mem::replace(&mut self.numbered[number as usize], definition)
            }
            (_, Some(definition)) => self.named.insert(key, definition),
            (_, None) => self.named.remove(&key),
        }
    }

    #[inline]
    fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the text itself is a scope")
    }

    fn symbols(&mut self) -> &mut SymbolScope {
        self.symbol_scopes.last_mut().expect("the text itself is a symbol table")
    }

    #[inline]
    pub(super) fn are_debug_names(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.debug_names)
    }
}

impl<'a> Key<'a> {
    #[inline]
    pub(super) fn new(prefix: &str, name: &'a str) -> Self {
        number_after(prefix, name).map_or(Key::Text(name), Key::Number)
    }

    /// The name after the `%` at `position`, and where it ends.
    #[inline(always)]
    pub(super) fn after_sign(text: &'a str, position: usize) -> Option<(Self, usize)> {
        let (bytes, start) = (text.as_bytes(), position + 1);
        let (mut end, mut number) = (start, 0u32);
        while let Some(digit @ 0..10) = bytes.get(end).map(|byte| byte.wrapping_sub(b'0')) {
            (end, number) = (end + 1, number.wrapping_mul(10).wrapping_add(digit.into()));
        }
        if end == start {
            end += bytes[start..].iter().take_while(|&&byte| continues_suffix(byte)).count();
        } else if end == start + 1 || end < start + 10 && bytes[start] != b'0' {
            return Some((Key::Number(number), end));
        } else {
            return Some((Key::new("", &text[start..end]), end));
        }
        (end > start).then(|| (Key::Text(&text[start..end]), end))
    }
}

impl<'a> Parser<'a> {
    pub(super) fn open_scope(&mut self, region: Option<Region>, is_symbol_table: bool) {
        let names = &mut self.names;
        let scope = Scope {
            region,
            start: self.at,
            isolated_from: names.scopes.last().map_or(0, |outer| outer.isolated_from),
            shadowed_before: names.shadowed.len(),
            blocks: names.spare_blocks.pop().unwrap_or_default(),
            is_symbol_table,
            debug_names: names.are_debug_names(),
            dialect: "",
        };
        names.scopes.push(scope);
        if is_symbol_table {
            names.symbol_scopes.push(SymbolScope::default());
            self.repeats.forget();
        }
    }

    /// Lets the innermost scope define again the names that were defined before `position`.
    pub(super) fn isolate_scope(&mut self, position: usize) {
        self.names.scope().isolated_from = position;
    }

    pub(super) fn use_debug_names(&mut self) {
        self.names.scope().debug_names = true;
    }

    /// Lets the ops of `dialect` go without their prefix in the innermost scope.
    pub(super) fn use_dialect(&mut self, dialect: &'static str) {
        self.names.scope().dialect = dialect;
        self.repeats.forget();
    }

    pub(super) fn dialect_in_use(&self) -> &'static str {
        self.names.scopes.last().map_or("", |scope| scope.dialect)
    }

    pub(super) fn close_scope(&mut self) -> Parsed {
        let Some(mut scope) = self.names.scopes.pop() else { return Ok(()) };
        if !self.dialect_in_use().is_empty() {
            self.repeats.forget();
        }
        while self.names.shadowed.len() > scope.shadowed_before
            && let Some((key, definition)) = self.names.shadowed.pop()
        {
            self.names.replace(key, definition);
        }
        let mut first = None;
        for block in scope.blocks.values() {
            if !block.is_defined && first.is_none_or(|first| block.position < first) {
                first = Some(block.position);
            }
        }
        if let Some(position) = first {
            return Err(
                self.error_at(position, format!("reference to an undefined block '{}'", self.name_at(position)))
            );
        }
        scope.blocks.clear();
        self.names.spare_blocks.push(scope.blocks);
        if self.names.scopes.is_empty()
            && let Some(position) = self.names.forward.values().map(|operand| operand.position).min()
        {
            return Err(
                self.error_at(position, format!("use of undeclared SSA value name '{}'", self.name_at(position)))
            );
        }
        match scope.is_symbol_table.then(|| self.names.symbol_scopes.pop()).flatten() {
            Some(table) => {
                self.repeats.forget();
                self.check_symbols(&table.symbols)
            }
            None => Ok(()),
        }
    }

    pub(super) fn check_loose_symbols(&self) -> Parsed {
        self.check_symbols(&self.names.loose)
    }

    fn check_symbols(&self, symbols: &LeanMap<Attr, Mention<Value>>) -> Parsed {
        let mut first = None;
        for (&name, symbol) in symbols.iter() {
            if !symbol.is_defined && first.is_none_or(|first| (symbol.position, name) < first) {
                first = Some((symbol.position, name));
            }
        }
        let Some((position, name)) = first else { return Ok(()) };
        let error = self.error_at(position, format!("reference to an undefined symbol {}", self.ir.show_attr(name)));
        let mut defined = Vec::new();
        for (&other, symbol) in symbols.iter() {
            if symbol.is_defined {
                defined.add_all(self.ir.as_str(other));
            }
        }
        Err(suggest(error, self.ir.as_str(name).unwrap_or_default(), &mut defined.into_iter()))
    }

    /// The `%name` or `^name` at `position`, for a message.
    fn name_at(&self, position: usize) -> &str {
        let end = self.scan(position + 1, |byte| continues_suffix(byte) || byte == b'#');
        self.text.get(position..end).unwrap_or_default()
    }

    /// Whether the next token is an operand, and not the name of the next op's result.
    #[inline]
    pub fn at_operand(&mut self) -> bool {
        match self.peek() {
            b'%' => !self.may_start_op() || !self.look_ahead(|parser| parser.result_names(&mut Vec::new()).is_ok()),
            b'#' => self.at(VALUE_ATTR),
            _ => false,
        }
    }

    /// Takes `%name`.
    #[inline]
    pub fn operand(&mut self) -> Result<Operand, Diagnostic> {
        let position = self.at;
        if self.peek() != b'%' {
            return self.inline_operand();
        }
        let key = self.value_key()?;
        let number = if self.peek() == b'#' && self.is_adjacent() { self.result_number()? } else { 0 };
        match self.names.get(key) {
            Some(Definition { first, .. }) if number == 0 => Ok(Operand { value: first, position }),
            definition => self.uncommon_operand(key, definition, number, position),
        }
    }

    /// Takes a `%name` that is known to be next.
    #[inline]
    pub(super) fn value_key(&mut self) -> Parsed<Key<'a>> {
        let (key, end) = Key::after_sign(self.text, self.at).ok_or_else(|| self.error("expected a name after '%'"))?;
        self.advance(end);
        Ok(key)
    }

    #[cold]
    fn inline_operand(&mut self) -> Parsed<Operand> {
        let position = self.at;
        if !self.at(VALUE_ATTR) {
            return Err(self.expected("an operand such as '%name'"));
        }
        Ok(Operand { value: self.nested(Self::wrapped_value)?, position })
    }

    fn result_number(&mut self) -> Parsed<u32> {
        let position = self.at;
        self.prefixed_name()?.parse().map_err(|_| self.error_at(position, "expected a result's number after '#'"))
    }

    fn uncommon_operand(
        &mut self,
        key: Key<'a>,
        definition: Option<Definition>,
        number: u32,
        position: usize,
    ) -> Parsed<Operand> {
        let Some(Definition { first, count, .. }) = definition else {
            let reserve = || Operand { value: self.ir.reserve_value(Type::NONE), position };
            return Ok(Operand { position, ..*self.names.forward.entry((key, number)).or_insert_with(reserve) });
        };
        let results = self.ir.defining_op(first).filter(|_| number < count).map_or(&[][..], |op| self.ir.results(op));
        match results.iter().position(|&result| result == first).and_then(|start| results.get(start + number as usize))
        {
            Some(&value) => Ok(Operand { value, position }),
            None => Err(self.error_at(position, format!("'{}' is out of range of {count}", self.name_at(position)))),
        }
    }

    /// Checks that an operand has the type that the text gives it.
    #[inline]
    pub fn check_type(&mut self, operand: Operand, ty: Type) -> Result<(), Diagnostic> {
        if self.ir.value_type(operand.value) == ty { Ok(()) } else { self.settle_type(operand, ty) }
    }

    fn settle_type(&mut self, operand: Operand, ty: Type) -> Parsed {
        let known = self.ir.value_type(operand.value);
        if known == Type::NONE && self.ir.value_def(operand.value) == ValueDef::Reserved {
            self.ir.set_value_type(operand.value, ty);
            return Ok(());
        }
        let (name, ty, known) = (self.name_at(operand.position), self.ir.show_type(ty), self.ir.show_type(known));
        let message = format!("use of value '{name}' expects different type than prior uses: '{ty}' vs '{known}'");
        Err(self.error_at(operand.position, message))
    }

    /// Whether `key` has been used and waits for its definition.
    #[inline]
    pub(super) fn is_awaited(&self, key: Key<'a>) -> bool {
        self.has_forward_uses() && self.names.forward.contains_key(&(key, 0))
    }

    #[inline]
    pub(super) fn has_forward_uses(&self) -> bool {
        !self.names.forward.is_empty()
    }

    /// The value that earlier uses have reserved for a definition of type `ty` in the innermost region.
    pub(super) fn take_forward(&mut self, key: Key<'a>, number: u32, ty: Type) -> Parsed<Option<Value>> {
        let start = self.names.scope().start;
        let Some(&first_use) = self.names.forward.get(&(key, number)).filter(|used| used.position >= start) else {
            return Ok(None);
        };
        self.names.forward.remove(&(key, number));
        let expected = self.ir.value_type(first_use.value);
        if expected == ty || expected == Type::NONE {
            return Ok(Some(first_use.value));
        }
        let (name, expected, ty) =
            (self.name_at(first_use.position), self.ir.show_type(expected), self.ir.show_type(ty));
        Err(self.error_at(first_use.position, format!("'{name}' is used as '{expected}', but defined as '{ty}'")))
    }

    #[inline]
    pub(super) fn define(&mut self, key: Key<'a>, first: Value, count: u32, position: usize) -> Parsed {
        let before = self.names.replace(key, Some(Definition { first, count, position: position as u32 }));
        self.names.shadowed.push((key, before));
        match before {
            Some(before) if before.position as usize >= self.names.scope().isolated_from => Err(self.redefinition(
                &format!("SSA value '{}'", self.name_at(position)),
                position,
                before.position as usize,
            )),
            _ => Ok(()),
        }
    }

    #[cold]
    fn redefinition(&self, what: &str, position: usize, first: usize) -> Diagnostic {
        let first = self.ir.place(self.source.at(first));
        self.error_at(position, format!("redefinition of {what}")).with_note_at(first, "previously defined here")
    }

    /// Takes `^name`.
    pub fn block(&mut self) -> Result<Block, Diagnostic> {
        let position = self.at;
        if !self.at("^") {
            return Err(self.expected("a block such as '^name'"));
        }
        let key = Key::new("bb", self.prefixed_name()?);
        Ok(self.block_named(key, position))
    }

    pub(super) fn block_named(&mut self, key: Key<'a>, position: usize) -> Block {
        self.depends_on_context();
        let create = || Mention { target: self.ir.create_block(), position, is_defined: false };
        self.names.scope().blocks.entry(key).or_insert_with(create).target
    }

    /// Appends the block called `key` to the innermost region.
    pub(super) fn define_block(&mut self, key: Key<'a>, position: usize) -> Parsed<Block> {
        let target = self.block_named(key, position);
        let scope = self.names.scope();
        let (region, before) = (scope.region, scope.blocks.insert(key, Mention { target, position, is_defined: true }));
        if let Some(before) = before.filter(|before| before.is_defined) {
            return Err(self.redefinition(&format!("block '{}'", self.name_at(position)), position, before.position));
        }
        if let Some(region) = region {
            self.ir.move_block(target, region, None);
        }
        Ok(target)
    }

    /// The block of the innermost region that has this number in the generic form.
    pub(super) fn block_numbered(&mut self, number: u32, position: usize) -> Block {
        let entry = self.names.scope().region.filter(|_| number == 0).and_then(|region| self.ir.entry_block(region));
        entry.unwrap_or_else(|| self.block_named(Key::Number(number), position))
    }

    /// Takes `@name`, and gives the result of the symbol that has or will have that name.
    pub fn symbol(&mut self) -> Result<Value, Diagnostic> {
        let (position, name) = (self.at, self.at_name()?);
        Ok(self.symbol_named(name, position))
    }

    pub(super) fn symbol_named(&mut self, name: Attr, position: usize) -> Value {
        self.depends_on_context();
        self.symbol_reads += 1;
        if let Some(symbol) = self.names.symbols().symbols.get(&name) {
            return symbol.target;
        }
        let reserve = || Mention { target: self.ir.reserve_value(Type::NONE), position, is_defined: false };
        let symbol = self.names.loose.remove(&name).unwrap_or_else(reserve);
        if self.in_alias { &mut self.names.loose } else { &mut self.names.symbols().symbols }.insert(name, symbol);
        symbol.target
    }

    /// The value for the result of the symbol called `name`.
    pub(super) fn define_symbol(&mut self, name: Attr, position: usize) -> Parsed<Value> {
        let target = self.symbol_named(name, position);
        match self.names.symbols().symbols.insert(name, Mention { target, position, is_defined: true }) {
            Some(before) if before.is_defined => {
                Err(self.redefinition(&format!("symbol named {}", self.ir.show_attr(name)), position, before.position))
            }
            _ => Ok(target),
        }
    }

    /// Whether `name` is what the printer calls a symbol that has no name. In MLIR's own text `@_7` may be a real
    /// name, so there it counts only where the printer would choose the same number again.
    pub(super) fn is_placeholder(&mut self, name: Attr) -> bool {
        let Some(number) = self.ir.as_str(name).and_then(|name| number_after("_", name)) else { return false };
        let is_placeholder = self.names.are_debug_names() || number == self.names.symbols().unnamed;
        self.names.symbols().unnamed += u32::from(is_placeholder);
        is_placeholder
    }
}
