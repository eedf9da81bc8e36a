//! Finds the definitions that are the same in several inputs.

use opsmith_ir::{Attr, Block, Descriptor, Ir, Op, Trait, Type, Value};
use opsmith_lean::{Gather, LeanMap, LeanSet};

use super::Substitutions;
use crate::decoration;
use crate::ops::{EntryPoint, Func, GlobalVariable, ModuleOp, TypeAnnotation};
use crate::target::survey::Survey;

const IDENTIFIES: Trait = Trait::named("Identifies");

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

pub(super) fn merge(ir: &mut Ir, module: ModuleOp, inputs: &[Vec<Op>], substitutions: &mut Substitutions) {
    let all = || inputs.iter().flatten().copied();
    // Modes belong to a function, so the functions of two entry points must stay two.
    let entries = all().filter_map(|op| ir.cast::<EntryPoint>(op));
    let entries: LeanSet<Op> = entries.filter_map(|entry| ir.defining_op(ir.resolve(entry.function(ir)))).gather();
    let input_of: LeanMap<Op, usize> =
        inputs.iter().zip(0..).flat_map(|(ops, input)| ops.iter().map(move |&op| (op, input))).gather();
    let survey = Survey::new(ir, module);
    // Callees come first, so that two calls of functions that were merged are the same.
    let functions = survey.callees_first(0..survey.functions.len()).0.into_iter().map(|at| survey.functions[at].op);
    let functions = functions.filter(|&op| ir.is::<Func>(op) && !entries.contains(&op));
    let candidates: Vec<Op> = all().filter(|&op| has_identity(ir, op)).chain(functions).collect();

    let mut known: LeanMap<Vec<Piece>, Op> = LeanMap::new();
    for op in candidates {
        let own_name = ir.result(op).is_some();
        let attrs = if own_name { ir.with_entry(ir.attrs(op), Ir::NAME, None) } else { ir.attrs(op) };
        let kept = *known.entry(structure(ir, op, attrs, substitutions)).or_insert(op);
        if input_of.get(&kept) != input_of.get(&op) {
            substitutions.replace(ir, op, kept);
        }
    }
}

/// Whether `op` is one thing with any other that is written alike. Two private variables are two, however alike.
fn has_identity(ir: &Ir, op: Op) -> bool {
    ir.has_trait(op, Trait::SpecConstantLike)
        || ir.is::<TypeAnnotation>(op)
        || ir.is::<GlobalVariable>(op) && decoration::entries(ir, ir.attrs(op)).any(|(kind, _)| kind.has(IDENTIFIES))
}

fn structure(ir: &Ir, root: Op, attrs: Attr, substitutions: &Substitutions) -> Vec<Piece> {
    let blocks_of = |op| ir.blocks_in(op);
    let blocks: LeanMap<Block, usize> = ir.walk(root).flat_map(blocks_of).zip(0..).gather();
    let defined = |op| ir.results(op).iter().chain(blocks_of(op).flat_map(|block| ir.arguments(block))).copied();
    let values: LeanMap<Value, usize> = ir.walk(root).flat_map(defined).zip(0..).gather();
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
            None => Piece::Shared(substitutions.value(ir.resolve(*operand))),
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
