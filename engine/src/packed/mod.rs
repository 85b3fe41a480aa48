//! Collections that hold millions of small things with little waste, and save and load as they are.

mod names;
mod prefetch;
mod records;
mod sorted;
mod table;

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};

pub use self::names::Names;
pub use self::prefetch::{prefetch, prefetch_end};
pub use self::records::Records;
pub use self::sorted::Sorted;
pub use self::table::Table;

/// The capacity for a large array of `len` items. Memory that is never written costs nothing, and the spare room keeps
/// the first events after a rebuild from moving the whole array while readers wait.
fn with_headroom(len: usize) -> usize {
    len + len / 4
}

/// Inserts into one of the many short lists, which would waste a third of their room if they grew by doubling.
pub fn insert<T>(list: &mut Vec<T>, at: usize, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(1 + list.len() / 8);
    }
    list.insert(at, item);
}

/// Reads a sequence into a collection that `start` sizes from its length, so that nothing is moved or held twice.
fn read_all<'de, D: Deserializer<'de>, T: Deserialize<'de>, C>(
    deserializer: D,
    start: impl FnOnce(usize) -> C,
    push: impl Fn(&mut C, T),
) -> Result<C, D::Error> {
    struct Reader<T, Start, Push>(Start, Push, PhantomData<T>);

    impl<'de, T: Deserialize<'de>, C, Start: FnOnce(usize) -> C, Push: Fn(&mut C, T)> Visitor<'de>
        for Reader<T, Start, Push>
    {
        type Value = C;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a sequence")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<C, A::Error> {
            let len = items.size_hint().and_then(|len| u32::try_from(len).ok());
            let mut all = self.0(len.unwrap_or(0) as usize);
            while let Some(item) = items.next_element()? {
                self.1(&mut all, item);
            }
            Ok(all)
        }
    }
    deserializer.deserialize_seq(Reader(start, push, PhantomData))
}
