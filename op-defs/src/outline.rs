//! The outline of the built-in specs: only what other specs can name.
//!
//! To parse and check all of the built-in specs takes far longer than a vendor's few ops do. So the build script
//! keeps the sets, constraints, traits, types and enums as tokens, and lists all that has a number. Neither holds
//! pointers, each of which would cost a relocation at start-up.

use std::ops::{Deref, Range};
use std::sync::OnceLock;

use opsmith_lean::{Collection, Gather};

use crate::check::names;
use crate::model::{Dialect, Enumerant, TraitSource};
use crate::raw::{Node, Table, Value};
use crate::{Layer, Origin, Report, Spanned, Specs};

/// Raw specs. A token ends in a zero, and starts with its kind: `'` for text, `#` for a number, `+` or `-` for a flag,
/// and `[` or `{` for a list or a table, which goes on to a `.`.
static TOKENS: &str = include_str!(concat!(env!("OUT_DIR"), "/outline.tokens"));

/// The traits that only mark, which need no checking.
static MARKERS: &str = include_str!(concat!(env!("OUT_DIR"), "/outline.markers"));

/// For each instruction and enumerant: what the printer writes, or nothing if that follows from the key; and then its key
/// and its aliases, each after a space.
static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/outline.names"));

// `NUMBERED` has each one's number, and its start and end in `NAMES`. `LISTS` has a range of those for each set and enum.
include!(concat!(env!("OUT_DIR"), "/outline.rs"));

/// What other specs can name of the built-in ones: the base to check them against.
///
/// It has no ops, rules, formats, availability or summaries. [`spirv`](crate::spirv) has everything.
pub fn spirv_outline() -> Result<&'static Dialect, Report> {
    static OUTLINE: OnceLock<Result<Dialect, Report>> = OnceLock::new();
    OUTLINE.get_or_init(outline).as_ref().map_err(Report::clone)
}

fn outline() -> Result<Dialect, Report> {
    let (mut tokens, mut files) = (Tokens::default(), Vec::new());
    while let (Some(is_imported), Some(Node { value: Value::Table(table), .. })) = (tokens.node(), tokens.node()) {
        files.push((
            if matches!(is_imported.value, Value::Flag(true)) { Layer::Imported } else { Layer::Authored },
            table,
        ));
    }
    let mut dialect = Specs::outline(files)?;
    dialect.traits.add_all(MARKERS.split_ascii_whitespace().zip(TOKENS.len() as u32..).map(|(name, start)| {
        let origin = Origin { source: Specs::OUTLINE, start, end: start };
        TraitSource { name: Spanned { value: name.to_owned(), origin }, ..TraitSource::default() }
    }));
    for of in &mut dialect.enums {
        let list = list(of.set.map_or("", |set| &dialect.sets[set].name), &of.name);
        of.enumerants.outlined = Some(Outlined { of: of.name.clone(), list, all: OnceLock::new() });
    }
    Ok(dialect)
}

/// A place in [`TOKENS`], and what has been read of the lists and the tables that are open there.
#[derive(Default)]
struct Tokens {
    at: usize,
    nodes: Vec<Node>,
    items: Vec<(Spanned<String>, Node)>,
}

impl Tokens {
    /// The next value, unless what holds it ends here.
    fn node(&mut self) -> Option<Node> {
        let (start, rest) = (self.at + 1, &TOKENS.as_bytes()[self.at..]);
        let end = self.at + std::ffi::CStr::from_bytes_until_nul(rest).ok()?.count_bytes();
        self.at = end + 1;
        let value = match rest[0] {
            b'\'' => Value::Text(TOKENS[start..end].to_owned()),
            b'#' => Value::Number(TOKENS[start..end].parse().ok()?),
            sign @ (b'+' | b'-') => Value::Flag(sign == b'+'),
            // To start up costs mostly fresh pages, so each list is gathered elsewhere and gets no spare room.
            b'[' => {
                let first = self.nodes.len();
                while let Some(node) = self.node() {
                    self.nodes.push(node);
                }
                Value::List(self.nodes.drain(first..).gather())
            }
            b'{' => {
                let first = self.items.len();
                while let Some(Node { value: Value::Text(key), origin }) = self.node() {
                    let node = self.node()?;
                    self.items.push((Spanned { value: key, origin }, node));
                }
                Value::Table(Table { items: self.items.drain(first..).gather() })
            }
            _ => return None,
        };
        Some(Node { value, origin: Origin { source: Specs::OUTLINE, start: start as u32, end: end as u32 } })
    }
}

/// The enumerants of the enum `of`, or with no enum the instructions, by rising number.
fn list(set: &str, of: &str) -> &'static [[u32; 3]] {
    LISTS.iter().find(|list| (list.0, list.1) == (set, of)).map_or(&[], |list| &NUMBERED.as_chunks().0[list.2.clone()])
}

/// The text of one item of a list, and then its key and its aliases.
fn names_of(&[_, start, end]: &[u32; 3]) -> (&'static str, std::str::SplitAsciiWhitespace<'static>) {
    let names = &NAMES[start as usize..end as usize];
    let (text, keys) = names.split_at(names.bytes().position(|byte| byte == b' ').unwrap_or(0));
    (text, keys.split_ascii_whitespace())
}

/// The names, without `Op`, of the built-in instruction that has `opcode` in `set` or else in the core. Its key is first.
pub(crate) fn instruction(set: Option<&str>, opcode: u32) -> Vec<&'static str> {
    let all = list(set.unwrap_or_default(), "");
    let found = all.get(all.partition_point(|item| item[0] < opcode)).filter(|item| item[0] == opcode);
    found.map_or(Vec::new(), |item| names_of(item).1.gather())
}

/// Adds the key of each built-in instruction in `set`, or else in the core.
pub(crate) fn add_instruction_keys(set: Option<&str>, keys: &mut Vec<&str>) {
    for item in list(set.unwrap_or_default(), "") {
        keys.add_all(names_of(item).1.next());
    }
}

/// The enumerants of an enum, by rising value. Those of the outline are made when they are first read, as few are.
#[derive(Clone, Debug, Default)]
pub struct Enumerants {
    /// In the outline, only one that has parameters.
    checked: Vec<Enumerant>,
    outlined: Option<Outlined>,
}

#[derive(Clone, Debug)]
struct Outlined {
    of: String,
    list: &'static [[u32; 3]],
    all: OnceLock<Vec<Enumerant>>,
}

impl Enumerants {
    pub(crate) fn have_parameters(&self) -> bool {
        self.checked.iter().any(|enumerant| !enumerant.parameters.is_empty())
    }

    /// The first one with a value that passes `test`. Of an outline, no other is made.
    pub(crate) fn with_value(&self, test: &dyn Fn(u32) -> bool) -> Option<Enumerant> {
        match &self.outlined {
            Some(outlined) => self.listed(outlined, &|item| test(item[0])).into_iter().next(),
            None => self.checked.iter().find(|it| test(it.value)).cloned(),
        }
    }

    /// The same for the one that has `name` as its key, or else among its spellings.
    pub(crate) fn with_spelling(&self, name: &str) -> Option<Enumerant> {
        // A spelling may have the enum's name in front of a key.
        let may_match = |item: &[u32; 3]| names_of(item).0 == name || names_of(item).1.any(|key| name.ends_with(key));
        let listed = self.outlined.as_ref().map(|outlined| self.listed(outlined, &may_match));
        let all = listed.as_ref().unwrap_or(&self.checked);
        let is_spelled = |it: &&Enumerant| it.spellings().any(|spelling| spelling == name);
        all.iter().find(|it| it.name == name).or_else(|| all.iter().find(is_spelled)).cloned()
    }

    fn listed(&self, Outlined { of, list, .. }: &Outlined, wanted: &dyn Fn(&[u32; 3]) -> bool) -> Vec<Enumerant> {
        let prefix = names::type_name(of, "Enum");
        let enumerant = |item: &[u32; 3]| {
            let (value, (text, mut keys)) = (item[0], names_of(item));
            let name = keys.clone().next().unwrap_or_default().to_owned();
            let text = if text.is_empty() {
                names::lettered(keys.next().unwrap_or_default(), &prefix)
            } else {
                text.to_owned()
            };
            let aliases = keys.map(|key| names::lettered(key, &prefix)).filter(|alias| *alias != text).gather();
            let checked = self.checked.iter().find(|checked| checked.value == value);
            let parameters = checked.map(|checked| checked.parameters.clone()).unwrap_or_default();
            Enumerant { name, value, text, aliases, parameters, ..Enumerant::default() }
        };
        list.iter().filter(|item| wanted(item)).map(enumerant).gather()
    }
}

impl From<Vec<Enumerant>> for Enumerants {
    fn from(checked: Vec<Enumerant>) -> Self {
        Enumerants { checked, outlined: None }
    }
}

impl Deref for Enumerants {
    type Target = [Enumerant];

    fn deref(&self) -> &[Enumerant] {
        self.outlined
            .as_ref()
            .map_or(&self.checked, |outlined| outlined.all.get_or_init(|| self.listed(outlined, &|_| true)))
    }
}

impl<'a> IntoIterator for &'a Enumerants {
    type Item = &'a Enumerant;
    type IntoIter = std::slice::Iter<'a, Enumerant>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Category, Enum};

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
        for it in &dialect.definitions {
            if it.category == Category::Op {
                continue;
            }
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
        let mut traits: Vec<_> = dialect.traits.iter().collect();
        traits.sort_by_key(|it| &it.name.value);
        for it in traits {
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
        for definition in &spirv.definitions {
            let Some(encoding) = &definition.encoding else { continue };
            let set = definition.set.map(|set| &*spirv.sets[set].name);
            assert!(!instruction(set, encoding.opcode).is_empty(), "{encoding:?}");
        }
    }
}
