//! The command's allocator. Ranking is bound by page faults and cache misses, and has fewer of both with mimalloc.

use std::thread;
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PERIOD: Duration = Duration::from_secs(2);

/// Gives freed memory back to the system from now on. mimalloc does so only in the course of later work, so a quiet
/// server would keep what its last rebuild took.
pub fn return_freed_memory() {
    thread::spawn(|| {
        // mimalloc ignores a thread that has allocated nothing.
        drop(std::hint::black_box(Box::new(0)));
        loop {
            thread::sleep(PERIOD);
            #[expect(unsafe_code, reason = "mimalloc has no safe wrapper for it")]
            // SAFETY: it takes no pointer, and any thread may call it at any time.
            unsafe {
                libmimalloc_sys::mi_collect(true);
            }
        }
    });
}
