//! The call graph, and the globals that a function uses through it.

use opsmith_ir::Op;
use rustc_hash::FxHashSet;

use super::Survey;

/// The longest list of globals that is kept for every function.
const SHORT: usize = 64;

/// A function, with what it names. Each is a position in the survey's list, and the op that names it.
pub(crate) struct Function {
    pub(crate) op: Op,
    pub(crate) callees: Vec<(usize, Op)>,
    pub(crate) globals: Vec<(usize, Op)>,
}

/// Finds the globals that a function and all that it calls use.
///
/// Short answers are worked out once, callees first, so that many entry points do not each walk the code they share.
pub(crate) struct GlobalUses<'a> {
    functions: &'a [Function],
    short: Vec<Option<Vec<usize>>>,
}

impl Survey<'_> {
    /// The functions that `roots` reach, each after those that it calls, and the calls that close a cycle.
    pub(crate) fn callees_first(&self, roots: impl Iterator<Item = usize>) -> (Vec<usize>, Vec<Op>) {
        let (mut order, mut recursive_calls) = (Vec::new(), Vec::new());
        let (mut is_seen, mut is_done) = (vec![false; self.functions.len()], vec![false; self.functions.len()]);
        let mut path = Vec::new();
        for root in roots {
            if !std::mem::replace(&mut is_seen[root], true) {
                path.push((root, self.functions[root].callees.iter()));
            }
            while let Some((function, callees)) = path.last_mut() {
                match callees.next() {
                    Some(&(callee, _)) if !std::mem::replace(&mut is_seen[callee], true) => {
                        path.push((callee, self.functions[callee].callees.iter()));
                    }
                    Some(&(callee, call)) => recursive_calls.extend((!is_done[callee]).then_some(call)),
                    None => {
                        is_done[*function] = true;
                        order.push(*function);
                        path.pop();
                    }
                }
            }
        }
        (order, recursive_calls)
    }

    pub(crate) fn global_uses(&self) -> GlobalUses<'_> {
        let mut short: Vec<Option<Vec<usize>>> = vec![None; self.functions.len()];
        for position in self.callees_first(0..self.functions.len()).0 {
            let function = &self.functions[position];
            let own = function.globals.iter().map(|&(global, _)| global).collect();
            let all = function.callees.iter().try_fold(own, |mut all: Vec<usize>, &(callee, _)| {
                all.extend(short[callee].as_ref()?);
                Some(all)
            });
            short[position] = all.map(sorted).filter(|all| all.len() <= SHORT);
        }
        GlobalUses { functions: &self.functions, short }
    }
}

impl GlobalUses<'_> {
    /// The positions of the globals that `root` uses, in rising order.
    pub(crate) fn of(&self, root: usize) -> Vec<usize> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![root], FxHashSet::from_iter([root]));
        while let Some(position) = pending.pop() {
            if let Some(all) = &self.short[position] {
                found.extend(all);
                continue;
            }
            let function = &self.functions[position];
            found.extend(function.globals.iter().map(|&(global, _)| global));
            pending.extend(function.callees.iter().map(|&(callee, _)| callee).filter(|&callee| seen.insert(callee)));
        }
        sorted(found)
    }
}

fn sorted(mut positions: Vec<usize>) -> Vec<usize> {
    positions.sort_unstable();
    positions.dedup();
    positions
}
