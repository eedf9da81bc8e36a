//! `--specialize` and `--freeze-spec-constants`.

mod checks;
mod freeze;
mod values;

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Pass};

pub use self::values::{SpecKey, SpecValue};
use crate::enums::{DecorationKind, MemoryModel};
use crate::module::all_modules;
use crate::ops::{ModuleOp, SpecConstant};
use crate::{Decorations, Module};

/// How many constants an error lists, to choose from.
const MOST_LISTED: usize = 12;

pub(super) fn pass() -> Pass {
    let summary = "Set the defaults of specialization constants, each by its id or its name";
    let pass = Pass::new("specialize", summary, |ir, context| {
        let settings = context.option().unwrap_or_default().split(',').map(values::parse_setting);
        specialize(ir, &settings.collect::<Result<Vec<_>, _>>().map_err(fault)?)
    });
    pass.with_required_option("ID=VALUE,...")
}

pub(super) fn freeze_pass() -> Pass {
    let summary = "Turn specialization constants into constants that hold their defaults";
    Pass::new("freeze-spec-constants", summary, |ir, _| freeze(ir))
}

impl Module {
    /// Sets the defaults of specialization constants. [`Module::freeze_spec_constants`] then makes them final.
    ///
    /// It is an error, and nothing changes, if a key names no constant, a value does not fit, or the module would not
    /// be valid with the new defaults.
    pub fn specialize(&mut self, settings: &[(SpecKey<'_>, SpecValue)]) -> Result<(), Error> {
        specialize(self, settings)
    }

    /// Turns each specialization constant into a constant that holds its default. One whose op cannot be evaluated
    /// stays, as an op on constants.
    ///
    /// It is an error, and nothing changes, if the defaults make the module invalid.
    pub fn freeze_spec_constants(&mut self) -> Result<(), Error> {
        freeze(self)
    }
}

fn specialize(ir: &mut Ir, settings: &[(SpecKey<'_>, SpecValue)]) -> Result<(), Error> {
    let (constants, mut changed) = (Constants::new(ir), ir.clone());
    for &(key, value) in settings {
        for constant in constants.named_by(key)? {
            let module = ir.parent_op(constant.op.into()).and_then(|parent| ir.cast::<ModuleOp>(parent));
            let is_kernel = module.is_some_and(|module| module.memory_model(ir) == MemoryModel::OpenCL);
            let held = value.to_attr(&mut changed, constant.op.r#type(ir), is_kernel).map_err(|wanted| {
                let message = format!("{value} does not fit the specialization constant {}", constant.label());
                fault(format!("{message}, which takes {wanted}")).at(ir, constant.op)
            })?;
            constant.op.set_default_value(&mut changed, held);
        }
    }
    // Rules that turn on a value are checked only once it is a constant.
    checks::no_worse(&frozen(ir), &frozen(&changed), "with the values that were given")?;
    *ir = changed;
    Ok(())
}

fn freeze(ir: &mut Ir) -> Result<(), Error> {
    let changed = frozen(ir);
    checks::no_worse(ir, &changed, "with each specialization constant at its default")?;
    *ir = changed;
    Ok(())
}

fn frozen(ir: &Ir) -> Ir {
    let mut copy = ir.clone();
    all_modules(ir).into_iter().for_each(|module| freeze::freeze(&mut copy, module));
    copy
}

/// A scalar specialization constant.
struct Constant<'a> {
    op: SpecConstant,
    id: Option<u32>,
    name: Option<&'a str>,
}

impl Constant<'_> {
    fn label(&self) -> String {
        match (self.id, self.name) {
            (Some(id), Some(name)) => format!("{id} ({})", name.escape_debug()),
            (Some(id), None) => id.to_string(),
            (None, name) => format!("{:?}", name.unwrap_or_default()),
        }
    }
}

struct Constants<'a>(Vec<Constant<'a>>);

impl<'a> Constants<'a> {
    fn new(ir: &'a Ir) -> Self {
        let describe =
            |op: SpecConstant| Constant { op, id: ir.decoration_number(op, DecorationKind::SpecId), name: ir.name(op) };
        let all = ir.collect().into_iter().map(describe);
        Constants(all.filter(|constant| constant.id.is_some() || constant.name.is_some()).collect())
    }

    /// The constants that `key` sets. All that share an id take one value, as they do from a client.
    fn named_by(&self, key: SpecKey<'_>) -> Result<Vec<&Constant<'a>>, Diagnostic> {
        let has_key = |constant: &&Constant<'_>| match key {
            SpecKey::Id(id) => constant.id == Some(id),
            SpecKey::Name(name) => constant.name == Some(name),
        };
        let found: Vec<_> = self.0.iter().filter(has_key).collect();
        let Some(&Constant { id, .. }) = found.first().copied() else {
            return Err(fault(format!("no specialization constant has {key}")).with_note(choices(self.0.iter())));
        };
        if found.iter().any(|other| other.id != id) {
            let message = format!("several specialization constants have {key}; give an id");
            return Err(fault(message).with_note(choices(found.into_iter())));
        }
        Ok(if id.is_some() { self.0.iter().filter(|constant| constant.id == id).collect() } else { found })
    }
}

fn choices<'a>(constants: impl ExactSizeIterator<Item = &'a Constant<'a>>) -> String {
    let rest = if constants.len() > MOST_LISTED { ", ..." } else { "" };
    match constants.take(MOST_LISTED).map(Constant::label).collect::<Vec<_>>().join(", ") {
        labels if labels.is_empty() => "there are none".to_owned(),
        labels => format!("there are {labels}{rest}"),
    }
}

fn fault(message: String) -> Diagnostic {
    Diagnostic::new(ErrorKind::Transform, message)
}
