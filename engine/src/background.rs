//! Long work, kept out of the way of requests.

use crate::error::Result;

/// Runs `work` on threads of its own. It must hold no lock that a request waits for, since it may be slow to let go.
pub fn in_background<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    threads.start_handler(|_| give_way()).build()?.install(work)
}

/// Lowers this thread's priority, though not so far that a flood of requests could stop erasure.
#[cfg(target_os = "linux")]
fn give_way() {
    const NICENESS: i32 = 10;
    // On Linux it applies to the calling thread alone. Where it is forbidden, the work only competes as usual.
    rustix::process::nice(NICENESS).ok();
}

#[cfg(not(target_os = "linux"))]
fn give_way() {}
