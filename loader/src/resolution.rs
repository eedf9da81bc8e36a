//! Resolves the links of tables.

use std::rc::Rc;

use opsmith_ir::__private::Directive;
use opsmith_ir::descriptor::{Compiled, DescriptorLink, EnumDescriptor, TraitSet};
use opsmith_ir::text::Declined;
use opsmith_ir::{Diagnostic, Trait};
use opsmith_tables::Node;
use opsmith_tables::named::{self, EnumRef, Load, Named, Number, Resolver, RustPath, Shared, Term, Traits};
use rustc_hash::FxHashMap;

use crate::names::Names;

pub(crate) type Pool = &'static [Node<Compiled>];

/// A name that stands for nothing.
#[derive(Clone)]
pub(crate) struct Unresolved(pub(crate) RustPath);

/// Resolves one dialect's links, with its terms in one pool.
pub(crate) struct Resolution {
    pub(crate) names: Rc<Names>,
    pool: Pool,
    /// Where each lowered node is in the pool.
    terms: Vec<Result<u32, Unresolved>>,
    shared: Shared,
    /// The `custom` directives that it has met.
    pub(crate) directives: Vec<String>,
}

/// The place of a term that a pool lacks.
const NO_TERM: u32 = u32::MAX;

/// A format keeps its other steps. Where it comes to this one, the printer takes the long form.
const ABSENT_DIRECTIVE: Directive = Directive {
    parse: |_| Err(Diagnostic::error("this syntax needs a Rust hook, which loaded specs lack; write the generic form")),
    print: |_| Err(Declined),
};

impl Resolution {
    /// One with a new pool of `nodes`.
    pub(crate) fn new(names: Names, nodes: &[Node<Named>]) -> Resolution {
        let mut pool = Vec::with_capacity(nodes.len());
        let resolution = Resolution::placing(Rc::new(names), nodes, |node| {
            pool.push(node);
            pool.len() as u32 - 1
        });
        Resolution { pool: pool.leak(), ..resolution }
    }

    /// One that finds `nodes` in the pool of other tables, so that what it loads can be compared with those.
    pub(crate) fn in_terms_of(&self, pool: Pool, nodes: &[Node<Named>]) -> Resolution {
        let places: FxHashMap<_, _> = pool.iter().copied().zip(0..).collect();
        let find = |node| places.get(&node).copied().unwrap_or(NO_TERM);
        Resolution { pool, ..Resolution::placing(self.names.clone(), nodes, find) }
    }

    fn placing(names: Rc<Names>, nodes: &[Node<Named>], mut place: impl FnMut(Node<Compiled>) -> u32) -> Resolution {
        let (terms, shared, directives) = Default::default();
        let mut resolution = Resolution { names, pool: &[], terms, shared, directives };
        for node in nodes {
            let term = node.load(&mut resolution).map(&mut place);
            resolution.terms.push(term);
        }
        resolution
    }
}

impl Resolver for Resolution {
    type Links = Compiled;
    type Error = Unresolved;

    fn shared(&mut self) -> &mut Shared {
        &mut self.shared
    }

    fn enumeration(&mut self, name: &EnumRef) -> Result<&'static EnumDescriptor, Unresolved> {
        self.names.enums.get(&name.path).copied().ok_or_else(|| Unresolved(name.path.clone()))
    }

    fn definition(&mut self, path: &RustPath) -> Result<DescriptorLink, Unresolved> {
        self.names.definitions.get(path).copied().ok_or_else(|| Unresolved(path.clone()))
    }

    fn number(&mut self, number: &Number) -> Result<u32, Unresolved> {
        match number {
            Number::Known(value) => Ok(*value),
            Number::Added(path) | Number::AddedTo(_, path) => Err(Unresolved(RustPath::User(path.clone()))),
            Number::Member(of, _) => Err(Unresolved(of.path.clone())),
        }
    }

    fn directive(&mut self, name: &named::Directive) -> Result<Directive, Unresolved> {
        self.directives.push(name.0.clone());
        Ok(ABSENT_DIRECTIVE)
    }

    fn traits(&mut self, names: &Traits) -> Result<TraitSet, Unresolved> {
        Ok(TraitSet::new(Vec::leak(names.0.iter().map(|name| Trait::named(name)).collect())))
    }

    fn pool(&mut self, _: &named::Pool) -> Result<Pool, Unresolved> {
        Ok(self.pool)
    }

    fn term(&mut self, term: &Term) -> Result<u32, Unresolved> {
        self.terms[term.0 as usize].clone()
    }
}
