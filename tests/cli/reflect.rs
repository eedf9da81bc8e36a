//! `opsmith reflect`.

use serde_json::{Value, json};

use crate::{Shell, assert_mentions};

const SHADERS: &str = r#"
!texture = !spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>
!target = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>
!light = !spirv.struct<(!spirv.matrix<2 x vector<3xf32>> [0, ColMajor, MatrixStride=16], f32 [32])>
!scene = !spirv.struct<(i32 [0, NonWritable], !light [16, NonWritable], !spirv.rtarray<f32, stride=4> [64, NonWritable])>
!push = !spirv.struct<(vector<2xf32> [8])>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.SpecConstant @WIDTH spec_id(7) = 32 : i32
  spirv.SpecConstant @BIAS spec_id(2) = -3 : si32
  spirv.GlobalConstant @one = 1 : i32
  spirv.GlobalVariable @scene bind(1, 0) : !spirv.ptr<!scene, StorageBuffer>
  spirv.GlobalVariable @maps bind(0, 3) : !spirv.ptr<!spirv.array<@WIDTH x !spirv.sampled_image<!texture>>, UniformConstant>
  spirv.GlobalVariable @target bind(0, 1) {non_readable} : !spirv.ptr<!target, UniformConstant>
  spirv.GlobalVariable @idle bind(2, 2) : !spirv.ptr<!spirv.rtarray<!spirv.sampler>, UniformConstant>
  spirv.GlobalVariable @push : !spirv.ptr<!push, PushConstant>
  spirv.GlobalVariable @id {flat, location = 2 : i32} : !spirv.ptr<si32, Input>
  spirv.GlobalVariable @uv {location = 0 : i32} : !spirv.ptr<vector<2xf32>, Input>
  spirv.GlobalVariable @depth built_in("FragDepth") : !spirv.ptr<f32, Output>
  spirv.func @helper() "None" {
    %scene = spirv.mlir.addressof @scene : !spirv.ptr<!scene, StorageBuffer>
    %0 = spirv.CopyObject %scene : !spirv.ptr<!scene, StorageBuffer>
    spirv.Return
  }
  spirv.func @shade() "None" {
    %maps = spirv.mlir.addressof @maps : !spirv.ptr<!spirv.array<@WIDTH x !spirv.sampled_image<!texture>>, UniformConstant>
    %0 = spirv.CopyObject %maps : !spirv.ptr<!spirv.array<@WIDTH x !spirv.sampled_image<!texture>>, UniformConstant>
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
  spirv.func @fill() "None" {
    %target = spirv.mlir.addressof @target : !spirv.ptr<!target, UniformConstant>
    %0 = spirv.Load "UniformConstant" %target : !target
    %push = spirv.mlir.addressof @push : !spirv.ptr<!push, PushConstant>
    %1 = spirv.Load "PushConstant" %push : !push
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @shade, @id, @depth, @uv
  spirv.EntryPoint "GLCompute" @fill
  spirv.ExecutionModeId @fill "LocalSizeId" @WIDTH, @one, @one
}
"#;

fn reflect(text: &str) -> Value {
    let shell = Shell::new();
    shell.write("shaders.mlir", text);
    shell.succeed("opt shaders.mlir -o shaders.spv");
    shell.succeed("reflect shaders.spv -o shaders.json");
    assert_eq!(shell.succeed("reflect shaders.mlir").into_bytes(), shell.read("shaders.json"));
    serde_json::from_slice(&shell.read("shaders.json")).unwrap()
}

/// These keys of each item of a list.
fn columns(list: &Value, keys: &[&str]) -> Value {
    list.as_array().unwrap().iter().map(|item| keys.iter().map(|&key| item[key].clone()).collect::<Value>()).collect()
}

#[test]
fn each_entry_point_has_the_resources_that_its_calls_use() {
    let all = reflect(SHADERS);
    let (shade, fill) = (&all["entry_points"][0], &all["entry_points"][1]);
    let width = json!({ "value": 32, "specializable": true, "spec_id": 7 });
    assert_eq!(all["format_version"], 1);
    assert_eq!(
        columns(&all["entry_points"], &["name", "stage", "workgroup_size"]),
        json!([["shade", "Fragment", null], ["fill", "GLCompute", [width, { "value": 1 }, { "value": 1 }]]])
    );
    let keys = ["name", "set", "binding", "kind", "count", "access"];
    assert_eq!(
        columns(&shade["descriptors"], &keys),
        json!([["maps", 0, 3, "combined_image_sampler", width, "read"], ["scene", 1, 0, "storage_buffer", { "value": 1 }, "read"]])
    );
    assert_eq!(
        columns(&fill["descriptors"], &keys),
        json!([["target", 0, 1, "storage_image", { "value": 1 }, "write"]])
    );
    assert_eq!(
        columns(&all["unused_descriptors"], &keys),
        json!([["idle", 2, 2, "sampler", { "runtime": true }, "read"]])
    );
    assert_eq!((&shade["push_constants"], &fill["push_constants"][0]["name"]), (&json!([]), &json!("push")));
    assert_eq!(columns(&all["spec_constants"], &["id", "name", "default"]), json!([[2, "BIAS", -3], [7, "WIDTH", 32]]));
}

#[test]
fn inputs_and_outputs_have_locations_types_and_flags() {
    let shade = &reflect(SHADERS)["entry_points"][0];
    assert_eq!(
        shade["inputs"],
        json!([
            { "name": "uv", "location": 0, "type": { "kind": "vector", "scalar": "f32", "components": 2 } },
            { "name": "id", "location": 2, "type": { "kind": "scalar", "scalar": "i32" }, "flags": ["Flat"] },
        ])
    );
    assert_eq!(columns(&shade["outputs"], &["name", "built_in"]), json!([["depth", "FragDepth"]]));
}

#[test]
fn a_block_has_its_offsets_and_its_least_size() {
    let all = reflect(SHADERS);
    let struct_of = |field: &Value| all["structs"][field["type"]["struct"].as_u64().unwrap() as usize].clone();
    let scene = struct_of(&all["entry_points"][0]["descriptors"][1]);
    assert_eq!(scene["size"], 64);
    assert_eq!(columns(&scene["members"], &["offset", "size"]), json!([[0, 4], [16, 36], [64, 0]]));
    assert_eq!(scene["members"][2]["type"]["arrays"], json!([{ "length": { "runtime": true }, "stride": 4 }]));
    let turn = &struct_of(&scene["members"][1])["members"][0];
    assert_eq!((&turn["size"], &turn["matrix_stride"], &turn["type"]["rows"]), (&json!(32), &json!(16), &json!(3)));
    assert_eq!(struct_of(&all["entry_points"][1]["push_constants"][0])["size"], 16);
}

#[test]
fn the_workgroup_size_constant_overrides_the_mode() {
    let constant = r#"spirv.GlobalConstant @size {built_in = "WorkgroupSize"} = dense<[8, 4, 2]> : vector<3xi32>"#;
    let all = reflect(&SHADERS.replace("  spirv.func @helper", &format!("{constant}\n  spirv.func @helper")));
    assert_eq!(columns(&all["entry_points"][1]["workgroup_size"], &["value"]), json!([[8], [4], [2]]));
    assert_eq!(all["entry_points"][0].get("workgroup_size"), None);
}

#[test]
fn a_struct_may_point_to_itself() {
    let all = reflect(
        r#"spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
          spirv.GlobalVariable @head : !spirv.ptr<!spirv.struct<(!spirv.ptr<!spirv.struct<node, (f32 [0],
            !spirv.ptr<!spirv.struct<node>, PhysicalStorageBuffer> [8])>, PhysicalStorageBuffer> [0])>, PushConstant>
        }"#,
    );
    assert_eq!(columns(&all["structs"], &["name", "size"]), json!([[null, 8], ["node", 16]]));
    assert_eq!(all["structs"][1]["members"][1]["type"], json!({ "kind": "pointer", "struct": 1 }));
}

#[test]
fn what_is_no_module_is_refused() {
    let shell = Shell::new();
    shell.write("empty.mlir", "");
    assert_mentions(&shell.fail("reflect empty.mlir -o out.json", 1), &["empty.mlir", "no 'spirv.module'"]);
    assert!(!shell.path("out.json").exists());
}

#[test]
fn a_member_may_end_a_block_within_the_stride_of_an_array() {
    let all = reflect(&SHADERS.replace("(vector<2xf32> [8])", "(f32 [20], !spirv.array<2 x f32, stride=16> [0])"));
    let push = all["entry_points"][1]["push_constants"][0]["type"]["struct"].as_u64().unwrap();
    assert_eq!(all["structs"][push as usize]["size"], 24);
}
