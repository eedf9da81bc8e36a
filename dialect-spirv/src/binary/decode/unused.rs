//! Keeps the types that have decorations and no user. The encoder writes only the types that some op mentions.

use opsmith_ir::parts::Walk;
use opsmith_ir::{Draft, Ir, Op, Type, View};

use super::{Decoder, set_field};
use crate::decoration::{self, Decorated};
use crate::module::Declaration;
use crate::ops::TypeAnnotation;
use crate::type_model::Parts;

/// The types that have been reached.
struct Reached(Walk);

impl Decoder<'_> {
    /// Mentions each such type in an empty `spirv.TypeAnnotation`.
    pub(super) fn keep_decorated_types(&mut self) {
        let (ir, mut reached) = (&self.ir, Reached(Walk::default()));
        for op in ir.ops(self.module) {
            reached.add_op(ir, op);
        }
        let mut unused = Vec::new();
        for &declaration in self.declarations.iter().rev() {
            if let Declaration::Type(ty, location) = declaration
                && !reached.0.has_met(ty)
                && is_decorated(ir, ty)
            {
                unused.push((ty, location));
            }
        }
        // Globals nearly always account for them all, which spares a walk over the functions.
        if !unused.is_empty() {
            for top in ir.ops(self.module) {
                for op in ir.walk(top) {
                    reached.add_op(ir, op);
                }
            }
        }
        // A line at the end is about no op, and stays so.
        let mut next = self.ir.last_op(self.module).filter(|&last| self.ir.is::<crate::ops::Line>(last));
        for &(ty, location) in &unused {
            if !reached.0.has_met(ty) {
                reached.add(&self.ir, ty);
                let mut draft = Draft::new(TypeAnnotation::DESCRIPTOR, location);
                set_field(&mut draft, "target", Some(ty.into()));
                let op = self.ir.create_op(&draft);
                self.ir.move_op(op, self.module, next.replace(op));
            }
        }
    }
}

fn is_decorated(ir: &Ir, ty: Type) -> bool {
    let members = match Parts::of(ir, ty) {
        Some(Parts::Members(members)) => members.len(),
        _ => 0,
    };
    let is_decorated = |target| decoration::entries(ir, decoration::dictionary_of(ir, target)).next().is_some();
    is_decorated(Decorated::Type(ty)) || (0..members).any(|position| is_decorated(Decorated::Member(ty, position)))
}

impl Reached {
    fn add_op(&mut self, ir: &Ir, op: Op) {
        for &value in ir.results(op).iter().chain(ir.operands(op)) {
            self.add(ir, ir.value_type(value));
        }
        for property in ir.properties(op) {
            if let Some(ty) = property.and_then(opsmith_ir::Attr::as_type) {
                self.add(ir, ty);
            }
        }
    }

    fn add(&mut self, ir: &Ir, ty: Type) {
        if !self.0.has_met(ty) {
            self.0.add_root(ty);
            while self.0.next_type(ir).is_some() {}
        }
    }
}
