//! Expressions on lists: primitives on each component, and what combines components.

use opsmith_lean::Gather;
use opsmith_tables::{Combinator, Literal, Primitive, Scalar};

use super::steps::{Leaf, Steps};

/// What a term stands for. A matrix is a list of columns.
#[derive(Clone)]
pub(super) enum Tree {
    Leaf(Leaf),
    List(Vec<Tree>),
}

/// Cofactors cost the factorial of this.
const MAX_ORDER: usize = 4;

fn number(value: usize) -> Leaf {
    Leaf::Literal(Literal::Int(value as i64))
}

/// The list of what `part` gives for each position below `count`.
fn list(count: usize, part: &mut dyn FnMut(usize) -> Option<Tree>) -> Option<Tree> {
    (0..count).map(part).gather::<Option<_>>().map(Tree::List)
}

impl Tree {
    /// A scalar is its own only part.
    pub(super) fn parts(&self) -> &[Tree] {
        match self {
            Tree::Leaf(_) => std::slice::from_ref(self),
            Tree::List(parts) => parts,
        }
    }

    pub(super) fn leaves(&self) -> Vec<Leaf> {
        match self {
            Tree::Leaf(leaf) => vec![*leaf],
            Tree::List(parts) => {
                let mut all = Vec::new();
                for part in parts {
                    all.append(&mut part.leaves());
                }
                all
            }
        }
    }

    /// Pairs the parts of lists, and gives a scalar to each part.
    pub(super) fn zip(trees: [&Tree; 3], each: &mut dyn FnMut([Leaf; 3]) -> Option<Leaf>) -> Option<Tree> {
        if let [&Tree::Leaf(a), &Tree::Leaf(b), &Tree::Leaf(c)] = trees {
            return each([a, b, c]).map(Tree::Leaf);
        }
        let mut count = None;
        for tree in trees {
            if let Tree::List(parts) = tree
                && *count.get_or_insert(parts.len()) != parts.len()
            {
                return None;
            }
        }
        let [a, b, c] = trees;
        list(count?, &mut |at| Tree::zip([a.part_or_whole(at), b.part_or_whole(at), c.part_or_whole(at)], each))
    }

    fn part_or_whole(&self, at: usize) -> &Tree {
        self.parts().get(at).unwrap_or(self)
    }

    pub(super) fn map(&self, each: &mut dyn FnMut(Leaf) -> Option<Leaf>) -> Option<Tree> {
        Tree::zip([self; 3], &mut |[leaf, ..]| each(leaf))
    }
}

impl Steps {
    pub(super) fn on_each(&mut self, primitive: Primitive, trees: [&Tree; 3]) -> Option<Tree> {
        Tree::zip(trees, &mut |leaves| self.apply(primitive, leaves))
    }

    /// The type of the first leaf.
    pub(super) fn scalar_of(&self, tree: &Tree) -> Option<Scalar> {
        match tree {
            Tree::Leaf(leaf) => self.scalar(*leaf),
            Tree::List(parts) => self.scalar_of(parts.first()?),
        }
    }

    pub(super) fn combine(&mut self, combinator: Combinator, a: &Tree, b: &Tree) -> Option<Tree> {
        let parts = a.parts();
        match combinator {
            Combinator::List => Some(Tree::List(vec![a.clone()])),
            Combinator::Concat => Some(Tree::List([parts, b.parts()].concat())),
            Combinator::Sum => self.reduce(Primitive::Add, parts),
            Combinator::Any => self.reduce(Primitive::Or, parts),
            Combinator::Transpose => list(parts.first()?.parts().len(), &mut |at| {
                list(parts.len(), &mut |column| parts[column].parts().get(at).cloned())
            }),
            Combinator::Cofactors => {
                let columns: Vec<_> = parts.iter().map(Tree::leaves).gather();
                let order = columns.len();
                if order > MAX_ORDER || columns.iter().any(|column| column.len() != order) {
                    return None;
                }
                list(order, &mut |at| list(order, &mut |row| self.cofactor(&columns, at, row).map(Tree::Leaf)))
            }
            Combinator::Spread => Some(Tree::List(vec![a.clone(); b.parts().len()])),
            Combinator::Pick => b.map(&mut |position| self.pick(&a.leaves(), position)),
            Combinator::Positions => list(parts.len(), &mut |at| Some(Tree::Leaf(number(at)))),
            Combinator::Count => Some(Tree::Leaf(number(parts.len()))),
            Combinator::Width => Some(Tree::Leaf(number(self.scalar_of(a)?.width() as usize))),
            Combinator::Typed => {
                let scalar = self.scalar_of(b)?;
                a.map(&mut |leaf| self.register(leaf, scalar).map(Leaf::Register))
            }
            Combinator::Bits => a.map(&mut |leaf| self.bits(leaf)),
            Combinator::Approximate => Some(a.clone()),
        }
    }

    fn reduce(&mut self, primitive: Primitive, parts: &[Tree]) -> Option<Tree> {
        let (first, rest) = parts.split_first()?;
        rest.iter().try_fold(first.clone(), |all, part| self.on_each(primitive, [&all, part, &all]))
    }

    fn cofactor(&mut self, columns: &[Vec<Leaf>], column: usize, row: usize) -> Option<Leaf> {
        let mut minor = columns.to_vec();
        minor.remove(column);
        for column in &mut minor {
            column.remove(row);
        }
        let mut determinant = *minor.first()?.first()?;
        for at in (0..minor.len()).filter(|_| minor.len() > 1) {
            let cofactor = self.cofactor(&minor, 0, at)?;
            let term = self.binary(Primitive::Mul, minor[0][at], cofactor)?;
            determinant = if at == 0 { term } else { self.binary(Primitive::Add, determinant, term)? };
        }
        if (column + row) % 2 == 1 { self.apply(Primitive::Neg, [determinant; 3]) } else { Some(determinant) }
    }

    /// A position past the end gives the first.
    fn pick(&mut self, leaves: &[Leaf], position: Leaf) -> Option<Leaf> {
        let mut picked = *leaves.first()?;
        for (at, &leaf) in leaves.iter().enumerate().skip(1) {
            let is_here = self.binary(Primitive::Eq, position, number(at))?;
            picked = self.apply(Primitive::Select, [is_here, leaf, picked])?;
        }
        Some(picked)
    }

    fn bits(&mut self, leaf: Leaf) -> Option<Leaf> {
        self.cast(Primitive::Bitcast, leaf, Scalar::Int(self.scalar(leaf)?.width() as u8))
    }

    /// The same bits as scalars of the type `to`. The first component has the lowest ones.
    pub(super) fn bitcast(&mut self, tree: &Tree, to: Scalar) -> Option<Tree> {
        let (narrow, wide) = (self.scalar_of(tree)?.width() as usize, to.width() as usize);
        if narrow == wide {
            return tree.map(&mut |leaf| self.cast(Primitive::Bitcast, leaf, to));
        }
        let (leaves, whole) = (tree.leaves(), Scalar::Int(wide as u8));
        if narrow.max(wide) % narrow.min(wide) != 0 || leaves.len() * narrow % wide != 0 {
            return None;
        }
        let mut parts = Vec::new();
        for start in (0..leaves.len() * narrow).step_by(wide) {
            let first = self.bits(leaves[start / narrow])?;
            let first =
                if start % narrow == 0 { first } else { self.binary(Primitive::LShr, first, number(start % narrow))? };
            let mut bits = self.cast(Primitive::ZExt, first, whole)?;
            for offset in (narrow..wide).step_by(narrow) {
                let next = self.bits(leaves[(start + offset) / narrow])?;
                let next = self.cast(Primitive::ZExt, next, whole)?;
                let next = self.binary(Primitive::Shl, next, number(offset))?;
                bits = self.binary(Primitive::Or, bits, next)?;
            }
            parts.push(Tree::Leaf(self.cast(Primitive::Bitcast, bits, to)?));
        }
        if parts.len() == 1 { parts.pop() } else { Some(Tree::List(parts)) }
    }
}
