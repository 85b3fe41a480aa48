//! Dense integer ids.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// A dense id, counted from zero.
pub trait Id: Copy + Ord {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        // Held from one, so that an `Option` of it takes no more room.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(NonZeroU32);

        impl Default for $name {
            fn default() -> Self {
                Self::new(0)
            }
        }

        impl Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

ids!(
    UserId,
    PostId,
    /// A tag's identity, whatever its spelling.
    TagId,
    SpellingId,
    /// A stemmed word, a mention, a link, or the words around a hashtag.
    TermId,
    /// The app's id for a follow or a block.
    LinkId
);
