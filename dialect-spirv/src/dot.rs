//! Draws control flow in Graphviz's language.

use std::fmt::Write;

use opsmith_ir::{Attr, Block, Ir, Op, Trait};
use opsmith_lean::{Gather, LeanMap};

use crate::ops::{Loop, LoopMerge, Selection, SelectionMerge};

const MERGE: &str = " [label=\"merge\", style=dashed, color=blue]";
const CONTINUE: &str = " [label=\"continue\", style=dotted, color=red]";

/// A Graphviz graph of the control flow of each function in `ir`, with merge and continue edges marked.
pub fn to_dot(ir: &Ir) -> String {
    let mut out = "digraph {\n  node [shape=box, fontname=monospace];\n".to_owned();
    let ops = ir.root().into_iter().flat_map(|root| ir.walk(root));
    for (number, function) in ops.filter(|&op| ir.has_trait(op, Trait::FunctionLike)).enumerate() {
        let name = ir.name(function).map_or_else(|| format!("function {number}"), escaped);
        let _ = writeln!(out, "  subgraph cluster_{number} {{\n    label=\"{name}\";");
        let blocks = ir.walk(function).flat_map(|op| ir.regions(op)).flat_map(|&region| ir.blocks(region));
        let blocks: Vec<Block> = blocks.collect();
        let mut drawing =
            Drawing { ir, out: &mut out, function: number, numbers: blocks.iter().copied().zip(0..).gather() };
        for &block in blocks.iter() {
            drawing.block(block);
        }
        out += "  }\n";
    }
    out + "}\n"
}

struct Drawing<'a> {
    ir: &'a Ir,
    out: &'a mut String,
    function: usize,
    numbers: LeanMap<Block, usize>,
}

impl Drawing<'_> {
    /// The node of a stretch of `block`. Each op that holds blocks ends one stretch and starts the next.
    fn node(&self, block: Block, stretch: usize) -> String {
        format!("f{}_b{}_{stretch}", self.function, self.numbers.get(&block).copied().unwrap_or_default())
    }

    fn last_node(&self, block: Block) -> String {
        self.node(block, self.ir.ops(block).filter(|&op| self.ir.body_block(op).is_some()).count())
    }

    fn edge(&mut self, from: &str, to: &str, style: &str) {
        let _ = writeln!(self.out, "    {from} -> {to}{style};");
    }

    fn block(&mut self, block: Block) {
        let (ir, mut stretch, mut count) = (self.ir, 0, 0);
        let name = ir.name(block).map_or_else(|| format!("bb{}", self.numbers[&block]), escaped);
        for op in ir.ops(block) {
            let node = self.node(block, stretch);
            count += 1;
            for (field, target) in ir.properties(op).flatten().filter_map(Attr::as_block).enumerate() {
                if ir.is::<SelectionMerge>(op) || ir.is::<LoopMerge>(op) {
                    self.edge(&node, &self.node(target, 0), if field == 0 { MERGE } else { CONTINUE });
                }
            }
            for &successor in ir.successors(op).iter() {
                self.edge(&node, &self.node(successor, 0), "");
            }
            let holds_blocks = ir.body_block(op).is_some();
            if holds_blocks || ir.next_op(op).is_none() {
                let last = escaped(ir.opaque_name(op).unwrap_or(ir.descriptor(op).name()));
                let plural = if count == 1 { "" } else { "s" };
                let _ = writeln!(self.out, "    {node} [label=\"^{name}: {count} op{plural}\\n{last}\"];");
            }
            if holds_blocks {
                (stretch, count) = (stretch + 1, 0);
                self.regions(op, &node, &self.node(block, stretch));
            }
        }
    }

    fn regions(&mut self, op: Op, before: &str, after: &str) {
        let ir = self.ir;
        for (entry, exit) in
            ir.regions(op).iter().filter_map(|&region| ir.entry_block(region).zip(ir.last_block(region)))
        {
            self.edge(before, &self.node(entry, 0), "");
            self.edge(&self.last_node(exit), after, "");
            if ir.is::<Selection>(op) {
                self.edge(&self.last_node(entry), &self.node(exit, 0), MERGE);
            } else if let Some((header, latch)) =
                ir.next_block(entry).zip(ir.previous_block(exit)).filter(|_| ir.is::<Loop>(op))
            {
                self.edge(&self.last_node(header), &self.node(exit, 0), MERGE);
                self.edge(&self.last_node(header), &self.node(latch, 0), CONTINUE);
            }
        }
    }
}

/// `text` for use between quotes, where Graphviz also reads backslashes and HTML entities.
fn escaped(text: &str) -> String {
    let quoted = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    quoted.replace(char::is_control, "\u{fffd}")
}
