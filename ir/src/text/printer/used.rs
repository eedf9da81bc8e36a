//! Gathers the types and attributes that a program mentions, and all their parts.

use opsmith_lean::{Collection, Gather};

use crate::id::Unpacked;
use crate::ir::Run;
use crate::parts::{Step, Walk};
use crate::{Attr, AttrData, Block, Ir, Op, Region, Type, Value, ValueDef};

/// The types and attributes that ops mention, in the order first met.
pub(super) struct Used {
    types: Vec<bool>,
    /// How often each is mentioned.
    attrs: Vec<u32>,
    pub(super) roots: Vec<Attr>,
    /// The blocks that are attributes themselves.
    pub(super) blocks: Vec<Block>,
}

impl Used {
    pub(super) fn new(ir: &Ir) -> Self {
        let (types, attrs) = (vec![false; ir.types().len()], vec![0; ir.attrs.items().len()]);
        Used { types, attrs, roots: Vec::new(), blocks: Vec::new() }
    }

    /// What `root` and the ops in it mention. The ops of a region come before the regions that they hold.
    pub(super) fn under(ir: &Ir, root: Op) -> Self {
        let mut used = Used::new(ir);
        used.op(ir, root, &ir.run(root));
        let mut pending: Vec<Region> = ir.regions(root).iter().rev().copied().gather();
        while let Some(region) = pending.pop() {
            let siblings = pending.len();
            for block in ir.blocks(region) {
                used.block(ir, block);
                for op in ir.ops(block) {
                    used.op(ir, op, &ir.run(op));
                }
            }
            pending.add_all(ir.blocks(region).flat_map(|block| ir.ops(block)).flat_map(|op| ir.regions(op)).copied());
            pending[siblings..].reverse();
        }
        used
    }

    /// Adds what `block` and its arguments mention, but not what its ops do.
    pub(super) fn block(&mut self, ir: &Ir, block: Block) {
        self.dictionary(ir, ir.attrs(block));
        for &argument in ir.arguments(block) {
            self.ty(ir.value_type(argument));
            self.dictionary(ir, ir.attrs(argument));
        }
    }

    /// Adds what a later part of the program mentions.
    pub(super) fn append(&mut self, mut later: Used) {
        for root in later.roots {
            self.attr(root);
            if let Unpacked::Interned(index) = root.unpack() {
                self.attrs[index] += later.attrs[index] - 1;
            }
        }
        self.blocks.append(&mut later.blocks);
    }

    #[inline(always)]
    pub(super) fn op(&mut self, ir: &Ir, op: Op, run: &Run<'_>) {
        if run.has_properties() {
            self.properties(ir, op);
        }
        self.dictionary(ir, run.attrs);
        for &result in run.results {
            self.ty(ir.value_type(result));
        }
        for &operand in run.operands {
            if let ValueDef::Constant(attr) = ir.value_def(operand) {
                self.constant(ir, operand, attr);
            }
        }
    }

    #[inline(never)]
    fn constant(&mut self, ir: &Ir, value: Value, attr: Attr) {
        self.attr(attr);
        self.ty(ir.value_type(value));
    }

    #[inline(never)]
    fn properties(&mut self, ir: &Ir, op: Op) {
        for attr in ir.properties(op).flatten() {
            self.attr(attr);
        }
    }

    #[inline]
    fn dictionary(&mut self, ir: &Ir, dictionary: Attr) {
        if dictionary != Attr::EMPTY {
            for entry in ir.entries(dictionary) {
                self.attr(entry.value);
            }
        }
    }

    #[inline]
    fn ty(&mut self, ty: Type) {
        if !std::mem::replace(&mut self.types[ty.index()], true) {
            self.roots.push(ty.into());
        }
    }

    #[inline]
    pub(super) fn attr(&mut self, attr: Attr) {
        match attr.unpack() {
            Unpacked::Type(ty) => self.ty(ty),
            Unpacked::Interned(index) => {
                self.attrs[index] += 1;
                if self.attrs[index] == 1 {
                    self.roots.push(attr);
                }
            }
            Unpacked::Value(_) => self.roots.push(attr),
            Unpacked::Block(block) => self.blocks.push(block),
            Unpacked::SmallI32(_) => {}
        }
    }

    /// How often ops mention `attr` after the first time.
    pub(super) fn repeats(&self, attr: Attr) -> u64 {
        let Unpacked::Interned(index) = attr.unpack() else { return 0 };
        self.attrs[index].saturating_sub(1).into()
    }
}

/// The parts of `attr` that its text holds. A number or a symbol's path counts as one word.
pub(super) fn parts_of(ir: &Ir, attr: Attr, parts: &mut Vec<Attr>) {
    match ir.attr_data(attr) {
        AttrData::Int { .. } | AttrData::Float { .. } | AttrData::DenseArray { .. } | AttrData::SymbolRef(_) => {}
        // No alias can stand for an element.
        AttrData::Elements { ty, .. } | AttrData::Sparse { ty, .. } => parts.push(ty.into()),
        _ => ir.for_each_part(attr, &mut |part| parts.push(part)),
    }
}

/// What `roots` reach and is more than a word, each after its parts, and how many references lead back to an
/// unfinished type.
pub(super) fn parts_first(ir: &Ir, roots: &[Attr]) -> (Vec<Attr>, usize) {
    let (mut walk, mut order, mut cycles, mut parts) = (Walk::default(), Vec::new(), 0, Vec::new());
    for &root in roots.iter().rev() {
        walk.add_root(root);
    }
    while let Some(step) = walk.step(ir) {
        match step {
            Step::Enter(_) => {}
            Step::Cycle(_) => cycles += 1,
            Step::Leave(attr) => {
                parts_of(ir, attr, &mut parts);
                if !parts.is_empty() || matches!(attr.unpack(), Unpacked::Value(_) | Unpacked::Block(_)) {
                    order.push(attr);
                }
                parts.clear();
            }
        }
    }
    (order, cycles)
}
