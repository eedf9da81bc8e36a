//! Lowers declared operands, results, regions and parameters to fields, with their new names and roles.

use opsmith_lean::{Collection, Gather};
use opsmith_tables::Words;

use super::entry::Entry;
use super::names::{self, Claim, NameKind};
use super::needs::SCOPE_ROLES;
use super::scope::Scope;
use super::{generated, storage};
use crate::model::{
    Argument, AttrKind, Attribute, Category, Definition, Field, Operand, Quantifier, RustPath, Spelling,
};
use crate::raw::{Node, Table};
use crate::{Origin, Spanned, SpecError};

/// What a field holds, given its kind and its role.
#[derive(Clone)]
enum Holds {
    /// An id whose role is not known.
    Id,
    Operand(Spelling),
    Attribute(AttrKind),
    /// See [`Attribute::has_other_sign`].
    IntegerOfOtherSign(u32),
    DialectAttribute(RustPath),
    Successor,
}

/// The kinds that are not enums: the grammar's, then those for other dialects.
static KINDS: [(&str, Holds); 24] = [
    ("IdRef", Holds::Id),
    ("LiteralInteger", Holds::Attribute(AttrKind::Integer(32))),
    ("LiteralString", Holds::Attribute(AttrKind::String)),
    ("LiteralFloat", Holds::Attribute(AttrKind::Float(32))),
    ("LiteralExtInstInteger", Holds::Attribute(AttrKind::Integer(32))),
    ("LiteralSpecConstantOpInteger", Holds::Attribute(AttrKind::Integer(32))),
    ("LiteralContextDependentNumber", Holds::Attribute(AttrKind::Any)),
    ("PairIdRefIdRef", Holds::Id),
    ("PairLiteralIntegerIdRef", Holds::Attribute(AttrKind::Any)),
    ("PairIdRefLiteralInteger", Holds::Attribute(AttrKind::Any)),
    ("Value", Holds::Operand(Spelling::Value)),
    ("Symbol", Holds::Operand(Spelling::Symbol)),
    ("Successor", Holds::Successor),
    ("Type", Holds::Attribute(AttrKind::Type)),
    ("Attribute", Holds::Attribute(AttrKind::Any)),
    ("Unit", Holds::Attribute(AttrKind::Unit)),
    ("Bool", Holds::Attribute(AttrKind::Bool)),
    ("I32", Holds::Attribute(AttrKind::Integer(32))),
    ("SI32", Holds::IntegerOfOtherSign(32)),
    ("UI64", Holds::IntegerOfOtherSign(64)),
    ("I64", Holds::Attribute(AttrKind::Integer(64))),
    ("F32", Holds::Attribute(AttrKind::Float(32))),
    ("F64", Holds::Attribute(AttrKind::Float(64))),
    ("String", Holds::Attribute(AttrKind::String)),
];

/// The kinds that an enum of the same name could not be told from.
pub fn built_in_kinds() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.0)
}

/// The id kinds whose values are constants of an enum.
const ENUM_IDS: [(&str, &str); 2] = [("IdScope", "Scope"), ("IdMemorySemantics", "MemorySemantics")];

/// The roles, apart from `enum:NAME` and those of scopes.
static ROLES: [(&str, Holds); 6] = [
    ("type", Holds::Attribute(AttrKind::Type)),
    ("value", Holds::Operand(Spelling::Value)),
    ("symbol", Holds::Operand(Spelling::Symbol)),
    ("successor", Holds::Successor),
    ("label", Holds::Attribute(AttrKind::Block)),
    ("string", Holds::Operand(Spelling::String)),
];

/// What a binary holds for a kind, unless that is an enum.
pub(super) fn plain_words(kind: &str) -> Option<Words> {
    let Some((_, holds)) = KINDS.iter().find(|known| known.0 == kind) else {
        return ENUM_IDS.iter().any(|known| known.0 == kind).then_some(Words::Id);
    };
    Some(match *holds {
        Holds::Attribute(AttrKind::Integer(width)) | Holds::IntegerOfOtherSign(width) => Words::Integer(width),
        Holds::Attribute(AttrKind::Bool) => Words::Integer(32),
        Holds::Attribute(AttrKind::Float(width)) => Words::Float(width),
        Holds::Attribute(AttrKind::String) => Words::String,
        Holds::Attribute(AttrKind::Any) => Words::Unknown,
        _ => Words::Id,
    })
}

/// The most fields of one definition, which keeps their numbers small in descriptors.
const MAX_FIELDS: usize = 200;

/// Lowers the fields of one definition or enumerant.
pub(crate) struct Fields<'a> {
    scope: &'a Scope,
    entry: &'a Entry<'a>,
    errors: &'a mut Vec<SpecError>,
    renames: Vec<(Spanned<String>, Spanned<String>)>,
    roles: Vec<(Spanned<String>, Spanned<String>)>,
    /// The names that `rename` may use.
    old_names: Vec<String>,
    /// The origins of the names that no person chose.
    derived: Vec<Origin>,
}

impl<'a> Fields<'a> {
    pub(crate) fn new(scope: &'a Scope, entry: &'a Entry<'a>, errors: &'a mut Vec<SpecError>) -> Self {
        let (renames, roles) = (entry.merged_texts("rename"), entry.merged_texts("roles"));
        Fields { scope, entry, errors, renames, roles, old_names: Vec::new(), derived: Vec::new() }
    }

    /// Fills in the fields of `definition`. `implied_result` is the place of a `result` key that asks for one.
    pub(crate) fn lower(mut self, definition: &mut Definition, implied_result: Option<Origin>) {
        let mut names = self.entry.texts("names").into_iter();
        let declared = self.declared("operands");
        for &(table, origin) in &declared {
            let mut field = self.field("operands", table, origin, names.next());
            let holds = self.holds(table, &mut field);
            match definition.category {
                Category::Op => self.add_to_op(definition, field, holds),
                _ => {
                    definition.arguments.push(Argument::Attribute(definition.attributes.len()));
                    definition.attributes.push(self.parameter(field, holds, AttrKind::Id));
                }
            }
        }
        if let Some(extra) = names.next() {
            let message = format!("`{}` has no operand left to call `{}`", self.entry.name(), extra.value);
            self.errors.push(SpecError::new(extra.origin, message));
        }
        for (key, fields) in [("results", &mut definition.results), ("regions", &mut definition.regions)] {
            for (table, origin) in self.declared(key) {
                fields.push(self.field(key, table, origin, None));
            }
        }
        if let (Some(origin), None) = (implied_result, self.entry.get("results")) {
            let field = Field { name: "result".to_owned(), origin, ..Field::default() };
            definition.results.push(self.renamed(field, None));
        }
        storage::lower(self.entry, &declared, definition, self.errors);
        let Definition { results, operands, attributes, successors, regions, .. } = definition;
        let mut all: Vec<&mut Field> = results.iter_mut().chain(successors).chain(regions).gather();
        all.add_all(operands.iter_mut().map(|operand| &mut operand.field));
        all.add_all(attributes.iter_mut().map(|attribute| &mut attribute.field));
        self.finish(all);
    }

    /// The parameters of an enumerant, or other attributes that stand alone, under `key`.
    pub(crate) fn lower_parameters(mut self, key: &str) -> Vec<Attribute> {
        let mut parameters = Vec::new();
        for (table, origin) in self.declared(key) {
            let mut field = self.field(key, table, origin, None);
            let holds = self.holds(table, &mut field);
            let parameter = self.parameter(field, holds, AttrKind::Value);
            let (kind, origin) = (&parameter.kind, parameter.field.origin);
            let is_one_word = matches!(kind, AttrKind::Integer(32) | AttrKind::Float(32) | AttrKind::Enum(_));
            let is_id = matches!(kind, AttrKind::Type | AttrKind::Value);
            let is_flag = key == "context" && *kind == AttrKind::Bool;
            if !is_one_word && !is_id && !is_flag && *kind != AttrKind::String && !self.entry.is_imported(key) {
                let message = "an enumerant's parameter is a 32-bit number, a string, an enumerant, a type or a value";
                self.errors.push(SpecError::new(origin, message));
            }
            parameters.push(parameter);
        }
        self.finish(parameters.iter_mut().map(|parameter| &mut parameter.field).gather());
        parameters
    }

    /// Checks the kinds and roles of a class, which has no fields until something takes it.
    pub(crate) fn check_kinds(mut self) {
        for kind in self.declared("operands").iter().filter_map(|(table, _)| table.text("kind")) {
            self.kind(&kind);
        }
        for (_, role) in std::mem::take(&mut self.roles) {
            self.role(&role);
        }
    }

    fn declared(&mut self, key: &str) -> Vec<(&'a Table, Origin)> {
        let nodes = self.entry.get(key).map_or(&[][..], Node::list);
        if let Some(extra) = nodes.get(MAX_FIELDS) {
            self.errors.push(SpecError::new(extra.origin, format!("`{key}` may have at most {MAX_FIELDS} elements")));
        }
        nodes.iter().take(MAX_FIELDS).filter_map(|node| Some((node.table()?, node.origin))).gather()
    }

    fn field(&mut self, key: &str, table: &Table, origin: Origin, by_position: Option<Spanned<String>>) -> Field {
        let mut name = table.text("name").unwrap_or_else(|| {
            self.errors.push(SpecError::new(origin, format!("each element of `{key}` needs a `name`")));
            self.derived.push(origin);
            Spanned { value: "unnamed".to_owned(), origin }
        });
        if self.entry.is_imported(key) {
            self.derived.push(name.origin);
            if !names::is_identifier(&name.value) {
                name.value = names::snake_case(&name.value, "operand_");
            }
        }
        NameKind::Identifier.check(&name, self.errors);
        let quantifier = match table.text("quantifier") {
            None => Quantifier::One,
            Some(text) if text.value == "?" => Quantifier::Optional,
            Some(text) if text.value == "*" || text.value == "*?" && key == "operands" => Quantifier::Variadic,
            Some(text) => {
                let error = SpecError::new(text.origin, format!("unknown quantifier `{}`", text.value));
                self.errors.push(error.help("write \"?\" for an optional field and \"*\" for a variadic one"));
                Quantifier::One
            }
        };
        let aliases = table.get("aliases").map(|node| self.aliases(node)).unwrap_or_default();
        let summary = table.text("summary").unwrap_or_default().value;
        self.renamed(Field { name: name.value, summary, aliases, quantifier, origin: name.origin }, by_position)
    }

    fn aliases(&mut self, node: &Node) -> Vec<String> {
        let valid = node.texts().into_iter().filter(|alias| NameKind::Identifier.check(alias, self.errors));
        valid.map(|alias| alias.value).gather()
    }

    /// Applies `rename`, or else the name that `names` has for the field. `field.aliases` are its other old names.
    fn renamed(&mut self, mut field: Field, by_position: Option<Spanned<String>>) -> Field {
        let is_named = |old: &String| *old == field.name || field.aliases.contains(old);
        let by_name = self.renames.iter().rfind(|(old, _)| is_named(&old.value)).map(|(_, new)| new.clone());
        if !self.renames.is_empty() {
            self.old_names.add_all(field.aliases.iter().chain([&field.name]).cloned());
        }
        if let Some(new) = by_name.or(by_position) {
            NameKind::Identifier.check(&new, self.errors);
            field = Field { name: new.value, aliases: Vec::new(), origin: new.origin, ..field };
        }
        field
    }

    fn holds(&mut self, table: &Table, field: &mut Field) -> Holds {
        let kind = table.text("kind").unwrap_or_else(|| Spanned { value: "Value".to_owned(), origin: field.origin });
        if kind.value == "PairIdRefIdRef" {
            field.quantifier = Quantifier::Variadic;
        } else if kind.value == "Unit" {
            field.quantifier = Quantifier::Optional;
        }
        let holds = self.kind(&kind);
        let Some((_, role)) = self.roles.iter().find(|(name, _)| name.value == field.name).cloned() else {
            return holds;
        };
        if !matches!(holds, Holds::Id | Holds::Operand(_)) {
            let message = format!("`{}` is a `{}`, and only an id takes a role", field.name, kind.value);
            self.errors.push(SpecError::new(role.origin, message));
            return holds;
        }
        self.role(&role).unwrap_or(holds)
    }

    fn kind(&mut self, kind: &Spanned<String>) -> Holds {
        let (name, set) = (kind.value.as_str(), self.entry.set);
        if let Some((_, holds)) = KINDS.iter().find(|(known, _)| *known == name) {
            return holds.clone();
        }
        if let Some((_, spelled_as)) = ENUM_IDS.iter().find(|(known, _)| *known == name) {
            return self
                .scope
                .known_enum(set, spelled_as)
                .map_or(Holds::Id, |e| Holds::Operand(Spelling::Enum(e.clone())));
        }
        if let Some(known) = self.scope.known_enum(set, name) {
            return Holds::Attribute(AttrKind::Enum(known.clone()));
        }
        if name.ends_with("Attr") {
            let found = self.scope.find_attribute(kind).map_err(|error| self.errors.push(error));
            return found.map_or(Holds::Attribute(AttrKind::Any), Holds::DialectAttribute);
        }
        let others: Vec<&str> = KINDS.iter().map(|kind| kind.0).chain(ENUM_IDS.map(|kind| kind.0)).gather();
        let found = self.scope.find_enum(set, kind, "kind", &others).map_err(|error| self.errors.push(error));
        Holds::Attribute(found.map_or(AttrKind::Any, AttrKind::Enum))
    }

    fn role(&mut self, role: &Spanned<String>) -> Option<Holds> {
        let error = if let Some(name) = role.value.strip_prefix("enum:") {
            let origin = role.origin.slice("enum:".len(), role.value.len());
            match self.scope.find_enum(self.entry.set, &Spanned { value: name.to_owned(), origin }, "enum", &[]) {
                Ok(found) => return Some(Holds::Operand(Spelling::Enum(found))),
                Err(error) => error,
            }
        } else if let Some((_, holds)) = ROLES.iter().find(|(name, _)| *name == role.value) {
            return Some(holds.clone());
        } else if SCOPE_ROLES.iter().any(|(name, _)| *name == role.value) {
            return Some(self.kind(&Spanned { value: "IdScope".to_owned(), origin: role.origin }));
        } else {
            SpecError::new(role.origin, format!("unknown role `{}`", role.value))
                .help("the roles are type, value, symbol, successor, label, string, execution_scope, memory_scope and enum:NAME")
                .suggest(&role.value, ROLES.iter().map(|role| role.0).chain(SCOPE_ROLES.map(|role| role.0)))
        };
        self.errors.push(error);
        None
    }

    fn add_to_op(&mut self, op: &mut Definition, field: Field, holds: Holds) {
        let (operand, attribute) = (op.operands.len(), op.attributes.len());
        let argument = match holds {
            Holds::Id => return self.add_to_op(op, field, Holds::Operand(Spelling::Value)),
            Holds::Operand(spelling) => {
                op.operands.push(Operand { field, spelling });
                Argument::Operand(operand)
            }
            Holds::Successor => {
                op.successors.push(field);
                Argument::Successor(op.successors.len() - 1)
            }
            Holds::Attribute(AttrKind::Enum(reference)) if reference.has_parameters => {
                // Three fields cannot hold the parameters of several enumerants apart, so that is left to hooks.
                if field.quantifier == Quantifier::Variadic {
                    return self.add_to_op(op, field, Holds::Attribute(AttrKind::Any));
                }
                let literals = self.companion(&field, "literals", Quantifier::Optional);
                let ids = self.companion(&field, "ids", Quantifier::Variadic);
                op.attributes.push(Attribute {
                    field,
                    kind: AttrKind::Enum(reference),
                    only: None,
                    has_other_sign: false,
                });
                op.attributes.push(Attribute {
                    field: literals,
                    kind: AttrKind::Any,
                    only: None,
                    has_other_sign: false,
                });
                let role = self.roles.iter().find(|(name, _)| name.value == ids.name).map(|(_, role)| role.clone());
                let spelling = match role.and_then(|role| self.role(&role)) {
                    Some(Holds::Operand(spelling)) => spelling,
                    _ => Spelling::Value,
                };
                op.operands.push(Operand { field: ids, spelling });
                Argument::Parameterized { attribute, literals: attribute + 1, ids: operand }
            }
            Holds::Attribute(_) | Holds::IntegerOfOtherSign(_) | Holds::DialectAttribute(_) => {
                op.attributes.push(self.parameter(field, holds, AttrKind::Id));
                Argument::Attribute(attribute)
            }
        };
        op.arguments.push(argument);
    }

    /// A field for the parameters of the enum in `of`. `rename` knows it by either name of `of`.
    fn companion(&mut self, of: &Field, suffix: &str, quantifier: Quantifier) -> Field {
        let old_names = self.renames.iter().filter(|(_, new)| new.value == of.name);
        let aliases = old_names.map(|(old, _)| format!("{}_{suffix}", old.value)).gather();
        let origin = Origin { end: of.origin.start, ..of.origin };
        self.derived.push(origin);
        let field = self.renamed(
            Field { name: format!("{}_{suffix}", of.name), aliases, quantifier, origin, ..Field::default() },
            None,
        );
        Field { aliases: of.aliases.iter().map(|alias| format!("{alias}_{suffix}")).gather(), ..field }
    }

    /// A parameter of a type, an attribute or an enumerant. These hold their values as attributes.
    fn parameter(&mut self, field: Field, holds: Holds, id: AttrKind) -> Attribute {
        let (has_other_sign, mut only) = (matches!(holds, Holds::IntegerOfOtherSign(_)), None);
        let kind = match holds {
            Holds::Id => id,
            Holds::Operand(_) => AttrKind::Value,
            Holds::Attribute(kind) => kind,
            Holds::IntegerOfOtherSign(width) => AttrKind::Integer(width),
            Holds::DialectAttribute(path) => {
                only = Some(path);
                AttrKind::Any
            }
            Holds::Successor => {
                self.errors.push(SpecError::new(field.origin, "only an op can have a successor"));
                AttrKind::Block
            }
        };
        Attribute { field, kind, only, has_other_sign }
    }

    /// Makes the names differ, and reports the keys that name no field.
    fn finish(mut self, mut fields: Vec<&mut Field>) {
        for (name, node) in self.entry.merged("field_aliases") {
            match fields.iter_mut().find(|field| field.name == name.value) {
                Some(field) => field.aliases.append(&mut self.aliases(node)),
                None => self.no_such_field(name, fields.iter().map(|field| field.name.as_str()).gather()),
            }
        }
        for (name, _) in std::mem::take(&mut self.roles) {
            if !fields.iter().any(|field| field.name == name.value) {
                self.no_such_field(&name, fields.iter().map(|field| field.name.as_str()).gather());
            }
        }
        // A class may rename a field that only some of its ops have.
        let old_names = std::mem::take(&mut self.old_names);
        for (old, _) in self.entry.authored.iter().flat_map(|table| table.items_of("rename")) {
            if !old_names.contains(&old.value) {
                self.no_such_field(old, old_names.iter().map(String::as_str).gather());
            }
        }
        generated::check_fields(&fields, self.errors);
        let claims = fields.into_iter().map(|Field { name, aliases, origin, .. }| Claim {
            name,
            aliases: Some(aliases),
            chosen: (!self.derived.contains(origin)).then_some(*origin),
        });
        names::settle(claims.gather(), "field name", "_", self.errors);
    }

    fn no_such_field(&mut self, name: &Spanned<String>, known: Vec<&str>) {
        let mut error = SpecError::new(name.origin, format!("`{}` has no field `{}`", self.entry.name(), name.value));
        if !known.is_empty() {
            error = error.help(format!("its fields are {}", known.join(", ")));
        }
        self.errors.push(error.suggest(&name.value, known));
    }
}
