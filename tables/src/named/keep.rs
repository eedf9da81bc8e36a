//! Gives lowered tables the lifetime of compiled ones.
//!
//! Each distinct value is stored once in the process and never freed, as a compiler keeps its symbols. So equal tables
//! have one address, which is how they come to be shared, and lowering the same specs again takes no more memory.

use std::any::Any;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use opsmith_lean::{LeanMap, hash_of};

type Kept = &'static (dyn Any + Sync);

/// By hash. One map serves all types, so that it is compiled once.
static KEPT: Mutex<LeanMap<u64, Vec<Kept>>> = Mutex::new(LeanMap::new());

/// The one copy of `value`.
pub fn keep<T: Hash + Eq + Sync + 'static>(value: T) -> &'static T {
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let alike = kept.entry(hash_of(&value)).or_default();
    for &known in alike.iter() {
        if let Some(same) = (known as &dyn Any).downcast_ref::<T>()
            && *same == value
        {
            return same;
        }
    }
    let value = Box::leak(Box::new(value));
    alike.push(value);
    value
}

/// The one copy of `items`.
pub fn keep_list<T: Hash + Eq + Sync + 'static>(items: Vec<T>) -> &'static [T] {
    if items.is_empty() { &[] } else { keep(items).as_slice() }
}

/// The one copy of `text`.
pub fn keep_text(text: &str) -> &'static str {
    keep(text.to_owned()).as_str()
}
