//! Enums, whether ops hold them as integers or as attributes of a dialect.

use std::collections::HashSet;

use heck::ToSnakeCase;

use super::output::{Names, is_mnemonic, quoted};
use super::records::Record;
use super::{Importer, cpp};

/// How the attribute that wraps an enum is written, if its format is one of the two usual ones: whether it is bare.
pub(super) fn is_bare(attribute: Record<'_>) -> Option<bool> {
    match cpp::normal(attribute.text("assemblyFormat")).as_str() {
        "$value" => Some(true),
        "`<`$value`>`" => Some(false),
        _ => None,
    }
}

/// Whether the enumerants are bits.
pub(super) fn is_mask(enumeration: Record<'_>) -> bool {
    enumeration.is("BitEnumBase") || enumeration.is("BitEnumAttr")
}

/// The text of the enumerant that the C++ `value` names.
pub(super) fn text_of<'a>(enumeration: Record<'a>, value: &str) -> Option<&'a str> {
    let (scope, symbol) = value.rsplit_once("::")?;
    let is_own = scope.rsplit("::").next() == Some(enumeration.text("className"));
    enumeration.records("enumerants").find(|case| is_own && case.text("symbol") == symbol).map(|case| case.text("str"))
}

impl<'a> Importer<'a> {
    /// The key of `enumeration`, which is defined on first use, unless specs cannot say it. `wrapper` is the attribute
    /// that holds it, if one does.
    pub(super) fn enumeration(&mut self, enumeration: Record<'a>, wrapper: Option<Record<'a>>) -> Option<String> {
        let is_own = |wrapper: &Record| wrapper.dialect("dialect") == self.dialect.name;
        let wraps = |it: &Record| {
            is_own(it) && is_bare(*it).is_some() && it.record("enum").is_some_and(|of| of.name == enumeration.name)
        };
        let wrapper = wrapper.or_else(|| self.records.of_class("EnumAttr").find(wraps));
        let identity = wrapper.unwrap_or(enumeration).name;
        if let Some(known) = self.enum_keys.get(identity) {
            return Some(known.clone());
        }
        let bare = wrapper.map_or(Some(false), is_bare)?;
        let mnemonic = wrapper.filter(is_own).map(|wrapper| wrapper.text("mnemonic"));
        let (mut values, mut texts, mut cases) = (HashSet::new(), HashSet::new(), Vec::new());
        for case in enumeration.records("enumerants") {
            let (value, text) = (u32::try_from(case.number("value")?).ok()?, case.text("str"));
            (is_mnemonic(text) && values.insert(value) && texts.insert(text)).then_some(())?;
            cases.push((case.text("symbol"), value, text));
        }
        if cases.is_empty() || !mnemonic.is_none_or(is_mnemonic) {
            return None;
        }

        let (key, out) = (self.enum_names.key(enumeration.text("className"), "Enum"), &mut self.enums);
        // An enum with no summary would add to a built-in one of its name.
        let summary =
            Some(enumeration.text("summary")).filter(|text| !text.is_empty() && !text.starts_with("allowed "));
        out.table(&format!("enum.{key}"), &key, summary.unwrap_or(&key));
        let usual = key.to_snake_case();
        let is_taken = || self.records.of_class("AttrDef").any(|it| is_own(&it) && it.text("mnemonic") == usual);
        match mnemonic {
            Some(mnemonic) => out.set("mnemonic", mnemonic),
            // Text never has this enum as an attribute, so it must leave its name to the one that it has.
            None if is_taken() => out.set("mnemonic", &format!("{usual}.enum")),
            None => {}
        }
        if bare {
            out.line("bare = true".to_owned());
        }
        if is_mask(enumeration) {
            out.line("mask = true".to_owned());
            out.set("separator", enumeration.exact_text("separator").unwrap_or("|"));
        }
        let mut names = Names::default();
        for (symbol, value, text) in cases {
            out.line(format!(
                "enumerant.{} = {{ value = {value}, text = {} }}",
                names.key(symbol, "Case"),
                quoted(text)
            ));
        }
        self.enum_keys.insert(identity, key.clone());
        Some(key)
    }
}
