//! Names every value, block and symbol, as MLIR would, and notes what each region uses while it is at hand.

use std::sync::OnceLock;

use opsmith_lean::{Collection, Gather, LeanSet, hash_of};

use super::names::{Name, Namer, Names, Pool, Words};
use super::numbers::push_number;
use super::used::Used;
use super::{bytes_of, push_word_or_string};
use crate::text::words::{DEBUG_NAMES, SYMBOL_NAME, continues_suffix, debug_name_in, number_after};
use crate::{Attr, Ir, Op, Region, Trait};

/// Once this many regions wait, the workers take them, in so many shares.
const FEWEST_SHARED: usize = 64;
const SHARES: usize = 15;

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
    values: &'a Words,
    block_numbers: &'a Words,
    /// All that is found but those two and the pool.
    names: Names,
    pool: Pool,
    first_index: u32,
    used: Used,
    /// The regions to come, the next last.
    pending: Vec<(Region, Context)>,
    context: Context,
    taken: LeanSet<u64>,
    log: Vec<u64>,
    symbols: LeanSet<u64>,
    tables: Vec<Table>,
    /// The tables before this one are not a share's own. If it names a symbol there, others may take that name too.
    first_own_table: usize,
    has_intruded: bool,
    hint: Vec<u8>,
}

pub(super) fn survey(ir: &Ir, root: Op, is_generic: bool) -> (Names, Used) {
    // Each value and each block has at most one text.
    let pool_bits = usize::BITS - (ir.value_bound() + ir.block_bound()).leading_zeros();
    // In the generic form, numbers go on from one region to the next.
    let may_share = !is_generic && ir.workers().is_some() && SHARES << pool_bits < Name::INDEX as usize >> 1;
    let shared = may_share.then(|| assign(ir, root, false, Some(pool_bits))).flatten();
    let (names, used) = shared.or_else(|| assign(ir, root, is_generic, None)).expect("one assigner cannot intrude");
    (names, if is_generic { Used::under(ir, root) } else { used })
}

/// With `pool_bits` the work may be shared. That gives nothing if the shares turn out to depend on each other.
fn assign(ir: &Ir, root: Op, is_generic: bool, pool_bits: Option<u32>) -> Option<(Names, Used)> {
    let (values, block_numbers) = (Words::new(ir.value_bound(), Name::NONE.0), Words::new(ir.block_bound(), 0));
    let mut first = Assigner::new(ir, is_generic, &values, &block_numbers);
    let (mut parents, mut symbols) = (Vec::new(), Vec::new());
    first.op(root, &mut parents, &mut symbols);
    first.close_region(&mut parents, &mut symbols);
    first.run(pool_bits.map_or(usize::MAX, |_| FEWEST_SHARED));

    let pool_bits = pool_bits.unwrap_or(Name::INDEX.count_ones());
    let shares: Vec<_> = divide(ir, &first.pending).into_iter().map(|pending| (pending, OnceLock::new())).gather();
    ir.for_each_in_parallel(shares.len(), &|at| {
        let mut share = first.for_share(shares[at].0, (at as u32 + 1) << pool_bits);
        share.run(usize::MAX);
        _ = shares[at].1.set((!share.has_intruded).then_some((share.names, share.pool, share.used)));
    });
    let (mut names, mut used, mut pools) = (first.names, first.used, vec![first.pool]);
    for (_, share) in shares {
        let (more, pool, more_used) = share.into_inner()??;
        names.block_names.add_all(more.block_names);
        names.result_numbers.add_all(more.result_numbers);
        for (value, name) in more.lent {
            names.lent.entry(value).or_insert(name);
        }
        names.has_debug_names |= more.has_debug_names;
        names.tables_with_symbols += more.tables_with_symbols;
        pools.push(pool);
        used.append(more_used);
    }
    Some((Names { values, block_numbers, pools, pool_bits, ..names }, used))
}

/// At most [`SHARES`] runs of `pending`, the last first, with about as many blocks each.
fn divide<'a>(ir: &Ir, mut pending: &'a [(Region, Context)]) -> Vec<&'a [(Region, Context)]> {
    // Readers make a region's blocks one after another, so their ids tell how many there are at no cost.
    let weight = |&(region, _): &(Region, Context)| match (ir.entry_block(region), ir.last_block(region)) {
        (Some(first), Some(last)) => 1 + first.index().abs_diff(last.index()) as u64,
        _ => 1,
    };
    let (enough, mut shares) = (pending.iter().map(weight).sum::<u64>().div_ceil(SHARES as u64), Vec::new());
    while !pending.is_empty() {
        let (mut start, mut taken) = (pending.len(), 0);
        while start > 0 && taken < enough {
            start -= 1;
            taken += weight(&pending[start]);
        }
        shares.push(&pending[start..]);
        pending = &pending[..start];
    }
    shares
}

impl<'a> Assigner<'a> {
    fn new(ir: &'a Ir, is_generic: bool, values: &'a Words, block_numbers: &'a Words) -> Self {
        Assigner {
            ir,
            is_generic,
            values,
            block_numbers,
            names: Names::default(),
            pool: Pool::default(),
            first_index: 0,
            used: Used::new(ir),
            pending: Vec::new(),
            context: Context::default(),
            taken: LeanSet::new(),
            log: Vec::new(),
            symbols: LeanSet::new(),
            tables: vec![Table::default()],
            first_own_table: 0,
            has_intruded: false,
            hint: Vec::new(),
        }
    }

    /// One that stands where this one does, and has only `pending` to do.
    fn for_share(&self, pending: &[(Region, Context)], first_index: u32) -> Self {
        Assigner {
            first_index,
            pending: pending.to_vec(),
            taken: self.taken.clone(),
            log: self.log.clone(),
            tables: self.tables.clone(),
            first_own_table: self.tables.len(),
            ..Assigner::new(self.ir, self.is_generic, self.values, self.block_numbers)
        }
    }

    /// Goes through the pending regions and all that they hold, until none is left or `most` wait.
    fn run(&mut self, most: usize) {
        let (mut parents, mut symbols) = (Vec::new(), Vec::new());
        while self.pending.len() < most
            && let Some((region, context)) = self.pending.pop()
        {
            self.enter(context);
            self.region(region, &mut parents, &mut symbols);
            self.close_region(&mut parents, &mut symbols);
        }
    }

    /// Names the symbols of a region, and makes the regions of its ops pending.
    fn close_region(&mut self, parents: &mut Vec<Op>, symbols: &mut Vec<Op>) {
        if !symbols.is_empty() {
            self.name_symbols(symbols);
            symbols.clear();
        }
        let siblings = self.pending.len();
        for op in parents.drain(..) {
            let context = self.context_inside(op);
            self.pending.add_all(self.ir.regions(op).iter().map(|&region| (region, context)));
        }
        // MLIR takes the last region first, which shows only in the generic form, where numbers never repeat.
        if !self.is_generic {
            self.pending[siblings..].reverse();
        }
    }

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
            self.block_numbers.set(block.index(), number as u32);
            if let Some(name) = self.debug_name(b'^', "bb", ir.attrs(block)) {
                self.names.block_names.insert(block, name);
            }
            for &argument in if has_names { ir.arguments(block) } else { &[] } {
                let name = self.debug_name(b'%', "arg", ir.attrs(argument));
                let name = name.unwrap_or_else(|| self.number(number == 0));
                self.values.set(argument.index(), name.0);
            }
            self.used.block(ir, block);
            let mut next = ir.first_op(block);
            while let Some(op) = next {
                next = self.op(op, parents, symbols);
            }
        }
    }

    #[inline]
    fn number(&mut self, is_entry_argument: bool) -> Name {
        let next = if is_entry_argument { &mut self.context.next_argument } else { &mut self.context.next_value };
        *next += 1;
        Name((*next - 1) | if is_entry_argument { Name::ARGUMENT } else { 0 })
    }

    /// Takes in `op`, and gives the one after it.
    #[inline(always)]
    fn op(&mut self, op: Op, parents: &mut Vec<Op>, symbols: &mut Vec<Op>) -> Option<Op> {
        let (ir, run) = (self.ir, self.ir.run(op));
        self.used.op(ir, op, &run);
        let has_regions = run.has_links && !ir.regions(op).is_empty();
        let has_more = has_regions || run.kind.traits.contains(Trait::Symbol) || run.kind.has_name_hook;
        match *run.results {
            [] if !has_more => {}
            [only] if !has_more && run.attrs == Attr::EMPTY => self.values.set(only.index(), self.number(false).0),
            _ => self.uncommon_op(op, parents, symbols),
        }
        run.next
    }

    #[inline(never)]
    fn uncommon_op(&mut self, op: Op, parents: &mut Vec<Op>, symbols: &mut Vec<Op>) {
        let (ir, descriptor) = (self.ir, self.ir.descriptor(op));
        if !descriptor.regions().is_empty() || !ir.regions(op).is_empty() {
            parents.push(op);
            // A module's name is taken, though no value stands behind it.
            let name = descriptor.attribute_index(SYMBOL_NAME).and_then(|field| bytes_of(ir, ir.property(op, field)?));
            self.symbols.add_all(name.map(|name| hash_of(&(self.context.table, name))));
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
                hook(&mut Namer::for_op(ir, op, &mut self.hint));
                self.hinted()
            }
            None => self.debug_name(b'%', "arg", ir.attrs(op)),
        };
        let name = name.unwrap_or_else(|| self.number(false));
        self.values.set(first.index(), name.0);
        if results.len() > 1 {
            for (number, &result) in results.iter().enumerate() {
                self.values.set(result.index(), name.0 | Name::GROUP);
                self.names.result_numbers.insert(result, number as u32);
            }
        }
    }

    fn hinted(&mut self) -> Option<Name> {
        let (first, text) = (*self.hint.first()?, &mut self.pool.text);
        let start = text.len();
        text.push(b'%');
        // A byte that needs escaping is written in hexadecimal, and so may start with a digit too.
        if first.is_ascii_digit() || !continues_suffix(first) && first != b' ' {
            text.push(b'_');
        }
        let valid = self.hint.iter().take_while(|&&byte| continues_suffix(byte)).count();
        text.extend_from_slice(&self.hint[..valid]);
        for &byte in &self.hint[valid..] {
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
        let start = self.pool.text.len();
        self.pool.text.push(sign);
        self.pool.text.extend_from_slice(name.as_bytes());
        Some(self.unique(start, b'$', debug_name_in(prefix, name) != Some(name), Name::IMPLIES))
    }

    /// Makes a name of the text from `start` on, with a number after it if it must have one or is taken.
    fn unique(&mut self, start: usize, separator: u8, mut needs_suffix: bool, flags: u32) -> Name {
        let text = &mut self.pool.text;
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
                return self.finish(start, flags);
            }
            needs_suffix = true;
        }
    }

    /// Makes a name of the text from `start` on.
    fn finish(&mut self, start: usize, flags: u32) -> Name {
        self.pool.spans.push((start as u32, self.pool.text.len() as u32));
        Name(Name::TEXT | flags | (self.first_index + self.pool.spans.len() as u32 - 1))
    }

    fn name_symbols(&mut self, symbols: &[Op]) {
        let (ir, table) = (self.ir, self.context.table);
        self.names.tables_with_symbols += 1;
        self.has_intruded |= table < self.first_own_table;
        let wanted = |op: Op| {
            let names = ir.attr(op, Ir::NAME)?;
            let first = ir.as_array(names).map_or(Some(names), |names| names.first().copied())?;
            bytes_of(ir, first).filter(|name| !name.is_empty()).map(|name| (name, first == names))
        };
        // A real name such as `_7` is kept only where the parser will not take it for a placeholder.
        let number_in = |name: &[u8]| number_after("_", std::str::from_utf8(name).ok()?);
        let (mut unnamed, mut least_number) = (self.tables[table].next_unnamed, None);
        for &op in symbols {
            match wanted(op) {
                Some((name, _)) if let Some(number) = number_in(name) => {
                    least_number = Some(number.min(least_number.unwrap_or(number)))
                }
                Some(_) => {}
                None => unnamed += 1,
            }
        }
        let keeps_numbers = !self.context.debug_names && least_number.is_none_or(|least| least > unnamed);
        let (mut renamed, mut name) = (Vec::new(), Vec::new());
        for &op in symbols {
            match wanted(op) {
                Some((name, is_only))
                    if (keeps_numbers || number_in(name).is_none()) && self.symbols.insert(hash_of(&(table, name))) =>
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
        for &(op, stem) in &renamed {
            loop {
                name.clear();
                name.extend_from_slice(stem);
                name.push(b'_');
                push_number(&mut name, self.tables[table].next_conflict.into());
                self.tables[table].next_conflict += 1;
                if self.symbols.insert(hash_of(&(table, &name[..]))) {
                    break;
                }
            }
            self.name_symbol(op, &name, 0);
        }
    }

    fn name_symbol(&mut self, op: Op, text: &[u8], flags: u32) {
        let (ir, start) = (self.ir, self.pool.text.len());
        self.pool.text.push(b'@');
        push_word_or_string(&mut self.pool.text, text);
        let name = self.finish(start, Name::SYMBOL | flags);
        for result in ir.results(op) {
            self.values.set(result.index(), name.0);
        }
        if let (true, Some(&operand)) = (ir.has_trait(op, Trait::Alias), ir.operands(op).first()) {
            self.names.lent.entry(operand).or_insert(name);
        }
    }
}
