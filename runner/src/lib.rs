//! Runs SPIR-V compute shaders and OpenCL kernels on the CPU.
//!
//! ```
//! use opsmith_runner::Shader;
//! use opsmith_spirv::prelude::*;
//!
//! # let mut module = Module::new(&Registry::spirv(), TargetEnv::Vulkan1_1);
//! # let (uint, uvec3) = (module.type_of::<u32>(), module.type_of::<[u32; 3]>());
//! # let words = module.runtime_array(uint);
//! # let block = module.block_struct("Data", &[("words", words)], Layout::Std430)?;
//! # let data = module.global("data", StorageClass::StorageBuffer, block)?;
//! # module.decorate(data, [Decoration::DescriptorSet(0), Decoration::Binding(0)]);
//! # let id = module.global("id", StorageClass::Input, uvec3)?;
//! # module.decorate(id, [Decoration::BuiltIn(BuiltIn::GlobalInvocationId)]);
//! # let main = module.func("main", &[], None)?;
//! # module.entry_point(ExecutionModel::GLCompute, main, [ExecutionMode::LocalSize(2, 1, 1)])?;
//! # let b = &mut module.body(main);
//! # let (zero, id) = (b.constant(0u32), Load::build(b, id)?);
//! # let x = CompositeExtract::build(b, id, &[0])?;
//! # let slot = AccessChain::build(b, data, &[zero, x])?;
//! # let word = Load::build(b, slot)?;
//! # let square = IMul::build(b, word, word)?;
//! # Store::build(b, slot, square)?;
//! # Return::build(b)?;
//! // `module` squares each word at set 0 and binding 0, in workgroups of two.
//! let mut words = [1u32, 2, 3, 4];
//! Shader::new(&module)?.dispatch([2, 1, 1]).bind_mut((0, 0), &mut words).run()?;
//! assert_eq!(words, [1, 4, 9, 16]);
//!
//! let fault = Shader::new(&module)?.dispatch([3, 1, 1]).bind_mut((0, 0), &mut words).run().unwrap_err();
//! assert!(fault.to_string().contains("out of bounds"));
//! # Ok::<(), Error>(())
//! ```

mod dispatch;
mod interpreter;
mod job;
mod llvm;
mod shader;

pub use dispatch::{Dispatch, Engine};
#[doc(hidden)]
pub use shader::Contents;
pub use shader::{Shader, Slot};
