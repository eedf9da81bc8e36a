//! `--export-mlir`: brings a module within what MLIR 22 can parse and serialize.

mod constants;
mod dictionaries;
mod nested_structs;
mod peer;
mod phis;
mod quirks;
mod report;
mod symbols;
mod types;

use opsmith_ir::descriptor::Spelling;
use opsmith_ir::text::DEBUG_NAMES;
use opsmith_ir::{Attr, AttrData, Diagnostic, Error, Ir, Op, Pass, Trait};

use super::strip::is_debug_info;
use super::structurize::structurize;
use super::workgroup_size::{Size, is_size_constant};
use crate::attrs::VceAttr;
use crate::enums::DecorationKind;
use crate::module::only_module;
use crate::ops::{LoopMerge, ModuleOp, SelectionMerge, TypeAnnotation};
use crate::{Decorations, Module};
use dictionaries::{Room, Site};
use report::Report;

pub(super) fn pass() -> Pass {
    Pass::new("export-mlir", "Leave a bare spirv.module that MLIR 22 can serialize", |ir, context| {
        export(ir)?.into_iter().for_each(|warning| context.warn(warning));
        Ok(())
    })
}

impl Module {
    /// Changes it so that its text is a bare `spirv.module` for `mlir-translate --no-implicit-module --serialize-spirv`
    /// of LLVM 22, and returns a warning for each kind of thing that was dropped.
    ///
    /// The error names each op, type and decoration that MLIR lacks. After an error it is unchanged.
    pub fn export_mlir(&mut self) -> Result<Vec<Diagnostic>, Error> {
        self.verify_ops()?;
        let mut copy = Ir::clone(self);
        let warnings = export(&mut copy)?;
        **self = copy;
        Ok(warnings)
    }
}

fn export(ir: &mut Ir) -> Result<Vec<Diagnostic>, Error> {
    let (module, mut report) = (only_module(ir)?, Report::default());
    make_root(ir, module, &mut report);
    check_requirements(ir, module, &mut report);
    remove_debug_info(ir, module, &mut report);
    replace_size_constant(ir, module, &mut report)?;
    quirks::check_strides(ir, module, &mut report);
    let spelled = constants::see_through(ir, module);
    symbols::name(ir, module, &mut report);
    dictionaries::clean(ir, module, &mut report);
    types::convert(ir, module, &mut report);
    spelled.into_iter().for_each(|op| ir.erase(op));
    symbols::sink_values(ir, module, &mut report);
    nested_structs::avoid(ir, module, &mut report)?;
    constants::convert(ir, module, &mut report);
    symbols::sort(ir, module);
    for reason in structurize(ir, module) {
        report.add_error(reason.prefixed("MLIR 22 has no merge instructions, and "));
    }
    for op in ops_of(ir, module) {
        check_op(ir, op, &mut report);
        quirks::avoid(ir, op, &mut report);
    }
    report.check()?;

    ir.prepare_text();
    ir.set_attr(module, DEBUG_NAMES, None);
    constants::spell_replicates(ir, module);
    for op in ir.ops_in_long_form() {
        let types: Vec<_> = ir.operands(op).iter().map(|&value| ir.show_type(ir.value_type(value))).collect();
        let what = format!("syntax for this '{}' of ({})", ir.descriptor(op).name(), types.join(", "));
        report.lacks(ir, op, what);
    }
    report.check()?;
    Ok(report.into_warnings(ir))
}

fn ops_of(ir: &Ir, module: ModuleOp) -> Vec<Op> {
    ir.walk(module).collect()
}

fn make_root(ir: &mut Ir, module: ModuleOp, report: &mut Report) {
    let op = Op::from(module);
    let has_siblings = |op: Op| ir.previous_op(op).or(ir.next_op(op)).is_some();
    if has_siblings(op) || ir.ancestors(op).any(has_siblings) {
        report.dropped(op, "the ops around the 'spirv.module'");
    }
    ir.detach_op(op);
    ir.set_root(op);
}

fn check_requirements(ir: &mut Ir, module: ModuleOp, report: &mut Report) {
    let op = Op::from(module);
    module.set_field(ir, "imports", None);
    let Some(triple) = module.vce_triple(ir).filter(|&triple| ir.cast_attr::<VceAttr>(triple).is_some()) else {
        return report.lacks(ir, op, "way to serialize a module with no `requires`; --spirv-update-vce adds it");
    };
    let AttrData::Dialect { parameters, .. } = ir.attr_data(triple) else { return };
    for &item in parameters.iter().flatten().filter_map(|&list| ir.as_array(list)).flatten() {
        match ir.as_str(item) {
            Some(name) if !peer::has_extension(name) => report.lacks(ir, op, format!("extension {name}")),
            _ => report.check_enumerant(ir, op, item),
        }
    }
}

fn remove_debug_info(ir: &mut Ir, module: ModuleOp, report: &mut Report) {
    let described = |op: Op| {
        let alias = ir.result(op).filter(|_| ir.has_trait(op, Trait::Alias));
        alias.and_then(|alias| ir.defining_op(ir.resolve(alias))).unwrap_or(op)
    };
    let is_dropped = |&op: &Op| is_debug_info(ir, described(op)) || ir.is::<TypeAnnotation>(op);
    for op in ir.walk(module).filter(is_dropped).collect::<Vec<_>>() {
        if ir.is::<TypeAnnotation>(op) {
            Site { op, holders: "scalar, opaque and unused types", room: Room::Only(None) }.filter(
                ir,
                ir.attrs(op),
                report,
            );
            if ir.attrs(op) == Attr::EMPTY {
                report.dropped(op, "unused types");
            }
        } else if !ir.has_trait(op, Trait::Alias) {
            report.dropped(op, "sources, lines and other debug instructions");
        }
        ir.erase(op);
    }
}

/// MLIR cannot decorate a constant, so each entry point gets the size as a mode.
fn replace_size_constant(ir: &mut Ir, module: ModuleOp, report: &mut Report) -> Result<(), Error> {
    let ops = symbols::top_ops(ir, module);
    let Some(&constant) = ops.iter().find(|&&op| is_size_constant(ir, op)) else { return Ok(()) };
    match Size::of(ir, constant)? {
        size @ Size::Fixed(_) => size.give_to(ir, &ops)?,
        Size::Specialized(_) => report.lacks(ir, constant, "`WorkgroupSize` that can be specialized"),
    }
    ir.undecorate(constant, DecorationKind::BuiltIn);
    Ok(())
}

fn check_op(ir: &Ir, op: Op, report: &mut Report) {
    let descriptor = ir.descriptor(op);
    // Structurizing has said why these are left.
    if ir.is::<SelectionMerge>(op) || ir.is::<LoopMerge>(op) {
        return;
    }
    if !descriptor.has(peer::IN_MLIR) {
        return report.lacks(ir, op, format!("op '{}'", descriptor.name()));
    }
    ir.properties(op).flatten().for_each(|attr| report.check_enumerant(ir, op, attr));
    for (index, field) in descriptor.operands().iter().enumerate() {
        let fits = |&value: &_| match field.kind {
            Spelling::Enum(_) => ir.constant_bits(value).is_some(),
            Spelling::Symbol => ir.defining_op(value).is_some_and(|source| ir.has_trait(source, Trait::Symbol)),
            _ => true,
        };
        if !ir.operand_field(op, index).iter().all(fits) {
            let given = if matches!(field.kind, Spelling::Symbol) { "symbol" } else { "plain constant" };
            report.lacks(ir, op, format!("'{}' whose `{}` is not a {given}", descriptor.name(), field.name));
        }
    }
}
