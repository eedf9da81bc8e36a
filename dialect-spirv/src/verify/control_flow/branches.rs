//! The ways in which a branch may leave a construct.

use opsmith_ir::flow::Node;
use opsmith_lean::{LeanMap, LeanSet};

use super::constructs::{Constructs, Kind};
use super::{Flow, Search};

impl Flow<'_> {
    pub(super) fn check_branches(&self, tree: &Constructs, search: &Search, merged_by: &[Option<Node>]) {
        // From the entry of each case to that of the case that it falls through to.
        let (mut falls, mut is_sound) = (LeanMap::new(), true);
        for &from in search.postorder.iter().rev() {
            let (here, targets) = (tree.list[tree.inner[from]], self.graph.successors(from));
            let closes = targets.iter().copied().find(|&to| search.latches[to] == Some(from));
            if let Some(header) = closes {
                self.check_latch(tree, from, header);
                continue;
            }
            if let Some(header) = here.in_continue.filter(|_| targets.is_empty()) {
                self.fault(
                    from,
                    format!("is in the continue construct of {}, so it must lead to its back edge", self.name(header)),
                );
            }
            for &to in targets {
                let (entered, merged_by) = (tree.list[tree.started[to]], merged_by[to]);
                let starts = if entered.entry == to { entered.kind } else { Kind::Function };
                let is_structured = match starts {
                    Kind::Continue => here.in_loop == Some(entered.header),
                    Kind::Case if here.kind == Kind::Case && here.header == entered.header => {
                        if falls.insert(here.entry, to).is_some_and(|other| other != to) {
                            is_sound = false;
                            self.fault(from, format!("makes {} fall through to a second case", here.in_words(self)));
                        }
                        true
                    }
                    Kind::Case => from == entered.header,
                    // A header that cannot be reached has no construct, so its merge block is an ordinary one.
                    _ => match merged_by.filter(|&header| tree.inner[header] != 0) {
                        Some(header) => {
                            (here.header == header && here.kind != Kind::Continue)
                                || [here.in_loop, here.in_switch].contains(&Some(header))
                        }
                        None => tree.outer[to] == tree.inner[from],
                    },
                };
                if !is_structured {
                    let (left, to) = (here.in_words(self), self.name(to));
                    let rule = "a construct is entered only at its start, and left only by a merge, a break, a continue or a return";
                    self.fault(from, format!("is in {left}, so it cannot branch to {to}: {rule}"));
                    break;
                }
            }
        }
        if is_sound && !falls.is_empty() {
            for it in &tree.list {
                if it.kind == Kind::Switch {
                    self.check_case_order(it.header, &falls);
                }
            }
        }
    }

    /// Checks the block that branches back to `header`.
    fn check_latch(&self, tree: &Constructs, latch: Node, header: Node) {
        let Some(declared) = self.graph.header(header) else { return };
        let here = tree.list[tree.inner[latch]];
        let ends_continue = match declared.continue_target == Some(header) {
            true => latch == header,
            false => here.kind == Kind::Continue && here.header == header,
        };
        let name = self.name(header);
        if !ends_continue {
            self.fault(
                latch,
                format!("branches back to {name}, so it must be the last block of that loop's continue construct"),
            );
        } else if let Some(&other) =
            self.graph.successors(latch).iter().find(|&&to| to != header && to != declared.merge)
        {
            self.fault(
                latch,
                format!(
                    "branches back to {name}, so its other target must be the loop's merge block, not {}",
                    self.name(other)
                ),
            );
        }
    }

    /// A case may fall through only to the next in the switch's list, and only one may fall through to each.
    fn check_case_order(&self, header: Node, falls: &LeanMap<Node, Node>) {
        let Some((&default, cases)) = self.graph.successors(header).split_first() else { return };
        let mut cases = cases.to_vec();
        cases.dedup();
        // A default that is not also in the list stands wherever the fall through it needs it to.
        let floats = !cases.contains(&default);
        let (mut sources, mut targets) = (LeanSet::new(), LeanSet::new());
        for (position, &case) in cases.iter().chain(floats.then_some(&default)).enumerate() {
            let Some(&target) = falls.get(&case) else { continue };
            let listed = if target == default && floats { falls.get(&default) } else { Some(&target) };
            if sources.insert(case) && !targets.insert(target) {
                self.fault(header, format!("has more than one case that falls through to {}", self.name(target)));
            } else if position < cases.len() && listed.is_some() && listed != cases.get(position + 1) {
                let (case, target) = (self.name(case), self.name(target));
                self.fault(header, format!("must list {target} right after {case}, which falls through to it"));
            }
        }
    }
}
