//! Scalar replacement: a local struct or array whose parts are reached one by one becomes a variable for each.

use std::collections::BTreeMap;

use opsmith_ir::semantics::{part_count, part_type};
use opsmith_ir::{Attr, Ir, Op, Region, Trait, Value};

use super::usage::known_index;
use crate::edit::{compute, insert};
use crate::{Role, Transformer};

const FOLLOWS_VALUE: Trait = Trait::named("FollowsValue");

impl Transformer<'_> {
    pub(crate) fn split_variables(&self, ir: &mut Ir, body: Region, max_parts: usize) -> bool {
        let (mut pending, mut changed) = (self.variables(ir, body), false);
        // Each access to the whole becomes one for each part, at every level of a nest.
        let mut budget = None;
        while let Some(variable) = pending.pop() {
            let Some(indices) = self.parts_in_use(ir, body, variable, max_parts) else { continue };
            let budget = budget
                .get_or_insert_with(|| max_parts.saturating_mul(ir.blocks(body).flat_map(|it| ir.ops(it)).count()));
            let cost = indices.len()
                * ir.uses(ir.results(variable)[0]).filter(|it| self.role(ir, it.op) != Role::Part).count();
            let Some(rest) = budget.checked_sub(cost) else { continue };
            *budget = rest;
            let parts = self.split(ir, variable, &indices);
            pending.extend(parts.values().filter_map(|&part| ir.defining_op(part)));
            changed = true;
        }
        changed
    }

    /// The parts that need variables, if `variable` can be split and gains by it.
    fn parts_in_use(&self, ir: &Ir, body: Region, variable: Op, max_parts: usize) -> Option<Vec<u32>> {
        let pointer = ir.results(variable)[0];
        let whole = self.pointee(ir, pointer);
        // A vector is one value to the machine.
        let count = part_count(ir, whole).filter(|_| ir.shape(whole).is_none())?;
        let (mut indices, mut is_read_whole) = (Vec::new(), false);
        for used in ir.uses(pointer) {
            match self.role(ir, used.op) {
                Role::Part => indices.push(known_index(ir, whole, *ir.operands(used.op).get(1)?)?),
                role => is_read_whole |= role == Role::Load,
            }
        }
        if indices.is_empty() || !self.imperative().is_data(ir, whole) || is_read_whole && count > max_parts as u64 {
            return None;
        }
        let accesses = self.usage(ir, body, variable)?.accesses;
        // An access that stays may count on the alignment that its part has within the whole.
        let may_promise = |(op, _): &(Op, _)| ir.properties(*op).any(|property| property.is_some());
        let loses_declaration = |op| self.dialect.debug_info().is_some_and(|it| !it.can_declare_parts(ir, op));
        if accesses.iter().any(|(_, path)| path.is_none()) && accesses.iter().any(may_promise)
            || self.declarations(ir, pointer).any(loses_declaration)
        {
            return None;
        }
        indices.extend(0..if is_read_whole { count as u32 } else { 0 });
        indices.sort_unstable();
        indices.dedup();
        (indices.len() <= max_parts).then_some(indices)
    }

    fn split(&self, ir: &mut Ir, variable: Op, indices: &[u32]) -> BTreeMap<u32, Value> {
        let pointer = ir.results(variable)[0];
        let whole = self.pointee(ir, pointer);
        let (attrs, mut parts) = (value_notes(ir, variable), BTreeMap::new());
        for &index in indices {
            let ty = part_type(ir, whole, index.into()).expect("the index is in range");
            let part = self.variable(ir, ty, variable);
            if attrs != Attr::EMPTY {
                let both = ir.dictionary([ir.entries(attrs), ir.entries(ir.attrs(part))].concat());
                ir.set_attrs(part, both);
            }
            parts.insert(index, part);
        }
        self.store_initializer(ir, variable, variable);
        if let Some(debug_info) = self.dialect.debug_info() {
            for declaration in self.declarations(ir, pointer).collect::<Vec<_>>() {
                for (&index, &part) in &parts {
                    let draft = debug_info.declare_part(ir, declaration, index, part);
                    insert(ir, draft, declaration);
                }
            }
        }
        self.drop_debug_users(ir, pointer);
        for op in ir.uses(pointer).map(|used| used.op).collect::<Vec<_>>() {
            match self.role(ir, op) {
                Role::Load => {
                    let values: Vec<Value> = parts.values().map(|&part| self.load(ir, part, op)).collect();
                    let draft = self.imperative().construct(ir, whole, &values);
                    let value = compute(ir, draft, op);
                    ir.forward(ir.results(op)[0], value);
                }
                Role::Store => {
                    for (&index, &part) in &parts {
                        let (stored, ty) = (ir.operands(op)[1], self.pointee(ir, part));
                        let draft = self.imperative().extract(ir, stored, &[index], ty);
                        let value = compute(ir, draft, op);
                        self.store(ir, part, value, op);
                    }
                }
                _ => {
                    let index = known_index(ir, whole, ir.operands(op)[1]).expect("it has been checked");
                    if let rest @ [_, ..] = &ir.operands(op)[2..] {
                        let mut draft = ir.draft_of(op);
                        draft.set_operand_field(0, &[parts[&index]]);
                        draft.set_operand_field(1, rest);
                        ir.update_op(op, &draft);
                        continue;
                    }
                    self.drop_debug_users(ir, ir.results(op)[0]);
                    ir.replace_uses(ir.results(op)[0], parts[&index]);
                }
            }
            ir.erase(op);
        }
        ir.erase(variable);
        parts
    }
}

/// The decorations of `variable` that describe the values in it.
pub(super) fn value_notes(ir: &mut Ir, variable: Op) -> Attr {
    let mut entries = ir.entries(ir.attrs(variable)).to_vec();
    entries.retain(|&entry| ir.registry().decoration(ir, entry).is_some_and(|it| it.has(FOLLOWS_VALUE)));
    ir.dictionary(entries)
}
