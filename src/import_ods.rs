//! `opsmith import-ods`.

use std::path::PathBuf;

use clap::Args;
use opsmith_spec_import::OdsImport;

use crate::failure::Outcome;
use crate::{output, signals, spec_update};

const EXAMPLES: &str = "\
Examples:
  llvm-tblgen --dump-json -I llvm/include ToyOps.td -o toy.json
  opsmith import-ods toy.json --dialect toy --specs specs
  opsmith opt --specs specs program.mlir";

/// Write the specs of an MLIR dialect from its TableGen records, and list what is only C++
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ImportOds {
    /// The output of `llvm-tblgen --dump-json`
    records: PathBuf,
    /// The dialect to import
    #[arg(long, value_name = "NAME")]
    dialect: String,
    /// The specs folder, of which only `imported` is written
    #[arg(long, value_name = "DIR")]
    specs: PathBuf,
    /// Write nothing, and exit with status 1 if anything would change
    #[arg(long)]
    check: bool,
}

impl ImportOds {
    pub(crate) fn run(self) -> Outcome {
        let import = OdsImport::read(&self.records, &self.dialect)?;
        let plan = import.plan(&self.specs)?;
        let ((ops, formats), gaps) =
            (import.op_counts(), import.gaps().map(|gap| format!("  {gap}\n")).collect::<String>());
        let heading = if gaps.is_empty() { "" } else { "Not imported:\n" };
        output::print(&format!("Ops of {}: {ops}, with a format: {formats}\n{heading}{gaps}", self.dialect))?;
        let changed = plan.changed_files();
        if !self.check {
            signals::held_during(|| plan.apply())?;
        }
        spec_update::conclude(&self.specs, &changed, self.check)
    }
}
