//! What names a specialization constant, what it is set to, and whether that fits.

use std::fmt;

use opsmith_ir::{Attr, AttrData, Ir, Signedness, Type, TypeData};

/// Names a specialization constant. A `u32` and a `&str` convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecKey<'a> {
    /// Its `SpecId`.
    Id(u32),
    /// Its debug name.
    Name(&'a str),
}

/// The value of a specialization constant. Rust's numbers and `bool` convert to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpecValue {
    /// For a boolean.
    Bool(bool),
    /// For an integer or a float, or as 0 or 1 for a boolean.
    Int(i128),
    /// For a float, to which it is rounded.
    Float(f64),
}

impl From<u32> for SpecKey<'_> {
    fn from(id: u32) -> Self {
        SpecKey::Id(id)
    }
}

impl<'a> From<&'a str> for SpecKey<'a> {
    fn from(name: &'a str) -> Self {
        SpecKey::Name(name)
    }
}

macro_rules! conversions {
    ($($rust:ty => $variant:ident),*) => {$(
        impl From<$rust> for SpecValue {
            fn from(value: $rust) -> Self {
                SpecValue::$variant(value.into())
            }
        }
    )*};
}

conversions!(bool => Bool, u32 => Int, i32 => Int, u64 => Int, i64 => Int, f32 => Float, f64 => Float);

impl fmt::Display for SpecKey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SpecKey::Id(id) => write!(f, "the id {id}"),
            SpecKey::Name(name) => write!(f, "the name {name:?}"),
        }
    }
}

impl fmt::Display for SpecValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SpecValue::Bool(value) => value.fmt(f),
            SpecValue::Int(value) => value.fmt(f),
            SpecValue::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// Reads `KEY=VALUE`.
pub(super) fn parse_setting(text: &str) -> Result<(SpecKey<'_>, SpecValue), String> {
    let (key, value) =
        text.rsplit_once('=').ok_or_else(|| format!("expected ID=VALUE or NAME=VALUE, found {text:?}"))?;
    let (key, value) = (key.trim(), value.trim());
    let parsed = SpecValue::parse(&value.to_ascii_lowercase());
    let parsed =
        parsed.ok_or_else(|| format!("{value:?} is not `true`, `false` or a number that any type can hold"))?;
    Ok((key.parse().map_or(SpecKey::Name(key), SpecKey::Id), parsed))
}

impl SpecValue {
    fn parse(text: &str) -> Option<SpecValue> {
        if let Some((sign @ ("" | "-" | "+"), digits)) = text.split_once("0x") {
            let magnitude = i128::from(u64::from_str_radix(digits, 16).ok()?);
            return Some(SpecValue::Int(if sign == "-" { -magnitude } else { magnitude }));
        }
        // Rust reads a float that is out of range as infinity or as zero.
        let has_digits = text.split('e').next().is_some_and(|digits| digits.contains(|it| ('1'..='9').contains(&it)));
        let is_kept = |value: &f64| !has_digits || value.is_finite() && *value != 0.0;
        let float = || text.parse().ok().filter(is_kept).map(SpecValue::Float);
        text.parse().map(SpecValue::Bool).ok().or(text.parse().map(SpecValue::Int).ok()).or_else(float)
    }

    /// What a scalar attribute holds. An integer that is not signed reads as unsigned.
    pub(crate) fn of(ir: &Ir, attr: Attr) -> Option<SpecValue> {
        let (AttrData::Int { ty, bits } | AttrData::Float { ty, bits }) = ir.attr_data(attr) else { return None };
        match ir.type_data(ty) {
            _ if ty == Type::BOOL => Some(SpecValue::Bool(bits != 0)),
            TypeData::Int { width: 65.., .. } => None,
            TypeData::Int { signedness: Signedness::Signed, .. } => ir.as_signed(attr).map(SpecValue::from),
            TypeData::Int { .. } => Some(bits.into()),
            TypeData::Float(kind) => Some(kind.value_of(bits).into()),
            _ => None,
        }
    }

    /// The attribute of type `ty` that holds it, or what that type takes. A kernel's integers have no sign of their
    /// own, so they take both.
    pub(super) fn to_attr(self, ir: &mut Ir, ty: Type, is_kernel: bool) -> Result<Attr, String> {
        match (ir.type_data(ty), self) {
            (_, SpecValue::Bool(value)) if ty == Type::BOOL => Ok(value.into()),
            (_, SpecValue::Int(value @ (0 | 1))) if ty == Type::BOOL => Ok((value == 1).into()),
            _ if ty == Type::BOOL => Err("`true` or `false`".to_owned()),
            (TypeData::Int { width: width @ 1..=64, signedness }, _) => {
                let (half, is_signed) = (1i128 << (width - 1), signedness == Signedness::Signed);
                let (least, most) =
                    (if is_signed || is_kernel { -half } else { 0 }, half * if is_signed { 1 } else { 2 } - 1);
                match self {
                    SpecValue::Int(value) if (least..=most).contains(&value) => Ok(ir.int_attr(ty, value as u64)),
                    _ => Err(format!("an integer from {least} to {most}")),
                }
            }
            (TypeData::Float(kind), _) => {
                let value = match self {
                    SpecValue::Int(value) => value as f64,
                    SpecValue::Float(value) => value,
                    SpecValue::Bool(_) => f64::NAN,
                };
                let class = |value: f64| (value.is_finite(), value == 0.0);
                let bits = kind.bits_of(value).filter(|&bits| class(kind.value_of(bits)) == class(value));
                let bits = bits.ok_or_else(|| format!("a number in the range of {}", ir.show_type(ty)))?;
                Ok(ir.intern_attr(AttrData::Float { ty, bits }))
            }
            _ => Err(format!("a {}, which cannot be given here", ir.show_type(ty))),
        }
    }
}
