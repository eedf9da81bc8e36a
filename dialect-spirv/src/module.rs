//! A whole SPIR-V module, and the ways in and out of it.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use opsmith_ir::{Diagnostic, Draft, Error, ErrorKind, Ir, Location, Op, Registry, Trait, Type, Value, View, builtin};
use opsmith_lean::{Collection, Gather};

use crate::binary;
use crate::ops::ModuleOp;

/// Gives [`Registry`] its SPIR-V constructor.
pub trait SpirvRegistry: crate::sealed::Sealed {
    /// The registry of the `spirv`, `builtin` and `func` dialects. It is made once, and later calls cost nothing.
    fn spirv() -> Self;
}

impl SpirvRegistry for Registry {
    fn spirv() -> Registry {
        static SHARED: OnceLock<Registry> = OnceLock::new();
        let parts = [&crate::DIALECT, &crate::structure::DIALECT, &crate::decoration::FOR_EDITS];
        let make = || parts.into_iter().fold(Registry::new(), |registry, part| registry.with_built_in(part));
        SHARED.get_or_init(make).clone()
    }
}

/// An [`Ir`] that holds one `spirv.module`. It dereferences to that `Ir`.
#[derive(Clone)]
pub struct Module {
    ir: Ir,
    op: ModuleOp,
    declarations: Vec<Declaration>,
    /// That of the binary that it was read from.
    pub(crate) id_bound: Option<u32>,
}

/// A type or an interned constant that a binary declares, and where.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Declaration {
    Type(Type, Location),
    Constant(Value),
}

impl Module {
    /// Reads a binary of either byte order, and checks its ops.
    pub fn from_bytes(registry: &Registry, bytes: &[u8]) -> Result<Module, Error> {
        let module = binary::decode(registry, "<binary>", bytes)?;
        module.verify_ops().map(|()| module)
    }

    /// Reads a binary, and checks its ops.
    pub fn from_words(registry: &Registry, words: &[u32]) -> Result<Module, Error> {
        let words: Vec<[u8; 4]> = words.iter().map(|word| word.to_le_bytes()).gather();
        Module::from_bytes(registry, words.as_flattened())
    }

    /// Reads text that holds exactly one `spirv.module`, and checks its ops.
    pub fn parse(registry: &Registry, text: &str) -> Result<Module, Error> {
        Module::from_ir(Ir::parse(registry, text)?)
    }

    /// Wraps an `Ir` that holds exactly one `spirv.module`, at its root or among other ops.
    pub fn from_ir(ir: Ir) -> Result<Module, Error> {
        Ok(Module { op: only_module(&ir)?, ir, declarations: Vec::new(), id_bound: None })
    }

    pub(crate) fn decoded(ir: Ir, op: ModuleOp, declarations: Vec<Declaration>) -> Module {
        Module { ir, op, declarations, id_bound: None }
    }

    pub(crate) fn with_id_bound(self, bound: u32) -> Module {
        Module { id_bound: Some(bound), ..self }
    }

    /// Its `Ir`.
    pub fn into_ir(self) -> Ir {
        self.ir
    }

    /// Its `spirv.module` op.
    pub fn op(&self) -> ModuleOp {
        self.op
    }

    /// Writes it as a binary. Its ops are not checked again.
    pub fn to_words(&self) -> Result<Vec<u32>, Error> {
        Ok(binary::encode(&self.ir)?.to_words())
    }

    /// Writes it as a little-endian binary. Its ops are not checked again.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(binary::encode(&self.ir)?.to_bytes())
    }

    /// Every type and interned constant of the binary that it was read from, used or not. None once it may have been
    /// edited, since only those in use are written.
    pub(crate) fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }
}

impl Deref for Module {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        &self.ir
    }
}

impl DerefMut for Module {
    fn deref_mut(&mut self) -> &mut Ir {
        self.declarations.clear();
        &mut self.ir
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ir.fmt(f)
    }
}

/// Makes `module` the program, inside a builtin `module` as when text is parsed.
pub(crate) fn set_root(ir: &mut Ir, module: Op) {
    let (mut draft, body) = (Draft::new(builtin::ModuleOp::DESCRIPTOR, ir.location(module)), ir.create_region());
    let block = ir.append_block(body);
    ir.move_op(module, block, None);
    draft.regions.push(body);
    let root = ir.create_op(&draft);
    ir.set_root(root);
}

/// Every `spirv.module` in `ir`, in order.
pub(crate) fn all_modules(ir: &Ir) -> Vec<ModuleOp> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(ir.root()));
    while let Some(op) = pending.pop() {
        if let Some(module) = ir.cast::<ModuleOp>(op) {
            found.push(module);
        } else if !ir.has_trait(op, Trait::FunctionLike) {
            let first = pending.len();
            pending.add_all(ir.ops_in(op));
            pending[first..].reverse();
        }
    }
    found
}

/// The one `spirv.module` in `ir`.
pub(crate) fn only_module(ir: &Ir) -> Result<ModuleOp, Diagnostic> {
    match all_modules(ir)[..] {
        [only] => Ok(only),
        [_, second, ..] => {
            let message = "a binary holds one 'spirv.module', but this is a second; `opsmith link` joins modules";
            Err(Diagnostic::new(ErrorKind::Binary, message).at(ir, second))
        }
        [] => {
            let error = Diagnostic::new(ErrorKind::Binary, "there is no 'spirv.module'");
            Err(ir.root().into_iter().fold(error, |error, root| error.at(ir, root)))
        }
    }
}
