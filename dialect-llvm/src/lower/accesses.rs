//! Loads, stores and copies. Those of one op through one pointer share one check of its bounds.

use opsmith_execution::{Code, Does, Register};
use opsmith_ir::{Ir, Signedness, Type, Value};
use rustc_hash::FxHashMap;

use super::pointers::Pointer;
use super::steps::Lowering;
use crate::enums::IntPredicate;

/// From this many on, constants that lie side by side are copied from a table.
const TABLE_LENGTH: usize = 16;

/// A pointer, and the step that defines it.
type Through = (Register, Value);

/// The accesses of one op.
pub(super) struct Accesses {
    /// How far past each pointer they reach, and whether any is a store.
    extents: FxHashMap<Register, (u64, bool)>,
    /// The addresses that have been checked.
    addresses: FxHashMap<Register, Value>,
    /// Stores of constants that are held back: each address, offset and constant. Each follows the one before it.
    held: Vec<(Value, u64, Value)>,
}

fn bytes_of(width: u32) -> u64 {
    width.div_ceil(8).next_power_of_two().into()
}

impl Accesses {
    pub(super) fn of(code: &Code) -> Accesses {
        let mut extents = FxHashMap::<Register, (u64, bool)>::default();
        for step in &code.steps {
            let (pointer, offset, scalar) = match step.does {
                Does::Load { pointer, offset } => (pointer, offset, step.scalar),
                Does::Store { pointer, offset, value } => (pointer, offset, code.steps[value as usize].scalar),
                _ => continue,
            };
            let (extent, writes) = extents.entry(pointer).or_default();
            *writes |= matches!(step.does, Does::Store { .. });
            *extent = (u64::from(offset) + bytes_of(scalar.width())).max(*extent);
        }
        Accesses { extents, addresses: FxHashMap::default(), held: Vec::new() }
    }

    fn address(&mut self, lowering: &mut Lowering<'_>, (register, pointer): Through) -> Value {
        *self.addresses.entry(register).or_insert_with(|| {
            let (pointer, (extent, writes)) = (Pointer::of(&mut lowering.out, pointer), self.extents[&register]);
            let extent = lowering.out.word(extent);
            let address = lowering.checked(pointer, extent);
            if writes {
                lowering.require_writable(pointer);
            }
            address
        })
    }

    pub(super) fn load(&mut self, lowering: &mut Lowering<'_>, through: Through, offset: u32, ty: Type) -> Value {
        let (address, out) = (self.address(lowering, through), &mut lowering.out);
        let stored = stored_type(out.ir, ty);
        let value = out.load_at(address, offset.into(), stored);
        match ty {
            Type::BOOL => out.compare_with(IntPredicate::Ne, value, 0),
            _ if ty == stored => value,
            _ => out.resize(value, ty),
        }
    }

    pub(super) fn store(&mut self, lowering: &mut Lowering<'_>, through: Through, offset: u32, mut value: Value) {
        let (address, offset, out) = (self.address(lowering, through), u64::from(offset), &mut lowering.out);
        let (ty, is_constant) = (out.type_of(value), out.known(value).is_some());
        let stored = stored_type(out.ir, ty);
        if stored != ty {
            value = out.resize(value, stored);
        }
        let end = self.held.last().map(|&(address, start, last)| (address, start + bytes_of(out.width(last))));
        if !is_constant || end != Some((address, offset)) {
            self.flush(lowering);
        }
        match is_constant {
            true => self.held.push((address, offset, value)),
            false => lowering.out.store_at(address, offset, value),
        }
    }

    /// Writes the stores that were held back.
    pub(super) fn flush(&mut self, lowering: &mut Lowering<'_>) {
        let (held, out) = (std::mem::take(&mut self.held), &mut lowering.out);
        if held.len() < TABLE_LENGTH {
            return held.into_iter().for_each(|(address, offset, value)| out.store_at(address, offset, value));
        }
        let bytes = held.iter().flat_map(|&(_, _, value)| {
            out.known(value).unwrap_or_default().to_le_bytes().into_iter().take(bytes_of(out.width(value)) as usize)
        });
        let bytes: Vec<u8> = bytes.collect();
        let (target, size) = (out.offset_by(held[0].0, held[0].1), out.word(bytes.len() as u64));
        if bytes.iter().all(|&byte| byte == 0) {
            out.clear(target, size);
        } else {
            let table = out.table(&bytes);
            out.copy(target, table, size);
        }
    }
}

/// LLVM leaves undefined the load of an integer that does not fill its bytes, unless just such a one was stored.
fn stored_type(ir: &mut Ir, ty: Type) -> Type {
    match ir.bit_width(ty) {
        Some(width) if u64::from(width) != 8 * bytes_of(width) => {
            ir.int_type(8 * bytes_of(width) as u32, Signedness::Signless)
        }
        _ => ty,
    }
}

impl Lowering<'_> {
    pub(super) fn copy(&mut self, to: Value, from: Value, size: Value) {
        let size = self.out.resize(size, Type::I64);
        let [to, from] = [to, from].map(|pointer| Pointer::of(&mut self.out, pointer));
        let (target, source) = (self.checked(to, size), self.checked(from, size));
        self.require_writable(to);
        self.out.copy(target, source, size);
    }
}
