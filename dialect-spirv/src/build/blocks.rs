//! The blocks of a construct: making them, joining at them, and going on after them.

use opsmith_ir::__private::Breakable;
use opsmith_ir::{Block, Builder, Diagnostic, Error, ErrorKind, Type, Value};
use opsmith_lean::Gather;

use crate::ops::Unreachable;

/// Adds `N` blocks after the builder's. The last takes the ops that came after the builder, which is left at the end.
#[track_caller]
pub(super) fn open<const N: usize>(builder: &mut Builder<'_>, what: &str) -> Result<[Block; N], Error> {
    let place = builder.block().and_then(|block| Some((block, builder.parent_region(block)?)));
    let Some((block, region)) = place.filter(|_| !builder.is_terminated()) else {
        return Err(misplaced(builder, what));
    };
    let following = builder.next_block(block);
    let blocks = [(); N].map(|()| {
        let new = builder.create_block();
        builder.move_block(new, region, following);
        new
    });
    if let Some(rest) = builder.next() {
        builder.move_tail(rest, blocks[N - 1]);
    }
    builder.move_to_end(block);
    Ok(blocks)
}

/// Goes on in a new block in front of `merge`, and returns it.
pub(super) fn start_arm(builder: &mut Builder<'_>, merge: Block) -> Block {
    let arm = builder.create_block();
    if let Some(region) = builder.parent_region(merge) {
        builder.move_block(arm, region, Some(merge));
    }
    builder.move_to_end(arm);
    arm
}

/// Gives `block` an argument for each of `values`, unless it has its arguments.
pub(super) fn add_arguments(builder: &mut Builder<'_>, block: Block, values: &[Value]) {
    if builder.arguments(block).is_empty() {
        for &value in values {
            let ty = builder.value_type(value);
            builder.add_argument(block, ty);
        }
    }
}

/// Fails unless `values` have the types of the arguments of `block`.
#[track_caller]
pub(super) fn check_values(builder: &mut Builder<'_>, block: Block, values: &[Value], what: &str) -> Result<(), Error> {
    let types = |values: &[Value]| values.iter().map(|&value| builder.value_type(value)).gather::<Vec<_>>();
    let (wanted, found) = (types(builder.arguments(block)), types(values));
    if wanted == found {
        return Ok(());
    }
    let show = |types: Vec<Type>| types.into_iter().map(|ty| builder.show_type(ty)).gather::<Vec<_>>().join(", ");
    let message = format!("{what} carries values of the types ({}), but is given ({})", show(wanted), show(found));
    Err(fault(builder, &message))
}

/// Goes on after a construct. If nothing reaches its merge block, that is ended too.
#[track_caller]
pub(super) fn resume(builder: &mut Builder<'_>, merge: Block, is_reached: bool) -> Result<(), Error> {
    match builder.first_op(merge) {
        Some(rest) => builder.move_before(rest),
        None => builder.move_to_end(merge),
    }
    if !is_reached && builder.next().is_none() {
        Unreachable::build(builder)?;
    }
    Ok(())
}

/// The position of the innermost construct that the builder is in, among those that are `wanted`.
pub(super) fn innermost(builder: &mut Builder<'_>, wanted: fn(&Breakable) -> bool) -> Option<usize> {
    let region = builder.parent_region(builder.block()?);
    (0..builder.breakables().len()).rev().find(|&position| {
        let construct = builder.breakables()[position];
        wanted(&construct) && builder.parent_region(construct.exit) == region
    })
}

/// The position of the construct that ends in `merge`, which must be the innermost.
#[track_caller]
pub(super) fn position_of(builder: &mut Builder<'_>, merge: Block) -> Result<usize, Error> {
    match innermost(builder, |_| true) {
        Some(position) if builder.breakables()[position].exit == merge => Ok(position),
        _ => Err(fault(builder, "this is not the innermost loop or switch that is open here")),
    }
}

#[cold]
#[track_caller]
pub(super) fn misplaced(builder: &mut Builder<'_>, what: &str) -> Error {
    fault(builder, &format!("{what} can only be built in an open block of a function"))
}

#[cold]
#[track_caller]
pub(super) fn fault(builder: &mut Builder<'_>, message: &str) -> Error {
    let source = builder.source();
    Diagnostic::new(ErrorKind::Structure, message).at_location(builder, source).into()
}
