//! Where debug information stands, and whether the places that it names are in its sources.

use opsmith_ir::{AttrData, Ir, Op, Trait, Value};
use opsmith_lean::LeanMap;

use super::operand;
use crate::verify::Checker;

const IS_SOURCE: Trait = Trait::named("IsDebugSource");
const CONTINUES_SOURCE: Trait = Trait::named("ContinuesSource");

/// For each source that has a text, the length of each line in bytes.
type Sources = LeanMap<Value, Vec<usize>>;

impl Checker<'_> {
    pub(super) fn check_debug_info(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let is_in_function = |op| ir.enclosing(op, Trait::FunctionLike).is_some();
        for op in survey.with_trait(Trait::named("DescribesCode")) {
            if !is_in_function(op) {
                self.fault(op, format!("{} must be in a function", self.op_name(op)));
            }
        }
        for op in survey.with_trait(Trait::named("DescribesSource")) {
            if is_in_function(op) {
                self.fault(op, format!("{} must be among the declarations, and not in a function", self.op_name(op)));
            }
        }
        for op in survey.with_trait(Trait::named("DefinesFunction")) {
            let Some(function) = ir.enclosing(op, Trait::FunctionLike) else { continue };
            let is_named = ir.operands(op).last().map(|&named| ir.resolve(named)) == ir.result(function);
            if !is_named || ir.parent_block(op) != ir.body_block(function) {
                self.fault(
                    op,
                    format!("{} must be in the first block of the function that it names", self.op_name(op)),
                );
            }
        }
        self.check_places();
    }

    fn check_places(&self) {
        let (ir, survey, sources) = (self.ir, self.survey, self.sources());
        if sources.is_empty() {
            return;
        }
        for op in survey.with_trait(Trait::named("PointsIntoSource")) {
            let place = ["line", "column"].map(|name| operand(ir, op, name));
            if let (Some(source), [Some(line), Some(column)]) = (operand(ir, op, "source"), place) {
                self.check_place(op, &sources, [source, line, column]);
            }
        }
        for op in survey.with_trait(Trait::named("SpansSource")) {
            if let &[source, first_line, last_line, first_column, last_column] = ir.operands(op)
                && self.check_place(op, &sources, [source, last_line, last_column])
            {
                self.check_place(op, &sources, [source, first_line, first_column]);
            }
        }
    }

    /// Says whether the place is sound. Line 0 is no place, and a column may be the one after a line's last.
    fn check_place(&self, op: Op, sources: &Sources, [source, line, column]: [Value; 3]) -> bool {
        let ir = self.ir;
        let (Some(lengths), Some(line @ 1..), Some(column)) =
            (sources.get(&ir.resolve(source)), ir.constant_bits(line), ir.constant_bits(column))
        else {
            return true;
        };
        let fault = match lengths.get(line as usize - 1) {
            None => format!("line {line}, but the source's text has {} in all", lengths.len()),
            Some(&length) if column > length as u64 + 1 => {
                format!("column {column} of line {line}, but that line is {length} bytes long")
            }
            Some(_) => return true,
        };
        self.fault(op, format!("{} names {fault}", self.op_name(op)));
        false
    }

    fn sources(&self) -> Sources {
        let (ir, mut sources) = (self.ir, Sources::default());
        if self.survey.with_trait(IS_SOURCE).next().is_none() {
            return sources;
        }
        let mut texts: Vec<(Op, Vec<u8>)> = Vec::new();
        for op in ir.body_ops(self.survey.module) {
            if ir.has_trait(op, IS_SOURCE) {
                texts.push((op, text_of(ir, op).to_vec()));
            } else if let Some((_, text)) = texts.last_mut().filter(|_| ir.has_trait(op, CONTINUES_SOURCE)) {
                text.extend(text_of(ir, op));
            }
        }
        for (op, text) in texts {
            let (Some(source), false) = (ir.result(op), text.is_empty()) else { continue };
            let mut lengths = Vec::new();
            for line in text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n') {
                lengths.push(line.strip_suffix(b"\r").unwrap_or(line).len());
            }
            sources.insert(source, lengths);
        }
        sources
    }
}

fn text_of(ir: &Ir, op: Op) -> &[u8] {
    match operand(ir, op, "text").and_then(|text| ir.constant_of(text)).map(|text| ir.attr_data(text)) {
        Some(AttrData::String(text)) => text.as_bytes(),
        Some(AttrData::Bytes(bytes)) => bytes,
        _ => &[],
    }
}
