//! Compiles `TypeKind<name>`, which reaches the types that have no constraint of their own.

use opsmith_lean::Gather;
use opsmith_tables::named::keep_text;

use super::expr::{Expr, Operation};
use super::syntax::{Form, Syntax};
use crate::{Origin, SpecError};

/// Each kind, and a noun for a type of it. `opsmith-ir` gives them their meaning.
const KINDS: [(&str, &str); 9] = [
    ("complex", "complex number"),
    ("tuple", "tuple"),
    ("none", "`none`"),
    ("signless", "signless integer"),
    ("unsigned", "`ui` integer"),
    ("scalable", "scalable vector"),
    ("ranked", "ranked value"),
    ("static", "statically shaped value"),
    ("dialect", "dialect type"),
];

/// The floats that no other constraint names.
const FLOATS: [&str; 14] = [
    "tf32",
    "f80",
    "f128",
    "f4E2M1FN",
    "f6E2M3FN",
    "f6E3M2FN",
    "f8E3M4",
    "f8E4M3",
    "f8E4M3FN",
    "f8E4M3FNUZ",
    "f8E4M3B11FNUZ",
    "f8E5M2",
    "f8E5M2FNUZ",
    "f8E8M0FNU",
];

/// The test for a kind of builtin type, and its noun.
pub(super) fn builtin(kind: &str, origin: Origin) -> Result<(Expr, &'static str), SpecError> {
    let mut all = KINDS.to_vec();
    for name in FLOATS {
        all.push((name, name));
    }
    match all.iter().find(|(name, _)| *name == kind) {
        Some(&(name, noun)) => Ok((Expr::leaf(Operation::IsKind(name)), noun)),
        None => Err(SpecError::new(origin, "expected a kind of type")
            .help(format!("the kinds are {}", all.iter().map(|&(name, _)| name).gather::<Vec<_>>().join(", ")))),
    }
}

/// The name that text gives some dialect's type.
pub(super) fn full_name(syntax: &Syntax) -> Result<&'static str, SpecError> {
    let is_word =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match &syntax.form {
        Form::Text(name) if name.contains('.') && name.split('.').all(is_word) => Ok(keep_text(name)),
        _ => Err(SpecError::new(syntax.origin, "expected the name of a dialect's type in quotes, such as \"toy.box\"")),
    }
}
