//! Prefetching, in safe code.

/// The length above which a few arrays that are read at random no longer fit in a core's own cache.
pub(crate) const BEYOND_CACHE: usize = 1 << 16;

/// Reads the values and does nothing with them. A loop that branches or writes by what it has just read waits
/// for one cache miss after another, whereas here they overlap and leave that loop nothing to wait for.
#[inline(always)]
pub(crate) fn prefetch(values: impl Iterator<Item = u32>) {
    std::hint::black_box(values.fold(0, |all, value| all ^ value));
}
