//! The walk over all ops, and which values can be used where it stands.

use super::Verifier;
use crate::rules::debug_name;
use crate::{Block, Diagnostic, Dominators, ErrorKind, Ir, Op, Region, Trait, Value, ValueDef};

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
    /// For a region of several blocks.
    dominators: Option<Dominators>,
    function: Option<Op>,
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

pub(super) struct Scopes<'a> {
    ir: &'a Ir,
    stack: Vec<Scope>,
    /// The innermost scope's block.
    block: Option<Block>,
    places: Vec<BlockPlace>,
    /// The ops that the walk has left, regions and all.
    is_done: Vec<bool>,
    edges: Vec<(u32, u32)>,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(ir: &'a Ir) -> Self {
        let (places, is_done) = (vec![BlockPlace::default(); ir.block_bound()], vec![false; ir.op_bound()]);
        Scopes { ir, stack: Vec::new(), block: None, places, is_done, edges: Vec::new() }
    }

    /// The function that the walk is in.
    pub(super) fn function(&self) -> Option<Op> {
        self.stack.last()?.function
    }

    /// The op to check after `op`: the first in its regions, else the next in the program.
    #[inline]
    pub(super) fn advance(&mut self, op: Op, verifier: &mut Verifier<'_>) -> Option<Op> {
        match self.ir.next_op(op) {
            Some(next) if self.ir.regions(op).is_empty() && self.block.is_some() => {
                self.is_done[op.index()] = true;
                Some(next)
            }
            _ => self.advance_across_blocks(op, verifier),
        }
    }

    fn advance_across_blocks(&mut self, op: Op, verifier: &mut Verifier<'_>) -> Option<Op> {
        let ir = self.ir;
        // The op whose regions are being gone through, and the next of those.
        let mut open = Some((op, 0));
        loop {
            let block = match open.take() {
                Some((op, index)) => match ir.regions(op).get(index) {
                    Some(&region) => {
                        let entry = self.enter(op, index, region);
                        open = entry.is_none().then_some((op, index + 1));
                        entry
                    }
                    None => {
                        self.is_done[op.index()] = true;
                        self.block = Some(self.stack.last()?.block);
                        if let Some(next) = ir.next_op(op) {
                            return Some(next);
                        }
                        None
                    }
                },
                None => {
                    let next = ir.next_block(self.stack.last()?.block);
                    if next.is_none() {
                        open = self.stack.pop().map(|scope| (scope.owner, scope.index + 1));
                    }
                    next
                }
            };
            if let (Some(block), Some(scope)) = (block, self.stack.last_mut()) {
                (scope.block, self.block) = (block, Some(block));
                verifier.check_block(scope.owner, scope.region, block);
                if let Some(first) = ir.first_op(block) {
                    return Some(first);
                }
            }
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
        let dominators = (count > 1).then(|| {
            self.edges.clear();
            for (from, block) in (0..).zip(ir.blocks(region)) {
                let targets = ir.block_successors(block).iter().filter(|&&to| ir.parent_region(to) == Some(region));
                self.edges.extend(targets.map(|to| (from, self.places[to.index()].number)));
            }
            Dominators::new(count as usize, 0, &self.edges)
        });
        let outer = self.stack.last();
        let is_table = descriptor.has(Trait::SymbolTable);
        let is_function = descriptor.has(Trait::FunctionLike);
        self.stack.push(Scope {
            owner,
            index,
            region,
            block,
            is_graph: descriptor.has(Trait::GraphRegion) || descriptor.has(Trait::Unregistered) && count == 1,
            dominators,
            function: if is_function { Some(owner) } else { outer.filter(|_| !is_table).and_then(|it| it.function) },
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
    pub(super) fn check_use(&self, value: Value) -> Result<(), Hidden> {
        match self.ir.value_def(value) {
            ValueDef::Constant(_) => Ok(()),
            ValueDef::Result(op) => match self.ir.parent_block(op) {
                Some(block) if Some(block) == self.block && self.is_done[op.index()] => Ok(()),
                Some(block) => self.check_reach(block, self.is_done[op.index()], Some(op)),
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
        let user = self.places[scope.block.index()].number;
        match &scope.dominators {
            // Code that never runs can use anything in its region.
            Some(tree) if !tree.dominates(place.number, user) && tree.is_reachable(user) => Err(Hidden::NotDominating),
            _ => Ok(()),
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
