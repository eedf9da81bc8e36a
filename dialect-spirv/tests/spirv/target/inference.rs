//! `Module::infer_requirements` and `--spirv-update-vce`.

use opsmith_spirv::prelude::*;
use opsmith_spirv::{Version, passes};

use super::availability::widens_a_half;
use super::{Shader, compute, vertex};

pub(super) fn triple(ir: &Ir) -> String {
    let text = ir.to_string();
    text.rsplit_once("requires #spirv.vce<").and_then(|(_, rest)| rest.split_once('>')).unwrap().0.to_owned()
}

/// Both verifiers must accept `module`.
#[track_caller]
pub(super) fn require_valid(module: &Module, env: &TargetEnv) {
    module.verify(env.clone()).unwrap();
    let verdict = crate::peers::run("spirv-val", &["--target-env", &env.to_string(), "-"], &module.to_bytes().unwrap());
    assert!(verdict.as_ref().is_none_or(Result::is_ok), "{verdict:?} in {module}");
}

/// What is inferred, once that has been seen to be valid and to stay as it is.
#[track_caller]
pub(super) fn inferred(shader: &Shader) -> String {
    let mut module = shader.module();
    module.infer_requirements().unwrap();
    require_valid(&module, &shader.env);
    let once = module.to_string();
    module.infer_requirements().unwrap();
    assert_eq!(module.to_string(), once);
    triple(&module)
}

fn votes() -> Shader {
    compute().run("%all = spirv.GroupNonUniformAll <Subgroup> %true : i1")
}

#[test]
fn needless_declarations_go_and_undeducible_ones_stay() {
    let shader = compute().with("Float64, Pipes, SampledImageArrayDynamicIndexing");
    let shader = shader.extension(r#"SPV_KHR_multiview, "SPV_ACME_unknown""#);
    assert_eq!(inferred(&shader), r#"v1.3, [Shader, SampledImageArrayDynamicIndexing], [SPV_ACME_unknown]"#);
}

#[test]
fn transform_feedback_stays_only_for_offsets_in_an_output() {
    let shader = || vertex().with("TransformFeedback");
    assert!(!inferred(&shader()).contains("TransformFeedback"));
    let captures = shader().global("out", "{location = 0 : i32}", "Output", "!spirv.struct<(f32 [0])>");
    assert!(inferred(&captures).contains("TransformFeedback"));
}

#[test]
fn an_extension_is_preferred_to_a_later_version() {
    let extensions = "[SPV_KHR_16bit_storage, SPV_KHR_storage_buffer_storage_class]";
    assert_eq!(
        inferred(&widens_a_half().version("1.0")),
        format!("v1.0, [Shader, StorageBuffer16BitAccess], {extensions}")
    );
    assert_eq!(inferred(&widens_a_half()), "v1.3, [Shader, StorageBuffer16BitAccess], []");
    assert_eq!(inferred(&votes().version("1.0")), "v1.3, [Shader, GroupNonUniformVote], []");
}

#[test]
fn a_clip_distance_counts_only_where_it_is_reached() {
    let block =
        r#"!spirv.struct<(vector<4xf32> [BuiltIn="Position"], !spirv.array<1 x f32> [BuiltIn="ClipDistance"]), Block>"#;
    let shader = vertex().global("out", "", "Output", block);
    assert_eq!(inferred(&shader), "v1.3, [Shader], []");
    let chain = format!(
        "%p = spirv.AccessChain %out[%one, %zero] : !spirv.ptr<{block}, Output>, i32, i32 -> !spirv.ptr<f32, Output>"
    );
    assert_eq!(inferred(&shader.run(&chain)), "v1.3, [Shader, ClipDistance], []");
}

#[test]
fn interfaces_follow_the_version() {
    let shader = compute().global("a", "", "Private", "f32").global("b", "{location = 0 : i32}", "Input", "f32");
    let shader = Shader {
        interface: Some(""),
        ..shader.run("%x = spirv.Load \"Input\" %b : f32\n spirv.Store \"Private\" %a, %x : f32")
    };
    for (version, listed) in [("1.3", "@main, @b\n"), ("1.4", "@main, @a, @b\n")] {
        let mut module = shader.version(version).module();
        module.infer_requirements().unwrap();
        assert!(module.to_string().contains(listed), "{module}");
    }
}

#[test]
fn the_pass_fits_interfaces_to_the_version_that_it_chooses() {
    let shader = compute().version("1.5").global("a", "", "Private", "f32");
    let text = shader.text().replace("requires #spirv.vce<v1.5, [Shader], []>", "");
    let mut ir = Ir::parse(&crate::registry(), &text).unwrap();
    passes::all().into_iter().find(|pass| pass.name() == "spirv-update-vce").unwrap().run(&mut ir, None).unwrap();
    assert_eq!(triple(&ir), "v1.0, [Shader], []");
    require_valid(&Module::from_ir(ir).unwrap(), &shader.env);
}

#[test]
fn the_pass_lowers_the_version_only_if_asked() {
    let pass = passes::all().into_iter().find(|pass| pass.name() == "spirv-update-vce").unwrap();
    let mut ir = votes().version("1.5").module().into_ir();
    pass.run(&mut ir, None).unwrap();
    assert_eq!(triple(&ir), "v1.5, [Shader, GroupNonUniformVote], []");
    pass.run(&mut ir, Some("lower-version")).unwrap();
    assert_eq!(triple(&ir), "v1.3, [Shader, GroupNonUniformVote], []");
    assert!(pass.run(&mut ir, Some("higher")).unwrap_err().to_string().contains("lower-version"));
}

#[test]
fn an_op_that_the_target_lacks_is_named() {
    let mut module = votes().module();
    let before = module.to_string();
    let device = TargetEnv::new(&crate::registry(), Version(1, 3), &[Capability::Shader], &[]);
    for env in [device, TargetEnv::Vulkan1_0] {
        let error = module.infer_requirements_for(env).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Availability);
        assert!(error.to_string().contains("cannot support this 'spirv.GroupNonUniformAll'"), "{error}");
    }
    assert_eq!(module.to_string(), before);
}

#[test]
fn a_decorated_type_with_no_user_survives_the_binary() {
    let keeps = "spirv.TypeAnnotation() {target = !spirv.array<2 x f64, stride=24>} : () -> ()";
    let bytes = compute().declare(keeps).module().to_bytes().unwrap();
    let mut module = Module::from_bytes(&crate::registry(), &bytes).unwrap();
    module.infer_requirements().unwrap();
    assert!(module.to_string().contains("stride=24"), "{module}");
    assert_eq!(triple(&module), "v1.3, [Shader, Float64], []");
}
