//! The outline of the built-in specs: only what other specs can name.
//!
//! To parse and check all of the built-in specs takes far longer than a vendor's few ops do. So the build script
//! keeps the sets, constraints, traits, types and enums as a little TOML, and lists all that has a number.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::check::names;
use crate::model::{Dialect, Enum, Enumerant};
use crate::{Layer, Report, Specs};

include!(concat!(env!("OUT_DIR"), "/outline.rs"));

/// What other specs can name of the built-in ones: the base to check them against.
///
/// It has no ops, rules, formats, availability or summaries. [`spirv`](crate::spirv) has everything.
pub fn spirv_outline() -> Result<&'static Dialect, Report> {
    static OUTLINE: OnceLock<Result<Dialect, Report>> = OnceLock::new();
    OUTLINE.get_or_init(outline).as_ref().map_err(Report::clone)
}

fn outline() -> Result<Dialect, Report> {
    let layer = |is_imported| if is_imported { Layer::Imported } else { Layer::Authored };
    let mut dialect = Specs::outline(FILES.iter().map(|&(is_imported, text)| (layer(is_imported), text)))?;
    for of in &mut dialect.enums {
        of.enumerants = enumerants(of.set.map_or("", |set| &dialect.sets[set].name), of);
    }
    Ok(dialect)
}

/// One line of a list.
struct Numbered {
    number: u32,
    /// What the printer writes, or nothing if that follows from the key.
    text: &'static str,
    /// Its key and its aliases, with spaces between.
    names: &'static str,
}

/// The enumerants of the enum `of`, or with no enum the instructions, by rising number.
fn list(set: &str, of: &str) -> impl Iterator<Item = Numbered> {
    let lines = LISTS.iter().find(|list| (list.0, list.1) == (set, of)).map_or("", |list| list.2);
    lines.lines().filter_map(|line| {
        let mut parts = line.splitn(3, ' ');
        Some(Numbered { number: parts.next()?.parse().ok()?, text: parts.next()?, names: parts.next()? })
    })
}

fn enumerants(set: &str, of: &Enum) -> Vec<Enumerant> {
    let prefix = names::type_name(&of.name, "Enum");
    let enumerant = |Numbered { number, text, names }| {
        let mut keys = names.split(' ').peekable();
        let name = keys.peek().copied().unwrap_or_default().to_owned();
        let mut aliases: Vec<String> = keys.map(|key| names::lettered(key, &prefix)).collect();
        let text = if text.is_empty() { aliases.remove(0) } else { text.to_owned() };
        aliases.retain(|alias| *alias != text);
        let outlined = of.enumerants.iter().find(|outlined| outlined.value == number);
        let parameters = outlined.map(|outlined| outlined.parameters.clone()).unwrap_or_default();
        Enumerant { name, value: number, text, aliases, parameters, ..Enumerant::default() }
    };
    list(set, &of.name).map(enumerant).collect()
}

/// The names, without `Op`, of the built-in instructions in `set` or else in the core, by opcode.
/// The key comes first, and a space before each alias.
pub(crate) fn instructions(set: Option<&str>) -> HashMap<u32, &'static str> {
    let mut names = HashMap::new();
    for item in list(set.unwrap_or_default(), "") {
        names.entry(item.number).or_insert(item.names);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Category;

    /// All that the checker reads from a base, a line for each item.
    fn nameable(dialect: &Dialect) -> Vec<String> {
        let texts = |texts: &[crate::Spanned<String>]| texts.iter().map(|it| it.value.clone()).collect::<Vec<_>>();
        let mut lines = Vec::new();
        for set in &dialect.sets {
            let names = (&set.name, &set.import, &set.import_version, &set.prefix, &set.module);
            lines.push(format!("{names:?} {:?}", texts(&set.traits)));
        }
        for of in &dialect.enums {
            let Enum { name, set, rust_name, rust_aliases, is_mask, .. } = of;
            lines.push(format!("{name} {set:?} {rust_name} {rust_aliases:?} {is_mask} {}", of.has_parameters()));
            let enumerants = of.enumerants.iter();
            lines.extend(enumerants.map(|it| format!("{name} {:?}", (&it.name, it.value, &it.text, &it.aliases))));
        }
        for it in dialect.definitions.iter().filter(|it| it.category != Category::Op) {
            lines.push(format!("{} {}", it.name, it.rust_name));
            if it.category == Category::Type {
                let fields: Vec<_> =
                    it.attributes.iter().map(|it| (&it.field.name, it.field.quantifier, &it.kind)).collect();
                let parts: Vec<_> = it.source.projections.iter().map(|(a, b)| (&a.value, &b.value)).collect();
                lines.push(format!("{:?}", (&it.mnemonic, it.set, it.structure, it.encoding.is_some(), fields, parts)));
            }
        }
        for it in &dialect.constraints {
            let is = texts(it.is.as_slice());
            lines.push(format!("{:?}", (&it.name.value, texts(&it.parameters), is, texts(&it.rules), &it.summary)));
        }
        for it in &dialect.traits {
            let message = texts(it.message.as_slice());
            lines.push(format!("{:?}", (&it.name.value, texts(&it.parameters), texts(&it.rules), message)));
        }
        lines
    }

    #[test]
    fn the_outline_agrees_with_the_whole_specs() {
        let (outlined, whole) = (nameable(spirv_outline().unwrap()), nameable(crate::spirv().unwrap()));
        outlined.iter().zip(&whole).for_each(|(outlined, whole)| assert_eq!(outlined, whole));
        assert_eq!(outlined.len(), whole.len());
    }

    #[test]
    fn every_built_in_opcode_is_listed() {
        let spirv = crate::spirv().unwrap();
        let mut lists = HashMap::new();
        for definition in &spirv.definitions {
            let Some(encoding) = &definition.encoding else { continue };
            let set = definition.set.map(|set| &*spirv.sets[set].name);
            assert!(
                lists.entry(set).or_insert_with(|| instructions(set)).contains_key(&encoding.opcode),
                "{encoding:?}"
            );
        }
    }
}
