//! What a release promises: its API keeps working, and what users stored with it still opens.

mod api;
mod listing;
mod stored;
