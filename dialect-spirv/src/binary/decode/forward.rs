//! `OpTypeForwardPointer`. A declaration that needs a pointer type that is only announced is postponed until all such
//! pointers are defined. Then most turn out to form no cycle and become plain types, in the order of their needs.

use opsmith_ir::{Enumeration, Type, View};
use opsmith_lean::{Collection, LeanMap, sort_by_key};

use super::Decoder;
use super::ids::Id;
use crate::binary::{Result, fault};
use crate::enums::StorageClass;
use crate::types::{PointerType, StructType, UntypedPointerKHRType};

#[derive(Default)]
pub(super) struct Forward {
    /// The pointers that are announced and not yet met: where, and with which storage class.
    announced: LeanMap<u32, (usize, u32)>,
    postponed: Vec<Postponed>,
    /// The id that is being read a second time.
    resumed: u32,
    /// The last fault was only the use of a postponed id.
    pub(super) is_blocked: bool,
    /// The structs on cycles whose members are not read yet.
    pub(super) declared: LeanMap<u32, Type>,
}

#[derive(Clone, Copy)]
struct Postponed {
    id: u32,
    start: usize,
    /// Its words after the result id, continuations included.
    operands: (usize, usize),
    result_type: Option<u32>,
    was_announced: bool,
    is_struct: bool,
}

impl Forward {
    pub(super) fn may_define(&self, id: u32) -> bool {
        id == self.resumed
    }
}

pub(crate) fn announce(cx: &mut Decoder<'_>) -> Result {
    let (id, storage_class) = (cx.id()?, cx.enumerant(StorageClass::DESCRIPTOR)?);
    match cx.ids.get(id) {
        Id::Unseen | Id::Noted => {
            cx.ids.set(id, Id::Postponed);
            cx.forward.announced.insert(id, (cx.start, storage_class));
        }
        Id::Postponed => {}
        Id::Type(ty) if cx.ir.cast_type::<PointerType>(ty).is_some() => {}
        _ => return Err(cx.misused(id, "a pointer type")),
    }
    Ok(())
}

impl Decoder<'_> {
    #[inline]
    pub(super) fn read_or_postpone(&mut self) -> Result {
        if self.forward.announced.is_empty() { self.read() } else { self.read_while_waiting() }
    }

    fn read_while_waiting(&mut self) -> Result {
        let entry = self.entry;
        let first_operand = self.start + 2 + usize::from(entry.instruction.has_type);
        if !entry.instruction.has_result || first_operand > self.end {
            return self.read();
        }
        let id = self.ids.admit(self.word_at(first_operand - 1))?;
        let announced = self.forward.announced.remove(&id);
        if let Some((_, storage_class)) = announced {
            let is_pointer = [PointerType::DESCRIPTOR, UntypedPointerKHRType::DESCRIPTOR].contains(&entry.descriptor);
            if !is_pointer || first_operand == self.end || self.word_at(first_operand) != storage_class {
                return Err(fault(format!("%{id} must be a pointer in the storage class that it was announced with")));
            }
        } else {
            let (start, end) = (self.start, self.end);
            match self.read() {
                Err(_) if std::mem::take(&mut self.forward.is_blocked) => (self.start, self.end) = (start, end),
                result => return result,
            }
            // The result type may have stopped the reading before the id was checked.
            self.at = first_operand - 1;
            self.new_id()?;
            if matches!(self.ids.get(id), Id::Reserved(_) | Id::ReservedLabel(_)) {
                return Err(fault(format!("%{id} is used before a pointer type that it needs is defined")));
            }
            self.ids.set(id, Id::Postponed);
            self.skip_continuations()?;
        }
        self.forward.postponed.push(Postponed {
            id,
            start: self.start,
            operands: (first_operand, self.end),
            result_type: entry.instruction.has_type.then(|| self.word_at(self.start + 1)),
            was_announced: announced.is_some(),
            is_struct: entry.descriptor == StructType::DESCRIPTOR,
        });
        if self.forward.announced.is_empty() { self.resume() } else { Ok(()) }
    }

    fn skip_continuations(&mut self) -> Result {
        use crate::binary::opcode::*;

        for opcode in [TYPE_STRUCT_CONTINUED, CONSTANT_COMPOSITE_CONTINUED, SPEC_CONSTANT_COMPOSITE_CONTINUED] {
            self.at = self.end;
            self.read_continued(opcode, &mut |cx| cx.word().map(drop))?;
        }
        Ok(())
    }

    pub(super) fn check_nothing_postponed(&mut self) -> Result {
        match self.forward.announced.iter().map(|(&id, &(start, _))| (start, id)).min() {
            Some((start, id)) => Err(self.fault_at(start, format!("the pointer type %{id} is never defined"))),
            None => Ok(()),
        }
    }

    fn resume(&mut self) -> Result {
        let postponed = std::mem::take(&mut self.forward.postponed);
        let needs = self.needs(&postponed);
        for mut component in components(&needs) {
            // Once its structs are declared, a cycle's announced pointers can be read, and then the rest in order.
            sort_by_key(&mut component, |&index| (!postponed[index].was_announced, index));
            let is_cycle = component.len() > 1;
            for &index in &component {
                let item = postponed[index];
                if !(is_cycle && item.is_struct) {
                    continue;
                }
                let name = self.name_of(item.id)?;
                let declared = self.declare_struct(name);
                self.forward.declared.insert(item.id, declared);
                self.ids.set(item.id, Id::Type(declared));
            }
            for &index in &component {
                let item = postponed[index];
                self.forward.resumed = item.id;
                self.ids.set(item.id, Id::Postponed);
                self.revisit(item.start, Decoder::read)?;
                self.check_pointee(item)?;
            }
        }
        self.forward.resumed = 0;
        Ok(())
    }

    fn check_pointee(&mut self, item: Postponed) -> Result {
        let Id::Type(ty) = self.ids.get(item.id) else { return Ok(()) };
        let pointee = self.ir.cast_type::<PointerType>(ty).map(|pointer| pointer.pointee(&self.ir));
        if item.was_announced && pointee.is_some_and(|pointee| self.ir.cast_type::<StructType>(pointee).is_none()) {
            return Err(self.fault_at(item.start, "a pointer type that is announced must point to a struct".to_owned()));
        }
        Ok(())
    }

    /// For each postponed declaration, those that it may name. A literal that looks like an id does no harm here.
    fn needs(&self, postponed: &[Postponed]) -> Vec<Vec<usize>> {
        let (mut positions, mut all) = (LeanMap::new(), Vec::new());
        for (at, item) in postponed.iter().enumerate() {
            positions.insert(item.id, at);
        }
        for (own, item) in postponed.iter().enumerate() {
            let mut words = Vec::new();
            // An announced pointer's storage class is skipped, lest it make a cycle of its own.
            for at in item.operands.0 + usize::from(item.was_announced)..item.operands.1 {
                words.push(self.word_at(at));
            }
            for start in self.notes.starts(item.id) {
                words.push(self.word_at(start + (self.word_at(start) >> 16) as usize - 1));
            }
            words.add_all(item.result_type);
            let mut needs = Vec::new();
            for word in &words {
                if let Some(&other) = positions.get(word)
                    && (other < own || postponed[other].was_announced && !item.was_announced)
                {
                    needs.push(other);
                }
            }
            all.push(needs);
        }
        all
    }
}

/// The strongly connected components of a graph, each after all that it has edges to: Tarjan's algorithm.
fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const DONE: usize = usize::MAX;
    // For a node that is open, the lowest position in `open` that it is known to reach.
    let mut lowest: Vec<Option<usize>> = vec![None; edges.len()];
    let (mut found, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..edges.len() {
        let mut next = lowest[root].is_none().then_some(root);
        loop {
            if let Some(node) = next.take() {
                lowest[node] = Some(open.len());
                path.push((node, open.len(), edges[node].iter()));
                open.push(node);
            }
            let Some((node, position, rest)) = path.last_mut() else { break };
            let (node, position) = (*node, *position);
            match rest.next() {
                Some(&other) if lowest[other].is_none() => next = Some(other),
                Some(&other) => lowest[node] = lowest[node].min(lowest[other]),
                None => {
                    path.pop();
                    if lowest[node] == Some(position) {
                        for &member in &open[position..] {
                            lowest[member] = Some(DONE);
                        }
                        found.push(open.split_off(position));
                    } else if let Some(&(parent, ..)) = path.last() {
                        lowest[parent] = lowest[parent].min(lowest[node]);
                    }
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn components_come_after_what_they_need() {
        let edges = [vec![1], vec![2, 4], vec![3], vec![1], vec![], vec![0]];
        assert_eq!(super::components(&edges), [vec![4], vec![1, 2, 3], vec![0], vec![5]]);
    }
}
