//! Types, attributes, and the named constraints on types.

use super::condition::Condition;
use super::fields::{Field, Role, Spelling};
use super::output::{Hook, Lines, is_mnemonic, quoted};
use super::predicates::Translator;
use super::records::{Record, Records};
use super::{Importer, Type, cpp, format, known};

/// The C++ types of parameters, each with its kind and whether it is a list.
const PARAMETERS: [(&str, &str, bool); 12] = [
    ("Type", "Type", false),
    ("Attribute", "Attribute", false),
    ("StringRef", "String", false),
    ("StringAttr", "String", false),
    ("std::string", "String", false),
    ("bool", "Bool", false),
    ("int", "SI32", false),
    ("int32_t", "SI32", false),
    ("int64_t", "I64", false),
    // Its whole range is that of a wider number, which text spells alike.
    ("unsigned", "I64", false),
    ("ArrayRef<int64_t>", "I64", true),
    ("ArrayRef<Type>", "Type", true),
];

/// The class and the constraint of each type that has a name, but is not one that the records of `dialect` define.
pub(super) fn of_other_dialects<'a>(records: &'a Records, dialect: &str) -> Vec<(&'a str, String)> {
    let is_other =
        |it: &Record| ![dialect, "builtin"].contains(&it.dialect("dialect")) && is_mnemonic(it.text("mnemonic"));
    let defined = records.of_class("TypeDef").filter(is_other).map(|it| {
        let name = format!("{}.{}", it.dialect("dialect"), it.text("mnemonic"));
        (it.text("cppType"), name, it.dag("parameters").next().is_some())
    });
    let all = defined.chain(known::TYPES.map(|(class, name, has_parameters)| (class, name.to_owned(), has_parameters)));
    let constraint = |has_parameters| if has_parameters { "TypeKind" } else { "NamedType" };
    all.map(|(class, name, has_parameters)| (class, format!("{}<{}>", constraint(has_parameters), quoted(&name))))
        .collect()
}

impl<'a> Importer<'a> {
    fn own(&self, class: &str) -> Vec<Record<'a>> {
        let is_own =
            |record: &Record| record.dialect("dialect") == self.dialect.name && is_mnemonic(record.text("mnemonic"));
        let mut found: Vec<_> = self.records.of_class(class).filter(is_own).collect();
        found.sort_by_key(|record| record.text("mnemonic"));
        found
    }

    pub(super) fn import_types(&mut self) {
        for record in self.own("TypeDef") {
            let (class, mnemonic) = (record.text("cppClassName"), record.text("mnemonic"));
            let key = self.constraint_names.key(class.strip_suffix("Type").unwrap_or(class), "Type");
            let (syntax, out) = (self.syntax(record), &mut self.types);
            out.table(&format!("type.{key}"), &format!("!{}.{mnemonic}", self.dialect.name), record.text("summary"));
            out.set("mnemonic", mnemonic);
            let parameters = match syntax {
                Ok((fields, format)) => write_syntax(out, record, &fields, &format),
                Err(what) => {
                    out.line("operands = [{ name = \"text\", kind = \"String\", quantifier = \"?\" }]".to_owned());
                    out.set("format", "verbatim($text)");
                    out.gap(&what, Hook::Definition);
                    Vec::new()
                }
            };
            self.dialect.types.push(Type { record, key, parameters });
        }
    }

    pub(super) fn import_attributes(&mut self) {
        let mut names = super::Names::default();
        for record in self.own("AttrDef") {
            let subject = format!("#{}.{}", self.dialect.name, record.text("mnemonic"));
            let syntax = match record.record("enum").filter(|_| record.is("EnumAttr")) {
                Some(enumeration) if self.enumeration(enumeration, Some(record)).is_some() => continue,
                Some(_) => Err("the spelling of its enumerants".to_owned()),
                None => self.syntax(record),
            };
            match syntax {
                Ok((fields, format)) => {
                    let class = record.text("cppClassName");
                    let key = names.key(class.strip_suffix("Attr").unwrap_or(class), "Attribute");
                    self.attributes.table(&format!("attribute.{key}"), &subject, record.text("summary"));
                    self.attributes.set("mnemonic", record.text("mnemonic"));
                    write_syntax(&mut self.attributes, record, &fields, &format);
                    self.attribute_keys.insert(record.name, key);
                }
                Err(what) => {
                    self.header.about(&subject);
                    self.header.gap(&format!("{what} of {subject}"), Hook::Definition);
                }
            }
        }
    }

    /// The parameters and the format of a type or an attribute, or what in them is only C++.
    fn syntax(&self, record: Record<'a>) -> Result<(Vec<Field<'a>>, String), String> {
        if record.flag("hasCustomAssemblyFormat") {
            return Err("the parser and the printer".to_owned());
        }
        let (mut names, mut fields) = (Field::names(), Vec::new());
        for parameter in record.dag("parameters") {
            let text = |key| parameter.record.map_or("", |record| record.text(key));
            let class = cpp::normal(parameter.record.map_or(parameter.text, |record| record.text("cppType")));
            let is_optional = parameter.record.is_some_and(|record| record.is("OptionalParameter"));
            let is_usual = text("parser").is_empty()
                && (is_optional || text("defaultValue").is_empty())
                && !parameter.record.is_some_and(|record| record.is("AttributeSelfTypeParameter"));
            let known = PARAMETERS.iter().find(|(known, ..)| *known == class && is_usual);
            let &(_, kind, is_list) = known.ok_or_else(|| format!("the parameter `{}`", parameter.name))?;
            let mut field = Field::new(parameter.name, Role::Attribute, &mut names);
            field.kind = kind.to_owned();
            (field.quantifier, field.spelling) = if is_list {
                ("*", Spelling::In("bare"))
            } else {
                (if is_optional { "?" } else { "" }, Spelling::Plain)
            };
            fields.push(field);
        }
        let format = format::translate(record.text("assemblyFormat"), &fields, &self.dialect, false)?.format;
        if !fields.is_empty() && !is_accepted(record, &fields, &format) {
            return Err("the format".to_owned());
        }
        Ok((fields, format))
    }

    /// The constraint that says what `record` does, as far as that is not C++. Nothing if it allows every type.
    pub(super) fn constraint(&mut self, record: Record<'a>) -> Option<String> {
        if let Some(known) = self.constraint_keys.get(record.name) {
            return known.clone();
        }
        let mut translator = Translator::new(&self.dialect, "self", &[]);
        let (condition, unknown) = (translator.predicate_of(record), translator.unknown);
        self.widths.extend(translator.widths);
        let summary = record.text("summary");
        let text = match &condition {
            Condition::Constant(true) => None,
            Condition::Is(term, choices) if term == "self" => Some(choices.join(" | ")),
            _ => {
                let words = summary.split_whitespace().take(5).collect::<Vec<_>>().join(" ");
                let key = self.constraint_names.key(record.short_name().unwrap_or(&words), "Kind");
                let phrase = if summary.is_empty() { String::new() } else { format!("of the kind \"{summary}\"") };
                self.constraints.table(&format!("constraint.{key}"), record.name, &phrase);
                self.constraints.checks("rules", &condition.rules());
                Some(key)
            }
        };
        let subject = format!("the constraint \"{summary}\"");
        self.header.about(self.dialect.name);
        self.header.unknown(&subject, &unknown);
        self.constraint_keys.insert(record.name, text.clone());
        text
    }

    /// Defines `I32` and its kin, as far as they have been named.
    pub(super) fn define_widths(&mut self) {
        for width in &self.widths {
            self.constraints.table(&format!("constraint.I{width}"), "", &format!("a signless {width}-bit integer"));
            self.constraints.set("is", &format!("UInt<{width}>"));
            self.constraints.line(format!("rules = [{}]", quoted("self is TypeKind<signless>")));
        }
    }
}

/// Writes the parameters and the format, and returns the names of the parameters.
fn write_syntax(out: &mut Lines, record: Record<'_>, fields: &[Field<'_>], format: &str) -> Vec<String> {
    out.tables("operands", fields.iter().map(Field::toml).collect());
    if !format.is_empty() {
        out.set("format", format);
    }
    if record.flag("genVerifyDecl") {
        out.gap("its verifier", Hook::Verify);
    }
    fields.iter().map(|field| field.name.clone()).collect()
}

/// Whether the checker takes a type with these parameters and this format. One that it refuses must be opaque from
/// the start, since other specs depend on that.
fn is_accepted(record: Record<'_>, fields: &[Field<'_>], format: &str) -> bool {
    let (mut lines, mut specs) = (Lines::default(), opsmith_op_defs::Specs::new());
    write_syntax(&mut lines, record, fields, format);
    let body: Vec<String> = lines.all.iter().map(|line| line.text()).collect();
    let text = format!("format_version = 2\ndialect = \"trial\"\n[type.Trial]\n{}", body.join("\n"));
    specs.add_toml("trial", &text, opsmith_op_defs::Layer::Imported);
    !format.is_empty() && specs.check().is_ok()
}
