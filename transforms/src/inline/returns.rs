//! Gives a function one return, after all its constructs.
//!
//! The body goes into a switch that has only a default, and a return becomes a break. A break leaves only the nearest
//! loop or switch, so a return inside one sets a flag, and a test of the flag after each such construct breaks again.

use opsmith_ir::flow::{ControlFlow, Dominators, Node};
use opsmith_ir::semantics::{Scalar, leaves};
use opsmith_ir::{Block, Ir, Op, Region, Trait, Type, Value};
use rustc_hash::FxHashMap;

use crate::edit::{append, block_after, insert, terminator};
use crate::flow::Shape;
use crate::{Role, Transformer};

const MOVES_NARROW_VALUES: Trait = Trait::named("MovesNarrowValues");

/// The blocks that return.
fn find(ir: &Ir, shape: &Shape) -> Vec<Node> {
    shape.reachable().iter().copied().filter(|&node| ir.has_trait(shape.end(ir, node), Trait::ReturnLike)).collect()
}

/// Whether the function has no more than one return, and that in no construct.
pub(super) fn is_single(ir: &Ir, shape: &Shape) -> bool {
    let returns = find(ir, shape);
    returns.len() < 2 && returns.iter().all(|&node| shape.places[node].construct.is_none())
}

fn is_any_in_breakable(shape: &Shape, returns: &[Node]) -> bool {
    returns.iter().any(|&node| shape.places[node].breakable.is_some())
}

impl Transformer<'_> {
    /// False if a value is in the way that no variable can hold.
    pub(super) fn can_unify_returns(&self, ir: &Ir, shape: &Shape) -> bool {
        let returns = find(ir, shape);
        ir.operands(shape.end(ir, returns[0])).iter().all(|&value| self.is_data(ir, value))
            && (!is_any_in_breakable(shape, &returns) || self.can_spill(ir, shape))
    }

    pub(super) fn unify_returns(&self, ir: &mut Ir, body: Region) {
        let (shape, first_new) = (&Shape::new(self, ir, body), ir.op_bound());
        let returns = find(ir, shape);
        let (model, is_nested) = (shape.end(ir, returns[0]), is_any_in_breakable(shape, &returns));
        let (entry, exit) = (shape.block(0), ir.append_block(body));
        let first = ir.first_op(entry).expect("a block has a terminator");
        let types: Vec<Type> = ir.operands(model).iter().map(|&value| ir.value_type(value)).collect();
        let results: Vec<Value> = types.into_iter().map(|ty| self.variable(ir, ty, first)).collect();
        let flag = is_nested.then(|| self.variable(ir, Type::BOOL, first));
        let only_return = append(ir, &ir.draft_of(model), exit);
        for (position, &result) in results.iter().enumerate() {
            let value = self.load(ir, result, only_return);
            ir.set_operand(only_return, position, value);
        }

        let tests = flag.map(|flag| self.add_tests(ir, shape, &returns, flag, exit)).unwrap_or_default();
        for &node in &returns {
            let (end, breakable) = (shape.end(ir, node), shape.places[node].breakable);
            (0..results.len()).for_each(|position| self.store(ir, results[position], ir.operands(end)[position], end));
            if let Some((flag, _)) = flag.zip(breakable) {
                let set = ir.splat(Type::BOOL, 1);
                self.store(ir, flag, set, end);
            }
            let target = breakable.map_or(exit, |header| tests[&header]);
            let values = self.undefined_arguments(ir, target);
            self.make_jump(ir, end, target, &values);
        }
        if shape.headers.iter().any(Option::is_some) {
            self.wrap(ir, entry, exit, flag);
        }
        if is_nested {
            self.spill_stranded_values(ir, body);
        }
        // A branch can pass what a variable may not hold, such as a struct with the layout of a buffer.
        let mut variables = self.variables(ir, body);
        variables.retain(|variable| variable.index() >= first_new);
        self.promote(ir, body, variables, 0);
    }

    fn is_data(&self, ir: &Ir, value: Value) -> bool {
        self.imperative().is_data(ir, ir.value_type(value))
    }

    /// Whether a variable can hold each value that leaves its block from inside a loop or a switch.
    fn can_spill(&self, ir: &Ir, shape: &Shape) -> bool {
        let stays_inside = |value: Value, header: Node| {
            let merge = shape.headers[header].map_or(header, |header| header.merge);
            let mut users = ir.uses(value).filter_map(|used| shape.flow.node(ir.parent_block(used.op)?));
            users.all(|user| {
                !shape.structure.dominates(merge, user) && shape.places[user].depth > shape.places[header].depth
            })
        };
        // A module may be able to load, store and convert narrow numbers, and to do nothing else with them.
        let is_wide = |value: Value| {
            let is_narrow = |scalar: &Scalar| *scalar != Scalar::Opaque && (2..32).contains(&scalar.width());
            leaves(ir, ir.value_type(value)).is_some_and(|scalars| !scalars.iter().any(is_narrow))
        };
        let can_leave = |value: Value| {
            let is_only_moved = || ir.uses(value).all(|used| ir.has_trait(used.op, MOVES_NARROW_VALUES));
            self.is_data(ir, value) && (is_wide(value) || !is_only_moved())
        };
        shape.reachable().iter().all(|&node| {
            let passes_data = shape.merge_of[node].is_none()
                || ir.arguments(shape.block(node)).iter().all(|&it| self.is_data(ir, it));
            let Some(header) = shape.places[node].breakable else { return passes_data };
            passes_data && values_of(ir, shape.block(node)).all(|value| stays_inside(value, header) || can_leave(value))
        })
    }

    fn undefined_arguments(&self, ir: &mut Ir, block: Block) -> Vec<Value> {
        let types: Vec<Type> = ir.arguments(block).iter().map(|&argument| ir.value_type(argument)).collect();
        types.into_iter().map(|ty| self.imperative().undefined(ir, ty)).collect()
    }

    /// Gives each loop and switch around a return a new merge block, which tests `flag`. Gives those by their headers.
    fn add_tests(
        &self,
        ir: &mut Ir,
        shape: &Shape,
        returns: &[Node],
        flag: Value,
        exit: Block,
    ) -> FxHashMap<Node, Block> {
        let (mut tests, mut headers) = (FxHashMap::default(), Vec::new());
        for &start in returns {
            let mut node = start;
            while let Some(outer) = shape.places[node].breakable.filter(|outer| !tests.contains_key(outer)) {
                let header = shape.headers[outer].expect("a construct has a header");
                let (old, test) = (shape.block(header.merge), ir.create_block());
                ir.parent_region(old).into_iter().for_each(|body| ir.move_block(test, body, Some(old)));
                for argument in ir.arguments(old).to_vec() {
                    ir.add_argument(test, ir.value_type(argument));
                }
                ir.set_property(header.op, 0, Some(test.into()));
                let is_inside =
                    |from| shape.structure.dominates(outer, from) && !shape.structure.dominates(header.merge, from);
                for edge in shape.incoming(header.merge).iter().filter(|edge| is_inside(edge.from)) {
                    ir.set_successor(shape.end(ir, edge.from), edge.position, test);
                }
                tests.insert(outer, test);
                headers.push((outer, test, old));
                node = outer;
            }
        }
        for (header, test, old) in headers {
            let onward = shape.places[header].breakable.map_or(exit, |outer| tests[&outer]);
            let mut draft = self.imperative().draft(ir, Role::Conditional);
            draft.add_operand(0, flag);
            draft.add_successor(onward, &self.undefined_arguments(ir, onward));
            draft.add_successor(old, ir.arguments(test));
            let branch = append(ir, &draft, test);
            let has_returned = self.load(ir, flag, branch);
            ir.set_operand(branch, 0, has_returned);
        }
        tests
    }

    /// Puts all that follows the variables into a switch that ends at `exit`.
    fn wrap(&self, ir: &mut Ir, entry: Block, exit: Block, flag: Option<Value>) {
        let rest = block_after(ir, entry);
        for op in ir.ops(entry).filter(|&op| self.role(ir, op) != Role::Variable).collect::<Vec<_>>() {
            ir.move_op(op, rest, None);
        }
        let mut draft = self.only_default(ir, rest, &[]);
        draft.location = ir.location(terminator(ir, rest));
        let switch = append(ir, &draft, entry);
        if let Some(flag) = flag {
            let unset = ir.splat(Type::BOOL, 0);
            self.store(ir, flag, unset, switch);
        }
        let mut merge = self.imperative().draft(ir, Role::SelectionMerge);
        merge.set_property(0, Some(exit.into()));
        insert(ir, merge, switch);
    }

    /// The new breaks go around definitions, though only on paths that then use none of them. Such values go through
    /// variables to the uses that they no longer dominate.
    fn spill_stranded_values(&self, ir: &mut Ir, body: Region) {
        let flow = ControlFlow::new(ir, body);
        let tree = Dominators::new(flow.graph(), 0);
        for &home in &tree.subtree(0)[1..] {
            let block = flow.blocks()[home];
            for value in values_of(ir, block).collect::<Vec<_>>() {
                let is_stranded = |op: Op| {
                    let user = ir.parent_block(op).and_then(|block| flow.node(block));
                    user.is_some_and(|user| tree.is_reachable(user) && !tree.dominates(home, user))
                };
                let stranded: Vec<_> = ir.uses(value).filter(|used| is_stranded(used.op)).collect();
                let Some(first) = ir.first_op(flow.blocks()[0]).filter(|_| !stranded.is_empty()) else { continue };
                let variable = self.variable(ir, ir.value_type(value), first);
                self.store(ir, variable, value, self.place_before(ir, terminator(ir, block)));
                for used in stranded {
                    let loaded = self.load(ir, variable, self.place_before(ir, used.op));
                    ir.set_operand(used.op, used.position, loaded);
                }
            }
        }
    }
}

fn values_of(ir: &Ir, block: Block) -> impl Iterator<Item = Value> {
    ir.arguments(block).iter().chain(ir.ops(block).flat_map(|op| ir.results(op))).copied()
}
