//! One of two modules, as units whose order does not matter, with hashes that do not depend on ids.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use opsmith_ir::Diagnostic;
use opsmith_spirv::__private::opcode;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::listing::{Instruction, Listing, Operands, Spelling, Unreadable};

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// One instruction.
pub(super) struct Line<'a> {
    pub(super) instruction: Instruction<'a>,
    /// The hash of its words but the ids.
    pub(super) literals: u64,
    pub(super) result: Option<usize>,
    /// Its other ids, in [`Side::uses`].
    uses: Range<usize>,
}

/// A function, a graph, or an instruction outside those with any that continue it.
pub(super) struct Unit {
    pub(super) lines: Range<usize>,
    pub(super) is_body: bool,
    /// The `OpLine` that it stands under.
    pub(super) position: Option<usize>,
    /// The hash of what it is, through all that it uses.
    pub(super) bare: u64,
    /// The same with names and decorations.
    pub(super) full: u64,
}

/// An id.
#[derive(Default)]
pub(super) struct Node {
    pub(super) id: u32,
    /// The first unit and line that define it.
    pub(super) definition: Option<(usize, usize)>,
    /// The hashes of its debug name, of its decorations with its members' names, and of the units that use it.
    pub(super) name: u64,
    pub(super) notes: u64,
    pub(super) users: u64,
    /// The node of the other module that it stands for.
    pub(super) partner: Option<usize>,
}

#[derive(Default)]
pub(super) struct Side<'a> {
    pub(super) lines: Vec<Line<'a>>,
    pub(super) units: Vec<Unit>,
    pub(super) nodes: Vec<Node>,
    /// The position of an id in its instruction, and its node.
    uses: Vec<(usize, usize)>,
}

impl<'a> Side<'a> {
    pub(super) fn new(listing: &Listing<'a>) -> Result<Self, Diagnostic> {
        let mut side = Side::default();
        side.read(listing)?;
        side.group();
        side.hash_notes();
        side.hash_units();
        Ok(side)
    }

    pub(super) fn uses(&self, line: usize) -> &[(usize, usize)] {
        &self.uses[self.lines[line].uses.clone()]
    }

    /// The nodes that a unit uses, in order.
    pub(super) fn used_by(&self, unit: usize) -> impl Iterator<Item = usize> {
        let Unit { lines, position, .. } = &self.units[unit];
        lines.clone().chain(*position).flat_map(|line| self.uses(line)).map(|&(_, node)| node)
    }

    pub(super) fn head(&self, unit: usize) -> &Line<'a> {
        &self.lines[self.units[unit].lines.start]
    }

    /// The unit whose own result `node` is.
    pub(super) fn unit_of(&self, node: usize) -> Option<usize> {
        self.nodes[node].definition.filter(|&(unit, line)| self.units[unit].lines.start == line).map(|(unit, _)| unit)
    }

    pub(super) fn opcode_of(&self, node: usize) -> Option<u32> {
        self.nodes[node].definition.map(|(_, line)| self.lines[line].instruction.opcode())
    }

    fn read(&mut self, listing: &Listing<'a>) -> Result<(), Diagnostic> {
        let (mut operands, mut by_id, mut literals) = (Operands::default(), FxHashMap::default(), Vec::new());
        for instruction in listing.instructions() {
            listing.read(&instruction, &mut operands).map_err(|why| listing.refuse(&instruction, why))?;
            let mut node = |id| {
                *by_id.entry(id).or_insert_with(|| {
                    self.nodes.push(Node { id, ..Node::default() });
                    self.nodes.len() - 1
                })
            };
            let first = self.uses.len();
            literals.clear();
            literals.push(instruction.words[0]);
            for operand in &operands.list {
                match operand.spelling {
                    Spelling::Id => self.uses.push((operand.at.start, node(instruction.words[operand.at.start]))),
                    Spelling::Raw => {
                        let message = "its spec does not say which of its words are ids, so it cannot be compared";
                        return Err(listing.refuse(&instruction, Unreadable::Malformed(message.to_owned())));
                    }
                    _ => literals.extend(&instruction.words[operand.at.clone()]),
                }
            }
            let (result, uses) = (instruction.result().map(node), first..self.uses.len());
            self.lines.push(Line { instruction, literals: hash(&literals), result, uses });
        }
        Ok(())
    }

    fn group(&mut self) {
        let (mut is_in_body, mut position, mut last_section) = (false, None, None);
        for (index, line) in self.lines.iter().enumerate() {
            let (code, section) = (line.instruction.opcode(), line.instruction.section());
            let continues = is_in_body
                || (section == Some("processed") && last_section == section)
                || matches!(
                    code,
                    opcode::SOURCE_CONTINUED
                        | opcode::TYPE_STRUCT_CONTINUED
                        | opcode::CONSTANT_COMPOSITE_CONTINUED
                        | opcode::SPEC_CONSTANT_COMPOSITE_CONTINUED
                );
            match self.units.last_mut().filter(|_| continues) {
                Some(unit) => unit.lines.end += 1,
                None => {
                    is_in_body = matches!(code, opcode::FUNCTION | opcode::GRAPH);
                    let is_position = section == Some("line");
                    let under = position.filter(|_| !is_position);
                    self.units.push(Unit {
                        lines: index..index + 1,
                        is_body: is_in_body,
                        position: under,
                        bare: 0,
                        full: 0,
                    });
                    if is_position || is_in_body {
                        // `OpNoLine` names no file, and a body ends what came before it.
                        position = Some(index).filter(|_| is_position && !line.uses.is_empty());
                    }
                }
            }
            is_in_body &= !matches!(code, opcode::FUNCTION_END | opcode::GRAPH_END);
            last_section = section;
            if let Some(node) = line.result {
                self.nodes[node].definition.get_or_insert((self.units.len() - 1, index));
            }
        }
    }

    fn hash_notes(&mut self) {
        for line in self.lines.iter().filter(|line| line.result.is_none() && !line.uses.is_empty()) {
            let target = &mut self.nodes[self.uses[line.uses.start].1];
            match line.instruction.section() {
                _ if line.instruction.opcode() == opcode::NAME => target.name = target.name.wrapping_add(line.literals),
                Some("name" | "annotation") => target.notes = target.notes.wrapping_add(line.literals),
                _ => {}
            }
        }
    }

    /// A declaration comes after those that it uses, so one pass will do. Bodies are hashed after all declarations, and
    /// last what defines nothing. What may come in any order is known only by its name.
    fn hash_units(&mut self) {
        let mut order: Vec<usize> = (0..self.units.len()).collect();
        order.sort_by_key(|&unit| (self.head(unit).result.is_none(), self.units[unit].is_body));
        let announced: FxHashSet<usize> = (0..self.lines.len())
            .filter(|&line| self.lines[line].instruction.opcode() == opcode::TYPE_FORWARD_POINTER)
            .map(|line| self.uses(line)[0].1)
            .collect();
        for &unit in &order {
            let (mut bare, mut full) = (DefaultHasher::new(), DefaultHasher::new());
            let (start, defines) = (self.units[unit].lines.start, self.head(unit).result.is_some());
            let may_refer_forward = self.head(unit).instruction.opcode() == opcode::EXT_INST_WITH_FORWARD_REFS;
            for line in &self.lines[self.units[unit].lines.clone()] {
                line.literals.hash(&mut bare);
                line.result.map(|node| (self.nodes[node].name, self.nodes[node].notes)).hash(&mut full);
            }
            for node in self.used_by(unit) {
                let is_unordered =
                    |other: usize| self.units[other].is_body || may_refer_forward || announced.contains(&node);
                let (bare_part, full_part) = match self.nodes[node].definition {
                    Some((other, line)) if other == unit => ((line - start) as u64, 0),
                    Some((other, _)) if !(defines && is_unordered(other)) => {
                        (self.units[other].bare, self.units[other].full)
                    }
                    _ => (0, self.nodes[node].name),
                };
                bare_part.hash(&mut bare);
                full_part.hash(&mut full);
            }
            (self.units[unit].bare, self.units[unit].full) = (bare.finish(), hash((bare.finish(), full.finish())));
        }
        for unit in order {
            let used: Vec<usize> = self.used_by(unit).collect();
            for (position, node) in used.into_iter().enumerate() {
                self.nodes[node].users = self.nodes[node].users.wrapping_add(hash((self.units[unit].full, position)));
            }
        }
    }
}
