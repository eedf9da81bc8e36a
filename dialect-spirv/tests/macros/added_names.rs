//! Names that one macro adds and another uses, and names that generated setters must leave alone.

use opsmith_spirv::prelude::*;

#[spirv_enumerant(kind = StorageClass, value = 65003)]
struct TileMemoryACME;

#[spirv_op(name = "ACME.FlushTile", opcode = 65030, rules = ["pointer.storage == TileMemoryACME"])]
struct FlushTile {
    pointer: Operand<Pointer>,
}

#[op(name = "toy.pick")]
struct Pick {
    index: Attr<u32>,
    set_index: Attr<u32>,
}

#[test]
fn a_rule_names_an_added_enumerant_and_brings_it_along() -> Result<(), Error> {
    let mut m = Module::new(&Registry::spirv().with::<FlushTile>()?, TargetEnv::Vulkan1_1);
    let tile = m.global("tile", TileMemoryACME.into(), Type::F32)?;
    let other = m.global("other", StorageClass::Private, Type::F32)?;
    let main = m.func("main", &[], None)?;
    FlushTile::build(&mut m.body(main), tile)?;
    let error = FlushTile::build(&mut m.body(main), other).unwrap_err().to_string();
    assert!(error.contains("TileMemoryACME"), "{error}");
    assert!(m.to_string().contains("!spirv.ptr<f32, TileMemoryACME>"), "{m}");
    Ok(())
}

#[test]
fn a_field_keeps_a_name_that_a_setter_would_have() -> Result<(), Error> {
    let mut m = Module::new(&Registry::spirv().with::<Pick>()?, TargetEnv::Vulkan1_1);
    let pick = Pick::build(&mut m.module_scope(), 1, 2)?;
    pick.set_set_index(&mut m, 3);
    assert_eq!((pick.index(&m), pick.set_index(&m)), (1, 3));
    Ok(())
}
