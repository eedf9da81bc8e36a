//! Finds the definitions that are the same in several inputs.

use opsmith_ir::{Attr, Block, Descriptor, Ir, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Substitutions};
use crate::Decorations;
use crate::enums::DecorationKind;
use crate::ops::{EntryPoint, Func, GlobalVariable, ModuleOp, SpecConstant, TypeAnnotation};
use crate::target::survey::Survey;

/// One piece of a definition's structure. Two definitions are the same if they spell the same list.
#[derive(PartialEq, Eq, Hash)]
enum Piece {
    Op(&'static Descriptor),
    Attr(Option<Attr>),
    Type(Type),
    /// A value from outside the definition.
    Shared(Value),
    /// A value or block of the definition, numbered by first mention; or a count.
    Own(usize),
}

pub(super) fn merge(ir: &mut Ir, module: ModuleOp, items: &[Item], substitutions: &mut Substitutions) {
    // Modes belong to a function, so the functions of two entry points must stay two.
    let entries = items.iter().filter_map(|item| ir.cast::<EntryPoint>(item.op));
    let entries: FxHashSet<Op> = entries.filter_map(|entry| ir.defining_op(ir.resolve(entry.function(ir)))).collect();
    let inputs: FxHashMap<Op, usize> = items.iter().map(|item| (item.op, item.input)).collect();
    let survey = Survey::new(ir, module);
    // Callees come first, so that two calls of functions that were merged are the same.
    let functions = survey.callees_first(0..survey.functions.len()).0.into_iter().map(|at| survey.functions[at].op);
    let functions = functions.filter(|&op| ir.is::<Func>(op) && !entries.contains(&op));
    let candidates: Vec<Op> =
        items.iter().map(|item| item.op).filter(|&op| has_identity(ir, op)).chain(functions).collect();

    let mut known: FxHashMap<Vec<Piece>, Op> = FxHashMap::default();
    for op in candidates {
        let own_name = ir.result(op).is_some();
        let attrs = if own_name { ir.with_entry(ir.attrs(op), Ir::NAME, None) } else { ir.attrs(op) };
        let kept = *known.entry(structure(ir, op, attrs, substitutions)).or_insert(op);
        if inputs.get(&kept) != inputs.get(&op) {
            substitutions.replace(ir, op, kept);
        }
    }
}

/// Whether something outside the module says which thing `op` is. Two private variables are two, however alike.
fn has_identity(ir: &Ir, op: Op) -> bool {
    let has = |kind| ir.has(op, kind);
    ir.is::<GlobalVariable>(op) && (has(DecorationKind::Binding) || has(DecorationKind::BuiltIn))
        || ir.is::<SpecConstant>(op) && has(DecorationKind::SpecId)
        || ir.is::<TypeAnnotation>(op)
}

fn structure(ir: &Ir, root: Op, attrs: Attr, substitutions: &Substitutions) -> Vec<Piece> {
    let blocks_of = |op| ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
    let blocks: FxHashMap<Block, usize> = ir.walk(root).flat_map(blocks_of).zip(0..).collect();
    let defined = |op| ir.results(op).iter().chain(blocks_of(op).flat_map(|block| ir.arguments(block))).copied();
    let values: FxHashMap<Value, usize> = ir.walk(root).flat_map(defined).zip(0..).collect();
    let block = |block: Block| Piece::Own(blocks.get(&block).copied().unwrap_or(usize::MAX));
    let mut pieces = Vec::new();
    for op in ir.walk(root) {
        pieces.extend([Piece::Op(ir.descriptor(op)), Piece::Attr(Some(if op == root { attrs } else { ir.attrs(op) }))]);
        pieces.extend(ir.parent_block(op).map(block));
        pieces.extend(
            ir.properties(op).map(|property| property.and_then(Attr::as_block).map_or(Piece::Attr(property), block)),
        );
        pieces
            .extend((0..ir.descriptor(op).operands().len()).map(|field| Piece::Own(ir.operand_field(op, field).len())));
        pieces.extend(ir.operands(op).iter().map(|operand| match values.get(operand) {
            Some(&number) => Piece::Own(number),
            None => Piece::Shared(substitutions.value(*operand)),
        }));
        pieces.extend(ir.successors(op).iter().copied().map(block));
        pieces.extend(defined(op).map(|value| Piece::Type(ir.value_type(value))));
        for inner in blocks_of(op) {
            pieces.push(Piece::Own(ir.arguments(inner).len()));
            pieces.extend(ir.arguments(inner).iter().map(|&argument| Piece::Attr(Some(ir.attrs(argument)))));
        }
    }
    pieces
}
