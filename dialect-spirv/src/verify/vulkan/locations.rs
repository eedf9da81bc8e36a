//! The inputs and outputs that stages pass to each other: their locations, components and interpolation.

use opsmith_ir::{Trait, Type};
use rustc_hash::FxHashMap;

use crate::enums::{DecorationKind as Kind, ExecutionModel as Model, StorageClass as Class};
use crate::target::survey::{Facts, Global, Marks};
use crate::type_model::Parts;
use crate::verify::entry_points::Entry;
use crate::verify::{Checker, INTERFACE};

/// Locations from here on are not checked for clashes. Devices have a few dozen.
const MAX_LOCATIONS: u64 = 4096;

const GRAPHICS: Trait = Trait::named("Graphics");
const INTERPOLATION: Trait = Trait::named("Interpolation");
const LOCATED: Trait = Trait::named("Located");
const ON_INTERFACES_ONLY: Trait = Trait::named("OnInterfacesOnly");

/// A numbering of locations: inputs or outputs, per patch or not, and the input of the blend unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    class: Class,
    is_patch: bool,
    index: u32,
}

/// The variable that has each component of each location.
type Owners = FxHashMap<(Space, u64), Global>;

impl Checker<'_> {
    pub(super) fn check_locations(&self) {
        let survey = self.survey;
        self.variables().for_each(|variable| self.check_interface_marks(&variable));
        let mut counts = FxHashMap::default();
        for &(ty, _) in &survey.types {
            counts.insert(ty, self.location_count(ty, &counts));
        }
        for entry in self.entries.list.iter().filter(|entry| self.is(entry.stage.model, GRAPHICS)) {
            let mut owners = Owners::default();
            for global in self.interface(entry).filter(|global| self.is(global.class, INTERFACE)) {
                self.check_interpolation(entry, &global);
                self.place(entry, &global, &counts, &mut owners);
            }
        }
    }

    fn check_interface_marks(&self, global: &Global) {
        let (marks, class) = (self.survey.marks(global.op), global.class);
        for kind in marks.0.iter().map(|mark| mark.kind()) {
            let reason = match kind {
                Kind::Location | Kind::Component if marks.has(Kind::BuiltIn) => "is a built-in".to_owned(),
                Kind::Location if !self.is(class, LOCATED) => format!("is in {class:?}"),
                Kind::Index if class != Class::Output => format!("is in {class:?}"),
                Kind::PerVertexKHR if class != Class::Input => format!("is in {class:?}"),
                _ if self.is(kind, ON_INTERFACES_ONLY) && !self.is(class, INTERFACE) => {
                    format!("is in {class:?}")
                }
                _ => continue,
            };
            self.fault(
                global.op,
                format!("in Vulkan, {} {reason}, so it cannot have the decoration {kind:?}", self.variable(global.op)),
            );
        }
        if let Some(what) = global.data.and_then(|data| self.component_fault(marks, data)) {
            self.fault(global.op, format!("in Vulkan, {} {what}", self.variable(global.op)));
        }
    }

    fn component_fault(&self, marks: Marks<'_>, ty: Type) -> Option<String> {
        let component = u64::from(marks.number(Kind::Component)?);
        let element = self.survey.innermost(ty);
        match self.component_count(element) {
            None => Some("must be a scalar, a vector or an array of those to have a Component".to_owned()),
            Some(count) if component + count > 4 => {
                Some(format!("takes {count} components, which do not fit from component {component} on"))
            }
            Some(_) if self.ir.bit_width(element) == Some(64) && component % 2 == 1 => {
                Some("is 64 bits wide, so its Component must be 0 or 2".to_owned())
            }
            Some(_) => None,
        }
    }

    fn check_interpolation(&self, entry: &Entry, global: &Global) {
        let (survey, marks) = (self.survey, self.survey.marks(global.op));
        let fault = |what: String| {
            self.fault(
                global.op,
                format!("in Vulkan, {} of {} {what}", self.variable(global.op), self.entry_name(entry.op)),
            );
        };
        match (entry.stage.model, global.class, global.data) {
            (Model::Vertex, Class::Input, _) | (Model::Fragment, Class::Output, _) => {
                let given = marks.0.iter().find(|mark| mark.enumerant.has(INTERPOLATION)).map(|mark| mark.kind());
                given.into_iter().for_each(|kind| {
                    fault(format!("is never interpolated, so it cannot have the decoration {kind:?}"))
                });
            }
            (Model::Fragment, Class::Input, Some(data))
                if !marks.has(Kind::Flat)
                    && self.component_count(data).is_some()
                    && survey.facts(data).has_any(Facts::DISCRETE) =>
            {
                fault("must be Flat, since integers and 64-bit floats cannot be interpolated".to_owned());
            }
            _ => {}
        }
    }

    /// Gives `global` its locations, and reports those that it lacks or that another has.
    fn place(&self, entry: &Entry, global: &Global, counts: &FxHashMap<Type, u64>, owners: &mut Owners) {
        let (survey, marks) = (self.survey, self.survey.marks(global.op));
        let Some(data) =
            global.data.filter(|&data| !marks.has(Kind::BuiltIn) && !survey.facts(data).has_any(Facts::BUILT_IN))
        else {
            return;
        };
        let space = Space {
            class: global.class,
            is_patch: marks.has(Kind::Patch),
            index: marks.number(Kind::Index).unwrap_or(0),
        };
        let is_per_vertex = match (entry.stage.model, global.class) {
            (Model::TessellationControl, _) | (Model::TessellationEvaluation, Class::Input) => !space.is_patch,
            (Model::Fragment, Class::Input) => marks.has(Kind::PerVertexKHR),
            (model, class) => model == Model::Geometry && class == Class::Input,
        };
        let data = if is_per_vertex { survey.without_arrays(data) } else { data };
        let fault = |what: String| self.fault(global.op, format!("in Vulkan, {what}"));
        let mut occupy = |marks: Marks<'_>, ty: Type, location: u32| {
            let mut slots = self.slots(ty, location.into(), marks.number(Kind::Component).unwrap_or(0).into(), counts);
            if let Some((slot, other)) = slots.find_map(|slot| Some((slot, owners.insert((space, slot), *global)?))) {
                let (first, second, name) =
                    (self.variable(other.op), self.variable(global.op), self.entry_name(entry.op));
                let direction = if global.class == Class::Input { "input" } else { "output" };
                fault(format!(
                    "{second} cannot share {direction} location {}, component {}, of {name} with {first}",
                    slot / 4,
                    slot % 4
                ));
            }
        };
        let member_location = |position| survey.member_marks(data, position).number(Kind::Location);
        match marks.number(Kind::Location) {
            Some(location) => match survey.members(data).find(|&(position, _)| member_location(position).is_some()) {
                Some((position, _)) => fault(format!(
                    "{} cannot have a Location, since its variable has one",
                    self.member_name(data, position)
                )),
                None => occupy(marks, data, location),
            },
            None if survey.block_kind(data).is_none() => {
                fault(format!("{} needs a Location", self.variable(global.op)))
            }
            None => {
                for (position, member) in survey.members(data) {
                    match member_location(position) {
                        Some(location) => occupy(survey.member_marks(data, position), member, location),
                        None => fault(format!(
                            "{} needs a Location, since its variable has none",
                            self.member_name(data, position)
                        )),
                    }
                }
            }
        }
    }

    /// The components that `ty` takes, each as four times its location plus its number.
    fn slots(
        &self,
        ty: Type,
        location: u64,
        component: u64,
        counts: &FxHashMap<Type, u64>,
    ) -> impl Iterator<Item = u64> {
        let element = self.survey.innermost(ty);
        let step = counts[&element].max(1);
        let taken = self.component_count(element).map_or(0..4 * step, |count| component..component + count);
        let starts = (location..(location + counts[&ty]).min(MAX_LOCATIONS)).step_by(step as usize);
        starts.flat_map(move |start| taken.clone().map(move |component| 4 * start + component))
    }

    /// How many 32-bit components a scalar or a vector takes.
    fn component_count(&self, ty: Type) -> Option<u64> {
        let count = Parts::of(self.ir, ty).and_then(Parts::count).unwrap_or(1);
        Some(count * u64::from(self.ir.bit_width(ty)?.div_ceil(32)))
    }

    /// How many locations `ty` takes, given `counts` for its parts.
    fn location_count(&self, ty: Type, counts: &FxHashMap<Type, u64>) -> u64 {
        let parts: u64 = self.survey.parts(ty).filter_map(|part| counts.get(&part)).sum();
        let count = match Parts::of(self.ir, ty) {
            Some(Parts::Elements(_, count)) => parts.saturating_mul(count.unwrap_or(1)),
            Some(Parts::Members(_)) => parts,
            _ => self.component_count(ty).unwrap_or(1).div_ceil(4),
        };
        count.min(MAX_LOCATIONS)
    }
}
