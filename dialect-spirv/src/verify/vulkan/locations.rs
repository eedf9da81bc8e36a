//! The inputs and outputs that stages pass to each other: their locations, components and interpolation.

use opsmith_ir::{Trait, Type};
use opsmith_lean::{LeanMap, LeanSet};

use crate::enums::{DecorationKind as Kind, ExecutionModel as Model, StorageClass as Class};
use crate::target::survey::{Facts, Global, Marks};
use crate::type_model::Parts;
use crate::verify::entry_points::Entry;
use crate::verify::{Checker, INTERFACE};

/// Locations from here on are not checked for clashes. Devices have a few dozen.
const MAX_LOCATIONS: u64 = 4096;
/// Nor are the components of one entry point beyond this many. A module can name any number of streams.
const MAX_COMPONENTS: usize = 1 << 18;

const GRAPHICS: Trait = Trait::named("Graphics");
const NUMBERED: Trait = Trait::named("NumberedByLocation");

/// What an input or an output cannot hold.
const BARRED: [(Facts, &str, Option<&str>); 6] = [
    (Facts::ADDRESS, "a pointer into PhysicalStorageBuffer", Some(standalone!("Input-09557"))),
    (Facts::BFLOAT, "a bfloat16", Some(standalone!("OpTypeFloat-10370"))),
    (Facts::FLOAT8, "an 8-bit float", Some(standalone!("OpTypeFloat-10823"))),
    (Facts::HANDLE, "an image, a sampler or another handle", None),
    (Facts::POINTER, "a pointer", None),
    (Facts::DESCRIPTOR, "a descriptor", None),
];

/// A numbering of locations: a storage class, per patch or not, the input of the blend unit, and a geometry stream.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    class: Class,
    is_patch: bool,
    index: u32,
    stream: u32,
}

/// The variable that has each component of each location.
type Owners = LeanMap<(Space, u64), Global>;

impl Checker<'_> {
    pub(super) fn check_locations(&self) {
        let survey = self.survey;
        // `located` has each type that is or holds a struct with a Location on a member.
        let (mut counts, mut located) = (LeanMap::new(), LeanSet::new());
        for &(ty, _) in &survey.types {
            counts.insert(ty, self.location_count(ty, &counts));
            if survey.members(ty).any(|(position, _)| survey.member_marks(ty, position).has(Kind::Location))
                || survey.parts(ty).any(|part| located.contains(&part))
            {
                located.insert(ty);
            }
        }
        for global in
            survey.globals.iter().filter(|global| self.is(global.class, NUMBERED) && !self.is(global.class, INTERFACE))
        {
            if !survey.marks(global.op).has(Kind::Location) {
                self.variable_fault(global.op, self.vuid(global.class, "NumberedByLocation"), "needs a Location");
            }
        }
        for entry in &self.entries.list {
            let mut owners = Owners::default();
            for global in self.interface(entry) {
                if !self.is(global.class, NUMBERED) {
                    continue;
                }
                let is_passed_on = self.is(global.class, INTERFACE);
                let is_fit = !is_passed_on || self.check_passed_data(entry, &global);
                if is_fit
                    && self.is(entry.stage.model, GRAPHICS)
                    && (is_passed_on || survey.marks(global.op).has(Kind::Location))
                {
                    self.place(entry, &global, (&counts, &located), &mut owners);
                }
            }
        }
    }

    /// Says whether an input or an output holds what can have locations.
    fn check_passed_data(&self, entry: &Entry, global: &Global) -> bool {
        let (survey, model) = (self.survey, entry.stage.model);
        let Some(data) = global.data else { return false };
        let fault = |vuid: Option<&'static str>, what: &str| {
            self.variable_fault(global.op, vuid, format!("of {} {what}", self.entry_name(entry.op)));
        };
        if let Some((_, held, vuid)) = BARRED.iter().find(|(facts, ..)| survey.facts(data).has_any(*facts)) {
            fault(*vuid, &format!("is in {:?}, so it cannot hold {held}", global.class));
            return false;
        }
        let has_offsets =
            survey.members(data).any(|(position, _)| survey.member_marks(data, position).has(Kind::Offset));
        match global.class {
            Class::Input if has_offsets && self.is(model, GRAPHICS) => {
                fault(Some(standalone!("Offset-12509")), "is an input, so its members cannot have an Offset");
            }
            Class::Output
                if has_offsets
                    && self.is(model, GRAPHICS)
                    && !self.has_capability_that(Trait::named("CapturesOutputs")) =>
            {
                fault(
                    Some(standalone!("Offset-04716")),
                    "has a member with an Offset, which needs the capability TransformFeedback",
                );
            }
            Class::Input
                if model == Model::Fragment
                    && !survey.marks(global.op).has(Kind::Flat)
                    && self.component_count(data).is_some()
                    && survey.facts(data).has_any(Facts::DISCRETE) =>
            {
                fault(
                    Some(standalone!("Flat-04744")),
                    "must be Flat, since integers and 64-bit floats cannot be interpolated",
                );
            }
            _ => {}
        }
        true
    }

    /// Gives `global` its locations, and reports those that it lacks or that another has.
    fn place(
        &self,
        entry: &Entry,
        global: &Global,
        (counts, located): (&LeanMap<Type, u64>, &LeanSet<Type>),
        owners: &mut Owners,
    ) {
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
            stream: marks.number(Kind::Stream).unwrap_or(0),
        };
        let is_per_vertex = match (entry.stage.model, global.class) {
            (Model::TessellationControl, _) | (Model::TessellationEvaluation, Class::Input) => !space.is_patch,
            (Model::Fragment, Class::Input) => marks.has(Kind::PerVertexKHR),
            (model, class) => model == Model::Geometry && class == Class::Input,
        };
        let data = if is_per_vertex { survey.without_arrays(data) } else { data };
        let mut occupy = |marks: Marks<'_>, ty: Type, location: u32| {
            let space = Space { stream: marks.number(Kind::Stream).unwrap_or(space.stream), ..space };
            let slots = self.slots(ty, location.into(), marks.number(Kind::Component).unwrap_or(0).into(), counts);
            let mut slots = slots.take(MAX_COMPONENTS - owners.len());
            if let Some((slot, other)) = slots.find_map(|slot| Some((slot, owners.insert((space, slot), *global)?))) {
                let (first, name) = (self.variable(other.op), self.entry_name(entry.op));
                let direction = if global.class == Class::Input { "input" } else { "output" };
                let what = format!(
                    "cannot share {direction} location {}, component {}, of {name} with {first}",
                    slot / 4,
                    slot % 4
                );
                self.variable_fault(global.op, self.vuid(global.class, "NumberedByLocation"), what);
            }
        };
        let member_fault = |position, vuid: &'static str, what: &str| {
            self.vulkan_fault(global.op, vuid, format!("{} {what}", self.member_name(data, position)));
        };
        let member_location = |position| survey.member_marks(data, position).number(Kind::Location);
        let nested = standalone!("Location-04918");
        match marks.number(Kind::Location) {
            Some(location) => match survey.members(data).find(|&(position, _)| member_location(position).is_some()) {
                Some((position, _)) => {
                    member_fault(position, nested, "cannot have a Location, since its variable has one")
                }
                None if located.contains(&data) => {
                    self.variable_fault(global.op, nested, "has a Location, so no struct within it can have any");
                }
                None => occupy(marks, data, location),
            },
            None if survey.block_kind(data).is_none() => {
                let is_struct = survey.members(data).len() > 0;
                let vuid = if is_struct { standalone!("Location-04917") } else { standalone!("Location-04916") };
                self.variable_fault(global.op, vuid, "needs a Location");
            }
            None => {
                for (position, member) in survey.members(data) {
                    match member_location(position) {
                        Some(_) if located.contains(&member) => {
                            member_fault(position, nested, "has a Location, so no struct within it can have any");
                        }
                        Some(location) => occupy(survey.member_marks(data, position), member, location),
                        None => member_fault(
                            position,
                            standalone!("Location-04919"),
                            "needs a Location, since its variable has none",
                        ),
                    }
                }
            }
        }
    }

    /// The components that `ty` takes, each as four times its location plus its number.
    fn slots(&self, ty: Type, location: u64, component: u64, counts: &LeanMap<Type, u64>) -> impl Iterator<Item = u64> {
        let element = self.survey.innermost(ty);
        let step = counts[&element].max(1);
        let taken =
            self.component_count(element).map_or(0..4 * step, |count| component..component + count.min(4 * step));
        let starts = (location..(location + counts[&ty]).min(MAX_LOCATIONS)).step_by(step as usize);
        starts.flat_map(move |start| taken.clone().map(move |component| 4 * start + component))
    }

    /// How many 32-bit components a scalar or a vector takes.
    fn component_count(&self, ty: Type) -> Option<u64> {
        let count = Parts::of(self.ir, ty).and_then(Parts::count).unwrap_or(1);
        Some(count * u64::from(self.ir.bit_width(ty)?.div_ceil(32)))
    }

    /// How many locations `ty` takes, given `counts` for its parts.
    fn location_count(&self, ty: Type, counts: &LeanMap<Type, u64>) -> u64 {
        let parts: u64 = self.survey.parts(ty).filter_map(|part| counts.get(&part)).sum();
        let count = match Parts::of(self.ir, ty) {
            Some(Parts::Elements(_, count)) => parts.saturating_mul(count.unwrap_or(1)),
            Some(Parts::Members(_)) => parts,
            _ => self.component_count(ty).unwrap_or(1).div_ceil(4),
        };
        count.min(MAX_LOCATIONS)
    }
}
