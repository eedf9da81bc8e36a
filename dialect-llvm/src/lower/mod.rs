//! `--convert-spirv-to-llvm`.
//!
//! A [`Plan`] first finds what each op does, while the module still has SPIR-V's types. All that cannot be lowered is
//! refused there. Each function is then given what patterns cannot add, and the conversion replaces its ops.

mod accesses;
mod atomics;
mod entries;
mod functions;
mod lanes;
mod objects;
mod plan;
mod pointers;
mod steps;
mod types;

use std::cell::RefCell;

use opsmith_execution::{Kernel, prepare};
use opsmith_ir::{Block, Conversion, Draft, Error, Ir, Op, Pass, View, builtin};
use opsmith_spirv::Module;
use opsmith_spirv::ops::ModuleOp;
use rustc_hash::FxHashSet;

use self::plan::Plan;
use self::steps::Lowering;
use crate::abi::{FAULT, Interface, PRINT};
use crate::emitter::{Emitter, Unit, make_constants_ops, make_resumable, remove_unused, remove_unused_record};
use crate::ops::Func;
use crate::{DIALECT, text};

/// The pass `convert-spirv-to-llvm`.
pub fn pass() -> Pass {
    Pass::new("convert-spirv-to-llvm", "Lower each spirv.module to the llvm dialect", |ir, _| convert_spirv_to_llvm(ir))
}

/// Replaces each `spirv.module` by a module in the `llvm` dialect, and adds that dialect to the program's registry.
///
/// It lowers the compute entry points and exported functions, or every function if the module has no entry point.
/// Specialization constants take their defaults. After an error the program is fit only to be dropped.
pub fn convert_spirv_to_llvm(ir: &mut Ir) -> Result<(), Error> {
    let Some(mut root) = ir.root() else { return Ok(()) };
    for source in ir.collect::<ModuleOp>() {
        let is_alone = source.id() == root || ir.body_block(root).is_some_and(|body| ir.ops(body).eq([source.id()]));
        ir.set_root(source);
        let mut module = Module::from_ir(std::mem::replace(ir, Ir::empty(ir.registry())))?;
        let plan = prepare(&mut module).and_then(|()| Plan::of_module(&module));
        *ir = module.into_ir();
        let (lowered, _) = lower(ir, source, &plan?)?;
        if let Some(block) = ir.parent_block(source.id()).filter(|_| !is_alone) {
            ir.move_op(lowered, block, Some(source.id()));
        } else {
            root = lowered;
        }
        ir.erase(source);
        ir.set_root(root);
    }
    Ok(())
}

/// The LLVM IR of one kernel of a prepared module. All its symbols are internal, and it lacks the declarations of what
/// the runner defines, whose text can so be appended.
pub fn lower_kernel(module: &Module, kernel: &Kernel) -> Result<(String, Interface), Error> {
    let (plan, mut ir) = (Plan::of_kernel(module, kernel)?, Ir::clone(module));
    let (lowered, interface) = lower(&mut ir, module.op(), &plan)?;
    ir.set_root(lowered);
    Ok((text::write(&ir, &[FAULT, PRINT])?, interface))
}

/// Empties `source` into a new `builtin.module`, which is in no block.
fn lower(ir: &mut Ir, source: ModuleOp, plan: &Plan) -> Result<(Op, Interface), Error> {
    ir.registry().require_compiled(&["llvm"])?;
    ir.add_dialect(&DIALECT)?;
    let body = ir.body_block(source).unwrap_or_else(|| ir.append_block(source.body(ir)));
    let declarations: Vec<Op> = ir.ops(body).filter(|op| !plan.orders.contains_key(op)).collect();
    let (mut unit, interface) = (Unit::new(ir, body), plan.objects.interface.clone());
    unit.private_bytes = interface.private_bytes;
    let types = types::convert_all(ir, &plan.types);

    let entries: FxHashSet<Block> = plan.functions.iter().filter_map(|&function| ir.body_block(function)).collect();
    let mut state = (unit, interface);
    let (unit, interface) = &mut state;
    for &function in &plan.functions {
        let out = Emitter::at_end(ir, unit, body);
        Lowering { out, plan, interface, op: function }.prepare_function(&types);
    }
    for kernel in &plan.kernels {
        let out = Emitter::at_end(ir, unit, body);
        Lowering { out, plan, interface, op: kernel.entry.id() }.add_entry(kernel, &types);
    }
    declarations.into_iter().for_each(|op| ir.erase(op));

    let (state, dialects) = (RefCell::new(state), Vec::from_iter(plan.kinds.iter().map(|kind| kind.dialect())));
    let mut conversion = Conversion::from_dialects(&dialects).map_types(|ir, ty| Ok(types.rule(ir, ty)));
    for &kind in &plan.kinds {
        conversion = conversion.map_descriptor(kind, |builder, matched| {
            let ((unit, interface), op) = (&mut *state.borrow_mut(), matched.view);
            Ok(Lowering { out: Emitter::before(builder, unit, op), plan, interface, op }.replacement(&matched))
        });
    }
    conversion.run_within(ir, source)?;
    drop(conversion);

    let (mut unit, mut interface) = state.into_inner();
    let functions: Vec<Func> = ir.ops(body).filter_map(|op| ir.cast(op)).collect();
    functions.iter().for_each(|&func| remove_unused(ir, func));
    interface.waits = make_resumable(ir, &mut unit, &functions)?;
    (interface.record_bytes, interface.private_bytes) = (unit.record_bytes, unit.private_bytes);
    for func in ir.ops(body).filter_map(|op| ir.cast::<Func>(op)).collect::<Vec<_>>() {
        if ir.body_block(func).is_some_and(|entry| entries.contains(&entry)) {
            remove_unused_record(ir, func);
        }
        make_constants_ops(ir, &mut unit, func);
    }

    let mut draft = Draft::new(builtin::ModuleOp::DESCRIPTOR, ir.location(source.id()));
    draft.regions.push(ir.create_region());
    ir.move_block(body, draft.regions[0], None);
    Ok((ir.create_op(&draft), interface))
}
