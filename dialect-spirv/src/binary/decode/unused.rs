//! Keeps the types that have decorations and no user. The encoder writes only the types that some op mentions.

use opsmith_ir::{Attr, Draft, Ir, Op, Type, TypeData, View};

use super::{Decoder, set_field};
use crate::decoration::{self, Decorated};
use crate::module::Declaration;
use crate::ops::TypeAnnotation;
use crate::type_model::Parts;

/// Whether each type has been reached, by [`Type::index`].
struct Reached(Vec<bool>);

impl Decoder<'_> {
    /// Mentions each such type in an empty `spirv.TypeAnnotation`.
    pub(super) fn keep_decorated_types(&mut self) {
        let (ir, mut reached) = (&self.ir, Reached(vec![false; self.ir.types().len()]));
        ir.ops(self.module).for_each(|op| reached.add_op(ir, op));
        let mut unused = Vec::new();
        for &declaration in self.declarations.iter().rev() {
            if let Declaration::Type(ty, location) = declaration
                && !reached.0[ty.index()]
                && is_decorated(ir, ty)
            {
                unused.push((ty, location));
            }
        }
        // Globals nearly always account for them all, which spares a walk over the functions.
        if !unused.is_empty() {
            ir.ops(self.module).flat_map(|top| ir.walk(top)).for_each(|op| reached.add_op(ir, op));
        }
        // A line at the end is about no op, and stays so.
        let mut next = self.ir.last_op(self.module).filter(|&last| self.ir.is::<crate::ops::Line>(last));
        for (ty, location) in unused {
            if !reached.0[ty.index()] {
                reached.add(&self.ir, ty.into());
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
    let mut targets = (0..members).map(|position| Decorated::Member(ty, position)).chain([Decorated::Type(ty)]);
    targets.any(|target| decoration::entries(ir, decoration::dictionary_of(ir, target)).next().is_some())
}

impl Reached {
    fn add_op(&mut self, ir: &Ir, op: Op) {
        for &value in ir.results(op).iter().chain(ir.operands(op)) {
            self.add(ir, ir.value_type(value).into());
        }
        ir.properties(op).flatten().filter(|attr| attr.as_type().is_some()).for_each(|attr| self.add(ir, attr));
    }

    fn add(&mut self, ir: &Ir, root: Attr) {
        let (mut next, mut pending) = (Some(root), Vec::new());
        while let Some(attr) = next.take().or_else(|| pending.pop()) {
            pending.extend(ir.as_array(attr).unwrap_or_default());
            let Some(ty) = attr.as_type().filter(|ty| !std::mem::replace(&mut self.0[ty.index()], true)) else {
                continue;
            };
            pending.extend(ir.type_parameters(ty).iter().flatten());
            if let TypeData::Function { inputs, results } = ir.type_data(ty) {
                pending.extend(inputs.iter().chain(results).map(|&ty| Attr::from(ty)));
            }
        }
    }
}
