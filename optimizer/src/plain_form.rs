//! Gives a module from text the form of a decoded one while the passes run: flat blocks, and no ops that only spell a
//! constant or a global.

use opsmith_ir::{Attr, Block, Descriptor, Draft, Error, Ir, Op, Trait, View};
use opsmith_spirv::ops::{Constant, Func, Loop, LoopMerge, ModuleOp, Selection, SelectionMerge, Switch};
use opsmith_transforms::Transformer;

/// Whether the program may have any op that [`enter`] removes.
pub(crate) fn is_needed(ir: &Ir) -> bool {
    let of_text = [Constant::DESCRIPTOR, Selection::DESCRIPTOR, Loop::DESCRIPTOR];
    ir.kinds().iter().any(|kind| kind.has(Trait::Alias) || of_text.contains(kind))
}

/// Gives the functions that had regions.
pub(crate) fn enter(ir: &mut Ir, module: ModuleOp, transformer: &Transformer<'_>) -> Result<Vec<Func>, Error> {
    let mut had_regions = Vec::new();
    for function in ir.body_ops(module).filter_map(|op| ir.cast::<Func>(op)).collect::<Vec<_>>() {
        let ops: Vec<Op> = ir.walk(function).collect();
        if ops.iter().any(|&op| is_construct(ir, op)) {
            flatten(ir, function, transformer)?;
            had_regions.push(function);
        }
        ops.into_iter().for_each(|op| drop_spelling(ir, op));
    }
    Ok(had_regions)
}

fn is_construct(ir: &Ir, op: Op) -> bool {
    ir.is::<Selection>(op) || ir.is::<Loop>(op)
}

fn drop_spelling(ir: &mut Ir, op: Op) {
    let Some(result) = ir.result(op).filter(|&it| ir.attrs(op) == Attr::EMPTY && !ir.is_mentioned(it)) else { return };
    let plain = match ir.cast::<Constant>(op) {
        Some(constant) => ir.intern_constant(ir.value_type(result), constant.value(ir)),
        None if ir.has_trait(op, Trait::Alias) => ir.resolve(result),
        None => return,
    };
    ir.replace_uses(result, plain);
    ir.erase(op);
}

/// Outer constructs go first, and the last of a block before the others, so that few ops move twice.
fn flatten(ir: &mut Ir, function: Func, transformer: &Transformer<'_>) -> Result<(), Error> {
    let mut pending: Vec<Block> = ir.blocks(function.body(ir)).collect();
    while let Some(mut block) = pending.pop() {
        let merge = ir.last_op(block).and_then(|last| ir.previous_op(last)).filter(|&op| ir.is::<LoopMerge>(op));
        let needs_own_block = |op| is_construct(ir, op) || ir.is::<SelectionMerge>(op) || ir.is::<Switch>(op);
        if let Some(merge) = merge.filter(|_| ir.ops(block).any(needs_own_block)) {
            block = transformer.split_loop_header(ir, merge);
        }
        let mut next = ir.last_op(block);
        while let Some(op) = next {
            next = ir.previous_op(op);
            if is_construct(ir, op) {
                let before = ir.last_op(block);
                open(ir, op, block, &mut pending)?;
                // The ops of its first block have joined this one.
                next = if ir.last_op(block) == before { next } else { ir.last_op(block) };
            }
        }
    }
    Ok(())
}

/// Lays the blocks of `construct` out after `block`. Its first goes on from that, and the ops after it go on from its last.
fn open(ir: &mut Ir, construct: Op, block: Block, pending: &mut Vec<Block>) -> Result<(), Error> {
    let blocks: Vec<Block> = ir.blocks(ir.regions(construct)[0]).collect();
    let (&[entry, .., last], Some(body)) = (&blocks[..], ir.parent_region(block)) else {
        return ir.replace(construct, &[]);
    };
    let end = |ir: &Ir, block| ir.last_op(block).expect("a block of a construct has a terminator");
    let selects = ir.successors(end(ir, entry)).len() > 1 || ir.is::<Switch>(end(ir, entry));
    let is_declared = ir.previous_op(end(ir, entry)).is_some_and(|op| ir.is::<SelectionMerge>(op));
    if ir.is::<Loop>(construct) {
        declare(ir, construct, LoopMerge::DESCRIPTOR, &[last, blocks[blocks.len() - 2]], end(ir, blocks[1]));
    } else if selects && !is_declared {
        declare(ir, construct, SelectionMerge::DESCRIPTOR, &[last], end(ir, entry));
    }
    let (exit, following) = (end(ir, last), ir.next_block(block));
    let results = ir.operands(exit).to_vec();
    ir.erase(exit);
    ir.next_op(construct).into_iter().for_each(|first| ir.move_tail(first, last));
    ir.first_op(entry).into_iter().for_each(|first| ir.move_tail(first, block));
    blocks[1..].iter().for_each(|&inner| ir.move_block(inner, body, following));
    pending.extend(&blocks[1..]);
    ir.replace(construct, &results)
}

/// Puts the merge instruction of `construct` in front of `branch`.
fn declare(ir: &mut Ir, construct: Op, kind: &'static Descriptor, blocks: &[Block], branch: Op) {
    let mut draft = Draft::new(kind, ir.location(construct));
    for (field, attribute) in kind.attributes().iter().enumerate() {
        let control =
            ir.descriptor(construct).attribute_index(attribute.name).and_then(|it| ir.property(construct, it));
        draft.set_property(field, blocks.get(field).map(|&block| block.into()).or(control));
    }
    let merge = ir.create_op(&draft);
    ir.parent_block(branch).into_iter().for_each(|block| ir.move_op(merge, block, Some(branch)));
}
