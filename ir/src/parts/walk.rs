//! The walk over all that a type or an attribute is made of.

use opsmith_lean::LeanMap;

use crate::id::Unpacked;
use crate::{Attr, AttrData, Ir, Type, ValueDef};

/// What a [`Walk`] has come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It is met for the first time. Its parts come next.
    Enter(Attr),
    /// Its parts are done.
    Leave(Attr),
    /// It is met again among its own parts.
    Cycle(Attr),
}

/// A depth-first walk that meets each type and attribute once, however many roots it is given. It does not recurse.
///
/// Blocks, small integers and values other than constants have no parts, and are met at each mention.
#[derive(Clone, Default)]
pub struct Walk {
    /// Two bits for each: [`ENTERED`] and [`LEFT`]. Neighbours share a word, so that a walk over a whole program stays in
    /// the cache, and a walk over one type allocates next to nothing.
    marks: LeanMap<u32, u64>,
    /// What to enter, or with `true` to leave, from the end.
    pending: Vec<(Attr, bool)>,
    postponed: Vec<(Attr, bool)>,
    /// Where in `pending` the parts of what was entered last start.
    first_part: usize,
}

const ENTERED: u64 = 1;
const LEFT: u64 = 2;

/// The word that holds the marks of `attr`, and how far up in it they are.
#[inline]
fn place_of(attr: Attr) -> (u32, u32) {
    const POSITION: u32 = 31 << Attr::TAG_BITS;
    let bits = attr.0.get() - 1;
    (bits & !POSITION, 2 * ((bits & POSITION) >> Attr::TAG_BITS))
}

impl Walk {
    /// A walk that starts at `root`.
    pub fn from_root(root: impl Into<Attr>) -> Walk {
        Walk { pending: vec![(root.into(), false)], ..Walk::default() }
    }

    /// Goes on at `root`.
    pub fn add_root(&mut self, root: impl Into<Attr>) {
        self.pending.push((root.into(), false));
    }

    /// Whether it has entered `attr`, and so will not again.
    #[inline]
    pub fn has_met(&self, attr: impl Into<Attr>) -> bool {
        let (word, shift) = place_of(attr.into());
        self.marks.get(&word).is_some_and(|marks| marks >> shift & ENTERED != 0)
    }

    /// The next step, until every root is done.
    pub fn step(&mut self, ir: &Ir) -> Option<Step> {
        loop {
            let (attr, is_leaving) = self.pending.pop().or_else(|| self.postponed.pop())?;
            if is_interned(ir, attr) {
                let (word, shift) = place_of(attr);
                let marks = self.marks.entry(word).or_default();
                match *marks >> shift & (ENTERED | LEFT) {
                    _ if is_leaving => *marks |= LEFT << shift,
                    0 => *marks |= ENTERED << shift,
                    ENTERED => return Some(Step::Cycle(attr)),
                    _ => continue,
                }
            }
            if is_leaving {
                return Some(Step::Leave(attr));
            }
            self.pending.push((attr, true));
            self.first_part = self.pending.len();
            ir.for_each_part(attr, &mut |part| self.pending.push((part, false)));
            self.pending[self.first_part..].reverse();
            return Some(Step::Enter(attr));
        }
    }

    /// The next type that a root is, or is made of. Those of literals and those in dictionaries do not count.
    pub fn next_type(&mut self, ir: &Ir) -> Option<Type> {
        loop {
            let Step::Enter(attr) = self.step(ir)? else { continue };
            match ir.attr_data(attr) {
                AttrData::Type(ty) => return Some(ty),
                AttrData::Array(_) => {}
                _ => self.skip_parts(),
            }
        }
    }

    /// Leaves out the parts of what it has just entered.
    pub fn skip_parts(&mut self) {
        self.pending.truncate(self.first_part);
    }

    /// Makes roots of the parts of what it has just entered, for when all that is open has been left.
    pub fn postpone_parts(&mut self) {
        self.postponed.extend(self.pending.drain(self.first_part..));
    }
}

fn is_interned(ir: &Ir, attr: Attr) -> bool {
    match attr.unpack() {
        Unpacked::Interned(_) | Unpacked::Type(_) => true,
        Unpacked::Value(value) => matches!(ir.value_def(value), ValueDef::Constant(_)),
        Unpacked::Block(_) | Unpacked::SmallI32(_) => false,
    }
}
