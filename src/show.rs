//! `opsmith show`.

use std::collections::BTreeSet;

use clap::Args;
use opsmith_codegen::reference::{capability_name, definition_text, enum_text, enumerant_text};
use opsmith_ir::Registry;
use opsmith_op_defs::model::{Availability, Category, Definition, Dialect, Enum, Enumerant};
use opsmith_op_defs::{Origin, SpecError};

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::specs::{self, SpecFlags};

const EXAMPLES: &str = "\
Examples:
  opsmith show OpIAdd
  opsmith show spirv.GL.Fma
  opsmith show 334
  opsmith show StorageClass.Workgroup
  opsmith show GroupNonUniformVote
  opsmith show SPV_KHR_ray_query";

/// Describe an op, type, enum, enumerant, capability, extension or extended set
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Show {
    /// Its name in the grammar, in text or in Rust, an alias, or an opcode
    name: String,
    #[command(flatten)]
    specs: SpecFlags,
}

/// Something that can be shown.
#[derive(Clone, Copy)]
enum Item<'a> {
    Definition(&'a Definition),
    Enum(&'a Enum),
    Enumerant(Member<'a>),
    Extension(&'a str),
    Set(usize),
}

/// An enumerant with what is needed of its enum, which other specs may define.
#[derive(Clone, Copy)]
struct Member<'a> {
    owner: &'a str,
    is_mask: bool,
    set: Option<usize>,
    enumerant: &'a Enumerant,
}

impl Show {
    /// Looks in the specs that were named, and only then in the tool's own.
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let (name, mut dialects) = (normalize(&self.name), self.specs.dialects()?);
        if let Some(text) = describe_all(&dialects, |it| it == name) {
            return output::print(&text);
        }
        dialects.append(&mut specs::compiled(registry)?);
        let found = describe_all(&dialects, |it| it == name);
        if let Some(text) = found.or_else(|| describe_all(&dialects, |it| it.eq_ignore_ascii_case(&name))) {
            return output::print(&text);
        }
        if name.parse::<u64>().is_ok() {
            return Err(Failure::error(format_args!("no instruction has opcode {name}")));
        }
        let of_catalog = |catalog: Catalog| catalog.items().iter().map(|&it| catalog.spellings(it)).collect::<Vec<_>>();
        let spellings: Vec<_> = dialects.iter().map(Catalog).flat_map(of_catalog).flatten().collect();
        let spellings = spellings.iter().map(String::as_str).filter(|spelling| name.len() < 2 * spelling.len());
        let help = SpecError::new(Origin::default(), "").suggest(&name, spellings).help;
        let help = help.map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        Err(Failure::error(format_args!("nothing in the specs is called `{}`{help}", self.name.escape_debug())))
    }
}

/// Describes everything that has a spelling which `is_match` accepts, if anything has.
pub(crate) fn describe_all(dialects: &[Dialect], is_match: impl Fn(&str) -> bool) -> Option<String> {
    let mut texts = Vec::new();
    for catalog in dialects.iter().map(Catalog) {
        let is_wanted = |&item: &Item| catalog.spellings(item).iter().any(|spelling| is_match(spelling));
        texts.extend(catalog.items().into_iter().filter(is_wanted).map(|item| catalog.describe(item)));
    }
    (!texts.is_empty()).then(|| texts.join("\n"))
}

/// Writes Rust paths with dots and numbers in decimal, as [`Catalog::spellings`] does.
fn normalize(name: &str) -> String {
    let name = name.trim().trim_start_matches(['!', '#']).replace("::", ".");
    let name = ["ops.", "types.", "attrs.", "enums."].iter().find_map(|root| name.strip_prefix(root)).unwrap_or(&name);
    let number = name.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    number.map_or_else(|| name.to_owned(), |number| number.to_string())
}

struct Catalog<'a>(&'a Dialect);

impl<'a> Catalog<'a> {
    fn items(&self) -> Vec<Item<'a>> {
        let dialect = self.0;
        let mut items: Vec<_> = dialect.definitions.iter().map(Item::Definition).collect();
        for it in &dialect.enums {
            let member = |enumerant| Member { owner: &it.name, is_mask: it.is_mask, set: it.set, enumerant };
            items.push(Item::Enum(it));
            items.extend(it.enumerants.iter().map(member).map(Item::Enumerant));
        }
        items.extend(dialect.added_enumerants.iter().map(|(owner, enumerant)| {
            Item::Enumerant(Member { owner: &owner.name, is_mask: owner.is_mask, set: None, enumerant })
        }));
        let extensions: BTreeSet<_> = items.iter().filter_map(availability).flat_map(|it| &it.extensions).collect();
        items.extend(extensions.into_iter().map(|name| Item::Extension(name)));
        items.extend((0..dialect.sets.len()).map(Item::Set));
        items
    }

    fn spellings(&self, item: Item) -> Vec<String> {
        let (mut names, set) = match item {
            Item::Definition(it) => {
                let mut names = vec![it.name.clone(), it.rust_name.clone()];
                names.extend(it.rust_aliases.iter().cloned());
                for mnemonic in [&it.mnemonic].into_iter().chain(&it.mnemonic_aliases) {
                    names.push(mnemonic.clone());
                    names.extend(mnemonic.split_once('.').map(|(_, rest)| rest.to_owned()));
                }
                if let Some(encoding) = &it.encoding {
                    names.extend([&encoding.name].into_iter().chain(&encoding.aliases).cloned());
                    let set = it.set.map(|set| format!("{}.", self.0.sets[set].name)).unwrap_or_default();
                    names.push(format!("{set}{}", encoding.opcode));
                }
                (names, it.set)
            }
            Item::Enum(it) => {
                ([&it.name, &it.rust_name, &it.mnemonic].into_iter().chain(&it.rust_aliases).cloned().collect(), it.set)
            }
            Item::Enumerant(Member { owner, enumerant: it, set, .. }) => {
                let own = [&it.name, &it.text].into_iter().chain(&it.aliases).chain(&it.rust_names);
                let own = own.flat_map(|name| [name.clone(), format!("{owner}.{name}")]);
                (own.chain([format!("{owner}.{}", it.value)]).collect(), set)
            }
            Item::Extension(name) => (vec![name.to_owned()], None),
            Item::Set(index) => {
                let set = &self.0.sets[index];
                let versioned = set.import.clone() + set.import_version.as_deref().unwrap_or_default();
                (vec![set.name.clone(), set.import.trim_end_matches('.').to_owned(), versioned], None)
            }
        };
        if let Some(set) = set.map(|set| &self.0.sets[set]) {
            let qualified = |name| [&set.name, &set.module].map(|prefix| format!("{prefix}.{name}"));
            names.extend(names.clone().into_iter().flat_map(qualified));
        }
        names
    }

    fn title(&self, item: Item) -> String {
        let prefix = |set: Option<usize>| set.map(|set| format!("{}.", self.0.sets[set].name)).unwrap_or_default();
        match item {
            Item::Definition(it) => match (it.category, it.encoding.as_ref().filter(|_| it.structure)) {
                (_, Some(encoding)) => encoding.name.clone(),
                (Category::Op, _) => it.mnemonic.clone(),
                (Category::Type, _) => format!("!{}", it.mnemonic),
                (Category::Attribute, _) => format!("#{}", it.mnemonic),
            },
            Item::Enum(it) => prefix(it.set) + &it.name,
            Item::Enumerant(it) => format!("{}{}.{}", prefix(it.set), it.owner, it.enumerant.name),
            Item::Extension(name) => name.to_owned(),
            Item::Set(index) => self.0.sets[index].name.clone(),
        }
    }

    fn describe(&self, item: Item<'a>) -> String {
        let body = match item {
            Item::Definition(it) => definition_text(self.0, it) + &self.spec(it),
            Item::Enum(it) => {
                let line = |it: &Enumerant, is_mask: bool| match is_mask {
                    true => format!("{} = {:#x}", it.name, it.value),
                    false => format!("{} = {}", it.name, it.value),
                };
                enum_text(it) + &section("Enumerants", it.enumerants.iter().map(|member| line(member, it.is_mask)))
            }
            Item::Enumerant(Member { owner, is_mask, enumerant, .. }) => {
                let mut text = enumerant_text(owner, is_mask, enumerant);
                text += &section("In Rust", enumerant.rust_names.iter().map(|name| format!("{owner}::{name}")));
                if owner == "Capability" {
                    let is_it = |name: &str| name == enumerant.name || enumerant.aliases.iter().any(|it| it == name);
                    let users = self.users(|it| it.capabilities.iter().any(|it| is_it(capability_name(it))));
                    let (capabilities, others) = users.into_iter().partition(is_capability);
                    text += &(self.list("Implied by", capabilities) + &self.list("Enables", others));
                }
                text
            }
            Item::Extension(name) => self.describe_extension(name),
            Item::Set(index) => {
                let set = &self.0.sets[index];
                let version = if set.import_version.is_some() { " and a version" } else { "" };
                let members = self.0.definitions.iter().filter(|it| it.set == Some(index)).map(Item::Definition);
                format!("An extended instruction set, imported as {:?}{version}.", set.import)
                    + &self.list("Instructions", members.collect())
            }
        };
        format!("# {}\n\n{body}\n", self.title(item))
    }

    fn describe_extension(&self, name: &str) -> String {
        let names_it = |it: &Availability| it.extensions.iter().any(|extension| extension == name);
        let direct = self.users(names_it);
        let capabilities = direct.iter().filter(|item| is_capability(item)).filter_map(|item| match item {
            Item::Enumerant(member) => Some(member.enumerant),
            _ => None,
        });
        let names: BTreeSet<_> = capabilities.flat_map(|it| [&it.name].into_iter().chain(&it.aliases)).collect();
        let is_ours = |name: &str| names.iter().any(|it| *it == name);
        let mut indirect =
            self.users(|it| !names_it(it) && it.capabilities.iter().any(|it| is_ours(capability_name(it))));
        indirect.retain(|item| !is_capability(item));
        "An extension.".to_owned() + &self.list("Enables", direct) + &self.list("Its capabilities enable", indirect)
    }

    /// What the reference text leaves out: an op's Rust names, and its rules as they were written.
    fn spec(&self, it: &Definition) -> String {
        let module = it.set.map(|set| format!("{}::", self.0.sets[set].module)).unwrap_or_default();
        let root = ["ops", "types", "attrs"][it.category as usize];
        let rust_names = [&it.rust_name].into_iter().chain(&it.rust_aliases).filter(|_| !it.structure);

        let source = &it.source;
        let mut lines = Vec::new();
        for (key, pairs) in
            [("types", &source.types), ("defaults", &source.defaults), ("projections", &source.projections)]
        {
            lines.extend(pairs.iter().map(|(field, text)| format!("{key}.{}: {}", field.value, text.value)));
        }
        for (key, texts) in [("trait", &source.traits), ("rule", &source.rules), ("interface", &it.interfaces)] {
            lines.extend(texts.iter().map(|text| format!("{key}: {}", text.value)));
        }
        lines.extend(it.hooks.named().map(|(key, path)| format!("hooks.{key}: {}", path.value)));
        section("In Rust", rust_names.map(|name| format!("{root}::{module}{name}")))
            + &section("Also written", it.mnemonic_aliases.iter().cloned())
            + &section(&format!("Spec, in the family {}", it.family), lines.into_iter())
    }

    /// Everything whose availability passes a test.
    fn users(&self, test: impl Fn(&Availability) -> bool) -> Vec<Item<'a>> {
        self.items().into_iter().filter(|item| availability(item).is_some_and(&test)).collect()
    }

    fn list(&self, heading: &str, items: Vec<Item>) -> String {
        section(heading, items.into_iter().map(|item| self.title(item)))
    }
}

fn availability<'a>(item: &Item<'a>) -> Option<&'a Availability> {
    match *item {
        Item::Definition(definition) => Some(&definition.encoding.as_ref()?.availability),
        Item::Enumerant(member) => member.enumerant.availability.as_ref(),
        _ => None,
    }
}

fn is_capability(item: &Item) -> bool {
    matches!(item, Item::Enumerant(Member { owner: "Capability", .. }))
}

/// A heading and a list, or nothing if the list is empty.
fn section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let list: String = lines.map(|line| format!("\n- {line}")).collect();
    if list.is_empty() { list } else { format!("\n\n{heading}:\n{list}") }
}
