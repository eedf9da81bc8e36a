//! Each entry point keeps the size of its workgroups.

use super::{assert_lacks, link_for, shader};
use crate::assert_mentions;

fn fixed(name: &str, x: u32) -> String {
    let size =
        format!("spirv.GlobalConstant @size {{built_in = \"WorkgroupSize\"}} = dense<[{x}, 2, 1]> : vector<3xi32>");
    shader("1.0", name, &size, "")
}

fn specialized(name: &str) -> String {
    let size = "spirv.SpecConstant @x spec_id(0) = 16 : i32
                spirv.SpecConstantComposite @size (@x, @x, @x) {built_in = \"WorkgroupSize\"} : vector<3xi32>";
    shader("1.0", name, size, "")
}

#[test]
fn a_constant_becomes_a_mode_of_its_own_entry_points() {
    for (other, mode) in
        [(fixed("b", 8), "@b \"LocalSize\", 8, 2, 1"), (shader("1.0", "b", "", ""), "@b \"LocalSize\", 1, 1, 1")]
    {
        let text = link_for("vulkan1.0", "", &fixed("a", 4), &other).unwrap();
        assert_mentions(&text, &["@a \"LocalSize\", 4, 2, 1", mode]);
        assert_lacks(&text, &["WorkgroupSize"]);
    }
}

#[test]
fn a_size_that_can_be_specialized_stays_so() {
    let text = link_for("vulkan1.3", "", &specialized("a"), &fixed("b", 8)).unwrap();
    assert_mentions(&text, &["v1.2", "@a \"LocalSizeId\" @x, @x, @x", "@b \"LocalSize\", 8, 2, 1"]);
    assert_lacks(&text, &["WorkgroupSize", "@a \"LocalSize\""]);
}

#[test]
fn a_constant_that_suits_all_stays() {
    for (first, second) in [(specialized("a"), specialized("b")), (fixed("a", 4), fixed("b", 4))] {
        let text = link_for("vulkan1.0", "", &first, &second).unwrap();
        assert_eq!(text.matches("WorkgroupSize").count(), 1, "{text}");
    }
}
