//! A private extension: types, enums, enumerants, extended sets, and definitions that hide built-in ones.

use opsmith_spirv::prelude::*;

use crate::through_binary;

#[spirv_enumerant(kind = Capability, value = 65000, implies = [Shader])]
struct BaseACME;

#[spirv_enumerant(kind = Capability, value = 65001, implies = [BaseACME], aliases = [TilesOld])]
struct TilesACME;

#[spirv_enumerant(kind = Decoration, value = 65002, capabilities = [BaseACME])]
struct StrideACME {
    bytes: Attr<u32>,
}

#[spirv_enum(mask)]
enum TileOperands {
    None = 0,
    Cached,
    #[enumerant(capabilities = [Float64])]
    Scaled {
        by: Operand,
        shift: Attr<u32>,
    },
}

#[spirv_type(name = "acme.tile", opcode = 65010, capabilities = [TilesACME], format = "`<` $element `,` $rows `>`")]
struct TileType {
    element: TypeParam<Float>,
    rows: Attr<u32>,
}

#[spirv_op(name = "ACME.Fill", opcode = 65011, rules = [type(value) == element(result)])]
struct Fill {
    value: Operand,
    how: Option<Attr<WithParameters<TileOperands>>>,
    result: Output<TileType>,
}

const FILL: &str = "%0 = spirv.ACME.Fill(%x) {stride_acme = 16 : i32} : (f32) -> !spirv.acme.tile<f32, 4>";

#[test]
fn an_op_brings_its_type_enum_and_capabilities() -> Result<(), Error> {
    let registry = Registry::spirv().with::<Fill>()?.with::<StrideACME>()?;
    let m = through_binary(&registry, ", TilesOld", FILL)?;
    let result = m.collect::<Fill>()[0].result(&m);
    assert_eq!(m.cast_type::<TileType>(m.value_type(result)).map(|tile| tile.rows(&m)), Some(4));
    assert_eq!(m.decoration(result, StrideACME), Some(StrideACME::with(16)));
    m.verify(TargetEnv::Universal1_6)?;

    let only_implied =
        through_binary(&Registry::spirv().with::<Fill>()?, ", BaseACME", &FILL.replace("stride_acme = 16 : i32", ""))?;
    let error = only_implied.verify(TargetEnv::Universal1_6).unwrap_err();
    assert!(error.to_string().contains("TilesACME"), "{error}");
    Ok(())
}

#[test]
fn a_users_mask_carries_its_parameters() -> Result<(), Error> {
    let registry = Registry::spirv().with::<Fill>()?.with::<StrideACME>()?;
    let mut m = through_binary(&registry, ", TilesACME", FILL)?;
    let old = m.collect::<Fill>()[0];
    let (x, tile) = (old.value(&m), m.value_type(old.result(&m)));
    Fill::with(x).how(TileOperands::Cached | TileOperands::Scaled(x, 3)).build_as(&mut m.before(old), tile)?;

    let m = Module::parse(&registry, &Module::from_words(&registry, &m.to_words()?)?.to_string())?;
    let new = m.collect::<Fill>()[0];
    assert_eq!(new.how(&m), Some(TileOperands::Cached | TileOperands::Scaled(new.value(&m), 3)));
    let error = m.verify(TargetEnv::Universal1_6).unwrap_err();
    assert!(error.to_string().contains("Float64"), "{error}");
    Ok(())
}

#[spirv_op(set = "NonSemantic.ACME", opcode = 1)]
struct Trace {
    label: Operand<str>,
    values: Vec<Operand>,
    result: Output<Void>,
}

#[spirv_op(set = "NonSemantic.ACME", opcode = 2)]
struct Flush {
    result: Output<Void>,
}

#[spirv_op(set = "GLSL.std.450", opcode = 900, traits = [SameOperandsAndResultType])]
struct Cube {
    x: Operand<Float>,
    result: Output,
}

#[test]
fn ops_can_be_in_a_new_or_a_built_in_extended_set() -> Result<(), Error> {
    let registry = Registry::spirv().with::<Trace>()?.with::<Flush>()?.with::<Cube>()?;
    let body = r#"
        %0 = spirv.GL.Cube(%x) : (f32) -> f32
        %1 = spirv.GL.Sqrt %0 : f32
        %2 = spirv.ACME.Trace("root", %1) : (f32) -> !spirv.void
        %3 = spirv.ACME.Flush() : () -> !spirv.void"#;
    let m = through_binary(&registry, "", body)?;
    assert_eq!([m.collect::<Cube>().len(), m.collect::<Trace>().len(), m.collect::<Flush>().len()], [1; 3]);
    let bytes = m.to_bytes()?;
    for import in ["NonSemantic.ACME", "GLSL.std.450"] {
        assert_eq!(bytes.windows(import.len()).filter(|window| *window == import.as_bytes()).count(), 1, "{import}");
    }
    Ok(())
}

#[spirv_op(name = "ACME.Negate", opcode = 127, shadows = FNegate)]
struct OwnNegate {
    operand: Operand,
    result: Output,
}

#[spirv_op(name = "ACME.Rival", opcode = 127, shadows = FNegate)]
struct Rival;

#[test]
fn a_users_op_hides_a_built_in_one_but_not_another_users() -> Result<(), Error> {
    let words = through_binary(&Registry::spirv(), "", "%0 = spirv.FNegate %x : f32")?.to_words()?;
    let registry = Registry::spirv().with::<OwnNegate>()?;
    assert_eq!(Module::from_words(&registry, &words)?.collect::<OwnNegate>().len(), 1);
    assert_eq!(registry.with::<Rival>().err().map(|error| error.kind()), Some(ErrorKind::Registry));
    Ok(())
}

#[op(name = "toy.fence", uses = spirv, format = "$scope $pointer `:` type($pointer) attr-dict")]
struct Fence {
    scope: Attr<Scope>,
    pointer: Operand<Pointer>,
}

#[test]
fn another_dialect_can_use_what_spirv_defines() -> Result<(), Error> {
    let registry = Registry::spirv().with::<Fence>()?;
    let text = "func.func @f(%arg0: TYPE) {\n toy.fence <Device> %arg0 : TYPE\n return\n}";
    crate::parse_exact(&registry, &text.replace("TYPE", "!spirv.ptr<f32, Private>"));
    crate::assert_refused(&registry, &text.replace("TYPE", "f32"), "`pointer` must be");
    Ok(())
}

#[spirv_type(opcode = 65020)]
struct LaneType;

#[test]
fn a_type_is_spelled_as_in_toml() -> Result<(), Error> {
    assert_eq!(LaneType::DESCRIPTOR.name(), "spirv.lane");
    let ir = Ir::parse(&Registry::spirv().with::<LaneType>()?, "func.func private @f(!spirv.lane_type)")?;
    assert!(ir.to_string().contains("(!spirv.lane)"));
    Ok(())
}
