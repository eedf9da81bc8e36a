//! The kinds of op that a program uses, numbered so that an op needs only 16 bits to name its own.

use opsmith_lean::LeanMap;

use crate::descriptor::{AttrKind, Field, Quantifier, Spelling, TraitSet};
use crate::{Descriptor, Ir, Op, Trait};

const PLACEMENT: [Trait; 7] = [
    Trait::InModuleScope,
    Trait::Symbol,
    Trait::ReturnLike,
    Trait::CallLike,
    Trait::FunctionLike,
    Trait::Alias,
    Trait::UsesSymbolsByName,
];

#[derive(Clone, Default)]
pub(super) struct Kinds {
    descriptors: Vec<&'static Descriptor>,
    copies: Vec<Kind>,
    numbers: LeanMap<&'static Descriptor, u16>,
}

/// What every loop over ops reads of a descriptor, copied so that it takes one load and not three.
#[derive(Clone)]
pub(crate) struct Kind {
    pub(crate) descriptor: &'static Descriptor,
    pub(crate) traits: TraitSet,
    pub(super) operands: &'static [Field<Spelling>],
    /// How many operand fields at the start hold one value each, whatever the others do.
    pub(super) single_operands: usize,
    /// One more field follows those, and takes all the other values.
    pub(super) ends_in_list: bool,
    /// An attribute field may hold a block.
    pub(crate) names_blocks: bool,
    /// Whether it stands in a right place depends on more than that it is in a function.
    pub(crate) reads_surroundings: bool,
    pub(crate) has_verify_hook: bool,
    pub(crate) has_name_hook: bool,
    pub(super) stored_ends: usize,
    pub(super) property_count: usize,
    /// Those two together.
    pub(super) fixed_count: u16,
}

impl Kinds {
    #[cold]
    fn add(&mut self, descriptor: &'static Descriptor) -> u16 {
        let number = u16::try_from(self.copies.len()).expect("too many kinds of op in one program");
        self.descriptors.push(descriptor);
        let is_single = |field: &&Field<_>| field.quantifier == Quantifier::One && descriptor.shape.stored_ends == 0;
        let (operands, stored_ends) = (descriptor.operands(), descriptor.shape.stored_ends);
        let single_operands = operands.iter().take_while(is_single).count();
        self.copies.push(Kind {
            descriptor,
            reads_surroundings: PLACEMENT.iter().any(|&wanted| descriptor.has(wanted))
                || !descriptor.rules.parents.is_empty()
                || descriptor.shape.has_references,
            has_verify_hook: descriptor.extras.verify.is_some(),
            has_name_hook: descriptor.syntax.name.is_some(),
            traits: TraitSet::new(descriptor.traits()),
            operands,
            single_operands,
            ends_in_list: stored_ends == 0 && operands.len() == single_operands + 1,
            names_blocks: descriptor.attributes().iter().any(|field| field.kind == AttrKind::Block),
            stored_ends,
            property_count: descriptor.attributes().len(),
            fixed_count: u16::try_from(Ir::fixed_count(descriptor)).expect("too many fields for one op"),
        });
        self.numbers.insert(descriptor, number);
        number
    }
}

impl Ir {
    /// A small number that ops have in common exactly if they have the same descriptor, for side tables.
    #[inline]
    #[doc(hidden)]
    pub fn kind_index(&self, op: Op) -> usize {
        self.ops[op.index()].kind.into()
    }

    /// The descriptors of all ops made so far, by [`Ir::kind_index`].
    #[doc(hidden)]
    pub fn kinds(&self) -> &[&'static Descriptor] {
        &self.kinds.descriptors
    }

    #[inline]
    pub(crate) fn kind(&self, op: Op) -> &Kind {
        &self.kinds.copies[self.kind_index(op)]
    }

    #[inline]
    pub(super) fn kind_number(&mut self, descriptor: &'static Descriptor) -> u16 {
        self.kinds.numbers.get(descriptor).copied().unwrap_or_else(|| self.kinds.add(descriptor))
    }
}
