//! Types and constants that Rust's own types stand for.

use crate::{AttrData, Diagnostic, Error, ErrorKind, FloatKind, Input, Ir, Type, TypeData, Value};

/// A Rust type that stands for a builtin one: a number, `bool`, or an array of those for a vector.
pub trait HasType {
    #[doc(hidden)]
    fn intern(ir: &mut Ir) -> Type;
}

macro_rules! scalars {
    ($($scalar:ty),*) => {$(
        impl HasType for $scalar {
            fn intern(ir: &mut Ir) -> Type {
                Input::from(<$scalar>::default()).ty(ir)
            }
        }
    )*};
}

scalars!(bool, u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

impl<T: HasType, const N: usize> HasType for [T; N] {
    fn intern(ir: &mut Ir) -> Type {
        let element = T::intern(ir);
        ir.vector(element, N as u32)
    }
}

impl Ir {
    /// The type that a Rust type stands for: `u32` is `i32`, `i32` is `si32`, and `[f32; 4]` is `vector<4xf32>`.
    pub fn type_of<T: HasType>(&mut self) -> Type {
        T::intern(self)
    }

    /// The interned integer, boolean or float of type `ty` that has these bits; for a vector, in every element.
    pub fn splat(&mut self, ty: Type, bits: u64) -> Value {
        let element = self.element_type(ty);
        let bits = bits & u64::MAX >> 64u32.saturating_sub(self.bit_width(ty).unwrap_or(64).max(1));
        let attr = self.intern_attr(match self.type_data(ty) {
            TypeData::Float(_) => AttrData::Float { ty, bits },
            _ if element == ty => AttrData::Int { ty, bits },
            _ => AttrData::Dense { ty, bits: std::slice::from_ref(&bits) },
        });
        self.intern_constant(ty, attr)
    }

    /// Zero, or `false`, of any scalar or vector type.
    pub fn zero(&mut self, ty: Type) -> Result<Value, Error> {
        match self.type_data(self.element_type(ty)) {
            TypeData::Float(FloatKind::F8E8M0FNU) => Err(self.no_such_constant("zero", ty)),
            TypeData::Int { .. } | TypeData::Index | TypeData::Float(_) => Ok(self.splat(ty, 0)),
            _ => Err(self.no_such_constant("zero", ty)),
        }
    }

    /// One, or `true`, of any scalar or vector type.
    pub fn one(&mut self, ty: Type) -> Result<Value, Error> {
        let bits = match self.type_data(self.element_type(ty)) {
            TypeData::Int { .. } | TypeData::Index => 1,
            TypeData::Float(kind) if let Some(bits) = kind.bits_of(1.0) => bits,
            _ => return Err(self.no_such_constant("one", ty)),
        };
        Ok(self.splat(ty, bits))
    }

    fn no_such_constant(&self, number: &str, ty: Type) -> Error {
        Diagnostic::new(ErrorKind::Rule, format!("the type {} has no {number}", self.show_type(ty))).into()
    }
}
