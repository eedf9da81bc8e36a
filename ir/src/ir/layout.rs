//! Program order: ops in blocks, blocks in regions, and walks over them. Both are doubly linked lists.

use std::iter::successors;

use opsmith_lean::{Collection, Gather, stepwise};

use super::{BlockData, ERASED, RegionData};
use crate::{Attr, Block, Ir, Op, Region, Trait};

impl Ir {
    /// An empty region, to give to a [`Draft`](crate::Draft).
    pub fn create_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::new(self.regions.len() - 1)
    }

    /// An empty block that is in no region yet.
    pub fn create_block(&mut self) -> Block {
        let (region, previous, next, first, last) = (None, None, None, None, None);
        self.blocks.push(BlockData {
            region,
            previous,
            next,
            first,
            last,
            attrs: Attr::EMPTY,
            arguments: Default::default(),
        });
        Block::new(self.blocks.len() - 1)
    }

    /// A new empty block at the end of `region`.
    pub fn append_block(&mut self, region: Region) -> Block {
        let block = self.create_block();
        self.move_block(block, region, None);
        block
    }

    /// Puts `block` in `region`, in front of `before` or at the end, taking it from wherever it was.
    pub fn move_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        assert!(
            before.is_none_or(|b| b != block && self.parent_region(b) == Some(region)),
            "not another block of the region"
        );
        self.detach_block(block);
        let previous = match before {
            Some(next) => self.blocks[next.index()].previous.replace(block),
            None => self.regions[region.index()].last.replace(block),
        };
        match previous {
            Some(previous) => self.blocks[previous.index()].next = Some(block),
            None => self.regions[region.index()].first = Some(block),
        }
        let data = &mut self.blocks[block.index()];
        (data.region, data.previous, data.next) = (Some(region), previous, before);
    }

    /// Takes `block` out of its region, and keeps it for use elsewhere.
    pub fn detach_block(&mut self, block: Block) {
        let data = &mut self.blocks[block.index()];
        let Some(region) = data.region.take() else { return };
        let (previous, next) = (data.previous.take(), data.next.take());
        match previous {
            Some(previous) => self.blocks[previous.index()].next = next,
            None => self.regions[region.index()].first = next,
        }
        match next {
            Some(next) => self.blocks[next.index()].previous = previous,
            None => self.regions[region.index()].last = previous,
        }
    }

    /// Puts `op` in `block`, in front of `before` or at the end, taking it from wherever it was.
    ///
    /// # Panics
    /// If `op` is erased, or `before` is not another op of `block`.
    #[inline]
    pub fn move_op(&mut self, op: Op, block: Block, before: Option<Op>) {
        assert!(!self.is_erased(op), "the op has been erased");
        assert!(before.is_none_or(|b| b != op && self.parent_block(b) == Some(block)), "not another op of the block");
        self.detach_op(op);
        let previous = match before {
            Some(next) => self.ops[next.index()].previous.replace(op),
            None => self.blocks[block.index()].last.replace(op),
        };
        match previous {
            Some(previous) => self.ops[previous.index()].next = Some(op),
            None => self.blocks[block.index()].first = Some(op),
        }
        let data = &mut self.ops[op.index()];
        (data.block, data.previous, data.next) = (Some(block), previous, before);
    }

    /// Takes `op` out of its block, and keeps it for use elsewhere.
    #[inline]
    pub fn detach_op(&mut self, op: Op) {
        let Some(block) = self.parent_block(op) else { return };
        let data = &mut self.ops[op.index()];
        data.block = None;
        let (previous, next) = (data.previous.take(), data.next.take());
        match previous {
            Some(previous) => self.ops[previous.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.ops[next.index()].previous = previous,
            None => self.blocks[block.index()].last = previous,
        }
    }

    /// Moves `first` and every op after it in its block to the end of `to`.
    pub fn move_tail(&mut self, first: Op, to: Block) {
        let (mut next, last) = (Some(first), self.parent_block(first).and_then(|block| self.last_op(block)));
        while let Some(op) = next {
            next = self.next_op(op).filter(|_| Some(op) != last);
            self.move_op(op, to, None);
        }
    }

    /// The ops of `block`, in order.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> {
        self.ops_from(self.first_op(block))
    }

    #[inline]
    fn ops_from(&self, first: Option<Op>) -> impl Iterator<Item = Op> {
        stepwise(successors(first, |&op| self.next_op(op)))
    }

    /// The ops of the [body](Ir::body_block) of `op`, if it has one.
    #[doc(hidden)]
    pub fn body_ops(&self, op: impl Into<Op>) -> impl Iterator<Item = Op> {
        let op = op.into();
        self.ops_from(if let Some(body) = self.body_block(op) { self.first_op(body) } else { None })
    }

    /// The blocks of all the regions of `op`, in order.
    #[doc(hidden)]
    pub fn blocks_in(&self, op: Op) -> impl Iterator<Item = Block> {
        stepwise(self.regions(op).iter().flat_map(|&region| self.blocks(region)))
    }

    /// The ops that stand directly in those blocks.
    #[doc(hidden)]
    pub fn ops_in(&self, op: Op) -> impl Iterator<Item = Op> {
        stepwise(self.blocks_in(op).flat_map(|block| self.ops(block)))
    }

    /// The first op of `block`.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].first
    }

    /// The last op of `block`, which in most blocks is the terminator.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].last
    }

    /// The op after `op` in its block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].next
    }

    /// The op before `op` in its block.
    #[inline]
    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].previous
    }

    /// The blocks of `region`, in order.
    #[inline]
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> {
        stepwise(successors(self.entry_block(region), |&block| self.next_block(block)))
    }

    /// The first block of `region`.
    #[inline]
    pub fn entry_block(&self, region: Region) -> Option<Block> {
        self.regions[region.index()].first
    }

    /// The last block of `region`.
    #[inline]
    pub fn last_block(&self, region: Region) -> Option<Block> {
        self.regions[region.index()].last
    }

    /// The block after `block` in its region.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block.index()].next
    }

    /// The block before `block` in its region.
    #[inline]
    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.blocks[block.index()].previous
    }

    /// The first block of the first region of `op`.
    pub fn body_block(&self, op: impl Into<Op>) -> Option<Block> {
        self.entry_block(*self.regions(op.into()).first()?)
    }

    /// The blocks that the last op of `block` branches to.
    #[inline]
    pub fn block_successors(&self, block: Block) -> &[Block] {
        self.last_op(block).map_or(&[], |op| self.successors(op))
    }

    /// The block that holds `op`.
    #[inline]
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        let block = self.ops[op.index()].block;
        block.filter(|_| block != ERASED)
    }

    /// The region that holds `block`.
    #[inline]
    pub fn parent_region(&self, block: Block) -> Option<Region> {
        self.blocks[block.index()].region
    }

    /// The op that holds `region`.
    #[inline]
    pub fn region_owner(&self, region: Region) -> Option<Op> {
        self.regions[region.index()].owner
    }

    /// The op whose region holds `block`.
    #[inline]
    pub fn block_owner(&self, block: Block) -> Option<Op> {
        self.region_owner(self.parent_region(block)?)
    }

    /// The op whose region holds `op`.
    #[inline]
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.block_owner(self.parent_block(op)?)
    }

    /// The ops around `op`, from the inside out.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> {
        stepwise(successors(self.parent_op(op), |&op| self.parent_op(op)))
    }

    /// The nearest op around `op` that has a trait.
    pub fn enclosing(&self, op: Op, wanted: Trait) -> Option<Op> {
        self.ancestors(op).find(|&ancestor| self.has_trait(ancestor, wanted))
    }

    /// `op` and every op inside it, each before its contents, in program order.
    pub fn walk(&self, op: impl Into<Op>) -> impl Iterator<Item = Op> {
        Walk { ir: self, start: Some(op.into()), next: None, pending: Vec::new() }
    }

    /// Every op of the program, in that order.
    pub(crate) fn all_ops(&self) -> Vec<Op> {
        self.root().map_or(Vec::new(), |root| self.walk(root).gather())
    }
}

struct Walk<'a> {
    ir: &'a Ir,
    start: Option<Op>,
    /// The next op of the current block.
    next: Option<Op>,
    pending: Vec<Resume>,
}

/// Where a walk goes on when it runs off the end of a block.
enum Resume {
    Op(Op),
    Block(Block),
}

impl Iterator for Walk<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        match self.next {
            Some(op) if self.ir.ops[op.index()].links == 0 => {
                self.next = self.ir.next_op(op);
                Some(op)
            }
            _ => self.next_across_blocks(),
        }
    }
}

impl Walk<'_> {
    #[inline(never)]
    fn next_across_blocks(&mut self) -> Option<Op> {
        let ir = self.ir;
        let op = loop {
            if let Some(op) = self.next {
                self.next = ir.next_op(op);
                break op;
            }
            if let Some(op) = self.start.take() {
                break op;
            }
            self.next = match self.pending.pop()? {
                Resume::Op(op) => Some(op),
                Resume::Block(block) => {
                    self.pending.add_all(ir.next_block(block).map(Resume::Block));
                    ir.first_op(block)
                }
            };
        };
        if let regions @ [_, ..] = ir.regions(op) {
            self.pending.add_all(self.next.take().map(Resume::Op));
            for &region in regions.iter().rev() {
                if let Some(entry) = ir.entry_block(region) {
                    self.pending.push(Resume::Block(entry));
                }
            }
        }
        Some(op)
    }
}
