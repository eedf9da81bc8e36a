//! What holds for every dialect that passes the spec checker.

use opsmith_codegen::{reference, rust};
use opsmith_op_defs::model::Dialect;
use quote::quote;

/// Asserts that the dialect's code is Rust, and that its reference can be made.
pub fn assert_generates(dialect: &Dialect) {
    let paths = rust::Paths::new(quote!(::opsmith_ir), quote!(::opsmith_spirv));
    let code = rust::dialect(dialect, &paths, None).to_string();
    // A build script's output reaches rustc as text, so it must lex too.
    if let Err(error) = syn::parse_file(&code) {
        panic!("the generated code is not Rust: {error}\n{code}");
    }
    assert!(!reference::pages(dialect).is_empty() && !reference::json(dialect).is_empty());
}
