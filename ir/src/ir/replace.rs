//! Replacing an op and removing a dead one, without changing what the program means.

use opsmith_lean::{Collection, LeanSet};

use crate::descriptor::EnumerantDescriptor;
use crate::{Attr, AttrData, Diagnostic, Error, ErrorKind, Ir, NamedAttr, Op, Trait, Value, ValueDef};

const OBSERVABLE: Trait = Trait::named("Observable");
const FOLLOWS_VALUE: Trait = Trait::named("FollowsValue");
const GOVERNS_ARITHMETIC: Trait = Trait::named("GovernsArithmetic");
const NEEDED_BY_USES: Trait = Trait::named("NeededByUses");
const YIELDS_RESULTS: Trait = Trait::named("YieldsResults");

impl Ir {
    /// Erases `op` if it is [`Pure`](Trait::Pure), stands in a function, and has no used result. Says whether it did.
    ///
    /// It stays if a type or an attribute has ever named one of its results, or if it has a decoration or an enumerant
    /// with the trait `Observable`, as a volatile access does.
    pub fn erase_if_unused(&mut self, op: impl Into<Op>) -> bool {
        let op = op.into();
        let is_dead = self.has_trait(op, Trait::Pure)
            && !self.has_trait(op, Trait::Terminator)
            && self.parent_op(op).is_some_and(|parent| !self.has_trait(parent, Trait::SymbolTable))
            && !self.results(op).iter().any(|&result| self.is_used(result) || self.mentioned.contains(&result))
            && !self.is_observable(op);
        if is_dead {
            self.erase(op);
        }
        is_dead
    }

    pub(crate) fn is_observable(&self, op: Op) -> bool {
        let has_enumerant = |attr: Attr| {
            let AttrData::Enum { descriptor, value } = self.attr_data(attr) else { return false };
            self.registry.any_marks(descriptor, value, OBSERVABLE)
        };
        let has_decoration =
            |&entry: &NamedAttr| self.registry.decoration(self, entry).is_some_and(|it| it.has(OBSERVABLE));
        self.properties(op).flatten().any(has_enumerant) || self.entries(self.attrs(op)).iter().any(has_decoration)
    }

    /// Makes every use of a result of `op` a use of the matching one of `values`, and erases `op`.
    ///
    /// A new value that nothing used before takes over the old one's name, and the decorations with the trait
    /// `FollowsValue`. Any new value that a function computes gets those with the trait `NeededByUses`. Those with the
    /// trait `GovernsArithmetic` go to the op that computes it, and to the ops made after `op` that feed that one.
    /// It is an error, and nothing changes, if `op` is erased or the types do not match.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) -> Result<(), Error> {
        let op = op.into();
        let results = self.results(op).to_vec();
        if let Some(fault) = self.replacement_fault(op, &results, values) {
            let message = format!("cannot replace '{}': {fault}", self.descriptor(op).name());
            return Err(Diagnostic::new(ErrorKind::Transform, message).at(self, op).into());
        }
        for (&old, &new) in results.iter().zip(values) {
            if self.attrs(op) != Attr::EMPTY && !matches!(self.value_def(new), ValueDef::Constant(_)) {
                self.carry_notes(op, new);
            }
            self.replace_uses(old, new);
        }
        self.erase(op);
        Ok(())
    }

    fn replacement_fault(&self, op: Op, results: &[Value], values: &[Value]) -> Option<String> {
        if self.is_erased(op) {
            return Some("it has been erased".to_owned());
        }
        if results.len() != values.len() {
            return Some(format!("it has {} results, but {} values were given", results.len(), values.len()));
        }
        results.iter().zip(values).enumerate().find_map(|(position, (&old, &new))| {
            if self.defining_op(new).is_some_and(|source| source == op || self.is_erased(source)) {
                return Some(format!("value {position} is a result of an op that is erased"));
            }
            let (wanted, found) = (self.value_type(old), self.value_type(new));
            (wanted != found).then(|| {
                format!(
                    "result {position} has type {}, but its replacement has {}",
                    self.show_type(wanted),
                    self.show_type(found)
                )
            })
        })
    }

    fn carry_notes(&mut self, from: Op, to: Value) {
        let is_fresh = !self.is_used(to);
        for entry in self.entries(self.attrs(from)).to_vec() {
            let has = |wanted| self.registry.decoration(self, entry).is_some_and(|decoration| decoration.has(wanted));
            let follows = is_fresh && has(FOLLOWS_VALUE);
            let is_between_globals = self.is_global(to) && self.result(from).is_some_and(|old| self.is_global(old));
            if is_fresh && self.as_str(entry.name) == Some(Ir::NAME) || follows && is_between_globals {
                self.add_note(entry, to);
            } else if follows || has(NEEDED_BY_USES) {
                for source in self.computed_sources(to) {
                    self.add_note(entry, source);
                }
            } else if has(GOVERNS_ARITHMETIC) {
                for source in self.arithmetic_behind(to, from) {
                    self.add_note(entry, source);
                }
            }
        }
    }

    /// `value` and the values newer than `replaced` that lead to it, but for those that no arithmetic gives.
    fn arithmetic_behind(&self, value: Value, replaced: Op) -> Vec<Value> {
        let (mut pending, mut seen, mut found) = (self.computed_sources(value), LeanSet::new(), Vec::new());
        let is_new = |&&value: &&Value| {
            self.defining_op(value).is_some_and(|op| op > replaced) && !self.operands(replaced).contains(&value)
        };
        while let Some(value) = pending.pop() {
            let Some(op) = self.defining_op(value).filter(|&op| seen.insert(op)) else { continue };
            found.add_all(crate::semantics::may_compute(self.descriptor(op)).then_some(value));
            pending
                .add_all(self.operands(op).iter().filter(is_new).flat_map(|&operand| self.computed_sources(operand)));
        }
        found
    }

    /// Makes every use of `old` a use of `new`, which has a life of its own: it gets only the decorations with the
    /// trait `NeededByUses`.
    #[doc(hidden)]
    pub fn forward(&mut self, old: Value, new: Value) {
        let attrs = self.attrs(old);
        for position in 0..self.entries(attrs).len() {
            let entry = self.entries(attrs)[position];
            if self.registry.decoration(self, entry).is_some_and(|decoration| decoration.has(NEEDED_BY_USES)) {
                for source in self.computed_sources(new) {
                    self.add_note(entry, source);
                }
            }
        }
        self.replace_uses(old, new);
    }

    /// Whether a type, an attribute or an attribute field has ever held `value`.
    #[doc(hidden)]
    #[inline]
    pub fn is_mentioned(&self, value: Value) -> bool {
        self.mentioned.contains(&value)
    }

    /// Gives `to` an entry, unless it has one of that name or for that decoration.
    fn add_note(&mut self, entry: NamedAttr, to: Value) {
        let (decoration, entries) = (self.registry.decoration(self, entry), self.entries(self.attrs(to)));
        let number = |entry| self.registry.decoration(self, entry).map(EnumerantDescriptor::value);
        let is_same =
            |&other: &NamedAttr| other.name == entry.name || decoration.is_some() && number(other) == number(entry);
        if !entries.iter().any(is_same) {
            let merged = self.dictionary([entries, &[entry]].concat());
            self.set_attrs(to, merged);
        }
    }

    /// `value`, or what the regions of its op yield for it. Constants and globals are left out: they are the same
    /// everywhere, and have users that are not uses.
    fn computed_sources(&self, value: Value) -> Vec<Value> {
        let (mut pending, mut sources) = (vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            let waiting = pending.len();
            if let Some(op) = self.defining_op(value) {
                let position = self.results(op).iter().position(|&result| result == value).unwrap_or_default();
                for block in self.blocks_in(op) {
                    if let Some(end) = self.last_op(block)
                        && self.has_trait(end, YIELDS_RESULTS)
                        && let Some(&yielded) = self.operands(end).get(position)
                    {
                        pending.push(yielded);
                    }
                }
            }
            if pending.len() == waiting && !self.is_constant(value) && !self.is_global(value) {
                sources.push(value);
            }
        }
        sources
    }

    /// Whether `value` stands for something at module scope.
    fn is_global(&self, value: Value) -> bool {
        let parent = self.defining_op(self.resolve(value)).and_then(|op| self.parent_op(op));
        parent.is_some_and(|parent| self.has_trait(parent, Trait::SymbolTable))
    }
}
