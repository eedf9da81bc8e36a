//! The way from a macro's input to its output: a raw spec, the checker, then the generator.

use std::env;
use std::path::PathBuf;

use opsmith_codegen::runtime_paths;
use opsmith_codegen::rust::{self, Declaration, Gate, Paths};
use opsmith_lean::Gather;
use opsmith_op_defs::{Mistake, Specs};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;

use crate::arguments::Arguments;
use crate::item::Item;
use crate::spec::{self, Defines};
use crate::tokens::{Input, flatten, split_commas, string_literal};

pub(crate) fn attribute(defines: Defines, is_spirv: bool, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let input = &mut Input::default();
    let mut arguments = Arguments::parse(input, &flatten(arguments));
    let Some(item) = Item::parse(input, item, if defines == Defines::Enum { "enum" } else { "struct" }) else {
        return syntax_errors(input).into_iter().map(syn::Error::into_compile_error).collect();
    };
    let runtime = arguments.runtime.take();
    let table = spec::lower(input, defines, is_spirv, arguments, &item);
    let specs = Specs::from_macro(table, input.origin(Span::call_site()));
    let mut errors = syntax_errors(input);
    match specs.check() {
        Ok(mut dialect) if errors.is_empty() => {
            // The item keeps its whole doc comment, so the generated text must not repeat the start of that.
            dialect.definitions.iter_mut().for_each(|it| it.summary.clear());
            dialect.enums.iter_mut().for_each(|it| it.summary.clear());
            dialect.added_enumerants.iter_mut().for_each(|(_, it)| it.summary.clear());
            let (ir, spirv) = runtime_paths(specs.builds_on_spirv(), runtime);
            let Item { attributes, visibility, name, .. } = item;
            let attributes = attributes.iter().map(|tokens| quote!(#[#(#tokens)*])).collect();
            let parts = dialect.definitions.iter().flat_map(|definition| &definition.rules.logic.foreign_parts);
            let spans = parts.map(|part| (part.name.origin, input.span(part.name.origin))).gather();
            let declaration = Declaration { attributes, visibility, name, spans };
            return input.relocate(rust::items(&dialect, &Paths::in_macro(ir, spirv), &declaration));
        }
        Ok(_) => {}
        Err(report) => errors.extend(report.mistakes.iter().map(|mistake| match mistake.place {
            Some(_) => in_file(mistake, Span::call_site()),
            None => input.locate(&mistake.error),
        })),
    }
    errors.into_iter().map(syn::Error::into_compile_error).collect()
}

pub(crate) fn include(arguments: TokenStream) -> TokenStream {
    let tokens = flatten(arguments);
    let input = &mut Input::default();
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let (mut specs, mut arguments) = (Specs::relative_to(&root), Arguments::default());
    for run in split_commas(&tokens) {
        match string_literal(run) {
            Some(path) => specs.add_path(&root.join(path)),
            None => arguments.add(input, run),
        }
    }
    arguments.keep_only(input, &[&["crate"]]);
    let mut code: TokenStream = syntax_errors(input).into_iter().map(syn::Error::into_compile_error).collect();
    // Including a file is how a macro tells cargo to watch it.
    let files = specs.paths().iter().filter(|path| path.is_file()).map(|path| path.to_string_lossy().into_owned());
    code.extend(quote!(#(const _: &[u8] = ::core::include_bytes!(#files);)*));
    code.extend(match specs.check() {
        Ok(dialect) => {
            let (ir, spirv) = runtime_paths(specs.builds_on_spirv(), arguments.runtime);
            rust::dialect(&dialect, &Paths::in_macro(ir, spirv), None)
        }
        Err(report) => in_files(&report.mistakes, tokens.first().map_or_else(Span::call_site, TokenTree::span)),
    });
    code
}

/// The built-in specs. Any strings are the feature of a [`Gate`], then what it leaves open.
pub(crate) fn built_in(arguments: TokenStream) -> TokenStream {
    let tokens = flatten(arguments);
    let mut strings = split_commas(&tokens).into_iter().filter_map(string_literal);
    let gate = strings.next().map(|feature| Gate { feature, open: strings.gather() });
    match opsmith_op_defs::spirv() {
        Ok(dialect) => rust::dialect(dialect, &Paths::in_macro(quote!(crate::ir), quote!(crate)), gate.as_ref()),
        Err(report) => in_files(&report.mistakes, Span::call_site()),
    }
}

fn syntax_errors(input: &Input) -> Vec<syn::Error> {
    input.errors.iter().map(|error| input.locate(error)).gather()
}

fn in_file(mistake: &Mistake, span: Span) -> syn::Error {
    syn::Error::new(span, mistake.unlabelled())
}

fn in_files(mistakes: &[Mistake], span: Span) -> TokenStream {
    mistakes.iter().map(|mistake| in_file(mistake, span).into_compile_error()).collect()
}
