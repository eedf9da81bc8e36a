//! Checks what the built-in traits promise: where an op stands, its regions, its branches, calls and returns.

use opsmith_lean::Gather;

use super::fields::count_fault;
use super::{Verifier, counted, layout};
use crate::descriptor::storage::{FIELDS_BRANCH, STRICT_MLIR};
use crate::ir::Kind;
use crate::rules::debug_name;
use crate::{Block, Diagnostic, Ir, Op, Region, Trait, Type, TypeData, Value};

/// Whether [`Verifier::check_placement`] has anything to check. `function` is the one that the op is in.
#[inline]
pub(super) fn has_placement(kind: &Kind, function: Option<Op>) -> bool {
    kind.reads_surroundings || function.is_none() && kind.traits.contains(Trait::InFunctionScope)
}

impl Verifier<'_> {
    /// Checks how `op` fits with the ops around it. `function` is the one that it is in.
    pub(super) fn check_placement(&mut self, op: Op, function: Option<Op>) {
        let (ir, &Kind { descriptor, ref traits, .. }) = (self.ir, self.ir.kind(op));
        if descriptor.shape.has_references {
            self.check_references(op, descriptor);
        }
        let parents = descriptor.rules.parents;
        let needs_table = traits.contains(Trait::InModuleScope) || traits.contains(Trait::Symbol);
        if let Some(parent) = ir.parent_op(op).filter(|_| needs_table || !parents.is_empty()) {
            let found = ir.descriptor(parent);
            let name = ir.opaque_name(parent).unwrap_or(found.name());
            if needs_table && !found.has(Trait::SymbolTable) && !found.has(Trait::Unregistered) {
                self.fault(op, format!("must stand directly in a module, but is in a '{}'", found.name()));
            } else if !parents.is_empty() && !parents.contains(&name) {
                self.fault(
                    op,
                    format!("must stand directly in a '{}', but is in a '{name}'", parents.join("' or a '")),
                );
            }
        }
        let returns = traits.contains(Trait::ReturnLike) && leaves_function(ir, op);
        if function.is_none() && (traits.contains(Trait::InFunctionScope) || returns) {
            self.fault(op, "must be inside a function".to_owned());
        }
        if returns
            && let Some(function) = function.and_then(|function| ir.result(function))
            && let Some((_, results)) = function_type(ir, function)
        {
            self.check_values(op, ir.field_operands(op), results, "operand", &|| {
                format!("{} returns", callee(ir, function))
            });
        }
        if traits.contains(Trait::CallLike) {
            self.check_call(op);
        }
        if traits.contains(Trait::FunctionLike) && ir.result(op).and_then(|result| function_type(ir, result)).is_none()
        {
            self.report(op, Diagnostic::error("must have a function type"));
        }
        if traits.contains(Trait::Alias)
            && let (Some(&named), Some(result)) = (ir.operands(op).first(), ir.result(op))
            && ir.value_type(named) != ir.value_type(result)
        {
            let name = debug_name(ir, named).unwrap_or_else(|| "what it names".to_owned());
            let (wanted, found) = (ir.show_type(ir.value_type(named)), ir.show_type(ir.value_type(result)));
            self.report(op, Diagnostic::error(format!("must have the type of {name}, {wanted}, but has type {found}")));
        }
    }

    fn check_call(&mut self, op: Op) {
        let ir = self.ir;
        let Some((&function, arguments)) = ir.field_operands(op).split_first() else { return };
        let Some((inputs, results)) = function_type(ir, function) else {
            let name = debug_name(ir, function).unwrap_or_else(|| "its callee".to_owned());
            let found = ir.show_type(ir.value_type(function));
            return self.report(op, Diagnostic::error(format!("must call a function, but {name} has type {found}")));
        };
        self.check_values(op, arguments, inputs, "argument", &|| format!("{} takes", callee(ir, function)));
        self.check_values(op, ir.results(op), results, "result", &|| format!("{} returns", callee(ir, function)));
    }

    /// Checks that `values` have the types that something else, which `because` names with a verb, wants.
    pub(super) fn check_values(
        &mut self,
        op: Op,
        values: &[Value],
        wanted: &[Type],
        noun: &str,
        because: &dyn Fn() -> String,
    ) {
        let ir = self.ir;
        if values.len() != wanted.len() {
            let message = format!("has {}, but {} {}", counted(values.len(), noun), because(), wanted.len());
            return self.report(op, Diagnostic::error(message));
        }
        for (position, (&value, &wanted)) in values.iter().zip(wanted).enumerate() {
            if ir.value_type(value) != wanted {
                let name = debug_name(ir, value).map_or(String::new(), |name| format!(" ({name})"));
                let (found, wanted) = (ir.show_type(ir.value_type(value)), ir.show_type(wanted));
                let message = format!("{noun} #{position}{name} has type {found}, but {} {wanted} there", because());
                self.report(op, Diagnostic::error(message));
            }
        }
    }

    /// While `is_building`, a block may not have its place or its arguments yet.
    pub(super) fn check_successors(&mut self, op: Op, is_building: bool) {
        let ir = self.ir;
        let region = ir.parent_block(op).and_then(|block| ir.parent_region(block));
        let passed =
            (!ir.successors(op).is_empty() && ir.has_trait(op, FIELDS_BRANCH)).then(|| layout::passed_values(ir, op));
        for (position, &target) in ir.successors(op).iter().enumerate() {
            let name = || match ir.name(target) {
                Some(name) => format!("successor #{position} (^{})", name.escape_debug()),
                None => format!("successor #{position}"),
            };
            let (home, parameters) = (ir.parent_region(target), ir.arguments(target));
            let passes_nothing = || passed.is_none() && ir.successor_arguments(op, position).is_empty();
            if home != region && !(is_building && (home.is_none() || region.is_none())) {
                self.fault(op, format!("{} must be a block of the op's own region", name()));
            } else if home.is_some() && ir.previous_block(target).is_none() {
                self.fault(op, format!("{} must not be the entry block of its region", name()));
            } else if (!parameters.is_empty() || !(is_building || passes_nothing()))
                && !ir.has_trait(op, Trait::Unregistered)
                && let Some(given) =
                    passed.as_ref().map_or(Some(ir.successor_arguments(op, position)), |all| all[position])
            {
                let wanted: smallvec::SmallVec<[Type; 8]> = ir.types_of(parameters).gather();
                self.check_values(op, given, &wanted, "branch argument", &|| format!("{} takes", name()));
            }
        }
    }

    /// Checks how many successors and regions `op` has.
    pub(super) fn check_link_counts(&mut self, op: Op) {
        let (ir, descriptor) = (self.ir, self.ir.descriptor(op));
        // A field may hold one, whatever its quantifier.
        if (descriptor.successors().len(), descriptor.regions().len())
            == (ir.successors(op).len(), ir.regions(op).len())
        {
            return;
        }
        let successors = count_fault(descriptor.successors(), ir.successors(op).len(), "successor");
        for fault in successors.into_iter().chain(count_fault(descriptor.regions(), ir.regions(op).len(), "region")) {
            self.is_malformed = true;
            self.fault(op, fault);
        }
    }

    pub(super) fn check_regions(&mut self, op: Op) {
        let (ir, descriptor) = (self.ir, self.ir.descriptor(op));
        for fault in layout::region_faults(ir, op) {
            self.fault(op, fault);
        }
        self.check_region_types(op);
        if descriptor.has(Trait::SymbolTable) {
            self.check_symbol_names(op);
        }
        for &region in ir.regions(op) {
            let Some(entry) = ir.entry_block(region) else { continue };
            if descriptor.has(Trait::SingleBlock) && ir.next_block(entry).is_some() {
                self.fault(
                    op,
                    format!("must have at most one block in a region, but has {}", ir.blocks(region).count()),
                );
            }
            if descriptor.has(Trait::NoRegionArguments) && !ir.arguments(entry).is_empty() {
                self.fault(op, format!("must have no arguments in a region, but has {}", ir.arguments(entry).len()));
            }
            if descriptor.has(Trait::FunctionLike)
                && let Some((inputs, _)) = ir.result(op).and_then(|result| function_type(ir, result))
            {
                let parameters = crate::func::parameters(ir, op, entry);
                self.check_values(op, parameters, inputs, "entry block argument", &|| "its type takes".to_owned());
            }
        }
    }

    /// Checks the arguments and the end of a block in a region of `owner`.
    pub(super) fn check_block(&mut self, owner: Op, region: Region, block: Block) {
        let (ir, descriptor) = (self.ir, self.ir.descriptor(owner));
        self.check_interned(owner, ir.attrs(block));
        for &argument in ir.arguments(block) {
            self.check_interned(owner, ir.value_type(argument).into());
        }
        let last = ir.last_op(block);
        let ends_well = |op: Op| ir.has_trait(op, Trait::Terminator) || ir.has_trait(op, Trait::Unregistered);
        if last.is_some_and(ends_well) {
            return;
        }
        let is_declaration = descriptor.has(Trait::FunctionLike) && last.is_none();
        let is_excused = is_declaration || descriptor.has(Trait::NoTerminator) || descriptor.has(Trait::Unregistered);
        let is_only_block = ir.entry_block(region) == ir.last_block(region);
        match last {
            // A second block where there may be only one has been reported.
            _ if is_excused && (is_only_block || descriptor.has(Trait::SingleBlock)) => {}
            // A terminator further up has been reported as not being last.
            Some(_) if ir.ops(block).any(|op| ir.has_trait(op, Trait::Terminator)) => {}
            Some(last) => self.fault(last, "is the last in its block, but is not a terminator".to_owned()),
            None => self.fault(owner, "has an empty block, but each block must end in a terminator".to_owned()),
        }
    }
}

/// Whether `op`, which is `ReturnLike`, is meant to leave a function, and not just the region of some other op.
fn leaves_function(ir: &Ir, op: Op) -> bool {
    let (own, parent) = (ir.descriptor(op), ir.parent_op(op).map(|parent| ir.descriptor(parent)));
    own.has(Trait::InFunctionScope)
        || parent.is_none_or(|parent| {
            // In MLIR a return knows the functions of its own dialect only.
            let is_known = !own.has(STRICT_MLIR) || own.dialect() == parent.dialect();
            is_known
                && (parent.has(Trait::FunctionLike)
                    || parent.has(Trait::SymbolTable) && parent.has(Trait::NoTerminator))
        })
}

/// The inputs and results of `value`'s type, if that is a function type.
fn function_type(ir: &Ir, value: Value) -> Option<(&[Type], &[Type])> {
    match ir.type_data(ir.value_type(value)) {
        TypeData::Function { inputs, results } => Some((inputs, results)),
        _ => None,
    }
}

fn callee(ir: &Ir, function: Value) -> String {
    debug_name(ir, function).unwrap_or_else(|| "the function".to_owned())
}
