//! Names for the symbols of one LLVM module.

use opsmith_tables::{Gives, Primitive};
use rustc_hash::FxHashMap;

/// Beside those of the primitives, what LLVM may call of its own accord. Each also has forms that end in `f` and `l`.
const LIBRARY: [&str; 21] = [
    "bcmp",
    "bzero",
    "ceil",
    "copysign",
    "exp10",
    "fabs",
    "floor",
    "fma",
    "fmax",
    "fmin",
    "fmod",
    "ldexp",
    "memcmp",
    "memcpy",
    "memmove",
    "memset",
    "round",
    "roundeven",
    "sincos",
    "sqrt",
    "trunc",
];

/// The names that have been given out, each with the last suffix that was tried on it.
#[derive(Default)]
pub(crate) struct Names(FxHashMap<String, u32>);

impl Names {
    /// `wanted`, with a number after it if it is taken.
    pub(crate) fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let suffix = self.0.entry(wanted.to_owned()).or_default();
            *suffix += 1;
            name = format!("{wanted}.{suffix}");
        }
        self.0.insert(name.clone(), 0);
        name
    }
}

/// Whether a function of this name could take the place of one that LLVM or the lowering relies on.
pub(crate) fn is_reserved(name: &str) -> bool {
    let approximations = || Primitive::ALL.iter().filter(|it| it.signature().2 == Gives::Approximation);
    let is_library = |name: &str| LIBRARY.contains(&name) || approximations().any(|it| it.name() == name);
    name.is_empty()
        || ["llvm.", "opsmith", "_", "\u{1}"].iter().any(|prefix| name.starts_with(prefix))
        || is_library(name)
        || name.strip_suffix(['f', 'l']).is_some_and(is_library)
}
