//! Uses of the language that are no one instruction. The capabilities that permit each say so with a trait.

use std::sync::{Arc, Mutex, PoisonError};

use opsmith_ir::{Enumeration, Registry, Trait};
use opsmith_lean::Gather;

use super::{Availability, Requirement};
use crate::enums::Capability;

macro_rules! permissions {
    ($($name:ident = $marker:expr, $words:literal;)*) => {
        /// What any capability with a certain trait permits.
        #[derive(Clone, Copy)]
        pub(super) enum Permission {
            $(#[doc = $words] $name,)*
        }

        const ALL: &[(Trait, &str)] = &[$(($marker, $words)),*];
    };
}

permissions! {
    Int4 = Trait::named("Allows4BitIntegers"), "a 4-bit integer";
    Int8 = Trait::named("Allows8BitIntegers"), "an 8-bit integer";
    Int16 = Trait::named("Allows16BitIntegers"), "a 16-bit integer";
    Int64 = Trait::named("Allows64BitIntegers"), "a 64-bit integer";
    AnyInt = Trait::named("AllowsAnyIntegers"), "an integer of an unusual width";
    Float16 = Trait::named("Allows16BitFloats"), "a 16-bit float";
    Float64 = Trait::named("Allows64BitFloats"), "a 64-bit float";
    WideVector = Trait::named("AllowsWideVectors"), "a vector of 8 or 16 components";
    AnyVector = Trait::named("AllowsAnyVectors"), "a vector of an unusual length";
    PointerVector = Trait::named("AllowsPointerVectors"), "a vector of pointers";
    LongStruct = Trait::named("AllowsLongStructs"), "a struct with more than 16383 members";
    Int8Arithmetic = Trait::named("ComputesWith8BitIntegers"), "computing with 8-bit integers";
    Int16Arithmetic = Trait::named("ComputesWith16BitIntegers"), "computing with 16-bit integers";
    Float16Arithmetic = Trait::named("ComputesWith16BitFloats"), "computing with 16-bit floats";
    DeviceScope = Trait::named("AllowsDeviceScope"), "Device scope in the Vulkan memory model";
    KernelSpecialization = Trait::named("AllowsKernelSpecialization"), "this op in a specialization constant";
    Graph = Trait::named("AllowsGraphs"), "a graph";
    NoEntryPoint = Trait::named("AllowsNoEntryPoint"), "a module with no entry point";
}

/// The requirement of each [`Permission`], in order.
pub(super) struct Permissions(pub(super) Vec<Requirement>);

impl Permissions {
    pub(super) fn of(registry: &Registry) -> Arc<Self> {
        registry.derived(Permissions::new)
    }

    pub(super) fn get(&self, permission: Permission) -> Requirement {
        self.0[permission as usize]
    }

    fn new(registry: &Registry) -> Self {
        let gather = |&(marker, words): &(Trait, &'static str)| {
            let (mut capabilities, mut waived_by) = (Vec::new(), Vec::new());
            for capability in registry.enumerants(Capability::DESCRIPTOR) {
                if capability.has(marker) {
                    capabilities.push(capability.value());
                    waived_by
                        .extend_from_slice(capability.payload::<Availability>().map_or(&[][..], |own| own.waived_by));
                }
            }
            Requirement::of_use(words, intern(capabilities, waived_by))
        };
        Permissions(ALL.iter().map(gather).gather())
    }
}

/// A requirement outlives its registry. Registries that agree share one, so that making many leaks no more than one.
fn intern(capabilities: Vec<u32>, waived_by: Vec<&'static str>) -> &'static Availability {
    static KNOWN: Mutex<Vec<&'static Availability>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(same) = known.iter().find(|it| it.capabilities == capabilities && it.waived_by == waived_by) {
        return same;
    }
    let (capabilities, waived_by) = (capabilities.leak(), waived_by.leak());
    let new = Box::leak(Box::new(Availability { capabilities, waived_by, ..Availability::ALWAYS }));
    known.push(new);
    new
}
