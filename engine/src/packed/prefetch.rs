//! Asks for memory before it is needed, without waiting for it.

/// The bytes that the processor fetches at a time.
const LINE: usize = 64;

#[inline]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "stable Rust has no safe prefetch")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch has no effect that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast());
    }
    #[cfg(target_arch = "aarch64")]
    #[expect(unsafe_code, reason = "stable Rust has no safe prefetch")]
    // SAFETY: a prefetch has no effect that a program can see.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) std::ptr::from_ref(item), options(nostack, readonly, preserves_flags));
    }
    let _ = item;
}

/// Asks for up to `most` items at the end of a list.
#[inline]
pub fn prefetch_end<T>(list: &[T], most: usize) {
    let end = &list[list.len().saturating_sub(most)..];
    end.iter().step_by((LINE / size_of::<T>()).max(1)).chain(end.last()).for_each(prefetch);
}
