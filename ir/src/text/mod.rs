//! The text form: MLIR's syntax, in both directions.
//!
//! [`Ir::parse`] reads it, and an [`Ir`] displays as it. An op's short form comes from its format, or from a pair of
//! hooks that take a [`Parser`] and a [`Printer`]; the two mirror each other method for method.

#[cfg(feature = "cases")]
mod cases;
mod dense;
mod float;
pub(crate) mod format;
mod parser;
mod printer;
mod words;

use std::{fmt, io};

use opsmith_lean::{Collection, Gather};

#[cfg(feature = "cases")]
#[doc(hidden)]
pub use cases::Case;
pub use format::Style;
pub(crate) use format::Syntax;
pub use parser::{Argument, Operand, Parser, Signature};
pub use printer::{Declined, Namer, Printer, RegionStyle};
#[doc(hidden)]
pub use words::DEBUG_NAMES;
pub(crate) use words::{SYMBOL_NAME, first_of, number_after};

use crate::builtin::{ModuleOp, OPAQUE};
use crate::descriptor::Category;
use crate::{Attr, Descriptor, Diagnostic, Error, Ir, Op, Registry, Trait, Type};

/// How deep regions, types, attributes and locations may nest in text, all counted together.
pub const MAX_NESTING: usize = 4096;

/// How many bytes of text can be parsed at once.
pub const MAX_TEXT_SIZE: usize = (1 << 31) - 2;

/// The dialects whose ops go without their prefix directly inside another of their ops.
const DEFAULT_DIALECTS: [&str; 2] = ["builtin", "func"];

/// How to parse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParseOptions {
    /// The name that locations and errors give the text.
    pub file: String,
    /// The number of the text's first line in that file.
    pub first_line: u32,
    /// Keep ops, types and attributes of unknown dialects, checking only their structure.
    pub allow_unregistered: bool,
    /// Wrap the text in a `module`, unless it is one. Otherwise it must hold exactly one op.
    pub implicit_module: bool,
    /// Run [`Ir::verify_ops`] on the result.
    pub verify: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        ParseOptions::for_file("<text>")
    }
}

impl ParseOptions {
    /// The default options, for text that comes from `file`.
    pub fn for_file(file: impl Into<String>) -> Self {
        ParseOptions {
            file: file.into(),
            first_line: 1,
            allow_unregistered: false,
            implicit_module: true,
            verify: true,
        }
    }
}

/// How to print.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Print every op in MLIR's generic form.
    pub generic: bool,
    /// Print locations.
    pub locations: bool,
    /// Print the ops as they are, because [`Ir::prepare_text`] has been called or its additions are not wanted.
    pub as_is: bool,
}

/// An interface for a [symbol table](Trait::SymbolTable) whose text holds ops that its IR need not.
#[doc(hidden)]
pub trait Staged {
    /// Whether the op must be [prepared](Staged::prepare) before it is printed.
    fn needs_preparing(&self, ir: &Ir) -> bool;

    /// Adds what the text needs. The meaning must not change.
    fn prepare(&self, ir: &mut Ir);

    /// Tidies the op after it has been parsed, and before it is verified.
    fn absorb(&self, _ir: &mut Ir) -> Result<(), Diagnostic> {
        Ok(())
    }
}

impl Ir {
    /// Parses and verifies `text`.
    pub fn parse(registry: &Registry, text: &str) -> Result<Ir, Error> {
        Ir::parse_with(registry, text, &ParseOptions::default())
    }

    /// Parses `text` as `options` say.
    pub fn parse_with(registry: &Registry, text: &str, options: &ParseOptions) -> Result<Ir, Error> {
        let mut ir = Ir::empty(registry);
        let root = parser::parse(&mut ir, text, options)?;
        ir.set_root(root);
        for (op, staged) in ir.staged_ops(root) {
            staged.absorb(&mut ir).map_err(|error| error.at(&ir, op))?;
        }
        if options.verify {
            ir.verify_ops()?;
        }
        Ok(ir)
    }

    /// The type that `text` spells.
    pub fn parse_type(&mut self, text: &str) -> Result<Type, Error> {
        Ok(parser::parse_part(self, text, |parser| parser.ty())?)
    }

    /// The attribute that `text` spells.
    pub fn parse_attr(&mut self, text: &str) -> Result<Attr, Error> {
        Ok(parser::parse_part(self, text, |parser| parser.attribute())?)
    }

    /// Writes the program as text, a piece at a time.
    pub fn write_text(&self, writer: &mut (dyn io::Write + Send), options: &PrintOptions) -> io::Result<()> {
        let Some(root) = self.root() else { return Ok(()) };
        if !options.as_is && self.staged_ops(root).iter().any(|(_, staged)| staged.needs_preparing(self)) {
            let mut copy = self.clone();
            copy.prepare_text();
            return printer::print(&copy, root, options, writer).map(drop);
        }
        printer::print(self, root, options, writer).map(drop)
    }

    /// The ops that text cannot show in a short form. The program must have been [prepared](Ir::prepare_text).
    #[doc(hidden)]
    pub fn ops_in_long_form(&self) -> Vec<Op> {
        let print = |root| printer::print(self, root, &PrintOptions::default(), &mut io::sink()).ok();
        self.root().and_then(print).unwrap_or_default()
    }

    /// The program as text.
    pub fn to_text(&self, options: &PrintOptions) -> String {
        let mut text = Vec::new();
        self.write_text(&mut text, options).expect("a vector takes all that is written");
        printer::into_string(text)
    }

    /// Adds the ops that only the text needs. Printing does this to a copy otherwise.
    pub fn prepare_text(&mut self) {
        for (_, staged) in self.root().map(|root| self.staged_ops(root)).unwrap_or_default() {
            if staged.needs_preparing(self) {
                staged.prepare(self);
            }
        }
    }

    /// `ty` as text, for a message. A very long type is cut short.
    pub fn show_type(&self, ty: Type) -> String {
        printer::brief(self, ty.into())
    }

    /// `attr` as text, for a message. A very long attribute is cut short.
    pub fn show_attr(&self, attr: Attr) -> String {
        printer::brief(self, attr)
    }

    fn staged_ops(&self, root: Op) -> Vec<(Op, Box<dyn Staged>)> {
        let (mut pending, mut found) = (vec![root], Vec::new());
        while let Some(op) = pending.pop() {
            found.add_all(self.interface::<dyn Staged>(op).map(|staged| (op, staged)));
            for inner in self.ops_in(op) {
                if self.has_trait(inner, Trait::SymbolTable) || self.has_trait(inner, Trait::Unregistered) {
                    pending.push(inner);
                }
            }
        }
        found
    }
}

impl fmt::Display for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(&PrintOptions::default()))
    }
}

/// The type of the constants that an op's string-spelled operands stand for: its dialect's `string`.
fn string_type(ir: &Ir, op: &Descriptor) -> Option<&'static Descriptor> {
    let name: smallvec::SmallVec<[u8; 32]> = op.dialect().bytes().chain(*b".string").gather();
    ir.registry().find(Category::Type, std::str::from_utf8(&name).ok()?)
}
