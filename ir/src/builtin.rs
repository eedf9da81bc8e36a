//! The `builtin` dialect: modules, and casts that stand in while a program is being converted.

use std::sync::LazyLock;

use opsmith_macros::op;

use crate::descriptor::{AttrKind, Category, DialectDescriptor, Field, Quantifier, Shape, Spelling, TraitSet};
use crate::rules::Rules;
use crate::text::Syntax;
use crate::{Descriptor, Draft, Ir, Location, Op, Registry, Trait, View};

pub(crate) static DIALECT: DialectDescriptor =
    DialectDescriptor::new(&[ModuleOp::DESCRIPTOR, UnrealizedConversionCast::DESCRIPTOR], &[]);

/// Holds ops of any dialect, and is a scope for their symbols.
#[op(
    name = "builtin.module",
    traits = [SymbolTable, IsolatedFromAbove, GraphRegion, SingleBlock, NoTerminator, NoRegionArguments],
    format = "(symbol($sym_name)^)? attr-dict-with-keyword $body",
    crate = crate,
)]
pub struct ModuleOp {
    sym_name: Option<Attr<String>>,
    sym_visibility: Option<Attr<String>>,
    body: Region,
}

/// Gives values other types, with no meaning of its own.
#[op(
    name = "builtin.unrealized_conversion_cast",
    traits = [Pure],
    format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
    crate = crate,
)]
pub struct UnrealizedConversionCast {
    inputs: Vec<Operand>,
    outputs: Vec<Output>,
}

/// Describes every op of a dialect that is not registered. No spec can name it, so it is written out.
pub(crate) static OPAQUE: LazyLock<Descriptor> = LazyLock::new(|| {
    Descriptor::new(
        Category::Op,
        "unregistered",
        const {
            &Shape {
                operands: &[Field::new("operands", &[], Quantifier::Variadic, Spelling::Value)],
                attributes: &[
                    Field::new("name", &[], Quantifier::One, AttrKind::String),
                    Field::new("properties", &[], Quantifier::Optional, AttrKind::Any),
                ],
                results: &[Field::new("results", &[], Quantifier::Variadic, ())],
                successors: &[Field::new("successors", &[], Quantifier::Variadic, ())],
                regions: &[Field::new("regions", &[], Quantifier::Variadic, ())],
                ..Shape::BLANK
            }
        },
        TraitSet::new(&[Trait::Unregistered]),
        &Rules::BLANK,
        &Syntax::LONG,
    )
});

impl Ir {
    /// A program that is one empty `module`, for the dialects of `registry`.
    pub fn new(registry: &Registry) -> Ir {
        let mut ir = Ir::empty(registry);
        let (mut draft, body) = (Draft::new(ModuleOp::DESCRIPTOR, Location::UNKNOWN), ir.create_region());
        ir.append_block(body);
        draft.regions.push(body);
        let root = ir.create_op(&draft);
        ir.set_root(root);
        ir
    }

    /// The draft of an op called `name` that no dialect defines. All its operands go in its one operand field.
    pub fn opaque_draft(&mut self, name: &str, location: Location) -> Draft {
        let mut draft = Draft::new(&OPAQUE, location);
        draft.set_property(0, self.string_attr(name));
        draft
    }

    /// The name of `op`, if no dialect defines it.
    pub fn opaque_name(&self, op: Op) -> Option<&str> {
        self.as_str((self.descriptor(op) == &*OPAQUE).then(|| self.property(op, 0))??)
    }
}
