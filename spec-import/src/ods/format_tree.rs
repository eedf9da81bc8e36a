//! Reads a declarative assembly format of MLIR's into a tree.

/// How deeply groups and directives may nest.
const MOST_DEPTH: usize = 32;

/// The directives that are followed by arguments.
const CALLS: [&str; 7] = ["bare", "functional-type", "mixed", "qualified", "ref", "struct", "type"];

/// One element of a format.
pub(super) struct Element<'s> {
    pub(super) kind: Kind<'s>,
    /// It is followed by `^`.
    pub(super) is_anchor: bool,
}

pub(super) enum Kind<'s> {
    /// With its backquotes.
    Literal(&'s str),
    /// C++ that is passed to a custom directive, without its quotes.
    Code(&'s str),
    Variable(&'s str),
    Directive(&'s str, Vec<Element<'s>>),
    Custom(&'s str, Vec<Element<'s>>),
    /// What stands there with its anchor, and without.
    Group(Vec<Element<'s>>, Vec<Element<'s>>),
    Oilist(Vec<Vec<Element<'s>>>),
}

impl<'s> Element<'s> {
    /// Whether it or anything in it passes `test`.
    pub(super) fn any(&self, test: &impl Fn(&Kind<'s>) -> bool) -> bool {
        let any_of = |elements: &[Element<'s>]| elements.iter().any(|element| element.any(test));
        test(&self.kind)
            || match &self.kind {
                Kind::Directive(_, arguments) | Kind::Custom(_, arguments) => any_of(arguments),
                Kind::Group(then, otherwise) => any_of(then) || any_of(otherwise),
                Kind::Oilist(clauses) => clauses.iter().any(|clause| any_of(clause)),
                _ => false,
            }
    }
}

/// Nothing if `source` is no format.
pub(super) fn parse(source: &str) -> Option<Vec<Element<'_>>> {
    let mut reader = Reader { rest: source, depth: 0 };
    reader.sequence().filter(|_| reader.rest.is_empty())
}

struct Reader<'s> {
    rest: &'s str,
    depth: usize,
}

impl<'s> Reader<'s> {
    fn eat(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(mark).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, mark: char) -> Option<()> {
        self.eat(mark).then_some(())
    }

    fn word(&mut self) -> Option<&'s str> {
        let end = self.rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '-');
        let word;
        (word, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        (!word.is_empty()).then_some(word)
    }

    fn up_to(&mut self, mark: char) -> Option<&'s str> {
        let before;
        (before, self.rest) = self.rest.split_once(mark)?;
        Some(before)
    }

    /// Commas count as spaces, since they stand only between arguments.
    fn sequence(&mut self) -> Option<Vec<Element<'s>>> {
        self.depth += 1;
        let mut elements = Vec::new();
        while self.eat(',') || !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
            let kind = (self.depth <= MOST_DEPTH).then(|| self.kind())??;
            elements.push(Element { kind, is_anchor: self.eat('^') });
        }
        self.depth -= 1;
        Some(elements)
    }

    fn parenthesized(&mut self) -> Option<Vec<Element<'s>>> {
        self.expect('(')?;
        self.sequence().filter(|_| self.eat(')'))
    }

    fn kind(&mut self) -> Option<Kind<'s>> {
        let start = self.rest.trim_start();
        if self.eat('`') {
            return self.up_to('`').map(|text| Kind::Literal(&start[..text.len() + 2]));
        } else if self.eat('"') {
            return self.up_to('"').map(Kind::Code);
        } else if self.eat('$') {
            return self.word().map(Kind::Variable);
        } else if start.starts_with('(') {
            let then = self.parenthesized()?;
            let otherwise = if self.eat(':') { self.parenthesized()? } else { Vec::new() };
            return self.expect('?').map(|()| Kind::Group(then, otherwise));
        }
        Some(match self.word()? {
            "custom" => Kind::Custom(self.expect('<').and_then(|()| self.up_to('>'))?.trim(), self.parenthesized()?),
            "oilist" => {
                self.expect('(')?;
                let mut clauses = vec![self.sequence()?];
                while self.eat('|') {
                    clauses.push(self.sequence()?);
                }
                self.expect(')').map(|()| Kind::Oilist(clauses))?
            }
            name if CALLS.contains(&name) => Kind::Directive(name, self.parenthesized()?),
            name => Kind::Directive(name, Vec::new()),
        })
    }
}
