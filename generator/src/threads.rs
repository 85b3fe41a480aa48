//! The threads that a model computes on.

use std::num::NonZeroUsize;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

/// A pool of `threads` threads, or of one for each core up to `default_limit`.
pub(crate) fn thread_pool(threads: Option<NonZeroUsize>, default_limit: usize) -> Result<ThreadPool> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    ThreadPoolBuilder::new()
        .num_threads(threads.map_or(cores.min(default_limit), NonZeroUsize::get))
        // candle walks and drops a training graph by recursion.
        .stack_size(16 << 20)
        .thread_name(|index| format!("generator-{index}"))
        .build()
        .map_err(Error::compute)
}
