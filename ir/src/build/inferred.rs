//! Remembers the result type that rules gave, so that a builder derives it once for each signature.

use opsmith_lean::LeanMap;

use crate::{Descriptor, Diagnostic, Draft, Ir, Type};

/// An op's attribute fields and then its operands' types, with zeros after them.
type Words = [u32; 6];

#[derive(Clone, Default)]
pub(super) struct Inferred(LeanMap<(&'static Descriptor, Words), Type>);

/// Fills in the result types of `draft`.
#[inline]
pub(super) fn infer_results(ir: &mut Ir, draft: &mut Draft) -> Result<(), Diagnostic> {
    let key = words_of(ir, draft).map(|words| (draft.descriptor(), words));
    if let Some(&known) = key.and_then(|key| ir.building.inferred.0.get(&key)) {
        draft.result_types.push(known);
        return Ok(());
    }
    crate::rules::infer_results(ir, draft)?;
    if let (Some(key), &[only]) = (key, &draft.result_types[..]) {
        ir.building.inferred.0.insert(key, only);
    }
    Ok(())
}

/// All that the result depends on, if that is short. A hook may look at anything.
#[inline]
fn words_of(ir: &Ir, draft: &Draft) -> Option<Words> {
    let (descriptor, mut words) = (draft.descriptor(), Words::default());
    let has_sizes = descriptor.shape.stored_ends > 0 || descriptor.divides_results();
    if descriptor.extras.infer.is_some() || has_sizes || !ir.registry().takes_shortcuts() {
        return None;
    }
    let (fixed, types) = words.split_at_mut_checked(draft.properties().len())?;
    for (word, property) in fixed.iter_mut().zip(draft.properties()) {
        *word = property.map_or(0, |attr| attr.0.get());
    }
    for (word, &operand) in types.get_mut(..draft.operands().len())?.iter_mut().zip(draft.operands()) {
        *word = ir.value_type(operand).0.get();
    }
    Some(words)
}
