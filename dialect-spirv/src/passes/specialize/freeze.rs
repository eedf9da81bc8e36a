//! Turns specialization constants into plain ones.

use std::iter::zip;

use opsmith_ir::semantics::{Floats, allows_rewrites, fold};
use opsmith_ir::{Attr, Draft, Ir, Op, Trait, Type, Value, View};
use opsmith_lean::{Collection, LeanMap};

use crate::Decorations;
use crate::attrs::ReplicateAttr;
use crate::build::composite_attr;
use crate::enums::DecorationKind;
use crate::ops::{
    GlobalConstant, ModuleOp, SpecConstant, SpecConstantComposite, SpecConstantCompositeReplicateEXT,
    SpecConstantOperation,
};
use crate::passes::substitute::substitute;
use crate::type_model::Parts;

const SPEC_CONSTANT_LIKE: Trait = Trait::named("SpecConstantLike");

/// For each value that has been asked about, the attribute of the constant that it becomes.
#[derive(Default)]
struct Folder(LeanMap<Value, Option<Attr>>);

pub(super) fn freeze(ir: &mut Ir, module: ModuleOp) {
    let (ops, mut folder) = (ir.walk(module).collect::<Vec<_>>(), Folder::default());
    let specialized: Vec<Op> = ops.iter().copied().filter(|&op| ir.has_trait(op, SPEC_CONSTANT_LIKE)).collect();
    let folded: Vec<_> = specialized.iter().filter_map(|&op| Some((op, folder.fold(ir, ir.result(op)?)?))).collect();
    specialized.into_iter().for_each(|op| ir.undecorate(op, DecorationKind::SpecId));

    let mut substitutes = LeanMap::<Attr, Attr>::new();
    for (op, held) in folded {
        let value = ir.results(op)[0];
        let ty = ir.value_type(value);
        // Only an op can keep a name, or a decoration such as `WorkgroupSize`.
        if ir.attrs(op) != Attr::EMPTY && ir.parent_op(op) == Some(module.id()) {
            make_global(ir, op, ty, held);
        } else {
            substitutes.insert(value.into(), ir.intern_constant(ty, held).into());
        }
    }
    let aliases = ops.iter().filter(|&&op| ir.has_trait(op, Trait::Alias)).filter_map(|&op| ir.result(op));
    let aliases: Vec<(Attr, Attr)> =
        aliases.filter_map(|alias| Some((alias.into(), *substitutes.get(&ir.resolve(alias).into())?))).collect();
    substitutes.add_all(aliases);
    let replaced: Vec<Op> = substitutes.keys().filter_map(|old| ir.defining_op(old.as_value()?)).collect();
    substitute(ir, module, substitutes);
    replaced.into_iter().for_each(|op| ir.erase(op));
}

fn make_global(ir: &mut Ir, op: Op, ty: Type, held: Attr) {
    ir.body_block(op).into_iter().for_each(|body| ir.erase_block(body));
    let mut draft = Draft::new(GlobalConstant::DESCRIPTOR, ir.location(op));
    draft.attrs = ir.attrs(op);
    draft.result_types.push(ty);
    ir.update_op(op, &draft);
    GlobalConstant::wrap(op).set_value(ir, held);
}

impl Folder {
    /// What `root` holds, if that can be worked out.
    fn fold(&mut self, ir: &mut Ir, root: Value) -> Option<Attr> {
        // Chains are too long for recursion, and a module may define their links in any order.
        let mut pending = vec![(root, false)];
        while let Some((value, has_inputs)) = pending.pop() {
            if has_inputs {
                let held = self.compute(ir, value);
                self.0.insert(value, held);
            } else if !self.0.contains_key(&value) {
                self.0.insert(value, None);
                pending.push((value, true));
                pending.extend(inputs(ir, value).map(|input| (input, false)));
            }
        }
        self.0[&root]
    }

    fn compute(&self, ir: &mut Ir, value: Value) -> Option<Attr> {
        let (ty, Some(op)) = (ir.value_type(value), ir.defining_op(value)) else { return ir.constant_of(value) };
        let (types, items): (Vec<Type>, Vec<Attr>) =
            inputs(ir, value).map(|input| Some((ir.value_type(input), self.0[&input]?))).collect::<Option<_>>()?;
        // A tensor's type does not say what its parts are, so their attributes would not do.
        let has_parts = Parts::of(ir, ty).is_some();
        if ir.is::<SpecConstantComposite>(op) && has_parts {
            Some(composite_attr(ir, ty, &items))
        } else if ir.is::<SpecConstantCompositeReplicateEXT>(op) && has_parts {
            Some(ReplicateAttr::get(ir, items[0]))
        } else if ir.is::<SpecConstantOperation>(op) && allows_rewrites(ir, op) {
            let operands: Vec<Value> = zip(types, items).map(|(ty, held)| ir.intern_constant(ty, held)).collect();
            // How floats round is each entry point's choice, and they share their constants.
            let folded = fold(ir, wrapped_op(ir, op)?, &operands, Floats::Controlled)?;
            ir.constant_of(folded)
        } else {
            ir.cast(op).map(|scalar: SpecConstant| scalar.default_value(ir)).or(ir.constant_of(value))
        }
    }
}

fn wrapped_op(ir: &Ir, op: Op) -> Option<Op> {
    ir.first_op(ir.body_block(op)?)
}

/// The values that a specialization constant is made from.
fn inputs(ir: &Ir, value: Value) -> impl Iterator<Item = Value> {
    let op = ir.defining_op(value).filter(|&op| ir.has_trait(op, SPEC_CONSTANT_LIKE));
    let op = op.map(|op| wrapped_op(ir, op).unwrap_or(op));
    op.into_iter().flat_map(|op| ir.operands(op)).map(|&operand| ir.resolve(operand))
}
