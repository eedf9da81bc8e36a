//! Copies the inputs into one module, where each means what it did alone.

use std::borrow::Cow;

use opsmith_ir::__private::Copier;
use opsmith_ir::{Attr, Op, View};
use opsmith_lean::Gather;

use crate::binary::{EXPLICIT_BLOCKS, undecorated_block};
use crate::enums::Decoration;
use crate::ops::GlobalVariable;
use crate::passes::substitute::substitute;
use crate::{Decorations, Module, TargetEnv};

/// A module that holds a copy of every input's ops and requires nothing yet, and the copies from each input.
pub(super) fn copy(inputs: &[&Module]) -> (Module, Vec<Vec<Op>>) {
    let mut module = Module::new(inputs[0].registry(), TargetEnv::default());
    let (op, ir, mut copies) = (module.op(), &mut *module, Vec::new());
    let body = ir.body_block(op).expect("a new module has a block");
    let is_explicit = inputs.iter().any(|&input| has_explicit_blocks(input));
    let mut attrs = Vec::new();
    for &input in inputs {
        let source = if is_explicit { with_explicit_blocks(input) } else { Cow::Borrowed(input) };
        let (mut copier, last) = (Copier::from_other(&source), ir.last_op(body));
        source.body_block(source.op()).into_iter().for_each(|block| copier.copy_ops(ir, block, body, None));
        let first = last.map_or(ir.first_op(body), |last| ir.next_op(last));
        copies.push(std::iter::successors(first, |&op| ir.next_op(op)).collect());
        let dictionary = copier.attr(ir, source.attrs(source.op()));
        attrs.extend_from_slice(ir.entries(dictionary));
    }
    let attrs = ir.dictionary(attrs.into_iter().rev());
    ir.set_attrs(op, attrs);

    // A set is written with the first of its versions here, which must be the newest.
    let (first, mut imports) = (inputs[0], inputs.iter().flat_map(|it| it.op().imports(it)).collect::<Vec<&str>>());
    imports.sort_unstable_by_key(|&import| std::cmp::Reverse((import.len(), import)));
    imports.dedup();
    let imports: Vec<Attr> = imports.into_iter().map(|import| ir.string_attr(import)).collect();
    let fields = [
        ("addressing_model", Some(ir.enum_attr(first.op().addressing_model(first)))),
        ("memory_model", Some(ir.enum_attr(first.op().memory_model(first)))),
        ("vce_triple", None),
        ("imports", (!imports.is_empty()).then(|| ir.array_attr(&imports))),
    ];
    for (name, value) in fields {
        op.set_field(ir, name, value);
    }
    (module, copies)
}

fn has_explicit_blocks(input: &Module) -> bool {
    input.attr(input.op(), EXPLICIT_BLOCKS).is_some()
}

/// `input`, with `Block` on the structs that are blocks only because MLIR's text implies it.
fn with_explicit_blocks(input: &Module) -> Cow<'_, Module> {
    if has_explicit_blocks(input) {
        return Cow::Borrowed(input);
    }
    let (module, mut copy) = (input.op(), input.clone());
    let globals = input.walk(module.id()).filter_map(|op| input.cast::<GlobalVariable>(op));
    let blocks = globals.filter_map(|global| undecorated_block(input, global.r#type(input)));
    let decorated = blocks.filter_map(|old| Some((old.into(), copy.decorated_type(old, [Decoration::Block])?.into())));
    let substitutes = decorated.gather();
    substitute(&mut copy, module, substitutes);
    Cow::Owned(copy)
}
