//! The specs that a tool knows: those that it was compiled with, and those that `--specs` loads.

use std::path::PathBuf;

use clap::Args;
use opsmith_ir::Registry;
use opsmith_ir::descriptor::SpecText;
use opsmith_loader::Loader;
use opsmith_op_defs::Specs;
use opsmith_op_defs::model::Dialect;
use opsmith_spirv::SpirvRegistry;

use crate::Tool;
use crate::failure::{Failure, Outcome, tell};

// A command that reads modules. A doc comment here or below would become its help.
#[derive(Args)]
pub(crate) struct WithSpecs<C: Args> {
    #[command(flatten)]
    specs: SpecFlags,
    #[command(flatten)]
    command: C,
}

#[derive(Args)]
pub(crate) struct SpecFlags {
    /// Load more ops from a TOML file, a folder of them, or a JSON grammar
    #[arg(long, value_name = "PATH")]
    pub(crate) specs: Vec<PathBuf>,
    /// What OpExtInstImport calls the extended set of a grammar; end it in `.*` if a version follows
    #[arg(long, value_name = "[FILE=]NAME", requires = "specs")]
    pub(crate) import_name: Vec<String>,
}

impl<C: Args> WithSpecs<C> {
    /// Adds the specs to the tool's registry, and gives the command.
    pub(crate) fn load_into(self, tool: &mut Tool) -> Outcome<C> {
        tool.registry = self.specs.load(&tool.registry)?;
        Ok(self.command)
    }
}

impl SpecFlags {
    /// `registry` with the specs added.
    pub(crate) fn load(&self, registry: &Registry) -> Outcome<Registry> {
        if self.specs.is_empty() {
            return Ok(registry.clone());
        }
        let loader = self.specs.iter().cloned().fold(Loader::new(), Loader::specs);
        let loader = self.import_name.iter().cloned().fold(loader, Loader::import_name);
        let loaded = loader.load(registry).map_err(|error| Failure::Fault(error.to_string()))?;
        loaded.warnings.iter().for_each(tell);
        Ok(loaded.registry)
    }

    /// The dialects that the flags name, checked.
    pub(crate) fn dialects(&self) -> Outcome<Vec<Dialect>> {
        if self.specs.is_empty() {
            return Ok(Vec::new());
        }
        Ok(opsmith_spec_import::read_specs(&self.specs, &self.import_name)?.check_each()?)
    }
}

/// The built-in SPIR-V specs and those that the definitions in `registry` were generated from, joined by dialect.
pub(crate) fn compiled(registry: &Registry) -> Outcome<Vec<Dialect>> {
    let mut dialects = vec![opsmith_op_defs::spirv()?.clone()];
    for text in registry.payloads::<SpecText>() {
        let part = Specs::from_spec_text(text.0).check()?;
        match dialects.iter_mut().find(|dialect| dialect.name == part.name) {
            Some(dialect) => dialect.absorb(part),
            None => dialects.push(part),
        }
    }
    Ok(dialects)
}

/// The dialect of what was last added to `registry`, leaving out what comes with opsmith.
pub(crate) fn own_dialect(registry: &Registry) -> &'static str {
    let stock =
        opsmith_kernel::register(&Registry::spirv()).expect("the kernel dialects clash with none that is built in");
    let last = registry.definitions().iter().rfind(|it| !stock.definitions().contains(it));
    last.map_or("spirv", |descriptor| descriptor.dialect())
}

#[cfg(test)]
mod tests {
    use opsmith_spirv::{ir_enum, op, spirv_op};

    use super::*;

    /// Adds up a quad.
    #[spirv_op(name = "ACME.QuadSum", opcode = 64200, rules = ["type(result) == type(value)"])]
    struct QuadSum {
        value: Operand<Float>,
        result: Output,
    }

    #[ir_enum(name = "toy.pace")]
    enum Pace {
        Slow,
        Fast,
    }

    /// Goes for a walk.
    #[op(name = "toy.walk")]
    struct Walk {
        pace: Attr<Pace>,
    }

    #[test]
    fn a_users_tool_knows_the_specs_of_its_macros() {
        let registry = Registry::spirv().with::<QuadSum>().unwrap();
        assert_eq!(own_dialect(&registry), "spirv");
        let registry = registry.with::<Walk>().unwrap();
        assert_eq!(own_dialect(&registry), "toy");

        let dialects = compiled(&registry).unwrap();
        let [spirv, toy] = &dialects[..] else { panic!("{} dialects", dialects.len()) };
        assert_eq!(spirv.definitions.last().unwrap().summary, "Adds up a quad.");
        assert_eq!((&*toy.definitions[0].summary, &*toy.enums[0].mnemonic), ("Goes for a walk.", "toy.pace"));
    }
}
