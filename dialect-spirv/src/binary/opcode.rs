//! The numbers of the instructions that have no op of their own, which the encoder writes from the module's structure.

macro_rules! opcodes {
    ($($constant:ident = $number:literal $name:ident,)*) => {
        $(#[doc = stringify!($name)] pub const $constant: u32 = $number;)*

        #[cfg(test)]
        const ALL: &[(u32, &str)] = &[$(($number, stringify!($name))),*];
    };
}

opcodes! {
    UNDEF = 1 OpUndef,
    SOURCE_CONTINUED = 2 OpSourceContinued,
    NAME = 5 OpName,
    MEMBER_NAME = 6 OpMemberName,
    STRING = 7 OpString,
    EXTENSION = 10 OpExtension,
    EXT_INST_IMPORT = 11 OpExtInstImport,
    EXT_INST = 12 OpExtInst,
    MEMORY_MODEL = 14 OpMemoryModel,
    CAPABILITY = 17 OpCapability,
    TYPE_VOID = 19 OpTypeVoid,
    TYPE_BOOL = 20 OpTypeBool,
    TYPE_INT = 21 OpTypeInt,
    TYPE_FLOAT = 22 OpTypeFloat,
    TYPE_VECTOR = 23 OpTypeVector,
    TYPE_ARRAY = 28 OpTypeArray,
    TYPE_FUNCTION = 33 OpTypeFunction,
    TYPE_FORWARD_POINTER = 39 OpTypeForwardPointer,
    CONSTANT_TRUE = 41 OpConstantTrue,
    CONSTANT_FALSE = 42 OpConstantFalse,
    CONSTANT = 43 OpConstant,
    CONSTANT_COMPOSITE = 44 OpConstantComposite,
    CONSTANT_NULL = 46 OpConstantNull,
    SPEC_CONSTANT_TRUE = 48 OpSpecConstantTrue,
    SPEC_CONSTANT_FALSE = 49 OpSpecConstantFalse,
    SPEC_CONSTANT = 50 OpSpecConstant,
    SPEC_CONSTANT_COMPOSITE = 51 OpSpecConstantComposite,
    SPEC_CONSTANT_OP = 52 OpSpecConstantOp,
    FUNCTION = 54 OpFunction,
    FUNCTION_PARAMETER = 55 OpFunctionParameter,
    FUNCTION_END = 56 OpFunctionEnd,
    VARIABLE = 59 OpVariable,
    DECORATE = 71 OpDecorate,
    MEMBER_DECORATE = 72 OpMemberDecorate,
    DECORATION_GROUP = 73 OpDecorationGroup,
    PHI = 245 OpPhi,
    LOOP_MERGE = 246 OpLoopMerge,
    SELECTION_MERGE = 247 OpSelectionMerge,
    LABEL = 248 OpLabel,
    BRANCH = 249 OpBranch,
    BRANCH_CONDITIONAL = 250 OpBranchConditional,
    SWITCH = 251 OpSwitch,
    DECORATE_ID = 332 OpDecorateId,
    TYPE_TENSOR = 4163 OpTypeTensorARM,
    GRAPH = 4183 OpGraphARM,
    GRAPH_INPUT = 4184 OpGraphInputARM,
    GRAPH_SET_OUTPUT = 4185 OpGraphSetOutputARM,
    GRAPH_END = 4186 OpGraphEndARM,
    TYPE_GRAPH = 4190 OpTypeGraphARM,
    UNTYPED_VARIABLE = 4418 OpUntypedVariableKHR,
    EXT_INST_WITH_FORWARD_REFS = 4433 OpExtInstWithForwardRefsKHR,
    CONSTANT_COMPOSITE_REPLICATE = 4461 OpConstantCompositeReplicateEXT,
    MEMBER_DECORATE_ID = 5127 OpMemberDecorateIdEXT,
    DECORATE_STRING = 5632 OpDecorateString,
    MEMBER_DECORATE_STRING = 5633 OpMemberDecorateString,
    TYPE_STRUCT_CONTINUED = 6090 OpTypeStructContinuedINTEL,
    CONSTANT_COMPOSITE_CONTINUED = 6091 OpConstantCompositeContinuedINTEL,
    SPEC_CONSTANT_COMPOSITE_CONTINUED = 6092 OpSpecConstantCompositeContinuedINTEL,
    COMPOSITE_CONSTRUCT_CONTINUED = 6096 OpCompositeConstructContinuedINTEL,
}

#[cfg(test)]
mod tests {
    use super::super::table::Table;

    #[test]
    fn numbers_agree_with_the_specs() {
        let table = Table::of(&<opsmith_ir::Registry as crate::SpirvRegistry>::spirv());
        for &(number, name) in super::ALL {
            assert_eq!(table.core(number).map(|entry| entry.instruction.name), Some(name));
        }
    }
}
