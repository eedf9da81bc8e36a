//! What the inliner knows of a function to copy, and of a call to replace.

use opsmith_ir::__private::Copier;
use opsmith_ir::flow::Node;
use opsmith_ir::{Block, Ir, Op, Region, Trait, Value, ValueMap};

use super::{callee_of, returns};
use crate::debug::Markers;
use crate::edit::for_each_op;
use crate::flow::Shape;
use crate::{Role, Transformer};

const DECLARES_VARIABLE: Trait = Trait::named("DeclaresVariable");

/// A function to copy.
pub(super) struct Callee {
    pub(super) function: Op,
    /// It has at most one return, outside all constructs. If the function's own has more, this may be a changed copy.
    pub(super) body: Region,
    pub(super) size: usize,
    pub(super) depth: usize,
    pub(super) exit: Option<Op>,
    pub(super) has_remarks: bool,
    /// Some path through it ends without a return.
    pub(super) stops: bool,
    /// For each of its blocks, in order.
    pub(super) contexts: Vec<Context>,
}

/// The constructs around a block.
#[derive(Clone, Copy)]
pub(super) struct Context {
    in_loop: bool,
    in_continue: bool,
    depth: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) call: Op,
    pub(super) in_loop: bool,
    pub(super) in_continue: bool,
    pub(super) depth: usize,
    pub(super) markers: Markers,
}

impl Callee {
    /// Erases the body if it is a copy.
    pub(super) fn release(self, ir: &mut Ir) {
        if ir.region_owner(self.body).is_none() {
            ir.blocks(self.body).collect::<Vec<_>>().into_iter().for_each(|block| ir.erase_block(block));
        }
    }
}

impl Site {
    pub(super) fn context(shape: &Shape, node: Node) -> Context {
        let (place, target) = (shape.places[node], shape.headers[node].and_then(|header| header.continue_target));
        Context {
            in_loop: place.in_loop || target.is_some(),
            in_continue: place.in_continue || target == Some(node),
            depth: place.depth + usize::from(target.is_some()),
        }
    }
}

impl Transformer<'_> {
    /// Adds the calls of `block`, which is part of a copy for the call at `outer` if that is given.
    pub(super) fn find_sites(
        &self,
        ir: &Ir,
        block: Block,
        context: Context,
        outer: Option<&Site>,
        sites: &mut Vec<Site>,
    ) {
        let in_loop = context.in_loop || outer.is_some_and(|outer| outer.in_loop);
        let in_continue = context.in_continue || outer.is_some_and(|outer| outer.in_continue);
        let (depth, mut markers) = (context.depth + outer.map_or(0, |outer| outer.depth), [None; 2]);
        for_each_op(ir, block, |op| {
            self.follow(ir, &mut markers, op);
            sites.extend(callee_of(ir, op).map(|_| Site { call: op, in_loop, in_continue, depth, markers }));
        });
    }

    /// None if `function` cannot be inlined. It may be edited if that `is_sure` to happen, at its size and depth.
    pub(super) fn study(
        &self,
        ir: &mut Ir,
        function: Op,
        is_sure: &dyn Fn(usize, usize) -> bool,
        changed: &mut bool,
    ) -> Option<Callee> {
        let (mut body, pruned) = self.open(ir, function)?;
        *changed |= pruned;
        let entry = ir.entry_block(body)?;
        let is_movable = |op: Op| match self.role(ir, op) {
            Role::Variable => self.is_imperative() && ir.parent_block(op) == Some(entry),
            _ if ir.has_trait(op, Trait::ReturnLike) => ir.parent_op(op) == Some(function),
            _ => !ir.has_trait(op, DECLARES_VARIABLE),
        };
        let is_one_block = ir.last_block(body) == Some(entry);
        if !ir.walk(function).skip(1).all(is_movable) || !is_one_block && !self.is_imperative() {
            return None;
        }
        let mut shape = Shape::new(self, ir, body);
        if !returns::is_single(ir, &shape) {
            self.can_unify_returns(ir, &shape).then_some(())?;
            if !is_sure(ir.walk(function).count(), shape.places.iter().map(|place| place.depth).max()?) {
                body = Copier::within(&ValueMap::default()).copy_region(ir, body);
            }
            self.disown(ir, function, body);
            self.unify_returns(ir, body);
            shape = Shape::new(self, ir, body);
        }
        let ends = (0..shape.places.len()).map(|node| shape.end(ir, node)).filter(|&end| ir.successors(end).is_empty());
        let (exits, stops): (Vec<Op>, Vec<Op>) = ends.partition(|&end| ir.has_trait(end, Trait::ReturnLike));
        let contexts: Vec<Context> = (0..shape.places.len()).map(|node| Site::context(&shape, node)).collect();
        let (mut size, mut has_remarks, depth) = (0, false, contexts.iter().map(|context| context.depth).max()?);
        for block in ir.blocks(body) {
            for_each_op(ir, block, |op| (size, has_remarks) = (size + 1, has_remarks || self.role(ir, op).is_debug()));
        }
        let (exit, stops) = (exits.first().copied(), !stops.is_empty());
        Some(Callee { function, body, size, depth, exit, has_remarks, stops, contexts })
    }

    pub(super) fn can_splice(&self, ir: &Ir, body: Region, site: &Site, callee: &Callee) -> bool {
        let (call, results) = (site.call, ir.results(site.call));
        let is_data = |&result: &Value| self.imperative().is_data(ir, ir.value_type(result));
        let is_straight = callee.contexts.len() == 1 && !callee.stops;
        let block = ir.parent_block(call).filter(|&block| ir.parent_region(block) == Some(body));
        (callee.exit.is_some() || self.is_imperative() && results.iter().all(is_data))
            && !results.iter().any(|&result| ir.is_mentioned(result))
            // Every path through a continue construct must reach its back edge.
            && !(site.in_continue && callee.stops)
            && (is_straight || block.is_some_and(|block| self.can_split(ir, block)))
    }

    /// Whether [`Transformer::can_splice`] holds for every callee that returns.
    pub(super) fn takes_any_body(&self, ir: &Ir, body: Region, site: &Site) -> bool {
        let block = ir.parent_block(site.call).filter(|&block| ir.parent_region(block) == Some(body));
        !site.in_continue
            && !ir.results(site.call).iter().any(|&result| ir.is_mentioned(result))
            && block.is_some_and(|block| self.can_split(ir, block))
    }

    /// The branch of a loop's header needs no merge op of its own, but would in another block if it chose in the loop.
    fn can_split(&self, ir: &Ir, block: Block) -> bool {
        let Some(merge) = self.merge_op(ir, block).filter(|&op| self.role(ir, op) == Role::LoopMerge) else {
            return true;
        };
        let is_inner = |&&target: &&Block| target != block && !ir.properties(merge).any(|it| it == Some(target.into()));
        ir.block_successors(block).iter().filter(is_inner).count() < 2
    }
}
