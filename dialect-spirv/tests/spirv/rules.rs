//! For each op with rules: a valid instance is accepted, and one that breaks each rule is rejected in its words.

use std::collections::HashSet;

use opsmith_spirv::ir::__private::Probe;
use opsmith_spirv::ir::descriptor::Category;
use opsmith_spirv::ir::{Descriptor, View};
use opsmith_spirv::{Instruction, ops};

use crate::instances::{Generator, Optional};

/// The group of deferred checks that `target_rules` become.
const TARGET_RULES: usize = 1;

#[test]
fn every_op_has_a_valid_instance() {
    let (mut generator, mut faults) = (Generator::new(&crate::registry(), 4), Vec::new());
    for op in generator.ops() {
        for optional in [Optional::Absent, Optional::Present] {
            faults.extend(generator.valid(op, optional).err().map(|reason| format!("{op:?} ({optional:?}): {reason}")));
        }
    }
    assert!(faults.is_empty(), "{} ops have no valid instance:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn every_rule_rejects_an_instance() {
    let (mut generator, mut faults, mut count) = (Generator::new(&crate::registry(), 4), Vec::new(), 0);
    for op in generator.ops() {
        for (index, rule) in Probe::all(op).into_iter().enumerate() {
            count += 1;
            let Some(instance) = generator.breaking(op, index) else {
                faults.push(format!("{op:?}: nothing breaks this rule but not one before it: {}", rule.words()));
                continue;
            };
            let verdict = instance.ir.verify_ops().err();
            let mut diagnostics = verdict.iter().flat_map(|error| error.diagnostics());
            if !diagnostics.any(|found| found.op() == Some(instance.op) && found.message().contains(rule.words())) {
                faults.push(format!("{op:?}: expected \"{}\", found {verdict:?}", rule.words()));
            }
        }
    }
    println!("{count} rules");
    assert!(faults.is_empty(), "{} of {count} rules fail:\n{}", faults.len(), faults.join("\n"));
}

/// A rule about an operand's maker cannot be tried on a whole module here, so it is only shown to tell drafts apart.
#[test]
fn every_target_rule_of_an_extended_set_can_be_met_and_broken() {
    let generator = Generator::new(&crate::registry(), 4);
    let is_extended = |op: &&Descriptor| op.payload::<Instruction>().is_some_and(|it| it.set().is_some());
    let extended: Vec<_> = generator.ops().into_iter().filter(is_extended).collect();
    let mut kinds = HashSet::new();
    let mut makers: Vec<_> = extended.iter().copied().filter(|op| kinds.insert(op.traits())).collect();
    makers.extend([ops::Variable::DESCRIPTOR, ops::Graph::DESCRIPTOR]);
    let (mut generator, mut faults) = (generator.with_results_of(&makers), Vec::new());
    for op in extended {
        let rules = Probe::deferred(op, TARGET_RULES);
        if !rules.is_empty() && !generator.can_reach(op, &rules, None) {
            faults.push(format!("{op:?}: nothing meets all its target rules"));
        }
        for (index, &rule) in rules.iter().enumerate() {
            if !generator.can_reach(op, &rules[..index], Some(rule)) {
                faults.push(format!("{op:?}: nothing breaks this rule but not one before it: {}", rule.words()));
            }
        }
    }
    assert!(faults.is_empty(), "{} target rules fail:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn most_ops_with_rules_need_no_hook() {
    let registry = crate::registry();
    let is_spirv_op = |op: &&&Descriptor| op.category() == Category::Op && op.dialect() == "spirv";
    let ops = || registry.definitions().iter().filter(is_spirv_op);
    let checked = ops().filter(|op| !Probe::all(op).is_empty() || Probe::has_hook(op)).count();
    let hooked = ops().filter(|op| Probe::has_hook(op)).count();
    println!("{} of {checked} ops with rules need no verify hook", checked - hooked);
    assert!((checked - hooked) * 100 >= checked * 85, "{hooked} of {checked} ops with rules need a verify hook");
}
