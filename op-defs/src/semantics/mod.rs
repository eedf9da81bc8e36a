//! Compiles what an op does: `value`, `undefined_when`, `update`, `identity`, `effects` and `rewrites`.

mod domains;
mod effects;
mod library;
mod rewrites;
mod tokens;
mod value;

use opsmith_lean::{Collection, Gather};
use opsmith_tables::Semantics;
use opsmith_tables::named::{keep, keep_list, keep_text};

use self::tokens::Tokens;
use crate::model::{AttrKind, Category, Definition, Dialect, Enum};
use crate::{Spanned, SpecError};

/// What an op does, as written.
#[derive(Clone, Debug, Default)]
pub struct Behavior {
    /// The expression for its results.
    pub value: Option<Spanned<String>>,
    /// The condition under which they are undefined.
    pub undefined_when: Option<Spanned<String>>,
    /// The expression for the next state of the memory or the running total that it works on.
    pub update: Option<Spanned<String>>,
    /// What a running total starts from.
    pub identity: Option<Spanned<String>>,
    /// What else it does, if the spec says.
    pub effects: Option<Spanned<Vec<Spanned<String>>>>,
    /// Patterns, each with what may replace it.
    pub rewrites: Vec<Spanned<String>>,
}

/// Gives each op of `dialect` its [`Definition::semantics`].
pub(crate) fn compile(dialect: &mut Dialect, base: Option<&Dialect>, errors: &mut Vec<SpecError>) {
    let ops = rewrites::Ops::new(dialect, base);
    let mut compiled = Vec::new();
    for definition in &dialect.definitions {
        let semantics = compile_one(Subject { definition, dialect, base }, &ops, errors);
        compiled.push((semantics != Semantics::BLANK).then(|| keep(semantics)));
    }
    for (definition, semantics) in dialect.definitions.iter_mut().zip(compiled) {
        definition.semantics = semantics;
    }
}

fn compile_one(subject: Subject<'_>, ops: &rewrites::Ops<'_>, errors: &mut Vec<SpecError>) -> Semantics {
    let Definition { behavior, hooks, category, results, .. } = subject.definition;
    let Behavior { value, undefined_when, update, identity, effects, rewrites } = behavior;
    let mut semantics = Semantics::BLANK;
    if *category != Category::Op {
        let texts = [value, undefined_when, update, identity, &hooks.evaluate, &hooks.fold, &hooks.canonicalize]
            .into_iter()
            .flatten();
        let first = texts.chain(rewrites).map(|text| text.origin).chain(effects.iter().map(|it| it.origin)).next();
        errors.add_all(first.map(|origin| SpecError::new(origin, "only an op can say what it does")));
        return semantics;
    }
    let mistakes = [
        (value, results.is_empty(), "an op with no result has no `value`"),
        (undefined_when, value.is_none(), "`undefined_when` needs a `value`"),
        (identity, update.is_none(), "`identity` needs an `update`"),
        (value, identity.is_some(), "an op with an `identity` gives its running total, so it has no `value`"),
        (
            update,
            !results.is_empty() && value.is_none() && identity.is_none(),
            "`update` needs a `value` or an `identity` for the result",
        ),
        (update, effects.as_ref().is_some_and(|it| it.value.is_empty()), "an op with an `update` has effects"),
    ];
    match mistakes.into_iter().find_map(|(key, is_wrong, message)| Some((key.as_ref().filter(|_| is_wrong)?, message)))
    {
        Some((key, message)) => errors.push(SpecError::new(key.origin, message)),
        None => errors.add_all(value::compile(subject, &mut semantics).err()),
    }
    let is_computed = value.is_some() && update.is_none() || hooks.evaluate.is_some();
    if let Some(first) = effects.as_ref().and_then(|list| list.value.first()).filter(|_| is_computed) {
        let error = SpecError::new(first.origin, "an op that has a value has no effects");
        errors.push(error.help("its results follow from its operands alone, so it is folded, merged and moved"));
    }
    if is_computed || effects.is_some() {
        let texts = effects.iter().flat_map(|list| &list.value);
        semantics.effects = Some(each(texts, errors, |text| effects::compile(subject, text)));
    }
    semantics.rewrites = each(rewrites.iter(), errors, |text| rewrites::compile(subject.definition, ops, text));
    semantics
}

fn each<'a, T: opsmith_tables::Link>(
    texts: impl Iterator<Item = &'a Spanned<String>>,
    errors: &mut Vec<SpecError>,
    compile: impl Fn(&Spanned<String>) -> Result<T, SpecError>,
) -> &'static [T] {
    let mut compiled = Vec::new();
    for text in texts {
        match compile(text) {
            Ok(item) => compiled.push(item),
            Err(error) => errors.push(error),
        }
    }
    keep_list(compiled)
}

/// The op that is being compiled, and where its enums are.
#[derive(Clone, Copy)]
struct Subject<'a> {
    definition: &'a Definition,
    dialect: &'a Dialect,
    base: Option<&'a Dialect>,
}

impl<'a> Subject<'a> {
    fn operand(self, name: &str) -> Option<u8> {
        self.definition.operands.iter().position(|it| it.field.name == name)?.try_into().ok()
    }

    fn attribute(self, name: &str) -> Option<u8> {
        self.definition.attributes.iter().position(|it| it.field.name == name)?.try_into().ok()
    }

    fn read_operand(self, tokens: &mut Tokens<'_>) -> Result<u8, SpecError> {
        let (name, origin) = tokens.name("an operand")?;
        let names = self.definition.operands.iter().map(|it| &*it.field.name);
        let unknown = || SpecError::new(origin, format!("there is no operand `{name}`")).suggest(name, names);
        self.operand(name).ok_or_else(unknown)
    }

    fn read_attribute(self, tokens: &mut Tokens<'_>) -> Result<u8, SpecError> {
        let (name, origin) = tokens.name("an attribute")?;
        let names = self.definition.attributes.iter().map(|it| &*it.field.name);
        let unknown = || SpecError::new(origin, format!("there is no attribute `{name}`")).suggest(name, names);
        self.attribute(name).ok_or_else(unknown)
    }

    /// Reads `(field)` or `(field, Enumerant)`, which follows `has`.
    fn read_has(self, tokens: &mut Tokens<'_>) -> Result<(u8, &'static str), SpecError> {
        tokens.expect("(")?;
        let field = self.read_attribute(tokens)?;
        if tokens.eat(")") {
            return Ok((field, ""));
        }
        tokens.expect(",")?;
        let (name, origin) = tokens.name("an enumerant")?;
        tokens.expect(")")?;
        let attribute = &self.definition.attributes[usize::from(field)];
        let AttrKind::Enum(of) = &attribute.kind else {
            return Err(SpecError::new(origin, format!("`{}` holds no enumerant", attribute.field.name)));
        };
        // Otherwise another macro defines the enum.
        let Some(enumeration) = self.enumeration(&of.name) else { return Ok((field, keep_text(name))) };
        let mut known: Vec<_> = enumeration.enumerants.iter().gather();
        for (to, added) in &self.dialect.added_enumerants {
            if to == of {
                known.push(added);
            }
        }
        match known.iter().find(|it| it.spellings().any(|text| text == name)) {
            Some(found) => Ok((field, keep_text(&found.name))),
            None => Err(SpecError::new(origin, format!("`{}` has no enumerant `{name}`", of.name))
                .suggest(name, known.iter().map(|it| &*it.name))),
        }
    }

    fn enumeration(self, name: &str) -> Option<&'a Enum> {
        let is_named = |it: &&Enum| it.name == name;
        self.dialect.enums.iter().find(is_named).or_else(|| self.base?.enums.iter().find(is_named))
    }
}
