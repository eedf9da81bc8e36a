//! Linking: joins modules into one.

mod duplicates;
mod imports;

use opsmith_ir::__private::Copier;
use opsmith_ir::{Attr, Diagnostic, Error, ErrorKind, Ir, Op, Type, Value, View};
use rustc_hash::FxHashMap;

use super::remap::Remap;
use crate::attrs::VceAttr;
use crate::enums::{BuiltIn, Capability, Decoration, DecorationKind, ExecutionModel, Version};
use crate::ops::{EntryPoint, ModuleOp};
use crate::target::complete_interfaces;
use crate::target::features::Features;
use crate::target::survey::Tables;
use crate::{Decorations, Module, TargetEnv};

/// What [`Module::link`] made.
#[non_exhaustive]
pub struct Linked {
    /// The joined module.
    pub module: Module,
    /// What deserves a look.
    pub warnings: Vec<Diagnostic>,
}

/// A definition at module scope, and the position of the input that it came from.
#[derive(Clone, Copy)]
struct Item {
    op: Op,
    input: usize,
}

/// What is to stand for what, once the inputs are side by side.
#[derive(Default)]
struct Substitutions {
    values: FxHashMap<Value, Value>,
    /// Each leads to one that was made earlier, and in the end to the one that stands for all that are like it.
    types: FxHashMap<Type, Type>,
    erased: Vec<Op>,
}

impl Module {
    /// Joins `first` and `others`, which share a registry, into one module.
    ///
    /// It unites their requirements, resolves imports against exports, and merges the globals, specialization constants
    /// and functions that are the same in several. Imports that nothing exports stay. It refuses different memory
    /// models, entry points of one name and model, two exports of one name, and an import of another type than its export.
    pub fn link(first: &Module, others: &[Module]) -> Result<Linked, Error> {
        let inputs: Vec<&Module> = [first].into_iter().chain(others).collect();
        Error::check(others.iter().filter_map(|other| different_models(first, other)).collect())?;
        let (mut module, items) = side_by_side(&inputs);
        let (op, ir) = (module.op(), &mut *module);
        let warnings = check_entry_points(ir, &items)?;

        let mut substitutions = Substitutions::default();
        duplicates::merge(ir, op, &items, &mut substitutions);
        imports::resolve(ir, &items, &mut substitutions)?;
        substitutions.apply(ir, op);
        if let Some(features) = op.vce_triple(ir).and_then(|triple| Features::of_triple(ir, triple)) {
            complete_interfaces(ir, op, features.version, &mut Tables::default());
        }
        module.verify_ops()?;
        Ok(Linked { module, warnings })
    }
}

impl Substitutions {
    /// Drops the definition `op`, and lets `kept` serve its users.
    fn replace(&mut self, ir: &Ir, op: Op, kept: Op) {
        self.values.extend(ir.result(op).zip(ir.result(kept)));
        self.erased.push(op);
    }

    fn value(&self, value: Value) -> Value {
        std::iter::successors(Some(value), |value| self.values.get(value).copied()).last().unwrap_or(value)
    }

    fn apply(&self, ir: &mut Ir, module: ModuleOp) {
        if self.erased.is_empty() {
            return;
        }
        self.erased.iter().for_each(|&op| ir.erase(op));
        let mut remap = Remap::in_place(&[]);
        self.values.iter().for_each(|(&old, &new)| remap.substitute(old, new));
        self.types.iter().for_each(|(&old, &new)| remap.substitute(old, new));
        remap.apply(ir, module.id());
    }
}

fn different_models(first: &Module, other: &Module) -> Option<Diagnostic> {
    let models =
        |module: &Module| format!("{:?} {:?}", module.op().addressing_model(module), module.op().memory_model(module));
    let (ours, theirs) = (models(first), models(other));
    (ours != theirs).then(|| {
        let error = Diagnostic::new(ErrorKind::Transform, format!("cannot link a {theirs} module to a {ours} one"));
        error
            .at(other, other.op())
            .with_note_at(first.place(first.location(first.op().id())), "the other module is here")
    })
}

/// One module that holds a copy of every input's ops and requires what any of them does.
fn side_by_side(inputs: &[&Module]) -> (Module, Vec<Item>) {
    let mut module = Module::new(inputs[0].registry(), TargetEnv::default());
    let (op, ir, mut items) = (module.op(), &mut *module, Vec::new());
    let body = ir.body_block(op).expect("a new module has a block");
    let mut attrs = Vec::new();
    for (input, source) in inputs.iter().enumerate() {
        let (mut copier, last) = (Copier::from_other(source), ir.last_op(body));
        source.body_block(source.op()).into_iter().for_each(|block| copier.copy_ops(ir, block, body, None));
        let first = last.map_or(ir.first_op(body), |last| ir.next_op(last));
        items.extend(std::iter::successors(first, |&op| ir.next_op(op)).map(|op| Item { op, input }));
        let dictionary = copier.attr(ir, source.attrs(source.op()));
        attrs.extend_from_slice(ir.entries(dictionary));
    }
    let attrs = ir.dictionary(attrs.into_iter().rev());
    ir.set_attrs(op, attrs);

    let (first, mut imports) = (inputs[0], inputs.iter().flat_map(|it| it.op().imports(it)).collect::<Vec<&str>>());
    imports.sort_unstable();
    imports.dedup();
    let imports: Vec<Attr> = imports.into_iter().map(|import| ir.string_attr(import)).collect();
    let fields = [
        ("addressing_model", Some(ir.enum_attr(first.op().addressing_model(first)))),
        ("memory_model", Some(ir.enum_attr(first.op().memory_model(first)))),
        ("vce_triple", united_requirements(ir, inputs)),
        ("imports", (!imports.is_empty()).then(|| ir.array_attr(&imports))),
    ];
    for (name, value) in fields {
        op.set_field(ir, name, value);
    }
    (module, items)
}

fn united_requirements(ir: &mut Ir, inputs: &[&Module]) -> Option<Attr> {
    let triples = || inputs.iter().filter_map(|&it| Some((it, it.cast_attr::<VceAttr>(it.op().vce_triple(it)?)?)));
    let version = triples().map(|(module, triple)| triple.version(module).value()).max()?;
    let mut capabilities: Vec<Capability> =
        triples().flat_map(|(module, triple)| triple.capabilities(module)).collect();
    let mut extensions: Vec<&str> = triples().flat_map(|(module, triple)| triple.extensions(module)).collect();
    capabilities.sort_by_key(|capability| capability.value());
    capabilities.dedup();
    extensions.sort_unstable();
    extensions.dedup();
    Some(VceAttr::get(ir, Version::from_value(version), &capabilities, &extensions))
}

/// Refuses entry points that clash, and returns warnings about those that another input resizes.
fn check_entry_points(ir: &Ir, items: &[Item]) -> Result<Vec<Diagnostic>, Error> {
    let sets_size = Some(Decoration::BuiltIn(BuiltIn::WorkgroupSize));
    let is_size = |item: &&Item| {
        !ir.is::<crate::ops::GlobalVariable>(item.op) && ir.decoration(item.op, DecorationKind::BuiltIn) == sets_size
    };
    let size = items.iter().find(is_size);
    let (mut seen, mut errors, mut warnings) = (FxHashMap::default(), Vec::new(), Vec::new());
    for (item, entry) in items.iter().filter_map(|item| Some((item, ir.cast::<EntryPoint>(item.op)?))) {
        let (model, name) = (entry.execution_model(ir), entry.entry_name(ir));
        if let Some(earlier) = seen.insert((model, name), item.op) {
            errors.push(clash(ir, item.op, earlier, format!("there are two {model:?} entry points called {name:?}")));
        }
        if let Some(size) = size.filter(|size| size.input != item.input && model == ExecutionModel::GLCompute) {
            let message = format!("the `WorkgroupSize` constant of another module now sets the size of {name:?} too");
            warnings.push(clash(ir, item.op, size.op, message).into_warning());
        }
    }
    Error::check(errors).map(|()| warnings)
}

/// A diagnostic at `op` that also points at `other`, so that it names both files.
fn clash(ir: &Ir, op: Op, other: Op, message: String) -> Diagnostic {
    Diagnostic::new(ErrorKind::Transform, message)
        .at(ir, op)
        .with_note_at(ir.place(ir.location(other)), "the other is here")
}
