//! What extensions add to built-in ops and to control flow, with nothing written but their specs.

use opsmith_spirv::prelude::*;

use crate::through_binary;

#[spirv_enumerant(kind = MemoryAccess, value = 0x400_0000)]
struct PleatedACME {
    pleats: Attr<u32>,
}

#[spirv_op(name = "ACME.Crumple", opcode = 65020, traits = [Terminator])]
struct Crumple {
    sheet: Operand,
}

#[test]
fn a_new_memory_operand_has_its_literal_beside_the_alignment() -> Result<(), Error> {
    let registry = Registry::spirv().with::<PleatedACME>()?;
    let accesses = |operands: &str| {
        let body = format!(
            r#"%p = spirv.Variable : !spirv.ptr<f32, Function>
               spirv.Store "Function" %p, %x {operands} : f32
               %0 = spirv.Load "Function" %p {operands} : f32
               spirv.CopyMemory "Function" %p, "Function" %p {operands}, {operands} : f32"#
        );
        through_binary(&registry, "", &body)
    };
    for operands in [r#"["PleatedACME", 3]"#, r#"["Aligned|PleatedACME", 4, 3]"#] {
        let module = accesses(operands)?;
        module.verify(TargetEnv::default())?;
        assert_eq!(module.to_string().matches(operands).count(), 4, "{module}");
    }
    for (operands, complaint) in [
        (r#"["Aligned|PleatedACME", 3, 4]"#, "power of two, but is 3"),
        (r#"["Aligned|PleatedACME", 4]"#, "`alignment`"),
        (r#"["Aligned"]"#, "`alignment`"),
        (r#"["Volatile", 4]"#, "`alignment`"),
    ] {
        let error = accesses(operands).err().expect(operands).to_string();
        assert!(error.contains(complaint), "{error}");
    }
    Ok(())
}

#[test]
fn a_new_terminator_needs_only_its_trait() -> Result<(), Error> {
    let registry = Registry::spirv().with::<Crumple>()?;
    let module = through_binary(&registry, "", "spirv.ACME.Crumple(%x) : (f32) -> ()\n^unreached:")?;
    assert_eq!(module.collect::<Crumple>().len(), 1);
    module.verify(TargetEnv::default())
}
