//! For random instances of every op, printing and then parsing gives the op back, in both forms.

use opsmith_spirv::ir::Ir;
use opsmith_spirv::ir::text::{ParseOptions, PrintOptions};

use crate::instances::{Generator, Optional};

fn generic(ir: &Ir) -> String {
    let mut options = PrintOptions::default();
    options.generic = true;
    ir.to_text(&options)
}

/// The generic form shows every field and type, so two programs are the same if it is.
fn round_trip(ir: &Ir) -> Result<(), String> {
    let mut options = ParseOptions::default();
    options.implicit_module = false;
    let (custom, expected) = (ir.to_string(), generic(ir));
    for text in [&custom, &expected] {
        let again = Ir::parse_with(ir.registry(), text, &options).map_err(|error| format!("{error}\n{text}"))?;
        if generic(&again) != expected {
            return Err(format!("{text}\nstood for\n{expected}\nbut was read as\n{}", generic(&again)));
        }
    }
    Ok(())
}

#[test]
fn every_op_comes_back_from_text() {
    let mut generator = Generator::new(&crate::registry(), 3);
    let mut failures = Vec::new();
    for op in generator.ops() {
        for optional in [Optional::Absent, Optional::Present] {
            let mut instance = generator.valid(op, optional).unwrap();
            instance.ir.prepare_text();
            if optional == Optional::Present {
                let note = instance.ir.string_attr("kept");
                instance.ir.set_attr(instance.op, "test.note", note);
            }
            failures.extend(round_trip(&instance.ir).err().map(|failure| format!("{}: {failure}", op.name())));
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}
