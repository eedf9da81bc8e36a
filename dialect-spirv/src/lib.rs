//! All of SPIR-V as typed, checked ops, with a lossless binary and MLIR's text syntax.
