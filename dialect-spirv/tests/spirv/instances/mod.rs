//! Makes instances of any op from its descriptor alone: ones that its rules accept, and ones that break a given rule.

mod choices;
mod pool;
mod search;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use opsmith_spirv::enums::{AddressingModel, FunctionControl, MemoryModel, StorageClass};
use opsmith_spirv::ir::__private::Probe;
use opsmith_spirv::ir::descriptor::{AttrKind, Category, Quantifier, Spelling};
use opsmith_spirv::ir::{
    Attr, AttrData, Block, Descriptor, Draft, Ir, Location, Op, Registry, Trait, Type, Value, ValueDef, View,
};
use opsmith_spirv::{attrs, ops, types};

use self::choices::{Choice, Part, Stock};
use self::pool::Pool;
use self::search::{Goal, Variable};

/// How many instances are offered to an op's verify hook, whose wishes the search cannot read.
const ATTEMPTS: usize = 3000;

/// Whether an instance has its optional and variadic fields, where its rules leave that open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Optional {
    Absent,
    Present,
}

/// A `spirv.module`, which is the root of `ir`, with the op in it or in a function of it.
pub(crate) struct Instance {
    pub(crate) ir: Ir,
    pub(crate) op: Op,
}

pub(crate) struct Generator {
    /// A module with a few symbols, and all types and constants of the pool.
    ir: Ir,
    stock: Stock,
    random: fastrand::Rng,
    choices: HashMap<String, Rc<[Choice]>>,
    /// Which choices of a sort break a rule that reads only them.
    breakers: HashMap<(String, u64), Rc<[bool]>>,
}

impl Generator {
    pub(crate) fn new(registry: &Registry, seed: u64) -> Generator {
        let mut ir = Ir::empty(registry);
        let pool = Pool::new(&mut ir);
        let variables = pool.types.iter().chain(&pool.odd_types).map(|&ty| ir.reserve_value(ty)).collect();
        let symbols = define_module(&mut ir);
        let (choices, breakers) = Default::default();
        Generator {
            ir,
            stock: Stock { pool, variables, symbols },
            random: fastrand::Rng::with_seed(seed),
            choices,
            breakers,
        }
    }

    /// Every op of the SPIR-V dialect that has no regions and needs no particular parent.
    pub(crate) fn ops(&self) -> Vec<&'static Descriptor> {
        let needs_parent = [
            ops::Yield::DESCRIPTOR,
            ops::Merge::DESCRIPTOR,
            ops::GraphOutputs::DESCRIPTOR,
            ops::GraphInputARM::DESCRIPTOR,
            ops::GraphSetOutputARM::DESCRIPTOR,
        ];
        let is_wanted = |op: &&Descriptor| {
            op.category() == Category::Op
                && op.dialect() == "spirv"
                && op.regions().is_empty()
                && !needs_parent.contains(op)
        };
        self.ir.registry().definitions().iter().copied().filter(is_wanted).collect()
    }

    /// An instance that the op-level verifier accepts, or why none was found.
    pub(crate) fn valid(&mut self, op: &'static Descriptor, optional: Optional) -> Result<Instance, String> {
        let mut reason = "no choice of fields meets all its rules".to_owned();
        for attempt in 0..ATTEMPTS {
            // Late attempts give up on the preferences, which a hook may forbid.
            let preference = (attempt < 100).then_some(optional);
            let Some(mut draft) = self.search(op, &Probe::all(op), None, preference) else { break };
            if attempt % 2 == 1 {
                self.echo_types(&mut draft);
            }
            let instance = self.place(draft, optional);
            match instance.ir.verify_ops() {
                Ok(()) => return Ok(instance),
                Err(error) => reason = error.to_string(),
            }
        }
        Err(reason)
    }

    /// An instance that meets the rules before `Probe::all(op)[rule]` and breaks that one.
    pub(crate) fn breaking(&mut self, op: &'static Descriptor, rule: usize) -> Option<Instance> {
        let rules = Probe::all(op);
        let draft = self.search(op, &rules[..rule], Some(rules[rule]), Some(Optional::Absent))?;
        Some(self.place(draft, Optional::Absent))
    }

    /// Adds a result of each of `makers` to what operands are chosen from. These ops are in no block.
    pub(crate) fn with_results_of(mut self, makers: &[&'static Descriptor]) -> Generator {
        let void = types::VoidType::get(&mut self.ir);
        for maker in makers {
            let mut draft = Draft::new(maker, Location::default());
            draft.result_types.push(void);
            let op = self.ir.create_op(&draft);
            self.stock.variables.extend(self.ir.result(op));
        }
        self
    }

    /// Whether some fields meet all of `met`, and break `broken` if it is given.
    pub(crate) fn can_reach(&mut self, op: &'static Descriptor, met: &[Probe], broken: Option<Probe>) -> bool {
        self.search(op, met, broken, Some(Optional::Present)).is_some()
    }

    fn search(
        &mut self,
        op: &'static Descriptor,
        met: &[Probe],
        broken: Option<Probe>,
        preference: Option<Optional>,
    ) -> Option<Draft> {
        let parts = Part::all(op);
        let goal = |rule: Probe, is_to_break| {
            let index_of = |field| parts.iter().position(|part| part.holds(field));
            let reads = rule.fields().into_iter().filter_map(index_of).fold(0, |reads, index| reads | 1 << index);
            Goal { rule, is_to_break, reads }
        };
        let goals: Vec<Goal> =
            broken.map(|rule| goal(rule, true)).into_iter().chain(met.iter().map(|&rule| goal(rule, false))).collect();
        let mut draft = Draft::new(op, Location::default());
        let mut variables = Vec::new();
        for (index, &part) in parts.iter().enumerate() {
            let own_goals = goals.iter().filter(|goal| goal.reads == 1 << index);
            let mut variable = self.variable(&mut draft, part, own_goals);
            self.random.shuffle(&mut variable.order);
            let (preference, is_picky) = match preference {
                Some(optional) => (optional, true),
                None => (if self.random.bool() { Optional::Absent } else { Optional::Present }, self.random.bool()),
            };
            let rank = |choice: &Choice| match preference {
                Optional::Absent if choice.is_absent() => 0,
                Optional::Present if choice.is_absent() => 3,
                _ => 1 + u8::from(choice.is_odd && is_picky),
            };
            // A counting sort: the library's is slow in a build that is not optimized.
            let mut ranked = [const { Vec::new() }; 4];
            variable.order.iter().for_each(|&choice| ranked[rank(&variable.choices[choice]) as usize].push(choice));
            variable.order = ranked.concat();
            variables.push(variable);
        }
        search::solve(&self.ir, &mut draft, &variables, &goals).then_some(draft)
    }

    /// `part` with the choices that reach the goals which read nothing else.
    fn variable<'a>(&mut self, draft: &mut Draft, part: Part, goals: impl Iterator<Item = &'a Goal>) -> Variable {
        let sort = part.sort(draft.descriptor());
        let make = || self.stock.choices(&mut self.ir, draft.descriptor(), part).into();
        let choices = self.choices.entry(sort.clone()).or_insert_with(make).clone();
        let mut order: Vec<usize> = (0..choices.len()).collect();
        for goal in goals {
            let mut meaning = DefaultHasher::new();
            goal.rule.hash_meaning(&mut meaning);
            let breaks = self.breakers.entry((sort.clone(), meaning.finish())).or_insert_with(|| {
                let is_broken = |choice| {
                    part.set(draft, choice);
                    goal.rule.is_broken(&self.ir, draft)
                };
                choices.iter().map(is_broken).collect()
            });
            order.retain(|&choice| breaks[choice] == goal.is_to_break);
        }
        let is_value = |field: usize| draft.descriptor().operands()[field].kind == Spelling::Value;
        let can_wait = matches!(part, Part::Operand(field) if is_value(field)) || part == Part::Results;
        Variable { part, can_wait: can_wait && !choices.last().is_some_and(Choice::is_absent), choices, order }
    }

    /// Gives the result and the last operand field types that are found in the op: most hooks want that.
    fn echo_types(&mut self, draft: &mut Draft) {
        let ir = &self.ir;
        let mut found: Vec<Type> = draft.operands().iter().map(|&value| ir.value_type(value)).collect();
        found.extend(
            draft
                .result_types
                .iter()
                .copied()
                .chain(draft.properties().iter().filter_map(|attr| ir.attr_type((*attr)?))),
        );
        found.extend(found.clone().into_iter().map(|ty| ir.element_type(ty)).chain([Type::I32, Type::F32]));
        for ty in &mut draft.result_types {
            *ty = if self.random.bool() { found[self.random.usize(..found.len())] } else { *ty };
        }
        for field in 0..draft.descriptor().operands().len() {
            let (ty, count) = (found[self.random.usize(..found.len())], draft.operand_field(field).len());
            let mut values = self.stock.pool.constants.iter().chain(&self.stock.variables);
            if let Some(&value) = values.find(|&&value| ir.value_type(value) == ty).filter(|_| self.random.bool()) {
                draft.set_operand_field(field, &vec![value; count]);
            }
        }
    }

    /// A copy of the module with the op in it, and with all else that the op needs.
    fn place(&self, mut draft: Draft, optional: Optional) -> Instance {
        let (mut ir, descriptor) = (self.ir.clone(), draft.descriptor());
        let module = ir.root().and_then(|root| ir.body_block(root)).expect("the module has a block");
        let is_global = descriptor.has(Trait::InModuleScope) || descriptor.has(Trait::Symbol);
        let mut inputs: Vec<Value> = Vec::new();
        for value in draft.operands_mut().filter(|value| self.ir.value_def(**value) == ValueDef::Reserved) {
            if is_global {
                let undef =
                    ir.intern_attr(AttrData::Dialect { descriptor: attrs::UndefAttr::DESCRIPTOR, parameters: &[] });
                *value = ir.intern_constant(ir.value_type(*value), undef);
            } else if !inputs.contains(value) {
                inputs.push(*value);
            }
        }
        if descriptor == ops::GraphEntryPointARM::DESCRIPTOR {
            draft.set_operand_field(0, &[graph(&mut ir, module)]);
        }
        if is_global {
            let op = append(&mut ir, module, &draft);
            return Instance { ir, op };
        }

        let returned: Vec<Type> = draft.operands().iter().map(|&value| ir.value_type(value)).collect();
        let returns = descriptor == ops::ReturnValue::DESCRIPTOR;
        let (_, entry) = function(&mut ir, module, "test", &inputs, if returns { &returned } else { &[] });
        let region = ir.parent_region(entry).expect("the block is in the function");
        let mut exit = || {
            let block = ir.append_block(region);
            append(&mut ir, block, &Draft::new(ops::Unreachable::DESCRIPTOR, Location::default()));
            block
        };
        let labels = descriptor.attributes().iter().enumerate().filter(|(_, field)| field.kind == AttrKind::Block);
        let labels: Vec<(usize, Block)> = labels.map(|(index, _)| (index, exit())).collect();
        labels.iter().for_each(|&(field, block)| draft.set_property(field, Attr::from(block)));
        let has_cases = optional == Optional::Present && descriptor == ops::Switch::DESCRIPTOR;
        for _ in descriptor.successors().iter().filter(|field| field.quantifier == Quantifier::One || has_cases) {
            draft.add_successor(exit(), &[]);
        }
        if has_cases {
            let ty = ir.vector(returned[0], 1);
            draft.set_property(0, ir.intern_attr(AttrData::Dense { ty, bits: &[7] }));
        }
        let op = append(&mut ir, entry, &draft);
        if !descriptor.has(Trait::Terminator) {
            end_block(&mut ir, entry, labels.last().map(|&(_, block)| block));
        }
        Instance { ir, op }
    }
}

/// Ends `block` with a return, or with the branch that a merge instruction wants.
fn end_block(ir: &mut Ir, block: Block, target: Option<Block>) {
    let mut last = Draft::new(ops::Return::DESCRIPTOR, Location::default());
    if let Some(target) = target {
        last.reset(ops::BranchConditional::DESCRIPTOR, Location::default());
        last.add_operand(0, ir.intern_constant(Type::BOOL, Attr::TRUE));
        last.add_successor(target, &[]);
        last.add_successor(target, &[]);
    }
    append(ir, block, &last);
}

fn append(ir: &mut Ir, block: Block, draft: &Draft) -> Op {
    let op = ir.create_op(draft);
    ir.move_op(op, block, None);
    op
}

/// Appends a symbol whose first attribute is `property`. One that has a region gets an empty block in it.
fn symbol(ir: &mut Ir, module: Block, kind: &'static Descriptor, name: &str, ty: Type, property: Option<Attr>) -> Op {
    let mut draft = Draft::new(kind, Location::default());
    draft.result_types.push(ty);
    draft.set_property(0, property);
    for _ in kind.regions() {
        draft.regions.push(ir.create_region());
        ir.append_block(draft.regions[0]);
    }
    let op = append(ir, module, &draft);
    ir.set_name(op, name);
    op
}

/// Appends a function whose arguments are the reserved values `inputs`.
fn function(ir: &mut Ir, module: Block, name: &str, inputs: &[Value], results: &[Type]) -> (Op, Block) {
    let types: Vec<Type> = inputs.iter().map(|&value| ir.value_type(value)).collect();
    let (ty, control) = (ir.function_type(&types, results), ir.enum_attr(FunctionControl::None));
    let op = symbol(ir, module, ops::Func::DESCRIPTOR, name, ty, Some(control));
    let entry = ir.body_block(op).expect("a function has a block");
    inputs.iter().zip(types).for_each(|(&value, ty)| ir.add_reserved_argument(entry, value, ty));
    (op, entry)
}

/// Appends a graph that passes a tensor through.
fn graph(ir: &mut Ir, module: Block) -> Value {
    let tensor = pool::tensor(ir);
    let ty = ir.function_type(&[tensor], &[tensor]);
    let op = symbol(ir, module, ops::Graph::DESCRIPTOR, "graph", ty, None);
    let entry = ir.body_block(op).expect("a graph has a block");
    let mut outputs = Draft::new(ops::GraphOutputs::DESCRIPTOR, Location::default());
    outputs.add_operand(0, ir.add_argument(entry, tensor));
    append(ir, entry, &outputs);
    ir.results(op)[0]
}

/// Makes the root, and returns its symbols.
fn define_module(ir: &mut Ir) -> Vec<Value> {
    let mut draft = Draft::new(ops::ModuleOp::DESCRIPTOR, Location::default());
    draft.set_property(0, ir.enum_attr(AddressingModel::Logical));
    draft.set_property(1, ir.enum_attr(MemoryModel::GLSL450));
    draft.regions.push(ir.create_region());
    let module = ir.append_block(draft.regions[0]);
    let root = ir.create_op(&draft);
    ir.set_root(root);

    let (pointer, four) = (types::PointerType::get(ir, StorageClass::Private, Type::F32), ir.i32_attr(4));
    let global = symbol(ir, module, ops::GlobalVariable::DESCRIPTOR, "global", pointer, None);
    let size = symbol(ir, module, ops::SpecConstant::DESCRIPTOR, "size", Type::I32, Some(four));
    let (callee, entry) = function(ir, module, "callee", &[], &[]);
    end_block(ir, entry, None);
    [global, size, callee].iter().filter_map(|&op| ir.result(op)).collect()
}
