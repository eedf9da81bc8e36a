//! Has the system supply the pages of a table on one thread, before another writes to them.

use std::ops::Range;

/// A kernel before 5.14 refuses, which loses only time.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "`madvise` has no safe form; docs/performance.md gives what it saves")]
pub(crate) fn supply(addresses: Range<usize>) {
    use std::ptr::{NonNull, without_provenance_mut};

    use nix::sys::mman::{MmapAdvise, madvise};
    use nix::unistd::{SysconfVar, sysconf};

    /// While the system supplies pages, no other thread can grow its heap. So it is asked for this much at a time.
    const STEP: usize = 1 << 16;
    let Ok(Some(page)) = sysconf(SysconfVar::PAGE_SIZE) else { return };
    for start in (addresses.start - addresses.start % page as usize..addresses.end).step_by(STEP) {
        let Some(first) = NonNull::new(without_provenance_mut(start)) else { return };
        // SAFETY: this advice changes no byte and no permission, whoever owns the range. Where nothing is mapped it fails.
        let _ = unsafe { madvise(first, STEP.min(addresses.end - start), MmapAdvise::MADV_POPULATE_WRITE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn supply(_: Range<usize>) {}

#[cfg(test)]
mod tests {
    #[test]
    fn what_a_table_holds_stays_and_a_freed_one_does_no_harm() {
        let mut table: Vec<u32> = Vec::with_capacity(1 << 20);
        table.extend(0..5000);
        let addresses = table.as_ptr().addr() + 6..table.as_ptr().addr() + 4 * table.capacity();
        super::supply(addresses.clone());
        assert!(table.into_iter().eq(0..5000));
        super::supply(addresses);
    }
}
