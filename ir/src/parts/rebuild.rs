//! Rebuilds a graph of types or attributes from its leaves up. The graph may be deep, share parts, and have cycles
//! through [declared](Ir::declare_type) types.

use std::hash::Hash;

use opsmith_lean::{Gather, LeanMap, LeanSet};

use crate::{Attr, Descriptor, Diagnostic, Ir, Type, TypeData};

/// The entry of a type's dictionary that tells it from another that is otherwise the same: a number.
pub const TWIN: &str = "twin";

/// What to make of each node.
pub trait Rules {
    /// A type or an attribute, with whatever else decides what it becomes.
    type Node: Copy + Eq + Hash;

    /// The nodes that `node` is made of.
    fn parts(&mut self, ir: &mut Ir, node: Self::Node) -> Vec<Self::Node>;

    /// What `node` becomes, given what its parts became. For one with a head, only the parameters of that count.
    fn rebuild(&mut self, ir: &mut Ir, node: Self::Node, parts: &[Attr]) -> Result<Attr, Diagnostic>;

    /// If `node` may lie on a cycle, what it should be known by. This is asked after its parts are.
    fn head(&mut self, _: &mut Ir, _: Self::Node) -> Option<Head> {
        None
    }
}

/// What a declared type is known by.
#[derive(Clone, Copy)]
pub struct Head {
    /// Its kind.
    pub descriptor: &'static Descriptor,
    /// Its dictionary.
    pub attrs: Attr,
}

impl Head {
    /// That of `ty`, if it is a declared type.
    pub fn of(ir: &Ir, ty: Type) -> Option<Head> {
        let descriptor = ir.type_descriptor(ty).filter(|_| ir.is_declared_type(ty))?;
        Some(Head { descriptor, attrs: ir.type_attrs(ty) })
    }
}

/// Applies [`Rules`], to each node once. A type whose head already stands for another body becomes a [twin](TWIN).
pub struct Rebuilder<R: Rules> {
    /// What it applies.
    pub rules: R,
    done: LeanMap<R::Node, Attr>,
}

/// The nodes that one attempt has rebuilt, and those of them whose heads stand for other bodies.
struct Attempt<N> {
    added: Vec<N>,
    clashing: Vec<N>,
}

impl<R: Rules> Rebuilder<R> {
    /// One that has rebuilt nothing yet.
    pub fn new(rules: R) -> Self {
        Rebuilder { rules, done: LeanMap::new() }
    }

    /// What `root` becomes.
    pub fn get(&mut self, ir: &mut Ir, root: R::Node) -> Result<Attr, Diagnostic> {
        if let Some(&known) = self.done.get(&root) {
            return Ok(known);
        }
        let attempt = self.attempt(ir, root, false)?;
        if !attempt.clashing.is_empty() {
            self.take_back(ir, attempt);
            self.attempt(ir, root, true)?;
        }
        Ok(self.done[&root])
    }

    fn attempt(&mut self, ir: &mut Ir, root: R::Node, makes_twins: bool) -> Result<Attempt<R::Node>, Diagnostic> {
        let mut attempt = Attempt { added: Vec::new(), clashing: Vec::new() };
        let (mut pending, mut waiting, mut declared) = (vec![(root, None)], Vec::new(), Vec::new());
        // A type with a head is only declared when it is met. Its parts wait, so no cycle is ever followed.
        while let Some((node, parts)) = pending.pop().or_else(|| waiting.pop()) {
            let result = match parts {
                _ if self.done.contains_key(&node) => continue,
                Some(parts) => self.finish(ir, node, parts)?,
                None => {
                    let parts = self.rules.parts(ir, node);
                    let visits: Vec<_> = parts.iter().rev().map(|&part| (part, None)).gather();
                    let Some(Head { descriptor, attrs }) = self.rules.head(ir, node) else {
                        pending.push((node, Some(parts)));
                        pending.extend(visits);
                        continue;
                    };
                    let attrs = if makes_twins || attrs == Attr::EMPTY { with_new_twin(ir, attrs) } else { attrs };
                    let ty = ir.declare_type(descriptor, attrs);
                    waiting.extend(visits);
                    declared.push((node, ty, parts));
                    ty.into()
                }
            };
            self.done.insert(node, result);
            attempt.added.push(node);
        }
        for (node, ty, parts) in declared {
            let body = self.finish(ir, node, parts)?.as_type().map(|body| ir.type_parameters(body).to_vec());
            if !ir.define_type(ty, &body.unwrap_or_default()) {
                attempt.clashing.push(node);
            }
        }
        Ok(attempt)
    }

    fn finish(&mut self, ir: &mut Ir, node: R::Node, parts: Vec<R::Node>) -> Result<Attr, Diagnostic> {
        let parts: Vec<Attr> = parts.iter().map(|part| self.done[part]).gather();
        self.rules.rebuild(ir, node, &parts)
    }

    /// Forgets each node that leads to a clash. The others keep their heads.
    fn take_back(&mut self, ir: &mut Ir, Attempt { added, mut clashing }: Attempt<R::Node>) {
        let mut wholes = LeanMap::<R::Node, LeanSet<R::Node>>::new();
        for &whole in &added {
            for &part in &self.rules.parts(ir, whole) {
                wholes.entry(part).or_default().insert(whole);
            }
        }
        while let Some(node) = clashing.pop() {
            self.done.remove(&node);
            clashing.extend(wholes.remove(&node).unwrap_or_default());
        }
    }
}

/// `dictionary` with a twin number that no type has yet.
pub fn with_new_twin(ir: &mut Ir, dictionary: Attr) -> Attr {
    let twin = ir.i32_attr(ir.types().len() as u32);
    ir.with_entry(dictionary, TWIN, Some(twin))
}

/// The dialect type `ty` with another dictionary.
pub fn with_attrs(ir: &mut Ir, ty: Type, attrs: Attr) -> Type {
    let Some(descriptor) = ir.type_descriptor(ty) else { return ty };
    let parameters = &ir.type_parameters(ty).to_vec();
    ir.intern_type(TypeData::Dialect { descriptor, parameters, attrs })
}
