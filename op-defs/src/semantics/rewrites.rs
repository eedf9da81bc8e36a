//! Reads one rewrite.

use opsmith_lean::{Gather, LeanMap};
use opsmith_tables::named::{keep_list, keep_text};
use opsmith_tables::{PatternTerm, RewriteRule};

use super::Tokens;
use crate::check::names::vendor_first;
use crate::model::{Category, Definition, Dialect, Quantifier};
use crate::{Origin, Spanned, SpecError, outline};

/// The ops that rewrites can name.
pub(super) struct Ops<'a> {
    dialect: &'a Dialect,
    base: Option<&'a Dialect>,
    /// By set and key.
    own: LeanMap<(Option<usize>, &'a str), &'a Definition>,
}

impl<'a> Ops<'a> {
    pub(super) fn new(dialect: &'a Dialect, base: Option<&'a Dialect>) -> Self {
        let ops = dialect.definitions.iter().filter(|it| it.category == Category::Op && !it.structure);
        Ops { dialect, base, own: ops.map(|it| ((it.set, &*it.name), it)).gather() }
    }

    /// The op of these specs that `name` is the key or the mnemonic of.
    fn own(&self, set: Option<usize>, name: &str) -> Option<&'a Definition> {
        let own: &LeanMap<(Option<usize>, &str), &'a Definition> = &self.own;
        let is_spelled = |it: &&Definition| {
            it.category == Category::Op
                && (it.mnemonic == name || it.mnemonic.split_once('.').is_some_and(|(_, short)| short == name))
        };
        let by_key = own.get(&(set, name)).or_else(|| own.get(&(None, name))).copied();
        by_key.or_else(|| self.dialect.definitions.iter().find(is_spelled))
    }

    /// The mnemonic of an op that is defined elsewhere.
    fn foreign(&self, name: &str, origin: Origin) -> Result<String, SpecError> {
        let short = name.strip_prefix("spirv.").unwrap_or(name);
        let (prefix, key) = short.rsplit_once('.').map_or((None, short), |(prefix, key)| (Some(prefix), key));
        let set = self.base.and_then(|base| base.sets.iter().find(|set| Some(&*set.prefix) == prefix));
        let mut known: Vec<&str> = self.own.keys().map(|&(_, key)| key).gather();
        if self.base.is_some() && (prefix.is_none() || set.is_some()) {
            outline::add_instruction_keys(set.map(|set| &*set.name), &mut known);
            if known.contains(&key) {
                return Ok(format!("spirv.{}", if set.is_some() { short.to_owned() } else { vendor_first(key) }));
            }
        }
        // Other macros and other dialects cannot be seen from here. The rewrite checker looks for these.
        if name.contains('.') && set.is_none() && (self.dialect.open_names || !name.starts_with(&self.dialect.name)) {
            return Ok(name.to_owned());
        }
        let error = SpecError::new(origin, format!("there is no op `{name}`"));
        Err(error.help("name an op that is defined elsewhere as text does, with its dialect").suggest(key, known))
    }
}

pub(super) fn compile(owner: &Definition, ops: &Ops<'_>, text: &Spanned<String>) -> Result<RewriteRule, SpecError> {
    let mut parser = Parser { owner, ops, tokens: Tokens::new(text), variables: Vec::new(), terms: Vec::new() };
    let start = parser.tokens.origin();
    let pattern = parser.side(true)?;
    if !matches!(pattern[0], PatternTerm::Op(name, _) if name == owner.mnemonic) {
        return Err(SpecError::new(start, format!("a rewrite of `{0}` must start with `{0}(`", owner.name)));
    }
    parser.tokens.expect("->")?;
    let replacement = parser.side(false)?;
    parser.tokens.expect_end()?;
    let as_built =
        |term: &PatternTerm| if let PatternTerm::Constant(it) = *term { PatternTerm::Variable(it) } else { *term };
    if pattern.iter().map(as_built).eq(replacement.iter().copied()) {
        return Err(SpecError::new(text.origin, "the rewrite changes nothing, so it would never end"));
    }
    Ok(RewriteRule {
        text: keep_text(&text.value),
        variables: keep_text(&parser.variables.join(" ")),
        pattern,
        replacement,
    })
}

struct Parser<'a> {
    owner: &'a Definition,
    ops: &'a Ops<'a>,
    tokens: Tokens<'a>,
    variables: Vec<&'a str>,
    terms: Vec<PatternTerm>,
}

impl<'a> Parser<'a> {
    fn side(&mut self, is_pattern: bool) -> Result<&'static [PatternTerm], SpecError> {
        self.term(is_pattern)?;
        Ok(keep_list(std::mem::take(&mut self.terms)))
    }

    fn term(&mut self, is_pattern: bool) -> Result<(), SpecError> {
        if let Some(literal) = self.tokens.literal()? {
            self.terms.push(PatternTerm::Literal(literal));
            return Ok(());
        }
        let is_constant = is_pattern && self.tokens.eat("const");
        let (name, origin) = self.tokens.name("an op, a variable or a number")?;
        if !is_constant && self.tokens.eat("(") {
            return self.op(name, origin, is_pattern);
        }
        if is_pattern && !self.variables.contains(&name) {
            check_limit(self.variables.len(), "variables", origin)?;
            self.variables.push(name);
        }
        let Some(index) = self.variables.iter().position(|known| *known == name) else {
            let error = SpecError::new(origin, format!("the pattern has no variable `{name}`"));
            return Err(error.suggest(name, self.variables.iter().copied()));
        };
        self.terms.push(if is_constant { PatternTerm::Constant } else { PatternTerm::Variable }(index as u8));
        Ok(())
    }

    fn op(&mut self, name: &str, origin: Origin, is_pattern: bool) -> Result<(), SpecError> {
        check_limit(self.terms.iter().filter(|it| matches!(it, PatternTerm::Op(..))).count(), "ops a side", origin)?;
        let own = self.ops.own(self.owner.set, name);
        let mnemonic = own.map_or_else(|| self.ops.foreign(name, origin), |it| Ok(it.mnemonic.clone()))?;
        let (position, mut count) = (self.terms.len(), 0);
        self.terms.push(PatternTerm::Op("", 0));
        while count == 0 || self.tokens.eat(",") {
            check_limit(count, "operands an op", origin)?;
            self.term(is_pattern)?;
            count += 1;
        }
        self.tokens.expect(")")?;
        self.terms[position] = PatternTerm::Op(keep_text(&mnemonic), count as u8);
        own.map_or(Ok(()), |it| {
            check_fields(it, count).map_err(|fault| SpecError::new(origin, format!("`{name}` {fault}")))
        })
    }
}

fn check_limit(so_far: usize, what: &str, origin: Origin) -> Result<(), SpecError> {
    if so_far < RewriteRule::LIMIT {
        return Ok(());
    }
    Err(SpecError::new(origin, format!("a rewrite may have at most {} {what}", RewriteRule::LIMIT)))
}

fn check_fields(op: &Definition, count: usize) -> Result<(), String> {
    let is_plain = op.results.len() == 1
        && op.regions.is_empty()
        && op.successors.is_empty()
        && op.operands.iter().all(|it| it.field.quantifier == Quantifier::One)
        && op.attributes.iter().all(|it| it.field.quantifier != Quantifier::One);
    match op.operands.len() {
        _ if !is_plain => Err("cannot be in a rewrite, whose ops have one result, a fixed number of operands, \
                               and no region, successor or required attribute; use a `canonicalize` hook"
            .to_owned()),
        wanted if wanted != count => Err(format!("takes {wanted} operands, but is given {count}")),
        _ => Ok(()),
    }
}
