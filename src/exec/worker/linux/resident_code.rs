//! Keeps the worker small. A child's peak memory starts at the worker's, most of which is code that ran only once.

use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;

const PAGES_PER_STRIPE: usize = 4;

pub struct ResidentCode {
    code: Vec<Range<usize>>,
    clear_refs: File,
}

impl ResidentCode {
    /// Must come before containment, which makes `/proc` read-only.
    pub fn open() -> Option<Self> {
        let code_in = |line: &str| {
            let (addresses, _) = line.split_once(" r-xp ").filter(|(_, rest)| rest.contains('/'))?;
            let (start, end) = addresses.split_once('-')?;
            Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
        };
        let code = fs::read_to_string("/proc/self/maps").ok()?.lines().filter_map(code_in).collect();
        Some(Self { code, clear_refs: File::options().write(true).open("/proc/self/clear_refs").ok()? })
    }

    /// Lets go of the code's pages and forgets the peak. Failing only makes tiny programs look a little larger.
    pub fn shrink(&self) {
        const RESET_PEAK: &[u8] = b"5";
        let stripe = PAGES_PER_STRIPE * rustix::param::page_size();
        for range in &self.code {
            // A fault also maps the pages around it, up to megabytes, but never past the end of its mapping. Marking
            // every other stripe splits the code into small mappings.
            for start in range.clone().step_by(2 * stripe) {
                // SAFETY: this advice only changes what a core dump holds.
                unsafe { libc::madvise(start as *mut _, stripe.min(range.end - start), libc::MADV_DONTDUMP) };
            }
            // SAFETY: these pages are unchanged copies of files, so the kernel maps the same bytes again on next use.
            unsafe { libc::madvise(range.start as *mut _, range.len(), libc::MADV_DONTNEED) };
        }
        let _ = (&self.clear_refs).write(RESET_PEAK);
    }
}
