//! Imports the Khronos SPIR-V grammar as opsmith specs.
