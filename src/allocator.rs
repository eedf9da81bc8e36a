//! Asks Linux for huge pages under the few large tables of a module.
//!
//! Touching 100 MiB for the first time costs 25,000 faults of 4 KiB each, a third of the time that a million
//! instructions take to read and write. Most systems give huge pages only to those who ask.
#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

/// Smaller blocks would waste more than they save.
const LARGE: usize = 4 << 20;
const PAGE: usize = 4 << 10;

static IS_WANTED: AtomicBool = AtomicBool::new(true);

/// The system's allocator, with advice.
pub struct HugePages;

/// For a job in which faults count for little. A virtual machine often hands its free huge pages back to the host, and
/// then they cost three times as much as small ones.
pub(crate) fn keep_to_small_pages() {
    IS_WANTED.store(false, Ordering::Relaxed);
}

fn advise(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() && IS_WANTED.load(Ordering::Relaxed) {
        // The whole mapping is advised, header and all, since one that is split cannot grow in place.
        let offset = block.addr() % PAGE;
        // SAFETY: this advice changes no memory's contents or protection, and a range that it refuses is no fault.
        unsafe { libc::madvise(block.wrapping_sub(offset).cast(), offset + size, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: every call goes to `System` with its arguments unchanged, and `advise` returns the pointer that it is given.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // A table that grows is moved, which splits its huge pages, so it would pay for them and gain nothing.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
