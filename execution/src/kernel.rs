//! An entry point, and all that it reaches.

use opsmith_ir::flow::{Graph, Search, Visit};
use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Op, Trait, Value, View};
use opsmith_spirv::Module;
use opsmith_spirv::enums::{ExecutionModeKind, ExecutionModel};
use opsmith_spirv::ops::{EntryPoint, ExecutionMode, Func, GlobalVariable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::translate::is_commentary;
use crate::unsupported;

const CONTROLS_FLOATS: Trait = Trait::named("ControlsFloats");

/// An entry point that can run.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its declaration.
    pub entry: EntryPoint,
    /// The function that it starts in.
    pub function: Func,
    /// An OpenCL kernel may leave it to the client.
    pub workgroup_size: Option<[u32; 3]>,
    /// The size that it requires of subgroups, if any.
    pub subgroup_size: Option<u32>,
    /// What it calls and uses.
    pub reach: Reach,
}

/// Some functions, and all that they call and use.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Each comes after those that it calls.
    pub functions: Vec<Func>,
    /// In the order of their first use.
    pub globals: Vec<GlobalVariable>,
}

impl Kernel {
    /// The compute entry point with this name in a [prepared](crate::prepare) module, or with no name its only one.
    pub fn find(module: &Module, name: Option<&str>) -> Result<Kernel, Error> {
        let all = module.collect::<EntryPoint>();
        let mut named: Vec<EntryPoint> =
            all.iter().copied().filter(|entry| name.is_none_or(|name| entry.entry_name(module) == name)).collect();
        if named.iter().any(|&entry| Kernel::can_start_at(module, entry)) {
            named.retain(|&entry| Kernel::can_start_at(module, entry));
        }
        let message = match (&named[..], name) {
            (&[entry], _) => return Ok(Kernel::each_of(module, &[entry])?.remove(0)),
            ([], None) => "the module has no entry point".to_owned(),
            ([], Some(name)) => format!("no entry point has the name {name:?}"),
            _ => "the module has several entry points; name the one to run".to_owned(),
        };
        let mut error = Diagnostic::new(ErrorKind::Execution, message);
        if !all.is_empty() {
            let names: Vec<_> = all.iter().take(12).map(|entry| format!("{:?}", entry.entry_name(module))).collect();
            error =
                error.with_note(format!("it has {}{}", names.join(", "), if all.len() > 12 { ", ..." } else { "" }));
        }
        Err(error.into())
    }

    /// Some entry points of a prepared module, in their order.
    pub fn each_of(module: &Module, entries: &[EntryPoint]) -> Result<Vec<Kernel>, Error> {
        let functions = entries.iter().map(|&entry| {
            let function = module.defined_by::<Func>(module.resolve(entry.function(module)));
            function.filter(|_| Kernel::can_start_at(module, entry)).ok_or_else(|| {
                unsupported(format_args!("a {:?} shader", entry.execution_model(module))).at(module, entry)
            })
        });
        let functions = functions.collect::<Result<Vec<Func>, _>>()?;
        if functions.is_empty() {
            return Ok(Vec::new());
        }
        let mut subgroup_sizes: FxHashMap<Op, Option<u32>> = functions.iter().map(|it| (it.id(), None)).collect();
        for op in module.collect::<ExecutionMode>() {
            let (mode, function) = (op.execution_mode(module), module.defining_op(module.resolve(op.r#fn(module))));
            let Some(subgroup_size) = function.and_then(|function| subgroup_sizes.get_mut(&function)) else { continue };
            if module.registry().marks(mode.kind(), CONTROLS_FLOATS) {
                return Err(unsupported(format_args!("the execution mode {:?}", mode.kind())).at(module, op).into());
            } else if mode.kind() == ExecutionModeKind::SubgroupSize {
                *subgroup_size = mode.parameters().next().and_then(|size| size.number());
            }
        }
        let described = module.reflect()?.entry_points;
        let sizes: FxHashMap<_, _> = described.iter().map(|it| ((&*it.name, it.stage), it.workgroup_size)).collect();
        let kernel = |(&entry, function): (&EntryPoint, Func)| {
            let sizes = sizes.get(&(entry.entry_name(module), entry.execution_model(module))).copied().flatten();
            let workgroup_size =
                sizes.map(|sizes| sizes.map(|size| size.value.map_or(0, |it| it.try_into().unwrap_or(u32::MAX))));
            let subgroup_size = subgroup_sizes[&function.id()];
            Ok(Kernel { entry, function, workgroup_size, subgroup_size, reach: Reach::of(module, &[function])? })
        };
        entries.iter().zip(functions).map(kernel).collect()
    }

    /// Whether `entry` is that of a compute shader or an OpenCL kernel.
    pub fn can_start_at(ir: &Ir, entry: EntryPoint) -> bool {
        [ExecutionModel::GLCompute, ExecutionModel::Kernel].contains(&entry.execution_model(ir))
    }
}

impl Reach {
    /// That of `roots`. It is an error if a function calls itself, or has no body.
    pub fn of(ir: &Ir, roots: &[Func]) -> Result<Reach, Diagnostic> {
        let (mut found, mut calls, mut globals) = (roots.to_vec(), Graph::default(), Vec::new());
        let mut nodes: FxHashMap<Op, usize> = roots.iter().map(|root| root.id()).zip(0..).collect();
        let mut seen = FxHashSet::<Value>::default();
        while let Some(&function) = found.get(calls.node_count()) {
            if ir.body_block(function).and_then(|entry| ir.first_op(entry)).is_none() {
                let message =
                    format!("the function {:?} is imported; link it in first", ir.name(function).unwrap_or_default());
                return Err(Diagnostic::new(ErrorKind::Execution, message).at(ir, function));
            }
            let ops = ir.walk(function).filter(|&op| !is_commentary(ir, op) && !ir.has_trait(op, Trait::Alias));
            let mut callees = Vec::new();
            for value in ops.flat_map(|op| ir.operands(op)).map(|&operand| ir.resolve(operand)) {
                if let Some(callee) = ir.defined_by::<Func>(value) {
                    callees.push(*nodes.entry(callee.id()).or_insert_with(|| (found.len(), found.push(callee)).0));
                } else {
                    globals.extend(ir.defined_by::<GlobalVariable>(value).filter(|_| seen.insert(value)));
                }
            }
            calls.add_node(callees);
        }
        let (mut search, mut functions, mut recursive) = (Search::new(&calls), Vec::new(), None);
        for root in 0..roots.len() {
            search.run(root, &mut |visit| match visit {
                Visit::Leave(node) => functions.push(found[node]),
                Visit::Back(_, node) => recursive = Some(found[node]),
                Visit::Enter(..) => {}
            });
        }
        recursive.map_or(Ok(Reach { functions, globals }), |function| Err(unsupported("recursion").at(ir, function)))
    }
}
