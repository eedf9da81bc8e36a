//! Checks that the parser can make each of a format's choices by looking at the next token.
//!
//! The walk goes from the last element to the first, carrying the tokens that may come next.

use opsmith_lean::Gather;
use opsmith_tables::Form;

use super::{Element, ElementKind, Group, Slot, Style};
use crate::model::{Argument, AttrKind, Definition, Quantifier, Spelling};
use crate::{Origin, SpecError};

/// A set of tokens that the parser treats alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token<'a> {
    Literal(&'a str),
    Value,
    Symbol,
    Block,
    Number,
    String,
    /// An enumerant or any other word that no literal spells.
    Word,
    Type,
    Attribute,
}

impl Token<'_> {
    fn overlaps(self, other: Self) -> bool {
        self == other || self.covers(other) || other.covers(self)
    }

    fn covers(self, other: Self) -> bool {
        match (self, other) {
            (Token::Type, Token::Literal(text)) => text == "(" || is_type_keyword(text),
            (Token::Attribute, Token::Literal("[" | "{" | "true" | "false" | "unit" | "dense" | "array")) => true,
            (Token::Attribute, Token::Symbol | Token::Number | Token::String | Token::Type) => true,
            (Token::Attribute, _) => Token::Type.covers(other),
            _ => false,
        }
    }

    fn describe(self) -> String {
        match self {
            Token::Literal(text) => return format!("`{text}`"),
            Token::Value => "a value",
            Token::Symbol => "a symbol",
            Token::Block => "a block",
            Token::Number => "a number",
            Token::String => "a string",
            Token::Word => "a word",
            Token::Type => "a type",
            Token::Attribute => "an attribute",
        }
        .to_owned()
    }
}

fn is_type_keyword(word: &str) -> bool {
    let width = ["si", "ui", "i", "f", "bf"].iter().find_map(|prefix| word.strip_prefix(prefix));
    width.is_some_and(|width| width.starts_with(|first: char| first.is_ascii_digit()))
        || matches!(word, "index" | "none" | "vector" | "tensor" | "memref" | "tuple" | "complex")
}

/// One way for the text to go on.
#[derive(Clone)]
struct Next<'a> {
    token: Token<'a>,
    /// What may follow, if the token is a comma. A list looks past a comma to see whether it goes on.
    after_comma: Vec<Token<'a>>,
    /// No space is printed before it.
    hugs: bool,
}

pub(super) fn check(definition: &Definition, elements: &[Element], errors: &mut Vec<SpecError>) {
    Checker { definition, errors }.sequence(elements, Vec::new());
}

struct Checker<'a> {
    definition: &'a Definition,
    errors: &'a mut Vec<SpecError>,
}

fn starts<'a>(tokens: &[Token<'a>]) -> Vec<Next<'a>> {
    tokens.iter().map(|&token| Next { token, after_comma: Vec::new(), hugs: false }).gather()
}

impl<'a> Checker<'a> {
    /// Gives the ways to start `elements`, given the ways to go on after them.
    fn sequence(&mut self, elements: &'a [Element], mut follow: Vec<Next<'a>>) -> Vec<Next<'a>> {
        for element in elements.iter().rev() {
            follow = self.element(element, follow);
        }
        follow
    }

    fn element(&mut self, element: &'a Element, follow: Vec<Next<'a>>) -> Vec<Next<'a>> {
        let origin = element.origin;
        match &element.kind {
            ElementKind::Literal(text) => {
                let after_comma = if text == "," { follow.iter().map(|next| next.token).gather() } else { Vec::new() };
                vec![Next { token: Token::Literal(text), after_comma, hugs: !element.space_before }]
            }
            ElementKind::Whitespace("") | ElementKind::Field(_, Style::Implied) => follow,
            ElementKind::Whitespace(_) => follow.into_iter().map(|next| Next { hugs: false, ..next }).gather(),
            ElementKind::Field(_, Style::Verbatim) => {
                self.choice(starts(&[Token::Literal("<")]), follow, origin, "put it last")
            }
            ElementKind::Stripped(..) => starts(&[Token::Literal("<"), Token::Attribute]),
            ElementKind::Mixed(..) => {
                let items = [Token::Value, Token::Number];
                self.check_list_end(&items, origin, &follow);
                self.choice(starts(&items), follow, origin, "put it in brackets")
            }
            ElementKind::Groups(..) => {
                let items = [Token::Literal("(")];
                self.check_list_end(&items, origin, &follow);
                self.choice(starts(&items), follow, origin, "put a literal after it")
            }
            ElementKind::GroupTypes(..) => [starts(&[Token::Literal("(")]), follow].concat(),
            ElementKind::PropDict => self.choice(starts(&[Token::Literal("<")]), follow, origin, "move `prop-dict`"),
            ElementKind::Field(slot, style) => self.fields(&[*slot], *style, origin, follow),
            ElementKind::Fields(slots) => self.fields(slots, Style::Plain, origin, follow),
            ElementKind::Types(slots) => self.types(slots, origin, follow),
            ElementKind::FunctionalType(..) => starts(&[Token::Literal("(")]),
            ElementKind::SymbolName => starts(&[Token::Symbol]),
            ElementKind::Struct(_) => [starts(&[Token::Word]), follow].concat(),
            // What a hook reads is its author's to keep apart.
            ElementKind::Custom(..) => Vec::new(),
            ElementKind::AttrDict { keyword: true } => {
                self.choice(starts(&[Token::Literal("attributes")]), follow, origin, "rename the keyword")
            }
            ElementKind::AttrDict { keyword: false } => {
                let help = "use `attr-dict-with-keyword`, or move `attr-dict` elsewhere";
                self.choice(starts(&[Token::Literal("{")]), follow, origin, help)
            }
            ElementKind::Optional(group) => self.optional(group, origin, follow),
            ElementKind::Oilist(clauses) => {
                let keywords = clauses.iter().flat_map(|clause| self.element(&clause.then[0], Vec::new()));
                let keywords: Vec<Next> = keywords.gather();
                let mut first = follow;
                for (clause, keyword) in clauses.iter().zip(keywords) {
                    first = self.choice(vec![keyword], first, clause.then[0].origin, "give it a keyword of its own");
                }
                for clause in clauses {
                    self.sequence(&clause.then, first.clone());
                }
                first
            }
        }
    }

    /// Joins the ways to start something optional with the ways to go on without it, which must differ.
    fn choice(&mut self, taken: Vec<Next<'a>>, skipped: Vec<Next<'a>>, origin: Origin, help: &str) -> Vec<Next<'a>> {
        if let Some(next) = taken.iter().find(|next| skipped.iter().any(|other| next.token.overlaps(other.token))) {
            let token = next.token.describe();
            let message = format!("the format is ambiguous: {token} could start this or what follows it");
            self.errors.push(SpecError::new(origin, message).help(help));
        }
        [taken, skipped].concat()
    }

    fn optional(&mut self, group: &'a Group, origin: Origin, follow: Vec<Next<'a>>) -> Vec<Next<'a>> {
        let skipped = self.sequence(&group.otherwise, follow.clone());
        if group.decided {
            return [self.sequence(&group.then, follow), skipped].concat();
        }
        let has_text = |element: &Element| {
            !matches!(element.kind, ElementKind::Whitespace(_) | ElementKind::Field(_, Style::Implied))
        };
        let first = group.then.iter().position(has_text);
        let tokens = first.and_then(|first| match &group.then[first].kind {
            ElementKind::Literal(_) => Some(Vec::new()),
            ElementKind::Field(slot, style) if group.anchors == [*slot] => Some(self.tokens(*slot, *style)),
            ElementKind::Fields(slots) if group.anchors == *slots => Some(self.tokens(slots[0], Style::Plain)),
            ElementKind::Groups(_, sizes) if group.anchors == [Slot::Attribute(*sizes)] => {
                Some(vec![Token::Literal("(")])
            }
            ElementKind::Types(slots) if group.anchors == *slots => Some(vec![Token::Type]),
            _ => None,
        });
        let Some(tokens) = tokens else {
            let error = SpecError::new(origin, "the parser cannot tell whether this group is there");
            self.errors.push(error.help("start it with a literal or with its anchor"));
            return skipped;
        };
        let taken = self.sequence(&group.then, follow);
        let taken = if tokens.is_empty() { taken } else { starts(&tokens) };
        self.choice(taken, skipped, origin, "start it with a keyword of its own, or nest what follows inside it")
    }

    fn fields(&mut self, slots: &[Slot], style: Style, origin: Origin, follow: Vec<Next<'a>>) -> Vec<Next<'a>> {
        let (Some(&first), Some(&last)) = (slots.first(), slots.last()) else { return follow };
        let quantifier = |slot: Slot| match slot {
            Slot::Attribute(index) if style == Style::Bare && self.holds_literals(index) => Quantifier::Variadic,
            Slot::Attribute(_) if style == Style::Plain && slots.len() == 1 => Quantifier::One,
            _ => self.definition.field(slot).quantifier,
        };
        let may_go_on = |slot: Slot| match quantifier(slot) {
            Quantifier::One => false,
            Quantifier::Optional => slots.len() > 1,
            Quantifier::Variadic => true,
        };
        let may_be_empty = slots.iter().all(|&slot| quantifier(slot) != Quantifier::One);
        if slots.iter().any(|&slot| may_go_on(slot)) {
            self.check_list_end(&self.tokens(last, style), origin, &follow);
        }
        if self.tokens(last, style).iter().any(|token| matches!(token, Token::Type | Token::Attribute)) {
            self.check_type_end(origin, &follow);
        }
        let passes_in_fields = self.definition.rules.traits.iter().any(|name| name == "SuccessorOperandsInFields");
        let takes_parentheses = matches!(last, Slot::Successor(_)) && !passes_in_fields;
        if takes_parentheses && follow.iter().any(|next| next.token == Token::Literal("(")) {
            let error = SpecError::new(origin, "the format is ambiguous: `(` could start this successor's arguments");
            self.errors.push(error.help("remove what follows: a successor prints its own arguments"));
        }
        let tokens = starts(&self.tokens(first, style));
        if may_be_empty { self.choice(tokens, follow, origin, "put a literal after it") } else { tokens }
    }

    fn types(&mut self, slots: &[Slot], origin: Origin, follow: Vec<Next<'a>>) -> Vec<Next<'a>> {
        let quantifier = |slot: &Slot| self.definition.field(*slot).quantifier;
        let may_be_empty = slots.iter().all(|slot| quantifier(slot) != Quantifier::One);
        // An operand's types are counted by its values, but nothing counts results.
        let uncounted = |slot: &Slot| matches!(slot, Slot::Result(_)) && quantifier(slot) != Quantifier::One;
        let first = starts(&[Token::Type]);
        self.check_type_end(origin, &follow);
        if slots.iter().any(|slot| uncounted(slot) && (slots.len() > 1 || quantifier(slot) == Quantifier::Variadic)) {
            self.check_list_end(&[Token::Type], origin, &follow);
        }
        match (may_be_empty, slots.iter().any(uncounted)) {
            (false, _) => first,
            (true, false) => [first, follow].concat(),
            (true, true) => self.choice(first, follow, origin, "put a literal after it"),
        }
    }

    fn check_type_end(&mut self, origin: Origin, follow: &[Next<'a>]) {
        if follow.iter().any(|next| next.hugs && next.token == Token::Literal("<")) {
            let error = SpecError::new(origin, "the format is ambiguous: `<` could go on with a name such as `!d.t`");
            self.errors.push(error.help("put a space, written ` `, before the `<`"));
        }
    }

    fn check_list_end(&mut self, items: &[Token<'a>], origin: Origin, follow: &[Next<'a>]) {
        let mut after_comma = follow.iter().flat_map(|next| &next.after_comma);
        if let Some(token) = after_comma.find(|token| items.iter().any(|item| item.overlaps(**token))) {
            let token = token.describe();
            let message = format!("the format is ambiguous: `,` and {token} could go on with this list or follow it");
            self.errors.push(SpecError::new(origin, message).help("put the list in brackets, or last"));
        }
    }

    fn holds_literals(&self, index: usize) -> bool {
        let holds =
            |argument: &Argument| matches!(*argument, Argument::Parameterized { literals, .. } if literals == index);
        self.definition.arguments.iter().any(holds)
    }

    /// What one item of a field can start with.
    fn tokens(&self, slot: Slot, style: Style) -> Vec<Token<'a>> {
        let enumerant = match style {
            Style::Bare => Token::Word,
            Style::Quoted => Token::String,
            _ => Token::Literal("<"),
        };
        let index = match slot {
            Slot::Operand(index) => {
                return match self.definition.operands[index].spelling {
                    Spelling::Value => vec![Token::Value],
                    Spelling::Symbol => vec![Token::Symbol],
                    Spelling::Enum(_) => vec![enumerant, Token::Value],
                    Spelling::String => vec![Token::String, Token::Value],
                };
            }
            Slot::Result(_) => return vec![Token::Type],
            Slot::Successor(_) => return vec![Token::Block],
            Slot::Region(_) => return vec![Token::Literal("{")],
            Slot::Attribute(index) => index,
        };
        let attribute = &self.definition.attributes[index];
        let storage = self
            .definition
            .layout
            .storage
            .iter()
            .find(|storage| storage.field == index && attribute.kind == AttrKind::Any);
        match storage.map_or(Form::Plain, |storage| storage.form) {
            Form::Integer(_) | Form::Index => return vec![Token::Number],
            Form::SymbolName | Form::SymbolPath => return vec![Token::Symbol],
            Form::Array => return vec![Token::Literal("[")],
            // None of these is a dictionary.
            Form::Typed | Form::Elements | Form::AffineMap | Form::IntegerSet
                if attribute.field.quantifier == Quantifier::One =>
            {
                return vec![Token::Number, Token::String, Token::Word];
            }
            _ => {}
        }
        match (&attribute.kind, style) {
            (_, Style::Plain) if attribute.field.quantifier == Quantifier::Variadic => vec![Token::Literal("[")],
            (_, Style::Bare) if self.holds_literals(index) => vec![Token::Number],
            (AttrKind::Enum(_), _) => vec![enumerant],
            (AttrKind::Integer(_) | AttrKind::Float(_), _) => vec![Token::Number],
            (AttrKind::Bool, _) => vec![Token::Literal("true"), Token::Literal("false")],
            (AttrKind::String, Style::Symbol) => vec![Token::Symbol],
            (AttrKind::String, Style::Bare) => vec![Token::Word, Token::String],
            (AttrKind::String, _) => vec![Token::String],
            (AttrKind::Type, _) => vec![Token::Type],
            (AttrKind::Block, _) => vec![Token::Block],
            (AttrKind::Any | AttrKind::Unit | AttrKind::Value | AttrKind::Id, _) => vec![Token::Attribute],
        }
    }
}
