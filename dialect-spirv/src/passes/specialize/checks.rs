//! Whether new values have broken a module.

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Type};

use super::fault;
use crate::enums::DecorationKind;
use crate::layout::Placed;
use crate::module::all_modules;
use crate::target::survey::Survey;
use crate::types::StructType;
use crate::{Client, Layout, Layouts, TargetEnv, verify};

/// The targets that a module may be meant for, given the one that it names. A binary names none.
const TARGETS: [fn(Option<TargetEnv>) -> TargetEnv; 3] = [
    Option::unwrap_or_default,
    |named| named.unwrap_or_default().with_client(Client::Vulkan),
    |named| named.unwrap_or_default().with_client(Client::Vulkan).with_scalar_block_layout(),
];

/// Fails if `after` breaks a set of rules that `before` keeps. `cause` says how they differ.
pub(super) fn no_worse(before: &Ir, after: &Ir, cause: &str) -> Result<(), Error> {
    let blame = |error: Error| error.map(|diagnostic| diagnostic.with_note(format!("this is so {cause}")));
    if let Err(error) = after.verify_ops() {
        return if before.verify_ops().is_ok() { Err(blame(error)) } else { Ok(()) };
    }
    let found = overlaps(after);
    if !found.is_empty() && (before.verify_ops().is_err() || overlaps(before).len() < found.len()) {
        return Error::check(found).map_err(blame);
    }
    TARGETS.iter().try_for_each(|target| match verify(after, target) {
        Err(error) if verify(before, target).is_ok() => Err(blame(error)),
        _ => Ok(()),
    })
}

/// Each member or element that runs into the next. No client allows that, though only Vulkan's rules say so.
fn overlaps(ir: &Ir) -> Vec<Diagnostic> {
    let (mut found, mut layouts) = (Vec::new(), Layouts::new(Layout::Scalar));
    for module in all_modules(ir) {
        let survey = &Survey::new(ir, module);
        for &(ty, user) in &survey.types {
            let overlap = match ir.cast_type::<StructType>(ty) {
                Some(whole) => overlapping_member(survey, &mut layouts, whole),
                None => overlapping_element(survey, &mut layouts, ty),
            };
            found.extend(overlap.map(|message| fault(message).at(ir, user)));
        }
    }
    found
}

fn overlapping_member(survey: &Survey<'_>, layouts: &mut Layouts, whole: StructType) -> Option<String> {
    let ir = survey.ir;
    let placed = Placed::members(ir, whole).enumerate().filter_map(|(position, (member, attrs))| {
        Some((survey.marks_in(attrs).number(DecorationKind::Offset)?, position, member, attrs))
    });
    let mut members: Vec<_> = placed.collect();
    members.sort_by_key(|&(offset, ..)| offset);
    members.array_windows().find_map(|&[(offset, position, member, attrs), (next, ..)]| {
        let extent = extent_of(ir, layouts, member).filter(|&extent| extent > u64::from(next - offset))?;
        let member = ir.name_in(attrs).map_or(position.to_string(), |name| format!("{name:?}"));
        let whole = ir.name_in(ir.type_attrs(whole.into())).map_or("a struct".to_owned(), |name| format!("{name:?}"));
        Some(format!(
            "the member {member} of {whole} takes {} from offset {offset}, so it overlaps the one at {next}",
            bytes(extent)
        ))
    })
}

fn overlapping_element(survey: &Survey<'_>, layouts: &mut Layouts, array: Type) -> Option<String> {
    let (ir, stride) = (survey.ir, survey.type_marks(array).number(DecorationKind::ArrayStride)?);
    let element = Placed::alone(array).element(ir)?;
    // A matrix counts as packed here, which is the least that the member around it can make it.
    let extent = extent_of(ir, layouts, element)?;
    (extent > stride.into())
        .then(|| format!("each element of an array takes {}, so they overlap at its stride of {stride}", bytes(extent)))
}

/// Where the data of a type ends, or `u64::MAX` if that is past 4 GiB.
fn extent_of(ir: &Ir, layouts: &mut Layouts, placed: Placed) -> Option<u64> {
    match layouts.of_placed(ir, placed) {
        Ok(layout) => Some(layout.extent.into()),
        Err(error) => (error.kind() == ErrorKind::Limit).then_some(u64::MAX),
    }
}

fn bytes(extent: u64) -> String {
    if extent == u64::MAX { "4 GiB or more".to_owned() } else { format!("{extent} bytes") }
}
