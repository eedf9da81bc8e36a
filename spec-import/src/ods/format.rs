//! Rewrites a declarative assembly format as one of ours that spells the same text.

use super::fields::{Field, Role, Spelling};
use super::format_tree::{self, Element, Kind};
use super::{Dialect, cpp, known};

/// A format of ours.
pub(super) struct Translated {
    pub(super) format: String,
    /// What has no equal in the optional parts that it goes without.
    pub(super) left_out: Vec<String>,
}

/// Some text of a format, or what in it has no equal.
type Written = Result<String, String>;

/// Where an element stands.
#[derive(Clone, Copy, PartialEq)]
enum Place<'s> {
    Top,
    InGroup,
    /// Among the arguments of this directive.
    In(&'s str),
}

/// The format for `source`, or what in it has no equal.
pub(super) fn translate(
    source: &str,
    fields: &[Field<'_>],
    dialect: &Dialect<'_>,
    is_op: bool,
) -> Result<Translated, String> {
    let mut writer = Writer { fields, dialect, is_op, has_dictionary: false, left_out: Vec::new() };
    let format = writer.source(source, Place::Top)?;
    Ok(Translated { format, left_out: writer.left_out })
}

struct Writer<'s, 'a> {
    fields: &'s [Field<'a>],
    dialect: &'s Dialect<'a>,
    is_op: bool,
    /// `attr-dict` has been met.
    has_dictionary: bool,
    left_out: Vec<String>,
}

impl<'s, 'a> Writer<'s, 'a> {
    fn field(&self, name: &str) -> Result<&'s Field<'a>, String> {
        self.fields.iter().find(|field| field.ods_name == name).ok_or_else(|| format!("`${name}`"))
    }

    fn source(&mut self, source: &str, place: Place<'_>) -> Written {
        self.sequence(&format_tree::parse(source).ok_or("the syntax")?, place)
    }

    fn sequence(&mut self, elements: &[Element<'_>], place: Place<'_>) -> Written {
        let mut parts = elements.iter().map(|element| self.element(element, place)).collect::<Result<Vec<_>, _>>()?;
        parts.retain(|part| !part.is_empty());
        Ok(parts.join(if let Place::In(_) = place { ", " } else { " " }))
    }

    fn element(&mut self, element: &Element<'_>, place: Place<'_>) -> Written {
        let text = match &element.kind {
            Kind::Literal(text) => (*text).to_owned(),
            Kind::Code(code) => return Err(format!("`{code}`")),
            Kind::Variable(name) => self.variable(self.field(name)?, place)?,
            Kind::Directive(name, arguments) => self.directive(name, arguments, place)?,
            Kind::Custom(name, arguments) => return self.custom(name, arguments, element.is_anchor, place),
            Kind::Group(then, otherwise) if otherwise.is_empty() => {
                self.optional(then)?.map_or(String::new(), |then| format!("({then})?"))
            }
            Kind::Group(then, otherwise) => {
                format!("({}):({})?", self.sequence(then, Place::InGroup)?, self.sequence(otherwise, Place::InGroup)?)
            }
            Kind::Oilist(clauses) => {
                let kept = clauses.iter().filter_map(|clause| self.optional(clause).transpose());
                let kept = kept.collect::<Result<Vec<_>, _>>()?;
                if kept.is_empty() { String::new() } else { format!("oilist({})", kept.join(" | ")) }
            }
        };
        Ok(if element.is_anchor { text + "^" } else { text })
    }

    /// An op's format may go without an optional part. Its attributes then go in the dictionary, where MLIR reads them
    /// too, and an op that has any of its other fields gets the generic form.
    fn optional(&mut self, elements: &[Element<'_>]) -> Result<Option<String>, String> {
        let is_property =
            |kind: &Kind| matches!(kind, Kind::Variable(name) if self.field(name).is_ok_and(|it| it.is_property));
        let can_go = self.is_op && !elements.iter().any(|element| element.any(&is_property));
        match self.sequence(elements, Place::InGroup) {
            Err(what) if can_go => {
                self.left_out.push(what);
                Ok(None)
            }
            written => written.map(Some),
        }
    }

    fn directive(&mut self, name: &str, arguments: &[Element<'_>], place: Place<'_>) -> Written {
        let flexible = self.fields.iter().filter(|field| field.is_operand() && !field.quantifier.is_empty());
        let is_inner = matches!(place, Place::In(_));
        let are_plain = self.fields.iter().all(|field| field.spelling == Spelling::Plain);
        self.has_dictionary |= name.starts_with("attr-dict");
        match (name, arguments) {
            ("prop-dict", _) if self.has_dictionary => Err("`prop-dict` after `attr-dict`".to_owned()),
            ("operands", _) if !is_inner && flexible.count() > 1 => Err("`operands` of several sizes".to_owned()),
            ("params", _) if !are_plain => Err("`params`".to_owned()),
            ("type", [Element { kind: Kind::Variable(name), is_anchor: false }])
                if !is_inner && let Some(field) = self.with_stripped_type(name) =>
            {
                Ok(format!("stripped(type(${}))", field.name))
            }
            ("bare", [Element { kind: Kind::Variable(name), .. }]) => {
                let field = self.field(name)?;
                let is_enum =
                    matches!(field.spelling, Spelling::Plain | Spelling::In("bare")) && field.kind != "Attribute";
                is_enum
                    .then(|| guarded(format!("bare(${})", field.name), field, place))
                    .ok_or_else(|| "`bare`".to_owned())
            }
            ("struct", [Element { kind: Kind::Directive("params", _), .. }]) if !are_plain => {
                let all = self.fields.iter().map(|field| self.variable(field, Place::In(name)));
                Ok(format!("struct({})", all.collect::<Result<Vec<_>, _>>()?.join(", ")))
            }
            (_, []) => Ok(name.to_owned()),
            _ => Ok(format!("{name}({})", self.sequence(arguments, Place::In(name))?)),
        }
    }

    /// The field called `name`, if MLIR leaves out the name of its type.
    fn with_stripped_type(&self, name: &str) -> Option<&'s Field<'a>> {
        let field = self.field(name).ok().filter(|field| field.quantifier.is_empty())?;
        self.dialect.has_parameters(&cpp::normal(field.constraint?.text("cppType"))).then_some(field)
    }

    fn variable(&self, field: &Field<'_>, place: Place<'_>) -> Written {
        let (variable, is_qualified) = (format!("${}", field.name), place == Place::In("qualified"));
        let is_named_in_full = ["Attribute", "Type", "String"].contains(&field.kind.as_str());
        let spelled = match &field.spelling {
            _ if field.role != Role::Attribute => variable,
            Spelling::In("stripped") if is_qualified => variable,
            // Outside a group or a `struct`, MLIR may print nothing for a parameter's default.
            _ if !self.is_op && field.has("default") && place == Place::Top => {
                return Err(format!("the default of `{}`", field.ods_name));
            }
            Spelling::Plain if !is_qualified || is_named_in_full => variable,
            Spelling::In(directive) if !is_qualified => format!("{directive}({variable})"),
            Spelling::After(keyword) => format!("`{keyword}` `` {variable}"),
            _ => return Err(format!("the spelling of `{}`", field.ods_name)),
        };
        Ok(guarded(spelled, field, place))
    }

    fn custom(&mut self, name: &str, arguments: &[Element<'_>], is_anchor: bool, place: Place<'_>) -> Written {
        let (unknown, mut fields, mut strings) = (|| format!("`custom<{name}>`"), Vec::new(), Vec::new());
        for argument in arguments {
            match &argument.kind {
                Kind::Code(code) => strings.push(cpp::normal(code)),
                Kind::Variable(field) => fields.push(*field),
                Kind::Directive("type", of) if let [Element { kind: Kind::Variable(field), .. }] = of[..] => {
                    fields.push(field)
                }
                _ => return Err(unknown()),
            }
        }
        let source = known::directive(self.dialect.name, name, &fields, &strings.join(","), is_anchor);
        self.source(&source.filter(|_| self.is_op).ok_or_else(unknown)?, place).map_err(|_| unknown())
    }
}

/// What `spelled` is in a group of its own, if it needs one.
fn guarded(spelled: String, field: &Field<'_>, place: Place<'_>) -> String {
    if field.may_be_absent() && place == Place::Top { format!("({spelled}^)?") } else { spelled }
}
