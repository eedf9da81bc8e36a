//! `opsmith opt --specialize` and `--freeze-spec-constants`.

use opsmith_spirv::SpecValue;
use opsmith_spirv::prelude::*;

use crate::{Shell, assert_mentions};

/// A block holds `2 * COUNT` floats in the room for eight, and the code uses a constant of each kind.
fn shader() -> Result<Module, Error> {
    let mut m = Module::new(&Registry::spirv(), TargetEnv::Vulkan1_1);
    let (count, cut) = (m.spec_constant("COUNT", 0, 4u32)?, m.spec_constant("CUT", 1, 0.5f32)?);
    let (bias, fast) = (m.spec_constant("BIAS", 2, -1i32)?, m.spec_constant("FAST", 3, false)?);
    let length = m.spec_op(|b| IMul::build(b, count, 2u32))?;
    let floats = types::ArrayType::get(&mut m, Type::F32, length);
    let block = m.block_struct("Data", &[("weights", floats), ("last", Type::F32)], Layout::Std430)?;
    let data = m.global("data", StorageClass::StorageBuffer, block)?;
    m.decorate(data, [Decoration::DescriptorSet(0), Decoration::Binding(0)]);
    let (extents, one) = (m.type_of::<[u32; 3]>(), m.constant(1u32));
    let size = m.constant_composite(extents, &[count, one, one])?;
    m.decorate(size, [Decoration::BuiltIn(BuiltIn::WorkgroupSize)]);
    let ratio = m.spec_op(|b| SDiv::build(b, 12i32, bias))?;
    let main = m.func("main", &[], None)?;
    m.entry_point(ExecutionModel::GLCompute, main, [ExecutionMode::LocalSize(1, 1, 1)])?;

    let b = &mut m.body(main);
    let last = AccessChain::build(b, data, &[one])?;
    let scale = ConvertSToF::build_as(b, Type::F32, ratio)?;
    let chosen = Select::build(b, fast, cut, scale)?;
    Store::build(b, last, chosen)?;
    Return::build(b)?;
    m.infer_requirements()?;
    Ok(m)
}

/// A folder with the shader as `in.spv`, and as `in.mlir`.
fn shell() -> Shell {
    let (shell, m) = (Shell::new(), shader().unwrap());
    shell.write("in.spv", m.to_bytes().unwrap());
    shell.write("in.mlir", m.to_string());
    shell
}

#[test]
fn defaults_are_set_by_id_or_by_name() {
    let text = shell().succeed("opt --specialize 0=0x3,CUT=2 in.spv --specialize=BIAS=-4 -specialize FAST=true");
    let wanted = ["@COUNT spec_id(0) = 3 : i32", "@CUT spec_id(1) = 2.0", "= -4 : si32", "@FAST spec_id(3) = true"];
    assert_mentions(&text, &wanted);
}

#[test]
fn freezing_leaves_plain_constants() {
    let shell = shell();
    for input in ["in.spv", "in.mlir"] {
        shell.succeed(&format!("opt {input} --specialize COUNT=3,BIAS=-4 --freeze-spec-constants -o out.spv"));
        shell.succeed("verify out.spv --target-env vulkan1.1");
        let text = shell.succeed("opt out.spv");
        assert!(!text.contains("SpecConstant") && !text.contains("spec_id"), "{text}");
        assert_mentions(&text, &["!spirv.array<6 x f32", "-3 : si32", "WorkgroupSize", "dense<[3, 1, 1]>", "@CUT"]);
        assert_eq!(shell.succeed("opt out.spv --freeze-spec-constants"), text);
    }
}

#[test]
fn what_has_no_defined_value_stays_an_op() {
    let text = shell().succeed("opt in.spv --specialize BIAS=0 --freeze-spec-constants");
    assert_eq!((text.matches("spirv.SDiv").count(), text.matches("spec_id").count()), (1, 0), "{text}");
}

#[test]
fn a_wrong_setting_is_an_error_and_writes_nothing() {
    let shell = shell();
    for (setting, complaint) in [
        ("COUNT=5", r#"the member "weights" of "Data" takes 40 bytes from offset 0, so it overlaps the one at 32"#),
        ("COUNT=0x40000001", "4 GiB or more"),
        ("COUNT=0", "length must be at least 1"),
        ("COUNT=-1", "-1 does not fit the specialization constant 0 (COUNT), which takes an integer from 0 to"),
        ("COUNT=1.5", "does not fit"),
        ("BIAS=2147483648", "from -2147483648 to 2147483647"),
        ("CUT=1e39", "in the range of f32"),
        ("CUT=1e-50", "in the range of f32"),
        ("CUT=1e999", "is not `true`, `false` or a number"),
        ("CUT=true", "does not fit"),
        ("FAST=2", "`true` or `false`"),
        ("9=1", "no specialization constant has the id 9"),
        ("count=1", "there are 0 (COUNT), 1 (CUT)"),
        ("COUNT", "expected ID=VALUE"),
    ] {
        assert_mentions(&shell.fail(&format!("opt in.spv --specialize {setting} -o out.spv"), 1), &[complaint]);
    }
    assert_mentions(&shell.fail("opt in.spv --specialize", 2), &["--specialize"]);
    assert!(!shell.path("out.spv").exists());
}

#[test]
fn the_functions_change_nothing_if_they_fail() -> Result<(), Error> {
    let mut m = shader()?;
    let before = m.to_string();
    assert!(m.specialize(&[("CUT".into(), 1f32.into()), (0.into(), 9u32.into())]).is_err());
    assert_eq!(m.to_string(), before);

    m.specialize(&[("COUNT".into(), 2u32.into())])?;
    assert_eq!(m.reflect()?.spec_constants[0].default, Some(SpecValue::Int(2)));
    m.freeze_spec_constants()?;
    let reflection = m.reflect()?;
    assert_eq!((reflection.spec_constants.len(), reflection.structs[0].members[0].size), (0, Some(16)));
    m.verify(TargetEnv::Vulkan1_1)
}

#[test]
fn a_part_of_a_part_is_worked_out() -> Result<(), Error> {
    let mut m = shader()?;
    let (pairs, pair) = ([[1u32, 2], [3, 4]].map(|pair| m.constant(pair)), m.type_of::<[u32; 2]>());
    let ty = m.array(pair, 2);
    let table = m.constant_composite(ty, &pairs)?;
    let four =
        m.spec_op(|b| CompositeExtract::build(b, table, &[1]).and_then(|row| CompositeExtract::build(b, row, &[1])))?;
    let floats = types::ArrayType::get(&mut m, Type::F32, four);
    let shared = m.global("shared", StorageClass::Workgroup, floats)?;
    m.freeze_spec_constants()?;
    let floats = m.cast_type::<types::PointerType>(m.value_type(shared)).unwrap().pointee(&m);
    let length = m.cast_type::<types::ArrayType>(floats).unwrap().length(&m);
    assert_eq!(m.constant_bits(length), Some(4), "{m}");
    m.verify(TargetEnv::Vulkan1_1)
}
