//! What the effects query says.

use opsmith_ir::semantics::{Effects, Reach, effects};
use opsmith_spirv::prelude::*;

use crate::{function, function_in};

const POINTER: &str = "%p: !spirv.ptr<i32, Function>, %a: i32, %x: f32";

fn of(body: &str) -> Effects {
    let (ir, op) = function(POINTER, body);
    effects(&ir, op)
}

#[test]
fn accesses_name_their_pointer() {
    let (ir, store) = function(POINTER, "%0 = spirv.Load \"Function\" %p : i32 spirv.Store \"Function\" %p, %a : i32");
    let through = Reach::Through(ir.operands(store)[0]);
    assert_eq!(effects(&ir, store), Effects { writes: through, ..Effects::NONE });
    assert_eq!(effects(&ir, ir.previous_op(store).unwrap()), Effects { reads: through, ..Effects::NONE });
    assert!(!of("%0 = spirv.Load \"Function\" %p [\"Volatile\"] : i32").is_removable());
}

#[test]
fn a_derivative_may_go_but_not_merge() {
    assert!(of("%0 = spirv.IAdd %a, %a : i32").is_none());
    assert_eq!(of("%0 = spirv.DPdx(%x) : (f32) -> f32"), Effects { convergent: true, ..Effects::NONE });
}

#[spirv_op(name = "ACME.Silent", opcode = 65001)]
struct Silent {
    result: Output<Int>,
}

#[spirv_op(name = "ACME.OnlyPure", opcode = 65002, traits = [Pure])]
struct OnlyPure {
    result: Output<Int>,
}

#[spirv_op(name = "ACME.Peek", opcode = 65003, effects = ["when has(scope, Device) then observable"])]
struct Peek {
    scope: Attr<Scope>,
    result: Output<Int>,
}

#[test]
fn a_private_op_may_do_whatever_it_does_not_rule_out() {
    let registry = Registry::spirv().with::<Silent>().unwrap().with::<OnlyPure>().unwrap().with::<Peek>().unwrap();
    let of = |op: &str| {
        let (ir, op) = function_in(&registry, "", &format!("%0 = spirv.ACME.{op} : () -> i32"));
        effects(&ir, op)
    };
    assert_eq!(of("Silent()"), Effects::UNKNOWN);
    assert!(of("OnlyPure()").is_removable() && !of("OnlyPure()").is_none());
    assert!(of("Peek() {scope = #spirv.scope<Device>}").observable);
    assert!(of("Peek() {scope = #spirv.scope<Subgroup>}").is_none());
}

#[test]
fn every_standard_instruction_declares_its_effects() {
    let spirv = opsmith_op_defs::spirv().unwrap();
    let is_standard = |it: &&opsmith_op_defs::model::Definition| match it.set {
        Some(set) => ["GL", "CL"].contains(&&*spirv.sets[set].name),
        None => {
            opsmith_op_defs::VENDORS.iter().all(|vendor| ["KHR", "EXT"].contains(vendor) || !it.name.ends_with(vendor))
        }
    };
    let ops =
        spirv.definitions.iter().filter(|it| it.category == opsmith_op_defs::model::Category::Op && !it.structure);
    let silent = ops.filter(is_standard).filter(|it| it.semantics.is_none_or(|it| it.effects.is_none()));
    assert_eq!(silent.map(|it| &*it.name).collect::<Vec<_>>(), [""; 0]);
}
