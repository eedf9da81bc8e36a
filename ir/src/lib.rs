//! The IR of opsmith: ops, types, text, verification and rewriting for any dialect.
