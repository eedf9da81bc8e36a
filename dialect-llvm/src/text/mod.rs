//! LLVM IR text for a program in the `llvm` dialect.

mod function;
mod instructions;
mod spelling;

use std::collections::BTreeMap;

use opsmith_ir::{AttrData, Diagnostic, Error, ErrorKind, Ir, Op, Trait, Value, View};
use rustc_hash::FxHashMap;

use self::function::FunctionWriter;
use self::spelling::{identifier, quoted};
use crate::enums::Linkage;
use crate::ops::{Func, Global};
use crate::symbols::Names;

/// The LLVM IR of a program that holds only the `llvm` dialect, as text that LLVM 15 and later read.
pub fn to_llvm_ir(ir: &Ir) -> Result<String, Error> {
    write(ir, &[])
}

/// The same, without the functions that the text which follows it will define.
pub(crate) fn write(ir: &Ir, defined_later: &[&str]) -> Result<String, Error> {
    let mut members: Vec<Op> = ir.root().into_iter().collect();
    // Modules that hold nothing but each other are one module.
    while let [table] = members[..]
        && ir.has_trait(table, Trait::SymbolTable)
    {
        members = ir.body_ops(table).collect();
    }
    let mut module =
        ModuleWriter { ir, symbols: FxHashMap::default(), intrinsics: BTreeMap::new(), text: String::new() };
    let mut names = Names::default();
    for &op in &members {
        if ir.has_trait(op, Trait::SymbolTable) {
            return Err(refusal(ir, op, "LLVM IR holds one module; link these first").into());
        }
        let symbol = ir.result(op).filter(|_| ir.is::<Func>(op) || ir.is::<Global>(op));
        let symbol = symbol.ok_or_else(|| refusal(ir, op, "it is neither an `llvm.func` nor an `llvm.mlir.global`"))?;
        let name = names.claim(ir.name(symbol).filter(|name| !name.contains('\0')).unwrap_or("unnamed"));
        module.symbols.insert(symbol, format!("@{}", identifier(&name)));
    }
    for op in members.into_iter().filter(|&op| ir.name(op).is_none_or(|name| !defined_later.contains(&name))) {
        match ir.cast::<Global>(op) {
            Some(global) => module.global(global),
            None => FunctionWriter::write(&mut module, Func::wrap(op))?,
        }
    }
    Ok(module.intrinsics.into_values().fold(module.text, |text, declaration| text + &declaration))
}

struct ModuleWriter<'a> {
    ir: &'a Ir,
    /// How each function and global is spelled.
    symbols: FxHashMap<Value, String>,
    /// The declaration of each intrinsic that has been called.
    intrinsics: BTreeMap<&'a str, String>,
    text: String,
}

impl ModuleWriter<'_> {
    fn global(&mut self, global: Global) {
        let (ir, op) = (self.ir, global.id());
        let bytes = ir.properties(op).flatten().find_map(|attr| match ir.attr_data(attr) {
            AttrData::String(text) => Some(text.as_bytes()),
            AttrData::Bytes(bytes) => Some(bytes),
            _ => None,
        });
        let (name, linkage) = (&self.symbols[&ir.results(op)[0]], self.linkage(Some(global.linkage(ir))));
        let bytes = bytes.unwrap_or_default();
        self.text += &format!("{name} = {linkage}constant [{} x i8] c{}\n\n", bytes.len(), quoted(bytes));
    }

    /// The word for `linkage`, and a space.
    fn linkage(&self, linkage: Option<Linkage>) -> String {
        linkage.map_or_else(String::new, |linkage| format!("{} ", spelling::keyword(self.ir, linkage)))
    }
}

fn refusal(ir: &Ir, op: Op, reason: &str) -> Diagnostic {
    let message = format!("cannot write '{}' as LLVM IR: {reason}", ir.descriptor(op).name());
    Diagnostic::new(ErrorKind::Transform, message).at(ir, op)
}
