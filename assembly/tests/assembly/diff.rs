//! Comparing modules.

use super::*;

fn compare(old: &str, new: &str) -> Option<String> {
    opsmith_assembly::diff(&Registry::spirv(), ("a", &words(old)), ("b", &words(new))).unwrap()
}

#[test]
fn ids_and_the_order_of_declarations_do_not_count() {
    // Twins that only their uses tell apart, and twins that nothing does.
    let types = "%void = OpTypeVoid %fn = OpTypeFunction %void %int = OpTypeInt 32 0 %ptr = OpTypePointer Private %int";
    let mut groups = [
        "%a = OpVariable %ptr Private",
        "%b = OpVariable %ptr Private",
        "%c = OpVariable %ptr Private",
        "%one = OpConstant %int 1",
        "%s1 = OpTypeStruct %int %p1 = OpTypePointer Private %s1 %q1 = OpTypePointer Function %s1",
        "%s2 = OpTypeStruct %int %q2 = OpTypePointer Function %s2 %p2 = OpTypePointer Private %s2",
        "OpTypeForwardPointer %next CrossWorkgroup %node = OpTypeStruct %next %next = OpTypePointer CrossWorkgroup %node",
    ];
    let mut functions = [
        "f OpStore %a %one",
        "g OpStore %b %one OpNop",
        "h %x = OpFunctionCall %void %f",
        "i %y = OpFunctionCall %void %g",
    ]
    .map(|it| {
        format!("%{0} = OpFunction %void None %fn %{0}0 = OpLabel {1} OpReturn OpFunctionEnd", &it[..1], &it[2..])
    });
    let (mut random, first) =
        (fastrand::Rng::with_seed(4), format!("{types} {} {}", groups.join(" "), functions.join(" ")));
    for _ in 0..50 {
        random.shuffle(&mut groups);
        random.shuffle(&mut functions);
        assert_eq!(compare(&first, &format!("{types} {} {}", groups.join(" "), functions.join(" "))), None);
    }
}

#[test]
fn a_change_is_shown_once_and_in_its_place() {
    let new = SAMPLE.replace("%20 %float_n0_5", "%20 %two").replace("%true =", "%two = OpConstant %float 2 %true =");
    let expected = "\
--- a
+++ b
@@ declarations @@
-OpDecorate %color Location 0
+OpDecorate %color Location 1
+%float_2 = OpConstant %float 2
@@ %main = OpFunction %void None %7 @@
 OpSelectionMerge %21 None
 OpSwitch %17 %21 -4294967297 %22
 %22 = OpLabel
-%23 = OpVectorTimesScalar %v4float %20 %float_n0_5
+%23 = OpVectorTimesScalar %v4float %20 %float_2
 OpBranch %21
 %21 = OpLabel
 %24 = OpPhi %v4float %20 %18 %23 %22
";
    assert_eq!(compare(SAMPLE, &new.replace("Location 0", "Location 1")).unwrap(), expected);
}

#[test]
fn any_changed_word_is_a_difference() {
    let (registry, sample) = (Registry::spirv(), words(SAMPLE));
    // All but the generator and the bound.
    for position in (1..sample.len()).filter(|position| ![2, 3].contains(position)) {
        for value in [2, 19, 20].into_iter().filter(|&value| value != sample[position]) {
            let mut changed = sample.clone();
            changed[position] = value;
            let verdict = opsmith_assembly::diff(&registry, ("a", &sample), ("b", &changed));
            assert!(!matches!(verdict, Ok(None)), "word {position} as {value}");
        }
    }
}

#[test]
fn order_counts_where_it_has_a_meaning() {
    for (head, one, other) in [
        ("OpSource GLSL 1", "OpSourceContinued \"a\"", "OpSourceContinued \"b\""),
        ("", "OpModuleProcessed \"a\"", "OpModuleProcessed \"b\""),
        ("%s = OpString \"\"", "%t = OpTypeBool", "OpLine %s 1 1"),
        ("%f = OpFunction %t None %t", "OpStore %t %f", "OpNop"),
    ] {
        assert!(compare(&format!("{head} {one} {other}"), &format!("{head} {other} {one}")).is_some(), "{one}");
    }
    assert!(compare("%a = OpTypeBool", "%a = OpTypeBool %b = OpTypeBool").is_some());
}
