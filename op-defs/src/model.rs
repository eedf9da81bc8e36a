//! Checked specs: classes applied, authored entries merged over imported ones, and every name resolved.

use opsmith_lean::Gather;
use opsmith_tables::named::Named;
pub use opsmith_tables::named::{EnumRef, RustPath};
pub use opsmith_tables::{Argument, Category, Quantifier, Situation};

use crate::format::{Format, Slot};
pub use crate::outline::Enumerants;
use crate::rule::Rules;
pub use crate::semantics::Behavior;
use crate::{Origin, Spanned};

/// Everything that one set of specs defines.
#[derive(Clone, Debug, Default)]
pub struct Dialect {
    /// The prefix of its mnemonics, such as `spirv`.
    pub name: String,
    /// What the dialect is for.
    pub summary: String,
    /// Its ops, types and attributes.
    pub definitions: Vec<Definition>,
    /// The rules of its enumerants, each as a definition whose fields are the context of the enum.
    pub usages: Vec<Definition>,
    /// Its enums.
    pub enums: Vec<Enum>,
    /// Enumerants that it adds to enums defined elsewhere.
    pub added_enumerants: Vec<(EnumRef, Enumerant)>,
    /// Its extended instruction sets.
    pub sets: Vec<Set>,
    /// What it says of SPIR-V extensions.
    pub extensions: Vec<Extension>,
    /// Its named type constraints.
    pub constraints: Vec<ConstraintSource>,
    /// Its named traits.
    pub traits: Vec<TraitSource>,
    /// The dialect has more than these specs define.
    pub is_partial: bool,
    /// Its types and attributes that these specs do not define are kept as text.
    pub has_opaque_types: bool,
    /// It comes from a macro, so a name that no spec defines may be a Rust item in the caller's scope.
    pub open_names: bool,
    /// It was checked against the built-in specs, and may name what they define.
    pub builds_on_spirv: bool,
    /// Its specs, for [`Specs::from_spec_text`](crate::Specs::from_spec_text). The built-in ones have none.
    pub spec_text: Option<String>,
}

impl Dialect {
    /// The path of a definition's view, from the root of the generated code.
    pub fn path(&self, definition: &Definition) -> String {
        let module = ["ops", "types", "attrs"][definition.category as usize];
        path_in(module, definition.set.and_then(|set| self.sets.get(set)), &definition.rust_name)
    }

    /// The same for an enum.
    pub fn enum_path(&self, definition: &Enum) -> String {
        path_in("enums", definition.set.and_then(|set| self.sets.get(set)), &definition.rust_name)
    }

    /// Takes in what other specs of the same dialect define, so that all can be described together.
    pub fn absorb(&mut self, mut other: Dialect) {
        let place = |set: Set| {
            self.sets.iter().position(|known| known.import == set.import).unwrap_or_else(|| {
                self.sets.push(set);
                self.sets.len() - 1
            })
        };
        let sets: Vec<usize> = other.sets.into_iter().map(place).gather();
        let members = other.definitions.iter_mut().map(|it| &mut it.set);
        for set in members.chain(other.enums.iter_mut().map(|it| &mut it.set)).flatten() {
            *set = sets[*set];
        }
        self.definitions.append(&mut other.definitions);
        self.enums.append(&mut other.enums);
        self.added_enumerants.append(&mut other.added_enumerants);
        self.extensions.append(&mut other.extensions);
        self.constraints.append(&mut other.constraints);
        self.traits.append(&mut other.traits);
    }
}

/// The path of the generated item `name`, from the root of its dialect.
pub(crate) fn path_in(module: &str, set: Option<&Set>, name: &str) -> String {
    match set {
        Some(set) => [module, &set.module, name].join("::"),
        None => [module, name].join("::"),
    }
}

/// One op, type or attribute.
#[derive(Clone, Debug, Default)]
pub struct Definition {
    /// Op, type or attribute.
    pub category: Category,
    /// Its key in the specs, such as `IAdd` or `fabs`.
    pub name: String,
    /// Where that key was first written.
    pub origin: Origin,
    /// The stem of the file that first defined it.
    pub family: String,
    /// The index in [`Dialect::sets`] of the extended set that it belongs to.
    pub set: Option<usize>,
    /// One line on what it does.
    pub summary: String,
    /// A block of text that uses it, for its documentation.
    pub example: Option<String>,
    /// The name of its typed view, such as `IAdd` or `PointerType`.
    pub rust_name: String,
    /// Earlier names of the view.
    pub rust_aliases: Vec<String>,
    /// Its name in text, such as `spirv.IAdd` or `spirv.ptr`.
    pub mnemonic: String,
    /// Other names that the parser accepts.
    pub mnemonic_aliases: Vec<String>,
    /// The instruction never appears in the IR as itself, so it has no view and no text: hooks absorb it.
    pub structure: bool,
    /// Value operands.
    pub operands: Vec<Operand>,
    /// Inherent attributes, or a type's parameters.
    pub attributes: Vec<Attribute>,
    /// Results.
    pub results: Vec<Field>,
    /// Blocks that it branches to.
    pub successors: Vec<Field>,
    /// Regions.
    pub regions: Vec<Field>,
    /// Operands, attributes and successors in the order declared, which builders and the binary follow.
    pub arguments: Vec<Argument>,
    /// What it says of its fields beyond their kinds.
    pub layout: Layout,
    /// The Rust traits that its view implements, as paths.
    pub interfaces: Vec<Spanned<String>>,
    /// Rust functions that do what the spec cannot say.
    pub hooks: Hooks,
    /// What it does, as written.
    pub behavior: Behavior,
    /// What it does, compiled.
    pub semantics: Option<&'static opsmith_tables::Semantics>,
    /// Its rules and format as written, those of its classes first.
    pub source: Source,
    /// Its compiled traits and rules.
    pub rules: Rules,
    /// Its compiled short form.
    pub format: Option<Format>,
    /// Its SPIR-V instruction.
    pub encoding: Option<Encoding>,
}

impl Definition {
    /// The field of one of its arguments. That of an enum with parameters is the enumerant's.
    pub fn field_of(&self, argument: Argument) -> &Field {
        match argument {
            Argument::Operand(index) => &self.operands[index].field,
            Argument::Successor(index) => &self.successors[index],
            Argument::Attribute(index) | Argument::Parameterized { attribute: index, .. } => {
                &self.attributes[index].field
            }
        }
    }

    /// Whether an op may go without an argument. A list with no items is there.
    pub fn is_optional(&self, argument: Argument) -> bool {
        self.field_of(argument).quantifier == Quantifier::Optional
            || matches!(argument, Argument::Attribute(index) if self.layout.is_optional_list(index))
    }

    /// The field in `slot`.
    pub fn field(&self, slot: Slot) -> &Field {
        match slot {
            Slot::Operand(index) => &self.operands[index].field,
            Slot::Attribute(index) => &self.attributes[index].field,
            Slot::Result(index) => &self.results[index],
            Slot::Successor(index) => &self.successors[index],
            Slot::Region(index) => &self.regions[index],
        }
    }
}

/// What a definition says of its fields beyond their kinds. [`Facts`](opsmith_tables::Facts) describes each part.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "described in the tables")]
pub struct Layout {
    pub storage: Vec<opsmith_tables::Storage>,
    pub groups: Vec<(usize, usize)>,
    pub passes: Vec<(usize, usize)>,
    pub blocks: Vec<opsmith_tables::BlockCount>,
    pub region_types: Vec<opsmith_tables::RegionTypes>,
    pub terminator: String,
    /// The attribute fields with a default and no quantifier, whose accessors give the default for their absence.
    pub defaulted: Vec<usize>,
    /// The attribute field that has the sizes of the result fields. It is the last, and no argument.
    pub result_sizes: Option<usize>,
}

impl Layout {
    /// The attribute field that has the sizes of the groups in an operand field.
    pub fn sizes_of(&self, operand: usize) -> Option<usize> {
        self.groups.iter().find(|group| group.0 == operand).map(|group| group.1)
    }

    /// Whether an attribute field is a list that may be absent.
    pub fn is_optional_list(&self, attribute: usize) -> bool {
        self.storage.iter().any(|storage| storage.field == attribute && storage.is_optional_list)
    }
}

/// What all fields have.
#[derive(Clone, Debug, Default)]
pub struct Field {
    /// Its snake-case name.
    pub name: String,
    /// One line on what it is.
    pub summary: String,
    /// Earlier names, whose accessors stay.
    pub aliases: Vec<String>,
    /// How many there are.
    pub quantifier: Quantifier,
    /// Where it was declared.
    pub origin: Origin,
}

/// A field that holds values.
#[derive(Clone, Debug)]
pub struct Operand {
    /// Name and quantifier.
    pub field: Field,
    /// How text spells it.
    pub spelling: Spelling,
}

/// How text spells an operand.
pub type Spelling = opsmith_tables::Spelling<Named>;

/// A field that holds compile-time data. A variadic one is stored as one array.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// Name and quantifier.
    pub field: Field,
    /// What it holds.
    pub kind: AttrKind,
    /// The one dialect attribute that it may hold, where its kind is [`AttrKind::Any`].
    pub only: Option<RustPath>,
    /// Rules and Rust read its integer as signed if it has 32 bits, and as unsigned if it has 64.
    pub has_other_sign: bool,
}

/// What an attribute or an enumerant's parameter holds.
pub type AttrKind = opsmith_tables::AttrKind<Named>;

/// Paths of Rust functions.
#[derive(Clone, Debug, Default)]
pub struct Hooks {
    /// Checks what the rules cannot say.
    pub verify: Option<Spanned<String>>,
    /// Works out the result type.
    pub infer: Option<Spanned<String>>,
    /// `infer` was given as `infer_all`, so it works out the types of all results.
    pub infers_all: bool,
    /// Parses the short form.
    pub parse: Option<Spanned<String>>,
    /// Prints the short form.
    pub print: Option<Spanned<String>>,
    /// Suggests a name for the result, or an alias for the type.
    pub name: Option<Spanned<String>>,
    /// Writes the instruction.
    pub encode: Option<Spanned<String>>,
    /// Reads the instruction.
    pub decode: Option<Spanned<String>>,
    /// Works out the results from the operands' bits.
    pub evaluate: Option<Spanned<String>>,
    /// Finds a value that equals the result.
    pub fold: Option<Spanned<String>>,
    /// Builds a value that equals the result.
    pub canonicalize: Option<Spanned<String>>,
}

impl Hooks {
    /// Those that are given, each with its name.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, &Spanned<String>)> {
        let Hooks { verify, infer, parse, print, name, encode, decode, evaluate, fold, canonicalize, .. } = self;
        let hooks = [verify, infer, parse, print, name, encode, decode, evaluate, fold, canonicalize];
        let keys =
            ["verify", "infer", "parse", "print", "name", "encode", "decode", "evaluate", "fold", "canonicalize"];
        keys.into_iter().zip(hooks).filter_map(|(key, path)| Some((key, path.as_ref()?)))
    }
}

/// The parts of a definition that are written in the constraint and format languages.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// A constraint for each field named.
    pub types: Vec<(Spanned<String>, Spanned<String>)>,
    /// Traits, with their arguments.
    pub traits: Vec<Spanned<String>>,
    /// Conditions that must hold.
    pub rules: Vec<Spanned<String>>,
    /// The type that each field named takes where none is given and the rules allow several.
    pub defaults: Vec<(Spanned<String>, Spanned<String>)>,
    /// For a type, what each projection named gives.
    pub projections: Vec<(Spanned<String>, Spanned<String>)>,
    /// When each of [`Availability::needs`] applies.
    pub conditions: Vec<Spanned<String>>,
    /// Conditions that must hold at target level.
    pub target_rules: Vec<Spanned<String>>,
    /// Conditions that must hold in a module for Vulkan.
    pub vulkan_rules: Vec<Spanned<String>>,
    /// The assembly format.
    pub format: Option<Spanned<String>>,
}

/// A named type constraint, as written.
#[derive(Clone, Debug, Default)]
pub struct ConstraintSource {
    /// Its name.
    pub name: Spanned<String>,
    /// The constraints or numbers that it takes between angle brackets.
    pub parameters: Vec<Spanned<String>>,
    /// The constraint that it narrows or abbreviates.
    pub is: Option<Spanned<String>>,
    /// Further conditions on `self`.
    pub rules: Vec<Spanned<String>>,
    /// The constraint in words, such as "a boolean".
    pub summary: String,
}

/// A named trait, as written. One with no rules only marks an op.
#[derive(Clone, Debug, Default)]
pub struct TraitSource {
    /// Its name.
    pub name: Spanned<String>,
    /// The terms that it takes between parentheses.
    pub parameters: Vec<Spanned<String>>,
    /// The rules that it stands for.
    pub rules: Vec<Spanned<String>>,
    /// What a breach says, with `{parameter}` filled in.
    pub message: Option<Spanned<String>>,
    /// What it means.
    pub summary: String,
}

/// An op's or a type's SPIR-V instruction.
#[derive(Clone, Debug, Default)]
pub struct Encoding {
    /// Its opcode, or its number in its extended set.
    pub opcode: u32,
    /// Its name in the grammar, such as `OpIAdd`.
    pub name: String,
    /// Its other names in the grammar.
    pub aliases: Vec<String>,
    /// It has a result type word.
    pub has_type: bool,
    /// It has a result id word.
    pub has_result: bool,
    /// The operands after those, where its fields do not tell them. Otherwise empty.
    pub words: Vec<(opsmith_tables::Words, Quantifier)>,
    /// The pattern of what assembly calls its result, or empty.
    pub id_name: String,
    /// Where it stands, if not in a block or, for a type or an `InModuleScope` op, among the declarations.
    pub section: Option<String>,
    /// Only files of format 1 that say nothing of its rules speak of it, so with no `section` it may stand anywhere.
    pub is_left_open: bool,
    /// An operand may name a type, a label, or something that is defined further on.
    pub any_ids: bool,
    /// The positions of the operands that are execution scopes.
    pub execution_scopes: Vec<usize>,
    /// The positions of the operands that are memory scopes.
    pub memory_scopes: Vec<usize>,
    /// What it needs.
    pub availability: Availability,
}

/// What an instruction or an enumerant needs, as the grammar states it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Availability {
    /// The first version, as major and minor, that has it; `None` if no core version does.
    pub min_version: Option<(u8, u8)>,
    /// The last version that has it.
    pub last_version: Option<(u8, u8)>,
    /// Any one of these enables it. For a capability, the ones that it implies.
    pub capabilities: Vec<CapabilityRef>,
    /// Any one of these stands in for `min_version`.
    pub extensions: Vec<String>,
    /// It may still change.
    pub provisional: bool,
    /// The execution models that may use it, by name and number; empty if all may.
    pub models: Vec<(String, u32)>,
    /// The client APIs that do not have it.
    pub unsupported_in: Vec<String>,
    /// Any one of these extensions stands in for `capabilities`.
    pub waived_by: Vec<String>,
    /// The client APIs that insist on `capabilities`, where not all do. Inference declares them in any case.
    pub enforced_in: Option<Vec<String>>,
    /// What else it needs in some cases: one for each `when` in [`Source::conditions`], and then the others.
    pub needs: Vec<Availability>,
    /// As one of `needs`, the situation in which it applies.
    pub situation: Option<Situation>,
    /// As one of `needs`, the execution models in whose code it applies, by name and number.
    pub reached_from: Vec<(String, u32)>,
}

/// What a module needs in order to declare a SPIR-V extension.
#[derive(Clone, Debug, Default)]
pub struct Extension {
    /// The string that `OpExtension` gives.
    pub name: String,
    /// The least version, as major and minor, if that is known.
    pub min_version: Option<(u8, u8)>,
    /// The client APIs that insist on that version, where not all do.
    pub enforced_in: Option<Vec<String>>,
    /// The extensions that it builds on.
    pub implies: Vec<String>,
}

/// A capability that a spec names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CapabilityRef {
    /// One that the specs or the built-in specs define.
    Known {
        /// Its name.
        name: String,
        /// Its number.
        value: u32,
    },
    /// A Rust path to one that `#[spirv_enumerant]` defines.
    Path(String),
}

/// An enum or a mask.
#[derive(Clone, Debug, Default)]
pub struct Enum {
    /// Its key in the specs, such as `StorageClass`.
    pub name: String,
    /// Where that key was first written.
    pub origin: Origin,
    /// The index in [`Dialect::sets`] of the extended set that it belongs to.
    pub set: Option<usize>,
    /// One line on what it means.
    pub summary: String,
    /// The name of its Rust type.
    pub rust_name: String,
    /// Earlier names of that type.
    pub rust_aliases: Vec<String>,
    /// Its name as an attribute in text, such as `spirv.storage_class`.
    pub mnemonic: String,
    /// Its enumerants are bits that combine.
    pub is_mask: bool,
    /// What stands between the bits of a mask, or nothing for `|`.
    pub separator: String,
    /// Its attributes are written `#gpu<dim x>`.
    pub is_bare: bool,
    /// What the rules of its enumerants speak of.
    pub context: Vec<Attribute>,
    /// Its enumerants, by rising value.
    pub enumerants: Enumerants,
}

impl Enum {
    /// Whether any enumerant takes parameters.
    pub fn has_parameters(&self) -> bool {
        self.enumerants.have_parameters()
    }
}

/// One named value of an enum.
#[derive(Clone, Debug, Default)]
pub struct Enumerant {
    /// Its key in the specs, such as `2D`.
    pub name: String,
    /// Where that key was first written.
    pub origin: Origin,
    /// Its number, or its bit.
    pub value: u32,
    /// One line on what it means.
    pub summary: String,
    /// Its Rust names, the current one first.
    pub rust_names: Vec<String>,
    /// What the printer writes, such as `Dim2D`.
    pub text: String,
    /// What else the parser accepts.
    pub aliases: Vec<String>,
    /// What assembly calls the id that it decorates or the float type that it encodes, or empty.
    pub id_name: String,
    /// What follows it. Ids are [`AttrKind::Value`] unless authored as types.
    pub parameters: Vec<Attribute>,
    /// What it needs, if the enum is SPIR-V's.
    pub availability: Option<Availability>,
    /// The questions that it answers. Two enumerants that answer the same one exclude each other.
    pub choices: Vec<String>,
    /// For an execution model, the choices that an entry point's modes must settle.
    pub must_choose: Vec<String>,
    /// Pairs of one of its keys or traits, and Vulkan's name for the rule that this gives.
    pub vuids: Vec<(String, String)>,
    /// The index of its rules in [`Dialect::usages`].
    pub usage: Option<usize>,
    /// The traits that mark it.
    pub traits: Vec<Spanned<String>>,
}

impl Enumerant {
    /// Its key, what the printer writes, and its aliases.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        [&self.name, &self.text].into_iter().chain(&self.aliases).map(String::as_str)
    }
}

/// An extended instruction set.
#[derive(Clone, Debug, Default)]
pub struct Set {
    /// Its key in the specs.
    pub name: String,
    /// The string that `OpExtInstImport` names it by.
    pub import: String,
    /// A version follows that string, and this is the one to write by default.
    pub import_version: Option<String>,
    /// What its mnemonics hold between the dialect and the name, such as `GL`.
    pub prefix: String,
    /// The Rust module of its ops and enums, such as `gl`.
    pub module: String,
    /// The traits that mark it.
    pub traits: Vec<Spanned<String>>,
}
