//! Checks what a spec says of fields beyond their kinds: forms, sizes that go together, and what regions hold.

use opsmith_tables::Slot;
use rustc_hash::FxHashSet;

use super::{Verifier, counted};
use crate::descriptor::storage::{SAME_SIZES, SYMBOL_BY_NAME, misfit};
use crate::descriptor::{AttrKind, Descriptor, Field, Quantifier};
use crate::rules::show_attr;
use crate::{Attr, Ir, Op, Trait, Type};

pub(super) fn check_forms(ir: &Ir, descriptor: &Descriptor, held: &[Option<Attr>], faults: &mut Vec<String>) {
    for storage in descriptor.facts().storage {
        let field = &descriptor.attributes()[storage.field];
        if let Some(attr) = held.get(storage.field).copied().flatten().filter(|_| field.kind == AttrKind::Any)
            && let Some(wanted) = misfit(ir, storage.form, attr)
        {
            faults.push(format!("`{}` must be {wanted}, but is {}", field.name, show_attr(ir, attr)));
        }
    }
}

pub(super) fn check_sizes(ir: &Ir, op: Op, faults: &mut Vec<String>) {
    let descriptor = ir.descriptor(op);
    if descriptor.shape.stored_ends > 0 && descriptor.has(SAME_SIZES) {
        let flexible =
            descriptor.operands().iter().enumerate().filter(|(_, field)| field.quantifier != Quantifier::One);
        let sizes: Vec<usize> = flexible.map(|(index, _)| ir.operand_field(op, index).len()).collect();
        if sizes.iter().any(|&size| size != sizes[0]) {
            faults.push(format!("must have as many values in each variadic operand, but has {sizes:?}"));
        }
    }
    for &(values, sizes) in descriptor.facts().groups {
        let items = ir.property(op, sizes).and_then(|attr| ir.as_array(attr)).unwrap_or_default();
        let total = items.iter().filter_map(|&size| ir.as_unsigned(size)).fold(0, u64::saturating_add);
        let count = ir.operand_field(op, values).len();
        if total != count as u64 {
            let (values, sizes) = (descriptor.operands()[values].name, descriptor.attributes()[sizes].name);
            faults.push(format!("`{sizes}` adds up to {total}, but `{values}` has {}", counted(count, "value")));
        }
    }
}

/// What is wrong with the blocks in the regions of `op`.
pub(super) fn region_faults(ir: &Ir, op: Op) -> Vec<String> {
    let (descriptor, regions, mut faults) = (ir.descriptor(op), ir.regions(op), Vec::new());
    for allowed in descriptor.facts().blocks {
        for &region in &regions[Field::range(descriptor.regions(), allowed.field, regions.len())] {
            let (count, least, most) = (ir.blocks(region).count(), allowed.least as usize, allowed.most as usize);
            if !(least..=most).contains(&count) {
                let (bound, wanted) = if count < least { ("least", least) } else { ("most", most) };
                let (name, wanted) = (descriptor.regions()[allowed.field].name, counted(wanted, "block"));
                faults.push(format!("`{name}` must have at {bound} {wanted}, but has {count}"));
            }
        }
    }
    let wanted = descriptor.facts().terminator;
    for &region in regions.iter().filter(|_| !wanted.is_empty()) {
        let last = ir.last_block(region).and_then(|block| ir.last_op(block));
        let found = last.map(|last| ir.opaque_name(last).unwrap_or(ir.descriptor(last).name()));
        if let Some(found) = found.filter(|&found| found != wanted) {
            faults.push(format!("must end its regions in a '{wanted}', but one ends in a '{found}'"));
        }
    }
    faults
}

impl Verifier<'_> {
    /// Checks the arguments of the regions of `op`, and the operands of the ops that leave them.
    pub(super) fn check_region_types(&mut self, op: Op) {
        let (ir, descriptor) = (self.ir, self.ir.descriptor(op));
        for rule in descriptor.facts().region_types {
            let values = rule.like.iter().flat_map(|&slot| match slot {
                Slot::Operand(field) => ir.operand_field(op, field),
                Slot::Result(field) => ir.result_field(op, field),
                _ => &[],
            });
            let wanted: Vec<Type> = values.map(|&value| ir.value_type(value)).collect();
            let (name, regions) = (descriptor.regions()[rule.field].name, ir.regions(op));
            for &region in &regions[Field::range(descriptor.regions(), rule.field, regions.len())] {
                if rule.is_yield {
                    let leaves = |&last: &Op| ir.has_trait(last, Trait::Terminator) && ir.successors(last).is_empty();
                    for last in ir.blocks(region).filter_map(|block| ir.last_op(block)).filter(leaves) {
                        self.check_values(last, ir.operands(last), &wanted, "operand", &|| {
                            format!("`{name}` of '{}' yields", descriptor.name())
                        });
                    }
                } else if let Some(entry) = ir.entry_block(region) {
                    self.check_values(op, ir.arguments(entry), &wanted, "entry block argument", &|| {
                        format!("`{name}` takes")
                    });
                }
            }
        }
    }

    /// Checks that the symbols in `table` that have no result differ in name.
    pub(super) fn check_symbol_names(&mut self, table: Op) {
        let (ir, mut names) = (self.ir, FxHashSet::default());
        if !ir.kinds().iter().any(|kind| kind.has(SYMBOL_BY_NAME)) {
            return;
        }
        let blocks = ir.regions(table).iter().flat_map(|&region| ir.blocks(region));
        for op in blocks.flat_map(|block| ir.ops(block)).filter(|&op| ir.has_trait(op, SYMBOL_BY_NAME)) {
            let field = ir.descriptor(op).attribute_index("sym_name");
            let name = field.map_or_else(|| ir.attr(op, "sym_name"), |field| ir.property(op, field));
            if let Some(name) = name.filter(|&name| !names.insert(name)) {
                self.fault(op, format!("defines the symbol {} again", show_attr(ir, name)));
            }
        }
    }
}
