//! What a target may loosen or tighten, beyond its version, capabilities and block layout.

/// Something that a [`TargetEnv`](crate::TargetEnv) refuses unless it is told to [allow](crate::TargetEnv::allowing) it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allowance {
    /// The mode `LocalSizeId` before Vulkan 1.3: the device feature `maintenance4`.
    LocalSizeId,
    /// The image operand `Offset` outside gathers: the device feature `maintenance8`.
    OffsetTextureOperand,
    /// Bit fields, counts and reversals of integers that are not 32 bits wide: the device feature `maintenance9`.
    AnyWidthBitwise,
    /// Logical pointers that are stored, chosen, passed and returned like any other value.
    RelaxedLogicalPointers,
    /// Storing a struct through a pointer to another struct type with the same members and offsets.
    RelaxedStructStore,
    /// What an HLSL front end writes before it legalizes: relaxed logical pointers, `Offset` operands, handles in
    /// structs and in variables, and arguments that point to a struct like the parameter's.
    BeforeHlslLegalization,
}

impl Allowance {
    /// The device feature that lifts the rule `vuid`, with its name in Vulkan and its flag.
    pub(crate) fn lifting(vuid: &str) -> Option<(Allowance, &'static str, &'static str)> {
        Some(match vuid {
            "VUID-RuntimeSpirv-LocalSizeId-06434" => (Allowance::LocalSizeId, "maintenance4", "--allow-localsizeid"),
            "VUID-RuntimeSpirv-Offset-10213" => {
                (Allowance::OffsetTextureOperand, "maintenance8", "--allow-offset-texture-operand")
            }
            "VUID-RuntimeSpirv-None-10824" => {
                (Allowance::AnyWidthBitwise, "maintenance9", "--allow-vulkan-32-bit-bitwise")
            }
            _ => return None,
        })
    }

    /// Its bit in a set, with those of the others that it includes.
    pub(super) fn bits(self) -> u8 {
        let included = match self {
            Allowance::BeforeHlslLegalization => {
                Allowance::RelaxedLogicalPointers.bits() | Allowance::OffsetTextureOperand.bits()
            }
            _ => 0,
        };
        1 << self as u8 | included
    }
}

/// Something of which a module may have only so many. The default of each is SPIR-V's universal limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The members of a struct: 16,383.
    StructMembers,
    /// Structs within structs: 255.
    StructDepth,
    /// The variables of a function: 524,287.
    LocalVariables,
    /// The variables at module scope: 65,535.
    GlobalVariables,
    /// The cases of a switch: 16,383.
    SwitchBranches,
    /// The parameters of a function: 255.
    FunctionArguments,
    /// Constructs within constructs: 1,023.
    ControlFlowDepth,
    /// The indices of an access chain: 255.
    AccessChainIndices,
    /// The id bound of the binary. By default only [the decoder](crate::binary::decode) limits it.
    IdBound,
}

/// The most of each [`Limit`], in order.
pub(super) type Limits = [u32; 9];

pub(super) const UNIVERSAL: Limits = [16_383, 255, 524_287, 65_535, 16_383, 255, 1023, 255, u32::MAX];

impl Limit {
    pub(crate) fn universal(self) -> usize {
        UNIVERSAL[self as usize] as usize
    }
}
