//! Checks what a spec says of fields beyond their kinds: forms, sizes that go together, and what regions hold.

use opsmith_lean::{Collection, Gather, LeanMap};
use opsmith_tables::Slot;

use super::fields::count_fault;
use super::{Verifier, counted};
use crate::descriptor::storage::{Form, SAME_SIZES, SYMBOL_BY_NAME, misfit, sizes_in};
use crate::descriptor::{AttrKind, Descriptor, Field, Quantifier};
use crate::rules::show_attr;
use crate::text::number_after;
use crate::view::access::groups;
use crate::{Attr, AttrData, Ir, Op, Trait, Type, Value};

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
        let mut sizes = Vec::new();
        for (index, field) in descriptor.operands().iter().enumerate() {
            if field.quantifier != Quantifier::One {
                sizes.push(ir.operand_field(op, index).len());
            }
        }
        if sizes.iter().any(|&size| size != sizes[0]) {
            faults.push(format!("must have as many values in each variadic operand, but has {sizes:?}"));
        }
    }
    if descriptor.divides_results() && faults.is_empty() {
        let sizes = descriptor.result_sizes().and_then(|field| ir.property(op, field));
        faults.add_all(result_sizes_fault(ir, descriptor, sizes, ir.results(op).len()));
    }
    for &(values, sizes) in descriptor.facts().groups {
        let total = sizes_in(ir, ir.property(op, sizes)).fold(0, usize::saturating_add);
        let count = ir.operand_field(op, values).len();
        if total != count {
            let (values, sizes) = (descriptor.operands()[values].name, descriptor.attributes()[sizes].name);
            faults.push(format!("`{sizes}` adds up to {total}, but `{values}` has {}", counted(count, "value")));
        }
    }
}

/// What is wrong with dividing `count` results as the traits of `descriptor` and the attribute `held` say.
pub(crate) fn result_sizes_fault(ir: &Ir, descriptor: &Descriptor, held: Option<Attr>, count: usize) -> Option<String> {
    let (fields, is_sized) = (descriptor.results(), descriptor.result_sizes().is_some());
    let sizes: Vec<usize> = match is_sized {
        true => sizes_in(ir, held).gather(),
        false => (0..fields.len()).map(|field| descriptor.result_range(ir, None, field, count).len()).gather(),
    };
    let fits = sizes.len() == fields.len()
        && sizes.iter().copied().fold(0, usize::saturating_add) == count
        && fields.chunks(1).zip(&sizes).all(|(field, &size)| count_fault(field, size, "").is_none());
    (!fits).then(|| match is_sized {
        true => format!("has {}, which its fields cannot hold in the sizes {sizes:?}", counted(count, "result")),
        false => format!("has {}, which its variadic results cannot share equally", counted(count, "result")),
    })
}

/// For each successor of `op`, the values that its operand fields pass to it, where its spec says which those are.
pub(super) fn passed_values(ir: &Ir, op: Op) -> Vec<Option<&[Value]>> {
    let (facts, mut passed) = (ir.descriptor(op).facts(), vec![None; ir.successors(op).len()]);
    for &(successors, values) in facts.passes {
        let mut lists = match facts.groups.iter().find(|group| group.0 == values) {
            Some(&(_, sizes)) => groups(ir, op, values, sizes).into_iter(),
            None => vec![ir.operand_field(op, values)].into_iter(),
        };
        passed[ir.successor_range(op, successors)].fill_with(|| Some(lists.next().unwrap_or_default()));
    }
    passed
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
            let mut wanted: Vec<Type> = Vec::new();
            for &slot in rule.like {
                match slot {
                    Slot::Operand(field) => wanted.add_all(ir.types_of(ir.operand_field(op, field))),
                    Slot::Result(field) => wanted.add_all(ir.types_of(ir.result_field(op, field))),
                    _ => {}
                }
            }
            let (name, regions) = (descriptor.regions()[rule.field].name, ir.regions(op));
            for &region in &regions[Field::range(descriptor.regions(), rule.field, regions.len())] {
                if rule.is_yield {
                    for block in ir.blocks(region) {
                        if let Some(last) = ir.last_op(block)
                            && ir.has_trait(last, Trait::Terminator)
                            && ir.successors(last).is_empty()
                        {
                            self.check_values(last, ir.operands(last), &wanted, "operand", &|| {
                                format!("`{name}` of '{}' yields", descriptor.name())
                            });
                        }
                    }
                } else if let Some(entry) = ir.entry_block(region) {
                    self.check_values(op, ir.arguments(entry), &wanted, "entry block argument", &|| {
                        format!("`{name}` takes")
                    });
                }
            }
        }
    }

    /// Checks that each symbol in `table` that has no result has its name to itself.
    pub(super) fn check_symbol_names(&mut self, table: Op) {
        let (ir, mut owners) = (self.ir, LeanMap::new());
        if !ir.kinds().iter().any(|kind| kind.has(SYMBOL_BY_NAME)) {
            return;
        }
        for (name, op) in ir.symbols_in(table) {
            let earlier = owners.insert(name, op);
            if earlier.is_some_and(|earlier| [earlier, op].iter().any(|&it| ir.has_trait(it, SYMBOL_BY_NAME))) {
                self.fault(op, format!("defines the symbol {} again", show_attr(ir, name)));
            }
        }
    }

    /// Checks that the symbols which the fields of `op` are stored as are defined, if its traits ask for that.
    pub(super) fn check_symbol_uses(&mut self, op: Op) {
        let ir = self.ir;
        if !ir.has_trait(op, Trait::UsesSymbolsByName) {
            return;
        }
        let descriptor = ir.descriptor(op);
        for (field, reference) in ir.properties(op).enumerate() {
            if let (Form::SymbolName | Form::SymbolPath, Some(reference)) = (descriptor.form(field), reference) {
                let AttrData::SymbolRef(path) = ir.attr_data(reference) else { continue };
                let mut find = |table, name| {
                    self.symbols.entry(table).or_insert_with(|| ir.symbols_in(table).gather()).get(&name).copied()
                };
                // The parser takes `@_0` for a symbol with no name, which the printer calls so again.
                let is_unnamed = |&name: &Attr| ir.as_str(name).is_some_and(|name| number_after("_", name).is_some());
                if ir.resolve_symbol(op, reference, &mut find).is_none() && !path.iter().any(is_unnamed) {
                    self.fault(op, format!("names the symbol {}, which is not defined", show_attr(ir, reference)));
                }
            }
        }
    }
}
