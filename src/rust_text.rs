//! Formats generated Rust a few items at a time, so that memory goes with the size of the text and not of its trees.

use std::cell::RefCell;

use opsmith_codegen::rust::Spill;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// The text of what `generate` gives. Whatever that spills is formatted at once, and a numbered mark holds its place.
pub(crate) fn format(generate: impl FnOnce(Spill<'_>) -> TokenStream) -> syn::Result<String> {
    let parts = RefCell::new(Vec::new());
    let frame = generate(&|items, depth| {
        let number = Literal::usize_unsuffixed(parts.borrow().len());
        parts.borrow_mut().push(format_at(items, depth));
        quote!(__part!(#number);)
    });
    let parts = parts.into_inner().into_iter().collect::<syn::Result<Vec<_>>>()?;
    let part = |line: &str| parts.get(line.trim().strip_prefix("__part!(")?.strip_suffix(");")?.parse::<usize>().ok()?);
    Ok(format_at(frame, 0)?.split_inclusive('\n').map(|line| part(line).map_or(line, String::as_str)).collect())
}

/// `items` as they stand inside `depth` modules. To indent their lines afterwards would change doc comments.
fn format_at(items: TokenStream, depth: usize) -> syn::Result<String> {
    let text = prettyplease::unparse(&syn::parse2((0..depth).fold(items, |inner, _| quote!(mod outer { #inner })))?);
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    Ok(lines.get(depth..lines.len().saturating_sub(depth)).unwrap_or_default().concat())
}

#[cfg(test)]
mod tests {
    use opsmith_codegen::rust::{Paths, dialect, dialect_in_parts};
    use opsmith_op_defs::{Layer, Specs};

    use super::*;

    #[test]
    fn the_parts_make_the_text_of_the_whole() {
        let mut specs = Specs::new();
        let toml = "format_version = 1\ndialect = 'spirv'\nset.ACME.import = 'ACME'\nenum.Pace.enumerant.Slow.value = 0\n\
                    [op.Walk]\nopcode = 1\noperands = [{ name = 'pace', kind = 'Pace', quantifier = '?' }]";
        specs.add_toml("acme.toml", toml, Layer::Authored);
        let (checked, paths) = (specs.check().unwrap(), Paths::new(quote!(::spirv::ir), quote!(::spirv)));
        let whole = format_at(dialect(&checked, &paths, None), 0).unwrap();
        assert_eq!(format(|spill| dialect_in_parts(&checked, &paths, None, spill)).unwrap(), whole);
    }
}
