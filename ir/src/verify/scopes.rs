//! The walk over all ops, and which values can be used where it stands.

use std::cell::OnceCell;

use super::Verifier;
use crate::flow::{ControlFlow, Dominators};
use crate::ir::Run;
use crate::rules::debug_name;
use crate::workers::Claims;
use crate::{Block, Diagnostic, ErrorKind, Ir, Op, Region, Trait, Value, ValueDef};

/// Why a value cannot be used.
#[derive(Clone, Copy)]
pub(super) enum Hidden {
    Undefined,
    Erased,
    /// It is defined further down in the block, or by the op that uses it or one around that.
    Later,
    NotDominating,
    /// It is defined in a region that is not around the use.
    Elsewhere,
    /// It is defined outside this op.
    Isolated(Op),
}

/// A region that the walk is in.
struct Scope {
    owner: Op,
    /// Which of its owner's regions it is.
    index: usize,
    region: Region,
    /// The block that the walk is in, or inside of.
    block: Block,
    is_graph: bool,
    /// Most uses are of the same block or the entry block, so many regions never need this.
    dominators: OnceCell<Dominators>,
    function: Option<Op>,
    /// Some function is around it, even with a symbol table between.
    is_claimed: bool,
    /// The depth of the innermost isolated region at or around this one.
    isolated_at: usize,
    /// The depth of the innermost symbol table, whose values are visible through isolation.
    table_at: Option<usize>,
}

/// Where a block is, once the walk has entered its region.
#[derive(Clone, Copy, Default)]
struct BlockPlace {
    depth: u32,
    /// Its position in its region.
    number: u32,
}

/// In `Scopes::homes`, a value whose definition the walk has not passed.
const UNSEEN: u32 = 0;
/// In `Scopes::homes`, an interned constant.
const EVERYWHERE: u32 = 1;

fn home_of(block: Block) -> u32 {
    block.index() as u32 + 2
}

pub(super) struct Scopes<'a> {
    ir: &'a Ir,
    /// A piece is a run of the ops outside functions, up to a function with all that it holds.
    pieces: &'a Claims,
    next_piece: usize,
    /// How many more ops the current piece may have.
    piece_room: u32,
    is_own_piece: bool,
    /// Some function is around the walk, even with a symbol table between.
    is_inside: bool,
    stack: Vec<Scope>,
    places: Vec<BlockPlace>,
    /// For each value whose definition the walk has passed, regions and all, its block.
    homes: Vec<u32>,
    /// For each home that is known to dominate the walk, one more than its depth; else zero.
    levels: Vec<u32>,
    /// Copies of the innermost scope's facts: its block's home, the levels that isolation hides, the table's level.
    home: u32,
    hidden_levels: u32,
    table_level: u32,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(ir: &'a Ir, pieces: &'a Claims) -> Self {
        let (places, homes) = (vec![BlockPlace::default(); ir.block_bound()], vec![UNSEEN; ir.value_bound()]);
        let mut levels = vec![0; ir.block_bound() + 2];
        levels[EVERYWHERE as usize] = u32::MAX;
        Scopes {
            ir,
            pieces,
            next_piece: 0,
            piece_room: 0,
            is_own_piece: false,
            is_inside: false,
            stack: Vec::new(),
            places,
            homes,
            levels,
            home: UNSEEN,
            hidden_levels: 0,
            table_level: u32::MAX,
        }
    }

    /// The function that the walk is in.
    pub(super) fn function(&self) -> Option<Op> {
        self.stack.last()?.function
    }

    /// The op to check after `op`: the first in its regions, else the next in the program.
    #[inline]
    pub(super) fn advance(&mut self, op: Op, run: &Run<'_>, verifier: &mut Verifier<'_>) -> Option<Op> {
        match run.next {
            Some(next) if !run.has_links && self.home != UNSEEN => {
                self.define(run.results);
                Some(next)
            }
            _ => self.advance_across_blocks(op, verifier),
        }
    }

    #[inline]
    fn define(&mut self, values: &[Value]) {
        for value in values {
            self.homes[value.index()] = self.home;
        }
    }

    #[inline(never)]
    fn advance_across_blocks(&mut self, op: Op, verifier: &mut Verifier<'_>) -> Option<Op> {
        let ir = self.ir;
        let is_anothers = !self.is_own_piece && ir.has_trait(op, Trait::FunctionLike);
        // The op whose regions are being gone through, and the next of those.
        let mut open = Some((op, if is_anothers { ir.regions(op).len() } else { 0 }));
        loop {
            let block = match open.take() {
                Some((op, index)) => match ir.regions(op).get(index) {
                    Some(&region) => {
                        let entry = self.enter(op, index, region);
                        open = entry.is_none().then_some((op, index + 1));
                        entry
                    }
                    None => {
                        self.stand_in(self.stack.last()?.block);
                        self.define(ir.results(op));
                        if let Some(next) = ir.next_op(op) {
                            return Some(next);
                        }
                        None
                    }
                },
                None => {
                    let Scope { block, region, owner, index, .. } = *self.stack.last()?;
                    let next = ir.next_block(block);
                    // The entry block dominates the rest, so it stays open until the region ends.
                    let entry = ir.entry_block(region)?;
                    self.levels[home_of(block) as usize] = 0;
                    self.levels[home_of(entry) as usize] = if next.is_some() { self.stack.len() as u32 } else { 0 };
                    if next.is_none() {
                        self.stack.pop();
                        open = Some((owner, index + 1));
                    }
                    next
                }
            };
            if let (Some(block), Some(scope)) = (block, self.stack.last()) {
                verifier.check_block(scope.owner, scope.region, block);
                self.stand_in(block);
                self.define(ir.arguments(block));
                if let Some(first) = ir.first_op(block) {
                    return Some(first);
                }
            }
        }
    }

    /// Whether this walk checks the op that it has come to. The first walk to reach a piece takes it.
    #[inline]
    pub(super) fn claims(&mut self, run: &Run<'_>) -> bool {
        const PIECE_OPS: u32 = 256;
        if !self.is_inside {
            if self.piece_room == 0 {
                (self.is_own_piece, self.piece_room) = (self.pieces.take(self.next_piece), PIECE_OPS);
                self.next_piece += 1;
            }
            self.piece_room = if run.kind.traits.contains(Trait::FunctionLike) { 0 } else { self.piece_room - 1 };
        }
        self.is_own_piece
    }

    /// Makes `block` that of the innermost scope.
    fn stand_in(&mut self, block: Block) {
        self.home = home_of(block);
        self.levels[self.home as usize] = self.stack.len() as u32;
        if let Some(scope) = self.stack.last_mut() {
            (scope.block, self.is_inside) = (block, scope.is_claimed);
            self.hidden_levels = scope.isolated_at as u32;
            self.table_level = scope.table_at.map_or(u32::MAX, |depth| depth as u32 + 1);
        }
    }

    /// Opens a scope for `region` and gives its entry block, unless it has no blocks.
    fn enter(&mut self, owner: Op, index: usize, region: Region) -> Option<Block> {
        let (ir, descriptor, depth) = (self.ir, self.ir.descriptor(owner), self.stack.len());
        let block = ir.entry_block(region)?;
        let mut count = 0;
        for block in ir.blocks(region) {
            self.places[block.index()] = BlockPlace { depth: depth as u32, number: count };
            count += 1;
        }
        let outer = self.stack.last();
        let is_table = descriptor.has(Trait::SymbolTable);
        let is_function = descriptor.has(Trait::FunctionLike);
        self.stack.push(Scope {
            owner,
            index,
            region,
            block,
            is_graph: descriptor.has(Trait::GraphRegion) || descriptor.has(Trait::Unregistered) && count == 1,
            dominators: OnceCell::new(),
            function: if is_function { Some(owner) } else { outer.filter(|_| !is_table).and_then(|it| it.function) },
            is_claimed: is_function || outer.is_some_and(|it| it.is_claimed),
            isolated_at: if descriptor.has(Trait::IsolatedFromAbove) {
                depth
            } else {
                outer.map_or(0, |it| it.isolated_at)
            },
            table_at: if is_table { Some(depth) } else { outer.and_then(|it| it.table_at) },
        });
        Some(block)
    }

    /// Whether the op that the walk is at can use `value`.
    #[inline]
    pub(super) fn check_use(&mut self, value: Value) -> Result<(), Hidden> {
        let level = self.levels[self.homes[value.index()] as usize];
        if level > self.hidden_levels || level == self.table_level { Ok(()) } else { self.check_far_use(value) }
    }

    #[inline(never)]
    fn check_far_use(&mut self, value: Value) -> Result<(), Hidden> {
        match self.ir.value_def(value) {
            ValueDef::Constant(_) => {
                self.homes[value.index()] = EVERYWHERE;
                Ok(())
            }
            ValueDef::Result(op) => match self.ir.parent_block(op) {
                Some(block) => self.check_reach(block, self.homes[value.index()] != UNSEEN, Some(op)),
                None => Err(if self.ir.is_erased(op) { Hidden::Erased } else { Hidden::Elsewhere }),
            },
            ValueDef::Argument(block) => self.check_reach(block, true, None),
            ValueDef::Reserved => Err(Hidden::Undefined),
        }
    }

    fn check_reach(&self, home: Block, is_done: bool, definition: Option<Op>) -> Result<(), Hidden> {
        let place = self.places[home.index()];
        let depth = place.depth as usize;
        let scope = self.stack.get(depth).filter(|scope| Some(scope.region) == self.ir.parent_region(home));
        let (Some(scope), Some(inner)) = (scope, self.stack.last()) else { return Err(Hidden::Elsewhere) };
        // A symbol is reached by name, so its place in its table does not matter.
        let is_symbol = || definition.is_some_and(|op| self.ir.has_trait(op, Trait::Symbol));
        let is_module_scope = inner.table_at == Some(depth);
        if depth < inner.isolated_at && !is_module_scope && !(inner.table_at < Some(depth) && is_symbol()) {
            return Err(Hidden::Isolated(self.stack[inner.isolated_at].owner));
        }
        if scope.block == home {
            return if is_done || scope.is_graph || is_symbol() { Ok(()) } else { Err(Hidden::Later) };
        }
        let user = self.places[scope.block.index()].number as usize;
        let tree = scope.dominators.get_or_init(|| Dominators::new(ControlFlow::new(self.ir, scope.region).graph(), 0));
        // Code that never runs can use anything in its region.
        if tree.dominates(place.number as usize, user) || !tree.is_reachable(user) {
            Ok(())
        } else {
            Err(Hidden::NotDominating)
        }
    }
}

impl Verifier<'_> {
    #[cold]
    pub(super) fn report_use(&mut self, op: Op, position: usize, reason: Hidden) {
        let (ir, value) = (self.ir, self.ir.operands(op)[position]);
        let mut fields = ir.descriptor(op).operands().iter().enumerate();
        let mut operand = match fields.find(|&(index, _)| ir.operand_range(op, index).contains(&position)) {
            Some((_, field)) if !ir.has_trait(op, Trait::Unregistered) => format!("`{}`", field.name),
            _ => format!("operand #{position}"),
        };
        operand.extend(debug_name(ir, value).map(|name| format!(" ({name})")));
        let reason = match reason {
            Hidden::Undefined => "is never defined".to_owned(),
            Hidden::Erased => "is the result of an op that has been erased".to_owned(),
            Hidden::Later => "is used before it is defined".to_owned(),
            Hidden::NotDominating => "is not defined on every path to here: it does not dominate this use".to_owned(),
            Hidden::Elsewhere => "is defined in another function or region".to_owned(),
            Hidden::Isolated(by) => {
                format!("is defined outside the '{}' around it, which is isolated", ir.descriptor(by).name())
            }
        };
        let mut diagnostic = Diagnostic::new(ErrorKind::Structure, format!("{operand} {reason}"));
        if let Some(place) = ir.place(ir.value_location(value)) {
            diagnostic = diagnostic.with_note_at(Some(place), "it is defined here");
        }
        self.report(op, diagnostic);
    }
}
