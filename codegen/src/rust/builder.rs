//! Emits typed builders. Required arguments are positional and optional ones are setters, so a new one breaks no caller.

use opsmith_lean::Gather;
use opsmith_op_defs::model::{Argument, AttrKind, Category, Definition, Field, Quantifier};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::attributes::{attribute_type, other_sign};
use super::emitter::Emitter;
use super::names::{home, member};

/// One argument as a Rust parameter.
pub(super) struct Parameter<'a> {
    pub(super) field: &'a Field,
    /// `name: Type`, which may take anything that converts. A borrowed type has the lifetime `'a`.
    declaration: TokenStream,
    /// The one type that a setter takes.
    pub(super) ty: TokenStream,
    /// The `Arg` that either becomes.
    pub(super) arg: TokenStream,
    pub(super) borrows: bool,
    is_input: bool,
    given: Given,
}

/// What a function that makes IR takes, and hands on.
struct Passed<'a> {
    declarations: &'a TokenStream,
    /// The array of `Arg`s.
    args: &'a TokenStream,
    /// The parameters' names, if each argument is one of them and is an `Input`.
    inputs: Option<Vec<Ident>>,
}

/// How a builder comes by an argument.
#[derive(Clone, Copy, PartialEq)]
enum Given {
    ByPosition,
    BySetter,
    /// It follows from another.
    Never,
}

/// Whether an argument holds the sizes of another's groups.
pub(super) fn is_implied(definition: &Definition, argument: Argument) -> bool {
    definition.layout.groups.iter().any(|&(_, sizes)| argument == Argument::Attribute(sizes))
}

/// The associated functions that make an op, a type or an attribute.
pub(super) fn constructors(
    emitter: &mut Emitter<'_>,
    definition: &Definition,
    descriptor: &TokenStream,
) -> TokenStream {
    let parameters: Vec<_> =
        definition.arguments.iter().map(|&argument| parameter(emitter, definition, argument)).gather();
    let required = || parameters.iter().filter(|parameter| parameter.given == Given::ByPosition);
    let lifetime = required().any(|parameter| parameter.borrows).then(|| quote!(<'a>));
    let declarations = required().map(|parameter| &parameter.declaration);
    let declarations = quote!(#(#declarations),*);
    let args = parameters.iter().map(|parameter| {
        if parameter.given == Given::ByPosition { parameter.arg.clone() } else { quote!(__ir::Arg::Absent) }
    });
    let args = quote!([#(#args),*]);
    let inputs =
        parameters.iter().map(|it| (it.is_input && it.given == Given::ByPosition).then(|| member(&it.field.name)));
    let passed = Passed { declarations: &declarations, args: &args, inputs: inputs.gather() };

    let mut functions = finishers(emitter, definition, descriptor, &lifetime, quote!(), &passed);
    if parameters.iter().any(|parameter| parameter.given == Given::BySetter) {
        let pending = pending(emitter, definition, descriptor, &parameters);
        functions.extend([quote! {
            /// Takes the required arguments, and leaves the optional ones to setters.
            #[inline]
            pub fn with<'a>(#declarations) -> #pending<'a> { #pending(#args) }
        }]);
    }
    functions
}

/// Emits the struct that gathers optional arguments, and returns its path.
fn pending(
    emitter: &mut Emitter<'_>,
    definition: &Definition,
    descriptor: &TokenStream,
    parameters: &[Parameter<'_>],
) -> TokenStream {
    let home = home(definition.category, definition.set);
    let (ir, count) = (emitter.ir_from(home), parameters.len());
    let doc = format!("The arguments so far of a [`{}`].", definition.rust_name);
    let pending = emitter.declare(
        home,
        quote!(#[doc = #doc] #[must_use]),
        &format_ident!("{}Builder", definition.rust_name),
        quote!(<'a>(pub(crate) [#ir::__private::Arg<'a>; #count])),
        &[],
    );
    let optional = parameters.iter().enumerate().filter(|(_, parameter)| parameter.given == Given::BySetter);
    let setters = optional.flat_map(|(position, Parameter { field, declaration, arg, .. })| {
        std::iter::once(&field.name).chain(&field.aliases).map(move |name| {
            let (name, doc) = (member(name), format!("Sets `{}`.", field.name));
            quote!(#[doc = #doc] #[inline] pub fn #name(mut self, #declaration) -> Self { self.0[#position] = #arg; self })
        })
    });
    let view = emitter.path_of(definition);
    let passed = Passed { declarations: &quote!(), args: &quote!(self.0), inputs: None };
    let finishers = finishers(emitter, definition, descriptor, &None, view, &passed);
    emitter.push_impls(quote!(impl<'a> #pending<'a> { #(#setters)* #finishers }));
    pending
}

/// The functions that turn `args` into IR: associated ones of the view, or with a `view` path methods of its builder.
fn finishers(
    emitter: &mut Emitter<'_>,
    definition: &Definition,
    descriptor: &TokenStream,
    lifetime: &Option<TokenStream>,
    view: TokenStream,
    Passed { declarations, args, inputs }: &Passed<'_>,
) -> TokenStream {
    let (receiver, view) = if view.is_empty() { (None, quote!(Self)) } else { (Some(quote!(self,)), view) };
    if definition.category != Category::Op {
        let (id, intern) = match definition.category {
            Category::Type => (quote!(Type), quote!(intern_type)),
            _ => (quote!(Attr), quote!(intern_attr)),
        };
        return quote! {
            /// The one with these parameters.
            #[inline]
            pub fn get #lifetime(#receiver ir: &mut __ir::Ir, #declarations) -> __ir::#id { __ir::#intern(ir, #descriptor, &#args) }
        };
    }
    let has_sizes = definition.layout.result_sizes.is_some();
    let gives_value = matches!(&definition.results[..], [only] if only.quantifier == Quantifier::One);
    let returns = if gives_value { quote!(__ir::Value) } else { view };
    let call = |types: TokenStream| match inputs {
        Some(inputs) if gives_value && matches!(inputs.len(), 1..=3) => {
            let build = format_ident!("build_value_of_{}", inputs.len());
            quote!(__ir::#build(builder, #descriptor, #types, #(#inputs),*))
        }
        _ if gives_value => quote!(__ir::build_value(builder, #descriptor, #types, &#args)),
        _ => quote!(__ir::build_view(builder, #types, &#args)),
    };
    let function = |name: TokenStream,
                    doc: &str,
                    types: TokenStream,
                    bounds: Option<TokenStream>,
                    body: TokenStream| {
        quote! {
            #[doc = #doc] #[inline] #[track_caller]
            pub fn #name #lifetime(#receiver builder: &mut __ir::Builder<'_>, #types #declarations) -> __ir::Built<#returns> #bounds { #body }
        }
    };
    let mut functions = TokenStream::new();
    if let Some(parameterless) = definition.rules.needed_to_infer(definition) {
        // With a binder, a bound that does not hold is an error only for one who calls the function.
        let types: Vec<_> = parameterless.iter().map(|ty| emitter.rust_type(ty)).gather();
        let bounds = (!types.is_empty()).then(|| quote!(where #(for<'any> #types: __ir::Parameterless),*));
        let body = call(quote!(__ir::None));
        functions.extend([function(quote!(build), "Builds and checks the op.", quote!(), bounds, body)]);
    }
    if let count @ 1.. = definition.results.len() {
        let (parameter, body) = if gives_value {
            (quote!(result_type: __ir::Type,), call(quote!(__ir::Some(result_type))))
        } else if has_sizes {
            (quote!(result_types: [&[__ir::Type]; #count],), quote!(__ir::build_sized(builder, &result_types, &#args)))
        } else {
            (quote!(result_types: &[__ir::Type],), call(quote!(__ir::Some(result_types))))
        };
        let doc = "Builds and checks the op, with the result type given.";
        functions.extend([function(quote!(build_as), doc, parameter, None, body)]);
    }
    functions
}

pub(super) fn parameter<'a>(
    emitter: &mut Emitter<'_>,
    definition: &'a Definition,
    argument: Argument,
) -> Parameter<'a> {
    let field = definition.field_of(argument);
    let (name, is_list) = (member(&field.name), field.quantifier == Quantifier::Variadic);
    let mut borrows = is_list;
    let (ty, arg) = match argument {
        Argument::Operand(index) if definition.layout.sizes_of(index).is_some() => {
            (quote!(&'a [&'a [__ir::Value]]), quote!(Groups(#name)))
        }
        Argument::Operand(_) if is_list => (quote!(&'a [__ir::Value]), quote!(Values(#name))),
        Argument::Operand(_) => (quote!(impl __ir::Into<__ir::Input>), quote!(Input(__ir::Into::into(#name)))),
        Argument::Successor(_) if is_list => (quote!(&'a [__ir::Successor<'a>]), quote!(Successors(#name))),
        Argument::Successor(_) => {
            borrows = true;
            (quote!(impl __ir::Into<__ir::Successor<'a>>), quote!(Successor(__ir::Into::into(#name))))
        }
        Argument::Attribute(index) | Argument::Parameterized { attribute: index, .. } => {
            let is_whole = matches!(argument, Argument::Parameterized { .. }) && definition.category == Category::Op;
            match &definition.attributes[index].kind {
                _ if let Some((held, item)) = other_sign(&definition.attributes[index]) => {
                    let bits = quote!(Number(#name as #held as u64));
                    if is_list { (quote!(&'a [#item]), list_of(&name, bits)) } else { (item, bits) }
                }
                AttrKind::Enum(of) if is_whole => {
                    (emitter.rust_type(&of.path), quote!(Enumerant(__ir::Into::into(#name))))
                }
                kind if is_list => attribute_list(emitter, kind, &name),
                kind => {
                    borrows = *kind == AttrKind::String;
                    attribute(emitter, kind, &name)
                }
            }
        }
    };
    let declaration = quote!(#name: #ty);
    let ty = match argument {
        _ if is_list => ty,
        Argument::Operand(_) => quote!(__ir::Value),
        Argument::Successor(_) => quote!(__ir::Successor<'a>),
        Argument::Attribute(index) => match &definition.attributes[index].kind {
            kind @ (AttrKind::Value | AttrKind::Any | AttrKind::Id) => attribute_type(emitter, kind),
            _ => ty,
        },
        Argument::Parameterized { .. } => ty,
    };
    let given = match definition.is_optional(argument) {
        _ if is_implied(definition, argument) => Given::Never,
        true => Given::BySetter,
        false => Given::ByPosition,
    };
    let is_input = matches!(argument, Argument::Operand(_)) && !is_list;
    Parameter { field, declaration, ty, arg: quote!(__ir::Arg::#arg), borrows, is_input, given }
}

/// The Rust type of a parameter for one attribute, and the `Arg` that it becomes.
fn attribute(emitter: &mut Emitter<'_>, kind: &AttrKind, name: &Ident) -> (TokenStream, TokenStream) {
    let arg = match kind {
        AttrKind::String => return (quote!(&'a str), quote!(Str(#name))),
        AttrKind::Value => return (quote!(impl __ir::Into<__ir::Input>), quote!(Input(__ir::Into::into(#name)))),
        AttrKind::Any | AttrKind::Id => {
            return (quote!(impl __ir::Into<__ir::Attr>), quote!(Attr(__ir::Into::into(#name))));
        }
        AttrKind::Bool | AttrKind::Type | AttrKind::Block => quote!(Attr(__ir::Into::into(#name))),
        AttrKind::Unit => quote!(flag(#name)),
        AttrKind::Integer(_) => quote!(Number(#name as u64)),
        AttrKind::Float(_) => quote!(Number(#name.to_bits() as u64)),
        AttrKind::Enum(_) => quote!(Number(#name.value() as u64)),
    };
    (attribute_type(emitter, kind), arg)
}

fn attribute_list(emitter: &mut Emitter<'_>, kind: &AttrKind, name: &Ident) -> (TokenStream, TokenStream) {
    let (item, arg) = match kind {
        AttrKind::Integer(32) => (quote!(u32), quote!(Numbers(#name))),
        AttrKind::Type => (quote!(__ir::Type), quote!(Types(#name))),
        AttrKind::Value => (quote!(__ir::Value), quote!(Values(#name))),
        AttrKind::Any | AttrKind::Id => (quote!(__ir::Attr), quote!(Attrs(#name))),
        _ => {
            let (item, arg) = attribute(emitter, kind, name);
            (item, list_of(name, arg))
        }
    };
    (quote!(&'a [#item]), arg)
}

/// The `Arg` for the slice `name`, given the one for an item of that name.
fn list_of(name: &Ident, arg: TokenStream) -> TokenStream {
    quote!(List(__ir::map(#name, |&#name| __ir::Arg::#arg)))
}
