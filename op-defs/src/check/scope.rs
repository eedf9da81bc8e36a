//! What the names in a spec can refer to: its own enums, capabilities and sets, and those of its base.

use opsmith_lean::{Collection, Gather, LeanMap};
use opsmith_tables::Client;

use super::entry::Entry;
use super::names::NameKind;
use crate::model::{Availability, CapabilityRef, Category, Dialect, EnumRef, Enumerant, RustPath, Set};
use crate::origin::Suggestions;
use crate::outline::Enumerants;
use crate::{Spanned, SpecError};

/// The enum whose enumerants availability names.
pub(crate) const CAPABILITY: &str = "Capability";

/// The enum whose enumerants `models` names.
pub(crate) const EXECUTION_MODEL: &str = "ExecutionModel";

const AVAILABILITY_KEYS: [&str; 13] = [
    "min_version",
    "last_version",
    "capabilities",
    "implies",
    "extensions",
    "provisional",
    "models",
    "unsupported_in",
    "waived_by",
    "enforced_in",
    "needs",
    "target_rules",
    "vulkan_rules",
];

#[derive(Default)]
pub(crate) struct Scope {
    pub(crate) dialect: String,
    /// Definitions may have opcodes and availability.
    pub(crate) is_spirv: bool,
    /// A name that is not found may be a Rust item, which rustc then looks for.
    pub(crate) open_names: bool,
    pub(crate) sets: Vec<Set>,
    /// By set and by key or alias.
    enums: LeanMap<(Option<String>, String), EnumRef>,
    /// By Rust name.
    pub(crate) attributes: LeanMap<String, RustPath>,
    /// By key or alias.
    capabilities: LeanMap<String, CapabilityRef>,
    inherited_capabilities: Enumerants,
    /// The execution models' numbers, by key or alias.
    pub(crate) models: LeanMap<String, u32>,
    /// By a set's index, a second prefix that its mnemonics are read with.
    pub(crate) prefix_aliases: LeanMap<usize, String>,
    suggestions: Suggestions,
}

impl Scope {
    /// Makes the attributes, enums and capabilities of `base` known. Whatever is added later hides them.
    pub(crate) fn inherit(&mut self, base: &Dialect) {
        for known in &base.definitions {
            if known.category == Category::Attribute {
                self.attributes.insert(known.rust_name.clone(), RustPath::Spirv(format!("attrs::{}", known.rust_name)));
            }
        }
        for known in &base.enums {
            let set = known.set.map(|index| &base.sets[index]);
            let reference = EnumRef {
                name: known.name.clone(),
                path: RustPath::Spirv(base.enum_path(known)),
                is_mask: known.is_mask,
                has_parameters: known.has_parameters(),
            };
            for name in known.rust_aliases.iter().chain([&known.name]) {
                self.add_enum(set.map(|set| set.name.as_str()), name, reference.clone());
            }
            if known.name == CAPABILITY {
                self.inherited_capabilities = known.enumerants.clone();
            }
            for model in if known.name == EXECUTION_MODEL { &*known.enumerants } else { &[] } {
                self.models.add_all(model.aliases.iter().chain([&model.name]).map(|name| (name.clone(), model.value)));
            }
        }
    }

    pub(crate) fn add_enum(&mut self, set: Option<&str>, name: &str, reference: EnumRef) {
        self.enums.insert((set.map(str::to_owned), name.to_owned()), reference);
    }

    pub(crate) fn add_capability(&mut self, name: &str, aliases: Vec<&str>, value: u32) {
        let reference = CapabilityRef::Known { name: name.to_owned(), value };
        for alias in aliases {
            if self.inherited_capabilities.with_spelling(alias).is_none() {
                self.capabilities.entry(alias.to_owned()).or_insert_with(|| reference.clone());
            }
        }
        self.capabilities.insert(name.to_owned(), reference);
    }

    pub(crate) fn set_index(&self, key: Option<&str>) -> Option<usize> {
        key.and_then(|key| self.sets.iter().position(|set| set.name == key))
    }

    /// The enum called `name` in `set`, or else outside any set.
    pub(crate) fn known_enum(&self, set: Option<&str>, name: &str) -> Option<&EnumRef> {
        let find = |set: Option<&str>| self.enums.get(&(set.map(str::to_owned), name.to_owned()));
        set.and_then(|set| find(Some(set))).or_else(|| find(None))
    }

    /// A known enum, or one that the user names by its Rust path. `others` are the other names that could be meant.
    pub(crate) fn find_enum(
        &self,
        set: Option<&str>,
        name: &Spanned<String>,
        noun: &str,
        others: &[&str],
    ) -> Result<EnumRef, SpecError> {
        // A spec cannot see an enum that is defined elsewhere, so it must be told that enumerants take parameters.
        let wrapped = name.value.strip_prefix("WithParameters<").and_then(|rest| rest.strip_suffix('>'));
        let path = wrapped.unwrap_or(&name.value);
        if let Some(known) = self.known_enum(set, path) {
            return Ok(known.clone());
        }
        let known = self.enums.keys().map(|(_, name)| name.as_str()).chain(others.iter().copied());
        self.require_rust_path(&Spanned { value: path.to_owned(), origin: name.origin }, noun, known)?;
        Ok(EnumRef {
            name: path.rsplit("::").next().unwrap_or_default().to_owned(),
            path: RustPath::User(path.to_owned()),
            is_mask: false,
            has_parameters: wrapped.is_some(),
        })
    }

    /// A known attribute, or one that the user names by its Rust path.
    pub(crate) fn find_attribute(&self, name: &Spanned<String>) -> Result<RustPath, SpecError> {
        if let Some(known) = self.attributes.get(&name.value) {
            return Ok(known.clone());
        }
        self.require_rust_path(name, "attribute", self.attributes.keys().map(String::as_str))?;
        Ok(RustPath::User(name.value.clone()))
    }

    /// Lets a name that is none of the `known` ones pass if rustc may find it.
    fn require_rust_path<'a>(
        &self,
        name: &Spanned<String>,
        noun: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Result<(), SpecError> {
        let error = SpecError::new(name.origin, format!("unknown {noun} `{}`", name.value));
        if (self.open_names || name.value.contains("::")) && NameKind::RustPath.check(name, &mut Vec::new()) {
            return error.if_misspelt(&name.value, known).map_or(Ok(()), Err);
        }
        Err(self.suggestions.add(error, &name.value, known))
    }

    /// What `entry` always needs. `capabilities_key` is `implies` for a capability.
    pub(crate) fn availability(
        &self,
        entry: &Entry,
        capabilities_key: &str,
        errors: &mut Vec<SpecError>,
    ) -> Availability {
        let extensions: Vec<String> = entry.texts("extensions").into_iter().map(|name| name.value).gather();
        let min_version = match entry.text("min_version") {
            Some(text) if text.value.eq_ignore_ascii_case("none") => None,
            Some(text) => version(&text, errors),
            // An extension stands in for a version, so with 1.0 nothing would ever need it.
            None if entry.imported.is_none() && !extensions.is_empty() => None,
            // The grammar of an extended set gives no versions, and no core version has what its extension brings.
            None if entry.set.is_some() && !extensions.is_empty() => None,
            None => Some((1, 0)),
        };
        let last_version = entry.text("last_version").and_then(|text| {
            let last = version(&text, errors)?;
            if min_version.is_some_and(|first| last < first) {
                errors.push(SpecError::new(text.origin, "`last_version` is before `min_version`"));
            }
            Some(last)
        });
        let mut capabilities = Vec::new();
        for name in entry.texts(capabilities_key) {
            let inherited = || self.inherited_capabilities.with_spelling(&name.value);
            let reference = |Enumerant { name, value, .. }| CapabilityRef::Known { name, value };
            match self.capabilities.get(&name.value).cloned().or_else(|| inherited().map(reference)) {
                Some(known) => capabilities.push(known),
                None => {
                    let inherited = self.inherited_capabilities.iter().flat_map(Enumerant::spellings);
                    let known = self.capabilities.keys().map(String::as_str).chain(inherited);
                    match self.require_rust_path(&name, "capability", known) {
                        Ok(()) => capabilities.push(CapabilityRef::Path(name.value)),
                        Err(error) => errors.push(error),
                    }
                }
            }
        }
        Availability {
            min_version,
            last_version,
            capabilities,
            extensions,
            provisional: entry.flag("provisional"),
            models: self.execution_models(entry, "models", errors),
            unsupported_in: clients(entry, "unsupported_in", errors),
            waived_by: entry.texts("waived_by").into_iter().map(|name| name.value).gather(),
            enforced_in: entry.get("enforced_in").map(|_| clients(entry, "enforced_in", errors)),
            ..Availability::default()
        }
    }

    pub(super) fn execution_models(&self, entry: &Entry, key: &str, errors: &mut Vec<SpecError>) -> Vec<(String, u32)> {
        let mut models = Vec::new();
        for name in entry.texts(key) {
            match self.models.get(&name.value) {
                Some(&value) => models.push((name.value, value)),
                None => errors.push(
                    SpecError::new(name.origin, format!("unknown execution model `{}`", name.value))
                        .suggest(&name.value, self.models.keys().map(String::as_str)),
                ),
            }
        }
        models
    }
}

pub(super) fn clients(entry: &Entry, key: &str, errors: &mut Vec<SpecError>) -> Vec<String> {
    let names = Client::BY_NAME.map(|(name, _)| name);
    let (known, unknown): (Vec<_>, _) = entry.texts(key).into_iter().partition(|it| names.contains(&&*it.value));
    errors.add_all(unknown.iter().map(|name| {
        SpecError::new(name.origin, format!("unknown client API `{}`", name.value))
            .help(format!("the client APIs are {}", names.join(", ")))
    }));
    known.into_iter().map(|name| name.value).gather()
}

/// Reports each availability key of `entry`, for something that has no availability.
pub(crate) fn refuse_availability(entry: &Entry, because: &str, errors: &mut Vec<SpecError>) {
    refuse(entry, &AVAILABILITY_KEYS, because, errors);
}

/// Reports each of `keys` that `entry` has, since it would have no effect.
pub(crate) fn refuse(entry: &Entry, keys: &[&str], because: &str, errors: &mut Vec<SpecError>) {
    for key in keys {
        if let Some(node) = entry.get(key) {
            errors.push(SpecError::new(node.origin, format!("`{key}` {because}")));
        }
    }
}

pub(super) fn version(text: &Spanned<String>, errors: &mut Vec<SpecError>) -> Option<(u8, u8)> {
    let parsed = text.value.split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    if parsed.is_none() {
        let error = SpecError::new(text.origin, format!("`{}` is not a version", text.value));
        errors.push(error.help("write the major and minor version, such as \"1.3\""));
    }
    parsed
}
