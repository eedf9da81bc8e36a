//! Ops.

use super::fields::{Field, Role};
use super::format::Translated;
use super::output::{Hook, Lines, Names, one_line, quoted, quoted_list};
use super::predicates::Translator;
use super::records::Record;
use super::{Importer, cpp, effects, format, traits};

impl<'a> Importer<'a> {
    pub(super) fn import_ops(&mut self) -> (Lines, usize) {
        let mut ops: Vec<_> =
            self.records.of_class("Op").filter(|op| op.dialect("opDialect") == self.dialect.name).collect();
        ops.sort_by_key(|op| op.text("opName"));
        let (mut names, mut out) = (Names::default(), Lines::default());
        for &op in &ops {
            let mnemonic = op.text("opName");
            let key =
                names.key(op.short_name().map_or(mnemonic, |class| class.strip_suffix("Op").unwrap_or(class)), "Op");
            out.table(&format!("op.{key}"), &format!("{}.{mnemonic}", self.dialect.name), op.text("summary"));
            out.set("mnemonic", mnemonic);
            self.op(op, &mut out);
        }
        (out, ops.len())
    }

    fn op(&mut self, op: Record<'a>, out: &mut Lines) {
        let (mut all_traits, mut fields) = (traits::all_of(op), self.fields(op));
        let effects = effects::of(&all_traits, &fields);
        let only_computes = effects.as_ref().is_some_and(|all| all.iter().all(|effect| effect == "pinned"));
        if let Some(at) = all_traits.iter().position(|&it| traits::class_of(it) == "BranchOpInterface::Trait")
            && only_computes
            && link_successors(&mut fields, op.text("assemblyFormat"))
        {
            all_traits.remove(at);
        }
        let has_trait = |class: &str| all_traits.iter().any(|&it| traits::class_of(it) == class);
        let tables =
            |roles: &[Role]| fields.iter().filter(|field| roles.contains(&field.role)).map(Field::toml).collect();
        out.tables("operands", tables(&[Role::Operand, Role::Attribute, Role::Successor]));
        out.tables("results", tables(&[Role::Result]));
        out.tables("regions", tables(&[Role::Region]));

        let mut said = self.traits(&all_traits, &fields, out);
        for field in &fields {
            self.constrain(field, &mut said.rules, out);
        }
        if only_computes && !has_trait("IsTerminator") {
            said.traits.push("Pure".to_owned());
        }
        said.traits.push("StrictMlir".to_owned());
        if fields.iter().any(|field| field.role == Role::Successor && !field.has("passes")) {
            said.traits.push("SuccessorOperandsInFields".to_owned());
        }
        said.write(out);
        if let Some(effects) = effects {
            out.attempt(format!("effects = {}", quoted_list(&effects)), "its effects", Hook::Effects);
        }

        if op.flag("hasVerifier") || op.flag("hasRegionVerifier") {
            out.gap("its verifier", Hook::Verify);
        }
        if has_trait("InferTypeOpInterface::Trait") {
            out.gap("the inference of its results", Hook::Infer);
        }
        match op.text("assemblyFormat") {
            "" if op.flag("hasCustomAssemblyFormat") => out.gap("its parser and printer", Hook::Syntax),
            "" => {}
            source => match format::translate(source, &fields, &self.dialect, true) {
                Ok(Translated { format, left_out }) => {
                    out.attempt(format!("format = {}", quoted(&format)), "its format", Hook::Syntax);
                    for what in left_out {
                        out.gap(&format!("{what} in its format"), Hook::Clause);
                    }
                }
                Err(what) => out.gap(&format!("{what} in its format"), Hook::Syntax),
            },
        }
    }

    fn fields(&mut self, op: Record<'a>) -> Vec<Field<'a>> {
        let (mut fields, mut grouped, mut names) = (Vec::<Field>::new(), Vec::new(), Field::names());
        let lists = [
            ("arguments", Role::Operand),
            ("successors", Role::Successor),
            ("results", Role::Result),
            ("regions", Role::Region),
        ];
        for (argument, role) in
            lists.into_iter().flat_map(|(key, role)| op.dag(key).map(move |argument| (argument, role)))
        {
            let Some(outer) = argument.record else { continue };
            let record = outer.record("constraint").filter(|_| outer.is("OpVariable")).unwrap_or(outer);
            let role = if role == Role::Operand && !record.is("TypeConstraint") { Role::Attribute } else { role };
            let mut field = Field::new(argument.name, role, &mut names);
            match role {
                Role::Operand | Role::Result => field.hold_values(record),
                Role::Attribute if record.is("Property") => self.hold_property(&mut field, record),
                Role::Attribute => self.hold_attribute(&mut field, record),
                Role::Region => field.hold_blocks(record),
                Role::Successor => {
                    (field.kind, field.quantifier) =
                        ("Successor".to_owned(), if record.is("VariadicSuccessor") { "*" } else { "" })
                }
            }
            if outer.is("OpVariable") && !outer.text("summary").is_empty() {
                field.set("summary", &one_line(outer.text("summary")));
            }
            field.effects = outer.records("decorators").collect();
            grouped.extend(record.is("VariadicOfVariadic").then(|| (fields.len(), record.text("segmentAttrName"))));
            fields.push(field);
        }
        for (position, sizes) in grouped {
            if let Some(name) = fields
                .iter()
                .find(|field| field.ods_name == sizes && field.quantifier == "*")
                .map(|field| field.name.clone())
            {
                fields[position].set("groups", &name);
            }
        }
        fields
    }

    /// Says what the constraint of `field` does beyond its kind.
    fn constrain(&mut self, field: &Field<'a>, rules: &mut Vec<String>, out: &mut Lines) {
        let (Some(record), what) = (field.constraint, format!("the constraint on `{}`", field.name)) else { return };
        let mut translator = Translator::new(&self.dialect, &field.name, &[]);
        match field.role {
            Role::Operand | Role::Result => {
                if let Some(constraint) = self.constraint(record) {
                    out.attempt(format!("types.{} = {}", field.name, quoted(&constraint)), &what, Hook::Verify);
                }
                // A constraint that names one type gives that by itself, so only a type with parts needs saying.
                let built = Translator::new(&self.dialect, "", &[]).term(&cpp::normal(record.text("builderCall")));
                if let Some(ty) = built.filter(|ty| ty.ends_with(')') && !ty.ends_with("()")) {
                    let what = format!("the usual type of `{}`", field.name);
                    out.attempt(format!("defaults.{} = {}", field.name, quoted(&ty)), &what, Hook::Infer);
                }
                return;
            }
            Role::Attribute => {
                let confinements = record.chain("baseAttr").flat_map(|layer| layer.records("attrConstraints"));
                let conditions: Vec<_> = confinements.map(|confinement| translator.predicate_of(confinement)).collect();
                // Rules read a narrow integer without its sign, and no length of an `array<...>`.
                if field.kind != "Attribute" {
                    rules.extend(conditions.iter().flat_map(|condition| condition.rules()));
                } else if !conditions.is_empty() {
                    return out.gap(&what, Hook::Verify);
                }
            }
            _ => _ = translator.predicate_of(record),
        }
        out.unknown(&what, &translator.unknown);
    }
}

/// Says which operands each successor is passed. In MLIR that is a method, so it is taken only from a pure branch whose
/// format has each successor's operands right after it.
fn link_successors(fields: &mut [Field<'_>], format: &str) -> bool {
    let is_name = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let mentions: Vec<&str> =
        format.split('$').skip(1).filter_map(|rest| rest.split(|it| !is_name(it)).next()).collect();
    let passed_to = |successor: &Field<'_>| {
        let next = mentions.iter().skip_while(|&&name| name != successor.ods_name).nth(1)?;
        let values = fields.iter().find(|it| it.ods_name == *next && it.is_operand() && it.quantifier == "*")?;
        (values.has("groups") == (successor.quantifier == "*")).then(|| values.name.clone())
    };
    let successors = fields.iter().filter(|field| field.role == Role::Successor);
    let Some(passed) = successors.map(passed_to).collect::<Option<Vec<_>>>() else { return false };
    let successors = fields.iter_mut().filter(|field| field.role == Role::Successor);
    successors.zip(passed).for_each(|(successor, values)| successor.set("passes", &values));
    true
}
