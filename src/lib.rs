//! The `opsmith` command line, as a library.
