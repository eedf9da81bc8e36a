//! Types and attributes.

use opsmith_op_defs::{Layer, Specs};

use super::fields::{Field, Role, Spelling, can_be_default};
use super::output::{Hook, Line, Lines, Names, is_mnemonic};
use super::records::{DagArgument, Record};
use super::{Importer, Type, cpp, enums, format, predicates, traits};

/// The C++ types of parameters, each with its kind and whether it is a list.
const PARAMETERS: [(&str, &str, bool); 20] = [
    ("Type", "Type", false),
    ("Attribute", "Attribute", false),
    ("ArrayAttr", "Attribute", false),
    ("DictionaryAttr", "Attribute", false),
    ("FlatSymbolRefAttr", "Attribute", false),
    ("IntegerAttr", "Attribute", false),
    ("SymbolRefAttr", "Attribute", false),
    ("StringRef", "String", false),
    ("StringAttr", "String", false),
    ("std::string", "String", false),
    ("bool", "Bool", false),
    ("BoolAttr", "Bool", false),
    ("int", "SI32", false),
    ("int32_t", "SI32", false),
    ("int64_t", "I64", false),
    // The whole range of each is that of a wider number, which text spells alike.
    ("unsigned", "I64", false),
    ("uint32_t", "I64", false),
    ("ArrayRef<unsigned>", "I64", true),
    ("ArrayRef<int64_t>", "I64", true),
    ("ArrayRef<Type>", "Type", true),
];

/// The parameters and the format of a type or an attribute, or what in them is only C++.
type Syntax<'a> = Result<(Vec<Field<'a>>, String), String>;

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
            write_syntax(out, record, &syntax);
            if traits::all_of(record).iter().any(|it| it.text("cppInterfaceName") == "ShapedType") {
                out.line("traits = [\"HiddenShape\"]".to_owned());
            }
            let parameters = syntax.into_iter().flat_map(|(fields, _)| fields).map(|field| field.name).collect();
            self.dialect.types.push(Type { record, key, parameters });
        }
    }

    pub(super) fn import_attributes(&mut self) {
        let mut names = Names::default();
        for record in self.own("AttrDef") {
            let subject = format!("#{}.{}", self.dialect.name, record.text("mnemonic"));
            let syntax = match record.record("enum").filter(|_| record.is("EnumAttr")) {
                Some(enumeration) if self.enumeration(enumeration, Some(record)).is_some() => continue,
                Some(_) => Err("the spelling of its enumerants".to_owned()),
                None => self.syntax(record),
            };
            // Its text is all that is known of any other, and a type may follow that.
            let has_own_type = record.dag("parameters").filter_map(|it| it.record).any(is_self_type);
            if let Some(what) = syntax.as_ref().err().filter(|_| has_own_type || !is_in_brackets(record)) {
                self.header.about(&subject);
                self.header.gap(&format!("{what} of {subject}"), Hook::Definition);
                continue;
            }
            let class = record.text("cppClassName");
            let key = names.key(class.strip_suffix("Attr").unwrap_or(class), "Attribute");
            self.attributes.table(&format!("attribute.{key}"), &subject, record.text("summary"));
            self.attributes.set("mnemonic", record.text("mnemonic"));
            write_syntax(&mut self.attributes, record, &syntax);
            self.attribute_keys.insert(record.name, key);
        }
    }

    fn syntax(&mut self, record: Record<'a>) -> Syntax<'a> {
        if record.flag("hasCustomAssemblyFormat") {
            return Err("the parser and the printer".to_owned());
        } else if !record.text("assemblyFormat").is_empty() && !is_in_brackets(record) {
            return Err("a format that is not in angle brackets".to_owned());
        }
        let (mut names, mut fields) = (Field::names(), Vec::new());
        for parameter in record.dag("parameters") {
            let field = self.parameter(&parameter, &mut names);
            fields.push(field.ok_or_else(|| format!("the parameter `{}`", parameter.name))?);
        }
        let format = format::translate(record.text("assemblyFormat"), &fields, &self.dialect, false)?.format;
        let is_plain = fields.is_empty();
        let syntax = Ok((fields, format));
        if is_plain || self.is_accepted(record, &syntax) { syntax } else { Err("the format".to_owned()) }
    }

    fn parameter(&mut self, parameter: &DagArgument<'a>, names: &mut Names) -> Option<Field<'a>> {
        let text = |key| parameter.record.map_or("", |record| record.text(key));
        let is = |class| parameter.record.is_some_and(|record| record.is(class));
        let class = cpp::normal(parameter.record.map_or(parameter.text, |record| record.text("cppType")));
        let default = Some(text("defaultValue")).filter(|text| !text.is_empty() && !is("OptionalParameter"));
        let mut field = Field::new(parameter.name, Role::Attribute, names);
        field.quantifier = if is("OptionalParameter") { "?" } else { "" };

        if let Some(enumeration) =
            self.enum_of_class(&class).filter(|_| text("parser").is_empty() || is("EnumParameter"))
        {
            (field.kind, field.spelling) = (self.enumeration(enumeration, None)?, Spelling::In("bare"));
            if let Some(value) = default {
                field.set_default(enums::text_of(enumeration, value)?);
            }
            return Some(field);
        }
        let known = PARAMETERS.iter().find(|(known, ..)| *known == class).map(|&(_, kind, is_list)| (kind, is_list));
        let (kind, is_list) = known.or(predicates::is_builtin_type(&class).then_some(("Type", false)))?;
        field.kind = kind.to_owned();
        if is_list {
            (field.quantifier, field.spelling) = ("*", Spelling::In("bare"));
        }
        if let Some(value) = default {
            field.set_default(Some(value).filter(|value| !is_list && can_be_default(kind, value))?);
        }
        (text("parser").is_empty() && !parameter.record.is_some_and(is_self_type)).then_some(field)
    }

    /// The enum that is this C++ class, unless it is a mask, whose separators a format could take for its own.
    fn enum_of_class(&self, class: &str) -> Option<Record<'a>> {
        let is_named = |it: &Record| {
            class.ends_with(it.text("className"))
                && cpp::names(
                    class,
                    self.dialect.namespace,
                    &format!("{}::{}", it.text("cppNamespace"), it.text("className")),
                )
        };
        self.records.of_class("EnumInfo").find(is_named).filter(|&it| !enums::is_mask(it))
    }

    /// Whether the checker takes a type with this syntax. One that it refuses must be opaque from the start, since
    /// other specs depend on that.
    fn is_accepted(&self, record: Record<'_>, syntax: &Syntax<'_>) -> bool {
        let (mut lines, mut specs) = (Lines::default(), Specs::new());
        lines.table("type.Trial", "", "");
        write_syntax(&mut lines, record, syntax);
        let has_enums =
            syntax.iter().flat_map(|(fields, _)| fields).any(|it| self.enum_keys.values().any(|key| *key == it.kind));
        let body: Vec<String> =
            lines.all.iter().chain(self.enums.all.iter().filter(|_| has_enums)).map(Line::text).collect();
        specs.add_toml(
            "trial",
            &format!("format_version = 2\ndialect = \"trial\"\n{}", body.join("\n")),
            Layer::Imported,
        );
        !record.text("assemblyFormat").is_empty() && specs.check().is_ok()
    }
}

fn is_self_type(parameter: Record<'_>) -> bool {
    parameter.is("AttributeSelfTypeParameter")
}

/// Whether its format is all in `<` and `>`. MLIR writes any other as `!dialect<name ...>`, which is kept as text.
fn is_in_brackets(record: Record<'_>) -> bool {
    let format = cpp::normal(record.text("assemblyFormat"));
    let inner = format.strip_prefix('(').and_then(|rest| rest.strip_suffix(")?")).unwrap_or(&format);
    inner.starts_with("`<`") && inner.ends_with("`>`")
}

/// Writes the parameters and the format, or else that all after the name is kept as text.
fn write_syntax(out: &mut Lines, record: Record<'_>, syntax: &Syntax<'_>) {
    match syntax {
        Ok((fields, format)) => {
            out.tables("operands", fields.iter().map(Field::toml).collect());
            if !format.is_empty() {
                out.set("format", format);
            }
            if record.flag("genVerifyDecl") {
                out.gap("its verifier", Hook::Verify);
            }
        }
        Err(what) => {
            out.line("operands = [{ name = \"text\", kind = \"String\", quantifier = \"?\" }]".to_owned());
            out.set("format", "verbatim($text)");
            out.gap(what, Hook::Definition);
        }
    }
}
