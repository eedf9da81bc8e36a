//! The flags of `opsmith verify` that change its target. They have spirv-val's names.

use clap::Args;
use opsmith_spirv::{Allowance, Limit, TargetEnv};

#[derive(Args)]
#[command(next_help_heading = "Vulkan's block layout")]
pub(super) struct BlockLayouts {
    /// Align a vector only as its component, as Vulkan does from 1.1 on
    #[arg(long)]
    relax_block_layout: bool,
    /// Lay out uniform buffers as storage buffers
    #[arg(long)]
    uniform_buffer_standard_layout: bool,
    /// Align everything in buffers and push constants to its widest scalar
    #[arg(long)]
    scalar_block_layout: bool,
    /// The same for blocks in workgroup memory
    #[arg(long)]
    workgroup_scalar_block_layout: bool,
    /// Accept any offsets and strides
    #[arg(long)]
    skip_block_layout: bool,
}

impl BlockLayouts {
    pub(super) fn apply(&self, env: TargetEnv) -> TargetEnv {
        type Loosen = fn(TargetEnv) -> TargetEnv;
        let flags: [(bool, Loosen); _] = [
            (self.relax_block_layout, TargetEnv::with_relaxed_block_layout),
            (self.uniform_buffer_standard_layout, TargetEnv::with_uniform_buffer_standard_layout),
            (self.scalar_block_layout, TargetEnv::with_scalar_block_layout),
            (self.workgroup_scalar_block_layout, TargetEnv::with_workgroup_scalar_block_layout),
            (self.skip_block_layout, TargetEnv::with_any_block_layout),
        ];
        flags.into_iter().filter(|&(is_set, _)| is_set).fold(env, |env, (_, loosen)| loosen(env))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Device features and relaxed rules")]
pub(super) struct Allowances {
    /// Accept the mode LocalSizeId before Vulkan 1.3 (maintenance4)
    #[arg(long)]
    allow_localsizeid: bool,
    /// Accept the image operand Offset outside gathers (maintenance8)
    #[arg(long)]
    allow_offset_texture_operand: bool,
    /// Accept bit fields, counts and reversals of integers of any width (maintenance9)
    #[arg(long)]
    allow_vulkan_32_bit_bitwise: bool,
    /// Accept logical pointers that are stored, chosen, passed or returned
    #[arg(long)]
    relax_logical_pointer: bool,
    /// Accept a store of a struct to another type with the same members and offsets
    #[arg(long)]
    relax_struct_store: bool,
    /// Accept what an HLSL front end writes before it legalizes
    #[arg(long)]
    before_hlsl_legalization: bool,
}

impl Allowances {
    pub(super) fn apply(&self, env: TargetEnv) -> TargetEnv {
        let flags = [
            (self.allow_localsizeid, Allowance::LocalSizeId),
            (self.allow_offset_texture_operand, Allowance::OffsetTextureOperand),
            (self.allow_vulkan_32_bit_bitwise, Allowance::AnyWidthBitwise),
            (self.relax_logical_pointer, Allowance::RelaxedLogicalPointers),
            (self.relax_struct_store, Allowance::RelaxedStructStore),
            (self.before_hlsl_legalization, Allowance::BeforeHlslLegalization),
        ];
        flags.into_iter().filter(|&(is_set, _)| is_set).fold(env, |env, (_, allowance)| env.allowing(allowance))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct Limits {
    /// Members of a struct [default: 16383]
    #[arg(long, value_name = "N")]
    max_struct_members: Option<u32>,
    /// Structs within structs [default: 255]
    #[arg(long, value_name = "N")]
    max_struct_depth: Option<u32>,
    /// Variables of a function [default: 524287]
    #[arg(long, value_name = "N")]
    max_local_variables: Option<u32>,
    /// Variables at module scope [default: 65535]
    #[arg(long, value_name = "N")]
    max_global_variables: Option<u32>,
    /// Cases of a switch [default: 16383]
    #[arg(long, value_name = "N")]
    max_switch_branches: Option<u32>,
    /// Parameters of a function [default: 255]
    #[arg(long, value_name = "N")]
    max_function_args: Option<u32>,
    /// Constructs within constructs [default: 1023]
    #[arg(long, value_name = "N")]
    max_control_flow_nesting_depth: Option<u32>,
    /// Indices of an access chain [default: 255]
    #[arg(long, value_name = "N")]
    max_access_chain_indexes: Option<u32>,
    /// The id bound of the binary
    #[arg(long, value_name = "N")]
    max_id_bound: Option<u32>,
}

impl Limits {
    pub(super) fn apply(&self, env: TargetEnv) -> TargetEnv {
        let flags = [
            (self.max_struct_members, Limit::StructMembers),
            (self.max_struct_depth, Limit::StructDepth),
            (self.max_local_variables, Limit::LocalVariables),
            (self.max_global_variables, Limit::GlobalVariables),
            (self.max_switch_branches, Limit::SwitchBranches),
            (self.max_function_args, Limit::FunctionArguments),
            (self.max_control_flow_nesting_depth, Limit::ControlFlowDepth),
            (self.max_access_chain_indexes, Limit::AccessChainIndices),
            (self.max_id_bound, Limit::IdBound),
        ];
        flags
            .into_iter()
            .filter_map(|(most, limit)| Some((limit, most?)))
            .fold(env, |env, (limit, most)| env.with_limit(limit, most))
    }
}
