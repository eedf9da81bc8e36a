//! What a module needs, what a target offers, and the checks of one against the other.

mod abi;
mod availability;
mod deducible;
mod env;
pub(crate) mod features;
mod infer;
mod interfaces;
pub(crate) mod needs;
mod options;
mod permissions;
pub(crate) mod pointers;
mod requirement;
pub(crate) mod scopes;
mod shortfalls;
pub(crate) mod survey;

use opsmith_lean::Gather;

pub(crate) use availability::Availability;
pub use availability::Client;
pub use env::{TargetEnv, UnknownTargetEnv};
pub(crate) use infer::Inference;
pub(crate) use interfaces::{FULL_INTERFACES, complete_interfaces, is_listed};
pub use options::{Allowance, Limit};
pub use requirement::Requirement;
pub(crate) use requirement::vuid_of;
pub(crate) use shortfalls::Shortfalls;

/// "a", "a or b", "a, b or c".
pub(crate) fn either(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.gather();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}
