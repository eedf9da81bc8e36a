//! What can be given to a builder as an operand or a successor.

use crate::{AttrData, Block, FloatKind, Ir, Signedness, Type, TypeData, Value};

/// An operand for a builder: a [`Value`], a Rust number or `bool`, an array of two to four of those for a vector, or
/// an enumerant.
///
/// Unsigned Rust integers become signless constants (`1u32` is `1 : i32`), and signed ones signed (`1i32` is `1 : si32`).
#[derive(Clone, Copy, Debug)]
pub struct Input(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Value(Value),
    Scalar(&'static TypeData<'static>, u64),
    /// The type of the components, their number, and their bits.
    Vector(&'static TypeData<'static>, u8, [u64; 4]),
}

/// A Rust number or `bool`. No other crate can name this trait.
pub trait Scalar: Copy {
    const TYPE: &'static TypeData<'static>;

    /// Zero-extended.
    fn bits(self) -> u64;
}

impl Input {
    pub(super) fn ty(self, ir: &mut Ir) -> Type {
        match self.0 {
            Kind::Value(value) => ir.value_type(value),
            Kind::Scalar(data, _) => ir.intern_type(*data),
            Kind::Vector(data, count, _) => {
                let component = ir.intern_type(*data);
                ir.vector(component, count.into())
            }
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
        impl Scalar for $rust {
            const TYPE: &'static TypeData<'static> = &$data;

            fn bits(self) -> u64 {
                let $value = self;
                $bits as u64
            }
        }

        impl From<$rust> for Input {
            fn from(value: $rust) -> Input {
                Input(Kind::Scalar(<$rust>::TYPE, value.bits()))
            }
        }
    )*};
}

macro_rules! vectors {
    ($($count:literal),*) => {$(
        impl<T: Scalar> From<[T; $count]> for Input {
            fn from(components: [T; $count]) -> Input {
                let bits = std::array::from_fn(|position| components.get(position).map_or(0, |it| it.bits()));
                Input(Kind::Vector(T::TYPE, $count, bits))
            }
        }
    )*};
}

vectors!(2, 3, 4);

const fn int(width: u32, signedness: Signedness) -> TypeData<'static> {
    TypeData::Int { width, signedness }
}

scalars! {
    bool => int(1, Signedness::Signless), |value| value;
    u8 => int(8, Signedness::Signless), |value| value;
    u16 => int(16, Signedness::Signless), |value| value;
    u32 => int(32, Signedness::Signless), |value| value;
    u64 => int(64, Signedness::Signless), |value| value;
    i8 => int(8, Signedness::Signed), |value| value.cast_unsigned();
    i16 => int(16, Signedness::Signed), |value| value.cast_unsigned();
    i32 => int(32, Signedness::Signed), |value| value.cast_unsigned();
    i64 => int(64, Signedness::Signed), |value| value.cast_unsigned();
    f32 => TypeData::Float(FloatKind::F32), |value| value.to_bits();
    f64 => TypeData::Float(FloatKind::F64), |value| value.to_bits();
}

impl Ir {
    /// The interned constant for a Rust number, `bool`, short array or enumerant. A value is returned as it is.
    pub fn constant(&mut self, input: impl Into<Input>) -> Value {
        self.input_value(&input.into())
    }

    #[inline]
    pub(super) fn input_value(&mut self, input: &Input) -> Value {
        if let Kind::Value(value) = input.0 { value } else { self.intern_input(input) }
    }

    fn intern_input(&mut self, input: &Input) -> Value {
        match input.0 {
            Kind::Value(value) => value,
            Kind::Scalar(data, bits) => {
                let ty = self.intern_type(*data);
                self.splat(ty, bits)
            }
            Kind::Vector(_, count, bits) => {
                let ty = input.ty(self);
                let components = self.intern_attr(AttrData::Dense { ty, bits: &bits[..count.into()] });
                self.intern_constant(ty, components)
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
