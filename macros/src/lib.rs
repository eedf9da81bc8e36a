//! The macros that define opsmith ops, types and enumerants.
