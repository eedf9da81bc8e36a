//! Conveniences for writing a module from Rust, on top of the generated builders.

mod blocks;
mod constants;
mod control_flow;
mod declarations;
mod images;
mod lines;
mod loops;
mod selections;
mod switches;
mod types;

pub use constants::SpirvConstants;
pub(crate) use constants::composite_attr;
pub use control_flow::{Carried, FunctionBuilder};
pub use images::ImageSettings;
pub use loops::OpenLoop;
pub use selections::OpenIf;
pub use switches::OpenSwitch;
pub use types::SpirvTypes;
