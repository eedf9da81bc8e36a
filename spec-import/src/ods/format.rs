//! Rewrites a declarative assembly format as one of ours that spells the same text.

use super::fields::{Field, Role, Spelling};
use super::{Dialect, cpp};

/// The format for `source`, or what in it has no equal.
pub(super) fn translate(
    source: &str,
    fields: &[Field<'_>],
    dialect: &Dialect<'_>,
    is_op: bool,
) -> Result<String, String> {
    let mut writer = Writer { rest: source.trim(), fields, dialect, is_op, open: Vec::new(), out: String::new() };
    while !writer.rest.is_empty() {
        writer.token()?;
        writer.rest = writer.rest.trim_start();
    }
    Ok(writer.out)
}

struct Writer<'s, 'a> {
    rest: &'s str,
    fields: &'s [Field<'a>],
    dialect: &'s Dialect<'a>,
    is_op: bool,
    /// The directives whose parentheses are open. A group has no name.
    open: Vec<&'s str>,
    out: String,
}

impl<'s, 'a> Writer<'s, 'a> {
    fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_word(&mut self) -> &'s str {
        self.take(
            self.rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '-').unwrap_or(self.rest.len()),
        )
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.trim_start().strip_prefix(text).inspect(|rest| self.rest = rest).is_some()
    }

    fn write(&mut self, text: &str) {
        let hugs = self.out.is_empty() || self.out.ends_with(['(', ':']) || text.starts_with([')', '^', '?', ',', ':']);
        self.out.extend([if hugs { "" } else { " " }, text]);
    }

    fn field(&self, name: &str) -> Result<&'s Field<'a>, String> {
        self.fields.iter().find(|field| field.ods_name == name).ok_or_else(|| format!("`${name}`"))
    }

    fn token(&mut self) -> Result<(), String> {
        if self.eat("$") {
            let name = self.take_word();
            return self.variable(self.field(name)?);
        }
        let length = match self.rest.chars().next().unwrap_or_default() {
            '`' => self.rest[1..].find('`').ok_or("a literal with no end")? + 2,
            '(' => {
                self.open.push("");
                1
            }
            ')' => {
                self.open.pop();
                1
            }
            first if first.is_ascii_alphabetic() => return self.directive(),
            other => other.len_utf8(),
        };
        let token = self.take(length);
        self.write(token);
        Ok(())
    }

    fn directive(&mut self) -> Result<(), String> {
        let name = self.take_word();
        let counts_operands =
            self.fields.iter().filter(|field| field.is_operand() && !field.quantifier.is_empty()).count() < 2;
        let is_plain = |field: &Field| field.spelling == Spelling::Plain;
        match name {
            "custom" => return self.custom(),
            "prop-dict" => return Err("`prop-dict`".to_owned()),
            "operands" if self.open.is_empty() && !counts_operands => {
                return Err("`operands` of several sizes".to_owned());
            }
            "params" if !self.fields.iter().all(is_plain) => return Err("`params`".to_owned()),
            "type" if let Some(field) = self.stripped_type() => self.write(&format!("stripped(type(${}))", field.name)),
            "type" | "functional-type" | "qualified" | "oilist" | "struct" if self.eat("(") => {
                self.open.push(name);
                self.write(&format!("{name}("));
            }
            _ => self.write(name),
        }
        Ok(())
    }

    /// Takes `($x)` if MLIR leaves out the name of that field's type.
    fn stripped_type(&mut self) -> Option<&'s Field<'a>> {
        let (name, rest) = self.rest.trim_start().strip_prefix("($")?.split_once(')')?;
        let field = self.field(name).ok().filter(|field| field.quantifier.is_empty())?;
        let is_stripped = self.open.iter().all(|open| open.is_empty())
            && self.dialect.has_parameters(&cpp::normal(field.constraint?.text("cppType")));
        is_stripped.then(|| {
            self.rest = rest;
            field
        })
    }

    fn variable(&mut self, field: &Field<'_>) -> Result<(), String> {
        let (variable, is_qualified) = (format!("${}", field.name), self.open.last() == Some(&"qualified"));
        let is_named_in_full = ["Attribute", "Type", "String"].contains(&field.kind.as_str());
        let spelled = match &field.spelling {
            _ if field.role != Role::Attribute => variable,
            Spelling::In("stripped") if is_qualified => variable,
            Spelling::Plain if !is_qualified || is_named_in_full => variable,
            Spelling::In(directive) if !is_qualified => format!("{directive}({variable})"),
            Spelling::After(keyword) => format!("`{keyword}` `` {variable}"),
            _ => return Err(format!("the spelling of `{}`", field.ods_name)),
        };
        let may_be_absent = field.role == Role::Attribute && field.quantifier == "?" && !field.has("default");
        self.write(&if may_be_absent && self.open.is_empty() { format!("({spelled}^)?") } else { spelled });
        Ok(())
    }

    fn custom(&mut self) -> Result<(), String> {
        let call = cpp::normal(self.take(self.rest.find(')').map_or(self.rest.len(), |at| at + 1)));
        let (name, arguments) = call.trim_start_matches('<').trim_end_matches(')').split_once(">(").unwrap_or_default();
        let (values, numbers, brackets) = match (name, &arguments.split(',').collect::<Vec<_>>()[..]) {
            ("DynamicIndexList", &[values, numbers] | &[values, numbers, "\"AsmParser::Delimiter::Square\""])
                if self.is_op =>
            {
                (values, numbers, ['[', ']'])
            }
            (
                "DynamicIndexList",
                &[values, numbers, "\"AsmParser::Delimiter::Paren\""]
                | &[values, numbers, "\"{}\"", "\"AsmParser::Delimiter::Paren\""],
            ) if self.is_op => (values, numbers, ['(', ')']),
            _ => return Err(format!("`custom<{name}>`")),
        };
        let [values, numbers] = [values, numbers].map(|name| self.field(name.trim_start_matches('$')));
        self.write(&format!("`{}` mixed(${}, ${}) `{}`", brackets[0], values?.name, numbers?.name, brackets[1]));
        Ok(())
    }
}
