//! Lowers what entries need in some cases, the tables of extensions, and the roles of scopes.

use opsmith_lean::{Collection, Gather};
use opsmith_tables::Situation;

use super::entry::Entry;
use super::scope::{Scope, clients, version};
use crate::model::{Availability, Category, Definition, Extension, Spelling};
use crate::{Spanned, SpecError};

/// The keys that say when a need applies. Each has one.
const OCCASIONS: [&str; 3] = ["when", "situation", "reached_from"];

/// The roles of scopes, each with the start of the names that have it unless a spec says otherwise.
pub(super) const SCOPE_ROLES: [(&str, &str); 2] = [("execution_scope", "execution"), ("memory_scope", "memory")];

/// What has `needs`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner<'a> {
    Definition(Category),
    /// An enumerant of the enum with this key.
    Enumerant(&'a str),
}

const OP: Owner = Owner::Definition(Category::Op);

/// The `needs` of `entry`. Those with a `when` come first, in the order of [`conditions`].
pub(super) fn lower(scope: &Scope, entry: &Entry, owner: Owner, errors: &mut Vec<SpecError>) -> Vec<Availability> {
    let (mut lowered, mut others) = (Vec::new(), Vec::<Availability>::new());
    for need in entry.records("needs") {
        let mut availability = scope.availability(&need, "capabilities", errors);
        let mut misplaced = |key: &str, owners: &str| {
            errors.add_all(need.get(key).map(|node| SpecError::new(node.origin, format!("`{key}` is for {owners}"))));
        };
        if matches!(owner, Owner::Enumerant(_)) {
            misplaced("when", "ops and types; an enumerant takes `situation` or `reached_from`");
        }
        if owner != OP && owner != Owner::Enumerant("BuiltIn") {
            misplaced("reached_from", "ops and built-ins");
        }
        if OCCASIONS.iter().filter(|key| need.get(key).is_some()).count() != 1 {
            let error = SpecError::new(need.key.origin, "each element of `needs` must say `when` it applies");
            errors.push(error.help("give it one of `when`, `situation` and `reached_from`"));
        }
        availability.reached_from = scope.execution_models(&need, "reached_from", errors);
        availability.situation = need
            .text("situation")
            .and_then(|name| situation(&name, owner, &others).map_err(|error| errors.push(error)).ok());
        if need.get("when").is_some() { &mut lowered } else { &mut others }.push(availability);
    }
    lowered.append(&mut others);
    lowered
}

fn situation(name: &Spanned<String>, owner: Owner, earlier: &[Availability]) -> Result<Situation, SpecError> {
    let error = |message: String| SpecError::new(name.origin, message);
    let Some(&(_, situation)) = Situation::BY_NAME.iter().find(|known| known.0 == name.value) else {
        let known: Vec<&str> = Situation::BY_NAME.iter().map(|known| known.0).gather();
        let error = error(format!("unknown situation `{}`", name.value));
        return Err(error.help(format!("the situations are {}", known.join(", "))).suggest(&name.value, known));
    };
    let (rightful, owners) = match situation {
        Situation::ShaderSpecConstant => (OP, "ops"),
        _ => (Owner::Enumerant("StorageClass"), "storage classes"),
    };
    if owner != rightful {
        Err(error(format!("the situation `{}` is for {owners}", name.value)))
    } else if earlier.iter().any(|need| need.situation == Some(situation)) {
        Err(error(format!("the situation `{}` is given twice", name.value)))
    } else {
        Ok(situation)
    }
}

/// The `when` of each of an entry's `needs` that has one.
pub(super) fn conditions(entry: &Entry) -> Vec<Spanned<String>> {
    entry.records("needs").iter().filter_map(|need| need.text("when")).gather()
}

pub(super) fn extension(scope: &Scope, entry: &Entry, errors: &mut Vec<SpecError>) -> Extension {
    if !scope.is_spirv {
        errors.push(SpecError::new(entry.key.origin, "extensions are for the `spirv` dialect only"));
    }
    Extension {
        name: entry.name().to_owned(),
        min_version: entry.text("min_version").and_then(|text| version(&text, errors)),
        enforced_in: entry.get("enforced_in").map(|_| clients(entry, "enforced_in", errors)),
        implies: entry.texts("implies").into_iter().map(|name| name.value).gather(),
    }
}

/// For each of [`SCOPE_ROLES`], the positions of the operand fields that have it.
pub(super) fn scopes(entry: &Entry, definition: &Definition) -> [Vec<usize>; 2] {
    let roles = entry.merged_texts("roles");
    SCOPE_ROLES.map(|(role, usual_name)| {
        let mut positions = Vec::new();
        for (position, operand) in definition.operands.iter().enumerate() {
            let given = roles.iter().find(|(field, _)| field.value == operand.field.name).map(|(_, it)| &it.value);
            let has_role = match given.filter(|given| SCOPE_ROLES.iter().any(|known| known.0 == *given)) {
                Some(given) => given == role,
                None => operand.field.name.starts_with(usual_name),
            };
            if has_role && matches!(&operand.spelling, Spelling::Enum(of) if of.name == "Scope") {
                positions.push(position);
            }
        }
        positions
    })
}
