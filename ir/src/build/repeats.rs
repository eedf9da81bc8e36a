//! Builds an op that is like an earlier one with no draft, no inference and no rules.
//!
//! That suits an op that has only operands and at most one result, and whose result and verdict follow from its kind
//! and types. Anything else, and any fault, is left to the full builder.

use super::{Arg, Builder};
use crate::descriptor::Argument;
use crate::ir::PlainKind;
use crate::{Descriptor, Location, Op, Trait, Type, Value};

const MOST_OPERANDS: usize = 3;
const PLACE_BITS: u32 = 8;

/// The latest op for each hash of a [`Call`]. It is empty until there is one.
#[derive(Clone, Default)]
pub(super) struct Repeats(Vec<Option<Repeat>>);

#[derive(Clone, Copy)]
struct Repeat {
    signature: Signature,
    kind: PlainKind,
    result: Option<Type>,
    needs_function: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Signature {
    descriptor: &'static Descriptor,
    /// The result type if one is given, and then the operands' types, 32 bits each. No type is zero.
    types: u128,
    /// A bit for each argument that is given.
    given: u32,
}

impl Signature {
    #[inline]
    fn place(self) -> usize {
        let address = std::ptr::from_ref(self.descriptor).addr() as u64;
        let mixed = address ^ (self.types as u64).rotate_left(13) ^ ((self.types >> 64) as u64).rotate_left(29);
        (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - PLACE_BITS)) as usize
    }
}

/// A call of a builder whose arguments are a few operands.
pub(super) struct Call {
    signature: Signature,
    operands: [Value; MOST_OPERANDS],
    infers: bool,
}

impl Call {
    /// `None` for any other call, and for one with an operand whose op has been erased.
    #[inline]
    pub(super) fn of(
        builder: &mut Builder<'_>,
        descriptor: &'static Descriptor,
        result_types: Option<&[&[Type]]>,
        args: &[Arg<'_>],
    ) -> Option<Call> {
        let mut types = match result_types {
            None => 0,
            Some([[only]]) => u128::from(only.0.get()),
            Some(_) => return None,
        };
        let (mut operands, mut operand_count, mut given) = ([Value::new(0); MOST_OPERANDS], 0, 0);
        for (position, arg) in args.iter().enumerate() {
            let value = match arg {
                Arg::Absent => continue,
                Arg::Input(input) => builder.input_value(input),
                _ => return None,
            };
            if builder.is_erased_result(value) {
                return None;
            }
            *operands.get_mut(operand_count)? = value;
            given |= 1u32.checked_shl(position as u32)?;
            (types, operand_count) = (types << 32 | u128::from(builder.value_type(value).0.get()), operand_count + 1);
        }
        let signature = Signature { descriptor, types, given };
        Some(Call { signature, operands, infers: result_types.is_none() })
    }

    /// Whether each argument is an operand, and they come in the order of their fields.
    fn gives_operands_in_order(&self) -> bool {
        let mut next_field = 0;
        for (&argument, position) in self.signature.descriptor.arguments().iter().zip(0..u32::BITS) {
            match argument {
                _ if self.signature.given >> position & 1 == 0 => {}
                Argument::Operand(field) if field >= next_field => next_field = field + 1,
                _ => return false,
            }
        }
        true
    }
}

impl Builder<'_> {
    /// Appends the op that `call` asks for, if one like it has been built.
    #[inline]
    pub(super) fn repeat(&mut self, call: &Call, location: Location) -> Option<Op> {
        let signature = call.signature;
        let known = self.building.repeats.0.get(signature.place())?.as_ref().filter(|it| it.signature == signature)?;
        let block = self.block.filter(|_| self.before.is_none() && !self.is_terminated())?;
        if known.needs_function && self.scope_of(block).flatten().is_none() {
            return None;
        }
        let (kind, result) = (known.kind, known.result);
        self.ir.append_plain((kind, block, location), result, &call.operands[..signature.given.count_ones() as usize]);
        self.last_op(block)
    }

    /// Lets later calls like `call` repeat `op`, if nothing else went into it or into its checks. Without shortcuts
    /// no op is known to be valid, so none is remembered.
    pub(super) fn remember(&mut self, call: &Call, op: Op) {
        let (signature, run) = (call.signature, self.run(op));
        let is_plain = call.gives_operands_in_order()
            && run.results.len() <= 1
            && self.properties(op).all(|property| property.is_none())
            && !(call.infers && signature.descriptor.extras.infer.is_some());
        if !is_plain || !self.is_known_valid(op) {
            return;
        }
        let result = run.results.first().map(|&result| self.value_type(result));
        let Some(kind) = self.plain_kind(signature.descriptor) else { return };
        let needs_function = signature.descriptor.has(Trait::InFunctionScope);
        let repeats = &mut self.ir.building.repeats.0;
        repeats.resize(1 << PLACE_BITS, None);
        repeats[signature.place()] = Some(Repeat { signature, kind, result, needs_function });
    }
}
