use opsmith_macros::{ir_enum, spirv_enum, spirv_enumerant};

#[spirv_enumerant(value = 65000)]
struct NoKind;

#[spirv_enumerant(kind = Capabiltiy, value = 65000)]
struct MisspeltKind;

#[spirv_enumerant(kind = BuiltIn)]
struct NoValue;

#[spirv_enumerant(kind = Capability, value = 65000, capabilities = [Shader])]
struct CapabilitiesOfACapability;

#[spirv_enumerant(kind = Decoration, value = 65000, implies = [Shader])]
struct WrongParameters {
    ty: TypeParam<Float>,
    result: Output,
}

#[spirv_enumerant(kind = BuiltIn, value = 65000)]
struct ParametersOfAPlainEnum {
    wide: Attr<i64>,
}

#[spirv_enum]
enum Faulty {
    First = 1,
    SameValue = 1,
    Computed = 1 + 2,
    #[enumerant(txet = "other")]
    MisspeltKey,
}

#[ir_enum(name = "toy.rounding")]
enum NotSpirv {
    #[enumerant(capabilities = [Shader])]
    Up,
}

#[spirv_enum]
struct NotAnEnum;

fn main() {}
