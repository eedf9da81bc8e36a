//! One walk over a module, which gathers what the whole-module checks and the inference of requirements ask about.

mod calls;
mod facts;
mod marks;

use std::marker::PhantomData;

use opsmith_ir::descriptor::EnumDescriptor;
use opsmith_ir::parts::{Step, Walk};
use opsmith_ir::{Attr, AttrData, Block, Descriptor, Ir, Op, Trait, Type, Value, ValueDef, View};
use opsmith_lean::{Collection, LeanMap, LeanSet, stepwise};

pub(crate) use self::calls::Function;
pub(crate) use self::facts::{Facts, IS_ADDRESSED};
pub(crate) use self::marks::{Mark, Marks};
use crate::Instruction;
use crate::enums::StorageClass;
use crate::layout::storage_of;
use crate::ops::{ExtInst, Func, GlobalVariable, ModuleOp};
use crate::types::PointerType;

const DECLARES_VARIABLE: Trait = Trait::named("DeclaresVariable");

/// What one module holds. It must have passed the op-level verifier.
pub(crate) struct Survey<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) module: ModuleOp,
    /// The ops of each kind, in order, by [`Ir::kind_index`].
    kinds: Vec<Vec<Op>>,
    /// What the results of each kind hold, all together, so that a check can pass over a common kind whole.
    result_facts: Vec<Facts>,
    /// Each enumerant or mask that is a property of an op, with its first user.
    pub(crate) enumerants: Vec<(&'static EnumDescriptor, u32, Op)>,
    /// Each type, after the types that it holds by value, with its first user.
    pub(crate) types: Vec<(Type, Op)>,
    /// Each interned constant, with its first user.
    pub(crate) constants: Vec<(Value, Op)>,
    /// Each dialect attribute in a constant or a property, with its first user.
    pub(crate) attrs: Vec<(Attr, Op)>,
    /// Each op that has decorations.
    pub(crate) decorated_ops: Vec<Op>,
    /// Each block that has decorations, with the op that holds it.
    pub(crate) decorated_blocks: Vec<(Block, Op)>,
    /// Each argument of a block, with the op that holds the block.
    pub(crate) arguments: Vec<(Value, Op)>,
    pub(crate) globals: Vec<Global>,
    pub(crate) functions: Vec<Function>,
    /// The position of each function and global in its list.
    positions: LeanMap<Op, usize>,
    facts: Vec<Facts>,
    /// For each array, what is inside all its dimensions.
    innermost: LeanMap<Type, Type>,
    marks: marks::Table,
    /// The structs that are blocks only because MLIR's text implies it.
    implied_blocks: LeanSet<Type>,
    /// For each value, the last function that was seen to define or use it, counted from 2; 1 for module scope.
    last_seen_in: Vec<u32>,
    seen_enumerants: LeanSet<Attr>,
    walk: Walk,
}

/// The parts of a survey that are as large as the whole `Ir`. A file of many modules passes them from one to the next.
#[derive(Default)]
pub(crate) struct Tables {
    facts: Vec<Facts>,
    last_seen_in: Vec<u32>,
}

/// A variable, at module scope unless it is one of [`Survey::locals`].
#[derive(Clone, Copy)]
pub(crate) struct Global {
    pub(crate) op: Op,
    pub(crate) value: Value,
    pub(crate) class: StorageClass,
    /// What it holds. An untyped variable need not say.
    pub(crate) data: Option<Type>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(ir: &'a Ir, module: ModuleOp) -> Self {
        Survey::with_tables(ir, module, &mut Tables::default())
    }

    /// Takes `tables` until [`Survey::give_back`].
    pub(crate) fn with_tables(ir: &'a Ir, module: ModuleOp, tables: &mut Tables) -> Self {
        let Tables { mut facts, mut last_seen_in } = std::mem::take(tables);
        facts.resize(ir.types().len(), Facts::UNSEEN);
        last_seen_in.resize(ir.value_bound(), 0);
        let mut survey = Survey {
            ir,
            module,
            kinds: Vec::new(),
            result_facts: Vec::new(),
            enumerants: Vec::new(),
            types: Vec::new(),
            constants: Vec::new(),
            attrs: Vec::new(),
            decorated_ops: Vec::new(),
            decorated_blocks: Vec::new(),
            arguments: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            positions: LeanMap::new(),
            facts,
            innermost: LeanMap::new(),
            marks: marks::Table::default(),
            implied_blocks: LeanSet::new(),
            last_seen_in,
            seen_enumerants: LeanSet::new(),
            walk: Walk::default(),
        };
        for op in ir.body_ops(module) {
            survey.list_symbol(op);
        }
        survey.note_kind(module.into());
        for attr in ir.properties(module.id()).flatten() {
            if let AttrData::Enum { .. } = ir.attr_data(attr) {
                survey.add_property(attr, module.id());
            }
        }
        for top in ir.body_ops(module) {
            let function = ir.is::<Func>(top).then(|| survey.positions[&top]);
            match ir.regions(top) {
                [] => survey.visit(top, function),
                _ => ir.walk(top).for_each(|op| survey.visit(op, function)),
            }
        }
        survey
    }

    /// Forgets the types and constants, which are all that two modules can share.
    pub(crate) fn give_back(mut self, tables: &mut Tables) {
        for &(ty, _) in &self.types {
            self.facts[ty.index()] = Facts::UNSEEN;
        }
        for &(constant, _) in &self.constants {
            self.last_seen_in[constant.index()] = 0;
        }
        *tables = Tables { facts: self.facts, last_seen_in: self.last_seen_in };
    }

    fn list_symbol(&mut self, op: Op) {
        let ir = self.ir;
        if ir.is::<Func>(op) {
            self.positions.insert(op, self.functions.len());
            self.functions.push(Function { op, callees: Vec::new(), globals: Vec::new() });
        } else if let Some(variable) = ir.cast::<GlobalVariable>(op)
            && let Some(class) = storage_of(ir, variable.r#type(ir))
        {
            let data = self.pointee(variable.r#type(ir)).or(variable.data_type(ir));
            self.positions.insert(op, self.globals.len());
            self.globals.push(Global { op, value: variable.result(ir), class, data });
            let is_buffer = ir.registry().marks(class, Trait::named("ImpliesBlock"));
            if is_buffer && ir.attr(self.module, crate::binary::EXPLICIT_BLOCKS).is_none() {
                self.implied_blocks.add_all(self.pointee(variable.r#type(ir)).map(|data| self.without_arrays(data)));
            }
        }
    }

    #[inline]
    fn note_kind(&mut self, op: Op) {
        let kind = self.ir.kind_index(op);
        if kind >= self.kinds.len() {
            self.kinds.resize(kind + 1, Vec::new());
            self.result_facts.resize(kind + 1, Facts::UNSEEN);
        }
        self.kinds[kind].push(op);
    }

    #[inline]
    fn visit(&mut self, op: Op, function: Option<usize>) {
        let (ir, scope) = (self.ir, function.map_or(1, |function| function as u32 + 2));
        self.note_kind(op);
        let (kind, descriptor) = (ir.kind_index(op), ir.descriptor(op));
        for &result in ir.results(op) {
            let ty = ir.value_type(result);
            self.add_type(ty, op);
            self.result_facts[kind] = self.result_facts[kind] | self.facts(ty);
            // An alias must be looked at where it is used, and a function may call itself.
            if !descriptor.has(Trait::Alias) && !descriptor.has(Trait::Symbol) {
                self.last_seen_in[result.index()] = scope;
            }
        }
        if !descriptor.has(Trait::Alias) {
            for &operand in ir.operands(op) {
                if self.last_seen_in[operand.index()] != scope {
                    self.add_use(operand, op, function);
                    self.last_seen_in[operand.index()] = scope;
                }
            }
        }
        for attr in ir.properties(op).flatten() {
            self.add_property(attr, op);
        }
        if ir.attrs(op) != Attr::EMPTY && self.marks.add(ir, ir.attrs(op)) {
            self.decorated_ops.push(op);
        }
        for block in ir.blocks_in(op) {
            if ir.attrs(block) != Attr::EMPTY && self.marks.add(ir, ir.attrs(block)) {
                self.decorated_blocks.push((block, op));
            }
            for &argument in ir.arguments(block) {
                self.add_type(ir.value_type(argument), op);
                self.marks.add(ir, ir.attrs(argument));
                self.arguments.push((argument, op));
            }
        }
    }

    #[inline]
    fn add_property(&mut self, attr: Attr, user: Op) {
        match self.ir.attr_data(attr) {
            AttrData::Int { .. } | AttrData::Block(_) => {}
            AttrData::Enum { descriptor, value } => {
                self.enumerants.add_all(self.seen_enumerants.insert(attr).then_some((descriptor, value, user)));
            }
            _ => self.add(attr, user),
        }
    }

    fn add_use(&mut self, operand: Value, user: Op, function: Option<usize>) {
        let value = self.ir.resolve(operand);
        match (self.ir.value_def(value), function) {
            (ValueDef::Constant(_), _) if self.last_seen_in[value.index()] == 0 => self.add(value.into(), user),
            (ValueDef::Result(symbol), Some(function)) if self.ir.has_trait(symbol, Trait::Symbol) => {
                let (function, named) =
                    (&mut self.functions[function], self.positions.get(&symbol).map(|&at| (at, user)));
                if !self.ir.is::<Func>(symbol) {
                    function.globals.add_all(named);
                } else if !is_extended(self.ir, user) {
                    // Debug information names functions without calling them.
                    function.callees.add_all(named);
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn add_type(&mut self, ty: Type, user: Op) {
        if self.facts[ty.index()] == Facts::UNSEEN {
            self.add(ty.into(), user);
        }
    }

    /// Adds a type, a constant or another attribute, and all that it mentions.
    pub(crate) fn add(&mut self, root: Attr, user: Op) {
        self.walk.add_root(root);
        while let Some(step) = self.walk.step(self.ir) {
            match step {
                Step::Enter(attr) => self.enter(attr, user),
                Step::Leave(attr) => attr.as_type().into_iter().for_each(|ty| self.add_facts(ty, user)),
                Step::Cycle(_) => {}
            }
        }
    }

    fn enter(&mut self, attr: Attr, user: Op) {
        match self.ir.attr_data(attr) {
            // Only what a type holds by value must come before it, and that has no cycle.
            AttrData::Type(ty) if self.parts(ty).next().is_none() => self.walk.postpone_parts(),
            AttrData::Type(_) | AttrData::Array(_) => {}
            AttrData::Value(value) if matches!(self.ir.value_def(value), ValueDef::Constant(_)) => {
                self.last_seen_in[value.index()] = 1;
                self.constants.push((value, user));
            }
            AttrData::Dialect { .. } => self.attrs.push((attr, user)),
            // A binary does not declare the type of a literal.
            _ => self.walk.skip_parts(),
        }
    }

    /// Every `V`, in order.
    pub(crate) fn all<V: View<Id = Op>>(&self) -> impl Iterator<Item = V> {
        Views(self.of_kind(V::DESCRIPTOR), PhantomData)
    }

    fn of_kind(&self, descriptor: &Descriptor) -> &[Op] {
        self.kinds().find(|ops| self.ir.descriptor(ops[0]) == descriptor).unwrap_or_default()
    }

    /// Every op that has `wanted`.
    pub(crate) fn with_trait(&self, wanted: Trait) -> impl Iterator<Item = Op> {
        self.of_kinds(&|op| self.ir.has_trait(op, wanted))
    }

    /// The ops that have `wanted`, but for the kinds of which no op has a result with any of `facts`.
    pub(crate) fn giving(&self, wanted: Trait, facts: Facts) -> impl Iterator<Item = Op> {
        self.of_kinds(&|op| self.ir.has_trait(op, wanted) && self.may_give(op, facts))
    }

    /// Whether any op of the kind of `op` has a result with any of `facts`.
    fn may_give(&self, op: Op, facts: Facts) -> bool {
        self.result_facts[self.ir.kind_index(op)].has_any(facts)
    }

    /// The ops of the kinds whose first op `is_wanted`.
    pub(crate) fn of_kinds<'s>(&'s self, is_wanted: &dyn Fn(Op) -> bool) -> impl Iterator<Item = Op> + use<'s> {
        let mut lists = Vec::new();
        for ops in self.kinds() {
            if is_wanted(ops[0]) {
                lists.push(ops);
            }
        }
        stepwise(lists.into_iter().flatten().copied())
    }

    /// The results of ops and the arguments of blocks that have any of `facts`, each with its op.
    pub(crate) fn values_with(&self, facts: Facts) -> Vec<(Value, Op)> {
        let mut found = Vec::new();
        for op in self.of_kinds(&|op| self.may_give(op, facts)) {
            for &result in self.ir.results(op) {
                if self.facts_of(result).has_any(facts) {
                    found.push((result, op));
                }
            }
        }
        for &(argument, op) in &self.arguments {
            if self.facts_of(argument).has_any(facts) {
                found.push((argument, op));
            }
        }
        found
    }

    /// The variables of all functions.
    pub(crate) fn locals(&self) -> impl Iterator<Item = Global> {
        let is_local = |op| self.ir.has_trait(op, DECLARES_VARIABLE) && !self.ir.is::<GlobalVariable>(op);
        stepwise(self.of_kinds(&is_local).filter_map(|op| {
            let value = self.ir.result(op)?;
            let data = self.pointee(self.ir.value_type(value)).or_else(|| named_type(self.ir, op));
            Some(Global { op, value, class: StorageClass::Function, data })
        }))
    }

    /// The ops of each kind that the module has.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &[Op]> {
        stepwise(self.kinds.iter().filter(|ops| !ops.is_empty()).map(Vec::as_slice))
    }

    /// The position in [`Survey::globals`] of the variable that `value` stands for.
    pub(crate) fn global_position(&self, value: Value) -> Option<usize> {
        self.positions.get(&self.ir.defined_by::<GlobalVariable>(value)?.id()).copied()
    }

    pub(crate) fn global(&self, value: Value) -> Option<Global> {
        self.global_position(value).map(|position| self.globals[position])
    }

    /// The position in [`Survey::functions`] of the function that `value` stands for.
    pub(crate) fn function_position(&self, value: Value) -> Option<usize> {
        self.positions.get(&self.ir.defined_by::<Func>(value)?.id()).copied()
    }

    /// The position of the function around `op`.
    pub(crate) fn function_around(&self, op: Op) -> Option<usize> {
        self.positions.get(&self.ir.enclosing(op, Trait::FunctionLike)?).copied()
    }

    /// Whether pointers outside the addressed classes have no numeric value.
    pub(crate) fn is_logical(&self) -> bool {
        self.ir.registry().marks(self.module.addressing_model(self.ir), Trait::named("HasLogicalPointers"))
    }

    /// The storage class of `value`, if it is a pointer.
    pub(crate) fn class_of(&self, value: Value) -> Option<StorageClass> {
        storage_of(self.ir, self.ir.value_type(value))
    }

    pub(crate) fn pointee(&self, ty: Type) -> Option<Type> {
        Some(self.ir.cast_type::<PointerType>(ty)?.pointee(self.ir))
    }

    /// `ty` without all the arrays around it.
    pub(crate) fn innermost(&self, ty: Type) -> Type {
        self.innermost.get(&ty).copied().unwrap_or(ty)
    }

    /// `ty` without the one array that makes a descriptor into an array of them.
    pub(crate) fn without_arrays(&self, ty: Type) -> Type {
        crate::layout::array_element(self.ir, ty).unwrap_or(ty)
    }
}

/// Some ops, each as a `V`. With `map`, twice as much would be compiled for each kind.
struct Views<'a, V>(&'a [Op], PhantomData<V>);

impl<V: View<Id = Op>> Iterator for Views<'_, V> {
    type Item = V;

    fn next(&mut self) -> Option<V> {
        let &[op, ref rest @ ..] = self.0 else { return None };
        self.0 = rest;
        Some(V::wrap(op))
    }
}

/// The type that an op on untyped pointers takes its memory to hold.
pub(crate) fn named_type(ir: &Ir, op: Op) -> Option<Type> {
    ir.properties(op).find_map(|property| property?.as_type())
}

/// Whether `op` belongs to an extended instruction set.
pub(crate) fn is_extended(ir: &Ir, op: Op) -> bool {
    ir.is::<ExtInst>(op)
        || ir.descriptor(op).payload::<Instruction>().is_some_and(|instruction| instruction.set.is_some())
}
