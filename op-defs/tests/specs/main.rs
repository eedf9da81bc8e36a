//! Specs as users write them, through the loader and the checker.

mod built_in;
mod files;
mod growth;
mod manual;
mod merging;
mod mistakes;
mod names;
mod needs;
mod packing;
mod placement;
mod rules;
mod traits;
mod unused;

use opsmith_op_defs::model::{Definition, Dialect};
use opsmith_op_defs::{Layer, Report, Specs};

/// Specs with one imported and one authored file. The text of each starts on line 3.
fn specs(dialect: &str, imported: &str, authored: &str) -> Specs {
    let mut specs = Specs::new();
    let header = format!("format_version = 1\ndialect = \"{dialect}\"\n");
    specs.add_toml("imported.toml", &format!("{header}{imported}"), Layer::Imported);
    specs.add_toml("authored.toml", &format!("{header}{authored}"), Layer::Authored);
    specs
}

/// Checks specs that stand for the whole SPIR-V dialect.
fn core(imported: &str, authored: &str) -> Result<Dialect, Report> {
    specs("spirv", imported, authored).check_against(None)
}

fn find<'a>(dialect: &'a Dialect, name: &str) -> &'a Definition {
    dialect.definitions.iter().find(|definition| definition.name == name).unwrap()
}

/// Each mistake as `line:column: message (help)`.
fn mistakes(result: Result<Dialect, Report>) -> Vec<String> {
    let Err(report) = result else { panic!("the specs were accepted") };
    let lines = report.mistakes.iter().map(|mistake| {
        let place = mistake.place.as_ref().map(|place| format!("{}:{}: ", place.line, place.column));
        let help = mistake.error.help.as_ref().map(|help| format!(" ({help})"));
        format!("{}{}{}", place.unwrap_or_default(), mistake.error.message, help.unwrap_or_default())
    });
    lines.collect()
}
