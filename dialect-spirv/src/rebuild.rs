//! Rebuilds a graph of types or attributes from its leaves up. The graph may be deep, share parts, and have cycles
//! through recursive structs.

use std::hash::Hash;

use opsmith_ir::{Attr, Diagnostic, Ir, Type, TypeData, View};
use rustc_hash::FxHashMap;

use crate::binary::TWIN;
use crate::types::StructType;

/// What to make of each node.
pub(crate) trait Rules {
    type Node: Copy + Eq + Hash;

    /// The nodes that `node` is made of.
    fn parts(&mut self, ir: &mut Ir, node: Self::Node) -> Vec<Self::Node>;

    /// What `node` becomes, given what its parts became.
    fn rebuild(&mut self, ir: &mut Ir, node: Self::Node, parts: &[Attr]) -> Result<Attr, Diagnostic>;

    /// If `node` is a recursive struct, the dictionary that it should be known by.
    fn head(&mut self, ir: &mut Ir, node: Self::Node) -> Option<Attr>;
}

/// Applies [`Rules`], to each node once.
pub(crate) struct Rebuilder<R: Rules> {
    pub(crate) rules: R,
    done: FxHashMap<R::Node, Attr>,
}

impl<R: Rules> Rebuilder<R> {
    pub(crate) fn new(rules: R) -> Self {
        Rebuilder { rules, done: FxHashMap::default() }
    }

    pub(crate) fn get(&mut self, ir: &mut Ir, root: R::Node) -> Result<Attr, Diagnostic> {
        if let Some(&known) = self.done.get(&root) {
            return Ok(known);
        }
        // Recursive structs keep their heads if they come out as what those already stand for. Otherwise they get new ones.
        let mut added = Vec::new();
        if !self.attempt(ir, root, false, &mut added)? {
            added.drain(..).for_each(|node| _ = self.done.remove(&node));
            self.attempt(ir, root, true, &mut added)?;
        }
        Ok(self.done[&root])
    }

    fn attempt(
        &mut self,
        ir: &mut Ir,
        root: R::Node,
        renames: bool,
        added: &mut Vec<R::Node>,
    ) -> Result<bool, Diagnostic> {
        let (mut pending, mut waiting, mut declared) = (vec![(root, None)], Vec::new(), Vec::new());
        // A recursive struct is only declared when it is met. Its members wait, so no cycle is ever followed.
        while let Some((node, parts)) = pending.pop().or_else(|| waiting.pop()) {
            let result = match parts {
                _ if self.done.contains_key(&node) => continue,
                Some(parts) => self.finish(ir, node, parts)?,
                None => {
                    let parts = self.rules.parts(ir, node);
                    let visits: Vec<_> = parts.iter().rev().map(|&part| (part, None)).collect();
                    let Some(head) = self.rules.head(ir, node) else {
                        pending.push((node, Some(parts)));
                        pending.extend(visits);
                        continue;
                    };
                    let head = if renames || head == Attr::EMPTY { with_new_twin(ir, head) } else { head };
                    let ty = ir.declare_type(StructType::DESCRIPTOR, head);
                    waiting.extend(visits);
                    declared.push((node, ty, parts));
                    ty.into()
                }
            };
            self.done.insert(node, result);
            added.push(node);
        }
        for (node, ty, parts) in declared {
            let body = self.finish(ir, node, parts)?.as_type().map(|body| ir.type_parameters(body).to_vec());
            if !ir.define_type(ty, &body.unwrap_or_default()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn finish(&mut self, ir: &mut Ir, node: R::Node, parts: Vec<R::Node>) -> Result<Attr, Diagnostic> {
        let parts: Vec<Attr> = parts.iter().map(|part| self.done[part]).collect();
        self.rules.rebuild(ir, node, &parts)
    }
}

/// `dictionary` with a twin number that no type has yet.
pub(crate) fn with_new_twin(ir: &mut Ir, dictionary: Attr) -> Attr {
    let twin = ir.i32_attr(ir.types().len() as u32);
    ir.with_entry(dictionary, TWIN, Some(twin))
}

/// The dialect type `ty` with another dictionary.
pub(crate) fn with_attrs(ir: &mut Ir, ty: Type, attrs: Attr) -> Type {
    let Some(descriptor) = ir.type_descriptor(ty) else { return ty };
    let parameters = &ir.type_parameters(ty).to_vec();
    ir.intern_type(TypeData::Dialect { descriptor, parameters, attrs })
}
