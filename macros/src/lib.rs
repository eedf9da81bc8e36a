//! The macros that define opsmith ops, types, attributes, enums and enumerants.
//!
//! Each one turns its input into the spec that a TOML file would give, so both are checked and expanded alike.
//! `opsmith-spirv` re-exports them all. The manual's page on macros lists every key and every kind of field.

mod arguments;
mod expand;
mod fields;
mod item;
mod spec;
mod tokens;

use proc_macro::TokenStream;

use crate::spec::Defines;

fn spirv(defines: Defines, arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(defines, true, arguments.into(), item.into()).into()
}

fn any_dialect(defines: Defines, arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(defines, false, arguments.into(), item.into()).into()
}

/// Expands TOML specs into the modules `ops`, `types`, `attrs` and `enums`, and a `DIALECT` to register.
///
/// It takes files and folders, relative to the crate's manifest: `include_ops!("specs/acme.toml")`.
/// An edited file rebuilds the crate. A file added to a folder does not, as it does with a build script.
#[proc_macro]
pub fn include_ops(arguments: TokenStream) -> TokenStream {
    expand::include(arguments.into()).into()
}

/// Expands the built-in specs, for `opsmith-spirv` alone.
#[doc(hidden)]
#[proc_macro]
pub fn include_spirv(arguments: TokenStream) -> TokenStream {
    expand::built_in(arguments.into()).into()
}

/// Defines a SPIR-V op from a struct whose fields are its operands, attributes, results, successors and regions.
///
/// It takes the keys of [`macro@op`], and `opcode`, `shadows`, `set`, `section`, `any_ids`, `id_name`, `result`, `min_version`, `last_version`,
/// `capabilities`, `extensions`, the other keys of availability, and the hooks `encode` and `decode`.
/// Its `name` leaves out `spirv.`, and the fields are in the order of the instruction's words.
#[proc_macro_attribute]
pub fn spirv_op(arguments: TokenStream, item: TokenStream) -> TokenStream {
    spirv(Defines::Op, arguments, item)
}

/// Defines an op of any dialect from a struct.
///
/// | Field | Declares |
/// |---|---|
/// | `Operand<C>`, `Symbol<C>`, `Output<C>` | A `%value`, a `@symbol` or a result, of a type that meets `C` |
/// | `Attr<T>`, `TypeParam<C>` | An attribute: a number, a `String`, an enum; a type that meets `C` |
/// | `Successor`, `Region` | A block that it branches to; a region |
/// | `Option<F>`, `Vec<F>` | An optional or a variadic field |
///
/// The keys are `name` (such as `"toy.print"`), `aliases`, `format`, `traits`, `rules`, `types`, `defaults`,
/// `interfaces`, `field_aliases`, `uses`, `crate`, and the hooks `verify`, `infer`, `parse`, `print` and `name_hint`.
#[proc_macro_attribute]
pub fn op(arguments: TokenStream, item: TokenStream) -> TokenStream {
    any_dialect(Defines::Op, arguments, item)
}

/// Defines a SPIR-V type: [`macro@ir_type`] with the `opcode` and availability of an `OpType*` instruction.
#[proc_macro_attribute]
pub fn spirv_type(arguments: TokenStream, item: TokenStream) -> TokenStream {
    spirv(Defines::Type, arguments, item)
}

/// Defines a type of any dialect from a struct whose fields are its parameters. Its name is then a constraint.
///
/// It takes the keys of [`macro@op`] but `infer` and `defaults`, and also `projections`.
#[proc_macro_attribute]
pub fn ir_type(arguments: TokenStream, item: TokenStream) -> TokenStream {
    any_dialect(Defines::Type, arguments, item)
}

/// Defines an attribute of the SPIR-V dialect, as [`macro@ir_attr`] does for others.
#[proc_macro_attribute]
pub fn spirv_attr(arguments: TokenStream, item: TokenStream) -> TokenStream {
    spirv(Defines::Attribute, arguments, item)
}

/// Defines an attribute of any dialect from a struct whose fields are its parameters.
///
/// It takes the keys of [`macro@op`] but `infer` and `defaults`.
#[proc_macro_attribute]
pub fn ir_attr(arguments: TokenStream, item: TokenStream) -> TokenStream {
    any_dialect(Defines::Attribute, arguments, item)
}

/// Defines a SPIR-V operand kind: [`macro@ir_enum`] whose `#[enumerant(...)]` attributes also take availability.
#[proc_macro_attribute]
pub fn spirv_enum(arguments: TokenStream, item: TokenStream) -> TokenStream {
    spirv(Defines::Enum, arguments, item)
}

/// Defines an open enum, or with `mask` a set of bits, from a Rust enum.
///
/// `name` is its mnemonic. A variant may have `#[enumerant(text = "...", aliases = [...])]`.
#[proc_macro_attribute]
pub fn ir_enum(arguments: TokenStream, item: TokenStream) -> TokenStream {
    any_dialect(Defines::Enum, arguments, item)
}

/// Adds an enumerant to one of SPIR-V's enums: a capability, a decoration, a built-in and so on.
///
/// It takes `kind` (the enum), `value`, `shadows`, `text`, `aliases`, `id_name`, `min_version`, `last_version`, `capabilities` (`implies` on
/// a capability), `extensions`, `provisional` and `crate`. The struct's fields are the enumerant's parameters.
#[proc_macro_attribute]
pub fn spirv_enumerant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    spirv(Defines::Enumerant, arguments, item)
}
