//! A function as LLVM IR: its signature, the names of its values, and phis for the arguments of its blocks.

use opsmith_ir::{AttrData, Block, Diagnostic, Ir, Op, Type, TypeData, Value, View};
use rustc_hash::FxHashMap;

use super::spelling::{number, type_text};
use super::{ModuleWriter, refusal};
use crate::ops::{AddressOf, Constant, Func, Zero};
use crate::{ARGUMENT_ATTRIBUTES, FUNCTION_ATTRIBUTES};

pub(super) type Text = Result<String, Diagnostic>;

pub(super) struct FunctionWriter<'a, 'm> {
    pub(super) ir: &'a Ir,
    pub(super) module: &'m mut ModuleWriter<'a>,
    /// The op that is being written.
    pub(super) op: Op,
    values: FxHashMap<Value, usize>,
    blocks: FxHashMap<Block, usize>,
    /// The branches to each block, with the position of that successor.
    incoming: FxHashMap<Block, Vec<(Op, usize)>>,
}

impl<'a, 'm> FunctionWriter<'a, 'm> {
    pub(super) fn write(module: &'m mut ModuleWriter<'a>, func: Func) -> Result<(), Diagnostic> {
        let (ir, (values, blocks, incoming)) = (module.ir, Default::default());
        let mut writer = FunctionWriter { ir, module, op: func.id(), values, blocks, incoming };
        let blocks: Vec<Block> = ir.blocks(func.body(ir)).collect();
        blocks.iter().for_each(|&block| writer.number(block));
        let signature = writer.signature(func)?;
        if blocks.first().and_then(|&entry| ir.first_op(entry)).is_none() {
            writer.module.text += &format!("declare {signature}\n\n");
            return Ok(());
        }
        writer.module.text += &format!("define {signature} {{\n");
        blocks.into_iter().try_for_each(|block| writer.block(block))?;
        writer.module.text += "}\n\n";
        Ok(())
    }

    fn number(&mut self, block: Block) {
        let ir = self.ir;
        self.blocks.insert(block, self.blocks.len());
        let results = ir.ops(block).filter(|&op| !is_literal(ir, op)).flat_map(|op| ir.results(op));
        for &value in ir.arguments(block).iter().chain(results) {
            self.values.insert(value, self.values.len());
        }
        for branch in ir.last_op(block).into_iter() {
            for (position, &target) in ir.successors(branch).iter().enumerate() {
                self.incoming.entry(target).or_default().push((branch, position));
            }
        }
    }

    fn signature(&self, func: Func) -> Text {
        let (ir, symbol) = (self.ir, self.ir.results(func.id())[0]);
        let TypeData::Function { results, .. } = ir.type_data(ir.value_type(symbol)) else {
            return Err(self.refusal("it has no signature"));
        };
        let words = |holder: Value, known: &[(&str, &str)]| -> String {
            known
                .iter()
                .filter(|(name, _)| ir.attr(holder, name).is_some())
                .map(|(_, word)| format!(" {word}"))
                .collect()
        };
        let parameters = ir.body_block(func).map_or(&[][..], |entry| ir.arguments(entry)).iter().map(|&it| {
            Ok(format!("{}{} {}", self.ty(ir.value_type(it))?, words(it, ARGUMENT_ATTRIBUTES), self.value(it)?))
        });
        let (parameters, result) = (list(parameters)?, self.result_type(results.first().copied())?);
        let (linkage, name) = (self.module.linkage(func.linkage(ir)), self.value(symbol)?);
        Ok(format!("{linkage}{result} {name}({parameters}){}", words(symbol, FUNCTION_ATTRIBUTES)))
    }

    fn block(&mut self, block: Block) -> Result<(), Diagnostic> {
        let ir = self.ir;
        let mut text = format!("b{}:\n", self.blocks[&block]);
        for (index, &argument) in ir.arguments(block).iter().enumerate().filter(|_| self.blocks[&block] > 0) {
            let edges = self.incoming.get(&block).into_iter().flatten().map(|&(branch, position)| {
                let value = self.value(ir.successor_arguments(branch, position)[index])?;
                Ok(format!("[{value}, %{}]", self.source(branch, position)))
            });
            let ty = self.ty(ir.value_type(argument))?;
            text += &match list(edges)? {
                none if none.is_empty() => format!("  {} = freeze {ty} zeroinitializer\n", self.value(argument)?),
                edges => format!("  {} = phi {ty} {edges}\n", self.value(argument)?),
            };
        }
        for op in ir.ops(block).filter(|&op| !is_literal(ir, op)) {
            self.op = op;
            let name = ir.result(op).map(|result| self.value(result)).transpose()?.map(|name| name + " = ");
            text += &format!("  {}{}\n", name.unwrap_or_default(), self.instruction()?);
        }
        for (position, target) in ir.block_successors(block).iter().enumerate() {
            if has_own_block(ir, self.op, position) {
                text += &format!("{}:\n  br label %b{}\n", self.source(self.op, position), self.blocks[target]);
            }
        }
        self.module.text += &text;
        Ok(())
    }

    /// The block that a phi sees an edge come from.
    fn source(&self, branch: Op, position: usize) -> String {
        let block = self.ir.parent_block(branch).map_or(0, |block| self.blocks[&block]);
        if has_own_block(self.ir, branch, position) { format!("b{block}.{position}") } else { format!("b{block}") }
    }

    /// The successor at `position` of the op that is being written.
    pub(super) fn label(&self, position: usize) -> String {
        match has_own_block(self.ir, self.op, position) {
            true => format!("label %{}", self.source(self.op, position)),
            false => format!("label %b{}", self.blocks[&self.ir.successors(self.op)[position]]),
        }
    }

    pub(super) fn value(&self, value: Value) -> Text {
        let ir = self.ir;
        if let Some(number) = self.values.get(&value) {
            return Ok(format!("%v{number}"));
        }
        if ir.defined_by::<Zero>(value).is_some() {
            return Ok("zeroinitializer".to_owned());
        }
        if let Some(AttrData::Int { ty, bits } | AttrData::Float { ty, bits }) =
            ir.constant_of(value).map(|constant| ir.attr_data(constant))
        {
            return Ok(number(ir, ty, bits));
        }
        let symbol = ir.defined_by::<AddressOf>(value).map_or(value, |address| address.global(ir));
        let name = self.module.symbols.get(&symbol).cloned();
        name.ok_or_else(|| self.refusal("an operand is no instruction, no symbol and no number of at most 64 bits"))
    }

    /// A value after its type.
    pub(super) fn typed(&self, value: Value) -> Text {
        Ok(format!("{} {}", self.ty(self.ir.value_type(value))?, self.value(value)?))
    }

    pub(super) fn ty(&self, ty: Type) -> Text {
        type_text(self.ir, ty).ok_or_else(|| self.refusal("LLVM lacks one of its types, or the type is too large"))
    }

    pub(super) fn result_type(&self, ty: Option<Type>) -> Text {
        ty.map_or_else(|| Ok("void".to_owned()), |ty| self.ty(ty))
    }

    pub(super) fn refusal(&self, reason: &str) -> Diagnostic {
        refusal(self.ir, self.op, reason)
    }
}

pub(super) fn list(items: impl Iterator<Item = Text>) -> Text {
    Ok(items.collect::<Result<Vec<_>, _>>()?.join(", "))
}

/// Whether LLVM spells the result of `op` in place, at each use.
fn is_literal(ir: &Ir, op: Op) -> bool {
    ir.is::<Constant>(op) || ir.is::<Zero>(op) || ir.is::<AddressOf>(op)
}

/// A phi tells edges apart only by their blocks, so an edge that passes values and may have a twin gets its own.
fn has_own_block(ir: &Ir, branch: Op, position: usize) -> bool {
    let may_have_twin = match ir.successors(branch) {
        [_] => false,
        [yes, no] => yes == no,
        _ => true,
    };
    may_have_twin && !ir.successor_arguments(branch, position).is_empty()
}
