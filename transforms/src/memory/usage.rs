//! All that a function does with one of its variables.

use opsmith_ir::semantics::{effects, part_count, part_type};
use opsmith_ir::{Ir, Op, Region, Type, Value};
use smallvec::SmallVec;

use crate::{Memory, Role, Transformer};

pub(super) type Path = SmallVec<[u32; 4]>;

#[derive(Default)]
pub(super) struct Usage {
    /// The loads and the stores, each with the part that it reaches if every index is known.
    pub(super) accesses: SmallVec<[(Op, Option<Path>); 4]>,
    /// The ops that derive pointers from it, and the debug instructions that tell of it.
    pub(super) helpers: Vec<Op>,
}

impl Transformer<'_> {
    /// The variables in the entry block of `body`.
    pub(crate) fn variables(&self, ir: &Ir, body: Region) -> Vec<Op> {
        let ops = ir.entry_block(body).filter(|_| self.is_imperative()).into_iter().flat_map(|entry| ir.ops(entry));
        ops.filter(|&op| self.role(ir, op) == Role::Variable).collect()
    }

    /// None if anything but plain loads and stores in the blocks of `body` can see the variable.
    pub(super) fn usage(&self, ir: &Ir, body: Region, variable: Op) -> Option<Usage> {
        let root = ir.results(variable)[0];
        if self.imperative().memory(ir, Some(root)) != Memory::Own {
            return None;
        }
        let (mut usage, mut pending) = (Usage::default(), SmallVec::<[_; 4]>::new());
        pending.push((root, Some(Path::new())));
        while let Some((pointer, path)) = pending.pop() {
            if ir.is_mentioned(pointer) {
                return None;
            }
            for used in ir.uses(pointer) {
                let op = used.op;
                match self.role(ir, op) {
                    _ if self.is_remark(ir, op) => usage.helpers.push(op),
                    _ if used.position != 0 || ir.parent_region(ir.parent_block(op)?) != Some(body) => return None,
                    Role::Load | Role::Store if !effects(ir, op).observable => usage.accesses.push((op, path.clone())),
                    Role::Part => {
                        let path = path.clone().and_then(|path| extend(ir, path, self.pointee(ir, pointer), op));
                        pending.push((ir.results(op)[0], path));
                        usage.helpers.push(op);
                    }
                    _ => return None,
                }
            }
        }
        Some(usage)
    }
}

/// `path` with the indices of `part`, which selects from a `whole`.
fn extend(ir: &Ir, mut path: Path, mut whole: Type, part: Op) -> Option<Path> {
    for &index in &ir.operands(part)[1..] {
        let index = known_index(ir, whole, index)?;
        whole = part_type(ir, whole, index.into())?;
        path.push(index);
    }
    Some(path)
}

/// The number that `index` holds, if it is a constant within the bounds of a `whole`.
pub(super) fn known_index(ir: &Ir, whole: Type, index: Value) -> Option<u32> {
    let bits = ir.constant_bits(index)?;
    let is_negative = bits.checked_shr(ir.bit_width(ir.value_type(index))? - 1) == Some(1);
    u32::try_from(bits).ok().filter(|_| !is_negative && part_count(ir, whole).is_some_and(|count| bits < count))
}
