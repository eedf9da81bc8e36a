//! Translates ODS's predicates, by their structure and by the C++ that ODS itself writes at their leaves.
//!
//! A translation never refuses what the predicate accepts. Any other C++ is taken to be whatever lets the whole hold,
//! and is noted.

use std::collections::BTreeSet;

use super::condition::Condition;
use super::fields::Field;
use super::records::Record;
use super::{Dialect, cpp, known};

/// How many records and expressions one predicate may be made of, and how deep and how long they may be.
const MOST_STEPS: usize = 4096;
const MOST_DEPTH: usize = 64;
const MOST_BYTES: usize = 4096;

const VECTORS: [&str; 2] = ["Vector", "TypeKind<scalable>"];

/// The builtin classes, each with the constraints of which a type of it meets one, and whether it must have a rank.
const CLASSES: [(&str, &[&str], Option<bool>); 20] = [
    ("IntegerType", &["Bool", "Int"], None),
    ("IndexType", &["Index"], None),
    ("FloatType", &["AnyFloat"], None),
    ("Float16Type", &["Float<16>"], None),
    ("Float32Type", &["Float<32>"], None),
    ("Float64Type", &["Float<64>"], None),
    ("BFloat16Type", &["BFloat"], None),
    ("FunctionType", &["Function"], None),
    ("ComplexType", &["TypeKind<complex>"], None),
    ("TupleType", &["TypeKind<tuple>"], None),
    ("NoneType", &["TypeKind<none>"], None),
    ("VectorType", &VECTORS, None),
    ("FixedVectorType", &["Vector"], None),
    ("ScalableVectorType", &["TypeKind<scalable>"], None),
    ("TensorType", &["Tensor"], None),
    ("RankedTensorType", &["Tensor"], Some(true)),
    ("UnrankedTensorType", &["Tensor"], Some(false)),
    ("BaseMemRefType", &["MemRef"], None),
    ("MemRefType", &["MemRef"], Some(true)),
    ("UnrankedMemRefType", &["MemRef"], Some(false)),
];

/// The tests of `Type` that take no argument.
const TESTS: [(&str, &[&str]); 15] = [
    ("isSignlessInteger", &["TypeKind<signless>"]),
    ("isSignedInteger", &["SInt"]),
    ("isUnsignedInteger", &["TypeKind<unsigned>"]),
    ("isInteger", &["Bool", "Int"]),
    ("isSignlessIntOrIndex", &["TypeKind<signless>", "Index"]),
    ("isIndex", &["Index"]),
    ("isBF16", &["BFloat"]),
    ("isF16", &["Float<16>"]),
    ("isF32", &["Float<32>"]),
    ("isF64", &["Float<64>"]),
    ("isTF32", &["TypeKind<tf32>"]),
    ("isF80", &["TypeKind<f80>"]),
    ("isF128", &["TypeKind<f128>"]),
    ("hasRank", &["TypeKind<ranked>"]),
    ("hasStaticShape", &["TypeKind<static>"]),
];

/// Whether the C++ `class` is that of some builtin types.
pub(super) fn is_builtin_type(class: &str) -> bool {
    CLASSES.iter().any(|(name, ..)| *name == class)
}

/// Translates the predicates about one subject or one op.
pub(super) struct Translator<'d, 'a> {
    pub(super) dialect: &'d Dialect<'a>,
    /// What `$_self` stands for.
    pub(super) subject: String,
    pub(super) fields: &'d [Field<'a>],
    steps: usize,
    depth: usize,
    /// The C++ that was left out, or said only in part.
    pub(super) unknown: Vec<String>,
    /// The widths `N` for which it has named a constraint `IN`.
    pub(super) widths: BTreeSet<u32>,
}

impl<'d, 'a> Translator<'d, 'a> {
    pub(super) fn new(dialect: &'d Dialect<'a>, subject: &str, fields: &'d [Field<'a>]) -> Self {
        Translator {
            dialect,
            subject: subject.to_owned(),
            fields,
            steps: 0,
            depth: 0,
            unknown: Vec::new(),
            widths: BTreeSet::new(),
        }
    }

    /// The predicate of a constraint or a trait.
    pub(super) fn predicate_of(&mut self, record: Record<'a>) -> Condition {
        record.record("predicate").map_or(Condition::Constant(true), |predicate| self.predicate(predicate, &[], true))
    }

    /// Notes `text`, and gives `weaker` in its place. Under a negation, where `is_positive` is false, nothing weaker will do.
    fn give_up(&mut self, text: &str, weaker: Condition, is_positive: bool) -> Condition {
        if !self.unknown.iter().any(|known| known == text) {
            self.unknown.push(text.to_owned());
        }
        if is_positive { weaker } else { Condition::Constant(false) }
    }

    pub(super) fn within_limits<T>(&mut self, translate: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let result = if self.steps > MOST_STEPS || self.depth > MOST_DEPTH { None } else { translate(self) };
        self.depth -= 1;
        result
    }

    /// `changes` are the replacements to make in the leaves, the innermost last.
    fn predicate(&mut self, record: Record<'a>, changes: &[(String, String)], is_positive: bool) -> Condition {
        let known = self.within_limits(|this| {
            if record.is("CPred") {
                let change = |text: String, (old, new): &(String, String)| {
                    (text.len().max(new.len()) <= MOST_BYTES && !old.is_empty()).then(|| text.replace(old, new))
                };
                let text = changes.iter().rev().try_fold(cpp::normal(record.text("predExpr")), change)?;
                return (text.len() <= MOST_BYTES).then(|| this.expression(&text, is_positive));
            }
            let mut changes = changes.to_vec();
            if record.is("SubstLeaves") {
                changes.push((record.text("pattern").to_owned(), cpp::normal(record.text("replacement"))));
            } else if record.is("Concat") {
                // The one use that ODS has for it: a lambda that names its argument.
                let (prefix, suffix) = (cpp::normal(record.text("prefix")), cpp::normal(record.text("suffix")));
                let name = prefix.strip_prefix("[](Type")?.strip_suffix("){return")?;
                changes.push((name.to_owned(), suffix.strip_prefix(";}")?.to_owned()));
            }
            let is_negation = record.is("Neg");
            let parts =
                record.records("children").map(|child| this.predicate(child, &changes, is_positive != is_negation));
            let joined = Condition::join(!record.is("Or"), parts.collect());
            Some(if is_negation { joined.negated() } else { joined })
        });
        known.unwrap_or_else(|| self.give_up("a predicate of another shape", Condition::Constant(true), is_positive))
    }

    fn expression(&mut self, text: &str, is_positive: bool) -> Condition {
        let text = cpp::unwrapped(text);
        let known = self.within_limits(|this| {
            if cpp::split(text, "?").len() > 1 {
                return None;
            }
            for (operator, needs_all) in [("||", false), ("&&", true)] {
                if let parts @ [_, _, ..] = &cpp::split(text, operator)[..] {
                    return Some(Condition::join(
                        needs_all,
                        parts.iter().map(|part| this.expression(part, is_positive)).collect(),
                    ));
                }
            }
            this.comparison(text, is_positive).or_else(|| match text.strip_prefix('!') {
                Some(rest) if cpp::split(rest, "=").len() == 1 => Some(this.expression(rest, !is_positive).negated()),
                _ => this.test(text, is_positive),
            })
        });
        known.unwrap_or_else(|| self.give_up(text, Condition::Constant(true), is_positive))
    }

    fn comparison(&mut self, text: &str, is_positive: bool) -> Option<Condition> {
        ["==", "!=", ">=", "<=", ">", "<"].into_iter().find_map(|operator| {
            let [.., _, right] = cpp::split(text, operator)[..] else { return None };
            let (left, right) = (self.term(&text[..text.len() - right.len() - operator.len()])?, self.term(right)?);
            // In rules, a size that is not known equals any.
            let is_sound = !left.starts_with("shape(") || is_positive && operator == "==";
            is_sound.then(|| Condition::Holds(format!("{left} {operator} {right}")))
        })
    }

    fn test(&mut self, text: &str, is_positive: bool) -> Option<Condition> {
        if let Ok(holds) = text.parse() {
            return Some(Condition::Constant(holds));
        }
        if let Some((classes, argument)) = cpp::templated(text, "isa") {
            let term = self.term(argument)?;
            let choices = classes.split(',').map(|class| self.class(class, &term, text, is_positive));
            return Some(Condition::join(false, choices.collect::<Option<_>>()?));
        }
        let (function, arguments) = cpp::call(text)?;
        if let Some((_, choices)) = known::TESTS.iter().find(|(name, _)| *name == function) {
            let weaker = Condition::is(&self.term(arguments)?, choices);
            return Some(self.give_up(text, weaker, is_positive));
        }
        if function == "is_contained" {
            let [choices, wanted] = cpp::split(arguments, ",")[..] else { return None };
            let choices: Vec<&str> = choices.strip_prefix('{')?.strip_suffix('}')?.split(',').collect();
            let are_numbers = choices.iter().all(|choice| cpp::is_number(choice));
            return self
                .term(wanted)
                .filter(|_| are_numbers)
                .map(|term| Condition::Holds(format!("{term} in [{}]", choices.join(", "))));
        }
        let (receiver, name, argument) = cpp::method(text)?;
        let term = &self.term(receiver)?;
        let plain = TESTS.iter().find(|(test, _)| *test == name).map(|(_, choices)| Condition::is(term, choices));
        Some(match (name, argument.parse::<u32>().ok()) {
            ("hasTrait<ValueSemantics>", _) => Condition::is(term, &["Vector", "TypeKind<scalable>", "Tensor"]),
            ("isNegative", _) => Condition::Holds(format!("{term} < 0")),
            ("isStrictlyPositive", _) => Condition::Holds(format!("{term} > 0")),
            ("isSignlessInteger", Some(1)) => Condition::is(term, &["Bool"]),
            ("isSignlessInteger", Some(width @ 2..=0xFFFF)) => {
                self.widths.insert(width);
                Condition::is(term, &[&format!("I{width}")])
            }
            ("isSignedInteger", Some(width @ 1..=0xFFFF)) => Condition::is(term, &[&format!("SInt<{width}>")]),
            (_, Some(width)) => {
                Condition::join(true, vec![plain?, Condition::Holds(format!("width({term}) == {width}"))])
            }
            _ => plain.filter(|_| argument.is_empty())?,
        })
    }

    /// That `term` is of the C++ `class`, which `text` asks.
    fn class(&mut self, class: &str, term: &str, text: &str, is_positive: bool) -> Option<Condition> {
        let class = class.trim_start_matches("::");
        if let Some(key) = self.dialect.constraint_of(class) {
            return Some(Condition::is(term, &[key]));
        }
        if let Some(&(_, choices, has_rank)) = CLASSES.iter().find(|(name, ..)| *name == class) {
            let ranked = Condition::is(term, &["TypeKind<ranked>"]);
            let rank = has_rank.map(|has_rank| if has_rank { ranked } else { ranked.negated() });
            return Some(Condition::join(true, [Condition::is(term, choices)].into_iter().chain(rank).collect()));
        }
        let format = class.strip_prefix("Float").and_then(|rest| rest.strip_suffix("Type"));
        if let Some(format) = format.filter(|format| format.starts_with(['1', '4', '6', '8'])) {
            return Some(Condition::is(term, &[&format!("TypeKind<f{format}>")]));
        }
        if class == "ShapedType" {
            let shaped =
                Condition::is(term, &["Vector", "TypeKind<scalable>", "Tensor", "MemRef", "TypeKind<dialect>"]);
            return is_positive.then_some(shaped);
        }
        // A class in a dialect's namespace is none of the builtin types, but an interface may be theirs too.
        let (_, name) = class.rsplit_once("::")?;
        let is_interface = self.dialect.interfaces.contains(name) || name.ends_with("Interface");
        (!is_interface).then(|| self.give_up(text, Condition::is(term, &["TypeKind<dialect>"]), is_positive))
    }
}
