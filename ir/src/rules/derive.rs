//! Derives the types that text leaves out and that builders are not given.
//!
//! Throughout, a list of types has one entry for each operand field and then one for each result field.

use std::ops::{Deref, DerefMut};

use opsmith_lean::{Collection, Gather};
use smallvec::SmallVec;

use opsmith_tables::Derivation;

use super::term::{Datum, Fields, Frame, Shared};
use crate::descriptor::{Descriptor, Field, InferHook, Quantifier};
use crate::{Attr, Diagnostic, Draft, Ir, Op, Type, Value};

type Types = SmallVec<[Option<Type>; 16]>;

/// Picks a field: by its name, or by its position among the descriptor's fields of its sort.
pub trait FieldKey: Copy + std::fmt::Display {
    #[doc(hidden)]
    fn position<K>(self, fields: &[Field<K>]) -> Option<usize>;
}

impl FieldKey for &str {
    fn position<K>(self, fields: &[Field<K>]) -> Option<usize> {
        fields.iter().position(|field| field.is_named(self))
    }
}

impl FieldKey for usize {
    fn position<K>(self, fields: &[Field<K>]) -> Option<usize> {
        (self < fields.len()).then_some(self)
    }
}

/// What an infer hook sees of an op whose result type is not known yet. It dereferences to the [`Ir`].
///
/// The operands and attributes have passed every rule that does not speak of a result.
pub struct Infer<'a> {
    arena: Arena<'a>,
    draft: &'a Draft,
    /// What an `infer_all` hook has given.
    all: Option<Vec<Type>>,
}

enum Arena<'a> {
    Own(&'a mut Ir),
    /// That of a program being printed, which cannot change, and the copy that a hook gets if it asks to change it.
    Printed(&'a Ir, &'a mut Option<Box<Ir>>),
}

impl<'a> Infer<'a> {
    /// The arena, to read.
    pub fn ir(&self) -> &Ir {
        match &self.arena {
            Arena::Own(ir) => ir,
            Arena::Printed(ir, copy) => copy.as_deref().unwrap_or(ir),
        }
    }

    /// The arena, to make types in. While a program is printed, this is a copy, made on first need.
    pub fn ir_mut(&mut self) -> &mut Ir {
        match &mut self.arena {
            Arena::Own(ir) => ir,
            Arena::Printed(ir, copy) => copy.get_or_insert_with(|| Box::new(ir.clone())),
        }
    }

    /// Lets an `infer_all` hook stand where an `infer` hook does.
    #[doc(hidden)]
    pub fn run_for_all(
        &mut self,
        hook: fn(&mut Infer<'_>) -> Result<Vec<Type>, Diagnostic>,
    ) -> Result<Type, Diagnostic> {
        self.all = Some(hook(self)?);
        Ok(Type::NONE)
    }

    /// The op so far.
    pub fn draft(&self) -> &'a Draft {
        self.draft
    }

    /// The value of an operand field; an error if it has none.
    pub fn operand(&self, field: impl FieldKey) -> Result<Value, Diagnostic> {
        let value = self.operand_list(field).first().copied();
        value.ok_or_else(|| Diagnostic::error(format!("has no operand `{field}` to infer its result type from")))
    }

    /// The type of [`Infer::operand`].
    pub fn operand_type(&self, field: impl FieldKey) -> Result<Type, Diagnostic> {
        self.operand(field).map(|value| self.value_type(value))
    }

    /// All values of an operand field; none if there is no such field.
    pub fn operand_list(&self, field: impl FieldKey) -> &'a [Value] {
        field.position(self.draft.descriptor().operands()).map_or(&[], |field| self.draft.operand_field(field))
    }

    /// What an attribute field holds.
    pub fn attribute(&self, field: impl FieldKey) -> Option<Attr> {
        self.draft.properties()[field.position(self.draft.descriptor().attributes())?]
    }
}

impl Deref for Infer<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir()
    }
}

impl DerefMut for Infer<'_> {
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir_mut()
    }
}

/// The first field whose type is not known and can be derived, and that type if it is interned.
fn next_derivation<'a>(
    ir: &'a Ir,
    descriptor: &'static Descriptor,
    attributes: &'a [Option<Attr>],
    types: &'a [Option<Type>],
    skipped: &[usize],
    shared: &'a Shared,
) -> Option<(usize, Option<Type>)> {
    let frame = Frame::new(ir, descriptor, Fields::Parts { attributes, types }, shared);
    let mut open = descriptor
        .rules
        .derivations
        .iter()
        .filter(|derivation| types[derivation.field].is_none() && !skipped.contains(&derivation.field));
    open.find_map(|&Derivation { field, term }| match frame.term(term) {
        Datum::Type(ty) => Some((field, Some(ty))),
        Datum::NewType => Some((field, None)),
        _ => None,
    })
}

/// Fills in each of `types` that follows from the others and from the attributes of `draft`.
pub(crate) fn derive(ir: &mut Ir, draft: &Draft, types: &mut [Option<Type>]) {
    let shared = Shared::default();
    while let Some((field, ty)) = next_derivation(ir, draft.descriptor(), draft.properties(), types, &[], &shared) {
        types[field] = ty;
        if let Some(wanted) = shared.wanted.take() {
            wanted.intern(ir);
        }
    }
}

/// [`derive()`] with the attributes of `op`. It stops at a type that is not interned, which `op` cannot have.
pub(crate) fn derive_for(ir: &Ir, op: Op, types: &mut [Option<Type>]) {
    let attributes: SmallVec<[Option<Attr>; 16]> = ir.properties(op).gather();
    let (descriptor, shared) = (ir.descriptor(op), Shared::default());
    // A type that nothing has used is that of an absent field, and must not hide the others.
    let mut absent = Vec::new();
    while let Some((field, ty)) = next_derivation(ir, descriptor, &attributes, types, &absent, &shared) {
        types[field] = ty;
        absent.add_all(ty.is_none().then_some(field));
    }
}

/// Fills in the result types of `draft`.
pub(crate) fn infer_results(ir: &mut Ir, draft: &mut Draft) -> Result<(), Diagnostic> {
    let descriptor = draft.descriptor();
    let inferred = match descriptor.extras.infer {
        Some(hook) => check_inputs(ir, draft).and_then(|()| run_hook(hook, Arena::Own(ir), draft)),
        None => derive_results(ir, draft),
    };
    inferred.map_err(|error| super::about_op(descriptor.name(), error))
}

/// `op` with the results that its infer hook would give the parser, unless one has a type which `ir` lacks.
pub(crate) fn infer_for(ir: &Ir, op: Op, scratch: &mut Option<Box<Ir>>) -> Option<Draft> {
    let (hook, mut draft) = (ir.descriptor(op).extras.infer?, ir.draft_of(op));
    draft.result_types.clear();
    check_inputs(ir, &draft).and_then(|()| run_hook(hook, Arena::Printed(ir, scratch), &mut draft)).ok()?;
    draft.result_types.iter().all(|ty| ty.index() < ir.types().len()).then_some(draft)
}

/// For an optional result, the `Type::NONE` of a hook that gives one type means that there is none.
fn run_hook(hook: InferHook, arena: Arena<'_>, draft: &mut Draft) -> Result<(), Diagnostic> {
    let mut infer = Infer { arena, draft, all: None };
    let (ty, all) = (hook(&mut infer)?, infer.all);
    let is_optional = draft.descriptor().results().first().is_some_and(|field| field.quantifier != Quantifier::One);
    match all {
        Some(all) if all.len() > Draft::MAX_RESULTS => {
            return Err(Diagnostic::error(format!("can have at most {} results", Draft::MAX_RESULTS)));
        }
        Some(all) => draft.result_types = all,
        None => draft.result_types.add_all(Some(ty).filter(|&ty| ty != Type::NONE || !is_optional)),
    }
    Ok(())
}

fn derive_results(ir: &mut Ir, draft: &mut Draft) -> Result<(), Diagnostic> {
    let descriptor = draft.descriptor();
    let operands = 0..descriptor.operands().len();
    let mut types: Types =
        operands.clone().map(|field| Some(ir.value_type(*draft.operand_field(field).first()?))).gather();
    types.resize(operands.end + descriptor.results().len(), None);
    derive(ir, draft, &mut types);
    for (field, &ty) in descriptor.results().iter().zip(&types[operands.end..]) {
        let Some(ty) = ty else {
            // A wrong operand is the likelier cause, and the more useful one to name.
            check_inputs(ir, draft)?;
            let error = Diagnostic::error(format!("cannot infer the type of `{}` from these operands", field.name));
            return Err(error.with_note("give the type with `build_as`"));
        };
        draft.result_types.push(ty);
    }
    draft.set_result_sizes(ir, &|_| 1);
    Ok(())
}

/// Reports the first rule that `draft` breaks whatever its results are.
fn check_inputs(ir: &Ir, draft: &Draft) -> Result<(), Diagnostic> {
    let (shared, mut found) = (Shared::default(), Vec::new());
    Frame::new(ir, draft.descriptor(), Fields::Draft(draft), &shared).report_breaches(&mut found);
    found.into_iter().next().map_or(Ok(()), Err)
}
