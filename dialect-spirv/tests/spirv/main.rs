//! Tests of the SPIR-V dialect through its public API.

mod binary;
mod building;
mod constructs;
mod copying;
mod editing;
mod inference;
mod instances;
mod peers;
mod rules;
mod scale;
mod sequences;
mod target;
mod text;
mod text_round_trip;
mod verifier;

use opsmith_spirv::SpirvRegistry;
use opsmith_spirv::ir::Registry;

fn registry() -> Registry {
    Registry::spirv()
}
