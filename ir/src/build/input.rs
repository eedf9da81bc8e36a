//! What can be given to a builder as an operand or a successor.

use crate::{Block, FloatKind, Ir, Signedness, Type, TypeData, Value};

/// An operand for a builder: a [`Value`], a Rust number or `bool`, or an enumerant.
///
/// Unsigned Rust integers become signless constants (`1u32` is `1 : i32`), and signed ones signed (`1i32` is `1 : si32`).
#[derive(Clone, Copy, Debug)]
pub struct Input(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Value(Value),
    Scalar(TypeData<'static>, u64),
}

impl Input {
    pub(super) fn ty(self, ir: &mut Ir) -> Type {
        match self.0 {
            Kind::Value(value) => ir.value_type(value),
            Kind::Scalar(data, _) => ir.intern_type(data),
        }
    }
}

impl From<Value> for Input {
    #[inline]
    fn from(value: Value) -> Input {
        Input(Kind::Value(value))
    }
}

macro_rules! scalars {
    ($($rust:ty => $data:expr, |$value:ident| $bits:expr;)*) => {$(
        impl From<$rust> for Input {
            fn from($value: $rust) -> Input {
                Input(Kind::Scalar($data, $bits as u64))
            }
        }
    )*};
}

const fn int(width: u32, signedness: Signedness) -> TypeData<'static> {
    TypeData::Int { width, signedness }
}

scalars! {
    bool => int(1, Signedness::Signless), |value| value;
    u8 => int(8, Signedness::Signless), |value| value;
    u16 => int(16, Signedness::Signless), |value| value;
    u32 => int(32, Signedness::Signless), |value| value;
    u64 => int(64, Signedness::Signless), |value| value;
    i8 => int(8, Signedness::Signed), |value| value;
    i16 => int(16, Signedness::Signed), |value| value;
    i32 => int(32, Signedness::Signed), |value| value;
    i64 => int(64, Signedness::Signed), |value| value;
    f32 => TypeData::Float(FloatKind::F32), |value| value.to_bits();
    f64 => TypeData::Float(FloatKind::F64), |value| value.to_bits();
}

impl Ir {
    /// The interned constant for a Rust number, `bool` or enumerant. A value is returned as it is.
    pub fn constant(&mut self, input: impl Into<Input>) -> Value {
        self.input_value(input.into())
    }

    pub(super) fn input_value(&mut self, input: Input) -> Value {
        match input.0 {
            Kind::Value(value) => value,
            Kind::Scalar(data, bits) => {
                let ty = self.intern_type(data);
                self.splat(ty, bits)
            }
        }
    }
}

/// A block to branch to, with the values for its arguments. Give a [`Block`], or `(block, &[values])`.
#[derive(Clone, Copy, Debug)]
pub struct Successor<'a> {
    pub(super) block: Block,
    pub(super) arguments: &'a [Value],
}

impl From<Block> for Successor<'_> {
    fn from(block: Block) -> Self {
        Successor { block, arguments: &[] }
    }
}

impl<'a, A: AsRef<[Value]> + ?Sized> From<(Block, &'a A)> for Successor<'a> {
    fn from((block, arguments): (Block, &'a A)) -> Self {
        Successor { block, arguments: arguments.as_ref() }
    }
}
