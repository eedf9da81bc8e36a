//! The values of the flags of `run`.

use std::path::PathBuf;
use std::str::FromStr;

use opsmith_execution::MAX_SIZE;
use opsmith_ir::semantics::Scalar;
use opsmith_runner::Slot;

/// A type of number.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub(super) scalar: Scalar,
    pub(super) is_signed: bool,
}

/// `SLOT[:TYPE]`.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub(super) slot: Slot,
    pub(super) number: Option<Number>,
}

/// `SLOT[:TYPE]=LIST`.
#[derive(Clone)]
pub(super) struct Assignment {
    pub(super) target: Typed,
    pub(super) list: String,
}

impl FromStr for Number {
    type Err = String;

    fn from_str(name: &str) -> Result<Number, String> {
        let scalar = match name.strip_prefix(['i', 'u']).unwrap_or(name) {
            width @ ("8" | "16" | "32" | "64") if width != name => Scalar::Int(width.parse().expect("it is a number")),
            _ if name == "f16" => Scalar::F16,
            _ if name == "bf16" => Scalar::BF16,
            _ if name == "f32" => Scalar::F32,
            _ if name == "f64" => Scalar::F64,
            _ => return Err(format!("{name:?} is none of i8 to i64, u8 to u64, f16, bf16, f32 and f64")),
        };
        Ok(Number { scalar, is_signed: name.starts_with('i') })
    }
}

impl FromStr for Typed {
    type Err = String;

    fn from_str(text: &str) -> Result<Typed, String> {
        let (name, number) = text.split_once(':').map_or((text, None), |(name, number)| (name, Some(number)));
        Ok(Typed { slot: slot(name)?, number: number.map(str::parse).transpose()? })
    }
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Assignment, String> {
        let (target, list) = sides(text)?;
        Ok(Assignment { target: target.parse()?, list: list.to_owned() })
    }
}

fn sides(text: &str) -> Result<(&str, &str), String> {
    text.split_once('=').ok_or_else(|| "expected a slot and `=`, as in `0.1=`".to_owned())
}

fn slot(text: &str) -> Result<Slot, String> {
    let binding = || {
        text.split_once('.').and_then(|(set, binding)| Some(Slot::Binding(set.parse().ok()?, binding.parse().ok()?)))
    };
    let argument = || text.strip_prefix("arg")?.parse().ok().map(Slot::Argument);
    let found = (text == "push").then_some(Slot::PushConstants).or_else(binding).or_else(argument);
    found.ok_or_else(|| format!("{text:?} is no slot: expected SET.BINDING, `push`, or `arg` and a number"))
}

/// `SLOT=FILE`.
pub(super) fn file(text: &str) -> Result<(Slot, PathBuf), String> {
    sides(text).and_then(|(name, path)| Ok((slot(name)?, path.into())))
}

/// `SLOT=BYTES`.
pub(super) fn size(text: &str) -> Result<(Slot, usize), String> {
    let (name, size) = sides(text)?;
    let size = size.parse().ok().filter(|&size| size <= MAX_SIZE as usize);
    Ok((slot(name)?, size.ok_or_else(|| format!("expected a number of bytes, up to {MAX_SIZE}"))?))
}

/// `X[,Y,Z]`.
pub(super) fn extents(text: &str) -> Result<[u32; 3], String> {
    let mut given = text.split(',').map(|number| number.trim().parse());
    match ([(); 3].map(|()| given.next().unwrap_or(Ok(1))), given.next()) {
        ([Ok(x), Ok(y), Ok(z)], None) => Ok([x, y, z]),
        _ => Err("expected one to three whole numbers, with commas between".to_owned()),
    }
}
