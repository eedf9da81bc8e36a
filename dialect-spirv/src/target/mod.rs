//! What a module needs, what a target offers, and the checks of one against the other.

mod availability;
mod env;
mod features;
mod requirement;

pub use availability::{Availability, Client};
pub use env::{TargetEnv, UnknownTargetEnv};
pub use requirement::Requirement;
