//! Binds the names in a format to fields, and checks that the format says everything that the parser needs.

use opsmith_lean::{Collection, Gather};

use super::parse::{Node, Written};
use super::{Element, ElementKind, Format, Group, Slot, Style, mlir};
use crate::model::{Argument, AttrKind, Category, Definition, Quantifier, RustPath, Spelling};
use crate::{Origin, SpecError};

/// The most fields of one sort that a format can track.
const MAX_FIELDS: usize = 64;

pub(super) fn resolve(definition: &Definition, origin: Origin, nodes: &[Node], errors: &mut Vec<SpecError>) -> Format {
    let mut resolver = Resolver {
        definition,
        errors,
        named: Vec::new(),
        typed_by_name: Vec::new(),
        bound: Vec::new(),
        typed: Vec::new(),
        anchors: None,
        has_attr_dict: false,
        has_symbol_name: false,
    };
    let errors_before = resolver.errors.len();
    resolver.collect_names(nodes, false);
    // The types of the results give their sizes.
    resolver.bound.add_all(definition.layout.result_sizes.map(Slot::Attribute));
    let mut format = Format { elements: resolver.sequence(nodes, false), ..Format::default() };
    if resolver.errors.len() == errors_before {
        resolver.check_complete(origin);
    }
    if resolver.errors.len() == errors_before {
        format.parameterless = resolver.check_types(origin);
    }
    for slot in resolver.slots() {
        let bit = |index: usize| 1u64.checked_shl(index as u32).unwrap_or(0);
        let type_bit = match slot {
            Slot::Operand(index) => bit(index),
            Slot::Result(index) => bit(definition.operands.len() + index),
            Slot::Attribute(index) if resolver.bound.contains(&slot) => {
                format.named_attributes |= bit(index);
                continue;
            }
            _ => continue,
        };
        if resolver.typed.contains(&slot) {
            format.typed |= type_bit;
        } else if resolver.needs_type(slot) {
            format.derived |= type_bit;
        }
    }
    format
}

struct Resolver<'a> {
    definition: &'a Definition,
    errors: &'a mut Vec<SpecError>,
    /// The fields that the format names anywhere, which `operands` and its kin leave out.
    named: Vec<Slot>,
    /// The same for types.
    typed_by_name: Vec<Slot>,
    /// The fields whose contents have been met so far.
    bound: Vec<Slot>,
    /// The fields whose types have been met so far.
    typed: Vec<Slot>,
    /// The anchors of the innermost group, if there is one.
    anchors: Option<Vec<(Vec<Slot>, Origin)>>,
    has_attr_dict: bool,
    has_symbol_name: bool,
}

impl Resolver<'_> {
    fn error(&mut self, origin: Origin, message: impl Into<String>, help: impl Into<String>) {
        self.errors.push(SpecError::new(origin, message).help(help));
    }

    fn slots(&self) -> Vec<Slot> {
        let definition = self.definition;
        let mut slots: Vec<Slot> = (0..definition.operands.len()).map(Slot::Operand).gather();
        slots.add_all((0..definition.attributes.len()).map(Slot::Attribute));
        slots.add_all((0..definition.results.len()).map(Slot::Result));
        slots.add_all((0..definition.successors.len()).map(Slot::Successor));
        slots.add_all((0..definition.regions.len()).map(Slot::Region));
        slots
    }

    fn name(&self, slot: Slot) -> &str {
        &self.definition.field(slot).name
    }

    fn find(&self, name: &str) -> Option<Slot> {
        self.slots().into_iter().find(|&slot| self.name(slot) == name)
    }

    fn lookup(&mut self, name: &str, origin: Origin) -> Option<Slot> {
        let found = self.find(name);
        if found.is_none() {
            let names: Vec<&str> = self.slots().iter().map(|&slot| self.definition.field(slot).name.as_str()).gather();
            let error = SpecError::new(origin, format!("`{}` has no field `{name}`", self.definition.name));
            self.errors.push(error.help(format!("its fields are: {}", names.join(", "))).suggest(name, names));
        }
        found
    }

    fn collect_names(&mut self, nodes: &[Node], in_type: bool) {
        for node in nodes {
            match &node.kind {
                Written::Variable(name) => {
                    let slot = self.find(name);
                    if in_type { &mut self.typed_by_name } else { &mut self.named }.add_all(slot);
                }
                Written::Directive("type" | "functional-type", inner) => self.collect_names(inner, true),
                Written::Directive(_, inner) | Written::Custom(_, inner) => self.collect_names(inner, in_type),
                Written::Optional(then, otherwise) => {
                    self.collect_names(then, in_type);
                    self.collect_names(otherwise, in_type);
                }
                Written::Oilist(clauses) => clauses.iter().for_each(|clause| self.collect_names(clause, in_type)),
                Written::Literal(_) | Written::Whitespace(_) => {}
            }
        }
    }

    fn is_required(&self, slot: Slot) -> bool {
        self.definition.field(slot).quantifier == Quantifier::One && !self.is_unit(slot)
    }

    /// Whether the field always has something to print. A region with no block has not.
    fn has_text(&self, slot: Slot) -> bool {
        self.is_required(slot) && !matches!(slot, Slot::Region(_))
    }

    fn is_unit(&self, slot: Slot) -> bool {
        matches!(slot, Slot::Attribute(index) if self.definition.attributes[index].kind == AttrKind::Unit)
    }

    /// Whether `operands` stands for this field: it is spelled `%name`, and is not an enumerant's parameter.
    fn is_plain_operand(&self, slot: Slot) -> bool {
        let Slot::Operand(index) = slot else { return false };
        let is_ids = |argument: &Argument| matches!(*argument, Argument::Parameterized { ids, .. } if ids == index);
        self.definition.operands[index].spelling == Spelling::Value && !self.definition.arguments.iter().any(is_ids)
    }

    fn is_symbol(&self) -> bool {
        self.has_trait("Symbol")
    }

    fn has_trait(&self, wanted: &str) -> bool {
        self.definition.rules.traits.iter().any(|name| name == wanted)
    }

    /// The fields that `operands`, `results`, `regions`, `successors` or `params` stands for.
    fn gather(&mut self, directive: &str, origin: Origin, of_types: bool) -> Vec<Slot> {
        let named = if of_types { &self.typed_by_name } else { &self.named };
        let mut slots = self.slots();
        slots.retain(|&slot| {
            !named.contains(&slot)
                && match slot {
                    Slot::Operand(_) => directive == "operands" && self.is_plain_operand(slot),
                    Slot::Attribute(_) => directive == "params",
                    Slot::Result(_) => directive == "results" && !self.named.contains(&slot),
                    Slot::Successor(_) => directive == "successors",
                    Slot::Region(_) => directive == "regions",
                }
        });
        // The parser fills the fields in order, but for an operand's types, which its values have counted.
        let is_open = |slot: Slot| !(self.is_required(slot) || of_types && matches!(slot, Slot::Operand(_)));
        let is_variadic = |slot: Slot| self.definition.field(slot).quantifier == Quantifier::Variadic;
        let clash = slots.windows(2).find(|pair| is_open(pair[0]) && (is_variadic(pair[0]) || !is_open(pair[1])));
        // All of an op's results can be read as one list, where their number says how they are divided.
        let is_countable = directive == "results"
            && slots.len() == self.definition.results.len()
            && (slots.iter().filter(|&&slot| is_open(slot)).count() == 1 || self.has_trait("SameVariadicResultSize"));
        if let (Some(&[first, second]), false) = (clash, directive == "params" || is_countable) {
            let (first, second) = (self.name(first), self.name(second));
            let message = format!("`{directive}` cannot tell where `{first}` ends and `{second}` begins");
            self.error(origin, message, "name each field, with a literal between them");
        }
        slots
    }

    fn bind(&mut self, slot: Slot, origin: Origin, of_type: bool) {
        let seen = if of_type { &mut self.typed } else { &mut self.bound };
        if seen.contains(&slot) {
            let what = if of_type { "the type of " } else { "" };
            let message = format!("{what}`{}` appears twice", self.name(slot));
            return self.error(origin, message, "remove one; a custom directive can read it again with `ref(...)`");
        }
        seen.push(slot);
    }

    fn sequence(&mut self, nodes: &[Node], in_group: bool) -> Vec<Element> {
        let mut elements = Vec::with_capacity(nodes.len());
        for node in nodes {
            let Some(kind) = self.element(node, in_group) else { continue };
            if has_anchor(node) {
                let slots = own_slots(&kind);
                match &mut self.anchors {
                    Some(anchors) => anchors.push((slots, node.origin)),
                    None => self.error(node.origin, "an anchor belongs in an optional group", "remove the `^`"),
                }
            }
            elements.push(Element { kind, origin: node.origin, space_before: false });
        }
        elements
    }

    fn element(&mut self, node: &Node, in_group: bool) -> Option<ElementKind> {
        let origin = node.origin;
        Some(match &node.kind {
            Written::Literal(text) => ElementKind::Literal((*text).to_owned()),
            Written::Whitespace(text) => ElementKind::Whitespace(text),
            Written::Variable(_) | Written::Directive("bare" | "quoted" | "symbol" | "verbatim", _) => {
                return self.variable(node, in_group);
            }
            Written::Directive("qualified", arguments) => {
                let [inner] = self.arity(node, arguments)?;
                return self.element(inner, in_group);
            }
            Written::Directive("stripped", arguments) => {
                let [inner] = self.arity(node, arguments)?;
                let inner = self.element(inner, in_group)?;
                mlir::stripped(self.definition, &inner, origin).map_err(|error| self.errors.push(error)).ok()?
            }
            Written::Directive("mixed", arguments) => {
                let [values, numbers] = self.arity(node, arguments)?;
                let (values, numbers) = (self.field(values)?.0, self.field(numbers)?.0);
                mlir::mixed(self.definition, values, numbers, origin).map_err(|error| self.errors.push(error)).ok()?
            }
            Written::Directive(name, arguments) => return self.directive(node, name, arguments, in_group),
            Written::Custom(path, arguments) => {
                let slots = arguments.iter().filter_map(|argument| self.custom_argument(argument)).flatten();
                ElementKind::Custom(path.clone(), slots.gather())
            }
            Written::Optional(then, otherwise) => ElementKind::Optional(self.optional(origin, then, otherwise)?),
            Written::Oilist(clauses) => {
                ElementKind::Oilist(clauses.iter().filter_map(|clause| self.clause(origin, clause)).gather())
            }
        })
    }

    /// Resolves a field that stands by itself.
    fn variable(&mut self, node: &Node, in_group: bool) -> Option<ElementKind> {
        let (definition, layout) = (self.definition, &self.definition.layout);
        if let Written::Variable(name) = node.kind
            && let Some(slot @ Slot::Result(index)) = self.find(name)
            && definition.results[index].quantifier == Quantifier::Optional
            && in_group
            && !self.typed_by_name.contains(&slot)
            && definition.hooks.infer.is_none()
        {
            self.bind(slot, node.origin, false);
            return Some(ElementKind::Field(slot, Style::Implied));
        }
        let (slot, style) = self.field(node)?;
        match slot {
            Slot::Operand(values) if let Some(sizes) = layout.sizes_of(values) => {
                self.bind(Slot::Attribute(sizes), node.origin, false);
                return Some(ElementKind::Groups(values, sizes));
            }
            Slot::Attribute(_) if in_group && self.is_unit(slot) => {
                return Some(ElementKind::Field(slot, Style::Implied));
            }
            Slot::Attribute(index) if !in_group && style != Style::Verbatim => {
                let has_default = layout.storage.iter().any(|it| it.field == index && !it.default.is_empty());
                if definition.is_optional(Argument::Attribute(index)) && !has_default || self.is_unit(slot) {
                    let name = self.name(slot);
                    let help = format!("put it in an optional group: (${name}^)?");
                    self.error(node.origin, format!("the optional attribute `{name}` may have nothing to print"), help);
                }
            }
            _ => {}
        }
        Some(ElementKind::Field(slot, style))
    }

    fn arity<'n, 't, const N: usize>(&mut self, node: &Node, arguments: &'n [Node<'t>]) -> Option<&'n [Node<'t>; N]> {
        let found = arguments.try_into().ok();
        if found.is_none() {
            let expected = if N == 1 { "one argument" } else { "two arguments" };
            self.errors.push(SpecError::new(node.origin, format!("this directive takes {expected}")));
        }
        found
    }

    /// Resolves `$x`, `bare($x)`, `quoted($x)` or `symbol($x)`.
    fn field(&mut self, node: &Node) -> Option<(Slot, Style)> {
        let (style, inner) = match &node.kind {
            Written::Directive("bare", arguments) => (Style::Bare, &self.arity::<1>(node, arguments)?[0]),
            Written::Directive("quoted", arguments) => (Style::Quoted, &self.arity::<1>(node, arguments)?[0]),
            Written::Directive("symbol", arguments) => (Style::Symbol, &self.arity::<1>(node, arguments)?[0]),
            Written::Directive("verbatim", arguments) => (Style::Verbatim, &self.arity::<1>(node, arguments)?[0]),
            _ => (Style::Plain, node),
        };
        let Written::Variable(name) = inner.kind else {
            self.error(inner.origin, "expected a field here", "write `$` and the field's name");
            return None;
        };
        let slot = self.lookup(name, inner.origin)?;
        if let Slot::Result(_) = slot {
            self.error(inner.origin, "a result has only a type to print", format!("write type(${name})"));
        } else if !self.suits(slot, style) {
            let help = "`quoted` is for enums, `symbol` for strings, and `bare` for enums, strings and lists";
            self.error(node.origin, format!("`{name}` cannot be spelled this way"), help);
        }
        self.bind(slot, inner.origin, false);
        Some((slot, style))
    }

    fn suits(&self, slot: Slot, style: Style) -> bool {
        match (slot, style) {
            (_, Style::Plain) | (Slot::Attribute(_), Style::Bare) => true,
            (Slot::Attribute(index), Style::Symbol | Style::Verbatim) => {
                self.definition.attributes[index].kind == AttrKind::String
            }
            (Slot::Attribute(index), _) => matches!(self.definition.attributes[index].kind, AttrKind::Enum(_)),
            (Slot::Operand(index), Style::Bare | Style::Quoted) => {
                matches!(self.definition.operands[index].spelling, Spelling::Enum(_))
            }
            _ => false,
        }
    }

    fn directive(&mut self, node: &Node, name: &str, arguments: &[Node], in_group: bool) -> Option<ElementKind> {
        let origin = node.origin;
        Some(match name {
            "type" => {
                let [inner] = self.arity(node, arguments)?;
                let slots = self.types(inner)?;
                match (&inner.kind, &slots[..]) {
                    (Written::Variable(_), &[Slot::Operand(values)])
                        if let Some(sizes) = self.definition.layout.sizes_of(values)
                            && self.bound.contains(&Slot::Attribute(sizes)) =>
                    {
                        ElementKind::GroupTypes(values, sizes)
                    }
                    _ => ElementKind::Types(slots),
                }
            }
            "prop-dict" if self.definition.category == Category::Op && !in_group => ElementKind::PropDict,
            "prop-dict" => {
                self.error(origin, "`prop-dict` is for an op, outside any group", "remove it");
                return None;
            }
            "functional-type" => {
                let [inputs, outputs] = self.arity(node, arguments)?;
                let (inputs, outputs) = (self.types(inputs), self.types(outputs));
                ElementKind::FunctionalType(inputs?, outputs?)
            }
            "attr-dict" | "attr-dict-with-keyword" => {
                if std::mem::replace(&mut self.has_attr_dict, true) {
                    self.error(origin, "the attribute dictionary appears twice", "remove one");
                } else if in_group {
                    self.error(origin, "the attribute dictionary cannot be in a group", "move it after the group");
                }
                ElementKind::AttrDict { keyword: name != "attr-dict" }
            }
            "symbol-name" => {
                if !self.is_symbol() {
                    self.error(origin, "only a symbol has a name to print", "add the trait `Symbol`");
                } else if std::mem::replace(&mut self.has_symbol_name, true) || in_group {
                    self.error(origin, "`symbol-name` must appear once, outside any group", "remove this one");
                }
                ElementKind::SymbolName
            }
            "struct" => ElementKind::Struct(self.pairs(arguments)),
            "operands" | "regions" | "successors" | "params" => {
                let slots = self.gather(name, origin, false);
                for &slot in &slots {
                    self.bind(slot, origin, false);
                }
                ElementKind::Fields(slots)
            }
            "results" => {
                self.error(origin, "results have only types to print", "write type(results)");
                return None;
            }
            _ => {
                self.error(origin, format!("`{name}` belongs in a custom directive's arguments"), "remove it");
                return None;
            }
        })
    }

    fn pairs(&mut self, arguments: &[Node]) -> Vec<(Slot, Style)> {
        let mut pairs = Vec::new();
        for argument in arguments {
            if let Written::Directive("params", _) = argument.kind {
                for slot in self.gather("params", argument.origin, false) {
                    self.bind(slot, argument.origin, false);
                    pairs.push((slot, Style::Plain));
                }
            } else if let Some((slot, style)) = self.field(argument) {
                let is_list = style == Style::Bare && self.definition.field(slot).quantifier == Quantifier::Variadic;
                if is_list || !matches!(slot, Slot::Attribute(_)) {
                    let help = "give it attributes, and leave lists in their brackets";
                    self.error(argument.origin, "`struct` cannot hold this field", help);
                }
                pairs.push((slot, style));
            }
        }
        pairs
    }

    /// Resolves an argument of `type` or `functional-type`.
    fn types(&mut self, node: &Node) -> Option<Vec<Slot>> {
        let slots = match node.kind {
            Written::Directive(name @ ("operands" | "results"), _) => self.gather(name, node.origin, true),
            Written::Variable(name) => vec![self.lookup(name, node.origin)?],
            _ => vec![Slot::Region(0)],
        };
        let has_type = |slot: &Slot| match *slot {
            Slot::Operand(index) => self.definition.operands[index].spelling == Spelling::Value,
            Slot::Result(_) => true,
            _ => false,
        };
        if !slots.iter().all(has_type) {
            let help = "give a result, an operand that is spelled `%name`, `operands` or `results`";
            self.error(node.origin, "this has no type to print", help);
            return None;
        }
        for &slot in &slots {
            self.bind(slot, node.origin, true);
        }
        let is_early =
            |slot: &&Slot| matches!(slot, Slot::Operand(_)) && !self.is_required(**slot) && !self.bound.contains(slot);
        if let Some(&slot) = slots.iter().find(is_early) {
            let name = self.name(slot);
            let message = format!("the parser cannot count the types of `{name}` before it has read its values");
            self.error(node.origin, message, format!("put ${name} first"));
        }
        Some(slots)
    }

    fn custom_argument(&mut self, node: &Node) -> Option<Vec<Slot>> {
        match &node.kind {
            Written::Directive("type", arguments) => {
                let [inner] = self.arity(node, arguments)?;
                self.types(inner)
            }
            Written::Directive("attr-dict", _) => self.directive(node, "attr-dict", &[], false).map(|_| Vec::new()),
            Written::Directive("ref", arguments) => {
                let [inner] = self.arity(node, arguments)?;
                let (inner, of_type) = match &inner.kind {
                    Written::Directive("type", arguments) => (&self.arity::<1>(inner, arguments)?[0], true),
                    _ => (inner, false),
                };
                let slot = if let Written::Variable(name) = inner.kind { self.find(name) } else { None };
                let slot = slot.filter(|slot| if of_type { &self.typed } else { &self.bound }.contains(slot));
                if slot.is_none() {
                    self.error(node.origin, "`ref` needs a field that the format has already read", "move it later");
                }
                Some(vec![slot?])
            }
            _ => self.field(node).map(|(slot, _)| vec![slot]),
        }
    }

    fn optional(&mut self, origin: Origin, then: &[Node], otherwise: &[Node]) -> Option<Group> {
        let read_before = self.bound.clone();
        let errors_before = self.errors.len();
        let outer = self.anchors.replace(Vec::new());
        let then = self.sequence(then, true);
        let anchors = self.anchors.take().unwrap_or_default();
        let otherwise = self.sequence(otherwise, true);
        self.anchors = outer;
        if self.errors.len() > errors_before {
            return None;
        }
        let anchors = match &anchors[..] {
            [] => {
                self.error(origin, "this optional group has no anchor", "put `^` after the field that decides it");
                return None;
            }
            [(slots, origin)] if slots.iter().all(|&slot| self.has_text(slot)) => {
                let help = "anchor the group on an optional or variadic field";
                self.error(*origin, "this anchor is always there, so the group would be too", help);
                return None;
            }
            [(slots, _)] => slots.iter().copied().filter(|&slot| !self.has_text(slot)).gather::<Vec<_>>(),
            [_, (_, second), ..] => {
                self.error(*second, "an optional group has only one anchor", "remove this `^`");
                return None;
            }
        };
        self.check_optional(&then);
        self.check_optional(&otherwise);
        let decided = anchors.iter().all(|slot| read_before.contains(slot));
        Some(Group { anchors, decided, then, otherwise })
    }

    fn clause(&mut self, origin: Origin, nodes: &[Node]) -> Option<Group> {
        let outer = self.anchors.take();
        let then = self.sequence(nodes, true);
        self.anchors = outer;
        let anchors: Vec<Slot> = then.iter().flat_map(|element| own_slots(&element.kind)).gather();
        if !matches!(nodes.first(), Some(Node { kind: Written::Literal(_), .. })) || anchors.is_empty() {
            let origin = nodes.first().map_or(origin, |node| node.origin);
            self.error(origin, "a clause of `oilist` is a literal and then a field", "write it as `keyword` $field");
            return None;
        }
        self.check_optional(&then);
        Some(Group { anchors, decided: false, then, otherwise: Vec::new() })
    }

    /// What every op has cannot stand in text that may be left out.
    fn check_optional(&mut self, elements: &[Element]) {
        for element in elements.iter() {
            if !matches!(element.kind, ElementKind::Custom(..))
                && let Some(slot) = own_slots(&element.kind).into_iter().find(|&slot| self.has_text(slot))
            {
                let message = format!("`{}` is required, but this text may be left out", self.name(slot));
                self.error(element.origin, message, "move it out of the group");
            }
        }
    }

    fn check_complete(&mut self, origin: Origin) {
        let definition = self.definition;
        let is_op = definition.category == Category::Op;
        if definition.operands.len() + definition.results.len() > MAX_FIELDS || definition.attributes.len() > MAX_FIELDS
        {
            return self.error(origin, format!("a format can hold at most {MAX_FIELDS} fields"), "use the long form");
        }
        if is_op && !self.has_attr_dict {
            self.error(origin, "the format has no place for attributes", "add `attr-dict`, usually before the `:`");
        }
        if self.is_symbol() && !self.has_symbol_name {
            self.error(origin, "the format leaves out the symbol's name", "add `symbol-name`");
        }
        for slot in self.slots() {
            let has_a_place = match slot {
                Slot::Result(_) => true,
                Slot::Attribute(_) => self.has_attr_dict,
                _ => false,
            };
            let name = self.name(slot);
            if !has_a_place && !self.bound.contains(&slot) && self.is_required(slot) {
                self.error(origin, format!("the format leaves out `{name}`"), format!("add ${name}"));
            }
        }
    }

    fn needs_type(&self, slot: Slot) -> bool {
        match slot {
            Slot::Result(_) => self.is_required(slot) || self.bound.contains(&slot) || self.definition.hooks.infers_all,
            _ => self.is_plain_operand(slot) && self.bound.contains(&slot),
        }
    }

    /// Returns the types that must have no parameters.
    fn check_types(&mut self, origin: Origin) -> Vec<RustPath> {
        let mut wanted = self.slots();
        wanted.retain(|&slot| self.needs_type(slot) && !self.typed.contains(&slot));
        let (derivable, parameterless) = super::derivable(self.definition, &self.typed, &wanted);
        for slot in wanted {
            if !derivable.contains(&slot) {
                let name = self.name(slot);
                let help = format!("add type(${name}), or a rule or a default that gives its type");
                self.error(origin, format!("the type of `{name}` is not printed and cannot be inferred"), help);
            }
        }
        parameterless
    }
}

/// Whether `^` follows the node, or the field inside it as in `type($x^)`.
fn has_anchor(node: &Node) -> bool {
    node.anchor || matches!(&node.kind, Written::Directive(_, arguments) if arguments.iter().any(has_anchor))
}

/// The fields that an element prints itself, and not through a group.
fn own_slots(kind: &ElementKind) -> Vec<Slot> {
    match kind {
        ElementKind::Field(slot, _) | ElementKind::Stripped(slot, _) => vec![*slot],
        ElementKind::Mixed(_, list) | ElementKind::Groups(_, list) | ElementKind::GroupTypes(_, list) => {
            vec![Slot::Attribute(*list)]
        }
        ElementKind::Fields(slots) | ElementKind::Types(slots) | ElementKind::Custom(_, slots) => slots.clone(),
        ElementKind::FunctionalType(inputs, outputs) => [&inputs[..], outputs].concat(),
        ElementKind::Struct(pairs) => pairs.iter().map(|&(slot, _)| slot).gather(),
        _ => Vec::new(),
    }
}
