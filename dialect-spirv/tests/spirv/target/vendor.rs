//! A vendor's specs take part in every kind of need.

use opsmith_spirv::prelude::*;

use super::inference::triple;
use super::{Shader, compute, vertex};

mod acme {
    opsmith_spirv::include_ops!("tests/spirv/target/acme.toml");
}

#[track_caller]
fn inferred(shader: &Shader) -> String {
    let mut module = Module::parse(&crate::registry().with_dialect(&acme::DIALECT).unwrap(), &shader.text()).unwrap();
    module.infer_requirements().unwrap();
    module.verify(TargetEnv::Universal1_6).unwrap();
    triple(&module)
}

fn flush(scope: &str) -> String {
    format!("spirv.FlushTileACME(<{scope}>) : () -> ()")
}

#[test]
fn a_class_says_what_it_takes_to_store_bytes_and_an_extension_its_version() {
    let shader = compute().version("1.0").global("tile", "", "TileACME", "i8");
    assert_eq!(inferred(&shader), "v1.2, [Shader, TilesACME, TileBytesACME], [SPV_ACME_tiles]");
}

#[test]
fn an_op_needs_more_by_stage_and_by_condition() {
    assert_eq!(inferred(&compute().run(&flush("Subgroup"))), "v1.3, [Shader, TilesACME], [SPV_ACME_tiles]");
    assert!(inferred(&vertex().run(&flush("Subgroup"))).contains("[Shader, TilesACME, VertexTilesACME]"));
    assert!(inferred(&compute().run(&flush("Invocation"))).contains("[Shader, TilesACME, TileHintsACME]"));
}

#[test]
fn a_scope_has_the_role_that_its_spec_gives() {
    let shader = Shader { memory: "Logical Vulkan", ..compute().run(&flush("Device")) };
    assert!(inferred(&shader).contains("VulkanMemoryModelDeviceScope"));
}

#[test]
fn an_unused_capability_stays_only_with_hidden_uses() {
    let shader = compute().with("TilesACME, TileHintsACME").extension("SPV_ACME_tiles");
    assert_eq!(inferred(&shader), "v1.3, [Shader, TileHintsACME], [SPV_ACME_tiles]");
}
