//! Khronos assembly, the text of `spirv-as` and `spirv-dis`, for every instruction in a [`Registry`](opsmith_ir::Registry).
//!
//! All of this works on words, so a module need not be valid and its ids stay as they are.
//!
//! ```
//! use opsmith_assembly::{AssembleOptions, DisassembleOptions, assemble, diff, disassemble};
//! use opsmith_spirv::SpirvRegistry;
//!
//! let registry = opsmith_ir::Registry::spirv();
//! let words = assemble(&registry, "%t = OpTypeFloat 32  %c = OpConstant %t 0.5", &AssembleOptions::default())?;
//! let text = disassemble(&registry, &words, &DisassembleOptions::default())?;
//! assert!(text.ends_with(b"%float_0_5 = OpConstant %float 0.5\n"));
//! assert_eq!(diff(&registry, ("old", &words), ("new", &words))?, None);
//! # Ok::<(), opsmith_ir::Error>(())
//! ```

mod assemble;
mod diff;
mod disassemble;
mod float;
mod grammar;
mod ids;
mod listing;

pub use assemble::{AssembleOptions, SourceMap, assemble, assemble_with_map, is_assembly};
pub use diff::diff;
pub use disassemble::{DisassembleOptions, disassemble, disassemble_in_pieces};
pub use listing::words_of;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
