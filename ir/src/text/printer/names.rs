//! Names every value, block and symbol, as MLIR would.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Span, bytes_of, push_number, push_word_or_string};
use crate::interner::hash_of;
use crate::text::words::{DEBUG_NAMES, SYMBOL_NAME, continues_suffix, debug_name_in, number_after};
use crate::{Attr, Block, Ir, Op, Region, Trait, Type, Value};

/// What a name hook writes a name with: the SSA name of an op's result, or a type's alias.
///
/// If it writes nothing there is no name. What it writes is made valid and unique for it.
pub struct Namer<'a> {
    ir: &'a Ir,
    op: Option<Op>,
    ty: Option<Type>,
    name: &'a mut Vec<u8>,
}

impl<'a> Namer<'a> {
    pub(super) fn for_type(ir: &'a Ir, ty: Type, name: &'a mut Vec<u8>) -> Self {
        Namer { ir, op: None, ty: Some(ty), name }
    }

    /// The IR that is being printed.
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// The op whose result is to be named.
    ///
    /// # Panics
    /// In a type's hook.
    pub fn op(&self) -> Op {
        self.op.expect("this hook belongs to a type")
    }

    /// The type that is to be named, or that of the op's result.
    pub fn ty(&self) -> Type {
        let result = || Some(self.ir.value_type(self.ir.result(self.op?)?));
        self.ty.or_else(result).unwrap_or(Type::NONE)
    }

    /// Appends to the name.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.name.extend_from_slice(text.as_bytes());
        self
    }

    /// Appends an integer.
    pub fn integer(&mut self, value: impl Into<i128>) -> &mut Self {
        let value = value.into();
        self.name.extend((value < 0).then_some(b'-'));
        push_number(self.name, value.unsigned_abs() as u64);
        self
    }

    /// Lets `write!` append to the name, which cannot fail.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = std::io::Write::write_fmt(self.name, arguments);
    }
}

/// A number, or an index into `Names::spans`, under some flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name(u32);

impl Name {
    const NONE: Name = Name(Self::INDEX);
    const INDEX: u32 = (1 << 27) - 1;
    const ARGUMENT: u32 = 1 << 27;
    const TEXT: u32 = 1 << 28;
    const SYMBOL: u32 = 1 << 29;
    /// The parser will make the debug name of it.
    const IMPLIES: u32 = 1 << 30;
    /// It stands for several results.
    const GROUP: u32 = 1 << 31;

    #[inline]
    pub(super) fn is_symbol(self) -> bool {
        self.0 & Self::SYMBOL != 0
    }

    /// Whether it is written with `%`.
    #[inline]
    pub(super) fn is_local(self) -> bool {
        self != Name::NONE && !self.is_symbol()
    }

    #[inline]
    pub(super) fn implies_debug_name(self) -> bool {
        self.0 & Self::IMPLIES != 0
    }
}

#[derive(Default)]
pub(super) struct Names {
    values: Vec<Name>,
    /// Each block's position in its region.
    block_numbers: Vec<u32>,
    block_names: FxHashMap<Block, Name>,
    result_numbers: FxHashMap<Value, u32>,
    /// The symbols that stand for values that are not symbols themselves.
    lent: FxHashMap<Value, Name>,
    text: Vec<u8>,
    spans: Vec<Span>,
    pub(super) has_debug_names: bool,
    pub(super) tables_with_symbols: usize,
}

/// What a region inherits from the one around it.
#[derive(Clone, Copy, Default)]
struct Context {
    next_value: u32,
    next_argument: u32,
    next_conflict: u32,
    /// How much of `Assigner::log` is in scope.
    visible: usize,
    table: usize,
    debug_names: bool,
}

#[derive(Clone, Default)]
struct Table {
    next_unnamed: u32,
    next_conflict: u32,
}

/// Names are remembered by their hashes. A collision only adds a suffix that was not needed.
struct Assigner<'a> {
    ir: &'a Ir,
    is_generic: bool,
    names: Names,
    context: Context,
    taken: FxHashSet<u64>,
    log: Vec<u64>,
    symbols: FxHashSet<u64>,
    tables: Vec<Table>,
    hint: Vec<u8>,
}

impl Names {
    pub(super) fn assign(ir: &Ir, root: Op, is_generic: bool) -> Names {
        let (values, block_numbers) = (vec![Name::NONE; ir.value_bound()], vec![0; ir.block_bound()]);
        let mut assigner = Assigner {
            ir,
            is_generic,
            names: Names { values, block_numbers, ..Names::default() },
            context: Context::default(),
            taken: FxHashSet::default(),
            log: Vec::new(),
            symbols: FxHashSet::default(),
            tables: vec![Table::default()],
            hint: Vec::new(),
        };
        let (mut pending, mut parents, mut symbols) = (Vec::new(), Vec::new(), Vec::new());
        assigner.op(root, &mut parents, &mut symbols);
        loop {
            assigner.name_symbols(&symbols);
            symbols.clear();
            let siblings = pending.len();
            for op in parents.drain(..) {
                let context = assigner.context_inside(op);
                pending.extend(ir.regions(op).iter().map(|&region| (region, context)));
            }
            // MLIR takes the last region first, which shows only in the generic form, where numbers never repeat.
            if !is_generic {
                pending[siblings..].reverse();
            }
            let Some((region, context)) = pending.pop() else { return assigner.names };
            assigner.enter(context);
            assigner.region(region, &mut parents, &mut symbols);
        }
    }

    #[inline]
    pub(super) fn of(&self, value: Value) -> Name {
        self.values.get(value.index()).copied().unwrap_or(Name::NONE)
    }

    /// The name of the symbol that is `value` or stands for it.
    pub(super) fn symbol(&self, value: Value) -> Option<Name> {
        Some(self.of(value)).filter(|name| name.is_symbol()).or_else(|| self.lent.get(&value).copied())
    }

    pub(super) fn block_number(&self, block: Block) -> u32 {
        self.block_numbers.get(block.index()).copied().unwrap_or_default()
    }

    pub(super) fn block_name(&self, block: Block) -> Option<Name> {
        self.block_names.get(&block).copied()
    }

    /// The text of a name that is not a number, with its sign.
    pub(super) fn text(&self, name: Name) -> &[u8] {
        let (start, end) = self.spans[(name.0 & Name::INDEX) as usize];
        &self.text[start as usize..end as usize]
    }

    #[inline(always)]
    pub(super) fn write(&self, out: &mut Vec<u8>, name: Name) {
        if name.0 & Name::TEXT != 0 {
            return out.extend_from_slice(self.text(name));
        }
        out.push(b'%');
        if name.0 & Name::ARGUMENT != 0 {
            out.extend_from_slice(b"arg");
        }
        push_number(out, (name.0 & Name::INDEX).into());
    }

    #[inline(always)]
    pub(super) fn write_use(&self, out: &mut Vec<u8>, name: Name, value: Value) {
        self.write(out, name);
        if name.0 & Name::GROUP != 0 {
            out.push(b'#');
            push_number(out, self.result_numbers[&value].into());
        }
    }

    pub(super) fn write_block(&self, out: &mut Vec<u8>, block: Block) {
        match self.block_name(block) {
            Some(name) => self.write(out, name),
            None => {
                out.extend_from_slice(b"^bb");
                push_number(out, self.block_number(block).into());
            }
        }
    }

    /// Makes a name of the text from `start` on.
    fn finish(&mut self, start: usize, flags: u32) -> Name {
        self.spans.push((start as u32, self.text.len() as u32));
        Name(Name::TEXT | flags | (self.spans.len() as u32 - 1))
    }
}

impl Assigner<'_> {
    fn context_inside(&mut self, op: Op) -> Context {
        let mut context = Context { visible: self.log.len(), ..self.context };
        if self.ir.has_trait(op, Trait::SymbolTable) {
            context.table = self.tables.len();
            self.tables.push(Table::default());
        }
        if self.ir.attr(op, DEBUG_NAMES).is_some() {
            self.names.has_debug_names = true;
            context.debug_names |= !self.is_generic && !super::generic::is_required(self.ir, op);
        }
        context
    }

    fn enter(&mut self, context: Context) {
        for hash in self.log.drain(context.visible..) {
            self.taken.remove(&hash);
        }
        let Context { next_value, next_argument, .. } = if self.is_generic { self.context } else { context };
        self.context = Context { next_value, next_argument, ..context };
    }

    fn region(&mut self, region: Region, parents: &mut Vec<Op>, symbols: &mut Vec<Op>) {
        let ir = self.ir;
        let has_names = !super::functions::is_declaration(ir, region);
        for (number, block) in ir.blocks(region).enumerate() {
            self.names.block_numbers[block.index()] = number as u32;
            if let Some(name) = self.debug_name(b'^', "bb", ir.attrs(block)) {
                self.names.block_names.insert(block, name);
            }
            for &argument in if has_names { ir.arguments(block) } else { &[] } {
                let name = self.debug_name(b'%', "arg", ir.attrs(argument));
                self.names.values[argument.index()] = name.unwrap_or_else(|| self.number(number == 0));
            }
            for op in ir.ops(block) {
                self.op(op, parents, symbols);
            }
        }
    }

    #[inline]
    fn number(&mut self, is_entry_argument: bool) -> Name {
        let next = if is_entry_argument { &mut self.context.next_argument } else { &mut self.context.next_value };
        *next += 1;
        Name((*next - 1) | if is_entry_argument { Name::ARGUMENT } else { 0 })
    }

    #[inline(always)]
    fn op(&mut self, op: Op, parents: &mut Vec<Op>, symbols: &mut Vec<Op>) {
        let (ir, run) = (self.ir, self.ir.run(op));
        let has_more =
            !ir.regions(op).is_empty() || run.traits.contains(Trait::Symbol) || run.descriptor.syntax.name.is_some();
        match *run.results() {
            [] if !has_more => {}
            [only] if !has_more && ir.attrs(op) == Attr::EMPTY => self.names.values[only.index()] = self.number(false),
            _ => self.uncommon_op(op, parents, symbols),
        }
    }

    #[inline(never)]
    fn uncommon_op(&mut self, op: Op, parents: &mut Vec<Op>, symbols: &mut Vec<Op>) {
        let (ir, descriptor) = (self.ir, self.ir.descriptor(op));
        if !descriptor.regions().is_empty() {
            parents.push(op);
            // A module's name is taken, though no value stands behind it.
            let name = descriptor.attribute_index(SYMBOL_NAME).and_then(|field| bytes_of(ir, ir.property(op, field)?));
            self.symbols.extend(name.map(|name| hash_of((self.context.table, name))));
        }
        let results = ir.results(op);
        let Some(first) = results.first() else { return };
        if descriptor.has(Trait::Symbol) {
            return symbols.push(op);
        }
        let name = match descriptor.syntax.name {
            Some(_) if self.is_generic => None,
            Some(hook) => {
                self.hint.clear();
                hook(&mut Namer { ir, op: Some(op), ty: None, name: &mut self.hint });
                self.hinted()
            }
            None => self.debug_name(b'%', "arg", ir.attrs(op)),
        };
        let name = name.unwrap_or_else(|| self.number(false));
        self.names.values[first.index()] = name;
        if results.len() > 1 {
            for (number, &result) in results.iter().enumerate() {
                self.names.values[result.index()] = Name(name.0 | Name::GROUP);
                self.names.result_numbers.insert(result, number as u32);
            }
        }
    }

    fn hinted(&mut self) -> Option<Name> {
        let (first, text) = (*self.hint.first()?, &mut self.names.text);
        let start = text.len();
        text.push(b'%');
        // A byte that needs escaping is written in hexadecimal, and so may start with a digit too.
        text.extend((first.is_ascii_digit() || !continues_suffix(first) && first != b' ').then_some(b'_'));
        for &byte in &self.hint {
            match byte {
                _ if continues_suffix(byte) => text.push(byte),
                b' ' => text.push(b'_'),
                _ => text.extend(format!("{byte:X}").bytes()),
            }
        }
        let looks_like_argument = text[start..]
            .strip_prefix(b"%arg")
            .is_some_and(|rest| rest.iter().all(u8::is_ascii_digit) && !rest.is_empty());
        Some(self.unique(start, b'_', looks_like_argument, 0))
    }

    /// The name that stands for the debug name in `attrs`, if names do that here and that one can be written so.
    #[inline]
    fn debug_name(&mut self, sign: u8, prefix: &str, attrs: Attr) -> Option<Name> {
        if !self.context.debug_names || attrs == Attr::EMPTY {
            return None;
        }
        let name = self.ir.as_str(self.ir.entry(attrs, Ir::NAME)?)?;
        if name.bytes().next()?.is_ascii_digit() || !name.bytes().all(continues_suffix) {
            return None;
        }
        let start = self.names.text.len();
        self.names.text.push(sign);
        self.names.text.extend_from_slice(name.as_bytes());
        Some(self.unique(start, b'$', debug_name_in(prefix, name) != Some(name), Name::IMPLIES))
    }

    /// Makes a name of the text from `start` on, with a number after it if it must have one or is taken.
    fn unique(&mut self, start: usize, separator: u8, mut needs_suffix: bool, flags: u32) -> Name {
        let text = &mut self.names.text;
        let stem = text.len();
        loop {
            if needs_suffix {
                text.truncate(stem);
                text.push(separator);
                push_number(text, self.context.next_conflict.into());
                self.context.next_conflict += 1;
            }
            let hash = hash_of(&text[start..]);
            if self.taken.insert(hash) {
                self.log.push(hash);
                return self.names.finish(start, flags);
            }
            needs_suffix = true;
        }
    }

    fn name_symbols(&mut self, symbols: &[Op]) {
        let (ir, table) = (self.ir, self.context.table);
        self.names.tables_with_symbols += usize::from(!symbols.is_empty());
        let wanted = |op: Op| {
            let names = ir.attr(op, Ir::NAME)?;
            let first = ir.as_array(names).map_or(Some(names), |names| names.first().copied())?;
            bytes_of(ir, first).filter(|name| !name.is_empty()).map(|name| (name, first == names))
        };
        // A real name such as `_7` is kept only where the parser will not take it for a placeholder.
        let number_in = |name: &[u8]| number_after("_", std::str::from_utf8(name).ok()?);
        let unnamed =
            self.tables[table].next_unnamed + symbols.iter().filter(|&&op| wanted(op).is_none()).count() as u32;
        let keeps_numbers = !self.context.debug_names
            && symbols.iter().filter_map(|&op| number_in(wanted(op)?.0)).all(|number| number > unnamed);
        let (mut renamed, mut name) = (Vec::new(), Vec::new());
        for &op in symbols {
            match wanted(op) {
                Some((name, is_only))
                    if (keeps_numbers || number_in(name).is_none()) && self.symbols.insert(hash_of((table, name))) =>
                {
                    self.name_symbol(op, name, if is_only { Name::IMPLIES } else { 0 });
                }
                Some((name, _)) => renamed.push((op, name)),
                None => {
                    name.clear();
                    name.push(b'_');
                    push_number(&mut name, self.tables[table].next_unnamed.into());
                    self.name_symbol(op, &name, 0);
                    self.tables[table].next_unnamed += 1;
                }
            }
        }
        for (op, stem) in renamed {
            loop {
                name.clear();
                name.extend_from_slice(stem);
                name.push(b'_');
                push_number(&mut name, self.tables[table].next_conflict.into());
                self.tables[table].next_conflict += 1;
                if self.symbols.insert(hash_of((table, &name[..]))) {
                    break;
                }
            }
            self.name_symbol(op, &name, 0);
        }
    }

    fn name_symbol(&mut self, op: Op, text: &[u8], flags: u32) {
        let (ir, start) = (self.ir, self.names.text.len());
        self.names.text.push(b'@');
        push_word_or_string(&mut self.names.text, text);
        let name = self.names.finish(start, Name::SYMBOL | flags);
        ir.results(op).iter().for_each(|result| self.names.values[result.index()] = name);
        if let (true, Some(&operand)) = (ir.has_trait(op, Trait::Alias), ir.operands(op).first()) {
            self.names.lent.entry(operand).or_insert(name);
        }
    }
}
