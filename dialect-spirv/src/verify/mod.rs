//! The target level of checking: what only a whole module, and the environment that it is for, can decide.
//!
//! Each family of checks is a set of methods of [`Checker`], in a file of its own.

/// One of the VUIDs that Vulkan has for a module by itself.
macro_rules! standalone {
    ($rest:literal) => {
        concat!("VUID-StandaloneSpirv-", $rest)
    };
}

mod accesses;
mod availability;
mod choices;
pub(crate) mod context;
mod control_flow;
mod decorations;
mod entry_points;
mod families;
mod fast_math;
mod instructions;
mod leniency;
mod limits;
mod memory;
mod mesh;
mod models;
mod modes;
mod opencl;
mod types;
mod variable_pointers;
mod vulkan;

use std::cell::RefCell;

use opsmith_ir::{Diagnostic, Enumeration, Error, ErrorKind, Ir, Location, Op, Trait, Type, Value, View};
use opsmith_lean::{Gather, LeanMap};

use self::entry_points::Entries;
use crate::enums::Capability;
use crate::module::Declaration;
use crate::ops::ModuleOp;
use crate::target::features::Features;
use crate::target::scopes::{self, ScopeUse};
use crate::target::survey::{Survey, Tables};
use crate::target::{either, vuid_of};
use crate::{Client, Module, TargetEnv, Version, binary};

const INTERFACE: Trait = Trait::named("Interface");
const HAS_WORKGROUPS: Trait = Trait::named("HasWorkgroups");
const DERIVES_POINTER: Trait = Trait::named("DerivesPointer");
const ACCESSES_MEMORY: Trait = Trait::named("AccessesMemory");
const LAID_OUT: Trait = Trait::named("LaidOut");

impl Module {
    /// Checks it at op level and then, if it passes, against `env`. The error lists every independent fault.
    pub fn verify(&self, env: TargetEnv) -> Result<(), Error> {
        let verdict = leniency::verify_ops(self, &|_| env.clone())
            .and_then(|()| check(self, self.op(), self.declarations(), &env, &mut Scratch::default()));
        // One that has been read and not edited is a binary already.
        let unwritten = self.declarations().is_empty().then(|| self.op());
        let verdict = verdict.and_then(|()| Ok(binary::check(self, unwritten.as_slice())?));
        let id_bound = self.id_bound.filter(|_| unwritten.is_none());
        let verdict = verdict.and_then(|()| limits::check_id_bound(self, self.op(), id_bound, &env));
        verdict.map_err(|error| context::add_sources(self, error))
    }
}

/// Checks a whole program at op level and then, if it passes, each `spirv.module` in it against a target.
///
/// `choose` is given the [target around the module](TargetEnv::around), if it has one, and returns the one to use.
pub fn verify(ir: &Ir, choose: &dyn Fn(Option<TargetEnv>) -> TargetEnv) -> Result<(), Error> {
    let env_of = |module: ModuleOp| choose(TargetEnv::around(ir, module));
    let verdict = leniency::verify_ops(ir, &env_of).and_then(|()| {
        let (scratch, modules) = (&mut Scratch::default(), crate::module::all_modules(ir));
        let mut faults = Vec::new();
        for &module in &modules {
            if let Err(error) = check(ir, module, &[], &env_of(module), scratch) {
                faults.append(&mut error.into_diagnostics());
            }
        }
        Error::check(faults)?;
        binary::check(ir, &modules)?;
        modules.iter().try_for_each(|&module| limits::check_id_bound(ir, module, None, &env_of(module)))
    });
    verdict.map_err(|error| context::add_sources(ir, error))
}

struct Checker<'a> {
    ir: &'a Ir,
    survey: &'a Survey<'a>,
    env: &'a TargetEnv,
    /// What the module declares.
    features: Features,
    entries: Entries,
    scopes: Vec<ScopeUse>,
    /// What is decorated as the built-in WorkgroupSize.
    size_constant: Option<Value>,
    /// Where a binary declares each type.
    type_locations: LeanMap<Type, Location>,
    found: RefCell<Vec<Diagnostic>>,
    /// The type that a message spelled last. Each member of a wide struct may have a fault.
    last_shown: RefCell<Option<(Type, String)>>,
}

/// What is allocated once for all the modules of a program.
#[derive(Default)]
struct Scratch {
    tables: Tables,
    graph: control_flow::FlatFunction,
}

fn check(
    ir: &Ir,
    module: ModuleOp,
    declarations: &[Declaration],
    env: &TargetEnv,
    scratch: &mut Scratch,
) -> Result<(), Error> {
    let Some(mut features) = module.vce_triple(ir).and_then(|triple| Features::of_triple(ir, triple)) else {
        let fault = Diagnostic::new(ErrorKind::Availability, "the module does not say what it requires");
        let advice = "write `requires #spirv.vce<v1.0, [Shader], []>`, or let `--spirv-update-vce` work it out";
        return Err(fault.with_note(advice).at(ir, module).into());
    };
    let declared_type = |declaration: &Declaration| match *declaration {
        Declaration::Type(ty, _) => Some(ty),
        Declaration::Constant(..) => None,
    };
    ir.verify_types(module.id(), &declarations.iter().filter_map(declared_type).gather::<Vec<_>>())?;
    let (mut survey, mut type_locations) = (Survey::with_tables(ir, module, &mut scratch.tables), LeanMap::new());
    for &declaration in declarations {
        match declaration {
            Declaration::Type(ty, location) => {
                type_locations.insert(ty, location);
                survey.add(ty.into(), module.id());
            }
            Declaration::Constant(constant) => survey.add(constant.into(), module.id()),
        }
    }
    let (entries, found, last_shown) = (Entries::new(&survey), RefCell::default(), RefCell::default());
    availability::add_conditional(&survey, &mut features);
    let (scopes, size_constant) = (scopes::all(&survey), modes::size_constant(&survey));
    let checker = Checker {
        ir,
        survey: &survey,
        env,
        features,
        entries,
        scopes,
        size_constant,
        type_locations,
        found,
        last_shown,
    };
    checker.check_availability();
    checker.check_types();
    checker.check_decorations();
    checker.check_entry_points();
    checker.check_modes();
    checker.check_models();
    checker.check_fast_math();
    checker.check_meshes();
    checker.check_memory();
    checker.check_accesses();
    checker.check_limits();
    checker.check_instructions();
    checker.check_control_flow(&mut scratch.graph);
    match env.client() {
        Some(Client::Vulkan) => checker.check_for_vulkan(),
        Some(Client::OpenCL) => checker.check_opencl_capabilities(),
        Some(Client::OpenGL) => checker.check_opengl_bindings(),
        _ => {}
    }
    let found = checker.found.into_inner().into_iter().filter_map(|fault| leniency::unless_lifted(fault, env)).gather();
    survey.give_back(&mut scratch.tables);
    Error::check(found)
}

impl Checker<'_> {
    fn version(&self) -> Version {
        self.features.version
    }

    /// Whether an enumerant has a trait, or a mask has a bit that does.
    fn is(&self, enumerant: impl Enumeration, wanted: Trait) -> bool {
        self.ir.registry().marks(enumerant, wanted)
    }

    /// The enumerants of `E` that have a trait, as alternatives in a message.
    #[cold]
    fn those_with<E: Enumeration>(&self, wanted: Trait) -> String {
        let marked = self.ir.registry().enumerants(E::DESCRIPTOR).filter(|enumerant| enumerant.has(wanted));
        either(marked.map(|enumerant| enumerant.name().to_owned()))
    }

    /// Whether the module has a capability with a trait.
    fn has_capability_that(&self, wanted: Trait) -> bool {
        let mut marked = self.ir.registry().enumerants(Capability::DESCRIPTOR).filter(|it| it.has(wanted));
        marked.any(|capability| self.features.has(Capability::from_value(capability.value())))
    }

    #[cold]
    fn report(&self, op: impl Into<Op>, diagnostic: Diagnostic) {
        self.found.borrow_mut().push(diagnostic.at(self.ir, op));
    }

    #[cold]
    fn fault(&self, op: impl Into<Op>, message: impl Into<String>) {
        self.report(op, Diagnostic::new(ErrorKind::Target, message));
    }

    /// A breach of a rule of the target level. For Vulkan it has `vuid`.
    #[cold]
    fn breach(&self, vuid: impl Into<Option<&'static str>>, message: impl Into<String>) -> Diagnostic {
        let vuid = vuid.into().filter(|_| self.env.client() == Some(Client::Vulkan));
        Diagnostic::new(ErrorKind::Target, message).with_code(vuid)
    }

    /// Vulkan's name for the rule that a key or a trait of `enumerant` gives.
    #[cold]
    fn vuid<E: Enumeration>(&self, enumerant: E, key: &str) -> Option<&'static str> {
        vuid_of(self.ir.registry().enumerant(E::DESCRIPTOR, enumerant.value())?, key)
    }

    /// Reports a fault of `ty` where it is declared, or failing that where it is first used.
    #[cold]
    fn report_type(&self, ty: Type, user: Op, diagnostic: Diagnostic) {
        match self.type_locations.get(&ty) {
            Some(&location) => self.found.borrow_mut().push(diagnostic.at_location(self.ir, location)),
            None => self.report(user, diagnostic),
        }
    }

    #[cold]
    fn type_fault(&self, ty: Type, user: Op, message: impl Into<String>) {
        self.report_type(ty, user, Diagnostic::new(ErrorKind::Target, message));
    }
}
