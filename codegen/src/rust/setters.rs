//! Emits the methods that change one argument: `set_x` for an op, and `with_x` for a type or an attribute.
//!
//! SPIR-V has over a thousand, so each is one call, and none is generic over a type.

use opsmith_op_defs::model::{Argument, AttrKind, Category, Definition, Quantifier};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::builder::{Parameter, is_implied, parameter};
use super::emitter::Emitter;
use super::names::member;

pub(super) fn setters(emitter: &mut Emitter<'_>, definition: &Definition) -> TokenStream {
    let (prefix, returns) = match definition.category {
        Category::Op => ("set", quote!()),
        Category::Type => ("with", quote!(-> __ir::Type)),
        Category::Attribute => ("with", quote!(-> __ir::Attr)),
    };
    let mut methods = TokenStream::new();
    for (position, &argument) in definition.arguments.iter().enumerate() {
        if is_implied(definition, argument) {
            continue;
        }
        let field = definition.field_of(argument);
        let (lifetime, declaration, body) = change(emitter, definition, argument, position);
        let doc = match definition.category {
            Category::Op => format!("Sets `{}`, unchecked.", field.name),
            _ => format!("The same with another `{}`.", field.name),
        };
        let names = std::iter::once(&field.name).chain(&field.aliases).map(|name| format!("{prefix}_{name}"));
        for name in names.filter(|name| !has_accessor(definition, name)) {
            let name = format_ident!("{name}");
            methods.extend([quote! {
                #[doc = #doc] #[inline]
                pub fn #name #lifetime(self, ir: &mut __ir::Ir, #declaration) #returns { #body }
            }]);
        }
    }
    methods
}

/// Whether a field has this name, which it then keeps.
fn has_accessor(definition: &Definition, name: &str) -> bool {
    let Definition { operands, attributes, results, successors, regions, .. } = definition;
    let inputs = operands.iter().map(|it| &it.field).chain(attributes.iter().map(|it| &it.field));
    let mut fields = inputs.chain(results).chain(successors).chain(regions);
    fields.any(|field| field.name == name || field.aliases.iter().any(|alias| alias == name))
}

/// The lifetime, the parameter and the body of the method for the argument at `position`.
fn change(
    emitter: &mut Emitter<'_>,
    definition: &Definition,
    argument: Argument,
    position: usize,
) -> (Option<TokenStream>, TokenStream, TokenStream) {
    let Parameter { field, ty, arg, borrows, .. } = parameter(emitter, definition, argument);
    let name = member(&field.name);
    let is_flag = matches!(argument, Argument::Attribute(at) if definition.attributes[at].kind == AttrKind::Unit);
    let (ty, arg) = match (argument, field.quantifier) {
        (Argument::Operand(index), Quantifier::One) => {
            return (None, quote!(#name: #ty), quote!(__ir::set_operand(ir, self.0, #index, #name)));
        }
        _ if definition.is_optional(argument) && !is_flag => (
            quote!(__ir::Option<#ty>),
            quote!(match #name { __ir::Some(#name) => #arg, __ir::None => __ir::Arg::Absent }),
        ),
        _ => (ty, arg),
    };
    let function = match definition.category {
        Category::Op => quote!(set_argument),
        Category::Type => quote!(type_with),
        Category::Attribute => quote!(attr_with),
    };
    (borrows.then(|| quote!(<'a>)), quote!(#name: #ty), quote!(__ir::#function(ir, self.0, #position, #arg)))
}
