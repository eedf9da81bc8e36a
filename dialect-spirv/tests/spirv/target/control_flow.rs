//! Structured control flow.

use super::{Shader, compute};

/// A function from blocks such as `head: loop end next > body`, separated by `;`. After its name a block may have
/// `merge M` or `loop M C`, and then `> TARGET`, `? TRUE FALSE`, `switch DEFAULT CASE...` or `return`.
fn flow(blocks: &str) -> Shader {
    let mut body = String::new();
    for (position, block) in blocks.split(';').enumerate() {
        let (name, rest) = block.split_once(':').unwrap();
        if position > 0 {
            body += &format!("^{}:\n", name.trim());
        }
        let words: Vec<&str> = rest.split_whitespace().collect();
        let (merge, branch) = match &words[..] {
            ["merge", merge, branch @ ..] => (format!("spirv.SelectionMerge ^{merge}\n"), branch),
            ["loop", merge, next, branch @ ..] => (format!("spirv.LoopMerge ^{merge}, ^{next}\n"), branch),
            branch => (String::new(), branch),
        };
        body += &merge;
        body += &match branch {
            [">", target] => format!("spirv.Branch ^{target}\n"),
            ["?", yes, no] => format!("spirv.BranchConditional %true, ^{yes}, ^{no}\n"),
            ["switch", default, cases @ ..] => {
                let cases: String =
                    cases.iter().enumerate().map(|(literal, case)| format!(", {literal}: ^{case}")).collect();
                format!("spirv.Switch %one : i32, [default: ^{default}{cases}]\n")
            }
            _ => "spirv.Return\n".to_owned(),
        };
    }
    Shader { body, ..compute() }
}

#[test]
fn structured_exits_pass() {
    flow("a: merge end ? b c; b: > end; c: return; end: return").passes();
    flow("a: > h; h: loop end h ? h end; end: return").passes();
    flow("a: > h; h: loop end next > b; b: merge c ? end c; c: ? next d; d: > next; next: ? h end; end: return")
        .passes();
    flow("a: > h; h: loop end next > s; s: merge m switch m b; b: merge c ? m c; c: > next; m: > next; next: > h; end: return").passes();
    flow("a: merge end switch d b c; b: > d; d: > c; c: > end; end: return").passes();
    flow("a: > h; h: loop end next > end; next: > h; end: return").passes();
    flow("a: > end; unreached: merge end ? b end; b: > end; end: return").passes();
}

#[test]
fn a_choice_needs_a_merge_block_of_its_own() {
    flow("a: ? b c; b: > c; c: return").fails("block 0 chooses between blocks");
    flow("a: switch b; b: return").fails("needs a selection's merge block");
    flow("a: merge end ? b end; b: merge end ? c end; c: > end; end: return").fails("is already the merge block");
    flow("a: merge end ? b c; b: merge c ? d c; d: > c; c: > end; end: return")
        .fails("can be reached without passing through it");
}

#[test]
fn a_loop_has_one_back_edge_from_its_continue_construct() {
    flow("a: > b; b: > b").fails("which is not the header of a loop");
    flow("a: return; b: > c; c: > b").fails("which is not the header of a loop");
    flow("a: > h; h: loop end next > next; next: > end; end: return").fails("nothing branches back");
    flow("a: > h; h: loop end next ? b next; b: > h; next: > h; end: return").fails("a loop has one back edge");
    flow("a: > h; h: loop end next > next; next: ? end b; b: > h; end: return").fails("cannot branch to");
    flow("a: > h; h: loop end next > next; next: merge c ? b c; b: return; c: > h; end: return")
        .fails("must lead to its back edge");
}

#[test]
fn only_the_innermost_loop_or_switch_can_be_left() {
    flow("a: merge end ? b end; b: merge m ? end m; m: > end; end: return")
        .fails("is in the selection that starts at block 1");
    flow("a: > h; h: loop end next > i; i: loop m j ? end j; j: > i; m: > next; next: > h; end: return")
        .fails("is in the loop");
    flow("a: merge end switch b; b: merge m switch c; c: > end; m: > end; end: return").fails("is in the case");
}

#[test]
fn a_case_falls_through_to_the_next_only() {
    flow("a: merge end switch end b c; c: > b; b: > end; end: return").fails("right after");
    flow("a: merge end switch end b c d; b: ? c d; c: > end; d: > end; end: return")
        .fails("fall through to a second case");
}

#[test]
fn a_kernel_need_not_be_structured() {
    let kernel = Shader {
        capabilities: "Kernel, Addresses".into(),
        memory: "Physical64 OpenCL",
        model: "Kernel",
        ..flow("a: ? b c; b: > c; c: > b")
    };
    kernel.passes();
}

#[test]
fn regions_are_checked_as_the_blocks_that_they_become() {
    let in_loop = |body: &str| {
        compute().run(&format!(
            "spirv.mlir.loop {{
               spirv.Branch ^head
             ^head: spirv.BranchConditional %true, ^body, ^end
             ^body: {body}
             ^next: spirv.Branch ^head
             ^end: spirv.mlir.merge
             }}"
        ))
    };
    let selection = "spirv.mlir.selection { spirv.BranchConditional %true, ^then, ^join ^then: spirv.Branch ^join ^join: spirv.mlir.merge }";
    in_loop(&format!("{selection}\n spirv.Branch ^next")).passes();
    in_loop("spirv.BranchConditional %true, ^a, ^b ^a: spirv.Branch ^next ^b: spirv.Branch ^next")
        .fails("chooses between blocks");
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth: usize| {
        let opens: String =
            (0..depth).map(|level| format!("a{level}: merge m{level} ? a{} m{level};", level + 1)).collect();
        let closes: String = (1..depth).rev().map(|level| format!("m{level}: > m{};", level - 1)).collect();
        flow(&format!("{opens} a{depth}: > m{}; {closes} m0: return", depth - 1)).module().verify(Default::default())
    };
    nested(1023).unwrap();
    assert!(nested(1024).unwrap_err().to_string().contains("nested more than 1023 deep"));
}
