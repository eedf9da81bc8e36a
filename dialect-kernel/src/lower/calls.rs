//! The call graph: SPIR-V has no recursion, and what runs more than once cannot own a variable outright.

use std::collections::{HashMap, HashSet};

use opsmith_spirv::prelude::*;

use super::{blame, interface, refusal};

const LOOP: Trait = Trait::named("Loop");

/// The ops that one invocation may run more than once: those in a loop, or in a function that is called repeatedly.
pub(super) fn repeated_ops(ir: &Ir, module: ModuleOp) -> Result<HashSet<Op>, Diagnostic> {
    let functions: Vec<Op> = ir.walk(module).filter(|&op| ir.has_trait(op, Trait::FunctionLike)).collect();
    let mut unseen_calls: HashMap<Op, usize> = HashMap::new();
    for (call, callee) in calls_in(ir, module.into()) {
        if interface::is_kernel(ir, callee) {
            return Err(blame(ir, call, refusal("it calls a kernel, which only the host may start")));
        }
        *unseen_calls.entry(callee).or_default() += 1;
    }
    let mut repeated: HashSet<Op> = unseen_calls.iter().filter(|&(_, &calls)| calls > 1).map(|(&op, _)| op).collect();
    // Callers come before their callees.
    let mut ready: Vec<Op> = functions.iter().copied().filter(|op| !unseen_calls.contains_key(op)).collect();
    while let Some(function) = ready.pop() {
        for op in ir.walk(function).skip(1) {
            if ir.parent_op(op).is_some_and(|parent| repeated.contains(&parent) || ir.has_trait(parent, LOOP)) {
                repeated.insert(op);
            }
        }
        for (call, callee) in calls_in(ir, function) {
            if repeated.contains(&call) {
                repeated.insert(callee);
            }
            let unseen = unseen_calls.entry(callee).or_default();
            *unseen -= 1;
            ready.extend((*unseen == 0).then_some(callee));
        }
    }
    match functions.into_iter().find(|op| unseen_calls.get(op).is_some_and(|&calls| calls > 0)) {
        Some(function) => Err(blame(ir, function, refusal("it is reached by recursion, which SPIR-V does not allow"))),
        None => Ok(repeated),
    }
}

/// Each call inside `scope`, with the function that it calls.
fn calls_in(ir: &Ir, scope: Op) -> impl Iterator<Item = (Op, Op)> {
    let calls = ir.walk(scope).filter(|&op| ir.has_trait(op, Trait::CallLike));
    calls.filter_map(|call| Some((call, ir.defining_op(*ir.operands(call).first()?)?)))
}
