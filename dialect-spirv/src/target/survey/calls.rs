//! The call graph, and the globals that a function uses through it.

use opsmith_ir::Op;
use opsmith_lean::{Collection, LeanSet, sort};

use super::Survey;
use crate::enums::StorageClass;

/// How many steps of merging lists of globals each function, call and use pays for.
const STEPS_EACH: usize = 64;

/// A function, with what it names. Each is a position in the survey's list, and the op that names it.
pub(crate) struct Function {
    pub(crate) op: Op,
    pub(crate) callees: Vec<(usize, Op)>,
    pub(crate) globals: Vec<(usize, Op)>,
}

/// Finds the globals of some classes that a function and all that it calls use.
///
/// Lists are merged callees first, so that many entry points do not each walk the code that they share. Since a long
/// chain of calls could make that quadratic, merging has a budget, and what is left over is walked on demand.
pub(crate) struct GlobalUses<'a> {
    functions: &'a [Function],
    /// By global.
    is_wanted: Vec<bool>,
    /// Each is in rising order, and the first is empty. A function that adds nothing shares its callee's.
    lists: Vec<Vec<usize>>,
    /// By function, the position of its list.
    list_of: Vec<Option<usize>>,
    budget: usize,
}

impl Survey<'_> {
    /// The functions that `roots` reach, each after those that it calls, and the calls that close a cycle.
    pub(crate) fn callees_first(&self, roots: impl IntoIterator<Item = usize>) -> (Vec<usize>, Vec<Op>) {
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
                    Some(&(callee, call)) => recursive_calls.add_all((!is_done[callee]).then_some(call)),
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

    pub(crate) fn global_uses(&self, is_wanted: &dyn Fn(StorageClass) -> bool) -> GlobalUses<'_> {
        let (functions, list_of) = (&self.functions[..], vec![None; self.functions.len()]);
        let mut uses = GlobalUses { functions, is_wanted: Vec::new(), lists: vec![Vec::new()], list_of, budget: 0 };
        for global in &self.globals {
            uses.is_wanted.push(is_wanted(global.class));
        }
        for function in functions {
            uses.budget += STEPS_EACH * (1 + function.callees.len() + function.globals.len());
        }
        for position in self.callees_first(0..functions.len()).0 {
            if uses.list_of[position].is_none() {
                uses.list_of[position] = uses.merge(&functions[position]);
            }
        }
        uses
    }
}

impl GlobalUses<'_> {
    /// The positions of the globals that `root` uses, in rising order.
    pub(crate) fn of(&mut self, root: usize) -> &[usize] {
        let list = self.list_of[root].unwrap_or_else(|| self.walk(root));
        &self.lists[list]
    }

    /// The list of `function`, if the budget allows.
    fn merge(&mut self, function: &Function) -> Option<usize> {
        let mut longest = 0;
        for &(callee, _) in &function.callees {
            // A callee has no list yet if the call is recursive.
            let list = self.list_of[callee].or_else(|| (self.budget > 0).then(|| self.walk(callee)))?;
            if self.lists[list].len() > self.lists[longest].len() {
                longest = list;
            }
        }
        let mut found = Vec::new();
        self.add_own(function, &mut found);
        for &(callee, _) in &function.callees {
            if let Some(list) = self.list_of[callee].filter(|&list| list != longest) {
                self.budget = self.budget.checked_sub(self.lists[list].len())?;
                found.extend_from_slice(&self.lists[list]);
            }
        }
        if found.iter().all(|global| self.lists[longest].binary_search(global).is_ok()) {
            return Some(longest);
        }
        self.budget = self.budget.checked_sub(self.lists[longest].len())?;
        found.extend_from_slice(&self.lists[longest]);
        Some(self.add_list(found))
    }

    /// Gives `root` a list, whatever that costs.
    fn walk(&mut self, root: usize) -> usize {
        let (mut found, mut pending) = (Vec::new(), vec![root]);
        let (mut seen, mut seen_lists) = (LeanSet::new(), LeanSet::new());
        seen.insert(root);
        while let Some(position) = pending.pop() {
            match self.list_of[position] {
                Some(list) if seen_lists.insert(list) => found.extend_from_slice(&self.lists[list]),
                Some(_) => {}
                None => {
                    let function = &self.functions[position];
                    self.budget = self.budget.saturating_sub(function.callees.len() + function.globals.len());
                    self.add_own(function, &mut found);
                    for &(callee, _) in &function.callees {
                        pending.add_all(seen.insert(callee).then_some(callee));
                    }
                }
            }
        }
        self.budget = self.budget.saturating_sub(found.len());
        let list = self.add_list(found);
        self.list_of[root] = Some(list);
        list
    }

    fn add_own(&self, function: &Function, found: &mut Vec<usize>) {
        for &(global, _) in &function.globals {
            found.add_all(self.is_wanted[global].then_some(global));
        }
    }

    fn add_list(&mut self, mut globals: Vec<usize>) -> usize {
        sort(&mut globals);
        globals.dedup();
        globals.shrink_to_fit();
        self.lists.push(globals);
        self.lists.len() - 1
    }
}
