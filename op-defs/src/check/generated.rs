//! Keeps the specs' Rust names clear of those that the generator makes up beside them.

use opsmith_lean::{Gather, LeanSet};

use super::names::{self, Namespace};
use crate::SpecError;
use crate::model::{Definition, Dialect, Field};

/// The field names that get a `_` as methods and parameters, since generated ones have them or Rust forbids them.
pub const RESERVED_MEMBERS: [&str; 12] = [
    "build",
    "build_as",
    "with",
    "get",
    "builder",
    "ir",
    "result_type",
    "result_types",
    "self",
    "Self",
    "super",
    "crate",
];

/// The functions of a generated enum, which its constants must not be called.
pub(super) fn enum_functions(is_mask: bool, has_parameters: bool) -> Vec<&'static str> {
    let functions = [("value", true), ("from_value", true), ("contains", is_mask), ("kind", has_parameters)];
    functions.into_iter().filter_map(|(name, is_there)| is_there.then_some(name)).gather()
}

/// Reports a field that is called what a reserved one becomes.
pub(super) fn check_fields(fields: &[&mut Field], errors: &mut Vec<SpecError>) {
    let mut names: Vec<(&str, _)> = Vec::new();
    for field in fields {
        for name in field.aliases.iter().chain([&field.name]) {
            names.push((name, field.origin));
        }
    }
    for &(name, origin) in &names {
        if name.starts_with("__") {
            errors.push(
                SpecError::new(origin, format!("`{name}` is not a valid name")).help("generated names start with `__`"),
            );
        }
        if let Some(stem) = name.strip_suffix('_')
            && RESERVED_MEMBERS.contains(&stem)
            && names.iter().any(|other| other.0 == stem)
        {
            let error = SpecError::new(origin, format!("`{name}` is what the field `{stem}` is called in Rust"));
            errors.push(error.help("rename one of them"));
        }
    }
}

/// Reports a definition that has the name of another's builder, and an enum that has that of another's bare numbers.
pub(super) fn check_companions(dialect: &Dialect, errors: &mut Vec<SpecError>) {
    let views = || dialect.definitions.iter().filter(|it| !it.structure);
    let (mut with_builders, mut with_kinds) = (LeanSet::new(), LeanSet::new());
    for view in views() {
        if has_setters(view) {
            with_builders.insert((view.category, view.set, &*view.rust_name));
        }
    }
    for of in &dialect.enums {
        if of.has_parameters() {
            for name in of.rust_aliases.iter().chain([&of.rust_name]) {
                with_kinds.insert((of.set, &**name));
            }
        }
    }
    let mut report = |origin, name: &str, stem: &str| {
        let error = SpecError::new(origin, format!("the Rust name `{name}` is needed for `{stem}`"));
        errors.push(error.help("give one of them another `rust_name`"));
    };
    for it in views() {
        for name in it.rust_aliases.iter().chain([&it.rust_name]) {
            let stem = name.strip_suffix("Builder").filter(|stem| with_builders.contains(&(it.category, it.set, stem)));
            if let Some(stem) = stem {
                report(it.origin, name, stem);
            }
        }
    }
    for it in &dialect.enums {
        for name in it.rust_aliases.iter().chain([&it.rust_name]) {
            let stem = name.strip_suffix("Kind").filter(|stem| with_kinds.contains(&(it.set, stem)));
            if let Some(stem) = stem {
                report(it.origin, name, stem);
            }
        }
    }
}

fn has_setters(definition: &Definition) -> bool {
    definition.arguments.iter().any(|&argument| definition.is_optional(argument))
}

/// Each added enumerant is a struct beside the enums. One whose name is taken there gets its enum's name before it.
pub(super) fn settle_added_enumerants(dialect: &mut Dialect) {
    let mut taken = Namespace::default();
    for of in &dialect.enums {
        if of.set.is_some() {
            continue;
        }
        for name in of.rust_aliases.iter().chain([&of.rust_name]) {
            taken.reserve(name);
            if of.has_parameters() {
                taken.reserve(&format!("{name}Kind"));
            }
        }
    }
    for (of, enumerant) in &mut dialect.added_enumerants {
        let name = &mut enumerant.rust_names[0];
        if !taken.reserve(name) {
            name.insert_str(0, &names::type_name(&of.name, "Enum"));
            taken.claim_like(name, "_");
        }
    }
    for (_, enumerant) in &mut dialect.added_enumerants {
        let mut aliases = enumerant.rust_names.split_off(1);
        taken.claim_aliases(&mut aliases);
        enumerant.rust_names.append(&mut aliases);
    }
}
